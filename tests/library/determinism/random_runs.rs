//! Random commands, with random rollbacks, reach the hashes of the straight run.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use tautline::fuzz::{Dice, Outcome, play};
use tautline::limits::MAX_SPEED;
use tautline::{
    AttachmentDef, BodyDef, BodyKind, Event, Fx, Place, RopeDef, Snapshot, StateHash, Vec3, World, fx, vec3,
};

const TICKS: u64 = 100;

/// All that a game sees of one tick.
type Tick = (Vec<Outcome>, Vec<Event>, StateHash);

/// Gives a tick's commands. A crowded world is dear, so each tick is one substep of 1/60 s at most.
fn command(world: &mut World, seed: u64) -> Vec<Outcome> {
    let outcomes = play(world, seed);
    if world.settings().substeps != Some(1) || world.settings().tick_rate < 60 {
        world.retune(|settings| (settings.substeps, settings.tick_rate) = (Some(1), 60)).unwrap();
    }
    outcomes
}

fn advance(world: &mut World, seed: u64) -> Tick {
    let outcomes = command(world, seed);
    world.step();
    (outcomes, world.events().to_vec(), world.hash())
}

fn straight_run(seed: u64) -> Vec<Tick> {
    let mut world = World::default();
    (0..TICKS).map(|_| advance(&mut world, seed)).collect()
}

fn through_bytes(snapshot: &Snapshot) -> Snapshot {
    let bytes = snapshot.to_bytes();
    let read =
        Snapshot::from_bytes(&bytes).unwrap_or_else(|error| panic!("tick {}: {error}", snapshot.tick()));
    assert_eq!(read.hash(), snapshot.hash());
    assert!(read.to_bytes() == bytes, "the bytes of tick {} change when read and written", snapshot.tick());
    read
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::property::cases(8) })]

    #[test]
    fn rollbacks_past_mispredictions_change_nothing(seed: u64) {
        let (wanted, mut dice) = (straight_run(seed), Dice::new(!seed, 0));
        let (mut world, mut ring) = (World::default(), vec![Snapshot::default(); 9]);
        let mut reached = 0;
        while world.tick() < TICKS {
            let tick = world.tick();
            world.save(&mut ring[tick as usize % 9]);
            if tick > reached && dice.percent(25) {
                reached = tick;
                (0..dice.below(4)).for_each(|_| drop(advance(&mut world, dice.bits())));
                world.load(&ring[tick.saturating_sub(dice.below(9).into()) as usize % 9]);
                continue;
            }
            prop_assert_eq!(&advance(&mut world, seed), &wanted[tick as usize], "tick {}", tick);
        }
    }

    #[test]
    fn a_fresh_world_from_bytes_goes_on_alike_at_every_tick(seed: u64) {
        let mut world = World::default();
        for (tick, wanted) in straight_run(seed).into_iter().enumerate() {
            let outcomes = command(&mut world, seed);
            world = through_bytes(&world.snapshot()).into();
            world.step();
            world = through_bytes(&world.snapshot()).into();
            prop_assert_eq!((outcomes, world.events().to_vec(), world.hash()), wanted, "tick {}", tick);
        }
    }

    #[test]
    fn a_world_with_another_past_goes_on_alike(seed: u64, other_seed: u64) {
        // The two runs swap worlds now and then, so each inherits the other's buffers.
        let (mut world, mut other, mut dice) = (World::default(), World::default(), Dice::new(other_seed, 0));
        for (tick, wanted) in straight_run(seed).into_iter().enumerate() {
            if dice.percent(20) {
                let (ours, theirs) = (world.snapshot(), other.snapshot());
                other.load(&if dice.percent(50) { through_bytes(&ours) } else { ours });
                world.load(&theirs);
                std::mem::swap(&mut world, &mut other);
            } else if dice.percent(10) {
                world = world.clone();
            }
            advance(&mut other, other_seed);
            prop_assert_eq!(advance(&mut world, seed), wanted, "tick {}", tick);
        }
    }
}

