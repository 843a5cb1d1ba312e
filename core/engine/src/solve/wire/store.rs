//! Writes a tick's wires back to the state.

use tautline_base::limits::MAX_SPEED;

use super::obstacle::Space;
use super::touch::Other;
use super::{Kind, Wire, Wires};
use crate::island::Islands;
use crate::model::rope::{Bend, Touch, Touched};
use crate::solve::clock::Clock;
use crate::state::State;
use crate::tolerances::DRIVING_SPEED;
use crate::{AttachmentId, Fx, Vec3};

impl Wire {
    fn paid(&self) -> [Fx; 2] {
        self.reels.map(|reel| reel.map_or(Fx::ZERO, |reel| reel.paid))
    }
}

impl Wires {
    /// Each sliding attachment, with its force on the rope.
    pub(in crate::solve) fn slide_forces(&self) -> impl Iterator<Item = (AttachmentId, Vec3)> {
        self.touches.iter().filter_map(|touch| match touch.other {
            Other::Attachment(id) => Some((id, touch.force)),
            _ => None,
        })
    }

    /// A point's place, counted from where its wire starts now.
    pub(super) fn place(&self, point: u32) -> Fx {
        let [start, end] = self.wire_of(point).tips.map(|end| self.point(end).along);
        self.point(point).along.clamp(start, end.max(start)) - start
    }

    pub(in crate::solve) fn store(&self, state: &mut State, clock: &Clock) {
        self.store_locks(state);
        for ((wire, coils), index) in self.list.iter().zip(self.coils.as_chunks::<2>().0).zip(0..) {
            self.keep_dormant(index, state);
            let (rope, length) = (&mut state.ropes[wire.id], self.place(wire.tips[1]));
            // It may be spans in the next tick, which need short substeps for a snatch.
            for leg in self.legs[wire.legs.clone()].iter().filter(|leg| leg.rest > wire.segment) {
                let rate = leg.snatch_rate(leg.points.map(|point| self.point(point)), clock);
                rope.cache.snatch_rate = rope.cache.snatch_rate.max(rate);
            }
            rope.bends.clear();
            let [first, last] = coils.each_ref().map(|coil| coil.turns.iter().map(|turn| turn.point));
            for index in first.chain(self.order[wire.order.clone()].iter().copied()).chain(last.rev()) {
                let (point, along) = (self.point(index), self.place(index));
                let pull = point.pull.times(clock.rate).to_fx();
                match point.kind {
                    Kind::Particle(index) if index < rope.segments() => {
                        rope.tensions[index as usize] = clock.force(point.pull_sum);
                        rope.cache.forces.push(pull);
                    }
                    Kind::Particle(_) | Kind::Departure => {}
                    _ if along >= length
                        || along <= rope.bends.last().map_or(Fx::ZERO, |last| last.along) => {}
                    _ => {
                        let (position, velocity) = (point.position, point.velocity.shortened_into(MAX_SPEED));
                        rope.bends.push(Bend { along, position, velocity, slide: point.slide, pull });
                    }
                }
            }
            let start = self.point(wire.tips[0]);
            rope.cache.knotted.clear();
            rope.cache.knotted.extend(
                self.knotted_from(start.wire, start.along).map(|ends| ends.map(|end| end - start.along)),
            );
            rope.cache.coils = coils.each_ref().map(|coil| {
                let wound = |body| {
                    (body, (self.point(coil.departure).along - self.point(wire.tips[coil.end]).along).abs())
                };
                coil.body.map(wound)
            });
            for (coil, id) in coils.iter().filter_map(|coil| Some((coil, coil.body?))) {
                rope.touches.extend(self.coil_touches(coil, Space::of(state.bodies[id].pose), clock));
            }
        }
        for touch in self.touches.iter().filter(|touch| !touch.is_passing) {
            let (along, wire) = (self.place(touch.point), self.wire_of(touch.point));
            let other = match touch.other {
                Other::Body(id) => Touched::Body(id),
                Other::Rope(other) => Touched::Rope(self.wire_of(other).id, self.place(other)),
                // It is moved with all the other places, once the winches have been counted.
                Other::Attachment(id) => {
                    state.attachments[id].pins[0].along = along - wire.paid()[0];
                    continue;
                }
            };
            let force = touch.force.dot(touch.normal).max(Fx::ZERO);
            state.ropes[wire.id].touches.push(Touch {
                along,
                other,
                normal: touch.normal,
                force,
                grasp: Some(touch.grasp),
            });
        }
        self.brushed(clock).for_each(|(rope, touch)| state.ropes[rope].touches.push(touch));
    }

    /// Changes the lengths of the ropes that were winched, and keeps awake those that are driven.
    pub(in crate::solve) fn store_reels(&self, state: &mut State, islands: &mut Islands, clock: &Clock) {
        let is_driven = |length: Fx| length.abs().times(clock.tick_rate) > DRIVING_SPEED;
        for wire in self.list.iter().filter(|wire| wire.paid() != [Fx::ZERO; 2]) {
            state.reel(wire.id, wire.paid());
            if wire.paid().into_iter().any(is_driven) {
                islands.stir(wire.id.into());
            }
        }
        for touch in &self.touches {
            if let Other::Attachment(id) = touch.other {
                let (held, speed) = (&state.attachments[id], self.point(touch.point).slide);
                let sought = held.props.slide.map_or(Fx::ZERO, |slide| slide.speed.abs());
                if held.broken || sought > Fx::ZERO && speed.abs() > sought.half() {
                    islands.stir(held.actor.into());
                }
            }
        }
    }
}
