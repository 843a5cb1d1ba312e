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
//! It resists only what differs from the leg's own drift, so a swing is not damped. A leg has no length limit of its own: that
//! would be redundant with its edges', and the two would push against each other wherever their arcs disagree.
//!
//! The arc grows with the square of the edge's turn. Where that turn is large, the strut **leans**: it is the tangent to the
//! length at the last solution, so that each solve is a step of Newton's method (Nocedal and Wright, chapter 18).

use core::ops::Range;

use tautline_base::math::unsaturated::{LeanScalar, LeanVector};

use super::{Flow, NONE, Point, Wire, Wires};
use crate::solve::clock::Clock;
use crate::solve::direct::Status;
use crate::solve::direct::primal::Stance;
use crate::solve::direct::primal::{Assembly, Latch, Shortfall, Solution, Strut, Unit, Verdict};
use crate::solve::path::{arc_share, snatch_rate};
use crate::tolerances::{ARC_MISFIT, STRING_SURPRISE, WHIP_TURN, WIRE_PIVOT_SLOP};
use crate::{Fx, Vec3, Wide, fx};

/// The sines between which an edge's strut leans with it. Below the first, an arc is all but constant.
const LEAST_LEAN: Fx = fx!(0.03125);
const MOST_LEAN: Fx = fx!(0.866);

/// What an edge's springs are sized by.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizing {
    pub arc: Fx,
    /// The velocity of its second point against its first that the arc is for, and how fast rope then runs in between them.
    pub parting: Vec3,
    pub feed: Fx,
    /// Its sideways stiffness, as a mass.
    pub stiffening: Wide,
}

pub(super) struct Edge {
    pub points: [u32; 2],
    pub leg: usize,
    pub strut: Strut,
    direction: Vec3,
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
    /// Whether it is within a lock, and so never acts.
    pub is_locked: bool,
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
    /// Whether its stiffening has been lowered since it was built.
    is_eased: bool,
    /// How fast it slackens with no impulse, and by how much less it does along its strut.
    slackening: Fx,
    lag: Fx,
    /// The parting that its strut is a tangent at, and the one that its sideways stiffness does not resist.
    tangent_at: Vec3,
    unresisted: Vec3,
    /// The last solve's. That may be a push.
    pub impulse: Wide,
    /// How much faster it could have lengthened, if it was slack, or how much too fast it did.
    room: Fx,
    overrun: Fx,
    /// How fast its winch slipped in that.
    pub slip: Fx,
    /// During a sweep, the end of the list of the brushes whose first place is on it.
    pub last_brush: u32,
}

pub(super) struct Leg {
    pub points: [u32; 2],
    pub edges: Range<usize>,
    direction: Vec3,
    pub rest: Fx,
    pub slack: Fx,
    /// Whether both its ends are stops.
    pub is_held: bool,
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
        turn_squared if turn_squared <= fx!(0.75) => twice * arc_share(turn_squared),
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
    pub fn new(
        points: [u32; 2],
        [from, to]: [&Point; 2],
        is_locked: bool,
        wire: &Wire,
        clock: &Clock,
    ) -> Self {
        let (offset, rest) = (to.position - from.position, (to.along - from.along).max(Fx::ZERO));
        let direction = offset.normalized().unwrap_or(Vec3::Y);
        let length = offset.dot(direction);
        let reels = (0..2).filter(|&end| points[end] == wire.ends[end]).filter_map(|end| wire.reels[end]);
        Self {
            points,
            leg: 0,
            strut: Strut { direction, ..Strut::default() },
            direction,
            rest,
            length,
            slowness: slowness_of(length.max(rest).max(wire.slop.over(4)), clock),
            hardness: Wide::ZERO,
            grip: reels.filter_map(|reel| reel.grip()).min(),
            is_rigid: wire.rigidity > Wide::ZERO,
            is_locked,
            closing: Fx::ZERO,
            drift: Vec3::ZERO,
            kept: Default::default(),
            spreading: None,
            used: Sizing::default(),
            due: Sizing::default(),
            is_eased: false,
            slackening: Fx::ZERO,
            lag: Fx::ZERO,
            tangent_at: Vec3::ZERO,
            unresisted: Vec3::ZERO,
            impulse: Wide::ZERO,
            room: Fx::ZERO,
            overrun: Fx::ZERO,
            slip: Fx::ZERO,
            last_brush: NONE,
        }
    }

    #[inline(always)]
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// Its slowness as the substep ends, if rope runs into it. A short edge would else seem to turn much too far.
    #[inline(always)]
    pub fn slowness_fed(&self, feed: Fx) -> Fx {
        match feed * self.slowness {
            growth if growth > Fx::ONE.over(16) => self.slowness * (Fx::ONE + growth).positive_recip(),
            _ => self.slowness,
        }
    }

