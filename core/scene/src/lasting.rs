//! Finds the commands that are still running at a tick, without looking at those that have ended.
//!
//! This is an interval tree, implicit in a list that is sorted by start: the middle of each range is its root.

use alloc::vec::Vec;
use core::ops::Range;

struct Span {
    /// Its place in the schedule.
    index: usize,
    ticks: Range<u64>,
    /// The latest end in its subtree.
    last_end: u64,
}

pub(super) struct Lasting(Vec<Span>);

impl Lasting {
    /// Takes each command's place in the schedule and its ticks, by ascending start.
    pub fn new(commands: impl Iterator<Item = (usize, Range<u64>)>) -> Self {
        let mut spans = Vec::from_iter(commands.map(|(index, ticks)| Span { index, ticks, last_end: 0 }));
        note_ends(&mut spans);
        Self(spans)
    }

    /// Visits, in order, those that began before a tick and last into it.
    pub fn continuing<E>(&self, tick: u64, mut visit: impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
        walk(&self.0, tick, &mut visit)
    }
}

fn note_ends(spans: &mut [Span]) -> u64 {
    let (before, [root, after @ ..]) = spans.split_at_mut(spans.len() / 2) else { return 0 };
    root.last_end = root.ticks.end.max(note_ends(before)).max(note_ends(after));
    root.last_end
}

fn walk<E>(spans: &[Span], tick: u64, visit: &mut impl FnMut(usize) -> Result<(), E>) -> Result<(), E> {
    let (before, [root, after @ ..]) = spans.split_at(spans.len() / 2) else { return Ok(()) };
    if root.last_end <= tick {
        return Ok(());
    }
    walk(before, tick, visit)?;
    if root.ticks.start >= tick {
        return Ok(());
    }
    if tick < root.ticks.end {
        visit(root.index)?;
    }
    walk(after, tick, visit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_scan_does() {
        for count in 0..40_u64 {
            let ticks =
                |index: usize| index as u64 / 2..index as u64 / 2 + 2 + (index as u64 * count).pow(2) % 23;
            let lasting = Lasting::new((0..count as usize).map(|index| (index, ticks(index))));
            for tick in 0..50 {
                let mut found = Vec::new();
                let outcome = lasting.continuing(tick, |index| {
                    found.push(index);
                    Ok::<_, ()>(())
                });
                let runs = |&index: &usize| ticks(index).start < tick && ticks(index).contains(&tick);
                assert_eq!((outcome, found), (Ok(()), Vec::from_iter((0..count as usize).filter(runs))));
            }
        }
    }
}
