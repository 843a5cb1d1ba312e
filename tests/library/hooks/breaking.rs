//! Breakage and snapback.

use glam::DVec3;
use tautline::HookState::{Hooked, Hooking, InRange};
use tautline::{AnchoringPoint, Breakage, EventKind, Partner, Place, Snapback, fx};

use super::{Sling, eager, forces, happenings, origin, partners, post, upright, wide_loops};
use crate::check::sweep;
use crate::rig::{G, Rig, fixed, line, weight};

#[test]
fn overloaded_ticks_add_up_across_lulls_and_sleep() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let breakage = Breakage::new(fx!(5_000), 150);
    let sling = Sling::new(&mut rig, 1e3, &upright(1), |def| def.breakage(breakage));
    rig.step();
    for (mass, count) in [(1e3, 30), (100.0, 30), (1e3, 60)] {
        rig.retune_body(sling.load, |props| props.mass = fixed(mass)).unwrap();
        rig.run(0.5);
        assert_eq!(rig[sling.hooks].pairs()[0].overload_count(), count);
    }
    (0..89).for_each(|_| rig.step());
    assert!(rig[sling.load].is_asleep() && rig[sling.hooks].pairs()[0].is_attached());
    rig.step();
    let pair = rig[sling.hooks].pairs()[0];
    assert_eq!(rig.events()[0].kind, EventKind::HookBroke(sling.hooks, 0));
    assert_eq!(happenings(&rig), ["hook_broke", "unhooked"]);
    assert!(DVec3::from(pair.broken_position().unwrap()).distance(DVec3::Y * 0.6) < 1e-3);
    assert!(pair.is_broken() && (pair.force().to_f64() - 1e3 * G).abs() < 1.0);
    rig.step();
    assert_eq!((rig[sling.hooks].pairs()[0].broken_position(), forces(&rig, sling.hooks)), (None, vec![0.0]));
    assert!(rig.velocity(sling.load).y < -0.16 && rig[sling.lugs].partner().is_none());
}

#[test]
fn nothing_counts_until_the_whole_group_is_hooked() {
    let mut rig = Rig::earth(60);
    let (beam, load) = (rig.add(post(DVec3::ZERO)), rig.add(weight(1e3, DVec3::ZERO)));
    let far = rig.add(post(DVec3::X));
    rig.loops(wide_loops([origin(beam), super::point(beam, DVec3::X * 2.0)]));
    let hooks = rig.hooks(eager([origin(load), origin(far)]).breakage(Breakage::new(fx!(1), 1)));
    rig.run(0.5);
    assert!(rig[hooks].state() == Hooking && forces(&rig, hooks)[0] > 9e3);
    assert_eq!(rig[hooks].pairs()[0].overload_count(), 0);
}

#[test]
fn a_broken_pair_stays_apart_until_hook_goes_off_and_on() {
    let mut rig = Rig::space(60);
    let sling = Sling::new(&mut rig, 100.0, &upright(1), |def| def);
    rig.step();
    rig.break_hook(sling.hooks, 0).unwrap();
    rig.step();
    assert!(
        happenings(&rig) == ["hook_broke", "unhooked"]
            && rig[sling.hooks].pairs()[0].broken_position().is_some()
    );
    rig.hook(sling.hooks, true).unwrap();
    rig.break_hook(sling.hooks, 0).unwrap();
    assert!(rig.watch(0.5, |rig| happenings(rig)).concat().is_empty());
    assert_eq!(sling.states(&rig), [InRange; 2]);
    rig.hook(sling.hooks, false).and(rig.hook(sling.hooks, true)).unwrap();
    rig.step();
    assert_eq!(sling.states(&rig), [Hooked; 2]);
}

#[test]
fn a_broken_leg_is_hooked_again_under_load_and_giving_that_up_drops_nothing() {
    let mut rig = Rig::earth(60);
    let sling = Sling::new(&mut rig, 1e3, &upright(4), |def| def);
    rig.run(0.2);
    rig.break_hook(sling.hooks, 1).unwrap();
    let switch =
        |rig: &mut Rig, inputs: &[bool]| inputs.iter().for_each(|&on| rig.hook(sling.hooks, on).unwrap());
    switch(&mut rig, &[false, true]);
    assert_eq!((sling.states(&rig), partners(&rig, sling.hooks)[1]), ([Hooking; 2], Some(Partner::Loop(1))));
    switch(&mut rig, &[false]);
    assert_eq!((sling.states(&rig), partners(&rig, sling.hooks)[1]), ([Hooked; 2], None));
    switch(&mut rig, &[true]);
    rig.run(0.5);
    assert!(rig[sling.hooks].pairs().iter().all(|pair| pair.is_attached()));
    assert!(rig.position(sling.load).length() < 1e-3);
}

#[test]
fn snapback_throws_the_hook_along_the_line_of_the_load_up_to_its_cap() {
    sweep([(100.0, 0.01 * 100.0 * G), (200.0, 0.01 * 200.0 * G), (1e3, 50.0)], |(mass, impulse), check| {
        let mut rig = Rig::earth(60);
        let (block, load) = (rig.add(weight(10.0, DVec3::ZERO)), rig.add(weight(mass, DVec3::ZERO)));
        rig.link(tautline::Target::World, line([DVec3::Y * 3.0, DVec3::ZERO], 6), block);
        rig.loops(wide_loops([origin(load)]));
        let hooks = rig.hooks(eager([origin(block)]).snapback(Snapback::new(fx!(0.01), fx!(50))));
        rig.run(0.5);
        rig.break_hook(hooks, 0).unwrap();
        check.close("the hook's velocity", rig.velocity(block), DVec3::Y * impulse / 10.0, 1e-4);
        check.close("the load's velocity", rig.velocity(load), DVec3::ZERO, 1e-4);
    });
}

#[test]
fn the_end_of_a_rope_snaps_back_only_if_it_is_asked_to() {
    for (snapback, rises) in [(None, false), (Some(Snapback::new(fx!(1), fx!(0.1))), true)] {
        let mut rig = Rig::earth(60);
        let breakage = Breakage::new(fx!(5_000), 20);
        let sling = Sling::new(&mut rig, 1e3, &upright(1), |def| def.breakage(breakage));
        rig.retune_hook_group(sling.hooks, |props| props.snapback = snapback).unwrap();
        let highest = crate::check::greatest(rig.watch(0.6, |rig| rig.point(sling.legs[0], Place::End).y));
        assert_eq!(highest > 0.7, rises, "it rose to {highest}");
    }
}

#[test]
fn a_ropes_greatest_force_breaks_the_hook_at_its_end() {
    let mut rig = Rig::earth(60);
    let load = rig.add(weight(1e3, DVec3::ZERO));
    let rope = rig.lay(line([DVec3::Y, DVec3::ZERO], 4).max_force(fx!(5_000)));
    let top = rig.tie(rope, Place::Start, tautline::Target::World);
    rig.loops(wide_loops([origin(load)]));
    let hooks = rig.hooks(eager([AnchoringPoint::on_rope(rope, Place::End)]));
    rig.run(0.2);
    assert!(rig[hooks].pairs()[0].is_broken() && !rig[top].is_broken());
}
