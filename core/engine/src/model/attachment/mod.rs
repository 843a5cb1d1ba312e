//! Attachments: groups of particles held to the world, a body, a rope or an actor.

pub(crate) mod def;

use alloc::vec::Vec;

pub use def::{AttachmentDef, AttachmentKind, AttachmentProps, Slide, Target, TieDef};
use serde::{Deserialize, Serialize};
use tautline_base::limits::MAX_ATTACHMENTS;
use tautline_base::reusing_clone;

use crate::store::Stored;
use crate::{AttachmentId, Fx, ParticleSet, Place, Quat, Vec3, Wide};

/// One held particle. Its places are as [`Particles`](crate::model::particles::Particles) counts them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub along: Fx,
    /// A point of the world or of the body's space, or the offset from the target particle.
    pub anchor: Vec3,
    /// The place on a target rope or actor.
    pub target_along: Fx,
}

/// An attachment in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub(crate) props: AttachmentProps,
    pub(crate) actor: ParticleSet,
    /// Never `RopeAt` or `ActorAt`: the pins hold the places.
    pub(crate) target: Target,
    /// By ascending place.
    pub(crate) pins: Vec<Pin>,
    /// If it holds orientation: for each pin, the particle's rotation in the target's space.
    pub(crate) turns: Vec<Quat>,
    /// How many attachments the world had made before this one.
    pub(crate) serial: u64,
    pub(crate) force: Vec3,
    pub(crate) broken: bool,
    /// For each pin, the size of its impulse in the last substep.
    #[serde(skip)]
    pub(crate) cache: Vec<Wide>,
}

reusing_clone!(Attachment { props, actor, target, pins, turns, serial, force, broken, cache });

impl Attachment {
    /// Its name, tag, kind and the rest that can be retuned.
    pub fn props(&self) -> &AttachmentProps {
        &self.props
    }

    /// The rope or the actor whose particles it holds.
    pub fn actor(&self) -> ParticleSet {
        self.actor
    }

    /// The places that it holds, in ascending order: [`Place::At`] on a rope, and else [`Place::Particle`].
    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.pins.iter().map(|pin| match self.actor {
            ParticleSet::Rope(_) => Place::At(pin.along),
            ParticleSet::Actor(_) => Place::Particle(pin.along.to_int() as u32),
        })
    }

    /// What it holds them to. A tie to any particle gives [`Target::Rope`] or [`Target::Actor`].
    pub fn target(&self) -> Target {
        self.target
    }

    /// The magnitude of [`force_vector`](Self::force_vector), in newtons.
    pub fn force(&self) -> Fx {
        self.force.length()
    }

    /// The net force that it put on its particles, in newtons, averaged over the last tick.
    pub fn force_vector(&self) -> Vec3 {
        self.force
    }

    /// Whether it has broken. It then holds nothing, but stays in the world until it is removed.
    pub fn is_broken(&self) -> bool {
        self.broken
    }
}

impl Stored for Attachment {
    type Id = AttachmentId;
    type Cache = Vec<Wide>;
    const PLURAL: &'static str = "attachments";
    const MOST: u32 = MAX_ATTACHMENTS;
    const PAGE: usize = 16;
    const HAS_BUFFERS: bool = true;

    fn cache(&self) -> &Vec<Wide> {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut Vec<Wide> {
        &mut self.cache
    }
}
