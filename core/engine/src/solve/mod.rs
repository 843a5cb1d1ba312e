//! Advances the state by one tick. docs/architecture.md explains the method.

mod actors;
mod chain;
mod clock;
mod contact;
mod contact_rows;
mod contacts;
mod controls;
mod direct;
mod floating;
mod followers;
mod footing;
mod gauge;
mod joint;
mod layout;
mod lone;
mod motion;
mod node;
mod pace;
mod path;
mod piles;
mod rig;
mod ropes;
mod span;
#[cfg(feature = "threads")]
mod threads;
mod tie;
mod tunnelling;
mod weather;
mod wire;

use alloc::vec::Vec;
use core::borrow::Borrow;

use actors::Actors;
use chain::Segment;
use clock::Clock;
use contact::Patch;
use controls::Controls;
use direct::{Link, System};
use floating::Floats;
use followers::Followers;
use joint::Joints;
use layout::Layout;
use motion::Mover;
use node::{Node, WORLD};
use piles::Piles;
use rig::{Owner, Weight};
use ropes::{Knot, Strand};
use span::Span;
use tautline_base::id::Id;
use tautline_base::simd::Level;
use tie::Tie;
use weather::Weather;
use wire::Wires;

use crate::collide::narrow_phase::Collisions;
use crate::collide::ranges::Survey;
use crate::island::Islands;
use crate::island::pace::Pace;
use crate::model::body::Travel;
use crate::state::State;
use crate::state::body_tree::BodyTree;
use crate::store::by_slot::BySlot;
use crate::{AttachmentId, Body, BodyId, Pose};

