//! A game scene as plain data, from which both engines are built. Lengths are in metres, and in the world.

use rapier3d::glamx::{DQuat, DVec3};

/// Of every rope.
pub const ROPE_RADIUS: f64 = 0.02;

/// Both engines' default.
const FRICTION: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct BodyRef(pub usize);

#[derive(Clone, Copy)]
pub struct RopeRef(pub usize);

/// Round solids lie along y.
#[derive(Clone)]
pub enum Solid {
    Ball { radius: f64 },
    Block { half_extents: DVec3 },
    Capsule { radius: f64, half_height: f64 },
    Cylinder { radius: f64, half_height: f64 },
    Compound(Vec<(DVec3, DQuat, Self)>),
    Mesh(Vec<DVec3>, Vec<[u32; 3]>),
}

#[derive(Clone, Copy)]
pub enum Motion {
    Fixed,
    Kinematic,
    Dynamic { mass: f64 },
}

pub struct Body {
    pub motion: Motion,
    pub solid: Solid,
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub friction: f64,
    pub can_turn: bool,
    /// Whether tautline takes it as a character.
    pub walks: bool,
}

impl Body {
    pub fn new(motion: Motion, solid: Solid, position: DVec3) -> Self {
        let (rotation, velocity) = (DQuat::IDENTITY, DVec3::ZERO);
        Self { motion, solid, position, rotation, velocity, friction: FRICTION, can_turn: true, walks: false }
    }

    pub fn dynamic(mass: f64, solid: Solid, position: DVec3) -> Self {
        Self::new(Motion::Dynamic { mass }, solid, position)
    }
}

#[derive(Clone, Copy)]
pub enum Freedom {
    /// It may swing away from its axis by the cone's angle, or without limit.
    Ball {
        cone: Option<f64>,
    },
    Hinge,
}

#[derive(Clone, Copy)]
pub struct Motor {
    pub speed: f64,
    pub max_torque: f64,
}

pub struct Joint {
    pub child: BodyRef,
    pub parent: BodyRef,
    pub freedom: Freedom,
    pub pivot: DVec3,
    pub axis: DVec3,
    /// On its angle about the axis.
    pub limits: Option<[f64; 2]>,
    pub motor: Option<Motor>,
}

impl Joint {
    pub fn new(freedom: Freedom, [child, parent]: [BodyRef; 2], pivot: DVec3, axis: DVec3) -> Self {
        Self { child, parent, freedom, pivot, axis, limits: None, motor: None }
    }
}

pub struct Rope {
    pub path: Vec<DVec3>,
    pub segments: u32,
    pub mass: f64,
    /// By what share it is longer than its path.
    pub slack: f64,
    /// Whether it passes through the bodies that it is tied to.
    pub ignores_tied: bool,
}

impl Rope {
    pub fn new(path: impl IntoIterator<Item = DVec3>, segments: u32, mass: f64) -> Self {
        Self { path: path.into_iter().collect(), segments, mass, slack: 0.0, ignores_tied: false }
    }
}

#[derive(Clone, Copy)]
pub enum Holder {
    World,
    Body(BodyRef),
    /// At its nearest particle.
    Rope(RopeRef),
}

/// Holds a rope's particle where it starts.
pub struct Tie {
    pub rope: RopeRef,
    pub particle: u32,
    pub holder: Holder,
}

/// What a game does before a step.
#[derive(Clone, Copy)]
pub enum Cue {
    Velocity(BodyRef, DVec3),
    Impulse(BodyRef, DVec3),
    /// A walk, and a jump if it points up. Rapier's body is given it as a velocity.
    Walk(BodyRef, DVec3),
    /// Starts to wind in a rope's end at a speed.
    Haul(RopeRef, f64),
}

#[derive(Default)]
pub struct Plan {
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
    pub ropes: Vec<Rope>,
    pub ties: Vec<Tie>,
    /// Each after its tick.
    pub cues: Vec<(usize, Cue)>,
}

impl Plan {
    pub fn body(&mut self, body: Body) -> BodyRef {
        self.bodies.push(body);
        BodyRef(self.bodies.len() - 1)
    }

    /// Adds a rope with what holds its start and its end.
    pub fn rope(&mut self, rope: Rope, ends: [Option<Holder>; 2]) -> RopeRef {
        let added = RopeRef(self.ropes.len());
        for (particle, holder) in [0, rope.segments].into_iter().zip(ends) {
            self.ties.extend(holder.map(|holder| Tie { rope: added, particle, holder }));
        }
        self.ropes.push(rope);
        added
    }

    /// The same for a rope from one body to another.
    pub fn tether(&mut self, rope: Rope, ends: [BodyRef; 2]) {
        self.rope(rope, ends.map(|body| Some(Holder::Body(body))));
    }

    pub fn cues_at(&self, tick: usize) -> impl Iterator<Item = Cue> {
        self.cues.iter().filter(move |&&(at, _)| at == tick).map(|&(_, cue)| cue)
    }
}
