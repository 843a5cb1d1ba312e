//! Listing and rearranging trees.

use glam::{DQuat, DVec3};
use tautline::{AnchorDef, BodyDef, BodyId, BodyKind, EventKind, Pose, Snapshot, Vec3, vec3};

use super::{apart, ball, hinge, weld};
use crate::check::sweep;
use crate::rig::{Rig, turn, vector};

/// A hip with two legs, of which the left has a foot.
fn figure() -> (Rig, [BodyId; 4]) {
    let mut rig = Rig::space(60);
    let bodies = [0.3, 1.0, -2.0, 0.7].map(|angle| {
        rig.add(BodyDef::kinematic().rotation(turn(DQuat::from_scaled_axis(DVec3::new(angle, 0.5, -angle)))))
    });
    let [hip, left, right, foot] = bodies;
    let links = [
        (hip, left, hinge([0.2, 0.0, 0.0], Vec3::X)),
        (hip, right, ball([-0.2, 0.0, 0.0])),
        (left, foot, weld([0.0, -1.0, 0.0])),
    ];
    for (leader, follower, points) in links {
        rig.create_anchor(AnchorDef::new(leader, follower, points).follower_point(vec3!(0, 0.5, 0.1)))
            .unwrap();
    }
    (rig, bodies)
}

#[test]
fn a_tree_is_listed_and_queried() {
    let (rig, [hip, left, right, foot]) = figure();
    assert_eq!(Vec::from_iter(rig.anchor_tree(hip)), [hip, left, foot, right]);
    assert_eq!(Vec::from_iter(rig.followers(hip)), [left, right]);
    assert_eq!([hip, foot].map(|body| rig.leader(body)), [None, Some(left)]);
    assert_eq!([hip, foot].map(|body| rig.root(body)), [hip; 2]);
    let anchor = &rig[rig.anchor_of(foot).unwrap()];
    assert_eq!((anchor.leader(), anchor.follower()), (left, foot));
    assert_eq!(anchor.props().leader_points.as_slice()[0], -Vec3::Y);
}

#[test]
fn rerooting_moves_nothing_then_or_later() {
    sweep([false, true], |is_moving, check| {
        let (mut rig, bodies @ [hip, left, right, foot]) = figure();
        if is_moving {
            rig.set_angular_velocity(left, Vec3::X).unwrap();
            rig.run(0.5);
        }
        let look = |rig: &Rig| {
            bodies.map(|body| (rig.position(body), rig.rotation(body), rig.velocity(body), rig.spin(body)))
        };
        let before = look(&rig);
        rig.reroot(foot).unwrap();
        assert_eq!(Vec::from_iter(rig.anchor_tree(foot)), [foot, left, hip, right]);
        rig.run(if is_moving { 0.0 } else { 1.0 });
        for (was, is) in before.into_iter().zip(look(&rig)) {
            check.close("a position", is.0, was.0, 1e-8);
            check.at_most("a turn", apart(is.1, was.1), 1e-8);
            check.close("a velocity", is.2, was.2, 1e-8);
            check.close("a spin", is.3, was.3, 1e-8);
        }
        // The hinge is still where it was, so turning it leaves its own points alone.
        rig.set_velocity(foot, Vec3::ZERO).and(rig.set_angular_velocity(foot, Vec3::ZERO)).unwrap();
        let far_point = |rig: &Rig| DVec3::from(rig[hip].pose().to_world(vec3!(5, 0, 0)));
        let (on_axis, axis) =
            (far_point(&rig), rig[left].rotation().inverse() * (rig[hip].rotation() * Vec3::X));
        rig.set_angular_velocity(hip, axis).unwrap();
        rig.run(1.0);
        check.close("a point of the hinge", far_point(&rig), on_axis, 1e-5);
        check.near("the hip's turn", rig.rotation(hip).angle_between(before[0].1), 1.0, 1e-5);
    });
}

