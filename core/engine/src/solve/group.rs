//! The islands that share a substep count, and the phases that take them through a tick.

use tautline_base::simd::Level;

use super::Ended;
use super::actors::Actors;
use super::bodies::Bodies;
use super::clock::Clock;
use super::contact::Contacts;
use super::controls::Controls;
use super::floating::Floats;
use super::followers::Followers;
use super::joint::Joints;
use super::pace::{change_pace, report_unrest};
use super::refresh::Scene;
use super::rig::Rigs;
use super::rigid::Rigid;
use super::ropes::Ropes;
use super::rounds::{Agenda, Rounds};
use super::sets::Sets;
use super::tunnelling::stop_tunnelling;
use super::weather::Weather;
use super::wire::{Surroundings, Wires};
use crate::BodyId;
use crate::collide::Collisions;
use crate::island::Islands;
use crate::state::State;

#[derive(Default)]
pub(super) struct Group {
    /// The count that it was last laid out for, or is kept for. Zero if it is new.
    pub substeps: u32,
    /// Whether it has looked at a body that another thread may be moving.
    pub has_strayed: bool,
    /// The most by which a rig overran its budget in this tick. Only the fuzzer reads it.
    pub excess_solves: u32,
    clock: Clock,
    bodies: Bodies,
    followers: Followers,
    controls: Controls,
    weather: Weather,
    floats: Floats,
    ropes: Ropes,
    actors: Actors,
    wires: Wires,
    joints: Joints,
    rigs: Rigs,
    pub contacts: Contacts,
    rigid: Rigid,
    agenda: Agenda,
    /// The most nodes, segments and ties that it has made room for in advance.
    room: [usize; 3],
}

impl Group {
    /// Takes its islands through a tick. It writes no body, so that every group starts from the same poses.
    pub fn simulate(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        collisions: &Collisions,
        simd: Level,
        ended: Ended<'_>,
    ) {
        (self.ropes.simd, self.rigid.iterative.simd) = (simd, simd);
        self.lay_out(state, islands, collisions);
        self.excess_solves = 0;
        ended("laying out");
        for substep in 0..self.substeps {
            self.update_contacts(substep, state, collisions, ended);
            self.substep(substep, state, collisions, ended);
            self.excess_solves = self.excess_solves.max(self.rigs.excess_solves());
        }
        self.has_strayed = stop_tunnelling(state, collisions, &mut self.bodies) || self.wires.has_strayed;
        self.wires
            .watch_knots(Surroundings { state, pairs: &collisions.pairs, bodies: &self.bodies }, &self.clock);
        self.rigid.finish_tick(&mut self.contacts);
        self.contacts.finish(&state.bodies, &self.bodies, &self.clock);
        ended("storing");
    }

    fn is_calm(&self, state: &State) -> bool {
        state.header.settings.calm_substep_count() == Some(self.substeps)
    }

    fn lay_out(&mut self, state: &mut State, islands: &mut Islands, collisions: &Collisions) {
        let substeps = self.substeps;
        self.clock = Clock::new(&state.header.settings, substeps);
        let Self { bodies, followers, ropes, joints, wires, actors, weather, rigs, contacts, clock, .. } =
            self;
        let nearness = &collisions.nearness;
        bodies.list(state, |body| islands.takes(body.into(), substeps), islands.ghosts(substeps), clock);
        followers.list(state, islands, bodies, clock);
        ropes.lay_out(
            state,
            |set| islands.takes(set.into(), substeps),
            |rope| nearness.is_wired(rope),
            bodies,
            clock,
        );
        actors.list(state, |actor| islands.takes(actor.into(), substeps), ropes, clock);
        self.controls.list(state, islands, bodies, followers, ropes, clock);
        weather.expose_all(ropes.forces_mut().chain(actors.forces_mut()), state, islands, clock);
        self.floats.list(state, islands, bodies, clock);
        ropes.place_held_particles(state, &mut bodies.nodes);
        joints.list(state, |pair| islands.takes_pair(pair, substeps), bodies, ropes, clock);
        contacts.list(&collisions.found, &state.bodies, bodies, !joints.bearings.is_empty(), clock);
        self.rigid.lay_out(Scene { state, collisions, bodies, clock }, islands, ropes, contacts, joints);
        wires.load(state, collisions, bodies, ropes, clock);
        actors.add_hubs(state, &mut bodies.nodes);
        if !wires.is_empty() {
            wires.shape(state, (collisions, true), bodies, ropes, weather, clock);
        }
        rigs.arrange(
            &mut Sets { ropes, joints, wires, actors, contacts },
            &mut bodies.nodes,
            &state.ropes,
            clock,
        );
    }

    /// Finds what touches as a substep starts.
    fn update_contacts(&mut self, substep: u32, state: &State, collisions: &Collisions, ended: Ended<'_>) {
        let Self { bodies, ropes, joints, wires, actors, weather, rigs, contacts, clock, .. } = self;
        let reshapes = !wires.is_empty() && substep > 0;
        let mut has_new_links =
            self.rigid.refresh(substep, Scene { state, collisions, bodies, clock }, contacts, joints);
        ended("finding contacts");
        if reshapes {
            wires.shape(state, (collisions, false), bodies, ropes, weather, clock);
        }
        if !actors.is_empty() {
            ended("ropes that touch");
            has_new_links |= actors.find_touches(state, &collisions.nearness, bodies, (ropes, wires), clock);
            ended("finding contacts");
        }
        let sets = &mut Sets { ropes, joints, wires, actors, contacts };
        if has_new_links || reshapes {
            rigs.rearrange(sets, &bodies.nodes, &state.ropes);
        }
        rigs.find_touching_floors(sets, &mut bodies.nodes, clock);
        ended("ropes that touch");
    }

