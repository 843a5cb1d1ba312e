//! Sine, cosine and arctangent, where `cordic` alone goes wrong too.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use proptest::prelude::*;
use tautline::{Fx, fx};

use super::{STEP, scalar};

/// A large angle has more digits than a float, so its whole part and its fraction go in apart.
fn reference(angle: Fx) -> (f64, f64) {
    let (whole_sin, whole_cos) = f64::from(angle.to_int()).sin_cos();
    let (sin, cos) = (angle - Fx::from_int(angle.to_int())).to_f64().sin_cos();
    (whole_sin * cos + whole_cos * sin, whole_cos * cos - whole_sin * sin)
}

fn angle() -> impl Strategy<Value = Fx> {
    let by_a_quarter_turn = (-9..9, -3..3_i64)
        .prop_map(|(turns, steps)| Fx::FRAC_PI_2 * Fx::from_int(turns) + Fx::from_bits(steps));
    prop_oneof![3 => scalar(), 1 => by_a_quarter_turn]
}

proptest! {
    #![proptest_config(crate::property::cases(4_000))]

    #[test]
    fn sine_and_cosine_are_within_a_step(angle in angle()) {
        let ((sin, cos), wanted) = (angle.sin_cos(), reference(angle));
        prop_assert!((sin.to_f64() - wanted.0).abs() <= STEP, "{sin} against {}", wanted.0);
        prop_assert!((cos.to_f64() - wanted.1).abs() <= STEP, "{cos} against {}", wanted.1);
        prop_assert!(sin.abs() <= Fx::ONE && cos.abs() <= Fx::ONE);
        let (sin, cos) = angle.abs().sin_cos();
        prop_assert_eq!((-angle.abs()).sin_cos(), (-sin, cos));
    }

    #[test]
    fn the_arctangent_is_within_a_step(y in scalar(), x in scalar()) {
        let (found, wanted) = (y.atan2(x), y.to_f64().atan2(x.to_f64()));
        prop_assert!((found.to_f64() - wanted).abs() <= STEP, "{found} against {wanted}");
        prop_assert!(found.abs() <= Fx::PI);
    }
}

#[test]
fn the_axes_are_exact() {
    assert_eq!(Fx::ZERO.sin_cos(), (Fx::ZERO, Fx::ONE));
    assert_eq!(Fx::FRAC_PI_2.sin_cos().0, Fx::ONE);
    assert_eq!(Fx::PI.sin_cos().1, -Fx::ONE);
    assert_eq!(Fx::ZERO.atan2(Fx::ZERO), Fx::ZERO);
    for size in [Fx::EPSILON, fx!(1), Fx::MAX] {
        assert_eq!([Fx::ZERO.atan2(size), Fx::ZERO.atan2(-size)], [Fx::ZERO, Fx::PI]);
        assert_eq!([size.atan2(Fx::ZERO), (-size).atan2(Fx::ZERO)], [Fx::FRAC_PI_2, -Fx::FRAC_PI_2]);
    }
    assert_eq!(fx!(1e6).atan2(Fx::EPSILON), Fx::FRAC_PI_2);
}

#[test]
fn the_constants_are_the_nearest_values() {
    assert_eq!([PI, TAU, FRAC_PI_2].map(Fx::try_from), [Fx::PI, Fx::TAU, Fx::FRAC_PI_2].map(Ok));
}
