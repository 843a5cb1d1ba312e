//! All that decides a world's future.

mod actors;
pub(crate) mod anchors;
mod areas;
mod attachments;
pub(crate) mod bytes;
mod contacts;
mod controls;
mod couplings;
mod joints;
mod mentions;
mod particles;
pub(crate) mod query;
pub(crate) mod rigging;
pub(crate) mod ropes;
mod sleep;
mod teleport;
pub(crate) mod trees;

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::{Deserialize, Serialize};
use tautline_base::digest::Digest;
use tautline_base::limits::MAX_PARTICLES;
use tautline_base::{error, reusing_clone};

use crate::model::contact::Ledger;
use crate::store::indexed::Indexed;
use crate::store::{Part, Store};
use crate::{
    Actor, Anchor, Area, Attachment, Body, Control, Error, Event, EventKind, HookGroup, Joint, LoopGroup,
    Name, Random, Rope, Settings,
};

/// A 128-bit hash of all of a world's state. It prints as 32 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateHash(pub u128);

impl fmt::Display for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl fmt::Debug for StateHash {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// The state that belongs to no object.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Header {
    pub tick: u64,
    pub settings: Settings,
    /// How many objects have been made whose order of creation matters.
    pub serials: u64,
    /// The last step's events, then those that commands have raised for the next.
    pub events: Vec<Event>,
    /// What [`World::random`](crate::World::random) draws from.
    #[serde(default)]
    pub random: Random,
}

reusing_clone!(Header { tick, settings, serials, events, random });

impl Header {
    /// Adds an event to those of the step that is next or under way.
    pub fn raise(&mut self, kind: EventKind, name: &Name, tag: u64) {
        self.events.push(Event {
            tick: self.tick + 1,
            kind,
            name: name.clone(),
            tag,
            other: None,
            touch: None,
        });
    }

    /// The same for an event between two objects.
    pub fn raise_between(&mut self, kind: EventKind, [(name, tag), other]: [(&Name, u64); 2]) {
        let other = Some((other.0.clone(), other.1));
        self.events.push(Event { tick: self.tick + 1, kind, name: name.clone(), tag, other, touch: None });
    }

    pub fn raise_for_pair(&mut self, kind: EventKind, bodies: [&Body; 2]) {
        self.raise_between(kind, bodies.map(|body| (&body.props.name, body.props.tag)));
    }

    fn check(&self) -> Result<(), String> {
        self.settings.check().map_err(|fault| fault.of("world", "").to_string())?;
        if self.tick.max(self.serials) > u64::MAX / 2 {
            return Err("a counter is out of range".into());
        }
        let current =
            |event: &Event| (self.tick..=self.tick + 1).contains(&event.tick) && event.name.check().is_ok();
        let sound = self.events.iter().all(current) && self.events.is_sorted_by_key(|event| event.tick);
        if sound { Ok(()) } else { Err("an event does not belong to this tick".into()) }
    }
}

/// Declares the state's parts, so that copying, bytes, the hash and the merge of threads cannot miss one.
macro_rules! state {
    ($(
        $object:ident($_id:ident): $_one:ident, $all:ident, $($_method:ident),+
        in $store:ident { $($part:ident: $type:ty),* } $_tables:tt;
    )+) => {
        #[derive(Default, Serialize, Deserialize)]
        pub(crate) struct State {
            pub header: Header,
            $(pub $all: $store<$object>, $(pub $part: $type,)*)+
        }

        reusing_clone!(State { header, $($all, $($part,)*)+ });

        impl State {
            pub const PART_NAMES: &[&str] = &[$(stringify!($all), $(stringify!($part),)*)+];

            pub fn parts(&self) -> impl Iterator<Item = &dyn Part> {
                [$(&self.$all as &dyn Part, $(&self.$part,)*)+].into_iter()
            }

            pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut dyn Part> {
                [$(&mut self.$all as &mut dyn Part, $(&mut self.$part,)*)+].into_iter()
            }

            /// How many objects there are of each kind.
            pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
                [$((stringify!($all), self.$all.iter().count() as u64)),+].into_iter()
            }
        }
    };
}

tautline_base::object_kinds!(state);

impl State {
    pub fn hash(&self) -> StateHash {
        let (mut whole, mut page) = (Digest::default(), Digest::default());
        whole.add(&self.header);
        self.parts().for_each(|part| part.hash_into(&mut whole, &mut page));
        StateHash(whole.finish())
    }

    /// Refuses `more` particles if the world has no room for them.
    pub fn check_particle_room(&self, more: usize) -> Result<(), Error> {
        if self.ropes.total_size() + self.actors.total_size() + more > MAX_PARTICLES as usize {
            return Err(error::full("particles", MAX_PARTICLES));
        }
        Ok(())
    }

    /// The same for a check that may come many times in a tick.
    pub fn ask_particle_room(&mut self, more: usize) -> Result<(), Error> {
        self.ropes.expect_search();
        self.actors.expect_search();
        self.check_particle_room(more)
    }

    /// Checks a decoded state, so that it is safe to step, and works out what its bytes leave out.
    pub fn adopt(&mut self) -> Result<(), String> {
        self.header.check()?;
        self.parts_mut().try_for_each(Part::adopt)?;
        self.check_contacts()?;
        self.adopt_objects().map_err(|error| error.to_string())
    }

    fn adopt_objects(&mut self) -> Result<(), Error> {
        for body in self.bodies.values_mut() {
            body.adopt().map_err(|fault| fault.of("body", &body.props.name))?;
        }
        for rope in self.ropes.values_mut() {
            rope.adopt().map_err(|fault| fault.of("rope", &rope.props.name))?;
        }
        self.check_particle_room(0)?;
        for actor in self.actors.values_mut() {
            actor.adopt().map_err(|fault| fault.of(actor.props.material.label(), &actor.props.name))?;
        }
        for (_, attachment) in self.attachments.iter() {
            let checked = attachment.check(self);
            checked.map_err(|fault| fault.of("attachment", &attachment.props.name))?;
        }
        for (_, joint) in self.joints.iter() {
            joint.check(&self.bodies).map_err(|fault| fault.of("joint", &joint.props.name))?;
        }
        for (_, joint) in self.joints.iter() {
            joint
                .check_gear(&self.joints, &self.bodies)
                .map_err(|fault| fault.of("joint", &joint.props.name))?;
        }
        self.check_anchors()?;
        self.check_controls()?;
        self.check_areas()?;
        self.check_rigging()
    }
}
