//! Which groups find each other.

use glam::DVec3;
use tautline::HookState::{Hooking, InRange, OutOfRange};
use tautline::{BodyDef, HookGroupDef, LoopGroupDef, Vec3, fx, vec3};

use super::{eager, happenings, origin, point, post, wide_loops};
use crate::rig::Rig;

#[test]
fn centroids_enter_at_the_range_and_leave_at_its_extension() {
    let mut rig = Rig::space(100);
    let mover = rig.add(BodyDef::kinematic().position(vec3!(-3.005, 0, 0)).velocity(Vec3::X));
    let hooks = rig.hooks(HookGroupDef::new([4.0, -4.0].map(|y| point(mover, [0.0, y, 0.0]))));
    let base = rig.add(post([0.0, 0.0, 1.0]));
    let loops = LoopGroupDef::new([2.0, -4.0].map(|z| point(base, [0.0, 0.0, z])));
    let loops = rig.loops(loops.range(fx!(2)).range_extension(fx!(0.5)));
    assert_eq!(rig.centroid(rig[loops].points()), Some(Vec3::ZERO));
    rig.watch(7.0, |rig| {
        let is_near = (101..=550).contains(&rig.tick());
        let state = if is_near { InRange } else { OutOfRange };
        assert_eq!([rig[hooks].state(), rig[loops].state()], [state; 2], "tick {}", rig.tick());
        assert_eq!(rig[hooks].target(), is_near.then_some(loops));
        let wanted: &[&str] = match rig.tick() {
            101 => &["hook_in_range"],
            551 => &["hook_out_of_range"],
            _ => &[],
        };
        assert_eq!(happenings(rig), wanted);
    });
}

#[test]
fn nearer_pairs_are_served_first_then_lower_ids_and_a_partner_is_exclusive() {
    let mut rig = Rig::space(60);
    let mut at = |x: f64| origin(rig.add(post([x, 0.0, 0.0])));
    let (hook_points, loop_points) = ([-2.0, 1.0, -1.0].map(&mut at), [0.0, 4.0].map(&mut at));
    let [far, first, second] = hook_points.map(|point| rig.hooks(eager([point])));
    let [ring, spare] = loop_points.map(|point| rig.loops(wide_loops([point])));
    rig.step();
    assert_eq!([far, first, second].map(|hooks| rig[hooks].target()), [None, Some(ring), Some(spare)]);
    assert_eq!([ring, spare].map(|loops| rig[loops].partner()), [Some(first), Some(second)]);

    rig.hook(first, false).unwrap();
    rig.step();
    assert_eq!([far, first, second].map(|hooks| rig[hooks].state()), [Hooking, OutOfRange, Hooking]);
    assert_eq!([far, second].map(|hooks| rig[hooks].target()), [Some(ring), Some(spare)]);
}

#[test]
fn hooking_goes_on_beyond_the_range_until_it_is_cancelled() {
    let mut rig = Rig::space(60);
    let mover = rig.add(BodyDef::kinematic().position(vec3!(0.5, 0, 0)).velocity(vec3!(3, 0, 0)));
    let base = rig.add(post(DVec3::ZERO));
    let (hooks, loops) = (rig.hooks(eager([origin(mover)])), rig.loops(LoopGroupDef::new([origin(base)])));
    rig.run(1.0);
    assert_eq!([rig[hooks].state(), rig[loops].state()], [Hooking; 2]);
    assert!((rig[hooks].pairs()[0].distance() - fx!(3.5)).abs() < fx!(1e-6));
    rig.hook(hooks, false).unwrap();
    rig.step();
    assert_eq!([rig[hooks].state(), rig[loops].state()], [OutOfRange; 2]);
    assert_eq!(happenings(&rig), ["unhooked", "hook_out_of_range"]);
}

#[test]
fn a_nearer_group_is_passed_over_while_it_is_disabled_or_shares_no_label() {
    let mut rig = Rig::space(60);
    let base = rig.add(post(DVec3::ZERO));
    let crane = rig.add(post(DVec3::ZERO));
    let hooks = rig.hooks(HookGroupDef::new([origin(crane).label("red")]));
    let other = rig.loops(wide_loops([origin(base).label("blue")]));
    let off = rig.loops(wide_loops([point(base, DVec3::X)]).enabled(false));
    let far = rig.loops(wide_loops([point(base, DVec3::X * 2.0).label("big").label("red")]));
    rig.step();
    assert_eq!(rig[hooks].target(), Some(far));
    assert_eq!([other, off, far].map(|loops| rig[loops].state()), [OutOfRange, OutOfRange, InRange]);
    rig.retune_loop_group(off, |props| props.enabled = true).unwrap();
    rig.step();
    assert_eq!(rig[hooks].target(), Some(off));
    assert_eq!([off, far].map(|loops| rig[loops].state()), [InRange; 2]);
    rig.retune_hook_group(hooks, |props| props.enabled = false).unwrap();
    rig.step();
    assert_eq!((rig[hooks].state(), rig[far].state()), (OutOfRange, OutOfRange));
}

#[test]
fn thousands_of_groups_each_find_their_own() {
    let mut rig = Rig::space(60);
    let [above, below] = [0.5, 0.0].map(|y| rig.add(post([0.0, y, 0.0])));
    let spot = |index: u32| DVec3::new((index % 50).into(), 0.0, (index / 50).into()) * 0.7;
    let hooks: Vec<_> = (0..2_500).map(|index| rig.hooks(eager([point(above, spot(index))]))).collect();
    let mut loops: Vec<_> = (0..2_500)
        .rev()
        .map(|index| Some(rig.loops(LoopGroupDef::new([point(below, spot(index))]))))
        .collect();
    loops.reverse();
    rig.step();
    assert!(hooks.iter().map(|&hooks| rig[hooks].target()).eq(loops));
}
