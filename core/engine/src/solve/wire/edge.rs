//! A wire's edges, and its legs: the runs of edges from one stop to the next.
//!
//! An edge from a to b, with direction d and last known impulse Λ, is a strut with a stiffness across it:
//!
//! ```text
//! d·(ẋ_a − ẋ_b) + σ_b − σ_a ≥ closing + arc                      its length
//! e·(ẋ_b − ẋ_a) − length/(Λ·h)·λ = e·drift,   for two e ⊥ d      the turning of its pull
//! ```
//!
//! The second steps the pull's direction implicitly, so that light points lie still under any load.
//! It resists only what differs from the leg's own drift, so a swing is not damped. The first is
//! linear, and would let a snatch pull a slack leg past straight. The leg's backstop prevents that.

use core::ops::Range;

use super::{Flow, Point, Wire, Wires};
use crate::solve::clock::Clock;
use crate::solve::direct::Status;
use crate::solve::direct::primal::Stance;
use crate::solve::direct::primal::{Assembly, Latch, Shortfall, Solution, Strut, Unit, Verdict};
use crate::solve::path::{arc_share, snatch_rate};
use crate::tolerances::{ARC_MISFIT, PATH_SOFTNESS, STRING_SURPRISE, WHIP_TURN, WIRE_PIVOT_SLOP};
use crate::{Fx, Vec3, Wide};

/// What an edge's springs are sized by.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizing {
    pub arc: Fx,
    /// Its sideways stiffness, as a mass.
    pub stiffening: Wide,
    /// The backstop's share of its pull.
    pub leg_pull: Wide,
}

pub(super) struct Edge {
    pub points: [u32; 2],
    pub leg: usize,
    pub strut: Strut,
    pub rest: Fx,
    pub length: Fx,
    /// h / length, in s/m.
    pub slowness: Fx,
    /// Its stiffness along it, as a mass.
    pub hardness: Wide,
    /// The most that it can pull, if it ends at a winch that slips.
    pub grip: Option<Wide>,
    /// Whether it is of a cable, and so pushes too.
    pub is_rigid: bool,
    pub closing: Fx,
    /// The velocity of its second point against its first that its pull does not resist.
    pub drift: Vec3,
    /// More of that, from its own motion, for as long as its stiffening stays below the second.
    pub kept: (Vec3, Wide),
    /// How fast it seeks to lengthen, if it has collapsed on something.
    pub spreading: Option<Fx>,
    /// In the last solve, and in the next.
    pub used: Sizing,
    pub due: Sizing,
    /// How fast it slackens with no impulse.
    slackening: Fx,
    /// The last solve's. That may be a push.
    pub impulse: Wide,
    /// How much faster it could have lengthened, if it was slack, or how much too fast it did.
    room: Fx,
    overrun: Fx,
    /// How fast its winch slipped in that.
    pub slip: Fx,
}

pub(super) struct Leg {
    pub points: [u32; 2],
    pub edges: Range<usize>,
    pub strut: Strut,
    pub rest: Fx,
    pub slack: Fx,
    /// Whether both its ends are stops.
    pub is_held: bool,
    pub has_backstop: bool,
    /// Whether that is in the matrix, which it closes a ring in, and whether it is taken to act.
    pub is_braced: bool,
    pub acts: bool,
    pub target: Fx,
    miss: Fx,
    pub impulse: Wide,
    /// The share of its stretch that it can shed only by drawing its ends together.
    pub drawn: Fx,
}

/// h over a length, in s/m.
#[inline(always)]
pub(in crate::solve) fn slowness_of(length: Fx, clock: &Clock) -> Fx {
    length.times(clock.rate).positive_recip()
}

/// The allowance for two points' passing each other, which can be no more than half the length between them.
#[inline]
pub(in crate::solve) fn arc_for(parting: Vec3, direction: Vec3, slowness: Fx) -> Fx {
    let outward = parting.dot(direction);
    let twice = (parting.length_squared() - Wide::product(outward, outward)).to_fx() * slowness;
    match twice * slowness {
        turn_squared if turn_squared <= crate::fx!(0.75) => twice * arc_share(turn_squared),
        _ => slowness.positive_recip().half(),
    }
}

