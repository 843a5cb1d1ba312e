//! Rigid bodies.

mod character;
mod def;
mod inertia;
mod surface;

use alloc::boxed::Box;
use core::num::NonZeroU8;

pub(crate) use character::Gait;
pub use character::{Character, Ground};
pub use def::{BodyDef, BodyKind, BodyProps};
pub(crate) use inertia::{ALIGNED, free_axes, planar, turn_root, unlocked};
use serde::{Deserialize, Serialize};
pub(crate) use surface::Layers;
use tautline_base::error::{Checked, each_within, is_unit, no_longer_than, require, unit_rotation};
use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_BODIES, MAX_COORDINATE, MAX_SIZE, MAX_SPEED};
use tautline_base::math::unsaturated::{LeanScalar, LeanVector, rotation_matrix};
use tautline_base::reusing_clone;
use tautline_geometry::{Aabb, MassShape};

use super::sleep::Rest;
use crate::store::Stored;
use crate::{BodyId, Fx, Mat3, Pose, Quat, Shape, Vec3, Wide};

/// How far a kinematic body has got with a move to a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Travel {
    None,
    /// The next step ends on this pose.
    To(Pose),
    /// The velocities are those of the move that has just ended, and lapse with the next step.
    Arrived,
}

/// A rigid body in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Debug, Serialize, Deserialize)]
pub struct Body {
    pub(crate) props: BodyProps,
    pub(crate) pose: Pose,
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
    /// The force at the centre of mass during the next step.
    pub(crate) force: Vec3,
    pub(crate) torque: Vec3,
    pub(crate) travel: Travel,
    pub(crate) rest: Rest,
    /// A character has one, and no other body.
    #[serde(default)]
    pub(crate) gait: Option<Box<Gait>>,
    /// Whether its surface has nothing but one friction and one restitution. Follows from `props`.
    #[serde(skip)]
    pub(crate) is_plain: bool,
    /// Those of all its parts together. Follows from `props`.
    #[serde(skip)]
    pub(crate) layers: Layers,
    /// Follows from `props`.
    #[serde(skip, default = "unknown_spread")]
    pub(crate) spread: MassShape,
    /// How far its shape reaches from its centre of mass. Follows from `props`.
    #[serde(skip)]
    pub(crate) reach: Fx,
    /// About half its shape's least thickness. Follows from `props`.
    #[serde(skip)]
    pub(crate) thickness: Fx,
    /// Follows from `props` and `pose`. It is empty if the body touches nothing.
    #[serde(skip, default = "no_bounds")]
    pub(crate) bounds: Aabb,
    #[serde(skip)]
    pub(crate) cache: BodyCache,
}

/// How a body has come to be where it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Arrival {
    #[default]
    Placed,
    Stepped,
    /// In free flight. Its velocity is that of the middle of the last of so many substeps.
    Flown(NonZeroU8),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct BodyCache {
    pub arrival: Arrival,
    /// Its shift and its turn during those ticks of its island's lull in which it was not still.
    pub tremor: Option<[Vec3; 2]>,
}

impl BodyCache {
    /// Whether the body is as a step left it, so that what its contacts remember still holds.
    pub fn is_stepped(&self) -> bool {
        self.arrival != Arrival::Placed
    }

    /// Notes the substeps that the velocity of a body in flight now goes with, if it goes with any.
    pub fn retime(&mut self, substeps: Option<u32>) {
        if let Arrival::Flown(_) = self.arrival {
            self.arrival = Arrival::in_flight(substeps);
        }
    }
}

impl Arrival {
    pub fn in_flight(substeps: Option<u32>) -> Self {
        substeps.and_then(|count| NonZeroU8::new(count as u8)).map_or(Self::Stepped, Self::Flown)
    }
}

reusing_clone!(Body {
    props,
    pose,
    velocity,
    angular_velocity,
    force,
    torque,
    travel,
    rest,
    gait,
    is_plain,
    layers,
    spread,
    reach,
    thickness,
    bounds,
    cache
});

