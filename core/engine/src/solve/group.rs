//! The islands that share a substep count, and the phases that take them through a tick.

use tautline_base::simd::Level;

use super::Ended;
use super::actors::Actors;
use super::bodies::Bodies;
use super::clock::Clock;
use super::contacts::Contacts;
use super::controls::Controls;
use super::floating::Floats;
use super::followers::Followers;
use super::joint::Joints;
use super::pace::{change_pace, report_unrest};
use super::rig::Rigs;
use super::ropes::Ropes;
use super::rounds::{Rounds, Shelf};
use super::sets::Sets;
use super::tunnelling::stop_tunnelling;
use super::weather::Weather;
use super::wire::Wires;
use crate::collide::found::Found;
use crate::collide::narrow_phase::Collisions;
use crate::island::Islands;
use crate::state::State;

/// The tick's collisions. A long tick finds its contacts again, which it cannot while threads share them.
pub(super) enum Access<'a> {
    Sole(&'a mut Collisions),
    #[cfg_attr(not(feature = "threads"), expect(dead_code, reason = "only threads share them"))]
    Shared(&'a Collisions),
}

impl Access<'_> {
    fn get(&self) -> &Collisions {
        match self {
            Self::Sole(collisions) => collisions,
            Self::Shared(collisions) => collisions,
        }
    }
}

#[derive(Default)]
pub(super) struct Group {
    /// The count that it was last laid out for, or is kept for. Zero if it is new.
    pub substeps: u32,
    /// Whether it has looked at a body that another thread may be moving.
    pub has_strayed: bool,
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
    contacts: Contacts,
    shelf: Shelf,
    /// The most nodes, segments and ties that it has made room for in advance.
    room: [usize; 3],
}

impl Group {
    /// Takes its islands through a tick. It writes no body, so that every group starts from the same poses.
    pub fn simulate(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        collisions: &mut Access,
        simd: Level,
        ended: Ended<'_>,
    ) {
        self.ropes.simd = simd;
        self.lay_out(state, islands, collisions.get());
        ended("laying out");
        for substep in 0..self.substeps {
            self.update_contacts(substep, state, islands, collisions, ended);
            self.substep(state, collisions.get(), ended);
        }
        self.has_strayed = stop_tunnelling(state, collisions.get(), &mut self.bodies, &self.joints)
            || self.wires.has_strayed;
        // The next group may find its contacts again, which moves these in their list.
        if let Access::Sole(collisions) = collisions {
            self.store_contacts(state, &mut collisions.found);
        }
        ended("storing");
    }

    fn is_calm(&self, state: &State) -> bool {
        state.header.settings.calm_substep_count() == Some(self.substeps)
    }

    fn lay_out(&mut self, state: &mut State, islands: &mut Islands, collisions: &Collisions) {
        let (substeps, found) =
            (self.substeps, if self.is_calm(state) { &[] } else { &collisions.found[..] });
        self.clock = Clock::new(&state.header.settings, substeps);
        let Self { bodies, followers, ropes, joints, wires, actors, weather, rigs, clock, .. } = self;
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
        actors.list(
            state,
            islands,
            |actor| islands.takes(actor.into(), substeps),
            &mut bodies.nodes,
            ropes,
            clock,
        );
        self.controls.list(state, islands, bodies, followers, ropes, clock);
        weather.expose_all(ropes.forces_mut().chain(actors.forces_mut()), state, islands, clock);
        self.floats.list(state, islands, bodies, clock);
        ropes.place_held_particles(state, &mut bodies.nodes);
        joints.list(state, |pair| islands.takes_pair(pair, substeps), bodies, ropes, clock);
        wires.load(state, &collisions.pairs, nearness, &bodies.nodes, ropes, clock);
        if !wires.is_empty() {
            wires.shape(state, (nearness, true), bodies, ropes, weather, clock);
        }
        rigs.arrange(&mut Sets { ropes, joints, wires, actors }, &mut bodies.nodes, &state.ropes, clock);
        self.contacts.list(state, found, bodies, rigs, clock);
    }

