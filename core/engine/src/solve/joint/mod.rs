//! Joints in the solver. Each is one link of its rig, whose rows come from a few small parts.
//!
//! | Kind | Point | Alignment | Limits | Cone | Friction or motor |
//! |---|---|---|---|---|---|
//! | Ball | 3 | | 2 | 1 | 3 |
//! | Hinge | 3 | 2 | 2 | | 1 |
//! | Fixed | 3 | 3 | | | |
//! | Slider | 2 | 3 | 2 | | 1 |
//! | Distance | 1 or none | | 2 | | 1 |
//! | Wheel | 2, and 1 for the strut | 2 | 2 | | 1, and 1 for the brake |
//! | Gear | | 1 | | | |
//! | A hook in its loop | 3 | 1 | 4 | | 2 |
//!
//! The rows take back an error within [`JOINT_PLAY`](crate::tolerances::JOINT_PLAY), such as a
//! load causes. A greater one is left to [`ease`].

mod bearing;
mod clasp;
mod drive;
mod ease;
mod gear;
mod grips;
mod limit;
mod lock;
mod muscle;
mod part;
mod side;
mod special;
mod special_parts;
mod swivel;
mod wheel;

use alloc::vec::Vec;

pub(super) use bearing::Bearing;
use gear::Gear;
pub(super) use part::{Demand, Line};
use side::Side;
use special::Special;
use tautline_base::limits::MIN_GYRATION;
use tautline_base::sort::sort_by_unique_key;

use super::node::{NodeIndex, WORLD};
use crate::island::Islands;
use crate::model::joint::{Coupling, CouplingId, Datum, Detail};
use crate::model::sleep::Member;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::constraint::Constraints;
use crate::solve::direct::{Plan, Row, System};
use crate::solve::node::Node;
use crate::solve::ropes::Ropes;
use crate::state::State;
use crate::tolerances::{JOINT_SOFTNESS, PRIORITY_SPREAD, PRIORITY_STEP};
use crate::{Fx, JointKind, Wide};

#[derive(Default)]
pub(super) struct Joints {
    /// One for each coupling or hook with a body that moves during this tick.
    pub bearings: Vec<Bearing>,
    /// The gears among those, and for each a copy of its two joints, which need not move with it themselves.
    gears: Vec<usize>,
    meshed: Vec<Bearing>,
    /// The rigs with joints, and where their bearings end in `members`.
    rigs: Vec<(usize, usize)>,
    /// The bearings, rig by rig and then by priority.
    members: Vec<usize>,
    substeps_done: u32,
    cones: limit::Cones,
    shelf: ease::Shelf,
}

impl Joints {
    pub fn list(
        &mut self,
        state: &State,
        takes_part: impl Fn([Member; 2]) -> bool,
        bodies: &mut Bodies,
        ropes: &Ropes,
        clock: &Clock,
    ) {
        self.bearings.clear();
        self.gears.clear();
        self.meshed.clear();
        self.cones.rewind();
        self.substeps_done = 0;
        for listed @ (_, coupling, props) in state.couplings() {
            let pair = [coupling.body_a, coupling.body_b.unwrap_or(coupling.body_a)].map(Member::from);
            if coupling.bodies().any(|body| bodies.node_of(body) != WORLD) && takes_part(pair) {
                let sides = sides_of(coupling, bodies, state);
                self.bearings.push(Bearing::new(listed, sides, &mut self.cones, &bodies.nodes, clock));
                if coupling.kind == JointKind::Gear {
                    self.list_gear(
                        coupling,
                        props.and_then(|props| props.ratio).unwrap_or_default(),
                        state,
                        bodies,
                        clock,
                    );
                }
            }
        }
        self.mesh_gears(&bodies.nodes, clock);
        self.list_clasps(state, takes_part, bodies, ropes, clock);
        for bearing in &mut self.bearings {
            bearing.measure_reach(&bodies.nodes);
            bearing.nodes().into_iter().for_each(|node| bodies.mark_jointed(node));
        }
    }

