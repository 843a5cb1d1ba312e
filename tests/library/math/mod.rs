//! The number types against exact integer and high-precision references.

mod conversions;
mod rotations;
mod scalars;
mod trig;
mod vectors;

use num_bigint::BigInt;
use proptest::prelude::*;
use tautline::{Fx, Vec3, Wide};

const ONE: i64 = 1 << 32;
const EDGES: [i64; 8] = [0, 1, 3, ONE / 2, ONE - 1, ONE, 1 << 62, i64::MAX];
/// The size of one step of an [`Fx`].
const STEP: f64 = 1.0 / ONE as f64;

/// Values of every magnitude, with many edge values and many whose products are ties.
fn scalar() -> impl Strategy<Value = Fx> {
    let edges: Vec<_> = EDGES.into_iter().flat_map(|bits| [bits, -bits]).chain([i64::MIN]).collect();
    let bits = prop_oneof![
        6 => (any::<i64>(), 0..64).prop_map(|(bits, shift)| bits >> shift),
        2 => (-9..=9_i64, 0..60).prop_map(|(bits, shift)| bits << shift),
        1 => proptest::sample::select(edges),
    ];
    bits.prop_map(Fx::from_bits)
}

fn wide_scalar() -> impl Strategy<Value = Wide> {
    let bits = prop_oneof![
        6 => (any::<i128>(), 0..128).prop_map(|(bits, shift)| bits >> shift),
        2 => (-9..=9_i128, 0..124).prop_map(|(bits, shift)| bits << shift),
        1 => proptest::sample::select(vec![0, 1, -1, 1 << 64, i128::MAX, -i128::MAX, i128::MIN]),
    ];
    bits.prop_map(Wide::from_bits)
}

/// Vectors whose components are of unrelated sizes, or all of one size.
fn vector() -> impl Strategy<Value = Vec3> {
    let alike =
        (any::<[i64; 3]>(), 0..64).prop_map(|(parts, shift)| parts.map(|bits| Fx::from_bits(bits >> shift)));
    prop_oneof![[scalar(), scalar(), scalar()], alike].prop_map(Vec3::from)
}

fn big(value: Fx) -> BigInt {
    value.to_bits().into()
}

fn magnitude(value: &BigInt) -> BigInt {
    value.magnitude().clone().into()
}

/// A quotient to nearest, with ties away from zero.
fn nearest(numerator: BigInt, denominator: impl Into<BigInt>) -> BigInt {
    let denominator = denominator.into();
    let (towards_zero, rest) = (&numerator / &denominator, &numerator % &denominator);
    towards_zero + rest * 2 / denominator
}

fn nearest_root(square: BigInt) -> BigInt {
    (BigInt::sqrt(&(square << 2)) + 1) / 2
}

/// Raw bits as a number, saturated.
fn held(bits: BigInt) -> Fx {
    i64::try_from(&bits).map_or(if bits > BigInt::ZERO { Fx::MAX } else { -Fx::MAX }, Fx::from_bits)
}
