//! Holds the orientation of a soft body's particle, which is the mean turn of the tetrahedra round it.
//!
//! With g the gradients of that mean, turned as the target holds them, the material is turned by
//! θ = Σ g×x/2. A spring on θ, as stiff as a step bears, leaves it free to stretch and to shear.

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::math::Fine;

use super::Actors;
use super::mesh::{CELL_BITS, Grain};
use crate::model::actor::{Actor, Anatomy, shifted};
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::solve::ropes::Ropes;
use crate::solve::tie::Role;
use crate::{Fx, Vec3, Wide, fx};

/// The square of the angle that its ringing turns through in a step.
const PITCH: Fx = fx!(0.25);

struct Brace {
    arms: Range<usize>,
    stiffness: Fine,
    /// The target's turn in a step, times a cell.
    spin: Vec3,
    /// The node that feels it.
    node: NodeIndex,
    /// On the mesh, with levers in cells.
    angular_impulse: Vec3,
}

#[derive(Default)]
pub(super) struct Braces {
    list: Vec<Brace>,
    /// Particles, each with its g/2.
    arms: Vec<(usize, Vec3)>,
    terms: Vec<(u32, [Fx; 3])>,
}

impl Braces {
    pub fn pull(&mut self, grains: &mut [Grain], step: u32) {
        for brace in &mut self.list {
            let arms = &self.arms[brace.arms.clone()];
            let origin = grains[arms[0].0].ahead;
            let turn: Vec3 = arms.iter().map(|&(at, arm)| arm.cross(grains[at].ahead - origin)).sum();
            let torque = (brace.spin * (Fx::ONE.times(step) + fx!(0.25)) - turn) * brace.stiffness;
            for &(at, arm) in arms {
                let force = torque.cross(arm);
                grains[at].force += force;
                brace.angular_impulse += shifted(grains[at].ahead - origin, -CELL_BITS).cross(force);
            }
        }
    }
}

impl Actors {
    pub(super) fn list_braces(&mut self, at: usize, actor: &Actor, nodes: &[Node], ropes: &Ropes) {
        let (mesh, knots) = (&mut self.mesh, &self.list[at].knots);
        let Braces { list, arms, terms } = &mut mesh.braces;
        list.clear();
        arms.clear();
        let Anatomy::Soft(flesh) = &actor.form.anatomy else { return };
        for tie in &ropes.ties {
            let knot = tie.node.among(ropes.first_knot);
            let Some(turn) = tie.turn.filter(|_| knots.contains(&knot)) else { continue };
            let (target, first) = (&nodes[tie.anchor.node()], arms.len());
            terms.clear();
            let stencil = flesh.stencil(ropes.knots[knot].particle as u32);
            terms.extend(stencil.map(|(corner, gradient)| (corner, gradient.to_array())));
            terms.sort_unstable();
            for same in terms.chunk_by(|a, b| a.0 == b.0) {
                let gradient: Vec3 = same.iter().map(|term| Vec3::from(term.1)).sum();
                arms.push((same[0].0 as usize, target.rotation * turn * gradient.map(Fx::half)));
            }
            let mobility = |&(at, arm): &(usize, Vec3)| arm.length_squared() / actor.form.shares[at].into();
            let mut stiffness =
                Wide::from(PITCH) / arms[first..].iter().map(mobility).sum::<Wide>().max(fx!(0.001).into());
            let rotor = target.rotor.filter(|_| tie.role != Role::Drives);
            if let Some(rotor) = rotor {
                let moment = rotor.least_moment.over(3 * self.sharers[tie.anchor.node()]);
                stiffness =
                    stiffness.min(Wide::ONE / mesh.units.compliance(actor.form.cell.in_metres(moment, -2)));
            }
            let spin = shifted(target.start.angular, CELL_BITS).map(|part| part.over(mesh.units.rate));
            let (node, stiffness) = (rotor.map_or(WORLD, |_| tie.anchor.node()), Fine::from_wide(stiffness));
            list.push(Brace { arms: first..arms.len(), stiffness, spin, node, angular_impulse: Vec3::ZERO });
        }
    }

    /// Passes the braces' torques to their targets.
    pub(super) fn return_braces(&mut self, actor: &Actor, nodes: &mut [Node]) {
        let mesh = &self.mesh;
        for brace in mesh.braces.list.iter().filter(|brace| brace.node != WORLD) {
            let node = &mut nodes[brace.node];
            let per_mass =
                |part: Fx| (actor.form.cell.in_metres(mesh.units.impulse(-part), 1) / node.mass).to_fx();
            node.strike(Vec3::ZERO, brace.angular_impulse.map(per_mass));
        }
    }
}
