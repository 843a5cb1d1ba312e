//! What the layers above need of a world beside its public API. `tautline` does not export it.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use tautline_base::id::Key;
use tautline_base::limits::{MAX_ROPE_LENGTH, MAX_SEGMENTS};
use tautline_geometry::GeometryStore;

pub use crate::command::Command;
use crate::model::actor::Anatomy;
pub use crate::model::attachment::TieDef;
pub use crate::model::body::checked_pose;
pub use crate::model::joint::Site;
pub use crate::model::rope::PointEdit;
use crate::state::State;
pub use crate::world::Tap;
use crate::{
    Actor, ActorDef, ActorId, ActorProps, AreaDef, AreaProps, BodyId, ControlDef, ControlProps, Effect,
    Error, Event, Fx, JointDef, JointKind, ParticleSet, Place, Pose, Rope, RopeId, Settings, Snapshot,
    StateHash, Vec3, Wide, Winch, World,
};

/// The state of a world or of a snapshot.
#[derive(Clone, Copy)]
pub struct StateView<'a>(&'a State);

impl<'a> StateView<'a> {
    pub fn of(world: &'a World) -> Self {
        Self(&world.state)
    }

    pub fn saved(snapshot: &'a Snapshot) -> Self {
        Self(&snapshot.state)
    }

    pub fn tick(self) -> u64 {
        self.0.header.tick
    }

    pub fn hash(self) -> StateHash {
        self.0.hash()
    }

    pub fn settings(self) -> &'a Settings {
        &self.0.header.settings
    }

    /// The last step's events, then those that commands have raised for the next.
    pub fn events(self) -> &'a [Event] {
        &self.0.header.events
    }

    pub fn geometry(self) -> GeometryStore {
        self.0.geometry()
    }

    /// How many objects there are of each kind.
    pub fn counts(self) -> BTreeMap<&'static str, u64> {
        self.0.counts().collect()
    }

    /// Appends what [`decode`] reads.
    pub fn encode(self, bytes: &mut Vec<u8>) {
        self.0.encode(bytes);
    }

    /// Whether it passes the checks that a decoded state must.
    pub fn is_sound(self) -> bool {
        self.0.clone().adopt().is_ok()
    }

    pub fn is_carried(self, body: BodyId) -> bool {
        self.0.carrying(body).is_some()
    }

    pub fn is_steered(self, body: BodyId) -> bool {
        self.0.steering(body, Effect::steers).is_some()
    }

    pub fn particle_position(self, set: ParticleSet, place: Place) -> Option<Vec3> {
        let particles = self.0.particles(set);
        Some(particles.motion()[0][particles.particle("particles", place).ok()? as usize])
    }

    /// The length of an ordinary substep, in seconds.
    pub fn substep(self) -> Fx {
        let settings = &self.0.header.settings;
        Fx::ONE.over(settings.tick_rate * settings.substep_count())
    }

    /// The mass, position and velocity of each particle of each rope and actor.
    pub fn particles(self) -> impl Iterator<Item = (Wide, Vec3, Vec3)> {
        self.0.particle_sets().map(|set| self.0.particles(set)).flat_map(|particles| {
            let [positions, velocities] = particles.motion();
            let motions = (0..).zip(positions.iter().zip(velocities));
            motions
                .map(|(index, (&position, &velocity))| (particles.particle_mass(index), position, velocity))
        })
    }
}

/// Reads and checks a state that was encoded under a simulation revision.
pub fn decode(bytes: &[u8], versions: [u32; 2], geometry: &GeometryStore) -> Result<Snapshot, Error> {
    State::decode(bytes, versions, geometry).map(|state| Snapshot { state })
}

/// A snapshot's bytes, with only the given pieces of geometry.
pub fn bytes_with(snapshot: &Snapshot, geometry: &GeometryStore) -> Vec<u8> {
    snapshot.bytes_with(geometry)
}

/// Applies a command, and gives the key of what it made, if anything.
pub fn apply(world: &mut World, command: Command) -> Result<Option<Key>, Error> {
    world.apply(command)
}

/// The commands that a [`Tap`] has not drained yet.
pub fn journal(world: &World) -> &[Command] {
    world.journal.as_ref().map_or(&[], |journal| &journal.commands)
}

macro_rules! finders {
    ($($_object:ident($id:ident): $_one:ident, $all:ident, $find:ident, $_remove:ident in $_store:ident $_parts:tt $_tables:tt;)+) => {$(
        /// The world's method of this name, for a caller that asks often. It changes only working memory.
        pub fn $find(world: &mut World, name: &str) -> Option<crate::$id> {
            world.state.$all.expect_name_search();
            world.$find(name)
        }
    )+};
}

tautline_base::object_kinds!(finders);

