//! Periods and energy.

use glam::{DQuat, DVec3};
use tautline::{BodyId, JointDef, Vec3};

use super::{SCALES, bar, hinge};
use crate::check::{greatest, least, sweep};
use crate::physics::theory::{pendulum_period, period};
use crate::rig::{G, RATES, Rig, cuboid, leaning, turn, vector, weight};

#[test]
fn a_hanging_sign_keeps_its_period_and_its_height() {
    sweep(SCALES.into_iter().zip([10.0, 60.0, 90.0, 150.0]), |((mass, rate), degrees), check| {
        let mut rig = Rig::earth(rate);
        let sign = rig.add(bar(mass, DVec3::ZERO, leaning(2.0, degrees)));
        rig.join(hinge(sign, DVec3::ZERO));
        let path = rig.watch(30.0, |rig| rig.position(sign));
        let wanted = pendulum_period(4.0025 / 3.0, degrees);
        check.near("period", period(path.iter().map(|at| at.x), rig.rate()), wanted, 3e-3);
        let last = greatest(path[path.len() * 4 / 5..].iter().map(|at| at.y));
        check.near("last height", last + 1.0, leaning(1.0, degrees).y + 1.0, 5e-3);
    });
}

/// Two bars of 1 m and 1 kg, level, of which the second leaves the first's plane if it is on a ball.
fn double_pendulum(rig: &mut Rig, top: DVec3, has_balls: bool) -> BodyId {
    let (elbow, forearm) = (top + DVec3::X, if has_balls { DVec3::Z } else { DVec3::X });
    let [upper, lower] =
        [(top, elbow), (elbow, elbow + forearm)].map(|(from, to)| rig.add(bar(1.0, from, to)));
    let pin = |body, at| if has_balls { JointDef::ball(body, vector(at)) } else { hinge(body, at) };
    rig.join(pin(upper, top));
    rig.join(pin(lower, elbow).body_b(upper));
    lower
}

#[test]
fn a_double_pendulum_gains_no_energy() {
    sweep(
        RATES.into_iter().zip([false, true, false, true]).chain([(60, false)]),
        |(rate, has_balls), check| {
            let mut rig = Rig::earth(rate);
            double_pendulum(&mut rig, DVec3::ZERO, has_balls);
            let run = rig.watch(60.0, |rig| (rig.energy() / (2.0 * G), rig.worst_opening()));
            // A velocity is that of the last substep, so single ticks scatter about the true energy.
            let seconds =
                || run.chunks(2 * rate as usize).map(|span| crate::check::mean(span.iter().map(|at| at.0)));
            check.at_most("gain, as a share of the whole fall", greatest(seconds()), 0.005);
            check.at_least("loss", least(seconds()), -0.005);
            check.at_most("opening", greatest(run.iter().map(|at| at.1)), 1e-3);
        },
    );
}

#[test]
fn a_pendulum_does_not_climb_in_a_quarter_of_an_hour() {
    sweep([0.15, 1.5], |length, check| {
        let mut rig = Rig::earth(60);
        let bob = rig.add(weight(3.0, [length, 0.0, 0.0]).shape(cuboid([length / 10.0; 3])));
        rig.join(hinge(bob, DVec3::ZERO));
        let heights = rig.watch(900.0, |rig| rig.position(bob).y / length + 1.0);
        check.at_most("share of its first height", greatest(heights.iter().copied()), 1.002);
        check.at_least("the same at last", greatest(heights[heights.len() - 300..].iter().copied()), 0.8);
    });
}

#[test]
fn an_unbalanced_rotor_keeps_its_speed() {
    sweep([3.0, 20.0, 100.0, 450.0], |speed, check| {
        let mut rig = Rig::space(60);
        let plate = weight(4.0, [0.2, 0.0, 0.0]).shape(cuboid([0.5, 0.2, 0.05]));
        let plate = plate.rotation(turn(DQuat::from_scaled_axis(DVec3::new(0.4, 0.7, 0.1))));
        let spun = plate.velocity(vector(DVec3::Y * 0.2 * speed)).angular_velocity(vector(DVec3::Z * speed));
        let rotor = rig.add(spun);
        let joint = rig.join(JointDef::hinge(rotor, Vec3::ZERO, Vec3::Z));
        let run = rig.watch(10.0, |rig| (rig.travel_rate(joint) / speed, rig.tilt(joint)));
        check.at_most("greatest share of the speed", greatest(run.iter().map(|at| at.0)), 1.01);
        check.near("last share of the speed", run[run.len() - 1].0, 1.0, (speed / 8_000.0).max(0.01));
        check.at_most("last tilt", run[run.len() - 1].1, 5e-3);
    });
}

#[test]
fn far_from_the_origin_it_moves_the_same_to_the_last_bit() {
    let swing = |top: DVec3| {
        let mut rig = Rig::earth(60);
        let lower = double_pendulum(&mut rig, top, true);
        rig.watch(5.0, |rig| (rig[lower].position() - vector(top), rig[lower].rotation()))
    };
    assert!(swing(DVec3::new(1e6, -1e6, 999_999.5)) == swing(DVec3::ZERO));
}
