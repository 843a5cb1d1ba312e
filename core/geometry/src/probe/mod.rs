//! A shape as a rope or an actor feels it: the distance from each convex piece to a point or a straight stretch,
//! and when one that moves first comes too near. All of it is in the shape's own space.
//!
//! The distance to a convex piece is a convex function, so each tangent of it is a plane that the
//! piece lies behind. The searches here only ever step up to such planes.

mod nearest;

pub use nearest::{nearest_along, nearest_between, nearest_in_triangle};
use tautline_base::math::lean::Lean;
use tautline_base::{Fx, Mat3, Pose, Vec3, Wide, fx};

use crate::convex::{Convex, Core, Frame};
use crate::distance::to_point;
use crate::shape::Layout;
use crate::{Aabb, Shape};

/// No two things in a world are farther apart.
const ANY_DISTANCE: Fx = fx!(20_000_000);
/// The most steps of any search. One that needs more only grazes its piece.
const MOST_STEPS: u32 = 32;

/// The nearest surface to a point.
#[derive(Clone, Copy)]
pub struct Surface {
    /// Outwards.
    pub normal: Vec3,
    /// Negative inside a solid.
    pub distance: Fx,
    /// The point that the surface curves round. Turning about it does not move the surface.
    pub hub: Vec3,
}

/// Where a moving point or stretch first came too near.
#[derive(Clone, Copy)]
pub struct Meeting {
    /// As a share of the move.
    pub time: Fx,
    /// As a share of the stretch.
    pub share: Fx,
    pub point: Vec3,
    pub surface: Surface,
}

/// One convex piece of a shape.
#[derive(Clone, Copy)]
pub struct Piece<'a>(pub(crate) Convex<'a>, u32);

/// A plane that a piece lies behind.
#[derive(Clone, Copy)]
pub struct Plane {
    normal: Lean,
    offset: i128,
}

impl Plane {
    /// Through the point that is so far behind another.
    #[inline(always)]
    fn behind(point: Vec3, distance: Fx, normal: Vec3) -> Self {
        let normal = Lean::from(normal);
        Self { normal, offset: normal.products(point.into()) - Wide::from(distance).to_bits() }
    }

    /// Whether it is at least so far below a point.
    #[inline(always)]
    pub fn is_below(&self, point: Vec3, height: Fx) -> bool {
        self.normal.products(point.into()) - self.offset >= Wide::from(height).to_bits()
    }
}

impl Shape {
    /// Visits the pieces whose bounds overlap a box, in an order that depends on the shape alone.
    #[doc(hidden)]
    pub fn pieces_near<'a>(&'a self, bounds: &Aabb, mut visit: impl FnMut(Piece<'a>)) {
        match self.layout() {
            Layout::Convex(core, radius) => {
                if core
                    .half_extents()
                    .is_none_or(|half| Aabb::about(Vec3::ZERO, half).grown(radius).overlaps(bounds))
                {
                    visit(Piece(Convex::unplaced(core, radius), 0));
                }
            }
            Layout::Compound(compound) => {
                compound
                    .tree
                    .overlapping(bounds, |index| visit(Piece(compound.part(index, &Pose::IDENTITY), index)));
            }
            Layout::Mesh(mesh) => {
                mesh.tree.overlapping(bounds, |index| visit(Piece(mesh.triangle(index), index)));
                // What came into a height field's ground from the side would be lifted through its surface.
                mesh.walls_near(bounds, |index, wall| visit(Piece(wall, index)));
            }
            Layout::Unlinked => {}
        }
    }

