//! Reels ropes in and out, past what is attached to them.

use tautline_base::limits::{MAX_MASS, MAX_SEGMENTS, MIN_SEGMENT_LENGTH};

use crate::model::rope::spacing::ROUNDING;
use crate::model::rope::winch::Leeway;
use crate::state::State;
use crate::{Fx, RopeId, Wide};

impl State {
    /// For the winches at a rope's start and end.
    pub fn winch_leeways(&self, id: RopeId) -> [Leeway; 2] {
        let rope = &self.ropes[id];
        let (length, spacing, winches) = (rope.rest_length, rope.spacing(), rope.working_winches());
        let mut free = [length; 2];
        let inner = self.held_places(id).filter(|&along| along > Fx::ZERO && along < length);
        inner.for_each(|along| free = [free[0].min(along), free[1].min(length - along)]);
        let least = spacing.inner.over(4).max(MIN_SEGMENT_LENGTH);
        let longest = (Wide::from(MAX_MASS) / spacing.density).to_fx();
        // Two winches may each take half of what is left, tick after tick.
        let sharers = winches.iter().flatten().count() as u32;
        [0, 1].map(|end| {
            let Some(winch) = winches[end] else { return Leeway::default() };
            let [inwards, outwards] =
                [(free[end] - least).min(length - winch.min_length), winch.max_length.min(longest) - length]
                    .map(|room| Fx::from_bits(room.to_bits().max(0) / i64::from(sharers)));
            Leeway { inwards, outwards }
        })
    }

    /// Whether a rope has a winch that works, and that has not come to an attachment or to the other end.
    pub fn is_winched(&mut self, id: RopeId) -> bool {
        let winches = self.ropes[id].working_winches();
        if winches == [None; 2] {
            return false;
        }
        self.expect_held_places();
        winches.into_iter().zip(self.winch_leeways(id)).any(|(winch, Leeway { inwards, outwards })| {
            winch.is_some_and(|winch| {
                winch.speed < Fx::ZERO && inwards > Fx::ZERO || winch.may_pay_out() && outwards > Fx::ZERO
            })
        })
    }

    /// Takes the particles that the winches of awake ropes will reach during the next tick.
    pub fn ready_winches(&mut self) {
        for slot in 0..self.ropes.slot_count() {
            if let Some((id, rope)) = self.ropes.entry_at(slot)
                && rope.is_awake()
                && self.is_winched(id)
            {
                self.ready_winches_of(id);
            }
        }
    }

    fn ready_winches_of(&mut self, id: RopeId) {
        self.expect_held_places();
        let (leeways, tick_rate) = (self.winch_leeways(id), self.header.settings.tick_rate);
        let rope = &mut self.ropes[id];
        let (spacing, winches) = (rope.spacing(), rope.working_winches());
        rope.keep_corners();
        for (end, (winch, Leeway { inwards, .. })) in winches.into_iter().zip(leeways).enumerate() {
            let Some(winch) = winch.filter(|winch| winch.speed < Fx::ZERO) else { continue };
            let reach = (-winch.speed).over(tick_rate).min(inwards) + spacing.stub();
            // The leeway ends short of the next held particle by more than rounding.
            let free = inwards + MIN_SEGMENT_LENGTH - ROUNDING.half();
            while rope.segments() > 1 && rope.end_segment(end) < reach.min(free) {
                rope.take_particle(rope.beside_end(end));
            }
        }
    }

    /// Adds lengths at a rope's start and end, or takes them. Its bends and touches are already
    /// counted from the new start.
    pub fn reel(&mut self, id: RopeId, paid: [Fx; 2]) {
        let (was, spacing) = (self.ropes[id].rest_length, self.ropes[id].spacing());
        let length = was + paid[0] + paid[1];
        let moved = |along: Fx| match along {
            _ if along == Fx::ZERO => along,
            _ if along == was => length,
            _ => (along + paid[0]).clamp(Fx::ZERO, length),
        };
        self.shift_places(id, |along| (id, moved(along)));
        let rope = &mut self.ropes[id];
        rope.drawn_points.iter_mut().for_each(|along| *along = moved(*along));
        rope.material_start -= paid[0];
        rope.places_mut().iter_mut().for_each(|along| *along = moved(*along));
        rope.fit_length();
        for end in (0..2).filter(|&end| paid[end] > Fx::ZERO) {
            while self.ropes[id].end_segment(end) > spacing.inner + spacing.stub()
                && self.ropes[id].segments() < MAX_SEGMENTS
                && self.ask_particle_room(1).is_ok()
            {
                let rope = &mut self.ropes[id];
                let beside = rope.along_particle(rope.beside_end(end));
                rope.add_particle(if end == 0 { beside - spacing.inner } else { beside + spacing.inner });
            }
        }
    }
}
