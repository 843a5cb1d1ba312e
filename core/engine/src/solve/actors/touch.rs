//! An actor's contact with a body, a rope, another actor or itself: a push, and friction as a drag.
//!
//! It is as hard as its load needs, and goes on and off as a wire's contacts do. One that would fill the matrix is left out
//! of it until it acts.

use tautline_base::math::lean::Lean;
use tautline_base::math::unsaturated::{LeanScalar, LeanVector};

use super::Actors;
use super::mesh::Point;
use crate::model::actor::{Actor, Graze};
use crate::model::sleep::Member;
use crate::solve::clock::Clock;
use crate::solve::direct::Status;
use crate::solve::direct::primal::{Assembly, FIXED, Graph, Latch, Seats, Solution, Stance, Verdict};
use crate::solve::drag::{Drag, loosened, speed_of};
use crate::solve::node::{Node, NodeIndex};
use crate::solve::ropes::Ropes;
use crate::solve::wire::Wires;
use crate::store::index::Mention;
use crate::tolerances::{
    CALM_SUBSTEP_RATE, CONTACT_RECOVERY_SPEED, GRAZE_RECOVERY_RATE, NOMINAL_GRAVITY, PATH_SOFTNESS,
    RIGID_SOFTNESS, ROPE_SLOP, WIRE_PIVOT_SLOP,
};
use crate::{Fx, ParticleSet, Vec3, Wide, fx};

/// A contact whose movable points count for less than this is beside one that is driven, and would fling them.
const LEAST_MOBILITY: Fx = fx!(0.03);

/// One side of a contact.
#[derive(Clone, Copy)]
pub(super) enum Site {
    /// A mean of a mesh's points.
    Mesh {
        parts: [(u32, Fx); 3],
    },
    Wire {
        wire: u32,
        along: Fx,
    },
    /// A point of a body, or of a rod by its nearest particle.
    Node {
        node: NodeIndex,
        lever: Vec3,
        /// The segment's other particle, and its share. A rod's skin is straight between them however they are turned, so
        /// its lever is from that line.
        beside: Option<(NodeIndex, Fx)>,
    },
}

/// A vertex that a contact acts on.
#[derive(Clone, Copy, Default)]
struct Slot {
    vertex: u32,
    unknown: u32,
    /// What its velocity counts for in that of the first side against the second.
    weight: Fx,
    knot: Option<u32>,
}

pub(super) struct Touch {
    pub graze: Graze<Member>,
    sites: [Site; 2],
    /// The node by which the second side is in a rig.
    pub holder: NodeIndex,
    /// Between the two surfaces, and the two radii together.
    gap: Fx,
    thickness: Fx,
    friction: Fx,
    /// How fast the surface of a body runs there, by itself.
    pub belt: Vec3,
    /// How much faster it must leave a body, because that turns.
    pub overtaking: Fx,
    /// The normal, and two directions across it.
    axes: [Vec3; 3],
    /// The first side's come first, and `split` are those.
    slots: [Slot; 6],
    split: u8,
    count: u8,
    /// For each side that turns, the unknown of its spin, and what that counts for along each axis.
    spins: [(u32, [Lean; 3]); 2],
    bits: u64,
    /// The least speed at which its sides part, and by how much each row falls short with no impulse.
    leaving: Fx,
    misses: [Fx; 3],
    /// The mass that it must bear.
    borne: Wide,
    /// Its stiffness along its normal, as a mass.
    hardness: Wide,
    /// One over the mass of the lighter of the two things, beside which its errors must be small.
    lightness: Wide,
    is_idle: bool,
    is_listed: bool,
    pub latch: Latch,
    stance: Stance,
    drag: Drag,
    /// In the last solve: the limit of its friction, its stiffness along the normal and across it, and its impulses.
    given: Wide,
    stiffness: [i64; 2],
    impulses: [Wide; 3],
    /// Its last known push and speed of slip.
    push: Wide,
    slip: Fx,
}