fn no_bounds() -> Aabb {
    Aabb::EMPTY
}

fn unknown_spread() -> MassShape {
    MassShape { center: Vec3::ZERO, axes: Quat::IDENTITY, gyration: Vec3::splat(Fx::ONE) }
}

impl Body {
    /// Its name, tag, kind, shape, mass and the rest that can be retuned.
    pub fn props(&self) -> &BodyProps {
        &self.props
    }

    /// Its position and rotation.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// Where its origin is.
    pub fn position(&self) -> Vec3 {
        self.pose.position
    }

    /// How it is turned.
    pub fn rotation(&self) -> Quat {
        self.pose.rotation
    }

    /// Where its centre of mass is. For a body that is not dynamic, that is its origin.
    pub fn center_of_mass(&self) -> Vec3 {
        if self.spread.center == Vec3::ZERO {
            self.pose.position
        } else {
            self.pose.to_world(self.spread.center)
        }
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// Its angular velocity about world axes, in rad/s.
    pub fn angular_velocity(&self) -> Vec3 {
        self.angular_velocity
    }

    /// The velocity of the point of it that is at `point` in the world, in m/s.
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        self.velocity + self.angular_velocity.cross(point - self.center_of_mass())
    }

    /// Its principal moments of inertia in kg·m², and the turn from their axes to its own.
    pub fn principal_inertia(&self) -> ([Wide; 3], Quat) {
        let moment = |radius| Wide::product(radius, radius) * self.props.mass;
        (self.spread.gyration.to_array().map(moment), self.spread.axes)
    }

    /// Whether it has come to rest, and costs nothing until something could move it.
    pub fn is_asleep(&self) -> bool {
        !self.rest.is_awake() && self.props.kind != BodyKind::Fixed
    }

    #[inline]
    pub(crate) fn is_dynamic(&self) -> bool {
        self.props.kind == BodyKind::Dynamic
    }

    #[inline]
    pub(crate) fn is_fixed(&self) -> bool {
        self.props.kind == BodyKind::Fixed
    }

    pub(crate) fn new(def: &BodyDef) -> Checked<Self> {
        let mut body = Self {
            spread: def.props.check()?,
            props: def.props.clone(),
            pose: checked_pose(def.pose)?,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            force: Vec3::ZERO,
            torque: Vec3::ZERO,
            travel: Travel::None,
            rest: Rest::STIRRED,
            gait: def.props.character.map(|_| Box::default()),
            is_plain: true,
            layers: Layers::default(),
            reach: Fx::ZERO,
            thickness: Fx::ZERO,
            bounds: Aabb::EMPTY,
            cache: BodyCache::default(),
        };
        body.measure();
        body.set_velocities(Some(def.velocity), Some(def.angular_velocity))?;
        Ok(body)
    }

    /// Checks a decoded body, and works out what its bytes leave out.
    pub(crate) fn adopt(&mut self) -> Checked {
        self.spread = self.props.check()?;
        let goal = if let Travel::To(goal) = self.travel { goal } else { self.pose };
        for pose in [self.pose, goal] {
            each_within("position", pose.position, MAX_COORDINATE)?;
            is_unit("rotation", pose.rotation)?;
        }
        let may_travel = self.travel == Travel::None || self.props.kind == BodyKind::Kinematic;
        require(may_travel, "kind", "must be kinematic to move to a pose")?;
        require(self.gait.is_some() == self.props.character.is_some(), "character", "is both on and off")?;
        self.gait.as_deref().map_or(Ok(()), Gait::check)?;
        self.measure();
        self.check_velocities(self.velocity, self.angular_velocity)
    }

    /// Its shape, if that touches other bodies.
    #[inline]
    pub(crate) fn collider(&self) -> Option<&Shape> {
        self.props.shape.as_ref().filter(|_| self.props.collide)
    }

    /// Sets the pose, and the bounds that follow from it.
    pub(crate) fn place(&mut self, pose: Pose) {
        (self.pose, self.cache.arrival) = (pose, Arrival::Placed);
        self.bounds = self.collider().map_or(Aabb::EMPTY, |shape| shape.aabb(&pose));
    }

