//! A cloth's stiffness in bending, by the quadratic model of Bergou, Wardetzky, Harmon, Zorin and Grinspun (2006).
//!
//! Folds that ring slowly enough for a substep are forces. Stiffer ones are springs in the matrix, which they fill.

use tautline_base::math::Fine;
use tautline_base::math::lean::Lean;

use super::Actors;
use super::mesh::Point;
use crate::model::actor::{self, Actor, Anatomy, shifted};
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

/// How far a fold is from its shape at rest, in metres, with its corners at these offsets from the first.
#[inline(always)]
fn bend(fold: &actor::Fold, at: [Vec3; 4], facing: impl FnOnce() -> [Vec3; 4], actor: &Actor) -> Vec3 {
    let sum = Vec3::blend(at[1], fold.weights[1], at[2], fold.weights[2]) + at[3] * fold.weights[3];
    if fold.rest == Fx::ZERO {
        return sum;
    }
    let normal = actor::Fold::normal(facing().map(|offset| actor.form.cell.measure(offset)));
    sum - shifted(normal * fold.rest, actor.form.cell.exponent)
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
        let (own, ahead) = (self.list[at].points.clone(), &mut self.ahead);
        let is_slow = form.frequency(&actor.props) <= Wide::from(FOLD_TURN).times(clock.rate);
        // A force is taken a little ahead, which damps the ringing of single particles and leaves slow motion alone.
        let (lead, points) =
            (if is_slow { clock.h.half().half() } else { clock.h }, &mut self.points[own.clone()]);
        ahead.clear();
        ahead.extend(
            points.iter().zip(&actor.positions).map(|(point, &at)| [at + point.start * lead, Vec3::ZERO]),
        );
        let from_first = |at: [Vec3; 4]| at.map(|corner| corner - at[0]);
        for fold in &weave.folds {
            let soon = from_first(fold.corners.map(|corner| ahead[corner as usize][0]));
            if is_slow {
                let moment = bend(fold, soon, || soon, actor) * fold.stiffness;
                for (&corner, &weight) in fold.corners.iter().zip(&fold.weights).skip(1) {
                    let force = moment * weight;
                    ahead[corner as usize][1] -= force;
                    ahead[fold.corners[0] as usize][1] += force;
                }
                continue;
            }
            let now = from_first(fold.corners.map(|corner| actor.positions[corner as usize]));
            self.folds.push(Fold {
                corners: [0, 1, 2, 3].map(|at| (own.start as u32 + fold.corners[at], fold.weights[at])),
                hardness: stiffness.over(clock.rate) * fold.stiffness,
                target: -clock.covering(bend(fold, now, || soon, actor)),
            });
        }
        self.list[at].folds = first..self.folds.len();
        if is_slow {
            let gain = Fine::from_wide((stiffness / form.unit_mass(&actor.props)).over(clock.rate));
            for ((point, [_, force]), share) in points.iter_mut().zip(ahead).zip(&form.shares) {
                point.change += clock.covering(*force) * share.positive_recip() * gain;
            }
        }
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