/// How fast the rope between two points slackens.
#[inline(always)]
pub(super) fn slackening([from, to]: [&Flow; 2], direction: Vec3) -> Fx {
    direction.dot(from.linear - to.linear) + to.slide - from.slide
}

impl Edge {
    #[inline]
    pub fn new(points: [u32; 2], [from, to]: [&Point; 2], wire: &Wire, clock: &Clock) -> Self {
        let (offset, rest) = (to.position - from.position, (to.along - from.along).max(Fx::ZERO));
        let direction = offset.normalized().unwrap_or(Vec3::Y);
        let length = offset.dot(direction);
        let reels = (0..2).filter(|&end| points[end] == wire.ends[end]).filter_map(|end| wire.reels[end]);
        Self {
            points,
            leg: 0,
            strut: Strut { direction, ..Strut::default() },
            rest,
            length,
            slowness: slowness_of(length.max(rest).max(wire.slop.over(4)), clock),
            hardness: Wide::ZERO,
            grip: reels.filter_map(|reel| reel.grip()).min(),
            is_rigid: wire.rigidity > Wide::ZERO,
            closing: Fx::ZERO,
            drift: Vec3::ZERO,
            kept: Default::default(),
            spreading: None,
            used: Sizing::default(),
            due: Sizing::default(),
            slackening: Fx::ZERO,
            impulse: Wide::ZERO,
            room: Fx::ZERO,
            overrun: Fx::ZERO,
            slip: Fx::ZERO,
        }
    }

    #[inline(always)]
    pub fn direction(&self) -> Vec3 {
        self.strut.direction
    }

    #[inline(always)]
    fn drift(&self) -> Vec3 {
        if self.used.stiffening < self.kept.1 { self.drift + self.kept.0 } else { self.drift }
    }

    #[inline(always)]
    fn target(&self) -> Fx {
        self.closing + self.used.arc
    }

    #[inline(always)]
    fn miss(&self) -> Fx {
        self.strut.latch.miss(self.target() - self.slackening, self.target())
    }

    /// Takes its impulse from a solution, and gives the status that it is due.
    #[inline(always)]
    fn read(&mut self, shortfall: Shortfall, unit: Unit) -> Status {
        let (Strut { latch, stiffness, .. }, status) = (self.strut, self.strut.latch.status());
        self.impulse = if status == Status::Free { shortfall.impulse(stiffness, unit) } else { Wide::ZERO };
        self.room = (-shortfall.speed()).max(Fx::ZERO);
        self.overrun = if status == Status::AtLeast { shortfall.speed() } else { Fx::ZERO };
        let Some(grip) = self.grip else {
            return if self.is_rigid { Status::Free } else { latch.due_one_way(shortfall.speed()) };
        };
        self.slip = Fx::ZERO;
        if status == Status::AtMost || self.impulse >= grip {
            (self.impulse, self.slip) =
                (self.impulse.max(grip), shortfall.speed() - (grip / self.hardness).to_fx());
        }
        latch.due([if self.is_rigid { -Wide::MAX } else { Wide::ZERO }, grip], |more| {
            shortfall.plus(more).impulse(stiffness, unit)
        })
    }

    /// Sizes its sideways stiffness for the next solve, and tells whether the last one's was far too little.
    #[inline(always)]
    fn stiffen(&mut self, [from, to]: [&Point; 2]) -> bool {
        let stiffening = (from.pull + from.leg_pull) * self.slowness;
        // It never drops, or two solves could undo each other for ever.
        (self.due.stiffening, self.due.leg_pull) = (self.due.stiffening.max(stiffening), from.leg_pull);
        let excess = stiffening - self.used.stiffening - self.used.stiffening;
        excess > Wide::ZERO && excess > from.mass.min(to.mass) * STRING_SURPRISE
    }

