//! What a body is made from, and the part of that which can be retuned.

use alloc::format;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, each_within, no_longer_than, require, within};
use tautline_base::limits::{
    MAX_DAMPING, MAX_FRICTION, MAX_GRAVITY_SCALE, MAX_MASS, MAX_ROLLING_RESISTANCE, MAX_SIZE, MAX_SPEED,
    MIN_GYRATION, MIN_MASS,
};
use tautline_base::{copying_clone, setters};
use tautline_geometry::MassShape;

use crate::{Character, Fx, Name, Pose, Quat, Shape, Vec3, Wide};

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyKind {
    /// Gravity, forces and whatever it is tied to.
    #[default]
    Dynamic,
    /// Only its own velocities, which nothing but a command changes.
    Kinematic,
    /// Nothing.
    Fixed,
}

/// The properties of a body, which [`World::retune_body`](crate::World::retune_body) changes.
///
/// Mass, inertia, damping, the gravity scale and locks act while the body is dynamic.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyProps {
    /// For errors, traces and [`World::find_body`](crate::World::find_body).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// What moves it. A body that becomes fixed stops.
    pub kind: BodyKind,
    /// Without one, the default, it touches nothing and turns like a ball of 0.5 m radius.
    pub shape: Option<Shape>,
    /// In kg. The default is 1.
    pub mass: Fx,
    /// The moments of inertia about the body's own axes through its centre of mass, in kg·m². The
    /// default is those of the solid shape.
    pub inertia: Option<[Wide; 3]>,
    /// The rate at which its velocity decays, in 1/s. The default is 0.
    pub linear_damping: Fx,
    /// The rate at which its angular velocity decays, in 1/s. The default is 0.
    pub angular_damping: Fx,
    /// How much of the world's gravity it feels. The default is 1.
    pub gravity_scale: Fx,
    /// The world axes, as `[x, y, z]`, along which it cannot move while it is dynamic.
    pub lock_translation: [bool; 3],
    /// The world axes, as `[x, y, z]`, about which it cannot turn while it is dynamic.
    pub lock_rotation: [bool; 3],
    /// Two bodies' frictions combine as their geometric mean. The default is 0.5.
    pub friction: Fx,
    /// From 0, the default, to 1. Two bodies' restitutions combine as the larger.
    pub restitution: Fx,
    /// Whether its shape touches other bodies and is found by queries. The default is true.
    pub collide: bool,
    /// Whether it only reports the bodies that overlap it, with no force. The default is false.
    pub sensor: bool,
    /// The categories that it is in, one for each bit. The default is the first.
    pub categories: u32,
    /// The categories that it touches. Two bodies touch if each is in the other's mask. The
    /// default is all.
    pub mask: u32,
    /// Its centre of mass in its own space, about which it keeps the same inertia. The default is the solid shape's.
    #[serde(default)]
    pub centre_of_mass: Option<Vec3>,
    /// A torque of this times the normal force times the rolling radius opposes rolling. Two bodies' combine as the
    /// larger. The default is 0.
    #[serde(default)]
    pub rolling_resistance: Fx,
    /// The velocity of its surface in its own space, as on a conveyor, in m/s. Friction draws what touches it along.
    #[serde(default)]
    pub surface_velocity: Vec3,
    /// Makes a dynamic body with a capsule an upright walker. The default is none.
    #[serde(default)]
    pub character: Option<Character>,
}

copying_clone!(BodyProps { name, shape });

impl Default for BodyProps {
    fn default() -> Self {
        Self {
            name: Name::default(),
            tag: 0,
            kind: BodyKind::Dynamic,
            shape: None,
            mass: Fx::ONE,
            inertia: None,
            linear_damping: Fx::ZERO,
            angular_damping: Fx::ZERO,
            gravity_scale: Fx::ONE,
            lock_translation: [false; 3],
            lock_rotation: [false; 3],
            friction: crate::fx!(0.5),
            restitution: Fx::ZERO,
            collide: true,
            sensor: false,
            categories: 1,
            mask: u32::MAX,
            centre_of_mass: None,
            rolling_resistance: Fx::ZERO,
            surface_velocity: Vec3::ZERO,
            character: None,
        }
    }
}

impl BodyProps {
    /// Checks every field, and gives the spread of mass that follows from them.
    pub(crate) fn check(&self) -> Checked<MassShape> {
        self.name.check()?;
        self.shape.as_ref().map_or(Ok(()), Shape::check)?;
        within("mass", self.mass, MIN_MASS..=MAX_MASS)?;
        within("linear_damping", self.linear_damping, Fx::ZERO..=MAX_DAMPING)?;
        within("angular_damping", self.angular_damping, Fx::ZERO..=MAX_DAMPING)?;
        within("gravity_scale", self.gravity_scale, -MAX_GRAVITY_SCALE..=MAX_GRAVITY_SCALE)?;
        within("friction", self.friction, Fx::ZERO..=MAX_FRICTION)?;
        within("restitution", self.restitution, Fx::ZERO..=Fx::ONE)?;
        within("rolling_resistance", self.rolling_resistance, Fx::ZERO..=MAX_ROLLING_RESISTANCE)?;
        no_longer_than("surface_velocity", self.surface_velocity, MAX_SPEED)?;
        each_within("centre_of_mass", self.centre_of_mass.unwrap_or_default(), MAX_SIZE)?;
        if let Some(character) = self.character {
            require(self.kind == BodyKind::Dynamic, "character", "needs a dynamic body")?;
            require(!self.sensor, "character", "cannot be a sensor")?;
            character.check(self.shape.as_ref())?;
        }
        let is_solid = self.shape.as_ref().is_none_or(Shape::is_solid);
        let problem = "is a mesh or a height field, which only a fixed or kinematic body can have";
        require(is_solid || self.kind != BodyKind::Dynamic, "shape", problem)?;
        let mut spread = MassShape::of(self.shape.as_ref());
        if let Some(moments) = self.inertia {
            (spread.axes, spread.gyration) = (Quat::IDENTITY, gyration(moments, self.mass)?);
        }
        spread.center = self.centre_of_mass.unwrap_or(spread.center);
        if self.kind != BodyKind::Dynamic {
            // Such a body turns about its origin, which is where a game steers it by.
            spread.center = Vec3::ZERO;
        }
        Ok(spread)
    }

