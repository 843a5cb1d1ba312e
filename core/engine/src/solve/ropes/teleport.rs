//! Takes ropes along with holders that were moved far between two ticks.
//!
//! The whole move would otherwise lie in one segment. Shedding that throws the rope after its holder, and the rope
//! then throws its load. So the particles are laid anew, and gain no speed by it.

use super::{Knot, Ropes};
use crate::model::rope::Touch;
use crate::solve::node::Node;
use crate::store::Store;
use crate::tolerances::TELEPORT_STRETCH;
use crate::{Fx, Rope, Vec3};

impl Ropes {
    /// Must follow the tick's first placing of held particles.
    pub(in crate::solve) fn follow_teleports(&mut self, ropes: &mut Store<Rope>, nodes: &[Node]) {
        let mut moves = self.knots.iter().map(|knot| nodes[knot.end.node].position - knot.origin);
        if !moves.any(|offset| offset.max_norm() > TELEPORT_STRETCH.half()) {
            return;
        }
        for strand in self.strands.iter().filter(|strand| strand.spans.is_empty()) {
            follow_in_wire(&mut ropes[strand.id], &self.knots[self.layout.knots_of(strand.id.into())]);
        }
        for span in self.spans.iter_mut().filter(|span| span.has_chain()) {
            let rope = &mut ropes[span.rope];
            let points = &mut rope.positions[span.particles()];
            let last = points.len() - 1;
            let origins = [(0, 0, 1), (1, last, last - 1)].map(|(side, own, next)| {
                let origin = self.knots[span.ends[side]?.node.among(self.first_knot)].origin;
                has_jumped([origin, points[own]], points[next]).then_some(origin)
            });
            if origins == [None; 2] {
                continue;
            }
            let segment = span.gauge.rest_length.over(last as u32);
            match span.ends {
                [_, None] => trail(points.iter_mut(), segment),
                [None, _] => trail(points.iter_mut().rev(), segment),
                _ => {
                    let origins = [origins[0].unwrap_or(points[0]), origins[1].unwrap_or(points[last])];
                    refit(points, &mut rope.velocities[span.particles()], origins, segment);
                }
            }
            span.restart(rope, &mut self.segments, nodes);
        }
    }
}

fn has_jumped([from, to]: [Vec3; 2], neighbour: Vec3) -> bool {
    to.distance(neighbour) - from.distance(neighbour) > TELEPORT_STRETCH
}

/// A wire is near things, which its old shape could lie inside at the new place. So it trails behind a holder as far as
/// its first wrap, and is laid straight where that is not enough.
fn follow_in_wire(rope: &mut Rope, knots: &[Knot]) {
    let last = rope.segments() as usize;
    let stops = knots.iter().map(|knot| (knot.particle, Some(knot.origin))).chain([(last, None)]);
    for (from, to) in
        [(0, None)].into_iter().chain(stops.clone()).zip(stops).filter(|(from, to)| to.0 > from.0 + 1)
    {
        let jumps = [(from, from.0 + 1), (to, to.0 - 1)].map(|((own, origin), next)| {
            origin.is_some_and(|origin| has_jumped([origin, rope.positions[own]], rope.positions[next]))
        });
        let within = rope.along_particle(from.0 as u32)..rope.along_particle(to.0 as u32);
        let is_wrap =
            |touch: &&Touch| touch.grasp.is_some_and(|grasp| grasp.is_tense) && within.contains(&touch.along);
        let wraps = rope.touches.iter().filter(is_wrap).map(|touch| rope.locate(touch.along).0);
        match jumps {
            [false, false] => {}
            [true, true] => straighten(rope, [from.0, to.0]),
            [true, false] => {
                let wrap = wraps.min();
                tow(rope, [from.0, wrap.unwrap_or(to.0)], wrap.is_some() || to.1.is_some());
            }
            [false, true] => {
                let wrap = wraps.max().map(|segment| segment + 1);
                tow(rope, [to.0, wrap.unwrap_or(from.0)], wrap.is_some() || from.1.is_some());
            }
        }
    }
}

/// Trails the particles from a holder's to another, which stays where it is if it is held.
fn tow(rope: &mut Rope, [holder, far]: [usize; 2], is_held: bool) {
    let mut leader = holder;
    while leader != far {
        let next = if far > holder { leader + 1 } else { leader - 1 };
        let segment = (rope.along_particle(next as u32) - rope.along_particle(leader as u32)).abs();
        let offset = rope.positions[next] - rope.positions[leader];
        if offset.length() <= segment {
            return loosen(rope, [holder, next]);
        } else if next == far && is_held {
            return straighten(rope, [holder.min(far), holder.max(far)]);
        }
        (rope.positions[next], leader) = (rope.positions[leader] + offset.at_most(segment), next);
    }
    loosen(rope, [holder, far]);
}

/// Its slack goes to the middle third. Slack inside a holder would fall through that.
fn straighten(rope: &mut Rope, [first, last]: [usize; 2]) {
    let [from, to] = [first, last].map(|at| rope.along_particle(at as u32));
    let chord = rope.positions[first].distance(rope.positions[last]).clamp(Fx::EPSILON, to - from);
    let (lead, middle) = (chord.over(3), to - from - chord.over(3).times(2));
    for at in first + 1..last {
        let along = rope.along_particle(at as u32) - from;
        let within = (along - lead).clamp(Fx::ZERO, middle);
        let share = (along - within + within * (lead / middle)) / chord;
        rope.positions[at] = rope.positions[first].lerp(rope.positions[last], share);
        rope.velocities[at] = rope.velocities[first].lerp(rope.velocities[last], share);
    }
    loosen(rope, [first, last]);
}

/// Drops the bends and the touches between two particles.
fn loosen(rope: &mut Rope, ends: [usize; 2]) {
    let [a, b] = ends.map(|at| rope.along_particle(at as u32));
    let is_beyond = |along: Fx| along <= a.min(b) || along >= a.max(b);
    rope.keep_corners();
    rope.bends.retain(|bend| is_beyond(bend.along));
    rope.touches.retain(|touch| is_beyond(touch.along));
}

/// Draws each point to within a segment of the one before.
fn trail<'a>(points: impl Iterator<Item = &'a mut Vec3>, segment: Fx) {
    let mut leader = None;
    for point in points {
        *point = leader.map_or(*point, |leader: Vec3| leader + (*point - leader).at_most(segment));
        leader = Some(*point);
    }
}

/// Moves a span's shape from the chord between `origins` to the one between its ends, and flattens it until it fits.
fn refit(points: &mut [Vec3], velocities: &mut [Vec3], origins: [Vec3; 2], segment: Fx) {
    let last = points.len() - 1;
    let between = |[from, to]: [Vec3; 2], at: usize| {
        from + (to - from).map(|part| part.over(last as u32).times(at as u32))
    };
    let (ends, end_velocities) = ([points[0], points[last]], [velocities[0], velocities[last]]);
    for (at, point) in points.iter_mut().enumerate().take(last).skip(1) {
        *point += between(ends, at) - between(origins, at);
    }
    // A blend of two shapes has no segment longer than the same blend of their longest.
    let longest = points.windows(2).map(|pair| pair[0].distance(pair[1])).fold(segment, Fx::max);
    let straight = ends[0].distance(ends[1]).over(last as u32);
    let kept = if straight < segment { (segment - straight) / (longest - straight) } else { Fx::ZERO };
    for at in 1..last {
        points[at] = between(ends, at).lerp(points[at], kept);
        velocities[at] = between(end_velocities, at).lerp(velocities[at], kept);
    }
}