    /// Makes the last bearing a gear.
    fn list_gear(&mut self, gear: &Coupling, ratio: Fx, state: &State, bodies: &Bodies, clock: &Clock) {
        let (Some(Datum::Mesh { joints, phase }), Some(Detail::Gear(travels))) =
            (gear.datum, gear.reading.detail)
        else {
            return;
        };
        let (first, last) = (self.meshed.len(), self.bearings.len() - 1);
        for (id, travel) in joints.into_iter().zip(travels) {
            let coupling = &state.joints[id].coupling;
            let mut copy = Bearing::new(
                (CouplingId::Joint(id), coupling, None),
                sides_of(coupling, bodies, state),
                &mut self.cones,
                &bodies.nodes,
                clock,
            );
            copy.reading.travel = coupling.kind.travel(&copy.relative, travel);
            self.meshed.push(copy);
        }
        let driven =
            joints.map(|id| usize::from(gear.bodies().all(|body| body != state.joints[id].body_a())));
        let bearing = &mut self.bearings[last];
        (bearing.point, bearing.alignment) = Default::default();
        bearing.special = Some(Special::Gear(Gear::new(
            first,
            driven,
            [ratio, phase],
            Wide::from(gear.reading.effort) * clock.h,
        )));
        self.gears.push(last);
    }

    fn mesh_gears(&mut self, nodes: &[Node], clock: &Clock) {
        for &at in &self.gears {
            if let Bearing { special: Some(Special::Gear(gear)), reading, .. } = &mut self.bearings[at] {
                let joints = [0, 1].map(|at| self.meshed[gear.first + at].meshed(clock));
                gear.mesh(joints, nodes);
                reading.detail = Some(Detail::Gear(joints.map(|joint| joint.travel)));
            }
        }
    }

    /// Gives the joints of each rig their compliances, by the rig's size and their priorities.
    pub fn rank(&mut self, plan: &Plan, joint_of: &impl Fn(u32) -> Option<usize>) {
        let Self { bearings, rigs, members, shelf, .. } = self;
        rigs.clear();
        members.clear();
        if bearings.is_empty() {
            return;
        }
        for (index, rig) in plan.rigs.iter().enumerate() {
            let first = members.len();
            for &link in &plan.rig_links[rig.links.clone()] {
                members.extend(joint_of(link));
            }
            if members.len() > first {
                rigs.push((index, members.len()));
                shelf.make_room_for(rig);
                let own = &mut members[first..];
                sort_by_unique_key(own, |&joint| (bearings[joint].priority, joint));
                let reaches = own.iter().map(|&joint| bearings[joint].reach);
                let reach = reaches.fold(MIN_GYRATION, Fx::max);
                rank(bearings, own, reach);
            }
        }
        self.find_misplaced();
    }

    /// Eases each rig in which a joint is out of place. `joint_of` gives a link's bearing.
    pub fn ease_misplaced(
        &mut self,
        inverse_mass: impl Fn(usize) -> Wide,
        system: &mut System,
        joint_of: &impl Fn(u32) -> Option<usize>,
        nodes: &mut [Node],
        clock: &Clock,
    ) {
        for at in 0..self.rigs.len() {
            let (index, end) = self.rigs[at];
            if self.bearings[self.members[end - 1]].is_easing {
                self.ease(
                    &system.plan.rigs[index].clone(),
                    inverse_mass(index),
                    system,
                    joint_of,
                    nodes,
                    clock,
                );
            }
        }
    }

    /// Measures the joints after the bodies have moved.
    pub fn follow(&mut self, nodes: &[Node], clock: &Clock) {
        self.substeps_done += 1;
        let is_last = self.substeps_done == clock.substeps;
        self.bearings.iter_mut().for_each(|bearing| bearing.follow(nodes, clock, is_last));
        self.meshed.iter_mut().for_each(|copy| copy.follow(nodes, clock, true));
        self.mesh_gears(nodes, clock);
        self.find_misplaced();
    }