    /// The same for its arc. Too great an arc is a pull from nowhere, so that grows only where the solution `is_sound`.
    /// Gives by how much the last one was too small, and too great.
    ///
    /// One that would turn too far for any arc, and so stretch by over `most`, is stiffened instead.
    #[inline(always)]
    fn measure_arc(
        &mut self,
        [from, to]: [&Point; 2],
        most: Fx,
        is_sound: bool,
        verdict: &mut Verdict,
    ) -> [Fx; 2] {
        let (parting, least, used) =
            (to.solved.linear - from.solved.linear, ARC_MISFIT.over(4), self.used.arc);
        let acts = from.pull > Wide::ZERO || self.is_rigid;
        if parting.max_norm() * self.slowness <= Fx::ONE.over(if acts { 64 } else { 16 })
            && (used <= least || !acts)
        {
            return [Fx::ZERO; 2];
        }
        let arc = arc_for(parting, self.direction(), self.slowness);
        let (excess, stretching) = (if acts { used - arc } else { Fx::ZERO }, arc - used - self.room);
        if stretching > most.times(4)
            && self.across(parting - self.drift()).max_norm() * self.slowness > WHIP_TURN.half()
        {
            self.due.stiffening =
                self.due.stiffening.max(self.used.stiffening.times(3) + from.mass.min(to.mass));
            (verdict.is_wrong, verdict.can_move) = (true, true);
            return [Fx::ZERO; 2];
        }
        self.due.arc = if is_sound { arc } else { arc.min(used) };
        [stretching, excess - arc.over(16)].map(|error| error.max(Fx::ZERO))
    }
}

impl Leg {
    pub fn new(points: [u32; 2], [from, to]: [&Point; 2], edges: Range<usize>, wire: &Wire) -> Self {
        let (offset, rest) = (to.position - from.position, (to.along - from.along).max(Fx::EPSILON));
        let (direction, is_held) = (offset.normalized().unwrap_or(Vec3::Y), from.is_stop && to.is_stop);
        let slips = (0..2).any(|end| {
            points[end] == wire.ends[end] && wire.reels[end].is_some_and(|reel| reel.grip().is_some())
        });
        let can_part = !from.is_driven || !to.is_driven;
        Self {
            points,
            has_backstop: is_held && can_part && edges.len() > 1 && wire.give.is_none() && !slips,
            edges,
            strut: Strut { direction, ..Strut::default() },
            rest,
            slack: rest - offset.dot(direction),
            is_held,
            is_braced: false,
            acts: false,
            target: Fx::ZERO,
            miss: Fx::ZERO,
            impulse: Wide::ZERO,
            drawn: Fx::ZERO,
        }
    }

    pub fn snatch_rate(&self, [from, to]: [&Point; 2], clock: &Clock) -> Fx {
        let parting = -slackening([&from.start, &to.start], self.strut.direction);
        if self.is_held { snatch_rate(parting, self.slack, self.rest, clock) } else { Fx::ZERO }
    }

    /// Whether it can shed a stretch only by drawing its ends together.
    pub fn is_taut(&self) -> bool {
        self.is_held && self.slack < self.rest.over(64)
    }
}

/// Tightens the slack edges that a jerk would run on through. Each solve would otherwise find only the next of them.
fn pass_on_jerks<'a>(edges: impl Iterator<Item = &'a mut Edge>) {
    let mut jerk = Vec3::ZERO;
    for edge in edges {
        let mut speed = jerk.dot(edge.direction()) - edge.room;
        if speed > WIRE_PIVOT_SLOP && !edge.strut.latch.is_free() {
            edge.strut.latch.choose(Status::Free, false, u8::MAX);
        }
        speed = speed.max(edge.overrun);
        jerk = if speed > Fx::ZERO { edge.direction() * speed } else { Vec3::ZERO };
    }
}

impl Wires {
    /// The whole impulse along an edge.
    #[inline(always)]
    pub(super) fn tension(&self, edge: &Edge) -> Wide {
        let point = self.point(edge.points[0]);
        point.pull + point.leg_pull
    }

    /// Whether an edge bears more than its rope.
    pub(super) fn is_tense(&self, edge: &Edge) -> bool {
        self.tension(edge) > self.wire_of(edge.points[0]).own_pull
    }

