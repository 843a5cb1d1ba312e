//! Follows a patch as its bodies move, with no narrow phase.
//!
//! As in Catto's Box2D 3, anchors keep the axes of the tick's start, and each body's turn Δ since then is applied to
//! them. With c a body's centre, k its anchor, ρ the part of its lever that does not turn as it rolls, and o a point's offset,
//!
//! ```text
//! lever = Δ·k + ρ,    gap = base + n·(c_b + lever_b − c_a − lever_a) + (Δ_bᵀ·n − Δ_aᵀ·n)·o
//! ```

use alloc::vec::Vec;

use tautline_base::math::Fine;
use tautline_base::math::unsaturated::{LeanMatrix, LeanRotation, LeanVector, rotation_matrix};

use crate::collide::blows::leeway;
use crate::collide::patch::{Patch, Tread};
use crate::model::twist::Twist;
use crate::solve::bodies::Bodies;
use crate::solve::node::{FIRST_MOVER, Node, NodeIndex, WORLD};
use crate::store::Store;
use crate::tolerances::{CONTACT_RATE, CROWDED_SPIN, MOST_ARM, SLOW_SPEED, SLOW_SPIN, TOUCH_DISTANCE};
use crate::{Body, Fx, Mat3, Quat, Shape, Vec3};

/// Below these bits, a millimetre or a milliradian in a second, rows are as good ahead as they are now.
const LEAST_LED_SPEED: u64 = 1 << 22;

/// How one body has moved during the tick.
#[derive(Clone, Copy)]
struct Track {
    start: Quat,
    /// A cylinder's axis at the start. Its spin about that moves no contact, and is left out of its turn.
    axis: Option<Vec3>,
    /// Δ, and the rotation that this is for.
    turn: Mat3,
    turned_to: Quat,
    /// Whether it has gone fast in the last substep, or is about to in the first. Its contacts' rows are written anew.
    is_fast: bool,
    /// The bits of the speed and the spin from which it is.
    slow: [u64; 2],
    /// Whether its velocity has jumped since it last moved, which may bring on any of its contacts.
    is_jolted: bool,
    /// Whether a blow has shifted it since then.
    is_shifted: bool,
    /// Whether all of its surface is so near its centre that any contact's arms fit the lanes.
    is_compact: bool,
}

/// One for each body's node.
#[derive(Default)]
pub(in crate::solve) struct Tracks(Vec<Track>);

impl Tracks {
    pub fn start(&mut self, bodies: &Bodies, stored: &Store<Body>) {
        let track = |node: &Node, axis, is_compact| {
            // A kinematic body always is fast if it moves, since no record holds its velocity.
            let slow = if node.is_movable() { bits_of([SLOW_SPEED, SLOW_SPIN]) } else { [0; 2] };
            Track {
                is_compact,
                start: node.rotation,
                axis,
                turn: Mat3::IDENTITY,
                turned_to: node.rotation,
                is_fast: is_fast(&node.velocity, slow),
                slow,
                is_jolted: false,
                is_shifted: false,
            }
        };
        self.0.clear();
        self.0.push(track(&bodies.nodes[WORLD], None, true));
        self.0.extend(bodies.movers.iter().zip(&bodies.nodes[1..]).map(|(mover, node)| {
            let body = &stored[mover.id];
            let is_cylinder = matches!(body.props.shape, Some(Shape::Cylinder { .. })) && body.is_centred();
            let Vec3 { x, y, z } = body.spread.gyration;
            let is_compact = body.reach.times(2) <= x.min(y).min(z) * MOST_ARM;
            track(node, is_cylinder.then(|| node.rotation * Vec3::Y), is_compact)
        }));
    }

    /// Lets the bodies of a crowd keep their rows at greater speeds.
    pub fn loosen(&mut self, own: &[NodeIndex], bodies: &Bodies, stored: &Store<Body>) {
        for &node in own {
            let (track, body) = (&mut self.0[node], &stored[bodies.movers[node.among(FIRST_MOVER)].id]);
            let is_ball = matches!(body.props.shape, Some(Shape::Sphere { .. }))
                && body.props.inertia.is_none()
                && body.is_centred();
            let speed = leeway(body).times(CONTACT_RATE / 2).max(SLOW_SPEED);
            track.slow = bits_of([speed, if is_ball { Fx::MAX } else { CROWDED_SPIN }]);
            track.is_fast = is_fast(&bodies.nodes[node].velocity, track.slow);
        }
    }

    /// Notes which bodies have gone fast in a substep.
    pub fn note_moves(&mut self, nodes: &[Node]) {
        self.0.iter_mut().zip(nodes).skip(1).for_each(|(track, node)| {
            (track.is_fast, track.is_jolted, track.is_shifted) =
                (is_fast(&node.velocity, track.slow), false, false);
        });
    }

