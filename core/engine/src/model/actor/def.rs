//! What a rod, a cloth or a soft body is made from, and the part of that which can be retuned.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, within};
use tautline_base::limits::{
    MAX_BEND_COMPLIANCE, MAX_COMPLIANCE, MAX_DAMPING_RATIO, MAX_FORCE, MAX_MODULUS, MAX_POISSON,
    MIN_BEND_COMPLIANCE, MIN_ROD_STIFFNESS, MIN_TIME_STEP, MIN_YOUNG,
};
use tautline_base::setters;

use crate::model::particles::matter_of;
use crate::{Fx, Name, Pose, Vec3, Wide, fx, wide};

/// Which of the three an [`Actor`](crate::Actor) is, and how stiff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Material {
    /// A line of oriented particles that resists bending and twisting, and does not stretch.
    Rod {
        /// EI, in N·m².
        bend_stiffness: Wide,
        /// GJ, in N·m².
        twist_stiffness: Wide,
        /// A tension above this, in newtons and averaged over the tick, breaks what holds its end, or
        /// else what holds its start.
        max_force: Option<Fx>,
    },
    /// A sheet of triangles.
    Cloth {
        /// The strain for each N/m of tension, in m/N. At 0 it does not stretch.
        stretch_compliance: Wide,
        /// The curvature for each N·m/m of bending moment, in 1/(N·m).
        bend_compliance: Wide,
    },
    /// A solid of tetrahedra.
    SoftBody {
        /// Young's modulus, in Pa.
        young: Wide,
        /// Poisson's ratio.
        poisson: Fx,
        /// How fast its wobbling decays, as a share of what would just stop a wobble along its length
        /// from overshooting. It leaves its flight and its spin alone.
        damping_ratio: Fx,
    },
}

impl Material {
    /// A rod's default: about a fishing pole's butt.
    pub const ROD: Self = Self::rod(wide!(100), wide!(100));
    /// A cloth's default: it does not stretch, and bends like canvas.
    pub const CLOTH: Self = Self::cloth(Wide::ZERO, wide!(1000));
    /// A soft body's default: foam rubber.
    pub const SOFT_BODY: Self = Self::soft_body(wide!(100_000), fx!(0.3));

    /// A [`Rod`](Self::Rod) that bears any tension.
    pub const fn rod(bend_stiffness: Wide, twist_stiffness: Wide) -> Self {
        Self::Rod { bend_stiffness, twist_stiffness, max_force: None }
    }

    /// A [`Cloth`](Self::Cloth).
    pub const fn cloth(stretch_compliance: Wide, bend_compliance: Wide) -> Self {
        Self::Cloth { stretch_compliance, bend_compliance }
    }

    /// A [`SoftBody`](Self::SoftBody) with a damping ratio of 0.25.
    pub const fn soft_body(young: Wide, poisson: Fx) -> Self {
        Self::SoftBody { young, poisson, damping_ratio: fx!(0.25) }
    }

    /// `"rod"`, `"cloth"` or `"soft_body"`, as a scene names its table.
    pub const fn label(&self) -> &'static str {
        match self {
            Self::Rod { .. } => "rod",
            Self::Cloth { .. } => "cloth",
            Self::SoftBody { .. } => "soft_body",
        }
    }

    fn check(&self) -> Checked {
        match *self {
            Self::Rod { bend_stiffness, twist_stiffness, max_force } => {
                within("bend_stiffness", bend_stiffness, MIN_ROD_STIFFNESS..=MAX_MODULUS)?;
                within("twist_stiffness", twist_stiffness, MIN_ROD_STIFFNESS..=MAX_MODULUS)?;
                within("max_force", max_force.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)
            }
            Self::Cloth { stretch_compliance, bend_compliance } => {
                within("stretch_compliance", stretch_compliance, Wide::ZERO..=MAX_COMPLIANCE)?;
                within("bend_compliance", bend_compliance, MIN_BEND_COMPLIANCE..=MAX_BEND_COMPLIANCE)
            }
            Self::SoftBody { young, poisson, damping_ratio } => {
                within("young", young, MIN_YOUNG..=MAX_MODULUS)?;
                within("poisson", poisson, Fx::ZERO..=MAX_POISSON)?;
                within("damping_ratio", damping_ratio, Fx::ZERO..=MAX_DAMPING_RATIO)
            }
        }
    }
}