    fn measure(&mut self) {
        self.survey_surface();
        self.reach =
            self.props.shape.as_ref().map_or(Fx::ZERO, |shape| shape.outer_radius(self.spread.center));
        self.thickness = self.props.shape.as_ref().map_or(Fx::ZERO, Shape::inner_radius);
        self.place(self.pose);
    }

    /// Whether it turns about the middle of its shape, if that is a round one.
    #[inline]
    pub(crate) fn is_centred(&self) -> bool {
        self.props.centre_of_mass.is_none() || self.spread.center == Vec3::ZERO
    }

    /// How far a small turn can move its outline, or a little more. A round shape hides some turns.
    #[inline]
    pub(crate) fn swing(&self, rotation: Quat, turn: Vec3) -> Fx {
        let tilt = || turn.lean_cross(rotation_matrix(rotation).columns[1]);
        let (turn, lever) = match self.props.shape {
            _ if !self.is_centred() => (turn, self.reach),
            Some(Shape::Sphere { .. }) => return Fx::ZERO,
            Some(Shape::Capsule { half_height, .. }) => (tilt(), half_height),
            Some(Shape::Cylinder { .. }) => (tilt(), self.reach),
            _ => (turn, self.reach),
        };
        turn.rough_length().min(Fx::ONE).lean_mul(lever)
    }

    pub(crate) fn retune(&mut self, props: &BodyProps) -> Checked {
        let spread = props.check()?;
        if props.kind != self.props.kind {
            (self.force, self.torque, self.travel) = (Vec3::ZERO, Vec3::ZERO, Travel::None);
        }
        self.velocity = self.velocity_at(self.pose.to_world(spread.center));
        (self.props, self.spread) = (props.clone(), spread);
        self.gait = props.character.map(|_| self.gait.take().unwrap_or_default());
        self.measure();
        self.hold_velocities();
        Ok(())
    }

    pub(crate) fn set_pose(&mut self, pose: Pose) -> Checked {
        let pose = checked_pose(pose)?;
        // A character that is only turned to face its way keeps its feet.
        if pose.position != self.pose.position {
            self.set_ground(None);
        }
        self.place(pose);
        self.end_travel();
        Ok(())
    }

    /// Moves it rigidly with all that it is a piece with, which turns its motion too.
    pub(crate) fn transport(&mut self, pose: Pose, turn: Quat) {
        self.end_travel();
        self.place(pose);
        self.set_ground(None);
        for vector in [&mut self.velocity, &mut self.angular_velocity, &mut self.force, &mut self.torque] {
            *vector = turn * *vector;
        }
        self.hold_velocities();
    }

    pub(crate) fn set_velocities(&mut self, linear: Option<Vec3>, angular: Option<Vec3>) -> Checked {
        self.check_velocities(linear.unwrap_or_default(), angular.unwrap_or_default())?;
        self.end_travel();
        if let Some(linear) = linear {
            self.velocity = linear;
            self.cache.retime(None);
        }
        self.angular_velocity = angular.unwrap_or(self.angular_velocity);
        self.hold_velocities();
        Ok(())
    }

    pub(crate) fn move_to(&mut self, goal: Pose, tick_rate: u32) -> Checked {
        require(self.props.kind == BodyKind::Kinematic, "kind", "must be kinematic to move to a pose")?;
        let goal = checked_pose(goal)?;
        let per_second = |change: Vec3| change.map(|part| part.times(tick_rate));
        let velocity = per_second(goal.position - self.pose.position);
        let spin = per_second((goal.rotation * self.pose.rotation.inverse()).to_scaled_axis());
        require(velocity.length() <= MAX_SPEED, "position", "is too far away to reach in one tick")?;
        require(spin.length() <= MAX_ANGULAR_SPEED, "rotation", "is too far round to reach in one tick")?;
        (self.velocity, self.angular_velocity, self.travel) = (velocity, spin, Travel::To(goal));
        Ok(())
    }

