//! The nearest points of stretches and triangles, to a piece and to each other.

use tautline_base::{Fx, Vec3, Wide, fx};

use super::{MOST_STEPS, Piece, Surface};
use crate::Workspace;
use crate::convex::Convex;
use crate::distance::gap;

/// A distance that changes by no more than this along a stretch is least but for rounding.
const LEVEL: Fx = fx!(1e-7);

impl Piece<'_> {
    /// The nearest point of a stretch, as a share of it, if that is between its ends and within `reach`.
    pub fn nearest_inside(&self, ends: [Vec3; 2], at_ends: [Surface; 2], reach: Fx) -> Option<(Fx, Surface)> {
        let [fall, rise] =
            [-at_ends[0].normal, at_ends[1].normal].map(|normal| normal.dot(ends[1] - ends[0]));
        let may_reach = (at_ends[0].distance - fall).max(at_ends[1].distance - rise) < reach;
        if fall <= Fx::ZERO || rise <= Fx::ZERO || !may_reach {
            return None;
        }
        self.nearest_on(ends, at_ends, fx!(1e-6), reach).filter(|(_, surface)| surface.distance < reach)
    }

    /// The same for the inside of a triangle: the corners' weights, the point, and the surface there.
    pub fn nearest_in_face(
        &self,
        corners @ [a, b, c]: [Vec3; 3],
        reach: Fx,
        workspace: &mut Workspace,
    ) -> Option<([Fx; 3], Vec3, Surface)> {
        let across = (b - a).cross(c - a);
        let normal = across.normalized()?;
        let area = across.dot(normal);
        let weights_of = |point: Vec3| {
            let part = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(normal);
            let (second, third, least) = (part(c, a), part(a, b), area.over(1000));
            (second.min(third).min(area - second - third) > least).then(|| {
                let (second, third) = (second / area, third / area);
                [Fx::ONE - second - third, second, third]
            })
        };
        // Only the tip that is furthest towards the triangle's plane can be nearest to its inside.
        let (front, back) = (self.0.core_height(a, normal), self.0.core_height(a, -normal));
        let (height, outwards) = if front > back { (front, -normal) } else { (back, normal) };
        if height - self.0.radius >= reach {
            return None;
        }
        let hub = self.0.support(outwards);
        let point = hub + outwards * height;
        let weights = weights_of(point)?;
        if height > Fx::ZERO {
            return Some((
                weights,
                point,
                Surface { normal: outwards, distance: height - self.0.radius, hub },
            ));
        }
        // The plane cuts the piece, which the triangle itself may not.
        let found = gap(&self.0, &Convex::triangle(0, corners, normal), reach, &mut workspace.expansion)?;
        let surface = Surface { normal: found.normal, distance: found.distance, hub: found.point };
        let weights = weights_of(found.far_point()).filter(|_| found.normal.dot(normal).abs() > fx!(0.99))?;
        Some((weights, found.far_point(), surface))
    }

    /// The nearest point of a stretch, as a share of it. `None` if that is on a triangle, and perhaps if it is beyond `reach`.
    pub(super) fn nearest_on(
        &self,
        [a, b]: [Vec3; 2],
        at_ends: [Surface; 2],
        slop: Fx,
        reach: Fx,
    ) -> Option<(Fx, Surface)> {
        let slope = |surface: &Surface| surface.normal.dot(b - a);
        let (mut low, mut high) = ((Fx::ZERO, at_ends[0]), (Fx::ONE, at_ends[1]));
        if slope(&low.1) >= Fx::ZERO || slope(&high.1) <= Fx::ZERO {
            return Some(if slope(&low.1) >= Fx::ZERO { low } else { high });
        }
        // Half the slope of the squared distance from the hub. That is linear while one edge or one corner is nearest.
        let lean = |&(share, surface): &(Fx, Surface)| (a.lerp(b, share) - surface.hub).wide_dot(b - a);
        let (mut nearest, mut earlier) = (low, None);
        for round in 0..MOST_STEPS {
            // The tangents at either side of the least distance cross below it.
            let (fall, rise, width) = (-slope(&low.1), slope(&high.1), high.0 - low.0);
            let step =
                ((low.1.distance - high.1.distance + rise * width) / (fall + rise)).clamp(Fx::ZERO, width);
            let bound = low.1.distance - fall * step;
            if bound >= reach {
                return None;
            }
            // Every other step is a secant's. Those between make sure that the search ends.
            let secant = earlier.filter(|_| round % 2 == 0).and_then(|earlier: (Fx, Surface)| {
                let (from, to) = (lean(&earlier), lean(&nearest));
                let share =
                    (from != to).then(|| nearest.0 + (earlier.0 - nearest.0) * (to / (to - from)).to_fx());
                share.filter(|&share| low.0 < share && share < high.0)
            });
            let share = secant.unwrap_or(low.0 + step);
            (earlier, nearest) = (Some(nearest), (share, self.surface(a.lerp(b, share))));
            match slope(&nearest.1) {
                slope if slope.abs() <= LEVEL => return Some(nearest),
                slope if slope < Fx::ZERO => low = nearest,
                _ => high = nearest,
            }
            if nearest.1.distance - bound <= slop {
                break;
            }
        }
        let (fall, rise) = (-slope(&low.1), slope(&high.1));
        let square_to_stretch = low.1.normal.lerp(high.1.normal, fall / (fall + rise));
        nearest.1.normal =
            square_to_stretch.normalized().filter(|_| square_to_stretch.max_norm() > fx!(0.001))?;
        Some(nearest)
    }
}

