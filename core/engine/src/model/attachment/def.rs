//! What an attachment is made from, and the part of that which can be retuned.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, require, within};
use tautline_base::limits::{MAX_COMPLIANCE, MAX_FORCE, MAX_WINCH_SPEED};
use tautline_base::{copying_clone, setters};

use crate::model::sleep::Member;
use crate::{ActorId, BodyId, Fx, Name, ParticleSet, Place, RopeId, Wide};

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
    /// For each particle, the nearest particle of an actor. A gap turns with a rod's particle.
    Actor(ActorId),
    /// One particle of an actor, which may be the attached actor itself.
    ActorAt(ActorId, Place),
}

impl Target {
    /// The rope or the actor, if it is one.
    #[inline]
    pub(crate) fn set(self) -> Option<ParticleSet> {
        match self {
            Self::World | Self::Body(_) => None,
            Self::Rope(rope) | Self::RopeAt(rope, _) => Some(rope.into()),
            Self::Actor(actor) | Self::ActorAt(actor, _) => Some(actor.into()),
        }
    }
}

impl From<ParticleSet> for Target {
    fn from(set: ParticleSet) -> Self {
        match set {
            ParticleSet::Rope(rope) => Self::Rope(rope),
            ParticleSet::Actor(actor) => Self::Actor(actor),
        }
    }
}

impl From<ActorId> for Target {
    fn from(actor: ActorId) -> Self {
        Self::Actor(actor)
    }
}

impl From<(ActorId, Place)> for Target {
    fn from((actor, place): (ActorId, Place)) -> Self {
        Self::ActorAt(actor, place)
    }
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
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether it also holds the orientation of a rod's or a soft body's particles, and so passes
    /// torque. It cannot be changed. The default is false.
    pub orientation: bool,
}

copying_clone!(AttachmentProps { name });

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
        let problem = "cannot be changed: make a new attachment for that";
        require(self.orientation == old.orientation, "orientation", problem)?;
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
/// # use tautline_engine as tautline;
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
    pub(crate) actor: ParticleSet,
    pub(crate) particles: Vec<Place>,
    /// Stands for the particles.
    pub(crate) group: Option<Name>,
    pub(crate) target: Target,
}

impl AttachmentDef {
    /// Holds one particle of a rope or an actor to the world: dynamic, rigid and unbreakable.
    pub fn new(actor: impl Into<ParticleSet>, particle: Place) -> Self {
        Self::group(actor, [particle])
    }

    /// Holds a group of particles, each in its own place.
    pub fn group(actor: impl Into<ParticleSet>, particles: impl IntoIterator<Item = Place>) -> Self {
        let (actor, particles) = (actor.into(), particles.into_iter().collect());
        Self { props: AttachmentProps::default(), actor, particles, group: None, target: Target::World }
    }

    /// The same for a group that [`ActorDef::group`](crate::ActorDef::group) named.
    pub fn named_group(actor: ActorId, name: impl Into<Name>) -> Self {
        Self { group: Some(name.into()), ..Self::group(actor, []) }
    }

    setters! {
        /// What it holds them to: a [`BodyId`], a [`RopeId`] or an [`ActorId`], or one of those two and a [`Place`].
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
        /// Sets [`AttachmentProps::orientation`].
        orientation(bool) => props.orientation;
    }
}

/// What [`World::tie`](crate::World::tie) is given, and a name for the attachment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TieDef {
    pub rope: RopeId,
    pub place: Place,
    pub onto: RopeId,
    pub at: Place,
    pub slip_force: Fx,
    pub name: Name,
}

impl Target {
    pub(crate) fn member(self) -> Option<Member> {
        match self {
            Self::Body(body) => Some(body.into()),
            _ => self.set().map(Member::from),
        }
    }
}
