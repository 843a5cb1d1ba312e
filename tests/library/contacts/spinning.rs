//! Fast spin, turning platforms, and bodies that rock.

use glam::{DQuat, DVec3};
use tautline::{BodyDef, Fx, Pose, Shape};

use super::at_each_rate;
use crate::check::{greatest, least, sweep};
use crate::rig::{Rig, cuboid, fixed, turn, vector, weight};
use crate::shapes::{ball, floor};

fn disc(radius: f64, half_height: f64) -> Shape {
    Shape::Cylinder { radius: fixed(radius), half_height: fixed(half_height) }
}

#[test]
fn a_stack_keeps_its_place_on_a_turntable() {
    sweep(at_each_rate([(0.8, 4.0), (2.0, 0.6)]), |((spin, reach), rate), check| {
        let mut rig = Rig::earth(rate);
        let turning = |def: BodyDef| def.angular_velocity(vector([0.0, spin, 0.0]));
        let table =
            rig.add(turning(BodyDef::kinematic().shape(disc(6.0, 0.2)).position(vector([0.0, -0.2, 0.0]))));
        let [_, top] = [0.1, 0.3].map(|y| {
            let slab = weight(8.0, [0.0, y, reach]).shape(cuboid([0.4, 0.1, 0.4]));
            rig.add(turning(slab).velocity(vector([spin * reach, 0.0, 0.0])))
        });
        rig.run(10.0);
        check.close("its place", rig.rotation(table).inverse() * rig.position(top), [0.0, 0.3, reach], 0.005);
    });
}

#[test]
fn a_whirling_bat_sends_a_ball_off_at_its_own_speed_and_the_rebound() {
    sweep(at_each_rate([0.5, 0.8, 1.2]), |(behind, rate), check| {
        let (mut rig, spin, reach, bounce) = (Rig::space(rate), 30.0, 0.7, 0.6);
        let bat = BodyDef::kinematic()
            .shape(cuboid([0.9, 0.015, 0.1]))
            .rotation(turn(DQuat::from_rotation_z(-behind)));
        rig.add(bat.angular_velocity(vector([0.0, 0.0, spin])));
        let target = weight(0.15, [reach, 0.05, 0.0]).shape(ball(0.035)).friction(Fx::ZERO);
        let target = rig.add(target.restitution(fixed(bounce)));
        rig.run(0.05 + 0.5 / f64::from(rate));
        let speed = (1.0 + bounce) * spin * reach;
        check.close("velocity", rig.velocity(target), DVec3::Y * speed, 0.15 * speed);
    });
}

#[test]
fn a_fast_top_on_ice_keeps_its_lean_and_its_spin() {
    sweep(at_each_rate([120.0, 300.0]), |(spin, rate), check| {
        let (mut rig, lean) = (Rig::earth(rate), 0.25_f64);
        rig.add(floor());
        let spindle = Shape::Capsule { radius: fixed(0.006), half_height: fixed(0.04) };
        let shape =
            Shape::compound(&[(Pose::IDENTITY, disc(0.08, 0.008)), (Pose::IDENTITY, spindle)]).unwrap();
        let (tilt, height) = (DQuat::from_rotation_x(lean), 0.006 + 0.04 * lean.cos());
        let top = weight(0.3, [0.0, height, 0.0]).shape(shape).friction(Fx::ZERO).rotation(turn(tilt));
        let top = rig.add(top.angular_velocity(vector(tilt * DVec3::Y * spin)));
        let leans = rig.watch(2.0, |rig| (rig.rotation(top) * DVec3::Y).angle_between(DVec3::Y));
        check.near("greatest lean", greatest(leans.iter().copied()), lean, 0.08);
        check.near("least lean", least(leans), lean, 0.08);
        check.near("spin", rig.spin(top).length(), spin, 0.005);
    });
}

#[test]
fn a_weighted_ball_rocks_for_minutes_and_gains_nothing() {
    sweep([(0.005, 60), (0.05, 20), (0.05, 144), (0.4, 60)], |(tilt, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let parts = [(Pose::IDENTITY, ball(0.4)), (Pose::from(vector([0.0, -0.12, 0.0])), ball(0.27))];
        let toy = weight(3.0, [0.0, 0.4, 0.0]).shape(Shape::compound(&parts).unwrap());
        let toy = rig.add(toy.rotation(turn(DQuat::from_rotation_z(tilt))));
        let spins = rig.watch(120.0, |rig| rig.spin(toy).length());
        let (first, last) = (&spins[..spins.len() / 12], &spins[spins.len() / 12 * 11..]);
        let kept = greatest(last.iter().copied()) / greatest(first.iter().copied());
        check.near("share of its rocking that is kept", kept, 0.98, 0.025);
    });
}

#[test]
fn a_ball_and_a_box_slide_out_along_a_flipper_as_a_bead_does() {
    let beads = [(Shape::Sphere { radius: fixed(0.05) }, 0.05), (cuboid([0.05; 3]), 0.0)];
    sweep([(0, 3.0), (1, 8.0), (0, 15.0), (1, 30.0)], |(shape, spin), check| {
        let (mut rig, height) = (Rig::space(60), 0.07);
        let flipper = BodyDef::kinematic().shape(cuboid([8.0, 0.02, 1.0])).friction(fixed(0.0));
        let flipper = rig.add(flipper.angular_velocity(vector(DVec3::Z * spin)));
        let (shape, restitution) = beads[shape].clone();
        let bead = rig.add(weight(1.0, [0.5, height, 0.0]).shape(shape).restitution(fixed(restitution)));
        let seen = rig.watch(2.0 / spin, |rig| rig.rotation(flipper).inverse() * rig.position(bead));
        check.at_least("the least height", least(seen.iter().map(|at| at.y)), height - 0.0007 * spin);
        let angle = spin * seen.len() as f64 / 60.0;
        check.near("its reach", seen[seen.len() - 1].x, 0.5 * angle.cosh() + height * angle.sinh(), 0.05);
    });
}
