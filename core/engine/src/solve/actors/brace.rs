//! Holds the orientation of a soft body's particle, which is the mean turn of the tetrahedra round it.
//!
//! With g the gradients of that mean, turned as the target holds them, the material is turned by θ = Σ g×x/2. Three rows
//! on θ leave it free to stretch and to shear. They are taken times a cell, and so are speeds.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::math::lean::Lean;
use tautline_base::sort::sort_by_unique_key;

use super::Actors;
use crate::model::actor::{Actor, Anatomy, shifted};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::{Assembly, FIXED, Graph, Seats, Solution};
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::solve::ropes::Ropes;
use crate::solve::tie::Role;
use crate::tolerances::{HOOK_TURN_RATE, PATH_SOFTNESS, RECOVERY};
use crate::{Fx, Vec3, Wide};

/// A tie that holds a particle's orientation.
pub(super) struct Bracer {
    knot: usize,
    tie: usize,
    /// What feels it is in its actor's rig, even where something else drives the particle and its tie joins nothing.
    pub felt: NodeIndex,
}

struct Brace {
    arms: Range<usize>,
    /// In metres.
    cell: Fx,
    /// The target's node, and the same if that feels it.
    target: NodeIndex,
    felt: NodeIndex,
    /// How fast it seeks to turn against the target.
    closing: Vec3,
    /// For each axis, its row among the parts, and that row's miss.
    rows: [(Range<usize>, Fx); 3],
    stiffness: i64,
    impulses: [Wide; 3],
}

#[derive(Default)]
pub(super) struct Braces {
    list: Vec<Brace>,
    /// Points, each with its g/2.
    arms: Vec<(usize, Vec3)>,
    parts: Vec<(u32, Lean)>,
    terms: Vec<(u32, [Fx; 3])>,
}

impl Braces {
    pub fn points(&self) -> impl Iterator<Item = usize> {
        self.arms.iter().map(|arm| arm.0)
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.arms.clear();
        self.parts.clear();
    }
}

impl Actors {
    pub(super) fn list_bracers(&mut self, ropes: &Ropes) {
        self.bracers.clear();
        let ties = ropes.ties.iter().enumerate().filter(|(_, tie)| tie.turn.is_some());
        self.bracers.extend(ties.map(|(at, tie)| Bracer {
            knot: tie.node.among(ropes.first_knot),
            tie: at,
            felt: if tie.role == Role::Drives { WORLD } else { tie.anchor.node() },
        }));
        sort_by_unique_key(&mut self.bracers, |bracer| (bracer.knot, bracer.tie));
    }

    /// Only a soft body needs braces.
    pub(super) fn bracers_of(&self, actor: &Actor, knots: Range<usize>) -> Range<usize> {
        let before = |knot| self.bracers.partition_point(|bracer| bracer.knot < knot);
        if matches!(actor.form.anatomy, Anatomy::Soft(_)) {
            before(knots.start)..before(knots.end)
        } else {
            0..0
        }
    }

    pub(super) fn list_braces(
        &mut self,
        at: usize,
        actor: &Actor,
        nodes: &[Node],
        ropes: &Ropes,
        clock: &Clock,
    ) {
        let (player, Braces { list, arms, parts, terms }) = (&mut self.list[at], &mut self.braces);
        let Anatomy::Soft(flesh) = &actor.form.anatomy else { return };
        let (first_brace, cell) = (list.len(), shifted(Vec3::X, actor.form.cell.exponent).x);
        for &Bracer { knot, tie, .. } in &self.bracers[player.bracers.clone()] {
            let tie = &ropes.ties[tie];
            let Some(turn) = tie.turn else { continue };
            let (particle, first, mut error) = (ropes.knots[knot].particle, arms.len(), Vec3::ZERO);
            terms.clear();
            terms.extend(
                flesh.stencil(particle as u32).map(|(corner, gradient)| (corner, gradient.to_array())),
            );
            terms.sort_unstable();
            for same in terms.chunk_by(|a, b| a.0 == b.0) {
                let gradient: Vec3 = same.iter().map(|term| Vec3::from(term.1)).sum();
                let arm = nodes[tie.anchor.node()].rotation * turn * gradient.map(Fx::half);
                error += arm.cross(actor.positions[same[0].0 as usize] - actor.positions[particle]);
                arms.push((player.points.start + same[0].0 as usize, arm));
            }
            let rows = [(); 3].map(|()| {
                let start = parts.len();
                parts.resize(start + arms.len() - first + 1, (FIXED, Lean::default()));
                (start..parts.len(), Fx::ZERO)
            });
            list.push(Brace {
                arms: first..arms.len(),
                cell,
                target: tie.anchor.node(),
                felt: if tie.role == Role::Drives { WORLD } else { tie.anchor.node() },
                closing: (clock.covering(-error) * RECOVERY).at_most(HOOK_TURN_RATE * cell),
                rows,
                stiffness: 0,
                impulses: [Wide::ZERO; 3],
            });
        }
        player.braces = first_brace..list.len();
    }