    /// Finds what touches as a substep starts.
    fn update_contacts(
        &mut self,
        substep: u32,
        state: &State,
        islands: &Islands,
        collisions: &mut Access,
        ended: Ended<'_>,
    ) {
        let Self { bodies, ropes, joints, wires, actors, weather, rigs, contacts, clock, .. } = self;
        let (nearness, reshapes) = (&collisions.get().nearness, !wires.is_empty() && substep > 0);
        let has_new_links = !actors.is_empty() && actors.find_touches(state, nearness, bodies, ropes, clock);
        ended("finding contacts");
        if reshapes {
            wires.shape(state, (nearness, false), bodies, ropes, weather, clock);
        }
        if has_new_links || reshapes {
            rigs.rearrange(
                &mut Sets { ropes, joints, wires, actors },
                &mut bodies.nodes,
                &state.ropes,
                clock,
            );
            contacts.find_touched_rigs(rigs);
        }
        ended("ropes that touch");
        if let Access::Sole(collisions) = collisions {
            let takes_part = |pair| islands.takes_pair(pair, clock.substeps);
            contacts.refresh(substep, state, (collisions, takes_part), bodies, rigs, clock);
        }
        ended("finding contacts");
    }

    fn substep(&mut self, state: &mut State, collisions: &Collisions, ended: Ended<'_>) {
        let Self { bodies, followers, ropes, joints, wires, actors, weather, rigs, contacts, clock, .. } =
            self;
        contacts.pass_on_blows(bodies, clock);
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

        contacts.warm_start(bodies);
        ended("contacts");
        if !wires.is_empty() {
            wires.aim(state, &mut bodies.nodes, ropes, &rigs.settled, clock);
        }
        let sets = &mut Sets { ropes, joints, wires, actors };
        rigs.solve(sets, &mut bodies.nodes, &state.ropes, clock);
        ended("rigs");
        contacts.solve(rigs, sets, &mut bodies.nodes, clock);
        ended("contacts");
        if !sets.wires.is_empty() {
            Rounds { shelf: &mut self.shelf, bodies, sets, rigs, contacts, weather, clock }
                .run(state, collisions);
        }
        ended("ropes that touch");
        rigs.tally(sets, clock);

        contacts.advance(&mut bodies.nodes, clock);
        rigs.ease_joints(joints, &mut bodies.nodes, clock);
        bodies.advance(clock);
        ropes.advance(&mut state.ropes, &mut bodies.nodes, clock);
        wires.advance(&mut state.ropes, &bodies.nodes, clock);
        actors.advance(state, &mut bodies.nodes, ropes, clock);
        ended("forces and motion");
        contacts.relax(rigs, &mut bodies.nodes, clock);
        ended("contacts");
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
        bodies.store(state);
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

    pub fn store_contacts(&self, state: &State, found: &mut [Found]) {
        self.contacts.store(state, found, &self.bodies, &self.clock);
    }

    /// Readies the bodies whose islands become calm, or stop being so.
    pub fn change_pace(&self, state: &mut State, islands: &Islands) {
        let settings = &state.header.settings;
        if let Some(calm) = settings.calm_substep_count() {
            let substeps = if self.substeps == calm { settings.substep_count() } else { calm };
            change_pace(state, islands, substeps, &self.bodies, &self.clock);
        }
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
        bodies.list(state, |body| islands.can_calm(body.into()), core::iter::empty(), clock);
        ropes.lay_out(state, |set| islands.can_calm(set.into()), |_| false, bodies, clock);
        let (joints, wires, actors) = &mut Default::default();
        self.rigs.plan(&mut Sets { ropes, joints, wires, actors }, &bodies.nodes, &state.ropes);
        self.room = [0, 1, 2].map(|at| size[at].max(self.room[at]));
    }

    pub fn make_room_for_spills(&mut self, awake: usize, contacts: usize) {
        self.contacts.make_room_for_spills(awake, contacts, &mut self.bodies, &mut self.rigs);
    }

    #[cfg(feature = "threads")]
    pub fn effort(&self) -> u64 {
        self.rigs.system.effort
    }
}
