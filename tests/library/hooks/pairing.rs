//! Which hook gets which loop.

use glam::DVec3;
use proptest::prelude::*;
use tautline::limits::MAX_GROUP_POINTS;
use tautline::{AnchoringPoint, BodyId, HookState, Partner, Place};

use super::{eager, origin, partners, point, post, wide_loops};
use crate::rig::{Rig, line};

/// A position, and a set of labels as bits.
type Spot = (DVec3, u8);

fn labelled(body: BodyId, &(position, labels): &Spot) -> AnchoringPoint {
    let names = ["red", "green", "blue"].into_iter().enumerate().filter(|(bit, _)| labels >> bit & 1 == 1);
    names.fold(point(body, position), |point, (_, name)| point.label(name))
}

fn paired(hooks: &[Spot], loops: &[Spot], prevent_crossing: bool) -> Vec<Option<usize>> {
    let mut rig = Rig::space(60);
    let [a, b] = [(); 2].map(|()| rig.add(post(DVec3::ZERO)));
    let group =
        rig.hooks(eager(hooks.iter().map(|spot| labelled(a, spot))).prevent_crossing(prevent_crossing));
    rig.loops(wide_loops(loops.iter().map(|spot| labelled(b, spot))));
    rig.step();
    let index = |partner| if let Some(Partner::Loop(index)) = partner { Some(index as usize) } else { None };
    partners(&rig, group).into_iter().map(index).collect()
}

/// Every pairing that the labels allow, the lowest indices first.
fn every_pairing(hooks: &[Spot], loops: &[Spot]) -> Vec<Vec<Option<usize>>> {
    let mut all = vec![Vec::new()];
    for &(_, ours) in hooks {
        let allowed = |&to: &usize| ours == 0 || loops[to].1 == 0 || ours & loops[to].1 != 0;
        let extend = |start: &Vec<Option<usize>>| {
            let free = (0..loops.len()).filter(allowed).map(Some).filter(|to| !start.contains(to));
            free.chain([None]).map(|to| [&start[..], &[to]].concat()).collect::<Vec<_>>()
        };
        all = all.iter().flat_map(extend).collect();
    }
    all
}

fn keeps_circular_order(pairing: &[Option<usize>]) -> bool {
    let loops: Vec<_> = pairing.iter().flatten().collect();
    (0..loops.len()).filter(|&at| loops[at] > loops[(at + 1) % loops.len()]).count() <= 1
}

fn by_brute_force(hooks: &[Spot], loops: &[Spot], prevent_crossing: bool) -> Vec<Option<usize>> {
    let cost = |pairing: &[Option<usize>]| -> f64 {
        pairing.iter().zip(hooks).map(|(to, hook)| to.map_or(1e3, |to| hook.0.distance(loops[to].0))).sum()
    };
    let mut all = every_pairing(hooks, loops);
    all.retain(|pairing| !prevent_crossing || keeps_circular_order(pairing));
    let least = crate::check::least(all.iter().map(|pairing| cost(pairing)));
    all.into_iter().find(|pairing| cost(pairing) < least + 1e-9).unwrap()
}

/// Points of a coarse grid, so that many pairings tie.
fn spots() -> impl Strategy<Value = Vec<Spot>> {
    let position = [-1..=1, 0..=1, -1..=1].prop_map(|parts| DVec3::from(parts.map(f64::from)));
    prop::collection::vec((position, prop_oneof![Just(0), 0..8_u8]), 1..=5)
}

proptest! {
    #![proptest_config(crate::property::cases(600))]

    #[test]
    fn pairing_is_that_of_brute_force(hooks in spots(), loops in spots(), prevent_crossing: bool) {
        prop_assert_eq!(paired(&hooks, &loops, prevent_crossing), by_brute_force(&hooks, &loops, prevent_crossing));
    }
}

fn ring(count: usize, height: f64, place: impl Fn(usize) -> usize) -> Vec<Spot> {
    let spot = |index| {
        let (sin, cos) = (std::f64::consts::TAU * place(index) as f64 / count as f64).sin_cos();
        (DVec3::new(cos, height, sin), 0)
    };
    (0..count).map(spot).collect()
}

#[test]
fn large_groups_pair_each_hook_with_the_loop_under_it() {
    for count in [32, MAX_GROUP_POINTS as usize] {
        let (shuffle, turn) = (|index| index * 11 % count, |index| (index + 7) % count);
        let under = |place: &dyn Fn(usize) -> usize| (0..count).map(place).map(Some).collect::<Vec<_>>();
        let loops = ring(count, 0.0, |index| index);
        assert_eq!(paired(&ring(count, 1.0, shuffle), &loops, false), under(&shuffle));
        assert_eq!(paired(&ring(count, 1.0, turn), &loops, true), under(&turn));
        let uncrossed = paired(&ring(count, 1.0, shuffle), &loops, true);
        assert!(uncrossed.iter().all(Option::is_some) && keeps_circular_order(&uncrossed));
        // From one spot every pairing ties.
        for prevent_crossing in [false, true] {
            assert_eq!(paired(&vec![(DVec3::Y, 0); count], &loops, prevent_crossing), under(&|index| index));
        }
    }
}

#[test]
fn hooks_left_over_are_drawn_to_the_default_point_and_count_towards_being_hooked() {
    let mut rig = Rig::space(60);
    let (beam, load) = (rig.add(post([0.0, 2.0, 0.0])), rig.add(post([-1.0, 0.0, 0.0])));
    let legs = [-1.0, 1.0].map(|x| rig.lay(line([[0.0, 2.5, 0.0], [x, 0.2, 0.0]], 6)));
    let ends = legs.map(|leg| AnchoringPoint::on_rope(leg, Place::End));
    let hooks = rig.hooks(eager(ends).default_point(origin(beam)));
    rig.loops(wide_loops([origin(load)]));
    rig.step();
    assert_eq!(partners(&rig, hooks), [Some(Partner::Loop(0)), Some(Partner::Default)]);
    for (state, attached) in rig.watch(2.0, |rig| (rig[hooks].state(), rig[hooks].pairs()[1].is_attached())) {
        assert_eq!(state == HookState::Hooked, attached);
    }
    assert!(rig.point(legs[1], Place::End).distance(rig.position(beam)) < 1e-6);
}

#[test]
fn a_hook_passes_over_loops_on_its_own_body_but_takes_one_further_up_its_rope() {
    let mut rig = Rig::space(60);
    let link = rig.add(post([20.0, 0.0, 0.0]));
    let own = rig.hooks(eager([origin(link)]));
    rig.loops(wide_loops([point(link, DVec3::X)]));
    let rope = rig.lay(line([[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 1.0, 0.0], [1.0, 0.5, 0.0]], 16));
    let choker = rig.hooks(eager([AnchoringPoint::on_rope(rope, Place::End)]));
    rig.loops(wide_loops([Place::End, Place::Particle(4)].map(|place| AnchoringPoint::on_rope(rope, place))));
    rig.run(2.0);
    assert_eq!([rig[own].state(), rig[choker].state()], [HookState::OutOfRange, HookState::Hooked]);
    assert!(rig.point(rope, Place::End).distance(rig.point(rope, Place::Particle(4))) < 1e-6);
}