    fn substep(&mut self, substep: u32, state: &mut State, collisions: &Collisions, ended: Ended<'_>) {
        let Self {
            bodies,
            followers,
            ropes,
            joints,
            wires,
            actors,
            weather,
            rigs,
            contacts,
            rigid,
            clock,
            ..
        } = self;
        rigid.pass_on_blows(&mut bodies.nodes, contacts, joints);
        followers.launch(bodies);
        bodies.accelerate(clock);
        self.controls.push_bodies(&state.bodies, bodies);
        self.floats.buoy_bodies(&state.bodies, &mut bodies.nodes, clock);
        ropes.damp_twists(&state.ropes, &mut bodies.nodes, clock);
        ropes.begin_knots(state, &mut bodies.nodes, clock);
        ropes.accelerate(&mut state.ropes, &mut bodies.nodes, weather);
        ended("forces and motion");
        if !actors.is_empty() {
            actors.accelerate(state, &mut bodies.nodes, ropes, weather, clock);
        }
        ended("cloth and soft bodies");

        let sets = &mut Sets { ropes, joints, wires, actors, contacts };
        rigid.warm_start(substep, rigs, sets, &mut bodies.nodes);
        ended("contacts");
        if !sets.wires.is_empty() {
            // A round may take any body into a rig, with what contacts do to it from here on.
            bodies.nodes.iter_mut().for_each(|node| node.solved = node.velocity);
            sets.wires.aim(false, state, &mut bodies.nodes, sets.ropes, clock);
        }
        rigs.solve(sets, &mut bodies.nodes, &state.ropes, clock);
        ended("rigs");
        rigid.solve(rigs, sets, &mut bodies.nodes, clock);
        ended("contacts");
        rigid.meet_unforeseen((state, collisions), bodies, rigs, sets, clock);
        ended("finding contacts");
        if !sets.wires.is_empty() {
            Rounds { agenda: &mut self.agenda, bodies, sets, rigs, rigid, weather, clock }
                .run(state, collisions);
        }
        ended("ropes that touch");
        rigs.tally(sets, clock);
        rigid.relax(sets, &mut bodies.nodes);
        ended("contacts");

        rigs.ease_joints(joints, &mut bodies.nodes, clock);
        bodies.advance(clock);
        ropes.advance(&mut state.ropes, &mut bodies.nodes, clock);
        wires.advance(Surroundings { state, pairs: &collisions.pairs, bodies }, clock);
        wires.write_particles(&mut state.ropes);
        wires.bend_at_loaded_brushes(state, clock);
        actors.advance(state, &mut bodies.nodes, ropes, clock);
        rigid.finish_substep(rigs, contacts, &mut bodies.nodes);
        rigs.absorb_floors(&mut bodies.nodes, ropes, &mut state.ropes);
        followers.advance(&state.bodies, bodies, clock);
        joints.follow(&bodies.nodes, clock);
        self.controls.adhere_particles(state, bodies, ropes);
        ropes.place_held_particles(state, &mut bodies.nodes);
        ended("forces and motion");
    }

    /// Writes back all but the contacts.
    pub fn store(&mut self, state: &mut State, islands: &mut Islands) {
        let is_calm = self.is_calm(state);
        let Self { bodies, ropes, joints, wires, actors, clock, .. } = self;
        bodies.store(state, clock);
        self.followers.store(state, bodies);
        self.controls.store(state);
        ropes.store(&mut state.ropes, clock);
        wires.store(state, clock);
        actors.store(state, &bodies.nodes, ropes, clock);
        joints.store_clasps(state, islands, ropes, clock);
        ropes.store_attachments(state, wires.slide_forces());
        wires.store_reels(state, islands, clock);
        ropes.release_overloaded(state, islands);
        actors.release_overloaded_rods(state, islands);
        joints.store(state, islands, clock);
        report_unrest(state, islands, is_calm, bodies, ropes);
    }

    /// Readies the bodies whose islands become calm, or stop being so.
    pub fn change_pace(&self, state: &mut State, islands: &Islands) {
        if state.header.settings.calm_substep_count().is_some() {
            change_pace(state, islands, &self.bodies, &self.clock);
        }
    }

    pub fn span_count(&self) -> usize {
        self.ropes.spans.len()
    }

    /// Sizes the buffers for the ropes that `other` holds, so that an island's first change of count does
    /// not allocate in a world that has long been warm. It must be done with its tick.
    pub fn make_room_for(&mut self, other: &Self, state: &State, islands: &Islands) {
        let size = [other.bodies.nodes.len(), other.ropes.segments.len(), other.ropes.ties.len()];
        if other.ropes.spans.is_empty()
            || size.into_iter().zip(self.room).all(|(needed, room)| needed <= room)
        {
            return;
        }
        let (bodies, ropes, clock) = (&mut self.bodies, &mut self.ropes, &other.clock);
        // A kinematic body is in an island of its own, and would come along as a ghost.
        let may_come = |body: BodyId| {
            islands.can_calm(body.into())
                || !state.bodies[body].is_dynamic() && islands.takes(body.into(), other.substeps)
        };
        bodies.list(state, may_come, core::iter::empty(), clock);
        ropes.lay_out(state, |set| islands.can_calm(set.into()), |_| false, bodies, clock);
        let (joints, wires, actors, contacts): &mut (_, _, Actors, _) = &mut Default::default();
        actors.list(state, |actor| islands.can_calm(actor.into()), ropes, clock);
        self.rigs.plan(&mut Sets { ropes, joints, wires, actors, contacts }, &bodies.nodes, &state.ropes);
        self.room = [0, 1, 2].map(|at| size[at].max(self.room[at]));
    }
}
