//! The rows of a rig in the primal form: its ties, joints, rods and contacts between bodies.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use super::assembly::{Assembly, Solution, coarse};
use super::graph::{FIXED, Seats};
use super::latch::Verdict;
use super::term::{Slot, Term};
use super::unit::Unit;
use crate::solve::direct::row::{Row, Status};
use crate::solve::direct::{SLOP, plan};
use crate::solve::node::Node;
use crate::tolerances::TOUCHING_MISFIT;
use crate::{Fx, Wide};

struct Link {
    /// The velocity of each node that can move, and the spin of each that can turn, by ascending unknown.
    slots: [Slot; 4],
    count: usize,
    /// Among its rig's.
    rows: Range<usize>,
    is_coupled: bool,
    is_bounded: bool,
    is_touching: bool,
}

impl Link {
    #[inline(always)]
    fn slots(&self) -> &[Slot] {
        &self.slots[..self.count.min(4)]
    }
}

#[derive(Default)]
pub(super) struct Terms {
    links: Vec<Link>,
    /// For each row.
    list: Vec<Term>,
}

impl Terms {
    pub fn write<'a>(
        &mut self,
        links: impl Iterator<Item = &'a plan::Link>,
        rows: &[Row],
        seats: &Seats,
        nodes: &[Node],
    ) {
        self.links.clear();
        self.list.resize(self.list.len().max(rows.len()), Term::default());
        let mut end = 0;
        for link in links.filter(|link| link.rows > 0) {
            let (own, ends) = (end..end + link.rows as usize, link.nodes.map(|node| seats.of_node(node)));
            let (mut slots, mut count) = ([Slot::default(); 4], 0);
            // A link from a node to itself moves nothing.
            for side in if ends[0].0 < ends[1].0 { [0, 1] } else { [1, 0] } {
                let (unknown, turns) = ends[usize::from(side)];
                if unknown != FIXED && ends[0].0 != ends[1].0 {
                    slots[count % 4] = Slot { unknown, side, is_spin: false };
                    slots[(count + 1) % 4] = Slot { unknown: unknown + 1, side, is_spin: true };
                    count += 1 + usize::from(turns);
                }
            }
            let mut link = Link {
                slots,
                count,
                rows: own.clone(),
                is_coupled: false,
                is_bounded: false,
                is_touching: link.is_touching,
            };
            for (term, row) in self.list[own.clone()].iter_mut().zip(&rows[own.clone()]) {
                term.write(row, link.slots(), nodes, seats.unit);
                link.is_coupled |= row.coupling != Wide::ZERO;
                link.is_bounded |= term.is_bounded;
            }
            end = own.end;
            self.links.push(link);
        }
    }

    pub fn add_all(&self, assembly: &mut Assembly, rows: &[Row]) {
        self.links.iter().for_each(|link| self.add_link::<1>(link, assembly, rows));
    }

    /// Adds a link's rows to the system, or with a `SIGN` of −1 takes them out.
    #[inline]
    fn add_link<const SIGN: i64>(&self, link: &Link, assembly: &mut Assembly, rows: &[Row]) {
        for at in link.rows.clone() {
            let apart = if link.is_coupled { self.decoupled(link, at, rows, assembly.unit) } else { None };
            let term = apart.as_ref().map_or(&self.list[at], |(term, _)| term);
            term.add_to::<SIGN>(assembly, link.slots(), &rows[at]);
        }
    }

    /// For a free row that is coupled to a free one before it: what is left of it without that one, and the share taken.
    #[inline(never)]
    fn decoupled(&self, link: &Link, at: usize, rows: &[Row], unit: Unit) -> Option<(Term, Fx)> {
        let row = &rows[at];
        if row.coupling == Wide::ZERO || !self.list[at - 1..=at].iter().all(|term| term.latch.is_free()) {
            return None;
        }
        let share = (row.coupling / rows[at - 1].compliance).to_fx();
        let left = (share, (row.compliance - row.coupling * share).max(Wide::ZERO));
        Some((self.list[at].less(&self.list[at - 1], left, link.slots(), unit), share))
    }

    /// Gives the rows the impulses of a solution.
    pub fn read(&self, solution: &Solution, rows: &mut [Row]) {
        self.links.iter().for_each(|link| self.read_link(link, solution, rows));
    }

    #[inline]
    fn read_link(&self, link: &Link, solution: &Solution, rows: &mut [Row]) {
        for at in link.rows.clone() {
            self.list[at].read(solution, link.slots(), &mut rows[at]);
            if link.is_coupled
                && let Some((term, share)) = self.decoupled(link, at, rows, solution.unit)
            {
                let impulse = term.impulse(solution, link.slots());
                rows[at].impulse = impulse;
                rows[at - 1].impulse -= impulse * share;
            }
        }
    }

    /// Finds the status that each row is due.
    pub fn review(&mut self, solution: &Solution, rows: &mut [Row], releases: u8) -> Verdict {
        let mut verdict = Verdict::default();
        for link in self.links.iter().filter(|link| link.is_bounded) {
            // Any other row's status goes by its own impulse alone.
            let is_whole = link.is_touching || link.is_coupled;
            if is_whole {
                self.read_link(link, solution, rows);
            }
            for at in link.rows.clone() {
                if self.list[at].is_bounded {
                    if !is_whole {
                        self.list[at].read(solution, link.slots(), &mut rows[at]);
                    }
                    let ((due, matters), row) = (self.due(link, at, solution, rows), &rows[at]);
                    let (latch, has_gap) =
                        (&mut self.list[at].latch, row.target < Fx::ZERO && row.bounds[1] == Wide::MAX);
                    verdict.is_wrong |= due != latch.status() && matters;
                    let is_capped = [due, latch.status()]
                        .iter()
                        .any(|status| status.bound(row).is_some_and(|bound| bound != Wide::ZERO));
                    verdict.can_move |= if is_capped {
                        latch.choose_capped(due, releases)
                    } else {
                        latch.choose(due, has_gap, releases)
                    };
                    // Friction that is kept on a bound could push the wrong way, which a drag cannot.
                    if is_capped && link.is_touching && due != latch.status() && !latch.will_turn() {
                        let bound = latch.status().bound(row).unwrap_or_default();
                        self.list[at].become_drag(bound, solution, link.slots());
                        verdict.can_move = true;
                    }
                }
            }
        }
        verdict
    }

    /// For a row of a link that has its impulses. Tells too whether its error matters, as all but a contact's slight one does.
    fn due(&self, link: &Link, at: usize, solution: &Solution, rows: &[Row]) -> (Status, bool) {
        let (term, row) = (&self.list[at], &rows[at]);
        let status = term.latch.status();
        let Some(bound) = status.bound(row) else {
            let excess = row.impulse - row.impulse.clamp(row.bounds[0], row.bounds[1]);
            let matters = || {
                !link.is_touching
                    || rows[link.rows.clone()]
                        .iter()
                        .all(|other| excess.abs() > other.impulse.abs().scaled(-6))
            };
            return match excess.cmp(&Wide::ZERO) {
                Ordering::Less => (Status::AtLeast, matters()),
                Ordering::Greater => (Status::AtMost, matters()),
                Ordering::Equal => (Status::Free, false),
            };
        };
        let mut given = if bound == Wide::ZERO { bound } else { row.compliance * bound };
        if let Some(second) = (at..link.rows.end).take(2).find(|&at| rows[at].coupling != Wide::ZERO) {
            given += rows[second].coupling * rows[2 * second - 1 - at].impulse;
        }
        let miss = coarse(term.shortfall(solution, link.slots())) - given.to_fx();
        let inwards = if status == Status::AtLeast { miss } else { -miss };
        let is_alone = || rows[link.rows.clone()].iter().all(|other| other.impulse == Wide::ZERO);
        let is_freed = inwards > SLOP.to_fx() && row.bounds[0] < row.bounds[1];
        (
            if is_freed { Status::Free } else { status },
            !link.is_touching || inwards > TOUCHING_MISFIT || is_alone(),
        )
    }

    /// Brings the impulses of a solve that was cut short within their bounds. Contacts that wrongly held each other have
    /// any size, and later solves start from them. So together they keep no more than the `momentum` that was given.
    pub fn temper(&self, rows: &mut [Row], momentum: Wide) {
        rows.iter_mut().for_each(|row| row.impulse = row.impulse.clamp(row.bounds[0], row.bounds[1]));
        let contacts =
            || self.links.iter().filter(|link| link.is_touching).flat_map(|link| link.rows.clone());
        let pushes: Wide =
            contacts().filter(|&at| rows[at].bounds == Row::ONE_WAY).map(|at| rows[at].impulse).sum();
        if pushes > momentum {
            let share = momentum / pushes;
            contacts().for_each(|at| rows[at].impulse = rows[at].impulse * share);
        }
    }

    /// Halts all rows but those of motors and friction, whose bounds limit their work.
    pub fn halt(&mut self, assembly: &mut Assembly, rows: &[Row]) {
        for link in &self.links {
            self.add_link::<-1>(link, assembly, rows);
            let own = self.list[link.rows.clone()].iter_mut().zip(&rows[link.rows.clone()]);
            own.filter(|(_, row)| row.bounds[1] - row.bounds[0] == Wide::MAX)
                .for_each(|(term, _)| term.latch.halt());
            self.add_link::<1>(link, assembly, rows);
        }
    }

    /// Gives the rows their next statuses, in a system that holds them.
    pub fn turn(&mut self, assembly: &mut Assembly, rows: &[Row]) {
        for link in self.links.iter().filter(|link| link.is_bounded) {
            let own = self.list[link.rows.clone()].iter_mut().zip(&rows[link.rows.clone()]);
            let mut turning = own.filter(|(term, _)| term.latch.will_turn() || term.drag.is_some());
            if !link.is_coupled {
                for (term, row) in turning {
                    term.add_to::<-1>(assembly, link.slots(), row);
                    term.turn();
                    term.add_to::<1>(assembly, link.slots(), row);
                }
            } else if turning.next().is_some() {
                self.add_link::<-1>(link, assembly, rows);
                self.list[link.rows.clone()].iter_mut().for_each(Term::turn);
                self.add_link::<1>(link, assembly, rows);
            }
        }
    }
}
