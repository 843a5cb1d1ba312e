//! What a rope is made from, and the part of that which can be retuned.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, within};
use tautline_base::limits::{
    MAX_BENDING_STIFFNESS, MAX_FORCE, MAX_FRICTION, MAX_RECOVERY_RATE, MAX_SLEEP_SPEED,
    MAX_SOLVER_ITERATIONS, MAX_SUBDIVISIONS, MIN_AXIAL_STIFFNESS, MIN_RECOVERY_RATE, MIN_TIME_STEP,
};
use tautline_base::{copying_clone, setters};

use super::winch::RopeEnd;
use crate::model::particles::matter_of;
use crate::tolerances::{MAX_PASSES, ROPE_STIFFNESS};
use crate::{Fx, Name, Vec3, Winch, fx};

/// The properties of a rope, which [`World::retune_rope`](crate::World::retune_rope) changes.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RopeProps {
    /// For errors, traces and [`World::find_rope`](crate::World::find_rope).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// The whole rope's, in kg, spread evenly along it. The default is 1.
    pub mass: Fx,
    /// Half its thickness, in metres. The default is 0.02.
    pub radius: Fx,
    /// The rate at which its particles' velocity in the world decays, in 1/s. The default is 0.
    pub damping: Fx,
    /// A wind of its own, in m/s, which adds to the world's and to that of areas. With one, its
    /// air resistance counts as 1 at least. The default is none.
    pub wind: Vec3,
    /// Gusts: the whole wind is multiplied by 1 ± up to this, drawn again every 0.25 s. The default is 0.
    pub wind_variation: Fx,
    /// The rate at which its velocity nears the wind's, in 1/s. The default is 0.
    pub air_resistance: Fx,
    /// The rate at which its velocity nears the flow's under water, in 1/s. The default is 5.
    pub water_resistance: Fx,
    /// A tension above this, in newtons and averaged over the tick, breaks what holds its end, or
    /// else what holds its start. The default is never.
    pub max_force: Option<Fx>,
    /// It may sleep once it, and the bodies that it is tied to, have stayed under this speed, in
    /// m/s. The default is that of bodies.
    pub sleep_speed: Option<Fx>,
    /// Otherwise it does not move, pull or collide, and no query finds it. The default is true.
    pub enabled: bool,
    /// The most times that a substep solves it, with all that it is tied to. The default, 8, is
    /// also the least.
    pub solver_iterations: u32,
    /// The longest substep that it takes, in seconds. The default is the world's.
    pub max_time_step: Option<Fx>,
    /// The rate at which a stretch is removed, in 1/s. The default is 30.
    pub stiffness: Fx,
    /// Makes it a spring: the tension that would double its length (EA), in newtons. The default is
    /// that it does not stretch.
    pub axial_stiffness: Option<Fx>,
    /// Whether it touches bodies and other ropes. The default is true.
    pub collide: bool,
    /// Whether it touches itself. The default is true.
    pub collide_self: bool,
    /// The categories that it is in, as for a body. The default is the first.
    pub categories: u32,
    /// The categories that it touches. The default is all.
    pub mask: u32,
    /// Whether it passes through the bodies and ropes that it is attached to. The default is false.
    pub ignore_attached: bool,
    /// Whether bodies feel its touch. Otherwise it only gives way to them. The default is true.
    pub push_bodies: bool,
    /// Whether vertices are added where it touches, so that it follows edges and pegs. Otherwise
    /// its segments are rigid sticks. The default is true.
    pub subdivide: bool,
    /// The most vertices that are added to one segment, but for those that keep it out of a body. The default is 32.
    pub max_subdivisions: u32,
    /// The rate at which an overlap is removed, in 1/s. The default is 10.
    pub contact_hardness: Fx,
    /// The coefficient of friction across the rope, and along it where it is slack. The default is 0.5.
    pub friction: Fx,
    /// The same along a taut rope. Without `subdivide` it is also the rate at which the twist of
    /// attached bodies decays, in 1/s. The default is `friction`.
    pub friction_pull: Option<Fx>,
    /// Whether a [shot](crate::World::shoot) cuts it. The default is true.
    pub shootable: bool,
    /// The winch at its start. The default is none.
    pub start_winch: Option<Winch>,
    /// The winch at its end. The default is none.
    pub end_winch: Option<Winch>,
    /// Makes it a cable, which resists bending and also pushes: the moment that bends it to a radius of a metre (EI),
    /// in N·m². The default is 0.
    #[serde(default)]
    pub bending_stiffness: Fx,
}

