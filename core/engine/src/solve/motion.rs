//! Moves bodies through a substep.
//!
//! A body turns by the implicit midpoint rule on Euler's equations, with the Cayley rotation of the
//! midpoint spin. That pair keeps both the energy and the angular momentum of a free body exactly,
//! whatever the step.

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_COORDINATE, MAX_SPEED};
use tautline_base::math::Fine;
use tautline_base::math::lean::Lean;
use tautline_base::math::unsaturated::{LeanMatrix, LeanRotation, LeanScalar, LeanVector, rotation_matrix};

use super::clock::Clock;
use super::node::{Node, Rotor};
use crate::model::body::{Arrival, Travel, turn_root, unlocked};
use crate::model::twist::Twist;
use crate::{Body, BodyId, Fx, Mat3, Pose, Quat, Vec3, Wide, fx};

/// The most pieces that a fast turn is split into.
const MAX_PIECES: u32 = 64;
/// A piece is short enough for each iteration to gain two bits.
const MAX_ITERATIONS: u32 = 24;
/// The iterations end once the spin changes by less than these bits, 4 nrad/s.
const MIDPOINT_MISFIT: i64 = 16;
/// Below these bits, 1/128 rad/s, a Cayley rotation is exact to the last digit.
const SLOW_SPIN: i64 = 1 << 25;

/// A body that moves during this tick. Its pose and velocity are in its node.
pub(super) struct Mover {
    pub id: BodyId,
    pub is_jointed: bool,
    principal: Quat,
    /// Whether any axes will do for its principal ones, so that they need not turn with it.
    is_isotropic: bool,
    /// The change of velocity in a substep from gravity and forces.
    fall: Vec3,
    /// The angular impulse in a substep, for each unit of mass.
    twist: Vec3,
    linear_loss: Fine,
    angular_loss: Fine,
    /// The factors of Euler's equations, if the body can tumble.
    pub tumble: Option<Vec3>,
    /// The greatest of them, and at least one.
    pace: Fx,
}

/// What follows from a body's radii of gyration. It takes six divisions, and is kept while those stay the same.
#[derive(Clone, Copy, Default)]
pub(super) struct Gyration {
    radii: Vec3,
    inverses: Vec3,
    euler_factors: Vec3,
}

impl Gyration {
    #[inline]
    fn update(&mut self, radii: Vec3) {
        if radii != self.radii {
            *self =
                Self { radii, inverses: radii.map(Fx::positive_recip), euler_factors: euler_factors(radii) };
        }
    }
}

impl Mover {
    /// Fills in a blank node too.
    pub fn new(
        id: BodyId,
        body: &Body,
        (node, known): (&mut Node, &mut Gyration),
        gravity: Vec3,
        clock: &Clock,
    ) -> Self {
        let (props, dynamic) = (&body.props, body.is_dynamic());
        (node.position, node.rotation) = (body.center_of_mass(), body.pose.rotation);
        node.velocity = Twist { linear: body.velocity, angular: body.angular_velocity };
        let mut mover = Self {
            id,
            is_jointed: false,
            principal: body.spread.axes,
            is_isotropic: body.spread.gyration == Vec3::splat(body.spread.gyration.x),
            fall: Vec3::ZERO,
            twist: Vec3::ZERO,
            linear_loss: Fine::ZERO,
            angular_loss: Fine::ZERO,
            tumble: None,
            pace: Fx::ONE,
        };
        if dynamic {
            let gyration = body.spread.gyration;
            let least = gyration.x.min(gyration.y).min(gyration.z);
            known.update(gyration);
            node.set_mass(props.mass.into());
            node.locks = props.lock_translation;
            node.rotor = Some(Rotor {
                axes: if mover.is_isotropic {
                    Mat3::IDENTITY
                } else {
                    principal_axes(node.rotation, mover.principal)
                },
                gyration,
                inverse_gyration: known.inverses,
                least_moment: Wide::product(least, least) * props.mass,
                locks: props.rotation_locks(),
            });
            (mover.fall, mover.twist) = Self::kicks(body, gravity, clock);
            // Its island's pace is not foreseen when it comes near something, or leaves that.
            if let Arrival::Flown(had) = body.cache.arrival
                && u32::from(had.get()) != clock.substeps
            {
                let ratio = Fx::ONE.times(clock.substeps).over(u32::from(had.get()));
                node.velocity.linear += mover.fall * (ratio - Fx::ONE).half();
            }
            mover.linear_loss = clock.loss(props.linear_damping);
            mover.angular_loss = clock.loss(props.angular_damping);
            let can_tumble = props.rotation_locks() == [false; 3] && !mover.is_isotropic;
            mover.tumble = can_tumble.then_some(known.euler_factors);
            mover.pace = mover.tumble.map_or(Fx::ONE, |factors| factors.max_norm().max(Fx::ONE));
        }
        mover
    }

