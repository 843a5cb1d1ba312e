//! Builds scenes from floats, and reads them back as floats.

use std::fmt::Debug;
use std::ops::{Deref, DerefMut};

use glam::{DMat3, DQuat, DVec3};
use tautline::{
    AttachmentDef, AttachmentId, BodyDef, BodyId, BodyKind, Error, Fx, Place, Quat, RopeDef, RopeId,
    Settings, Shape, Snapshot, Target, Vec3, Wide, World,
};

pub const G: f64 = 9.81;
/// The slowest and fastest tick rates that are promised, the default, and one that divides neither.
pub const RATES: [u32; 4] = [20, 60, 144, 240];

pub fn fixed(value: f64) -> Fx {
    value.try_into().unwrap()
}

pub fn wide(value: f64) -> Wide {
    value.try_into().unwrap()
}

pub fn vector(value: impl Into<DVec3>) -> Vec3 {
    value.into().try_into().unwrap()
}

pub fn turn(value: DQuat) -> Quat {
    value.try_into().unwrap()
}

/// A dynamic body without a shape.
pub fn weight(mass: f64, position: impl Into<DVec3>) -> BodyDef {
    BodyDef::dynamic().mass(fixed(mass)).position(vector(position))
}

pub fn cuboid(half_extents: impl Into<DVec3>) -> Shape {
    Shape::Box { half_extents: vector(half_extents) }
}

/// A fixed box.
pub fn slab(position: impl Into<DVec3>, half_extents: impl Into<DVec3>) -> BodyDef {
    BodyDef::fixed().position(vector(position)).shape(cuboid(half_extents))
}

/// A wide one whose top is at a height of zero.
pub fn ground() -> BodyDef {
    slab([0.0, -1.0, 0.0], [200.0, 1.0, 200.0])
}

/// A rope of 1 kg.
pub fn line<P: Into<DVec3>>(points: impl IntoIterator<Item = P>, segments: u32) -> RopeDef {
    RopeDef::through(points.into_iter().map(vector)).segments(segments)
}

/// The end of a line that leans from straight down towards x.
pub fn leaning(length: f64, degrees: f64) -> DVec3 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    DVec3::new(sin, -cos, 0.0) * length
}

/// A rope and the attachments of its two ends.
#[derive(Clone, Copy)]
pub struct Link {
    pub rope: RopeId,
    pub start: AttachmentId,
    pub end: AttachmentId,
}

/// A world in which nothing sleeps, and whose commands must succeed.
pub struct Rig(World);

/// Building and running.
impl Rig {
    pub fn earth(tick_rate: u32) -> Self {
        Self(World::new(Settings::default().tick_rate(tick_rate).sleep(false)).unwrap())
    }

    pub fn space(tick_rate: u32) -> Self {
        let mut rig = Self::earth(tick_rate);
        rig.retune(|settings| settings.gravity = Vec3::ZERO).unwrap();
        rig
    }

    pub fn add(&mut self, body: BodyDef) -> BodyId {
        self.create_body(body).unwrap()
    }

    pub fn lay(&mut self, rope: RopeDef) -> RopeId {
        self.create_rope(rope).unwrap()
    }

    pub fn attach(&mut self, attachment: AttachmentDef) -> AttachmentId {
        self.create_attachment(attachment).unwrap()
    }

    pub fn tie(&mut self, rope: RopeId, place: Place, target: impl Into<Target>) -> AttachmentId {
        self.attach(AttachmentDef::new(rope, place).target(target))
    }

    /// Lays a rope and ties both its ends.
    pub fn link(&mut self, start: impl Into<Target>, rope: RopeDef, end: impl Into<Target>) -> Link {
        let rope = self.lay(rope);
        Link { rope, start: self.tie(rope, Place::Start, start), end: self.tie(rope, Place::End, end) }
    }

    /// Hangs a weight from the origin on a straight rope of 1 kg.
    pub fn hang(&mut self, mass: f64, position: impl Into<DVec3>, segments: u32) -> (BodyId, Link) {
        let position = position.into();
        let load = self.add(weight(mass, position));
        (load, self.link(Target::World, line([DVec3::ZERO, position], segments), load))
    }

    /// Gives every particle of a rope the velocity of a flow at its position.
    pub fn stir(&mut self, rope: RopeId, flow: impl Fn(DVec3) -> DVec3) {
        for (point, index) in self.points(rope).into_iter().zip(0..) {
            self.set_particle_velocity(rope, Place::Particle(index), vector(flow(point))).unwrap();
        }
    }

    pub fn run(&mut self, seconds: f64) {
        self.watch(seconds, |_| ());
    }

    /// Runs, with a copy that goes through bytes and a fresh world before each step, and asserts that the two agree.
    #[track_caller]
    pub fn run_restoring(&mut self, seconds: f64) {
        for _ in 0..(seconds * self.rate()).round() as u32 {
            let mut copy = World::from(Snapshot::from_bytes(&self.snapshot().to_bytes()).unwrap());
            self.step();
            copy.step();
            assert_eq!(copy.hash(), self.hash(), "at tick {}", self.tick());
        }
    }

