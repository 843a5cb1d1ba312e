//! Block scaling: a rig's masses share one power of two. So do its stiffnesses, since the unknowns are velocities.

use tautline_base::math::raw::{narrow, product, scale};

use super::cholesky::SPEED_BITS;
use crate::Wide;

/// The lightest node counts at least 2^this units, which is far above the rounding of the elimination.
const LEAST_MASS_BITS: i32 = 16;
/// The unit leaves room for a row of 2^this times the heaviest node, and for as many times the least compliant row,
/// which a long lever makes stiffer.
const HEADROOM: i32 = 10;

#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Unit {
    /// It is 2 to the power of this in the bits of a [`Wide`].
    pub(super) power: i32,
    /// No row is stiffer than 2 to the power of this many.
    most: i32,
}

impl Unit {
    /// For a rig with these masses and compliances, and no more than so many springs on any unknown.
    #[inline]
    pub(super) fn new(masses: impl Iterator<Item = Wide>, least_compliance: Wide, springs: u32) -> Self {
        let bits = masses.map(|mass| mass.to_bits().max(1).ilog2() as i32);
        let (least, greatest) =
            bits.fold((i32::MAX / 2, 0), |(least, greatest), bits| (bits.min(least), bits.max(greatest)));
        let most = 58 - springs.max(4).ilog2() as i32;
        let holding = |bits: i32| bits + HEADROOM - most;
        let finest = holding(least_compliance.to_bits().leading_zeros() as i32);
        Self { power: finest.min(least - LEAST_MASS_BITS).max(holding(greatest)), most }
    }

    /// A node that is lighter still than the range allows is made heavier.
    #[inline(always)]
    pub(super) fn count(self, mass: Wide) -> i64 {
        narrow(scale(mass.to_bits(), -self.power)).max(1 << (LEAST_MASS_BITS - 4))
    }

    /// The greatest stiffness, as a power of two, of a spring whose parts have these bits.
    #[inline(always)]
    fn most_for(self, bits: u64) -> i32 {
        self.most - 2 * ((bits >> 1 | 1 << 31).ilog2() as i32 - 31)
    }

    /// A stiffness that is given as a mass, for a spring whose parts have these bits.
    #[inline(always)]
    pub fn hardness(self, mass: Wide, bits: u64) -> i64 {
        let (mass, most) = (mass.to_bits().max(0), 1 << self.most_for(bits).max(0));
        if self.power >= 0 {
            (mass >> (self.power & 127)).min(most.into()) as i64
        } else {
            narrow(scale(mass, -self.power)).min(most)
        }
    }

    /// The impulse of a spring that falls short by a speed with [`SPEED_BITS`].
    #[inline(always)]
    pub(super) fn impulse(self, stiffness: i64, shortfall: i64) -> Wide {
        let (bits, shift) = (product(stiffness, shortfall), SPEED_BITS as i32 - self.power);
        Wide::from_bits(if (0..64).contains(&shift) { bits >> (shift & 63) } else { scale(bits, -shift) })
    }

    /// One over a compliance, to nine digits, for a row whose parts have these bits.
    #[inline(always)]
    pub fn stiffness(self, compliance: Wide, bits: u64) -> i64 {
        let most = self.most_for(bits);
        let compliance = compliance.to_bits() as u128 | 1;
        let zeros = compliance.leading_zeros();
        let (digits, shift) =
            (((1 << 63) / (compliance << zeros >> 96) as u64) as i64, zeros as i32 - 31 - self.power);
        match shift {
            _ if shift + 32 > most => 1 << most.max(0),
            0.. => digits << shift,
            _ => digits >> (-shift).min(63),
        }
    }
}
