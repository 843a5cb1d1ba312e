//! What a control is made from, and the part of that which can be retuned.

use serde::{Deserialize, Serialize};
use tautline_base::setters;

use super::{Effect, Subject};
use crate::{BodyId, Name, Place, RopeId};

/// The properties of a control, which [`World::retune_control`](crate::World::retune_control) changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ControlProps {
    /// For errors, traces and [`World::find_control`](crate::World::find_control).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// Whether it acts. The default is true.
    pub enabled: bool,
    /// What it does.
    pub effect: Effect,
}

/// A control to create with [`World::create_control`](crate::World::create_control).
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{BodyDef, ControlDef, Effect, Vec3, World, fx, vec3};
///
/// let mut world = World::default();
/// let load = world.create_body(BodyDef::dynamic().position(vec3!(3, 0, 4)))?;
/// let lamp = world.create_body(BodyDef::kinematic())?;
/// let aim = Effect::Aim { axis: Vec3::Z, point: Vec3::ZERO };
/// world.create_control(ControlDef::body(lamp, aim).target(load))?;
///
/// (0..30).for_each(|_| world.step());
/// let beam = world[lamp].rotation() * Vec3::Z;
/// assert!(beam.distance(world[load].position().normalized().unwrap()) < fx!(1e-6));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlDef {
    pub(crate) props: ControlProps,
    pub(crate) subject: Subject,
    pub(crate) target: Option<BodyId>,
}

impl ControlDef {
    /// Acts on a body.
    pub fn body(body: BodyId, effect: Effect) -> Self {
        Self::new(Subject::Body(body), effect)
    }

    /// Acts on a rope's particles from one place to another, with [`Effect::Adhere`] or [`Effect::Expel`].
    pub fn rope(rope: RopeId, between: [Place; 2], effect: Effect) -> Self {
        Self::new(Subject::Rope(rope, between), effect)
    }

    fn new(subject: Subject, effect: Effect) -> Self {
        Self {
            props: ControlProps { name: Name::default(), tag: 0, enabled: true, effect },
            subject,
            target: None,
        }
    }

    setters! {
        /// The body that it goes by. Without one, points and directions are in world space.
        target(BodyId) => target;
        /// Sets all the properties at once, such as another control's.
        props(ControlProps) => props;
        /// Sets [`ControlProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`ControlProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`ControlProps::enabled`].
        enabled(bool) => props.enabled;
    }
}
