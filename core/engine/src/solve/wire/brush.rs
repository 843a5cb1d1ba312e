//! Contacts between two edges, where no load presses them and so neither needs a bend.
//!
//! A brush is a push and friction on the four ends of its edges. It lasts from substep to substep by its
//! two places along the ropes. Each adds fill to its rig's matrix, so a wire has only so many: see [`super::nudge`].

use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::nearest_between;

use super::friction::Friction;
use super::{Flow, NONE, Point, Wires};
use crate::collide::nearness::Nearness;
use crate::model::rope::{Touch, Touched};
use crate::solve::clock::Clock;
use crate::solve::direct::Status;
use crate::solve::direct::primal::Stance;
use crate::solve::direct::primal::{Assembly, Latch, Solution, Verdict};
use crate::state::State;
use crate::tolerances::{
    BREAKAWAY_GAIN, BREAKAWAY_SPEED, BRUSH_SOFTNESS, CONTACT_RECOVERY_SPEED, CREEP_SPEED, RIGID_SOFTNESS,
    WIRE_PIVOT_SLOP,
};
use crate::{Fx, RopeId, Vec3, Wide};

#[derive(Clone, Copy, Default)]
pub(super) struct Brush {
    pub wires: [u32; 2],
    pub along: [Fx; 2],
    /// Towards the first edge.
    pub normal: Vec3,
    /// The last known impulse along that.
    pub push: Wide,
    /// The ends of each edge as the wires were last built, and the share of the way between them.
    pub edges: [[u32; 2]; 2],
    pub shares: [Fx; 2],
    /// How far apart the two are, and the least speed at which they part.
    pub gap: Fx,
    pub leaving: Fx,
    pub friction: Fx,
    /// Whether a load pressed it as the last substep ended.
    pub is_loaded: bool,
    /// Whether it is between turns that lie side by side on a body.
    pub is_beside: bool,
    /// Whether a pinch takes its place.
    pub is_pinching: bool,
    /// As it was last placed.
    is_in_knot: bool,
    pub stance: Stance,
    pub latch: Latch,
    /// The mass that it bears in this substep, and the stiffness that the last solve gave it for that.
    mass: Wide,
    stiffness: i64,
    /// The velocity of the first edge against the second with no impulse, and one over the speed at which they slip.
    free: Vec3,
    slowness: Fx,
    /// In the last solve: its impulse, which may be a pull, and its friction's stiffness as a mass.
    impulse: Wide,
    drag: Wide,
}

impl Brush {
    pub fn new(wires: [u32; 2], along: [Fx; 2], normal: Vec3, push: Wide) -> Self {
        Self { wires, along, normal, push, ..Self::default() }
    }

    /// Its four points, each with what its velocity counts for in that of the first edge against the second.
    pub fn parts(&self) -> [(u32, Fx); 4] {
        let ([[a, b], [c, d]], [first, second]) = (self.edges, self.shares);
        [(a, Fx::ONE - first), (b, first), (c, second - Fx::ONE), (d, -second)]
    }

    fn miss(&self) -> Fx {
        self.latch.miss(self.leaving - self.normal.dot(self.free), self.leaving)
    }

    /// Whether it is as good as another, whose places are within a distance of its own.
    pub fn is_like(&self, other: &Self, within: Fx) -> bool {
        self.wires == other.wires
            && (0..2).all(|side| (self.along[side] - other.along[side]).abs() < within)
            && self.normal.dot(other.normal) > crate::fx!(0.9)
    }
}

impl Wires {
    /// The edge of a wire that holds a place, among its edges.
    pub(super) fn edge_at(&self, wire: u32, along: Fx) -> usize {
        let own = self.list[wire as usize].edges.clone();
        let before = self.edges[own.clone()].partition_point(|edge| self.point(edge.points[1]).along < along);
        let at = (own.start + before).min(own.end - 1);
        // A shortcut is not where the rope is, so a place at its end belongs to the next edge.
        at + usize::from(self.edges[at].is_locked && along >= self.point(self.edges[at].points[1]).along)
    }

    pub(super) fn reach_of(&self, brush: &Brush) -> Fx {
        self.list[brush.wires[0] as usize].radius + self.list[brush.wires[1] as usize].radius
    }

