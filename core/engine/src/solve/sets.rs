//! The table of all sets of constraints, and the only dispatch on it.

use super::actors::{self, Actors};
use super::clock::Clock;
use super::constraint::{Constraints, Needs};
use super::contact::{ContactIndex, Contacts};
use super::direct::Row;
use super::joint::Joints;
use super::node::{Node, NodeIndex};
use super::ropes::{Ropes, SpanIndex, TieIndex};
use super::wire::{self, Wires};
use crate::store::Store;
use crate::{Rope, Wide};

pub(super) struct Sets<'a> {
    pub ropes: &'a mut Ropes,
    pub joints: &'a mut Joints,
    pub wires: &'a mut Wires,
    pub actors: &'a mut Actors,
    pub contacts: &'a mut Contacts,
}

macro_rules! sets {
    ($($variant:ident($key:ty) in $set:ident,)+) => {
        /// What a link's rows belong to.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub(super) enum Owner {
            $($variant($key),)+
        }

        /// Calls a phase on the set that an owner is in.
        macro_rules! dispatch {
            ($sets:ident, $owner:ident, |$own:ident, $index:ident| $call:expr) => {
                match $owner {
                    $(Owner::$variant($index) => {
                        let Sets { $set: $own, .. } = $sets;
                        $call
                    })+
                }
            };
        }

        impl Sets<'_> {
            fn all_links(&self, nodes: &[Node]) -> impl Iterator<Item = (Owner, [NodeIndex; 2], u32)> {
                core::iter::empty::<(Owner, [NodeIndex; 2], u32)>()$(.chain(
                    Constraints::<$key>::links(self.$set, nodes).map(|(key, nodes, rows)| (Owner::$variant(key), nodes, rows)),
                ))+
            }
        }
    };
}

// Links are listed in this order, which decides the last bits of the result.
sets! {
    Tie(TieIndex) in ropes,
    Span(SpanIndex) in ropes,
    Joint(usize) in joints,
    Wire(wire::Bond) in wires,
    Rod(actors::SegmentIndex) in actors,
    Actor(actors::Bond) in actors,
    Contact(ContactIndex) in contacts,
}

impl Constraints<Owner> for Sets<'_> {
    fn links(&self, nodes: &[Node]) -> impl Iterator<Item = (Owner, [NodeIndex; 2], u32)> {
        self.all_links(nodes)
    }

    #[inline(always)]
    fn is_touching(&self, owner: Owner) -> bool {
        dispatch!(self, owner, |set, key| set.is_touching(key))
    }

    #[inline(always)]
    fn needs(&self, owner: Owner, ropes: &Store<Rope>) -> Needs {
        dispatch!(self, owner, |set, key| set.needs(key, ropes))
    }

    #[inline(always)]
    fn weigh(&mut self, owner: Owner, inverse_mass: Wide) {
        dispatch!(self, owner, |set, key| set.weigh(key, inverse_mass))
    }

    #[inline(always)]
    fn begin_substep(
        &mut self,
        owner: Owner,
        ropes: &Store<Rope>,
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) {
        dispatch!(self, owner, |set, key| set.begin_substep(key, ropes, nodes, inverse_mass, clock))
    }

    #[inline(always)]
    fn begin_pass(&mut self, owner: Owner, nodes: &mut [Node]) {
        dispatch!(self, owner, |set, key| set.begin_pass(key, nodes))
    }

    #[inline(always)]
    fn prepare(&mut self, owner: Owner, rows: &mut [Row], nodes: &[Node], inverse_mass: Wide, clock: &Clock) {
        dispatch!(self, owner, |set, key| set.prepare(key, rows, nodes, inverse_mass, clock))
    }

    #[inline(always)]
    fn read_impulses(
        &mut self,
        owner: Owner,
        rows: &[Row],
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) -> bool {
        dispatch!(self, owner, |set, key| set.read_impulses(key, rows, nodes, inverse_mass, clock))
    }

    #[inline(always)]
    fn raise_floors(&self, owner: Owner, nodes: &mut [Node], clock: &Clock) {
        dispatch!(self, owner, |set, key| set.raise_floors(key, nodes, clock))
    }

    #[inline(always)]
    fn note_unconverged(&mut self, owner: Owner) {
        dispatch!(self, owner, |set, key| set.note_unconverged(key))
    }

    #[inline(always)]
    fn note_outside_change(&mut self, owner: Owner) {
        dispatch!(self, owner, |set, key| set.note_outside_change(key))
    }

    #[inline(always)]
    fn tally(&mut self, owner: Owner, rows: &[Row], clock: &Clock) {
        dispatch!(self, owner, |set, key| set.tally(key, rows, clock))
    }
}
