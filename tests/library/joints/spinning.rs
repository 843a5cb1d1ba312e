//! A joint on a body that spins fast.

use glam::{DQuat, DVec3};
use tautline::{JointDef, Shape, Vec3};

use crate::check::{greatest, sweep};
use crate::contacts::at_each_rate;
use crate::rig::{G, Rig, fixed, turn, vector, weight};

#[test]
fn a_gyroscope_precesses_and_does_not_droop() {
    sweep(at_each_rate([80.0, 250.0]), |(spin, rate), check| {
        let (mut rig, arm, radius) = (Rig::earth(rate), 0.15, 0.25);
        let precession = G * arm / (radius * radius / 2.0 * spin);
        let wheel = weight(3.0, [arm, 0.0, 0.0])
            .shape(Shape::Cylinder { radius: fixed(radius), half_height: fixed(0.015) });
        let wheel = wheel.rotation(turn(DQuat::from_rotation_arc(DVec3::Y, DVec3::X)));
        let wheel = wheel.angular_velocity(vector([spin, precession, 0.0])).velocity(vector([
            0.0,
            0.0,
            -precession * arm,
        ]));
        let wheel = rig.add(wheel);
        rig.join(JointDef::ball(wheel, Vec3::ZERO));
        check.at_most("droop", greatest(rig.watch(2.0, |rig| -rig.position(wheel).y / arm)), 0.01);
        let DVec3 { x, z, .. } = rig.position(wheel);
        check.near("precession", (-z).atan2(x) / 2.0, precession, 0.01);
    });
}
