use glam::DVec3;
use tautline::{Fx, Place, RopeEnd, Target, Winch, limits};

use super::{cylinder, peg};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, fixed, line, weight};

#[test]
fn either_end_reels_a_load_in_and_out_with_no_jolt() {
    let cases = [(RopeEnd::Start, 10_000.0, 60), (RopeEnd::End, 1_000.0, 20), (RopeEnd::Start, 10.0, 144)];
    sweep(cases, |(end, mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(mass, [0.0, -5.0, 0.0], 20);
        for (speed, seconds, length) in [(-1.0, 3.0, 2.0), (1.0, 5.0, 7.0)] {
            rig.winch(link.rope, end, fixed(speed)).unwrap();
            rig.run(1.0);
            let forces = rig.watch(seconds - 1.0, |rig| rig.force(link.end));
            check.near("greatest force", greatest(forces.iter().copied()), mass * G, 0.01);
            check.near("least force", least(forces), mass * G, 0.01);
            check.near("length", rig.length(link.rope), length, 1e-6);
            check.near("depth", -rig.position(load).y, length, 0.001);
            check.near("mass", rig[link.rope].props().mass.to_f64(), length / 5.0, 1e-6);
            check.near("segments", rig[link.rope].segments().into(), length * 4.0, 0.13);
        }
    });
}

fn set(rig: &mut Rig, rope: tautline::RopeId, change: impl FnOnce(&mut Winch)) {
    rig.retune_rope(rope, |props| change(props.winch_mut(RopeEnd::Start))).unwrap();
}

#[test]
fn a_winch_pulls_with_its_greatest_force_and_slips_above_it() {
    sweep([1.2, 0.7], |share, check| {
        let mut rig = Rig::earth(60);
        let (load, link) = rig.hang(1_000.0, [0.0, -10.0, 0.0], 20);
        set(&mut rig, link.rope, |winch| {
            (winch.speed, winch.max_force, winch.max_length) =
                (fixed(-5.0), Some(fixed(share * 1_001.0 * G)), fixed(12.0));
        });
        check.near("acceleration", rig.fall_rate(load), (1.0 - share) * G, 0.01);
        if share < 1.0 {
            rig.run(1.0);
            check.close("where the load is left", rig.position(load), [0.0, -12.0, 0.0], 0.002);
            check.at_most("its speed", rig.velocity(load).length(), 0.002);
        }
    });
}

#[test]
fn a_winch_stops_at_its_limits_and_at_an_attachment_without_flinging_the_load() {
    let cases = [
        (-3.0, 2.0, false, 2.0),
        (3.0, 2.0, false, 6.0),
        (-3.0, 0.0, true, 2.0625),
        (-3.0, 0.0, false, 0.0625),
    ];
    sweep(cases, |(speed, min_length, has_bob, length), check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        let (load, link) = rig.hang(1_000.0, [0.0, -5.0, 0.0], 20);
        if has_bob {
            let bob = rig.add(weight(5.0, [0.0, -3.0, 0.0]));
            rig.tie(link.rope, Place::At(fixed(3.0)), bob);
        }
        set(&mut rig, link.rope, |winch| {
            (winch.speed, winch.min_length, winch.max_length) = (fixed(speed), fixed(min_length), fixed(6.0));
        });
        let highest = greatest(rig.watch(3.5, |rig| rig.position(load).y));
        check.at_most("highest", highest, 0.002 - f64::min(length, 5.0));
        check.near("length", rig.length(link.rope), length, 1e-6);
        check.that(rig[load].is_asleep(), "it sleeps");
    });
}

#[test]
fn what_sits_on_a_rope_keeps_its_place_in_the_material() {
    sweep([0.7, -0.7], |speed, check| {
        let mut rig = Rig::earth(60);
        let (load, link) = rig.hang(100.0, [0.0, -5.0, 0.0], 20);
        let bob = rig.add(weight(5.0, [0.0, -3.0, 0.0]));
        let tie = rig.tie(link.rope, Place::At(fixed(3.0)), bob);
        rig.winch(link.rope, RopeEnd::Start, fixed(speed)).unwrap();
        rig.run(2.0);
        check.near("the bob's height over the load", rig.position(bob).y - rig.position(load).y, 2.0, 0.001);
        let place = rig[tie].places().next().unwrap();
        check.near(
            "its place",
            rig[link.rope].distance_along(place).unwrap().to_f64(),
            3.0 + 2.0 * speed,
            1e-6,
        );
    });
}

#[test]
fn a_winch_hauls_a_load_over_a_peg_against_the_capstan_law() {
    sweep([-0.5, 0.5], |speed: f64, check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(cylinder(0.25), DVec3::ZERO, 0.3));
        let pair = rig.drape(0.25, 180.0, [1.0, 2_000.0], |rope| rope.friction(fixed(0.3)));
        let drum = rig.tie(pair.link.rope, Place::Start, Target::World);
        rig.remove_body(pair.loads[0]).unwrap();
        rig.winch(pair.link.rope, RopeEnd::Start, fixed(speed)).unwrap();
        rig.run(0.5);
        let forces = rig.watch(1.5, |rig| rig.force(drum));
        let wanted = 2_000.0 * G * (-speed.signum() * 0.3 * std::f64::consts::PI).exp();
        check.near("greatest force", greatest(forces.iter().copied()), wanted, 0.02);
        check.near("least force", least(forces), wanted, 0.02);
        check.near("speed", rig.velocity(pair.loads[1]).y, -speed, 0.01);
    });
}

#[test]
fn a_rope_with_all_its_segments_pays_out_a_longer_one() {
    let mut rig = Rig::space(60);
    let rope = rig.lay(line([[0.0; 3], [20.0, 0.0, 0.0]], limits::MAX_SEGMENTS - 1).collide(false));
    rig.winch(rope, RopeEnd::End, fixed(6.0)).unwrap();
    rig.step();
    assert_eq!(rig[rope].segments(), limits::MAX_SEGMENTS);
    assert!((rig.length(rope) - 20.1).abs() < 1e-6);
}

#[test]
fn a_winch_beyond_the_limits_is_refused() {
    let mut rig = Rig::earth(60);
    let (rope, before) = (rig.hang(1.0, -DVec3::Y, 4).1.rope, rig.hash());
    let too_fast = rig.winch(rope, RopeEnd::End, limits::MAX_WINCH_SPEED + Fx::EPSILON).unwrap_err();
    assert!(too_fast.to_string().contains("`speed`"), "{too_fast}");
    let crossed = rig.retune_rope(rope, |props| {
        let winch = props.winch_mut(RopeEnd::End);
        (winch.min_length, winch.max_length) = (fixed(2.0), Fx::ONE);
    });
    assert!(crossed.unwrap_err().to_string().contains("`min_length` is more than `max_length`"));
    assert_eq!(rig.hash(), before);
}
