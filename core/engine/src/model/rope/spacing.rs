//! Where a rope's particles are along it, and what they weigh.

use alloc::vec::Vec;
use core::ops::Range;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, require, within};
use tautline_base::limits::{MAX_MASS, MAX_ROPE_LENGTH, MIN_MASS, MIN_SEGMENT_LENGTH};
use tautline_base::reusing_clone;

use super::path::share_of;
use super::{Bend, Rope};
use crate::{Fx, Wide};

/// No particle or bend is lighter, in kg. The solver has no digits for less.
pub(crate) const LEAST_MASS: Wide = Wide::ONE.scaled(-28);
/// A segment may fall this far short of the least length by rounding, in metres.
pub(crate) const ROUNDING: Fx = Fx::from_bits(1 << 14);

/// What a rope keeps while its length changes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Spacing {
    /// The length of the segments that it was made with. New ones keep near that.
    pub inner: Fx,
    /// In kg/m.
    pub density: Wide,
}

/// How a rope is divided into segments.
#[derive(Debug, Default)]
pub(crate) struct Segmentation {
    /// `None` until it is first winched, cut, joined or tied.
    pub spacing: Option<Spacing>,
    /// How far along it each particle is. It is empty while all its segments are equal.
    pub places: Vec<Fx>,
}

reusing_clone!(Segmentation { spacing, places });

impl Rope {
    pub(crate) fn spacing(&self) -> Spacing {
        self.segmentation.spacing.unwrap_or_else(|| Spacing {
            inner: self.rest_length.over(self.segments()),
            density: Wide::from(self.props.mass) / self.rest_length.into(),
        })
    }

    /// Whether its segments may differ.
    #[inline]
    pub(crate) fn is_uneven(&self) -> bool {
        !self.segmentation.places.is_empty()
    }

    /// The particles between two segments that differ by more than rounding.
    pub(crate) fn seams(&self) -> impl Iterator<Item = u32> {
        let differ = |[a, b, c]: &[Fx; 3]| ((*c - *b) - (*b - *a)).abs() > Fx::EPSILON;
        (1..).zip(self.segmentation.places.array_windows()).filter(move |at| differ(at.1)).map(|at| at.0)
    }

    pub(super) fn check_spacing(&self) -> Checked {
        let Segmentation { spacing: Some(Spacing { inner, density }), ref places } = self.segmentation else {
            return Ok(());
        };
        let lengths = MIN_SEGMENT_LENGTH - ROUNDING..=MAX_ROPE_LENGTH;
        within("spacing", inner, lengths.clone())?;
        within("mass", density * self.rest_length, Wide::ZERO..=Wide::from(MAX_MASS).times(2))?;
        let Some((&first, &last)) = places.first().zip(places.last()) else {
            return within("spacing", self.rest_length.over(self.segments()), lengths);
        };
        let fits = (first, last, places.len()) == (Fx::ZERO, self.rest_length, self.tensions.len() + 1);
        require(fits, "spacing", "does not fit the rope")?;
        places.windows(2).try_for_each(|pair| within("spacing", pair[1] - pair[0], lengths.clone()))
    }

    /// The particle nearest to a length along the rope.
    pub(crate) fn particle_at(&self, along: Fx) -> u32 {
        match along {
            _ if along == Fx::ZERO => 0,
            _ if along == self.rest_length => self.segments(),
            _ if self.is_uneven() => {
                let (segment, share) = self.locate(along);
                segment as u32 + u32::from(share >= Fx::ONE.half())
            }
            _ => (along.times(self.segments()) / self.rest_length).round().to_int() as u32,
        }
    }

    pub(crate) fn along_particle(&self, index: u32) -> Fx {
        if !self.is_uneven() {
            return share_of(self.rest_length, index.into(), self.segments().into());
        }
        self.segmentation.places.get(index as usize).copied().unwrap_or(self.rest_length)
    }

    /// A length of rope, its mass and its count of segments, each of which is like those in a range with no seam.
    #[inline]
    pub(crate) fn sample_of(&self, segments: Range<usize>) -> (Fx, Wide, u32) {
        let Segmentation { spacing: Some(Spacing { density, .. }), ref places } = self.segmentation else {
            return (self.rest_length, self.props.mass.into(), self.segments());
        };
        let (length, count) = match places.get(segments.end) {
            Some(&end) => (end - places[segments.start], segments.len() as u32),
            None => (self.rest_length, self.segments()),
        };
        (length, (density * length).max(LEAST_MASS.times(count)), count)
    }

