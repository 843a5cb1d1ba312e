//! Wires: ropes that touch something, or that have a winch, a slide or a stiffness of their own.
//!
//! A wire is a line of points, each an unknown of its rig, so its contacts are solved as exactly as its loads.
//! Besides its particles it has **bends**, which stay on a surface while the rope runs through them. With u the rope's
//! velocity at a bend, σ the speed at which it moves along the rope and t the mean of its two edges' directions,
//!
//! ```text
//! ẋ = u + t·σ,     kinetic energy = m·(u² + (1 − t²)·σ²)/2
//! ```
//!
//! A particle that adds nothing to the shape is **carried**: it lies on the edge between its neighbours and is no
//! unknown, so a taut wire is a few straight edges. Only its knots are nodes, and one **hub** that stands for the rest.

mod advance;
mod aim;
mod brush;
mod build;
mod buried;
mod clamp;
mod coil;
mod crossing;
mod edge;
mod elements;
mod failsafe;
mod flex;
mod friction;
mod graze;
mod load;
mod lock;
mod nudge;
mod obstacle;
mod pinch;
mod reach;
mod reel;
mod refine;
mod rounds;
mod seams;
mod shape;
mod sites;
mod slide;
mod springs;
mod store;
mod sweep;
mod touch;

use alloc::vec::Vec;
use core::ops::Range;

use tautline_base::limits::MAX_SPEED;

use super::direct::primal::Stance;
use brush::Brush;
use buried::Buried;
use coil::Coil;
use crossing::Crossings;
use edge::{Edge, Leg};
pub(super) use edge::{arc_for, slowness_of};
pub(super) use elements::Bond;
use graze::Graze;
use lock::Locks;
use nudge::Nudge;
pub(super) use obstacle::Surroundings;
use reel::Reel;
use refine::Knotted;
use sweep::Sweeper;
use touch::Touch;

use super::clock::Clock;
use super::direct::primal::{FIXED, Spring};
use super::node::NodeIndex;
use crate::model::body::Layers;
use crate::{BodyId, Fx, RopeId, Vec3, Wide};

/// No point, edge or touch.
const NONE: u32 = u32::MAX;

/// A point's ẋ and σ. The σ of an end is its winch's.
#[derive(Clone, Copy, Default)]
struct Flow {
    linear: Vec3,
    slide: Fx,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Particle(u32),
    Bend,
    /// The bend of an attachment that slides.
    Slide,
    /// Where it leaves a coil.
    Departure,
    /// A bend in a knot that is locked.
    Locked,
}

#[derive(Clone, Copy)]
struct Point {
    wire: u32,
    kind: Kind,
    /// −1 for the first of its wire, 1 for the last, and else 0.
    end: i8,
    along: Fx,
    position: Vec3,
    /// The rope's, which is not a bend's own.
    velocity: Vec3,
    /// σ for a bend, and a winch's speed for an end. It is how fast `along` grows, unless the rope is stretched.
    slide: Fx,
    knot: Option<usize>,
    /// Which member of the locks it is, if any.
    member: u32,
    /// It is held to the world, to a body or to a lock.
    is_pinned: bool,
    /// What holds it gives it its velocity.
    is_driven: bool,
    /// What holds it keeps it out of other bodies, or cannot be stopped by them, so it has no contacts.
    is_shielded: bool,
    /// It is tied to a point of a wire whose contacts serve both. A second set would only fight the first.
    is_covered: bool,
    /// Whether it was an unknown in the last substep, or may have been struck since.
    was_own: bool,
    is_carried: bool,
    is_gone: bool,
    /// Whether it is in a coil, and so not in its wire's order. It counts as carried.
    is_wound: bool,
    /// Whether an edge beside it has had a brush in this tick.
    is_brushed: bool,
    /// Whether a bend is about to pass it, so that it must be carried whatever its shape.
    is_passed: bool,
    /// Whether it is a free particle that two things push opposite ways as the substep starts.
    is_squeezed: bool,
    /// Whether it has been stopped since its rig was solved.
    is_halted: bool,
    /// Whether a leg ends at it.
    is_stop: bool,
    /// Whether its contact or its attachment lets the rope run through it in this substep.
    slides: bool,
    /// t if it slides, and else zero.
    tangent: Vec3,
    /// For a knot.
    node: NodeIndex,
    mass: Wide,
    vertex: u32,
    unknown: u32,
    /// Before this substep's forces, with those but not its rig's, and with all.
    start: Flow,
    free: Flow,
    solved: Flow,
    /// Where that takes it, as of the last sweep.
    goal: Vec3,
    /// That of the edge beyond it.
    stance: Stance,
    /// The nearest points that are not carried, and the edges to them.
    beside: [u32; 2],
    edges: [u32; 2],
    first_touch: u32,
    /// The last known push of the touches in which it is the other point.
    pressed: Wide,
    /// The last point of a rope that it has a touch with.
    partner: u32,
    /// The velocity that it takes over from carried particles that were struck.
    blow: Vec3,
    /// The last known impulse of the edge beyond it, and the sum of those over the tick.
    pull: Wide,
    pull_sum: Wide,
}

