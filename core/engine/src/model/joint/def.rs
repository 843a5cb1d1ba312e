//! What a joint is made from.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, require};
use tautline_base::id::{Id, Key};
use tautline_base::setters;

use super::coupling::check_pivot;
use super::{JointFrame, JointKind, JointProps, Motor, Suspension};
use crate::{BodyId, Fx, JointId, Name, Pose, Quat, Vec3};

/// Where a joint sits in `body_a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Site {
    /// In world space. Without a pivot it is at the body's origin.
    World {
        pivot: Option<Vec3>,
        axis: Vec3,
    },
    Local(JointFrame),
    /// A distance joint's two pivots, in world space. Without the first, that is at the body's origin.
    Span {
        pivot: Option<Vec3>,
        pivot_b: Vec3,
    },
    /// A wheel's, in world space.
    Strut {
        pivot: Option<Vec3>,
        axis: Vec3,
        up: Vec3,
    },
    /// A gear's joints, which decide its bodies.
    Mesh([JointId; 2]),
}

/// A joint to create with [`World::create_joint`](crate::World::create_joint).
///
/// It holds a child, `body_a`, to a parent, `body_b`, which is the world unless one is given. A
/// pivot and an axis in world space make the present pose angle or offset 0.
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{BodyDef, JointDef, Vec3, World, fx, vec3};
///
/// let mut world = World::default();
/// let flap = world.create_body(BodyDef::dynamic().position(vec3!(1, 0, 0)))?;
/// let hinge = world.create_joint(JointDef::hinge(flap, Vec3::ZERO, Vec3::Z).limits([fx!(-0.5), fx!(0)]))?;
/// (0..60).for_each(|_| world.step());
/// assert!((world[hinge].angle() - fx!(-0.5)).abs() < fx!(0.001));
/// assert!((world[hinge].force() - fx!(9.81)).abs() < fx!(0.01));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JointDef {
    pub(crate) props: JointProps,
    pub(crate) kind: JointKind,
    pub(crate) body_a: BodyId,
    pub(crate) body_b: Option<BodyId>,
    pub(crate) site: Site,
    pub(crate) frame_b: Option<JointFrame>,
}

impl JointDef {
    /// A joint of any kind, at a pivot and with an axis in world space.
    pub fn new(kind: JointKind, body_a: BodyId, pivot: Vec3, axis: Vec3) -> Self {
        Self::at(kind, body_a, Site::World { pivot: Some(pivot), axis })
    }

    /// A joint of any kind, at a frame in `body_a`'s space.
    pub fn framed(kind: JointKind, body_a: BodyId, frame_a: JointFrame) -> Self {
        Self::at(kind, body_a, Site::Local(frame_a))
    }

    /// A ball joint at a pivot in world space, with y as its axis.
    pub fn ball(body_a: BodyId, pivot: Vec3) -> Self {
        Self::new(JointKind::Ball, body_a, pivot, Vec3::Y)
    }

    /// A hinge at a pivot and about an axis in world space.
    pub fn hinge(body_a: BodyId, pivot: Vec3, axis: Vec3) -> Self {
        Self::new(JointKind::Hinge, body_a, pivot, axis)
    }

    /// A fixed joint at `body_a`'s origin.
    pub fn fixed(body_a: BodyId) -> Self {
        Self::at(JointKind::Fixed, body_a, Site::World { pivot: None, axis: Vec3::Y })
    }

    /// A slider at `body_a`'s origin, along an axis in world space.
    pub fn slider(body_a: BodyId, axis: Vec3) -> Self {
        Self::at(JointKind::Slider, body_a, Site::World { pivot: None, axis })
    }

    /// A distance joint from a pivot on `body_a` to one on the parent, both in world space. With a
    /// [spring](Motor::Spring) as its motor it is a spring joint.
    pub fn distance(body_a: BodyId, pivot: Vec3, pivot_b: Vec3) -> Self {
        Self::at(JointKind::Distance, body_a, Site::Span { pivot: Some(pivot), pivot_b })
    }

    /// A wheel on a chassis, at the wheel's origin. It turns about `axis`, and is sprung along and steered about `up`, both in world space.
    pub fn wheel(wheel: BodyId, chassis: BodyId, axis: Vec3, up: Vec3) -> Self {
        Self::at(JointKind::Wheel, wheel, Site::Strut { pivot: None, axis, up }).body_b(chassis)
    }

