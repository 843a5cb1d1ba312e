//! Joints in the solver. Each is one link of its rig, whose rows come from a few small parts.
//!
//! | Kind | Point | Alignment | Limits | Cone | Friction or motor |
//! |---|---|---|---|---|---|
//! | Ball | 3 | | 2 | 1 | 3 |
//! | Hinge | 3 | 2 | 2 | | 1 |
//! | Fixed | 3 | 3 | | | |
//! | Slider | 2 | 3 | 2 | | 1 |
//! | A hook in its loop | 3 | 1 | 4 | | 2 |
//!
//! The rows take back an error within [`JOINT_PLAY`](crate::tolerances::JOINT_PLAY), such as a
//! load causes. A greater one is left to [`ease`].

mod bearing;
mod clasp;
mod drive;
mod ease;
mod grips;
mod limit;
mod lock;
mod part;
mod side;
mod swivel;

use alloc::vec::Vec;

use bearing::Bearing;
use side::Side;
use tautline_base::limits::MIN_GYRATION;
use tautline_base::sort::sort_by_unique_key;

use super::Solver;
use super::node::WORLD;
use super::rig::Owner;
use crate::island::Islands;
use crate::model::joint::CouplingId;
use crate::state::State;
use crate::tolerances::{JOINT_SOFTNESS, PRIORITY_SPREAD, PRIORITY_STEP};
use crate::{Fx, Wide};

#[derive(Default)]
pub(super) struct Joints {
    /// One for each coupling or hook with a body that moves during this tick.
    pub bearings: Vec<Bearing>,
    /// The rigs with joints, and where their bearings end in `members`.
    rigs: Vec<(usize, usize)>,
    /// The link and the bearing of each joint, rig by rig and then by priority.
    members: Vec<(u32, usize)>,
    substeps_done: u32,
    shelf: ease::Shelf,
}

impl Solver {
    pub(super) fn list_joints(&mut self, state: &State) {
        self.joints.bearings.clear();
        self.joints.substeps_done = 0;
        for listed @ (_, coupling, _) in state.couplings() {
            if coupling.bodies().any(|body| self.node_of(body) != WORLD) {
                let sides = [
                    Side::new(Some(coupling.body_a), coupling.frames[0], self, state),
                    Side::new(coupling.body_b, coupling.frames[1], self, state),
                ];
                self.joints.bearings.push(Bearing::new(listed, sides, &self.nodes, &self.clock));
            }
        }
        self.list_clasps(state);
        self.joints.bearings.iter_mut().for_each(|bearing| bearing.measure_reach(&self.nodes));
    }

    /// Gives the joints of each rig their compliances, by the rig's size and their priorities.
    pub(super) fn rank_joints(&mut self) {
        let Joints { bearings, rigs, members, shelf, .. } = &mut self.joints;
        rigs.clear();
        members.clear();
        if bearings.is_empty() {
            return;
        }
        for (index, rig) in self.system.plan.rigs.iter().enumerate() {
            let first = members.len();
            for &link in &self.system.plan.rig_links[rig.links.clone()] {
                if let Owner::Joint(joint) = self.owners[link as usize] {
                    members.push((link, joint));
                }
            }
            if members.len() > first {
                rigs.push((index, members.len()));
                shelf.make_room_for(rig);
                let own = &mut members[first..];
                sort_by_unique_key(own, |&(_, joint)| (bearings[joint].priority, joint));
                let reaches = own.iter().map(|&(_, joint)| bearings[joint].reach);
                let reach = reaches.fold(MIN_GYRATION, Fx::max);
                rank(bearings, own, reach);
            }
        }
        self.joints.find_misplaced();
    }

    /// Notes what the joints bore in this substep, and eases those that are out of place.
    pub(super) fn settle_joints(&mut self) {
        for &(link, joint) in &self.joints.members {
            self.joints.bearings[joint].tally(self.system.rows(link), &self.clock);
        }
        for at in 0..self.joints.rigs.len() {
            let (index, end) = self.joints.rigs[at];
            if self.joints.bearings[self.joints.members[end - 1].1].is_easing {
                self.ease(&self.system.plan.rigs[index].clone(), self.weights[index].inverse_mass);
            }
        }
    }

    /// Measures the joints after the bodies have moved.
    pub(super) fn follow_joints(&mut self) {
        self.joints.substeps_done += 1;
        let is_last = self.joints.substeps_done == self.clock.substeps;
        self.joints.bearings.iter_mut().for_each(|bearing| bearing.follow(&self.nodes, &self.clock, is_last));
        self.joints.find_misplaced();
    }

    /// Writes the readings back, keeps awake what is being driven, and breaks what bore too much.
    pub(super) fn store_joints(&self, state: &mut State, islands: &mut Islands) {
        for (bearing, id) in self.joints.bearings.iter().filter_map(|bearing| Some((bearing, bearing.id?))) {
            let coupling = state.coupling_mut(id);
            (coupling.reading, coupling.cache) = (bearing.reading, bearing.cache);
            let bodies = [Some(coupling.body_a), coupling.body_b];
            let mut stirs = bearing.is_busy(&self.clock);
            if let CouplingId::Joint(id) = id {
                state.break_joint_if_overloaded(id);
                stirs |= state.joints[id].is_broken();
            }
            for body in bodies.into_iter().flatten().filter(|&body| state.bodies[body].is_dynamic()) {
                if stirs { islands.stir(body.into()) } else { islands.unsettle(body.into()) }
            }
        }
    }
}

impl Joints {
    fn find_misplaced(&mut self) {
        let mut first = 0;
        for &(_, end) in &self.rigs {
            let own = &self.members[core::mem::replace(&mut first, end)..end];
            let is_easing = own.iter().any(|&(_, joint)| self.bearings[joint].is_out_of_place());
            own.iter().for_each(|&(_, joint)| self.bearings[joint].is_easing = is_easing);
        }
    }
}

/// Makes each priority of a rig stiffer than the one below. The lowest is as stiff as any lone
/// joint, so that a priority changes nothing until there is a conflict.
fn rank(bearings: &mut [Bearing], members: &[(u32, usize)], reach: Fx) {
    let rises = |bearings: &[Bearing], at: usize| {
        at > 0 && bearings[members[at].1].priority > bearings[members[at - 1].1].priority
    };
    let top = (0..members.len()).filter(|&at| rises(bearings, at)).count() as i32;
    let (inverse_area, mut rank) = (Wide::ONE / Wide::product(reach, reach), 0);
    for (at, &(_, joint)) in members.iter().enumerate() {
        rank += i32::from(rises(bearings, at));
        bearings[joint].softness =
            JOINT_SOFTNESS - (rank * PRIORITY_STEP).min(rank * PRIORITY_SPREAD / top.max(1));
        bearings[joint].inverse_area = inverse_area;
    }
}
