//! Box against box, by the fifteen axes that can separate them.

use tautline_base::math::lean;
use tautline_base::{Fx, Mat3, Vec3, fx};

use super::face::{BoxSide, Corner, EdgeName, cut_polygon};
use super::path::Path;
use super::{Clipper, ManifoldPoint, Tolerance};
use crate::convex::Frame;
use crate::distance::{Gap, Segment, nearest_points};
use crate::exact::{Cross, first_greatest, signed, towards};
use tautline_base::math::unsaturated::{LeanMatrix, LeanScalar, LeanVector};

/// Edges nearer to parallel than this squared sine give no axis that the faces do not.
const PARALLEL: Fx = fx!(1e-6);

pub(super) struct Cuboid<'a> {
    pub frame: &'a Frame,
    pub half: Vec3,
}

pub(super) enum Verdict {
    /// The boxes stay farther apart than the margin.
    Apart,
    /// The shift closes the gap along this normal.
    Closing(Vec3, Fx),
    /// They meet face on across this gap, at the points now in the clipper.
    Faces(Vec3, Fx),
    /// Two edges cross.
    Edges(Gap),
    /// They are nearest at corners or along parallel edges, which needs a search.
    Unsure,
}

/// One box as another sees it.
struct View {
    frame: Frame,
    /// The magnitudes of the rotation's entries.
    spans: Mat3,
}

impl View {
    /// The widest gap across one of the viewer's faces, and that face.
    #[inline(always)]
    fn best_side(&self, own: Vec3, seen: Vec3) -> (Fx, BoxSide) {
        let gaps = (self.frame.origin.lean_abs() - own - self.spans.lean_mul(seen)).to_array();
        let axis = first_greatest(gaps);
        (gaps[axis], BoxSide { axis, negative: self.frame.origin.to_array()[axis] < Fx::ZERO })
    }
}

pub(super) fn collide_boxes(pair: &[Cuboid; 2], path: &Path, clipper: &mut Clipper) -> Verdict {
    let ([a, b], tolerance) = (pair, path.tolerance);
    let ([x, y, z], offset) = (b.frame.rotation.columns, b.frame.origin - a.frame.origin);
    let seen = |vector: Vec3| a.frame.rotation.lean_transpose_mul(vector);
    let rotation = Mat3 { columns: [seen(x), seen(y), seen(z)] };
    let spans = rotation.lean_abs();
    let from_a = View { frame: Frame { origin: seen(offset), rotation }, spans };
    let (gap_a, side_a) = from_a.best_side(a.half, b.half);
    let normal_a = side_a.normal(a.frame);
    if gap_a > path.reach(normal_a) {
        return Verdict::Apart;
    }
    let frame =
        Frame { origin: b.frame.rotation.lean_transpose_mul(-offset), rotation: rotation.transpose() };
    let from_b = View { frame, spans: spans.transpose() };
    let (gap_b, side_b) = from_b.best_side(b.half, a.half);
    let normal_b = -side_b.normal(b.frame);
    if gap_b > path.reach(normal_b) {
        return Verdict::Apart;
    }
    let (distance, normal) = if gap_b > gap_a { (gap_b, normal_b) } else { (gap_a, normal_a) };
    if path.closes(normal, distance) {
        return Verdict::Closing(normal, distance);
    }

    // The first box's faces are favoured over the second's, and both over edges, so that rounding
    // does not decide between axes that are all but the same.
    if let Some((distance, edges)) = best_edges(&from_a, a.half, b.half, gap_a.max(gap_b) + tolerance.slop) {
        return if distance > path.longest_reach() {
            Verdict::Apart
        } else {
            cross_edges(pair, edges, distance, tolerance)
        };
    }
    let (distance, normal) = if gap_b > gap_a + tolerance.slop {
        clip_to_side(pair, 1, side_b, &from_b.frame, tolerance, clipper);
        (gap_b, normal_b)
    } else {
        clip_to_side(pair, 0, side_a, &from_a.frame, tolerance, clipper);
        (gap_a, normal_a)
    };
    // The true distance lies between the gap across the face and the least at a clipped point.
    let bracketed = clipper.least_separation() <= distance + tolerance.slop.times(2);
    if bracketed { Verdict::Faces(normal, distance) } else { Verdict::Unsure }
}