/// The properties of an actor, which [`World::retune_actor`](crate::World::retune_actor) changes.
/// Those that a rope has too mean what they do in [`RopeProps`](crate::RopeProps).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ActorProps {
    /// For errors, traces and [`World::find_actor`](crate::World::find_actor).
    pub name: Name,
    /// Any number that the game likes.
    pub tag: u64,
    /// Its stiffness. The values can be changed, but not the kind.
    pub material: Material,
    /// The whole actor's, in kg, spread evenly. The default is 1.
    pub mass: Fx,
    /// How far its surface is from its particles, in metres. The default is 0.02 for a rod, and else 0.01.
    pub radius: Fx,
    /// The rate at which its particles' velocity and spin in the world decay, in 1/s. The default is 0.
    pub damping: Fx,
    /// A wind of its own, in m/s. The default is none.
    pub wind: Vec3,
    /// Gusts, as a share of the wind. The default is 0.
    pub wind_variation: Fx,
    /// The rate at which its velocity nears the wind's, in 1/s. Cloth has a tenth of it along its
    /// faces. The default is 0.
    pub air_resistance: Fx,
    /// The same under water. The default is 5.
    pub water_resistance: Fx,
    /// The coefficient of friction. The default is 0.5.
    pub friction: Fx,
    /// Whether it touches bodies. The default is true.
    pub collide: bool,
    /// The categories that it is in. The default is the first.
    pub categories: u32,
    /// The categories that it touches. The default is all.
    pub mask: u32,
    /// Whether it passes through the bodies that it is attached to. The default is true.
    pub ignore_attached: bool,
    /// The longest step that it takes, in seconds. The default is what its stiffness needs.
    pub max_time_step: Option<Fx>,
}

impl ActorProps {
    pub(crate) fn of(material: Material) -> Self {
        Self {
            name: Name::default(),
            tag: 0,
            material,
            mass: Fx::ONE,
            radius: if matches!(material, Material::Rod { .. }) { fx!(0.02) } else { fx!(0.01) },
            damping: Fx::ZERO,
            wind: Vec3::ZERO,
            wind_variation: Fx::ZERO,
            air_resistance: Fx::ZERO,
            water_resistance: fx!(5),
            friction: fx!(0.5),
            collide: true,
            categories: 1,
            mask: u32::MAX,
            ignore_attached: true,
            max_time_step: None,
        }
    }

    pub(crate) fn check(&self) -> Checked {
        self.name.check()?;
        self.material.check()?;
        matter_of!(self).check()?;
        within("max_time_step", self.max_time_step.unwrap_or(Fx::ONE), MIN_TIME_STEP..=Fx::ONE)
    }
}

/// An actor's rest shape, as it was given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Recipe {
    Rod { points: Vec<Vec3>, segments: u32, tension: Fx },
    Sheet { corner: Vec3, edges: [Vec3; 2], resolution: [u32; 2] },
    Triangles { points: Vec<Vec3>, triangles: Vec<[u32; 3]> },
    Lattice { pose: Pose, half_extents: Vec3, resolution: [u32; 3] },
    Tetrahedra { points: Vec<Vec3>, tetrahedra: Vec<[u32; 4]> },
}

/// All of an actor that never changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub recipe: Recipe,
    pub groups: Vec<(Name, Vec<u32>)>,
}

/// A rod, a cloth or a soft body to create with [`World::create_actor`](crate::World::create_actor).
/// It is at rest in the shape that it is given.
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{ActorDef, AttachmentDef, World, fx, vec3};
///
/// let mut world = World::default();
/// let sheet = ActorDef::cloth_grid(vec3!(0, 0, 0), [vec3!(0, 0, 1), vec3!(1, 0, 0)], [6, 6]);
/// let sheet = world.create_actor(sheet.damping(fx!(3)).group("top", 0..6))?;
/// world.create_attachment(AttachmentDef::named_group(sheet, "top"))?;
/// (0..300).for_each(|_| world.step());
/// assert!(world[sheet].particles()[35].distance(vec3!(0, -1, 1)) < fx!(0.01));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActorDef {
    pub(crate) props: ActorProps,
    pub(crate) blueprint: Blueprint,
    pub(crate) velocity: Vec3,
}

