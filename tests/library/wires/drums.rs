//! Ropes that are clamped to a body that winds them up.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3};
use tautline::{
    BodyDef, BodyId, BodyKind, JointDef, JointId, Place, Pose, RopeDef, Shape, Snapshot, Target, Vec3, World,
};

use super::{RADIUS, arc, cylinder, least_gap, level, peg};
use crate::check::{greatest, least, mean, sweep};
use crate::joints::velocity_motor;
use crate::rig::{G, Link, Rig, cuboid, fixed, line, turn, vector, weight};

const ARM: f64 = 0.25 + RADIUS;

struct Hoist {
    rig: Rig,
    drum: BodyId,
    axle: JointId,
    load: BodyId,
    link: Link,
    mass: f64,
}

/// A barrel of 0.25 m with flanges, whose axis is y.
fn spool(half_width: f64) -> Shape {
    let disc = |radius: f64, half: f64, at: f64| {
        (
            Pose::from(vector(DVec3::Y * at)),
            Shape::Cylinder { radius: fixed(radius), half_height: fixed(half) },
        )
    };
    let flange = half_width + 0.02;
    Shape::compound(&[disc(0.25, half_width, 0.0), disc(0.6, 0.02, flange), disc(0.6, 0.02, -flange)])
        .unwrap()
}

impl Hoist {
    /// A load on a light rope that is clamped where it leaves a drum, whose shaft is tilted from z.
    fn new(shape: Shape, tilt: f64, mass: f64, length: f64) -> Self {
        let mut rig = Rig::earth(60);
        let rotation = DQuat::from_rotation_x(FRAC_PI_2 - tilt);
        let drum = rig.add(BodyDef::dynamic().shape(shape).rotation(turn(rotation)).mass(fixed(50.0)));
        let axle = rig.create_joint(JointDef::hinge(drum, Vec3::ZERO, vector(rotation * DVec3::Y))).unwrap();
        let load = rig.add(weight(mass, [ARM, -length, 0.0]));
        let link = rig.link(
            drum,
            line([[ARM, 0.0, 0.0], [ARM, -length, 0.0]], 30).mass(fixed(mass / 1_000.0)),
            load,
        );
        Self { rig, drum, axle, load, link, mass }
    }

    /// Turns the drum by so many turns, speeding up and slowing down in half a second. Gives its torque in each tick.
    fn wind(&mut self, turns: f64, speed: f64) -> Vec<f64> {
        let (ticks, axle, cap) = ((turns.abs() * TAU / speed + 0.5) * 60.0, self.axle, 20.0 * self.mass * G);
        let mut tick = 0.0;
        self.rig.watch(ticks / 60.0, |rig| {
            tick += 1.0;
            let share = (f64::min(tick, ticks - tick) / 30.0).clamp(0.0, 1.0);
            let motor = velocity_motor(speed * share * turns.signum(), cap);
            rig.retune_joint(axle, |props| props.motor = Some(motor)).unwrap();
            rig[axle].effort().to_f64().abs()
        })
    }

    fn angle(&self) -> f64 {
        self.rig[self.axle].angle().to_f64()
    }
}

fn barrel() -> Shape {
    Shape::Cylinder { radius: fixed(0.25), half_height: fixed(4.0) }
}

#[test]
fn a_tilted_drum_lays_a_helix_with_the_torque_that_statics_gives() {
    sweep([(1.0, 0.2), (10_000.0, 0.1)], |(mass, tilt): (f64, f64), check| {
        let mut hoist = Hoist::new(barrel(), tilt, mass, 14.0);
        let torques = hoist.wind(6.0, 6.0);
        let (lever, angle, load) = (ARM * tilt.cos(), hoist.angle(), hoist.rig.position(hoist.load));
        check.near("rise", load.y + 14.0, angle * lever, 0.01);
        check.near("torque", mean(torques[60..300].iter().copied()), mass * G * lever, 0.03);
        check.at_most(
            "the greatest torque",
            greatest(torques[60..300].iter().copied()),
            1.15 * mass * G * lever,
        );
        let shaft = hoist.rig.rotation(hoist.drum) * DVec3::Y;
        let advances = hoist
            .rig
            .centre_line(hoist.link.rope)
            .into_iter()
            .filter(|at| at.reject_from(shaft).length() < ARM + 0.001);
        check.near("advance", -least(advances.map(|at| at.dot(shaft))), angle * ARM * tilt.tan(), 0.25);
        check.at_most("stretch", hoist.rig.worst_stretch().abs(), 0.001);
    });
}

