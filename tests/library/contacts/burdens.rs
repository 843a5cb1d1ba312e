//! Light bodies that bear heavy ones.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use tautline::{BodyDef, JointDef, Pose, Shape, Vec3};

use super::at_each_rate;
use crate::check::{greatest, least, sweep};
use crate::rig::{Rig, cuboid, fixed, turn, vector, weight};
use crate::shapes::{ball, floor};

#[test]
fn a_top_heavy_stack_comes_to_rest() {
    sweep(at_each_rate([(2_200.0, 25_000.0), (4_000.0, 20_000.0)]), |((light, heavy), rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let stack = [(light, 1.3), (light, 3.9), (heavy, 6.5), (heavy, 9.1)]
            .map(|(mass, y)| rig.add(weight(mass, [0.0, y, 0.0]).shape(cuboid([3.0, 1.3, 1.2]))));
        rig.run(20.0);
        check.at_most("speed", greatest(rig.watch(2.0, |rig| rig.velocity(stack[3]).length())), 0.002);
    });
}

#[test]
fn a_truck_that_rams_a_box_against_a_wall_stops_dead() {
    sweep(at_each_rate([(3_000.0, 5.0), (1_500.0, 20.0)]), |((heavy, light), rate), check| {
        let mut rig = Rig::space(rate);
        rig.add(BodyDef::fixed().position(vector([3.1, 0.0, 0.0])).shape(cuboid([0.1, 5.0, 5.0])));
        rig.add(weight(light, [2.75, 0.0, 0.0]).shape(cuboid([0.25; 3])));
        let truck = weight(heavy, [0.0; 3]).shape(cuboid([2.0, 0.5, 1.0])).velocity(vector([10.0, 0.0, 0.0]));
        let truck = rig.add(truck);
        check.at_most("deepest crush", greatest(rig.watch(1.0, |rig| rig.position(truck).x)) - 0.5, 0.005);
        check.at_most("speed", rig.velocity(truck).length(), 0.1);
    });
}

#[test]
fn a_taut_bridge_of_planks_holds_a_dropped_crate() {
    sweep([20, 60, 120], |rate, check| {
        let mut rig = Rig::earth(rate);
        let pivot = |index: usize| DVec3::X * 0.5 * index as f64;
        let plank = |index| weight(10.0, pivot(index) + DVec3::X * 0.25).shape(cuboid([0.23, 0.03, 1.0]));
        let planks: Vec<_> = (0..20).map(|index| rig.add(plank(index))).collect();
        for index in 0..=20 {
            let hinge = JointDef::hinge(planks[index.min(19)], vector(pivot(index)), Vec3::Z);
            let is_inner = (1..20).contains(&index);
            rig.create_joint(if is_inner { hinge.body_b(planks[index - 1]) } else { hinge }).unwrap();
        }
        let load = rig.add(weight(500.0, [5.0, 0.98, 0.0]).shape(cuboid([0.5; 3])));
        let gaps = rig.watch(2.0, |rig| {
            let end = |plank, x: f64| rig.position(plank) + rig.rotation(plank) * DVec3::X * x;
            greatest(planks.windows(2).map(|pair| end(pair[0], 0.25).distance(end(pair[1], -0.25))))
        });
        check.at_most("gap at a pivot", greatest(gaps), 0.005);
        check.at_least("the crate's height", rig.position(load).y, 0.3);
    });
}

#[test]
fn a_ball_that_spins_on_the_spot_stops() {
    sweep(at_each_rate([0.11]), |(radius, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let spinning = weight(0.4, [0.0, radius, 0.0]).angular_velocity(vector([0.0, 5.0, 0.0]));
        let body = rig.add(spinning.shape(ball(radius)));
        rig.run(3.0);
        check.at_most("spin", rig.spin(body).length(), 0.001);
    });
}

#[test]
fn a_light_block_bears_any_load_that_rests_or_lands_on_it() {
    sweep(at_each_rate([(100_000.0, 0.0), (1e6, 0.0), (8_000.0, 0.5)]), |((load, drop), rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let block = rig.add(weight(2.0, [0.0, 0.15, 0.0]).shape(cuboid([0.3, 0.15, 0.3])));
        let top = rig.add(weight(load, [0.05, 0.9 + drop, -0.08]).shape(cuboid([0.6; 3])));
        check.at_most("deepest crush", 0.9 - least(rig.watch(2.0, |rig| rig.position(top).y)), 0.002);
        check.close("the load", rig.position(top), [0.05, 0.9, -0.08], 0.002);
        check.close("the block", rig.position(block), [0.0, 0.15, 0.0], 0.002);
    });
}

#[test]
fn a_chain_of_rings_holds_a_swinging_load_by_contact_alone() {
    sweep(at_each_rate([5.0, 200.0]), |(load, rate), check| {
        let mut rig = Rig::earth(rate);
        let rod = |at: [f64; 3], half: f64, angle: f64| {
            let pose = Pose::new(vector(at), turn(DQuat::from_rotation_z(angle)));
            (pose, Shape::Capsule { radius: fixed(0.02), half_height: fixed(half) })
        };
        let sides = [-1.0, 1.0].map(|way| {
            [rod([0.06 * way, 0.0, 0.0], 0.12, 0.0), rod([0.0, 0.12 * way, 0.0], 0.06, FRAC_PI_2)]
        });
        let ring = Shape::compound(sides.as_flattened()).unwrap();
        let links = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|at: f64| {
            let def = if at == 0.0 {
                BodyDef::fixed()
            } else {
                weight(if at == 6.0 { load } else { 1.0 }, DVec3::ZERO).velocity(vector([
                    0.15 * at,
                    0.0,
                    0.0,
                ]))
            };
            let def = def
                .position(vector([0.0, -0.2 * at, 0.0]))
                .rotation(turn(DQuat::from_rotation_y(at * FRAC_PI_2)));
            rig.add(def.shape(ring.clone()))
        });
        check.near(
            "greatest reach",
            greatest(rig.watch(3.0, |rig| rig.position(links[6]).length())),
            1.2,
            0.02,
        );
    });
}
