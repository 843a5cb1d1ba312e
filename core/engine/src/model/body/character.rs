//! Characters: upright capsules that walk.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, each_within, no_longer_than, require, within};
use tautline_base::limits::{MAX_COORDINATE, MAX_FORCE, MAX_SLOPE, MAX_SPEED};
use tautline_base::setters;

use super::Body;
use crate::tolerances::FOOT_GRIP;
use crate::{BodyId, Fx, Shape, Vec3, fx};

/// What makes a dynamic capsule an upright walker. Its up is its capsule's axis, which nothing but a command turns.
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{BodyDef, Character, Shape, World, fx, vec3};
///
/// let mut world = World::default();
/// let floor = world.create_body(BodyDef::fixed().shape(Shape::Box { half_extents: vec3!(9, 1, 9) }))?;
/// let capsule = Shape::Capsule { radius: fx!(0.3), half_height: fx!(0.6) };
/// let def = BodyDef::dynamic().shape(capsule).mass(fx!(80)).position(vec3!(0, 1.9, 0));
/// let player = world.create_body(def.character(Character::default()))?;
///
/// world.walk(player, vec3!(2, 0, 0))?;
/// (0..60).for_each(|_| world.step());
/// assert_eq!(world[player].ground().map(|ground| ground.body), Some(floor));
/// assert!((world[player].velocity().x - fx!(2)).abs() < fx!(0.001));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// The highest step that it walks up, and keeps its feet on going down, in metres. The default is 0.3.
    pub step_height: Fx,
    /// The steepest ground on which it stands, in radians. The default is 0.8, or about 46°.
    pub max_slope: Fx,
    /// The most that its feet push along the ground, in newtons, whatever the friction. The default is 20 for each kg.
    pub max_force: Option<Fx>,
    /// The most force with which it makes for its walk's velocity in the air, in newtons. The default is 0.
    pub air_force: Fx,
}

impl Default for Character {
    fn default() -> Self {
        Self { step_height: fx!(0.3), max_slope: fx!(0.8), max_force: None, air_force: Fx::ZERO }
    }
}

impl Character {
    setters! {
        /// Sets [`step_height`](#structfield.step_height).
        step_height(Fx) => step_height;
        /// Sets [`max_slope`](#structfield.max_slope).
        max_slope(Fx) => max_slope;
        /// Sets [`max_force`](#structfield.max_force).
        max_force(Fx) => max_force;
        /// Sets [`air_force`](#structfield.air_force).
        air_force(Fx) => air_force;
    }

    /// The most force of its feet, if it has this mass.
    pub(crate) fn grip(&self, mass: Fx) -> Fx {
        self.max_force.unwrap_or_else(|| mass * FOOT_GRIP)
    }

    pub(super) fn check(&self, shape: Option<&Shape>) -> Checked {
        let Some(&Shape::Capsule { radius, half_height }) = shape else {
            return require(false, "character", "needs a capsule as its `shape`");
        };
        within("step_height", self.step_height, Fx::ZERO..=(radius + half_height).times(2))?;
        within("max_slope", self.max_slope, Fx::ZERO..=MAX_SLOPE)?;
        within("max_force", self.max_force.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        within("air_force", self.air_force, Fx::ZERO..=MAX_FORCE)
    }
}

/// What a character stands on, as the last step left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ground {
    /// The body.
    pub body: BodyId,
    /// The index of its part or triangle. It is 0 for other shapes.
    pub part: u32,
    /// Where the character stands on it, in the world.
    pub point: Vec3,
    /// The unit direction out of its surface. On the edge of a step, that of the tread.
    pub normal: Vec3,
    /// The velocity of its surface at that point, in m/s.
    pub velocity: Vec3,
    /// The force with which the character pressed on it, in newtons, averaged over the tick.
    pub force: Fx,
}

/// What a character has been told to do, and where that has got it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Gait {
    pub walk: Vec3,
    /// The speed of the jump that the next step is to begin with, or zero.
    pub jump: Fx,
    pub ground: Option<Ground>,
}

impl Gait {
    pub(super) fn check(&self) -> Checked {
        no_longer_than("velocity", self.walk, MAX_SPEED)?;
        within("speed", self.jump, Fx::ZERO..=MAX_SPEED)?;
        let Some(ground) = self.ground else { return Ok(()) };
        each_within("ground", ground.point, MAX_COORDINATE.times(2))?;
        each_within("ground", ground.normal, fx!(1.001))
    }
}

impl Body {
    /// What a character stands on. `None` in the air, on too steep a slope, and for any other body.
    pub fn ground(&self) -> Option<Ground> {
        self.gait.as_ref()?.ground
    }

    /// Whether it is a character that has a [`ground`](Self::ground).
    pub fn is_grounded(&self) -> bool {
        self.ground().is_some()
    }

    /// The velocity that a character was last told to [`walk`](crate::World::walk) at. It is zero for any other body.
    pub fn walk_velocity(&self) -> Vec3 {
        self.gait.as_ref().map_or(Vec3::ZERO, |gait| gait.walk)
    }

    /// A character's gait, with a change that has been checked.
    pub(crate) fn gait_with(&self, change: impl FnOnce(&mut Gait)) -> Checked<Gait> {
        let mut gait = self.gait.as_deref().copied().unwrap_or_default();
        require(self.gait.is_some(), "character", "is needed for the body to walk or jump")?;
        change(&mut gait);
        gait.check().map(|()| gait)
    }

    pub(crate) fn set_gait(&mut self, gait: Gait) {
        self.gait.iter_mut().for_each(|own| **own = gait);
    }

    pub(crate) fn set_ground(&mut self, ground: Option<Ground>) {
        self.gait.iter_mut().for_each(|gait| gait.ground = ground);
    }
}
