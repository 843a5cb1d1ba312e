//! Edits that are made to every object of a world between two steps.

use tautline::{
    AnchorDef, AnchoringPoint, AttachmentDef, BodyDef, BodyId, Error, HookGroupDef, JointDef, Place, RopeDef,
    RopeId, Vec3, World, fx, vec3,
};

use super::{Build, cube, floor, grid, side_by_side};
use crate::clock::micros;

/// Enough for all to fall asleep.
const SETTLING_TICKS: u32 = 60;

pub struct Edit {
    pub name: &'static str,
    pub count: u32,
    build: Build,
    edit: Build,
}

/// Calls a method with the id of each object of a kind.
macro_rules! each {
    ($all:ident, $method:ident $(, $argument:expr)*) => {
        |world, _| {
            let ids = Vec::from_iter(world.$all().map(|(id, _)| id));
            ids.into_iter().try_for_each(|id| world.$method(id $(, $argument)*).map(drop))
        }
    };
}

pub const EDITS: &[Edit] = &[
    Edit { name: "ropes created", count: 900, build: |_, _| Ok(()), edit: lamps },
    Edit { name: "ropes removed", count: 900, build: lamps, edit: each!(ropes, remove_rope) },
    Edit { name: "ropes cut", count: 450, build: lamps, edit: each!(ropes, cut, Place::At(fx!(0.4)), "") },
    Edit {
        name: "attachments removed",
        count: 900,
        build: lamps,
        edit: each!(attachments, remove_attachment),
    },
    Edit { name: "crates removed", count: 900, build: crates, edit: remove_crates },
    Edit { name: "joints removed", count: 900, build: crates, edit: each!(joints, remove_joint) },
    Edit { name: "anchors removed", count: 4_000, build: flags, edit: each!(anchors, remove_anchor) },
    Edit { name: "islands woken", count: 900, build: crates, edit: wake_crates },
];

impl Edit {
    /// The median times to edit a world of its count and one of ten times it, which take turns.
    pub fn times(&self) -> Result<[f64; 2], Error> {
        let settled = |count| {
            let mut world = World::default();
            (self.build)(&mut world, count)?;
            (0..SETTLING_TICKS).for_each(|_| world.step());
            Ok::<_, Error>((world, count))
        };
        Ok(side_by_side([settled(self.count)?, settled(10 * self.count)?], |(start, count)| {
            let mut world = start.clone();
            micros(|| (self.edit)(&mut world, *count).expect("the edits are within tautline's limits"))
        }))
    }
}

fn place(index: u32) -> Vec3 {
    grid(index, 100) * fx!(3)
}

fn hang(world: &mut World, top: Vec3) -> Result<RopeId, Error> {
    world.create_rope(RopeDef::through([top, top - Vec3::Y]).segments(2).static_start(true))
}

/// Loads on ropes, each with a hook.
fn lamps(world: &mut World, count: u32) -> Result<(), Error> {
    for top in (0..count).map(place) {
        let (rope, load) =
            (hang(world, top)?, world.create_body(BodyDef::dynamic().position(top - Vec3::Y))?);
        world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
        world.create_hook_group(HookGroupDef::new([AnchoringPoint::on_rope(rope, Place::End)]))?;
    }
    Ok(())
}

/// Boxes on a floor. Each has a handle on a joint, from which a rope goes up.
fn crates(world: &mut World, count: u32) -> Result<(), Error> {
    floor(world)?;
    for foot in (0..count).map(place) {
        let body = world.create_body(BodyDef::dynamic().position(foot + vec3!(0, 0.5, 0)).shape(cube()))?;
        let handle = world.create_body(BodyDef::dynamic().position(foot + vec3!(0, 2, 0)))?;
        world.create_joint(JointDef::fixed(handle).body_b(body))?;
        let rope = hang(world, foot + vec3!(0, 3, 0))?;
        world.create_attachment(AttachmentDef::new(rope, Place::End).target(handle))?;
    }
    Ok(())
}

/// Followers of one leader.
fn flags(world: &mut World, count: u32) -> Result<(), Error> {
    let mast = world.create_body(BodyDef::fixed())?;
    for at in (0..count).map(place) {
        let flag = world.create_body(BodyDef::kinematic().position(at))?;
        world.create_anchor(AnchorDef::new(mast, flag, [at]))?;
    }
    Ok(())
}

fn all_but_the_floor(world: &World) -> Vec<BodyId> {
    world.bodies().skip(1).map(|(id, _)| id).collect()
}

fn remove_crates(world: &mut World, _: u32) -> Result<(), Error> {
    all_but_the_floor(world).into_iter().try_for_each(|id| world.remove_body(id))
}

fn wake_crates(world: &mut World, _: u32) -> Result<(), Error> {
    let mut boxes = all_but_the_floor(world).into_iter().step_by(2);
    boxes.try_for_each(|id| world.apply_impulse(id, Vec3::X))
}
