//! Where a rope's particles are along it, and what they weigh.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, within};
use tautline_base::limits::{MAX_MASS, MAX_ROPE_LENGTH, MIN_MASS, MIN_SEGMENT_LENGTH};

use super::Rope;
use super::path::share_of;
use crate::{Fx, Wide};

/// No particle or bend is lighter, in kg. The solver has no digits for less.
pub(crate) const LEAST_MASS: Wide = Wide::ONE.scaled(-28);
/// A segment may fall this far short of the least length by rounding, in metres.
pub(crate) const ROUNDING: Fx = Fx::from_bits(1 << 14);

/// The segments of a rope that has been winched or cut: all are equal but the first and the last.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Spacing {
    pub first: Fx,
    pub inner: Fx,
    /// In kg/m. It stays exact while the length changes.
    pub density: Wide,
}

impl Rope {
    /// Its spacing, even if all its segments are still equal.
    pub(crate) fn spacing(&self) -> Spacing {
        self.spacing.unwrap_or_else(|| {
            let inner = self.rest_length.over(self.segments());
            Spacing { first: inner, inner, density: Wide::from(self.props.mass) / self.rest_length.into() }
        })
    }

    pub(super) fn check_spacing(&self) -> Checked {
        let Some(Spacing { first, inner, density }) = self.spacing else { return Ok(()) };
        let lengths = MIN_SEGMENT_LENGTH - ROUNDING..=MAX_ROPE_LENGTH;
        within("spacing", first, lengths.clone())?;
        within("spacing", inner, lengths.clone())?;
        within("spacing", self.rest_length - self.along_particle(self.segments() - 1), lengths)?;
        within("mass", density * self.rest_length, Wide::ZERO..=Wide::from(MAX_MASS).times(2))
    }

    /// The particle nearest to a length along the rope.
    pub(crate) fn particle_at(&self, along: Fx) -> u32 {
        if self.spacing.is_none() {
            return match along {
                _ if along == Fx::ZERO => 0,
                _ if along == self.rest_length => self.segments(),
                _ => (along.times(self.segments()) / self.rest_length).round().to_int() as u32,
            };
        }
        let (segment, share) = self.locate(along);
        segment as u32 + u32::from(share >= Fx::ONE.half())
    }

    pub(crate) fn along_particle(&self, index: u32) -> Fx {
        match self.spacing {
            None => share_of(self.rest_length, index.into(), self.segments().into()),
            Some(_) if index == 0 => Fx::ZERO,
            Some(_) if index >= self.segments() => self.rest_length,
            Some(Spacing { first, inner, .. }) => first + inner.times(index - 1),
        }
    }

    /// The mass of one segment of an evenly spaced rope, which is that of an inner particle.
    pub(crate) fn segment_mass(&self) -> Wide {
        Wide::from(self.props.mass).over(self.segments())
    }

    /// A particle stands for half of each segment that it ends.
    pub(crate) fn particle_mass(&self, index: u32) -> Wide {
        let Some(Spacing { density, .. }) = self.spacing else {
            return self.segment_mass().scaled(if index == 0 || index == self.segments() { -1 } else { 0 });
        };
        let length = self.along_particle(index + 1) - self.along_particle(index.saturating_sub(1));
        (density * length.half()).max(LEAST_MASS)
    }

    /// The segment that holds a length along the rope, and the share of it that lies before.
    pub(crate) fn locate(&self, along: Fx) -> (usize, Fx) {
        let last = self.segments() as i32 - 1;
        let Some(Spacing { first, inner, .. }) = self.spacing else {
            let in_segments = along.times(self.segments()) / self.rest_length;
            let segment = in_segments.to_int().min(last);
            return (segment as usize, in_segments - Fx::from_int(segment));
        };
        let beyond_first = (along - first).to_bits().div_euclid(inner.to_bits());
        let segment = (beyond_first + 1).clamp(0, last.into()) as u32;
        let (from, to) = (self.along_particle(segment), self.along_particle(segment + 1));
        (segment as usize, (along - from) / (to - from))
    }

    /// How near a sliding attachment comes to an end or to another attachment.
    pub(crate) fn slide_margin(&self) -> Fx {
        self.props.radius.max(MIN_SEGMENT_LENGTH).min(self.rest_length.over(4))
    }

    pub(crate) fn within_slide_range(&self, along: Fx) -> Fx {
        along.clamp(self.slide_margin(), self.rest_length - self.slide_margin())
    }

    /// Sets the length and the spacing, and the mass that follows from them.
    pub(crate) fn respace(&mut self, rest_length: Fx, spacing: Spacing) {
        let first = if self.segments() == 1 { rest_length } else { spacing.first };
        (self.rest_length, self.spacing) = (rest_length, Some(Spacing { first, ..spacing }));
        self.props.mass = (spacing.density * rest_length).to_fx().clamp(MIN_MASS, MAX_MASS);
    }
}
