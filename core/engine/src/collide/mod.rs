//! Finds this tick's contacts, wakes what they could move, and raises the events that follow from them.

pub(crate) mod blows;
pub(crate) mod broad_phase;
mod feet;
pub(crate) mod narrow_phase;
pub(crate) mod nearness;
pub(crate) mod patch;
pub(crate) mod ranges;
mod recycling;
pub(crate) mod seams;
mod tow;

use alloc::vec::Vec;

use blows::Blows;
use broad_phase::Pairs;
use feet::Feet;
use narrow_phase::NarrowPhase;
use nearness::Nearness;
use patch::Found;
use recycling::may_recycle;
use seams::Seams;
use tautline_base::math::Fine;
use tautline_base::sort::sort_by_unique_key;
use tow::Tow;

use crate::model::sleep::{Bond, Member, Rest};
use crate::state::State;
use crate::store::Store;
use crate::{Body, BodyId, Contact, Fx, Touch};

#[derive(Default)]
pub(crate) struct Collisions {
    pub pairs: Pairs,
    pub nearness: Nearness,
    pub blows: Blows,
    pub feet: Feet,
    /// By ascending bodies.
    pub found: Vec<Found>,
    /// Those that the solver has found during the tick, each with its rank in that solver.
    pub late: Vec<(u32, Contact)>,
    /// How fast the pairs closed that did not touch as the tick began. One can come twice.
    pub arrivals: Vec<([BodyId; 2], Fx)>,
    narrow_phase: NarrowPhase,
    seams: Seams,
    tow: Tow,
    sleepers: Vec<Member>,
    /// The last tick's pairs that touched.
    touched: Vec<[BodyId; 2]>,
}

impl State {
    /// The member of a bond that sleeps although the other could move it.
    fn sleeper_in(&self, Bond { members: [a, b], carries }: Bond) -> Option<Member> {
        let stirs = |member| matches!(self.rest(member), Rest::Awake(lull) if lull.still == 0 || self.can_be_pushed(member));
        match (self.rest(a).is_awake(), self.rest(b).is_awake()) {
            (true, false) if carries || stirs(a) && self.can_be_pushed(b) => Some(b),
            (false, true) if stirs(b) && self.can_be_pushed(a) => Some(a),
            _ => None,
        }
    }
}

fn bond_of(contact: &Contact) -> Option<Bond> {
    (!contact.is_sensor).then(|| Bond::new(contact.bodies[0], contact.bodies[1]))
}

impl Collisions {
    /// Wakes whatever could be moved in this tick, and finds the contacts of all that is awake.
    pub fn wake_and_find(&mut self, state: &mut State) {
        let tick = Fine::recip(state.header.settings.tick_rate);
        // Where contacts outnumber bodies, it is quicker to see first whether any body could be woken by one.
        let may_wake = state.contacts.len() < state.bodies.slot_count() as usize
            || state.bodies.iter().any(|(_, body)| body.is_dynamic() && !body.rest.is_awake());
        self.feet.clear();
        // A first waking must not allocate in a world that has long been warm.
        let held = state.attachments.slot_count() + state.joints.slot_count();
        self.sleepers.reserve(held as usize + state.contacts.len() + state.resting_contacts.len());
        let mut is_first = true;
        loop {
            self.sleepers.clear();
            let old = state.contacts.iter().chain(state.resting_contacts.iter());
            let old = old.take_while(|_| may_wake).filter_map(bond_of);
            self.sleepers.extend(state.bonds().chain(old).filter_map(|bond| state.sleeper_in(bond)));
            if self.sleepers.is_empty() {
                if core::mem::take(&mut is_first) {
                    self.tow.follow(state, &mut self.pairs);
                }
                self.feet.plant(state, &mut self.pairs, tick);
                state.sort_contacts_by_rest();
                self.pairs.trees.bodies.update(&mut state.bodies);
                self.find(state, tick);
                self.nearness.find(state, &self.pairs, &self.feet, tick);
                let mut sleepers = core::mem::take(&mut self.sleepers);
                let new = self.pairs_that_may_push().take_while(|_| may_wake).map(|[a, b]| Bond::new(a, b));
                let new = new.chain(self.nearness.bonds.iter().copied());
                sleepers.extend(new.filter_map(|bond| state.sleeper_in(bond)));
                self.sleepers = sleepers;
            }
            if self.sleepers.is_empty() {
                return;
            }
            for &sleeper in &self.sleepers {
                if !state.rest(sleeper).is_awake() {
                    state.wake(sleeper);
                }
            }
        }
    }

    /// The bodies of each contact but a sensor's, and those that a blow could bring together.
    pub fn pairs_that_may_push(&self) -> impl Iterator<Item = [BodyId; 2]> {
        let contacts = self.found.iter().filter(|found| !found.contact.is_sensor);
        contacts.map(|found| found.contact.bodies).chain(self.blows.pairs.iter().copied())
    }

