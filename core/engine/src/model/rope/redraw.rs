//! Adds, moves and removes the points that a rope was drawn through.
//!
//! The rope is drawn again through its points as they now lie. What sits on it keeps its share of
//! the way between the points on either side.

use alloc::format;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, each_within, require, within};
use tautline_base::limits::{MAX_COORDINATE, MAX_DRAWN_POINTS, MAX_MASS, MAX_ROPE_LENGTH, MIN_MASS};
use tautline_base::reusing_clone;

use super::path::share_of;
use crate::{Fx, Rope, RopeDef, Vec3, fx};

/// A change to the drawn point with some index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PointEdit {
    Add(Vec3),
    Move(Vec3),
    Remove,
}

/// What it takes to draw a rope again.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Drawing {
    tension: Fx,
    /// For each inner point, its offset from the particles' line, which cuts its corner.
    pub corners: Vec<Vec3>,
}

reusing_clone!(Drawing { tension, corners });

impl Drawing {
    pub fn new(tension: Fx) -> Self {
        Self { tension, corners: Vec::new() }
    }

    pub fn check(&self) -> Checked {
        within("tension", self.tension, fx!(-100)..=fx!(0.9))?;
        within("points", self.corners.len(), 0..=MAX_DRAWN_POINTS as usize)?;
        self.corners.iter().try_for_each(|&corner| each_within("points", corner, MAX_ROPE_LENGTH.times(2)))
    }
}

/// The lengths along the old and the new rope of each point that both have.
pub(crate) struct Remap(Vec<[Fx; 2]>);

impl Remap {
    /// Takes a length along one rope to the other: from the old if `from` is 0, and from the new if 1.
    pub(crate) fn across(&self, from: usize, along: Fx) -> Fx {
        let (next, to) = (self.0.partition_point(|pair| pair[from] < along), 1 - from);
        let [low, high] = [next.saturating_sub(1), next.min(self.0.len() - 1)].map(|at| self.0[at]);
        if low[from] == high[from] {
            return high[to];
        }
        low[to]
            + share_of(high[to] - low[to], (along - low[from]).to_bits(), (high[from] - low[from]).to_bits())
    }
}

impl Rope {
    /// Where the points that it was drawn through now are.
    pub fn drawn_points(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone {
        // A cut that takes points away leaves corners that belong to none.
        let fits = self.drawing.corners.len() + 2 == self.drawn_points.len();
        let corners = if fits { &self.drawing.corners[..] } else { &[] };
        self.drawn_points.iter().enumerate().map(move |(index, &along)| {
            let corner = corners.get(index.wrapping_sub(1)).copied().unwrap_or_default();
            (self.vertex_at(along).position + corner).each_at_most(MAX_COORDINATE)
        })
    }

    pub(super) fn with_corners(mut self, points: &[Vec3]) -> Self {
        let corner = |index: usize| points[index] - self.vertex_at(self.drawn_points[index]).position;
        self.drawing.corners = (1..points.len() - 1).map(corner).collect();
        self
    }

    /// The points to draw it through, each with its present length along the rope if it has one.
    fn edited_points(&self, index: u32, edit: PointEdit) -> Checked<Vec<(Vec3, Option<Fx>)>> {
        let mut points: Vec<_> =
            self.drawn_points().zip(self.drawn_points.iter().copied().map(Some)).collect();
        let (at, count) = (index as usize, points.len());
        match edit {
            PointEdit::Add(position) if at <= count => points.insert(at, (position, None)),
            PointEdit::Move(position) if at < count => points[at].0 = position,
            PointEdit::Remove if at < count => _ = points.remove(at),
            _ => {
                return Err(Fault::new(
                    "point",
                    format!("is {index}, but the rope has {count} drawn points"),
                ));
            }
        }
        // A winch or a cut can leave an end without a point.
        let end = |along: Fx| (self.vertex_at(along).position, Some(along));
        if self.drawn_points.first() != Some(&Fx::ZERO) {
            points.insert(0, end(Fx::ZERO));
        }
        if self.drawn_points.last() != Some(&self.rest_length) {
            points.push(end(self.rest_length));
        }
        require(points.len() >= 2, "point", "cannot be removed: a rope needs two")?;
        Ok(points)
    }

    pub(crate) fn redrawn(&self, index: u32, edit: PointEdit) -> Checked<(Self, Remap)> {
        let points = self.edited_points(index, edit)?;
        let def = RopeDef::through(points.iter().map(|point| point.0)).props(self.props.clone());
        let mut rope = Self::new(&def.segments(self.segments()).tension(self.drawing.tension))?;
        let kept = points.iter().zip(&rope.drawn_points).filter_map(|(old, &new)| Some([old.1?, new]));
        let mut pairs: Vec<_> = kept.collect();
        pairs.sort_unstable();
        let remap = Remap(pairs);
        let mass = share_of(self.props.mass, rope.rest_length.to_bits(), self.rest_length.to_bits());
        (rope.props.mass, rope.gust) = (mass.clamp(MIN_MASS, MAX_MASS), self.gust);
        for particle in 0..=rope.segments() {
            let was = remap.across(1, rope.along_particle(particle));
            rope.velocities[particle as usize] = self.vertex_at(was).velocity;
        }
        Ok((rope, remap))
    }
}
