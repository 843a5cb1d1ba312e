//! Islands of nothing but contacts, and the recycling of those.

use glam::{DQuat, DVec3};
use tautline::fuzz::Fuzzer;
use tautline::{BodyDef, BodyId, Fx, Snapshot, Vec3, World};

use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, cuboid, fixed, turn, vector, weight};
use crate::shapes::{cube, floor, pyramid};
use crate::snapshots::{STATE_AT, repacked, unpacked};

fn on_floor(friction: f64) -> Rig {
    let mut rig = Rig::earth(60);
    rig.add(floor().friction(fixed(friction)));
    rig
}

#[test]
fn regular_pyramids_come_to_rest_where_they_were_built() {
    sweep([4, 6, 8, 9], |base, check| {
        let mut rig = on_floor(0.5);
        let boxes = pyramid(&mut rig, base, 1.0);
        let (top, built) = (boxes[boxes.len() - 1], rig.position(boxes[boxes.len() - 1]));
        rig.run(15.0);
        check.at_most("speed", greatest(boxes.iter().map(|&id| rig.velocity(id).length())), 2e-4);
        check.close("the top", rig.position(top), built, 0.004);
    });
}

#[test]
fn a_thrown_and_spun_slab_slides_and_stops_as_friction_says() {
    sweep([0.5], |friction, check| {
        let mut rig = on_floor(friction);
        let slab = |x| weight(20.0, [x, 0.1, 0.0]).shape(cuboid([0.5, 0.1, 0.5]));
        let thrown = rig.add(slab(0.0).velocity(vector([3.0, 0.0, 4.0])));
        let spun = rig.add(slab(-5.0).angular_velocity(vector([0.0, 12.0, 0.0])));
        // They start without weight on their contacts, and take a moment to sink in.
        rig.run(0.25);
        let (speed, spin) = (rig.velocity(thrown).length(), rig.spin(spun).y);
        rig.run(0.3);
        check.near("speed lost", speed - rig.velocity(thrown).length(), friction * G * 0.3, 0.002);
        // Four corners at a radius of √½ m brake an inertia of ⅙ m² for each kilogram.
        check.near("spin lost", spin - rig.spin(spun).y, friction * G * 0.5_f64.sqrt() * 6.0 * 0.3, 0.005);
        rig.run(1.0);
        check.close(
            "where it stops",
            rig.position(thrown).with_y(0.0),
            DVec3::new(0.6, 0.0, 0.8) * 25.0 / G,
            0.02,
        );
    });
}

#[test]
fn forces_torques_and_damping_act_on_a_body_that_rests_on_ice() {
    sweep([0.0], |friction, check| {
        let mut rig = on_floor(friction);
        let pushed = rig.add(cube(6.0, [0.0, 0.5, 0.0]));
        let damped = cube(6.0, [0.0, 0.5, 5.0]).linear_damping(fixed(0.5)).angular_damping(fixed(2.0));
        let damped = rig.add(damped.velocity(Vec3::X).angular_velocity(Vec3::Y));
        for _ in 0..60 {
            rig.apply_force(pushed, vector([12.0, 0.0, 0.0])).unwrap();
            rig.apply_torque(pushed, vector([0.0, 0.04, 0.0])).unwrap();
            rig.step();
        }
        check.near("speed", rig.velocity(pushed).x, 2.0, 1e-4);
        check.near("spin", rig.spin(pushed).y, 0.04, 1e-3);
        check.near("turn", rig.rotation(pushed).to_scaled_axis().y, 0.02, 0.01);
        check.near("damped speed", rig.velocity(damped).x, (-0.5_f64).exp(), 1e-4);
        check.near("damped spin", rig.spin(damped).y, (-2.0_f64).exp(), 1e-3);
    });
}

#[test]
fn a_brick_that_tumbles_on_ice_keeps_its_spin_about_the_vertical_and_gains_no_energy() {
    sweep([3.0, 6.0, 20.0], |spin, check| {
        let mut rig = on_floor(0.0);
        let tilt = turn(DQuat::from_rotation_z(0.5) * DQuat::from_rotation_x(0.3));
        let brick = weight(10.0, [0.0, 0.62, 0.0]).shape(cuboid([0.6, 0.15, 0.3])).rotation(tilt);
        rig.add(brick.angular_velocity(vector([2.0, spin, 0.0])));
        let (energy, momentum) = (rig.energy(), rig.angular_momentum().y);
        check.at_most("energy gained", greatest(rig.watch(2.0, |rig| rig.energy() / energy - 1.0)), 0.005);
        check.near("angular momentum", rig.angular_momentum().y, momentum, 0.005);
    });
}

#[test]
fn friction_brakes_a_laden_deck_whatever_its_speed_and_its_load() {
    // Fast, rough, unlike in mass, heavily laden, and with more contacts on one body than there are colours.
    let cases = [
        (40.0, 0.5, 1.0, 1),
        (4.0, 2.5, 1.0, 1),
        (4.0, 0.5, 1e-5, 1),
        (4.0, 0.5, 900.0, 1),
        (4.0, 0.5, 0.01, 81),
    ];
    sweep(cases, |(speed, friction, load, count), check| {
        let mut rig = on_floor(friction);
        let moving = |def: BodyDef| def.velocity(vector([speed, 0.0, 0.0])).friction(fixed(friction));
        let deck = rig.add(moving(weight(200.0, [0.0, 0.1, 0.0]).shape(cuboid([5.0, 0.1, 5.0]))));
        for at in 0..count {
            let [x, z] = [at % 9, at / 9].map(|index| f64::from((index + 4) % 9 - 4));
            let tile = weight(200.0 * load, [x, 0.25, z]).shape(cuboid([0.4, 0.05, 0.4]));
            rig.add(moving(tile).friction(fixed(friction * 4.0)));
        }
        rig.run(0.1);
        check.near("speed lost", speed - rig.velocity(deck).x, friction * G * 0.1, 0.1);
    });
}

