//! One contact during one tick: up to four points that push, and Coulomb friction at their middle.
//!
//! Impulses λ are over the lighter body's mass, so they are speeds whatever the bodies weigh. With s the speed at
//! which a point's gap opens, and r its distance from the middle,
//!
//! ```text
//! s ≥ −gap/h,    λ ≥ 0,    |λ_slide| ≤ μ·Σλᵢ,    |λ_twist| ≤ μ·Σλᵢ·rᵢ
//! ```
//!
//! An impact first brings the bodies to touch. They then part by Newton's law of restitution, from the speed that
//! they had at that moment. The law holds for a point that was parting too, which may then close again (Glocker, 2001).
//! If that point were only stopped, it would be a pivot that adds energy.

use super::anchors::{Anchors, Tracks};

use crate::collide::patch::{Found, Patch};
use crate::model::body::unlocked;
use crate::model::contact::{Impulses, Memory};
use crate::model::twist::Twist;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, NodeIndex, Rotor, WORLD, bend};
use crate::store::Store;
use crate::tolerances::{
    CONTACT_MARGIN, IMPACT_SPEED, LEAST_PATCH, MOST_ARM, NOMINAL_GRAVITY, RELEASE_SPEED, TOUCH_DISTANCE,
};
use crate::{Body, Contact, Fx, Vec3, Wide};
use tautline_base::math::Fine;
use tautline_base::math::lean::Lean;
use tautline_base::math::unsaturated::{LeanMatrix, LeanScalar, LeanVector};

/// Below these bits, 1/256 rad/s, a point's arc is as good as straight.
const LEAST_ARC_SPIN: i64 = 1 << 24;
/// Below these bits, 0.25 mm or mrad, the square of a move is too little to add up before its manifold is found again.
const SLIGHT_MOVE: u64 = 1 << 20;

/// What few contacts have, beside a friction and a restitution.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Texture {
    /// How fast the second body's surface runs along the first's while the bodies stand still.
    pub belt: Vec3,
    /// The greatest impulse of friction in a substep, whatever the push.
    pub most_friction: Fx,
    /// The lever at which the push resists rolling, in metres.
    pub rolling_arm: Fx,
    /// The greatest angular impulse of that in this substep.
    pub most_rolling: Fx,
}

impl Texture {
    pub const NONE: Self =
        Self { belt: Vec3::ZERO, most_friction: Fx::MAX, rolling_arm: Fx::ZERO, most_rolling: Fx::ZERO };
}

#[derive(Clone)]
pub(in crate::solve) struct ContactConstraint {
    /// Its cache has the impulses, but while lanes hold them.
    pub contact: Contact,
    /// Its place among the contacts that the tick began with.
    pub found: Option<u32>,
    pub nodes: [NodeIndex; 2],
    pub is_movable: [bool; 2],
    /// Where it was last followed to. The world's lever is from the origin.
    pub patch: Patch,
    anchors: Anchors,
    /// The lighter movable body's mass, and that over each body's.
    pub unit_mass: Fx,
    pub shares: [Fx; 2],
    pub friction: Fx,
    pub restitution: Fx,
    pub texture: Texture,
    /// The radius with which a lone point resists twisting.
    pub least_radius: Fx,
    /// That of the larger body that moves.
    reach: Fx,
    /// Whether its patch has been brought up to date since the tick began.
    pub is_followed: bool,
    /// Whether it has been found during the tick, and no lane has its rows yet.
    pub is_renewed: bool,
    /// Whether it is solved in a rig, and not in lanes.
    pub is_direct: bool,
    /// Whether it is an impact in this substep, whose impulses are no guide to the next one's.
    pub is_impact: bool,
    /// For each point, the least speed at which it parts if this substep closes its gap.
    pub rebounds: [Fx; 4],
    /// The sum of its pushes that is not yet in its force.
    pub push_sum: Fx,
    /// The greatest speed at which it has closed, if its bodies did not touch as the tick began.
    pub arrival: Fx,
}

