//! The narrow phase: this tick's contacts, whom they wake, and the events that follow from them.
//!
//! Contacts are found at least 60 times a second and are speculative: they include what the bodies could reach,
//! and push only once the gap has closed. That is why nothing has to be marked as fast.

use alloc::vec::Vec;

use tautline_base::math::Fine;
use tautline_geometry::{Manifold, Workspace, collide};

use super::broad_phase::{Moving, Pairs};
use super::found::{Found, Placed};
use super::nearness::Nearness;
use super::recycling::is_settled;
use crate::model::contact::{ContactCache, Memory};
use crate::model::sleep::{Bond, Member, Rest};
use crate::state::State;
use crate::tolerances::{CONTACT_MARGIN, TOUCH_DISTANCE};
use crate::{BodyId, Contact, Fx, Vec3, fx};

#[derive(Default)]
pub(crate) struct Collisions {
    pub pairs: Pairs,
    pub nearness: Nearness,
    /// By ascending bodies.
    pub found: Vec<Found>,
    manifolds: Vec<Manifold>,
    workspace: Workspace,
    sleepers: Vec<Member>,
    earlier: Vec<Found>,
    before: Vec<Contact>,
    /// Which of a pair's old contacts a new one has taken over.
    taken: Vec<bool>,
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
        loop {
            self.sleepers.clear();
            let old = state.contacts.iter().chain(state.resting_contacts.iter());
            let old = old.take_while(|_| may_wake).filter_map(bond_of);
            self.sleepers.extend(state.bonds().chain(old).filter_map(|bond| state.sleeper_in(bond)));
            if self.sleepers.is_empty() {
                state.sort_contacts_by_rest();
                self.pairs.bodies.update(&mut state.bodies);
                self.find(state, tick);
                self.nearness.find(state, &self.pairs, tick);
                let new =
                    self.found.iter().take_while(|_| may_wake).filter_map(|found| bond_of(&found.contact));
                let new = new.chain(self.nearness.bonds.iter().copied());
                self.sleepers.extend(new.filter_map(|bond| state.sleeper_in(bond)));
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

    fn find(&mut self, state: &State, tick: Fine) {
        self.pairs.find(state, tick);
        self.found.clear();
        let moving = |id: BodyId| Moving::of(&state.bodies[id], state.header.settings.gravity, tick);
        let mut old = &state.contacts[..];
        for index in 0..self.pairs.list.len() {
            let pair = self.pairs.list[index];
            let (before, first) = (take_pair(&mut old, pair), &state.bodies[pair[0]]);
            let is_remembered =
                !before.is_empty() && before.iter().all(|contact| contact.is_remembered(first));
            if is_remembered && is_settled(first) && is_settled(&state.bodies[pair[1]]) {
                let is_touching = before.iter().any(|contact| contact.is_touching);
                self.found.extend(before.iter().map(|contact| contact.recalled(first, is_touching)));
            } else {
                self.find_for(pair, [moving(pair[0]), moving(pair[1])], before, false);
            }
        }
    }

    /// Scales the last impulses to substeps of another length.
    pub fn set_rates(&mut self, rate_of: impl Fn([BodyId; 2]) -> Option<u32>) {
        for Contact { bodies, cache, .. } in self.found.iter_mut().map(|found| &mut found.contact) {
            let Some(rate) = rate_of(*bodies) else { continue };
            let was = u32::from(core::mem::replace(&mut cache.rate, rate as u16));
            if was != rate && was != 0 {
                let scale = |impulse: Fx| impulse.times(was).over(rate);
                (cache.pushes, cache.friction) = (cache.pushes.map(scale), cache.friction.map(scale));
                cache.twist = scale(cache.twist);
            }
        }
    }

    /// Finds the same pairs' contacts again part-way through a long tick. What the tick has brought
    /// so far is kept, even for a pair that has parted. A pair that `is_done` with its tick stays as it is.
    pub fn refresh<'a>(
        &mut self,
        moving: impl Fn(BodyId) -> Moving<'a>,
        is_done: impl Fn([BodyId; 2]) -> bool,
    ) {
        let mut earlier = core::mem::replace(&mut self.found, core::mem::take(&mut self.earlier));
        let (mut before, mut old) = (core::mem::take(&mut self.before), earlier.drain(..).peekable());
        for index in 0..self.pairs.list.len() {
            let (pair, first) = (self.pairs.list[index], self.found.len());
            let own = core::iter::from_fn(|| old.next_if(|found| found.contact.bodies == pair));
            if is_done(pair) {
                self.found.extend(own);
                continue;
            }
            before.clear();
            before.extend(own.map(|found| found.contact));
            self.find_for(pair, pair.map(&moving), &before, true);
            let is_gone = first == self.found.len();
            let left = before
                .iter()
                .zip(&self.taken)
                .filter(|&(old, &taken)| !taken && (old.force > Fx::ZERO || old.is_sensor && is_gone));
            self.found.extend(left.map(|(&contact, _)| Found { contact, geometry: None }));
        }
        drop(old);
        (self.earlier, self.before) = (earlier, before);
    }

    fn find_for(&mut self, pair: [BodyId; 2], [a, b]: [Moving; 2], before: &[Contact], keeps_force: bool) {
        let is_sensor = a.body.props.sensor || b.body.props.sensor;
        self.find_manifolds([&a, &b], is_sensor);
        self.taken.clear();
        self.taken.resize(before.len(), false);
        for manifold in &self.manifolds {
            let (mut cache, force) = inherit(manifold, a.pose.position, before, &mut self.taken);
            let lead = manifold.lead;
            if lead == Vec3::ZERO && !is_sensor {
                cache.memory = Memory::fresh([a.body, b.body]);
            }
            let contact = Contact {
                bodies: pair,
                is_sensor,
                is_touching: is_sensor || before.iter().any(|contact| contact.is_touching),
                point: a.pose.position + lead + manifold.points[0].offset,
                normal: manifold.normal,
                force: if keeps_force { force } else { Fx::ZERO },
                cache,
            };
            let geometry = Some(Placed { manifold: *manifold, origin: a.pose.position, lead });
            self.found.push(Found { contact, geometry });
        }
    }

    fn find_manifolds(&mut self, [a, b]: [&Moving; 2], is_sensor: bool) {
        self.manifolds.clear();
        let (Some(shape_a), Some(shape_b)) = (a.body.collider(), b.body.collider()) else { return };
        let margin = if is_sensor { TOUCH_DISTANCE } else { CONTACT_MARGIN + a.swing + b.swing };
        let shift = a.shift - b.shift;
        collide(shape_a, &a.pose, shape_b, &b.pose, shift, margin, &mut self.workspace, &mut self.manifolds);
        if is_sensor {
            self.manifolds.truncate(1);
        } else if self.manifolds.len() > 1 && shape_a.is_solid() && shape_b.is_solid() {
            unwedge(
                &mut self.manifolds,
                b.pose.to_world(b.body.spread.center) - a.pose.to_world(a.body.spread.center),
            );
        }
    }

    /// Makes this tick's contacts the state's, with an event for each pair that touched or parted.
    pub fn store(&self, state: &mut State) {
        if self.found.is_empty() && state.contacts.is_empty() {
            return;
        }
        let (mut old, mut new) = (&state.contacts[..], &self.found[..]);
        while let Some(pair) = old
            .first()
            .into_iter()
            .chain(new.first().map(|found| &found.contact))
            .map(|contact| contact.bodies)
            .min()
        {
            let count = new.iter().take_while(|found| found.contact.bodies == pair).count();
            let touches =
                new.split_off(..count).unwrap_or_default().iter().any(|found| found.contact.is_touching);
            if touches != take_pair(&mut old, pair).iter().any(|contact| contact.is_touching) {
                state.header.raise_for_pair(Contact::event(pair, touches), pair.map(|id| &state.bodies[id]));
            }
        }
        let contacts = state.contacts.edit();
        contacts.clear();
        contacts.extend(self.found.iter().map(|found| found.contact));
        state.sort_contacts_by_rest();
    }
}

/// Compounds that lie deep in each other can have parts that push opposite ways and hold them
/// there. Then the deep ones all push along the line of their centres.
fn unwedge(manifolds: &mut Vec<Manifold>, apart: Vec3) {
    let nearer = |manifold: &Manifold, gap: Fx| manifold.points().iter().any(|point| point.separation < gap);
    let normals = |gap: Fx| {
        manifolds.iter().filter(move |manifold| nearer(manifold, gap)).map(|manifold| manifold.normal)
    };
    let is_opposed = |one: &Vec3| normals(TOUCH_DISTANCE).any(|other| one.dot(other) < fx!(-0.5));
    let Some(first) = normals(-CONTACT_MARGIN).find(is_opposed) else { return };
    let way = apart.normalized().unwrap_or(first);
    manifolds.retain(|manifold| nearer(manifold, -CONTACT_MARGIN));
    manifolds.iter_mut().for_each(|manifold| manifold.normal = way);
}

/// Takes a pair's contacts, and all before them, off the front of a sorted list.
fn take_pair<'a>(contacts: &mut &'a [Contact], pair: [BodyId; 2]) -> &'a [Contact] {
    let start = contacts.iter().take_while(|contact| contact.bodies < pair).count();
    let count = contacts[start..].iter().take_while(|contact| contact.bodies == pair).count();
    let (taken, rest) = contacts[start..].split_at(count);
    *contacts = rest;
    taken
}

