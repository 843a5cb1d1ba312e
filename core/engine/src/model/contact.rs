//! What the state remembers about two bodies that touch, or soon may.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;

use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};
use tautline_base::codec;
use tautline_base::digest::Digest;
use tautline_base::tree::Tree;

use super::removals::Removals;
use crate::store::item::Item;
use crate::store::{Page, Part};
use crate::{BodyId, EventKind, Fx, Vec3};

/// What warm-starts the next substep. Impulses are over the lighter body's mass, and so are speeds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ContactCache {
    pub features: [u32; 4],
    pub impulses: Impulses,
    /// The speed at which each point of a contact on a load path is to part in the next substep, after an impact.
    pub rebounds: Option<[Fx; 4]>,
    /// How many iterations it was solved in.
    pub iterations: u8,
    /// That substep was one of so many in a second.
    pub rate: u16,
    pub memory: Memory,
    /// The resistance to rolling, as a share of its bound with 14 fractional bits.
    pub rolling: [i16; 3],
}

impl ContactCache {
    /// Scales the impulses to substeps of another length.
    #[inline]
    pub fn change_rate(&mut self, rate: u32) {
        let was = u32::from(core::mem::replace(&mut self.rate, rate as u16));
        if was != rate && was != 0 {
            let (Impulses { normal, friction, twist }, scale) =
                (self.impulses, |impulse: Fx| impulse.times(was).over(rate));
            self.impulses =
                Impulses { normal: normal.map(scale), friction: friction.map(scale), twist: scale(twist) };
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Impulses {
    /// Along the normal, at each point.
    pub normal: [Fx; 4],
    pub friction: Vec3,
    /// About the normal, in m²/s.
    pub twist: Fx,
}

impl Impulses {
    /// The sum along the normal.
    #[inline]
    pub fn push(&self) -> Fx {
        self.normal.into_iter().sum()
    }
}

/// A manifold that is kept for the next tick. `collide/recycling.rs` has its units.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// How much further its bodies may move against each other.
    pub leeway: i32,
    pub count: u8,

    pub face: Option<bool>,
    /// From the contact's point.
    pub offsets: [[i32; 3]; 4],
    pub gaps: [i32; 4],
}

/// A patch on which two bodies touch. A pair can have several, each with its own normal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Contact {
    /// By ascending slot.
    pub(crate) bodies: [BodyId; 2],
    pub(crate) is_sensor: bool,
    /// Otherwise they are only near.
    pub(crate) is_touching: bool,
    pub(crate) point: Vec3,
    pub(crate) normal: Vec3,
    pub(crate) force: Fx,
    #[serde(default)]
    pub(crate) parts: [u32; 2],
    #[serde(skip)]
    pub(crate) cache: ContactCache,
}

impl Contact {
    /// The two bodies.
    pub fn bodies(&self) -> [BodyId; 2] {
        self.bodies
    }

    /// The index of each body's part or triangle. It is 0 for other shapes.
    pub fn parts(&self) -> [u32; 2] {
        self.parts
    }

    /// The middle of the patch, in the world.
    pub fn point(&self) -> Vec3 {
        self.point
    }

    /// The unit direction from the first body to the second.
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// The force along the normal, in newtons, averaged over the last tick.
    pub fn force(&self) -> Fx {
        self.force
    }

    /// Whether one of the bodies is a sensor, so that they overlap without any force.
    pub fn is_sensor(&self) -> bool {
        self.is_sensor
    }

    /// The event for the beginning or the end of a pair's touch.
    pub(crate) fn event([a, b]: [BodyId; 2], begins: bool) -> EventKind {
        if begins { EventKind::Touched(a, b) } else { EventKind::Parted(a, b) }
    }
}

/// Contacts in the order of their bodies. Like a page of a store, the list is sealed once it has
/// gone a tick unchanged.
///
/// It is a slice only during a step. Between steps, read it through [`kept`](Self::kept).
#[derive(Default, Deserialize)]
pub(crate) struct Ledger {
    contacts: Vec<Contact>,
    #[serde(skip)]
    page: Page,
    #[serde(skip)]
    removals: Removals,
}

impl Ledger {
    pub fn edit(&mut self) -> &mut Vec<Contact> {
        self.close_gaps();
        self.page = Page::Written;
        &mut self.contacts
    }

