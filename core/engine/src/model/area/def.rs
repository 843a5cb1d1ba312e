//! What an area is made from. All of it can be retuned.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, each_within, no_longer_than, unit_rotation, within};
use tautline_base::limits::{MAX_COORDINATE, MAX_DAMPING, MAX_DENSITY, MAX_SPEED, MIN_SIZE};
use tautline_base::setters;

use crate::{Fx, Name, Pose, Quat, Vec3, fx};

/// What fills an area.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Medium {
    /// A wind that adds to the world's. It moves ropes and actors that have air resistance.
    Wind {
        /// In m/s, along the world's axes.
        velocity: Vec3,
    },
    /// Water, whose surface is the area's top. It buoys and drags ropes, actors and dynamic bodies.
    Water {
        /// In kg/m³.
        density: Fx,
        /// In m/s, along the world's axes.
        flow: Vec3,
        /// The rate at which a floating body takes up the flow and loses its spin, in 1/s. For any
        /// body, the rate is this times the mass that it displaces over its own and its added mass.
        damping: Fx,
    },
}

impl Medium {
    /// Still fresh water: a density of 1,000 and a damping of 2.
    pub const WATER: Self = Self::Water { density: fx!(1_000), flow: Vec3::ZERO, damping: fx!(2) };
}

/// The properties of an area, which [`World::retune_area`](crate::World::retune_area) changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AreaProps {
    /// For errors, traces and [`World::find_area`](crate::World::find_area).
    pub name: Name,
    /// Any number that the game likes.
    pub tag: u64,
    /// What fills it.
    pub medium: Medium,
    /// Half the size of its box along each of its axes, in metres.
    pub half_extents: Vec3,
    /// The centre of its box. The default is the origin.
    pub position: Vec3,
    /// How its box is turned. Any length but zero will do.
    pub rotation: Quat,
}

impl AreaProps {
    /// Checks every field, and gives the box's pose.
    pub(super) fn check(&self) -> Checked<Pose> {
        self.name.check()?;
        for half in self.half_extents.to_array() {
            within("half_extents", half, MIN_SIZE..=MAX_COORDINATE)?;
        }
        each_within("position", self.position, MAX_COORDINATE)?;
        match self.medium {
            Medium::Wind { velocity } => no_longer_than("velocity", velocity, MAX_SPEED)?,
            Medium::Water { density, flow, damping } => {
                within("density", density, Fx::ZERO..=MAX_DENSITY)?;
                no_longer_than("flow", flow, MAX_SPEED)?;
                within("damping", damping, Fx::ZERO..=MAX_DAMPING)?;
            }
        }
        Ok(Pose::new(self.position, unit_rotation("rotation", self.rotation)?))
    }
}

/// An area to create with [`World::create_area`](crate::World::create_area).
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{AreaDef, BodyDef, Medium, Shape, World, fx, vec3};
///
/// // A raft of a quarter of the water's density floats a quarter under.
/// let mut world = World::default();
/// world.create_area(AreaDef::new(Medium::WATER, vec3!(50, 5, 50)).position(vec3!(0, -5, 0)))?;
/// let shape = Shape::Box { half_extents: vec3!(1, 0.2, 1) };
/// let raft = world.create_body(BodyDef::dynamic().shape(shape).mass(fx!(400)))?;
/// (0..600).for_each(|_| world.step());
/// assert!((world[raft].position().y - fx!(0.1)).abs() < fx!(0.001));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AreaDef {
    pub(crate) props: AreaProps,
}

impl AreaDef {
    /// A box of wind or water about the origin.
    pub fn new(medium: Medium, half_extents: Vec3) -> Self {
        let (position, rotation) = (Vec3::ZERO, Quat::IDENTITY);
        Self { props: AreaProps { name: Name::default(), tag: 0, medium, half_extents, position, rotation } }
    }

    setters! {
        /// Sets all the properties at once, such as another area's.
        props(AreaProps) => props;
        /// Sets [`AreaProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`AreaProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`AreaProps::position`].
        position(Vec3) => props.position;
        /// Sets [`AreaProps::rotation`].
        rotation(Quat) => props.rotation;
    }
}