#[test]
fn the_generator_has_every_command_accepted_and_refused_and_raises_every_event() {
    let ticks: Vec<Tick> = (0..100).flat_map(|seed| [seed, !seed ^ 32]).flat_map(straight_run).collect();
    let commands = |accepted| {
        let outcomes = ticks.iter().flat_map(|tick| &tick.0);
        outcomes
            .filter(|outcome| outcome.1.is_ok() == accepted)
            .map(|outcome| outcome.0)
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(commands(true), commands(false));
    assert_eq!(commands(true).len(), 64);
    let labels = |tick: Tick| tick.1.into_iter().map(|event| event.kind.label());
    let mut events: BTreeSet<_> = ticks.into_iter().flat_map(labels).collect();
    // A rope seldom comes to rest in so short a run, and which one does changes with the solver.
    for seed in 100..2_000 {
        if events.contains("rope_stopped") {
            break;
        }
        events.extend(straight_run(seed).into_iter().flat_map(labels));
    }
    assert_eq!(
        events,
        [
            "anchor_lost",
            "attachment_broke",
            "attachment_lost",
            "control_lost",
            "hook_attached",
            "hook_broke",
            "hook_detachable",
            "hook_group_lost",
            "hook_in_range",
            "hook_loaded",
            "hook_out_of_range",
            "hooked",
            "hooking",
            "joint_broke",
            "joint_lost",
            "loop_group_lost",
            "parted",
            "rope_cut",
            "rope_joined",
            "rope_started",
            "rope_stopped",
            "touched",
            "unhooked"
        ]
        .into()
    );
}

#[test]
fn the_generators_runs_touch_sense_sleep_and_wake() {
    let mut counts = BTreeMap::<&str, u32>::new();
    // These seeds have a lull and few extreme values.
    for seed in (0..24).map(|index| 16 * (index / 2) + index % 2) {
        let (mut world, mut seen) = (World::default(), BTreeSet::new());
        for _ in 0..TICKS {
            let sleepers: Vec<_> =
                world.bodies().filter(|(_, body)| body.is_asleep()).map(|(id, _)| id).collect();
            play(&mut world, seed);
            world.step();
            for contact in world.contacts() {
                seen.insert(if contact.is_sensor() { "a sensor" } else { "a touch" });
                for id in contact.bodies().into_iter().filter(|_| contact.force() > Fx::ZERO) {
                    let (body, props) = (&world[id], world[id].props());
                    seen.extend(props.shape.as_ref().map(label));
                    if props.kind == BodyKind::Dynamic && body.is_asleep() != sleepers.contains(&id) {
                        seen.insert(if body.is_asleep() { "falling asleep" } else { "waking" });
                    }
                }
            }
        }
        seen.into_iter().for_each(|what| *counts.entry(what).or_default() += 1);
    }
    // Those four happenings, and a force on each of the eight shapes.
    assert!(counts.len() == 12 && counts.values().all(|&runs| runs >= 3), "runs of 24 with each: {counts:?}");
}

#[test]
fn a_body_that_a_rope_pulls_at_the_speed_limit_still_saves() {
    for heading in [Vec3::X, vec3!(0.6, 0.8, 0), vec3!(0.8, -0.6, 0)] {
        let (mut world, top) = (World::default(), vec3!(0, 50, 0));
        let tug =
            world.create_body(BodyDef::kinematic().position(top).velocity(Vec3::Y * MAX_SPEED)).unwrap();
        let load =
            world.create_body(BodyDef::dynamic().mass(fx!(100)).velocity(heading * MAX_SPEED)).unwrap();
        let rope = world.create_rope(RopeDef::through([top, Vec3::ZERO]).segments(2)).unwrap();
        world.create_attachment(AttachmentDef::new(rope, Place::Start).target(tug)).unwrap();
        world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).unwrap();
        world.step();
        assert!(world[rope].tension()[1] > fx!(1e5), "the rope does not pull");
        assert!(world[load].velocity().length() > MAX_SPEED * fx!(0.999), "the load is not at the limit");
        for _ in 0..10 {
            world = through_bytes(&world.snapshot()).into();
            world.step();
        }
    }
}

fn label(shape: &tautline::Shape) -> &'static str {
    use tautline::{GeometryView, Shape};
    match (shape, shape.geometry().map(|geometry| geometry.view())) {
        (Shape::Sphere { .. }, _) => "sphere",
        (Shape::Box { .. }, _) => "box",
        (Shape::Capsule { .. }, _) => "capsule",
        (Shape::Cylinder { .. }, _) => "cylinder",
        (_, Some(GeometryView::Hull { .. })) => "hull",
        (_, Some(GeometryView::Compound { .. })) => "compound",
        (_, Some(GeometryView::Mesh { .. })) => "mesh",
        (_, Some(GeometryView::HeightField { .. })) => "height field",
        _ => panic!("{shape:?} has no label"),
    }
}
