//! Rounding and saturation on raw bits, shared by every number type.

use super::limbs;

/// The exact product of two raw values. It cannot overflow, so a debug build is spared the check.
#[inline(always)]
pub const fn product(a: i64, b: i64) -> i128 {
    if cfg!(target_arch = "wasm32") { limbs::product(a, b) } else { (a as i128).wrapping_mul(b as i128) }
}

/// The top word of an unsigned product.
#[inline(always)]
pub const fn high(a: u64, b: u64) -> u64 {
    if cfg!(target_arch = "wasm32") {
        return limbs::high(a, b);
    }
    ((a as u128).wrapping_mul(b as u128) >> 64) as u64
}

/// Marks a branch as rare. A branch that is never taken costs less than a conditional move.
#[cold]
#[inline(always)]
pub const fn rarely() {}

/// What to add before a shift so that it rounds to nearest, with ties away from zero.
#[inline(always)]
const fn half(value: i128, shift: u32) -> i128 {
    (1 << (shift - 1)) + (value >> 127)
}

/// `value / 2^shift`, to nearest with ties away from zero. `shift` is in 1..=126.
#[inline(always)]
pub const fn round_shift(value: i128, shift: u32) -> i128 {
    wide_add(value, half(value, shift)) >> shift
}

/// The same held to the range of an `i64`. `shift` is in 1..=62.
#[inline(always)]
pub const fn round_narrow(value: i128, shift: u32) -> i64 {
    let sign = (value >> 127) as i64;
    // A sum that wraps is far out of range, and is caught with all the others that are.
    let sum = value.wrapping_add(((1 << (shift - 1)) + sign) as u64 as i128);
    let high = (sum >> 64) as i64;
    if high << (64 - shift) >> (64 - shift) == high { (sum >> shift) as i64 } else { limit(sign < 0) }
}

/// `value * 2^exponent` for an exponent of either sign, rounded and saturated.
#[inline]
pub const fn scale(value: i128, exponent: i32) -> i128 {
    let shift = exponent.unsigned_abs();
    if exponent >= 0 && shift < 32 {
        mul_whole(value, 1 << shift)
    } else if exponent < 0 && shift < 64 {
        wide_add(value, ((1u64 << (shift - 1)) - (value < 0) as u64) as i128) >> (shift % 64)
    } else if shift > 126 {
        rarely();
        if exponent < 0 || value == 0 { 0 } else { wide_limit(value < 0) }
    } else if exponent < 0 {
        round_shift(value, shift)
    } else if value << shift >> shift == value {
        value << shift
    } else {
        wide_limit(value < 0)
    }
}

/// `value` held to the range of an `i64`.
#[inline(always)]
pub const fn narrow(value: i128) -> i64 {
    if value as i64 as i128 == value { value as i64 } else { limit(value < 0) }
}

/// Cold itself, since a call of [`rarely`] within it would be lost on an incremental build.
#[cold]
#[inline(always)]
const fn limit(negative: bool) -> i64 {
    if negative { -i64::MAX } else { i64::MAX }
}

#[cold]
#[inline(always)]
const fn wide_limit(negative: bool) -> i128 {
    if negative { -i128::MAX } else { i128::MAX }
}

/// Saturated sums and differences. One that overflows has the opposite sign to the true result.
macro_rules! saturated {
    ($($name:ident: $type:ty, $operation:ident, $limit:ident;)+) => {$(
        #[inline(always)]
        pub const fn $name(a: $type, b: $type) -> $type {
            match a.$operation(b) {
                (result, false) => result,
                (wrapped, true) => $limit(wrapped >= 0),
            }
        }
    )+};
}

saturated! {
    add: i64, overflowing_add, limit;
    sub: i64, overflowing_sub, limit;
    wide_add: i128, overflowing_add, wide_limit;
    wide_sub: i128, overflowing_sub, wide_limit;
}

/// `a * b`, saturated.
#[inline(always)]
pub const fn times(a: i64, b: i64) -> i64 {
    match a.checked_mul(b) {
        Some(product) => product,
        None => limit((a ^ b) < 0),
    }
}

/// A signed value from its magnitude, saturated.
#[inline(always)]
pub const fn with_sign(magnitude: u128, negative: bool) -> i128 {
    match magnitude as i128 {
        ..0 => wide_limit(negative),
        held if negative => -held,
        held => held,
    }
}

/// `a * b / 2^shift` through a 192-bit product, rounded and saturated. `shift` is in 1..=62.
#[inline(always)]
pub const fn mul_shift(a: i128, b: i64, shift: u32) -> i128 {
    let (top, low) = ((a >> 64) as i64, a as i64 & ((1 << shift) - 1));
    let fraction = product(low, b) + ((1 << (shift - 1)) + ((top ^ b) >> 63)) as i128;
    // Testing the shifted value itself would have the compiler multiply all 128 bits of it.
    if top << (64 - shift) >> (64 - shift) == top {
        return product((a >> shift) as i64, b) + (fraction >> shift);
    }
    huge_product(a >> shift, b, fraction >> shift)
}

/// `a * b`, saturated.
#[inline(always)]
pub const fn mul_whole(a: i128, b: u32) -> i128 {
    let high = (a >> 64) as i64;
    if high as i32 as i64 == high { a.wrapping_mul(b as i128) } else { huge_product(a, b as i64, 0) }
}

#[cold]
#[inline(never)]
const fn huge_product(a: i128, b: i64, plus: i128) -> i128 {
    match a.checked_mul(b as i128) {
        Some(whole) => wide_add(whole, plus),
        None => wide_limit((a < 0) != (b < 0)),
    }
}

/// `numerator / denominator`, towards zero. The unsigned division is much the shorter routine.
#[inline(always)]
pub const fn truncated(numerator: i128, denominator: u64) -> i128 {
    let magnitude = (numerator.unsigned_abs() / denominator as u128) as i128;
    if numerator < 0 { magnitude.wrapping_neg() } else { magnitude }
}

/// `numerator / denominator`, to nearest. Division by zero saturates, and zero over zero is zero.
#[inline]
pub const fn divide(numerator: i128, denominator: i128) -> i128 {
    let (top, bottom) = (numerator.unsigned_abs(), denominator.unsigned_abs());
    let magnitude = match (top + bottom / 2).checked_div(bottom) {
        Some(quotient) => quotient,
        None if top == 0 => 0,
        None => u128::MAX,
    };
    with_sign(magnitude, (numerator < 0) != (denominator < 0))
}