#[test]
fn turns_lie_side_by_side_on_a_level_drum() {
    sweep([100.0], |mass, check| {
        let mut hoist = Hoist::new(barrel(), 0.0, mass, 12.0);
        hoist.wind(5.0, 6.0);
        let points = hoist.rig.centre_line(hoist.link.rope);
        let wound = || points.iter().filter(|at| at.y > 0.0);
        check.at_least("the least gap in diameters", least_gap(&hoist.rig, hoist.link.rope), 0.85);
        check.at_most(
            "the greatest radius",
            greatest(wound().map(|at| at.truncate().length())),
            ARM + 2.5 * RADIUS,
        );
        check.near("rise", hoist.rig.position(hoist.load).y + 12.0, hoist.angle() * ARM, 0.05);
    });
}

#[test]
fn a_narrow_drum_winds_layer_on_layer_and_unwinds_again() {
    sweep([200.0], |mass, check| {
        let mut hoist = Hoist::new(spool(0.07), 0.0, mass, 17.0);
        hoist.wind(7.0, 4.0);
        let points = hoist.rig.centre_line(hoist.link.rope);
        let top = greatest(points.iter().filter(|at| at.y > 0.0).map(|at| at.truncate().length()));
        // Three turns fit between the flanges, and a layer is from √3 to 2 radii thick.
        check.at_least("the greatest radius", top, ARM + 3.0_f64.sqrt() * RADIUS);
        check.at_most("the greatest radius", top, ARM + 8.0 * RADIUS);
        check.at_least("the least gap in diameters", least_gap(&hoist.rig, hoist.link.rope), 0.75);
        hoist.wind(-7.0, 4.0);
        hoist.rig.run(0.5);
        check.at_most(
            "the height that is left",
            (hoist.rig.position(hoist.load).y + 17.0 - hoist.angle() * ARM).abs(),
            0.05,
        );
        check.at_most("stretch", hoist.rig.worst_stretch(), 0.001);
    });
}

#[test]
fn dead_turns_relieve_the_clamp_by_the_capstan_law() {
    sweep([0.5, 1.5], |turns, check| {
        let mut hoist = Hoist::new(barrel(), 0.1, 500.0, 8.0);
        hoist.wind(turns, 2.0);
        hoist.rig.run(0.5);
        // The turns are a polygon, which lacks a corner at each end.
        let (wrap, drum) =
            ((500.0 * G / hoist.rig.force(hoist.link.start)).ln() / 0.5, Target::Body(hoist.drum));
        check.near("the wrap that the clamp's force tells of", wrap + 0.25, hoist.angle(), 0.03);
        check.that(
            hoist.rig.rope_contacts().filter(|contact| contact.other == drum).count() > 8,
            "the turns press on it",
        );
    });
}

/// A free drum of 2 kg with three turns on it, whose rope holds a load.
fn reel(rope: impl FnOnce(RopeDef) -> RopeDef, mass: f64) -> (Rig, BodyId, Link) {
    let mut rig = Rig::earth(60);
    let drum = rig.add(peg(cylinder(0.25), DVec3::ZERO, 0.5).kind(BodyKind::Dynamic).mass(fixed(2.0)));
    rig.create_joint(JointDef::hinge(drum, Vec3::ZERO, Vec3::Z)).unwrap();
    let mut points = arc([0.0; 2], ARM, [1_080.0, 0.0], 0.05);
    points.push(points[points.len() - 1] - DVec3::Y * 0.5);
    let load = rig.add(weight(mass, points[points.len() - 1]));
    let link = rig.link(drum, rope(line(points, 30)), load);
    (rig, load, link)
}

