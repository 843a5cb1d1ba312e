//! Moves rods, cloth and soft bodies through a substep.
//!
//! A rod is a chain, so its particles are nodes and its segments and contacts are rows of a rig (`rod`).
//! A cloth or a soft body would fill that matrix. It is a **mesh**, which takes several short explicit
//! steps in a substep (`mesh`), and meets the bodies and the rigs through springs (`mooring`, `press`).

mod brace;
mod flesh;
mod mesh;
mod mooring;
mod press;
mod prop;
mod rod;
mod touch;
mod weave;

use alloc::vec::Vec;
use core::ops::Range;

use tautline_geometry::Workspace;

use super::direct::Row;
use super::node::{Floor, Node};
use super::weather::Forces;
use crate::collide::nearness::Nearness;
use crate::island::Islands;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::constraint::Constraints;
use crate::solve::node::NodeIndex;
use crate::solve::ropes::Ropes;
use crate::solve::weather::Weather;
use crate::state::State;
use crate::{ActorId, Fx, Material, ParticleSet, Vec3, Wide};

/// An actor that moves during this tick.
struct Player {
    id: ActorId,
    forces: Forces,
    is_rod: bool,
    knots: Range<usize>,
    segments: Range<usize>,
    touches: Range<usize>,
    /// The mass of its island, which is the most that can hang on it.
    borne: Wide,
}

/// What a link's rows belong to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Segment(usize),
    Touch(usize),
}

#[derive(Default)]
pub(super) struct Actors {
    list: Vec<Player>,
    segments: Vec<rod::Segment>,
    touches: Vec<touch::Touch>,
    /// The particles of one actor in the space of one body.
    placed: Vec<Vec3>,
    workspace: Workspace,
    mesh: mesh::Mesh,
    /// For each node: how many moorings and braces pull on it, how easily the meshes that press on it
    /// move it, and the floor that its moorings call for.
    sharers: Vec<u32>,
    mobilities: Vec<Wide>,
    floors: Vec<Floor>,
}

impl Actors {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn forces_mut(&mut self) -> impl Iterator<Item = (ParticleSet, &mut Forces)> {
        self.list.iter_mut().map(|player| (player.id.into(), &mut player.forces))
    }
}

impl Constraints<Part> for Actors {
    fn links(&self, _: &[Node]) -> impl Iterator<Item = (Part, [NodeIndex; 2], u32)> {
        let segments =
            self.segments.iter().enumerate().map(|(at, segment)| (Part::Segment(at), segment.nodes, 6));
        let touches =
            self.list.iter().filter(|player| player.is_rod).flat_map(|player| player.touches.clone());
        segments.chain(touches.map(|at| (Part::Touch(at), self.touches[at].nodes, 3)))
    }

    fn is_touching(&self, part: Part) -> bool {
        matches!(part, Part::Touch(_))
    }

    fn prepare(&mut self, part: Part, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock) {
        match part {
            Part::Segment(at) => self.segments[at].prepare(rows, nodes, inverse_mass, clock),
            Part::Touch(at) => self.touches[at].prepare(rows, nodes, inverse_mass, clock),
        }
    }

    fn read_impulses(
        &mut self,
        part: Part,
        rows: &[Row],
        nodes: &[Node],
        inverse_mass: Wide,
        _: &Clock,
    ) -> bool {
        match part {
            Part::Segment(at) => self.segments[at].settle(rows),
            Part::Touch(at) => return self.touches[at].settle(rows, nodes, inverse_mass),
        }
        true
    }

    fn raise_floors(&self, part: Part, nodes: &mut [Node], clock: &Clock) {
        if let Part::Segment(at) = part {
            self.segments[at].raise_floors(nodes, clock);
        }
    }
}