/// Gives new contacts what those of the same features were left with. Both are in order.
pub(super) fn resume<O: Copy + Into<Member>>(touches: &mut [Touch], mut old: &[Graze<O>], clock: &Clock) {
    let key_of = |old: &Graze<O>| (Mention::from(old.other), old.feature);
    for touch in touches {
        let key = (Mention::from(touch.graze.other), touch.graze.feature);
        old = &old[old.iter().take_while(|old| key_of(old) < key).count()..];
        if let Some((same, later)) = old.split_first().filter(|(old, _)| key_of(old) == key) {
            (touch.graze.force, touch.graze.held) = (same.force, same.held.min(touch.graze.held));
            (touch.push, touch.slip, old) = (Wide::from(same.push) * clock.h, same.slip, later);
        }
    }
}

impl Touch {
    /// Its graze has the overlap that it may keep, if it is new.
    pub fn new(
        graze: Graze<Member>,
        sites: [Site; 2],
        holder: NodeIndex,
        [gap, thickness, friction]: [Fx; 3],
    ) -> Self {
        Self {
            graze,
            sites,
            holder,
            gap,
            thickness,
            friction,
            belt: Vec3::ZERO,
            overtaking: Fx::ZERO,
            axes: [graze.normal; 3],
            slots: Default::default(),
            split: 0,
            count: 0,
            spins: [(FIXED, Default::default()); 2],
            bits: 0,
            leaving: Fx::ZERO,
            misses: [Fx::ZERO; 3],
            borne: Wide::ZERO,
            hardness: Wide::ZERO,
            lightness: Wide::ZERO,
            is_idle: true,
            is_listed: false,
            latch: Latch::acting(false),
            stance: Stance::Open,
            drag: Drag::default(),
            given: Wide::ZERO,
            stiffness: [0; 2],
            impulses: [Wide::ZERO; 3],
            push: Wide::ZERO,
            slip: Fx::ZERO,
        }
    }

    /// The points of meshes that it acts on.
    pub fn points(&self) -> impl Iterator<Item = usize> {
        let parts =
            self.sites.iter().flat_map(|site| if let Site::Mesh { parts } = site { &parts[..] } else { &[] });
        parts.filter(|part| part.1 != Fx::ZERO).map(|part| part.0 as usize)
    }

    fn is_on_body(&self) -> bool {
        matches!(self.graze.other, Member::Body(_))
    }

    fn slots(&self) -> &[Slot] {
        &self.slots[..usize::from(self.count).min(6)]
    }

    /// Finds its vertices, and gives the velocity of its first side against its second as the substep started and with no
    /// impulse.
    fn place(
        &mut self,
        points: &[Point],
        wires: &Wires,
        (graph, nodes): (&Graph, &[Node]),
        clock: &Clock,
    ) -> [Vec3; 2] {
        let (mut velocities, mut count) = ([Vec3::ZERO; 2], 0);
        for (site, sign) in self.sites.into_iter().zip([Fx::ONE, -Fx::ONE]) {
            self.split = count as u8;
            let mut add = |vertex: u32, knot: Option<usize>, weight: Fx, own: [Vec3; 2]| {
                if weight != Fx::ZERO {
                    let weight = weight.lean_mul(sign);
                    self.slots[count % 6] =
                        Slot { vertex, unknown: FIXED, weight, knot: knot.map(|at| at as u32) };
                    velocities[0] += own[0].lean_mul(weight);
                    velocities[1] += own[1].lean_mul(weight);
                    count += 1;
                }
            };
            match site {
                Site::Mesh { parts } => parts.into_iter().for_each(|(at, weight)| {
                    let point = &points[at as usize];
                    add(point.vertex, point.knot, weight, [point.start, point.free]);
                }),
                Site::Wire { wire, along } => {
                    let ends = wires.vertices_at(wire, along);
                    ends.into_iter()
                        .for_each(|(end, weight)| add(end.vertex, end.knot, weight, [end.start, end.free]));
                    self.borne = self.borne.max(clock.weighing(ends[0].0.pull));
                }
                Site::Node { node, lever, beside } => {
                    let turning =
                        [nodes[node].start, nodes[node].velocity].map(|own| own.angular.cross(lever));
                    let share = Fx::ONE - beside.map_or(Fx::ZERO, |(_, share)| share);
                    for (at, weight) in core::iter::once((node, share)).chain(beside) {
                        let node = &nodes[at];
                        let vertex = if node.is_movable() { graph.vertex_of(at) } else { FIXED };
                        add(
                            vertex,
                            None,
                            weight,
                            [node.start.linear + turning[0], node.velocity.linear + turning[1]],
                        );
                    }
                }
            }
        }
        self.count = count as u8;
        velocities
    }

