//! On and against what moves.

use glam::{DQuat, DVec3};
use tautline::{BodyKind, Character, Shape, fx, vec3};

use super::person;
use crate::check::{mean, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, ground, slab, vector, weight};

#[test]
fn it_keeps_its_place_on_a_platform_that_moves_and_turns() {
    let shapes = [Shape::Cylinder { radius: fx!(5), half_height: fx!(0.1) }, cuboid([5.0, 0.1, 5.0])];
    sweep(RATES.into_iter().zip([0.3, 1.0, -0.5, 1.5]).enumerate(), |(index, (rate, spin)), check| {
        let (mut rig, drift) = (Rig::earth(rate), DVec3::new(2.0, spin, -1.0));
        let deck =
            slab([0.0, -0.1, 0.0], [1.0; 3]).shape(shapes[index % 2].clone()).kind(BodyKind::Kinematic);
        let deck = rig.add(deck.velocity(vector(drift)).angular_velocity(vector(DVec3::Y * spin)));
        let rider = rig.add(
            person([3.0, 0.0, 0.0], Character::default()).velocity(vector(drift - DVec3::Z * 3.0 * spin)),
        );
        check.at_most("ticks aloft", rig.ticks_aloft(rider, 4.0), 0.0);
        let arm = DQuat::from_rotation_y(4.0 * spin) * DVec3::X * 3.0;
        check.close("soles", rig.soles(rider), drift * 4.0 + arm, 0.02);
        let under = rig[rider].ground().unwrap();
        check.that(under.body == deck, "it stands on the deck");
        check.close(
            "the ground's velocity",
            under.velocity.into(),
            drift + (DVec3::Y * spin).cross(arm),
            0.05,
        );
    });
}

#[test]
fn it_walks_relative_to_a_conveyor() {
    let mut rig = Rig::earth(60);
    rig.add(ground().surface_velocity(vec3!(1.5, 0, 0)));
    let walker = rig.stand([0.0; 3]);
    rig.go(walker, [0.0, 0.0, 2.0]);
    rig.run(1.0);
    assert!(rig.velocity(walker).distance(DVec3::new(1.5, 0.0, 2.0)) < 1e-3);
    assert_eq!(rig[walker].ground().unwrap().velocity, vec3!(1.5, 0, 0));
}

#[test]
fn it_pushes_a_crate_whose_friction_is_within_its_force() {
    sweep([(20.0, 2.0), (100.0, (600.0 - 50.0 * G) / 180.0 * 2.0), (150.0, 0.0)], |(mass, speed), check| {
        let mut rig = Rig::earth(60);
        rig.add(ground());
        let load = rig.add(weight(mass, [1.3, 0.5, 0.0]).shape(cuboid([1.0, 0.5, 1.0])));
        let walker = rig.add(person([0.0; 3], Character::default().max_force(fx!(600))));
        rig.go(walker, [2.0, 0.0, 0.0]);
        rig.run(2.0);
        check.close("the crate's velocity", rig.velocity(load), [speed, 0.0, 0.0], 0.03);
    });
}

#[test]
fn it_presses_on_a_raft_and_pushes_that_back() {
    sweep([2.0, 240.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let ice = rig.add(ground().friction(fixed(0.0)));
        let raft = rig.add(weight(mass, [0.0, 0.1, 0.0]).shape(cuboid([4.0, 0.1, 2.0])));
        let walker = rig.stand([0.0, 0.2, 0.0]);
        rig.go(walker, [2.0, 0.0, 0.0]);
        rig.run(0.5);
        let borne = rig.watch(0.5, |rig| {
            rig.contacts()
                .filter(|contact| contact.bodies() == [ice, raft])
                .map(|contact| contact.force().to_f64())
                .sum()
        });
        check.near("load on the ice", mean(borne), (80.0 + mass) * G, 0.01);
        check.near("the raft's speed", rig.velocity(raft).x, -160.0 / (80.0 + mass), 0.01);
        check.close("momentum", rig.momentum(), [0.0; 3], 0.5);
    });
}
