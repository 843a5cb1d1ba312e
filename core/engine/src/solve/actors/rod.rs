//! A rod as a chain of nodes that turn. Each segment joins its two particles at its middle.
//!
//! With r the levers to the middle, θ the turn between the two, and K = EI/l across and GJ/l along,
//!
//! ```text
//! (v + ω×r)_b − (v + ω×r)_a = −recovery·gap/h
//! ω_b − ω_a + Λ/(K·h²)     = −θ/h
//! ```
//!
//! The second is an implicit spring, so any stiffness is stable and its force at rest is exact. A
//! particle turns alike about every axis, as a short piece of the rod does across it.

use core::ops::Range;

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_SPEED};

use super::{Actors, Player};
use crate::model::actor::{Actor, Anatomy};
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::constraint::Constraints;
use crate::solve::direct::Row;
use crate::solve::motion::stop_at_edge;
use crate::solve::node::{Node, NodeIndex, Rotor};
use crate::solve::ropes::Ropes;
use crate::solve::tie::turn_vector;
use crate::solve::weather::Weather;
use crate::tolerances::{PATH_SOFTNESS, RECOVERY, RECOVERY_SPEED, RIGID_SOFTNESS};
use crate::{Fx, Mat3, Material, Quat, Vec3, Wide};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::solve) struct SegmentIndex(usize);

pub(super) struct Segment {
    pub nodes: [NodeIndex; 2],
    /// At rest: the lever from the first particle, and two axes across it and one along it.
    half: Vec3,
    axes: Mat3,
    /// About each axis.
    compliances: [Wide; 3],
    /// How many segments its rod has.
    count: u32,
    /// The sizes of its last known impulse and angular impulse, and the part of the first that pulls.
    impulses: [Wide; 2],
    pull: Wide,
    tension: Fx,
}

impl Node {
    /// Makes it one of a rod's particles.
    pub(in crate::solve) fn orient(&mut self, actor: &Actor, index: usize, mass: Wide) {
        let Anatomy::Rod(spine) = &actor.form.anatomy else { return };
        let (radius, length) = (actor.props.radius, spine.length.over(spine.bones.len() as u32));
        let square = Wide::product(radius, radius).scaled(-2) + Wide::product(length, length).over(12);
        let gyration = Vec3::splat(square.sqrt().to_fx());
        let (inverse_gyration, least_moment) = (gyration.map(Fx::positive_recip), square * mass);
        self.set_mass(mass);
        self.rotor =
            Some(Rotor { axes: Mat3::IDENTITY, gyration, inverse_gyration, least_moment, locks: [false; 3] });
        self.rotation = actor.rotations[index];
        self.velocity = Twist { linear: actor.velocities[index], angular: actor.spins[index] };
    }
}

impl Segment {
    fn prepare(&self, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock) {
        let [a, b] = self.nodes.map(|node| &nodes[node]);
        let levers = [a.rotation * self.half, b.rotation * -self.half];
        let gap = (b.position - a.position) + levers[1] - levers[0];
        let closing =
            (clock.covering(gap) * RECOVERY).at_most(RECOVERY_SPEED.times(4).over(self.count.max(4)));
        let parting = a.bend(levers[0], clock.h) - b.bend(levers[1], clock.h) - closing;
        let turn = b.rotation * a.rotation.inverse();
        let half_turn =
            Quat::from_parts(turn.vector(), turn.w + if turn.w < Fx::ZERO { -Fx::ONE } else { Fx::ONE });
        let middle = Mat3::from(half_turn.normalized().unwrap_or_default() * a.rotation) * self.axes;
        let unbending = -clock.covering(turn_vector(turn));
        let (stretchiness, rigid) =
            (inverse_mass.scaled(PATH_SOFTNESS - 2).over(self.count), inverse_mass.scaled(RIGID_SOFTNESS));
        let row = Row { nodes: self.nodes, bounds: Row::UNBOUNDED, ..Row::default() };
        for (at, axis) in middle.columns.into_iter().enumerate() {
            let jacobian = [
                Twist { linear: -axis, angular: axis.cross(levers[0]) },
                Twist { linear: axis, angular: levers[1].cross(axis) },
            ];
            rows[at] = Row { jacobian, target: parting.dot(axis), compliance: stretchiness, ..row };
            let jacobian = [-axis, axis].map(|angular| Twist { linear: Vec3::ZERO, angular });
            let compliance = self.compliances[at].max(rigid);
            rows[3 + at] = Row { jacobian, target: unbending.dot(axis), compliance, ..row };
        }
    }
}

impl Constraints<SegmentIndex> for Actors {
    fn links(&self, _: &[Node]) -> impl Iterator<Item = (SegmentIndex, [NodeIndex; 2], u32)> {
        self.segments.iter().enumerate().map(|(at, segment)| (SegmentIndex(at), segment.nodes, 6))
    }

    fn prepare(
        &mut self,
        SegmentIndex(at): SegmentIndex,
        rows: &mut [Row],
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) {
        self.segments[at].prepare(rows, nodes, inverse_mass, clock);
    }

