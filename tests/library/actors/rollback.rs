//! Actors in the snapshot, the hash and the diff, far from the origin, and drawn.

use glam::DVec3;
use tautline::draw::ActorDrawing;
use tautline::{ActorDef, AttachmentDef, Place, Snapshot, Target, World, diff, fx};

use super::{cube, floor, group, pole, sheet};
use crate::rig::{Rig, cuboid, vector, weight};

/// A rod and a soft body fall on the floor, and a crate into a cloth that hangs on a rope.
fn yard(origin: DVec3) -> World {
    let mut rig = Rig::earth(60);
    let at = |offset: [f64; 3]| vector(origin) + vector(offset);
    rig.add(floor().position(at([0.0, -2.0, 0.0])));
    rig.cast(
        ActorDef::rod([at([3.0, -0.9, 0.0]), at([4.0, -0.5, 0.0]), at([4.0, -0.5, 1.0])], 6).name("hose"),
    );
    let jelly = rig.cast(ActorDef::soft_box(at([-3.0, -0.6, 0.0]), vector([0.25; 3]), [3; 3]).mass(fx!(50)));
    let knob = rig.add(weight(5.0, DVec3::ZERO).position(at([-3.0, 0.0, 0.0])));
    rig.attach(group(jelly, [7]).target(knob).orientation(true));
    let edges = [DVec3::Z * 2.0, DVec3::X * 2.0].map(vector);
    let net = rig.cast(ActorDef::cloth_grid(at([-1.0, 0.0, -1.0]), edges, [5; 2]).name("net"));
    rig.hold(net, [0, 4, 20], Target::World);
    rig.link(
        Target::World,
        tautline::RopeDef::through([at([2.0, 1.0, 2.0]), at([1.0, 0.0, 1.0])]).segments(3),
        net,
    );
    rig.add(weight(300.0, DVec3::ZERO).position(at([0.0, 0.4, 0.0])).shape(cuboid([0.3; 3])));
    World::clone(&rig)
}

#[test]
fn a_world_restored_from_bytes_at_every_tick_has_the_same_future() {
    let (mut straight, mut used) = (yard(DVec3::ZERO), yard(DVec3::X));
    let mut touching = std::collections::BTreeSet::new();
    for tick in 0..60 {
        let saved = Snapshot::from_bytes(&straight.snapshot().to_bytes()).unwrap();
        let mut fresh = World::from(saved.clone());
        used.step();
        used.load(&saved);
        [&mut straight, &mut fresh, &mut used].into_iter().for_each(World::step);
        assert_eq!([fresh.hash(), used.hash()], [straight.hash(); 2], "at tick {tick}");
        touching.extend(straight.actor_contacts().map(|contact| contact.actor));
    }
    assert_eq!(touching.len(), 3);
}

#[test]
fn a_thousand_kilometres_out_they_move_exactly_as_at_the_origin() {
    let far = DVec3::new(1e6, -1e6, 1e6);
    let mut worlds = [yard(DVec3::ZERO), yard(far)];
    (0..40).for_each(|_| worlds.iter_mut().for_each(World::step));
    for ((_, near), (_, other)) in worlds[0].actors().zip(worlds[1].actors()) {
        let shifted: Vec<_> = other.particles().iter().map(|&point| point - vector(far)).collect();
        assert_eq!(near.particles(), shifted);
    }
}

#[test]
fn the_diff_names_the_actor_and_the_particle() {
    let (world, mut other) = (yard(DVec3::ZERO), yard(DVec3::ZERO));
    other
        .set_particle_velocity(world.find_actor("net").unwrap(), Place::Particle(7), vector(DVec3::Y))
        .unwrap();
    let found = diff::worlds(&world, &other)[0].to_string();
    assert!(found.contains("net") && found.contains("velocities[7]"), "{found}");
}

#[test]
fn drawings_are_closed_where_they_should_be_and_face_outwards() {
    let mut rig = Rig::space(60);
    let (rod, jelly) = (rig.cast(pole(2.0, 100.0, 4).radius(fx!(0.1))), rig.cast(cube(DVec3::ZERO, 1e5, 3)));
    let mut drawing = ActorDrawing::new(64).unwrap();
    for (actor, volume) in [(rod, 0.02 * std::f32::consts::PI), (jelly, 0.125)] {
        drawing.update(&rig[actor]);
        let (mesh, mut found) = (drawing.mesh(), 0.0);
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|corner| glam::Vec3::from(mesh.positions[corner as usize]));
            assert!(
                triangle
                    .iter()
                    .all(|&corner| (b - a).cross(c - a).dot(mesh.normals[corner as usize].into()) > 0.0)
            );
            found += a.cross(b).dot(c) / 6.0;
        }
        assert!((found / volume - 1.0).abs() < 0.005, "{found} against {volume}");
    }
    assert!(ActorDrawing::new(2).is_err());
}

#[test]
fn a_drawing_lies_between_two_ticks_and_shows_a_rods_twist() {
    let mut rig = Rig::space(60);
    let cloth = rig.cast(sheet(DVec3::ZERO, 1.0, 3).velocity(vector(DVec3::Y * 6.0)));
    let (rod, crank) = (
        rig.cast(pole(1.0, 1e4, 2)),
        rig.add(tautline::BodyDef::kinematic().angular_velocity(vector(DVec3::X))),
    );
    rig.attach(AttachmentDef::new(rod, Place::Start).target(crank).orientation(true));
    let (before, mut drawing) = (rig[cloth].clone(), ActorDrawing::default());
    drawing.update(&rig[rod]);
    let seam = glam::Vec3::from(drawing.mesh().normals[18]);
    rig.step();
    drawing.update_between(&before, &rig[cloth], 0.25);
    assert!((drawing.mesh().positions[5][1] - 0.025).abs() < 1e-6 && drawing.mesh().uvs[5] == [1.0, 0.5]);
    rig.run(59.0 / 60.0);
    drawing.update(&rig[rod]);
    assert!((seam.angle_between(drawing.mesh().normals[18].into()) - 1.0).abs() < 0.01);
}