    /// A particle stands for half of each segment that it ends.
    pub(crate) fn particle_mass(&self, index: u32) -> Wide {
        let Some(Spacing { density, .. }) = self.segmentation.spacing else {
            let is_end = index == 0 || index == self.segments();
            return Wide::from(self.props.mass).over(self.segments()).scaled(-i32::from(is_end));
        };
        let [from, to] = [index.saturating_sub(1), (index + 1).min(self.segments())];
        (density * (self.along_particle(to) - self.along_particle(from))).scaled(-1).max(LEAST_MASS)
    }

    /// The segment that holds a length along the rope, and the share of it that lies before.
    pub(crate) fn locate(&self, along: Fx) -> (usize, Fx) {
        let (last, places) = (self.segments() as i32 - 1, &self.segmentation.places);
        if !self.is_uneven() {
            let in_segments = along.times(self.segments()) / self.rest_length;
            let segment = in_segments.to_int().min(last);
            return (segment as usize, in_segments - Fx::from_int(segment));
        }
        let segment = places[1..=last as usize].partition_point(|&place| place <= along);
        (segment, (along - places[segment]) / (places[segment + 1] - places[segment]))
    }

    /// How near a sliding attachment comes to an end or to another attachment.
    pub(crate) fn slide_margin(&self) -> Fx {
        self.props.radius.max(MIN_SEGMENT_LENGTH).min(self.rest_length.over(4))
    }

    pub(crate) fn within_slide_range(&self, along: Fx) -> Fx {
        along.clamp(self.slide_margin(), self.rest_length - self.slide_margin())
    }

    /// For an attachment that slides along it, and whose target is a place on it too.
    pub(crate) fn check_noose(&self, field: &'static str, [a, b]: [Fx; 2]) -> Checked {
        require((a - b).abs() >= self.slide_margin(), field, "would tie a place on the rope to itself")
    }

    /// Where a new particle at a place falls: on an old one, if it would else leave too short a segment.
    pub(crate) fn snapped(&self, along: Fx) -> Fx {
        let particle = self.along_particle(self.particle_at(along));
        if (along - particle).abs() < MIN_SEGMENT_LENGTH { particle } else { along }
    }

    /// Its particles' places, to be changed.
    pub(crate) fn places_mut(&mut self) -> &mut Vec<Fx> {
        self.segmentation.spacing = Some(self.spacing());
        let (length, count, places) = (self.rest_length, self.segments(), &mut self.segmentation.places);
        if places.is_empty() {
            places.extend((0..=count).map(|index| share_of(length, index.into(), count.into())));
        }
        places
    }

    /// Takes its length from its last particle's place, and the mass that follows from that.
    pub(crate) fn fit_length(&mut self) {
        self.rest_length = self.along_particle(self.segments());
        self.props.mass = (self.spacing().density * self.rest_length).to_fx().clamp(MIN_MASS, MAX_MASS);
    }

    /// Turns an inner particle into a bend, which leaves the centre line as it is.
    pub(crate) fn take_particle(&mut self, index: u32) {
        let at = index as usize;
        let along = self.places_mut().remove(at);
        let (position, velocity) = (self.positions.remove(at), self.velocities.remove(at));
        let pull = self.tensions.remove(at);
        if let Err(at) = self.bends.binary_search_by_key(&along, |bend| bend.along) {
            self.bends.insert(at, Bend { along, position, velocity, slide: Fx::ZERO, pull });
        }
        if at < self.cache.forces.len() {
            self.cache.forces.remove(at);
        }
    }

    /// Splits the segment that holds a place, with a particle on the centre line.
    pub(crate) fn add_particle(&mut self, along: Fx) {
        let (vertex, at) = (self.vertex_at(along), self.locate(along).0 + 1);
        self.places_mut().insert(at, along);
        self.positions.insert(at, vertex.position);
        self.velocities.insert(at, vertex.velocity);
        self.tensions.insert(at, self.tensions[at - 1]);
        if let Some(&force) = self.cache.forces.get(at - 1) {
            self.cache.forces.insert(at, force);
        }
    }
}