    /// Turns its strut to where its pull will point as the substep ends. `free` is its parting with no impulse.
    #[inline(always)]
    fn lean(&mut self, free: Vec3, pull: Wide) {
        (self.strut.direction, self.lag, self.unresisted) = (self.direction, Fx::ZERO, self.drift());
        let turning = self.used.parting - self.unresisted;
        if self.strut.latch.seeks() && !self.is_rigid && turning.max_norm() * self.slowness > LEAST_LEAN {
            self.lean_far(free, pull);
        }
    }

    #[inline]
    fn lean_far(&mut self, free: Vec3, pull: Wide) {
        let slowness = self.slowness_fed(self.used.feed);
        let bounded = |speed: Vec3| match speed.rough_length() * slowness > MOST_LEAN {
            true => speed.at_most(MOST_LEAN / slowness),
            false => speed,
        };
        let aside = bounded(self.across(self.used.parting));
        let turning = bounded(aside - self.across(self.unresisted));
        let sines = turning.lean_mul(slowness);
        let square = sines.lean_dot(sines);
        let way = self.direction.lean_mul(Fx::ONE - square.lean_mul(arc_share(square))) + sines;
        // One Newton step leaves it no longer than a unit, which keeps the matrix definite.
        self.strut.direction = way.lean_mul(fx!(1.5) - way.lean_dot(way).half());
        self.tangent_at = aside + self.direction * (self.used.feed - self.target());
        self.lag = (self.direction - self.strut.direction).dot(self.tangent_at - free);
        // The strut now gives the part of the sideways force that goes with its own pull.
        self.unresisted =
            self.tangent_at - turning + turning * (pull * slowness).share_of(self.used.stiffening);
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
        self.strut.latch.miss(self.target() - self.slackening + self.lag, self.target())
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
        let stiffening = from.pull * self.slowness;
        self.due.stiffening = self.due.stiffening.max(stiffening);
        let excess = stiffening - self.used.stiffening - self.used.stiffening;
        excess > Wide::ZERO && excess > from.mass.min(to.mass) * STRING_SURPRISE
    }

    /// Lowers a stiffening that misjudged friction has left from an earlier solve, if that now pushes sideways. Tells
    /// whether it did. It does so only once, or two solves could undo each other for ever.
    #[inline(always)]
    fn ease(&mut self, [from, to]: [&Point; 2], wire: &Wire) -> bool {
        let due = || from.pull * self.slowness;
        let push = || {
            self.used.stiffening
                * self.across(to.solved.linear - from.solved.linear - self.unresisted).max_norm()
        };
        let is_false = !self.is_eased
            && self.used.stiffening > wire.most_whip()
            && from.pull > Wide::ZERO
            && self.used.stiffening > due().times(4)
            && push() > from.pull.over(4) + wire.mass * wire.leeway;
        if is_false {
            (self.due.stiffening, self.is_eased) = (due().times(2).max(wire.mass), true);
        }
        is_false
    }

    /// Sizes its arc for the next solve. Too great an arc is a pull from nowhere, so that grows only where the solution `is_sound`.
    /// Gives by how much the last one was too small, and too great.
    ///
    /// One that would turn too far for any arc, and so stretch its wire, is stiffened instead. That stops a whip. If it turns
    /// all the same, a load turns it, and more would only lock the rope against that load.
    #[inline(always)]
    fn measure_arc(
        &mut self,
        [from, to]: [&Point; 2],
        wire: &Wire,
        is_sound: bool,
        verdict: &mut Verdict,
    ) -> [Fx; 2] {
        let (parting, least, mut used) =
            (to.solved.linear - from.solved.linear, ARC_MISFIT.over(4), self.used.arc);
        let acts = from.pull > Wide::ZERO || self.is_rigid;
        if self.strut.direction != self.direction {
            used += (self.strut.direction - self.direction).dot(parting - self.tangent_at);
        } else if parting.max_norm() * self.slowness <= Fx::ONE.over(if acts { 64 } else { 16 })
            && (used <= least || !acts)
        {
            return [Fx::ZERO; 2];
        }
        let feed = to.solved.slide - from.solved.slide;
        let slowness = self.slowness_fed(feed);
        let arc = arc_for(parting, self.direction(), slowness);
        let (excess, stretching) = (if acts { used - arc } else { Fx::ZERO }, arc - used - self.room);
        let turn = || self.across(parting - self.drift()).max_norm() * slowness;
        // Beyond the greatest arc, a strut that leans would let any stretch through.
        let is_beyond = || self.strut.direction != self.direction && turn() > MOST_LEAN;
        let is_whipping = || stretching > wire.most_stretching.times(4) && turn() > WHIP_TURN.half();
        if self.used.stiffening < wire.most_whip() && (is_whipping() || is_beyond()) {
            self.due.stiffening =
                self.due.stiffening.max(self.used.stiffening.times(3) + from.mass.min(to.mass));
            (verdict.is_wrong, verdict.can_move) = (true, true);
            if self.strut.direction != self.direction {
                (self.due.parting, self.due.arc) =
                    (self.drift, arc_for(self.drift, self.direction, self.slowness));
            }
            return [Fx::ZERO; 2];
        }
        if is_sound || arc < self.used.arc || !self.is_rigid {
            (self.due.arc, self.due.parting, self.due.feed) = (arc, parting, feed);
        }
        [stretching, excess - arc.over(16)].map(|error| error.max(Fx::ZERO))
    }
}

