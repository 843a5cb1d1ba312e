//! The forces within a mesh that stay out of its rig's matrix, and are taken in that rig's stages.
//!
//! Those are a soft body's tetrahedra, and the threads of a cloth that bears little more than itself. Their cost is linear in
//! the particles. A particle that nothing else acts on is then no unknown at all. Lengths are in cells.

use core::array::from_fn;
use core::ops::Range;

use tautline_base::math::Fine;
use tautline_base::math::lean::Lean;
use tautline_base::math::raw::product;

use super::Actors;
use super::fibre::pull_fibres;
use crate::model::actor::{Actor, Cell, MOST_EDGE, shifted};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::{Solution, Stage, Strikes};
use crate::solve::ropes::Ropes;
use crate::{Fx, Vec3};

/// No particle is taken to be further from the first, or to go further, so that nothing overflows.
const MOST_OFFSET: Fx = Fx::from_int(1 << 24);

/// A mesh that takes stages in this substep.
pub(super) struct Staged {
    pub stages: u32,
    /// Its tetrahedra. A cloth has none.
    pub lumps: Range<usize>,
}

/// One for each point.
#[derive(Clone, Copy, Default)]
pub(super) struct Grain {
    /// From the first particle, as the substep starts and in the stage at hand.
    pub position: Lean,
    pub ahead: Lean,
    /// For a mean particle's mass, and a substep over its mesh's count of stages.
    pub force: Lean,
    /// A mean particle's mass over its own.
    pub lightness: Fx,
    /// How far it would go in the substep with no impulse.
    way: Lean,
    /// How far the forces would move it in the substep, as of the last stage, and how much of that the last has added.
    sum: Lean,
    stride: Lean,
}

/// a·p + b·q, to the nearest.
#[inline(always)]
fn blend(a: Lean, p: Fx, b: Lean, q: Fx) -> Lean {
    let part = |at: usize| {
        ((product(a.0[at], p.to_bits()) + product(b.0[at], q.to_bits()) + (1 << 31)) >> 32) as i64
    };
    Lean([part(0), part(1), part(2)])
}

impl Grain {
    /// What the forces so far would add to its velocity, in m/s.
    #[inline(always)]
    pub fn velocity(&self, cell: Cell, clock: &Clock) -> Vec3 {
        shifted(clock.covering(self.sum.into()), cell.exponent)
    }
}

impl Actors {
    pub(super) fn place_grains(&mut self, at: usize, actor: &Actor) {
        for (grain, &position) in self.grains[self.list[at].points.clone()].iter_mut().zip(&actor.positions) {
            grain.position =
                Lean::from(actor.form.cell.measure(position - actor.positions[0])).held(MOST_OFFSET);
        }
    }

    /// Puts a mesh's grains where the velocities of a solution take them.
    pub(super) fn move_grains(&mut self, at: usize, clock: &Clock) {
        let (own, time) = (self.list[at].points.clone(), self.cell_time(at, clock));
        for (grain, point) in self.grains[own.clone()].iter_mut().zip(&self.points[own]) {
            grain.ahead = grain.position + Lean::from(point.solved * time).held(MOST_OFFSET);
        }
    }

    /// The cells that 1 m/s covers in a substep.
    pub(super) fn cell_time(&self, at: usize, clock: &Clock) -> Fine {
        Fine::from_wide(self.list[at].cell.in_metres(clock.h.to_wide(), -1))
    }

    /// Takes a mesh's forces where the last stage has left it.
    pub(super) fn strike_mesh(
        &mut self,
        at: usize,
        stage: &Stage,
        (moved, strikes): (&Solution, &mut Strikes),
        clock: &Clock,
    ) {
        let (player, time) = (&self.list[at], self.cell_time(at, clock));
        let (Some(staged), points) = (&player.staged, &self.points[player.points.clone()]) else { return };
        let (all, own) = (&mut self.grains[..], player.points.clone());
        if stage.is_first {
            for (grain, point) in all[own.clone()].iter_mut().zip(points) {
                (grain.way, grain.sum, grain.stride) =
                    (Lean::from(point.free * time).held(MOST_OFFSET), Lean::default(), Lean::default());
            }
        }
        for (grain, point) in all[own.clone()].iter_mut().zip(points) {
            let pushed = if point.is_seated {
                Lean::from(moved.change(point.unknown).0 * time).held(MOST_OFFSET)
            } else {
                grain.sum
            };
            grain.ahead =
                grain.position + pushed + blend(grain.way, stage.times[0], Lean::default(), Fx::ZERO);
            grain.force = Lean::default();
        }
        self.lumps[staged.lumps.clone()].iter().for_each(|lump| lump.pull(all));
        pull_fibres(&self.fibres[player.fibres.clone()], all);
        let gain = stage.gain.times(staged.stages * staged.stages).to_fx();
        for (grain, point) in all[own].iter_mut().zip(points) {
            let force = grain.force.held(MOST_EDGE.times(64));
            let stride = blend(grain.stride, stage.carried, force, gain * grain.lightness);
            let sum = Lean(from_fn(|at| grain.sum.0[at].wrapping_add(stride.0[at]))).held(MOST_OFFSET);
            (grain.stride, grain.sum) = (sum - grain.sum, sum);
            if point.is_seated {
                strikes.add(point.unknown, point.mass, grain.velocity(player.cell, clock));
            }
        }
    }

    pub(super) fn tally_stages(&self, at: usize, ropes: &mut Ropes, clock: &Clock) {
        let player = &self.list[at];
        for (grain, point) in
            self.grains[player.points.clone()].iter().zip(&self.points[player.points.clone()])
        {
            point.tally(ropes, || grain.velocity(player.cell, clock) * clock.force(point.mass));
        }
    }
}