    pub(super) fn seat_lengths(&mut self, wire: usize, unit: Unit) {
        let (wire, points) = (&self.list[wire], &self.points);
        let seat = |strut: &mut Strut, [from, to]: [&Point; 2], hardness: Wide| {
            (strut.ends, strut.slides) = ([from.unknown, to.unknown], from.slides || to.slides);
            strut.stiffness = unit.hardness(hardness, 0);
            slackening([&from.free, &to.free], strut.direction)
        };
        for edge in &mut self.edges[wire.edges.clone()] {
            let ends @ [from, to] = edge.points.map(|point| &points[point as usize]);
            edge.slackening = seat(&mut edge.strut, ends, edge.hardness);
            let is_foreseen = || {
                edge.closing + edge.due.arc - slackening([&from.start, &to.start], edge.direction())
                    > -WIRE_PIVOT_SLOP
            };
            edge.strut.latch = match edge.grip {
                Some(grip) if from.pull >= grip => Latch::new(Status::AtMost),
                _ => from.stance.guess(from.pull > Wide::ZERO || edge.is_rigid, is_foreseen),
            };
        }
        for leg in self.legs[wire.legs.clone()].iter_mut().filter(|leg| leg.has_backstop) {
            let ends = leg.points.map(|point| &points[point as usize]);
            leg.miss = leg.target - seat(&mut leg.strut, ends, wire.rig_mass.scaled(-PATH_SOFTNESS));
            leg.strut.latch = Latch::acting(leg.acts);
        }
    }

    pub(super) fn add_lengths(&mut self, wire: usize, assembly: &mut Assembly) {
        let wire = &self.list[wire];
        for edge in &mut self.edges[wire.edges.clone()] {
            let [from, to] = edge.points.map(|point| &self.points[point as usize]);
            edge.strut.latch.turn();
            edge.used = edge.due;
            let mut across = (0, Vec3::ZERO);
            if edge.used.stiffening > from.mass.min(to.mass).scaled(-6) {
                across = (
                    assembly.unit.hardness(edge.used.stiffening, 0),
                    to.free.linear - from.free.linear - edge.drift(),
                );
                if edge.used.leg_pull > Wide::ZERO {
                    // The backstop's share of the pull straightens the leg too.
                    let askew = edge.across(-self.legs[edge.leg].strut.direction);
                    assembly.push_strut(&edge.strut, (askew, Fx::ZERO), edge.used.leg_pull);
                }
            } else {
                (edge.used.stiffening, edge.used.leg_pull) = (Wide::ZERO, Wide::ZERO);
            }
            assembly.add_strut(&edge.strut, edge.miss(), across);
            if let Some((mass, speed)) = edge.spreader([from, to]) {
                let soft = Strut {
                    stiffness: assembly.unit.hardness(mass, 0),
                    latch: Latch::acting(true),
                    ..edge.strut
                };
                assembly.add_strut(&soft, speed - edge.slackening, (0, Vec3::ZERO));
            }
            if let Some(grip) = edge.grip.filter(|_| edge.strut.latch.status() == Status::AtMost) {
                assembly.push_strut(&edge.strut, (edge.direction(), -Fx::ONE), grip);
            }
        }
        for leg in self.legs[wire.legs.clone()].iter_mut().filter(|leg| leg.is_braced) {
            leg.strut.latch.turn();
            assembly.add_strut(&leg.strut, leg.strut.latch.miss(leg.miss, leg.target), (0, Vec3::ZERO));
        }
    }

