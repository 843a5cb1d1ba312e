//! Advances the state by one tick. docs/architecture.md explains the method.

mod actors;
mod added_mass;
mod bodies;
mod chain;
mod clock;
mod constraint;
mod contact;
mod controls;
mod direct;
mod drag;
mod floating;
mod followers;
mod gauge;
mod graph;
mod group;
mod groups;
mod iterative;
mod joint;
mod load_paths;
mod lone;
mod motion;
mod node;
mod node_index;
mod pace;
mod path;
mod refresh;
mod rig;
mod rigid;
mod ropes;
mod rounds;
mod sets;
mod softness;
mod span;
#[cfg(feature = "threads")]
mod threads;
mod tie;
mod tunnelling;
mod weather;
mod wire;

use alloc::vec::Vec;

use groups::Groups;
#[cfg(feature = "threads")]
use tautline_base::simd::Level;

use crate::Body;
use crate::collide::Collisions;
use crate::collide::ranges::Survey;
use crate::island::Islands;
use crate::model::body::Travel;
use crate::state::State;
use crate::state::trees::Trees;

/// Is told the name of each phase of a step as that ends.
type Ended<'a> = &'a mut dyn FnMut(&'static str);

/// A world's working memory. It follows from the state, and decides nothing.
#[derive(Default)]
pub(crate) struct Stepper {
    collisions: Collisions,
    islands: Islands,
    survey: Survey,
    groups: Groups,
    #[cfg(feature = "threads")]
    crew: threads::Crew,
}

impl Stepper {
    /// Fresh working memory, but for a copy of the broad phase, whose trees are dear to build.
    pub fn with_pairs_of(other: &Self) -> Self {
        let mut stepper = Self::default();
        stepper.collisions.pairs.clone_from(&other.collisions.pairs);
        stepper
    }

    pub fn trees(&self) -> &Trees {
        &self.collisions.pairs.trees
    }

    /// Must follow every change to the bodies or ropes outside a step.
    pub fn update_trees(&mut self, state: &mut State) {
        self.collisions.pairs.trees.update(state);
    }

    #[cfg(feature = "threads")]
    pub fn excess_solves(&self) -> u32 {
        self.groups.in_use().map(|group| group.excess_solves).max().unwrap_or_default()
    }

    /// Takes the other paths from now on, so that the fuzzer can compare: no vector lanes, and threads wherever it can.
    #[cfg(feature = "threads")]
    pub fn take_other_paths(&mut self, threads: usize) {
        // A target without threads has none to compare.
        _ = self.set_threads(threads);
        self.collisions.nearness.simd = Level::PLAIN;
        for groups in self.crew.stay_eager().chain([&mut self.groups]) {
            groups.simd = Level::PLAIN;
        }
    }

    #[cfg(feature = "threads")]
    pub fn set_threads(&mut self, count: usize) -> std::io::Result<()> {
        self.crew.resize(count)
    }

    pub fn step(&mut self, state: &mut State, ended: Ended<'_>) {
        let Self { collisions, islands, survey, groups, .. } = self;
        let tick = state.header.tick + 1;
        state.header.events.retain(|event| event.tick == tick);
        state.close_contact_gaps();
        state.bodies.change_unsealed(|body| body.travel == Travel::Arrived, Body::end_travel);
        state.carry_velocities();
        survey.before_step(state);
        ended("hooks and anchors");
        collisions.wake_and_find(state);
        ended("finding contacts");
        state.ready_winches();
        islands.build(state, collisions);
        ended("islands and sleep");
        #[cfg(feature = "threads")]
        let is_shared = self.crew.step(state, islands, collisions, ended);
        #[cfg(not(feature = "threads"))]
        let is_shared = false;
        if !is_shared {
            groups.step(state, islands, collisions, ended);
            groups.store_contacts(collisions);
        }
        islands.settle(state);
        state.listen_to_ropes();
        if !is_shared {
            groups.change_pace(state, islands);
        }
        #[cfg(feature = "threads")]
        self.crew.groups().for_each(|groups| groups.change_pace(state, islands));
        ended("islands and sleep");
        collisions.store(state);
        ended("storing");
        survey.after_step(state);
        ended("hooks and anchors");
        state.header.tick = tick;
        collisions.pairs.trees.update(state);
        state.parts_mut().for_each(|part| part.seal_quiet_pages());
        ended("storing");
    }
}

/// Lets a list grow to a length without allocating.
fn make_room<T>(list: &mut Vec<T>, length: usize) {
    list.reserve(length.saturating_sub(list.len()));
}
