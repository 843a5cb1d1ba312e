//! A plane sweep that cuts a face into monotone pieces in O(n log n) (Lee and Preparata, 1977), and finds
//! a crossing by testing edges that become neighbours (Shamos and Hoey, 1976).
//!
//! It fills where the winding number is not zero. Edges are split at corners that lie on them, and summed
//! where they overlap, so a face may touch itself, and the two sides of a keyhole's slit cancel.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::mem::take;

use super::monotone::{Region, Side};
use super::{Point, Projection, orientation};

/// The triangles that cover a face, unless it crosses itself.
pub(super) fn triangulate(view: &Projection<'_>, corners: &[u32]) -> Option<Vec<[u32; 3]>> {
    let (mut sweep, mut corner_at) = (Sweep::default(), BTreeMap::new());
    for (&corner, &next) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (from, to) = (view.point(corner), view.point(next));
        corner_at.entry(from).or_insert(corner);
        match from.cmp(&to) {
            Ordering::Less => sweep.schedule(from, to, 1),
            Ordering::Greater => sweep.schedule(to, from, -1),
            Ordering::Equal => {}
        }
    }
    corner_at.keys().try_for_each(|&point| sweep.visit(point))?;
    Some(sweep.triangles.iter().map(|triangle| triangle.map(|point| corner_at[&point])).collect())
}

/// An edge, from the end that the sweep meets first. Edges on the sweep line are ordered from the lowest up.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Edge {
    from: Point,
    to: Point,
}

impl Edge {
    /// `Greater` for a point above the edge's line.
    fn side_of(&self, point: Point) -> Ordering {
        orientation(self.from, self.to, point).cmp(&0)
    }

    fn crosses(&self, other: &Self) -> bool {
        let parts = |a: &Self, b: &Self| a.side_of(b.from) as i8 * (a.side_of(b.to) as i8) < 0;
        parts(self, other) && parts(other, self)
    }
}

impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.from.cmp(&other.from) {
            Ordering::Less => self.side_of(other.from).reverse(),
            Ordering::Equal => other.side_of(self.to),
            Ordering::Greater => other.side_of(self.from),
        }
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// What lies above an edge on the sweep line.
#[derive(Default)]
struct Span {
    /// How much the winding number rises across the edge.
    rise: i32,
    winding: i32,
    region: Region,
}

#[derive(Default)]
struct Sweep {
    /// The far end and the rise of the edges that start at each point ahead.
    ahead: BTreeMap<Point, Vec<(Point, i32)>>,
    active: BTreeMap<Edge, Span>,
    triangles: Vec<[Point; 3]>,
}

impl Sweep {
    fn schedule(&mut self, from: Point, to: Point, rise: i32) {
        self.ahead.entry(from).or_default().push((to, rise));
    }

    /// Moves the sweep line over a corner. Gives `None` at a crossing, before that can upset the order.
    fn visit(&mut self, point: Point) -> Option<()> {
        let probe = Edge { from: point, to: point };
        let (ending, starting) = (self.end_edges(probe), self.start_edges(point));
        if ending.is_empty() && starting.is_empty() {
            return Some(());
        }
        let above = self.active.range(probe..).next().map(|(&edge, _)| edge);
        let mut outside = Span::default();
        let (below, lower) = match self.active.range_mut(..probe).next_back() {
            Some((&edge, span)) => (Some(edge), span),
            None => (None, &mut outside),
        };
        let edges = || below.into_iter().chain(starting.iter().map(|&(edge, _)| edge)).chain(above);
        if edges().zip(edges().skip(1)).any(|(a, b)| a.crosses(&b)) {
            return None;
        }

        let mut ending = ending.into_iter();
        let mut upper = ending.next_back().unwrap_or_else(|| lower.region.split());
        ending.for_each(|region| region.close(point, &mut self.triangles));
        lower.region.add(point, Side::Upper, &mut self.triangles);
        upper.add(point, Side::Lower, &mut self.triangles);
        if starting.is_empty() {
            lower.region.merge(take(&mut upper));
        }
        let mut winding = lower.winding;
        for (index, &(edge, rise)) in starting.iter().enumerate() {
            winding += rise;
            let region = match winding {
                0 => Region::default(),
                _ if index + 1 == starting.len() => take(&mut upper),
                _ => Region::starting_at(point),
            };
            self.active.insert(edge, Span { rise, winding, region });
        }
        Some(())
    }

    /// Removes the edges that reach a corner, and gives the regions above them, lowest first. The rest
    /// of an edge that runs on through the corner starts anew there.
    fn end_edges(&mut self, probe: Edge) -> Vec<Region> {
        let mut ending = BTreeMap::new();
        while let Some((edge, span)) = self.active.remove_entry(&probe) {
            if edge.to != probe.from {
                self.schedule(probe.from, edge.to, span.rise);
            }
            ending.insert(edge, span.region);
        }
        ending.into_values().collect()
    }

    /// The edges that leave a corner, lowest first, with their rises. Those that overlap become one, up
    /// to the nearest of their ends, and the rest of them is scheduled from there.
    fn start_edges(&mut self, from: Point) -> Vec<(Edge, i32)> {
        let mut ends = self.ahead.remove(&from).unwrap_or_default();
        let edge = |to| Edge { from, to };
        ends.sort_by(|a, b| edge(a.0).cmp(&edge(b.0)).then(a.0.cmp(&b.0)));
        let mut starting = Vec::new();
        for in_line in ends.chunk_by(|a, b| edge(a.0).side_of(b.0).is_eq()) {
            let mut rise = 0;
            for pair in in_line.windows(2).rev() {
                rise += pair[1].1;
                if rise != 0 && pair[0].0 != pair[1].0 {
                    self.schedule(pair[0].0, pair[1].0, rise);
                }
            }
            rise += in_line[0].1;
            starting.extend((rise != 0).then_some((edge(in_line[0].0), rise)));
        }
        starting
    }
}