    /// The piece that has an [index](Piece::index), or `None` for [`u32::MAX`]. A convex shape gives its own for any.
    #[doc(hidden)]
    #[inline]
    pub fn piece_at(&self, index: u32) -> Option<Piece<'_>> {
        match self.layout() {
            Layout::Convex(core, radius) => Some(Piece(Convex::unplaced(core, radius), 0)),
            _ if index == u32::MAX => None,
            Layout::Compound(compound) => Some(Piece(compound.part(index, &Pose::IDENTITY), index)),
            Layout::Mesh(mesh) => Some(Piece(mesh.triangle(index), index)),
            Layout::Unlinked => None,
        }
    }

    /// The whole of a convex shape.
    #[doc(hidden)]
    #[inline]
    pub fn only_piece(&self) -> Option<Piece<'_>> {
        let Layout::Convex(core, radius) = self.layout() else { return None };
        Some(Piece(Convex::unplaced(core, radius), 0))
    }

    /// Whether it is a height field, which has a solid under it.
    #[doc(hidden)]
    pub fn is_ground(&self) -> bool {
        matches!(self.layout(), Layout::Mesh(mesh) if mesh.grid.is_some())
    }

    /// Whether a box may hold any of the shape.
    #[doc(hidden)]
    pub fn may_reach(&self, bounds: &Aabb) -> bool {
        let mut reaches = self.ground_above(bounds.center()).is_some();
        self.pieces_near(bounds, |_| reaches = true);
        reaches
    }

    #[doc(hidden)]
    pub fn is_convex(&self) -> bool {
        matches!(self.layout(), Layout::Convex(..))
    }

    /// The way out for a point that is under a height field.
    #[doc(hidden)]
    pub fn ground_above(&self, point: Vec3) -> Option<Surface> {
        let Layout::Mesh(mesh) = self.layout() else { return None };
        let triangle = mesh.triangle_over(point)?;
        let normal = mesh.normals[triangle as usize];
        let distance = normal.dot(point - mesh.corners(triangle)[0]);
        Some(Surface { normal, distance, hub: point - normal * distance })
    }

    /// The part of a spin that moves the surface to where it was not.
    #[doc(hidden)]
    pub fn felt_spin(&self, spin: Vec3) -> Vec3 {
        match self.layout() {
            Layout::Convex(Core::Point, _) => Vec3::ZERO,
            Layout::Convex(Core::Segment { .. } | Core::Cylinder { .. }, _) => Vec3 { y: Fx::ZERO, ..spin },
            _ => spin,
        }
    }
}

