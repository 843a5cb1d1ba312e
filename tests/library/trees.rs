//! Queries and contacts find the same bodies and ropes, however the world came by its state.

use glam::DVec3;
use proptest::prelude::*;
use tautline::fuzz::Dice;
use tautline::{
    BodyDef, BodyId, Filter, Fx, Hit, Place, Pose, RopeDef, RopeHit, Snapshot, Vec3, World, fx, vec3,
};

use crate::shapes::{SOLIDS, ball, floor, solid};

fn place(dice: &mut Dice) -> Vec3 {
    [dice.below(24), 1 + dice.below(6), dice.below(24)].map(|half| Fx::from_ratio(half.into(), 2)).into()
}

fn change(world: &mut World, dice: &mut Dice) {
    let ids: Vec<BodyId> = world.bodies().map(|(id, _)| id).skip(1).collect();
    let (id, to) = (dice.pick(&ids), place(dice));
    match dice.below(6) {
        0 => world.remove_body(id).unwrap(),
        1 => world.set_pose(id, Pose::from(to)).unwrap(),
        2 => _ = world.set_velocity(id, to - vec3!(6, 0, 6)),
        3 => world.retune_body(id, |props| props.collide = !props.collide).unwrap(),
        _ => add(world, dice),
    }
}

fn add(world: &mut World, dice: &mut Dice) {
    let def = if dice.percent(75) { BodyDef::fixed() } else { BodyDef::dynamic() };
    world.create_body(def.shape(solid(dice.pick(&SOLIDS))).position(place(dice))).unwrap();
}

fn answers(world: &World, point: Vec3, direction: Vec3) -> [Vec<Hit>; 6] {
    let (any, probe, far) = (Filter::default(), ball(0.8), fx!(30));
    [
        Vec::from_iter(world.nearest_body(point, far, any).unwrap()),
        Vec::from_iter(world.cast_ray(point, direction, far, any).unwrap()),
        world.cast_ray_all(point, direction, far, any).unwrap(),
        Vec::from_iter(world.cast_shape(&probe, point, direction, far, any).unwrap()),
        world.bodies_at(point, any).unwrap(),
        world.bodies_overlapping(&probe, point, any).unwrap(),
    ]
}

fn change_ropes(world: &mut World, dice: &mut Dice) {
    let (ids, to) = (Vec::from_iter(world.ropes().map(|(id, _)| id)), place(dice).map(|part| part.times(4)));
    match if ids.len() < 12 { 0 } else { dice.below(5) } {
        0 => {
            let def = RopeDef::through([to, to + place(dice)]).segments(4).collide(false);
            world.create_rope(def.velocity(place(dice) - vec3!(6, 0, 6))).unwrap();
        }
        1 => world.remove_rope(dice.pick(&ids)).unwrap(),
        2 => world.set_particle_position(dice.pick(&ids), Place::End, to).unwrap(),
        3 => world.retune_rope(dice.pick(&ids), |props| props.radius = fx!(0.9)).unwrap(),
        _ => _ = world.cut(dice.pick(&ids), Place::At(fx!(0.2)), ""),
    }
}

/// The least gap from a point to a rope's surface.
fn gap(rope: &tautline::Rope, point: Vec3) -> f64 {
    let (line, point) = (Vec::from_iter(rope.points().map(DVec3::from)), DVec3::from(point));
    let to_edge = |edge: &[DVec3]| {
        let (along, offset) = (edge[1] - edge[0], point - edge[0]);
        (offset - along * (offset.dot(along) / along.length_squared().max(1e-18)).clamp(0.0, 1.0)).length()
    };
    line.windows(2).map(to_edge).fold(f64::MAX, f64::min) - rope.props().radius.to_f64()
}

proptest! {
    #![proptest_config(crate::property::cases(4))]

    #[test]
    fn after_commands_steps_and_rollbacks_a_query_finds_each_rope_where_it_is(seed: u64) {
        let (mut world, mut dice) = (World::default(), Dice::new(seed, 0));
        (0..12).for_each(|_| change_ropes(&mut world, &mut dice));
        let mut saved = world.snapshot();
        for _ in 0..150 {
            match dice.below(10) {
                0 => world.save(&mut saved),
                1 => world.load(&saved),
                2 => world = world.clone(),
                3..6 => change_ropes(&mut world, &mut dice),
                _ => (0..5).for_each(|_| world.step()),
            }
            let (point, any) = (place(&mut dice).map(|part| part.times(4)), Filter::default());
            let nearest = world.nearest_rope(point, Fx::MAX, any).unwrap().unwrap();
            let least = world.ropes().map(|(_, rope)| gap(rope, point)).fold(f64::MAX, f64::min);
            prop_assert!((nearest.distance.to_f64() - least).abs() < 1e-4);
            for (id, rope) in world.ropes() {
                let on_it = world.ropes_at(rope.particles()[1], any).unwrap();
                prop_assert!(on_it.iter().any(|hit: &RopeHit| hit.rope == id));
            }
        }
    }

    #[test]
    fn after_commands_steps_and_rollbacks_a_query_finds_what_asking_each_body_does(seed: u64) {
        let (mut world, mut dice) = (World::default(), Dice::new(seed, 0));
        world.create_body(floor()).unwrap();
        (0..70).for_each(|_| add(&mut world, &mut dice));
        let mut saved = world.snapshot();
        for _ in 0..150 {
            match dice.below(10) {
                0 => world.save(&mut saved),
                1 => world.load(&saved),
                2 => world = world.clone(),
                3 | 4 => change(&mut world, &mut dice),
                _ => {
                    let mut fresh = World::from(world.snapshot());
                    [&mut world, &mut fresh].into_iter().for_each(World::step);
                    prop_assert_eq!(world.hash(), fresh.hash());
                }
            }
            let (point, direction) = (place(&mut dice), place(&mut dice) - vec3!(6, 3.1, 6));
            let found = answers(&world, point, direction);
            let fresh = World::from(Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
            prop_assert_eq!(&found, &answers(&fresh, point, direction));

            let colliding = world.bodies().filter(|(_, body)| body.props().collide);
            let mut each = Vec::from_iter(colliding.map(|(id, _)| world.nearest_point(id, point).unwrap()));
            each.sort_by_key(|hit| (hit.distance, hit.body));
            prop_assert_eq!(&found[0], &each[..1]);
            prop_assert_eq!(&found[4], &each[..each.partition_point(|hit| hit.distance <= Fx::ZERO)]);
            prop_assert_eq!(found[1].first(), found[2].first());
        }
    }
}

#[test]
fn a_body_lands_on_a_ledge_that_was_moved_under_it_long_after_the_level_came_to_rest() {
    let mut world = World::default();
    let block = |x: i32| BodyDef::fixed().shape(ball(1.0)).position(Vec3::X * Fx::from_int(10 * x));
    let level = Vec::from_iter((1..200).map(|x| world.create_body(block(x)).unwrap()));
    (0..5).for_each(|_| world.step());
    let before = world.snapshot();
    for is_moved in [true, false, true] {
        world.load(&before);
        if is_moved {
            world.set_pose(level[150], Pose::IDENTITY).unwrap();
        }
        (0..5).for_each(|_| world.step());
        let load = world.create_body(BodyDef::dynamic().shape(ball(0.5)).position(vec3!(0, 2, 0))).unwrap();
        (0..60).for_each(|_| world.step());
        assert_eq!((world[load].position().y - fx!(1.5)).abs() < fx!(0.01), is_moved);
    }
}