    pub(super) fn review_lengths(&mut self, wire: usize, solution: &Solution, releases: u8) -> Verdict {
        let (wire, mut verdict, mut stretching) = (&self.list[wire], Verdict::default(), Fx::ZERO);
        for leg in self.legs[wire.legs.clone()].iter_mut().filter(|leg| leg.has_backstop) {
            let latch = leg.strut.latch;
            let shortfall = solution.of_strut(&leg.strut, latch.miss(leg.miss, leg.target));
            leg.impulse = if latch.is_free() {
                shortfall.impulse(leg.strut.stiffness, solution.unit)
            } else {
                Wide::ZERO
            };
            let due = latch.due_one_way(shortfall.speed());
            verdict.is_wrong |= due != latch.status();
            leg.acts = due == Status::Free;
            if !leg.is_braced {
                verdict.is_stale |= leg.acts;
                continue;
            }
            verdict.can_move |= leg.strut.latch.choose(due, leg.target < Fx::ZERO, releases);
            for edge in &self.edges[leg.edges.clone()] {
                self.points[edge.points[0] as usize].leg_pull = leg.impulse.max(Wide::ZERO);
            }
        }
        let most_push = wire.mass * wire.leeway.over(4);
        for edge in &mut self.edges[wire.edges.clone()] {
            let (latch, shortfall) = (edge.strut.latch, solution.of_strut(&edge.strut, edge.miss()));
            let due = edge.read(shortfall, solution.unit);
            match (latch.status(), due) {
                (Status::AtLeast, Status::Free) => stretching += shortfall.speed(),
                (Status::Free, Status::AtLeast) => verdict.is_wrong |= -edge.impulse > most_push,
                (status, due) => verdict.is_wrong |= status != due,
            }
            let has_gap = edge.target() < Fx::ZERO && edge.grip.is_none();
            verdict.can_move |= match [due, latch.status()].contains(&Status::AtMost) {
                true => edge.strut.latch.choose_capped(due, releases),
                false => edge.strut.latch.choose(due, has_gap, releases),
            };
            let from = &mut self.points[edge.points[0] as usize];
            // A backstop that wrongly pushed has made its edges pull as much harder.
            let pushed = self.legs[edge.leg].impulse.min(Wide::ZERO);
            from.pull = (edge.impulse + pushed).max(Wide::ZERO).min(edge.grip.unwrap_or(Wide::MAX));
            from.stance = Stance::after(latch, due);
            verdict.is_rough |= edge.stiffen(edge.points.map(|point| &self.points[point as usize]));
        }
        if stretching > wire.leeway {
            verdict.is_wrong = true;
            let edges = &mut self.edges[wire.edges.clone()];
            if releases > 1 {
                pass_on_jerks(edges.iter_mut());
                pass_on_jerks(edges.iter_mut().rev());
            }
        }
        verdict
    }

    pub(super) fn review_arcs(&mut self, wire: usize, is_sound: bool, verdict: &mut Verdict) {
        let wire = &self.list[wire];
        let (mut stretching, mut drawing) = (Fx::ZERO, Fx::ZERO);
        for edge in &mut self.edges[wire.edges.clone()] {
            let ends = edge.points.map(|point| &self.points[point as usize]);
            let [lack, excess] = edge.measure_arc(ends, wire.most_stretching, is_sound, verdict);
            // Under a load, either error does work.
            let error = if is_sound { excess.max(lack) } else { excess };
            verdict.is_rough |= error > ARC_MISFIT.over(4) && ends[0].pull > wire.own_pull;
            (stretching, drawing) = (stretching + lack, drawing + excess);
        }
        // Arcs err only for as long as an edge turns fast, so they may err by more than a steady stretching.
        let most = wire.most_stretching.times(3);
        verdict.is_rough |= is_sound && stretching > most || drawing > most;
    }
}

impl Edge {
    /// If it spreads: the stiffness with which it does, as a mass, and the slackening that it seeks.
    #[inline(always)]
    fn spreader(&self, [from, to]: [&Point; 2]) -> Option<(Wide, Fx)> {
        self.spreading.map(|speed| (from.mass + to.mass, -speed))
    }

    /// The part of a vector that is square to it.
    #[inline(always)]
    fn across(&self, vector: Vec3) -> Vec3 {
        vector - self.direction() * self.direction().dot(vector)
    }

    /// Its force on its first point in the last solve, as a part of the tick's mean.
    pub fn force(&self, [from, to]: [&Point; 2], leg: &Leg, clock: &Clock) -> Vec3 {
        let turning = (to.solved.linear - from.solved.linear - self.drift())
            * clock.force(self.used.stiffening)
            - leg.strut.direction * clock.force(self.used.leg_pull);
        let slackening = slackening([&from.solved, &to.solved], self.direction());
        let spreading =
            self.spreader([from, to]).map_or(Wide::ZERO, |(mass, speed)| mass * (speed - slackening));
        self.direction() * clock.force(self.impulse + spreading) + self.across(turning)
    }
}
