//! Ropes: chains of particles that pull but never push.

mod def;
mod join;
mod line;
mod lock;
mod particles;
pub(crate) mod path;
pub(crate) mod redraw;
pub(crate) mod sound;
pub(crate) mod spacing;
mod stored;
pub(crate) mod touch;
pub(crate) mod winch;

use alloc::vec::Vec;
use alloc::{format, vec};

pub use def::{RopeDef, RopeProps};
pub(crate) use line::Bend;
pub use line::Vertex;
pub(crate) use lock::{Run, Watch};
pub(crate) use path::Path;
use path::share_of;
use redraw::Drawing;
pub use redraw::PointEdit;
use serde::{Deserialize, Serialize};
pub use sound::Sound;
use sound::Speaker;
pub(crate) use spacing::{LEAST_MASS, Segmentation, Spacing};
use tautline_base::error::{Checked, Fault, each_within, within};
use tautline_base::limits::{
    MAX_DRAWN_POINTS, MAX_ROPE_LENGTH, MAX_ROPES, MAX_SEGMENTS, MAX_SPEED, MIN_SEGMENT_LENGTH,
};
use tautline_base::reusing_clone;
pub use touch::RopeContact;
pub(crate) use touch::{Grasp, Touch, Touched};
pub(crate) use winch::Leeway;
pub use winch::{RopeEnd, Winch};

use super::particles::check_motion;
use super::particles::gust::Gust;
use super::place::Place;
use super::sleep::Rest;
use crate::store::Stored;
use crate::{BodyId, Fx, RopeId, Vec3, Wide, fx};

/// The last substep's tensions, from which the next one starts.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct RopeCache {
    /// That substep was one of so many in a second.
    pub rate: u32,
    /// For each segment, the pull in its chain's units.
    pub pulls: Vec<Fx>,
    /// For each span between held particles, the impulse along its load path and the distance that it foresaw.
    pub paths: Vec<(Wide, Fx)>,
    /// How fast the ends of a span that is about to come taut are parting, in its lengths a second.
    /// It halves in each tick after that.
    pub snatch_rate: Fx,
    /// For each particle of a wire, the tension just beyond it in newtons. A wire has no pulls or paths.
    pub forces: Vec<Fx>,
    /// For each end of a wire, the body that it is wound on and the length that is.
    pub coils: [Option<(BodyId, Fx)>; 2],
    /// The stretches of a wire that are knotted, in order.
    pub knotted: Vec<[Fx; 2]>,
    /// Its parts of the knots that are locked, or are watched for that.
    pub runs: Vec<Run>,
    /// For how many ticks it has been a wire in a smooth island.
    pub smooth_ticks: u16,
}

reusing_clone!(RopeCache { rate, pulls, paths, snatch_rate, forces, coils, knotted, runs, smooth_ticks });

impl RopeCache {
    /// For when its spans are no longer those that it was found for.
    pub fn forget_spans(&mut self) {
        self.pulls.clear();
        self.paths.clear();
    }
}

/// A rope in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Debug, Serialize, Deserialize)]
pub struct Rope {
    pub(crate) props: RopeProps,
    pub(crate) rest_length: Fx,
    /// How far its start is from where the start was drawn, along the material. Winches and cuts
    /// move it, and only drawing reads it.
    pub(crate) material_start: Fx,
    pub(crate) segmentation: Segmentation,
    /// How far along the rope each drawn point is.
    pub(crate) drawn_points: Vec<Fx>,
    drawing: Drawing,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) velocities: Vec<Vec3>,
    /// By ascending place, and all between the ends.
    pub(crate) bends: Vec<Bend>,
    /// The same for the corners that it was drawn through, until its first step.
    pub(crate) corners: Vec<Bend>,
    pub(crate) touches: Vec<Touch>,
    /// The bodies that it passes through: those it is attached to, and those it has not left since.
    pub(crate) ignored: Vec<BodyId>,
    pub(crate) tensions: Vec<Fx>,
    pub(crate) end_tensions: [Fx; 2],
    pub(crate) rest: Rest,
    pub(crate) gust: Gust,
    pub(crate) speaker: Option<Speaker>,
    #[serde(skip)]
    pub(crate) cache: RopeCache,
}

reusing_clone!(Rope {
    props,
    rest_length,
    material_start,
    segmentation,
    drawn_points,
    drawing,
    positions,
    velocities,
    bends,
    corners,
    touches,
    ignored,
    tensions,
    end_tensions,
    rest,
    gust,
    speaker,
    cache
});

impl Rope {
    /// Its name, tag, mass and the rest that can be retuned.
    pub fn props(&self) -> &RopeProps {
        &self.props
    }

    /// Its length when it is taut, in metres.
    pub fn rest_length(&self) -> Fx {
        self.rest_length
    }

    /// How many segments it has.
    pub fn segments(&self) -> u32 {
        self.tensions.len() as u32
    }

    /// Where its particles are, from start to end. [`points`](Self::points) has its whole centre line.
    pub fn particles(&self) -> &[Vec3] {
        &self.positions
    }

    /// The velocity of each of its [`particles`](Self::particles), in m/s.
    pub fn velocities(&self) -> &[Vec3] {
        &self.velocities
    }

    /// The tension at the start and at the end, in newtons, averaged over the last tick.
    pub fn tension(&self) -> [Fx; 2] {
        self.end_tensions
    }