impl Actors {
    /// Lists the actors that take part, whose knots have been laid out.
    pub(super) fn list(
        &mut self,
        state: &mut State,
        islands: &Islands,
        takes_part: impl Fn(ActorId) -> bool,
        nodes: &mut [Node],
        ropes: &mut Ropes,
        clock: &Clock,
    ) {
        self.list.clear();
        self.segments.clear();
        self.touches.clear();
        for slot in 0..state.actors.slot_count() {
            let Some((id, _)) = state.actors.entry_at(slot).filter(|&(id, _)| takes_part(id)) else {
                continue;
            };
            let (actor, first) = (&mut state.actors[id], self.segments.len());
            let (knots, borne) = (ropes.layout.knots_of(id.into()), islands.mass(id.into()));
            actor.grazes.iter_mut().for_each(|graze| graze.force = Fx::ZERO);
            if actor.is_rod() {
                self.list_segments(actor, knots.clone(), ropes, clock);
            } else {
                self.moor(actor, knots.clone(), borne, nodes, ropes);
            }
            let forces = Forces::new(&state.header.settings, actor.props.damping, clock);
            let (is_rod, segments) = (actor.is_rod(), first..self.segments.len());
            self.list.push(Player { id, forces, is_rod, knots, segments, touches: 0..0, borne });
        }
        if !self.is_empty() {
            self.count_sharers(nodes, ropes);
            self.raise_mooring_floors(state, nodes, ropes);
        }
    }

    /// Finds what the actors touch as a substep starts, and tells whether the rigs' links may have changed.
    pub(super) fn find_touches(
        &mut self,
        state: &State,
        nearness: &Nearness,
        bodies: &Bodies,
        ropes: &Ropes,
        clock: &Clock,
    ) -> bool {
        let has_rows = |player: &Player| player.is_rod && !player.touches.is_empty();
        let had_rows = self.list.iter().any(has_rows);
        self.touches.clear();
        (0..self.list.len()).for_each(|at| self.find_touches_of(at, state, nearness, bodies, ropes, clock));
        had_rows || self.list.iter().any(has_rows)
    }

    /// Applies the forces on rods, and takes the meshes through the substep. Their pull on the nodes is
    /// then one of its forces.
    pub(super) fn accelerate(
        &mut self,
        state: &mut State,
        nodes: &mut [Node],
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        self.harden_moorings(state, nodes, ropes, clock);
        self.weigh_presses(nodes, ropes, clock);
        for at in 0..self.list.len() {
            match self.list[at].is_rod {
                true => self.accelerate_rod(at, nodes, ropes, weather),
                false => self.step_mesh(at, state, nodes, ropes, weather, clock),
            }
        }
    }

    /// Moves the knots, and notes the substep's forces.
    pub(super) fn advance(&mut self, state: &mut State, nodes: &mut [Node], ropes: &Ropes, clock: &Clock) {
        for at in 0..self.list.len() {
            let actor = &mut state.actors[self.list[at].id];
            if actor.is_rod() {
                self.advance_rod(at, actor, nodes, ropes, clock);
            } else {
                self.advance_moorings(at, nodes, ropes, clock);
            }
            actor.grazes.clear();
            actor.grazes.extend(self.touches[self.list[at].touches.clone()].iter().map(|touch| touch.graze));
        }
    }

    pub(super) fn store(&self, state: &mut State, nodes: &[Node], ropes: &Ropes, clock: &Clock) {
        for player in &self.list {
            let actor = &mut state.actors[player.id];
            if player.is_rod {
                self.store_rod(player, actor, nodes, ropes, clock);
            } else {
                self.store_moorings(player, actor, nodes, ropes);
            }
        }
    }

    /// Frees an end of each rod that bore more than its greatest force.
    pub(super) fn release_overloaded_rods(&self, state: &mut State, islands: &mut Islands) {
        for player in &self.list {
            let actor = &state.actors[player.id];
            if let Material::Rod { max_force: Some(most), .. } = actor.props.material
                && actor.tensions.iter().any(|&tension| tension > most)
                && state.release_an_end(player.id.into())
            {
                islands.stir(player.id.into());
            }
        }
    }
}
