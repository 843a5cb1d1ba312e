//! Decides, before each substep, which points of a wire make its shape.

use tautline_base::sort::restore_order;

use super::failsafe::place_of_corner;
use super::obstacle::{SAME_NORMAL, Surroundings};
use super::touch::Other;
use super::{Kind, NONE, Point, Wires};
use crate::collide::Collisions;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::ropes::Ropes;
use crate::solve::weather::Weather;
use crate::state::State;
use crate::{Fx, Vec3, Wide, fx};

impl Wires {
    pub(in crate::solve) fn shape(
        &mut self,
        state: &State,
        (Collisions { nearness, pairs, .. }, is_first): (&Collisions, bool),
        bodies: &mut Bodies,
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        for point in &mut self.points {
            if let Kind::Particle(index) = point.kind {
                let rope = &state.ropes[self.list[point.wire as usize].id];
                (point.position, point.velocity) =
                    (rope.positions[index as usize], rope.velocities[index as usize]);
            }
        }
        self.start_locks(bodies);
        self.start_reels(clock);
        self.list_touches();
        for wire in 0..self.list.len() {
            self.list[wire].misjudged = 0;
            self.choose_carried(wire, clock);
        }
        if self.order.iter().any(|&point| self.point(point).kind == Kind::Bend) {
            self.link_points();
            self.prune_bends(clock);
            self.thin_bends(Surroundings { state, pairs, bodies });
        }
        for wire in 0..self.list.len() {
            self.keep_corners(wire, Surroundings { state, pairs, bodies });
            self.hand_over_momentum(wire, is_first);
        }
        self.link_points();
        self.renew_touches(state, nearness, bodies, clock);
        if self.bend_at_tense_particles() {
            self.link_points();
            self.list_touches();
        }
        if self.wind(Surroundings { state, pairs, bodies }, clock) {
            self.link_points();
        }
        if self.refine() {
            self.link_points();
        }
        self.weigh_coils(state, bodies, ropes, weather);
        self.build((state, nearness), bodies, ropes, weather, clock);
    }

    /// Puts the points in order, and drops those that are gone. Nothing passes a wire's ends.
    pub(super) fn sort(&mut self) {
        let Self { order, points, list, .. } = self;
        order.retain(|&point| !points[point as usize].is_gone && !points[point as usize].is_wound);
        restore_order(order, |&index| {
            let point = &points[index as usize];
            (point.wire, point.end, point.along, index)
        });
        let mut from = 0;
        for (wire, own) in list.iter_mut().zip(0..) {
            let count = order[from..].partition_point(|&point| points[point as usize].wire == own);
            (wire.order, from) = (from..from + count, from + count);
        }
    }

    /// Tells each point that is not carried its neighbours, and each carried one its edge's ends.
    pub(super) fn link_points(&mut self) {
        self.sort();
        for wire in &self.list {
            let order = &self.order[wire.order.clone()];
            let mut link = |side: usize, last: u32, &index: &u32| {
                let point = &mut self.points[index as usize];
                point.beside[side] = last;
                if point.is_carried { last } else { index }
            };
            order.iter().fold(NONE, |last, index| link(0, last, index));
            order.iter().rfold(NONE, |last, index| link(1, last, index));
        }
    }

    pub(super) fn list_touches(&mut self) {
        self.points
            .iter_mut()
            .for_each(|point| (point.first_touch, point.partner, point.pressed) = (NONE, NONE, Wide::ZERO));
        for (index, touch) in self.touches.iter_mut().enumerate().rev() {
            touch.next = core::mem::replace(&mut self.points[touch.point as usize].first_touch, index as u32);
            if let Other::Rope(other) = touch.other {
                self.points[other as usize].pressed += touch.push;
                (self.points[other as usize].partner, self.points[touch.point as usize].partner) =
                    (touch.point, other);
            }
        }
    }

    fn start_reels(&mut self, clock: &Clock) {
        for wire in &mut self.list {
            let edges =
                [wire.order.start, wire.order.end - 2].map(|at| &self.points[self.order[at] as usize]);
            let pulls = edges.map(|point| point.pull);
            for (end, outwards) in [-Fx::ONE, Fx::ONE].into_iter().enumerate() {
                let flow = wire.reels[end].as_mut().map_or(Fx::ZERO, |reel| reel.start(pulls[end], clock));
                self.points[wire.ends[end] as usize].slide = flow * outwards;
            }
            let hauls = (0..2).filter_map(|end| Some(pulls[end].min(wire.reels[end]?.most_impulse?)));
            wire.hauled = hauls.max().map_or(Wide::ZERO, |haul| clock.weighing(haul));
        }
    }

