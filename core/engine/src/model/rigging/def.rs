//! What hook groups and loop groups are made from, and the parts of that which can be retuned.

use alloc::format;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, require, within};
use tautline_base::limits::{MAX_FORCE, MAX_FRICTION, MAX_HOOK_LIMIT, MAX_SIZE, MIN_SIZE};
use tautline_base::setters;

use super::AnchoringPoint;
use crate::{Fx, Name, fx};

const RED: [u8; 4] = [220, 60, 50, 255];
const YELLOW: [u8; 4] = [240, 200, 40, 255];
const ORANGE: [u8; 4] = [250, 140, 30, 255];
const GREEN: [u8; 4] = [60, 190, 90, 255];
const BLUE: [u8; 4] = [60, 140, 240, 255];
const MARKER_SIZE: Fx = fx!(0.08);

/// When a hooked pair breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Breakage {
    /// A tick in which the pair's force is above this counts against it, in newtons.
    pub max_tension: Fx,
    /// It breaks on this many such ticks, which need not be in a row.
    pub after_count: u32,
}

impl Breakage {
    /// Breaks a pair on the `after_count`th tick in which its force is above `max_tension`.
    pub const fn new(max_tension: Fx, after_count: u32) -> Self {
        Self { max_tension, after_count }
    }
}

/// The recoil of a hook that breaks free: an impulse against the force that held it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapback {
    /// The impulse for each newton of the force at the break, in seconds.
    pub scale: Fx,
    /// The greatest impulse, in N·s.
    pub max_impulse: Fx,
}

impl Snapback {
    /// An impulse of `scale` × the force at the break, up to `max_impulse`.
    pub const fn new(scale: Fx, max_impulse: Fx) -> Self {
        Self { scale, max_impulse }
    }
}

/// The properties of a hook group, which [`World::retune_hook_group`](crate::World::retune_hook_group)
/// changes. Colours are red, green, blue and alpha.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HookGroupProps {
    /// For errors, traces and [`World::find_hook_group`](crate::World::find_hook_group).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// Whether it takes part at all. Switching it off lets go under any load. The default is on.
    pub enabled: bool,
    /// On, it hooks a loop group that is in range. Off, it lets go when it may. The default is off.
    pub hook: bool,
    /// Whether it may let go under any load. The default is that it may not.
    pub always_allow_unhooking: bool,
    /// Otherwise it may once no pair's force is above this, in newtons, beside the hook's own weight. The default is 20.
    pub detach_force: Fx,
    /// Whether pairs must keep the circular order of both groups' points. The default is that they need not.
    pub prevent_crossing: bool,
    /// The spring that draws a pair together, in N/m. The default is 40,000.
    pub attract_stiffness: Fx,
    /// Its damper, in N·s/m. The default is a tenth of the stiffness, whatever that is.
    pub attract_damping: Option<Fx>,
    /// The greatest force of the two together, in newtons. The default is 2,000.
    pub attract_max_force: Fx,
    /// A pair attaches once it is this near, in metres. The default is 0.05.
    pub attach_distance: Fx,
    /// How far a hook turns each way about its loop's x axis, in radians. The default is freely.
    pub limit_x: Option<Fx>,
    /// The same about its own y axis.
    pub limit_y: Option<Fx>,
    /// Turning about either is resisted with this × `pin_radius` × the pair's force. The default is 0.
    pub friction: Fx,
    /// The radius at which a hook rubs on its loop, in metres. The default is 0.02.
    pub pin_radius: Fx,
    /// When a pair breaks under its load. The default is never.
    pub breakage: Option<Breakage>,
    /// The recoil of a hook whose pair breaks. The default is none.
    pub snapback: Option<Snapback>,
    /// Whether it has [markers](crate::World::hook_markers). The default is that it has.
    pub display: bool,
    /// Their radius, in metres. The default is 0.08.
    pub display_size: Fx,
    /// The default is red.
    pub out_of_range_color: [u8; 4],
    /// The default is yellow.
    pub in_range_color: [u8; 4],
    /// The default is orange.
    pub attracting_color: [u8; 4],
    /// The default is green.
    pub attached_color: [u8; 4],
    /// The default is blue.
    pub detachable_color: [u8; 4],
}

impl Default for HookGroupProps {
    fn default() -> Self {
        Self {
            name: Name::default(),
            tag: 0,
            enabled: true,
            hook: false,
            always_allow_unhooking: false,
            detach_force: fx!(20),
            prevent_crossing: false,
            attract_stiffness: fx!(40_000),
            attract_damping: None,
            attract_max_force: fx!(2_000),
            attach_distance: fx!(0.05),
            limit_x: None,
            limit_y: None,
            friction: Fx::ZERO,
            pin_radius: fx!(0.02),
            breakage: None,
            snapback: None,
            display: true,
            display_size: MARKER_SIZE,
            out_of_range_color: RED,
            in_range_color: YELLOW,
            attracting_color: ORANGE,
            attached_color: GREEN,
            detachable_color: BLUE,
        }
    }
}

