//! Literals, text, floats, `glam` and `mint`.

use num_bigint::BigInt;
use proptest::prelude::*;
use tautline::NumberError::{Malformed, NotFinite, OutOfRange};
use tautline::{Fx, Mat3, NumberError, Quat, Vec3, Wide, fx, vec3, wide};

use super::{ONE, magnitude, nearest, scalar, wide_scalar};

/// Whether raw bits of some width are the nearest to a fraction, or are rightly out of range.
fn is_nearest(found: Result<i128, NumberError>, top: BigInt, bottom: BigInt, width: u32) -> bool {
    let top = top << (width / 2);
    match found {
        Ok(bits) => magnitude(&(&bottom * bits - top)) * 2 <= bottom,
        Err(error) => {
            error == OutOfRange && magnitude(&nearest(top, bottom)) >= BigInt::from(1) << (width - 1)
        }
    }
}

fn fraction(digits: impl Into<BigInt>, base: u32, exponent: i32) -> (BigInt, BigInt) {
    let power = |exponent: i32| BigInt::from(base).pow(exponent.max(0) as u32);
    (digits.into() * power(exponent), power(-exponent))
}

proptest! {
    #![proptest_config(crate::property::cases(2_000))]

    #[test]
    fn decimals_parse_to_the_nearest_value(digits in wide_scalar(), point in 0..40_usize, exponent in -30..30_i32) {
        let padded = format!("{:040}", digits.to_bits().unsigned_abs());
        let (whole, part) = padded.split_at(40 - point);
        let text = format!("{}{whole}.{part}0e{exponent}", if digits < Wide::ZERO { "-" } else { "" });
        let (top, bottom) = fraction(digits.to_bits(), 10, exponent - point as i32);
        prop_assert!(is_nearest(text.parse().map(|found: Fx| found.to_bits().into()), top.clone(), bottom.clone(), 64));
        prop_assert!(is_nearest(text.parse().map(Wide::to_bits), top, bottom, 128));
    }

    #[test]
    fn printed_values_parse_back(narrow in scalar(), wide in wide_scalar()) {
        prop_assert_eq!(narrow.to_string().parse(), Ok(narrow));
        prop_assert_eq!(wide.to_string().parse(), Ok(wide));
    }

    #[test]
    fn any_text_parses_as_a_float_would_or_is_refused(text in "[-+0-9.eE_ x]{0,9}") {
        if let (Ok(found), Ok(wanted)) = (text.parse::<Fx>(), text.parse::<f64>()) {
            prop_assert!((found.to_f64() - wanted).abs() < 1e-6);
        } else if let Ok(wanted) = text.parse::<f64>() {
            prop_assert!(wanted.abs() >= 2e9, "{wanted} is refused");
        }
    }

    #[test]
    fn floats_convert_to_the_nearest_value(digits in -(1_i64 << 53)..1 << 53, exponent in -130..30_i32) {
        let (float, (top, bottom)) = (digits as f64 * 2_f64.powi(exponent), fraction(digits, 2, exponent));
        prop_assert!(is_nearest(Fx::try_from(float).map(|found| found.to_bits().into()), top.clone(), bottom.clone(), 64));
        prop_assert!(is_nearest(Wide::try_from(float).map(Wide::to_bits), top, bottom, 128));
        prop_assert_eq!(Fx::try_from(float as f32), Fx::try_from(f64::from(float as f32)));
        if let Ok(found) = Fx::try_from(float.abs()) {
            prop_assert_eq!(Fx::try_from(-float.abs()), Ok(-found));
        }
    }

    #[test]
    fn values_convert_to_the_nearest_float(narrow in scalar(), wide in wide_scalar()) {
        prop_assert_eq!(narrow.to_f64(), narrow.to_bits() as f64 / ONE as f64);
        prop_assert_eq!(narrow.to_f32(), narrow.to_bits() as f32 / ONE as f32);
        prop_assert_eq!(wide.to_f64(), wide.to_bits() as f64 / 2_f64.powi(64));
        prop_assert_eq!(wide.to_f32(), wide.to_bits() as f32 / 2_f32.powi(64));
    }
}

#[test]
fn literals_are_exact() {
    assert_eq!(fx!(9.81).to_bits(), 42_133_629_174);
    assert_eq!(fx!(-1_000.5).to_bits(), -2_001 * ONE / 2);
    assert_eq!([fx!(1e4), fx!(1.0E+4), fx!(10_000)], [Fx::from_int(10_000); 3]);
    // A float would lose the last digits of these.
    assert_eq!(fx!(2147483647.9999999998), Fx::MAX);
    assert_eq!(wide!(9007199254740993).to_bits(), 9_007_199_254_740_993 << 64);
    assert_eq!(vec3!(1, -0.5, 2e-1), Vec3::new(Fx::ONE, Fx::from_ratio(-1, 2), Fx::from_ratio(1, 5)));
}