    fn list(&mut self, [start, free]: [Vec3; 2], is_on_threads: bool, graph: &mut Graph, clock: &Clock) {
        let (normal, gap) = (self.graze.normal, self.gap + self.graze.held);
        // A spring would let a cloth that has sunk to its middle go on through.
        let (hardness, rate) = match is_on_threads && self.split > 1 && self.gap > -self.thickness {
            true => self.wrap_spring(clock),
            false => (self.borne.scaled(-PATH_SOFTNESS), clock.stable_rate(GRAZE_RECOVERY_RATE)),
        };
        self.hardness = hardness;
        let recovery = (-gap * rate).min(CONTACT_RECOVERY_SPEED);
        self.leaving = self.overtaking + if gap > Fx::ZERO { -gap.times(clock.rate) } else { recovery };
        let movable = self.slots().iter().filter(|slot| slot.vertex != FIXED);
        self.is_idle = movable.map(|slot| slot.weight * slot.weight).sum::<Fx>() < LEAST_MOBILITY;
        let is_foreseen = || self.leaving - normal.dot(start) > WIRE_PIVOT_SLOP;
        self.latch = self.stance.guess(self.push > Wide::ZERO, is_foreseen);
        let (belt, across) = (self.belt, normal.perpendicular());
        self.axes = [normal, across, normal.lean_cross(across)];
        self.misses =
            [self.leaving - normal.dot(free), self.axes[1].dot(belt - free), self.axes[2].dot(belt - free)];
        self.drag.first_slip = speed_of(self.axes[1].dot(start - belt), self.axes[2].dot(start - belt));
        // A body is one more border of the matrix, however many contacts it has.
        let is_cheap = self.is_on_body() && self.split == 1;
        self.is_listed |= is_cheap || self.latch.is_free() || gap < self.thickness.over(32);
        if self.is_idle || !self.is_listed {
            return self.latch = Latch::acting(false);
        }
        for (rank, slot) in self.slots().iter().enumerate() {
            graph.couple([slot.vertex; 2], 3);
            for pair in self.slots()[..rank].iter().map(|other| [slot.vertex, other.vertex]) {
                if self.is_on_body() { graph.couple(pair, 0) } else { graph.couple_contact(pair, 0) }
            }
        }
    }

    /// The hardness and the rate of recovery of a contact of a loaded cloth's edge or face. It is a spring that gives by a
    /// rope's slop under the whole tension, with little damping. A wrap has more such contacts than it needs, and they close at
    /// odd speeds as it slides. A damper would turn those into pushes, whose friction would raise the tension without end.
    fn wrap_spring(&self, clock: &Clock) -> (Wide, Fx) {
        let rate = Fx::ONE.times(clock.rate.min(CALM_SUBSTEP_RATE));
        let speed = self.thickness * ROPE_SLOP * rate;
        (self.borne.times(NOMINAL_GRAVITY) * clock.h * speed.positive_recip(), rate)
    }

    fn seat(&mut self, seats: &Seats, nodes: &[Node]) {
        self.slots
            .iter_mut()
            .take(self.count.into())
            .for_each(|slot| slot.unknown = seats.of_vertex(slot.vertex));
        for ((spin, site), sign) in self.spins.iter_mut().zip(self.sites).zip([Fx::ONE, -Fx::ONE]) {
            if let Site::Node { node, lever, .. } = site
                && nodes[node].is_movable()
                && let (unknown, true) = seats.of_node(node)
            {
                let parts = self
                    .axes
                    .map(|axis| Lean::from(nodes[node].turn.transpose_mul(lever.cross(axis) * sign)));
                *spin = (unknown + 1, parts);
                self.bits = parts.iter().fold(self.bits, |bits, part| bits | part.any_bits());
            }
        }
    }