    /// Writes the readings back, keeps awake what is being driven, and breaks what bore too much.
    pub fn store(&self, state: &mut State, islands: &mut Islands, clock: &Clock) {
        for (bearing, id) in self.bearings.iter().filter_map(|bearing| Some((bearing, bearing.id?))) {
            let coupling = state.coupling_mut(id);
            (coupling.reading, coupling.cache) = (bearing.reading, bearing.cache);
            let bodies = [Some(coupling.body_a), coupling.body_b];
            let mut stirs = bearing.is_busy(clock);
            if let CouplingId::Joint(id) = id {
                state.break_joint_if_overloaded(id);
                stirs |= state.joints[id].is_broken();
            }
            for body in bodies.into_iter().flatten().filter(|&body| state.bodies[body].is_dynamic()) {
                if stirs { islands.stir(body.into()) } else { islands.unsettle(body.into()) }
            }
        }
    }

    fn find_misplaced(&mut self) {
        let mut first = 0;
        for &(_, end) in &self.rigs {
            let own = &self.members[core::mem::replace(&mut first, end)..end];
            let is_easing = own.iter().any(|&joint| self.bearings[joint].is_out_of_place());
            own.iter().for_each(|&joint| self.bearings[joint].is_easing = is_easing);
        }
    }
}

#[inline]
fn sides_of(coupling: &Coupling, bodies: &Bodies, state: &State) -> [Side; 2] {
    [
        Side::new(Some(coupling.body_a), coupling.frames[0], bodies, state),
        Side::new(coupling.body_b, coupling.frames[1], bodies, state),
    ]
}

impl Constraints<usize> for Joints {
    fn links(&self, nodes: &[Node]) -> impl Iterator<Item = (usize, [NodeIndex; 2], u32)> {
        self.bearings
            .iter()
            .enumerate()
            .filter(|(_, joint)| !joint.is_iterated)
            .map(|(at, joint)| (at, joint.nodes(), joint.row_count(nodes)))
    }

    #[inline]
    fn begin_pass(&mut self, at: usize, nodes: &mut [Node]) {
        if let Some(Special::Gear(gear)) = &mut self.bearings[at].special {
            gear.push_mounts(nodes);
        }
    }

    fn prepare(&mut self, at: usize, rows: &mut [Row], _: &[Node], inverse_mass: Wide, clock: &Clock) {
        self.bearings[at].prepare(rows, inverse_mass, clock);
        if let Some(Special::Gear(gear)) = &self.bearings[at].special {
            gear.allow_for_mounts(&mut rows[0]);
        }
    }

    fn read_impulses(&mut self, at: usize, rows: &[Row], nodes: &[Node], _: Wide, clock: &Clock) -> bool {
        let bearing = &mut self.bearings[at];
        let stands = match &mut bearing.special {
            Some(Special::Gear(gear)) => gear.settle(&rows[0], nodes),
            _ => true,
        };
        bearing.read_impulses(rows, nodes, clock) && stands
    }

    fn raise_floors(&self, at: usize, nodes: &mut [Node], clock: &Clock) {
        self.bearings[at].raise_floors(nodes, clock);
    }

    /// A blow can set a link spinning, so the joints' arcs are as open as in a first pass.
    fn note_outside_change(&mut self, at: usize) {
        self.bearings[at].is_first_pass = true;
    }

    fn tally(&mut self, at: usize, rows: &[Row], clock: &Clock) {
        self.bearings[at].tally(rows, clock);
    }
}

/// Makes each priority of a rig stiffer than the one below. The lowest is as stiff as any lone
/// joint, so that a priority changes nothing until there is a conflict.
fn rank(bearings: &mut [Bearing], members: &[usize], reach: Fx) {
    let rises = |bearings: &[Bearing], at: usize| {
        at > 0 && bearings[members[at]].priority > bearings[members[at - 1]].priority
    };
    let top = (0..members.len()).filter(|&at| rises(bearings, at)).count() as i32;
    let (inverse_area, mut rank) = (Wide::ONE / Wide::product(reach, reach), 0);
    for (at, &joint) in members.iter().enumerate() {
        rank += i32::from(rises(bearings, at));
        bearings[joint].softness =
            JOINT_SOFTNESS - (rank * PRIORITY_STEP).min(rank * PRIORITY_SPREAD / top.max(1));
        bearings[joint].inverse_area = inverse_area;
    }
}
