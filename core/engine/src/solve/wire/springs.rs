//! The springs of a touch, through one solve.
//!
//! | Spring | At a point that stays in the rope | At a bend that slides |
//! |---|---|---|
//! | 0 | It does not sink in | The same |
//! | 1 | Friction along the rope | It keeps its place on the surface |
//! | 2 | Friction across the rope | The same, along the crease that it lies in |
//! | 3 | | Friction on σ |
//!
//! Where two bends cross, spring 2 keeps the second's place too, and spring 4 is friction on its σ.

use tautline_base::math::lean::Lean;
use tautline_base::math::raw::product;

use super::Wires;
use super::touch::{Other, Touch};
use crate::solve::clock::Clock;
use crate::solve::direct::Status;
use crate::solve::direct::primal::Stance;
use crate::solve::direct::primal::{Assembly, FIXED, Hold, Seats, Solution, Spring, Third, Verdict};
use crate::solve::drag::speed_of;
use crate::solve::node::{Node, WORLD};
use crate::tolerances::{PATH_SOFTNESS, RIGID_SOFTNESS, WIRE_PIVOT_SLOP};
use crate::{Fx, Mat3, Vec3, Wide};

/// Writes the springs of one touch.
pub(super) struct Writer<'a> {
    pub springs: &'a mut [Spring],
    /// With no impulse: the point's velocity against the other's, its σ, and the other's spin or σ if it has any.
    relative: Lean,
    slide: Fx,
    third: Option<Lean>,
    turn: Option<&'a Mat3>,
    pub bits: u64,
}

impl<'a> Writer<'a> {
    /// For a point with a velocity, against a body whose spin is an unknown or is not.
    pub fn on_body(springs: &'a mut [Spring], velocity: Vec3, body: &'a Node, turns: bool) -> Self {
        let (relative, third) =
            ((velocity - body.velocity.linear).into(), Some(body.velocity.angular.into()));
        Self { springs, relative, slide: Fx::ZERO, third, turn: turns.then_some(&body.turn), bits: 0 }
    }

    #[inline(always)]
    pub fn write(
        &mut self,
        at: usize,
        (direction, slide): (Vec3, Fx),
        third: impl FnOnce() -> Vec3,
        target: Fx,
    ) {
        let (direction, mut scaled) = (Lean::from(direction), Lean::default());
        let mut speed = direction.products(self.relative) + product(slide.to_bits(), self.slide.to_bits());
        if let Some(known) = self.third {
            let third = third();
            speed = speed.saturating_add(third.wide_dot(known.into()).to_bits());
            scaled = self.turn.map_or(third, |turn| turn.transpose_mul(third)).into();
            self.bits |= scaled.any_bits();
        }
        let ([x, y, z], [a, b, c]) = (direction.0, scaled.0);
        let miss = target - Fx::from_products(speed);
        self.springs[at] = Spring { parts: [x, y, z, slide.to_bits(), a, b, c], stiffness: 0, miss };
    }
}

fn sigma(factor: Fx) -> Vec3 {
    Vec3::new(factor, Fx::ZERO, Fx::ZERO)
}

impl Wires {
    pub(super) fn seat_touch(&mut self, at: usize, seats: &Seats, nodes: &[Node], clock: &Clock) {
        self.size_touch(at, clock);
        let touch = &mut self.touches[at];
        let (point, body) = (&self.points[touch.point as usize], &nodes[touch.body]);
        let other =
            if let Other::Rope(other) = touch.other { Some(&self.points[other as usize]) } else { None };
        let ((unknown, turns), known, start, third) = match other {
            Some(other) => {
                let third = other.slides.then(|| sigma(other.free.slide));
                ((other.unknown, false), other.free.linear, other.start.linear, third)
            }
            None => {
                let seat =
                    if nodes[touch.felt].is_movable() { seats.of_node(touch.felt) } else { (FIXED, false) };
                let third = Some(body.velocity.angular).filter(|&spin| seat.1 || spin != Vec3::ZERO);
                (seat, body.velocity.linear, body.start.linear, third)
            }
        };
        let kind = match other {
            Some(other) if other.slides => Third::Slide,
            _ if turns => Third::Spin,
            _ => Third::Nothing,
        };
        touch.hold = Hold { ends: [point.unknown, unknown], slides: point.slides, third: kind };
        let mut writer = Writer {
            springs: &mut self.springs[touch.springs.clone()],
            relative: (point.free.linear - known).into(),
            slide: point.free.slide,
            third: third.map(Lean::from),
            turn: turns.then_some(&body.turn),
            bits: 0,
        };
        let [to_hub, to_site] = [touch.hub, touch.site].map(|place| place - body.position);
        let arc = if body.arc_spin == Vec3::ZERO { Vec3::ZERO } else { body.bend(to_hub, clock.h) };
        let place = |writer: &mut Writer, at: usize, direction: Vec3, target: Fx| {
            let third = || if other.is_some() { Vec3::ZERO } else { direction.cross(to_hub) };
            let bent = if arc == Vec3::ZERO { Fx::ZERO } else { direction.dot(arc) };
            writer.write(at, (direction, Fx::ZERO), third, target + bent);
        };
        if let Some(slide) = &mut touch.slide {
            (0..3).for_each(|at| place(&mut writer, at, Vec3::AXES[at], touch.seeking.to_array()[at]));
            slide.write(&mut writer, clock);
            touch.bits = writer.bits;
            return;
        }
        place(&mut writer, 0, touch.normal, touch.leaving);
        let drawn = |axis: Vec3| if touch.belt == Vec3::ZERO { Fx::ZERO } else { axis.dot(touch.belt) };
        for (side, axis) in touch.axes.into_iter().enumerate() {
            if touch.slides[side] {
                place(&mut writer, 1 + side, axis, touch.seeking.dot(axis));
                continue;
            }
            // What rubs is the rope, which may be running through the point.
            let running = if point.slides && !touch.slides[0] { -point.tangent.dot(axis) } else { Fx::ZERO };
            let third = || other.map_or_else(|| axis.cross(to_site), |other| sigma(other.tangent.dot(axis)));
            writer.write(1 + side, (axis, running), third, drawn(axis));
        }
        if touch.slides[0] {
            let heading = || point.tangent.normalized().unwrap_or(touch.axes[0]);
            let turning = || if touch.body == WORLD { Vec3::ZERO } else { heading().cross(to_site - to_hub) };
            writer.write(
                3,
                (Vec3::ZERO, -Fx::ONE),
                turning,
                if touch.belt == Vec3::ZERO { Fx::ZERO } else { drawn(heading()) },
            );
        }
        if touch.slides[1] {
            writer.write(4, (Vec3::ZERO, Fx::ZERO), || sigma(-Fx::ONE), Fx::ZERO);
        }
        let is_foreseen = || {
            let spun = body.start.angular.cross(to_hub);
            touch.leaving - touch.normal.dot(point.start.linear - start - spun) > WIRE_PIVOT_SLOP
        };
        let unforced = Lean::from(point.start.linear - point.free.linear + known - start);
        let [along, across] = touch.friction_springs().map(|at| {
            let Spring { parts: [x, y, z, ..], miss, .. } = writer.springs[at];
            miss - Fx::from_products(Lean([x, y, z]).products(unforced))
        });
        touch.friction.drag.first_slip = speed_of(along, across);
        (touch.bits, touch.miss) = (writer.bits, writer.springs[0].miss);
        touch.latch = touch.stance.guess(touch.push > Wide::ZERO, is_foreseen);
    }

