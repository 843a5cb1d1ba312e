//! What a store knows of its pages without reading them.

use alloc::vec::Vec;
use core::ops::Range;

/// How long a page has gone unwritten.
#[derive(Clone, Copy, Default)]
pub(crate) enum Page {
    #[default]
    Written,
    /// Written in this tick too, but not since it was last taken as changed or into the index.
    Taken,
    Quiet,
    Sealed(u128),
}

impl Page {
    pub fn after_tick(self, hash: impl FnOnce() -> u128) -> Self {
        match self {
            Self::Written | Self::Taken => Self::Quiet,
            Self::Quiet | Self::Sealed(_) => Self::Sealed(self.hash_or(hash)),
        }
    }

    /// Makes the next write mark it again.
    #[inline]
    fn watch(&mut self) {
        if let Self::Written = self {
            *self = Self::Taken;
        }
    }

    pub fn hash_or(self, hash: impl FnOnce() -> u128) -> u128 {
        if let Self::Sealed(sealed) = self { sealed } else { hash() }
    }

    pub fn proves_equal(self, other: Self) -> bool {
        matches!((self, other), (Self::Sealed(ours), Self::Sealed(theirs)) if ours == theirs)
    }
}

/// A set of pages, as one bit each.
#[derive(Default)]
struct Marks(Vec<u64>);

impl Marks {
    fn all(count: usize) -> Self {
        let mut all = Self(alloc::vec![u64::MAX; count.div_ceil(64)]);
        all.resize(count);
        all
    }

    #[inline]
    fn contains(&self, page: usize) -> bool {
        self.0[page / 64] & (1 << (page % 64)) != 0
    }

    #[inline]
    fn insert(&mut self, page: usize) {
        self.0[page / 64] |= 1 << (page % 64);
    }

    fn remove(&mut self, page: usize) {
        self.0[page / 64] &= !(1 << (page % 64));
    }

    /// The first that is not before a page.
    #[inline]
    fn next(&self, from: usize) -> Option<usize> {
        first_mark(&self.0, from)
    }

    fn resize(&mut self, count: usize) {
        self.0.resize(count.div_ceil(64), 0);
        if let Some(last) = self.0.get_mut(count / 64) {
            *last &= (1 << (count % 64)) - 1;
        }
    }
}

#[inline]
fn first_mark(words: &[u64], from: usize) -> Option<usize> {
    let rest = words.get(from / 64)? >> (from % 64);
    if rest != 0 {
        return Some(from + rest.trailing_zeros() as usize);
    }
    let word = from / 64 + 1 + words[from / 64 + 1..].iter().position(|&word| word != 0)?;
    Some(64 * word + words[word].trailing_zeros() as usize)
}

/// Marks that are often few, with a range outside which there are none.
#[derive(Default)]
struct FewMarks {
    marks: Marks,
    within: Range<usize>,
}

impl FewMarks {
    #[inline]
    fn insert(&mut self, page: usize) {
        self.marks.insert(page);
        let Range { start, end } = if self.within.is_empty() { page..page } else { self.within.clone() };
        self.within = start.min(page)..end.max(page + 1);
    }

    /// The first that is not before a page, with those that follow it in its word without a gap.
    #[inline]
    fn next_run(&self, from: usize) -> Option<Range<usize>> {
        let words = &self.marks.0[..self.within.end.div_ceil(64).min(self.marks.0.len())];
        let first = first_mark(words, from.max(self.within.start))?;
        Some(first..first + (words[first / 64] >> (first % 64)).trailing_ones() as usize)
    }

    fn retain(&mut self, mut keeps: impl FnMut(usize) -> bool) {
        let (mut from, mut kept) = (0, None::<Range<usize>>);
        while let Some(run) = self.next_run(from) {
            from = run.end;
            for page in run {
                if keeps(page) {
                    kept = Some(kept.map_or(page, |kept| kept.start)..page + 1);
                } else {
                    self.marks.remove(page);
                }
            }
        }
        self.within = kept.unwrap_or_default();
    }
}

