//! Rounding and saturation on raw bits, shared by every number type.

/// The exact product of two raw values.
#[inline(always)]
pub(crate) const fn product(a: i64, b: i64) -> i128 {
    a as i128 * b as i128
}

/// `value / 2^shift`, to nearest with ties away from zero. `shift` is in 1..=126.
#[inline(always)]
pub(crate) const fn round_shift(value: i128, shift: u32) -> i128 {
    let half = (1 << (shift - 1)) - (value < 0) as i128;
    value.saturating_add(half) >> shift
}

/// `value * 2^exponent` for an exponent of either sign, rounded and saturated.
#[inline]
pub(crate) const fn scale(value: i128, exponent: i32) -> i128 {
    let shift = exponent.unsigned_abs();
    if value == 0 || exponent < -126 {
        0
    } else if exponent < 0 {
        round_shift(value, shift)
    } else if shift < value.unsigned_abs().leading_zeros() {
        value << shift
    } else {
        with_sign(u128::MAX, value < 0)
    }
}

/// `value` held to the range of an `i64`.
#[inline(always)]
pub(crate) const fn narrow(value: i128) -> i64 {
    if value as i64 as i128 == value { value as i64 } else { limit(value < 0) }
}

#[cold]
#[inline(never)]
const fn limit(negative: bool) -> i64 {
    if negative { -i64::MAX } else { i64::MAX }
}

/// `a + b`, saturated. A branch that is never taken costs less than a conditional move.
#[inline(always)]
pub(crate) const fn add(a: i64, b: i64) -> i64 {
    match a.checked_add(b) {
        Some(sum) => sum,
        None => limit(a < 0),
    }
}

/// `a - b`, saturated.
#[inline(always)]
pub(crate) const fn sub(a: i64, b: i64) -> i64 {
    match a.checked_sub(b) {
        Some(difference) => difference,
        None => limit(a < 0),
    }
}

/// A signed value from its magnitude, saturated.
#[inline(always)]
pub(crate) const fn with_sign(magnitude: u128, negative: bool) -> i128 {
    let held = if magnitude > i128::MAX as u128 { i128::MAX } else { magnitude as i128 };
    if negative { -held } else { held }
}

/// `a * b / 2^shift` through a 192-bit product, rounded and saturated. `shift` is in 1..=64.
#[inline(always)]
pub(crate) const fn mul_shift(a: i128, b: i64, shift: u32) -> i128 {
    let (x, y) = (a.unsigned_abs(), b.unsigned_abs() as u128);
    let low = (x as u64 as u128 * y + (1 << (shift - 1))) >> shift;
    let high = (x >> 64) * y;
    let magnitude = if shift < 64 && high >> (63 + shift) != 0 {
        u128::MAX
    } else {
        (high << (64 - shift)).saturating_add(low)
    };
    with_sign(magnitude, (a < 0) != (b < 0))
}

/// `numerator / denominator`, to nearest. Division by zero saturates, and zero over zero is zero.
#[inline]
pub(crate) const fn divide(numerator: i128, denominator: i128) -> i128 {
    let (top, bottom) = (numerator.unsigned_abs(), denominator.unsigned_abs());
    let magnitude = match (top + bottom / 2).checked_div(bottom) {
        Some(quotient) => quotient,
        None if top == 0 => 0,
        None => u128::MAX,
    };
    with_sign(magnitude, (numerator < 0) != (denominator < 0))
}

/// The square root, to nearest. It has half the fractional bits of `value`.
#[inline]
pub(crate) const fn root(value: u128) -> u128 {
    let floor = value.isqrt();
    floor + (value - floor * floor > floor) as u128
}