    /// Moves each brush to where its two ropes are now nearest, and drops those that have ended.
    pub(super) fn renew_brushes(&mut self, nearness: &Nearness) {
        let mut brushes = core::mem::take(&mut self.brushes);
        brushes.retain_mut(|brush| self.renew_brush(brush, nearness));
        let mut number = 0;
        brushes.iter_mut().for_each(|brush| (brush.edges[0][0], number) = (number, number + 1));
        sort_by_unique_key(&mut brushes, |brush| (brush.wires, brush.along, brush.edges[0][0]));
        brushes.dedup_by(|later, kept| {
            let is_twin = later.is_like(kept, self.reach_of(kept).over(4));
            kept.push += if is_twin { later.push } else { Wide::ZERO };
            is_twin
        });
        self.brushes = brushes;
    }

    fn renew_brush(&self, brush: &mut Brush, nearness: &Nearness) -> bool {
        let mut edges = [0, 1].map(|side| self.edge_at(brush.wires[side], brush.along[side]));
        let lines =
            |edges: [usize; 2]| edges.map(|at| self.edges[at].points.map(|at| self.point(at).position));
        let mut shares = nearest_between(lines(edges));
        let onwards = [0, 1].map(|side| {
            let end = [Fx::ZERO, Fx::ONE].iter().position(|&end| shares[side] == end);
            let next = end.map_or(NONE, |end| self.point(self.edges[edges[side]].points[end]).edges[end]);
            if next == NONE || self.is_shortcut(self.edges[next as usize].points) {
                edges[side]
            } else {
                next as usize
            }
        });
        if onwards != edges {
            (edges, shares) = (onwards, nearest_between(lines(onwards)));
        }
        let [a, b] = [0, 1].map(|side| self.spot(self.edges[edges[side]].points, shares[side]));
        let (offset, reach) = (a.position - b.position, self.reach_of(brush));
        let Some(normal) = offset.normalized().filter(|normal| normal.dot(brush.normal) > Fx::ZERO) else {
            return false;
        };
        (brush.along, brush.normal, brush.mass) = ([a.along, b.along], normal, Wide::ZERO);
        brush.stance.end_substep();
        let [first, second] = brush.wires.map(|wire| self.list[wire as usize].id);
        offset.dot(normal) - reach <= if brush.push > Wide::ZERO { reach.half() } else { reach.over(4) }
            && edges[0].abs_diff(edges[1]) > usize::from(first == second)
            && !self.are_in_one_lock(edges.map(|at| self.edges[at].points))
            && nearness.may_meet(first, second)
            && !self.are_joined([a, b], edges.map(|at| self.edges[at].points))
    }

    /// Finds a brush's edges and its gap.
    pub(super) fn place_brush(&self, brush: &mut Brush, state: &State, clock: &Clock) {
        let mut places = [Vec3::ZERO; 2];
        for (side, place) in places.iter_mut().enumerate() {
            let edge = &self.edges[self.edge_at(brush.wires[side], brush.along[side])];
            let [from, to] = edge.points.map(|at| self.point(at));
            let share =
                ((brush.along[side] - from.along) / edge.rest.max(Fx::EPSILON)).clamp(Fx::ZERO, Fx::ONE);
            (brush.edges[side], brush.shares[side], *place) =
                (edge.points, share, from.position.lerp(to.position, share));
        }
        let ([a, b], reach) =
            (brush.wires.map(|wire| &state.ropes[self.list[wire as usize].id].props), self.reach_of(brush));
        let gap = brush.normal.dot(places[0] - places[1]) - reach;
        brush.is_in_knot = self.is_in_knot(brush);
        // Outside a knot only a deep overlap is undone, or a heap would creep.
        let recovery = (-gap - reach.over(if brush.is_in_knot { 32 } else { 4 })).max(Fx::ZERO)
            * clock.stable_rate(a.contact_hardness);
        brush.leaving = recovery.min(CONTACT_RECOVERY_SPEED) - gap.max(Fx::ZERO).times(clock.rate);
        (brush.gap, brush.friction) = (gap, Friction::between(a, b).plain);
    }

    /// Places the brushes of the wires that are not settled, and lists each under its first wire.
    pub(super) fn place_brushes(&mut self, state: &State, clock: &Clock) {
        let (mut brushes, first) = (core::mem::take(&mut self.brushes), self.placed.len());
        for (brush, at) in brushes.iter_mut().zip(0..) {
            if brush.wires.iter().any(|&wire| !self.list[wire as usize].is_settled) {
                self.place_brush(brush, state, clock);
                brush
                    .edges
                    .as_flattened()
                    .iter()
                    .for_each(|&point| self.points[point as usize].is_brushed = true);
            }
            self.placed.extend((!self.list[brush.wires[0] as usize].is_settled).then_some(at));
        }
        sort_by_unique_key(&mut self.placed[first..], |&at| (brushes[at as usize].wires[0], at));
        let mut from = first;
        for (wire, own) in self.list.iter_mut().zip(0..).filter(|(wire, _)| !wire.is_settled) {
            let count = self.placed[from..].partition_point(|&at| brushes[at as usize].wires[0] == own);
            (wire.brushes, from) = (from..from + count, from + count);
        }
        self.brushes = brushes;
    }

