//! Moves rods, cloth and soft bodies through a substep, as parts of their rigs.
//!
//! A rod's particles are nodes that turn, and its segments are rows (`rod`). A cloth or a soft body is a **mesh**. As with
//! a wire, its particles are unknowns of its rig, and only those that are held are nodes (`mesh`). Its stiffness is in the
//! rig's stages (`staged`), or for a loaded cloth in the matrix (`thread`). All three
//! meet bodies (`graze`), ropes and each other (`brush`) through one kind of contact (`touch`).

mod brace;
mod brush;
mod elements;
mod fibre;
mod flesh;
mod fold;
mod graze;
mod mesh;
mod rod;
mod staged;
mod thread;
mod touch;

use alloc::vec::Vec;
use core::ops::Range;

pub(super) use elements::Bond;
pub(super) use rod::SegmentIndex;

use super::node::{Node, WORLD};
use super::weather::Forces;
use crate::collide::nearness::Nearness;
use crate::island::Islands;
use crate::model::actor::{Anatomy, Cell};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::NodeIndex;
use crate::solve::ropes::Ropes;
use crate::solve::weather::Weather;
use crate::solve::wire::Wires;
use crate::state::State;
use crate::tolerances::{ROPE_SLOP, STRAIN_RATE, TOUCHING_MISFIT};
use crate::{ActorId, Fx, Material, ParticleSet, Vec3, Wide};

/// An actor that moves during this tick.
struct Player {
    id: ActorId,
    forces: Forces,
    is_rod: bool,
    /// The node that stands for it in its rig.
    hub: NodeIndex,
    knots: Range<usize>,
    segments: Range<usize>,
    points: Range<usize>,
    /// Its threads as springs, and as struts if it has needed those in this tick.
    fibres: Range<usize>,
    threads: Range<usize>,
    /// Those that are too stiff to be forces.
    folds: Range<usize>,
    normals: Range<usize>,
    braces: Range<usize>,
    /// Its part of the list of bracers.
    bracers: Range<usize>,
    staged: Option<staged::Staged>,
    weaving: fibre::Weaving,
    /// Whether its threads have been readied as struts in this substep.
    is_aimed: bool,
    cell: Cell,
    touches: Range<usize>,
    mass: Wide,
    rig_mass: Wide,
    /// What would weigh as much as the greatest force within it.
    burden: Wide,
    /// How fast a constraint may err and be left so for a substep, and the same for sinking into what it touches.
    leeway: Fx,
    most_sinking: Fx,
    /// How often its friction has proved far off in this substep.
    misjudged: u32,
    /// How often a contact has had to act in this substep that was left out of the matrix.
    overlooked: u32,
}

#[derive(Default)]
pub(super) struct Actors {
    list: Vec<Player>,
    segments: Vec<rod::Segment>,
    points: Vec<mesh::Point>,
    grains: Vec<staged::Grain>,
    threads: Vec<thread::Thread>,
    fibres: Vec<fibre::Fibre>,
    folds: Vec<fold::Fold>,
    normals: Vec<Vec3>,
    braces: brace::Braces,
    bracers: Vec<brace::Bracer>,
    lumps: Vec<flesh::Lump>,
    touches: Vec<touch::Touch>,
    bonds: Vec<Bond>,
    grazer: graze::Grazer,
    brusher: brush::Brusher,
}

impl Actors {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn forces_mut(&mut self) -> impl Iterator<Item = (ParticleSet, &mut Forces)> {
        self.list.iter_mut().map(|player| (player.id.into(), &mut player.forces))
    }

    /// Lists the actors that take part, whose knots have been laid out.
    pub(super) fn list(
        &mut self,
        state: &State,
        takes_part: impl Fn(ActorId) -> bool,
        ropes: &Ropes,
        clock: &Clock,
    ) {
        self.list.clear();
        self.segments.clear();
        self.points.clear();
        self.threads.clear();
        self.fibres.clear();
        self.touches.clear();
        self.bonds.clear();
        self.list_bracers(ropes);
        for (id, actor) in state.actors.iter().filter(|&(id, _)| takes_part(id)) {
            let knots = ropes.layout.knots_of(id.into());
            let segments = self.list_segments(actor, knots.clone(), ropes, clock);
            let points = self.list_points(actor, knots.clone(), ropes);
            let (fibres, weaving) = self.list_fibres(actor, points.start, clock);
            let bracers = self.bracers_of(actor, knots.clone());
            self.list.push(Player {
                id,
                forces: Forces::new(&state.header.settings, actor.props.damping, clock),
                is_rod: actor.is_rod(),
                hub: if actor.is_rod() { ropes.first_knot.plus(knots.start) } else { WORLD },
                knots,
                segments,
                points,
                fibres,
                threads: 0..0,
                folds: 0..0,
                normals: 0..0,
                braces: 0..0,
                bracers,
                staged: None,
                weaving,
                is_aimed: false,
                cell: actor.form.cell,
                touches: 0..0,
                mass: actor.props.mass.into(),
                rig_mass: actor.props.mass.into(),
                burden: Wide::ZERO,
                leeway: TOUCHING_MISFIT,
                most_sinking: (actor.props.radius * ROPE_SLOP).over(4).times(clock.rate),
                misjudged: 0,
                overlooked: 0,
            });
        }
    }

