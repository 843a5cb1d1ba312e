//! What the solver needs of anything that joins two bodies, and the one list of all such things.

use alloc::format;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, each_within, is_unit, require};
use tautline_base::limits::{MAX_COORDINATE, MAX_SIZE};

use super::JointKind;
use crate::store::Store;
use crate::{AnchorId, Body, BodyId, Fx, JointId, Pose, Vec3, Wide};

/// The most rows that a coupling has: a hook with both limits and friction.
pub(crate) const MOST_ROWS: usize = 10;

/// Two frames that are held together, apart from the freedom of their kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Coupling {
    pub kind: JointKind,
    pub body_a: BodyId,
    /// `None` is the world.
    pub body_b: Option<BodyId>,
    /// In the space of each body. Their z is the axis, and their x the direction of angle 0.
    pub frames: [Pose; 2],
    pub collide: bool,
    pub reading: Reading,
    /// Its owner hands this out as its [`Stored::Cache`](crate::store::Stored::Cache).
    #[serde(skip)]
    pub cache: CouplingCache,
}

/// What the last step measured. Loads are those on `body_a`, averaged over the tick.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// The angle, with its whole turns, or a slider's offset.
    pub travel: Fx,
    pub rate: Fx,
    pub force: Vec3,
    /// About `body_a`'s pivot.
    pub torque: Vec3,
    /// The part of them that is due to a motor or friction, along the axis.
    pub effort: Fx,
}

/// What the last substep leaves for the next.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct CouplingCache {
    /// The sizes of the linear and the angular impulse.
    pub impulses: [Wide; 2],
    /// For each body, the spin that it is expected to turn at, if that is not the one that it has.
    pub spins: [Option<Vec3>; 2],
    /// For each row, whether it ended on its least impulse (−1), its greatest (1), or neither.
    pub leans: [i8; MOST_ROWS],
    /// For a joint that iterated, each row's force over the lighter body's mass.
    pub loads: Option<[Fx; MOST_ROWS]>,
}

impl Coupling {
    /// Joins two frames as they are given, whether or not they meet now.
    pub fn new(
        kind: JointKind,
        (body_a, body_b): (BodyId, Option<BodyId>),
        frames: [Pose; 2],
        collide: bool,
        bodies: &Store<Body>,
    ) -> Checked<Self> {
        let (reading, cache) = Default::default();
        let mut coupling = Self { kind, body_a, body_b, frames, collide, reading, cache };
        coupling.check(bodies)?;
        let a = &bodies[body_a];
        let b = body_b.map(|body| &bodies[body]);
        let (at_a, at_b) = (a.pose * frames[0], b.map_or(frames[1], |b| b.pose * frames[1]));
        let motion = |body: &Body| match kind {
            JointKind::Slider => body.velocity_at(at_a.position),
            _ => body.angular_velocity,
        };
        coupling.reading.travel = kind.travel(&at_b.relative(&at_a), Fx::ZERO);
        if kind != JointKind::Fixed {
            coupling.reading.rate = (motion(a) - b.map_or(Vec3::ZERO, motion)).dot(at_b.rotation * Vec3::Z);
        }
        Ok(coupling)
    }

    /// Checks a new or decoded coupling against the bodies that it names.
    pub fn check(&self, bodies: &Store<Body>) -> Checked {
        require(self.body_b != Some(self.body_a), "body_b", "is the same body as `body_a`")?;
        let sides = [(Some(self.body_a), "body_a", "frame_a"), (self.body_b, "body_b", "frame_b")];
        for ((body, body_field, field), frame) in sides.into_iter().zip(&self.frames) {
            require(body.is_none_or(|body| bodies.get(body).is_some()), body_field, "does not exist")?;
            is_unit(field, frame.rotation)?;
            check_pivot(field, frame.position, body)?;
        }
        Ok(())
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodyId> + use<> {
        [Some(self.body_a), self.body_b].into_iter().flatten()
    }
}

/// Refuses a pivot, in the space of a body or of the world, that is out of reach.
pub(super) fn check_pivot(field: &'static str, pivot: Vec3, body: Option<BodyId>) -> Checked {
    match body {
        None => each_within(field, pivot, MAX_COORDINATE),
        Some(_) if pivot.max_norm() <= MAX_SIZE => Ok(()),
        Some(_) => Err(Fault::new(field, format!("puts the joint more than {MAX_SIZE} m from a body"))),
    }
}

/// What a coupling belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CouplingId {
    Joint(JointId),
    Anchor(AnchorId),
}
