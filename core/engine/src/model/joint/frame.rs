//! Where a joint sits in one of its bodies.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, require};
use tautline_base::setters;

use crate::{Fx, Mat3, Pose, Quat, Vec3, fx};

/// A zero direction must leave the axis by an angle with at least this sine.
const LEAST_LEAN: Fx = fx!(0.01);
/// A given positive direction must meet the true one at an angle with at least this cosine.
const LEAST_AGREEMENT: Fx = fx!(0.98);

/// A joint's pivot and directions, in the space of one of its bodies or of the world.
///
/// The directions may have any length, and `zero` is squared up against `axis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JointFrame {
    /// The point that is held.
    pub pivot: Vec3,
    /// What a hinge turns about, a slider slides along, and a ball's cone surrounds.
    pub axis: Vec3,
    /// A direction across the axis. The angle is 0 where those of the two frames agree.
    pub zero: Vec3,
    /// Where `zero` points after a positive quarter turn. It is only checked against `axis × zero`,
    /// to catch a frame that was mirrored on its way from another tool.
    pub positive: Option<Vec3>,
}

impl JointFrame {
    /// A frame from its parts.
    pub const fn new(pivot: Vec3, axis: Vec3, zero: Vec3) -> Self {
        Self { pivot, axis, zero, positive: None }
    }

    setters! {
        /// Sets [`positive`](field@Self::positive).
        positive(Vec3) => positive;
    }

    /// The same frame as a body at `to` sees it, if it is now in the space of a body at `from`. This
    /// is "A→B". The world's pose is [`Pose::IDENTITY`].
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// use tautline::{JointFrame, Pose, Vec3, vec3};
    ///
    /// let in_door = JointFrame::new(vec3!(-0.5, 0, 0), Vec3::Y, Vec3::X);
    /// let in_world = in_door.transferred(vec3!(3, 1, 0).into(), Pose::IDENTITY);
    /// assert_eq!(in_world.pivot, vec3!(2.5, 1, 0));
    /// ```
    #[must_use]
    pub fn transferred(&self, from: Pose, to: Pose) -> Self {
        let between = to.relative(&from);
        Self {
            pivot: between.to_world(self.pivot),
            axis: between.rotation * self.axis,
            zero: between.rotation * self.zero,
            positive: self.positive.map(|positive| between.rotation * positive),
        }
    }

    /// The frame as a pose whose x is the zero direction and whose z is the axis.
    pub(crate) fn squared(&self, field: &'static str) -> Checked<Pose> {
        let axis = self.axis.normalized().ok_or_else(|| Fault::new(field, "has an `axis` of no length"))?;
        let zero = self.zero.normalized().ok_or_else(|| Fault::new(field, "has a `zero` of no length"))?;
        let tilt = Quat::from_arc(Vec3::Z, axis);
        let across = tilt.inverse() * zero;
        let leans = axis.cross(zero).length() >= LEAST_LEAN;
        require(leans, field, "has a `zero` along its `axis`, but it must point across it")?;
        let rotation = (tilt * Quat::from_axis_angle(Vec3::Z, across.y.atan2(across.x))).renormalized();
        if let Some(positive) = self.positive {
            let agreement = positive.normalized().unwrap_or_default().dot(rotation * Vec3::Y);
            let mirrored = agreement <= -LEAST_AGREEMENT;
            require(!mirrored, field, "is mirrored: its `positive` is the opposite of `axis` × `zero`")?;
            require(agreement >= LEAST_AGREEMENT, field, "has a `positive` that is not `axis` × `zero`")?;
        }
        Ok(Pose::new(self.pivot, rotation))
    }

    pub(crate) fn from_pose(pose: Pose) -> Self {
        let [zero, positive, axis] = Mat3::from(pose.rotation).columns;
        Self::new(pose.position, axis, zero).positive(positive)
    }
}

impl Default for JointFrame {
    /// At the origin, about z, with x as zero.
    fn default() -> Self {
        Self::new(Vec3::ZERO, Vec3::Z, Vec3::X)
    }
}