    /// Carries each particle that a bend is about to pass, and each that lies straight between its
    /// neighbours and is near a bend or under a tension that keeps it so.
    fn choose_carried(&mut self, wire: usize, clock: &Clock) {
        let (wire, points, touches) = (&self.list[wire], &mut self.points, &self.touches);
        let order = &self.order[wire.order.clone()];
        // A wave crosses 2^(level + 1) segments within a substep or so at this impulse × 4^level.
        let taut = (wire.density * wire.segment * wire.segment).times(clock.rate).scaled(-1);
        let is_free = |point: &Point| matches!(point.kind, Kind::Particle(_)) && point.is_plain();
        let (mut behind, mut ahead) = (0, 0);
        for at in 0..order.len() {
            let point = &points[order[at] as usize];
            let (true, Kind::Particle(index)) = (is_free(point), point.kind) else {
                behind = at;
                continue;
            };
            while ahead <= at || is_free(&points[order[ahead] as usize]) {
                ahead += 1;
            }
            let (mut is_passed, mut is_near) = (false, false);
            for other in [behind, ahead].map(|at| &points[order[at] as usize]) {
                let apart = (other.along - point.along).abs();
                if matches!(other.kind, Kind::Particle(_)) {
                    is_passed |= apart < wire.segment.over(8);
                } else {
                    is_passed |= apart < wire.radius.half() + (other.slide.abs() * clock.h).times(2);
                    is_near |= apart < wire.segment * fx!(0.4);
                }
            }
            let is_taut = wire.most_bends > 0
                && !wire.meets_actors
                && point.pull >= taut.scaled(2 * index.trailing_zeros() as i32).max(Wide::from_bits(1));
            let mut own = point.touches_in(touches);
            let squeeze = own.next().and_then(|first| Some([first, own.find(|other| first.opposes(other))?]));
            // Between two faces, a squeeze that rested on one or two points would be lost with them.
            let is_clamped = squeeze.is_some_and(|[a, b]| a.normal.dot(b.normal) < -SAME_NORMAL);
            let is_spare = (is_near || is_taut) && wire.rigidity == Wide::ZERO && !is_clamped;
            let point = &mut points[order[at] as usize];
            (point.is_carried, point.is_passed, point.is_squeezed) =
                (is_passed || is_spare, is_passed, squeeze.is_some());
            point.slides = false;
        }
        keep_shape(points, order, wire.slop.half());
    }

    /// Puts a bend in the place of each point that had to go, if the rope would cut into a body without it.
    fn keep_corners(&mut self, wire: usize, around: Surroundings) {
        let (order, slop) = (self.list[wire].order.clone(), self.list[wire].slop);
        let (mut from, mut ahead) = (self.order[order.start], 0);
        for at in order.start + 1..order.end - 1 {
            let is_node = |at: usize| self.point(self.order[at]).is_kept();
            let point = self.point(self.order[at]);
            if is_node(at) {
                from = self.order[at];
                continue;
            }
            let had_to_go = |point: &Point| (point.is_gone || point.is_passed) && point.was_own;
            if !had_to_go(point) {
                continue;
            }
            while ahead <= at || !is_node(ahead) {
                ahead = ahead.max(at) + 1;
            }
            let [first, last] = [from, self.order[ahead]].map(|at| self.point(at));
            let (places, between) =
                ([first.position, point.position, last.position], [first.along, last.along]);
            // Of several in a row, each is weighed against the next. A chord to the last could already be in the body.
            let next = || self.order[at + 1..ahead].iter().find(|&&next| had_to_go(self.point(next)));
            if off_line(places[1], places[0], places[2]) > slop
                && self.list[wire].most_bends > 0
                && self.needs_corner([from, self.order[at], *next().unwrap_or(&self.order[ahead])], around)
            {
                let (along, point) = (place_of_corner(places, between), self.point(self.order[at]));
                let bend =
                    Point::new(point.wire, Kind::Bend, along, point.position, point.velocity, point.pull);
                from = self.add_bend(bend);
            }
        }
    }

