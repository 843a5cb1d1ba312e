//! Moves bodies through a substep.
//!
//! A body turns by the implicit midpoint rule on Euler's equations, with the Cayley rotation of the
//! midpoint spin. That pair keeps both the energy and the angular momentum of a free body exactly,
//! whatever the step.

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_COORDINATE, MAX_SPEED};
use tautline_base::math::Fine;
use tautline_base::math::lean::Lean;

use super::clock::Clock;
use super::node::{Node, Rotor};
use crate::model::body::{Travel, turn_root, unlocked};
use crate::model::twist::Twist;
use crate::{Body, BodyId, Fx, Mat3, Pose, Quat, Vec3, Wide, fx};

/// The most pieces that a fast turn is split into.
const MAX_PIECES: u32 = 64;
/// A piece is short enough for each iteration to gain two bits.
const MAX_ITERATIONS: u32 = 24;

/// A body that moves during this tick. Its pose and velocity are in its node.
pub(super) struct Mover {
    pub id: BodyId,
    principal: Quat,
    /// The change of velocity in a substep from gravity and forces.
    fall: Vec3,
    /// The angular impulse in a substep, for each unit of mass.
    twist: Vec3,
    linear_loss: Fine,
    angular_loss: Fine,
    /// The factors of Euler's equations, if the body can tumble.
    pub tumble: Option<Vec3>,
}

impl Mover {
    /// Fills in a blank node too.
    pub fn new(id: BodyId, body: &Body, node: &mut Node, gravity: Vec3, clock: &Clock) -> Self {
        let (props, dynamic) = (&body.props, body.is_dynamic());
        (node.position, node.rotation) = (body.center_of_mass(), body.pose.rotation);
        node.velocity = Twist { linear: body.velocity, angular: body.angular_velocity };
        let mut mover = Self {
            id,
            principal: body.spread.axes,
            fall: Vec3::ZERO,
            twist: Vec3::ZERO,
            linear_loss: Fine::ZERO,
            angular_loss: Fine::ZERO,
            tumble: None,
        };
        if dynamic {
            let gyration = body.spread.gyration;
            let least = gyration.x.min(gyration.y).min(gyration.z);
            node.set_mass(props.mass.into());
            node.locks = props.lock_translation;
            node.rotor = Some(Rotor {
                axes: principal_axes(node.rotation, mover.principal),
                gyration,
                inverse_gyration: gyration.map(Fx::positive_recip),
                least_moment: Wide::product(least, least) * props.mass,
                locks: props.lock_rotation,
            });
            (mover.fall, mover.twist) = Self::kicks(body, gravity, clock);
            mover.linear_loss = clock.loss(props.linear_damping);
            mover.angular_loss = clock.loss(props.angular_damping);
            let can_tumble = props.lock_rotation == [false; 3] && gyration != Vec3::splat(least);
            mover.tumble = can_tumble.then(|| euler_factors(gyration));
        }
        mover
    }

    /// A dynamic body's change of velocity in a substep, and its angular impulse for each unit of mass.
    #[inline]
    pub fn kicks(body: &Body, gravity: Vec3, clock: &Clock) -> (Vec3, Vec3) {
        let props = &body.props;
        let mut pull = if props.gravity_scale == Fx::ONE { gravity } else { gravity * props.gravity_scale };
        if body.force != Vec3::ZERO {
            pull += body.force / props.mass;
        }
        let twist = if body.torque == Vec3::ZERO { Vec3::ZERO } else { body.torque / props.mass * clock.h };
        (unlocked(pull * clock.h, props.lock_translation), twist)
    }