impl Point {
    fn new(wire: u32, kind: Kind, along: Fx, position: Vec3, velocity: Vec3, pull: Wide) -> Self {
        Self {
            wire,
            kind,
            end: 0,
            along,
            position,
            velocity,
            slide: Fx::ZERO,
            knot: None,
            member: NONE,
            is_pinned: false,
            is_driven: false,
            is_shielded: false,
            is_covered: false,
            was_own: true,
            is_carried: false,
            is_gone: false,
            is_wound: false,
            is_brushed: false,
            is_passed: false,
            is_squeezed: false,
            is_halted: false,
            is_stop: false,
            slides: false,
            tangent: Vec3::ZERO,
            node: NodeIndex::NONE,
            mass: Wide::ZERO,
            vertex: FIXED,
            unknown: FIXED,
            start: Flow::default(),
            free: Flow::default(),
            solved: Flow::default(),
            goal: position,
            stance: Stance::Open,
            beside: [NONE; 2],
            edges: [NONE; 2],
            first_touch: NONE,
            pressed: Wide::ZERO,
            partner: NONE,
            blow: Vec3::ZERO,
            pull,
            pull_sum: Wide::ZERO,
        }
    }

    #[inline(always)]
    fn find_goal(&mut self, clock: &Clock) {
        self.goal = self.position + self.solved.linear.shortened_into(MAX_SPEED) * clock.h;
    }

    /// Whether it is a particle or a bend that nothing holds.
    fn is_plain(&self) -> bool {
        self.knot.is_none() && self.end == 0 && self.kind != Kind::Slide && self.member == NONE
    }

    /// Whether it is part of its wire's shape.
    fn is_kept(&self) -> bool {
        !self.is_carried && !self.is_gone
    }

    /// Whether no bend may pass it.
    fn is_barrier(&self) -> bool {
        !self.is_plain()
    }
}

