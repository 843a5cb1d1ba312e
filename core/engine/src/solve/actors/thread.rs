//! A loaded cloth's threads. Each is a strut that only pulls, with a stiffness across it, as a wire's edge is.
//!
//! A thread that does not act resists compression a little, and no more, or a mesh of triangles could not drape.
//!
//! A mesh has more threads than it needs to keep its shape, so small errors in what they seek stress it. A thread is
//! therefore only as hard as its own tension needs. The stiffness across it resists only what differs from the mean
//! turning of the loaded threads, so a load's swing is not damped.

use core::ops::Range;

use tautline_base::math::unsaturated::{LeanScalar, LeanVector};

use super::mesh::Point;
use super::{Actors, Player};
use crate::model::actor::{MOST_EDGE, shifted};
use crate::solve::clock::Clock;
use crate::solve::direct::Status;
use crate::solve::direct::primal::{Assembly, Latch, Solution, Stance, Strut, Verdict};
use crate::solve::ropes::Ropes;
use crate::solve::softness::{CARRIED, PER_BETA};
use crate::solve::wire::{arc_for, slowness_of};
use crate::tolerances::{
    ARC_MISFIT, CHAIN_RECOVERY_RATE, FOLLOWED_TURN, PATH_SOFTNESS, ROPE_STIFFNESS, STRAIN_RATE, THREAD_PLAY,
    THREAD_STRAIN, WIRE_PIVOT_SLOP,
};
use crate::{Fx, Mat3, Vec3, Wide};

/// What a thread's springs are sized by.
#[derive(Clone, Copy, Default)]
struct Sizing {
    arc: Fx,
    /// Its stiffness along it and across it, as masses.
    hardness: Wide,
    stiffening: Wide,
}

#[derive(Clone, Default)]
pub(super) struct Thread {
    pub points: [u32; 2],
    rest: Fx,
    /// The mass of its lighter end.
    mass: Wide,
    /// Its stiffness as a mass: against compression, by its cloth's compliance, and at the least.
    softness: Wide,
    spring: Option<Wide>,
    least: Wide,
    /// The same for each unit of its impulse.
    hardening: Fx,
    pub strut: Strut,
    length: Fx,
    /// From its first point to its second, in cells.
    lever: Vec3,
    slowness: Fx,
    /// How fast it seeks to slacken while it acts, and while it does not.
    closing: Fx,
    spreading: Fx,
    /// The velocity of its second point against its first that its pull does not resist.
    drift: Vec3,
    /// In the last solve, and in the next.
    used: Sizing,
    due: Sizing,
    /// How fast it slackens with no impulse.
    slackening: Fx,
    stance: Stance,
    /// Its last known impulse, and the last solve's, which may be a push.
    pub pull: Wide,
    impulse: Wide,
}

/// A cloth's stiffnesses as masses: of a thread of unit breadth if it is compliant, and against compression for each share of
/// a particle and for each half cell⁻².
#[derive(Clone, Copy, Default)]
pub(super) struct Springs {
    pub spring: Option<Wide>,
    pub crumpling: Wide,
    pub buckling: Wide,
    /// The impulse of what hangs on one thread of a curtain.
    pub column: Wide,
}

impl Thread {
    /// Its tension in the last substep, or less than none if it pushed.
    pub fn memory(&self, clock: &Clock) -> Fx {
        if self.stance == Stance::Released { -Fx::ONE } else { self.pull.times(clock.rate).to_fx() }
    }

    #[inline(always)]
    fn ends<'a>(&self, points: &'a [Point]) -> [&'a Point; 2] {
        [&points[self.points[0] as usize], &points[self.points[1] as usize]]
    }

    fn target(&self) -> Fx {
        self.closing + self.used.arc
    }

    fn miss(&self) -> Fx {
        self.strut.latch.miss(self.target() - self.slackening, self.target())
    }

    fn harden(&mut self, most: Wide) {
        if self.spring.is_none() {
            self.due.hardness = self.due.hardness.max(self.pull * self.hardening).min(most);
        }
    }
}

/// The spin, in m/s for each cell, that is nearest to the motion of threads when each counts by its stiffening.
fn mean_turning(threads: &[Thread], points: &[Point]) -> Vec3 {
    let loaded = || threads.iter().filter(|thread| thread.due.stiffening > thread.mass.scaled(-6));
    let all: Wide = loaded().map(|thread| thread.due.stiffening).sum();
    if all == Wide::ZERO {
        return Vec3::ZERO;
    }
    let (mut moments, mut momentum) = (Mat3::ZERO, Vec3::ZERO);
    for thread in loaded() {
        let ([from, to], lever) = (thread.ends(points), thread.lever);
        let weighted = lever.lean_mul(thread.due.stiffening.share_of(all));
        momentum += weighted.lean_cross(to.start - from.start);
        moments
            .columns
            .iter_mut()
            .zip(lever.to_array())
            .for_each(|(sum, part)| *sum += weighted.lean_mul(part));
    }
    // Threads that all run one way say nothing of a spin about that.
    let trace = moments.columns[0].x + moments.columns[1].y + moments.columns[2].z;
    let inertia = [0, 1, 2].map(|axis| Vec3::AXES[axis] * (trace + trace.over(1024)) - moments.columns[axis]);
    Mat3 { columns: inertia }.inverse().map_or(Vec3::ZERO, |inverse| inverse * momentum)
}

