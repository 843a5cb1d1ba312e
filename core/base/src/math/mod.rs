//! Fixed-point numbers, vectors, rotations and matrices.
//!
//! Every operation gives the same bits on every machine, in debug and in release. Results round to
//! the nearest value with ties away from zero, so `f(-x) == -f(x)` and nothing drifts one way. A
//! result that does not fit saturates: nothing wraps, and nothing panics.

mod convert;
mod fine;
pub mod lean;
mod limbs;
mod matrix;
mod operators;
mod pose;
mod quaternion;
pub mod raw;
mod root;
mod scalar;
mod trig;
pub mod unsaturated;
mod vector;
mod wide;

pub use convert::NumberError;
pub use fine::Fine;
pub use matrix::Mat3;
pub use pose::Pose;
pub use quaternion::Quat;
pub use scalar::Fx;
pub use vector::Vec3;
pub use wide::Wide;

/// An [`Fx`] from a decimal literal, converted at compile time and never through a float.
///
/// ```
/// # use tautline_base as tautline;
/// use tautline::{Fx, fx};
///
/// assert_eq!(fx!(-2.5) * fx!(4), Fx::from_int(-10));
/// assert_eq!(fx!(1e-3), "0.001".parse()?);
/// # Ok::<(), tautline::NumberError>(())
/// ```
///
/// A literal out of range does not compile:
///
/// ```compile_fail
/// # use tautline_base as tautline;
/// let too_large = tautline::fx!(3e9);
/// ```
#[macro_export]
macro_rules! fx {
    ($number:literal) => {
        const { $crate::Fx::from_literal(::core::stringify!($number)) }
    };
}

/// A [`Wide`] from a decimal literal, converted at compile time and never through a float.
///
/// ```
/// # use tautline_base as tautline;
/// use tautline::{Fx, wide};
///
/// assert_eq!((wide!(2e11) * wide!(1e-11)).to_fx().round(), Fx::from_int(2));
/// ```
#[macro_export]
macro_rules! wide {
    ($number:literal) => {
        const { $crate::Wide::from_literal(::core::stringify!($number)) }
    };
}

/// A [`Vec3`] from three decimal literals. For other expressions use [`Vec3::new`].
///
/// ```
/// # use tautline_base as tautline;
/// use tautline::{fx, vec3};
///
/// assert_eq!(vec3!(3, -4, 0).length(), fx!(5));
/// ```
#[macro_export]
macro_rules! vec3 {
    ($x:literal, $y:literal, $z:literal $(,)?) => {
        $crate::Vec3::new($crate::fx!($x), $crate::fx!($y), $crate::fx!($z))
    };
}