    /// The impulse that comes into the leg of one of a brush's edges at either end. A knot's tail is slack, so it need not
    /// run through. Edges that jam in a slack rope can pull with any force, but that is no load.
    pub(super) fn load_at(&self, brush: &Brush, side: usize) -> Wide {
        let leg = &self.legs[self.edges[self.point(brush.edges[side][0]).edges[1] as usize].leg];
        let [a, b] = [leg.edges.start, leg.edges.end - 1].map(|at| self.tension(&self.edges[at]));
        let is_own = brush.wires[0] == brush.wires[1];
        // A leg that is tied at both ends has no tail. A pull at one end is that of a load which has fallen onto its own slack.
        if is_own && leg.points.iter().all(|&end| self.point(end).knot.is_some()) {
            return a.min(b);
        }
        // Any slack rope that hangs against itself has its own weight at one end.
        a.min(b).max(a.max(b) - if is_own { self.list[brush.wires[0] as usize].own_pull } else { Wide::ZERO })
    }

    /// The impulse of the touches at the ends of one of a brush's edges. Those that squeeze a point bear on each other.
    pub(super) fn pressing_at(&self, brush: &Brush, side: usize) -> Wide {
        let touches = brush.edges[side].into_iter().flat_map(|point| self.touches_of(point));
        touches.filter(|touch| !touch.is_squeezed).map(|touch| touch.push).sum()
    }

    /// What a brush must bear: its ropes, or else what would weigh as much as their loads and the bodies that press there.
    fn borne_mass(&self, brush: &Brush, clock: &Clock) -> Wide {
        let pressing = self.pressing_at(brush, 0) + self.pressing_at(brush, 1);
        let weight = pressing + self.load_at(brush, 0).max(self.load_at(brush, 1));
        let [a, b] = brush.wires.map(|wire| self.list[wire as usize].mass);
        clock.weighing(weight).max(a.max(b))
    }

    /// The velocity of a brush's first edge against its second.
    #[inline(always)]
    pub(super) fn passing(&self, brush: &Brush, flow: impl Fn(&Point) -> &Flow) -> Vec3 {
        let [first, second] = [0, 1].map(|side| {
            let [from, to] = brush.edges[side].map(|point| flow(self.point(point)).linear);
            from.lerp(to, brush.shares[side])
        });
        first - second
    }

    /// Friction is a drag that gives its limit at the speed of slip with which the substep began. Ropes that strike each other
    /// may slip as fast as they closed.
    pub(super) fn seat_brush(&mut self, at: usize, clock: &Clock) {
        let brush = &self.brushes[at];
        let (start, free) =
            (self.passing(brush, |point| &point.start), self.passing(brush, |point| &point.free));
        let (mass, speed) = (self.borne_mass(brush, clock), brush.normal.dot(start));
        // A knot must not creep, but a heap would be slow to give way.
        let least = if brush.is_in_knot { CREEP_SPEED } else { BREAKAWAY_SPEED };
        let brush = &mut self.brushes[at];
        (brush.free, brush.mass) = (free, brush.mass.max(mass));
        brush.slowness = (start - brush.normal * speed).length().max(-speed).max(least).positive_recip();
        brush.latch = brush.stance.guess(brush.push > Wide::ZERO, || brush.leaving - speed > WIRE_PIVOT_SLOP);
    }

    fn unknowns_of(&self, brush: &Brush) -> [(u32, Fx); 4] {
        brush.parts().map(|(point, part)| (self.point(point).unknown, part))
    }

    pub(super) fn add_brush(&mut self, at: usize, assembly: &mut Assembly) {
        let (unknowns, brush) = (self.unknowns_of(&self.brushes[at]), &mut self.brushes[at]);
        brush.latch.turn();
        let hardness = brush.mass.scaled(-BRUSH_SOFTNESS);
        brush.stiffness = if brush.latch.is_free() { assembly.unit.hardness(hardness, 0) } else { 0 };
        let most = if brush.is_in_knot { brush.mass.scaled(-RIGID_SOFTNESS) } else { hardness };
        brush.drag = (brush.push * brush.friction * brush.slowness).min(most);
        if brush.stiffness != 0 || brush.drag != Wide::ZERO {
            let across = (assembly.unit.hardness(brush.drag, 0), -brush.free);
            assembly.add_blend(unknowns, brush.normal, (brush.stiffness, brush.miss()), across);
        }
    }

