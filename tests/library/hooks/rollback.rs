//! Every change of state comes out the same after a rollback.

use std::collections::BTreeSet;

use glam::DVec3;
use proptest::prelude::*;
use tautline::{Breakage, Event, Snapback, Snapshot, StateHash, World, fx, vec3};

use super::{Sling, eager, origin, post, upright, wide_loops};
use crate::rig::{Rig, cuboid, vector, weight};

const TICKS: u64 = 150;

/// A load that is hooked, lifted, let go, hooked again, overloaded and removed.
fn yard(mass: f64, legs: usize) -> (World, Sling) {
    let mut rig = Rig::earth(30);
    rig.retune(|settings| settings.sleep = true).unwrap();
    rig.add(post([0.0, -1.5, 0.0]).shape(cuboid([5.0, 1.0, 5.0])));
    let snapback = Snapback::new(fx!(0.001), fx!(0.05));
    let sling = Sling::new(&mut rig, mass, &upright(legs), |def| def.hook(false).snapback(snapback));
    rig.set_pose(sling.crane, vector(DVec3::X * 0.2)).unwrap();
    let (block, ring) = (rig.add(weight(5.0, [20.3, 2.0, 0.0])), rig.add(post([20.0, 2.0, 0.0])));
    rig.loops(wide_loops([origin(ring)]));
    rig.hooks(eager([origin(block)]).limit_x(fx!(0.2)).friction(fx!(0.3)).name("block"));
    (rig.clone(), sling)
}

fn advance(world: &mut World, sling: &Sling) -> (Vec<Event>, StateHash) {
    let breakage = Some(Breakage::new(fx!(30), 5));
    match world.tick() {
        10 | 70 => world.hook(sling.hooks, true),
        30 | 90 => world.set_velocity(sling.crane, vec3!(0, 0.3, 0)),
        45 => world.hook(sling.hooks, false).and(world.set_velocity(sling.crane, vec3!(0, -0.3, 0))),
        65 => world.set_velocity(sling.crane, vec3!(0, 0, 0)),
        110 => world.retune_hook_group(sling.hooks, |props| props.breakage = breakage),
        140 => world.remove_body(sling.load),
        145 => sling.legs.iter().try_for_each(|&leg| world.remove_rope(leg)),
        _ => Ok(()),
    }
    .unwrap();
    world.step();
    (world.events().to_vec(), world.hash())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::property::cases(4) })]

    #[test]
    fn a_rollback_across_every_tick_repeats_its_events_and_hashes(
        mass in 100.0..1e4,
        legs in 1..=4_usize,
        depths in prop::collection::vec(1..5_u64, TICKS as usize),
    ) {
        let (mut straight, sling) = yard(mass, legs);
        let mut world = straight.clone();
        let wanted: Vec<_> = (0..TICKS).map(|_| advance(&mut straight, &sling)).collect();
        let kinds: BTreeSet<_> = wanted.iter().flat_map(|tick| &tick.0).map(|event| event.kind.label()).collect();
        prop_assert_eq!(kinds.iter().filter(|kind| kind.contains("hook") || kind.contains("loop")).count(), 11);

        let mut saved = Vec::new();
        for (now, depth) in (0..TICKS).zip(depths) {
            saved.push(Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
            // A wrong guess at the input, which the rollback must wipe out.
            _ = world.break_hook(sling.hooks, 0).and(world.hook(sling.hooks, now % 2 == 0));
            world.step();
            world.load(&saved[now.saturating_sub(depth) as usize]);
            for tick in world.tick()..=now {
                prop_assert_eq!(&advance(&mut world, &sling), &wanted[tick as usize], "tick {}", tick);
            }
        }
    }
}
