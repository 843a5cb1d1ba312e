//! Taking things away from groups, in every state.

use glam::DVec3;
use tautline::HookState::{self, Hooked, Hooking, InRange, OutOfRange};
use tautline::{Partner, fx};

use super::{Sling, assert_sound, eager, forces, happenings, origin, partners, post, upright, wide_loops};
use crate::rig::{Rig, vector, weight};

pub const STATES: [HookState; 4] = [OutOfRange, InRange, Hooking, Hooked];

/// A sling of four legs in space, in a state.
pub fn sling_in(state: HookState) -> (Rig, Sling) {
    let mut rig = Rig::space(60);
    let sling = Sling::new(&mut rig, 100.0, &upright(4), |def| def.hook(state >= Hooking));
    rig.set_pose(sling.load, vector(DVec3::Y * 0.3)).unwrap();
    rig.retune_loop_group(sling.lugs, |props| {
        props.range = if state == OutOfRange { fx!(0) } else { fx!(5) }
    })
    .unwrap();
    rig.run(if state == Hooked { 1.0 } else { 0.04 });
    assert_eq!(sling.states(&rig), [state; 2]);
    (rig, sling)
}

/// Steps for a while, and gives the first step's events.
pub fn goes_on(rig: &mut Rig) -> Vec<&'static str> {
    assert_sound(rig);
    let mut seen = rig.watch(1.0, |rig| happenings(rig));
    assert_sound(rig);
    seen.swap_remove(0)
}

#[test]
fn a_loop_group_goes_with_its_body_and_frees_its_hooks() {
    for state in STATES {
        let (mut rig, sling) = sling_in(state);
        assert_eq!(rig[sling.lugs].body(), Some(sling.load));
        rig.remove_body(sling.load).unwrap();
        let all = ["unhooked", "hook_out_of_range", "loop_group_lost"];
        assert_eq!(
            goes_on(&mut rig),
            all[2 - usize::from(state >= InRange) - usize::from(state >= Hooking)..]
        );
        assert!(rig.loop_group(sling.lugs).is_none() && rig[sling.hooks].state() == OutOfRange);
        assert_eq!((partners(&rig, sling.hooks), forces(&rig, sling.hooks)), (vec![None; 4], vec![0.0; 4]));
    }
}

#[test]
fn a_hook_group_keeps_its_other_hooks_and_goes_with_the_last() {
    for state in STATES {
        let (mut rig, sling) = sling_in(state);
        rig.remove_rope(sling.legs[1]).unwrap();
        goes_on(&mut rig);
        assert_eq!(sling.states(&rig), [if state == Hooking { Hooked } else { state }; 2]);
        let kept = [0, 1, 2, 3].map(|index| (state >= Hooking && index != 1).then_some(Partner::Loop(index)));
        assert_eq!((partners(&rig, sling.hooks), rig[sling.hooks].points()[1].seat()), (kept.to_vec(), None));
        [0, 2, 3].into_iter().for_each(|leg| rig.remove_rope(sling.legs[leg]).unwrap());
        assert_eq!(goes_on(&mut rig).last(), Some(&"hook_group_lost"));
        assert!(rig.hook_group(sling.hooks).is_none());
        assert_eq!((rig[sling.lugs].state(), rig[sling.lugs].partner()), (OutOfRange, None));
    }
}

#[test]
fn removing_either_group_frees_the_other_for_a_new_partner() {
    for state in [Hooking, Hooked] {
        let (mut rig, sling) = sling_in(state);
        let (hooks, lugs) = (rig[sling.hooks].points().to_vec(), rig[sling.lugs].points().to_vec());
        rig.remove_hook_group(sling.hooks).unwrap();
        let hooks = rig.hooks(eager(hooks));
        goes_on(&mut rig);
        assert_eq!((rig[hooks].state(), rig[sling.lugs].partner()), (Hooked, Some(hooks)));
        rig.remove_loop_group(sling.lugs).unwrap();
        let lugs = rig.loops(wide_loops(lugs));
        goes_on(&mut rig);
        assert_eq!((rig[hooks].state(), rig[hooks].target()), (Hooked, Some(lugs)));
    }
}

#[test]
fn losing_one_loop_or_the_default_point_frees_only_its_hook() {
    let mut rig = Rig::space(60);
    let rings = [0.0, 1.0, 2.0].map(|x| rig.add(post([x, 0.0, 0.0])));
    let blocks = [0.0, 1.0, 2.0].map(|x| rig.add(weight(10.0, [x, 0.0, 0.0])));
    rig.loops(wide_loops([rings[0], rings[1]].map(origin)));
    let hooks = rig.hooks(eager(blocks.map(origin)).default_point(origin(rings[2])));
    rig.step();
    rig.remove_body(rings[0]).unwrap();
    goes_on(&mut rig);
    assert_eq!(partners(&rig, hooks), [None, Some(Partner::Loop(1)), Some(Partner::Default)]);
    rig.remove_body(rings[2]).unwrap();
    goes_on(&mut rig);
    assert_eq!(
        (partners(&rig, hooks), rig[hooks].state()),
        (vec![None, Some(Partner::Loop(1)), None], Hooked)
    );
}