#[test]
fn a_pile_has_the_same_bits_whatever_other_piles_do() {
    let [alone, among] = [false, true].map(|has_others| {
        let mut rig = on_floor(0.5);
        let boxes = pyramid(&mut rig, 4, 1.0);
        rig.set_velocity(boxes[1], vector([0.0, 0.0, 2.0])).unwrap();
        for at in (0..12).filter(|_| has_others) {
            let other =
                cube(3.0_f64.powi(at), [-10.0 - f64::from(at / 4) * 3.0, 0.6 + f64::from(at % 4) * 1.2, 0.0]);
            rig.add(other.restitution(fixed(f64::from(at % 2) * 0.5)));
        }
        rig.watch(2.0, |rig| Vec::from_iter(boxes.iter().map(|&id| (rig[id].pose(), rig[id].velocity()))))
    });
    assert_eq!(alone.iter().zip(&among).position(|(a, b)| a != b), None);
}

#[test]
fn a_box_that_creeps_is_followed_to_the_edge_and_tips_there() {
    sweep([0.002, 0.02], |speed, check| {
        let mut rig = on_floor(0.0);
        let body = rig.add(cube(10.0, [50.0 - 4.0 * speed, 0.5, 0.0]).velocity(vector([speed, 0.0, 0.0])));
        rig.run(1.0);
        let point = rig.contacts().next().unwrap().point().x.to_f64();
        check.at_most(
            "error in the patch's middle",
            (point - (rig.position(body).x - 0.5 + 50.0) / 2.0).abs(),
            // A recycled patch moves with the box, and is cut at the edge again only once that has gone a centimetre.
            0.005,
        );
        check.at_most("early drop", 0.5 - rig.position(body).y, 0.005);
        rig.run(7.0);
        check.at_least("drop", 0.5 - rig.position(body).y, 1.0);
    });
}

#[test]
fn a_command_makes_a_resting_pile_find_its_contacts_again_at_once() {
    type Change = fn(&mut Rig, [BodyId; 2]);
    let changes: [(&str, Change); 4] = [
        ("the box is lifted", |rig, [_, body]| rig.set_pose(body, vector([0.0, 0.51, 0.0])).unwrap()),
        ("the floor is lowered", |rig, [ground, _]| rig.set_pose(ground, vector([0.0, -1.01, 0.0])).unwrap()),
        ("the box shrinks", |rig, [_, body]| {
            rig.retune_body(body, |props| props.shape = Some(cuboid([0.49; 3]))).unwrap()
        }),
        ("the floor is a sensor", |rig, [ground, _]| {
            rig.retune_body(ground, |props| props.sensor = true).unwrap()
        }),
    ];
    for (name, change) in changes {
        let mut rig = Rig::earth(60);
        let bodies = [rig.add(floor()), rig.add(cube(10.0, [0.0, 0.5, 0.0]))];
        rig.run(1.0);
        change(&mut rig, bodies);
        rig.step();
        let fall = -rig.velocity(bodies[1]).y;
        assert!((fall - G / 60.0).abs() < 1e-4, "it falls at {fall} m/s once {name}");
    }
}

#[test]
fn forged_memories_of_contacts_are_refused_or_safe_to_step() {
    let mut rig = on_floor(0.5);
    rig.add(cube(10.0, [0.0, 0.5, 0.0]));
    rig.run(1.0);
    let (plain, mut opened) = (unpacked(&rig.snapshot().to_bytes()), 0);
    for at in STATE_AT..plain.len() {
        for value in [Fx::MAX.to_bits(), i64::MIN, -1, 0x7f7f_7f7f_7f7f_7f7f, 1 << 45] {
            let forged = repacked(&plain, |plain| {
                plain[at..].iter_mut().zip(value.to_le_bytes()).for_each(|(byte, value)| *byte = value)
            });
            let Ok(mut world) = Snapshot::from_bytes(&forged).map(World::from) else { continue };
            (0..2).for_each(|_| world.step());
            // A tick that was forged to the very end of its range has now left it.
            if world.tick() < 1 << 62 {
                Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap();
            }
            opened += 1;
        }
    }
    assert!(opened > 1_000, "only {opened} opened");
}

/// The fuzzer's straight run has this processor's widest lanes, and its rolled-back run has none.
#[test]
fn a_pile_is_the_same_under_rollback_and_in_every_kind_of_lanes() {
    let mut text = String::from("[world]\nsleep = false\n");
    let mut add = |kind, position: [f64; 3], half: [f64; 3]| {
        text += &format!("[[body]]\nkind = '{kind}'\nposition = {position:?}\n");
        text += &format!("shape = {{ type = 'box', half_extents = {half:?} }}\n");
    };
    add("fixed", [0.0, -1.0, 0.0], [20.0, 1.0, 20.0]);
    for (row, at) in (0..5).flat_map(|row| (row..5).map(move |at| (f64::from(row), f64::from(at)))) {
        add("dynamic", [1.125 * (at - row / 2.0), row + 0.5, 0.0], [0.5; 3]);
    }
    add("dynamic", [0.25, 4.0, 0.5], [0.25, 0.125, 0.5]);
    let scene = tautline::scene::Scene::parse(&text).unwrap();
    let report = Fuzzer::default().scene(scene).random_commands(false).ticks(150).run(1, 0..2);
    assert_eq!((report.failures.first().map(ToString::to_string), report.ticks), (None, 300));
}
