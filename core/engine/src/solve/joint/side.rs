//! One of a joint's two frames, and how it will move during a substep.
//!
//! A body turns through θ = ω·h at its midpoint spin, which tumbling puts δ away from the spin that
//! the rows solve for. So the point at a lever r has a mean velocity that exceeds v + ω×r by
//!
//! ```text
//! δ×r + (1 − θ²/12)·θ×(ω×r)/2 + θ×(θ×(ω×r))/6
//! ```

use tautline_base::math::Fine;

use crate::solve::bodies::Bodies;
use crate::solve::node::{Node, WORLD};
use crate::state::State;
use crate::{BodyId, Fx, Pose, Vec3, Wide, fx};

#[derive(Clone, Copy)]
pub(super) struct Side {
    pub node: u32,
    /// From the node's centre of mass along its own axes, or in the world for [`WORLD`].
    frame: Pose,
    /// The factors of Euler's equations, if the body can tumble.
    tumble: Option<Vec3>,
    /// The frame in the world, when it was last measured.
    pub pose: Pose,
    /// From the centre of mass to where the joint pushes. It is zero for [`WORLD`].
    pub lever: Vec3,
    pub turning: Turning,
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
                bodies.movers[node as usize - 1].tumble,
            ),
        };
        Self { node, frame, tumble, pose: frame, lever: Vec3::ZERO, turning: Turning::default() }
    }

    /// A particle, which never turns.
    pub fn of_knot(node: u32) -> Self {
        let frame = Pose::IDENTITY;
        Self { node, frame, tumble: None, pose: frame, lever: Vec3::ZERO, turning: Turning::default() }
    }

    /// Takes the last substep's midpoint spin for the next one's, as it is in a steady turn.
    pub fn measure(&mut self, nodes: &[Node], h: Fine) {
        if self.node != WORLD {
            let node = &nodes[self.node as usize];
            self.lever = node.rotation * self.frame.position;
            self.pose = Pose::new(node.position + self.lever, node.rotation * self.frame.rotation);
            self.turning = self.turning_from(node, -Fx::ONE, h);
        }
    }

    /// The last midpoint spin, if a floor may have taken some of it since. The rig gives that back
    /// at once, and arcs from what is left would disagree round a closed loop, and strain it.
    pub fn spin_under_floor(&self, nodes: &[Node]) -> Option<Vec3> {
        let node = &nodes[self.node as usize];
        node.is_floored().then(|| node.solved.angular + self.turning.tumble)
    }

    /// Reckons arcs from the spin that a pass has found, and gives about how far off they were, in
    /// m/s. After the first pass it only ever slows them, which must end.
    pub fn reckon_again(&mut self, nodes: &[Node], is_first_pass: bool, h: Fine) -> Fx {
        let node = &nodes[self.node as usize];
        let Some(rotor) = &node.rotor else { return Fx::ZERO };
        let (was, is) = (self.turning, self.turning_from(node, Fx::ONE, h));
        if !is_first_pass && is.spin.length_squared() >= was.spin.length_squared() {
            return Fx::ZERO;
        }
        self.turning = is;
        let [change, sum] = [is.spin - was.spin, is.spin + was.spin].map(Vec3::max_norm);
        change * (sum * h).half() * self.lever.max_norm().max(rotor.gyration.max_norm())
    }

    /// The turning half a substep after the node's spin, or for a `sense` of −1 before it.
    fn turning_from(&self, node: &Node, sense: Fx, h: Fine) -> Turning {
        let spin = node.velocity.angular;
        let (Some(factors), Some(rotor)) = (self.tumble, &node.rotor) else {
            return Turning { spin, tumble: Vec3::ZERO };
        };
        let own = rotor.axes.transpose_mul(spin);
        let most = own.max_norm().half();
        let change = |Vec3 { x, y, z }| {
            (Vec3::new(y * z, z * x, x * y).scaled_by(factors) * h).map(Fx::half).each_at_most(most)
        };
        let tumble = rotor.axes * change(own + change(own) * sense);
        Turning { spin: spin + tumble * sense, tumble }
    }

    /// How far a movable body's mass lies from the joint, roughly.
    pub fn reach(&self, nodes: &[Node]) -> Fx {
        let rotor = nodes[self.node as usize].rotor.as_ref();
        rotor.map_or(Fx::ZERO, |rotor| rotor.gyration.max_norm().max(self.lever.max_norm()))
    }

    /// The inverse of the body's moment of inertia about an axis through the pivot, or with no axis
    /// of its mass.
    pub fn inverse_inertia(&self, nodes: &[Node], axis: Option<Vec3>) -> Wide {
        let node = &nodes[self.node as usize];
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

impl Turning {
    /// By how much the mean velocity of the point at a lever exceeds that along its tangent.
    pub fn bend(&self, lever: Vec3, h: Fine) -> Vec3 {
        if self.spin == Vec3::ZERO || lever == Vec3::ZERO {
            return Vec3::ZERO;
        }
        let turn = self.spin * h;
        let inward = turn.cross(self.spin.cross(lever));
        let square = turn.length_squared().to_fx().min(fx!(5));
        let shares = [fx!(0.5) - square * fx!(0.0416666667), fx!(0.1666666667) - square * fx!(0.0083333333)];
        Vec3::blend(inward, shares[0], turn.cross(inward), shares[1]) + self.tumble.cross(lever)
    }
}