    /// The contacts, without those that were [taken](Self::take_around).
    pub fn kept(&self) -> impl Iterator<Item = &Contact> + Clone {
        let places = self.contacts.iter().enumerate();
        places.filter(|&(place, _)| self.removals.is_kept(place)).map(|(_, contact)| contact)
    }

    /// A body's contacts, in order.
    pub fn around(&mut self, body: BodyId) -> impl Iterator<Item = &Contact> {
        self.removals
            .places_of(body, &self.contacts, Contact::bodies)
            .into_iter()
            .map(|place| &self.contacts[place])
    }

    /// Takes them out, which leaves gaps.
    pub fn take_around(&mut self, body: BodyId) -> Vec<Contact> {
        let places = self.removals.places_of(body, &self.contacts, Contact::bodies);
        for &place in &places {
            self.removals.drop_at(place, self.contacts.len());
            self.page = Page::Written;
        }
        places.into_iter().map(|place| self.contacts[place]).collect()
    }

    /// Makes it a slice again.
    pub fn close_gaps(&mut self) {
        if self.removals.has_dropped_any() {
            let mut places = 0..;
            self.contacts.retain(|_| places.next().is_some_and(|place| self.removals.is_kept(place)));
        }
        self.removals.clear();
    }

    /// Merges the picked contacts into another ledger, in order and without a buffer.
    pub(crate) fn hand_over(&mut self, to: &mut Self, picked: impl Fn(&Contact) -> bool) {
        if !self.iter().any(&picked) {
            return;
        }
        let (mut kept, merged) = (to.len(), to.edit());
        merged.extend(self.iter().filter(|contact| picked(contact)));
        let mut free = merged.len();
        for contact in self.iter().rev().filter(|contact| picked(contact)) {
            let later = merged[..kept].iter().rev().take_while(|other| other.bodies > contact.bodies).count();
            merged.copy_within(kept - later..kept, free - later);
            (kept, free) = (kept - later, free - later - 1);
            merged[free] = *contact;
        }
        self.edit().retain(|contact| !picked(contact));
    }

    fn hash(&self, digest: &mut Digest) -> u128 {
        self.kept().for_each(|contact| digest.add(&(contact, &contact.cache)));
        digest.finish()
    }
}

impl core::ops::Deref for Ledger {
    type Target = [Contact];

    fn deref(&self) -> &[Contact] {
        debug_assert!(!self.removals.has_dropped_any());
        &self.contacts
    }
}

impl Serialize for Ledger {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.kept().count()))?;
        self.kept().try_for_each(|contact| list.serialize_element(contact))?;
        list.end()
    }
}

impl Clone for Ledger {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.removals.clear();
        if source.removals.has_dropped_any() {
            self.contacts.clear();
            self.contacts.reserve(source.contacts.len());
            self.contacts.extend(source.kept());
        } else if !self.page.proves_equal(source.page) {
            self.contacts.clone_from(&source.contacts);
        }
        self.page = source.page;
    }
}

impl Part for Ledger {
    fn items(&self) -> Box<dyn Iterator<Item = Item> + '_> {
        // A pair's patches are all kept or all taken, so each counts the same ones before it.
        let patches =
            self.contacts.chunk_by(|a, b| a.bodies == b.bodies).flat_map(|pair| pair.iter().zip(0..));
        let patches = patches.enumerate().filter(|&(place, _)| self.removals.is_kept(place));
        Box::new(patches.map(|(_, (contact, index))| {
            Item::pair(contact.bodies, index, Tree::of(contact).with("cache", Tree::of(&contact.cache)))
        }))
    }

    fn seal_quiet_pages(&mut self) {
        self.page = self.page.after_tick(|| self.hash(&mut Digest::default()));
    }

    fn hash_into(&self, whole: &mut Digest, page: &mut Digest) {
        whole.add(&self.page.hash_or(|| self.hash(page)));
    }

    fn encode_caches(&self, bytes: &mut Vec<u8>) {
        self.kept().for_each(|contact| codec::encode(&contact.cache, bytes));
    }

    fn decode_caches(&mut self, bytes: &mut &[u8]) -> Result<(), String> {
        self.edit().iter_mut().try_for_each(|contact| codec::take(bytes).map(|cache| contact.cache = cache))
    }

    fn adopt(&mut self) -> Result<(), String> {
        let ordered = self.is_sorted_by_key(|contact| contact.bodies)
            && self.iter().all(|contact| contact.bodies[0] < contact.bodies[1]);
        if ordered { Ok(()) } else { Err("the contacts are out of order".into()) }
    }
}
