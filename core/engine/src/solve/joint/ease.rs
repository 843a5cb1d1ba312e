//! Moves the bodies of a rig whose joints are out of place, without giving them any velocity.
//!
//! The rig is solved once more, from rest and with only its joints' rows, for
//!
//! ```text
//! J·u + compliance·Λ = −error/h,   at a capped speed
//! ```
//!
//! and each body is moved by u·h. So a joint that starts open or past a limit ends at rest, and
//! joints that disagree settle by their compliances with no force between them.

use alloc::vec::Vec;

use tautline_base::math::Fine;

use super::Joints;
use super::bearing::rough_impulses;
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::direct::{Rig, Row, System};
use crate::solve::node::NodeIndex;
use crate::solve::node::{Floor, Node};
use crate::tolerances::{EASED_SPEED, EASING_BRAKE, EASING_TURN, JOINT_PLAY, MAX_PASSES};
use crate::{Fx, Quat, Vec3, Wide};

/// A rig's nodes and rows, set aside while it is eased.
#[derive(Default)]
pub(super) struct Shelf {
    nodes: Vec<Node>,
    rows: Vec<Row>,
}

impl Shelf {
    /// Grows now, so that a rig's first easing does not allocate in a world that has long been warm.
    pub fn make_room_for(&mut self, rig: &Rig) {
        self.nodes.clear();
        self.nodes.reserve(rig.nodes.len());
        self.rows.clear();
        self.rows.reserve(rig.rows.len());
    }
}

impl Joints {
    pub(super) fn ease(
        &mut self,
        rig: &Rig,
        inverse_mass: Wide,
        system: &mut System,
        joint_of: &impl Fn(u32) -> Option<usize>,
        nodes: &mut [Node],
        clock: &Clock,
    ) {
        let mut shelf = core::mem::take(&mut self.shelf);
        shelf.nodes.clear();
        shelf.rows.clear();
        let indices = &system.plan.rig_nodes[rig.nodes.clone()];
        shelf.nodes.extend(indices.iter().map(|&node| nodes[node]));
        for at in rig.links.clone() {
            shelf.rows.extend_from_slice(system.rows(system.plan.rig_links[at]));
        }
        let passes =
            (0..MAX_PASSES).position(|_| self.easing_pass(rig, inverse_mass, system, joint_of, nodes, clock));
        let indices = &system.plan.rig_nodes[rig.nodes.clone()];
        let has_moved = take_easing_step(indices, nodes, &mut shelf.nodes, clock.h);
        if has_moved && passes != Some(0) {
            brake_against_easing(indices, nodes, &shelf.nodes);
        }
        let mut kept = shelf.rows.iter();
        for at in rig.links.clone() {
            let link = system.plan.rig_links[at];
            system.rows(link).iter_mut().zip(&mut kept).for_each(|(row, kept)| *row = *kept);
            if let Some(joint) = joint_of(link) {
                let bearing = &mut self.bearings[joint];
                bearing.is_unsettled |= has_moved && bearing.error() > JOINT_PLAY.times(4);
            }
        }
        self.shelf = shelf;
    }

    /// Solves for the motion, and tells whether the nodes' floors were high enough for it.
    fn easing_pass(
        &mut self,
        rig: &Rig,
        inverse_mass: Wide,
        system: &mut System,
        joint_of: &impl Fn(u32) -> Option<usize>,
        nodes: &mut [Node],
        clock: &Clock,
    ) -> bool {
        for &node in &system.plan.rig_nodes[rig.nodes.clone()] {
            let node = &mut nodes[node];
            node.restart(Vec3::ZERO);
            (node.velocity, node.floor) = (Twist::default(), Floor::default());
        }
        for at in rig.links.clone() {
            let link = system.plan.rig_links[at];
            let rows = system.rows(link);
            if let Some(joint) = joint_of(link) {
                self.bearings[joint].prepare_easing(rows, nodes, inverse_mass, clock);
            } else {
                rows.iter_mut().for_each(|row| (row.bounds, row.impulse) = ([Wide::ZERO; 2], Wide::ZERO));
            }
        }
        system.solve(rig, nodes, &mut system.budget(rig));
        for at in rig.links.clone() {
            let link = system.plan.rig_links[at];
            if let Some(joint) = joint_of(link) {
                let impulses = rough_impulses(system.rows(link));
                self.bearings[joint].raise_floors_for(impulses, nodes, clock);
            }
        }
        let indices = &system.plan.rig_nodes[rig.nodes.clone()];
        !indices.iter().any(|&node| nodes[node].is_too_light())
    }
}

/// Swaps the shelved nodes back in, moves them by the solved motion, and tells whether that was any.
fn take_easing_step(indices: &[NodeIndex], nodes: &mut [Node], shelved: &mut [Node], h: Fine) -> bool {
    let turns = indices.iter().map(|&node| nodes[node].velocity.angular.max_norm() * h);
    let share = EASING_TURN / turns.fold(EASING_TURN, Fx::max);
    let mut has_moved = false;
    for (&index, shelved) in indices.iter().zip(shelved) {
        let node = &mut nodes[index];
        core::mem::swap(node, shelved);
        let Twist { linear, angular } = shelved.velocity;
        has_moved |= linear.max_norm().max(angular.max_norm()) > EASED_SPEED;
        node.position += linear * h * share;
        if let Some(rotor) = node.rotor.as_mut().filter(|_| angular != Vec3::ZERO) {
            let turn = Quat::from_parts(angular * h * share.half(), Fx::ONE).renormalized();
            node.rotation = (turn * node.rotation).renormalized();
            rotor.axes.columns = rotor.axes.columns.map(|axis| turn * axis);
        }
    }
    has_moved
}

/// Takes away the velocity that easing undoes. A chain that is stretched straight would otherwise
/// go on gaining speed towards a sag that it never reaches.
fn brake_against_easing(indices: &[NodeIndex], nodes: &mut [Node], eased: &[Node]) {
    let (mut undone, mut whole) = (Wide::ZERO, Wide::ZERO);
    for (&index, eased) in indices.iter().zip(eased) {
        undone -= momentum_along(&nodes[index], &eased.velocity);
        whole += momentum_along(eased, &eased.velocity);
    }
    let share = (undone / whole).to_fx().clamp(Fx::ZERO, EASING_BRAKE);
    for (&index, eased) in indices.iter().zip(eased) {
        let velocity = &mut nodes[index].velocity;
        velocity.linear += eased.velocity.linear * share;
        velocity.angular += eased.velocity.angular * share;
    }
}

/// The product of a node's momentum and a motion.
fn momentum_along(node: &Node, motion: &Twist) -> Wide {
    let turning = node.rotor.as_ref().map_or(Wide::ZERO, |rotor| {
        let rim = |spin| rotor.axes.transpose_mul(spin).scaled_by(rotor.gyration);
        rim(node.velocity.angular).wide_dot(rim(motion.angular))
    });
    (node.velocity.linear.wide_dot(motion.linear) + turning) * node.mass
}
