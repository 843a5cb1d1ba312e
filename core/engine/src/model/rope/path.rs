//! Spreads particles along a drawn path.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault, each_within, require};
use tautline_base::limits::{MAX_COORDINATE, MAX_DRAWN_POINTS, MAX_ROPE_LENGTH};
use tautline_base::math::raw;

use crate::{Fx, Vec3};

/// `value × part / whole`, rounded once.
pub(crate) fn share_of(value: Fx, part: i64, whole: i64) -> Fx {
    Fx::from_bits(raw::narrow(raw::divide(raw::product(value.to_bits(), part), whole.into())))
}

/// A polyline, with the distance along it to each point.
pub(crate) struct Path<'a> {
    points: &'a [Vec3],
    pub distances: Vec<Fx>,
    pub length: Fx,
}

impl<'a> Path<'a> {
    pub fn new(points: &'a [Vec3]) -> Checked<Self> {
        if !(2..=MAX_DRAWN_POINTS as usize).contains(&points.len()) {
            let problem = format!("has {} entries, but must have from 2 to {MAX_DRAWN_POINTS}", points.len());
            return Err(Fault::new("points", problem));
        }
        let (mut distances, mut length, mut last) = (Vec::with_capacity(points.len()), Fx::ZERO, points[0]);
        for &point in points {
            each_within("points", point, MAX_COORDINATE)?;
            length += point.distance(core::mem::replace(&mut last, point));
            distances.push(length);
        }
        require(length > Fx::ZERO, "points", "all lie at one place, so it has no length")?;
        if length > MAX_ROPE_LENGTH {
            return Err(Fault::new(
                "points",
                format!("span {length} m, but may span {MAX_ROPE_LENGTH} m at most"),
            ));
        }
        Ok(Self { points, distances, length })
    }

    /// The ends of `segments` equal lengths of the path.
    pub fn spread(&self, segments: u32) -> Vec<Vec3> {
        (0..=segments)
            .map(|index| self.point_at(share_of(self.length, index.into(), segments.into())))
            .collect()
    }

    fn point_at(&self, distance: Fx) -> Vec3 {
        let end = self.distances.partition_point(|&reached| reached < distance).max(1);
        let (from, to) = (self.distances[end - 1], self.distances[end]);
        let leg = self.points[end] - self.points[end - 1];
        self.points[end - 1]
            + leg.map(|part| share_of(part, (distance - from).to_bits(), (to - from).to_bits()))
    }
}
