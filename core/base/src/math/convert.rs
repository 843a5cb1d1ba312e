//! Checked conversions from text and floats, and to floats, `glam` and `mint`.
//!
//! This is the only place where a float appears. Equal floats convert to equal bits on every
//! machine, but a float that a game computed may differ between machines before it gets here.

use alloc::borrow::Cow;
use alloc::format;
use core::str::FromStr;

use fixed::types::{I32F32, I64F64};

use super::{Fx, Quat, Vec3, Wide};

/// Why a text or a float is not a fixed-point number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// A float is NaN or infinite.
    #[error("the number is not finite")]
    NotFinite,
    /// The magnitude is more than the type holds.
    #[error("the number is out of range")]
    OutOfRange,
    /// A text is not a decimal number.
    #[error("the text is not a decimal number")]
    Malformed,
}

/// Readies a text for `fixed`, which takes `@` for an `e`, and calls a long exponent malformed.
fn plain_decimal(text: &str) -> Result<Cow<'_, str>, NumberError> {
    if text.contains('@') {
        return Err(NumberError::Malformed);
    }
    let Some((digits, exponent)) = text.split_once(['e', 'E']) else {
        return Ok(text.into());
    };
    let size = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let sign = &exponent[..exponent.len() - size.len()];
    let huge = size.trim_start_matches('0').len() > 9 && size.bytes().all(|byte| byte.is_ascii_digit());
    Ok(if huge { format!("{digits}e{sign}1000000000").into() } else { text.into() })
}

macro_rules! scalar_conversions {
    ($type:ident, $fixed:ident) => {
        impl FromStr for $type {
            type Err = NumberError;

            /// Parses a decimal such as `-9.81` or `1e-3` to the nearest value.
            fn from_str(text: &str) -> Result<Self, NumberError> {
                match $fixed::overflowing_from_str(&plain_decimal(text)?) {
                    Ok((value, false)) => Ok(Self(value)),
                    Ok((_, true)) => Err(NumberError::OutOfRange),
                    Err(_) => Err(NumberError::Malformed),
                }
            }
        }

        impl TryFrom<f64> for $type {
            type Error = NumberError;

            fn try_from(value: f64) -> Result<Self, NumberError> {
                if !value.is_finite() {
                    return Err(NumberError::NotFinite);
                }
                $fixed::checked_from_num(value).map(Self).ok_or(NumberError::OutOfRange)
            }
        }

        impl TryFrom<f32> for $type {
            type Error = NumberError;

            fn try_from(value: f32) -> Result<Self, NumberError> {
                Self::try_from(f64::from(value))
            }
        }

        impl $type {
            /// The nearest `f32`, for drawing.
            pub fn to_f32(self) -> f32 {
                self.0.to_num()
            }

            /// The nearest `f64`, for drawing and reports.
            pub fn to_f64(self) -> f64 {
                self.0.to_num()
            }
        }
    };
}

scalar_conversions!(Fx, I32F32);
scalar_conversions!(Wide, I64F64);

fn components<F: Copy, const N: usize>(floats: [F; N]) -> Result<[Fx; N], NumberError>
where
    Fx: TryFrom<F, Error = NumberError>,
{
    let mut converted = [Fx::ZERO; N];
    for (part, float) in converted.iter_mut().zip(floats) {
        *part = Fx::try_from(float)?;
    }
    Ok(converted)
}

