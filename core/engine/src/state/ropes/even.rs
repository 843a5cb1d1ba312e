//! Spaces a rope's particles evenly again after a winch or a cut, so that it can be solved as spans.

use alloc::vec::Vec;

use tautline_base::limits::{MAX_SEGMENTS, MAX_SPEED, MIN_SEGMENT_LENGTH};

use crate::model::rope::path::share_of;
use crate::state::State;
use crate::{Fx, Rope, RopeId, Vec3, Vertex};

/// The new particles of one rope: each one's position, velocity and tension.
pub(crate) type Samples = Vec<(Vec3, Vec3, Fx)>;

impl Rope {
    /// Its mean velocity, by length.
    fn mean_velocity(&self) -> Vec3 {
        let part = |(a, b): (Vertex, Vertex)| {
            (a.velocity + b.velocity) * ((b.along - a.along) / self.rest_length).half()
        };
        self.vertices().zip(self.vertices().skip(1)).map(part).sum()
    }

    /// Keeps its ends and its momentum. The rest stays on its centre line.
    fn space_evenly(&mut self, count: u32, samples: &mut Samples) {
        samples.clear();
        samples.extend((0..=count).map(|index| {
            let along = share_of(self.rest_length, index.into(), count.into());
            let vertex = self.vertex_at(along);
            (vertex.position, vertex.velocity, self.tensions[self.locate(along).0])
        }));
        let mean = self.mean_velocity();
        self.unwire();
        self.spacing = None;
        self.positions.resize(samples.len(), Vec3::ZERO);
        self.velocities.resize(samples.len(), Vec3::ZERO);
        self.tensions.resize(samples.len(), Fx::ZERO);
        for (at, &sample) in samples.iter().enumerate() {
            (self.positions[at], self.velocities[at], self.tensions[at]) = sample;
        }
        self.tensions.pop();
        // Its ends may be held, so the inner particles make up what sampling has lost.
        let lost = (mean - self.mean_velocity()) * Fx::from_ratio(count.into(), (count.max(2) - 1).into());
        for velocity in &mut self.velocities[1..count as usize] {
            *velocity = (*velocity + lost).shortened_into(MAX_SPEED);
        }
    }
}

impl State {
    /// Does so unless the rope is held between its ends, where a particle must stay. Tells whether it is even.
    pub fn even_out(&mut self, id: RopeId, samples: &mut Samples) -> bool {
        let Some(spacing) = self.ropes[id].spacing else { return true };
        self.expect_held_places();
        let (length, was) = (self.ropes[id].rest_length, self.ropes[id].segments());
        // Only an uneven segment may fall short of the least length by rounding.
        if length < MIN_SEGMENT_LENGTH || self.held_places(id).any(|along| along > Fx::ZERO && along < length)
        {
            return false;
        }
        let first = self.ropes[id].cache.first_segment;
        let first = if first >= MIN_SEGMENT_LENGTH { first } else { spacing.inner };
        let wanted = ((length / first).round().min(length / MIN_SEGMENT_LENGTH).to_int() as u32).max(1);
        let may_grow = wanted > was && was < MAX_SEGMENTS && self.ask_particle_room(1).is_ok();
        let rope = &mut self.ropes[id];
        rope.space_evenly(wanted.min(was + u32::from(may_grow)), samples);
        rope.cache.first_segment = first;
        true
    }
}
