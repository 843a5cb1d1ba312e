//! How far a shape reaches.

use tautline_base::{Fx, Pose, Vec3};

use crate::convex::Core;
use crate::shape::Layout;
use crate::{Aabb, Shape};

impl Shape {
    /// The bounds at a pose. They are tight, except about a mesh or a height field that is turned.
    #[doc(hidden)]
    pub fn aabb(&self, pose: &Pose) -> Aabb {
        match self.layout() {
            Layout::Mesh(mesh) => mesh.bounds().placed(pose),
            Layout::Unlinked => Aabb::of_points([pose.position]),
            Layout::Convex(..) | Layout::Compound(_) => {
                let mut bounds = Aabb::EMPTY;
                self.for_each_part(pose, |_, part| bounds = bounds.union(&part.aabb()));
                bounds
            }
        }
    }

    /// The greatest distance of the surface from a local point. For a mesh or a height field it is
    /// exact about the origin, and an upper bound elsewhere.
    #[doc(hidden)]
    pub fn outer_radius(&self, about: Vec3) -> Fx {
        if let Layout::Mesh(mesh) = self.layout() {
            let bounds = mesh.tree.bounds();
            return (bounds.max - about)
                .zip(about - bounds.min, Fx::max)
                .length()
                .min(mesh.radius + about.length());
        }
        let mut farthest = Fx::ZERO;
        self.for_each_part(&Pose::IDENTITY, |_, part| {
            farthest = farthest.max(reach(&part.core, part.frame.to_local(about)) + part.radius);
        });
        farthest
    }

    /// About half the least thickness, which for a compound is that of its thinnest part. It is
    /// zero for a shape that is not solid.
    #[doc(hidden)]
    pub fn inner_radius(&self) -> Fx {
        let mut least = None;
        self.for_each_part(&Pose::IDENTITY, |_, part| {
            least = Some(part.size().min(least.unwrap_or(Fx::MAX)))
        });
        least.unwrap_or(Fx::ZERO)
    }
}

/// The greatest distance of a core from a point in its own space.
fn reach(core: &Core, point: Vec3) -> Fx {
    let farthest = |corners: &[Vec3]| {
        corners
            .iter()
            .map(|&corner| (corner - point).length_squared())
            .max()
            .unwrap_or_default()
            .sqrt()
            .to_fx()
    };
    match *core {
        Core::Point => point.length(),
        Core::Segment { half_height } => Vec3 { y: point.y.abs() + half_height, ..point }.length(),
        Core::Box { half_extents } => (point.map(Fx::abs) + half_extents).length(),
        Core::Cylinder { radius, half_height } => {
            Vec3::new(Vec3 { y: Fx::ZERO, ..point }.length() + radius, point.y.abs() + half_height, Fx::ZERO)
                .length()
        }
        Core::Hull(hull) => farthest(&hull.vertices),
        Core::Triangle { corners, .. } => farthest(&corners),
    }
}