impl Player {
    pub(super) fn has_struts(&self) -> bool {
        self.staged.is_none() && !self.threads.is_empty()
    }

    /// Its threads, while those are struts.
    pub(super) fn struts(&self) -> Range<usize> {
        if self.has_struts() { self.threads.clone() } else { 0..0 }
    }

    fn greatest_hardness(&self) -> Wide {
        self.rig_mass.scaled(-PATH_SOFTNESS)
    }
}

impl Actors {
    /// Lists a cloth's threads anew, with the `tensions` that they are remembered by.
    pub(super) fn list_threads(&mut self, at: usize, tensions: &[Fx], clock: &Clock) {
        let player = &mut self.list[at];
        let Springs { spring, crumpling, buckling, column } = player.weaving.springs;
        // Its own weight may stretch a thread ten times as far as a load does.
        let (slight, hardening) = (column.over(10), Fx::ONE / (THREAD_STRAIN * ROPE_STIFFNESS));
        let first = self.threads.len();
        self.threads.extend(self.fibres[player.fibres.clone()].iter().enumerate().map(|(at, own)| {
            let tension = tensions.get(at).copied().unwrap_or_default();
            let [from, to] = own.points.map(|point| self.points[point as usize].mass);
            let rest = shifted(Vec3::X * own.rest, player.cell.exponent).x;
            let (hardening, spring) =
                (hardening * rest.positive_recip(), spring.map(|spring| spring * own.breadth));
            let softness = crumpling * own.share + buckling * Fx::from_bits(own.inverse);
            Thread {
                points: own.points,
                rest,
                mass: from.min(to),
                softness: spring.map_or(softness, |spring| spring.min(softness)),
                spring,
                least: slight * hardening,
                hardening,
                stance: if tension < Fx::ZERO { Stance::Released } else { Stance::Open },
                pull: Wide::from(tension.max(Fx::ZERO)) * clock.h,
                ..Thread::default()
            }
        }));
        player.threads = first..self.threads.len();
    }

    /// Sets what a cloth's threads seek in a substep.
    pub(super) fn aim_threads(&mut self, at: usize, clock: &Clock) {
        let player = &mut self.list[at];
        player.is_aimed = true;
        let (threads, most) = (&mut self.threads[player.threads.clone()], player.greatest_hardness());
        let (rate, mut greatest) = (clock.stable_rate(ROPE_STIFFNESS), Wide::ZERO);
        for thread in threads.iter_mut() {
            let [from, to] = thread.points;
            let lever = self.grains[to as usize].position - self.grains[from as usize].position;
            let offset = shifted(lever.into(), player.cell.exponent);
            thread.lever = lever.held(MOST_EDGE).into();
            thread.strut.direction = offset.normalized().unwrap_or(Vec3::Y);
            thread.length = offset.dot(thread.strut.direction);
            thread.slowness = slowness_of(thread.length.max(thread.rest), clock);
            thread.due =
                Sizing { arc: Fx::ZERO, hardness: thread.least, stiffening: thread.pull * thread.slowness };
            thread.stance.end_substep();
            greatest = greatest.max(thread.pull);
        }
        player.burden = clock.weighing(greatest);
        let turning = mean_turning(threads, &self.points);
        for thread in threads {
            let ([from, to], direction) = (thread.ends(&self.points), thread.strut.direction);
            let (own, stretch) = (to.start - from.start, thread.length - thread.rest);
            thread.drift = turning.cross(thread.lever);
            let parting = match thread.due.stiffening > thread.mass.scaled(-6) {
                true => {
                    thread.drift.lerp(own, thread.mass.share_of(thread.mass + thread.due.stiffening.times(2)))
                }
                false => own,
            };
            thread.due.arc = arc_for(parting, direction, thread.slowness);
            thread.spreading = stretch.min(Fx::ZERO).times(clock.rate);
            thread.closing = stretch.times(clock.rate);
            match thread.spring.filter(|&spring| spring < most) {
                // A cloth whose bounce substeps can follow is stepped as such a spring is.
                Some(spring) if stretch > Fx::ZERO && spring <= player.rig_mass * FOLLOWED_TURN => {
                    thread.closing =
                        thread.closing * PER_BETA + (thread.due.arc - own.dot(direction)) * CARRIED;
                    thread.due.hardness = spring * PER_BETA.positive_recip();
                }
                Some(spring) => thread.due.hardness = spring,
                None => {
                    // Within its play it keeps nearly the length that it has, so one that wrongly acts does little work.
                    let play = thread.rest.lean_mul(THREAD_PLAY);
                    // Threads that are nearly in line lever what hangs on them, and would shoot it off as a bow does.
                    let gently = thread.rest.lean_mul(STRAIN_RATE) + stretch * CHAIN_RECOVERY_RATE;
                    thread.closing = (stretch.max(-play) * rate).min(gently.max(Fx::ZERO))
                        + (stretch + play).min(Fx::ZERO).times(clock.rate);
                    thread.due.hardness = thread.spring.map_or(thread.least, |_| most);
                    thread.harden(most);
                }
            }
        }
    }

