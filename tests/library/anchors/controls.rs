//! Pushing and steering, against closed forms.

use glam::{DQuat, DVec3};
use tautline::{BodyDef, ControlDef, Effect, EventKind, Quat, Vec3, vec3};

use super::{apart, ball, hinge, weld};
use crate::check::{greatest, sweep};
use crate::rig::{RATES, Rig, turn, weight};

const AIM: Effect = Effect::Aim { axis: Vec3::X, point: Vec3::ZERO };

fn thrust(force: Vec3) -> Effect {
    Effect::Push { force, point: Vec3::ZERO, torque: Vec3::ZERO }
}

#[test]
fn a_thrust_turns_with_its_body() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let rocket = rig.add(weight(2.0, DVec3::ZERO).angular_velocity(Vec3::Z));
        let control = rig.order(ControlDef::body(rocket, thrust(vec3!(6, 0, 0))));
        rig.run(2.0);
        let wanted = DVec3::new(2f64.sin(), 1.0 - 2f64.cos(), 0.0) * 3.0;
        check.close("the velocity", rig.velocity(rocket), wanted, 0.012);
        rig.retune_control(control, |props| props.enabled = false).unwrap();
        let before = rig.velocity(rocket);
        rig.run(1.0);
        check.close("the velocity with it off", rig.velocity(rocket), before, 0.0);
    });
}

#[test]
fn a_thruster_on_a_carried_arm_turns_the_body_that_carries_it() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let hull = rig.add(weight(100.0, DVec3::ZERO));
        let arm = rig.mount(hull, weld(DVec3::X));
        let pod =
            rig.add(BodyDef::kinematic().rotation(turn(DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2))));
        rig.lead(arm, pod, ball(DVec3::X));
        // The pod's x is the hull's y, and its −y leads a metre farther out.
        rig.order(ControlDef::body(
            pod,
            Effect::Push { force: vec3!(5, 0, 0), point: -Vec3::Y, torque: vec3!(0, 0, -3) },
        ));
        rig.run(1.0);
        check.close("the spin", rig.spin(hull), DVec3::Z * (5.0 * 3.0 - 3.0) / 10.0, 1e-5);
    });
}

#[test]
fn a_slight_push_never_sleeps_and_respects_locks() {
    sweep([()], |(), check| {
        let mut rig = Rig::space(60).with_sleep();
        let barge = rig.add(weight(1_000.0, DVec3::ZERO).lock_translation([false, true, false]));
        rig.order(ControlDef::body(barge, thrust(vec3!(0.1, 50, 0))));
        rig.run(5.0);
        check.close("the velocity", rig.velocity(barge), DVec3::X * 5e-4, 1e-6);
        check.that(!rig[barge].is_asleep(), "it is awake");
    });
}

#[test]
fn a_lamp_on_a_moving_arm_follows_a_carried_target_with_no_lag() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let mast = rig.add(BodyDef::kinematic().angular_velocity(Vec3::Y));
        let lamp = rig.mount(mast, ball([1.0, 5.0, 0.0]));
        let lens = rig.mount(lamp, weld(DVec3::X));
        let thrown = rig.add(weight(1.0, [5.0, 0.0, 0.0]).velocity(vec3!(0, 9, 3)).angular_velocity(Vec3::Z));
        let flag = rig.mount(thrown, weld(DVec3::Y));
        rig.order(ControlDef::body(lamp, AIM).target(flag));
        let errors = rig.watch(2.0, |rig| {
            let from_lamp = |body| rig.position(body) - rig.position(lamp);
            from_lamp(lens).distance(from_lamp(flag).normalize())
        });
        check.at_most("the worst error", greatest(errors), 2e-7);
    });
}

#[test]
fn a_turret_of_two_hinges_tracks_without_rolling_and_reports_its_rate() {
    sweep([[-3.0, 2.0, 0.0], [4.0, -1.0, 0.0]], |start, check| {
        let mut rig = Rig::space(60);
        let ground = rig.add(BodyDef::fixed());
        let yoke = rig.mount(ground, hinge(DVec3::ZERO, Vec3::Y));
        let gun = rig.mount(yoke, hinge(DVec3::ZERO, Vec3::Z));
        let bird = rig.add(weight(1.0, start).velocity(vec3!(0, 0, -2)));
        let [_, slewing] = [gun, yoke].map(|part| rig.order(ControlDef::body(part, AIM).target(bird)));
        rig.run(1.0);
        let at = rig.position(bird);
        let wanted =
            DQuat::from_rotation_y((-at.z).atan2(at.x)) * DQuat::from_rotation_z(at.normalize().y.asin());
        check.at_most("the error", apart(rig.rotation(gun), wanted), 2e-7);
        check.near("the slewing rate", rig.spin(yoke).y, 2.0 * at.x / (at.x * at.x + at.z * at.z), 0.002);
        rig.remove_control(slewing).unwrap();
        let left = rig.rotation(yoke);
        rig.run(0.5);
        check.at_most("the turn once let go", apart(rig.rotation(yoke), left), 1e-9);
    });
}