    /// A dynamic body's change of velocity in a substep, and its angular impulse for each unit of mass.
    #[inline]
    fn kicks(body: &Body, gravity: Vec3, clock: &Clock) -> (Vec3, Vec3) {
        let props = &body.props;
        let mut pull = if props.gravity_scale == Fx::ONE { gravity } else { gravity * props.gravity_scale };
        if body.force != Vec3::ZERO {
            pull += body.force / props.mass;
        }
        let twist = if body.torque == Vec3::ZERO { Vec3::ZERO } else { body.torque / props.mass * clock.h };
        (unlocked(pull * clock.h, props.lock_translation), twist)
    }

    /// Gives a dynamic body more mass and inertia for this tick, and no more weight.
    pub fn add_mass(&mut self, node: &mut Node, added: Fx) {
        let whole = node.mass + added.into();
        let share = node.mass / whole;
        [self.fall, self.twist] = [self.fall, self.twist].map(|kick| kick.map(|part| (share * part).to_fx()));
        node.rotor.iter_mut().for_each(|rotor| rotor.least_moment = rotor.least_moment / share);
        node.set_mass(whole);
    }

    /// Applies gravity, forces and damping.
    #[inline]
    pub fn accelerate(&self, node: &mut Node, h: Fine) {
        node.begin(node.velocity, h);
        let Twist { mut linear, mut angular } = node.velocity;
        if self.linear_loss != Fine::ZERO || self.angular_loss != Fine::ZERO {
            linear -= linear * self.linear_loss;
            angular -= angular * self.angular_loss;
        }
        linear += self.fall;
        if let Some(rotor) = node.rotor.as_ref().filter(|_| self.twist != Vec3::ZERO) {
            let root = turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks);
            angular += root * root.transpose_mul(self.twist);
        }
        (node.velocity, node.free) = (Twist { linear, angular }, Twist { linear, angular });
    }

    /// Moves and turns at the node's velocity.
    #[inline]
    pub fn advance(&self, node: &mut Node, clock: &Clock) {
        node.velocity.hold_within_limits();
        node.position += node.velocity.linear.lean_times(clock.h);
        if node.velocity.angular == Vec3::ZERO {
            return;
        }
        if self.is_isotropic && Lean::from(node.velocity.angular).is_within(SLOW_SPIN) {
            // To first order, which leaves it unit to the last digit. That is mended as the tick ends.
            let half = node.velocity.angular.lean_times(clock.h.half());
            node.rotation = Quat::from_parts(half, Fx::ONE).lean_mul(node.rotation);
            return;
        }
        // A bound on the turn, and on the pace at which Euler's equations change the spin.
        let reach = node.velocity.angular.max_norm() * clock.h * self.pace;
        match reach.times(8).to_int() as u32 + 1 {
            1 => self.turn(node, clock.h, self.tumble),
            pieces => self.turn_in_pieces(node, pieces, clock),
        }
    }

    /// A tumble that is too fast to follow is left out, which keeps the energy at least.
    #[inline(never)]
    fn turn_in_pieces(&self, node: &mut Node, needed: u32, clock: &Clock) {
        let pieces = needed.min(MAX_PIECES);
        let h = Fine::recip(clock.rate * pieces);
        (0..pieces).for_each(|_| self.turn(node, h, self.tumble.filter(|_| needed <= 2 * MAX_PIECES)));
    }

    #[inline(always)]
    fn turn(&self, node: &mut Node, h: Fine, tumble: Option<Vec3>) {
        let (spin, mut half_step) = (node.velocity.angular, h.half());
        if !Lean::from(spin).is_within(SLOW_SPIN) {
            // A Cayley rotation turns by 2·atan(θ/2), so the step is lengthened to make that θ.
            let turn = spin.lean_times(h);
            let square = turn.lean_dot(turn).min(Fx::ONE);
            let series =
                fx!(0.0833333333) + square.lean_mul(fx!(0.0083333333) + square.lean_mul(fx!(0.0008432540)));
            half_step = half_step.lengthened(square.lean_mul(series));
        }
        let (mut midpoint, mut half_change) = (spin, None);
        if let (Some(factors), Some(rotor)) = (tumble, &node.rotor) {
            let change = midpoint_change(rotor.axes.lean_transpose_mul(spin), factors.lean_times(half_step));
            midpoint += rotor.axes.lean_mul(change);
            half_change = Some(change);
        }
        node.rotation =
            Quat::from_parts(midpoint.lean_times(half_step), Fx::ONE).lean_mul(node.rotation).renormalized();
        if let Some(rotor) = node.rotor.as_mut().filter(|_| !self.is_isotropic) {
            rotor.axes = principal_axes(node.rotation, self.principal);
            // Adding only the change keeps rounding out of a steady spin.
            if let Some(change) = half_change {
                node.velocity.angular = midpoint + rotor.axes.lean_mul(change);
            }
        }
    }

    /// Writes the tick's result back.
    pub fn store(&self, node: &Node, body: &mut Body, clock: &Clock) {
        let mut pose = node.pose(body);
        if self.is_isotropic && pose.rotation != body.pose.rotation {
            pose.rotation = pose.rotation.renormalized();
        }
        store_motion(pose, node.velocity, body);
        let pushed = node.velocity.linear - node.start.linear - self.fall;
        let flies = pushed.max_norm() < self.fall.max_norm().over(8);
        body.cache.arrival = Arrival::in_flight(flies.then_some(clock.substeps));
    }
}