#[derive(Default)]
pub(super) struct Pages {
    list: Vec<Page>,
    /// Those that are not sealed.
    open: Marks,
    /// Those that may have changed since they were last taken.
    changed: Marks,
    /// Those that may have changed since the index took them in.
    unindexed: FewMarks,
}

impl Pages {
    pub fn list(&self) -> &[Page] {
        &self.list
    }

    #[inline(always)]
    pub fn write(&mut self, page: usize) {
        if !matches!(self.list[page], Page::Written) {
            self.mark(page);
        }
    }

    #[inline(never)]
    fn mark(&mut self, page: usize) {
        self.list[page] = Page::Written;
        self.open.insert(page);
        self.changed.insert(page);
        self.unindexed.insert(page);
    }

    /// Keeps what is known of the first `kept` pages. The others, up to `count`, are written.
    pub fn resize(&mut self, kept: usize, count: usize) {
        self.list.resize(count, Page::Written);
        self.open.resize(count);
        self.changed.resize(count);
        self.unindexed.marks.resize(count);
        (kept..count).for_each(|page| self.mark(page));
    }

    /// The first page that is not sealed, from one on.
    #[inline]
    pub fn next_open(&self, from: usize) -> Option<usize> {
        self.open.next(from)
    }

    /// The same for those that have changed. It is not given again until it changes again.
    #[inline]
    pub fn take_changed(&mut self, from: usize) -> Option<usize> {
        let page = self.changed.next(from)?;
        self.changed.remove(page);
        self.list[page].watch();
        Some(page)
    }

    #[inline]
    pub fn is_indexed(&self, page: usize) -> bool {
        !self.unindexed.marks.contains(page)
    }

    /// The other pages, in ascending runs.
    #[inline]
    pub fn unindexed(&self) -> impl Iterator<Item = Range<usize>> {
        core::iter::successors(self.unindexed.next_run(0), |run| self.unindexed.next_run(run.end))
    }

    /// Hands the index those of them that are picked by whether they are sealed.
    pub fn take_unindexed(&mut self, picked: impl Fn(bool) -> bool, mut take: impl FnMut(usize)) {
        self.unindexed.retain(|page| {
            let is_picked = picked(!self.open.contains(page));
            if is_picked {
                self.list[page].watch();
                take(page);
            }
            !is_picked
        });
    }

    /// Seals the pages that nothing wrote to since the last call.
    #[inline]
    pub fn after_tick(&mut self, mut hash: impl FnMut(usize) -> u128) {
        let mut from = 0;
        while let Some(page) = self.next_open(from) {
            self.list[page] = self.list[page].after_tick(|| hash(page));
            if let Page::Sealed(_) = self.list[page] {
                self.open.remove(page);
            }
            from = page + 1;
        }
    }

    /// Becomes like as many other pages. `copy` is called for each whose content may differ.
    #[inline]
    pub fn copy_from(&mut self, source: &Self, mut copy: impl FnMut(usize)) {
        debug_assert_eq!(self.list.len(), source.list.len());
        for (page, (ours, &theirs)) in self.list.iter_mut().zip(&source.list).enumerate() {
            if !ours.proves_equal(theirs) {
                *ours = theirs;
                self.changed.insert(page);
                self.unindexed.insert(page);
                copy(page);
            }
        }
        self.open.0.copy_from_slice(&source.open.0);
    }
}

impl Clone for Pages {
    /// Every page of the copy counts as changed.
    fn clone(&self) -> Self {
        let count = self.list.len();
        let (changed, unindexed) =
            (Marks::all(count), FewMarks { marks: Marks::all(count), within: 0..count });
        Self { list: self.list.clone(), open: Marks(self.open.0.clone()), changed, unindexed }
    }
}