impl Leg {
    pub fn new(points: [u32; 2], [from, to]: [&Point; 2], edges: Range<usize>) -> Self {
        let (offset, rest) = (to.position - from.position, (to.along - from.along).max(Fx::EPSILON));
        let (direction, is_held) = (offset.normalized().unwrap_or(Vec3::Y), from.is_stop && to.is_stop);
        Self { points, edges, direction, rest, slack: rest - offset.dot(direction), is_held, drawn: Fx::ZERO }
    }

    pub fn snatch_rate(&self, [from, to]: [&Point; 2], clock: &Clock) -> Fx {
        let parting = -slackening([&from.start, &to.start], self.direction);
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
    /// The impulse along an edge.
    #[inline(always)]
    pub(super) fn tension(&self, edge: &Edge) -> Wide {
        self.point(edge.points[0]).pull
    }

    /// Whether an edge bears more than its rope.
    pub(super) fn is_tense(&self, edge: &Edge) -> bool {
        self.tension(edge) > self.wire_of(edge.points[0]).own_pull
    }

    pub(super) fn seat_lengths(&mut self, wire: usize, unit: Unit) {
        let (wire, points) = (&self.list[wire], &self.points);
        for edge in &mut self.edges[wire.edges.clone()] {
            let [from, to] = edge.points.map(|point| &points[point as usize]);
            (edge.strut.ends, edge.strut.slides) = ([from.unknown, to.unknown], from.slides || to.slides);
            (edge.strut.direction, edge.strut.stiffness) = (edge.direction, unit.hardness(edge.hardness, 0));
            edge.slackening = slackening([&from.free, &to.free], edge.direction);
            let is_foreseen = || {
                edge.closing + edge.due.arc - slackening([&from.start, &to.start], edge.direction())
                    > -WIRE_PIVOT_SLOP
            };
            edge.strut.latch = match edge.grip {
                Some(grip) if from.pull >= grip => Latch::new(Status::AtMost),
                _ => from.stance.guess(from.pull > Wide::ZERO || edge.is_rigid, is_foreseen),
            };
        }
    }

    pub(super) fn add_lengths(&mut self, wire: usize, assembly: &mut Assembly) {
        let wire = &self.list[wire];
        for edge in &mut self.edges[wire.edges.clone()] {
            let [from, to] = edge.points.map(|point| &self.points[point as usize]);
            edge.strut.latch.turn();
            edge.used = edge.due;
            let (mut across, free) = ((0, Vec3::ZERO), to.free.linear - from.free.linear);
            edge.lean(free, from.pull);
            if edge.used.stiffening > from.mass.min(to.mass).scaled(-6) {
                across = (assembly.unit.hardness(edge.used.stiffening, 0), free - edge.unresisted);
            } else {
                edge.used.stiffening = Wide::ZERO;
            }
            assembly.add_strut(&edge.strut, edge.miss(), across);
            if let Some((mass, speed)) = edge.spreader([from, to]) {
                let soft = Strut {
                    stiffness: assembly.unit.hardness(mass, 0),
                    latch: Latch::acting(true),
                    direction: edge.direction,
                    ..edge.strut
                };
                assembly.add_strut(&soft, speed - edge.slackening, (0, Vec3::ZERO));
            }
            if let Some(grip) = edge.grip.filter(|_| edge.strut.latch.status() == Status::AtMost) {
                assembly.push_strut(&edge.strut, (edge.strut.direction, -Fx::ONE), grip);
            }
        }
    }

    pub(super) fn review_lengths(&mut self, wire: usize, solution: &Solution, releases: u8) -> Verdict {
        let (wire, mut verdict, mut stretching) = (&self.list[wire], Verdict::default(), Fx::ZERO);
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
            from.pull = edge.impulse.max(Wide::ZERO).min(edge.grip.unwrap_or(Wide::MAX));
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
        let was_misjudged = wire.misjudged > 0 && !verdict.is_wrong;
        for edge in &mut self.edges[wire.edges.clone()] {
            let ends = edge.points.map(|point| &self.points[point as usize]);
            verdict.is_rough |= was_misjudged && edge.ease(ends, wire);
            let [lack, excess] = edge.measure_arc(ends, wire, is_sound, verdict);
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
    pub fn force(&self, [from, to]: [&Point; 2], clock: &Clock) -> Vec3 {
        let (along, turning) =
            (self.strut.direction, to.solved.linear - from.solved.linear - self.unresisted);
        let turning = (turning - along * along.dot(turning)) * clock.force(self.used.stiffening);
        let slackening = slackening([&from.solved, &to.solved], self.direction());
        let spreading =
            self.spreader([from, to]).map_or(Wide::ZERO, |(mass, speed)| mass * (speed - slackening));
        along * clock.force(self.impulse) + self.direction * clock.force(spreading) + turning
    }
}
