//! The part of a solid that is under a plane.
//!
//! A ball has a closed form. Any other piece is a surface of triangles, each of which is clipped
//! and joined to one point of the plane, so that the cut face adds nothing and need not be found.
//! The facets of a round piece turn to face the plane, so that it has no side on which it prefers to lie.

use tautline_base::{Fx, Pose, Vec3, Wide, fx};

use crate::Shape;
use crate::convex::{Convex, Core};
use crate::moments::Moments;

/// The sines of a quarter turn in four steps.
const SINES: [Fx; 5] = [fx!(0), fx!(0.3826834324), fx!(0.7071067812), fx!(0.9238795325), fx!(1)];
const SIDES: usize = 16;
/// The corners of a quarter of a polygon with the unit circle's area, along the axis that it starts
/// from. It has a flat on that axis, so no corner meets the plane before the round piece does.
const CORNERS: [Fx; 4] = [fx!(0.9935383), fx!(0.8422811), fx!(0.5627942), fx!(0.1976271)];

/// A volume in m³, and its first moment about the origin.
#[derive(Clone, Copy, Default)]
struct Bulk {
    volume: Wide,
    moment: [Wide; 3],
}

impl Bulk {
    fn add(&mut self, volume: Wide, center: Vec3) {
        self.volume += volume;
        self.moment.iter_mut().zip(center.to_array()).for_each(|(moment, part)| *moment += volume * part);
    }

    fn center(&self) -> Option<Vec3> {
        (self.volume > Wide::ZERO).then(|| self.moment.map(|moment| (moment / self.volume).to_fx()).into())
    }

    /// Adds six times the volume between the origin and a triangle.
    fn add_cone(&mut self, [a, b, c]: [Vec3; 3]) {
        self.add(six_volumes([a, b, c]), (a + b + c).map(|sum| sum.over(4)));
    }

    /// The same for the part of a triangle that is under a plane through the origin.
    fn add_clipped(&mut self, corners: [Vec3; 3], up: Vec3) {
        let heights = corners.map(|corner| corner.dot(up));
        let (mut kept, mut count) = ([Vec3::ZERO; 4], 0);
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let is_under = heights[from] < Fx::ZERO;
            let crossing = (is_under != (heights[to] < Fx::ZERO))
                .then(|| corners[from].lerp(corners[to], heights[from] / (heights[from] - heights[to])));
            for point in is_under.then_some(corners[from]).into_iter().chain(crossing) {
                kept[count] = point;
                count += 1;
            }
        }
        (2..count).for_each(|last| self.add_cone([kept[0], kept[last - 1], kept[last]]));
    }
}

fn six_volumes(columns: [Vec3; 3]) -> Wide {
    tautline_base::Mat3 { columns }.determinant()
}

impl Shape {
    /// The volume in m³ of a solid's part under a plane, and the centre of that part. The plane faces
    /// `up`, and is `depth` above the origin. Where a compound's parts overlap, each counts.
    #[doc(hidden)]
    pub fn submerged(&self, pose: &Pose, up: Vec3, depth: Fx) -> Option<(Wide, Vec3)> {
        let mut bulk = Bulk::default();
        self.for_each_part(pose, |_, piece| {
            if let Some((share, center)) = piece.submerged(up, depth) {
                bulk.add(Moments::of_convex(&piece.core, piece.radius).volume * share, center);
            }
        });
        Some((bulk.volume, bulk.center()?))
    }

    /// A solid's volume in m³, and about the least that its volume over a cross-section can be, in metres.
    #[doc(hidden)]
    pub fn volume_and_thickness(&self) -> (Wide, Fx) {
        let (mut volume, mut section) = (Wide::ZERO, Wide::ZERO);
        self.for_each_part(&Pose::IDENTITY, |_, piece| {
            let own = Moments::of_convex(&piece.core, piece.radius).volume;
            volume += own;
            section += own / piece.size().times(2).into();
        });
        (volume, (volume / section).to_fx())
    }
}