/// Counts a tick without stepping.
pub fn skip_tick(world: &mut World) {
    world.state.header.tick += 1;
}

/// Lets a rope's first winch that may pay out do so all the way. This is no command.
pub fn pay_out(world: &mut World, id: RopeId) {
    let state = &mut world.state;
    let winches = state.ropes[id].working_winches();
    if let Some(end) = (0..2).find(|&end| winches[end].is_some_and(|winch| winch.may_pay_out())) {
        state.expect_held_places();
        state.reel(id, [Fx::ZERO, state.winch_leeways(id)[end].outwards]);
    }
}

/// Takes back what [`pay_out`] gave a rope, as far as it would else be too long or too fine to join another. This is no command.
pub fn make_room_to_join(world: &mut World, [id, other]: [RopeId; 2]) {
    let state = &mut world.state;
    state.expect_held_places();
    let (rope, other) = (&state.ropes[id], &state.ropes[other]);
    if ![rope.props.start_winch, rope.props.end_winch].iter().flatten().any(Winch::may_pay_out) {
        return;
    }
    let (length, stub, most) = (rope.rest_length, rope.spacing().stub(), MAX_SEGMENTS - other.segments());
    let held = state.held_places(id).filter(|&along| along < length).max().unwrap_or_default();
    let wanted = (MAX_ROPE_LENGTH - other.rest_length).max(held + stub).min(length);
    let rope = &mut state.ropes[id];
    while let beside = rope.along_particle(rope.beside_end(1))
        && rope.beside_end(1) > rope.particle_at(held)
        && (beside + stub > wanted || rope.segments() > most)
    {
        rope.take_particle(rope.beside_end(1));
    }
    state.reel(id, [Fx::ZERO, wanted - length]);
}

/// Puts all of a rope at one point. This is no command.
pub fn gather_rope(world: &mut World, id: RopeId, point: Vec3) {
    let rope = &mut world.state.ropes[id];
    rope.unwire();
    rope.positions.fill(point);
}

/// Moves a body, if it exists, in a world that is only drawn.
pub fn shift_body(world: &mut World, id: BodyId, moved: impl FnOnce(Pose) -> Pose) {
    if let Ok(body) = world.state.bodies.find_mut(id) {
        body.place(moved(body.pose()));
    }
    world.stepper.update_trees(&mut world.state);
}

/// The same for a rope, by an offset for each distance along it.
pub fn shift_rope(world: &mut World, id: RopeId, offset: impl Fn(Fx) -> Vec3) {
    let Ok(rope) = world.state.ropes.find_mut(id) else { return };
    for index in 0..rope.positions.len() {
        let along = rope.along_particle(index as u32);
        rope.positions[index] += offset(along);
    }
    for bend in &mut rope.bends {
        bend.position += offset(bend.along);
    }
}

/// The same for each particle of an actor.
pub fn shift_actor(world: &mut World, id: ActorId, offsets: &[Vec3]) {
    if let Ok(actor) = world.state.actors.find_mut(id) {
        actor.positions.iter_mut().zip(offsets).for_each(|(position, &offset)| *position += offset);
    }
}

/// A joint of any kind at any site.
pub fn joint_at(kind: JointKind, body_a: BodyId, site: Site) -> JointDef {
    JointDef::at(kind, body_a, site)
}

// These properties have no defaults but what their definitions start with.

pub fn actor_props(def: &mut ActorDef) -> &mut ActorProps {
    &mut def.props
}

pub fn area_props(def: &mut AreaDef) -> &mut AreaProps {
    &mut def.props
}

pub fn control_props(def: &mut ControlDef) -> &mut ControlProps {
    &mut def.props
}

/// How far along its material a rope starts, which cuts and winches move.
pub fn material_start(rope: &Rope) -> Fx {
    rope.material_start
}

/// For a rod, the direction of each segment at rest.
pub fn rest_tangents(actor: &Actor) -> Option<impl Fn(usize) -> Vec3> {
    let Anatomy::Rod(spine) = &actor.form.anatomy else { return None };
    Some(|segment: usize| spine.bones[segment].axes.columns[2])
}

/// The particles along each edge of a cloth that is a grid.
pub fn grid(actor: &Actor) -> Option<[u32; 2]> {
    actor.grid()
}

/// By how many solves a rig that touches overran its budget in a substep of the last tick, on the stepping thread.
#[cfg(feature = "threads")]
pub fn excess_solves(world: &World) -> u32 {
    world.stepper.excess_solves()
}

/// Makes a world use no vector lanes, and threads wherever it can, so that the fuzzer can compare.
#[cfg(feature = "threads")]
pub fn take_other_paths(world: &mut World, threads: usize) {
    world.stepper.take_other_paths(threads);
}
