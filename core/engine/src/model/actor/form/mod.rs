//! What follows from an actor's blueprint: its rest shape, its masses and its surface.
//!
//! A cloth's or a soft body's rest shape is measured in cells. A cell is the power of two metres
//! next below its mean edge, so the numbers are near 1 whatever its size.

pub(crate) mod cloth;
pub(crate) mod rod;
pub(crate) mod soft;

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::vec::Vec;

use cloth::Weave;
use rod::Spine;
use soft::Flesh;
use tautline_base::error::{Checked, Fault, each_within, require, within};
use tautline_base::limits::{
    MAX_ACTOR_PARTICLES, MAX_COORDINATE, MAX_EDGE_LENGTH, MAX_EDGE_RATIO, MAX_PARTICLE_GROUPS,
    MAX_ROD_SEGMENTS, MAX_SLENDERNESS, MIN_SEGMENT_LENGTH,
};
use tautline_base::math::lean::Lean;
use tautline_base::math::raw::rarely;
use tautline_geometry::{Aabb, LineTree, Stretch};

use super::def::{Blueprint, Recipe};
use crate::{Fx, Vec3, Wide, fx};

/// A triangle of the surface, or a rod's segment, whose last corner is then repeated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    pub corners: [u32; 3],
    /// Whether it is the first facet that has each corner, and the edge from each corner to the next.
    pub owns_corner: [bool; 3],
    pub owns_edge: [bool; 3],
}

impl Facet {
    #[inline]
    pub fn is_line(&self) -> bool {
        self.corners[1] == self.corners[2]
    }
}

#[derive(Debug, Default)]
pub(crate) enum Anatomy {
    /// That of an actor that has been decoded, and not yet checked.
    #[default]
    Unknown,
    Rod(Spine),
    Cloth(Weave),
    Soft(Flesh),
}

#[derive(Debug, Default)]
pub(crate) struct Form {
    /// Where the particles start.
    pub points: Vec<Vec3>,
    /// Each particle's mass over the mean.
    pub shares: Vec<Fx>,
    pub facets: Vec<Facet>,
    /// The triangles in an order in which each half of a run lies together. A rod has none.
    pub order: Vec<u32>,
    /// The bounds of those runs at rest.
    pub runs: LineTree,
    pub cell: Cell,
    /// The longest side of its bounds, in metres.
    pub size: Fx,
    pub anatomy: Anatomy,
}

/// No edge is taken to be longer, in cells, so that nothing overflows.
pub(crate) const MOST_EDGE: Fx = Fx::from_int(256);

/// A length of 2^`exponent` metres.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cell {
    pub exponent: i32,
}

impl Cell {
    /// An offset in cells.
    #[inline(always)]
    pub fn measure(self, offset: Vec3) -> Vec3 {
        shifted(offset, -self.exponent)
    }

    /// The same for an edge, in raw bits.
    #[inline(always)]
    pub fn measure_edge(self, offset: Lean) -> Lean {
        let (up, down) = ((-self.exponent).max(0), self.exponent.max(0));
        offset.held(Fx::from_bits(MOST_EDGE.to_bits() >> up << down)).each(|part| part << up >> down)
    }

    /// In metres, a measure of so many dimensions.
    pub fn in_metres(self, measure: Wide, dimensions: i32) -> Wide {
        measure.scaled(self.exponent * dimensions)
    }
}

/// A vector times 2^`exponent`, which is that of a cell or of one over a cell.
#[inline(always)]
pub(crate) fn shifted(vector: Vec3, exponent: i32) -> Vec3 {
    let bits = Lean::from(vector);
    if !bits.is_within(1 << (62 - exponent.max(1))) {
        rarely();
        return vector * Fx::from_bits(1 << (32 + exponent));
    }
    if exponent < 0 { bits.coarser(-exponent as u32) } else { bits.each(|part| part << exponent) }.into()
}

