//! Rolling resistance: an angular impulse L against the spin ω of one body on another, along the surface.
//!
//! ```text
//! L ← L − ω/w,    |L| ≤ c·R·λ
//! ```
//!
//! w is the two bodies' inverse inertia about ω, and λ the last known push. It takes one step of projected Gauss-Seidel in
//! each substep, outside the lanes, so that contacts without it pay nothing. L is kept as a share of its bound.

use super::{ContactConstraint, Contacts};
use crate::model::body::turn_root;
use crate::solve::node::Node;
use crate::{Fx, Mat3, Vec3, Wide};

/// A share is kept with so many fewer fractional bits than an [`Fx`] has.
const COARSER: u32 = 18;

fn root_of(node: &Node) -> Mat3 {
    node.rotor
        .as_ref()
        .map_or(Mat3::ZERO, |rotor| turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks))
}

impl ContactConstraint {
    fn resists_rolling(&self) -> bool {
        self.texture.rolling_arm > Fx::ZERO && !self.has_ended()
    }

    /// On the second body.
    fn rolling_impulse(&self) -> Vec3 {
        Vec3::from(self.contact.cache.rolling.map(|share| Fx::from_bits(i64::from(share) << COARSER)))
            * self.texture.most_rolling
    }

    fn resist_rolling(&mut self, nodes: &mut [Node]) {
        let (normal, most, was) = (self.patch.normal, self.texture.most_rolling, self.rolling_impulse());
        let flat = |vector: Vec3| vector - normal * normal.dot(vector);
        let spin = flat(nodes[self.nodes[1]].velocity.angular - nodes[self.nodes[0]].velocity.angular);
        let Some(about) = spin.normalized() else { return };
        let roots = self.nodes.map(|node| root_of(&nodes[node]));
        let mobility: Wide =
            (0..2).map(|side| roots[side].transpose_mul(about).length_squared() * self.shares[side]).sum();
        if mobility == Wide::ZERO {
            return;
        }
        let stopping = about * (Wide::from(about.dot(spin)) / mobility).to_fx();
        let share = (flat(was) - stopping).at_most(most) / most;
        self.contact.cache.rolling =
            share.to_array().map(|part| (part.clamp(-Fx::ONE, Fx::ONE).to_bits() / (1 << COARSER)) as i16);
        let change = self.rolling_impulse() - was;
        for (side, change) in
            [(0, -change), (1, change)].into_iter().filter(|&(side, _)| self.is_movable[side])
        {
            let velocity = &mut nodes[self.nodes[side]].velocity;
            velocity.angular += roots[side] * roots[side].transpose_mul(change * self.shares[side]);
            velocity.hold_within_limits();
        }
    }
}

impl Contacts {
    /// Adds the last substep's resistance to this one's forces.
    pub fn warm_start_rolling(&mut self, nodes: &mut [Node]) {
        for contact in self.list.iter_mut().filter(|contact| contact.resists_rolling()) {
            let push = if contact.is_impact { Fx::ZERO } else { contact.contact.cache.impulses.push() };
            contact.texture.most_rolling = contact.texture.rolling_arm * push.max(Fx::ZERO);
            let impulse = contact.rolling_impulse();
            for (side, impulse) in
                [(0, -impulse), (1, impulse)].into_iter().filter(|&(side, _)| contact.is_movable[side])
            {
                let node = &mut nodes[contact.nodes[side]];
                node.strike(Vec3::ZERO, impulse * contact.shares[side]);
                node.velocity.hold_within_limits();
            }
        }
    }

    pub fn resist_rolling(&mut self, nodes: &mut [Node]) {
        let pressed = |contact: &&mut ContactConstraint| {
            contact.resists_rolling() && contact.texture.most_rolling > Fx::ZERO
        };
        self.list.iter_mut().filter(pressed).for_each(|contact| contact.resist_rolling(nodes));
    }
}
