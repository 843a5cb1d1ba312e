//! The narrow phase: this tick's contacts, whom they wake, and the events that follow from them.
//!
//! Contacts are found once a tick and are speculative: they include what the bodies could reach,
//! and push only once the gap has closed. That is why nothing has to be marked as fast.

use alloc::vec::Vec;

use super::pairs::{Pairs, Stride};
use crate::contact::ContactCache;
use crate::geometry::{Manifold, Workspace, cast_shape, collide};
use crate::math::Fine;
use crate::sleep::{Bond, Member, Rest};
use crate::state::State;
use crate::tolerances::{CONTACT_MARGIN, TOUCH_DISTANCE};
use crate::{Body, BodyId, Contact, Fx, Pose, Vec3, fx};

/// A contact with its geometry.
pub(super) struct Found {
    /// It starts as the last tick left it, and the solver brings it up to date.
    pub contact: Contact,
    /// Its separations are those at the start of the tick.
    pub manifold: Manifold,
    /// How far the first body was moved to find the manifold.
    pub lead: Vec3,
}

#[derive(Default)]
pub(super) struct Collisions {
    pub pairs: Pairs,
    /// By ascending bodies.
    pub found: Vec<Found>,
    manifolds: Vec<Manifold>,
    workspace: Workspace,
    sleepers: Vec<Member>,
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
        loop {
            self.sleepers.clear();
            let old = state.contacts.iter().chain(state.resting_contacts.iter()).filter_map(bond_of);
            self.sleepers.extend(state.bonds().chain(old).filter_map(|bond| state.sleeper_in(bond)));
            if self.sleepers.is_empty() {
                state.sort_contacts_by_rest();
                self.find(state, tick);
                let new = self.found.iter().filter_map(|found| bond_of(&found.contact));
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
        let mut old = &state.contacts[..];
        for index in 0..self.pairs.list.len() {
            let pair = self.pairs.list[index];
            let bodies = [&state.bodies[pair[0]], &state.bodies[pair[1]]];
            let strides = bodies.map(|body| Stride::of(body, state.header.settings.gravity, tick));
            let is_sensor = bodies[0].props.sensor || bodies[1].props.sensor;
            let lead = self.find_manifolds(bodies, strides, is_sensor);
            let before = take_pair(&mut old, pair);
            self.taken.clear();
            self.taken.resize(before.len(), false);
            for manifold in &self.manifolds {
                let mut contact = Contact {
                    bodies: pair,
                    is_sensor,
                    is_touching: is_sensor || before.iter().any(|contact| contact.is_touching),
                    point: bodies[0].pose.position + lead + manifold.points[0].offset,
                    normal: manifold.normal,
                    force: Fx::ZERO,
                    cache: ContactCache::default(),
                };
                contact.cache = inherit(manifold, bodies[0].pose.position, before, &mut self.taken);
                self.found.push(Found { contact, manifold: *manifold, lead });
            }
        }
    }

    /// Fills `manifolds`, and gives how far the first body was moved to find them.
    fn find_manifolds(&mut self, [a, b]: [&Body; 2], strides: [Stride; 2], is_sensor: bool) -> Vec3 {
        self.manifolds.clear();
        let (Some(shape_a), Some(shape_b)) = (a.collider(), b.collider()) else { return Vec3::ZERO };
        let shift = strides[0].shift - strides[1].shift;
        let (near, mut far) = (CONTACT_MARGIN + strides[0].swing + strides[1].swing, shift.rough_length());
        let (mut lead, mut passes_by) = (Vec3::ZERO, false);
        // The nearest features now are a poor guide to a long move, so that is swept instead.
        let can_sweep = far > CONTACT_MARGIN && (shape_a.is_solid() || shape_b.is_solid());
        if let Some(direction) = can_sweep.then(|| shift.normalized()).flatten() {
            let length = shift.dot(direction);
            let hit = cast_shape(shape_a, &a.pose, direction, length, shape_b, &b.pose, &mut self.workspace);
            passes_by = hit.is_none();
            (lead, far) =
                hit.map_or((Vec3::ZERO, Fx::ZERO), |hit| (direction * hit.distance, length - hit.distance));
        }
        let margin = if is_sensor { TOUCH_DISTANCE } else { near + far };
        let pose = Pose::new(a.pose.position + lead, a.pose.rotation);
        collide(shape_a, &pose, shape_b, &b.pose, margin, &mut self.workspace, &mut self.manifolds);
        if is_sensor {
            self.manifolds.truncate(1);
        } else if self.manifolds.len() > 1 && shape_a.is_solid() && shape_b.is_solid() {
            unwedge(&mut self.manifolds, b.center_of_mass() - a.center_of_mass());
        }
        for manifold in self.manifolds.iter_mut().filter(|_| passes_by || lead != Vec3::ZERO) {
            let (led, closing) = (lead.dot(manifold.normal), shift.dot(manifold.normal));
            for point in &mut manifold.points {
                // The plane of a corner that the sweep has cleared must not stop that same move.
                point.separation = if passes_by && point.separation > Fx::ZERO {
                    point.separation.max(closing)
                } else {
                    point.separation + led
                };
            }
        }
        lead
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
/// there. Then only the pushes towards `apart` are kept.
fn unwedge(manifolds: &mut Vec<Manifold>, apart: Vec3) {
    let is_deep =
        |manifold: &&Manifold| manifold.points().iter().any(|point| point.separation < -CONTACT_MARGIN);
    let deep = || manifolds.iter().filter(is_deep).map(|manifold| manifold.normal);
    let Some(first) = deep().find(|&one| deep().any(|other| one.dot(other) < fx!(-0.5))) else { return };
    let way = if first.dot(apart) < Fx::ZERO { -first } else { first };
    manifolds.retain(|manifold| manifold.normal.dot(way) > fx!(-0.5));
}

/// Takes a pair's contacts, and all before them, off the front of a sorted list.
fn take_pair<'a>(contacts: &mut &'a [Contact], pair: [BodyId; 2]) -> &'a [Contact] {
    let start = contacts.iter().take_while(|contact| contact.bodies < pair).count();
    let count = contacts[start..].iter().take_while(|contact| contact.bodies == pair).count();
    let (taken, rest) = contacts[start..].split_at(count);
    *contacts = rest;
    taken
}

/// The impulses of the old contact that is most like a manifold. Points are matched by feature, and
/// new ones share the load of those that are gone.
fn inherit(manifold: &Manifold, origin: Vec3, before: &[Contact], taken: &mut [bool]) -> ContactCache {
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
    let Some((old, taken)) = alike.min_by_key(|(old, _)| remoteness(old)) else { return cache };
    *taken = true;
    (cache.friction, cache.twist) = (old.cache.friction, old.cache.twist);
    let (mut left, mut is_heir) = (old.cache.pushes, [false; 4]);
    for (index, point) in manifold.points().iter().enumerate() {
        match old.cache.features.iter().position(|&feature| feature == point.feature) {
            Some(same) => cache.pushes[index] = core::mem::take(&mut left[same]),
            None => is_heir[index] = point.separation <= TOUCH_DISTANCE,
        }
    }
    let share = left.into_iter().sum::<Fx>().over(is_heir.into_iter().map(u32::from).sum());
    cache.pushes.iter_mut().zip(is_heir).filter(|&(_, is_heir)| is_heir).for_each(|(push, _)| *push = share);
    cache
}