impl ContactConstraint {
    /// Becomes a contact that has been found, in place because it is large. One of its bodies must have a movable node.
    #[inline(always)]
    pub fn start(
        &mut self,
        (index, found): (Option<u32>, &Found),
        stored: &Store<Body>,
        bodies: &Bodies,
        tracks: &mut Tracks,
        clock: &Clock,
    ) {
        self.contact = found.contact;
        self.patch = found.patch;
        let Self { contact, patch, .. } = self;
        let pair = [&stored[contact.bodies[0]], &stored[contact.bodies[1]]];
        let nodes = [bodies.node_of(contact.bodies[0]), bodies.node_of(contact.bodies[1])];
        let mut rolls = [Vec3::ZERO; 2];
        for (side, outward) in [(0, patch.normal), (1, -patch.normal)] {
            match (nodes[side], pair[side].collider()) {
                (WORLD, _) => patch.levers[side] += pair[side].center_of_mass(),
                (node, Some(shape)) if patch.face != Some(side) => {
                    let (part, rotation) = (patch.parts[side], bodies.nodes[node].rotation);
                    // A cylinder's track leaves its rolling out, unless its mass is off its axis.
                    rolls[side] = match pair[side].is_centred() {
                        true => shape.rolling_offset(part, rotation, outward),
                        false => shape.any_rolling_offset(part, rotation, outward),
                    };
                }
                _ => {}
            }
        }
        let mass = |side: usize| {
            Some(&bodies.nodes[nodes[side]]).filter(|node| node.is_movable()).map(|node| node.mass.to_fx())
        };
        let (unit_mass, shares) = match (mass(0), mass(1)) {
            (Some(a), Some(b)) if a == b => (a, [Fx::ONE; 2]),
            (Some(a), Some(b)) if a < b => (a, [Fx::ONE, a / b]),
            (Some(a), Some(b)) => (b, [b / a, Fx::ONE]),
            (Some(a), None) => (a, [Fx::ONE, Fx::ZERO]),
            (None, b) => (b.expect("one body is movable"), [Fx::ZERO, Fx::ONE]),
        };
        contact.cache.change_rate(clock.rate);
        self.anchors.start(patch, rolls, nodes, &bodies.nodes, tracks);
        (self.found, self.nodes, self.is_movable) = (index, nodes, [mass(0).is_some(), mass(1).is_some()]);
        (self.unit_mass, self.shares) = (unit_mass, shares);
        self.least_radius = pair[0].reach.min(pair[1].reach).lean_mul(LEAST_PATCH);
        self.mix(pair, &bodies.nodes, clock);
        self.reach = (0..2)
            .filter(|&side| nodes[side] != WORLD)
            .fold(Fx::ZERO, |most, side| most.max(pair[side].reach));
        (self.is_direct, self.is_impact, self.is_followed) = (false, false, false);
        (self.rebounds, self.push_sum, self.is_renewed) = ([Fx::ZERO; 4], Fx::ZERO, false);
    }

    /// Room for [`start`](Self::start).
    pub fn blank(contact: Contact) -> Self {
        Self {
            contact,
            found: None,
            nodes: [WORLD; 2],
            is_movable: [false; 2],
            patch: Patch::default(),
            anchors: Anchors::default(),
            unit_mass: Fx::ZERO,
            shares: [Fx::ZERO; 2],
            friction: Fx::ZERO,
            restitution: Fx::ZERO,
            texture: Texture::NONE,
            least_radius: Fx::ZERO,
            reach: Fx::ZERO,
            is_direct: false,
            is_impact: false,
            is_followed: false,
            is_renewed: false,
            rebounds: [Fx::ZERO; 4],
            push_sum: Fx::ZERO,
            arrival: Fx::ZERO,
        }
    }

    /// For each body, the part of its lever that does not turn as it rolls.
    #[inline]
    pub fn rolls(&self) -> [Vec3; 2] {
        self.anchors.rolls
    }

    #[inline]
    pub fn has_ended(&self) -> bool {
        self.patch.count == 0
    }

    /// Ends it during a tick, with its force so far.
    pub fn end(&mut self, clock: &Clock) {
        self.tally(clock);
        self.patch.count = 0;
        if core::mem::take(&mut self.is_impact) {
            self.contact.cache.impulses = Impulses::default();
        }
    }

    #[inline]
    pub fn is_bouncy_pair(&self) -> bool {
        self.restitution > Fx::ZERO && self.is_movable == [true; 2] && !self.has_ended()
    }

    /// Whether two edges hook into each other here, as the links of a chain do. Its normal then turns with both bodies,
    /// which following it cannot tell, and a normal that lags would set the links shaking.
    #[inline]
    pub fn is_link(&self) -> bool {
        let pulls = |side: usize, outward: Vec3| {
            self.is_movable[side] && self.patch.levers[side].lean_dot(outward) < Fx::ZERO
        };
        self.patch.face.is_none()
            && !self.is_foot()
            && self.contact.cache.impulses.push() > Fx::ZERO
            && (pulls(0, self.patch.normal) || pulls(1, -self.patch.normal))
    }

