//! Which features the cases reached. Commands, their options and events are listed through serde, so
//! a new one is counted, or missed, without a word here.

use std::collections::{BTreeMap, BTreeSet};
use std::format;
use std::prelude::v1::*;

use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};
use tautline_base::tree::{Tree, snake_case};
use tautline_engine::internal::Command;
use tautline_engine::{
    ActorId, ActorTouch, Body, BodyId, BodyKind, EventKind, Fx, GeometryView, ParticleSet, Shape, Target,
    World,
};

/// For each feature that was reached, in how many cases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Commands that were accepted, such as `create_body`.
    pub commands: BTreeMap<String, u64>,
    /// The choices and optional values in them, such as `motor=spring` and `break_force`.
    pub options: BTreeMap<String, u64>,
    /// Events, such as `attachment_broke`.
    pub events: BTreeMap<String, u64>,
    /// What worlds came to, such as `rope_taut` and `force_on_hull`.
    pub states: BTreeMap<String, u64>,
}

impl Coverage {
    /// The commands, events and states that no case reached.
    pub fn missed(&self) -> Vec<String> {
        let states = STATES
            .iter()
            .map(|(name, _)| String::from(*name))
            .chain(SHAPES.map(force_on))
            .chain(PAIRS.map(String::from))
            .chain([WOKE.into()]);
        [
            (variants::<Command>(), &self.commands),
            (variants::<EventKind>(), &self.events),
            (states.collect(), &self.states),
        ]
        .into_iter()
        .flat_map(|(all, reached)| all.into_iter().filter(|name| !reached.contains_key(name)))
        .collect()
    }

    pub(super) fn add(&mut self, reached: Reached) {
        let Reached { commands, options, events, states, .. } = reached;
        for (counts, names) in [
            (&mut self.commands, commands),
            (&mut self.options, options),
            (&mut self.events, events),
            (&mut self.states, states),
        ] {
            names.into_iter().for_each(|name| *counts.entry(name).or_default() += 1);
        }
    }
}

type Holds = fn(&World) -> bool;

const STATES: &[(&str, Holds)] = &[
    ("body_asleep", |world| world.bodies().any(|(_, body)| sleeps(body))),
    ("rope_asleep", |world| world.ropes().any(|(_, rope)| rope.is_asleep())),
    ("rope_taut", |world| world.ropes().any(|(_, rope)| rope.tension()[0] > rope.props().mass.times(100))),
    ("rope_bent_at_contact", |world| {
        world.ropes().any(|(_, rope)| rope.points().len() > rope.particles().len())
    }),
    ("rope_on_body", |world| world.rope_contacts().any(|contact| matches!(contact.other, Target::Body(_)))),
    ("rope_on_rope", |world| world.rope_contacts().any(|contact| !matches!(contact.other, Target::Body(_)))),
    ("rod_on_body", |world| presses(world, "rod")),
    ("cloth_on_body", |world| presses(world, "cloth")),
    ("soft_body_on_body", |world| presses(world, "soft_body")),
    ("character_grounded", |world| world.bodies().any(|(_, body)| body.is_grounded())),
    ("sensor_entered", |world| world.contacts().any(|contact| contact.is_sensor())),
];
/// What can touch besides bodies and two ropes, with the kinds in the order of the alphabet.
const PAIRS: [&str; 11] = [
    "cloth_on_cloth",
    "cloth_on_itself",
    "cloth_on_rod",
    "cloth_on_rope",
    "cloth_on_soft_body",
    "rod_on_itself",
    "rod_on_rod",
    "rod_on_rope",
    "rod_on_soft_body",
    "rope_on_soft_body",
    "soft_body_on_soft_body",
];
const WOKE: &str = "body_woke";
const SHAPES: [&str; 8] =
    ["sphere", "box", "capsule", "cylinder", "hull", "compound", "mesh", "height_field"];

fn sleeps(body: &Body) -> bool {
    body.props().kind == BodyKind::Dynamic && body.is_asleep()
}

fn presses(world: &World, kind: &str) -> bool {
    world.actor_contacts().any(|contact| world[contact.actor].props().material.label() == kind)
}