    /// Gives the ends of each edge the momentum that the points on it lose by being carried or taken away. That passes on
    /// what a command has done to them too.
    pub(super) fn hand_over_momentum(&mut self, wire: usize, is_first: bool) {
        let (order, points) = (&self.order[self.list[wire].order.clone()], &mut self.points);
        let mut first = 0;
        while first + 1 < order.len() {
            let inner = order[first + 1..].iter().take_while(|&&at| !points[at as usize].is_kept()).count();
            let (run, last) = (&order[first..=first + inner + 1], first + inner + 1);
            let ends = [order[first], order[last]].map(|at| at as usize);
            if run[1..=inner].iter().any(|&at| points[at as usize].was_own) {
                let (from, to, mut momenta) = (&points[ends[0]], &points[ends[1]], [Vec3::ZERO; 2]);
                // Until a wire is built, it is not known which way its rope runs through a bend.
                let noise = if is_first { from.slide.abs() + to.slide.abs() } else { Fx::ZERO };
                for [behind, point, ahead] in
                    run.array_windows().map(|three| three.map(|at| &points[at as usize]))
                {
                    let share = point.share_between(from, to);
                    let lost = point.velocity - Point::velocity_between(from, to, share);
                    if lost.max_norm() > noise + fx!(0.0001) {
                        let momentum = lost * (ahead.along - behind.along).half();
                        (momenta[0], momenta[1]) =
                            (momenta[0] + momentum - momentum * share, momenta[1] + momentum * share);
                    }
                }
                let along =
                    |at: Option<&u32>, end: usize| points[at.map_or(ends[end], |&at| at as usize)].along;
                let lengths = [
                    to.along - along(order[..first].iter().rfind(|&&at| points[at as usize].is_kept()), 0),
                    along(order[last + 1..].iter().find(|&&at| points[at as usize].is_kept()), 1)
                        - from.along,
                ];
                for end in 0..2 {
                    points[ends[end]].blow += momenta[end] / lengths[end].half().max(Fx::EPSILON);
                }
                run[1..=inner].iter().for_each(|&at| points[at as usize].was_own = false);
            }
            first = last;
        }
    }

    /// Takes away the bends that have run into something, and those that hold no shape.
    fn prune_bends(&mut self, clock: &Clock) {
        let (mut last, mut has_straightened) = (NONE, false);
        for at in 0..self.order.len() {
            let index = self.order[at];
            let point = self.point(index);
            if point.is_carried {
                continue;
            }
            if point.kind != Kind::Bend {
                if point.is_barrier() {
                    self.prune_up_to(index);
                }
                (last, has_straightened) = (index, false);
                continue;
            }
            let (wire, [from, to]) = (self.wire_of(index), [last, point.beside[1]].map(|at| self.point(at)));
            // One that is only about to meet another stays while the rope would cut a corner without it.
            let is_spare = || off_line(point.position, from.position, to.position) < wire.radius.half();
            let meets = [[from, point], [point, to]].map(|[a, b]| {
                let room = b.along - a.along - wire.radius.over(4);
                let closing = (a.slide - b.slide) * clock.h;
                // Two bends that overtook each other would leave a zigzag.
                let overtakes = a.kind == b.kind && b.along - a.along < closing;
                room < Fx::ZERO || overtakes || room < closing.times(2) && is_spare()
            });
            let push = self.push_on(index);
            let is_gone = if meets[0] && from.is_barrier() || meets[1] && to.is_barrier() {
                true
            } else if meets[1] && to.kind == Kind::Bend {
                push <= self.push_on(point.beside[1])
            } else if meets[0] && from.kind == Kind::Bend {
                true
            } else {
                // In the air, a shape that one substep changes is not worth its short edges, which would whip.
                let change = || {
                    (point.velocity - from.velocity)
                        .rough_length()
                        .max((to.velocity - point.velocity).rough_length())
                };
                let least_off = match point.first_touch {
                    NONE => (change() * clock.h).clamp(wire.slop.half(), wire.radius.half()),
                    _ => wire.slop.half(),
                };
                // Two in a row could together cut far more than either.
                has_straightened = !has_straightened
                    && push == Wide::ZERO
                    && point.partner == NONE
                    // One that was added where the rope comes off a curve would only be added again.
                    && self.touches_of(index).all(|touch| touch.is_flat || touch.gap > wire.slop.over(4))
                    && !self.is_knotted(point.wire, [from.along, to.along])
                    && off_line(point.position, from.position, to.position) < least_off;
                has_straightened
            };
            self.points[index as usize].is_gone = is_gone;
            last = if is_gone { last } else { index };
        }
    }