    #[inline]
    pub fn is_compact(&self, node: NodeIndex) -> bool {
        self.0[node].is_compact
    }

    #[inline]
    pub fn has_axis(&self, node: NodeIndex) -> bool {
        self.0[node].axis.is_some()
    }

    pub fn mark_shifted(&mut self, node: NodeIndex) {
        let track = &mut self.0[node];
        (track.is_fast, track.is_jolted, track.is_shifted) = (true, true, true);
    }

    /// Notes a change of a body's velocity after it has moved.
    #[inline]
    pub fn note_change(&mut self, at: NodeIndex, node: &Node, was: &Twist) {
        let change =
            Twist { linear: node.velocity.linear - was.linear, angular: node.velocity.angular - was.angular };
        let track = &mut self.0[at];
        if is_fast(&change, track.slow) {
            (track.is_fast, track.is_jolted) = (true, true);
        }
    }

    #[inline]
    pub fn is_jolted(&self, node: NodeIndex) -> bool {
        self.0[node].is_jolted
    }

    #[inline]
    pub fn is_shifted(&self, node: NodeIndex) -> bool {
        self.0[node].is_shifted
    }

    #[inline]
    pub fn is_fast(&self, node: NodeIndex) -> bool {
        self.0[node].is_fast
    }

    /// A body's turn since the tick began, as an axis times about the angle.
    pub fn turn_vector(&self, node: NodeIndex, nodes: &[Node]) -> Vec3 {
        let turn = nodes[node].rotation.lean_mul(self.0[node].start.inverse());
        let half = if turn.w < Fx::ZERO { -turn.vector() } else { turn.vector() };
        half + half
    }

    /// Each body's Δ, or `None` if it has not turned.
    #[inline(always)]
    fn turns(&mut self, pair: [NodeIndex; 2], nodes: &[Node]) -> [Option<&Mat3>; 2] {
        for node in pair.into_iter().filter(|&node| node != WORLD) {
            let (track, rotation) = (&mut self.0[node], nodes[node].rotation);
            if track.turned_to != rotation {
                track.turn_to(rotation);
            }
        }
        let turn = |node: NodeIndex| {
            let track = &self.0[node];
            (track.turned_to != track.start).then_some(&track.turn)
        };
        [turn(pair[0]), turn(pair[1])]
    }
}

fn bits_of(speeds: [Fx; 2]) -> [u64; 2] {
    speeds.map(|speed| speed.to_bits() as u64)
}

#[inline(always)]
fn is_fast(velocity: &Twist, [speed, spin]: [u64; 2]) -> bool {
    velocity.linear.any_bits() > speed || velocity.angular.any_bits() > spin
}

impl Track {
    fn turn_to(&mut self, rotation: Quat) {
        let mut turn = rotation.lean_mul(self.start.inverse());
        // The swing of a swing-twist decomposition.
        let twist = self
            .axis
            .and_then(|axis| Quat::from_parts(axis * axis.lean_dot(turn.vector()), turn.w).normalized());
        if let Some(twist) = twist {
            turn = turn * twist.inverse();
        }
        (self.turn, self.turned_to) = (rotation_matrix(turn), rotation);
    }
}

#[inline(always)]
fn forth(turn: Option<&Mat3>, vector: Vec3) -> Vec3 {
    match turn {
        Some(turn) if vector != Vec3::ZERO => turn.lean_mul(vector),
        _ => vector,
    }
}