fn pair(world: &World, touch: ActorTouch) -> String {
    let kind = |actor: ActorId| world[actor].props().material.label();
    let (own, other) = match touch.other {
        ParticleSet::Actor(other) if other == touch.actor => return format!("{}_on_itself", kind(other)),
        ParticleSet::Actor(other) => (kind(touch.actor), kind(other)),
        _ => (kind(touch.actor), "rope"),
    };
    format!("{}_on_{}", own.min(other), own.max(other))
}

fn force_on(shape: &str) -> String {
    format!("force_on_{shape}")
}

fn label(shape: &Shape) -> &'static str {
    SHAPES[match shape {
        Shape::Sphere { .. } => 0,
        Shape::Box { .. } => 1,
        Shape::Capsule { .. } => 2,
        Shape::Cylinder { .. } => 3,
        Shape::Shared(geometry) => match geometry.view() {
            GeometryView::Hull { .. } => 4,
            GeometryView::Compound { .. } => 5,
            GeometryView::Mesh { .. } | GeometryView::Unlinked => 6,
            GeometryView::HeightField { .. } => 7,
            view => unreachable!("{view:?} has no label"),
        },
        _ => unreachable!("{shape:?} has no label"),
    }]
}

/// What one case has reached.
#[derive(Default)]
pub(super) struct Reached {
    commands: BTreeSet<String>,
    options: BTreeSet<String>,
    events: BTreeSet<String>,
    states: BTreeSet<String>,
    sleepers: Vec<BodyId>,
}

impl Reached {
    /// Notes a tick's commands, and the world after its step.
    pub fn note(&mut self, commands: &[Command], world: &World) {
        for command in commands {
            if let Tree::Variant(name, content) = Tree::of(command) {
                self.commands.insert(snake_case(&name));
                content.iter().for_each(|content| self.note_options("", content));
            }
        }
        for event in world.events() {
            if let Tree::Variant(name, _) = Tree::of(&event.kind) {
                self.events.insert(snake_case(&name));
            }
        }
        self.states
            .extend(STATES.iter().filter(|(_, holds)| holds(world)).map(|(name, _)| String::from(*name)));
        self.states.extend(world.actor_touches().map(|touch| pair(world, touch)));
        let pressed = world
            .contacts()
            .filter(|contact| contact.force() > Fx::ZERO)
            .flat_map(|contact| contact.bodies());
        self.states
            .extend(pressed.filter_map(|id| world[id].props().shape.as_ref()).map(label).map(force_on));
        if self.sleepers.iter().filter_map(|&id| world.body(id)).any(|body| !body.is_asleep()) {
            self.states.insert(WOKE.into());
        }
        self.sleepers = world.bodies().filter(|(_, body)| sleeps(body)).map(|(id, _)| id).collect();
    }

    fn note_options(&mut self, field: &str, tree: &Tree) {
        match tree {
            Tree::Variant(name, _) if !field.is_empty() => {
                _ = self.options.insert(format!("{field}={}", snake_case(name)))
            }
            Tree::Some(value) if matches!(**value, Tree::Variant(..)) => self.note_options(field, value),
            Tree::Some(_) if !field.is_empty() => _ = self.options.insert(field.into()),
            Tree::List(items) => items.iter().for_each(|item| self.note_options(field, item)),
            Tree::Record(fields) => fields.iter().for_each(|(name, value)| self.note_options(name, value)),
            _ => {}
        }
    }
}

/// The names of an enum's variants, which it tells any reader.
fn variants<T: DeserializeOwned>() -> Vec<String> {
    struct Listener<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Listener<'_> {
        type Error = Error;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            Err(Error::custom("it only listens"))
        }

        fn deserialize_enum<V: Visitor<'de>>(
            self,
            _: &str,
            names: &'static [&'static str],
            visitor: V,
        ) -> Result<V::Value, Error> {
            *self.0 = names;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map struct identifier ignored_any
        }
    }

    let mut names: &[&str] = &[];
    _ = T::deserialize(Listener(&mut names));
    names.iter().map(|name| snake_case(name)).collect()
}