impl ActorDef {
    /// A rod of equal segments, drawn in straight lines through two or more points.
    pub fn rod(points: impl IntoIterator<Item = Vec3>, segments: u32) -> Self {
        Self::of(
            Material::ROD,
            Recipe::Rod { points: points.into_iter().collect(), segments, tension: Fx::ZERO },
        )
    }

    /// A cloth that spans two edges from a corner, with so many particles along each. The particle
    /// that is i along the first and j along the second has the index i + `resolution[0]`·j.
    pub fn cloth_grid(corner: Vec3, edges: [Vec3; 2], resolution: [u32; 2]) -> Self {
        Self::of(Material::CLOTH, Recipe::Sheet { corner, edges, resolution })
    }

    /// A cloth with a particle at each point. Its triangles are indices into the points.
    pub fn cloth_mesh(points: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self::of(Material::CLOTH, Recipe::Triangles { points, triangles })
    }

    /// A soft box about a position or a [`Pose`], with so many particles along each of its axes. From
    /// the lowest corner, particle (i, j, k) has the index i + nx·(j + ny·k).
    pub fn soft_box(center: impl Into<Pose>, half_extents: Vec3, resolution: [u32; 3]) -> Self {
        Self::of(Material::SOFT_BODY, Recipe::Lattice { pose: center.into(), half_extents, resolution })
    }

    /// A soft body with a particle at each point. Its tetrahedra are indices into the points, in either winding.
    pub fn soft_mesh(points: Vec<Vec3>, tetrahedra: Vec<[u32; 4]>) -> Self {
        Self::of(Material::SOFT_BODY, Recipe::Tetrahedra { points, tetrahedra })
    }

    fn of(material: Material, recipe: Recipe) -> Self {
        let blueprint = Blueprint { recipe, groups: Vec::new() };
        Self { props: ActorProps::of(material), blueprint, velocity: Vec3::ZERO }
    }

    /// Names a group of particles, for [`AttachmentDef::named_group`](crate::AttachmentDef::named_group).
    #[must_use]
    pub fn group(mut self, name: impl Into<Name>, particles: impl IntoIterator<Item = u32>) -> Self {
        self.blueprint.groups.push((name.into(), particles.into_iter().collect()));
        self
    }

    /// A rod like [`rod`](Self::rod)'s whose rest length is the drawn length × (1 − `tension`). Below
    /// zero it is too long for its ends, and bows out between them.
    pub fn stressed_rod(points: impl IntoIterator<Item = Vec3>, segments: u32, tension: Fx) -> Self {
        Self::of(Material::ROD, Recipe::Rod { points: points.into_iter().collect(), segments, tension })
    }

    setters! {
        /// The starting velocity of every particle, in m/s.
        velocity(Vec3) => velocity;
        /// Sets all the properties at once, such as another actor's.
        props(ActorProps) => props;
        /// Sets [`ActorProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`ActorProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`ActorProps::material`].
        material(Material) => props.material;
        /// Sets [`ActorProps::mass`].
        mass(Fx) => props.mass;
        /// Sets [`ActorProps::radius`].
        radius(Fx) => props.radius;
        /// Sets [`ActorProps::damping`].
        damping(Fx) => props.damping;
        /// Sets [`ActorProps::wind`].
        wind(Vec3) => props.wind;
        /// Sets [`ActorProps::wind_variation`].
        wind_variation(Fx) => props.wind_variation;
        /// Sets [`ActorProps::air_resistance`].
        air_resistance(Fx) => props.air_resistance;
        /// Sets [`ActorProps::water_resistance`].
        water_resistance(Fx) => props.water_resistance;
        /// Sets [`ActorProps::friction`].
        friction(Fx) => props.friction;
        /// Sets [`ActorProps::collide`].
        collide(bool) => props.collide;
        /// Sets [`ActorProps::categories`].
        categories(u32) => props.categories;
        /// Sets [`ActorProps::mask`].
        mask(u32) => props.mask;
        /// Sets [`ActorProps::ignore_attached`].
        ignore_attached(bool) => props.ignore_attached;
        /// Sets [`ActorProps::max_time_step`].
        max_time_step(Fx) => props.max_time_step;
    }
}
