//! Wheels on a body that a rope pulls. Their joints iterate, and the rope is solved directly.

use glam::DVec3;
use tautline::{BodyDef, BodyId, Vec3};

use super::{hinge, velocity_motor};
use crate::check::{greatest, sweep};
use crate::rig::{RATES, Rig, cuboid, fixed, line, vector, weight};
use crate::shapes::{ball, floor};

const RADIUS: f64 = 0.4;
/// Of a cart that rolls. A ball's spin adds two fifths to its mass.
const INERTIA: f64 = 600.0 + 4.0 * 20.0 * 1.4;

fn cart(rig: &mut Rig, x: f64, motor: Option<(f64, f64)>) -> BodyId {
    let chassis = rig.add(weight(600.0, [x, 0.5, 0.0]).shape(cuboid([1.2, 0.15, 0.6])));
    for [along, across] in [[-0.9, -1.1], [-0.9, 1.1], [0.9, -1.1], [0.9, 1.1]] {
        let hub = DVec3::new(x + along, RADIUS, across);
        let wheel = rig.add(weight(20.0, hub).shape(ball(RADIUS)).friction(fixed(2.0)));
        let axle = hinge(wheel, hub).body_b(chassis);
        rig.join(match motor {
            Some((spin, torque)) => axle.motor(velocity_motor(spin, torque)),
            None => axle,
        });
    }
    chassis
}

#[test]
fn a_cart_tows_another_as_its_motors_torque_says() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let [tractor, trailer] = [cart(&mut rig, 0.0, Some((-10.0, 200.0))), cart(&mut rig, -5.0, None)];
        rig.link(tractor, line([DVec3::new(-1.2, 0.5, 0.0), DVec3::new(-3.8, 0.5, 0.0)], 8), trailer);
        let openings = rig.watch(2.0, |rig| rig.worst_opening());
        check.at_most("opening", greatest(openings), 0.005);
        check.near("speed after 2 s", rig.velocity(trailer).x, 4.0 * 200.0 / RADIUS / INERTIA, 0.02);
        rig.run(3.0);
        check.near("top speed", rig.velocity(tractor).x, 10.0 * RADIUS, 0.01);
    });
}

#[test]
fn a_rope_that_drags_a_braked_cart_bears_what_the_brakes_give() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor());
        let (chassis, end) = (cart(&mut rig, 0.0, Some((0.0, 200.0))), DVec3::new(4.0, 0.5, 0.0));
        let hook = rig.add(BodyDef::kinematic().position(vector(end)).velocity(Vec3::X));
        let rope = rig.link(hook, line([end, DVec3::new(1.2, 0.5, 0.0)], 8), chassis).rope;
        rig.run(3.0);
        check.near("speed", rig.velocity(chassis).x, 1.0, 0.01);
        check.near("tension", rig.tension(rope, tautline::Place::End), 4.0 * 200.0 / RADIUS, 0.02);
        check.at_most("stretch", rig.stretch(rope), 0.01);
    });
}
