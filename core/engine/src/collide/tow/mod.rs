//! Tows what hangs from a body that was put somewhere else, so that the rope between them keeps its length.
//!
//! The move is in no velocity. A solver that took it back within a tick would fling the load, and one that is gentle leaves the
//! rope stretched for long. So the load's position is projected onto what its ropes can reach, and it gains no speed.

mod convoy;
mod course;

use alloc::vec::Vec;

use convoy::{Convoy, Links};
use course::Course;
use tautline_base::limits::MAX_COORDINATE;
use tautline_base::sort::sort_by_unique_key;

use super::broad_phase::Pairs;
use crate::state::State;
use crate::state::ropes::lead::{Lead, Pull};
use crate::state::ropes::teleport::Teleports;
use crate::tolerances::TOUCH_DISTANCE;
use crate::{Pose, Vec3};

/// A round takes a load past one corner of its rope, or passes a move on to the next load.
const ROUNDS: u32 = 16;
/// How often each of several ropes on one load is heeded in a round.
const SWEEPS: u32 = 32;

#[derive(Default)]
pub(crate) struct Tow {
    lead: Lead,
    teleports: Teleports,
    links: Links,
    convoy: Convoy,
    course: Course,
    /// The pulls on one convoy, each with how far it has moved that so far.
    pulls: Vec<(Pull, Vec3)>,
}

/// The shortest move after which every rope reaches, by Dykstra's alternating projections (Boyle and Dykstra, 1986).
fn least_move(pulls: &mut [(Pull, Vec3)]) -> Vec3 {
    let mut shift = Vec3::ZERO;
    for _ in 0..SWEEPS {
        for (pull, own) in &mut *pulls {
            let (without, centre) = (shift - *own, pull.corner - pull.end);
            shift = centre + (without - centre).at_most(pull.reach);
            *own = shift - without;
        }
    }
    shift
}

impl Tow {
    /// Must come before anything is found from where the bodies are.
    pub fn follow(&mut self, state: &mut State, pairs: &mut Pairs) {
        if !self.lead.find(state) {
            return;
        }
        self.links.list(state);
        pairs.list_jointed(state);
        pairs.trees.bodies.update(&mut state.bodies);
        for _ in 0..ROUNDS {
            self.teleports.follow(state, &pairs.trees.bodies, &mut self.lead);
            sort_by_unique_key(&mut self.lead.pulls, |pull| (pull.load, pull.rank));
            pairs.trees.update(state);
            let mut has_moved = false;
            for at in 0..self.lead.pulls.len() {
                has_moved |= !self.lead.pulls[at].is_met && self.tow(self.lead.pulls[at], state, pairs);
            }
            if !has_moved {
                return;
            }
        }
    }

    /// Meets every pull on one load's convoy, as far as the way is clear. Tells whether that has moved it.
    fn tow(&mut self, first: Pull, state: &mut State, pairs: &mut Pairs) -> bool {
        let Self { lead, links, convoy, course, pulls, .. } = self;
        if !convoy.gather(first.load, links, state) {
            return false;
        }
        let is_own = |pull: &Pull, convoy: &Convoy| pull.supports(state).any(|id| convoy.has(id));
        pulls.clear();
        for &load in convoy.bodies() {
            let from = lead.pulls.partition_point(|pull| pull.load < load);
            for pull in lead.pulls[from..].iter_mut().take_while(|pull| pull.load == load) {
                pulls.extend((!pull.is_met && !is_own(pull, convoy)).then_some((*pull, Vec3::ZERO)));
                pull.is_met = true;
            }
        }
        let shift = course.travel(least_move(pulls), (convoy, links), state, pairs);
        if shift.max_norm() <= TOUCH_DISTANCE || pulls.iter().any(|(pull, _)| is_own(pull, convoy)) {
            return false;
        }
        for &id in convoy.bodies() {
            let Pose { position, rotation } = state.bodies[id].pose;
            state.bodies[id].place(Pose::new((position + shift).each_at_most(MAX_COORDINATE), rotation));
            state.bodies[id].set_ground(None);
        }
        lead.leaders.add(convoy.bodies(), shift);
        pairs.trees.bodies.update(&mut state.bodies);
        true
    }
}
