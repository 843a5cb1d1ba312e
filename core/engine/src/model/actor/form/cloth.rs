//! A cloth's rest shape: a thread along each edge, and a fold between each two triangles. Lengths are in cells.

use alloc::vec;
use alloc::vec::Vec;

use tautline_base::error::{Checked, each_within};
use tautline_base::limits::{MAX_COORDINATE, MAX_SIZE};

use super::{Anatomy, Elements, Form, along_side, sorted};
use crate::{Fx, Vec3, Wide, fx};

/// A mesh bends this many times more easily than its folds would if they all ran one way, since it can crinkle.
const RELAXATION: Fx = fx!(1.15);

#[derive(Debug)]
pub(crate) struct Thread {
    pub ends: [u32; 2],
    pub length: Fx,
    /// One over twice the square of that.
    pub inverse: Fx,
    /// The breadth of cloth that it stands for, over its length.
    pub breadth: Fx,
    /// The mass that it has to itself at its lighter end, over a mean particle's.
    pub share: Fx,
}

/// Two triangles on one edge. The sum of their corners by `weights` is zero where they lie flat, and
/// else stands across them with a length of about the angle between them.
#[derive(Debug)]
pub(crate) struct Fold {
    /// The edge's ends, and then the far corners.
    pub corners: [u32; 4],
    pub weights: [Fx; 4],
    /// That sum at rest, along [`Fold::normal`].
    pub rest: Fx,
    /// The edge's length over the breadth that shares its angle.
    pub stiffness: Fx,
    /// That times the weights of its last three corners.
    pub gains: [Fx; 3],
    /// The bend at which one of those gives [`MOST_FORCE`].
    pub most_bend: Fx,
}

/// A bound on a fold's force, so that all the folds of a cloth can act on one particle without overflow.
const MOST_FORCE: Fx = Fx::from_int(1 << 8);

#[derive(Debug)]
pub(crate) struct Weave {
    pub threads: Vec<Thread>,
    pub folds: Vec<Fold>,
    pub area: Wide,
    pub is_one_piece: bool,
    /// A bound on the square of its fastest bending frequency, at unit stiffness and mean mass.
    pub fold_pitch: Fx,
    /// The greatest breadth of any thread over its share.
    pub stretch_pitch: Fx,
    /// The side of the square that two mean triangles would make, in metres.
    pub spacing: Fx,
}

impl Fold {
    /// The direction between the two triangles' normals. It takes corners that are not far from the origin.
    pub fn normal([a, b, c, d]: [Vec3; 4]) -> Vec3 {
        let unit = |normal: Vec3| normal.normalized().unwrap_or_default();
        unit(unit((b - a).cross(c - a)) + unit((d - a).cross(b - a)))
    }

    fn new(corners: [u32; 4], at: [Vec3; 4]) -> Self {
        let (edge, mut weights, mut heights) =
            (at[1].normalized().unwrap_or(Vec3::X), [Fx::ZERO; 4], Fx::ZERO);
        for wing in 2..4 {
            let (height, share) = (edge.cross(at[wing]).length(), edge.dot(at[wing]) / at[1].length());
            weights[wing] = Fx::ONE / height;
            weights[1] -= share / height;
            heights += height;
        }
        weights[0] = -(weights[1] + weights[2] + weights[3]);
        let rest = (1..4).map(|corner| at[corner] * weights[corner]).sum::<Vec3>().dot(Self::normal(at));
        let rest = if rest.abs() < fx!(1e-5) { Fx::ZERO } else { rest };
        let stiffness = at[1].length() / heights.half() * RELAXATION;
        let gains = Vec3::new(weights[1], weights[2], weights[3]) * stiffness;
        let most_bend = (MOST_FORCE / gains.max_norm().max(Fx::ONE.over(256))).max(Fx::EPSILON);
        Self { corners, weights, rest, stiffness, gains: gains.to_array(), most_bend }
    }
}