    pub fn movable_nodes(&self) -> impl Iterator<Item = NodeIndex> + use<> {
        self.nodes
            .into_iter()
            .zip(self.is_movable)
            .filter_map(|(node, is_movable)| is_movable.then_some(node))
    }

    /// How many times the lighter body's weight it bore in the last substep, but for an impact.
    #[inline]
    pub fn weights(&self, rate: u32) -> Fx {
        if self.is_impact {
            Fx::ZERO
        } else {
            self.contact.cache.impulses.push().times(rate).over(NOMINAL_GRAVITY)
        }
    }

    /// For each body, how many times its own mass it meets here, as a weight or in the other body.
    #[inline]
    pub fn burdens(&self, rate: u32) -> [Fx; 2] {
        let weights = self.weights(rate);
        let burden = |side: usize| match (self.shares[side], self.shares[1 - side]) {
            (share, other) if other < share && self.is_movable[1 - side] => {
                weights.max(other.positive_recip())
            }
            (share, _) => weights * share,
        };
        [burden(0), burden(1)]
    }

    /// Whether its rows are alike enough to iterate. A lever far beyond a body's radius of gyration spoils that, and so
    /// do locks that leave the lighter body little room to give.
    #[inline]
    pub fn is_well_conditioned(&self, nodes: &[Node], tracks: &Tracks) -> bool {
        let (mut mobility, mut is_locked) = (Fx::ZERO, false);
        for side in (0..2).filter(|&side| self.is_movable[side]) {
            let node = &nodes[self.nodes[side]];
            is_locked |= node.locks != [false; 3];
            if !tracks.is_compact(self.nodes[side])
                && node.rotor.as_ref().is_some_and(|rotor| !self.has_short_arms(side, rotor))
            {
                return false;
            }
        }
        for side in (0..2).filter(|&side| is_locked && self.is_movable[side]) {
            let free = unlocked(self.patch.normal, nodes[self.nodes[side]].locks);
            mobility += free.dot(free) * self.shares[side];
        }
        !is_locked || mobility * MOST_ARM >= Fx::ONE
    }

    #[inline]
    fn has_short_arms(&self, side: usize, rotor: &Rotor) -> bool {
        let (lever, most) = (self.patch.levers[side], rotor.gyration.lean_mul(MOST_ARM));
        let fits = |offset: &Vec3| {
            let Vec3 { x, y, z } = rotor.axes.lean_transpose_mul(lever + *offset).lean_abs();
            y + z <= most.x && z + x <= most.y && x + y <= most.z
        };
        let least = most.x.min(most.y).min(most.z);
        let is_near = |offset: &Vec3| (lever + *offset).rough_length() <= least;
        rotor.locks == [true; 3]
            || self.patch.offsets[..self.patch.count].iter().all(|offset| is_near(offset) || fits(offset))
    }

    /// The distance within which its two bodies' points are as good as one: about a quarter of the smaller one's reach.
    #[inline]
    pub fn near_distance(&self) -> Fx {
        self.least_radius.times(8)
    }

    #[inline]
    pub fn follow(&mut self, nodes: &[Node], tracks: &mut Tracks) {
        self.is_followed = true;
        let near = self.near_distance();
        self.anchors.follow(&mut self.patch, self.nodes, near, nodes, tracks);
    }

    /// Follows it to the end of a tick, in which its bodies have made these shifts and turns.
    #[inline(always)]
    pub fn follow_to_end(&mut self, moves: [&Twist; 2], nodes: &[Node], tracks: &mut Tracks) {
        let is_slight = moves[0].angular.any_bits() | moves[1].angular.any_bits() < SLIGHT_MOVE
            && (moves[1].linear - moves[0].linear).any_bits() < SLIGHT_MOVE;
        let is_flat =
            self.rolls() == [Vec3::ZERO; 2] && !self.nodes.into_iter().any(|node| tracks.has_axis(node));
        let Some(face) = self.patch.face.filter(|_| is_slight && is_flat && !self.is_followed) else {
            return self.follow(nodes, tracks);
        };
        // To first order. The offsets hardly turn before the patch is found again.
        let swings = [
            moves[0].angular.lean_cross(self.patch.levers[0]),
            moves[1].angular.lean_cross(self.patch.levers[1]),
        ];
        let linear = moves[1].linear + swings[1] - moves[0].linear - swings[0];
        let closings = self.approaches(&Twist { linear, angular: moves[1].angular - moves[0].angular });
        let patch = &mut self.patch;
        patch.gaps.iter_mut().zip(closings).for_each(|(gap, closing)| *gap -= closing);
        patch.normal += moves[face].angular.lean_cross(patch.normal);
        patch.levers[1 - face] += swings[1 - face];
    }

