//! When a group lets go.

use glam::DVec3;
use tautline::HookState::{Hooked, InRange, OutOfRange};
use tautline::{EventKind, fx};

use super::{Sling, forces, happenings, partners, post, upright};
use crate::rig::{G, Rig, cuboid, vector};

fn falls_freely(rig: &mut Rig, sling: &Sling) -> bool {
    let before = rig.velocity(sling.load).y;
    rig.run(0.1);
    (before - rig.velocity(sling.load).y - 0.1 * G).abs() < 1e-4
}

#[test]
fn a_loaded_group_holds_on_until_the_load_is_set_down() {
    let mut rig = Rig::earth(60);
    rig.add(post([0.0, -2.0, 0.0]).shape(cuboid([5.0, 1.0, 5.0])));
    let sling = Sling::new(&mut rig, 1e3, &upright(4), |def| def);
    rig.step();
    rig.hook(sling.hooks, false).unwrap();
    rig.set_velocity(sling.crane, vector(-DVec3::Y * 0.05)).unwrap();
    rig.run(0.2);
    rig.set_velocity(sling.crane, vector(-DVec3::Y * 0.15)).unwrap();
    rig.run(3.0);
    assert!(sling.states(&rig) == [Hooked; 2] && !rig[sling.hooks].is_detachable());
    assert_eq!(rig.watch(0.5, |rig| happenings(rig)).concat(), ["hook_detachable", "unhooked"]);
    assert!((rig.position(sling.load).y + 0.5).abs() < 1e-3);
    assert_eq!((sling.states(&rig), partners(&rig, sling.hooks)), ([InRange; 2], vec![None; 4]));
    assert_eq!(forces(&rig, sling.hooks), [0.0; 4]);
}

#[test]
fn it_is_detachable_while_no_pair_is_above_the_detach_force() {
    let mut rig = Rig::earth(60);
    let sling = Sling::new(&mut rig, 100.0, &upright(2), |def| def);
    rig.run(0.5);
    for (force, event) in [(fx!(491), "hook_detachable"), (fx!(490), "hook_loaded")] {
        rig.retune_hook_group(sling.hooks, |props| props.detach_force = force).unwrap();
        rig.step();
        assert_eq!((happenings(&rig), rig[sling.hooks].is_detachable()), (vec![event], force > fx!(490.5)));
    }
}

#[test]
fn these_let_a_sleeping_load_fall_at_once() {
    type Way = fn(&mut Rig, &Sling) -> Result<(), tautline::Error>;
    let ways: [(Way, _); 3] = [
        (
            |rig, sling| {
                rig.retune_hook_group(sling.hooks, |props| {
                    (props.always_allow_unhooking, props.hook) = (true, false)
                })
            },
            InRange,
        ),
        (|rig, sling| rig.retune_hook_group(sling.hooks, |props| props.enabled = false), OutOfRange),
        (|rig, sling| rig.retune_loop_group(sling.lugs, |props| props.enabled = false), OutOfRange),
    ];
    for (way, state) in ways {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        let sling = Sling::new(&mut rig, 1e3, &upright(3), |def| def);
        rig.run(2.0);
        assert!(rig[sling.load].is_asleep() && !falls_freely(&mut rig, &sling));
        way(&mut rig, &sling).unwrap();
        assert_eq!(rig[sling.lugs].partner(), None);
        rig.step();
        let unhooked =
            rig.events().iter().find(|event| event.kind == EventKind::Unhooked(sling.hooks, sling.lugs));
        let names = unhooked.map(|event| (event.name.as_str(), event.other.as_ref().unwrap().0.as_str()));
        assert_eq!((names, sling.states(&rig)), (Some(("hooks", "lugs")), [state; 2]));
        assert!(falls_freely(&mut rig, &sling));
    }
}

#[test]
fn cancelling_lets_go_of_the_pairs_that_have_attached_already() {
    let mut rig = Rig::earth(60);
    let sling = Sling::new(&mut rig, 1e3, &upright(2), |def| def.attract_max_force(fx!(0)));
    rig.set_particle_position(sling.legs[1], tautline::Place::End, vector([-0.8, 0.9, 0.3])).unwrap();
    rig.run(0.05);
    assert_eq!(
        rig[sling.hooks].pairs().iter().map(|pair| pair.is_attached()).collect::<Vec<_>>(),
        [true, false]
    );
    rig.hook(sling.hooks, false).unwrap();
    assert!(sling.states(&rig) == [InRange; 2] && falls_freely(&mut rig, &sling));
}

#[test]
fn a_disabled_rope_bears_nothing_and_keeps_its_pair() {
    let mut rig = Rig::earth(60);
    let sling = Sling::new(&mut rig, 1e3, &upright(1), |def| def);
    rig.run(0.2);
    rig.retune_rope(sling.legs[0], |props| props.enabled = false).unwrap();
    assert!(falls_freely(&mut rig, &sling));
    assert_eq!((sling.states(&rig), forces(&rig, sling.hooks)), ([Hooked; 2], vec![0.0]));
}

#[test]
fn a_hook_of_any_weight_lets_go_at_the_default_force_unless_it_bears_more() {
    for (mass, extra, lets_go) in
        [(0.5, 0.0, true), (400.0, 0.0, true), (400.0, -30.0, false), (400.0, 2e3, true), (400.0, 4e3, false)]
    {
        let mut rig = Rig::earth(60);
        let (block, ring) = (rig.add(crate::rig::weight(mass, [0.0; 3])), rig.add(post([0.0; 3])));
        rig.loops(super::wide_loops([super::origin(ring)]));
        let hooks = rig.hooks(super::eager([super::origin(block)]));
        rig.watch(0.5, |rig| rig.apply_force(block, vector(DVec3::Y * extra)).unwrap());
        assert_eq!(rig[hooks].state(), Hooked);
        rig.hook(hooks, false).unwrap();
        assert_eq!(rig[hooks].state() != Hooked, lets_go, "{mass} kg and {extra} N");
    }
}