impl HookGroupProps {
    pub(crate) fn damping(&self) -> Fx {
        self.attract_damping.unwrap_or(self.attract_stiffness.over(10))
    }

    pub(crate) fn check(&self) -> Checked {
        self.name.check()?;
        let force = |field, value| within(field, value, Fx::ZERO..=MAX_FORCE);
        force("detach_force", self.detach_force)?;
        force("attract_stiffness", self.attract_stiffness)?;
        force("attract_damping", self.damping())?;
        force("attract_max_force", self.attract_max_force)?;
        within("attach_distance", self.attach_distance, MIN_SIZE..=MAX_SIZE)?;
        for (field, limit) in [("limit_x", self.limit_x), ("limit_y", self.limit_y)] {
            within(field, limit.unwrap_or_default(), Fx::ZERO..=MAX_HOOK_LIMIT).map_err(|fault| {
                Fault::new(field, fault.problem + " radians; with none the hook turns freely")
            })?;
        }
        within("friction", self.friction, Fx::ZERO..=MAX_FRICTION)?;
        within("pin_radius", self.pin_radius, MIN_SIZE..=MAX_SIZE)?;
        within("display_size", self.display_size, MIN_SIZE..=MAX_SIZE)?;
        if let Some(Breakage { max_tension, after_count }) = self.breakage {
            force("max_tension", max_tension).map_err(inside("breakage"))?;
            require(after_count > 0, "after_count", "must be 1 or more").map_err(inside("breakage"))?;
        }
        let Some(Snapback { scale, max_impulse }) = self.snapback else { return Ok(()) };
        force("scale", scale).and(force("max_impulse", max_impulse)).map_err(inside("snapback"))
    }
}

/// Makes the fault of an inner key one of the key that holds it.
pub(crate) fn inside(outer: &'static str) -> impl Fn(Fault) -> Fault {
    move |Fault { field, problem }| Fault::new(outer, format!("is not valid: `{field}` {problem}"))
}

/// A hook group to create with [`World::create_hook_group`](crate::World::create_hook_group).
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{AnchoringPoint, BodyDef, HookGroupDef, HookState, LoopGroupDef, Vec3, World, fx, vec3};
///
/// let mut world = World::default();
/// let beam = world.create_body(BodyDef::fixed())?;
/// let bucket = world.create_body(BodyDef::dynamic().position(vec3!(0, -0.8, 0)).mass(fx!(10)))?;
/// let hook = world.create_hook_group(HookGroupDef::new([AnchoringPoint::on_body(beam, Vec3::ZERO)]))?;
/// world.create_loop_group(LoopGroupDef::new([AnchoringPoint::on_body(bucket, vec3!(0, 0.3, 0))]))?;
///
/// world.hook(hook, true)?;
/// (0..60).for_each(|_| world.step());
/// assert_eq!(world[hook].state(), HookState::Hooked);
/// assert!((world[hook].pairs()[0].force() - fx!(98.1)).abs() < fx!(0.01));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HookGroupDef {
    pub(crate) props: HookGroupProps,
    pub(crate) points: Vec<AnchoringPoint>,
    pub(crate) default_point: Option<AnchoringPoint>,
}

impl HookGroupDef {
    /// A group of these hooks. To prevent crossing, list them round in the same direction as the loops.
    pub fn new(points: impl IntoIterator<Item = AnchoringPoint>) -> Self {
        Self { props: HookGroupProps::default(), points: points.into_iter().collect(), default_point: None }
    }