struct Wire {
    id: RopeId,
    strand: usize,
    /// Its points in `order`, and its edges and legs.
    order: Range<usize>,
    edges: Range<usize>,
    legs: Range<usize>,
    /// Its points in `knots`, and its touches and brushes in `placed`.
    knots: Range<usize>,
    touches: Range<usize>,
    brushes: Range<usize>,
    hub: NodeIndex,
    /// Its first and last point, and its first and last particle. They differ where it has a coil.
    ends: [u32; 2],
    tips: [u32; 2],
    /// The node of the body that each of those is tied to, or else the world.
    clamps: [NodeIndex; 2],
    radius: Fx,
    /// How far it may cut into a curve.
    slop: Fx,
    /// How fast a point may sink into what it touches and be left so for a substep.
    most_sinking: Fx,
    /// The same for its stretching, and for that at the speeds that it has now.
    most_stretching: Fx,
    leeway: Fx,
    contact_hardness: Fx,
    layers: Layers,
    /// The mass of its rig, and one over that.
    rig_mass: Wide,
    inverse_mass: Wide,
    /// An inner segment's length, and the mass of a metre.
    segment: Fx,
    density: Wide,
    mass: Wide,
    /// The most bends in a segment.
    most_bends: u32,
    /// One over its axial stiffness.
    give: Option<Wide>,
    /// Its bending stiffness.
    rigidity: Wide,
    reels: [Option<Reel>; 2],
    /// What would weigh as much as a winch with a greatest force pulls.
    hauled: Wide,
    /// How fast the characters that hold it go up or down their ground in this tick, which is in no velocity.
    climbing: Fx,
    /// Whether it may meet a rope in this tick, itself included.
    meets_ropes: bool,
    /// The same for an actor, which may bend it at any particle.
    meets_actors: bool,
    /// An edge with a greater impulse bears more than its rope.
    own_pull: Wide,
    /// How often its friction has proved far off in this substep.
    misjudged: u32,
    /// Whether this round leaves it as it is.
    is_settled: bool,
    /// Whether its solved motion has been swept, and whether that found what it must be solved again for.
    is_swept: bool,
    is_disturbed: bool,
    /// During a sweep, the ends of its lists in `crossed` of all its contacts and of its pinches, and how many the first has.
    last_crossing: u32,
    last_pinch: u32,
    crossing_count: u32,
}

impl Wire {
    /// How many bends a segment keeps. The rest of its room is for new contacts.
    fn lasting_bends(&self) -> usize {
        (self.most_bends as usize * 7).div_ceil(8)
    }

    /// A sideways stiffness, as a mass, that nothing within the wire itself can overcome.
    fn most_whip(&self) -> Wide {
        self.mass.times(4)
    }

    /// Two places that are nearer along it than this are as good as joined: no contact could part them.
    fn joined_length(&self) -> Fx {
        self.radius.times(4)
    }

    /// Its points that are not carried, in order.
    #[inline(always)]
    fn shaping<'a>(&self, edges: &'a [Edge]) -> impl Iterator<Item = usize> + use<'a> {
        let later = edges[self.edges.clone()].iter().map(|edge| edge.points[1] as usize);
        core::iter::once(self.ends[0] as usize).chain(later)
    }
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
    nudges: Vec<Nudge>,
    buried: Vec<Buried>,
    /// In order, and apart from each other.
    knotted: Vec<Knotted>,
    newly_knotted: Vec<Knotted>,
    locks: Locks,
    /// Two for each wire, and those that are wound by their bodies.
    coils: Vec<Coil>,
    drums: Vec<(BodyId, usize)>,
    /// Each wire with the drums whose turns it may meet.
    met_drums: Vec<(u32, BodyId)>,
    /// The points that are knots, by wire.
    knots: Vec<u32>,
    /// Touches and brushes, by wire. A round adds to these and to the springs as it does to the edges.
    placed: Vec<u32>,
    springs: Vec<Spring>,
    spring_count: usize,
    bonds: Vec<Bond>,
    /// The pairs of wires that may meet, the earlier first.
    meetings: Vec<[u32; 2]>,
    grazes: Vec<Graze>,
    /// The first point of each edge whose core may meet a body.
    doubts: Vec<u32>,
    near: Vec<BodyId>,
    sweeper: Sweeper,
    crossings: Crossings,
    /// The contacts between ropes of each wire and each edge, as lists of a touch or a brush and the entry before.
    crossed: Vec<(crossing::Part, u32)>,
    /// Whether this tick has swept against an awake body that is not among its nodes.
    pub has_strayed: bool,
}

impl Wires {
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    #[inline(always)]
    fn point(&self, index: u32) -> &Point {
        &self.points[index as usize]
    }

    fn wire_of(&self, point: u32) -> &Wire {
        &self.list[self.point(point).wire as usize]
    }

    /// A point's touches, as they were last listed.
    fn touches_of(&self, point: u32) -> impl Iterator<Item = &Touch> {
        // A stale list would lead into another island's touches, and so differ between thread counts.
        self.point(point)
            .touches_in(&self.touches)
            .inspect(move |touch| debug_assert!(touch.points().any(|own| own == point)))
    }
}
