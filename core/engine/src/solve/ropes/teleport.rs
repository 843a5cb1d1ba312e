//! Takes spans along with holders that were moved far between two ticks.
//!
//! The whole move would otherwise lie in one segment. Shedding that throws the rope after its holder, and the rope
//! then throws its load. So the particles are laid anew, and gain no speed by it.

use super::Ropes;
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
        for span in self.spans.iter_mut().filter(|span| span.has_chain()) {
            let rope = &mut ropes[span.rope];
            let points = &mut rope.positions[span.particles()];
            let last = points.len() - 1;
            let origins = [(0, 0, 1), (1, last, last - 1)].map(|(side, own, next)| {
                let origin = self.knots[span.ends[side]?.node.among(self.first_knot)].origin;
                let stretch = points[own].distance(points[next]) - origin.distance(points[next]);
                (stretch > TELEPORT_STRETCH).then_some(origin)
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