    /// Calls with the row along one of its axes.
    #[inline(always)]
    fn with_row<T>(&self, axis: usize, call: impl FnOnce(&[(u32, Lean)]) -> T) -> T {
        let (mut parts, mut count) = ([(FIXED, Lean::default()); 6], 0);
        for slot in self.slots().iter().filter(|slot| slot.unknown != FIXED) {
            let way = self.axes[axis];
            parts[count] =
                (slot.unknown, if slot.weight == Fx::ONE { way } else { way.lean_mul(slot.weight) }.into());
            count += 1;
        }
        for spin in self.spins.iter().filter(|spin| spin.0 != FIXED) {
            (parts[count], count) = ((spin.0, spin.1[axis]), count + 1);
        }
        call(&parts[..count])
    }

    fn miss(&self, axis: usize) -> Fx {
        if axis == 0 { self.latch.miss(self.misses[0], self.leaving) } else { self.misses[axis] }
    }

    fn add_to(&mut self, assembly: &mut Assembly) {
        self.latch.turn();
        let (unit, acts) = (assembly.unit, self.latch.is_free());
        self.given = if self.is_listed && !self.is_idle { self.push * self.friction } else { Wide::ZERO };
        let drag = (self.given * self.drag.aim(self.slip)).min(self.borne.scaled(-RIGID_SOFTNESS));
        let push = if acts { self.hardness } else { Wide::ZERO };
        self.stiffness = [push, drag].map(|hardness| unit.hardness(hardness, self.bits));
        let add = if self.is_on_body() { Assembly::add_row } else { Assembly::add_contact_row };
        for axis in (0..3).filter(|&axis| self.stiffness[axis.min(1)] != 0) {
            self.with_row(axis, |row| add(assembly, row, self.stiffness[axis.min(1)], self.miss(axis)));
        }
    }

    /// It may sink at a speed, or pull its lighter side by another, and be left so. It adds to a sum the speed by which its
    /// friction was off.
    fn review(
        &mut self,
        solution: &Solution,
        releases: u8,
        [sinking, pulling]: [Fx; 2],
        misfit: &mut Wide,
    ) -> Verdict {
        if self.is_idle {
            return Verdict::default();
        }
        let measure =
            |own: &Self, axis: usize| own.with_row(axis, |row| solution.of_row(row, own.miss(axis)));
        let (latch, shortfall) = (self.latch, measure(self, 0));
        let due = latch.due_one_way(shortfall.speed());
        self.impulses = [shortfall.impulse(self.stiffness[0], solution.unit), Wide::ZERO, Wide::ZERO];
        (self.push, self.stance) = (self.impulses[0].max(Wide::ZERO), Stance::after(latch, due));
        let is_wrong = match (latch.status(), due) {
            (Status::AtLeast, Status::Free) => shortfall.speed() > sinking,
            (Status::Free, Status::AtLeast) => -self.impulses[0] * self.lightness > pulling.into(),
            _ => false,
        };
        if !self.is_listed {
            return Verdict { is_stale: is_wrong, ..Verdict::default() };
        }
        if due == Status::Free || self.stiffness[1] != 0 {
            let slips = [1, 2].map(|axis| measure(self, axis));
            [self.impulses[1], self.impulses[2]] =
                slips.map(|slip| slip.impulse(self.stiffness[1], solution.unit));
            let review = self.drag.review(
                [self.given, self.push * self.friction],
                speed_of(slips[0].speed(), slips[1].speed()),
            );
            (self.slip, self.graze.slip, *misfit) =
                (review.slip, review.foreseen, *misfit + review.misfit * self.lightness);
        }
        let can_move = self.latch.choose(due, self.leaving < Fx::ZERO, releases);
        Verdict { is_wrong, can_move, ..Verdict::default() }
    }

    /// Raises the floors of its nodes to bear the last known push, which turns them back like a spring.
    pub fn raise_floors(&self, nodes: &mut [Node], clock: &Clock) {
        for site in self.sites {
            if let Site::Node { node, lever, .. } = site
                && self.push > Wide::ZERO
                && nodes[node].is_movable()
            {
                nodes[node].floor.moment += self.push * clock.h * lever.rough_length();
            }
        }
    }
}

