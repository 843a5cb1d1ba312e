//! Hook groups and loop groups.

mod breaking;
mod display;
mod drawing;
mod pairing;
mod ranges;
mod refusals;
mod removal;
mod rollback;
mod ropes;
mod scenes;
mod slings;
mod turning;
mod unhooking;

use glam::DVec3;
use tautline::{
    AnchoringPoint, BodyDef, BodyId, HookGroupDef, HookGroupId, HookState, LoopGroupDef, LoopGroupId,
    Partner, Place, RopeId, Snapshot, World, fx,
};

use crate::rig::{Rig, cuboid, line, vector, weight};

fn point(body: BodyId, position: impl Into<DVec3>) -> AnchoringPoint {
    AnchoringPoint::on_body(body, vector(position))
}

fn origin(body: BodyId) -> AnchoringPoint {
    point(body, DVec3::ZERO)
}

fn post(position: impl Into<DVec3>) -> BodyDef {
    BodyDef::fixed().position(vector(position))
}

/// A group that wants to hook.
fn eager(points: impl IntoIterator<Item = AnchoringPoint>) -> HookGroupDef {
    HookGroupDef::new(points).hook(true)
}

fn wide_loops(points: impl IntoIterator<Item = AnchoringPoint>) -> LoopGroupDef {
    LoopGroupDef::new(points).range(fx!(5))
}

fn partners(world: &World, hooks: HookGroupId) -> Vec<Option<Partner>> {
    world[hooks].pairs().iter().map(|pair| pair.partner()).collect()
}

fn forces(world: &World, hooks: HookGroupId) -> Vec<f64> {
    world[hooks].pairs().iter().map(|pair| pair.force().to_f64()).collect()
}

/// The labels of the last step's events that are about groups.
fn happenings(world: &World) -> Vec<&'static str> {
    let labels = world.events().iter().map(|event| event.kind.label());
    labels.filter(|label| label.contains("hook") || label.contains("loop")).collect()
}

/// Decoding checks that every group agrees with what it names.
#[track_caller]
fn assert_sound(world: &World) {
    assert_eq!(Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap().hash(), world.hash());
}

impl Rig {
    fn hooks(&mut self, def: HookGroupDef) -> HookGroupId {
        self.create_hook_group(def).unwrap()
    }

    fn loops(&mut self, def: LoopGroupDef) -> LoopGroupId {
        self.create_loop_group(def).unwrap()
    }
}

/// A load whose centre is at the origin, and a leg from a crane to each of its lugs.
pub struct Sling {
    crane: BodyId,
    load: BodyId,
    legs: Vec<RopeId>,
    hooks: HookGroupId,
    lugs: LoopGroupId,
}

impl Sling {
    /// Each leg is a top and a lug. They are taut, so the first step attaches them.
    fn new(
        rig: &mut Rig,
        mass: f64,
        legs: &[[DVec3; 2]],
        tune: impl Fn(HookGroupDef) -> HookGroupDef,
    ) -> Self {
        let crane = rig.add(BodyDef::kinematic());
        let load = rig.add(weight(mass, DVec3::ZERO).shape(cuboid([1.0, 0.5, 1.0])));
        let lugs = rig.loops(wide_loops(legs.iter().map(|&[_, lug]| point(load, lug))).name("lugs"));
        let legs: Vec<_> =
            legs.iter().map(|&ends| rig.lay(line(ends, 8).mass(fx!(0.1)).damping(fx!(2)))).collect();
        legs.iter().for_each(|&leg| _ = rig.tie(leg, Place::Start, crane));
        let ends = legs.iter().map(|&leg| AnchoringPoint::on_rope(leg, Place::End));
        let hooks = rig.hooks(tune(eager(ends).name("hooks")));
        Self { crane, load, legs, hooks, lugs }
    }

    fn states(&self, world: &World) -> [HookState; 2] {
        [world[self.hooks].state(), world[self.lugs].state()]
    }
}

/// Lugs spread evenly round a circle of 0.8 m on the load's top, with legs of 3 m straight up.
fn upright(count: usize) -> Vec<[DVec3; 2]> {
    let lug = |index: usize| {
        let (sin, cos) = (std::f64::consts::TAU * index as f64 / count as f64).sin_cos();
        if count == 1 { DVec3::Y * 0.6 } else { DVec3::new(0.8 * cos, 0.6, 0.8 * sin) }
    };
    (0..count).map(lug).map(|lug| [lug + DVec3::Y * 3.0, lug]).collect()
}