    pub(super) fn seat_threads(&mut self, at: usize) {
        for thread in &mut self.threads[self.list[at].struts()] {
            let ([from, to], direction) = (thread.ends(&self.points), thread.strut.direction);
            (thread.strut.ends, thread.slackening) =
                ([from.unknown, to.unknown], direction.lean_dot(from.free - to.free));
            let is_foreseen = || {
                thread.closing + thread.due.arc - direction.lean_dot(from.start - to.start) > -WIRE_PIVOT_SLOP
            };
            thread.strut.latch = thread.stance.guess(thread.pull > Wide::ZERO, is_foreseen);
        }
    }

    pub(super) fn add_threads(&mut self, at: usize, assembly: &mut Assembly) {
        for thread in &mut self.threads[self.list[at].struts()] {
            let [from, to] = thread.ends(&self.points);
            thread.strut.latch.turn();
            thread.used = thread.due;
            let mut across = (0, Vec3::ZERO);
            if thread.used.stiffening > thread.mass.scaled(-6) {
                across =
                    (assembly.unit.hardness(thread.used.stiffening, 0), to.free - from.free - thread.drift);
            } else {
                thread.used.stiffening = Wide::ZERO;
            }
            let (hardness, miss) = match thread.strut.latch.is_free() {
                true => (thread.used.hardness, thread.miss()),
                false => (thread.softness, thread.spreading - thread.slackening),
            };
            thread.strut.stiffness = assembly.unit.hardness(hardness, 0);
            assembly.add_strut(&Strut { latch: Latch::acting(true), ..thread.strut }, miss, across);
        }
    }

    pub(super) fn review_threads(&mut self, at: usize, solution: &Solution, releases: u8) -> Verdict {
        let (player, mut verdict) = (&self.list[at], Verdict::default());
        let (most, most_push) = (player.greatest_hardness(), player.mass * player.leeway.over(4));
        for thread in &mut self.threads[player.struts()] {
            let (latch, shortfall) = (thread.strut.latch, solution.of_strut(&thread.strut, thread.miss()));
            let due = latch.due_one_way(shortfall.speed());
            let spread = thread.spreading - thread.slackening - thread.miss();
            thread.impulse = shortfall
                .plus(if latch.is_free() {
                    Fx::ZERO
                } else {
                    spread.max(-Fx::from_int(4096)).min(Fx::from_int(4096))
                })
                .impulse(thread.strut.stiffness, solution.unit);
            thread.pull = if latch.is_free() { thread.impulse.max(Wide::ZERO) } else { Wide::ZERO };
            verdict.is_wrong |= match (latch.status(), due) {
                (Status::AtLeast, Status::Free) => shortfall.speed() > player.leeway,
                (Status::Free, Status::AtLeast) => -thread.impulse > most_push,
                _ => false,
            };
            verdict.can_move |= thread.strut.latch.choose(due, thread.target() < Fx::ZERO, releases);
            thread.stance = Stance::after(latch, due);
            if thread.pull == Wide::ZERO {
                continue;
            }
            // Neither stiffness ever drops, or two solves could undo each other for ever.
            let ([from, to], stiffening) = (thread.ends(&self.points), thread.pull * thread.slowness);
            thread.due.stiffening = thread.due.stiffening.max(stiffening);
            thread.harden(most);
            verdict.is_rough |= stiffening > thread.used.stiffening.times(2) + thread.mass
                || thread.due.hardness > thread.used.hardness.times(2)
                    && shortfall.speed() > player.leeway.max(thread.rest * STRAIN_RATE);
            // Too great an arc is a pull from nowhere.
            if thread.used.arc > ARC_MISFIT.over(16) {
                let arc = arc_for(to.solved - from.solved, thread.strut.direction, thread.slowness);
                thread.due.arc = thread.used.arc.min(arc);
                verdict.is_rough |= thread.used.arc - arc > player.leeway && stiffening > thread.mass;
            }
        }
        verdict
    }

    pub(super) fn tally_threads(&self, at: usize, ropes: &mut Ropes, clock: &Clock) {
        for thread in &self.threads[self.list[at].struts()] {
            let ([from, to], direction) = (thread.ends(&self.points), thread.strut.direction);
            let force = || {
                let turning = (to.solved - from.solved - thread.drift) * clock.force(thread.used.stiffening);
                direction * (clock.force(thread.impulse) - direction.dot(turning)) + turning
            };
            from.tally(ropes, force);
            to.tally(ropes, || -force());
        }
    }
}