    /// Thins each segment that has too many bends to last, where the rope then sinks least. None goes that holds a body out.
    fn thin_bends(&mut self, around: Surroundings) {
        let mut first = 0;
        for last in 1..self.order.len() {
            if !matches!(self.point(self.order[last]).kind, Kind::Particle(_)) {
                continue;
            }
            let inner = core::mem::replace(&mut first, last) + 1..last;
            let most = self.wire_of(self.order[last]).lasting_bends();
            let is_bend = |point: &Point| point.kind == Kind::Bend && !point.is_gone;
            while self.order[inner.clone()].iter().filter(|&&at| is_bend(self.point(at))).count() > most {
                let bends = self.order[inner.clone()].iter().filter(|&&at| is_bend(self.point(at)));
                let corners = bends.map(|&at| [self.next_kept(at, 0), at, self.next_kept(at, 1)]);
                // A new bend lies on the chord that has sunk deepest. By flatness alone it would go before it is pushed out.
                let sinking = |corner: &[u32; 3]| {
                    let [from, bend, to] = corner.map(|at| self.point(at).position);
                    off_line(bend, from, to)
                        - self.touches_of(corner[1]).map(|touch| touch.gap).fold(Fx::ZERO, Fx::min)
                };
                match corners.min_by_key(sinking).filter(|&corner| !self.needs_corner(corner, around)) {
                    Some([_, bend, _]) => self.points[bend as usize].is_gone = true,
                    None => break,
                }
            }
        }
    }

    /// The nearest point to one side of an inner one that is neither carried nor gone.
    pub(super) fn next_kept(&self, mut point: u32, side: usize) -> u32 {
        loop {
            point = self.point(point).beside[side];
            if !self.point(point).is_gone {
                return point;
            }
        }
    }

    /// Takes away all the bends that have reached a barrier, since several can in one substep.
    fn prune_up_to(&mut self, barrier: u32) {
        let limit = self.point(barrier).along - self.wire_of(barrier).radius.over(4);
        let mut at = self.point(barrier).beside[0];
        while let Some(bend) = self.points.get_mut(at as usize)
            && bend.kind == Kind::Bend
            && (bend.is_gone || bend.along > limit)
        {
            (bend.is_gone, at) = (true, bend.beside[0]);
        }
    }

    /// The impulse of the contacts that need a bend. One that only lies on a flat face does not.
    pub(super) fn push_on(&self, index: u32) -> Wide {
        let needed = self.touches_of(index).filter(|touch| touch.grasp.is_tense || !touch.is_flat);
        needed.map(|touch| touch.push).sum::<Wide>() + self.point(index).pressed
    }

    /// Puts a bend in the place of each particle that tension presses round a corner, so that the
    /// rope can run there. Tells whether there was any.
    fn bend_at_tense_particles(&mut self) -> bool {
        let known = self.points.len();
        for at in 0..self.touches.len() {
            let (index, touch) = (self.touches[at].point, &self.touches[at]);
            if !touch.grasp.is_tense || !matches!(touch.other, Other::Body(_)) || touch.is_flat {
                continue;
            }
            let (point, wire) = (self.point(index), self.wire_of(index));
            if !matches!(point.kind, Kind::Particle(_))
                || point.is_barrier()
                || self.is_knotted(point.wire, [point.along; 2])
            {
                continue;
            }
            let [from, to] = point.beside.map(|at| self.point(at).position);
            if off_line(point.position, from, to) > wire.slop && self.has_room_at(index, point.along) {
                let bend = self.add_bend(Point { kind: Kind::Bend, ..*point });
                self.points[index as usize].is_carried = true;
                for touch in &mut self.touches {
                    touch.point = if touch.point == index { bend } else { touch.point };
                    touch.other =
                        if touch.other == Other::Rope(index) { Other::Rope(bend) } else { touch.other };
                }
            }
        }
        self.points.len() > known
    }

    pub(super) fn add_bend(&mut self, bend: Point) -> u32 {
        self.order.push(self.points.len() as u32);
        self.points.push(Point { pull_sum: Wide::ZERO, ..bend });
        self.points.len() as u32 - 1
    }