    /// Its normal and its levers some time ahead, if its bodies are slow.
    #[inline(always)]
    pub fn ahead(&self, nodes: &[Node], tracks: &Tracks, time: Fine) -> (Vec3, [Vec3; 2]) {
        self.anchors.ahead(&self.patch, self.nodes, nodes, tracks, time)
    }

    /// The second body's motion against the first's, at the middle. Each must be within the limits of speed.
    #[inline(always)]
    pub fn relative(&self, nodes: &[Node], velocity: impl Fn(&Node) -> Twist) -> Twist {
        let mut points = [Twist::default(); 2];
        for side in (0..2).filter(|&side| self.nodes[side] != WORLD) {
            let Twist { linear, angular } = velocity(&nodes[self.nodes[side]]);
            points[side] = Twist { linear: linear + angular.lean_cross(self.patch.levers[side]), angular };
        }
        Twist { linear: points[1].linear - points[0].linear, angular: points[1].angular - points[0].angular }
    }

    /// How fast each point closes in such a motion.
    #[inline(always)]
    pub fn approaches(&self, relative: &Twist) -> [Fx; 4] {
        let mut approaches = [-self.patch.normal.lean_dot(relative.linear); 4];
        if self.patch.count > 1 {
            let tilt = relative.angular.lean_cross(self.patch.normal);
            for (approach, offset) in approaches.iter_mut().zip(self.patch.offsets).take(self.patch.count) {
                *approach += tilt.lean_dot(offset);
            }
        }
        approaches
    }

    /// How fast its fastest point closes now.
    pub fn approach(&self, nodes: &[Node]) -> Fx {
        self.fastest(self.present_approaches(nodes))
    }

    pub fn present_approaches(&self, nodes: &[Node]) -> [Fx; 4] {
        self.approaches(&self.relative(nodes, |node| node.velocity.within_limits()))
    }

    #[inline(always)]
    fn fastest(&self, approaches: [Fx; 4]) -> Fx {
        approaches.into_iter().take(self.patch.count).fold(-Fx::MAX, Fx::max)
    }

    /// Starts a substep whose forces have acted. `before` gives a node's velocity without them.
    #[inline(always)]
    pub fn begin_substep(&mut self, nodes: &[Node], before: impl Fn(&Node) -> Twist, clock: &Clock) {
        let [a, b] = [before(&nodes[self.nodes[0]]), before(&nodes[self.nodes[1]])];
        let bound = |bits: u64| Fx::from_bits(bits as i64);
        // Each of three speeds is under twice its greatest part.
        let most = bound((b.linear - a.linear).any_bits())
            + bound(a.angular.any_bits() | b.angular.any_bits()) * self.reach.times(2);
        if !self.is_impact && most < RELEASE_SPEED.half() {
            return;
        }
        let approaches = self.approaches(&self.relative(nodes, before));
        let fastest = self.fastest(approaches);
        if !self.contact.is_touching {
            self.arrival = self.arrival.max(fastest);
        }
        // Iterations take back a great impulse so slowly that a squeezed body would act as a spring.
        let is_released = self.contact.cache.iterations > 1 && fastest < -RELEASE_SPEED;
        if core::mem::replace(&mut self.is_impact, fastest > IMPACT_SPEED) || is_released {
            self.contact.cache.impulses = Impulses::default();
        }
        self.rebounds = [Fx::ZERO; 4];
        if self.is_impact && self.restitution > Fx::ZERO {
            let after = self.present_approaches(nodes);
            for (at, &approach) in approaches.iter().enumerate().take(self.patch.count) {
                if approach > IMPACT_SPEED {
                    self.rebounds[at] = self.rebound([approach, after[at]], self.patch.gaps[at], clock);
                } else if approach < Fx::ZERO && !self.is_direct {
                    // A rig's velocities move its bodies, so there this would sink the point.
                    self.rebounds[at] = approach * self.restitution;
                }
            }
        }
    }

