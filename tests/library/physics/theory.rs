//! Textbook answers, and reading a period from samples.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::rig::G;

/// The mean time between falls through zero, or NaN if there are fewer than two.
pub fn period(samples: impl IntoIterator<Item = f64>, rate: f64) -> f64 {
    let samples: Vec<f64> = samples.into_iter().collect();
    let falls = samples.windows(2).enumerate().filter(|(_, pair)| pair[0] > 0.0 && pair[1] <= 0.0);
    let ticks: Vec<f64> = falls.map(|(tick, pair)| tick as f64 + pair[0] / (pair[0] - pair[1])).collect();
    match ticks[..] {
        [first, .., last] => (last - first) / (ticks.len() - 1) as f64 / rate,
        _ => f64::NAN,
    }
}

/// The complete elliptic integral of the first kind, of the parameter k².
pub fn elliptic_k(parameter: f64) -> f64 {
    const SLICES: u32 = 2_000;
    let width = FRAC_PI_2 / f64::from(SLICES);
    let slice = |index| width / (1.0 - parameter * ((f64::from(index) + 0.5) * width).sin().powi(2)).sqrt();
    (0..SLICES).map(slice).sum()
}

/// The period of a point mass on a weightless line, at any amplitude.
pub fn pendulum_period(length: f64, degrees: f64) -> f64 {
    4.0 * (length / G).sqrt() * elliptic_k((degrees.to_radians() / 2.0).sin().powi(2))
}

/// Where a function that is positive at `low` and negative at `high` is zero.
fn root(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..60 {
        let middle = (low + high) / 2.0;
        *(if function(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The period of the slowest small swing of a uniform chain with a load on its end.
///
/// It integrates (T·y′)′ = −ρ·ω²·y from the load upwards, and finds the ω that leaves the top still.
pub fn chain_period(length: f64, chain: f64, load: f64) -> f64 {
    const SLICES: u32 = 4_000;
    let (rise, mass) = (length / f64::from(SLICES), chain / f64::from(SLICES));
    let sway_at_top = |frequency: f64| {
        let (mut sway, mut shear, mut below) = (1.0, 0.0, 0.0);
        for index in 0..SLICES {
            let here = if index == 0 { load + mass / 2.0 } else { mass };
            below += here;
            shear -= here * frequency * frequency * sway;
            sway += shear / (below * G) * rise;
        }
        sway
    };
    let simple = (G / length).sqrt();
    TAU / root(0.9 * simple, 1.3 * simple, sway_at_top)
}

/// The sag of a chain between level ends, and the length of it whose weight equals the pull on an end.
pub fn catenary(span: f64, length: f64) -> (f64, f64) {
    let half_angle = root(1e-6, 50.0, |angle| length / span - angle.sinh() / angle);
    let scale = span / 2.0 / half_angle;
    (scale * (half_angle.cosh() - 1.0), scale * half_angle.cosh())
}

#[test]
fn the_chain_period_meets_its_two_known_limits() {
    const FIRST_ZERO_OF_J0: f64 = 2.404_825_558;
    let simple = TAU * (3.0 / G).sqrt();
    assert!((chain_period(3.0, 1.0, 0.0) / (2.0 * simple / FIRST_ZERO_OF_J0) - 1.0).abs() < 1e-4);
    assert!((chain_period(3.0, 1.0, 1e6) / simple - 1.0).abs() < 1e-4);
}