impl Weave {
    /// The diagonals alternate, so that it has no bias.
    pub(super) fn grid(corner: Vec3, [u, v]: [Vec3; 2], [nu, nv]: [u32; 2]) -> Checked<Form> {
        each_within("corner", corner, MAX_COORDINATE - MAX_SIZE.times(2))?;
        each_within("u", u, MAX_SIZE).and(each_within("v", v, MAX_SIZE))?;
        let places = |nu: u32, nv: u32| (0..nv).flat_map(move |j| (0..nu).map(move |i| (i, j)));
        let points = places(nu, nv).map(|(i, j)| corner + along_side(u, i, nu) + along_side(v, j, nv));
        let pair = |(i, j): (u32, u32)| {
            let [a, b, c, d] = [0, 1, nu + 1, nu].map(|step| i + nu * j + step);
            if (i + j) % 2 == 0 { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        };
        Self::form(points.collect(), &places(nu - 1, nv - 1).flat_map(pair).collect::<Vec<_>>(), "resolution")
    }

    pub(super) fn form(points: Vec<Vec3>, triangles: &[[u32; 3]], field: &'static str) -> Checked<Form> {
        let elements = Elements { list: triangles, field };
        let cell = elements.check(&points)?;
        let offset = |from: u32, to: u32| cell.measure(points[to as usize] - points[from as usize]);
        let (mut parts, mut sides) = (vec![Fx::ZERO; points.len()], Vec::new());
        for (at, &[a, b, c]) in triangles.iter().enumerate() {
            let longest = offset(a, b).length().max(offset(b, c).length()).max(offset(c, a).length());
            let twice_area = offset(a, b).cross(offset(a, c)).length();
            elements.check_height(at, twice_area / longest, longest)?;
            for [from, to, far] in [[a, b, c], [b, c, a], [c, a, b]] {
                parts[from as usize] += twice_area.over(6);
                sides.push((sorted([from, to]), far, twice_area.half()));
            }
        }
        sides.sort_unstable();
        let (mut threads, mut folds, mut degrees) = (Vec::new(), Vec::new(), vec![0; points.len()]);
        for sharing in sides.chunk_by(|a, b| a.0 == b.0) {
            let ends @ [a, b] = sharing[0].0;
            let length_squared = offset(a, b).length_squared();
            let breadth =
                (sharing.iter().map(|side| Wide::from(side.2)).sum::<Wide>() / length_squared).to_fx();
            threads.push(Thread {
                ends,
                length: offset(a, b).length(),
                inverse: length_squared.times(2).to_fx().positive_recip(),
                breadth,
                share: Fx::ZERO,
            });
            ends.into_iter().for_each(|end| degrees[end as usize] += 1);
            for wings in sharing.windows(2) {
                let corners = [a, b, wings[0].1, wings[1].1];
                folds.push(Fold::new(corners, corners.map(|corner| offset(a, corner))));
            }
        }
        let area: Wide = parts.iter().map(|&part| Wide::from(part)).sum();
        let mut form = Form::of(points, &parts, triangles, cell, Anatomy::Unknown);
        for thread in &mut threads {
            let [a, b] = thread.ends.map(|end| form.shares[end as usize].over(degrees[end as usize]));
            thread.share = a.min(b);
        }
        let (fold_pitch, is_one_piece) =
            (pitch(&folds, &form.shares), are_joined(&threads, form.points.len()));
        let stretch_pitch = threads
            .iter()
            .map(|thread| thread.breadth / thread.share.max(Fx::EPSILON))
            .max()
            .unwrap_or_default();
        let spacing = cell.in_metres(area.times(2).over(triangles.len() as u32).sqrt(), 1).to_fx();
        form.anatomy =
            Anatomy::Cloth(Self { threads, folds, area, is_one_piece, fold_pitch, stretch_pitch, spacing });
        Ok(form)
    }
}

/// Gershgorin's bound.
fn pitch(folds: &[Fold], shares: &[Fx]) -> Fx {
    let mut sums = vec![Fx::ZERO; shares.len()];
    for fold in folds {
        let all = fold.weights.iter().map(|weight| weight.abs()).sum::<Fx>() * fold.stiffness;
        for (corner, weight) in fold.corners.into_iter().zip(fold.weights) {
            sums[corner as usize] += all * weight.abs();
        }
    }
    sums.iter().zip(shares).map(|(&sum, &share)| sum / share).max().unwrap_or_default()
}

/// Whether threads lead from each of so many particles to every other.
fn are_joined(threads: &[Thread], count: usize) -> bool {
    let mut forest = tautline_base::union_find::Forest::default();
    forest.reset(0..count as u32);
    threads.iter().for_each(|thread| forest.join(thread.ends[0] as usize, thread.ends[1] as usize));
    (1..count).all(|particle| forest.root(particle) == forest.root(0))
}
