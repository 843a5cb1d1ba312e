//! A body feels nothing of seams in a flush surface, or of a corner that it misses.

use glam::{DQuat, DVec3};
use tautline::{BodyDef, Fx, JointDef, Pose, Shape, Vec3};

use super::at_each_rate;
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, cuboid, fixed, turn, vector, weight};
use crate::shapes::ball;

/// Level ground along x from −2 to 46 m, in pieces of 1.5 m.
const SURFACES: [&str; 3] = ["bodies", "parts", "T-junctions"];

fn pave(rig: &mut Rig, surface: &str, friction: f64) {
    let (ground, tile) = (|| BodyDef::fixed().friction(fixed(friction)), || cuboid([0.75, 0.2, 3.0]));
    let middles = (0..32).map(|at| vector([1.5 * f64::from(at) - 1.25, -0.2, 0.0]));
    match surface {
        "bodies" => middles.for_each(|middle| _ = rig.add(ground().shape(tile()).position(middle))),
        "parts" => {
            let parts = Vec::from_iter(middles.map(|middle| (Pose::from(middle), tile())));
            rig.add(ground().shape(Shape::compound(&parts).unwrap()));
        }
        _ => {
            // Every other strip is split along the way, so its corners lie on its neighbours' edges.
            let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
            for at in 0..32 {
                let (x, cuts) =
                    (1.5 * f64::from(at) - 2.0, [&[-3.0, 3.0][..], &[-3.0, 0.1, 3.0]][at as usize % 2]);
                for z in cuts.windows(2) {
                    let first = vertices.len() as u32;
                    let corners = [(x, z[0]), (x, z[1]), (x + 1.5, z[1]), (x + 1.5, z[0])];
                    vertices.extend(corners.map(|(x, z)| vector([x, 0.0, z])));
                    triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
                }
            }
            rig.add(ground().shape(Shape::mesh(&vertices, &triangles).unwrap()));
        }
    }
}

#[test]
fn a_crate_slides_over_seams_as_friction_says() {
    sweep(at_each_rate(SURFACES), |(surface, rate), check| {
        let mut rig = Rig::earth(rate);
        pave(&mut rig, surface, 0.2);
        let body = weight(35.0, [0.0, 0.25, 0.0]).shape(cuboid([0.4, 0.25, 0.3])).friction(fixed(0.2));
        let body =
            rig.add(body.rotation(turn(DQuat::from_rotation_y(0.3))).velocity(vector([9.0, 0.0, 0.0])));
        check.at_most("hop", greatest(rig.watch(2.0, |rig| rig.position(body).y)) - 0.25, 0.001);
        check.near("speed", rig.velocity(body).x, 9.0 - 0.2 * G * 2.0, 0.01);
    });
}

#[test]
fn a_smooth_ball_that_bounces_on_seams_keeps_its_way() {
    sweep(at_each_rate(SURFACES), |(surface, rate), check| {
        let mut rig = Rig::earth(rate);
        pave(&mut rig, surface, 0.0);
        let shot = |at: i32| {
            let def = weight(0.2, [0.13 * f64::from(at), 0.6, 0.25 * f64::from(at - 6)]).shape(ball(0.04));
            rig.add(def.restitution(fixed(0.7)).velocity(vector([15.0, -5.0, 0.0])))
        };
        let balls = Vec::from_iter((0..12).map(shot));
        rig.run(1.5);
        let miss = |&id| rig.velocity(id).with_y(0.0).distance(DVec3::X * 15.0);
        check.at_most("change of level velocity", greatest(balls.iter().map(miss)), 0.02);
    });
}

#[test]
fn a_cart_coasts_over_seams_without_a_jolt() {
    sweep(at_each_rate(SURFACES), |(surface, rate), check| {
        let mut rig = Rig::earth(rate);
        pave(&mut rig, surface, 0.8);
        let going = |def: BodyDef| def.velocity(vector([18.0, 0.0, 0.0]));
        let cart = rig.add(going(weight(900.0, [0.0, 0.6, 0.0]).shape(cuboid([1.4, 0.15, 0.5]))));
        for at in [[-1.0, 0.3, -0.7], [-1.0, 0.3, 0.7], [1.0, 0.3, -0.7], [1.0, 0.3, 0.7]] {
            let wheel =
                weight(12.0, at).shape(Shape::Cylinder { radius: fixed(0.3), half_height: fixed(0.08) });
            let wheel = wheel.rotation(turn(DQuat::from_rotation_arc(DVec3::Y, DVec3::Z)));
            let wheel = rig.add(going(wheel).angular_velocity(vector([0.0, 0.0, -60.0])));
            rig.create_joint(JointDef::hinge(wheel, vector(at), Vec3::Z).body_b(cart)).unwrap();
        }
        check.at_most("jolt", greatest(rig.watch(2.0, |rig| (rig.position(cart).y - 0.6).abs())), 0.002);
        check.near("speed", rig.velocity(cart).x, 18.0, 0.002);
    });
}

#[test]
fn a_low_kerb_is_no_seam() {
    sweep(at_each_rate([0.01]), |(height, rate), check| {
        let mut rig = Rig::earth(rate);
        pave(&mut rig, "bodies", 0.0);
        rig.add(BodyDef::fixed().shape(cuboid([1.0, height, 3.0])).position(vector([3.0, 0.0, 0.0])));
        let slab = weight(5.0, [0.0, 0.05, 0.0]).shape(cuboid([0.5, 0.05, 0.5]));
        let slab = rig.add(slab.velocity(vector([1.0, 0.0, 0.0])));
        rig.run(3.0);
        check.near("where it stops", rig.position(slab).x, 1.5, 0.005);
    });
}

#[test]
fn a_body_that_misses_a_corner_flies_on() {
    sweep(
        at_each_rate([(8.0, true), (70.0, true), (8.0, false), (70.0, false)]),
        |((speed, is_round), rate), check| {
            let mut rig = Rig::space(rate);
            rig.add(BodyDef::fixed().shape(cuboid([0.3, 9.0, 0.3])));
            let shot = |at: i32| {
                let start = [
                    -2.0 - speed / f64::from(rate) * f64::from(at) / 8.0,
                    f64::from(at - 4),
                    0.3 + 0.15 + 0.005,
                ];
                let def = weight(1.0, start).shape(if is_round { ball(0.15) } else { cuboid([0.15; 3]) });
                rig.add(def.restitution(Fx::ONE).velocity(vector([speed, 0.0, 0.0])))
            };
            let shots = Vec::from_iter((0..8).map(shot));
            rig.run(0.75);
            let miss = |&id| rig.velocity(id).distance(DVec3::X * speed);
            check.at_most("change of velocity", greatest(shots.iter().map(miss)), 1e-6);
        },
    );
}