#[inline(always)]
fn back(turn: Option<&Mat3>, vector: Vec3) -> Vec3 {
    if let Some(turn) = turn { turn.lean_transpose_mul(vector) } else { vector }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Anchors {
    normal: Vec3,
    /// k and ρ. The world's centre is the origin.
    cores: [Vec3; 2],
    pub rolls: [Vec3; 2],
    offsets: [Vec3; 4],
    bases: [Fx; 4],
    /// The body that is pushed at the other's point. A round one is not, or the push would spin it.
    follower: Option<usize>,
}

impl Anchors {
    /// For a patch where its bodies are now.
    #[inline(always)]
    pub fn start(
        &mut self,
        patch: &Patch,
        rolls: [Vec3; 2],
        pair: [NodeIndex; 2],
        nodes: &[Node],
        tracks: &mut Tracks,
    ) {
        let is_round = |side: usize| rolls[side] != Vec3::ZERO || tracks.0[pair[side]].axis.is_some();
        let follower = match patch.tread {
            Tread::Foot(side) => Some(usize::from(1 - side)),
            _ => patch.face.or_else(|| [1, 0].into_iter().find(|&side| !is_round(side))),
        };
        let turns = tracks.turns(pair, nodes);
        let of_face = patch.face.and_then(|face| turns[face]);
        let apart = patch.normal.lean_dot(span(patch, pair, nodes));
        *self = Self {
            normal: back(of_face, patch.normal),
            cores: [back(turns[0], patch.levers[0] - rolls[0]), back(turns[1], patch.levers[1] - rolls[1])],
            rolls: [back(of_face, rolls[0]), back(of_face, rolls[1])],
            offsets: patch.offsets,
            bases: [
                patch.gaps[0] - apart,
                patch.gaps[1] - apart,
                patch.gaps[2] - apart,
                patch.gaps[3] - apart,
            ],
            follower,
        };
        if patch.count > 1 && turns.iter().any(Option::is_some) {
            let tilt = back(turns[1], patch.normal) - back(turns[0], patch.normal);
            for (offset, base) in self.offsets.iter_mut().zip(&mut self.bases).take(patch.count) {
                *offset = back(turns[patch.carrier()], *offset);
                *base -= tilt.lean_dot(*offset);
            }
        }
    }

    /// Brings a patch to where its bodies are. Its two points are as good as one within the distance `near`.
    #[inline(always)]
    pub fn follow(
        &self,
        patch: &mut Patch,
        pair: [NodeIndex; 2],
        near: Fx,
        nodes: &[Node],
        tracks: &mut Tracks,
    ) {
        let turns = tracks.turns(pair, nodes);
        let of_face = patch.face.and_then(|face| turns[face]);
        let first = forth(turns[0], self.cores[0]) + forth(of_face, self.rolls[0]);
        let second = forth(turns[1], self.cores[1]) + forth(of_face, self.rolls[1]);
        (patch.normal, patch.levers) = (forth(of_face, self.normal), [first, second]);
        let span = span(patch, pair, nodes);
        let apart = patch.normal.lean_dot(span);
        patch.gaps[0] = self.bases[0] + apart;
        if patch.count > 1 {
            let (tilt, carried) =
                (back(turns[1], patch.normal) - back(turns[0], patch.normal), turns[patch.carrier()]);
            for at in 0..patch.count {
                patch.offsets[at] = forth(carried, self.offsets[at]);
                patch.gaps[at] = self.bases[at] + apart + tilt.lean_dot(self.offsets[at]);
            }
            patch.center();
        }
        // Once they touch, both are pushed at one place, which keeps their angular momentum.
        match self.follower.filter(|_| span.rough_length() <= near || patch.least_gap() <= TOUCH_DISTANCE) {
            Some(0) => patch.levers[0] += span,
            Some(_) => patch.levers[1] -= span,
            None => {}
        }
    }

    /// The normal and the levers of a slow contact, some time ahead. Rows that are kept must be those of the middle of
    /// their time: a force that lags behind a rocking body feeds it.
    #[inline(always)]
    pub fn ahead(
        &self,
        patch: &Patch,
        pair: [NodeIndex; 2],
        nodes: &[Node],
        tracks: &Tracks,
        time: Fine,
    ) -> (Vec3, [Vec3; 2]) {
        let [a, b] = [&nodes[pair[0]].start, &nodes[pair[1]].start];
        if a.angular.any_bits() | b.angular.any_bits() | (a.linear - b.linear).any_bits() < LEAST_LED_SPEED
            || pair.into_iter().any(|node| is_fast(&nodes[node].start, tracks.0[node].slow))
        {
            return (patch.normal, patch.levers);
        }
        let turn = |side: usize| {
            let spin = [a, b][side].angular;
            tracks.0[pair[side]]
                .axis
                .map_or(spin, |axis| spin - axis.lean_mul(axis.lean_dot(spin)))
                .lean_times(time)
        };
        let of_face = patch.face.map(turn);
        let own = |side: usize| {
            let roll = self.rolls[side];
            let change = if pair[side] == WORLD {
                Vec3::ZERO
            } else {
                turn(side).lean_cross(patch.levers[side] - roll)
            };
            of_face.filter(|_| roll != Vec3::ZERO).map_or(change, |turn| change + turn.lean_cross(roll))
        };
        let changes = match self.follower {
            Some(follower) => {
                let (change, shift) = (own(1 - follower), (b.linear - a.linear).lean_times(time));
                if follower == 0 { [change + shift, change] } else { [change, change - shift] }
            }
            None => [own(0), own(1)],
        };
        let normal = of_face.map_or(patch.normal, |turn| patch.normal + turn.lean_cross(patch.normal));
        (normal, [patch.levers[0] + changes[0], patch.levers[1] + changes[1]])
    }
}

/// From the first body's point to the second's.
#[inline(always)]
fn span(patch: &Patch, [a, b]: [NodeIndex; 2], nodes: &[Node]) -> Vec3 {
    nodes[b].position + patch.levers[1] - nodes[a].position - patch.levers[0]
}
