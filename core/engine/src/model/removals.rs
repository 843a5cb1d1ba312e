//! Finds and drops one body's contacts without going through a whole ledger for each body that is removed.
//!
//! It is working memory, and lasts until the next step or load. Dropped contacts keep their places until then.

use alloc::vec::Vec;

use crate::BodyId;
use crate::store::index::SCANS_BEFORE_INDEX;

#[derive(Default)]
pub(super) struct Removals {
    /// By place in the ledger. It is empty until a contact is dropped.
    is_dropped: Vec<bool>,
    /// Each contact's second body and its place, sorted. The ledger itself is sorted by the first.
    by_second_body: Vec<(BodyId, usize)>,
    searches: u32,
}

impl Removals {
    pub fn clear(&mut self) {
        self.is_dropped.clear();
        self.by_second_body.clear();
        self.searches = 0;
    }

    #[inline]
    pub fn has_dropped_any(&self) -> bool {
        !self.is_dropped.is_empty()
    }

    #[inline]
    pub fn is_kept(&self, place: usize) -> bool {
        self.is_dropped.get(place) != Some(&true)
    }

    /// The places of a body's contacts, in order. `pair` gives the bodies of a contact.
    pub fn places_of<T>(
        &mut self,
        body: BodyId,
        contacts: &[T],
        pair: impl Fn(&T) -> [BodyId; 2],
    ) -> Vec<usize> {
        self.searches = self.searches.saturating_add(1);
        let first = contacts.partition_point(|contact| pair(contact)[0] < body);
        let mut places: Vec<_> = if self.searches <= SCANS_BEFORE_INDEX {
            (0..first).filter(|&place| pair(&contacts[place])[1] == body).collect()
        } else {
            if self.by_second_body.is_empty() {
                self.by_second_body.extend(contacts.iter().map(|contact| pair(contact)[1]).zip(0..));
                self.by_second_body.sort_unstable();
            }
            let from = self.by_second_body.partition_point(|&(second, _)| second < body);
            let entries = self.by_second_body[from..].iter().take_while(|&&(second, _)| second == body);
            entries.map(|&(_, place)| place).collect()
        };
        places.extend((first..contacts.len()).take_while(|&place| pair(&contacts[place])[0] == body));
        debug_assert_eq!(
            places.len(),
            contacts.iter().filter(|contact| pair(contact).contains(&body)).count()
        );
        places.retain(|&place| self.is_kept(place));
        places
    }

    /// Drops one of so many contacts.
    pub fn drop_at(&mut self, place: usize, count: usize) {
        self.is_dropped.resize(count, false);
        self.is_dropped[place] = true;
    }
}