    /// The speed at which a point parts that closes a gap at these speeds, before and after a substep's forces.
    ///
    /// A velocity is the mean over a substep, and so is half of those forces away from the true one. The bounce is from
    /// the true speed at the surface, which keeps the energy whatever the phase.
    fn rebound(&self, [before, after]: [Fx; 2], gap: Fx, clock: &Clock) -> Fx {
        let gained = (after - before).clamp(-before, before);
        let now = before + gained.half();
        let square = Wide::product(now, now) + Wide::product(gained, gap.times(2 * clock.rate));
        // A rig parts it in the next substep, whose forces have acted by then.
        let lag = if self.is_direct { -gained.half() } else { gained.half() };
        (square.sqrt().to_fx().min(before.times(2)) * self.restitution + lag).max(Fx::ZERO)
    }

    /// What is added to its bodies' relative velocity before that is held to nothing.
    #[inline(always)]
    pub fn bias(&self, nodes: &[Node], clock: &Clock) -> Vec3 {
        self.arc(nodes, clock) + self.overtaking(nodes, clock) + self.texture.belt
    }

    /// The Coriolis term of its gap: a face that turns overtakes what slides or rolls along it, as a flipper does a ball.
    #[inline(always)]
    fn overtaking(&self, nodes: &[Node], clock: &Clock) -> Vec3 {
        let spin = |side: usize| nodes[self.nodes[side]].start.angular;
        // Two bodies that bounce off each other would gain energy by it.
        let lasts = |face: usize| self.restitution == Fx::ZERO || !self.is_movable[face];
        let Some(face) = self.patch.face.filter(|&face| lasts(face) && clock.overtakes(spin(face))) else {
            return Vec3::ZERO;
        };
        let Twist { linear, angular } = self.relative(nodes, |node| node.start);
        let passing = linear - angular.cross(self.rolls()[1 - face]);
        self.patch.normal * (self.patch.normal.dot(passing.cross(spin(face))) * clock.h)
    }

    /// The relative velocity that two bodies must add for their points to end a substep together, as each goes along
    /// its tangent. It is what keeps a load in its place on a turning platform.
    #[inline(always)]
    fn arc(&self, nodes: &[Node], clock: &Clock) -> Vec3 {
        if self.nodes.contains(&WORLD) {
            return Vec3::ZERO;
        }
        let (a, b) = (&nodes[self.nodes[0]], &nodes[self.nodes[1]]);
        if Lean::from(a.start.angular).is_within(LEAST_ARC_SPIN)
            && Lean::from(b.start.angular).is_within(LEAST_ARC_SPIN)
        {
            return Vec3::ZERO;
        }
        let spin = match (a.is_movable(), b.is_movable(), a.start.angular, b.start.angular) {
            (false, _, spin, _) | (_, false, _, spin) => spin,
            (.., spin, other) if self.is_foot() => spin + other,
            (.., spin, other) if (other - spin).max_norm().times(4) < spin.max_norm() => spin,
            _ => return Vec3::ZERO,
        };
        if Lean::from(spin).is_within(LEAST_ARC_SPIN) {
            return Vec3::ZERO;
        }
        -bend(spin, b.position - a.position, clock.h)
    }

    /// Adds the pushes so far to the force.
    #[inline]
    pub fn tally(&mut self, clock: &Clock) {
        self.contact.force += clock.force(Wide::product(self.unit_mass, core::mem::take(&mut self.push_sum)));
    }

    /// The tick's result, once it has been followed to the end. Its bodies' surfaces have moved by `drift`.
    #[inline]
    pub fn finish(&mut self, drift: Fx, nodes: &[Node], clock: &Clock) {
        let has_pushed = self.push_sum > Fx::ZERO;
        self.tally(clock);
        let Self { contact, patch, .. } = self;
        let reach = if contact.is_touching { TOUCH_DISTANCE.times(5) } else { TOUCH_DISTANCE };
        // A corner's plane says little of a body that has gone far along it.
        let is_sure = contact.is_touching || patch.face.is_some() || drift <= CONTACT_MARGIN;
        contact.is_touching = has_pushed || contact.force > Fx::ZERO || is_sure && patch.least_gap() <= reach;
        if patch.count == 0 {
            contact.cache.memory = Memory::default();
            return;
        }
        contact.normal = patch.normal;
        contact.cache.memory.note(patch, drift);
        contact.point = nodes[self.nodes[patch.carrier()]].position + patch.levers[patch.carrier()];
        if self.is_impact {
            contact.cache.impulses = Impulses::default();
        }
    }
}
