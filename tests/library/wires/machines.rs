//! Ropes that friction holds in a vice or under a crate, or drives between rollers and round pulleys.

use glam::DVec3;
use tautline::{BodyDef, BodyId, BodyKind, JointDef, Place, Target, Vec3};

use super::{RADIUS, arc, cylinder, floor, peg};
use crate::check::{greatest, least, mean, sweep};
use crate::joints::velocity_motor;
use crate::rig::{G, Rig, cuboid, fixed, line, slab, vector, weight};

/// Two jaws pinch a loaded rope, whose slack tail then falls on them. The load is a share of what their friction holds.
fn vice(squeeze: f64, share: f64, tail: f64) -> (Rig, BodyId) {
    let (mut rig, jaw) = (Rig::earth(60), [0.1, 0.2, 0.2]);
    rig.add(slab([-0.1 - RADIUS, 0.0, 0.0], jaw));
    let jaw = rig.add(weight(5.0, [0.1 + RADIUS, 0.0, 0.0]).shape(cuboid(jaw)));
    rig.create_joint(JointDef::slider(jaw, Vec3::X).motor(velocity_motor(-0.1, squeeze))).unwrap();
    let load = rig.add(weight(share * 2.0 * 0.5 * squeeze / G, [0.0, -2.0, 0.0]));
    let rope = line([[0.0, tail, 0.0], [0.0, -2.0, 0.0]], (10.0 * tail) as u32 + 20).mass(fixed(0.4));
    let link = rig.link(Target::World, rope, load);
    rig.retune_body(load, |props| props.gravity_scale = fixed(0.0)).unwrap();
    rig.run(0.5);
    rig.retune_body(load, |props| props.gravity_scale = fixed(1.0)).unwrap();
    rig.run(0.5);
    rig.remove_attachment(link.start).unwrap();
    (rig, load)
}

#[test]
fn a_vice_holds_a_rope_up_to_the_friction_of_its_two_jaws() {
    sweep([(200.0, 2.4), (2_000.0, 2.2), (200_000.0, 1.8)], |(squeeze, tail), check| {
        let (mut rig, load) = vice(squeeze, 0.62, tail);
        rig.run(3.0);
        check.at_most("the slip", -2.0 - rig.position(load).y, 0.01);

        let (mut rig, load) = vice(squeeze, 1.5, tail);
        // Later the tail overtakes the load, and heaps up in the gap.
        let speeds = rig.watch(0.2, |rig| -rig.velocity(load).y);
        let acceleration = (speeds[11] - speeds[5]) / 0.1;
        check.near("the acceleration of a greater load", acceleration, G * (1.0 - 1.0 / 1.5), 0.05);
    });
}

#[test]
fn a_rope_is_drawn_from_under_a_crate_with_the_steady_friction_of_both_its_sides() {
    sweep(
        [(20.0, 40, 0.5), (200.0, 100, 2.0), (2_000.0, 20, 0.5), (50.0, 60, 3.0)],
        |(mass, segments, speed), check| {
            let (mut rig, height) = (Rig::earth(60), 0.2 + 2.0 * RADIUS);
            rig.add(floor());
            let load =
                weight(mass, [0.0, height, 0.0]).shape(cuboid([0.3, 0.2, 0.3])).lock_rotation([true; 3]);
            let load = rig.add(load.lock_translation([true, false, true]));
            let hand = rig.add(BodyDef::kinematic().position(vector([1.0, RADIUS, 0.0])));
            let rope = rig.lay(line([[-7.0, RADIUS, 0.0], [1.0, RADIUS, 0.0]], segments));
            let end = rig.tie(rope, Place::End, hand);
            rig.run(0.5);
            rig.set_velocity(hand, vector(DVec3::X * speed)).unwrap();
            rig.run(0.25);
            let run = rig.watch(1.5, |rig| [rig.force(end), (rig.position(load).y - height).abs()]);
            let [pulls, hops] = [0, 1].map(|at| run.iter().map(move |tick| tick[at]));
            check.near("the least pull", least(pulls.clone()), 0.5 * (2.0 * mass + 1.0) * G, 0.05);
            check.near("the greatest pull", greatest(pulls), 0.5 * (2.0 * mass + 1.0) * G, 0.05);
            check.at_most("the crate's hop", greatest(hops), 0.001);
        },
    );
}

