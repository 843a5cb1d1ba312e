//! Hooks on ropes that are cut, are winched or touch things.

use glam::DVec3;
use tautline::HookState::{Hooked, Hooking};
use tautline::{AnchoringPoint, HookGroupDef, Partner, Place, RopeEnd, Seat, Target, fx};

use super::removal::{STATES, goes_on, sling_in};
use super::{Sling, eager, forces, origin, partners, post, upright, wide_loops};
use crate::check::sweep;
use crate::rig::{G, Rig, cuboid, line, weight};

#[test]
fn a_hook_goes_with_its_piece_of_a_rope_that_is_cut_in_any_state() {
    for (state, at) in
        STATES.into_iter().flat_map(|state| [fx!(0.01), fx!(1.6), fx!(2.9)].map(|at| (state, at)))
    {
        let (mut rig, sling) = sling_in(state);
        let (end, before) = (rig.point_position(&rig[sling.hooks].points()[2]), partners(&rig, sling.hooks));
        let piece = rig.cut(sling.legs[2], Place::At(at), "piece").unwrap();
        let hook = &rig[sling.hooks].points()[2];
        assert_eq!(hook.seat(), Some(Seat::Rope(piece, Place::At(rig[piece].rest_length()))));
        assert_eq!(rig.point_position(hook), end);
        goes_on(&mut rig);
        assert_eq!(sling.states(&rig), [if state == Hooking { Hooked } else { state }; 2], "cut at {at}");
        assert_eq!(partners(&rig, sling.hooks), before);
    }
}

#[test]
fn a_cut_leg_hangs_from_its_lug_while_the_others_take_the_load() {
    let mut rig = Rig::earth(60);
    let mut legs = upright(3);
    legs.push([DVec3::new(0.0, 3.6, 0.9), DVec3::new(0.0, 0.6, 0.9)]);
    let sling = Sling::new(&mut rig, 1e3, &legs, |def| def);
    rig.run(0.2);
    let piece = rig.cut(sling.legs[3], Place::At(fx!(1.5)), "piece").unwrap();
    rig.retune_rope(piece, |props| (props.damping, props.collide) = (fx!(3), false)).unwrap();
    rig.run(3.0);
    let found = forces(&rig, sling.hooks);
    assert!(found[..3].iter().all(|force| (force / (1e3 * G / 3.0) - 1.0).abs() < 2e-3), "{found:?}");
    assert!(
        (found[3] - 0.05 * G).abs() < 0.05 && partners(&rig, sling.hooks)[3] == Some(Partner::Loop(3)),
        "{found:?}"
    );
}

#[test]
fn a_winch_at_either_end_lifts_a_hooked_load() {
    sweep([RopeEnd::Start, RopeEnd::End], |end, check| {
        let mut rig = Rig::earth(60);
        let sling = Sling::new(&mut rig, 1e4, &upright(1), |def| def);
        rig.winch(sling.legs[0], end, fx!(-0.5)).unwrap();
        rig.run(3.0);
        check.close("position", rig.position(sling.load), DVec3::Y * 1.5, 0.01);
        check.near("force", forces(&rig, sling.hooks)[0], 1e4 * G, 0.01);
    });
}

#[test]
fn a_winch_stops_at_a_hook_that_holds_nothing() {
    let mut rig = Rig::earth(60);
    let (_, link) = rig.hang(10.0, -DVec3::Y * 4.0, 8);
    let hooks = rig.hooks(HookGroupDef::new([AnchoringPoint::on_rope(link.rope, Place::At(fx!(1)))]));
    rig.winch(link.rope, RopeEnd::Start, fx!(-1)).unwrap();
    rig.run(3.0);
    let hook = DVec3::from(rig.point_position(&rig[hooks].points()[0]).unwrap());
    assert!(
        hook.y > -0.2 && (hook.distance(rig.point(link.rope, Place::End)) - 3.0).abs() < 1e-3,
        "it is at {hook}"
    );
}

#[test]
fn a_rope_passes_into_its_partner_only_while_it_is_hooking_or_hooked() {
    let mut rig = Rig::earth(60);
    let block = rig.add(post(DVec3::ZERO).shape(cuboid([2.0, 0.5, 2.0])));
    let rope = rig.lay(line([[0.0, 2.0, 0.0], [1.5, 0.6, 0.0]], 10).damping(fx!(2)));
    rig.tie(rope, Place::Start, Target::World);
    rig.loops(wide_loops([origin(block)]));
    let hooks = rig.hooks(HookGroupDef::new([AnchoringPoint::on_rope(rope, Place::End)]));
    rig.run(1.0);
    assert!(rig.point(rope, Place::End).y > 0.5 && rig.rope_contacts().count() > 0);
    rig.hook(hooks, true).unwrap();
    rig.run(1.5);
    assert!(rig.point(rope, Place::End).length() < 1e-6 && rig.rope_contacts().count() == 0);
}

#[test]
fn a_hook_on_one_rope_carries_a_load_on_another_without_the_two_touching() {
    let mut rig = Rig::earth(60);
    let load = rig.add(weight(1e4, -DVec3::Y * 4.0));
    let [upper, lower] = [0.0, -2.0].map(|top| rig.lay(line([[0.0, top, 0.0], [0.0, top - 2.0, 0.0]], 6)));
    rig.tie(upper, Place::Start, Target::World);
    rig.tie(lower, Place::End, load);
    rig.loops(wide_loops([AnchoringPoint::on_rope(lower, Place::Start)]));
    let hooks = rig.hooks(eager([AnchoringPoint::on_rope(upper, Place::End)]));
    assert!(rig.watch(1.0, |rig| rig.rope_contacts().count()).iter().all(|&count| count == 0));
    assert!(rig.position(load).distance(-DVec3::Y * 4.0) < 2e-4);
    assert!((forces(&rig, hooks)[0] - 10_001.0 * G).abs() < 10.0);
}