    pub(super) fn couple_braces(&self, at: usize, graph: &mut Graph, nodes: &[Node]) {
        for brace in &self.braces.list[self.list[at].braces.clone()] {
            let arms = &self.braces.arms[brace.arms.clone()];
            let target = if nodes[brace.felt].is_movable() { graph.vertex_of(brace.felt) } else { FIXED };
            for (rank, &(point, _)) in arms.iter().enumerate() {
                let own = self.points[point].vertex;
                graph.couple([own, target], 3);
                arms[..rank].iter().for_each(|&(other, _)| graph.couple([own, self.points[other].vertex], 0));
            }
        }
    }

    pub(super) fn seat_braces(&mut self, at: usize, seats: &Seats, nodes: &[Node]) {
        let (player, Braces { list, arms, parts, .. }) = (&self.list[at], &mut self.braces);
        for brace in &mut list[player.braces.clone()] {
            let (arms, target, mut bits) = (&arms[brace.arms.clone()], &nodes[brace.target], 0);
            let turning: Vec3 = arms.iter().map(|&(point, arm)| arm.cross(self.points[point].free)).sum();
            let miss = brace.closing + target.velocity.angular * brace.cell - turning;
            let (unknown, turns) =
                if nodes[brace.felt].is_movable() { seats.of_node(brace.felt) } else { (FIXED, false) };
            for ((row, own), axis) in brace.rows.iter_mut().zip(Vec3::AXES) {
                let of_points =
                    arms.iter().map(|&(point, arm)| (self.points[point].unknown, axis.cross(arm)));
                let spin = if turns {
                    (unknown + 1, target.turn.transpose_mul(axis * -brace.cell))
                } else {
                    (FIXED, Vec3::ZERO)
                };
                for (part, (unknown, vector)) in parts[row.clone()].iter_mut().zip(of_points.chain([spin])) {
                    (*part, bits) = ((unknown, vector.into()), bits | Lean::from(vector).any_bits());
                }
                *own = axis.dot(miss);
            }
            brace.stiffness =
                seats.unit.hardness(player.rig_mass.max(player.burden).scaled(-PATH_SOFTNESS), bits);
        }
    }

    pub(super) fn add_braces(&self, at: usize, assembly: &mut Assembly) {
        for brace in &self.braces.list[self.list[at].braces.clone()] {
            for (row, miss) in &brace.rows {
                assembly.add_row(&self.braces.parts[row.clone()], brace.stiffness, *miss);
            }
        }
    }

    pub(super) fn review_braces(&mut self, at: usize, solution: &Solution) {
        for brace in &mut self.braces.list[self.list[at].braces.clone()] {
            let shortfalls =
                brace.rows.clone().map(|(row, miss)| solution.of_row(&self.braces.parts[row], miss));
            brace.impulses = shortfalls.map(|shortfall| shortfall.impulse(brace.stiffness, solution.unit));
        }
    }

    pub(super) fn tally_braces(&self, at: usize, ropes: &mut Ropes, clock: &Clock) {
        for brace in &self.braces.list[self.list[at].braces.clone()] {
            let torque = Vec3::from(brace.impulses.map(|impulse| clock.force(impulse)));
            for &(point, arm) in &self.braces.arms[brace.arms.clone()] {
                self.points[point].tally(ropes, || torque.cross(arm));
            }
        }
    }
}
