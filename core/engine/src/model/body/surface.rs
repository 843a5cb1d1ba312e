//! What the surface of a body is like where something touches it.

use tautline_geometry::Parts;

use super::Body;
use crate::{Fx, PartProps, Quat, Shape, Vec3};

/// The material of one part or triangle of a body.
#[derive(Clone, Copy)]
pub(crate) struct Finish {
    pub friction: Fx,
    pub restitution: Fx,
    pub rolling_resistance: Fx,
    /// In the body's space.
    pub surface_velocity: Vec3,
}

/// The categories that something is in, and those that it touches.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layers {
    pub categories: u32,
    pub mask: u32,
}

impl Layers {
    #[inline]
    pub fn meet(self, other: Self) -> bool {
        self.categories & other.mask != 0 && other.categories & self.mask != 0
    }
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

    /// The tag of a part or a triangle, which is the body's unless that has its own.
    pub fn part_tag(&self, part: u32) -> u64 {
        self.part_props(part).tag.unwrap_or(self.props.tag)
    }

    #[inline]
    fn part_props(&self, part: u32) -> PartProps {
        self.props.shape.as_ref().and_then(|shape| shape.part_props(part)).copied().unwrap_or_default()
    }

    /// The body's own for a part that it does not have.
    pub(crate) fn finish(&self, part: u32) -> Finish {
        let (own, props) = (self.part_props(part), &self.props);
        Finish {
            friction: own.friction.unwrap_or(props.friction),
            restitution: own.restitution.unwrap_or(props.restitution),
            rolling_resistance: own.rolling_resistance.unwrap_or(props.rolling_resistance),
            surface_velocity: own.surface_velocity.unwrap_or(props.surface_velocity),
        }
    }

    #[inline]
    pub(crate) fn part_layers(&self, part: u32) -> Layers {
        if self.is_plain { self.layers } else { self.layers_with(&self.part_props(part)) }
    }

    fn layers_with(&self, own: &PartProps) -> Layers {
        Layers {
            categories: own.categories.unwrap_or(self.props.categories),
            mask: own.mask.unwrap_or(self.props.mask),
        }
    }

    /// Works out what follows from its parts' properties and its own.
    pub(super) fn survey_surface(&mut self) {
        let parts = self.props.shape.as_ref().map_or(&[][..], Shape::all_part_props);
        let either =
            |a: Layers, b: Layers| Layers { categories: a.categories | b.categories, mask: a.mask | b.mask };
        let layers = parts.iter().map(|own| self.layers_with(own)).reduce(either);
        self.is_plain = parts.is_empty()
            && self.props.rolling_resistance == Fx::ZERO
            && self.props.surface_velocity == Vec3::ZERO;
        self.layers = layers.unwrap_or_else(|| self.layers_with(&PartProps::default()));
    }

    /// Asks about those parts of a shape of its own that are picked by their layers.
    pub(crate) fn among_parts<T>(
        &self,
        shape: &Shape,
        picked: impl Fn(Layers) -> bool,
        ask: impl FnOnce(Parts<'_>) -> T,
    ) -> T {
        let admits = |part| picked(self.part_layers(part));
        ask(Parts { shape, admits: (!self.is_plain).then_some(&admits) })
    }

    /// The radius on which a part rolls where it has this outward normal. It is zero for a corner or a face.
    pub(crate) fn rolling_radius(&self, part: u32, rotation: Quat, outward: Vec3) -> Fx {
        self.props
            .shape
            .as_ref()
            .map_or(Fx::ZERO, |shape| shape.any_rolling_offset(part, rotation, outward).length())
    }
}