    fn find(&mut self, state: &State, tick: Fine) {
        self.pairs.find(state, tick);
        self.found.clear();
        self.late.clear();
        self.arrivals.clear();
        let pairs = &self.pairs;
        let moving = |id: BodyId| pairs.moving(id, state);
        let mut old = &state.contacts[..];
        for &pair in &self.pairs.list {
            let (before, bodies) =
                (take_pair(&mut old, pair), [&pairs.moving(pair[0], state), &pairs.moving(pair[1], state)]);
            let is_remembered =
                !before.is_empty() && before.iter().all(|contact| contact.is_remembered(bodies));
            if is_remembered && may_recycle(bodies) {
                let is_touching = before.iter().any(|contact| contact.is_touching);
                self.found.extend(before.iter().map(|contact| contact.recycled(bodies, is_touching)));
            } else {
                let first = self.found.len();
                self.narrow_phase.find(pair, bodies, before, &mut self.found);
                self.found[first..].iter_mut().for_each(|found| found.contact.force = Fx::ZERO);
            }
        }
        self.seams.drop_ghosts(&mut self.found, moving);
        self.feet.adapt(&mut self.found, moving);
        self.feet.add_contacts(state, &mut self.found);
        self.blows.foresee(state, &self.pairs, &self.found);
    }

    /// Makes this tick's contacts the state's, with an event for each pair that touched or parted.
    pub fn store(&mut self, state: &mut State) {
        self.feet.report(state, &self.found);
        if self.found.is_empty() && self.late.is_empty() && state.contacts.is_empty() {
            return;
        }
        self.touched.clear();
        self.touched.reserve(state.contacts.len());
        self.touched.extend(touching_pairs(&state.contacts));
        self.merge_into(state.contacts.edit());
        self.arrivals.sort_unstable();
        let (mut old, mut new) =
            (self.touched.iter().copied().peekable(), touching_pairs(&state.contacts).peekable());
        while let Some(pair) = old.peek().into_iter().chain(new.peek()).copied().min() {
            let (touched, touches) = (old.next_if_eq(&pair).is_some(), new.next_if_eq(&pair).is_some());
            if touched != touches {
                state.header.raise_for_pair(Contact::event(pair, touches), pair.map(|id| &state.bodies[id]));
                if let Some(event) = state.header.events.last_mut().filter(|_| touches) {
                    event.touch = touch_of(pair, &state.contacts, &state.bodies, &self.arrivals);
                }
            }
        }
        drop(new);
        state.sort_contacts_by_rest();
    }

    /// One that has ended during the tick stays only for the force that it gave.
    fn merge_into(&mut self, contacts: &mut Vec<Contact>) {
        // One solver finds all of a pair's late contacts.
        sort_by_unique_key(&mut self.late, |(rank, contact)| (contact.bodies, *rank));
        contacts.clear();
        let mut late = self.late.iter().map(|(_, contact)| contact).peekable();
        for Found { contact, patch, .. } in &self.found {
            while let Some(earlier) = late.next_if(|late| late.bodies < contact.bodies) {
                contacts.push(*earlier);
            }
            if patch.count > 0 || contact.is_sensor || contact.force > Fx::ZERO {
                contacts.extend_from_slice(core::slice::from_ref(contact));
            }
        }
        contacts.extend(late);
    }
}

fn touch_of(
    pair: [BodyId; 2],
    contacts: &[Contact],
    bodies: &Store<Body>,
    arrivals: &[([BodyId; 2], Fx)],
) -> Option<Touch> {
    let own = take_pair(&mut &contacts[contacts.partition_point(|contact| contact.bodies < pair)..], pair);
    let &Contact { point, normal, parts, is_sensor, .. } =
        own.iter().filter(|contact| contact.is_touching).max_by_key(|contact| contact.force)?;
    let [a, b] = pair.map(|id| &bodies[id]);
    let speed = match arrivals[..arrivals.partition_point(|arrival| arrival.0 <= pair)].last() {
        _ if is_sensor => (a.velocity_at(point) - b.velocity_at(point)).dot(normal).max(Fx::ZERO),
        Some(&(bodies, speed)) if bodies == pair => speed,
        _ => Fx::ZERO,
    };
    Some(Touch { point, normal, speed, parts, part_tags: [a.part_tag(parts[0]), b.part_tag(parts[1])] })
}

fn touching_pairs(contacts: &[Contact]) -> impl Iterator<Item = [BodyId; 2]> {
    let pairs = contacts.chunk_by(|a, b| a.bodies == b.bodies);
    pairs.filter(|pair| pair.iter().any(|contact| contact.is_touching)).map(|pair| pair[0].bodies)
}

/// Takes a pair's contacts, and all before them, off the front of a sorted list.
fn take_pair<'a>(contacts: &mut &'a [Contact], pair: [BodyId; 2]) -> &'a [Contact] {
    let start = contacts.iter().take_while(|contact| contact.bodies < pair).count();
    let count = contacts[start..].iter().take_while(|contact| contact.bodies == pair).count();
    let (taken, rest) = contacts[start..].split_at(count);
    *contacts = rest;
    taken
}
