//! Free rotation, against Euler's equations.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use tautline::{BodyId, Shape, fx};

use super::theory::{elliptic_k, period};
use crate::check::{greatest, least, sweep};
use crate::rig::{RATES, Rig, cuboid, vector, weight};

/// Its moments ascend from x to z.
const BOOK: [f64; 3] = [1.0, 0.6, 0.2];

fn spinning(rate: u32, mass: f64, shape: Shape, spin: impl Into<DVec3>) -> (Rig, BodyId) {
    let mut rig = Rig::space(rate);
    let body = rig.add(weight(mass, DVec3::ZERO).shape(shape).angular_velocity(vector(spin)));
    (rig, body)
}

#[test]
fn a_tumbling_body_keeps_its_angular_momentum_and_gains_no_energy() {
    // The half extents, mass, spin and tick rate, and the share of the energy that must be left.
    let tumbles = [
        (BOOK, 1.0, [1.0, 2.0, 3.0], 60, 0.98),
        (BOOK, 0.001, [3.0, -2.0, 1.0], 20, 0.98),
        (BOOK, 1e7, [0.1, 5.0, 0.1], 240, 0.98),
        ([100.0, 10.0, 20.0], 1e7, [0.02, 0.01, 0.03], 60, 0.98),
        ([0.01, 0.004, 0.002], 0.001, [3.0, 2.0, 1.0], 60, 0.98),
        ([3.0, 0.03, 0.05], 20.0, [10.0, 1.0, 2.0], 60, 0.9),
        (BOOK, 10.0, [30.0, 40.0, 20.0], 60, 0.0),
        (BOOK, 10.0, [100.0, 200.0, 150.0], 20, 0.0),
    ];
    sweep(tumbles, |(half_extents, mass, spin, rate, kept), check| {
        let (mut rig, body) = spinning(rate, mass, cuboid(half_extents), spin);
        let (momentum, energy) = (rig.angular_momentum(), rig.energy());
        let samples = rig.watch(30.0, |rig| {
            (
                rig.angular_momentum().distance(momentum) / momentum.length(),
                rig.energy() / energy,
                rig.spin(body),
            )
        });
        check.at_most("change of angular momentum", greatest(samples.iter().map(|sample| sample.0)), 1e-3);
        check.at_most("energy", greatest(samples.iter().map(|sample| sample.1)), 1.001);
        check.at_least("energy left", rig.energy() / energy, kept);
        let wobble = greatest(samples.iter().map(|sample| sample.2.angle_between(spin.into())));
        check.at_least("wobble", wobble, 0.01);
        check.near("length of the quaternion", rig.rotation(body).length(), 1.0, 1e-7);
    });
}

#[test]
fn a_spin_about_the_middle_axis_flips_on_time() {
    sweep(RATES, |rate, check| {
        let (mut rig, body) = spinning(rate, 5.0, cuboid(BOOK), [0.0, 4.0, 0.2]);
        let [a, b, c] = [0, 1, 2].map(|axis| rig.inertia(body).col(axis)[axis]);
        let (square, twice_energy) = (rig.angular_momentum().length_squared(), 2.0 * rig.energy());
        let scale = (c - b) * (square - twice_energy * a);
        let wanted =
            4.0 * elliptic_k((b - a) * (twice_energy * c - square) / scale) * (a * b * c / scale).sqrt();
        let ups = rig.watch(3.0 * wanted, |rig| (rig.rotation(body) * DVec3::Y).y);
        check.at_most("lowest point of the axis", least(ups.iter().copied()), -0.99);
        check.near("time for two flips", period(ups, rig.rate()), wanted, 0.02);
    });
}

#[test]
fn spins_about_the_other_axes_are_stable() {
    sweep([(DVec3::X, 20), (DVec3::X, 240), (DVec3::Z, 60)], |(axis, rate), check| {
        let (mut rig, body) = spinning(rate, 5.0, cuboid(BOOK), axis * 6.0 + 0.05);
        let leans = rig.watch(30.0, |rig| (rig.rotation(body) * axis).angle_between(axis));
        check.at_most("lean", greatest(leans), 0.15);
        check.near("spin", rig.spin(body).dot(axis), 6.05, 0.01);
    });
}

#[test]
fn a_symmetric_top_precesses_at_its_momentum_over_its_cross_moment() {
    let tops =
        [(fx!(1), fx!(0.05), 20), (fx!(1), fx!(0.05), 60), (fx!(0.2), fx!(1), 60), (fx!(0.2), fx!(1), 240)];
    sweep(tops, |(radius, half_height, rate), check| {
        let (mut rig, body) = spinning(rate, 8.0, Shape::Cylinder { radius, half_height }, [1.5, 5.0, 0.0]);
        let momentum = rig.angular_momentum();
        let wanted = TAU * rig.inertia(body).x_axis.x / momentum.length();
        let axes = rig.watch(6.0 * wanted, |rig| rig.rotation(body) * DVec3::Y);
        check.near("period", period(axes.iter().map(|axis| axis.z), rig.rate()), wanted, 0.005);
        check.near(
            "cone",
            axes[axes.len() - 1].angle_between(momentum),
            DVec3::Y.angle_between(momentum),
            0.02,
        );
    });
}

#[test]
fn a_ball_turns_through_its_spin_times_the_time() {
    sweep([(0.001, 240), (1.0, 20), (20.0, 60), (100.0, 144), (499.0, 60)], |(speed, rate), check| {
        let spin = DVec3::new(2.0, -1.0, 2.0) / 3.0 * speed;
        let (mut rig, body) = spinning(rate, 1.0, Shape::Sphere { radius: fx!(0.3) }, spin);
        rig.run(0.25);
        let error = rig.rotation(body) * DQuat::from_scaled_axis(spin * -0.25);
        check.at_most(
            "angle off, as a share",
            2.0 * error.xyz().length().min(1.0).asin() / (0.25 * speed),
            0.005,
        );
        check.close("spin", rig.spin(body), spin, 1e-4 * speed);
    });
}
