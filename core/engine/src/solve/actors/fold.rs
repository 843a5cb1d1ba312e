//! A cloth's stiffness in bending, by the quadratic model of Bergou, Wardetzky, Harmon, Zorin and Grinspun (2006).
//!
//! Folds that ring slowly enough for a substep are forces. Stiffer ones are springs in the matrix, which they fill.

use tautline_base::math::Fine;
use tautline_base::math::lean::{Lean, mul};

use super::Actors;
use super::mesh::Point;
use super::staged::Grain;
use crate::model::actor::corotation::combined;
use crate::model::actor::{self, Actor, Anatomy, MOST_EDGE, shifted};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::{Assembly, Graph};
use crate::solve::ropes::Ropes;
use crate::tolerances::FOLD_TURN;
use crate::{Fx, Material, Vec3, Wide};

/// A fold that is a spring on the sum of its corners' velocities.
pub(super) struct Fold {
    corners: [(u32, Fx); 4],
    /// As a mass.
    hardness: Wide,
    target: Vec3,
}

impl Fold {
    fn miss(&self, points: &[Point], velocity: impl Fn(&Point) -> Vec3) -> Vec3 {
        self.target
            - self.corners.iter().map(|&(at, weight)| velocity(&points[at as usize]) * weight).sum::<Vec3>()
    }
}

/// How far a fold is from its shape at rest, in cells. Its normal is taken where the grains will soon be.
#[inline(always)]
fn bend(fold: &actor::Fold, grains: &[Grain], place: impl Fn(&Grain) -> Lean) -> Vec3 {
    let [a, b, c, d] = fold.corners;
    let origin = place(&grains[a as usize]);
    let offset = |corner: u32| (place(&grains[corner as usize]) - origin).held(MOST_EDGE);
    let weights = Vec3::new(fold.weights[1], fold.weights[2], fold.weights[3]);
    let sum = combined(&[offset(b), offset(c), offset(d)], weights.into()).into();
    if fold.rest == Fx::ZERO {
        return sum;
    }
    let soon = fold.corners.map(|corner| (grains[corner as usize].ahead - grains[a as usize].ahead).into());
    sum - actor::Fold::normal(soon) * fold.rest
}

/// Adds a fold's force to its grains, for a unit stiffness.
#[inline(always)]
fn pull(fold: &actor::Fold, grains: &mut [Grain]) {
    let (bent, mut sum) =
        (Lean::from(bend(fold, grains, |grain| grain.ahead)).held(fold.most_bend), Lean::default());
    for (&corner, gain) in fold.corners[1..].iter().zip(fold.gains) {
        let force = bent.each(|part| mul(part, gain.to_bits()));
        (grains[corner as usize].force, sum) = (grains[corner as usize].force - force, sum + force);
    }
    grains[fold.corners[0] as usize].force = grains[fold.corners[0] as usize].force + sum;
}

impl Actors {
    /// Adds a cloth's folds to its forces, or lists them.
    pub(super) fn unfold(&mut self, at: usize, actor: &Actor, clock: &Clock) {
        let (form, first) = (&*actor.form, self.folds.len());
        let (Anatomy::Cloth(weave), Material::Cloth { bend_compliance, .. }) =
            (&form.anatomy, actor.props.material)
        else {
            return;
        };
        let stiffness = form.cell.in_metres(Wide::ONE / bend_compliance, -2).over(clock.rate);
        let own = self.list[at].points.clone();
        let is_slow = form.frequency(&actor.props) <= Wide::from(FOLD_TURN).times(clock.rate);
        // A force is taken a little ahead, which damps the ringing of single particles and leaves slow motion alone.
        let time = self.cell_time(at, clock);
        let lead = if is_slow { time.half().half() } else { time };
        let (points, grains) = (&mut self.points[own.clone()], &mut self.grains[own.clone()]);
        for (grain, point) in grains.iter_mut().zip(&*points) {
            (grain.ahead, grain.force) = (grain.position + Lean::from(point.start * lead), Lean::default());
        }
        if is_slow {
            weave.folds.iter().for_each(|fold| pull(fold, grains));
            let gain = Fine::from_wide((stiffness / form.unit_mass(&actor.props)).over(clock.rate));
            for (point, grain) in points.iter_mut().zip(&*grains) {
                let force = clock.covering(shifted(grain.force.into(), form.cell.exponent));
                point.change += force * grain.lightness * gain;
            }
        } else {
            self.folds.extend(weave.folds.iter().map(|fold| Fold {
                corners: [0, 1, 2, 3].map(|at| (own.start as u32 + fold.corners[at], fold.weights[at])),
                hardness: stiffness.over(clock.rate) * fold.stiffness,
                target: -shifted(
                    clock.covering(bend(fold, grains, |grain| grain.position)),
                    form.cell.exponent,
                ),
            }));
        }
        self.list[at].folds = first..self.folds.len();
    }

    pub(super) fn list_folds(&self, at: usize, graph: &mut Graph) {
        for fold in &self.folds[self.list[at].folds.clone()] {
            let vertices = fold.corners.map(|(point, _)| self.points[point as usize].vertex);
            for (rank, &vertex) in vertices.iter().enumerate() {
                graph.couple([vertex; 2], 1);
                vertices[..rank].iter().for_each(|&other| graph.couple([vertex, other], 0));
            }
        }
    }

    pub(super) fn add_folds(&self, at: usize, assembly: &mut Assembly) {
        for fold in &self.folds[self.list[at].folds.clone()] {
            let unknowns = fold.corners.map(|(point, weight)| (self.points[point as usize].unknown, weight));
            let bits = fold
                .corners
                .iter()
                .fold(0, |bits, corner| bits | Lean::from(Vec3::splat(corner.1)).any_bits());
            let (stiffness, miss) =
                (assembly.unit.hardness(fold.hardness, bits), fold.miss(&self.points, |point| point.free));
            assembly.add_blend(unknowns, Vec3::X, (stiffness, miss.x), (stiffness, miss));
        }
    }

    pub(super) fn tally_folds(&self, at: usize, ropes: &mut Ropes, clock: &Clock) {
        for fold in &self.folds[self.list[at].folds.clone()] {
            for (point, weight) in fold.corners {
                let force =
                    || fold.miss(&self.points, |point| point.solved) * clock.force(fold.hardness * weight);
                self.points[point as usize].tally(ropes, force);
            }
        }
    }
}
