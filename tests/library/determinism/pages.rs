//! What has not changed is neither copied nor hashed again, and that must never show.

use proptest::prelude::*;
use tautline::{BodyDef, BodyId, BodyKind, Fx, Snapshot, Vec3, World};

use tautline::fuzz::Dice;

/// Many fixed bodies, left alone for long enough to be sealed.
fn level(bodies: i32) -> World {
    let mut world = World::default();
    for index in 0..bodies {
        world.create_body(BodyDef::fixed().position(Vec3::X * Fx::from_int(2 * index))).unwrap();
    }
    (0..4).for_each(|_| world.step());
    world
}

/// Edits from a small set of values, so that a page often returns to contents that it had before.
fn edit(world: &mut World, dice: &mut Dice) {
    let bodies: Vec<BodyId> = world.bodies().map(|(id, _)| id).collect();
    let body = dice.pick(&bodies);
    match dice.below(6) {
        0 => (0..dice.below(20)).for_each(|_| _ = world.create_body(BodyDef::fixed()).unwrap()),
        1 if bodies.len() > 1 => world.remove_body(body).unwrap(),
        2 => world.set_pose(body, dice.pick(&[Vec3::ZERO, Vec3::Y])).unwrap(),
        3 => world
            .retune_body(body, |props| props.kind = dice.pick(&[BodyKind::Dynamic, BodyKind::Fixed]))
            .unwrap(),
        4 => {
            world.retune_body(body, |props| props.mass = Fx::ZERO).map(|()| panic!("accepted")).unwrap_or(())
        }
        _ => world.retune_body(body, |props| props.tag ^= 1).unwrap(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::property::cases(16) })]

    #[test]
    fn edits_saves_and_loads_in_any_order_match_their_bytes(seed: u64, bodies in 1..100) {
        let (mut worlds, mut dice) = ([level(bodies), level(bodies + 20)], Dice::new(seed, 0));
        let mut saves = [0, 1, 0].map(|index| (worlds[index].snapshot(), worlds[index].snapshot().to_bytes()));
        for _ in 0..200 {
            let (world, (snapshot, bytes)) = (&mut worlds[dice.below(2) as usize], &mut saves[dice.below(3) as usize]);
            match dice.below(6) {
                0 | 1 => edit(world, &mut dice),
                2 | 3 => (0..=dice.below(3)).for_each(|_| world.step()),
                4 => {
                    world.save(snapshot);
                    *bytes = world.snapshot().to_bytes();
                    prop_assert!(snapshot.to_bytes() == *bytes, "a save missed something");
                    prop_assert_eq!(snapshot.hash(), world.hash());
                }
                _ => {
                    world.load(snapshot);
                    prop_assert!(world.snapshot().to_bytes() == *bytes, "a load missed something");
                }
            }
            // A state that was read from bytes has no seals.
            prop_assert_eq!(world.hash(), Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap().hash());
        }
    }
}

#[test]
fn an_edit_to_any_sealed_body_shows_and_rolls_back() {
    let mut world = level(70);
    let before = world.snapshot();
    for body in world.bodies().map(|(id, _)| id).collect::<Vec<_>>() {
        world.retune_body(body, |props| props.tag = 7).unwrap();
        assert_ne!(world.hash(), before.hash());
        (0..4).for_each(|_| world.step());
        world.load(&before);
        assert_eq!((world[body].props().tag, world.hash()), (0, before.hash()));
    }
}