    /// Gives each mesh a node for its mass, once the last tick's contacts have been weighed, and starts this one's.
    pub(super) fn add_hubs(&mut self, state: &mut State, nodes: &mut Vec<Node>) {
        for player in &mut self.list {
            let actor = &mut state.actors[player.id];
            actor.grazes.iter_mut().for_each(|graze| graze.force = Fx::ZERO);
            actor.brushes.iter_mut().for_each(|brush| brush.force = Fx::ZERO);
            if !player.is_rod {
                player.hub = NodeIndex::new(nodes.len());
                let node = Node::append(nodes);
                (node.mass, node.locks) = (player.mass, [true; 3]);
            }
        }
        // With these the last tick's plan still fits, unless something touches.
        self.list_bonds(nodes);
    }

    /// Finds what the actors touch as a substep starts, and tells whether the rigs' links may have changed.
    pub(super) fn find_touches(
        &mut self,
        state: &State,
        nearness: &Nearness,
        bodies: &Bodies,
        (ropes, wires): (&Ropes, &Wires),
        clock: &Clock,
    ) -> bool {
        self.touches.clear();
        self.normals.clear();
        for at in 0..self.list.len() {
            let (first, actor) = (self.touches.len(), &state.actors[self.list[at].id]);
            self.list_normals(at, actor);
            self.find_grazes(at, state, nearness, (bodies, ropes), clock);
            touch::resume(&mut self.touches[first..], &actor.grazes, clock);
            let grazes = self.touches.len();
            self.find_brushes(at, state, nearness, (bodies, wires), clock);
            touch::resume(&mut self.touches[grazes..], &actor.brushes, clock);
            self.list[at].touches = first..self.touches.len();
        }
        self.list_bonds(&bodies.nodes)
    }

    /// Applies the forces, and sets what the constraints seek.
    pub(super) fn accelerate(
        &mut self,
        state: &mut State,
        nodes: &mut [Node],
        ropes: &Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        self.folds.clear();
        self.braces.clear();
        self.lumps.clear();
        for at in 0..self.list.len() {
            let actor = &mut state.actors[self.list[at].id];
            // An error must be small beside the speeds within an actor, so one that is nearly still is solved nearly exactly.
            let spread = tautline_geometry::Aabb::of_points(actor.velocities.iter().copied()).half_extents();
            self.list[at].leeway =
                spread.max_norm().over(4).min(actor.form.size * STRAIN_RATE).max(TOUCHING_MISFIT);
            (self.list[at].misjudged, self.list[at].overlooked, self.list[at].burden) = (0, 0, Wide::ZERO);
            if self.list[at].is_rod {
                self.accelerate_rod(at, nodes, ropes, weather, clock);
                continue;
            }
            self.accelerate_points(at, actor, nodes, weather);
            self.place_grains(at, actor);
            if matches!(actor.form.anatomy, Anatomy::Cloth(_)) {
                self.unfold(at, actor, clock);
                self.weave(at, actor, clock);
            } else {
                self.shape_flesh(at, actor, clock);
                self.list_braces(at, actor, nodes, ropes, clock);
            }
            self.accelerate_knots(at, nodes, ropes);
        }
        let touched = self.touches.iter().flat_map(touch::Touch::points);
        touched.chain(self.braces.points()).for_each(|point| self.points[point].is_seated = true);
    }

    /// Notes the substep's forces, and moves the particles.
    pub(super) fn advance(
        &mut self,
        state: &mut State,
        nodes: &mut [Node],
        ropes: &mut Ropes,
        clock: &Clock,
    ) {
        for at in 0..self.list.len() {
            let actor = &mut state.actors[self.list[at].id];
            self.tally_touches(at, actor, ropes, clock);
            if actor.is_rod() {
                self.advance_rod(at, actor, nodes, ropes, clock);
                continue;
            }
            if ropes.knots[self.list[at].knots.clone()].iter().any(|knot| knot.driver.is_some()) {
                match self.list[at].staged {
                    Some(_) => self.tally_stages(at, ropes, clock),
                    None => self.tally_threads(at, ropes, clock),
                }
                self.tally_folds(at, ropes, clock);
                self.tally_braces(at, ropes, clock);
            }
            self.advance_points(at, actor, nodes, ropes, clock);
        }
    }

    pub(super) fn store(&self, state: &mut State, nodes: &[Node], ropes: &Ropes, clock: &Clock) {
        for player in &self.list {
            let actor = &mut state.actors[player.id];
            actor.cache.forces.clear();
            actor.cache.loaded_for = player.weaving.loaded_for.max(Fx::ZERO);
            if player.is_rod {
                self.store_rod(player, actor, nodes, ropes, clock);
            } else if player.staged.is_none() {
                actor
                    .cache
                    .forces
                    .extend(self.threads[player.threads.clone()].iter().map(|thread| thread.memory(clock)));
            }
            for knot in &ropes.knots[player.knots.clone()] {
                let velocity = nodes[knot.end.node].velocity.linear;
                actor.velocities[knot.particle] = velocity.shortened_into(tautline_base::limits::MAX_SPEED);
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