/// Is told the name of each phase of a step as that ends.
type Ended<'a> = &'a mut dyn FnMut(&'static str);

/// A world's working memory. It follows from the state, and decides nothing.
#[derive(Default)]
pub(crate) struct Stepper {
    collisions: Collisions,
    islands: Islands,
    survey: Survey,
    piles: Piles,
    solvers: Solvers,
    #[cfg(feature = "threads")]
    crew: threads::Crew,
}

impl Stepper {
    /// Fresh working memory, but for a copy of the tree of bodies, which is dear to build.
    pub fn with_tree(tree: BodyTree) -> Self {
        let mut stepper = Self::default();
        stepper.collisions.pairs.bodies = tree;
        stepper
    }

    pub fn tree(&self) -> &BodyTree {
        &self.collisions.pairs.bodies
    }

    /// Must follow every change to the bodies outside a step.
    pub fn update_tree(&mut self, state: &mut State) {
        self.collisions.pairs.bodies.update(&mut state.bodies);
    }

    /// A measure of the time that its rigs have taken so far, which is the same on every machine.
    #[cfg(feature = "threads")]
    pub fn effort(&self) -> u64 {
        self.solvers.usual.system.effort + self.solvers.calm.system.effort
    }

    /// Takes the other paths from now on, so that the fuzzer can compare: no vector lanes, and threads wherever it can.
    #[cfg(feature = "threads")]
    pub fn take_other_paths(&mut self, threads: usize) {
        // A target without threads has none to compare.
        _ = self.set_threads(threads);
        self.piles.simd = Level::PLAIN;
        self.collisions.nearness.simd = Level::PLAIN;
        for solvers in self.crew.stay_eager().chain([&mut self.solvers]) {
            (solvers.usual.simd, solvers.calm.simd) = (Level::PLAIN, Level::PLAIN);
        }
    }

    #[cfg(feature = "threads")]
    pub fn set_threads(&mut self, count: usize) -> std::io::Result<()> {
        self.crew.resize(count)
    }

    pub fn step(&mut self, state: &mut State, ended: Ended<'_>) {
        let Self { collisions, islands, survey, piles, solvers, .. } = self;
        let tick = state.header.tick + 1;
        state.header.events.retain(|event| event.tick == tick);
        state.bodies.change_unsealed(|body| body.travel == Travel::Arrived, Body::end_travel);
        state.carry_velocities();
        survey.before_step(state);
        ended("hooks and anchors");
        collisions.wake_and_find(state);
        ended("finding contacts");
        state.ready_winches();
        islands.build(state, collisions);
        collisions.set_rate(islands.substeps() * state.header.settings.tick_rate);
        ended("islands and sleep");
        piles.solve(state, islands, &mut collisions.found);
        ended("piles");
        #[cfg(feature = "threads")]
        let is_shared = self.crew.step(state, islands, collisions, ended);
        #[cfg(not(feature = "threads"))]
        let is_shared = false;
        if !is_shared {
            solvers.step(state, islands, collisions, ended);
        }
        piles.store(state, islands);
        if piles.has_any() {
            solvers.usual.make_room_for_spills(islands.len(), collisions.found.len());
        }
        ended("piles");
        islands.settle(state);
        state.listen_to_ropes();
        if !is_shared {
            solvers.change_pace(state, islands);
        }
        #[cfg(feature = "threads")]
        self.crew.solvers().for_each(|solvers| solvers.change_pace(state, islands));
        ended("islands and sleep");
        collisions.store(state);
        ended("storing");
        survey.after_step(state);
        ended("hooks and anchors");
        state.header.tick = tick;
        collisions.pairs.bodies.update(&mut state.bodies);
        state.parts_mut().for_each(|part| part.seal_quiet_pages());
        ended("storing");
    }
}

/// One for each pace, so that each keeps its plan.
#[derive(Default)]
struct Solvers {
    usual: Solver,
    calm: Solver,
}

impl Solvers {
    fn step(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        collisions: &mut Collisions,
        ended: Ended<'_>,
    ) {
        let [calm, usual] = Pace::both(islands, &state.header.settings);
        // Calm islands go first: they read the poses of bodies that they do not move.
        self.calm.step(state, islands, collisions, calm, ended);
        self.usual.step(state, islands, collisions, usual, ended);
    }

    fn change_pace(&mut self, state: &mut State, islands: &Islands) {
        let (substeps, calm_substeps) = (islands.substeps(), state.header.settings.calm_substep_count());
        self.calm.change_pace(state, islands, substeps);
        self.usual.change_pace(state, islands, calm_substeps.unwrap_or(substeps));
        self.calm.make_room_for(&self.usual, state, islands);
    }
}

/// Lets a list grow to a length without allocating.
fn make_room<T>(list: &mut Vec<T>, length: usize) {
    list.reserve(length.saturating_sub(list.len()));
}

/// Moves islands through the substeps of a tick.
#[derive(Default)]
struct Solver {
    /// Whether no island took its pace in the last tick, which has left its lists empty.
    is_idle: bool,
    simd: Level,
    /// Whether it has looked at a body that another solver may be moving.
    has_strayed: bool,
    clock: Clock,
    /// The world, then one for each mover, then one for each knot, then the wires' other points.
    nodes: Vec<Node>,
    movers: Vec<Mover>,
    /// For each slot of the bodies, its node.
    body_nodes: BySlot<WORLD>,
    followers: Followers,
    controls: Controls,
    weather: Weather,
    floats: Floats,
    layout: Layout,
    knots: Vec<Knot>,
    first_knot: u32,
    actors: Actors,
    strands: Vec<Strand>,
    spans: Vec<Span>,
    segments: Vec<Segment>,
    wires: Wires,
    ties: Vec<Tie>,
    joints: Joints,
    links: Vec<Link>,
    owners: Vec<Owner>,
    system: System,
    /// For each rig.
    weights: Vec<Weight>,
    /// The attachments of this tick's ropes, in update order.
    attachments: Vec<(i32, u64, AttachmentId)>,
    /// The most nodes, segments and ties that it has made room for in advance.
    room: [usize; 3],
    patches: Vec<Patch>,
    /// For each node, how many rounds its contacts get.
    rounds: Vec<u32>,
    /// The rigs that contacts act on, with the most rounds of any of their nodes.
    touched_rigs: Vec<(usize, u32)>,
    /// While a substep is solved again for its wires: for each body and knot, whether that leaves it as it is.
    settled: Vec<bool>,
}

impl Solver {
    /// Moves the islands that take one pace through a tick.
    fn step(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        collisions: &mut Collisions,
        pace: Pace,
        ended: Ended<'_>,
    ) {
        let refresh = |solver: &mut Self, substep, state: &State, collisions: &mut Collisions| {
            if !pace.is_calm {
                solver.refresh_contacts(substep, state, collisions);
            }
        };
        self.take_tick(state, islands, collisions, pace, refresh, ended);
        self.store_contacts(state, &mut collisions.found);
        if !self.is_idle {
            ended("storing");
        }
    }

    /// The same but for storing the contacts. Only `refresh` changes them, so threads can share them.
    fn take_tick<C: Borrow<Collisions>>(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        collisions: &mut C,
        pace: Pace,
        refresh: impl Fn(&mut Self, u32, &State, &mut C),
        ended: Ended<'_>,
    ) {
        self.has_strayed = false;
        let was_idle = core::mem::replace(&mut self.is_idle, !islands.any_takes(pace));
        if was_idle && self.is_idle {
            return;
        }
        self.lay_out(state, islands, C::borrow(collisions), pace);
        ended("laying out");
        if self.is_idle {
            return;
        }
        for substep in 0..self.clock.substeps {
            self.begin_substep(substep, state, C::borrow(collisions), ended);
            refresh(self, substep, state, collisions);
            ended("finding contacts");
            self.finish_substep(state, C::borrow(collisions), ended);
        }
        self.store(state, islands, C::borrow(collisions), pace);
        ended("storing");
    }

    fn lay_out(&mut self, state: &mut State, islands: &mut Islands, collisions: &Collisions, pace: Pace) {
        self.clock = Clock::new(&state.header.settings, pace.substeps);
        self.list_movers(state, |body| islands.takes(body.into(), pace));
        self.list_followers(state, islands);
        self.lay_out_ropes(
            state,
            |set| islands.takes(set.into(), pace),
            |rope| collisions.nearness.is_wired(rope),
        );
        self.list_actors(state, islands, |actor| islands.takes(actor.into(), pace));
        self.list_controls(state, islands);
        self.expose_particles(state, islands);
        self.list_floats(state, islands);
        self.place_held_particles(state);
        self.list_joints(state);
        self.load_wires(state, &collisions.pairs, &collisions.nearness);
        if !self.wires.is_empty() {
            self.shape_wires(state, &collisions.nearness, true);
        }
        self.arrange(state);
        self.list_patches(state, if pace.is_calm { &[] } else { &collisions.found });
    }

    fn begin_substep(&mut self, substep: u32, state: &mut State, collisions: &Collisions, ended: Ended<'_>) {
        let (has_wires, has_actors) = (!self.wires.is_empty(), !self.actors.is_empty());
        let has_new_links = has_actors && self.find_touches(state, &collisions.nearness);
        ended("finding contacts");
        if has_wires && substep > 0 {
            self.shape_wires(state, &collisions.nearness, false);
        }
        if has_new_links || has_wires && substep > 0 {
            self.rearrange(state);
        }
        ended("ropes that touch");
    }

    fn finish_substep(&mut self, state: &mut State, collisions: &Collisions, ended: Ended<'_>) {
        let (has_wires, has_actors) = (!self.wires.is_empty(), !self.actors.is_empty());
        self.pass_on_blows();
        self.launch_followers();
        self.accelerate_bodies();
        self.push_bodies(&state.bodies);
        self.buoy_bodies(&state.bodies);
        self.damp_twists(&state.ropes);
        self.begin_knots(state);
        self.accelerate_ropes(&mut state.ropes);
        ended("forces and motion");
        if has_actors {
            self.accelerate_actors(state);
        }
        ended("cloth and soft bodies");
        self.warm_start_contacts();
        ended("contacts");
        if has_wires {
            self.aim_wires(state);
        }
        self.solve_rigs(&state.ropes);
        ended("rigs");
        self.solve_contacts();
        ended("contacts");
        if has_wires {
            self.meet_obstacles(state, &collisions.pairs, &collisions.nearness);
            self.tally_wires();
        }
        ended("ropes that touch");
        self.advance_contacts();
        self.tally_ties();
        self.settle_joints();
        self.advance_bodies();
        self.advance_ropes(&mut state.ropes);
        self.advance_wires(&mut state.ropes);
        self.advance_actors(state);
        ended("forces and motion");
        self.relax_contacts();
        ended("contacts");
        self.absorb_floors(&mut state.ropes);
        self.advance_followers(&state.bodies);
        self.follow_joints();
        self.adhere_particles(state);
        self.place_held_particles(state);
        ended("forces and motion");
    }

    fn store(&mut self, state: &mut State, islands: &mut Islands, collisions: &Collisions, pace: Pace) {
        self.stop_tunnelling(state, collisions);
        self.store_bodies(state);
        self.store_followers(state);
        self.store_controls(state);
        self.store_ropes(&mut state.ropes);
        self.store_wires(state);
        self.store_actors(state);
        self.store_clasps(state, islands);
        self.store_attachments(state);
        self.store_reels(state, islands);
        self.release_overloaded(state, islands);
        self.release_overloaded_rods(state, islands);
        self.store_joints(state, islands);
        self.report_unrest(state, islands, pace);
    }

    fn list_movers(&mut self, state: &State, takes_part: impl Fn(BodyId) -> bool) {
        self.movers.clear();
        self.nodes.clear();
        Node::append(&mut self.nodes);
        self.body_nodes.reset(state.bodies.slot_count() as usize);
        for (id, body) in state.bodies.unsealed().filter(|&(id, body)| takes_part(id) && !body.is_fixed()) {
            self.body_nodes.set(id.key().slot as usize, self.nodes.len() as u32);
            let node = Node::append(&mut self.nodes);
            self.movers.push(Mover::new(id, body, node, state.header.settings.gravity, &self.clock));
        }
    }

    fn node_of(&self, body: BodyId) -> u32 {
        self.body_nodes.get(body.key().slot as usize)
    }

    /// Where a body has got to in this tick.
    fn present_pose(&self, id: BodyId, body: &Body) -> Pose {
        match self.node_of(id) {
            WORLD => body.pose,
            node => self.nodes[node as usize].pose(body),
        }
    }

    fn accelerate_bodies(&mut self) {
        self.movers
            .iter()
            .zip(&mut self.nodes[1..])
            .for_each(|(mover, node)| mover.accelerate(node, self.clock.h));
    }

    fn advance_bodies(&mut self) {
        self.movers
            .iter()
            .zip(&mut self.nodes[1..])
            .for_each(|(mover, node)| mover.advance(node, &self.clock));
    }

    fn store_bodies(&self, state: &mut State) {
        for (mover, node) in self.movers.iter().zip(&self.nodes[1..]) {
            mover.store(node, &mut state.bodies[mover.id]);
        }
    }
}
