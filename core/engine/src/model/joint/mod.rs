//! Joints: a body held to another, or to the world, with some freedom left.

pub(crate) mod coupling;
mod def;
mod frame;
mod gear;
mod props;

pub(crate) use coupling::{Coupling, CouplingCache, CouplingId, Datum, Detail, MOST_ROWS, Reading, Strut};
pub use def::{JointDef, Site};
pub use frame::JointFrame;
pub use props::{JointProps, Motor, Suspension};
use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, require};
use tautline_base::limits::{MAX_JOINTS, MIN_SIZE};
use tautline_base::math::unsaturated::rotation_matrix;

use crate::store::{Store, Stored};
use crate::{Body, BodyId, Fx, JointId, Pose, Vec3};

/// The freedom that a joint leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum JointKind {
    /// Any turn about the pivot.
    Ball,
    /// A turn about the axis.
    Hinge,
    /// None.
    Fixed,
    /// A slide along the axis.
    Slider,
    /// All but a change in the distance between its two pivots. Limits or a motor free that too.
    Distance,
    /// A turn about the axis, which is steered, and a sprung slide along the zero direction.
    Wheel,
    /// All that keeps two other joints in their ratio.
    Gear,
}

impl JointKind {
    /// Whether its travel is a length, and not an angle.
    #[inline]
    pub(crate) fn slides(self) -> bool {
        matches!(self, Self::Slider | Self::Distance)
    }

    /// The angle or offset of frame A, which is at `relative` in frame B. An angle is counted on
    /// the turn that brings it nearest to `near`.
    pub(crate) fn travel(self, relative: &Pose, near: Fx) -> Fx {
        let angle = match self {
            Self::Fixed | Self::Gear => return Fx::ZERO,
            Self::Distance => return relative.position.length(),
            Self::Slider => return relative.position.z,
            Self::Ball => relative.rotation.z.atan2(relative.rotation.w).times(2),
            Self::Hinge | Self::Wheel => {
                let zero = rotation_matrix(relative.rotation).columns[0];
                zero.y.atan2(zero.x)
            }
        };
        on_turn_nearest(angle, near)
    }

    /// An angle moved by the fewest whole turns that bring it within its limits, or nearest to them.
    pub(crate) fn seated(self, travel: Fx, limits: Option<[Fx; 2]>) -> Fx {
        let Some([min, max]) = limits.filter(|_| matches!(self, Self::Ball | Self::Hinge)) else {
            return travel;
        };
        let inset = (max - min).half().min(Fx::PI);
        match travel {
            _ if travel < min => on_turn_nearest(travel, min + inset),
            _ if travel > max => on_turn_nearest(travel, max - inset),
            _ => travel,
        }
    }
}

fn on_turn_nearest(angle: Fx, near: Fx) -> Fx {
    if (near - angle).abs() < Fx::PI {
        return angle;
    }
    angle + ((near - angle) / Fx::TAU).round() * Fx::TAU
}

/// A joint in a world. Read it here, and change it through [`World`](crate::World).
///
/// Its readings are those of the last step. A joint that sleeps or has broken keeps its last ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Joint {
    pub(crate) props: JointProps,
    pub(crate) coupling: Coupling,
    pub(crate) broken: bool,
}

impl Joint {
    /// Its name, tag, limits, motor and the rest that can be retuned.
    pub fn props(&self) -> &JointProps {
        &self.props
    }

    /// The freedom that it leaves.
    pub fn kind(&self) -> JointKind {
        self.coupling.kind
    }

    /// The child.
    pub fn body_a(&self) -> BodyId {
        self.coupling.body_a
    }

    /// The parent, or `None` for the world.
    pub fn body_b(&self) -> Option<BodyId> {
        self.coupling.body_b
    }

    /// Its frames in the child's and the parent's space, squared up.
    pub fn frames(&self) -> [JointFrame; 2] {
        self.coupling.frames.map(JointFrame::from_pose)
    }

    /// The right-handed turn of the child against the parent about the axis, in radians. It counts
    /// on past ±π, and starts on the turn nearest to the limits. It is 0 for all but a hinge, a ball and a wheel.
    pub fn angle(&self) -> Fx {
        if self.slides() { Fx::ZERO } else { self.coupling.reading.travel }
    }

    /// The rate of the [`angle`](Self::angle), in rad/s.
    pub fn angle_rate(&self) -> Fx {
        if self.slides() { Fx::ZERO } else { self.coupling.reading.rate }
    }

    /// How far a slider's child has gone along the axis or a wheel up its strut, or the distance between a distance joint's
    /// pivots, in metres. It is 0 for other kinds.
    pub fn offset(&self) -> Fx {
        if self.slides() { self.coupling.reading.travel } else { self.coupling.reading.strut().offset }
    }

