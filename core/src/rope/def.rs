//! What a rope is made from, and the part of that which can be retuned.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::error::{Checked, within};
use crate::limits::{MAX_DAMPING, MAX_MASS, MAX_SIZE, MIN_MASS, MIN_SIZE};
use crate::macros::setters;
use crate::{Fx, Name, Vec3, fx};

/// The properties of a rope, which [`World::retune_rope`](crate::World::retune_rope) changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RopeProps {
    /// For errors, traces and [`World::find_rope`](crate::World::find_rope).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// The whole rope's, in kg, spread evenly along it. The default is 1.
    pub mass: Fx,
    /// How thick to draw it, in metres. The default is 0.02.
    pub radius: Fx,
    /// The rate at which its particles' velocity in the world decays, in 1/s. The default is 0.
    pub damping: Fx,
}

impl Default for RopeProps {
    fn default() -> Self {
        Self { name: Name::default(), tag: 0, mass: Fx::ONE, radius: fx!(0.02), damping: Fx::ZERO }
    }
}

impl RopeProps {
    pub(crate) fn check(&self) -> Checked {
        self.name.check()?;
        within("mass", self.mass, MIN_MASS..=MAX_MASS)?;
        within("radius", self.radius, MIN_SIZE..=MAX_SIZE)?;
        within("damping", self.damping, Fx::ZERO..=MAX_DAMPING)
    }
}

/// A rope to create with [`World::create_rope`](crate::World::create_rope).
///
/// ```
/// use tautline::{RopeDef, World, fx, vec3};
///
/// let def = RopeDef::through([vec3!(0, 0, 0), vec3!(8, 0, 0)]).segments(32).tension(fx!(-0.25));
/// let mut world = World::default();
/// let id = world.create_rope(def)?;
/// assert_eq!(world[id].rest_length(), fx!(10));
/// assert_eq!(world[id].particles().len(), 33);
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RopeDef {
    pub(crate) props: RopeProps,
    pub(crate) points: Vec<Vec3>,
    pub(crate) segments: u32,
    pub(crate) tension: Fx,
    pub(crate) velocity: Vec3,
}

impl RopeDef {
    /// A rope of 1 kg and 20 segments, drawn in straight lines through two or more points.
    pub fn through(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points = points.into_iter().collect();
        Self { props: RopeProps::default(), points, segments: 20, tension: Fx::ZERO, velocity: Vec3::ZERO }
    }

    setters! {
        /// How many equal segments it has. There is one more particle than that.
        segments(u32) => segments;
        /// Makes the rest length the drawn length × (1 − `tension`). Below zero gives slack, and
        /// above zero draws the ends together. The default is 0.
        tension(Fx) => tension;
        /// The starting velocity of every particle, in m/s.
        velocity(Vec3) => velocity;
        /// Sets all the properties at once, such as another rope's.
        props(RopeProps) => props;
        /// Sets [`RopeProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`RopeProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`RopeProps::mass`].
        mass(Fx) => props.mass;
        /// Sets [`RopeProps::radius`].
        radius(Fx) => props.radius;
        /// Sets [`RopeProps::damping`].
        damping(Fx) => props.damping;
    }
}