    setters! {
        /// Where the hooks go that are left over when it hooks a loop group.
        default_point(AnchoringPoint) => default_point;
        /// Sets all the properties at once, such as another group's.
        props(HookGroupProps) => props;
        /// Sets [`HookGroupProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`HookGroupProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`HookGroupProps::enabled`].
        enabled(bool) => props.enabled;
        /// Sets [`HookGroupProps::hook`].
        hook(bool) => props.hook;
        /// Sets [`HookGroupProps::always_allow_unhooking`].
        always_allow_unhooking(bool) => props.always_allow_unhooking;
        /// Sets [`HookGroupProps::detach_force`].
        detach_force(Fx) => props.detach_force;
        /// Sets [`HookGroupProps::prevent_crossing`].
        prevent_crossing(bool) => props.prevent_crossing;
        /// Sets [`HookGroupProps::attract_stiffness`].
        attract_stiffness(Fx) => props.attract_stiffness;
        /// Sets [`HookGroupProps::attract_damping`].
        attract_damping(Fx) => props.attract_damping;
        /// Sets [`HookGroupProps::attract_max_force`].
        attract_max_force(Fx) => props.attract_max_force;
        /// Sets [`HookGroupProps::attach_distance`].
        attach_distance(Fx) => props.attach_distance;
        /// Sets [`HookGroupProps::limit_x`].
        limit_x(Fx) => props.limit_x;
        /// Sets [`HookGroupProps::limit_y`].
        limit_y(Fx) => props.limit_y;
        /// Sets [`HookGroupProps::friction`].
        friction(Fx) => props.friction;
        /// Sets [`HookGroupProps::pin_radius`].
        pin_radius(Fx) => props.pin_radius;
        /// Sets [`HookGroupProps::breakage`].
        breakage(Breakage) => props.breakage;
        /// Sets [`HookGroupProps::snapback`].
        snapback(Snapback) => props.snapback;
        /// Sets [`HookGroupProps::display`].
        display(bool) => props.display;
        /// Sets [`HookGroupProps::display_size`].
        display_size(Fx) => props.display_size;
        /// Sets [`HookGroupProps::out_of_range_color`].
        out_of_range_color([u8; 4]) => props.out_of_range_color;
        /// Sets [`HookGroupProps::in_range_color`].
        in_range_color([u8; 4]) => props.in_range_color;
        /// Sets [`HookGroupProps::attracting_color`].
        attracting_color([u8; 4]) => props.attracting_color;
        /// Sets [`HookGroupProps::attached_color`].
        attached_color([u8; 4]) => props.attached_color;
        /// Sets [`HookGroupProps::detachable_color`].
        detachable_color([u8; 4]) => props.detachable_color;
    }
}

/// The properties of a loop group, which [`World::retune_loop_group`](crate::World::retune_loop_group)
/// changes. Colours are red, green, blue and alpha.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoopGroupProps {
    /// For errors, traces and [`World::find_loop_group`](crate::World::find_loop_group).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// Whether it can be hooked. Switching it off lets go under any load. The default is on.
    pub enabled: bool,
    /// A hook group comes into range when the two centroids are this near, in metres. The default is 1.
    pub range: Fx,
    /// It leaves again only this much further out, in metres. The default is 0.
    pub range_extension: Fx,
    /// Whether it has [markers](crate::World::loop_markers). The default is that it has.
    pub display: bool,
    /// Their radius, in metres. The default is 0.08.
    pub display_size: Fx,
    /// Whether its centroid's marker has `range` as its radius instead. The default is that it has not.
    pub show_range: bool,
    /// The default is red.
    pub out_of_range_color: [u8; 4],
    /// The default is yellow.
    pub in_range_color: [u8; 4],
    /// The default is orange.
    pub attracting_color: [u8; 4],
}

impl Default for LoopGroupProps {
    fn default() -> Self {
        Self {
            name: Name::default(),
            tag: 0,
            enabled: true,
            range: Fx::ONE,
            range_extension: Fx::ZERO,
            display: true,
            display_size: MARKER_SIZE,
            show_range: false,
            out_of_range_color: RED,
            in_range_color: YELLOW,
            attracting_color: ORANGE,
        }
    }
}

impl LoopGroupProps {
    pub(crate) fn check(&self) -> Checked {
        self.name.check()?;
        within("range", self.range, Fx::ZERO..=MAX_SIZE)?;
        within("range_extension", self.range_extension, Fx::ZERO..=MAX_SIZE)?;
        within("display_size", self.display_size, MIN_SIZE..=MAX_SIZE)
    }
}

/// A loop group to create with [`World::create_loop_group`](crate::World::create_loop_group).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopGroupDef {
    pub(crate) props: LoopGroupProps,
    pub(crate) points: Vec<AnchoringPoint>,
}

impl LoopGroupDef {
    /// A group of these loops.
    pub fn new(points: impl IntoIterator<Item = AnchoringPoint>) -> Self {
        Self { props: LoopGroupProps::default(), points: points.into_iter().collect() }
    }

    setters! {
        /// Sets all the properties at once, such as another group's.
        props(LoopGroupProps) => props;
        /// Sets [`LoopGroupProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`LoopGroupProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`LoopGroupProps::enabled`].
        enabled(bool) => props.enabled;
        /// Sets [`LoopGroupProps::range`].
        range(Fx) => props.range;
        /// Sets [`LoopGroupProps::range_extension`].
        range_extension(Fx) => props.range_extension;
        /// Sets [`LoopGroupProps::display`].
        display(bool) => props.display;
        /// Sets [`LoopGroupProps::display_size`].
        display_size(Fx) => props.display_size;
        /// Sets [`LoopGroupProps::show_range`].
        show_range(bool) => props.show_range;
        /// Sets [`LoopGroupProps::out_of_range_color`].
        out_of_range_color([u8; 4]) => props.out_of_range_color;
        /// Sets [`LoopGroupProps::in_range_color`].
        in_range_color([u8; 4]) => props.in_range_color;
        /// Sets [`LoopGroupProps::attracting_color`].
        attracting_color([u8; 4]) => props.attracting_color;
    }
}