    /// The rate of the [`offset`](Self::offset), in m/s.
    pub fn offset_rate(&self) -> Fx {
        if self.slides() { self.coupling.reading.rate } else { self.coupling.reading.strut().rate }
    }

    /// How far a wheel has got with its [`steering`](JointProps::steering), in radians. It is 0 for other kinds.
    pub fn steering(&self) -> Fx {
        self.coupling.reading.strut().steering
    }

    /// The two joints of a gear.
    pub fn geared_joints(&self) -> Option<[JointId; 2]> {
        if let Some(Datum::Mesh { joints, .. }) = self.coupling.datum { Some(joints) } else { None }
    }

    /// The magnitude of [`force_vector`](Self::force_vector), in newtons.
    pub fn force(&self) -> Fx {
        self.force_vector().length()
    }

    /// The force that it put on the child, in newtons along world axes, averaged over the tick.
    pub fn force_vector(&self) -> Vec3 {
        self.coupling.reading.force
    }

    /// The magnitude of [`torque_vector`](Self::torque_vector), in N·m.
    pub fn torque(&self) -> Fx {
        self.torque_vector().length()
    }

    /// The torque that it put on the child about the child's pivot, in N·m along world axes,
    /// averaged over the tick. It includes that of limits, friction and a motor.
    pub fn torque_vector(&self) -> Vec3 {
        self.coupling.reading.torque
    }

    /// The torque or force of its motor or friction along the axis, averaged over the tick. A gear's is that on its second joint.
    pub fn effort(&self) -> Fx {
        self.coupling.reading.effort
    }

    /// Whether it has broken. It then holds nothing, but stays in the world until it is removed.
    pub fn is_broken(&self) -> bool {
        self.broken
    }

    fn slides(&self) -> bool {
        self.kind().slides()
    }

    /// The bodies exist.
    pub(crate) fn new(def: &JointDef, bodies: &Store<Body>) -> Checked<Self> {
        def.props.check(def.kind)?;
        let poses = [bodies[def.body_a].pose, def.body_b.map_or(Pose::IDENTITY, |body| bodies[body].pose)];
        let frames = def.frames(poses)?;
        let mut coupling =
            Coupling::new(def.kind, (def.body_a, def.body_b), frames, def.props.collide, bodies)?;
        coupling.reading.travel = def.kind.seated(coupling.reading.travel, def.props.limits);
        if def.kind == JointKind::Distance {
            coupling.datum = Some(Datum::Length(coupling.reading.travel));
        }
        let joint = Self { props: def.props.clone(), coupling, broken: false };
        joint.check_length(&def.props).map(|()| joint)
    }

    /// A distance of nothing has no direction to keep it in.
    fn check_length(&self, props: &JointProps) -> Checked {
        let is_sound =
            self.kind() != JointKind::Distance || props.frees_distance() || self.offset() >= MIN_SIZE;
        require(is_sound, "pivot_b", "is at `pivot`, which needs a ball joint, `limits` or a `motor`")
    }

    pub(crate) fn retune(&mut self, props: &JointProps) -> Checked {
        props.check(self.kind())?;
        if self.props.frees_distance() {
            self.check_length(props)?;
        }
        match (&mut self.coupling.datum, self.coupling.reading.detail) {
            (Some(Datum::Length(length)), _) if self.props.frees_distance() => {
                *length = self.coupling.reading.travel.max(Fx::ZERO)
            }
            // A new ratio holds from where the two joints are.
            (Some(Datum::Mesh { phase, .. }), Some(Detail::Gear([first, _]))) => {
                *phase += first * (self.props.ratio.unwrap_or_default() - props.ratio.unwrap_or_default());
            }
            _ => {}
        }
        // A wheel that is given its first limits should not have to unwind all its turns.
        if self.props.limits.is_none() {
            self.coupling.reading.travel = self.kind().seated(self.coupling.reading.travel, props.limits);
        }
        (self.props, self.coupling.collide) = (props.clone(), props.collide);
        Ok(())
    }

    /// Checks a decoded joint against the bodies that it names.
    pub(crate) fn check(&self, bodies: &Store<Body>) -> Checked {
        self.props.check(self.kind())?;
        require(self.coupling.collide == self.props.collide, "collide", "is both on and off")?;
        self.coupling.check(bodies)
    }
}

impl Stored for Joint {
    type Id = JointId;
    type Cache = CouplingCache;
    const PLURAL: &'static str = "joints";
    const MOST: u32 = MAX_JOINTS;
    const PAGE: usize = 8;

    fn cache(&self) -> &CouplingCache {
        &self.coupling.cache
    }

    fn cache_mut(&mut self) -> &mut CouplingCache {
        &mut self.coupling.cache
    }
}
