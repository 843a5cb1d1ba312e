//! Sine, cosine and arctangent. `cordic` is slow and sound only on a small domain, so arguments are
//! reduced first, and the work is done with 60 fractional bits. Joints need an arctangent in every substep, so that
//! comes from a table and three terms of its series.

use fixed::types::{I4F60, I64F64};

use super::{Fx, raw};

/// Fractional bits that the working format has beyond an [`Fx`].
const EXTRA_BITS: u32 = 28;

fn rounded(value: I4F60) -> Fx {
    Fx::from_bits(raw::round_shift(i128::from(value.to_bits()), EXTRA_BITS) as i64)
}

/// The arctangents of the 64ths, with 60 fractional bits, by Euler's series.
const ARCTANGENTS: [i64; 65] = {
    let (mut table, mut at) = ([0; 65], 0);
    while at < table.len() {
        let (square, mut count) = ((at * at) as i128, 1);
        let (mut term, mut sum) = (((64 * at as i128) << 80) / (4096 + square), 0);
        while term > 0 {
            sum += term;
            term = term * 2 * count * square / ((2 * count + 1) * (4096 + square));
            count += 1;
        }
        table[at] = (sum >> 20) as i64;
        at += 1;
    }
    table
};

/// The arctangent of `rise / run`, which is at most one, to about 2⁻³⁶.
#[inline]
fn arctangent(rise: u64, run: u64) -> I4F60 {
    let Some(power) = run.checked_ilog2() else { return I4F60::ZERO };
    let [rise, run] = [rise, run].map(|side| ((side << (63 - power)) >> 9) as i64);
    let nearest = (rise + (run >> 7)) / (run >> 6);
    // The tangent of what is left of the angle, with 40 fractional bits. It is within 1/128.
    let rest = ((64 * rise - nearest * run) << 8) / ((64 * run + nearest * rise) >> 32);
    let square = (rest >> 4).pow(2) >> 32;
    let share = square / 3 - (square.pow(2) >> 40) / 5;
    I4F60::from_bits(ARCTANGENTS[nearest as usize] + (rest << 20) - ((rest * share) >> 20))
}

impl Fx {
    /// The sine and cosine of an angle in radians, each within one step.
    pub fn sin_cos(self) -> (Self, Self) {
        let turn = I64F64::TAU.to_bits();
        let within_turn = i128::from(self.to_bits()).abs().wrapping_shl(32) % turn;
        let (sin, cos) = cordic::sin_cos(I4F60::from_bits((within_turn >> 4) as i64));
        (if self < Self::ZERO { -rounded(sin) } else { rounded(sin) }, rounded(cos))
    }

    /// The angle of the point (`x`, `self`), in -π..=π and within one step. The origin gives zero.
    #[must_use]
    pub fn atan2(self, x: Self) -> Self {
        let (rise, run) = (self.to_bits().unsigned_abs(), x.to_bits().unsigned_abs());
        let mut angle = arctangent(rise.min(run), rise.max(run));
        if rise > run {
            angle = I4F60::FRAC_PI_2 - angle;
        }
        if x < Self::ZERO {
            angle = I4F60::PI - angle;
        }
        if self < Self::ZERO { -rounded(angle) } else { rounded(angle) }
    }
}
