//! Threads change no result. The fuzzer holds the same for generated worlds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tautline::limits::MAX_THREADS;
use tautline::{Error, EventKind, Target, World, fx};

use crate::apart::world_of;

/// Steps, and tells whether a phase ran.
fn steps_through(world: &mut World, phase: &str) -> bool {
    let mut has_run = false;
    world.step_in_phases(|ended| has_run |= ended == phase);
    has_run
}

#[test]
fn any_count_gives_the_hashes_of_one_under_rollback() -> Result<(), Error> {
    let mut alone = world_of(0..12)?;
    let start = alone.snapshot();
    let mut history = Vec::new();
    for _ in 0..30 {
        assert!(!steps_through(&mut alone, "threads"));
        history.push(alone.snapshot());
    }
    for count in [2, 3, 8] {
        let (mut world, mut shared) = (World::from(start.clone()), 0);
        world.set_threads(count).unwrap();
        for tick in (0..25).chain(17..30) {
            if world.tick() != tick as u64 {
                world.load(&history[tick - 1]);
            }
            shared += u32::from(steps_through(&mut world, "threads"));
            assert_eq!(world.hash(), history[tick].hash(), "{count} threads, tick {tick}");
        }
        assert!(shared > 25, "{count} threads shared {shared} ticks");
    }
    Ok(())
}

#[test]
fn breaks_in_one_tick_come_in_the_order_of_one_thread() -> Result<(), Error> {
    let mut alone = world_of([0, 6, 12, 18].into_iter())?;
    (0..20).for_each(|_| alone.step());
    let loaded = alone.attachments().filter(|(_, held)| matches!(held.target(), Target::Body(_)));
    let mut ids = Vec::from_iter(loaded.map(|(id, _)| id));
    for (&id, order) in ids.iter().zip([4, 3, 2, 1]) {
        alone.retune_attachment(id, |props| (props.break_force, props.order) = (Some(fx!(0.01)), order))?;
    }
    let mut world = alone.clone();
    world.set_threads(2).unwrap();
    alone.step();
    assert!(steps_through(&mut world, "threads, in vain"));
    ids.reverse();
    assert_eq!(
        Vec::from_iter(world.events().iter().map(|event| event.kind)),
        Vec::from_iter(ids.into_iter().map(EventKind::AttachmentBroke))
    );
    assert_eq!(world.hash(), alone.hash());
    Ok(())
}

#[test]
fn a_bad_count_is_refused_and_the_threads_stay() -> Result<(), Error> {
    let mut world = world_of(0..12)?;
    (0..10).for_each(|_| world.step());
    world.set_threads(2).unwrap();
    for count in [0, MAX_THREADS + 1] {
        let error = world.set_threads(count).unwrap_err();
        assert_eq!(error.to_string(), format!("a world takes from 1 to 64 threads, not {count}"));
    }
    assert!(steps_through(&mut world, "threads"));
    world.set_threads(1).unwrap();
    assert!(!steps_through(&mut world, "threads"));
    Ok(())
}

#[test]
fn a_world_can_be_loaded_after_a_profiler_has_panicked_in_a_shared_step() -> Result<(), Error> {
    fn is_send_and_sync(_: &(impl Send + Sync)) {}
    let mut world = world_of(0..12)?;
    is_send_and_sync(&world);
    (0..10).for_each(|_| world.step());
    let mut alone = world.clone();
    world.set_threads(2).unwrap();
    let step = || world.step_in_phases(|phase| assert_ne!(phase, "copying for threads"));
    assert!(catch_unwind(AssertUnwindSafe(step)).is_err());
    world.load(&alone.snapshot());
    alone.step();
    assert!(steps_through(&mut world, "threads"));
    assert_eq!(world.hash(), alone.hash());
    Ok(())
}