    pub(super) fn review_brush(
        &mut self,
        at: usize,
        solution: &Solution,
        releases: u8,
        clock: &Clock,
    ) -> Verdict {
        let (unknowns, brush) = (self.unknowns_of(&self.brushes[at]), &mut self.brushes[at]);
        let (latch, shortfall) = (brush.latch, solution.of_blend(unknowns, brush.normal, brush.miss()));
        let due = latch.due_one_way(shortfall.speed());
        brush.impulse = shortfall.impulse(brush.stiffness, solution.unit);
        (brush.push, brush.stance) = (brush.impulse.max(Wide::ZERO), Stance::after(latch, due));
        let can_move = brush.latch.choose(due, brush.leaving < Fx::ZERO, releases);
        let brush = &self.brushes[at];
        let [a, b] = brush.wires.map(|wire| &self.list[wire as usize]);
        let leeway = a.leeway.max(b.leeway);
        let is_wrong = match (latch.status(), due) {
            (Status::AtLeast, Status::Free) => {
                shortfall.speed() > leeway.min(a.most_sinking + b.most_sinking)
            }
            (Status::Free, Status::AtLeast) => -brush.impulse > self.point(brush.edges[0][0]).mass * leeway,
            _ => false,
        };
        // Was it hard enough for the load that it has turned out to bear?
        let mut is_rough = false;
        if latch.is_free() && shortfall.speed() > self.reach_of(brush).over(64).times(clock.rate) {
            let mass = self.borne_mass(brush, clock);
            is_rough = mass > brush.mass.times(2);
            self.brushes[at].mass = self.brushes[at].mass.max(mass);
        }
        is_rough |= self.loosen_brush(at);
        Verdict { is_wrong, can_move, is_rough, is_stale: false }
    }

    /// Softens the drag of a loaded brush that a blow has made slip much faster than it was to. That would else give many
    /// times Coulomb's limit, and lock as a wedge does. Tells whether it must be solved again for that.
    ///
    /// A slow slip is left to gather speed over the substeps. So is a knot's, where one that let go would overload the next.
    fn loosen_brush(&mut self, at: usize) -> bool {
        let brush = &self.brushes[at];
        if brush.is_in_knot || brush.drag == Wide::ZERO || brush.push <= self.least_loads(brush, true)[0] {
            return false;
        }
        let slip = self.slip_of(brush).length();
        let growth = slip * brush.slowness;
        let is_overloaded = slip >= CONTACT_RECOVERY_SPEED && growth > Fx::ONE + Fx::ONE.over(4);
        if is_overloaded {
            // It is taken to go on gathering speed as it has.
            self.brushes[at].slowness = (slip * growth.min(Fx::ONE.times(BREAKAWAY_GAIN))).positive_recip();
        }
        is_overloaded
    }

    /// The velocity with which its first edge slipped on its second in the last solve.
    fn slip_of(&self, brush: &Brush) -> Vec3 {
        let passing = self.passing(brush, |point| &point.solved);
        passing - brush.normal * brush.normal.dot(passing)
    }

    /// A brush's force on its first edge in the last solve, as a part of the tick's mean.
    pub(super) fn brush_force(&self, brush: &Brush, clock: &Clock) -> Vec3 {
        brush.normal * clock.force(brush.impulse) - self.slip_of(brush) * clock.force(brush.drag)
    }

    /// The last substep's brushes, and its nudges that pushed, each after its first rope.
    pub(super) fn brushed(&self, clock: &Clock) -> impl Iterator<Item = (RopeId, Touch)> {
        let nudges = self.nudges.iter().map(|nudge| &nudge.brush).filter(|brush| brush.push > Wide::ZERO);
        self.brushes.iter().chain(nudges).map(|brush| {
            let [(rope, along), (other, place)] = [0, 1].map(|side| {
                let [from, to] = brush.edges[side].map(|point| self.place(point));
                (self.list[brush.wires[side] as usize].id, from + (to - from) * brush.shares[side])
            });
            let (normal, force) = (brush.normal, brush.push.times(clock.rate).to_fx());
            (rope, Touch { along, other: Touched::Rope(other, place), normal, force, grasp: None })
        })
    }
}