#[test]
fn bodies_may_aim_at_each_other_or_at_their_own_point() {
    sweep([()], |(), check| {
        let mut rig = Rig::space(60);
        let a = rig.add(BodyDef::kinematic());
        let b = rig.add(BodyDef::kinematic().position(vec3!(0, 3, 0)).velocity(vec3!(0, 0, 4)));
        let c = rig.mount(b, ball(DVec3::ZERO));
        [(a, b), (b, a), (c, b)]
            .into_iter()
            .for_each(|(eye, seen)| _ = rig.order(ControlDef::body(eye, AIM).target(seen)));
        rig.run(1.0);
        check.close("the first", rig.rotation(a) * DVec3::X, [0.0, 0.6, 0.8], 1e-6);
        check.close("the second", rig.rotation(b) * DVec3::X, [0.0, -0.6, -0.8], 1e-6);
        check.at_most("the one with nothing to face", apart(rig.rotation(c), rig.rotation(b)), 1e-8);
    });
}

#[test]
fn a_trolley_keeps_to_a_line_of_a_turning_body_and_slides_at_its_own_velocity() {
    sweep([false, true], |turns, check| {
        let mut rig = Rig::space(60);
        let jib = rig.add(BodyDef::kinematic().angular_velocity(if turns { Vec3::Y } else { Vec3::ZERO }));
        let trolley = rig.add(BodyDef::kinematic().position(vec3!(1, 0, 4)));
        let rail = Effect::Align { axis: vec3!(0, 0, 2), direction: vec3!(3, 0, 0), through: Some(Vec3::Y) };
        rig.order(ControlDef::body(trolley, rail).target(jib));
        rig.set_velocity(trolley, vec3!(2, 9, 0)).unwrap();
        rig.run(1.0);
        let along = rig.rotation(jib) * DVec3::X;
        check.close("its axis", rig.rotation(trolley) * DVec3::Z, along, 1e-7);
        let travel = 1.0 + 2.0 * if turns { 1f64.sin() } else { 1.0 };
        check.close(
            "its position",
            rig.position(trolley),
            DVec3::Y + along * travel,
            if turns { 0.01 } else { 1e-6 },
        );
    });
}

#[test]
fn a_platform_stays_level_on_a_luffing_boom_and_a_ghost_takes_a_whole_frame() {
    sweep([()], |(), check| {
        let mut rig = Rig::space(60);
        let boom = rig.add(BodyDef::kinematic().angular_velocity(Vec3::Z));
        let platform = rig.mount(boom, hinge(DVec3::X * 4.0, Vec3::Z));
        rig.order(ControlDef::body(platform, Effect::Match { rotation: Quat::IDENTITY, position: None }));
        let (ghost, twist) = (rig.add(BodyDef::kinematic()), DQuat::from_rotation_x(2.0));
        rig.order(
            ControlDef::body(ghost, Effect::Match { rotation: turn(twist), position: Some(Vec3::X) })
                .target(boom),
        );
        rig.run(1.0);
        check.at_most("the platform's tilt", apart(rig.rotation(platform), DQuat::IDENTITY), 1e-7);
        check.close("the platform's spin", rig.spin(platform), DVec3::ZERO, 1e-5);
        check.close("the ghost", rig.position(ghost), rig.rotation(boom) * DVec3::X, 1e-7);
        check.at_most("the ghost's error", apart(rig.rotation(ghost), rig.rotation(boom) * twist), 1e-7);
        check.close("the ghost's velocity", rig.velocity(ghost), rig.rotation(boom) * DVec3::Y, 0.003);
    });
}

#[test]
fn a_control_goes_with_its_body_or_its_target() {
    for gone in 0..2 {
        let mut rig = Rig::space(60);
        let bodies = [Vec3::ZERO, Vec3::Y].map(|at| rig.add(BodyDef::kinematic().position(at)));
        let control = rig.order(ControlDef::body(bodies[0], AIM).target(bodies[1]).name("watch").tag(7));
        rig.remove_body(bodies[gone]).unwrap();
        rig.step();
        let events =
            Vec::from_iter(rig.events().iter().map(|event| (event.kind, event.name.as_str(), event.tag)));
        assert_eq!(
            (events, rig.controls().count()),
            (vec![(EventKind::ControlLost(control), "watch", 7)], 0)
        );
    }
}
