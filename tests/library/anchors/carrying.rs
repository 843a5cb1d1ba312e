//! Kinematic followers, against closed forms.

use glam::{DQuat, DVec3};
use tautline::{AnchorDef, BodyDef, BodyKind, Place, Pose, Vec3, vec3};

use super::{apart, ball, hinge, weld};
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, RATES, Rig, cuboid, line, turn, vector, weight};

#[test]
fn a_chain_has_no_lag_in_whatever_order_it_is_made() {
    sweep(RATES.into_iter().flat_map(|rate| [(rate, false), (rate, true)]), |(rate, tip_first), check| {
        let mut rig = Rig::earth(rate);
        let [hand, arm] = [(); 2].map(|()| rig.add(BodyDef::kinematic()));
        let root = rig.add(BodyDef::kinematic().velocity(vec3!(0, 0, 3)).angular_velocity(Vec3::Z));
        let links = if tip_first { [(arm, hand), (root, arm)] } else { [(root, arm), (arm, hand)] };
        links.into_iter().for_each(|(leader, follower)| _ = rig.lead(leader, follower, weld(DVec3::X)));
        check.close("the start", rig.position(hand), [2.0, 0.0, 0.0], 1e-9);
        check.close("the first velocity", rig.velocity(hand), [0.0, 2.0, 3.0], 1e-9);
        rig.run(1.0);
        let (sin, cos) = 1f64.sin_cos();
        check.close("the position", rig.position(hand), [2.0 * cos, 2.0 * sin, 3.0], 1e-6);
        check.close("the velocity", rig.velocity(hand), [-2.0 * sin, 2.0 * cos, 3.0], 1e-6);
        check.close("the spin", rig.spin(hand), DVec3::Z, 1e-9);
    });
}

#[test]
fn a_boom_luffs_against_its_slewing_leader() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let ground = rig.add(BodyDef::fixed());
        let cab = rig.mount(ground, hinge([0.0, 2.0, 0.0], Vec3::Y));
        let boom = rig.add(BodyDef::kinematic());
        let def = AnchorDef::new(cab, boom, hinge(DVec3::X, Vec3::Z)).follower_point(vec3!(-5, 0, 0));
        rig.create_anchor(def).unwrap();
        rig.set_angular_velocity(cab, vec3!(0, 0.5, 0)).unwrap();
        rig.set_angular_velocity(boom, vec3!(0, 0, 0.3)).unwrap();
        rig.run(2.0);
        let pose = |time: f64| {
            let (slew, luff) = (DQuat::from_rotation_y(0.5 * time), DQuat::from_rotation_z(0.3 * time));
            (DVec3::Y * 2.0 + slew * (DVec3::X + luff * DVec3::X * 5.0), slew * luff)
        };
        check.close("the position", rig.position(boom), pose(2.0).0, 2e-6);
        check.at_most("the rotation's error", apart(rig.rotation(boom), pose(2.0).1), 1e-6);
        check.close("the velocity", rig.velocity(boom), (pose(2.0001).0 - pose(1.9999).0) / 2e-4, 2e-6);
    });
}

#[test]
fn a_follower_keeps_the_part_of_its_spin_that_the_link_allows() {
    let links = [
        (ball(DVec3::X), [1.0, 2.0, 3.0]),
        (hinge(DVec3::X, Vec3::Y), [0.0, 2.0, 0.0]),
        (weld(DVec3::X), [0.0; 3]),
    ];
    sweep(links, |(points, kept), check| {
        let mut rig = Rig::earth(60);
        let start = DQuat::from_rotation_x(0.7);
        let post = rig.add(BodyDef::fixed().rotation(turn(DQuat::from_rotation_y(1.0))));
        let top = rig.add(BodyDef::kinematic().rotation(turn(start)).angular_velocity(vec3!(1, 2, 3)));
        rig.lead(post, top, points);
        rig.run(1.0);
        check.close("the spin", rig.spin(top), kept, 1e-8);
        let wanted = DQuat::from_scaled_axis(kept.into()) * start;
        check.at_most("the rotation's error", apart(rig.rotation(top), wanted), 1e-6);
    });
}

#[test]
fn a_tumbling_dynamic_leader_carries_exactly_and_feels_nothing() {
    sweep(RATES, |rate, check| {
        let thrown = weight(5.0, [0.0; 3])
            .shape(cuboid([0.1, 0.2, 0.4]))
            .velocity(vec3!(1, 5, 0))
            .angular_velocity(vec3!(1, 3, 2));
        let [mut rig, mut alone] = [(); 2].map(|()| Rig::earth(rate));
        let [leader, _] = [&mut rig, &mut alone].map(|rig| rig.add(thrown.clone()));
        let flag = rig.mount(leader, weld([0.0, 2.0, 0.0]));
        let errors = rig.watch(1.0, |rig| {
            let point = rig[leader].pose().to_world(vec3!(0, 2, 0));
            let velocity = DVec3::from(rig[leader].velocity_at(point));
            rig.position(flag).distance(point.into()).max(rig.velocity(flag).distance(velocity))
        });
        check.at_most("the worst lag", greatest(errors), 1e-8);
        alone.run(1.0);
        check.that(rig[leader].pose() == alone[leader].pose(), "the leader flies as it does alone");
    });
}