#[test]
fn rerooting_at_a_dynamic_body_makes_it_carry_its_old_leader() {
    sweep([()], |(), check| {
        let (mut rig, [hip, left, _, foot]) = figure();
        rig.retune_body(left, |props| props.kind = BodyKind::Dynamic).unwrap();
        rig.apply_angular_impulse(left, vec3!(0.1, 0.1, 0)).unwrap();
        rig.run(0.5);
        let before = [hip, left, foot].map(|body| rig.position(body));
        rig.reroot(left).unwrap();
        for (body, was) in [hip, left, foot].into_iter().zip(before) {
            check.close("a position", rig.position(body), was, 1e-8);
        }
        let home = Pose::new(Vec3::ZERO, rig[left].rotation());
        rig.set_pose(left, home).unwrap();
        check.close("the hip, carried", rig.position(hip), before[0] - before[1], 1e-8);
    });
}

#[test]
fn a_new_leader_takes_the_whole_branch() {
    sweep([()], |(), check| {
        let (mut rig, [hip, left, right, foot]) = figure();
        let cart = rig.add(BodyDef::kinematic().position(vec3!(10, 0, 0)).velocity(Vec3::Z));
        let (rotation, leg) = (rig.rotation(left), rig.position(foot) - rig.position(left));
        let anchor = rig.anchor_of(left).unwrap();
        rig.relead_anchor(anchor, cart).unwrap();
        assert_eq!((rig.root(foot), Vec::from_iter(rig.followers(hip))), (cart, vec![right]));
        rig.run(1.0);
        check.close(
            "its point",
            rig[left].pose().to_world(vec3!(0, 0.5, 0.1)).into(),
            [10.2, 0.0, 1.0],
            1e-6,
        );
        check.at_most("its turn", apart(rig.rotation(left), rotation), 1e-8);
        check.close("its foot", rig.position(foot) - rig.position(left), leg, 1e-8);
    });
}

#[test]
fn anchors_are_cleared_silently_and_lost_with_an_event() {
    let (mut rig, [hip, left, right, _]) = figure();
    let mut copy = rig.clone();
    let lost = rig
        .anchors()
        .filter(|(_, anchor)| anchor.follower() != right)
        .map(|(id, _)| EventKind::AnchorLost(id));
    let lost = Vec::from_iter(lost);
    rig.remove_body(left).unwrap();
    rig.step();
    assert_eq!(Vec::from_iter(rig.events().iter().map(|event| event.kind)), lost);

    copy.clear_anchors_of(left).unwrap();
    assert_eq!((copy.anchors().count(), copy.leader(right)), (1, Some(hip)));
    copy.clear_anchors();
    copy.step();
    assert_eq!((copy.anchors().count(), copy.leader(right), copy.events().len()), (0, None, 0));
}

#[test]
fn a_chain_of_twenty_thousand_needs_no_stack() {
    let test = |tip_first: bool| {
        let mut rig = Rig::space(240);
        let bodies = Vec::from_iter(
            (0..20_000)
                .map(|index| rig.add(BodyDef::kinematic().position(vector(DVec3::X * f64::from(index))))),
        );
        let mut pairs = Vec::from_iter(bodies.windows(2));
        if tip_first {
            pairs.reverse();
        }
        pairs.into_iter().for_each(|pair| _ = rig.lead(pair[0], pair[1], hinge(DVec3::X, Vec3::Z)));
        let (root, tip) = (bodies[0], bodies[19_999]);
        rig.set_pose(root, Vec3::Y).unwrap();
        rig.reroot(tip).unwrap();
        rig.set_pose(tip, Vec3::ZERO).unwrap();
        rig.step();
        assert_eq!((rig.root(root), rig[root].position()), (tip, vec3!(-19_999, 0, 0)));
        assert!(rig.create_anchor(AnchorDef::new(root, tip, ball(DVec3::ZERO))).is_err());
        assert_eq!(Snapshot::from_bytes(&rig.snapshot().to_bytes()).unwrap().hash(), rig.hash());
    };
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    small_stack.spawn(move || [false, true].map(test)).unwrap().join().unwrap();
}