copying_clone!(RopeProps { name });

impl Default for RopeProps {
    fn default() -> Self {
        Self {
            name: Name::default(),
            tag: 0,
            mass: Fx::ONE,
            radius: fx!(0.02),
            damping: Fx::ZERO,
            wind: Vec3::ZERO,
            wind_variation: Fx::ZERO,
            air_resistance: Fx::ZERO,
            water_resistance: fx!(5),
            max_force: None,
            sleep_speed: None,
            enabled: true,
            solver_iterations: MAX_PASSES,
            max_time_step: None,
            stiffness: ROPE_STIFFNESS,
            axial_stiffness: None,
            collide: true,
            collide_self: true,
            categories: 1,
            mask: u32::MAX,
            ignore_attached: false,
            push_bodies: true,
            subdivide: true,
            max_subdivisions: 32,
            contact_hardness: fx!(10),
            friction: fx!(0.5),
            friction_pull: None,
            shootable: true,
            start_winch: None,
            end_winch: None,
            bending_stiffness: Fx::ZERO,
        }
    }
}

impl RopeProps {
    pub(crate) fn check(&self) -> Checked {
        self.name.check()?;
        matter_of!(self).check()?;
        within("max_force", self.max_force.unwrap_or_default(), Fx::ZERO..=MAX_FORCE)?;
        within("sleep_speed", self.sleep_speed.unwrap_or_default(), Fx::ZERO..=MAX_SLEEP_SPEED)?;
        within("solver_iterations", self.solver_iterations, MAX_PASSES..=MAX_SOLVER_ITERATIONS)?;
        within("max_time_step", self.max_time_step.unwrap_or(Fx::ONE), MIN_TIME_STEP..=Fx::ONE)?;
        within("stiffness", self.stiffness, MIN_RECOVERY_RATE..=MAX_RECOVERY_RATE)?;
        within("axial_stiffness", self.axial_stiffness.unwrap_or(Fx::ONE), MIN_AXIAL_STIFFNESS..=MAX_FORCE)?;
        within("bending_stiffness", self.bending_stiffness, Fx::ZERO..=MAX_BENDING_STIFFNESS)?;
        within("max_subdivisions", self.max_subdivisions, 1..=MAX_SUBDIVISIONS)?;
        within("contact_hardness", self.contact_hardness, MIN_RECOVERY_RATE..=MAX_RECOVERY_RATE)?;
        within("friction_pull", self.friction_pull.unwrap_or_default(), Fx::ZERO..=MAX_FRICTION)?;
        self.start_winch.iter().chain(&self.end_winch).try_for_each(Winch::check)
    }
}

/// A rope to create with [`World::create_rope`](crate::World::create_rope).
///
/// ```
/// # use tautline_engine as tautline;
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
    pub(crate) asleep: bool,
    pub(crate) bind_radius: Option<Fx>,
    pub(crate) static_start: bool,
    pub(crate) static_end: bool,
    /// A segment, and an offset along it.
    pub(crate) sound: Option<(u32, Fx)>,
}

impl RopeDef {
    /// A rope of 1 kg and 20 segments, drawn in straight lines through two or more points.
    pub fn through(points: impl IntoIterator<Item = Vec3>) -> Self {
        let points = points.into_iter().collect();
        Self {
            props: RopeProps::default(),
            points,
            segments: 20,
            tension: Fx::ZERO,
            velocity: Vec3::ZERO,
            asleep: false,
            bind_radius: None,
            static_start: false,
            static_end: false,
            sound: None,
        }
    }

