//! A rope's centre line: its particles, and the bends that contacts add between them.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, each_within, require, within};
use tautline_base::limits::{MAX_COORDINATE, MAX_SPEED};
use tautline_base::simd::Level;
use tautline_geometry::Aabb;

use super::Rope;
use crate::model::particles::extremes;
use crate::tolerances::ROPE_SLOP;
use crate::{Fx, Vec3};

/// A vertex between two particles. The rope runs through it, so its place changes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Bend {
    pub along: Fx,
    pub position: Vec3,
    /// The rope's there, which is not the bend's own.
    pub velocity: Vec3,
    /// How fast it moves along the rope.
    pub slide: Fx,
    /// The tension just beyond it, in newtons.
    pub pull: Fx,
}

/// A point of a rope's centre line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Vertex {
    /// How many metres of rope lie before it.
    pub along: Fx,
    /// Where it is in the world.
    pub position: Vec3,
    /// The velocity of the rope there, in m/s.
    pub velocity: Vec3,
    /// Which particle it is. `None` for a vertex that a contact or a grip has added.
    pub particle: Option<u32>,
}

impl Rope {
    /// Its particles and the vertices added between them, from start to end.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vertex> + Clone {
        let (mut particles, mut bends) = (0, &self.bends[..]);
        (0..self.positions.len() + bends.len()).map(move |_| {
            let next = self.particle_vertex(particles);
            match bends.split_first() {
                Some((bend, later)) if bend.along < next.along => {
                    bends = later;
                    bend.vertex()
                }
                _ => {
                    particles += 1;
                    next
                }
            }
        })
    }

    /// Its centre line: the position of each of its [`vertices`](Self::vertices).
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone {
        self.line_through(&self.bends)
    }

    fn line_through(&self, mut bends: &[Bend]) -> impl ExactSizeIterator<Item = Vec3> + Clone {
        let mut particles = 0;
        (0..self.positions.len() + bends.len()).map(move |_| match bends.split_first() {
            Some((bend, later)) if bend.along < self.along_particle(particles) => {
                bends = later;
                bend.position
            }
            _ => {
                particles += 1;
                self.positions[particles as usize - 1]
            }
        })
    }

    /// What holds its surface, and the corners that it was drawn through.
    pub(crate) fn bounds(&self, simd: Level) -> Aabb {
        let bends = self.bends.iter().chain(&self.corners).map(|bend| bend.position);
        extremes::bounds(&self.positions, simd).union(&Aabb::of_points(bends)).grown(self.props.radius)
    }

    /// The centre line at a length along it, between vertices too.
    pub(crate) fn vertex_at(&self, along: Fx) -> Vertex {
        let segment = self.locate(along).0 as u32;
        let (mut from, mut to) = (self.particle_vertex(segment), self.particle_vertex(segment + 1));
        let (earlier, later) = self.bends.split_at(self.bends.partition_point(|bend| bend.along <= along));
        from = earlier.last().filter(|bend| bend.along > from.along).map_or(from, Bend::vertex);
        to = later.first().filter(|bend| bend.along < to.along).map_or(to, Bend::vertex);
        if along <= from.along || along >= to.along {
            return if along <= from.along { from } else { to };
        }
        let share = (along - from.along) / (to.along - from.along);
        Vertex {
            along,
            position: from.position.lerp(to.position, share),
            velocity: from.velocity.lerp(to.velocity, share),
            particle: None,
        }
    }

    /// Keeps the corners that a new rope was drawn through, which its particles alone would cut. They
    /// last only if it was drawn round something.
    pub(super) fn bend_through(&mut self, drawn: &[Vec3]) {
        if !self.props.subdivide {
            return;
        }
        let (mut last, slop) = (Fx::ZERO, self.props.radius * ROPE_SLOP);
        for (&along, &position) in self.drawn_points.iter().zip(drawn) {
            let Vertex { position: on_line, velocity, .. } = self.vertex_at(along);
            if along > last && along < self.rest_length && on_line.distance(position) > slop.over(4) {
                self.corners.push(Bend { along, position, velocity, slide: Fx::ZERO, pull: Fx::ZERO });
                last = along;
            }
        }
    }

    /// How far the corners that it was drawn through stand out from the line of its particles.
    pub(crate) fn corner_reach(&self) -> Fx {
        self.reach_of(&self.corners)
    }

    /// The same for its bends.
    pub(crate) fn bend_reach(&self) -> Fx {
        self.reach_of(&self.bends)
    }

    fn reach_of(&self, bends: &[Bend]) -> Fx {
        let reach = |bend: &Bend| {
            let (segment, share) = self.locate(bend.along);
            (bend.position - self.positions[segment].lerp(self.positions[segment + 1], share)).max_norm()
        };
        bends.iter().map(reach).max().unwrap_or_default()
    }

    /// Its centre line as it will be once it is a wire: until its first step, that goes through its drawn corners.
    pub(crate) fn drawn_line(&self) -> impl Iterator<Item = Vec3> {
        self.line_through(if self.corners.is_empty() { &self.bends } else { &self.corners })
    }

    /// Makes bends of the corners that it was drawn through.
    pub(crate) fn keep_corners(&mut self) {
        if !self.corners.is_empty() {
            self.drawing.corners.clear();
            self.bends.append(&mut self.corners);
            self.bends.sort_by_key(|bend| bend.along);
            self.bends.dedup_by_key(|bend| bend.along);
        }
    }

    pub(super) fn check_bends(&self) -> Checked {
        let inside = |bend: &Bend| bend.along > Fx::ZERO && bend.along < self.rest_length;
        let in_order =
            |bends: &[Bend]| bends.iter().all(inside) && bends.is_sorted_by(|a, b| a.along < b.along);
        require(in_order(&self.bends) && in_order(&self.corners), "bends", "is out of order")?;
        for bend in self.bends.iter().chain(&self.corners) {
            each_within("bends", bend.position, MAX_COORDINATE)?;
            each_within("bends", bend.velocity, MAX_SPEED)?;
            within("bends", bend.slide, -MAX_SPEED..=MAX_SPEED)?;
            within("bends", bend.pull, Fx::ZERO..=Fx::MAX)?;
        }
        Ok(())
    }

    fn particle_vertex(&self, index: u32) -> Vertex {
        Vertex {
            along: self.along_particle(index),
            position: self.positions[index as usize],
            velocity: self.velocities[index as usize],
            particle: Some(index),
        }
    }
}

impl Bend {
    fn vertex(&self) -> Vertex {
        Vertex { along: self.along, position: self.position, velocity: self.velocity, particle: None }
    }
}