/// A body's principal axes in the world.
#[inline(always)]
fn principal_axes(rotation: Quat, principal: Quat) -> Mat3 {
    rotation_matrix(if principal == Quat::IDENTITY { rotation } else { rotation.lean_mul(principal) })
}

/// Ends a body's tick.
fn store_motion(pose: Pose, velocity: Twist, body: &mut Body) {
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
    let Vec3 { x, y, z } = gyration;
    let (a, b, c) = (Wide::product(x, x), Wide::product(y, y), Wide::product(z, z));
    Vec3::new(((b - c) / a).to_fx(), ((c - a) / b).to_fx(), ((a - b) / c).to_fx())
}

/// How a spin about the principal axes changes up to the middle of a step. `factors` are Euler's, times that half step.
#[inline(always)]
fn midpoint_change(spin: Vec3, factors: Vec3) -> Vec3 {
    let mut change = Vec3::ZERO;
    for _ in 0..MAX_ITERATIONS {
        let Vec3 { x, y, z } = spin + change;
        let next = Vec3::new(y, z, x).lean_scaled_by(Vec3::new(z, x, y)).lean_scaled_by(factors);
        if Lean::from(next - core::mem::replace(&mut change, next)).is_within(MIDPOINT_MISFIT) {
            break;
        }
    }
    change
}