    fn read_impulses(
        &mut self,
        SegmentIndex(at): SegmentIndex,
        rows: &[Row],
        _: &[Node],
        _: Wide,
        _: &Clock,
    ) -> bool {
        self.segments[at].impulses = [Row::rough_impulse(&rows[..3]), Row::rough_impulse(&rows[3..])];
        self.segments[at].pull = -rows[2].impulse;
        true
    }

    /// A segment's force and its torque turn with it, and so act on its particles as springs.
    fn raise_floors(&self, SegmentIndex(at): SegmentIndex, nodes: &mut [Node], clock: &Clock) {
        let Segment { nodes: ends, half, impulses, .. } = self.segments[at];
        let moment = (impulses[0] * half.rough_length() + impulses[1]) * clock.h;
        ends.into_iter().for_each(|node| nodes[node].floor.moment += moment);
    }
}

impl Player {
    fn nodes(&self, ropes: &Ropes) -> Range<usize> {
        ropes.first_knot.at() + self.knots.start..ropes.first_knot.at() + self.knots.end
    }
}

impl Actors {
    /// Only a rod has any.
    pub(super) fn list_segments(
        &mut self,
        actor: &Actor,
        knots: Range<usize>,
        ropes: &Ropes,
        clock: &Clock,
    ) -> Range<usize> {
        let start = self.segments.len();
        let (Anatomy::Rod(spine), Material::Rod { bend_stiffness, twist_stiffness, .. }) =
            (&actor.form.anatomy, actor.props.material)
        else {
            return start..start;
        };
        let first = ropes.first_knot.plus(knots.start);
        for (bone, index) in spine.bones.iter().zip(0..) {
            let compliance =
                |stiffness| Wide::from(bone.length).times(clock.rate).times(clock.rate) / stiffness;
            let last = [0, 1]
                .map(|kind| actor.cache.forces.get(2 * index as usize + kind).copied().unwrap_or_default());
            self.segments.push(Segment {
                nodes: [first.plus(index as usize), first.plus(index as usize + 1)],
                half: bone.half,
                axes: bone.axes,
                compliances: [bend_stiffness, bend_stiffness, twist_stiffness].map(compliance),
                count: spine.bones.len() as u32,
                impulses: last.map(|force| Wide::from(force.abs()) * clock.h),
                pull: Wide::ZERO,
                tension: Fx::ZERO,
            });
        }
        start..self.segments.len()
    }

    pub(super) fn accelerate_rod(
        &mut self,
        at: usize,
        nodes: &mut [Node],
        ropes: &Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        let greatest =
            self.segments[self.list[at].segments.clone()].iter().map(|segment| segment.impulses[0]).max();
        self.list[at].burden = clock.weighing(greatest.unwrap_or_default());
        let forces = &self.list[at].forces;
        for node in &mut nodes[self.list[at].nodes(ropes)] {
            forces.accelerate(weather, node.position, &mut node.velocity.linear);
            node.velocity.angular -= node.velocity.angular * forces.loss;
            node.free = node.velocity;
        }
    }

    pub(super) fn advance_rod(
        &mut self,
        at: usize,
        actor: &mut Actor,
        nodes: &mut [Node],
        ropes: &Ropes,
        clock: &Clock,
    ) {
        let player = &self.list[at];
        for (index, node) in nodes[player.nodes(ropes)].iter_mut().enumerate() {
            node.velocity.linear = node.velocity.linear.shortened_into(MAX_SPEED);
            node.velocity.angular = node.velocity.angular.at_most(MAX_ANGULAR_SPEED);
            node.position += node.velocity.linear * clock.h;
            stop_at_edge(&mut node.position, &mut node.velocity.linear);
            let half_turn = (node.velocity.angular * clock.h).map(Fx::half);
            node.rotation = (Quat::from_parts(half_turn, Fx::ONE) * node.rotation).renormalized();
            (actor.positions[index], actor.velocities[index]) = (node.position, node.velocity.linear);
        }
        for segment in &mut self.segments[player.segments.clone()] {
            segment.tension += clock.force(segment.pull);
        }
    }

    pub(super) fn store_rod(
        &self,
        player: &Player,
        actor: &mut Actor,
        nodes: &[Node],
        ropes: &Ropes,
        clock: &Clock,
    ) {
        for (index, node) in nodes[player.nodes(ropes)].iter().enumerate() {
            actor.spins[index] = node.velocity.angular.at_most(MAX_ANGULAR_SPEED);
            actor.rotations[index] = node.rotation;
        }
        let segments = &self.segments[player.segments.clone()];
        actor.tensions.iter_mut().zip(segments).for_each(|(tension, segment)| *tension = segment.tension);
        let force = |impulse: Wide| impulse.times(clock.rate).to_fx();
        actor.cache.forces.extend(segments.iter().flat_map(|segment| segment.impulses.map(force)));
    }
}
