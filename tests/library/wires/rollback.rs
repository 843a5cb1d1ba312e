//! Wraps, winches, cuts, grips, ties and joins under random rollbacks.

use glam::DVec3;
use proptest::prelude::*;
use tautline::fuzz::Dice;
use tautline::{AttachmentDef, Event, Place, RopeEnd, Slide, Snapshot, StateHash, Target, World, fx};

use super::{cylinder, floor, peg};
use crate::rig::{Rig, line, vector, weight};

const TICKS: u64 = 45;

fn start() -> World {
    let mut rig = Rig::earth(60);
    rig.add(floor().position(vector([0.0, -7.2, 0.0])));
    rig.add(peg(cylinder(0.1), DVec3::ZERO, 0.2));
    let pair = rig.drape(0.1, 180.0, [300.0, 100.0], |rope| rope.segments(12));
    let rider = rig.add(weight(20.0, [0.12, -2.0, 0.0]));
    rig.attach(
        AttachmentDef::new(pair.link.rope, Place::At(fx!(4))).target(rider).slide(Slide::braked(fx!(100))),
    );
    let across = rig.lay(line([[-0.3, 0.3, -0.5], [0.3, 0.3, 0.5]], 4));
    rig.tie(across, Place::Start, Target::World);
    World::clone(&rig)
}

fn advance(world: &mut World, seed: u64) -> (Vec<Event>, StateHash) {
    let mut dice = Dice::new(seed * 4, world.tick());
    let rope = dice.pick(&world.ropes().map(|(id, _)| id).collect::<Vec<_>>());
    if dice.percent(20) {
        world
            .winch(rope, dice.pick(&[RopeEnd::Start, RopeEnd::End]), dice.share() * fx!(8) - fx!(4))
            .unwrap();
    } else if world.tick() > 15 && dice.percent(10) {
        // One that falls at an end is refused, alike in every run.
        _ = world.cut(rope, Place::At(world[rope].rest_length() * dice.share()), "");
    }
    if dice.percent(25) {
        // Those whose places are too far apart are refused.
        let (other, length) =
            (dice.pick(&world.ropes().map(|(id, _)| id).collect::<Vec<_>>()), world[rope].rest_length());
        let (along, last) = (length * dice.share(), world.attachments().last().unwrap().0);
        match dice.below(3) {
            0 => _ = world.tie(rope, Place::At(along), rope, Place::At(along + fx!(0.3)), fx!(800)),
            1 => _ = world.untie(last),
            _ => _ = world.join(rope, RopeEnd::End, other, RopeEnd::Start),
        }
    }
    world.step();
    (world.events().to_vec(), world.hash())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::property::cases(6) })]

    #[test]
    fn rollbacks_through_bytes_and_past_mispredictions_change_nothing(seed in 0..u64::MAX / 4) {
        let mut straight = start();
        let mut has_wrapped = false;
        let wanted: Vec<_> = (0..TICKS).map(|_| {
            has_wrapped |= straight.rope_contacts().count() > 2;
            advance(&mut straight, seed)
        }).collect();
        prop_assert!(has_wrapped);
        let (mut world, mut dice) = (start(), Dice::new(0, seed));
        for wanted in wanted {
            let bytes = world.snapshot().to_bytes();
            if dice.percent(40) {
                (0..dice.below(3)).for_each(|_| drop(advance(&mut world, dice.bits() / 4)));
                world.load(&Snapshot::from_bytes(&bytes).unwrap());
            } else if dice.percent(30) {
                world = Snapshot::from_bytes(&bytes).unwrap().into();
            }
            prop_assert_eq!(advance(&mut world, seed), wanted);
        }
    }
}