    /// Gives it a [`Sound`](crate::Sound), at an `offset` from 0 to 1 along a segment.
    #[must_use]
    pub fn sound(self, segment: u32, offset: Fx) -> Self {
        Self { sound: Some((segment, offset)), ..self }
    }

    setters! {
        /// How many equal segments it has. There is one more particle than that.
        segments(u32) => segments;
        /// Makes the rest length the drawn length × (1 − `tension`). Below zero gives slack, and
        /// above zero draws the ends together. The default is 0.
        tension(Fx) => tension;
        /// The starting velocity of every particle, in m/s.
        velocity(Vec3) => velocity;
        /// Starts it asleep as it is drawn, with the bodies that are tied to it before the next step,
        /// unless one of them moves or is driven.
        asleep(bool) => asleep;
        /// Attaches each end to the nearest body within this distance, as
        /// [`World::bind_ends`](crate::World::bind_ends) does.
        bind_radius(Fx) => bind_radius;
        /// Attaches its start to the world.
        static_start(bool) => static_start;
        /// Attaches its end to the world.
        static_end(bool) => static_end;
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
        /// Sets [`RopeProps::wind`].
        wind(Vec3) => props.wind;
        /// Sets [`RopeProps::wind_variation`].
        wind_variation(Fx) => props.wind_variation;
        /// Sets [`RopeProps::air_resistance`].
        air_resistance(Fx) => props.air_resistance;
        /// Sets [`RopeProps::water_resistance`].
        water_resistance(Fx) => props.water_resistance;
        /// Sets [`RopeProps::max_force`].
        max_force(Fx) => props.max_force;
        /// Sets [`RopeProps::sleep_speed`].
        sleep_speed(Fx) => props.sleep_speed;
        /// Sets [`RopeProps::enabled`].
        enabled(bool) => props.enabled;
        /// Sets [`RopeProps::solver_iterations`].
        solver_iterations(u32) => props.solver_iterations;
        /// Sets [`RopeProps::max_time_step`].
        max_time_step(Fx) => props.max_time_step;
        /// Sets [`RopeProps::stiffness`].
        stiffness(Fx) => props.stiffness;
        /// Sets [`RopeProps::axial_stiffness`].
        axial_stiffness(Fx) => props.axial_stiffness;
        /// Sets [`RopeProps::bending_stiffness`].
        bending_stiffness(Fx) => props.bending_stiffness;
        /// Sets [`RopeProps::collide`].
        collide(bool) => props.collide;
        /// Sets [`RopeProps::collide_self`].
        collide_self(bool) => props.collide_self;
        /// Sets [`RopeProps::categories`].
        categories(u32) => props.categories;
        /// Sets [`RopeProps::mask`].
        mask(u32) => props.mask;
        /// Sets [`RopeProps::ignore_attached`].
        ignore_attached(bool) => props.ignore_attached;
        /// Sets [`RopeProps::push_bodies`].
        push_bodies(bool) => props.push_bodies;
        /// Sets [`RopeProps::subdivide`].
        subdivide(bool) => props.subdivide;
        /// Sets [`RopeProps::max_subdivisions`].
        max_subdivisions(u32) => props.max_subdivisions;
        /// Sets [`RopeProps::contact_hardness`].
        contact_hardness(Fx) => props.contact_hardness;
        /// Sets [`RopeProps::friction`].
        friction(Fx) => props.friction;
        /// Sets [`RopeProps::friction_pull`].
        friction_pull(Fx) => props.friction_pull;
        /// Sets [`RopeProps::shootable`].
        shootable(bool) => props.shootable;
        /// Sets [`RopeProps::start_winch`].
        start_winch(Winch) => props.start_winch;
        /// Sets [`RopeProps::end_winch`].
        end_winch(Winch) => props.end_winch;
    }
}

impl RopeProps {
    /// The winch at one end, which starts as the default one.
    pub fn winch_mut(&mut self, end: RopeEnd) -> &mut Winch {
        match end {
            RopeEnd::Start => self.start_winch.get_or_insert_default(),
            RopeEnd::End => self.end_winch.get_or_insert_default(),
        }
    }
}