    /// Whether the segment at a place on a point's wire may have another bend.
    pub(super) fn has_room_at(&self, point: u32, along: Fx) -> bool {
        self.bends_at(point, along) < self.wire_of(point).most_bends as usize
    }

    /// How many bends the segment at such a place has.
    pub(super) fn bends_at(&self, point: u32, along: Fx) -> usize {
        let wire = self.wire_of(point);
        let (order, sorted) =
            (&self.order[wire.order.clone()], self.list.last().map_or(0, |last| last.order.end));
        let (earlier, later) = order.split_at(order.partition_point(|&at| self.point(at).along < along));
        let is_bend = |&&at: &&u32| !matches!(self.point(at).kind, Kind::Particle(_));
        let around = earlier.iter().rev().take_while(is_bend).chain(later.iter().take_while(is_bend));
        let old = around.filter(|&&at| !self.point(at).is_gone).count();
        let is_beside = |&&at: &&u32| {
            self.point(at).wire == self.point(point).wire
                && (self.point(at).along - along).abs() < wire.segment
        };
        old + self.order[sorted..].iter().filter(is_beside).count()
    }

    /// Nearly the same as the first of [`heading`](Self::heading).
    pub(super) fn rough_heading(&self, index: u32) -> Vec3 {
        let point = self.point(index);
        let [from, to] = point.beside.map(|at| self.points.get(at as usize).unwrap_or(point).position);
        (to - from).normalized().unwrap_or_else(|| self.heading(index).0)
    }

    /// The unit direction of the rope at a point that is not carried, and those of its two edges.
    pub(super) fn heading(&self, index: u32) -> (Vec3, [Vec3; 2]) {
        let point = self.point(index);
        let towards = |side: usize| {
            self.points
                .get(point.beside[side] as usize)
                .and_then(|at| (at.position - point.position).normalized())
        };
        let (behind, ahead) = (towards(0).map(|back| -back), towards(1));
        let edges = [behind.or(ahead), ahead.or(behind)].map(|edge| edge.unwrap_or(Vec3::X));
        ((edges[0] + edges[1]).normalized().unwrap_or_else(|| edges[0].perpendicular()), edges)
    }
}

/// Stops carrying the particles that are needed to keep a wire within `limit` of its shape.
fn keep_shape(points: &mut [Point], order: &[u32], limit: Fx) {
    let mut first = 0;
    while first + 1 < order.len() {
        let mut last =
            first + 1 + order[first + 1..].iter().take_while(|&&at| points[at as usize].is_carried).count();
        while last > first + 1 {
            let [from, to] = [first, last].map(|at| &points[order[at] as usize]);
            let strays = (first + 1..last).filter(|&at| !points[order[at] as usize].is_passed).map(|at| {
                let point = &points[order[at] as usize];
                (
                    (from.position.lerp(to.position, point.share_between(from, to)) - point.position)
                        .rough_length(),
                    at,
                )
            });
            let Some((_, worst)) = strays.max().filter(|&(off, _)| off > limit) else { break };
            (points[order[worst] as usize].is_carried, last) = (false, worst);
        }
        first = last;
    }
}

/// How far a point is from the straight stretch between two others.
fn off_line(point: Vec3, from: Vec3, to: Vec3) -> Fx {
    let Some(direction) = (to - from).normalized() else { return point.distance(from) };
    let reach = (point - from).dot(direction).clamp(Fx::ZERO, (to - from).dot(direction));
    (point - from - direction * reach).rough_length()
}

impl Point {
    pub(super) fn share_between(&self, from: &Self, to: &Self) -> Fx {
        ((self.along - from.along) / (to.along - from.along).max(Fx::EPSILON)).clamp(Fx::ZERO, Fx::ONE)
    }

    /// The rope's velocity on the edge between two points, which it may be running through.
    pub(super) fn velocity_between(from: &Self, to: &Self, share: Fx) -> Vec3 {
        if from.slide == Fx::ZERO && to.slide == Fx::ZERO {
            return from.velocity.lerp(to.velocity, share);
        }
        let direction = (to.position - from.position).normalized().unwrap_or_default();
        let [from, to] = [from, to].map(|end| end.velocity + (end.tangent - direction) * end.slide);
        from.lerp(to, share)
    }
}
