//! Refuses bad entries of the lists that shapes are made from.

use alloc::format;

use tautline_base::Vec3;
use tautline_base::error::{Checked, Fault, each_within};
use tautline_base::limits::MAX_SIZE;

/// The fault of a list that has a bad entry.
pub(crate) fn at_entry(field: &'static str, noun: &str, index: usize, problem: &str) -> Fault {
    Fault::new(field, format!("has a bad {noun} {index}: it {problem}"))
}

/// Refuses the first point that is too far from the origin.
pub(crate) fn check_points(field: &'static str, noun: &str, points: &[Vec3]) -> Checked {
    points.iter().enumerate().try_for_each(|(index, &point)| {
        each_within(field, point, MAX_SIZE).map_err(|fault| at_entry(field, noun, index, &fault.problem))
    })
}