    /// It adds its friction's misfit to a sum.
    pub(super) fn review_touch(
        &mut self,
        at: usize,
        solution: &Solution,
        releases: u8,
        misfit: &mut Wide,
        clock: &Clock,
    ) -> Verdict {
        let touch = &mut self.touches[at];
        let (springs, measure) = (&self.springs[touch.springs.clone()], solution.of_hold(&touch.hold));
        let impulse = |spring: &Spring| measure(spring).impulse(spring.stiffness, solution.unit);
        let force = |spring: &Spring| {
            Vec3::from(Lean([spring.parts[0], spring.parts[1], spring.parts[2]]))
                * clock.force(impulse(spring))
        };
        if let Some(slide) = &mut touch.slide {
            touch.side_force = springs[..3].iter().map(force).sum();
            touch.push = Wide::from(touch.side_force.rough_length()).over(clock.tick_rate);
            let verdict = slide.review([3, 4].map(|at| measure(&springs[at])), solution.unit);
            self.size_touch(at, clock);
            return verdict;
        }
        let (latch, shortfall) = (touch.latch, measure(&springs[0]));
        let due = latch.due_one_way(shortfall.speed());
        touch.impulse = shortfall.impulse(springs[0].stiffness, solution.unit);
        touch.sinking = if latch.is_free() { Fx::ZERO } else { shortfall.speed() };
        (touch.push, touch.stance) = (touch.impulse.max(Wide::ZERO), Stance::after(latch, due));
        touch.grasp.push = touch.push.times(clock.rate).to_fx();
        let [along, across] = touch.friction_springs().map(|at| measure(&springs[at]).speed());
        touch.slip = speed_of(along, across);
        if touch.is_on_knot {
            touch.side_force = springs[1..3].iter().map(force).sum();
        }
        let point = &self.points[touch.point as usize];
        let wire = &self.list[point.wire as usize];
        let is_wrong = match (latch.status(), due) {
            (Status::AtLeast, Status::Free) => touch.sinking > wire.leeway.min(wire.most_sinking),
            (Status::Free, Status::AtLeast) => -touch.impulse > point.mass * wire.leeway,
            _ => false,
        };
        let can_move = touch.latch.choose(due, touch.leaving < Fx::ZERO, releases);
        *misfit += self.review_friction(at, clock);
        Verdict { is_wrong, can_move, ..Verdict::default() }
    }
}

impl Touch {
    /// Those of friction: along the rope, and across it or along the other rope.
    #[inline(always)]
    fn friction_springs(&self) -> [usize; 2] {
        [if self.slides[0] { 3 } else { 1 }, if self.slides[1] { 4 } else { 2 }]
    }

    pub(super) fn add_to(&mut self, assembly: &mut Assembly, springs: &mut [Spring]) {
        let (springs, unit) = (&mut springs[self.springs.clone()], assembly.unit);
        let rigid = unit.hardness(self.borne.scaled(-RIGID_SOFTNESS), self.bits);
        springs.iter_mut().for_each(|spring| spring.stiffness = rigid);
        if let Some(slide) = &mut self.slide {
            slide.stiffen(springs, self.bits, &self.hold, assembly);
        } else {
            self.latch.turn();
            springs[0].miss = self.latch.miss(self.miss, self.leaving);
            springs[0].stiffness = if self.latch.is_free() {
                unit.hardness(self.borne.scaled(-PATH_SOFTNESS), self.bits)
            } else {
                0
            };
            for (at, drag) in self.friction_springs().into_iter().zip(self.friction.drags(self.slip)) {
                springs[at].stiffness = unit.hardness(drag, 0).min(rigid);
            }
        }
        assembly.add_hold(&self.hold, springs);
    }
}