/// Converts both ways between a type and foreign types that convert to and from a float array.
macro_rules! array_conversions {
    ($type:ident as [$float:ty; $count:literal] by $to_float:ident: $($(#[$gate:meta])? $foreign:ty),+) => {$(
        $(#[$gate])?
        impl From<$type> for $foreign {
            fn from(value: $type) -> Self {
                FloatArray::from_floats(value.to_array().map(Fx::$to_float))
            }
        }

        $(#[$gate])?
        impl TryFrom<$foreign> for $type {
            type Error = NumberError;

            fn try_from(value: $foreign) -> Result<Self, NumberError> {
                components::<$float, $count>(value.into()).map(Self::from)
            }
        }
    )+};
}

/// Builds a foreign type from its floats. `glam`'s quaternions have no `From` for that.
trait FloatArray<A> {
    fn from_floats(floats: A) -> Self;
}

macro_rules! float_arrays {
    ($($(#[$gate:meta])? $foreign:ty: $array:ty => $build:ident),+ $(,)?) => {$(
        $(#[$gate])?
        impl FloatArray<$array> for $foreign {
            fn from_floats(floats: $array) -> Self {
                Self::$build(floats)
            }
        }
    )+};
}

impl<F, const N: usize> FloatArray<[F; N]> for [F; N] {
    fn from_floats(floats: Self) -> Self {
        floats
    }
}

float_arrays! {
    #[cfg(feature = "glam")] glam::Vec3: [f32; 3] => from_array,
    #[cfg(feature = "glam")] glam::DVec3: [f64; 3] => from_array,
    #[cfg(feature = "glam")] glam::Quat: [f32; 4] => from_array,
    #[cfg(feature = "glam")] glam::DQuat: [f64; 4] => from_array,
    #[cfg(feature = "mint")] mint::Vector3<f32>: [f32; 3] => from,
    #[cfg(feature = "mint")] mint::Vector3<f64>: [f64; 3] => from,
    #[cfg(feature = "mint")] mint::Point3<f32>: [f32; 3] => from,
    #[cfg(feature = "mint")] mint::Point3<f64>: [f64; 3] => from,
    #[cfg(feature = "mint")] mint::Quaternion<f32>: [f32; 4] => from,
    #[cfg(feature = "mint")] mint::Quaternion<f64>: [f64; 4] => from,
}

array_conversions!(Vec3 as [f32; 3] by to_f32: [f32; 3], #[cfg(feature = "glam")] glam::Vec3,
    #[cfg(feature = "mint")] mint::Vector3<f32>, #[cfg(feature = "mint")] mint::Point3<f32>);
array_conversions!(Vec3 as [f64; 3] by to_f64: [f64; 3], #[cfg(feature = "glam")] glam::DVec3,
    #[cfg(feature = "mint")] mint::Vector3<f64>, #[cfg(feature = "mint")] mint::Point3<f64>);
array_conversions!(Quat as [f32; 4] by to_f32: [f32; 4], #[cfg(feature = "glam")] glam::Quat,
    #[cfg(feature = "mint")] mint::Quaternion<f32>);
array_conversions!(Quat as [f64; 4] by to_f64: [f64; 4], #[cfg(feature = "glam")] glam::DQuat,
    #[cfg(feature = "mint")] mint::Quaternion<f64>);

/// Converts both ways between [`Mat3`](super::Mat3) and a foreign matrix, column by column.
macro_rules! matrix_conversions {
    ($(#[$gate:meta] $foreign:ty: $float:ty, $from_columns:expr, $to_columns:expr;)+) => {$(
        #[$gate]
        impl From<super::Mat3> for $foreign {
            fn from(matrix: super::Mat3) -> Self {
                $from_columns(matrix.columns.map(<[$float; 3]>::from))
            }
        }

        #[$gate]
        impl TryFrom<$foreign> for super::Mat3 {
            type Error = NumberError;

            fn try_from(matrix: $foreign) -> Result<Self, NumberError> {
                let [x, y, z]: [[$float; 3]; 3] = $to_columns(matrix);
                Ok(Self { columns: [x.try_into()?, y.try_into()?, z.try_into()?] })
            }
        }
    )+};
}

matrix_conversions! {
    #[cfg(feature = "glam")]
    glam::Mat3: f32, |columns| glam::Mat3::from_cols_array_2d(&columns), |m: glam::Mat3| m.to_cols_array_2d();
    #[cfg(feature = "glam")]
    glam::DMat3: f64, |columns| glam::DMat3::from_cols_array_2d(&columns), |m: glam::DMat3| m.to_cols_array_2d();
    #[cfg(feature = "mint")]
    mint::ColumnMatrix3<f32>: f32, mint::ColumnMatrix3::from, Into::into;
    #[cfg(feature = "mint")]
    mint::ColumnMatrix3<f64>: f64, mint::ColumnMatrix3::from, Into::into;
}
