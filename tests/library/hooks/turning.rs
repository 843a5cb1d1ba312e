//! How a hook on a body turns in its loop.

use glam::{DQuat, DVec3, EulerRot};
use tautline::{AnchoringPoint, BodyId, HookGroupDef, HookGroupId, HookState, Place, Pose, Target, fx};

use super::{eager, origin, point, post, wide_loops};
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, line, turn, vector, weight};

/// A ball of 100 kg whose hook is at `lever` from its centre, in a loop at the origin.
fn hooked(rig: &mut Rig, lever: DVec3, tune: impl Fn(HookGroupDef) -> HookGroupDef) -> (BodyId, HookGroupId) {
    let (body, base) = (rig.add(weight(100.0, -lever)), rig.add(post(DVec3::ZERO)));
    rig.loops(wide_loops([origin(base)]));
    (body, rig.hooks(tune(eager([point(body, lever)]))))
}

/// The turns about x, then z, then y.
fn angles(rotation: DQuat) -> DVec3 {
    let (x, z, y) = rotation.to_euler(EulerRot::XZY);
    DVec3::new(x, y, z)
}

#[test]
fn it_turns_freely_about_x_and_y_and_not_about_z() {
    sweep([(DVec3::X, 2.0), (DVec3::Y, 2.0), (DVec3::Z, 0.0)], |(axis, angle), check| {
        let mut rig = Rig::space(60);
        let (body, _) = hooked(&mut rig, DVec3::ZERO, |def| def);
        rig.set_angular_velocity(body, vector(axis * 2.0)).unwrap();
        rig.run(1.0);
        check.close("turn", rig.rotation(body).to_scaled_axis(), axis * angle, 1e-4);
    });
}

#[test]
fn the_axes_are_those_of_the_points_frames() {
    let (mut rig, upright) = (Rig::space(60), turn(DQuat::from_rotation_arc(DVec3::Z, DVec3::Y)));
    let (body, base) = (rig.add(weight(100.0, DVec3::ZERO)), rig.add(post(DVec3::ZERO)));
    let frame = Pose::new(vector(DVec3::ZERO), upright);
    rig.loops(wide_loops([AnchoringPoint::on_body(base, frame)]));
    rig.hooks(eager([AnchoringPoint::on_body(body, frame)]));
    rig.set_angular_velocity(body, vector([0.0, 3.0, 1.0])).unwrap();
    rig.run(0.5);
    assert!(rig.spin(body).distance(DVec3::Z) < 1e-3, "it spins at {}", rig.spin(body));
}

#[test]
fn a_swing_about_both_axes_keeps_its_energy_and_its_lock() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let (body, _) = hooked(&mut rig, DVec3::Z + DVec3::Y * 0.3, |def| def);
        rig.set_angular_velocity(body, vector(DVec3::Y)).unwrap();
        rig.step();
        let first = rig.energy();
        let twist = |rig: &mut Rig| (rig.rotation(body) * DVec3::Y).x.abs();
        check.at_most("twist", greatest(rig.watch(10.0, twist)), 3e-4);
        check.at_most("energy's drift over that of a fall", (rig.energy() - first).abs() / (100.0 * G), 0.02);
    });
}

#[test]
fn each_limit_stops_it_both_ways_without_a_bounce() {
    let cases = [(DVec3::X, 0.4), (-DVec3::X, 0.4), (DVec3::Y, 0.7), (-DVec3::Y, 0.7)];
    sweep(cases, |(axis, limit), check| {
        let mut rig = Rig::space(60);
        let (body, _) = hooked(&mut rig, DVec3::ZERO, |def| def.limit_x(fx!(0.4)).limit_y(fx!(0.7)));
        rig.set_angular_velocity(body, vector(axis * 5.0)).unwrap();
        rig.run(1.0);
        check.close("turn", angles(rig.rotation(body)), axis * limit, 1e-3);
    });
}

#[test]
fn friction_brakes_it_with_a_torque_in_proportion_to_its_load() {
    sweep([(DVec3::X, 0.5, 0.02), (DVec3::Y, 0.2, 0.1)], |(axis, friction, radius), check| {
        let mut rig = Rig::earth(60);
        let (body, _) =
            hooked(&mut rig, DVec3::ZERO, |def| def.friction(fixed(friction)).pin_radius(fixed(radius)));
        rig.step();
        rig.set_angular_velocity(body, vector(axis * 2.5)).unwrap();
        rig.run(1.0);
        let slowing = friction * radius * 100.0 * G / rig.inertia(body).x_axis.x;
        check.close("spin", rig.spin(body), axis * (2.5 - slowing), 1e-3);
        rig.run(2.0);
        check.close("spin at rest", rig.spin(body), DVec3::ZERO, 1e-4);
    });
}

#[test]
fn a_hook_is_turned_into_its_limits_while_it_is_drawn_or_once_it_has_attached() {
    let turns = [
        [0.0, 0.0, 0.8],
        [0.0, 0.0, 1.57],
        [0.0, 0.0, -3.0],
        [1.2, -1.0, 0.4],
        [0.0, 3.1, 0.0],
        [2.0, 2.0, 1.0],
    ];
    sweep(
        turns.into_iter().flat_map(|start| [(start, true), (start, false)]),
        |([x, y, z], is_far), check| {
            let mut rig = Rig::space(60);
            let def =
                weight(20.0, if is_far { DVec3::X } else { DVec3::ZERO }).shape(cuboid([0.3, 0.1, 0.2]));
            let def = def.rotation(turn(DQuat::from_euler(EulerRot::XZY, x, z, y)));
            let (body, base) = (rig.add(def), rig.add(post(DVec3::ZERO)));
            rig.loops(wide_loops([origin(base)]));
            let def = eager([origin(body)]).attract_stiffness(fx!(0)).limit_x(fx!(0.3)).limit_y(fx!(0.2));
            let hooks = rig.hooks(def);
            rig.run(3.0);
            let found = angles(rig.rotation(body));
            let most = DVec3::new(0.3, 0.2, 0.0);
            check.close("turn", found, found.clamp(-most, most), 1e-3);
            check.that((rig[hooks].state() == HookState::Hooking) == is_far, "only a near one attaches");
        },
    );
}

#[test]
fn a_hook_on_a_rope_leaves_its_load_free_to_turn() {
    let mut rig = Rig::earth(60);
    let load = rig.add(weight(100.0, DVec3::ZERO));
    let rope = rig.lay(line([DVec3::Y, DVec3::ZERO], 4));
    rig.tie(rope, Place::Start, Target::World);
    rig.loops(wide_loops([origin(load)]));
    rig.hooks(eager([AnchoringPoint::on_rope(rope, Place::End)]).limit_x(fx!(0)).friction(fx!(1)));
    rig.set_angular_velocity(load, vector(DVec3::ONE)).unwrap();
    rig.run(1.0);
    assert!(rig.spin(load).distance(DVec3::ONE) < 1e-6);
}
