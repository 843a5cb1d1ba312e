//! Seeded random numbers.

use glam::DVec3;
use tautline::{Fx, Random, Snapshot, World, fx};

use crate::check::mean;

#[test]
fn draws_are_even_and_within_their_ranges() {
    let (mut random, mut counts) = (Random::new(1), [0_u32; 6]);
    (0..60_000).for_each(|_| counts[random.below(6) as usize] += 1);
    assert!(counts.iter().all(|count| count.abs_diff(10_000) < 400), "{counts:?}");
    assert!((mean((0..20_000).map(|_| random.within(fx!(-3)..fx!(5)).to_f64())) - 1.0).abs() < 0.06);
    assert!((mean((0..20_000).map(|_| f64::from(random.chance(fx!(0.25))))) - 0.25).abs() < 0.012);
    let directions = Vec::from_iter((0..5_000).map(|_| DVec3::from(random.direction())));
    assert!(directions.iter().all(|direction| (direction.length() - 1.0).abs() < 1e-6));
    assert!(
        directions.iter().sum::<DVec3>().length() < 250.0
            && (mean(directions.iter().map(|way| way.y * way.y)) - 1.0 / 3.0).abs() < 0.02
    );
    assert_eq!((random.below(0), random.within(fx!(2)..fx!(1))), (0, fx!(2)));
    assert!(random.within(-Fx::MAX..Fx::MAX) != random.within(-Fx::MAX..Fx::MAX));
}

#[test]
fn a_worlds_draws_follow_its_seed_and_its_snapshots() {
    let mut world = World::default();
    world.seed_random(5);
    let (saved, first) = (world.snapshot(), [(); 2].map(|()| world.random().bits()));
    assert!(first[0] != first[1] && world.hash() != saved.hash());
    let mut again = World::from(Snapshot::from_bytes(&saved.to_bytes()).unwrap());
    assert_eq!([(); 2].map(|()| again.random().bits()), first);
    again.seed_random(6);
    assert_ne!(again.random().bits(), first[0]);
}