#[test]
fn rollers_that_pinch_a_rope_haul_its_load_at_their_speed() {
    sweep([(20.0, 60), (500.0, 20)], |(mass, segments), check| {
        let (mut rig, arm) = (Rig::earth(60), 0.1 + RADIUS);
        let [driver, idler] = [-arm, arm].map(|x| {
            rig.add(peg(cylinder(0.1), DVec3::X * x, 0.5).kind(BodyKind::Dynamic).mass(fixed(10.0)))
        });
        let carriage = rig.add(weight(5.0, DVec3::X * arm));
        let squeeze = velocity_motor(-0.1, 10.0 * mass * G);
        rig.create_joint(JointDef::slider(carriage, Vec3::X).motor(squeeze)).unwrap();
        rig.create_joint(JointDef::hinge(idler, vector(DVec3::X * arm), Vec3::Z).body_b(carriage)).unwrap();
        let axle = JointDef::hinge(driver, vector(DVec3::X * -arm), Vec3::Z);
        let axle = rig.create_joint(axle.motor(velocity_motor(0.0, 5_000.0))).unwrap();
        let ends = [[0.0, 0.3, 0.0], [0.0, -4.0, 0.0]];
        // A float keeps the tail out of the rollers.
        let float = rig.add(weight(2.0, ends[0]).gravity_scale(fixed(-1.0)));
        let load = rig.add(weight(mass, ends[1]));
        let link = rig.link(float, line(ends, segments), load);
        let hold = rig.tie(link.rope, Place::Start, Target::World);
        rig.run(0.5);
        rig.remove_attachment(hold).unwrap();
        rig.retune_joint(axle, |props| props.motor = Some(velocity_motor(8.0, 5_000.0))).unwrap();
        rig.run(0.5);
        let speeds = rig.watch(2.0, |rig| rig.velocity(load).y);
        check.near("the least speed", least(speeds.clone()), 8.0 * arm, 0.03);
        check.near("the greatest speed", greatest(speeds), 8.0 * arm, 0.03);
    });
}

#[test]
fn a_pinched_rope_has_the_same_future_from_any_tick_s_bytes() {
    let (mut rig, load) = vice(2_000.0, 0.5, 1.0);
    rig.run_restoring(1.0);
    assert!(rig.position(load).y > -2.01);
}

#[test]
fn a_spliced_belt_drives_a_braked_pulley_with_the_brake_s_torque() {
    sweep([(6.0, 5.0, 40), (2.0, 15.0, 40), (8.0, 5.0, 22)], |(spin, brake, segments), check| {
        let (mut rig, arm) = (Rig::earth(60), 0.2 + RADIUS);
        let mut pulley = |x: f64, tune: &dyn Fn(JointDef) -> JointDef| {
            let place = DVec3::X * x;
            let body = rig.add(peg(cylinder(0.2), place, 0.5).kind(BodyKind::Dynamic).mass(fixed(5.0)));
            rig.create_joint(tune(JointDef::hinge(body, vector(place), Vec3::Z))).unwrap()
        };
        let driver = pulley(-1.0, &|axle| axle.motor(velocity_motor(spin, 40.0)));
        let driven = pulley(1.0, &|axle| axle.max_friction(fixed(brake)));
        let bights = [arc([1.0, 0.0], arm, [90.0, -90.0], 0.0), arc([-1.0, 0.0], arm, [270.0, 90.0], 0.0)];
        let points = [vec![DVec3::Y * arm], bights.concat(), vec![DVec3::Y * arm]].concat();
        let belt = rig.lay(line(points, segments).tension(fixed(0.02)).axial_stiffness(fixed(20_000.0)));
        rig.tie(belt, Place::End, belt);
        rig.run(1.0);
        // The splice goes round a pulley in this time.
        let run = rig.watch(2.0, |rig| {
            let hubs = rig.centre_line(belt).into_iter().map(|at| (at.abs() - DVec3::X).truncate().length());
            [rig[driven].angle_rate().to_f64(), rig[driver].effort().to_f64(), arm - least(hubs)]
        });
        let [rates, torques, depths] = [0, 1, 2].map(|at| run.iter().map(move |tick| tick[at]));
        check.near("the driven pulley's speed", mean(rates.clone()), spin, 0.03);
        check.at_most("its ripple", greatest(rates.map(|rate| (rate / spin - 1.0).abs())), 0.25);
        check.near("the driver's torque", mean(torques).abs(), brake, 0.1);
        check.at_most("how far a vertex sinks into a pulley", greatest(depths), RADIUS / 3.0);
    });
}
