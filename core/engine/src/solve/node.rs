//! What constraints act on: the world, a moving body, or a held particle.
//!
//! A tension T in a line of length L resists sideways motion with a stiffness of T/L. That
//! stiffness is stepped explicitly, so something light in a heavy load path would shake itself
//! apart. Each node therefore has a floor on its mass and inertia, of about h² times the stiffness
//! that acts on it. The floor changes no weight and no force at rest. It is thousands of times
//! less than the load that causes it, and most nodes never reach it.

use alloc::vec::Vec;

use tautline_base::math::Fine;

pub(super) use super::node_index::{FIRST_MOVER, NodeIndex, WORLD};
use crate::model::body::{turn_root, unlocked};
use crate::model::twist::Twist;
use crate::tolerances::{ARC_MISFIT, CALM_SUBSTEP_RATE, FOLLOWED_TURN};
use crate::{Body, Fx, Mat3, Pose, Quat, Vec3, Wide};

/// How a dynamic body resists turning.
#[derive(Clone, Copy)]
pub(super) struct Rotor {
    /// The principal axes in the world.
    pub axes: Mat3,
    pub gyration: Vec3,
    pub inverse_gyration: Vec3,
    pub least_moment: Wide,
    pub locks: [bool; 3],
}

impl Rotor {
    fn moments(&self, mass: Wide) -> [Wide; 3] {
        self.gyration.to_array().map(|radius| Wide::product(radius, radius) * mass)
    }

    /// A spin once its momentum is spread over a floor that has risen from `was` to `is`.
    fn spread(&self, spin: Vec3, mass: Wide, was: Wide, is: Wide) -> Vec3 {
        let lost = self.moments(mass).map(|moment| Fx::ONE - share(moment, was, is));
        spin - unlocked(self.axes * self.axes.transpose_mul(spin).scaled_by(lost.into()), self.locks)
    }
}

/// The least mass and moment of inertia that keep a node stable.
#[derive(Clone, Copy, Default)]
pub(super) struct Floor {
    pub mass: Wide,
    pub moment: Wide,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    /// Of the centre of mass.
    pub position: Vec3,
    pub rotation: Quat,
    pub velocity: Twist,
    /// The velocity before this substep's forces.
    pub start: Twist,
    /// The velocity with this substep's forces but not its rig's.
    pub free: Twist,
    /// The velocity that its rig last gave it.
    pub solved: Twist,
    /// Zero if no constraint can move it.
    pub mass: Wide,
    pub locks: [bool; 3],
    pub rotor: Option<Rotor>,
    pub floor: Floor,
    /// The floor that `start` is the velocity of.
    pub start_floor: Floor,
    /// The angular velocity that the arcs of its points are reckoned from.
    pub arc_spin: Vec3,
    /// 1/√mass.
    true_root: Fine,
    /// The mass and least moment in use, with the floor applied.
    used: Floor,
    /// 1/√mass, for the mass in use.
    pub root: Fine,
    /// With `root`, the root of the inverse inertia in use. See [`turn_root`].
    pub turn: Mat3,
}

impl Node {
    /// At rest at the origin, with no mass.
    pub const BLANK: Self = {
        let (still, none) = (Twist::along(Vec3::ZERO), Floor { mass: Wide::ZERO, moment: Wide::ZERO });
        Self {
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            velocity: still,
            start: still,
            free: still,
            solved: still,
            mass: Wide::ZERO,
            locks: [false; 3],
            rotor: None,
            floor: none,
            start_floor: none,
            arc_spin: Vec3::ZERO,
            true_root: Fine::ZERO,
            used: none,
            root: Fine::ZERO,
            turn: Mat3::ZERO,
        }
    };

    /// Adds a blank node to a list. A node is large, so it is filled in where it lies.
    #[inline]
    pub fn append(nodes: &mut Vec<Self>) -> &mut Self {
        let at = nodes.len();
        nodes.extend_from_slice(&[Self::BLANK]);
        &mut nodes[at]
    }

    pub fn set_mass(&mut self, mass: Wide) {
        let root = if mass == Wide::ZERO { Fine::ZERO } else { inverse_root(mass) };
        (self.mass, self.true_root, self.root) = (mass, root, root);
    }