impl Actors {
    pub(super) fn list_touches(
        &mut self,
        at: usize,
        wires: &Wires,
        graph: &mut Graph,
        nodes: &[Node],
        clock: &Clock,
    ) {
        let (player, own_lightness) = (&self.list[at], Wide::ONE / self.list[at].mass);
        for touch in &mut self.touches[player.touches.clone()] {
            let other = match touch.graze.other {
                Member::Actor(id) => self.list.binary_search_by_key(&id, |other| other.id).unwrap_or(at),
                _ => at,
            };
            touch.borne = player.rig_mass.max(player.burden).max(self.list[other].burden);
            let theirs = if touch.holder != self.list[other].hub {
                nodes[touch.holder].mass
            } else {
                self.list[other].mass
            };
            touch.lightness = if theirs == Wide::ZERO || theirs >= player.mass {
                own_lightness
            } else {
                Wide::ONE / theirs
            };
            let velocities = touch.place(&self.points, wires, (graph, nodes), clock);
            // What is well inside has nothing left to keep out, and may be pushed out of two parts at each other.
            if touch.gap < -touch.thickness.times(2) {
                touch.borne = player.mass.scaled(PATH_SOFTNESS + 2);
            }
            // A blow that runs on from contact to contact would take a pass for each.
            touch.is_listed |= player.overlooked > 2;
            touch.list(velocities, player.has_struts(), graph, clock);
        }
    }

    pub(super) fn seat_touches(&mut self, at: usize, seats: &Seats, nodes: &[Node]) {
        self.touches[self.list[at].touches.clone()].iter_mut().for_each(|touch| touch.seat(seats, nodes));
    }

    pub(super) fn add_touches(&mut self, at: usize, assembly: &mut Assembly) {
        let player = &self.list[at];
        self.touches[player.touches.clone()].iter_mut().for_each(|touch| touch.add_to(assembly));
    }

    pub(super) fn review_touches(&mut self, at: usize, solution: &Solution, releases: u8) -> Verdict {
        let (player, mut verdict, mut misfit) = (&mut self.list[at], Verdict::default(), Wide::ZERO);
        let touches = &mut self.touches[player.touches.clone()];
        let leeways = [player.leeway.min(player.most_sinking), player.leeway.over(4)];
        touches
            .iter_mut()
            .for_each(|touch| verdict |= touch.review(solution, releases, leeways, &mut misfit));
        verdict.is_rough = misfit > player.leeway.into()
            && misfit > touches.iter().map(|touch| touch.push * touch.lightness).sum::<Wide>().scaled(-5);
        player.misjudged += u32::from(verdict.is_rough);
        player.overlooked += u32::from(verdict.is_stale);
        touches
            .iter_mut()
            .take_while(|_| player.misjudged > 1)
            .for_each(|touch| touch.slip = loosened(touch.slip));
        verdict
    }

    /// Adds the substep's impulses to the tick's forces, and gives an actor its contacts.
    pub(super) fn tally_touches(&self, at: usize, actor: &mut Actor, ropes: &mut Ropes, clock: &Clock) {
        actor.grazes.clear();
        actor.brushes.clear();
        for touch in &self.touches[self.list[at].touches.clone()] {
            let force =
                || (0..3).map(|axis| touch.axes[axis] * clock.force(touch.impulses[axis])).sum::<Vec3>();
            for slot in touch.slots() {
                slot.knot
                    .into_iter()
                    .for_each(|knot| ropes.knots[knot as usize].holding -= force() * slot.weight);
            }
            let push = touch.push.times(clock.rate).to_fx();
            let graze =
                Graze { force: touch.graze.force + clock.force(touch.impulses[0]), push, ..touch.graze };
            match graze.other {
                Member::Body(id) => actor.grazes.push(graze.with(id)),
                Member::Rope(id) => actor.brushes.push(graze.with(ParticleSet::Rope(id))),
                Member::Actor(id) => actor.brushes.push(graze.with(ParticleSet::Actor(id))),
            }
        }
    }
}
