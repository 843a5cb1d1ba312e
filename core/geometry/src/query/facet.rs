//! Questions about one triangle or one segment with a thickness, which is no part of any shape.

use tautline_base::{Fx, Pose, Vec3};

use super::Best;
use super::cast::advance;
use crate::convex::Convex;
use crate::distance::{Gap, gap};
use crate::{Piece, Shape, Workspace};

/// All that is within a radius of a triangle. One with no area is its longest edge.
#[derive(Clone, Copy)]
pub struct ThickFacet {
    pub corners: [Vec3; 3],
    pub radius: Fx,
}

impl ThickFacet {
    /// Asks of a solid at a pose, or else of that pose's point, how far it is from the facet. With a unit direction, it asks
    /// how far it can move before it touches. Gives that distance, the point of the surface, and the way out there.
    pub fn meet(
        &self,
        (solid, pose): (Option<&Shape>, &Pose),
        direction: Option<Vec3>,
        limit: Fx,
        work: &mut Workspace,
    ) -> Option<(Fx, Vec3, Vec3)> {
        let origin = self.corners[0];
        let corners @ [a, b, c] = self.corners.map(|corner| corner - origin);
        let facet = match b.normalized().and_then(|first| first.cross(c).normalized()) {
            Some(normal) if b != c => Convex { radius: self.radius, ..Convex::triangle(0, corners, normal) },
            _ => {
                let longest = [[a, b], [b, c], [c, a]]
                    .into_iter()
                    .max_by_key(|[from, to]| (*to - *from).length_squared());
                Piece::capsule(longest?, self.radius, 0).0
            }
        };
        let (mut best, pose) = (Best::<Gap>::within(limit), Pose::new(pose.position - origin, pose.rotation));
        let mut ask = |part: u32, piece: &Convex| {
            let found = match direction {
                Some(heading) => advance(*piece, heading, best.limit, &facet, &mut work.expansion),
                None => gap(piece, &facet, best.limit, &mut work.expansion).map(|gap| (gap.distance, gap)),
            };
            found.into_iter().for_each(|(distance, gap)| best.offer(distance, [part, 0], gap));
        };
        match solid {
            Some(shape) => shape.for_each_part(&pose, ask),
            None => ask(0, &Convex::point(pose.position)),
        }
        best.found.map(|(_, gap)| (best.limit, origin + gap.far_point(), -gap.normal))
    }
}
