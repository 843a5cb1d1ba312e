//! Attachments: groups of particles held to the world, a body or a rope.

mod def;

use alloc::format;
use alloc::vec::Vec;

pub use def::{AttachmentDef, AttachmentKind, AttachmentProps, Slide, Target};
use serde::{Deserialize, Serialize};

use crate::error::{Checked, Fault, each_within, require, within};
use crate::limits::{MAX_ATTACHMENTS, MAX_COORDINATE, MAX_SEGMENTS, MAX_SIZE};
use crate::macros::reusing_clone;
use crate::store::{Store, Stored};
use crate::{AttachmentId, Body, Fx, Place, Rope, RopeId, Vec3, Wide};

/// One held particle. Places are lengths along the rope, so they outlast a renumbering.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub along: Fx,
    /// A point of the world or of the body's space, or the offset from the target particle.
    pub anchor: Vec3,
    /// The place on a target rope.
    pub target_along: Fx,
}

/// An attachment in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub(crate) props: AttachmentProps,
    pub(crate) rope: RopeId,
    /// Never `RopeAt`: the pins hold the places.
    pub(crate) target: Target,
    /// By ascending place.
    pub(crate) pins: Vec<Pin>,
    /// How many attachments the world had made before this one.
    pub(crate) serial: u64,
    pub(crate) force: Vec3,
    pub(crate) broken: bool,
    /// For each pin, the size of its impulse in the last substep.
    #[serde(skip)]
    pub(crate) cache: Vec<Wide>,
}

reusing_clone!(Attachment { props, rope, target, pins, serial, force, broken, cache });

impl Attachment {
    /// Its name, tag, kind and the rest that can be retuned.
    pub fn props(&self) -> &AttachmentProps {
        &self.props
    }

    /// The rope whose particles it holds.
    pub fn rope(&self) -> RopeId {
        self.rope
    }

    /// The places that it holds, from the rope's start on.
    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.pins.iter().map(|pin| Place::At(pin.along))
    }

    /// What it holds them to. A tie to any part of a rope gives [`Target::Rope`].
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

    /// Attaches the particles where they are. The rope and the target exist.
    pub(crate) fn new(
        def: &AttachmentDef,
        serial: u64,
        bodies: &Store<Body>,
        ropes: &Store<Rope>,
    ) -> Checked<Self> {
        def.props.check()?;
        require(!def.particles.is_empty(), "particles", "is empty")?;
        let rope = &ropes[def.rope];
        let particles = def.particles.iter().map(|&place| rope.particle("particles", place));
        let mut particles = particles.collect::<Checked<Vec<_>>>()?;
        particles.sort_unstable();
        particles.dedup();
        let pin = |&particle: &u32| {
            let along = match def.props.slide {
                Some(_) => rope.within_slide_range(rope.along("particles", def.particles[0])?),
                None => rope.along_particle(particle),
            };
            let (anchor, target_along) = anchor(rope.vertex_at(along).position, def.target, bodies, ropes)?;
            Ok(Pin { along, anchor, target_along })
        };
        let attachment = Self {
            props: def.props.clone(),
            rope: def.rope,
            target: if let Target::RopeAt(rope, _) = def.target { Target::Rope(rope) } else { def.target },
            pins: particles.iter().map(pin).collect::<Checked<_>>()?,
            serial,
            force: Vec3::ZERO,
            broken: false,
            cache: Vec::new(),
        };
        attachment.check(bodies, ropes)?;
        Ok(attachment)
    }

    /// Checks a new or decoded attachment against the objects that it names.
    pub(crate) fn check(&self, bodies: &Store<Body>, ropes: &Store<Rope>) -> Checked {
        self.props.check()?;
        let gone = |field| Fault::new(field, "does not exist");
        let rope = ropes.get(self.rope).ok_or_else(|| gone("actor"))?;
        within("particles", self.pins.len(), 1..=MAX_SEGMENTS as usize + 1)?;
        if self.props.slide.is_some() {
            require(self.pins.len() == 1, "particles", "must be one place for an attachment that slides")?;
            let problem = "must be a body or the world for an attachment that slides";
            require(!matches!(self.target, Target::Rope(_)), "target", problem)?;
        }
        for pin in &self.pins {
            within("particles", pin.along, Fx::ZERO..=rope.rest_length)?;
            match self.target {
                Target::World => each_within("target", pin.anchor, MAX_COORDINATE)?,
                Target::Body(body) => bodies.get(body).ok_or_else(|| gone("target")).and(check_reach(pin))?,
                Target::Rope(id) => {
                    let other = ropes.get(id).ok_or_else(|| gone("target"))?;
                    within("target_particle", pin.target_along, Fx::ZERO..=other.rest_length)?;
                    let itself =
                        id == self.rope && rope.particle_at(pin.along) == rope.particle_at(pin.target_along);
                    require(
                        !itself || self.broken,
                        "target",
                        "would tie a particle to itself; name another place on the rope",
                    )?;
                    check_reach(pin)?;
                }
                Target::RopeAt(..) => return Err(Fault::new("target", "is not resolved")),
            }
        }
        let ascending = self.pins.is_sorted_by(|a, b| rope.particle_at(a.along) < rope.particle_at(b.along));
        // A winch may have reeled in the places of one that is broken.
        require(ascending || self.broken, "particles", "is out of order")
    }
}

fn check_reach(pin: &Pin) -> Checked {
    if pin.anchor.max_norm() <= MAX_SIZE {
        return Ok(());
    }
    Err(Fault::new("target", format!("is more than {MAX_SIZE} m from the particle")))
}

/// A position in a target's terms, and the place on the target if that is a rope.
fn anchor(position: Vec3, target: Target, bodies: &Store<Body>, ropes: &Store<Rope>) -> Checked<(Vec3, Fx)> {
    let (rope, particle) = match target {
        Target::World => return Ok((position, Fx::ZERO)),
        Target::Body(body) => return Ok((bodies[body].pose.to_local(position), Fx::ZERO)),
        Target::RopeAt(rope, place) => (&ropes[rope], ropes[rope].particle("target_particle", place)?),
        Target::Rope(rope) => {
            let gaps = ropes[rope].positions.iter().map(|&other| (other - position).length_squared());
            (&ropes[rope], gaps.zip(0..).min().map_or(0, |(_, nearest)| nearest))
        }
    };
    Ok((position - rope.positions[particle as usize], rope.along_particle(particle)))
}

impl Stored for Attachment {
    type Id = AttachmentId;
    type Cache = Vec<Wide>;
    const PLURAL: &'static str = "attachments";
    const MOST: u32 = MAX_ATTACHMENTS;
    const PAGE: usize = 16;

    fn cache(&self) -> &Vec<Wide> {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut Vec<Wide> {
        &mut self.cache
    }
}