/// Work that grew with an exponent, or with the square of a length, would never end here.
#[test]
fn huge_exponents_and_long_texts_are_quick() {
    let (zeros, threes) = ("0".repeat(500_000), "3".repeat(500_000));
    let texts = [
        ("1e2000000000".to_string(), Err(OutOfRange)),
        ("-7.5e99999999999999999999".to_string(), Err(OutOfRange)),
        ("1e-2000000000".to_string(), Ok("0")),
        ("1e-99999999999999999999".to_string(), Ok("0")),
        ("0e2000000000".to_string(), Ok("0")),
        (format!("{zeros}2.5{zeros}"), Ok("2.5")),
        (format!("1{zeros}e-500000"), Ok("1")),
        (format!("0.{zeros}25e500001"), Ok("2.5")),
        (format!("1e{zeros}2"), Ok("100")),
        (format!("0.{threes}"), Ok("0.333333333333333333333333")),
        (threes, Err(OutOfRange)),
    ];
    for (text, short) in texts {
        assert_eq!(text.parse::<Fx>(), short.and_then(str::parse), "{text:.30}");
        assert_eq!(text.parse::<Wide>(), short.and_then(str::parse), "{text:.30}");
    }
}

#[test]
fn what_is_no_number_is_refused_with_its_cause() {
    for text in [
        "",
        "-",
        ".",
        "1e",
        "e1",
        "1.2.3",
        "--1",
        " 1",
        "1,5",
        "nan",
        "inf",
        "0x10",
        "1@2",
        "1e99999999999x",
        "١",
    ] {
        assert_eq!(text.parse::<Fx>(), Err(Malformed), "{text:?}");
    }
    assert_eq!("2147483648".parse::<Fx>(), Err(OutOfRange));
    assert_eq!("1e19".parse::<Wide>(), Err(OutOfRange));
    for (float, error) in [(f64::NAN, NotFinite), (f64::NEG_INFINITY, NotFinite), (1e30, OutOfRange)] {
        assert_eq!(Fx::try_from(float), Err(error));
        assert_eq!(Wide::try_from(float as f32), Err(error));
        assert_eq!(Vec3::try_from([0.0, 0.0, float]), Err(error));
        assert_eq!(Vec3::try_from(glam::Vec3::new(0.0, float as f32, 0.0)), Err(error));
        assert_eq!(Quat::try_from(glam::DQuat::from_xyzw(0.0, 0.0, 0.0, float)), Err(error));
        assert_eq!(Mat3::try_from(mint::ColumnMatrix3::from([[float; 3]; 3])), Err(error));
    }
    assert_eq!(Fx::try_from(f64::MIN_POSITIVE / 4.0), Ok(Fx::ZERO));
}

#[track_caller]
fn converts<Ours, Theirs>(ours: Ours, theirs: Theirs)
where
    Ours: TryFrom<Theirs, Error = NumberError> + Copy + PartialEq + std::fmt::Debug,
    Theirs: From<Ours> + PartialEq + std::fmt::Debug,
{
    assert_eq!(Theirs::from(ours), theirs);
    assert_eq!(Ours::try_from(theirs), Ok(ours));
}

#[test]
fn glam_and_mint_keep_every_component_in_its_place() {
    let vector = vec3!(1, -2.5, 3);
    converts(vector, glam::Vec3::new(1.0, -2.5, 3.0));
    converts(vector, glam::DVec3::new(1.0, -2.5, 3.0));
    converts(vector, mint::Vector3 { x: 1.0_f32, y: -2.5, z: 3.0 });
    converts(vector, mint::Point3 { x: 1.0_f64, y: -2.5, z: 3.0 });
    let quat = Quat::new(fx!(1), fx!(-2.5), fx!(3), fx!(4));
    converts(quat, glam::Quat::from_xyzw(1.0, -2.5, 3.0, 4.0));
    converts(quat, glam::DQuat::from_xyzw(1.0, -2.5, 3.0, 4.0));
    converts(quat, mint::Quaternion { v: mint::Vector3 { x: 1.0_f32, y: -2.5, z: 3.0 }, s: 4.0 });
    let matrix = Mat3 { columns: [vector, Vec3::X, Vec3::Y] };
    converts(matrix, glam::Mat3::from_cols(vector.into(), glam::Vec3::X, glam::Vec3::Y));
    converts(matrix, glam::DMat3::from_cols(vector.into(), glam::DVec3::X, glam::DVec3::Y));
    converts(matrix, mint::ColumnMatrix3::<f64> { x: vector.into(), y: Vec3::X.into(), z: Vec3::Y.into() });
}