impl Recipe {
    /// How many particles it gives, if that is within the limits.
    pub fn particle_count(&self) -> Checked<usize> {
        let (field, count) = match self {
            Self::Rod { segments, .. } => {
                return within("segments", *segments, 1..=MAX_ROD_SEGMENTS).map(|()| *segments as usize + 1);
            }
            Self::Sheet { resolution, .. } => ("resolution", grid_count(resolution)?),
            Self::Lattice { resolution, .. } => ("resolution", grid_count(resolution)?),
            Self::Triangles { points, .. } | Self::Tetrahedra { points, .. } => {
                ("points", points.len() as u64)
            }
        };
        if count > u64::from(MAX_ACTOR_PARTICLES) {
            let problem = format!("gives {count} particles, but may give {MAX_ACTOR_PARTICLES} at most");
            return Err(Fault::new(field, problem));
        }
        Ok(count as usize)
    }
}

fn grid_count(resolution: &[u32]) -> Checked<u64> {
    require(resolution.iter().all(|&count| count >= 2), "resolution", "must be at least 2 each way")?;
    Ok(resolution.iter().fold(1u64, |all, &count| all.saturating_mul(count.into())))
}

/// The share of the way that the particle `index` of `count` is along a side.
pub(super) fn along_side(side: Vec3, index: u32, count: u32) -> Vec3 {
    side.map(|part| part.times(index).over(count - 1))
}

impl Form {
    pub fn new(blueprint: &Blueprint) -> Checked<Self> {
        check_groups(blueprint, blueprint.recipe.particle_count()?)?;
        match &blueprint.recipe {
            Recipe::Rod { points, segments, tension } => Spine::form(points, *segments, *tension),
            Recipe::Sheet { corner, edges, resolution } => Weave::grid(*corner, *edges, *resolution),
            Recipe::Triangles { points, triangles } => Weave::form(points.clone(), triangles, "triangles"),
            Recipe::Lattice { pose, half_extents, resolution } => {
                Flesh::lattice(*pose, *half_extents, *resolution)
            }
            Recipe::Tetrahedra { points, tetrahedra } => {
                Flesh::form(points.clone(), tetrahedra, "tetrahedra")
            }
        }
    }

    /// From each particle's part of the whole, in any unit, and the surface.
    pub(super) fn of(
        points: Vec<Vec3>,
        parts: &[Fx],
        surface: &[[u32; 3]],
        cell: Cell,
        anatomy: Anatomy,
    ) -> Self {
        let mean = parts.iter().map(|&part| Wide::from(part)).sum::<Wide>().over(parts.len() as u32);
        let shares = parts.iter().map(|&part| (Wide::from(part) / mean).to_fx().max(fx!(0.001))).collect();
        let mut seen = BTreeSet::new();
        let facet = |&corners: &[u32; 3]| Facet {
            corners,
            owns_corner: corners.map(|corner| seen.insert([corner; 2])),
            owns_edge: [0, 1, 2].map(|at| seen.insert(sorted([corners[at], corners[(at + 1) % 3]]))),
        };
        let facets: Vec<_> = surface.iter().map(facet).collect();
        let centers = facets
            .iter()
            .filter(|facet| !facet.is_line())
            .map(|facet| facet.corners.map(|at| points[at as usize]));
        let mut order: Vec<_> = centers.map(|[a, b, c]| a + b + c).zip(0..).collect();
        halve(&mut order);
        let (order, mut runs) =
            (order.into_iter().map(|(_, index)| index).collect::<Vec<u32>>(), LineTree::default());
        if !order.is_empty() {
            let corners =
                |rank: u32| facets[order[rank as usize] as usize].corners.map(|at| points[at as usize]);
            runs.add(0..order.len() as u32, |rank| Stretch {
                bounds: Aabb::of_points(corners(rank)),
                headings: 0,
            });
        }
        let size = Aabb::of_points(points.iter().copied()).half_extents().max_norm().times(2);
        Self { points, shares, facets, order, runs, cell, size, anatomy }
    }
}

/// Splits places at the median of their longest side, and then each half.
fn halve(places: &mut [(Vec3, u32)]) {
    if places.len() > 2 {
        let sides = Aabb::of_points(places.iter().map(|place| place.0)).half_extents().to_array();
        let axis = (0..3).max_by_key(|&axis| sides[axis]).unwrap_or_default();
        places.sort_by_key(|&(place, index)| (place.to_array()[axis], index));
        let (first, second) = places.split_at_mut(places.len() / 2);
        halve(first);
        halve(second);
    }
}

pub(super) fn sorted<const N: usize>(mut indices: [u32; N]) -> [u32; N] {
    indices.sort_unstable();
    indices
}

