//! One of a joint's two frames, and how it will move during a substep.
//!
//! A body turns through θ = ω·h at its midpoint spin, which tumbling puts δ away from the spin that
//! the rows solve for. So the point at a lever r has a mean velocity that exceeds v + ω×r by
//!
//! ```text
//! δ×r + (1 − θ²/12)·θ×(ω×r)/2 − θ²·(ω×r)/6
//! ```

use tautline_base::limits::MAX_ANGULAR_SPEED;
use tautline_base::math::Fine;
use tautline_base::math::unsaturated::{LeanMatrix, LeanRotation, LeanScalar, LeanVector};

use crate::solve::bodies::Bodies;
use crate::solve::node::{FIRST_MOVER, Node, NodeIndex, WORLD};
use crate::state::State;
use crate::{BodyId, Fx, Pose, Vec3, Wide, fx};

/// No real body's factor in Euler's equations is above one, and this keeps any other's products in range.
const MOST_FACTOR: Fx = fx!(1000);

#[derive(Clone, Copy)]
pub(super) struct Side {
    pub node: NodeIndex,
    /// From the node's centre of mass along its own axes, or in the world for [`WORLD`].
    frame: Pose,
    /// The factors of Euler's equations, if the body can tumble.
    tumble: Option<Vec3>,
    /// The frame in the world, when it was last measured.
    pub pose: Pose,
    /// From the centre of mass to where the joint pushes. It is zero for [`WORLD`].
    pub lever: Vec3,
    pub turning: Turning,
    /// The last substep's midpoint spin.
    pub last_spin: Vec3,
}

/// How a side is expected to turn during a substep.
#[derive(Clone, Copy, Default)]
pub(super) struct Turning {
    pub spin: Vec3,
    /// δ.
    pub tumble: Vec3,
}

impl Side {
    pub fn new(body: Option<BodyId>, frame: Pose, bodies: &Bodies, state: &State) -> Self {
        let node = body.map_or(WORLD, |body| bodies.node_of(body));
        let (frame, tumble) = match body.map(|body| &state.bodies[body]) {
            None => (frame, None),
            Some(body) if node == WORLD => (body.pose * frame, None),
            Some(body) => (
                Pose::new(frame.position - body.spread.center, frame.rotation),
                bodies.movers[node.among(FIRST_MOVER)].tumble,
            ),
        };
        Self {
            node,
            frame,
            tumble,
            pose: frame,
            lever: Vec3::ZERO,
            turning: Turning::default(),
            last_spin: Vec3::ZERO,
        }
    }

    /// A particle, which never turns.
    pub fn of_knot(node: NodeIndex) -> Self {
        let frame = Pose::IDENTITY;
        Self {
            node,
            frame,
            tumble: None,
            pose: frame,
            lever: Vec3::ZERO,
            turning: Turning::default(),
            last_spin: Vec3::ZERO,
        }
    }

    /// Takes the last substep's midpoint spin for the next one's, as it is in a steady turn. A joint that iterates
    /// takes back greater errors than tumbling makes, and leaves it out.
    #[inline]
    pub fn measure(&mut self, nodes: &[Node], h: Fine, is_iterated: bool) {
        if self.node != WORLD {
            let node = &nodes[self.node];
            self.lever = node.rotation.lean_turn(self.frame.position);
            self.pose = Pose::new(node.position + self.lever, node.rotation.lean_mul(self.frame.rotation));
            self.turning = match is_iterated {
                true => {
                    Turning { spin: node.velocity.angular.at_most(MAX_ANGULAR_SPEED), tumble: Vec3::ZERO }
                }
                false => self.turning_from(node, false, h),
            };
            self.last_spin = self.turning.spin;
        }
    }

    /// The midpoint spin to expect of the next substep, once the last is measured and the one before had `earlier`.
    ///
    /// A floor may have taken some of the spin since. The rig gives that back at once, and arcs from what is left would
    /// disagree round a closed loop, and strain it. Arcs that lag by a substep would feed a swing.
    pub fn expected_spin(&self, earlier: Vec3, nodes: &[Node]) -> Option<Vec3> {
        let node = &nodes[self.node];
        let change = self.turning.spin - earlier;
        match node.is_floored() {
            true => Some(node.solved.angular + self.turning.tumble),
            false => (node.is_movable() && change.max_norm() <= earlier.max_norm())
                .then(|| self.turning.spin + change),
        }
    }

