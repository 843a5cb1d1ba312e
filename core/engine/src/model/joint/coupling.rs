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
    #[serde(default)]
    pub datum: Option<Datum>,
    /// Its owner hands this out as its [`Stored::Cache`](crate::store::Stored::Cache).
    #[serde(skip)]
    pub cache: CouplingCache,
}

/// What a coupling keeps to, beside its frames.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Datum {
    /// That of a distance joint with no limits and no motor.
    Length(Fx),
    /// A gear's: the second joint's travel is the ratio times the first's, plus the phase.
    Mesh { joints: [JointId; 2], phase: Fx },
}

/// The readings that only one kind has.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Detail {
    Wheel(Strut),
    /// Its two joints' travels. It counts their turns itself, since limits may set a joint's own count back.
    Gear([Fx; 2]),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Strut {
    pub offset: Fx,
    pub rate: Fx,
    pub steering: Fx,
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
    #[serde(default)]
    pub detail: Option<Detail>,
}

impl Reading {
    /// All zero for what is no wheel.
    pub fn strut(&self) -> Strut {
        if let Some(Detail::Wheel(strut)) = self.detail { strut } else { Strut::default() }
    }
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
        let mut coupling = Self { kind, body_a, body_b, frames, collide, reading, datum: None, cache };
        coupling.check_frames(bodies)?;
        let a = &bodies[body_a];
        let b = body_b.map(|body| &bodies[body]);
        let (at_a, at_b) = (a.pose * frames[0], b.map_or(frames[1], |b| b.pose * frames[1]));
        let motion = |body: &Body| match kind {
            JointKind::Slider => body.velocity_at(at_a.position),
            _ => body.angular_velocity,
        };
        coupling.reading.travel = kind.travel(&at_b.relative(&at_a), Fx::ZERO);
        if kind == JointKind::Distance {
            let parting =
                a.velocity_at(at_a.position) - b.map_or(Vec3::ZERO, |b| b.velocity_at(at_b.position));
            coupling.reading.rate =
                parting.dot((at_a.position - at_b.position).normalized().unwrap_or_default());
        } else if !matches!(kind, JointKind::Fixed | JointKind::Gear) {
            coupling.reading.rate = (motion(a) - b.map_or(Vec3::ZERO, motion)).dot(at_b.rotation * Vec3::Z);
        }
        Ok(coupling)
    }

    /// Its travel as its bodies are now, which a command may have moved since the last step.
    pub fn present_travel(&self, bodies: &Store<Body>) -> Fx {
        let parent = self.body_b.map_or(self.frames[1], |body| bodies[body].pose * self.frames[1]);
        self.kind.travel(&parent.relative(&(bodies[self.body_a].pose * self.frames[0])), self.reading.travel)
    }

    /// Checks a decoded coupling against the bodies that it names.
    pub fn check(&self, bodies: &Store<Body>) -> Checked {
        let suits = match (self.kind, self.datum, self.reading.detail) {
            (JointKind::Distance, Some(Datum::Length(length)), None) => length >= Fx::ZERO,
            (JointKind::Gear, Some(Datum::Mesh { .. }), Some(Detail::Gear(_))) => true,
            (JointKind::Wheel, None, Some(Detail::Wheel(strut))) => strut.steering.abs() <= Fx::PI,
            (kind, None, None) => !matches!(kind, JointKind::Distance | JointKind::Gear),
            _ => false,
        };
        require(suits, "type", "does not suit what is stored with it").and(self.check_frames(bodies))
    }

    fn check_frames(&self, bodies: &Store<Body>) -> Checked {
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