/// The nearest points of two stretches, as shares of each.
pub fn nearest_between([a, b]: [[Vec3; 2]; 2]) -> [Fx; 2] {
    let (first, second, apart) = (a[1] - a[0], b[1] - b[0], b[0] - a[0]);
    let share = |part: Wide, whole: Wide| if whole == Wide::ZERO { fx!(0.5) } else { part.share_of(whole) };
    let onto = |line: Vec3, offset: Vec3| share(offset.wide_dot(line), line.length_squared());
    // The first stretch as seen along the second.
    let axis = second.normalized().unwrap_or(Vec3::ZERO);
    let on_first = onto(first - axis * first.dot(axis), apart);
    let on_second = onto(second, first * on_first - apart);
    [onto(first, apart + second * on_second), on_second]
}

/// The same as they are seen along a unit direction.
pub fn nearest_along(stretches: [[Vec3; 2]; 2], view: Vec3) -> [Fx; 2] {
    let flat = |point: Vec3| point - view * view.dot(point - stretches[0][0]);
    nearest_between(stretches.map(|ends| ends.map(flat)))
}

/// The nearest point of a triangle to a point, as the weights of its corners. A triangle with no area is its edges.
pub fn nearest_in_triangle(corners: [Vec3; 3], point: Vec3) -> [Fx; 3] {
    let edges = [0, 1, 2].map(|from| corners[(from + 1) % 3] - corners[from]);
    // Twice the area that each edge makes with the point, which is below zero if that lies beyond it.
    let areas = edges[0]
        .normalized()
        .and_then(|first| first.cross(edges[1]).normalized())
        .map(|normal| [0, 1, 2].map(|from| normal.cross(edges[from]).wide_dot(point - corners[from])));
    if let Some(areas) = areas.filter(|areas| areas.iter().all(|&area| area > Wide::ZERO)) {
        let [second, third] = [areas[2], areas[0]].map(|area| (area / areas.into_iter().sum()).to_fx());
        return [Fx::ONE - second - third, second, third];
    }
    let on_edge = |from: usize| {
        let (offset, square) = (point - corners[from], edges[from].length_squared());
        let share = match offset.wide_dot(edges[from]) {
            reach if reach <= Wide::ZERO => Fx::ZERO,
            reach if reach >= square => Fx::ONE,
            reach => (reach / square).to_fx(),
        };
        ((offset - edges[from] * share).length_squared(), from, share)
    };
    let beyond = (0..3)
        .filter(|&from| areas.map_or(from == 0 || edges[1] != Vec3::ZERO, |areas| areas[from] <= Wide::ZERO));
    let (_, from, share) = beyond.map(on_edge).min().unwrap_or_default();
    Vec3::AXES[from].lerp(Vec3::AXES[(from + 1) % 3], share).to_array()
}