    pub(crate) fn add_impulse(&mut self, impulse: Vec3, point: Option<Vec3>, angular: Vec3) -> Checked {
        let (lever, mass) = (self.lever_to(point)?, self.props.mass);
        let change = impulse / mass;
        self.velocity += change;
        self.angular_velocity += self.spin_from(lever.cross(change) + angular / mass);
        self.hold_velocities();
        Ok(())
    }

    pub(crate) fn add_force(&mut self, force: Vec3, point: Option<Vec3>, torque: Vec3) -> Checked {
        self.torque += self.lever_to(point)?.cross(force) + torque;
        self.force += force;
        Ok(())
    }

    /// The change of angular velocity from an angular impulse for each unit of mass.
    pub(crate) fn spin_from(&self, angular_impulse: Vec3) -> Vec3 {
        let axes = Mat3::from(self.pose.rotation * self.spread.axes);
        let root =
            turn_root(&axes, self.spread.gyration.map(Fx::positive_recip), self.props.rotation_locks());
        root * root.transpose_mul(angular_impulse)
    }

    /// Drops a move to a pose, and the velocities that were set for it.
    pub(crate) fn end_travel(&mut self) {
        if core::mem::replace(&mut self.travel, Travel::None) != Travel::None {
            (self.velocity, self.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    fn lever_to(&self, point: Option<Vec3>) -> Checked<Vec3> {
        require(self.is_dynamic(), "kind", "must be dynamic for the body to be pushed")?;
        let lever = point.map_or(Vec3::ZERO, |point| point - self.center_of_mass());
        require(
            lever.max_norm() <= MAX_SIZE.times(4),
            "point",
            "is too far from the body; give it in world space",
        )?;
        Ok(lever)
    }

    fn check_velocities(&self, linear: Vec3, angular: Vec3) -> Checked {
        for (field, velocity, most) in
            [("velocity", linear, MAX_SPEED), ("angular_velocity", angular, MAX_ANGULAR_SPEED)]
        {
            let may_move = self.props.kind != BodyKind::Fixed || velocity == Vec3::ZERO;
            require(may_move, field, "must be zero for a fixed body; a kinematic one can move")?;
            no_longer_than(field, velocity, most)?;
        }
        Ok(())
    }

    /// Brings the velocities within the body's kind, its locks and the limits.
    fn hold_velocities(&mut self) {
        let (linear, angular) = match self.props.kind {
            BodyKind::Dynamic => (self.props.lock_translation, self.props.rotation_locks()),
            BodyKind::Kinematic => ([false; 3], [false; 3]),
            BodyKind::Fixed => ([true; 3], [true; 3]),
        };
        self.velocity = unlocked(self.velocity, linear).at_most(MAX_SPEED);
        self.angular_velocity = unlocked(self.angular_velocity, angular).at_most(MAX_ANGULAR_SPEED);
    }
}

pub fn checked_pose(pose: Pose) -> Checked<Pose> {
    each_within("position", pose.position, MAX_COORDINATE)?;
    Ok(Pose::new(pose.position, unit_rotation("rotation", pose.rotation)?))
}

impl Stored for Body {
    type Id = BodyId;
    type Cache = BodyCache;
    const PLURAL: &'static str = "bodies";
    const MOST: u32 = MAX_BODIES;
    const PAGE: usize = 16;

    fn cache(&self) -> &BodyCache {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut BodyCache {
        &mut self.cache
    }
}

/// The speed of a body's fastest point, or a little more.
#[inline]
pub(crate) fn speed(body: &Body) -> Fx {
    stride(body, [body.velocity, body.angular_velocity])
}

/// How far a shift and a small turn move any point of a body, or a little more.
#[inline]
pub(crate) fn stride(body: &Body, [shift, turn]: [Vec3; 2]) -> Fx {
    shift.rough_length() + turn.rough_length() * body.reach.max(body.spread.gyration.max_norm())
}
