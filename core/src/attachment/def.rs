//! What an attachment is made from, and the part of that which can be retuned.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::error::{Checked, require, within};
use crate::limits::{MAX_COMPLIANCE, MAX_FORCE, MAX_WINCH_SPEED};
use crate::macros::setters;
use crate::{BodyId, Fx, Name, Place, RopeId, Wide};

/// Whether an attachment acts on its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AttachmentKind {
    /// The particles and the target pull on each other.
    #[default]
    Dynamic,
    /// The particles follow the target exactly, and the target feels nothing. It cannot break.
    Static,
}

/// What an attachment holds its particles to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Target {
    /// The world.
    #[default]
    World,
    /// A body.
    Body(BodyId),
    /// For each particle, the nearest particle of another rope. A particle has no orientation, so
    /// any gap between the two keeps its direction in the world.
    Rope(RopeId),
    /// One particle of a rope, which may be the attached rope itself.
    RopeAt(RopeId, Place),
}

impl From<BodyId> for Target {
    fn from(body: BodyId) -> Self {
        Self::Body(body)
    }
}

impl From<RopeId> for Target {
    fn from(rope: RopeId) -> Self {
        Self::Rope(rope)
    }
}

impl From<(RopeId, Place)> for Target {
    fn from((rope, place): (RopeId, Place)) -> Self {
        Self::RopeAt(rope, place)
    }
}

/// How an attachment slides along its rope, as a hand or the trolley of a zip line does. It stops at
/// the rope's ends and at other attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slide {
    /// The speed that it seeks towards the rope's end, in m/s.
    pub speed: Fx,
    /// The most force that it uses for that, in newtons.
    pub max_force: Fx,
}

impl Slide {
    /// Runs with no friction.
    pub const FREE: Self = Self::braked(Fx::ZERO);
    /// Holds its place against any load.
    pub const LOCKED: Self = Self::braked(MAX_FORCE);

    /// Holds its place up to a force, in newtons, and drags with that force beyond it.
    pub const fn braked(max_force: Fx) -> Self {
        Self::driven(Fx::ZERO, max_force)
    }

    /// Travels at a speed towards the rope's end, in m/s, with up to a force, in newtons.
    pub const fn driven(speed: Fx, max_force: Fx) -> Self {
        Self { speed, max_force }
    }
}

/// The properties of an attachment, which
/// [`World::retune_attachment`](crate::World::retune_attachment) changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttachmentProps {
    /// For errors, traces and [`World::find_attachment`](crate::World::find_attachment).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// Whether it acts on its target. The default is dynamic.
    pub kind: AttachmentKind,
    /// How far each particle gives, in m/N. The default is 0, which is rigid.
    pub compliance: Wide,
    /// It breaks when its [force](crate::Attachment::force) is above this, in newtons. The
    /// default is never.
    pub break_force: Option<Fx>,
    /// Attachments are updated by ascending order, then by creation. Where they disagree about a
    /// particle, the last one wins. The default is 0.
    pub order: i32,
    /// Makes it a grip that can slide along its rope. The default is that it stays in its place.
    pub slide: Option<Slide>,
}

impl AttachmentProps {
    pub(crate) fn check(&self) -> Checked {
        self.name.check()?;
        within("compliance", self.compliance, Wide::ZERO..=MAX_COMPLIANCE)?;
        within("break_force", self.break_force.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        if let Some(Slide { speed, max_force }) = self.slide {
            within("speed", speed, -MAX_WINCH_SPEED..=MAX_WINCH_SPEED)?;
            within("max_force", max_force, Fx::ZERO..=MAX_FORCE)?;
        }
        if self.kind == AttachmentKind::Static {
            require(
                self.compliance == Wide::ZERO,
                "compliance",
                "needs a dynamic attachment: a static one is exact",
            )?;
            require(
                self.break_force.is_none(),
                "break_force",
                "needs a dynamic attachment: a static one never breaks",
            )?;
        }
        Ok(())
    }

    pub(crate) fn check_change_from(&self, old: &Self) -> Checked {
        let problem = "can be changed, but not added or taken away: make a new attachment for that";
        require(self.slide.is_some() == old.slide.is_some(), "slide", problem)
    }
}

/// An attachment to create with [`World::create_attachment`](crate::World::create_attachment).
///
/// Particles attach where they are, relative to the target, so nothing jumps. To attach one
/// elsewhere, first move it with [`World::set_particle_position`](crate::World::set_particle_position).
///
/// ```
/// use tautline::{AttachmentDef, Place, RopeDef, World, vec3};
///
/// let mut world = World::default();
/// let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(2, 0, 0)]))?;
/// // Two held particles make the rope leave the wall at a set angle.
/// world.create_attachment(AttachmentDef::group(rope, [Place::Start, Place::Particle(1)]))?;
/// (0..60).for_each(|_| world.step());
/// assert_eq!(world[rope].particles()[1], vec3!(0.1, 0, 0));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttachmentDef {
    pub(crate) props: AttachmentProps,
    pub(crate) rope: RopeId,
    pub(crate) particles: Vec<Place>,
    pub(crate) target: Target,
}

impl AttachmentDef {
    /// Holds one particle of a rope to the world: dynamic, rigid and unbreakable.
    pub fn new(rope: RopeId, particle: Place) -> Self {
        Self::group(rope, [particle])
    }

    /// Holds a group of a rope's particles, each in its own place.
    pub fn group(rope: RopeId, particles: impl IntoIterator<Item = Place>) -> Self {
        let particles = particles.into_iter().collect();
        Self { props: AttachmentProps::default(), rope, particles, target: Target::World }
    }

    setters! {
        /// What it holds them to: a [`BodyId`], a [`RopeId`], or a rope and a [`Place`] on it.
        target(impl Into<Target>) => target;
        /// Sets all the properties at once, such as another attachment's.
        props(AttachmentProps) => props;
        /// Sets [`AttachmentProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`AttachmentProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`AttachmentProps::kind`].
        kind(AttachmentKind) => props.kind;
        /// Sets [`AttachmentProps::compliance`].
        compliance(Wide) => props.compliance;
        /// Sets [`AttachmentProps::break_force`].
        break_force(Fx) => props.break_force;
        /// Sets [`AttachmentProps::order`].
        order(i32) => props.order;
        /// Sets [`AttachmentProps::slide`]. It then takes hold exactly at its place, between particles too.
        slide(Slide) => props.slide;
    }
}