impl Piece<'_> {
    /// One that is no part of any shape.
    pub fn capsule([from, to]: [Vec3; 2], radius: Fx, index: u32) -> Self {
        let axis = (to - from).normalized().unwrap_or(Vec3::Y);
        let (core, side) = (Core::Segment { half_height: axis.dot(to - from).half() }, axis.perpendicular());
        let rotation = Mat3 { columns: [side, axis, side.cross(axis)] };
        Self(Convex { core, radius, frame: Frame { origin: (from + to).map(Fx::half), rotation } }, index)
    }

    pub fn index(&self) -> u32 {
        self.1
    }

    /// A box that holds it.
    #[inline]
    pub fn bounds(&self) -> Aabb {
        match self.0.core {
            Core::Triangle { corners, .. } => Aabb::of_points(corners),
            Core::Hull(_) => Aabb::about(Vec3::ZERO, Vec3::splat(ANY_DISTANCE)),
            Core::Cylinder { radius, half_height } => {
                Convex { core: Core::Box { half_extents: Vec3::new(radius, half_height, radius) }, ..self.0 }
                    .aabb()
            }
            _ => self.0.aabb(),
        }
    }

    /// A plane between it and a point: the farthest from that point, unless a face of its own is `enough`.
    #[inline]
    pub fn plane_before(&self, point: Vec3, enough: Fx) -> Plane {
        if let Core::Triangle { corners, normal, .. } = self.0.core {
            let height = normal.dot(point - corners[0]);
            if height.abs() >= enough {
                return Plane::behind(corners[0], Fx::ZERO, if height > Fx::ZERO { normal } else { -normal });
            }
        }
        let surface = self.surface(point);
        Plane::behind(point, surface.distance, surface.normal)
    }

    pub fn surface(&self, point: Vec3) -> Surface {
        let Some(gap) = to_point(&self.0, point, ANY_DISTANCE) else {
            return Surface { normal: Vec3::Y, distance: ANY_DISTANCE, hub: point };
        };
        let hub = match self.0.core {
            Core::Cylinder { radius, .. } if gap.normal.dot(self.0.frame.axis()).abs() < fx!(0.001) => {
                gap.point - gap.normal * radius
            }
            _ => gap.point,
        };
        Surface { normal: gap.normal, distance: gap.distance - self.0.radius, hub }
    }

    /// How fast its face or edge, as that turns at a spin, overtakes a point that takes a step along it. That is the Coriolis
    /// term of their gap.
    pub fn overtaking(&self, point: Vec3, surface: Surface, step: Vec3, spin: Vec3) -> Fx {
        surface.normal.dot(spin.cross(self.surface(point + step).hub - surface.hub))
    }

    /// The direction of the edge or the axis that the surface turns round, between two points on
    /// either side of one. `None` where it is flat.
    pub fn crease(&self, point: Vec3, step: Vec3) -> Option<Vec3> {
        // The side of a cylinder or a capsule turns round its axis, unless the step is along that.
        if let Core::Cylinder { half_height, .. } | Core::Segment { half_height } = self.0.core {
            let (axis, offset) = (self.0.frame.axis(), point - self.0.frame.origin);
            let turn = offset.cross(step).dot(axis);
            if offset.dot(axis).abs() + step.dot(axis).abs() < half_height && turn.abs() > Fx::from_bits(64) {
                let is_round = turn.abs().times(20_000) > offset.cross(axis).length_squared().to_fx();
                return is_round.then_some(if turn > Fx::ZERO { axis } else { -axis });
            }
        }
        let turn = self.surface(point - step).normal.cross(self.surface(point + step).normal);
        turn.normalized().filter(|_| turn.max_norm() > fx!(0.0001))
    }

    /// When a point on its way comes within `reach`, give or take `slop`.
    pub fn meet_point(&self, from: Vec3, to: Vec3, reach: Fx, slop: Fx) -> Option<Meeting> {
        let mut time = Fx::ZERO;
        for _ in 0..MOST_STEPS {
            let point = from.lerp(to, time);
            let surface = self.surface(point);
            let (gap, closing) = (surface.distance - reach, surface.normal.dot(from - to));
            if gap >= Fx::ZERO && gap >= closing * (Fx::ONE - time) {
                return None;
            }
            if gap <= slop {
                return Some(Meeting { time, share: Fx::ZERO, point, surface });
            }
            time += gap / closing;
        }
        None
    }

    /// Where a point passes nearest, if it comes no nearer than `least`. It starts over the surface `first`, whose plane
    /// would turn it away from a corner that it only glances.
    pub fn glance(&self, [from, to]: [Vec3; 2], first: Surface, least: Fx) -> Option<(Vec3, Surface)> {
        if first.distance < least || first.normal.dot(to - from) >= Fx::ZERO {
            return None;
        }
        let last =
            Some(self.surface(to)).filter(|last| last.distance >= least && last.normal != first.normal)?;
        let (share, surface) =
            self.nearest_on([from, to], [first, last], (first.distance - least).over(4), Fx::MAX)?;
        (surface.distance >= least).then(|| (from.lerp(to, share), surface))
    }

    /// When the inside of a moving stretch comes within `reach`, and `slop` nearer than both its
    /// ends. A stretch that already passes through the piece is left to go on.
    pub fn meet_stretch(&self, from: [Vec3; 2], to: [Vec3; 2], reach: Fx, slop: Fx) -> Option<Meeting> {
        let moves = [to[0] - from[0], to[1] - from[1]];
        // No step of this size can carry the rope's centre through a surface.
        let safe_step = reach.half() / moves[0].rough_length().max(moves[1].rough_length()).max(Fx::EPSILON);
        let mut time = Fx::ZERO;
        for _ in 0..MOST_STEPS {
            let ends = [0, 1].map(|end| from[end] + moves[end] * time);
            let at_ends = ends.map(|end| self.surface(end));
            let allowed = reach.min(at_ends[0].distance.min(at_ends[1].distance) - slop);
            let (share, surface) = self.nearest_on(ends, at_ends, slop.over(16), Fx::MAX)?;
            let point = ends[0].lerp(ends[1], share);
            if surface.distance < allowed {
                let is_through = time == Fx::ZERO && surface.distance < allowed - reach + slop;
                return (!is_through).then_some(Meeting { time, share, point, surface });
            }
            let until_plane = |end: usize| {
                let height =
                    surface.distance + surface.normal.dot(ends[end] - point) - allowed + slop.over(4);
                let closing = -surface.normal.dot(moves[end]);
                if height < closing { height / closing } else { Fx::ONE }
            };
            let clear = until_plane(0).min(until_plane(1));
            if time + clear >= Fx::ONE {
                return None;
            }
            time = (time + clear.max(safe_step)).min(Fx::ONE);
        }
        None
    }

    /// Whether a point is on it or in it, as [`meet_core`](Self::meet_core) judges that.
    pub fn holds_core(&self, point: Vec3, core: Fx) -> bool {
        self.surface(point).distance <= core.over(32)
    }

    /// When any part of a moving stretch is within `core`, on its way to half of that or to nearer than it began. One that
    /// starts on the piece or in it is left to go on.
    pub fn meet_core(&self, from: [Vec3; 2], to: [Vec3; 2], core: Fx) -> Option<Meeting> {
        let (moves, slop) = ([to[0] - from[0], to[1] - from[1]], core.over(32));
        let (mut time, mut least) = (Fx::ZERO, core.half());
        for _ in 0..2 * MOST_STEPS {
            let ends = [0, 1].map(|end| from[end] + moves[end] * time);
            let (share, surface) = self.nearest_on(ends, ends.map(|end| self.surface(end)), slop, Fx::MAX)?;
            let point = ends[0].lerp(ends[1], share);
            least = least.min(surface.distance - slop.over(16));
            let until_plane = |end: usize| {
                let height = surface.distance + surface.normal.dot(ends[end] - point).max(Fx::ZERO) - least;
                let closing = -surface.normal.dot(moves[end]);
                if height < closing { height / closing } else { Fx::ONE }
            };
            let clear = time + until_plane(0).min(until_plane(1));
            if clear >= Fx::ONE || time == Fx::ZERO && surface.distance <= slop {
                return None;
            }
            if surface.distance < core - core.over(4) {
                // A place that keeps clear is only the pivot of the rest, and to stop it would stop nothing.
                let is_pivot =
                    surface.distance + surface.normal.dot(to[0].lerp(to[1], share) - point) >= least;
                let deepest =
                    is_pivot.then(|| self.nearest_on(to, to.map(|end| self.surface(end)), slop, least));
                return Some(match deepest.flatten().filter(|(_, surface)| surface.distance < least) {
                    Some((share, _)) => {
                        let point = ends[0].lerp(ends[1], share);
                        Meeting { time, share, point, surface: self.surface(point) }
                    }
                    None => Meeting { time, share, point, surface },
                });
            }
            time = clear;
        }
        None
    }

    /// For a stretch that winds onto a round piece, on which one `end` lies: when it cuts a quarter of `slop` into the
    /// curve, and where it then comes out to `reach`. A vertex there need not be pushed out, which would draw the rope in.
    pub fn meet_winding(
        &self,
        [from, to]: [[Vec3; 2]; 2],
        end: usize,
        reach: Fx,
        slop: Fx,
    ) -> Option<Meeting> {
        if self.0.radius == Fx::ZERO && !matches!(self.0.core, Core::Cylinder { .. }) {
            return None;
        }
        let Meeting { time, share, .. } = self.meet_stretch(from, to, reach, slop.over(4))?;
        let ends = [0, 1].map(|at| from[at].lerp(to[at], time));
        let (mut share, onward) = (share.times(2) - Fx::from_int(end as i32), ends[1 - end] - ends[end]);
        // Newton's method, from the far end of the chord that the deepest place is the middle of.
        for _ in 0..4 {
            let point = ends[0].lerp(ends[1], share);
            let surface = self.surface(point);
            let (excess, slope) = (surface.distance - reach, surface.normal.dot(onward));
            if share <= Fx::ZERO || share >= Fx::ONE || slope <= Fx::ZERO {
                return None;
            }
            if excess.abs() < slop.over(16) {
                return Some(Meeting { time, share, point, surface });
            }
            share += if end == 0 { -excess / slope } else { excess / slope };
        }
        None
    }

    /// For a stretch that lies on a piece with both ends, one of which draws it out along the curve: the place for a new
    /// vertex, once that sags by a quarter of `slop`. It is near the `moving` end, so that each lies no deeper than the last.
    pub fn meet_unrolling(&self, ends: [Vec3; 2], moving: usize, reach: Fx, slop: Fx) -> Option<Meeting> {
        let share = Fx::ONE.over(4).times(1 + 2 * moving as u32);
        let (point, [from, to]) = (ends[0].lerp(ends[1], share), ends.map(|end| self.surface(end).distance));
        let surface = self.surface(point);
        (surface.distance < reach.min(from + (to - from) * share) - slop.over(4)).then_some(Meeting {
            time: Fx::ZERO,
            share,
            point,
            surface,
        })
    }
}
