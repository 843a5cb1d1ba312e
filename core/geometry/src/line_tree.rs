//! Bounding boxes over the stretches of lines, each line halved in its own order. That needs no sorting.

use alloc::vec::Vec;
use core::ops::{ControlFlow, Range};

use tautline_base::{Fx, Vec3, Wide};

use crate::Aabb;

/// One stretch of a line.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub bounds: Aabb,
    /// A bit for each way along an axis in which it goes on. Stretches that all share one cannot come back to each other.
    pub headings: u8,
}

impl Stretch {
    /// The headings of an offset that goes on by at least so much.
    #[inline(always)]
    pub fn headings(offset: Vec3, least: Fx) -> u8 {
        let ways = |part: Fx| u8::from(part >= least) | u8::from(-part >= least) << 1;
        ways(offset.x) | ways(offset.y) << 2 | ways(offset.z) << 4
    }
}

/// A heading that all the stretches of a crushed run have.
const CRUSHED: u8 = 1 << 7;
/// A shorter run has few pairs anyway, and needs them to part again.
const LEAST_CRUSHED: u32 = 64;

/// A run of one line's stretches in a tree.
#[derive(Clone, Copy, Default)]
pub struct Line {
    node: u32,
    /// Its stretches' keys start here.
    first: u32,
    count: u32,
}

impl Line {
    #[inline(always)]
    fn halves(self) -> [Self; 2] {
        let Self { node, first, count } = self;
        let half = count / 2;
        [
            Self { node: node + 1, first, count: half },
            Self { node: node + 2 * half, first: first + half, count: count - half },
        ]
    }
}

#[derive(Debug, Default)]
pub struct LineTree {
    /// Each is followed by its first half, and then by its second.
    nodes: Vec<Stretch>,
}

impl LineTree {
    pub fn clear(&mut self) {
        self.nodes.clear();
    }

    /// Adds a line of one stretch or more, which are asked for in order.
    pub fn add(&mut self, keys: Range<u32>, mut stretch: impl FnMut(u32) -> Stretch) -> Line {
        let line = Line { node: self.nodes.len() as u32, first: keys.start, count: keys.end - keys.start };
        let blank = Stretch { bounds: Aabb::about(Vec3::ZERO, Vec3::ZERO), headings: 0 };
        self.nodes.resize(self.nodes.len() + 2 * line.count as usize - 1, blank);
        self.fill(line, &mut stretch);
        line
    }

    fn fill(&mut self, line: Line, stretch: &mut impl FnMut(u32) -> Stretch) {
        let mut both = [0; 2];
        for (half, node) in line.halves().into_iter().zip(&mut both) {
            *node = if line.count == 1 { line.node } else { half.node } as usize;
            match half.count {
                0 => {}
                1 => self.nodes[*node] = stretch(half.first),
                _ => self.fill(half, stretch),
            }
        }
        let [a, b] = both.map(|node| &self.nodes[node]);
        self.nodes[line.node as usize] =
            Stretch { bounds: a.bounds.union(&b.bounds), headings: a.headings & b.headings };
    }

    /// Marks the runs of a line that are **crushed**: they take up more volume than their bounds have. Such runs are inside
    /// themselves, and have as many pairs as the square of their length. No search gives a pair of two crushed stretches.
    pub fn mark_crushed(&mut self, line: Line, volume_of: &impl Fn(Range<u32>) -> Wide) {
        let Stretch { bounds, headings } = self.nodes[line.node as usize];
        if line.count < LEAST_CRUSHED || headings != 0 {
            return;
        }
        let size = bounds.half_extents().map(|half| half.times(2));
        if volume_of(line.first..line.first + line.count) > Wide::product(size.x, size.y) * size.z {
            let below = &mut self.nodes[line.node as usize..][..2 * line.count as usize - 1];
            below.iter_mut().for_each(|node| node.headings |= CRUSHED);
        } else {
            line.halves().into_iter().for_each(|half| self.mark_crushed(half, volume_of));
        }
    }

