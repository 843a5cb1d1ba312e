//! The engine's own functions, since a platform's sine differs from another's in its last bits.

use tautline::Fx;

use crate::values::double;

fn of(argument: f64, function: impl FnOnce(Fx) -> Fx) -> f64 {
    Fx::try_from(argument).map(function).map_or(f64::NAN, double)
}

/// The sine, with the same bits on every machine. This and the next three give NaN for an argument that is NaN or beyond ±2.1e9.
#[unsafe(no_mangle)]
pub extern "C" fn tl_sin(radians: f64) -> f64 {
    of(radians, |angle| angle.sin_cos().0)
}

/// The cosine.
#[unsafe(no_mangle)]
pub extern "C" fn tl_cos(radians: f64) -> f64 {
    of(radians, |angle| angle.sin_cos().1)
}

/// The square root. That of a negative value is zero.
#[unsafe(no_mangle)]
pub extern "C" fn tl_sqrt(value: f64) -> f64 {
    of(value, Fx::sqrt)
}

/// The angle of the point (`x`, `y`), from -π to π.
#[unsafe(no_mangle)]
pub extern "C" fn tl_atan2(y: f64, x: f64) -> f64 {
    Fx::try_from(x).map_or(f64::NAN, |x| of(y, |y| y.atan2(x)))
}