fn check_groups(blueprint: &Blueprint, count: usize) -> Checked {
    within("groups", blueprint.groups.len(), 0..=MAX_PARTICLE_GROUPS as usize)?;
    for (at, (name, particles)) in blueprint.groups.iter().enumerate() {
        let problem = if name.is_empty() || name.check().is_err() {
            "whose name is empty or too long".into()
        } else if blueprint.groups[..at].iter().any(|(other, _)| other == name) {
            "twice".into()
        } else if !(1..=count).contains(&particles.len()) {
            format!("with {} entries, but it must have from 1 to {count}", particles.len())
        } else if let Some(index) = particles.iter().find(|&&index| index as usize >= count) {
            format!("with particle {index}, but the last is {}", count - 1)
        } else {
            continue;
        };
        return Err(Fault::new("groups", format!("has \"{name}\" {problem}")));
    }
    Ok(())
}

/// The triangles (`N` = 3) or tetrahedra of a mesh, while it is checked.
pub(super) struct Elements<'a, const N: usize> {
    pub list: &'a [[u32; N]],
    /// The key that gave them.
    pub field: &'static str,
}

impl<const N: usize> Elements<'_, N> {
    const NOUN: &'static str = if N == 3 { "triangle" } else { "tetrahedron" };

    fn blame(&self, at: usize, problem: impl core::fmt::Display) -> Fault {
        Fault::new(self.field, format!("gives {} {at}, {:?}, which {problem}", Self::NOUN, self.list[at]))
    }

    /// Checks the indices and the edges, and gives the cell.
    pub fn check(&self, points: &[Vec3]) -> Checked<Cell> {
        require(!self.list.is_empty(), self.field, "is empty")?;
        let most = 8 * MAX_ACTOR_PARTICLES as usize;
        require(self.list.len() <= most, self.field, &format!("may have {most} entries at most"))?;
        points.iter().try_for_each(|&point| each_within("points", point, MAX_COORDINATE))?;
        let (mut is_used, mut seen) = (alloc::vec![false; points.len()], BTreeSet::new());
        for (at, &element) in self.list.iter().enumerate() {
            for index in element {
                let problem = || format!("names point {index}, but there are {} points", points.len());
                *is_used.get_mut(index as usize).ok_or_else(|| self.blame(at, problem()))? = true;
            }
            if !seen.insert(sorted(element)) {
                return Err(self.blame(at, "repeats an earlier one"));
            }
        }
        if let Some(index) = is_used.iter().position(|&is_used| !is_used) {
            return Err(Fault::new("points", format!("has point {index}, which is in no {}", Self::NOUN)));
        }
        let edges = |element: &[u32; N]| {
            let corners = element.map(|index| points[index as usize]);
            (0..N).flat_map(move |a| (0..a).map(move |b| corners[a].distance(corners[b])))
        };
        let count = (self.list.len() * N * (N - 1) / 2) as u32;
        let mean = self.list.iter().flat_map(edges).map(Wide::from).sum::<Wide>().over(count).to_fx();
        let least = mean.over(MAX_EDGE_RATIO).max(MIN_SEGMENT_LENGTH);
        let allowed = least..=mean.times(MAX_EDGE_RATIO).min(MAX_EDGE_LENGTH).max(least);
        for (at, element) in self.list.iter().enumerate() {
            if let Some(edge) = edges(element).find(|edge| !allowed.contains(edge)) {
                let (word, bound) = match edge < least {
                    true => ("is degenerate: it", format!("at least {least:.4}")),
                    false => ("is too large: it", format!("at most {:.4}", allowed.end())),
                };
                return Err(self
                    .blame(at, format!("{word} has an edge of {edge:.4} m, where each must be {bound} m")));
            }
        }
        Ok(Cell { exponent: mean.to_bits().ilog2() as i32 - 32 })
    }

    /// Refuses an element that is nearly flat.
    pub fn check_height(&self, at: usize, least_height: Fx, longest_edge: Fx) -> Checked {
        if least_height.times(MAX_SLENDERNESS) >= longest_edge {
            return Ok(());
        }
        Err(self
            .blame(at, format!("is degenerate: its height is under 1/{MAX_SLENDERNESS} of its longest edge")))
    }
}