    /// Visits the pairs of a stretch of one line and a stretch of another whose bounds overlap.
    #[inline(always)]
    pub fn pairs(
        &self,
        [a, b]: [Line; 2],
        visit: &mut impl FnMut([u32; 2]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [first, second] = [a, b].map(|line| &self.nodes[line.node as usize]);
        let may_meet =
            first.bounds.overlaps(&second.bounds) && first.headings & second.headings & CRUSHED == 0;
        if may_meet { self.descend([a, b], visit) } else { ControlFlow::Continue(()) }
    }

    fn descend(
        &self,
        [a, b]: [Line; 2],
        visit: &mut impl FnMut([u32; 2]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if a.count == 1 && b.count == 1 {
            visit([a.first, b.first])
        } else if a.count >= b.count {
            a.halves().into_iter().try_for_each(|half| self.pairs([half, b], visit))
        } else {
            b.halves().into_iter().try_for_each(|half| self.pairs([a, half], visit))
        }
    }

    /// The same within one line, the earlier first, but for runs that only ever go on.
    pub fn folds(&self, line: Line, visit: &mut impl FnMut([u32; 2]) -> ControlFlow<()>) -> ControlFlow<()> {
        if line.count == 1 || self.nodes[line.node as usize].headings != 0 {
            return ControlFlow::Continue(());
        }
        line.halves().into_iter().try_for_each(|half| self.folds(half, visit))?;
        self.pairs(line.halves(), visit)
    }

    /// The same for the triangles of one sheet, whose headings are those of their normals. Two runs that meet at rest and face
    /// one way are left out too. The sheet is the first line of both trees.
    pub fn creases(&self, [a, b]: [Line; 2], rest: &Self, visit: &mut impl FnMut([u32; 2])) {
        let (first, second) = (&self.nodes[a.node as usize], &self.nodes[b.node as usize]);
        if !first.bounds.overlaps(&second.bounds)
            || first.headings & second.headings != 0
                && rest.nodes[a.node as usize].bounds.overlaps(&rest.nodes[b.node as usize].bounds)
        {
            return;
        }
        let ([c, d], [e, f]) = (a.halves(), b.halves());
        match (a.count, b.count) {
            (1, _) if a.node == b.node => {}
            _ if a.node == b.node => {
                [[c, c], [d, d], [c, d]].into_iter().for_each(|pair| self.creases(pair, rest, visit))
            }
            (1, 1) => visit([a.first, b.first]),
            (own, other) if own >= other => {
                [c, d].into_iter().for_each(|half| self.creases([half, b], rest, visit))
            }
            _ => [e, f].into_iter().for_each(|half| self.creases([a, half], rest, visit)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A spiral that comes back near itself in each turn.
    fn stretch(at: u32) -> Stretch {
        let point = |at: u32| {
            let (sine, cosine) = Fx::ONE.times(at).half().sin_cos();
            Vec3::new(cosine, Fx::ONE.times(at).over(100), sine)
        };
        let bounds = Aabb::of_points([point(at), point(at + 1)]).grown(Fx::ONE.over(16));
        Stretch { bounds, headings: Stretch::headings(point(at + 1) - point(at), Fx::ONE.over(4)) }
    }

    /// The pairs within a line that is 12 cm thick, and whose stretches are half a metre long.
    fn folds_of(count: u32, stretch: impl Fn(u32) -> Stretch, may_be_crushed: bool) -> u32 {
        let (mut tree, mut found) = (LineTree::default(), 0);
        let line = tree.add(0..count, stretch);
        if may_be_crushed {
            tree.mark_crushed(line, &|run| Wide::from(Fx::PI.over(512)).times(run.len() as u32));
        }
        _ = tree.folds(line, &mut |_| {
            found += 1;
            ControlFlow::Continue(())
        });
        found
    }

    #[test]
    fn only_a_line_that_is_inside_itself_loses_pairs() {
        let raised = |at: u32| Stretch {
            bounds: stretch(at).bounds.moved(Vec3::Y * Fx::ONE.times(at).over(500)),
            ..stretch(at)
        };
        assert_eq!(folds_of(1_000, raised, true), folds_of(1_000, raised, false));
        // A coil, and then a pile in which every turn is in one place.
        let piled = |at: u32| raised(if at < 600 { at } else { 600 + at % 13 });
        let [few, many] = [2_000, 4_000].map(|count| folds_of(count, piled, true));
        assert!(many < 3 * few && 8 * many < folds_of(4_000, piled, false), "{few}, {many}");
    }

    #[test]
    fn it_finds_the_pairs_that_a_search_of_all_finds() {
        for count in [1, 2, 7, 40] {
            let (mut tree, mut found) = (LineTree::default(), Vec::new());
            let lines = [tree.add(0..count, stretch), tree.add(count..count + 30, stretch)];
            let mut note = |pair| {
                found.push(pair);
                ControlFlow::Continue(())
            };
            _ = tree.pairs(lines, &mut note);
            lines.into_iter().for_each(|line| _ = tree.folds(line, &mut note));
            found.retain(|[a, b]| a + 2 < *b);
            found.sort_unstable();
            let all = (0..count + 30).flat_map(|a| (a + 3..count + 30).map(move |b| [a, b]));
            let wanted: Vec<_> =
                all.filter(|&[a, b]| stretch(a).bounds.overlaps(&stretch(b).bounds)).collect();
            assert!(found == wanted && found.len() > 20, "{count}");
        }
    }
}