#[test]
fn a_load_circles_under_a_carried_arm_as_a_conical_pendulum() {
    sweep(RATES, |rate, check| {
        let (reach, length, lean) = (6.0, 5.0, 0.3f64);
        let radius = reach + length * lean.sin();
        let spin = (G * lean.tan() / radius).sqrt();
        let mut rig = Rig::earth(rate);
        let mast = rig.add(BodyDef::kinematic().angular_velocity(vector(DVec3::Y * spin)));
        let jib = rig.mount(mast, weld([2.0, 0.0, 0.0]));
        let tip = rig.mount(jib, weld([4.0, 0.0, 0.0]));
        let (start, flow) = (DVec3::new(radius, -length * lean.cos(), 0.0), |at| (DVec3::Y * spin).cross(at));
        let load = rig.add(weight(2_000.0, start).velocity(vector(flow(start))));
        let link = rig.link(tip, line([DVec3::X * reach, start], 10), load);
        rig.stir(link.rope, flow);
        let seen = rig.watch(4.0, |rig| {
            let gap = rig.point(link.rope, Place::Start).distance(rig.position(tip));
            (gap, rig.force(link.start), (rig.position(load).y - start.y).abs())
        });
        check.at_most("the gap at the tip", greatest(seen.iter().map(|seen| seen.0)), 1e-8);
        check.near("the pull", mean(seen.iter().map(|seen| seen.1)), 2_001.0 * G / lean.cos(), 0.002);
        check.at_most("the load's change of height", greatest(seen.iter().map(|seen| seen.2)), 0.003);
    });
}

#[test]
fn commands_on_a_leader_bring_its_followers_along() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let root = rig.add(BodyDef::kinematic());
        let arm = rig.mount(root, hinge(DVec3::X, Vec3::Z));
        let hand = rig.mount(arm, weld(DVec3::X));
        let quarter = turn(DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2));
        rig.set_pose(root, Pose::new(vec3!(0, 0, 7), quarter)).unwrap();
        check.close("after set_pose", rig.position(hand), [0.0, 2.0, 7.0], 1e-8);
        rig.set_pose(arm, vec3!(0, 1, 7)).unwrap();
        check.close("after the arm is turned back", rig.position(hand), [1.0, 1.0, 7.0], 1e-8);
        rig.set_velocity(root, Vec3::X).unwrap();
        check.close("after set_velocity", rig.velocity(hand), DVec3::X, 1e-8);
        rig.move_to(root, Vec3::ZERO).unwrap();
        rig.step();
        check.close("after move_to", rig.position(hand), [1.0, -1.0, 0.0], 1e-8);
        rig.step();
        check.close("the velocity a tick later", rig.velocity(hand), DVec3::ZERO, 0.0);
    });
}

#[test]
fn a_follower_moves_and_turns_with_its_points() {
    let quarter = DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2);
    let (oblique, shift) = (DQuat::from_scaled_axis(DVec3::new(1.0, -2.0, 0.5)), DVec3::new(3.0, 4.0, 5.0));
    sweep(
        [(1, DQuat::IDENTITY), (2, quarter), (3, oblique), (3, quarter * quarter)],
        |(count, change), check| {
            let old = [ball(DVec3::ZERO), hinge(DVec3::ZERO, Vec3::Y), weld(DVec3::ZERO)][count - 1];
            let [a, b, c] = [DVec3::ZERO, DVec3::Y * 3.0, DVec3::new(0.0, 1.0, 2.0)]
                .map(|point| vector(shift + change * point));
            let new = [[a].into(), [a, b].into(), [a, b, c].into()][count - 1];
            let mut rig = Rig::earth(60);
            let post = rig.add(BodyDef::fixed());
            let sign = rig.mount(post, old);
            let anchor = rig.anchor_of(sign).unwrap();
            rig.retune_anchor(anchor, |props| (props.leader_points, props.follower_point) = (new, Vec3::X))
                .unwrap();
            check.close("the position", rig.position(sign), shift - change * DVec3::X, 1e-8);
            check.at_most("the rotation's error", apart(rig.rotation(sign), change), 1e-8);
        },
    );
}

#[test]
fn a_follower_that_is_let_go_keeps_its_velocity_and_one_switched_on_returns() {
    sweep(0..4, |way, check| {
        let mut rig = Rig::space(60);
        let hub = rig.add(BodyDef::kinematic().angular_velocity(Vec3::Z));
        let stone = rig.mount(hub, weld(DVec3::X));
        let anchor = rig.anchor_of(stone).unwrap();
        match way {
            0 => rig.remove_anchor(anchor).unwrap(),
            1 => rig.remove_body(hub).unwrap(),
            2 => rig.retune_anchor(anchor, |props| props.enabled = false).unwrap(),
            _ => rig.enable_anchors(false),
        }
        rig.run(1.0);
        check.close("let go", rig.position(stone), [1.0, 1.0, 0.0], 1e-6);
        if way >= 2 {
            rig.enable_anchors(true);
            check.close("switched on", rig.position(stone), [1f64.cos(), 1f64.sin(), 0.0], 1e-6);
        }
    });
}

#[test]
fn a_follower_made_dynamic_swings_and_made_kinematic_goes_on_turning() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let (post, arm) = (rig.add(BodyDef::fixed()), rig.add(BodyDef::kinematic()));
        rig.create_anchor(AnchorDef::new(post, arm, hinge(DVec3::ZERO, Vec3::Z)).follower_point(-Vec3::X))
            .unwrap();
        rig.retune_body(arm, |props| props.kind = BodyKind::Dynamic).unwrap();
        rig.run(0.5);
        let (reached, spin) = (rig.position(arm), rig.spin(arm));
        check.near("the spin", -spin.z, (2.0 * G * -reached.y / 1.1).sqrt(), 0.01);
        rig.retune_body(arm, |props| props.kind = BodyKind::Kinematic).unwrap();
        check.close("the position as it changes", rig.position(arm), reached, 1e-4);
        rig.run(1.0);
        check.close("the position later", rig.position(arm), DQuat::from_scaled_axis(spin) * reached, 1e-4);
    });
}
