//! What the surface of a body is like where something touches it.

use super::Body;
use crate::{Fx, Quat, Shape, Vec3};

/// The material of one part or triangle of a body.
#[derive(Clone, Copy)]
pub(crate) struct Finish {
    pub friction: Fx,
    pub restitution: Fx,
    pub rolling_resistance: Fx,
    /// In the body's space.
    pub surface_velocity: Vec3,
}

impl Body {
    /// The velocity of its surface at a point of a part, in m/s: that of [the point](Self::velocity_at), and the
    /// [surface's own](crate::BodyProps::surface_velocity).
    pub fn surface_velocity_at(&self, point: Vec3, part: u32) -> Vec3 {
        self.velocity_at(point) + self.belt_velocity(part, self.pose.rotation)
    }

    /// How fast the surface of a part runs over the body, along world axes, while the body has a rotation.
    #[inline]
    pub(crate) fn belt_velocity(&self, part: u32, rotation: Quat) -> Vec3 {
        if self.is_plain { Vec3::ZERO } else { rotation * self.finish(part).surface_velocity }
    }

    pub(crate) fn finish(&self, _part: u32) -> Finish {
        let props = &self.props;
        Finish {
            friction: props.friction,
            restitution: props.restitution,
            rolling_resistance: props.rolling_resistance,
            surface_velocity: props.surface_velocity,
        }
    }

    /// Whether a friction and a restitution say all that there is to say of its surface.
    pub(super) fn has_plain_surface(&self) -> bool {
        self.props.rolling_resistance == Fx::ZERO && self.props.surface_velocity == Vec3::ZERO
    }

    /// The radius on which a part rolls where it has this outward normal. It is zero for a corner or a face.
    pub(crate) fn rolling_radius(&self, part: u32, rotation: Quat, outward: Vec3) -> Fx {
        match &self.props.shape {
            &Some(Shape::Cylinder { radius, .. }) => {
                let is_on_side = (rotation * Vec3::Y).dot(outward).abs() < Fx::ONE.half();
                if is_on_side { radius } else { Fx::ZERO }
            }
            Some(shape) => shape.rolling_offset(part, rotation, outward).length(),
            None => Fx::ZERO,
        }
    }
}