    /// Reckons arcs from the spin that a pass has found, and gives about how far off they were, in
    /// m/s. After the first pass it only ever slows them, which must end.
    pub fn reckon_again(&mut self, nodes: &[Node], is_first_pass: bool, h: Fine) -> Fx {
        let node = &nodes[self.node];
        let Some(rotor) = &node.rotor else { return Fx::ZERO };
        let (was, is) = (self.turning, self.turning_from(node, true, h));
        if !is_first_pass && is.spin.length_squared() >= was.spin.length_squared() {
            return Fx::ZERO;
        }
        self.turning = is;
        let [change, sum] = [is.spin - was.spin, is.spin + was.spin].map(Vec3::max_norm);
        change * (sum * h).half() * self.lever.max_norm().max(rotor.gyration.max_norm())
    }

    /// The turning half a substep after the node's spin, or before it.
    #[inline(always)]
    fn turning_from(&self, node: &Node, is_after: bool, h: Fine) -> Turning {
        let spin = node.velocity.angular.at_most(MAX_ANGULAR_SPEED);
        let (Some(factors), Some(rotor)) = (self.tumble, &node.rotor) else {
            return Turning { spin, tumble: Vec3::ZERO };
        };
        let (own, factors) =
            (rotor.axes.lean_transpose_mul(spin), factors.lean_times(h.half()).each_at_most(MOST_FACTOR));
        let most = own.max_norm().half();
        let first = euler_change(own, factors, most);
        let tumble = rotor.axes.lean_mul(euler_change(
            if is_after { own + first } else { own - first },
            factors,
            most,
        ));
        Turning { spin: if is_after { spin + tumble } else { spin - tumble }, tumble }
    }

    /// By how much the mean velocity of its pivot exceeds that along its tangent.
    #[inline]
    pub fn bend(&self, h: Fine) -> Vec3 {
        let (Turning { spin, tumble }, lever) = (self.turning, self.lever);
        if spin == Vec3::ZERO || lever == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let turn = spin.lean_times(h).at_most(fx!(4));
        let (tangent, square) = (spin.lean_cross(lever), turn.lean_dot(turn).min(fx!(5)));
        let shares = [
            fx!(0.5) - square.lean_mul(fx!(0.0416666667)),
            square.lean_mul(fx!(0.1666666667) - square.lean_mul(fx!(0.0083333333))),
        ];
        turn.lean_mul(shares[0]).lean_cross(tangent) - tangent.lean_mul(shares[1])
            + if tumble == Vec3::ZERO { Vec3::ZERO } else { tumble.lean_cross(lever) }
    }

    /// Its leading term. A joint that iterates takes back greater errors than the others make.
    #[inline(always)]
    pub fn rough_bend(&self, h: Fine) -> Vec3 {
        let spin = self.turning.spin;
        spin.lean_times(h.half()).at_most(fx!(2)).lean_cross(spin.lean_cross(self.lever))
    }

    /// How far a movable body's mass lies from the joint, roughly.
    pub fn reach(&self, nodes: &[Node]) -> Fx {
        let rotor = nodes[self.node].rotor.as_ref();
        rotor.map_or(Fx::ZERO, |rotor| rotor.gyration.max_norm().max(self.lever.max_norm()))
    }

    /// The inverse of the body's moment of inertia about an axis through the pivot, or with no axis
    /// of its mass.
    pub fn inverse_inertia(&self, nodes: &[Node], axis: Option<Vec3>) -> Wide {
        let node = &nodes[self.node];
        if !node.is_movable() {
            return Wide::ZERO;
        }
        let area = axis.zip(node.rotor.as_ref()).map_or(Wide::ONE, |(axis, rotor)| {
            let own = rotor.axes.transpose_mul(axis).scaled_by(rotor.gyration);
            own.length_squared() + self.lever.cross(axis).length_squared()
        });
        Wide::ONE / (area * node.mass)
    }
}

/// How Euler's equations change a spin about the principal axes, with their factors times half a substep.
#[inline(always)]
fn euler_change(Vec3 { x, y, z }: Vec3, factors: Vec3, most: Fx) -> Vec3 {
    Vec3::new(y, z, x).lean_scaled_by(Vec3::new(z, x, y)).lean_scaled_by(factors).each_at_most(most)
}