    /// Asserts that a call is refused for a field, and changes nothing.
    #[track_caller]
    pub fn refuses<T: Debug>(&mut self, field: &str, call: impl FnOnce(&mut World) -> Result<T, Error>) {
        let (before, error) = (self.hash(), call(self).unwrap_err());
        assert!(
            matches!(error, Error::Invalid { field: named, .. } if named == field),
            "{error} does not name `{field}`"
        );
        assert_eq!(self.hash(), before);
    }

    /// Runs, and looks at the world after every step.
    pub fn watch<T>(&mut self, seconds: f64, mut look: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let ticks = (seconds * self.rate()).round() as u32;
        let step = |_| {
            self.step();
            look(self)
        };
        (0..ticks).map(step).collect()
    }
}

/// Measuring.
impl Rig {
    pub fn rate(&self) -> f64 {
        self.settings().tick_rate.into()
    }

    pub fn position(&self, body: BodyId) -> DVec3 {
        self[body].position().into()
    }

    pub fn rotation(&self, body: BodyId) -> DQuat {
        self[body].rotation().into()
    }

    pub fn velocity(&self, body: BodyId) -> DVec3 {
        self[body].velocity().into()
    }

    pub fn spin(&self, body: BodyId) -> DVec3 {
        self[body].angular_velocity().into()
    }

    pub fn points(&self, rope: RopeId) -> Vec<DVec3> {
        self[rope].particles().iter().map(|&point| point.into()).collect()
    }

    /// Its particles, and the vertices that contacts add.
    pub fn centre_line(&self, rope: RopeId) -> Vec<DVec3> {
        self[rope].points().map(DVec3::from).collect()
    }

    pub fn point(&self, rope: RopeId, place: Place) -> DVec3 {
        self[rope].position_at(place).unwrap().into()
    }

    /// The length of the centre line over the rest length, less one.
    pub fn stretch(&self, rope: RopeId) -> f64 {
        let arc: f64 = self.centre_line(rope).windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        arc / self[rope].rest_length().to_f64() - 1.0
    }

    /// The greatest stretch of any rope.
    pub fn worst_stretch(&self) -> f64 {
        crate::check::greatest(self.ropes().map(|(rope, _)| self.stretch(rope)))
    }

    pub fn tension(&self, rope: RopeId, place: Place) -> f64 {
        self[rope].tension_at(place).unwrap().to_f64()
    }

    pub fn force(&self, attachment: AttachmentId) -> f64 {
        self[attachment].force().to_f64()
    }

    /// A body's inertia about its centre of mass, in world axes.
    pub fn inertia(&self, body: BodyId) -> DMat3 {
        let (moments, axes) = self[body].principal_inertia();
        let axes = DMat3::from_quat(self.rotation(body) * DQuat::from(axes));
        axes * DMat3::from_diagonal(moments.map(Wide::to_f64).into()) * axes.transpose()
    }

    pub fn momentum(&self) -> DVec3 {
        self.masses().iter().map(|&(mass, _, velocity)| mass * velocity).sum()
    }

    /// About the origin.
    pub fn angular_momentum(&self) -> DVec3 {
        let orbits: DVec3 = self.masses().iter().map(|&(mass, at, velocity)| mass * at.cross(velocity)).sum();
        orbits + self.dynamic_bodies().map(|body| self.inertia(body) * self.spin(body)).sum::<DVec3>()
    }

    /// Kinetic energy, plus potential energy counted from the origin.
    pub fn energy(&self) -> f64 {
        let gravity = DVec3::from(self.settings().gravity);
        let moving = |&(mass, at, velocity): &(f64, DVec3, DVec3)| {
            mass * (velocity.length_squared() / 2.0 - gravity.dot(at))
        };
        let turning = |body| self.spin(body).dot(self.inertia(body) * self.spin(body)) / 2.0;
        self.masses().iter().map(moving).chain(self.dynamic_bodies().map(turning)).sum()
    }

    fn dynamic_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.bodies().filter(|(_, body)| body.props().kind == BodyKind::Dynamic).map(|(id, _)| id)
    }

    /// The mass, position and velocity of every dynamic body and every particle.
    fn masses(&self) -> Vec<(f64, DVec3, DVec3)> {
        let body = |id: BodyId| {
            (self[id].props().mass.to_f64(), self[id].center_of_mass().into(), self.velocity(id))
        };
        let mut masses: Vec<_> = self.dynamic_bodies().map(body).collect();
        for (_, rope) in self.ropes() {
            let (last, density) = (rope.segments(), rope.props().mass.to_f64() / rope.rest_length().to_f64());
            let along = |index: u32| rope.distance_along(Place::Particle(index.min(last))).unwrap().to_f64();
            for index in 0..=last {
                let (place, share) =
                    (Place::Particle(index), (along(index + 1) - along(index.saturating_sub(1))) / 2.0);
                let (position, velocity) =
                    (rope.position_at(place).unwrap(), rope.velocity_at(place).unwrap());
                masses.push((density * share, position.into(), velocity.into()));
            }
        }
        masses
    }
}

impl Deref for Rig {
    type Target = World;

    fn deref(&self) -> &World {
        &self.0
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.0
    }
}