#[test]
fn a_load_that_unwinds_a_heavy_cable_must_turn_that_too() {
    sweep([0.1, 40.0], |cable: f64, check| {
        let (mut rig, load, link) = reel(|rope| rope.mass(fixed(cable)), 20.0);
        let density = cable / rig.length(link.rope);
        rig.run(0.2);
        let before = rig.velocity(load).y;
        rig.run(0.1);
        let hanging = -rig.position(load).y + rig.velocity(load).y * 0.05;
        // What has come off the last turn no longer balances the rest.
        let unbalanced = density * ARM * ((hanging - 0.5) / ARM).sin();
        let (pull, inertia) = (20.0 + density * hanging - unbalanced, 20.0 + cable + 0.0625 / (ARM * ARM));
        check.near("acceleration", (before - rig.velocity(load).y) / 0.1, G * pull / inertia, 0.05);
    });
}

#[test]
fn turns_run_off_once_their_clamp_is_gone_or_cut_away() {
    sweep([false, true], |cuts, check| {
        let mut hoist = Hoist::new(barrel(), 0.1, 100.0, 6.0);
        hoist.wind(0.75, 3.0);
        match cuts {
            true => drop(hoist.rig.cut(hoist.link.rope, Place::At(fixed(0.1)), "").unwrap()),
            false => hoist.rig.remove_attachment(hoist.link.start).unwrap(),
        }
        hoist.rig.run(1.0);
        check.near("the load's acceleration", hoist.rig.fall_rate(hoist.load), G, 0.02);
    });
}

#[test]
fn a_body_that_is_laid_on_the_turns_rests_on_them() {
    sweep([20.0], |mass, check| {
        let mut hoist = Hoist::new(barrel(), 0.0, 100.0, 9.0);
        hoist.wind(3.0, 6.0);
        let plank = weight(mass, [0.0, 0.4, 0.0]).shape(cuboid([0.3, 0.02, 0.5])).lock_rotation([true; 3]);
        let plank = hoist.rig.add(plank.lock_translation([true, false, true]));
        hoist.rig.run(1.0);
        check.at_least("its underside", hoist.rig.position(plank).y - 0.02, ARM + 0.75 * RADIUS);
    });
}

#[test]
fn a_kinematic_drum_winds_as_a_driven_one_does() {
    sweep([3.0], |spin: f64, check| {
        let mut rig = Rig::earth(60);
        let drum = BodyDef::kinematic()
            .shape(barrel())
            .rotation(turn(level()))
            .angular_velocity(vector(DVec3::Z * spin));
        let drum = rig.add(drum);
        let load = rig.add(weight(100.0, [ARM, -6.0, 0.0]).velocity(vector(DVec3::Y * spin * ARM)));
        let link = rig.link(drum, line([[ARM, 0.0, 0.0], [ARM, -6.0, 0.0]], 20), load);
        let pulls = rig.watch(1.8, |rig| rig.force(link.end));
        check.near("rise", rig.position(load).y + 6.0, 1.8 * spin * ARM, 0.01);
        check.near("the greatest pull", greatest(pulls[10..].iter().copied()), 100.0 * G, 0.1);
    });
}

#[test]
fn a_wound_drum_has_the_same_future_from_any_tick_s_bytes() {
    let mut hoist = Hoist::new(spool(0.05), 0.0, 100.0, 8.0);
    for speed in [8.0, -8.0] {
        hoist.rig.retune_joint(hoist.axle, |props| props.motor = Some(velocity_motor(speed, 600.0))).unwrap();
        for _ in 0..120 {
            let mut copy = World::from(Snapshot::from_bytes(&hoist.rig.snapshot().to_bytes()).unwrap());
            hoist.rig.step();
            copy.step();
            assert_eq!(copy.hash(), hoist.rig.hash(), "at tick {}", copy.tick());
        }
        assert_eq!(hoist.angle() > 2.0 * TAU, speed > 0.0, "{}", hoist.angle());
    }
}
