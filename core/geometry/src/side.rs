//! What a piece of a shape is like on the side that it turns to a direction.

use tautline_base::{Fx, Pose, Quat, Vec3, fx};

use crate::Shape;
use crate::convex::{Convex, Core, outwards};
use crate::shape::Layout;

/// The cosine of 0.1°. A direction this near to a face's normal is that normal.
const SQUARE: Fx = fx!(0.9999985);

impl Shape {
    /// A part or a triangle in the shape's own space. `None` if there is no such piece.
    fn piece(&self, part: u32) -> Option<Convex<'_>> {
        match self.layout() {
            Layout::Convex(core, radius) => Some(Convex::new(core, radius, &Pose::IDENTITY)),
            Layout::Compound(compound) => {
                ((part as usize) < compound.parts.len()).then(|| compound.part(part, &Pose::IDENTITY))
            }
            Layout::Mesh(mesh) => ((part as usize) < mesh.triangles.len()).then(|| mesh.triangle(part)),
            Layout::Unlinked => None,
        }
    }

    /// Whether a piece has a flat face with this unit normal, in world axes.
    #[doc(hidden)]
    pub fn has_face(&self, part: u32, rotation: Quat, normal: Vec3) -> bool {
        if matches!(self, Self::Sphere { .. } | Self::Capsule { .. }) {
            return false;
        }
        let Some(piece) = self.piece(part) else { return false };
        let local = piece.frame.rotation.transpose_mul(rotation.inverse() * normal);
        match piece.core {
            Core::Point | Core::Segment { .. } => false,
            Core::Box { .. } => local.max_norm() >= SQUARE,
            Core::Cylinder { .. } => local.y.abs() >= SQUARE,
            Core::Hull(hull) => hull.faces.iter().any(|face| face.normal.dot(local) >= SQUARE),
            Core::Triangle { normal, .. } => normal.dot(local).abs() >= SQUARE,
        }
    }

    /// The offset from the centre of a piece's curvature to where a contact with this outward normal lies. It keeps
    /// its direction as the piece rolls. It is zero for a corner or a face, and for a shape that is one cylinder.
    #[doc(hidden)]
    #[inline]
    pub fn rolling_offset(&self, part: u32, rotation: Quat, normal: Vec3) -> Vec3 {
        match self.layout() {
            Layout::Convex(_, radius) if radius != Fx::ZERO => normal * radius,
            Layout::Compound(_) => {
                self.piece(part).map_or(Vec3::ZERO, |piece| rolling_offset(&piece, rotation, normal))
            }
            _ => Vec3::ZERO,
        }
    }

    /// The same, and for a shape that is one cylinder too.
    #[doc(hidden)]
    pub fn any_rolling_offset(&self, part: u32, rotation: Quat, normal: Vec3) -> Vec3 {
        self.piece(part).map_or(Vec3::ZERO, |piece| rolling_offset(&piece, rotation, normal))
    }

    /// How far a piece reaches from the shape's origin along a unit direction, in world axes.
    #[doc(hidden)]
    pub fn extent_along(&self, part: u32, rotation: Quat, direction: Vec3) -> Fx {
        let local = rotation.inverse() * direction;
        self.piece(part).map_or(Fx::ZERO, |piece| piece.support(local).dot(local) + piece.radius)
    }
}

fn rolling_offset(piece: &Convex, rotation: Quat, normal: Vec3) -> Vec3 {
    let Core::Cylinder { radius, .. } = piece.core else { return normal * piece.radius };
    let local = piece.frame.rotation.transpose_mul(rotation.inverse() * normal);
    let outward = outwards(local);
    if outward.dot(local) < local.y.abs() {
        return Vec3::ZERO;
    }
    rotation * (piece.frame.rotation * outward) * radius
}
