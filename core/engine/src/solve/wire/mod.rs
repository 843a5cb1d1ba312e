//! Wires: ropes that touch something, or that have a winch, a slide or a stiffness of their own.
//!
//! A wire is a line of points, each a node of its rig, so its contacts are solved as exactly as its
//! loads. Besides its particles it has **bends**, which stay on a surface while the rope runs through
//! them. With u the rope's velocity at a bend, σ the rate at which its place along the rope grows and
//! t the mean of its two edges' directions,
//!
//! ```text
//! ẋ = u + t·σ,     kinetic energy = m·(u² + (1 − t²)·σ²)/2
//! ```
//!
//! σ sits in the node's first angular slot. A particle that adds nothing to the shape is **carried**:
//! it lies on the edge between its neighbours and is no node, so a taut wire is a few straight edges.

mod advance;
mod brush;
mod build;
mod buried;
mod clusters;
mod crossing;
mod edge;
mod friction;
mod load;
mod reel;
mod rounds;
mod shape;
mod store;
mod sweep;
mod touch;

use alloc::vec::Vec;
use core::ops::Range;

use brush::Brush;
use buried::Buried;
use clusters::Clusters;
use crossing::Crossings;
use edge::{Edge, Leg};
use reel::Reel;
use sweep::Sweeper;
use touch::Touch;

use super::clock::Clock;
use super::direct::Row;
use super::node::{Node, NodeIndex};
use crate::model::twist::Twist;
use crate::solve::constraint::{Constraints, Needs};
use crate::store::Store;
use crate::{Fx, Rope, RopeId, Vec3, Wide};

/// No point, edge or touch.
const NONE: u32 = u32::MAX;

/// What a link's rows belong to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    Edge(usize),
    Leg(usize),
    Touch(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Particle(u32),
    Bend,
    /// The bend of an attachment that slides.
    Slide,
}

#[derive(Clone, Copy)]
struct Point {
    wire: u32,
    kind: Kind,
    along: Fx,
    position: Vec3,
    /// The rope's, which is not a bend's own.
    velocity: Vec3,
    /// How fast `along` grows: σ for a bend, and a winch's speed for an end.
    slide: Fx,
    knot: Option<usize>,
    /// It is held to the world or to a body, and so has no contacts.
    is_pinned: bool,
    is_carried: bool,
    is_gone: bool,
    /// Whether a leg ends at it.
    is_stop: bool,
    /// Whether its contact or its attachment lets the rope run through it in this substep.
    slides: bool,
    /// t if it slides, and else zero.
    tangent: Vec3,
    node: NodeIndex,
    mass: Wide,
    /// The nearest points that are not carried, and the edges to them.
    beside: [u32; 2],
    edges: [u32; 2],
    first_touch: u32,
    /// The last known push of the touches in which it is the other point.
    pressed: Wide,
    /// The velocity that it takes over from carried particles that were struck.
    blow: Vec3,
    /// The last known impulses of the edge and of the leg beyond it, and both summed over the tick.
    pull: Wide,
    leg_pull: Wide,
    pull_sum: Wide,
}

impl Point {
    fn new(wire: u32, kind: Kind, along: Fx, position: Vec3, velocity: Vec3, pull: Wide) -> Self {
        Self {
            wire,
            kind,
            along,
            position,
            velocity,
            slide: Fx::ZERO,
            knot: None,
            is_pinned: false,
            is_carried: false,
            is_gone: false,
            is_stop: false,
            slides: false,
            tangent: Vec3::ZERO,
            node: NodeIndex::NONE,
            mass: Wide::ZERO,
            beside: [NONE; 2],
            edges: [NONE; 2],
            first_touch: NONE,
            pressed: Wide::ZERO,
            blow: Vec3::ZERO,
            pull,
            leg_pull: Wide::ZERO,
            pull_sum: Wide::ZERO,
        }
    }

    /// ẋ for a velocity of its node.
    fn motion(&self, velocity: &Twist) -> Vec3 {
        if self.slides { velocity.linear + self.tangent * velocity.angular.x } else { velocity.linear }
    }

    /// The row that measures ẋ along a direction.
    fn measure(&self, direction: Vec3) -> Twist {
        Twist { linear: direction, angular: sigma(self.tangent.dot(direction)) }
    }

    /// Whether no bend may pass it.
    fn is_barrier(&self) -> bool {
        self.knot.is_some() || self.kind == Kind::Slide || self.beside.contains(&NONE)
    }
}

/// The angular part of a row that measures σ.
fn sigma(factor: Fx) -> Vec3 {
    Vec3::new(factor, Fx::ZERO, Fx::ZERO)
}

