//! An attachment that slides along a wire. Three springs keep its bend on the anchor, one drives it, and one stops it.

use super::reel::stoppable_speed;
use super::springs::Writer;
use super::touch::Touch;
use super::{Kind, Wires};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::direct::Status;
use crate::solve::direct::primal::{Assembly, Hold, Latch, Shortfall, Spring, Unit, Verdict};
use crate::solve::node::{NodeIndex, WORLD};
use crate::state::State;
use crate::tolerances::{RECOVERY, RECOVERY_SPEED};
use crate::{Attachment, Fx, Target, Vec3, Wide};

#[derive(Clone, Copy)]
pub(super) struct Slider {
    speed: Fx,
    most_impulse: Wide,
    /// In m/s for each unit of impulse.
    compliance: Wide,
    /// How far it may slide either way and stay clear of its neighbours.
    room: [Fx; 2],
    /// Of its drive, and of its stop at the nearer neighbour.
    latches: [Latch; 2],
    stiffness: i64,
}

impl Slider {
    pub fn of(held: &Attachment, clock: &Clock) -> Option<Self> {
        held.props.slide.map(|slide| Self {
            speed: slide.speed,
            most_impulse: Wide::from(slide.max_force) * clock.h,
            compliance: held.props.compliance.times(clock.rate).times(clock.rate),
            room: [Fx::ZERO; 2],
            latches: Default::default(),
            stiffness: 0,
        })
    }

    pub fn write(&mut self, writer: &mut Writer, clock: &Clock) {
        let [behind, ahead] = self.room;
        let speed = self.speed.clamp(-stoppable_speed(behind, clock), stoppable_speed(ahead, clock));
        writer.write(3, (Vec3::ZERO, Fx::ONE), || Vec3::ZERO, speed);
        let away = if behind < ahead { Fx::ONE } else { -Fx::ONE };
        writer.write(4, (Vec3::ZERO, away), || Vec3::ZERO, -behind.min(ahead).times(clock.rate));
        self.latches = [Latch::acting(self.most_impulse > Wide::ZERO), Latch::acting(false)];
    }

    /// Softens the springs that are not rigid, and adds what its drive gives if that is at its limit.
    pub fn stiffen(&mut self, springs: &mut [Spring], bits: u64, hold: &Hold, assembly: &mut Assembly) {
        self.stiffness = springs[3].stiffness;
        if self.compliance > Wide::ZERO {
            let soft = assembly.unit.stiffness(self.compliance, bits).min(self.stiffness);
            springs[..3].iter_mut().for_each(|spring| spring.stiffness = soft);
        }
        for (latch, spring) in self.latches.iter_mut().zip(&mut springs[3..]) {
            latch.turn();
            spring.stiffness = if latch.is_free() { self.stiffness } else { 0 };
        }
        match self.latches[0].status() {
            Status::Free => {}
            Status::AtLeast => assembly.push_slide(hold, -self.most_impulse),
            Status::AtMost => assembly.push_slide(hold, self.most_impulse),
        }
    }

    pub fn review(&mut self, [drive, stop]: [Shortfall; 2], unit: Unit) -> Verdict {
        let spring = |more| drive.plus(more).impulse(self.stiffness, unit);
        let dues = [
            self.latches[0].due([-self.most_impulse, self.most_impulse], spring),
            self.latches[1].due_one_way(stop.speed()),
        ];
        let mut verdict = Verdict::default();
        for (latch, due) in self.latches.iter_mut().zip(dues) {
            verdict.is_wrong |= due != latch.status();
            // Its stop has a gap, and must never hold it from afar.
            verdict.can_move |= latch.choose(due, false, u8::MAX);
        }
        verdict
    }
}

impl Wires {
    /// Finds where a sliding attachment's anchor is and how far it may slide, and gives the node of its
    /// body or of the particle that is tied to it.
    pub(super) fn place_slide(
        &self,
        touch: &mut Touch,
        held: &Attachment,
        state: &State,
        bodies: &Bodies,
        clock: &Clock,
    ) -> NodeIndex {
        let (anchor, body) = match held.target {
            Target::Body(id) => {
                (bodies.present_pose(id, &state.bodies[id]).to_world(held.pins[0].anchor), bodies.node_of(id))
            }
            Target::Rope(_) => (bodies.nodes[touch.body].position + held.pins[0].anchor, touch.body),
            _ => (held.pins[0].anchor, WORLD),
        };
        let (point, margin) = (
            self.point(touch.point),
            held.actor.rope().map_or(Fx::ZERO, |id| state.ropes[id].slide_margin()),
        );
        let gap = clock.covering(anchor - point.position);
        touch.seeking =
            if held.props.compliance > Wide::ZERO { gap } else { (gap * RECOVERY).at_most(RECOVERY_SPEED) };
        (touch.site, touch.hub, touch.normal, touch.axes) = (anchor, anchor, Vec3::X, [Vec3::Y, Vec3::Z]);
        let room = [0, 1].map(|side| {
            let mut barrier = self.point(point.beside[side]);
            while !barrier.is_barrier() {
                barrier = self.point(barrier.beside[side]);
            }
            let room = ((barrier.along - point.along).abs() - margin).max(Fx::ZERO);
            if barrier.kind == Kind::Slide { room.half() } else { room }
        });
        touch.slide = touch.slide.map(|slide| Slider { room, ..slide });
        body
    }
}
