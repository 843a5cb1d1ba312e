//! What a store knows of its pages without reading them.

use alloc::vec::Vec;

/// How long a page has gone unwritten.
#[derive(Clone, Copy, Default)]
pub(crate) enum Page {
    #[default]
    Written,
    /// Written in this tick too, but not since it was last taken as changed.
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
        let rest = self.0.get(from / 64)? >> (from % 64);
        if rest != 0 {
            return Some(from + rest.trailing_zeros() as usize);
        }
        let word = from / 64 + 1 + self.0[from / 64 + 1..].iter().position(|&word| word != 0)?;
        Some(64 * word + self.0[word].trailing_zeros() as usize)
    }

    fn resize(&mut self, count: usize) {
        self.0.resize(count.div_ceil(64), 0);
        if let Some(last) = self.0.get_mut(count / 64) {
            *last &= (1 << (count % 64)) - 1;
        }
    }
}

#[derive(Default)]
pub(super) struct Pages {
    list: Vec<Page>,
    /// Those that are not sealed.
    open: Marks,
    /// Those that may have changed since they were last taken.
    changed: Marks,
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
    }

    /// Keeps what is known of the first `kept` pages. The others, up to `count`, are written.
    pub fn resize(&mut self, kept: usize, count: usize) {
        self.list.resize(count, Page::Written);
        self.open.resize(count);
        self.changed.resize(count);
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
        if let Page::Written = self.list[page] {
            self.list[page] = Page::Taken;
        }
        Some(page)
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
                copy(page);
            }
        }
        self.open.0.copy_from_slice(&source.open.0);
    }
}

impl Clone for Pages {
    /// Every page of the copy counts as changed.
    fn clone(&self) -> Self {
        let mut changed = Marks(alloc::vec![u64::MAX; self.changed.0.len()]);
        changed.resize(self.list.len());
        Self { list: self.list.clone(), open: Marks(self.open.0.clone()), changed }
    }
}
