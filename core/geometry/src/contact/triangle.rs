//! A mesh's triangle as a piece sees it, and the prism over it.

use tautline_base::{Fx, Vec3, Wide};

use super::path::Path;
use crate::convex::Convex;
use crate::distance::{Expansion, Gap, gap, gap_at_edge};
use crate::exact::towards;
use crate::mesh::{Border, Mesh};
use tautline_base::math::unsaturated::LeanVector;

pub(super) struct Facing<'a> {
    pub index: u32,
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    pub border: &'a Border,
    /// The unit normal on the side of the piece's centre, or the upper side of a height field.
    pub up: Vec3,
    /// The gap from the triangle's plane to the piece.
    pub height: Fx,
}

impl<'a> Facing<'a> {
    #[inline(always)]
    pub fn new(mesh: &'a Mesh, index: u32, piece: &Convex, center: Vec3) -> Self {
        let (corners, normal) = (mesh.corners(index), mesh.normals[index as usize]);
        let up = if mesh.grid.is_some() { normal } else { towards(normal, center - corners[0]) };
        let height = piece.core_height(corners[0], up) - piece.radius;
        Self { index, corners, normal, border: &mesh.borders[index as usize], up, height }
    }

    #[inline]
    pub fn convex(&self) -> Convex<'static> {
        Convex::triangle(self.index, self.corners, self.normal)
    }

    /// How far a point is outside the prism's side through an edge.
    #[inline(always)]
    pub fn outside(&self, edge: usize, point: Vec3) -> Fx {
        self.border.outwards[edge].lean_dot(point - self.corners[edge])
    }

    /// Whether a piece stays beyond the margin all along its path. Its core's height over the plane
    /// and its gap from a side of the prism are the legs of a right triangle.
    #[inline]
    pub fn is_out_of_reach(&self, piece: &Convex, center: Vec3, path: &Path) -> bool {
        let least = |gap: Fx, away: Vec3| gap + path.rest.lean_dot(away).min(Fx::ZERO);
        let (over, reach) = (least(self.height + piece.radius, self.up), path.margin + piece.radius);
        if over > reach {
            return true;
        }
        let square = |length: Fx| Wide::product(length, length);
        let most = square(reach) - square(over.max(Fx::ZERO));
        for (&corner, &outward) in self.corners.iter().zip(&self.border.outwards) {
            if outward.lean_dot(center - corner) > Fx::ZERO
                && square(least(piece.core_height(corner, outward), outward).max(Fx::ZERO)) > most
            {
                return true;
            }
        }
        false
    }

    /// Which sides of the prism the piece's lowest point is outside.
    #[inline]
    pub fn overhangs(&self, piece: &Convex) -> [bool; 3] {
        let lowest = piece.support(-self.up);
        let is_outside = |edge| self.outside(edge, lowest) > Fx::ZERO;
        [is_outside(0), is_outside(1), is_outside(2)]
    }

    /// The gap from the piece, which is most often at an edge that it [`overhangs`](Self::overhangs).
    /// It may be `None` or rough if it is more than `limit`.
    pub fn gap(
        &self,
        piece: &Convex,
        overhangs: [bool; 3],
        limit: Fx,
        expansion: &mut Expansion,
    ) -> Option<Gap> {
        if overhangs == [false; 3] && self.height + piece.radius > Fx::ZERO {
            let point = piece.support(-self.up) - self.up.lean_mul(piece.radius);
            return Some(Gap { normal: -self.up, distance: self.height, point });
        }
        let [a, b, c] = self.corners;
        for wanted in [true, false] {
            for (edge, corners) in [[a, b, c], [b, c, a], [c, a, b]].iter().enumerate() {
                if overhangs[edge] == wanted
                    && let Some(gap) = gap_at_edge(
                        piece,
                        *corners,
                        self.normal.lean_cross(self.border.outwards[edge]),
                        limit,
                    )
                {
                    return Some(gap);
                }
            }
        }
        gap(piece, &self.convex(), limit, expansion)
    }
}
