//! Arithmetic on `Fx` and `Wide`.

use num_bigint::BigInt;
use proptest::prelude::*;
use tautline::{Fx, Wide, fx, wide};

use super::{ONE, big, held, magnitude, nearest, nearest_root, scalar, wide_scalar};

fn wide_big(value: Wide) -> BigInt {
    value.to_bits().into()
}

/// Whether a value is within `slack` steps of raw bits, once both are held to ±`Wide::MAX`.
fn within(found: Wide, bits: BigInt, slack: impl Into<BigInt>) -> bool {
    let hold = |bits: BigInt| bits.clamp((-i128::MAX).into(), i128::MAX.into());
    magnitude(&(hold(wide_big(found)) - hold(bits))) <= slack.into()
}

proptest! {
    #![proptest_config(crate::property::cases(4_000))]

    #[test]
    fn sums_are_exact_or_saturate(a in scalar(), b in scalar()) {
        prop_assert_eq!(a + b, held(big(a) + big(b)));
        prop_assert_eq!(a - b, held(big(a) - big(b)));
        prop_assert_eq!(-a, held(-big(a)));
        prop_assert_eq!(a.abs(), held(magnitude(&big(a))));
        prop_assert_eq!([a, b].into_iter().sum::<Fx>(), a + b);
    }

    #[test]
    fn products_and_quotients_round_to_nearest(a in scalar(), b in scalar()) {
        prop_assert_eq!(a * b, held(nearest(big(a) * big(b), ONE)));
        if b != Fx::ZERO {
            prop_assert_eq!(a / b, held(nearest(big(a) * ONE, big(b))));
            prop_assert_eq!(Fx::from_ratio(a.to_bits(), b.to_bits()), a / b);
        }
    }

    #[test]
    fn assigning_operators_match_the_plain_ones(a in scalar(), b in scalar()) {
        let mut results = [a; 4];
        results[0] += b;
        results[1] -= b;
        results[2] *= b;
        results[3] /= b;
        prop_assert_eq!(results, [a + b, a - b, a * b, a / b]);
    }

    #[test]
    fn roots_and_whole_numbers_are_the_nearest(a in scalar()) {
        prop_assert_eq!(a.sqrt(), held(nearest_root(big(a.max(Fx::ZERO)) * ONE)));
        prop_assert_eq!(a.round(), held(nearest(big(a), ONE) * ONE));
        prop_assert_eq!(i64::from(a.to_int()), a.to_bits().div_euclid(ONE));
    }

    #[test]
    fn wide_sums_and_products_are_the_nearest(a in wide_scalar(), b in wide_scalar(), c in scalar()) {
        prop_assert!(within(a + b, wide_big(a) + wide_big(b), 0));
        prop_assert!(within(a - b, wide_big(a) - wide_big(b), 0));
        prop_assert!(within(-a, -wide_big(a), 0));
        prop_assert!(within(a.abs(), magnitude(&wide_big(a)), 0));
        prop_assert!(within(a * b, nearest(wide_big(a) * wide_big(b), 1_i128 << 64), 0));
        prop_assert!(within(a * c, nearest(wide_big(a) * big(c), ONE), 0));
        prop_assert_eq!(a.to_fx(), held(nearest(wide_big(a), ONE)));
        prop_assert_eq!(Wide::from(c).to_fx(), c);
    }

    #[test]
    fn wide_quotients_and_roots_keep_61_bits(a in wide_scalar(), b in wide_scalar()) {
        let root = nearest_root(wide_big(a.max(Wide::ZERO)) << 64);
        prop_assert!(within(a.sqrt(), root.clone(), (root >> 61) + 1));
        if b != Wide::ZERO {
            let quotient = nearest(wide_big(a) << 64, wide_big(b));
            let slack = (magnitude(&quotient).min(i128::MAX.into()) >> 61) + 1;
            prop_assert!(within(a / b, quotient, slack));
            prop_assert_eq!(-a.abs() / b, -(a.abs() / b));
        }
    }
}

#[test]
fn ties_go_away_from_zero() {
    for sign in [Fx::ONE, -Fx::ONE] {
        assert_eq!(sign * Fx::EPSILON * fx!(0.5), sign * Fx::EPSILON);
        assert_eq!(sign * Fx::from_bits(5) / fx!(2), sign * Fx::from_bits(3));
        assert_eq!((sign * fx!(2.5)).round(), sign * fx!(3));
        assert_eq!(Wide::from_bits(1) * (sign * fx!(0.5)), Wide::from_bits(1) * sign);
    }
}

#[test]
fn division_by_zero_saturates() {
    assert_eq!([fx!(3), fx!(-3), fx!(0)].map(|top| top / Fx::ZERO), [Fx::MAX, -Fx::MAX, Fx::ZERO]);
    assert_eq!(
        [wide!(3), wide!(-3), wide!(0)].map(|top| top / Wide::ZERO),
        [Wide::MAX, -Wide::MAX, Wide::ZERO]
    );
}

#[test]
fn roots_end_for_negative_and_huge_values() {
    assert_eq!(fx!(-4).sqrt(), Fx::ZERO);
    assert_eq!(fx!(1_073_741_824).sqrt(), fx!(32_768));
    assert_eq!(wide!(4e18).sqrt(), wide!(2e9));
}