    /// The axes about which it cannot turn while it is dynamic.
    #[inline]
    pub(crate) fn rotation_locks(&self) -> [bool; 3] {
        if self.character.is_some() { [true; 3] } else { self.lock_rotation }
    }
}

fn gyration(moments: [Wide; 3], mass: Fx) -> Checked<Vec3> {
    let radii = moments.map(|moment| (moment / mass.into()).sqrt().to_fx());
    if let Some(axis) = radii.iter().position(|radius| !(MIN_GYRATION..=MAX_SIZE).contains(radius)) {
        let problem = format!(
            "has the moment {}, but √(moment / mass) must be from {MIN_GYRATION} to {MAX_SIZE} m",
            moments[axis]
        );
        return Err(Fault::new("inertia", problem));
    }
    // In a real body two moments never differ by more than the third. Games bend that rule.
    let [a, b, c] = moments;
    let plausible =
        [(a, b - c), (b, c - a), (c, a - b)].iter().all(|&(third, gap)| gap.abs() <= third.times(100));
    require(plausible, "inertia", "has two moments that differ by more than 100 times the third")?;
    Ok(radii.into())
}

/// A body to create with [`World::create_body`](crate::World::create_body).
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{BodyDef, Shape, World, fx, vec3};
///
/// let crate_shape = Shape::Box { half_extents: vec3!(1, 0.5, 0.5) };
/// let def = BodyDef::dynamic().position(vec3!(0, 3, 0)).mass(fx!(500)).shape(crate_shape);
/// let mut world = World::default();
/// let id = world.create_body(def)?;
/// assert_eq!(world[id].props().mass, fx!(500));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BodyDef {
    pub(crate) props: BodyProps,
    pub(crate) pose: Pose,
    pub(crate) velocity: Vec3,
    pub(crate) angular_velocity: Vec3,
}

impl BodyDef {
    /// A dynamic body of 1 kg, at rest at the origin.
    pub fn dynamic() -> Self {
        Self::default()
    }

    /// A kinematic body, at rest at the origin.
    pub fn kinematic() -> Self {
        Self::default().kind(BodyKind::Kinematic)
    }

    /// A fixed body at the origin.
    pub fn fixed() -> Self {
        Self::default().kind(BodyKind::Fixed)
    }

    setters! {
        /// Where its origin starts.
        position(Vec3) => pose.position;
        /// How it starts turned. Any length but zero will do.
        rotation(Quat) => pose.rotation;
        /// The starting velocity of its centre of mass, in m/s.
        velocity(Vec3) => velocity;
        /// Its starting angular velocity about world axes, in rad/s.
        angular_velocity(Vec3) => angular_velocity;
        /// Sets all the properties at once, such as another body's.
        props(BodyProps) => props;
        /// Sets [`BodyProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`BodyProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`BodyProps::kind`].
        kind(BodyKind) => props.kind;
        /// Sets [`BodyProps::shape`].
        shape(Shape) => props.shape;
        /// Sets [`BodyProps::mass`].
        mass(Fx) => props.mass;
        /// Sets [`BodyProps::inertia`].
        inertia([Wide; 3]) => props.inertia;
        /// Sets [`BodyProps::linear_damping`].
        linear_damping(Fx) => props.linear_damping;
        /// Sets [`BodyProps::angular_damping`].
        angular_damping(Fx) => props.angular_damping;
        /// Sets [`BodyProps::gravity_scale`].
        gravity_scale(Fx) => props.gravity_scale;
        /// Sets [`BodyProps::lock_translation`].
        lock_translation([bool; 3]) => props.lock_translation;
        /// Sets [`BodyProps::lock_rotation`].
        lock_rotation([bool; 3]) => props.lock_rotation;
        /// Sets [`BodyProps::friction`].
        friction(Fx) => props.friction;
        /// Sets [`BodyProps::restitution`].
        restitution(Fx) => props.restitution;
        /// Sets [`BodyProps::collide`].
        collide(bool) => props.collide;
        /// Sets [`BodyProps::sensor`].
        sensor(bool) => props.sensor;
        /// Sets [`BodyProps::categories`].
        categories(u32) => props.categories;
        /// Sets [`BodyProps::mask`].
        mask(u32) => props.mask;
        /// Sets [`BodyProps::centre_of_mass`].
        centre_of_mass(Vec3) => props.centre_of_mass;
        /// Sets [`BodyProps::rolling_resistance`].
        rolling_resistance(Fx) => props.rolling_resistance;
        /// Sets [`BodyProps::surface_velocity`].
        surface_velocity(Vec3) => props.surface_velocity;
        /// Sets [`BodyProps::character`].
        character(Character) => props.character;
    }
}
