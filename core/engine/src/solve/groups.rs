//! One group for each substep count in use. They are kept between ticks for their plans and buffers.

use alloc::vec::Vec;

use tautline_base::simd::Level;

use super::Ended;
use super::group::Group;
use crate::Settings;
use crate::collide::Collisions;
use crate::island::Islands;
use crate::island::pace::Counts;
use crate::state::State;

/// Places in the list. The calm count keeps its own, and any other count takes the first that is free.
const CALM: usize = 0;
const USUAL: usize = 1;
/// A whip doubles the usual count up to four times, and each of those has a place that is sized in advance.
const LAST_SPARE: usize = USUAL + 4;
/// That is for a world of up to so many spans. A larger one would nearly double its memory for whips that take few of its ropes.
const MOST_SPARE_SPANS: usize = 256;

#[derive(Default)]
pub(super) struct Groups {
    pub simd: Level,
    list: Vec<Group>,
    /// Those of the last step.
    counts: Counts,
}

impl Groups {
    /// Takes all islands through a tick, and stores all but their contacts.
    pub fn step(
        &mut self,
        state: &mut State,
        islands: &mut Islands,
        collisions: &Collisions,
        ended: Ended<'_>,
    ) {
        self.counts = islands.counts();
        let simd = self.simd;
        for substeps in self.counts.iter() {
            self.group_for(substeps, &state.header.settings)
                .simulate(state, islands, collisions, simd, ended);
        }
        // By count, since the order of events must not go by the places that groups happen to have.
        for substeps in self.counts.iter() {
            self.group_for(substeps, &state.header.settings).store(state, islands);
            ended("storing");
        }
    }

    /// The groups that took the last step.
    pub fn in_use(&self) -> impl Iterator<Item = &Group> {
        self.list.iter().filter(|group| self.counts.contains(group.substeps))
    }

    /// Readies the bodies and the buffers for islands that take another count in the next tick.
    pub fn change_pace(&mut self, state: &mut State, islands: &Islands) {
        self.in_use().for_each(|group| group.change_pace(state, islands));
        if let Some([calm, usual, spares @ ..]) = self.list.get_mut(..=LAST_SPARE) {
            calm.make_room_for(usual, state, islands);
            if usual.span_count() <= MOST_SPARE_SPANS {
                spares.iter_mut().for_each(|spare| spare.make_room_for(usual, state, islands));
            }
        }
    }

    pub fn store_contacts(&self, collisions: &mut Collisions) {
        self.in_use().for_each(|group| group.contacts.store(collisions));
    }

    /// The group that has a count, or else one that this tick leaves idle, or else a new one.
    fn group_for(&mut self, substeps: u32, settings: &Settings) -> &mut Group {
        let find =
            |fits: &dyn Fn(u32) -> bool| (USUAL..self.list.len()).find(|&at| fits(self.list[at].substeps));
        let place = find(&|own| own == substeps)
            .or_else(|| (settings.calm_substep_count() == Some(substeps)).then_some(CALM))
            .or_else(|| find(&|own| !self.counts.contains(own)))
            .unwrap_or(self.list.len().max(USUAL));
        if self.list.len() <= place.max(LAST_SPARE) {
            self.list.resize_with(place.max(LAST_SPARE) + 1, Group::default);
        }
        // Other settings may have made this the calm count.
        if self.list[CALM].substeps == substeps {
            self.list[CALM].substeps = 0;
        }
        self.list[place].substeps = substeps;
        &mut self.list[place]
    }
}