impl Convex<'_> {
    /// The share of its volume that is under a plane, and the centre of that.
    fn submerged(&self, up: Vec3, depth: Fx) -> Option<(Wide, Vec3)> {
        let draught = depth - self.support(-up).dot(up) + self.radius;
        if draught <= Fx::ZERO {
            return None;
        }
        if self.support(up).dot(up) + self.radius <= depth {
            return Some((Wide::ONE, self.center()));
        }
        if self.is_ball() {
            let (cap, three) = (draught / self.radius, fx!(3));
            let drop = (fx!(2) - cap) * (fx!(2) - cap) * fx!(0.75) / (three - cap);
            let share = Wide::product(cap, cap) * (three - cap).over(4);
            return Some((share, self.center() - up * (self.radius * drop)));
        }
        let apex = self.center() + up * (depth - self.center().dot(up));
        let (mut under, mut whole) = (Bulk::default(), Wide::ZERO);
        self.for_each_triangle(up, |corners| {
            let corners = corners.map(|corner| corner - apex);
            whole += six_volumes(corners);
            under.add_clipped(corners, up);
        });
        Some(((under.volume / whole).clamp(Wide::ZERO, Wide::ONE), apex + under.center()?))
    }

    /// Visits its surface, anticlockwise from outside.
    fn for_each_triangle(&self, up: Vec3, mut visit: impl FnMut([Vec3; 3])) {
        match self.core {
            Core::Box { half_extents } => {
                let sign = |index: usize, bit: usize| if index & bit == 0 { -Fx::ONE } else { Fx::ONE };
                let corners: [Vec3; 8] = core::array::from_fn(|index| {
                    self.frame.to_world(half_extents.scaled_by([1, 2, 4].map(|bit| sign(index, bit)).into()))
                });
                for face in
                    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]
                {
                    let [a, b, c, d] = face.map(|corner| corners[corner]);
                    visit([a, b, c]);
                    visit([a, c, d]);
                }
            }
            Core::Hull(hull) => hull.triangles.iter().for_each(|triangle| {
                visit(triangle.map(|corner| self.frame.to_world(hull.vertices[corner as usize])));
            }),
            Core::Cylinder { radius, half_height: top } => {
                self.revolve(&[[Fx::ZERO, -top], [radius, -top], [radius, top], [Fx::ZERO, top]], up, visit);
            }
            Core::Segment { half_height } => {
                let outline: [_; 10] = core::array::from_fn(|index| {
                    let from_pole = index.min(9 - index);
                    let height = half_height + self.radius * SINES[4 - from_pole];
                    [self.radius * SINES[from_pole], if index < 5 { -height } else { height }]
                });
                self.revolve(&outline, up, visit);
            }
            Core::Point | Core::Triangle { .. } => {}
        }
    }

    /// Turns an outline of radii and rising heights about the piece's axis.
    fn revolve(&self, outline: &[[Fx; 2]], up: Vec3, mut visit: impl FnMut([Vec3; 3])) {
        let axis = self.frame.axis();
        let lean = self.frame.rotation.transpose_mul(up);
        let first = self.frame.rotation * crate::convex::outwards(lean);
        let quarters = [first, axis.cross(first), -first, first.cross(axis), first];
        let spokes: [Vec3; SIDES] = core::array::from_fn(|side| {
            Vec3::blend(quarters[side / 4], CORNERS[side % 4], quarters[side / 4 + 1], CORNERS[3 - side % 4])
        });
        let ring = |[radius, height]: [Fx; 2]| {
            spokes.map(|spoke| self.frame.origin + Vec3::blend(spoke, radius, axis, height))
        };
        for band in outline.windows(2) {
            let (low, high) = (ring(band[0]), ring(band[1]));
            for (side, next) in (0..SIDES).map(|side| (side, (side + 1) % SIDES)) {
                visit([low[side], low[next], high[next]]);
                visit([low[side], high[next], high[side]]);
            }
        }
    }
}