/// The impulses and the force of the old contact that is most like a manifold. Points are matched by feature, and
/// new ones share the load of those that are gone.
fn inherit(manifold: &Manifold, origin: Vec3, before: &[Contact], taken: &mut [bool]) -> (ContactCache, Fx) {
    let mut cache =
        ContactCache { features: manifold.points.map(|point| point.feature), ..ContactCache::default() };
    let alike = before
        .iter()
        .zip(taken)
        .filter(|(old, taken)| !**taken && old.normal.dot(manifold.normal) > fx!(0.9));
    let middle = || {
        manifold
            .points()
            .iter()
            .map(|point| point.offset)
            .sum::<Vec3>()
            .map(|part| part.over(manifold.count.into()))
    };
    let remoteness = |old: &Contact| {
        if before.len() > 1 { (old.point - origin - middle()).rough_length() } else { Fx::ZERO }
    };
    let Some((old, taken)) = alike.min_by_key(|(old, _)| remoteness(old)) else { return (cache, Fx::ZERO) };
    *taken = true;
    (cache.friction, cache.twist, cache.rounds) = (old.cache.friction, old.cache.twist, old.cache.rounds);
    cache.rate = old.cache.rate;
    let (mut left, mut is_heir) = (old.cache.pushes, [false; 4]);
    for (index, point) in manifold.points().iter().enumerate() {
        match old.cache.features.iter().position(|&feature| feature == point.feature) {
            Some(same) => cache.pushes[index] = core::mem::take(&mut left[same]),
            None => is_heir[index] = point.separation <= TOUCH_DISTANCE,
        }
    }
    let share = left.into_iter().sum::<Fx>().over(is_heir.into_iter().map(u32::from).sum());
    cache.pushes.iter_mut().zip(is_heir).filter(|&(_, is_heir)| is_heir).for_each(|(push, _)| *push = share);
    (cache, old.force)
}