/// The widest gap across a pair of edges, if it is wider than `widest`, and those edges' axes.
#[inline]
fn best_edges(view: &View, a: Vec3, b: Vec3, mut widest: Fx) -> Option<(Fx, [usize; 2])> {
    let rounding = (a.max_norm() + b.max_norm() + view.frame.origin.max_norm()).over(1 << 28);
    let (a, b, offset) = (a.to_array(), b.to_array(), view.frame.origin.to_array());
    let entries = |Mat3 { columns: [x, y, z] }| [x.to_array(), y.to_array(), z.to_array()];
    let (turns, spans) = (entries(view.frame.rotation), entries(view.spans));
    let mut best = None;
    for (i, i1, i2) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        for (j, j1, j2) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            let between = offset[i2].product(turns[j][i1]) - offset[i1].product(turns[j][i2]);
            let reach = a[i1].product(spans[j][i2])
                + a[i2].product(spans[j][i1])
                + b[j1].product(spans[j2][i])
                + b[j2].product(spans[j1][i]);
            // This is the gap times the sine, which lies between its own square and one.
            let scaled = Fx::from_bits(lean::floor(between.abs() - reach)) - rounding;
            if scaled <= widest.min(Fx::ZERO) {
                continue;
            }
            let sine_squared = Fx::ONE - spans[j][i].lean_mul(spans[j][i]);
            if sine_squared < PARALLEL || scaled <= widest.min(widest.lean_mul(sine_squared)) {
                continue;
            }
            let distance = scaled / Vec3::new(turns[j][i1], turns[j][i2], Fx::ZERO).length();
            if distance > widest {
                (widest, best) = (distance, Some((distance, [i, j])));
            }
        }
    }
    best
}

/// The gap between the edges along two axes that face each other, if they cross.
fn cross_edges([a, b]: &[Cuboid; 2], [i, j]: [usize; 2], distance: Fx, tolerance: Tolerance) -> Verdict {
    let Some(across) = Cross::of(a.frame.rotation.columns[i], b.frame.rotation.columns[j]).normalized()
    else {
        return Verdict::Unsure;
    };
    let normal = towards(across, b.frame.origin - a.frame.origin);
    let edge = |cuboid: &Cuboid, axis: usize, direction: Vec3| {
        let mut middle =
            cuboid.half.zip(cuboid.frame.rotation.lean_transpose_mul(direction), signed).to_array();
        let half_length = core::mem::take(&mut middle[axis]).abs();
        Segment {
            center: cuboid.frame.to_world(middle.into()),
            axis: cuboid.frame.rotation.columns[axis],
            half_length,
        }
    };
    let (from, to) = nearest_points(&edge(a, i, normal), &edge(b, j, -normal));
    if (to - from - normal.lean_mul(distance)).max_norm() > tolerance.tie {
        return Verdict::Unsure;
    }
    Verdict::Edges(Gap { normal, distance, point: from })
}

/// The same three in the same cyclic order, ending with the one at `last`.
#[inline(always)]
fn roll<T>([x, y, z]: [T; 3], last: usize) -> [T; 3] {
    match last {
        0 => [y, z, x],
        1 => [z, x, y],
        _ => [x, y, z],
    }
}

/// Clips the other box's facing side to a side of box `reference`. `seen` is the other box's frame
/// in that one's space.
#[inline]
fn clip_to_side(
    pair: &[Cuboid; 2],
    reference: u32,
    side: BoxSide,
    seen: &Frame,
    tolerance: Tolerance,
    clipper: &mut Clipper,
) {
    let (own, other) = (&pair[reference as usize], &pair[1 - reference as usize]);
    // From here on z is across the side, and x and y are along it.
    let rolled = |Vec3 { x, y, z }| Vec3::from(roll([x, y, z], side.axis));
    let [x, y, z] = seen.rotation.columns;
    let seen =
        Frame { origin: rolled(seen.origin), rotation: Mat3 { columns: [rolled(x), rolled(y), rolled(z)] } };
    let half = rolled(own.half);

    let axis = first_greatest(seen.rotation.columns.iter().map(|column| column.z.abs()));
    let incident = BoxSide { axis, negative: (seen.rotation.columns[axis].z < Fx::ZERO) == side.negative };
    let Clipper { corners, spare, points, .. } = clipper;
    corners.clear();
    for (index, point) in incident.corners(&seen, other.half).into_iter().enumerate() {
        corners.push(Corner::new(point, 1 - reference, incident.name(), index as u32, 4));
    }
    let edge = |index| EdgeName::new(reference, side.name(), index);
    cut_polygon(corners, spare, edge(0), tolerance.slop, |point| point.y - half.y);
    cut_polygon(corners, spare, edge(1), tolerance.slop, |point| -point.x - half.x);
    cut_polygon(corners, spare, edge(2), tolerance.slop, |point| -point.y - half.y);
    cut_polygon(corners, spare, edge(3), tolerance.slop, |point| point.x - half.x);

    let rotation = Mat3 { columns: roll(own.frame.rotation.columns, side.axis) };
    let (frame, level) =
        (Frame { origin: own.frame.origin, rotation }, if side.negative { -half.z } else { half.z });
    points.clear();
    points.extend(corners.iter().map(|&Corner { point, feature, .. }| ManifoldPoint {
        offset: frame.to_world(if reference == 0 { Vec3 { z: level, ..point } } else { point }),
        separation: if side.negative { level - point.z } else { point.z - level },
        feature,
    }));
}
