//! One row as the primal form sees it: a spring while it is free, and a known impulse while it is on a bound.

use tautline_base::math::lean::Lean;
use tautline_base::math::raw::narrow;

use super::assembly::{Assembly, Solution, bounded, coarse, pull, times};
use super::cholesky::{SPEED_BITS, dot};
use super::latch::Latch;
use super::unit::Unit;
use crate::solve::direct::row::{Row, Status};
use crate::solve::node::{Node, WORLD};
use crate::{Fx, Vec3, Wide};

/// An unknown that a link acts on.
#[derive(Clone, Copy, Default)]
pub(super) struct Slot {
    pub unknown: u32,
    /// Which of the link's nodes it belongs to.
    pub side: u8,
    pub is_spin: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Term {
    /// For each slot, with 32 fractional bits. A spin is in units in which a body's inertia is its mass.
    parts: [[i64; 3]; 4],
    stiffness: i64,
    /// By how much it falls short of its target with no impulse.
    miss: Fx,
    target: Fx,
    pub is_idle: bool,
    pub is_bounded: bool,
    pub latch: Latch,
    /// The stiffness with which it is to give up its bounds.
    pub drag: Option<i64>,
}

impl Term {
    /// It starts on the bound that its row ended on.
    #[inline(always)]
    pub fn write(&mut self, row: &Row, slots: &[Slot], nodes: &[Node], unit: Unit) {
        (self.is_idle, self.latch) = (row.is_idle(), Latch::new(Status::of(row)));
        self.drag = None;
        self.is_bounded = !self.is_idle && row.bounds != Row::UNBOUNDED;
        if self.is_idle {
            return;
        }
        let (mut bits, mut miss) = (0, i128::from(row.target.to_bits()) << 32);
        for side in (0..2).filter(|&side| row.nodes[side] != WORLD) {
            let (jacobian, velocity) = (&row.jacobian[side], &nodes[row.nodes[side]].velocity);
            miss = miss.wrapping_sub(dot(&Lean::from(jacobian.linear).0, &Lean::from(velocity.linear).0));
            if jacobian.angular != Vec3::ZERO {
                miss =
                    miss.wrapping_sub(dot(&Lean::from(jacobian.angular).0, &Lean::from(velocity.angular).0));
            }
        }
        for (parts, slot) in self.parts.iter_mut().zip(slots) {
            let (jacobian, node) =
                (&row.jacobian[usize::from(slot.side % 2)], row.nodes[usize::from(slot.side % 2)]);
            let vector =
                if slot.is_spin { nodes[node].turn.transpose_mul(jacobian.angular) } else { jacobian.linear };
            *parts = Lean::from(vector).0;
            bits |= Lean(*parts).any_bits();
        }
        (self.miss, self.target) = (bounded(Fx::from_products(miss)), row.target);
        self.stiffness = unit.stiffness(row.compliance, bits);
    }

    #[inline(always)]
    fn miss(&self) -> Fx {
        bounded(self.latch.miss(self.miss, self.target))
    }

    /// Makes it, from the next turn on, a drag that gives an impulse where it falls as short as it does now.
    pub fn become_drag(&mut self, impulse: Wide, solution: &Solution, slots: &[Slot]) {
        let slowness = coarse(self.shortfall(solution, slots)).abs().positive_recip();
        self.drag = Some(solution.unit.hardness(impulse.abs() * slowness, 0).min(self.stiffness));
    }

    #[inline(always)]
    pub fn turn(&mut self) {
        self.latch.turn();
        if let Some(drag) = self.drag.take() {
            (self.stiffness, self.is_bounded, self.latch) = (drag, false, Latch::acting(true));
        }
    }

    /// The same row less a multiple of another, with this compliance.
    pub fn less(&self, other: &Self, (share, compliance): (Fx, Wide), slots: &[Slot], unit: Unit) -> Self {
        let (mut term, mut bits) = (*self, 0);
        for (part, &other) in
            term.parts[..slots.len()].as_flattened_mut().iter_mut().zip(other.parts.as_flattened())
        {
            *part = (Fx::from_bits(*part) - Fx::from_bits(other) * share).to_bits();
            bits |= part.unsigned_abs();
        }
        let miss = bounded(self.miss() - other.miss() * share);
        Self { miss, target: Fx::ZERO, stiffness: unit.stiffness(compliance, bits), ..term }
    }

    /// Adds it to a system as its status has it, or with a `SIGN` of −1 takes exactly that out again.
    #[inline(always)]
    pub fn add_to<const SIGN: i64>(&self, assembly: &mut Assembly, slots: &[Slot], row: &Row) {
        match self.latch.status().bound(row) {
            _ if self.is_idle => {}
            None => self.add_spring::<SIGN>(assembly, slots),
            Some(impulse) if impulse == Wide::ZERO => {}
            Some(impulse) => {
                for (&[x, y, z], slot) in self.parts.iter().zip(slots) {
                    assembly.add_impulse(slot.unknown, [x, y, z, 0], impulse, SIGN);
                }
            }
        }
    }

    #[inline(always)]
    fn add_spring<const SIGN: i64>(&self, assembly: &mut Assembly, slots: &[Slot]) {
        let (equations, miss) = (&mut *assembly.equations, self.miss());
        for (at, (slot, parts)) in slots.iter().zip(&self.parts).enumerate() {
            let (own, mut forces) = (&mut equations.unknowns[slot.unknown as usize], [0; 3]);
            for row in (0..3).filter(|&row| parts[row] != 0) {
                forces[row] = times(self.stiffness, parts[row]);
                own.impulse[row] = own.impulse[row].wrapping_add(pull(SIGN * forces[row], miss));
                for (entry, &part) in own.diagonal[row].iter_mut().zip(&parts[..=row]) {
                    *entry = entry.wrapping_add(SIGN * times(forces[row], part));
                }
            }
            for (earlier, parts) in slots.iter().zip(&self.parts[..at]) {
                let block = &mut equations.blocks[assembly.pattern.entry(earlier.unknown, slot.unknown)];
                for row in (0..3).filter(|&row| forces[row] != 0) {
                    for (entry, &part) in block[row].iter_mut().zip(parts) {
                        *entry = entry.wrapping_add(SIGN * times(forces[row], part));
                    }
                }
            }
        }
    }

    /// By how much it falls short of its target in a solution, with [`SPEED_BITS`].
    #[inline(always)]
    pub fn shortfall(&self, solution: &Solution, slots: &[Slot]) -> i64 {
        let mut left = i128::from(self.miss().to_bits()) << SPEED_BITS;
        for (parts, slot) in self.parts.iter().zip(slots) {
            left = left.wrapping_sub(dot(parts, &solution.speeds[slot.unknown as usize][..3]));
        }
        narrow(left >> 32)
    }

    /// Gives its row the impulse of a solution.
    #[inline(always)]
    pub fn read(&self, solution: &Solution, slots: &[Slot], row: &mut Row) {
        row.impulse = match self.latch.status().bound(row) {
            _ if self.is_idle => Wide::ZERO,
            Some(bound) => bound,
            None => self.impulse(solution, slots),
        };
    }

    /// The impulse of its spring in a solution.
    #[inline(always)]
    pub fn impulse(&self, solution: &Solution, slots: &[Slot]) -> Wide {
        solution.unit.impulse(self.stiffness, self.shortfall(solution, slots))
    }
}