    /// A gear between two hinges or sliders, of which the second moves by `ratio` times the first. A hinge and a slider make a rack and pinion.
    pub fn gear(joints: [JointId; 2], ratio: Fx) -> Self {
        let unused = BodyId::from_key(Key { slot: u32::MAX, generation: 0 });
        let mut def = Self::at(JointKind::Gear, unused, Site::Mesh(joints));
        def.props.ratio = Some(ratio);
        def
    }

    pub(crate) fn at(kind: JointKind, body_a: BodyId, site: Site) -> Self {
        Self { props: JointProps::default(), kind, body_a, body_b: None, site, frame_b: None }
    }

    setters! {
        /// The parent.
        body_b(BodyId) => body_b;
        /// The frame in the parent's space, for a [`framed`](Self::framed) joint. It is kept as it
        /// is given, and the bodies ease into place. The default is where `frame_a` is now.
        frame_b(JointFrame) => frame_b;
        /// Sets all the properties at once, such as another joint's.
        props(JointProps) => props;
        /// Sets [`JointProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`JointProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`JointProps::limits`].
        limits([Fx; 2]) => props.limits;
        /// Sets [`JointProps::cone`].
        cone(Fx) => props.cone;
        /// Sets [`JointProps::max_friction`].
        max_friction(Fx) => props.max_friction;
        /// Sets [`JointProps::motor`].
        motor(Motor) => props.motor;
        /// Sets [`JointProps::break_force`].
        break_force(Fx) => props.break_force;
        /// Sets [`JointProps::break_torque`].
        break_torque(Fx) => props.break_torque;
        /// Sets [`JointProps::priority`].
        priority(i32) => props.priority;
        /// Sets [`JointProps::collide`].
        collide(bool) => props.collide;
        /// Sets [`JointProps::suspension`].
        suspension(Suspension) => props.suspension;
        /// Sets [`JointProps::steering`].
        steering(Fx) => props.steering;
        /// Sets [`JointProps::steering_speed`].
        steering_speed(Fx) => props.steering_speed;
        /// Sets [`JointProps::brake`].
        brake(Fx) => props.brake;
    }

    /// The frame in each body's space, given the two bodies' poses.
    pub(crate) fn frames(&self, [a, b]: [Pose; 2]) -> Checked<[Pose; 2]> {
        require(self.kind != JointKind::Gear, "joints", "is needed by a gear")?;
        let is_framed = matches!(self.site, Site::Local(_));
        require(
            is_framed || self.frame_b.is_none(),
            "frame_b",
            "needs a `frame_a`, not a `pivot` and an `axis`",
        )?;
        let (field, frames) = match self.site {
            Site::Mesh(_) => return Err(Fault::new("joints", "needs a gear")),
            Site::Span { pivot, pivot_b } => {
                let frames = [a.to_local(pivot.unwrap_or(a.position)), b.to_local(pivot_b)].map(Pose::from);
                check_pivot("pivot_b", frames[1].position, self.body_b)?;
                ("pivot", frames)
            }
            Site::Strut { pivot, axis, up } => {
                require(axis != Vec3::ZERO, "axis", "has no length")?;
                let frame = JointFrame::new(pivot.unwrap_or(a.position), axis, up).squared("up");
                let frame = frame.map_err(|_| Fault::new("up", "must point across the `axis`"))?;
                ("pivot", [a.relative(&frame), b.relative(&frame)])
            }
            Site::World { pivot, axis } => {
                let axis = axis.normalized().ok_or_else(|| Fault::new("axis", "has no length"))?;
                let frame = Pose::new(pivot.unwrap_or(a.position), Quat::from_arc(Vec3::Z, axis));
                ("pivot", [a.relative(&frame), b.relative(&frame)])
            }
            Site::Local(frame_a) => {
                let frame_a = frame_a.squared("frame_a")?;
                if let Some(frame_b) = self.frame_b {
                    return Ok([frame_a, frame_b.squared("frame_b")?]);
                }
                ("frame_a", [frame_a, b.relative(&a) * frame_a])
            }
        };
        check_pivot(field, frames[0].position, Some(self.body_a))?;
        check_pivot(field, frames[1].position, self.body_b)?;
        Ok(frames)
    }
}