struct Wire {
    id: RopeId,
    strand: usize,
    /// Its points in `order`, and its edges and legs.
    order: Range<usize>,
    edges: Range<usize>,
    legs: Range<usize>,
    /// Its first and last particle.
    ends: [u32; 2],
    radius: Fx,
    /// How far it may cut into a curve.
    slop: Fx,
    /// An inner segment's length, and the mass of a metre.
    segment: Fx,
    density: Wide,
    /// The most bends in a segment.
    most_bends: u32,
    /// One over its axial stiffness.
    give: Option<Wide>,
    reels: [Option<Reel>; 2],
    /// Whether it may meet a rope in this tick, itself included.
    meets_ropes: bool,
    /// An edge with a greater impulse bears more than its rope.
    own_pull: Wide,
    /// Whether this round leaves it as it is.
    is_settled: bool,
    /// During a sweep, the end of its list in `crossed`.
    last_crossing: u32,
}

#[derive(Default)]
pub(super) struct Wires {
    list: Vec<Wire>,
    /// They keep their indices through a tick.
    points: Vec<Point>,
    /// The points that are not gone, by wire and then by place.
    order: Vec<u32>,
    /// A round adds its own after those that they replace.
    edges: Vec<Edge>,
    legs: Vec<Leg>,
    touches: Vec<Touch>,
    brushes: Vec<Brush>,
    buried: Vec<Buried>,
    first_node: usize,
    sweeper: Sweeper,
    crossings: Crossings,
    /// Each wire's touches with ropes, as lists of a touch and the entry before.
    crossed: Vec<(usize, u32)>,
    clusters: Clusters,
    /// Whether this tick has swept against an awake body that is not among its nodes.
    pub has_strayed: bool,
}

impl Wires {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    fn point_of(&self, part: Part) -> u32 {
        match part {
            Part::Edge(at) => self.edges[at].points[0],
            Part::Leg(at) => self.legs[at].points[0],
            Part::Touch(at) => self.touches[at].point,
        }
    }

    fn point(&self, index: u32) -> &Point {
        &self.points[index as usize]
    }

    fn wire_of(&self, point: u32) -> &Wire {
        &self.list[self.point(point).wire as usize]
    }

    /// A point's touches, as they were last listed.
    fn touches_of(&self, point: u32) -> impl Iterator<Item = &Touch> {
        let first = self.touches.get(self.point(point).first_touch as usize);
        core::iter::successors(first, |touch| self.touches.get(touch.next as usize))
    }
}

impl Constraints<Part> for Wires {
    fn links(&self, _: &[Node]) -> impl Iterator<Item = (Part, [NodeIndex; 2], u32)> {
        let edges = self.list.iter().flat_map(|wire| wire.edges.clone());
        let legs =
            self.list.iter().flat_map(|wire| wire.legs.clone()).filter(|&at| self.legs[at].has_backstop);
        let touches = self.touches.iter().enumerate();
        edges
            .map(|at| (Part::Edge(at), self.edges[at].nodes, 3))
            .chain(legs.map(|at| (Part::Leg(at), self.legs[at].nodes, 1)))
            .chain(touches.map(|(at, touch)| (Part::Touch(at), touch.nodes, touch.row_count())))
    }

    fn is_left_out(&self, part: Part, _: bool) -> bool {
        self.wire_of(self.point_of(part)).is_settled
    }

    fn needs(&self, part: Part, ropes: &Store<Rope>) -> Needs {
        Needs { is_touching: true, ..Needs::of_rope(&ropes[self.wire_of(self.point_of(part)).id]) }
    }

    fn weigh(&mut self, part: Part, inverse_mass: Wide) {
        match part {
            Part::Edge(at) => self.edges[at].inverse_mass = inverse_mass,
            Part::Leg(at) => self.legs[at].inverse_mass = inverse_mass,
            Part::Touch(at) => self.touches[at].inverse_mass = inverse_mass,
        }
    }

    fn prepare(&mut self, part: Part, rows: &mut [Row], nodes: &[Node], _: Wide, clock: &Clock) {
        match part {
            Part::Edge(at) => self.prepare_edge(at, rows),
            Part::Leg(at) => rows[0] = self.backstop(at),
            Part::Touch(at) => self.prepare_touch(at, rows, nodes, clock),
        }
    }

    fn read_impulses(&mut self, part: Part, rows: &[Row], nodes: &[Node], _: Wide, clock: &Clock) -> bool {
        match part {
            Part::Edge(at) => self.points[self.edges[at].points[0] as usize].pull = rows[0].impulse,
            Part::Leg(at) => self.share_backstop(at, rows[0].impulse),
            Part::Touch(at) => self.touches[at].settle(rows, nodes, clock),
        }
        true
    }

    fn review(&mut self, part: Part, nodes: &[Node]) -> bool {
        match part {
            Part::Edge(at) => self.review_edge(at, nodes),
            Part::Leg(_) => true,
            Part::Touch(at) => self.review_touch(at),
        }
    }

    fn raise_floors(&self, part: Part, nodes: &mut [Node], clock: &Clock) {
        if let Part::Touch(at) = part {
            self.touches[at].raise_floor(nodes, clock);
        }
    }
}