    /// Applies gravity, forces and damping.
    pub fn accelerate(&self, node: &mut Node, h: Fine) {
        node.begin(node.velocity, h);
        let velocity = &mut node.velocity;
        if self.linear_loss != Fine::ZERO || self.angular_loss != Fine::ZERO {
            velocity.linear -= velocity.linear * self.linear_loss;
            velocity.angular -= velocity.angular * self.angular_loss;
        }
        velocity.linear += self.fall;
        if let Some(rotor) = node.rotor.as_ref().filter(|_| self.twist != Vec3::ZERO) {
            let root = turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks);
            velocity.angular += root * root.transpose_mul(self.twist);
        }
        node.free = node.velocity;
    }

    /// Moves and turns at the node's velocity.
    pub fn advance(&self, node: &mut Node, clock: &Clock) {
        node.velocity.linear = node.velocity.linear.at_most(MAX_SPEED);
        node.velocity.angular = node.velocity.angular.at_most(MAX_ANGULAR_SPEED);
        node.position += node.velocity.linear * clock.h;
        if node.velocity.angular == Vec3::ZERO {
            return;
        }
        // A bound on the turn, and on the pace at which Euler's equations change the spin.
        let pace = self.tumble.map_or(Fx::ONE, |factors| factors.max_norm().max(Fx::ONE));
        let reach = node.velocity.angular.max_norm() * clock.h * pace;
        let pieces = (reach.times(8).to_int() as u32 + 1).min(MAX_PIECES);
        let h = if pieces == 1 { clock.h } else { Fine::recip(clock.rate * pieces) };
        (0..pieces).for_each(|_| self.turn(node, h));
    }

    fn turn(&self, node: &mut Node, h: Fine) {
        let spin = node.velocity.angular;
        // A Cayley rotation turns by 2·atan(θ/2), so the step is lengthened to make that θ.
        let square = (spin * h).length_squared().to_fx().min(Fx::ONE);
        let excess = square * (fx!(0.0833333333) + square * (fx!(0.0083333333) + square * fx!(0.0008432540)));
        let half_step = Fine::from_wide((h.to_wide() * (Fx::ONE + excess)).scaled(-1));
        let (mut midpoint, mut half_change) = (spin, None);
        if let (Some(factors), Some(rotor)) = (self.tumble, &node.rotor) {
            let change = midpoint_change(rotor.axes.transpose_mul(spin), factors, half_step);
            midpoint += rotor.axes * change;
            half_change = Some(change);
        }
        node.rotation = (Quat::from_parts(midpoint * half_step, Fx::ONE) * node.rotation).renormalized();
        if let Some(rotor) = &mut node.rotor {
            rotor.axes = principal_axes(node.rotation, self.principal);
            // Adding only the change keeps rounding out of a steady spin.
            node.velocity.angular = half_change.map_or(spin, |change| midpoint + rotor.axes * change);
        }
    }

    /// Writes the tick's result back.
    pub fn store(&self, node: &Node, body: &mut Body) {
        store_motion(node.pose(body), node.velocity, body);
    }
}

/// A body's principal axes in the world.
#[inline]
pub(super) fn principal_axes(rotation: Quat, principal: Quat) -> Mat3 {
    if principal == Quat::IDENTITY { rotation } else { rotation * principal }.into()
}

/// Ends a body's tick.
pub(super) fn store_motion(pose: Pose, velocity: Twist, body: &mut Body) {
    let (mut pose, travel) = match body.travel {
        Travel::To(goal) => (goal, Travel::Arrived),
        Travel::None | Travel::Arrived => (pose, Travel::None),
    };
    body.velocity = velocity.linear.at_most(MAX_SPEED);
    body.angular_velocity = velocity.angular.at_most(MAX_ANGULAR_SPEED);
    (body.force, body.torque, body.travel) = (Vec3::ZERO, Vec3::ZERO, travel);
    stop_at_edge(&mut pose.position, &mut body.velocity);
    body.place(pose);
}

/// Holds a point inside the world, and stops it along any axis on which it has left.
#[inline]
pub(super) fn stop_at_edge(position: &mut Vec3, velocity: &mut Vec3) {
    let is_well_inside = Lean::from(*position).is_within(1 << MAX_COORDINATE.to_bits().ilog2());
    if !is_well_inside && position.max_norm() > MAX_COORDINATE {
        *velocity = unlocked(*velocity, position.to_array().map(|part| part.abs() > MAX_COORDINATE));
        *position = position.each_at_most(MAX_COORDINATE);
    }
}

/// The c of ω̇₁ = c₁·ω₂·ω₃ and its two kin.
fn euler_factors(gyration: Vec3) -> Vec3 {
    let [a, b, c] = gyration.to_array().map(|radius| Wide::product(radius, radius));
    [(b - c) / a, (c - a) / b, (a - b) / c].map(Wide::to_fx).into()
}

/// How a spin about the principal axes changes up to the middle of a step. It is zero if the spin
/// is too fast to follow, which keeps the energy at least.
fn midpoint_change(spin: Vec3, factors: Vec3, half_step: Fine) -> Vec3 {
    let mut change = Vec3::ZERO;
    for _ in 0..MAX_ITERATIONS {
        let Vec3 { x, y, z } = spin + change;
        let next = Vec3::new(y * z, z * x, x * y).scaled_by(factors) * half_step;
        if (next - core::mem::replace(&mut change, next)).max_norm() <= Fx::from_bits(2) {
            return change;
        }
    }
    Vec3::ZERO
}