    /// The tension at a place, in newtons, averaged over the last tick. `None` if it is off the rope.
    pub fn tension_at(&self, place: Place) -> Option<Fx> {
        let (segment, share) = self.locate(self.distance_along(place)?);
        Some(match (segment, share) {
            (0, share) if share == Fx::ZERO => self.end_tensions[0],
            (_, share) if share == Fx::ONE => self.end_tensions[1],
            _ => self.tensions[segment],
        })
    }

    /// Where a place is in the world, between particles too. `None` if it is off the rope.
    pub fn position_at(&self, place: Place) -> Option<Vec3> {
        Some(self.vertex_at(self.distance_along(place)?).position)
    }

    /// The velocity of a place, in m/s. `None` if it is off the rope.
    pub fn velocity_at(&self, place: Place) -> Option<Vec3> {
        Some(self.vertex_at(self.distance_along(place)?).velocity)
    }

    /// How many metres of rope lie before a place. `None` if it is off the rope.
    pub fn distance_along(&self, place: Place) -> Option<Fx> {
        self.along("place", place).ok()
    }

    /// Whether it has come to rest, and costs nothing until something could move it. A disabled
    /// rope is asleep.
    pub fn is_asleep(&self) -> bool {
        !self.is_awake() || self.rest == Rest::DOZING
    }

    pub(crate) fn new(def: &RopeDef) -> Checked<Self> {
        def.props.check()?;
        within("segments", def.segments, 1..=MAX_SEGMENTS)?;
        within("tension", def.tension, fx!(-100)..=fx!(0.9))?;
        each_within("velocity", def.velocity, MAX_SPEED)?;
        let path = Path::new(&def.points)?;
        let rest_length = path.length * (Fx::ONE - def.tension);
        check_length(rest_length, def.segments)?;
        let at_rest = |drawn: &Fx| share_of(rest_length, drawn.to_bits(), path.length.to_bits());
        let mut rope = Self {
            props: def.props.clone(),
            rest_length,
            material_start: Fx::ZERO,
            segmentation: Segmentation::default(),
            drawn_points: path.distances.iter().map(at_rest).collect(),
            drawing: Drawing::new(def.tension),
            positions: path.spread(def.segments),
            velocities: vec![def.velocity; def.segments as usize + 1],
            bends: Vec::new(),
            corners: Vec::new(),
            touches: Vec::new(),
            ignored: Vec::new(),
            tensions: vec![Fx::ZERO; def.segments as usize],
            end_tensions: [Fx::ZERO; 2],
            rest: def.first_rest()?,
            gust: Gust::default(),
            speaker: None,
            cache: RopeCache::default(),
        };
        rope.bend_through(&def.points);
        Ok(rope.with_corners(&def.points))
    }

    /// Checks a decoded rope, and works out what its bytes leave out.
    pub(crate) fn adopt(&mut self) -> Checked {
        self.props.check()?;
        within("segments", self.tensions.len(), 1..=MAX_SEGMENTS as usize)?;
        self.list_stored_places();
        check_length(
            self.rest_length,
            if self.segmentation.spacing.is_some() { 0 } else { self.segments() },
        )?;
        self.check_spacing()?;
        self.check_bends()?;
        self.check_touches()?;
        self.check_sound().and(self.drawing.check())?;
        check_motion([&self.positions, &self.velocities], self.tensions.len() + 1)?;
        within("points", self.drawn_points.len(), 0..=MAX_DRAWN_POINTS as usize)?;
        self.drawn_points.iter().try_for_each(|&along| within("points", along, Fx::ZERO..=self.rest_length))
    }

    /// The length of rope before a place, or why there is no such place.
    pub(crate) fn along(&self, field: &'static str, place: Place) -> Checked<Fx> {
        let (last_point, length) = (self.drawn_points.len().saturating_sub(1), self.rest_length);
        let problem = match place {
            Place::Start => return Ok(Fx::ZERO),
            Place::End => return Ok(length),
            // A length worked out from the drawn points can differ from the rope's by rounding.
            Place::At(metres) if (Fx::ZERO..=length + fx!(1e-6)).contains(&metres) => {
                return Ok(metres.min(length));
            }
            Place::At(metres) => format!("asks for {metres} m along a rope of {length} m"),
            Place::Particle(index) if index <= self.segments() => return Ok(self.along_particle(index)),
            Place::Particle(index) => {
                format!("asks for particle {index}, but the last is {}", self.segments())
            }
            Place::Point(index) => match self.drawn_points.get(index as usize) {
                Some(&along) => return Ok(along),
                None => format!("asks for drawn point {index}, but the last is {last_point}"),
            },
        };
        Err(Fault::new(field, problem))
    }
}

pub(crate) fn check_length(rest_length: Fx, segments: u32) -> Checked {
    if rest_length > MAX_ROPE_LENGTH {
        let problem =
            format!("makes the rope {rest_length} m long, but it may be {MAX_ROPE_LENGTH} m at most");
        return Err(Fault::new("tension", problem));
    }
    if rest_length + Fx::EPSILON.times(segments) < MIN_SEGMENT_LENGTH.times(segments) {
        let problem = format!(
            "is {segments} for {rest_length} m, but each must be at least {MIN_SEGMENT_LENGTH} m long"
        );
        return Err(Fault::new("segments", problem));
    }
    Ok(())
}

impl Stored for Rope {
    type Id = RopeId;
    type Cache = RopeCache;
    const PLURAL: &'static str = "ropes";
    const MOST: u32 = MAX_ROPES;
    const PAGE: usize = 1;
    const HAS_BUFFERS: bool = true;

    fn cache(&self) -> &RopeCache {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut RopeCache {
        &mut self.cache
    }
}