    /// Changes the mass, during a substep too.
    pub fn reweigh(&mut self, mass: Wide) {
        if mass != self.mass {
            self.set_mass(mass);
            self.used.mass = Wide::ZERO;
        }
    }

    /// Adds an impulse and an angular impulse, each over its mass, to this substep's forces.
    pub fn strike(&mut self, linear: Vec3, angular: Vec3) {
        self.velocity.linear += unlocked(linear, self.locks);
        if let Some(rotor) = &self.rotor {
            let root = turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks);
            self.velocity.angular += root * root.transpose_mul(angular);
        }
        self.free = self.velocity;
    }

    /// The pose of the body that it stands for.
    pub fn pose(&self, body: &Body) -> Pose {
        pose_about(body, self.position, self.rotation)
    }

    #[inline(always)]
    pub fn is_movable(&self) -> bool {
        self.mass != Wide::ZERO
    }

    #[inline(always)]
    pub fn can_turn(&self) -> bool {
        self.rotor.as_ref().is_some_and(|rotor| rotor.locks != [true; 3])
    }

    /// Starts a substep with the given velocity.
    #[inline]
    pub fn begin(&mut self, velocity: Twist, h: Fine) {
        (self.start, self.start_floor, self.arc_spin) = (velocity, self.floor, velocity.angular);
        self.used = Floor::default();
        if self.rotor.is_some_and(|rotor| self.floor.moment > rotor.least_moment) {
            // The floor forgets a spin that is too fast for a substep to follow, which brakes it.
            // Only a smooth island takes longer substeps than a calm one, and it has nothing more to brake.
            let turn =
                (velocity.angular * h.min(Fine::recip(CALM_SUBSTEP_RATE)) / FOLLOWED_TURN).length_squared();
            self.start_floor.moment = self.floor.moment / (Wide::ONE + turn);
        }
    }

    /// Starts a pass: applies the floor, and undoes whatever the rig has done in this substep.
    /// Mass that the floor adds arrives at the `drift` of the rig, and inertia with no spin, or a
    /// rising tension would multiply the energy of a light part.
    pub fn restart(&mut self, drift: Vec3) {
        self.velocity = self.free;
        self.root = self.true_root;
        // A floor never drops between passes: the rows may still reflect the tension behind it.
        self.used.mass = self.used.mass.max(self.floor.mass).max(self.mass);
        if self.used.mass > self.mass {
            self.root = inverse_root(self.used.mass);
            let [kept, felt] =
                [self.start_floor.mass, Wide::ZERO].map(|was| share(self.mass, was, self.used.mass));
            let own =
                Vec3::blend(self.start.linear - drift, kept, self.free.linear - self.start.linear, felt);
            self.velocity.linear = unlocked(drift + own, self.locks);
        }
        let Some(rotor) = &self.rotor else { return };
        self.used.moment = self.used.moment.max(self.floor.moment).max(rotor.least_moment);
        let mut inverse_gyration = rotor.inverse_gyration;
        if self.used.mass > self.mass || self.used.moment > rotor.least_moment {
            let floored = rotor.moments(self.mass).map(|moment| moment.max(self.used.moment));
            inverse_gyration = floored.map(|moment| (self.used.mass / moment).sqrt().to_fx()).into();
            let spread = |spin, was| rotor.spread(spin, self.mass, was, self.used.moment);
            self.velocity.angular = spread(self.start.angular, self.start_floor.moment)
                + spread(self.free.angular - self.start.angular, Wide::ZERO);
        }
        self.turn = turn_root(&rotor.axes, inverse_gyration, rotor.locks);
    }

    /// Takes on what the floor has gained since the last pass, as [`restart`](Self::restart) does,
    /// and tells whether that was any mass.
    pub fn absorb(&mut self, drift: Vec3) -> bool {
        let gains_mass = self.floor.mass > self.used.mass;
        if gains_mass {
            let kept = share(self.mass, self.used.mass, self.floor.mass);
            self.velocity.linear = unlocked(drift + (self.velocity.linear - drift) * kept, self.locks);
        }
        if let Some(rotor) = self.rotor.as_ref().filter(|_| self.floor.moment > self.used.moment) {
            self.velocity.angular =
                rotor.spread(self.velocity.angular, self.mass, self.used.moment, self.floor.moment);
        }
        gains_mass
    }

    /// Reckons arcs from the solved spin if the rig has slowed the node much, and tells whether
    /// they stand.
    pub fn settle_arcs(&mut self, h: Fine) -> bool {
        let Some(rotor) = self.rotor.as_ref().filter(|_| self.arc_spin != Vec3::ZERO) else { return true };
        let (reckoned, solved) = (self.arc_spin.length_squared(), self.velocity.angular.length_squared());
        let stands =
            (reckoned - solved - solved.scaled(-3)) * h * rotor.gyration.max_norm() <= ARC_MISFIT.into();
        if !stands {
            self.arc_spin = self.velocity.angular;
        }
        stands
    }

    /// The most that any part of the velocity has changed since its rig was solved.
    #[inline]
    pub fn outside_change(&self) -> Fx {
        (self.velocity.linear - self.solved.linear)
            .max_norm()
            .max((self.velocity.angular - self.solved.angular).max_norm())
    }

    /// Lets that change stand with no answer from its rig.
    pub fn keep_outside_change(&mut self) {
        if self.take_outside_change() {
            self.discount_outside_change();
            self.solved = self.velocity;
        }
    }

    /// Counts what has changed the velocity since its rig was solved as one of this substep's
    /// forces, and tells whether anything has.
    pub fn take_outside_change(&mut self) -> bool {
        let (linear, angular) =
            (self.velocity.linear - self.solved.linear, self.velocity.angular - self.solved.angular);
        self.free.linear += linear;
        self.free.angular += angular;
        linear != Vec3::ZERO || angular != Vec3::ZERO
    }

    /// Scales what contacts have added to `solved` from its own mass down to the mass in use. They
    /// would otherwise hand a floored node many times the momentum that they take from others.
    pub fn discount_outside_change(&mut self) {
        let change = self.velocity.linear - self.solved.linear;
        if self.used.mass > self.mass {
            self.velocity.linear = self.solved.linear + change * share(self.mass, Wide::ZERO, self.used.mass);
        }
        if let Some(rotor) = self.rotor.as_ref().filter(|rotor| self.used.moment > rotor.least_moment) {
            let change = self.velocity.angular - self.solved.angular;
            self.velocity.angular =
                self.solved.angular + rotor.spread(change, self.mass, Wide::ZERO, self.used.moment);
        }
    }

    /// Whether the floor is above its own mass or inertia.
    pub fn is_floored(&self) -> bool {
        self.floor.mass > self.mass || self.rotor.is_some_and(|rotor| self.floor.moment > rotor.least_moment)
    }

    /// Whether the floor has outgrown what the last pass used.
    pub fn is_too_light(&self) -> bool {
        self.floor.mass > self.used.mass.times(2)
            || self.rotor.is_some() && self.floor.moment > self.used.moment.times(2)
    }

    #[inline]
    pub fn mass_in_use(&self) -> Wide {
        self.used.mass
    }

    /// The share of a velocity that this node takes up from a mass that hands it over.
    #[inline]
    pub fn share_from(&self, mass: Wide) -> Fx {
        (mass * self.root * self.root).to_fx()
    }

    /// The mean velocity over a substep of `h` of the point at a lever, less [`Twist::at`]. The
    /// point moves on an arc, not along its tangent.
    #[inline]
    pub fn bend(&self, lever: Vec3, h: Fine) -> Vec3 {
        bend(self.arc_spin, lever, h)
    }
}

/// A body's pose, from where its centre of mass is.
#[inline]
pub(super) fn pose_about(body: &Body, center: Vec3, rotation: Quat) -> Pose {
    let offset = body.spread.center;
    Pose::new(if offset == Vec3::ZERO { center } else { center - rotation * offset }, rotation)
}

/// [`Node::bend`] for any spin.
#[inline]
pub(super) fn bend(spin: Vec3, lever: Vec3, h: Fine) -> Vec3 {
    (spin * h).cross(spin.cross(lever)).map(Fx::half)
}

/// The share of a velocity that is kept when the floor under a mass rises from `was` to `is`.
fn share(mass: Wide, was: Wide, is: Wide) -> Fx {
    (mass.max(was) / mass.max(is)).to_fx().min(Fx::ONE)
}

fn inverse_root(mass: Wide) -> Fine {
    Fine::from_wide(mass.inverse_sqrt())
}
