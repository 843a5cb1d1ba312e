//! What a rig's unknowns are, and which of them are coupled.

use alloc::vec::Vec;

use tautline_base::math::lean::{Lean, mul};

use super::cholesky::{Equations, Unknown};
use super::ordering::Shape;
use super::unit::Unit;
use crate::solve::node::{Node, NodeIndex};
use crate::{Vec3, Wide};

/// The vertex and the unknown of what no constraint can move.
pub(in crate::solve) const FIXED: u32 = u32::MAX;

/// The share of a bend's mass that resists its sliding along a straight rope, as a power of two. It only has to be some.
const SLIDING_MASS_BITS: u32 = 6;
/// The springs on a vertex that no pair stands for, which are its contacts with the level.
const UNPAIRED_SPRINGS: u32 = 8;

#[derive(Clone, Copy)]
struct Vertex {
    mass: Wide,
    locks: [bool; 3],
    /// For a bend that the rope runs through.
    tangent: Option<Vec3>,
    springs: u32,
}

#[derive(Default)]
pub(in crate::solve) struct Graph {
    pub(super) shape: Shape,
    vertices: Vec<Vertex>,
    /// For each node. One that is not in the rig at hand has [`FIXED`].
    of_nodes: Vec<u32>,
    least_compliance: Wide,
}

impl Graph {
    pub(super) fn start(&mut self, own: &[NodeIndex], nodes: &[Node]) {
        self.shape.turns.clear();
        self.shape.pairs.clear();
        self.shape.contacts.clear();
        self.vertices.clear();
        self.of_nodes.resize(nodes.len(), FIXED);
        self.least_compliance = Wide::MAX;
        for &at in own {
            let (node, turns) = (&nodes[at], nodes[at].can_turn());
            let vertex = Vertex { mass: node.mass_in_use(), locks: node.locks, tangent: None, springs: 0 };
            self.of_nodes[at] =
                if turns || node.locks != [true; 3] { self.push(vertex, turns) } else { FIXED };
        }
    }

    /// Leaves no vertex for a later rig to find.
    pub(super) fn finish(&mut self, own: &[NodeIndex]) {
        own.iter().for_each(|&at| self.of_nodes[at] = FIXED);
    }

    #[inline(always)]
    fn push(&mut self, vertex: Vertex, turns: bool) -> u32 {
        self.vertices.push(vertex);
        self.shape.turns.push(turns);
        self.vertices.len() as u32 - 1
    }

    /// Adds a point of a wire or a mesh. One with a tangent has a fourth freedom, which is the rope's running through it.
    #[inline(always)]
    pub fn add_point(&mut self, mass: Wide, tangent: Option<Vec3>) -> u32 {
        self.push(Vertex { mass, locks: [false; 3], tangent, springs: 0 }, false)
    }

    /// Adds a point that turns too. Its inertia is its mass, in the units that its spin is given.
    pub fn add_turning_point(&mut self, mass: Wide) -> u32 {
        self.push(Vertex { mass, locks: [false; 3], tangent: None, springs: 0 }, true)
    }

    /// For a node of the rig, or [`NodeIndex::NONE`].
    #[inline(always)]
    pub fn vertex_of(&self, node: NodeIndex) -> u32 {
        self.of_nodes.get(node.at()).copied().unwrap_or(FIXED)
    }

    /// Makes room for so many springs between two vertices.
    #[inline(always)]
    pub fn couple(&mut self, pair: [u32; 2], springs: u32) {
        if self.count_springs(pair, springs) {
            self.shape.pairs.push(pair);
        }
    }

    /// The same for a contact among ropes and actors, which does without that room in a jam.
    #[inline(always)]
    pub fn couple_contact(&mut self, pair: [u32; 2], springs: u32) {
        if self.count_springs(pair, springs) {
            self.shape.contacts.push(pair);
        }
    }

    /// Tells whether they are between two unknowns.
    #[inline(always)]
    fn count_springs(&mut self, pair: [u32; 2], springs: u32) -> bool {
        for vertex in pair {
            if let Some(vertex) = self.vertices.get_mut(vertex as usize) {
                vertex.springs += springs;
            }
        }
        pair[0] != pair[1] && pair[0].max(pair[1]) != FIXED
    }

    /// Makes room for a spring of this compliance.
    #[inline(always)]
    pub fn allow_for(&mut self, compliance: Wide) {
        self.least_compliance = self.least_compliance.min(compliance);
    }

    pub(super) fn unit(&self) -> Unit {
        let springs = self.vertices.iter().fold(0, |most, vertex| vertex.springs.max(most));
        Unit::new(
            self.vertices.iter().map(|vertex| vertex.mass),
            self.least_compliance,
            springs + UNPAIRED_SPRINGS,
        )
    }
}

/// The unknowns of a graph's vertices, once those are ordered.
pub(in crate::solve) struct Seats<'a> {
    pub(super) graph: &'a Graph,
    pub(super) unknowns: &'a [u32],
    pub unit: Unit,
}

impl Seats<'_> {
    #[inline(always)]
    pub fn of_vertex(&self, vertex: u32) -> u32 {
        self.unknowns.get(vertex as usize).copied().unwrap_or(FIXED)
    }

    /// The unknown of a node's velocity, and whether that of its spin follows it.
    #[inline(always)]
    pub fn of_node(&self, node: NodeIndex) -> (u32, bool) {
        let vertex = self.graph.vertex_of(node);
        (self.of_vertex(vertex), self.graph.shape.turns.get(vertex as usize) == Some(&true))
    }

    /// A bend's kinetic energy is m·(ẋ² − 2·t·ẋ·σ + σ²)/2, and a little more.
    pub(super) fn add_masses(&self, equations: &mut Equations) {
        for ((vertex, &turns), &first) in
            self.graph.vertices.iter().zip(&self.graph.shape.turns).zip(self.unknowns)
        {
            let mass = self.unit.count(vertex.mass);
            let plain = Unknown::of_mass(mass);
            let own = &mut equations.unknowns[first as usize];
            *own = Unknown { locks: vertex.locks, ..plain };
            if let Some(tangent) = vertex.tangent {
                let [x, y, z] = Lean::from(tangent).0.map(|part| -mul(mass, part));
                (own.size, own.least) = (4, mass >> SLIDING_MASS_BITS);
                own.diagonal[3] = [x, y, z, mass + own.least];
            }
            if turns {
                equations.unknowns[first as usize + 1] = plain;
            }
        }
    }
}
