//! The files of each format version, which must go on opening whole. A release's files are never written again.

mod format_1;
mod format_2;

use tautline::scene::Scene;
use tautline::{Fx, Vec3, World, fx};

fn counts(world: &World) -> [usize; 10] {
    [
        world.bodies().count(),
        world.ropes().count(),
        world.actors().count(),
        world.attachments().count(),
        world.joints().count(),
        world.anchors().count(),
        world.controls().count(),
        world.areas().count(),
        world.hook_groups().count(),
        world.loop_groups().count(),
    ]
}

/// The sum of the bits of every body's and particle's position, which no later solver can change in a stored file.
fn places(world: &World) -> i64 {
    let bodies = world.bodies().map(|(_, body)| body.position());
    let ropes = world.ropes().flat_map(|(_, rope)| rope.particles().iter().copied());
    let actors = world.actors().flat_map(|(_, actor)| actor.particles().iter().copied());
    bodies.chain(ropes).chain(actors).flat_map(Vec3::to_array).map(Fx::to_bits).sum()
}

/// What the yard's first half second brings about under any solver.
fn check_yard(world: &World, objects: [usize; 10]) {
    let body = |name| &world[world.find_body(name).unwrap()];
    assert_eq!((world.tick(), counts(world)), (30, objects));
    assert_eq!(body("mallet").props().mass, fx!(2));
    assert!(world[world.find_hook_group("hook").unwrap()].pairs().len() == 1, "the hook is paired");
    assert!(
        (world[world.find_joint("hinge").unwrap()].angle() - Fx::ONE).abs() < fx!(0.01),
        "the door is open"
    );
    let drawn_in = fx!(5.6) - world[world.find_rope("fall").unwrap()].rest_length();
    assert!(drawn_in > fx!(0.05) && drawn_in < fx!(0.11), "the winch has drawn in {drawn_in} m");
    assert!(world.contacts().any(|contact| contact.force() > fx!(100)), "the crate rests on the ground");
}

/// A scene at tick 30, where its snapshot was taken.
fn play(scene: &str) -> World {
    let scene = Scene::parse(scene).unwrap();
    let mut world = scene.world();
    for _ in 0..30 {
        scene.apply_due(&mut world).unwrap();
        world.step();
    }
    world
}
