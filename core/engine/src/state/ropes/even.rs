//! Spaces a rope's particles evenly between those that are held, so that each stretch is one span.

use alloc::vec::Vec;

use tautline_base::limits::{MAX_SEGMENTS, MAX_SPEED, MIN_SEGMENT_LENGTH};

use crate::model::rope::path::share_of;
use crate::state::State;
use crate::{Fx, Rope, RopeId, Vec3, Vertex};

#[derive(Default)]
pub(crate) struct Respacing {
    /// The particles that stay: the ends, and those that are held.
    stops: Vec<u32>,
    /// The new particles, each with the tension beyond it.
    samples: Vec<(Vertex, Fx)>,
}

/// The mean velocity of a length of rope.
fn mean_velocity(vertices: impl Iterator<Item = Vertex> + Clone, length: Fx) -> Vec3 {
    let part = |(a, b): (Vertex, Vertex)| (a.velocity + b.velocity) * ((b.along - a.along) / length).half();
    vertices.clone().zip(vertices.skip(1)).map(part).sum()
}

impl Respacing {
    /// It gains at most `room` particles.
    fn sample(&mut self, rope: &Rope, mut room: u32) {
        self.samples.clear();
        self.add(rope, Fx::ZERO);
        let mut seams = rope.seams().peekable();
        for at in 1..self.stops.len() {
            let [first, last] = [self.stops[at - 1], self.stops[at]];
            while seams.next_if(|&seam| seam <= first).is_some() {}
            if seams.peek().is_none_or(|&seam| seam >= last) {
                (first + 1..=last).for_each(|index| self.add(rope, rope.along_particle(index)));
                continue;
            }
            let [from, to] = [first, last].map(|index| rope.along_particle(index));
            // It takes an inner particle to keep the momentum.
            let wanted = ((to - from) / rope.spacing().inner).round().max(Fx::from_int(2));
            let wanted = wanted.min((to - from) / MIN_SEGMENT_LENGTH);
            let count = (wanted.to_int() as u32).clamp(1, last - first + room);
            room = room + (last - first) - count;
            self.divide(rope, [from, to], count);
        }
    }

    fn add(&mut self, rope: &Rope, along: Fx) {
        self.samples.push((rope.vertex_at(along), rope.tensions[rope.locate(along).0]));
    }

    /// Adds equal segments on the centre line, with the momentum that the stretch had.
    fn divide(&mut self, rope: &Rope, [from, to]: [Fx; 2], count: u32) {
        let start = self.samples.len() - 1;
        (1..=count).for_each(|index| self.add(rope, from + share_of(to - from, index.into(), count.into())));
        let new = &mut self.samples[start..];
        let old = rope.vertices().skip_while(|at| at.along < from).take_while(|at| at.along <= to);
        let lost = mean_velocity(old, to - from) - mean_velocity(new.iter().map(|at| at.0), to - from);
        // Its ends may be held, so the inner particles make that up.
        let share = lost * Fx::from_ratio(count.into(), (count.max(2) - 1).into());
        for (vertex, _) in &mut new[1..count as usize] {
            vertex.velocity = (vertex.velocity + share).shortened_into(MAX_SPEED);
        }
    }

    fn write(&self, rope: &mut Rope) {
        fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
            list.clear();
            list.extend(items);
        }

        let vertices = self.samples.iter().map(|sample| sample.0);
        refill(rope.places_mut(), vertices.clone().map(|vertex| vertex.along));
        refill(&mut rope.positions, vertices.clone().map(|vertex| vertex.position));
        refill(&mut rope.velocities, vertices.map(|vertex| vertex.velocity));
        refill(&mut rope.tensions, self.samples[..self.samples.len() - 1].iter().map(|sample| sample.1));
        rope.unwire();
        rope.cache.forget_spans();
    }
}

impl State {
    /// For a rope that is about to be solved as spans.
    pub fn even_out(&mut self, id: RopeId, work: &mut Respacing) {
        self.expect_held_places();
        let rope = &self.ropes[id];
        let held = self.held_places(id).map(|along| rope.particle_at(along));
        work.stops.clear();
        work.stops.extend(held.chain([0, rope.segments()]));
        work.stops.sort_unstable();
        work.stops.dedup();
        if rope.seams().any(|seam| work.stops.binary_search(&seam).is_err()) {
            // Each stretch may be rounded up by a segment.
            let more = (work.stops.len() as u32 - 1).min(MAX_SEGMENTS - rope.segments());
            let room = if self.ask_particle_room(more as usize).is_ok() { more } else { 0 };
            work.sample(&self.ropes[id], room);
            work.write(&mut self.ropes[id]);
        }
        if self.ropes[id].seams().next().is_none() {
            self.ropes[id].segmentation.places.clear();
        }
    }
}
