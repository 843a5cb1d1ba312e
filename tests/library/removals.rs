//! Many commands in one tick, which the engine serves from indexes, do what each does alone by a scan.

use proptest::prelude::*;
use tautline::fuzz::{Dice, play};
use tautline::{
    AnchorDef, AnchoringPoint, AttachmentDef, BodyDef, Error, Fx, HookGroupDef, JointDef, LoopGroupDef,
    Place, RopeDef, Snapshot, Vec3, World, fx, vec3,
};

use crate::shapes::{ball, floor};

const STATIONS: i32 = 24;

/// Balls that rest on the floor, with a joint, an anchor, a tied rope and a hooked one that lies across it.
fn station(world: &mut World, at: Vec3) -> Result<(), Error> {
    let mut add = |x| {
        world.create_body(BodyDef::dynamic().shape(ball(0.2)).position(at + Vec3::new(x, fx!(0.2), Fx::ZERO)))
    };
    let [left, right] = [add(Fx::ZERO)?, add(fx!(0.5))?];
    world.create_joint(JointDef::fixed(left).body_b(right))?;
    let flag = world.create_body(BodyDef::kinematic().position(at + Vec3::Y).name("flag"))?;
    world.create_anchor(AnchorDef::new(left, flag, [Vec3::Y]))?;
    let tied = world
        .create_rope(RopeDef::through([at + vec3!(0.7, 0.02, 0), at + vec3!(1.3, 0.02, 0)]).segments(3))?;
    world.create_attachment(AttachmentDef::group(tied, [Place::Start, Place::End]).target(right))?;
    let across = RopeDef::through([at + vec3!(1, 0.06, -0.2), at + vec3!(1, 0.06, 0.2)]).segments(2);
    let across = world.create_rope(across)?;
    let peg = world.create_body(BodyDef::fixed().position(at + vec3!(1, 0.06, 0.2)))?;
    world.create_loop_group(LoopGroupDef::new([AnchoringPoint::on_body(peg, Vec3::ZERO)]))?;
    world.create_hook_group(HookGroupDef::new([AnchoringPoint::on_rope(across, Place::End)]).hook(true))?;
    Ok(())
}

fn yard() -> World {
    let mut world = World::default();
    world.create_body(floor()).unwrap();
    for index in 0..STATIONS {
        let [x, z] = [index % 5, index / 5].map(|at| Fx::from_int(3 * at - 7));
        station(&mut world, Vec3::new(x, Fx::ZERO, z)).unwrap();
    }
    (0..90).for_each(|_| world.step());
    world
}

fn edit(world: &mut World, seed: u64) {
    let mut dice = Dice::new(seed, 0);
    let mut any = |count: usize| dice.below(count.max(1) as u32) as usize;
    let body = world.bodies().nth(any(world.bodies().count())).map(|(id, _)| id);
    let rope = world.ropes().nth(any(world.ropes().count())).map(|(id, _)| id);
    // A refusal is an outcome like any other.
    _ = match (any(6), body, rope) {
        (0 | 1, Some(body), _) => world.remove_body(body),
        (2, Some(body), _) => world.apply_impulse(body, Vec3::X),
        (3, _, Some(rope)) => world.remove_rope(rope),
        (4, _, Some(rope)) => world.cut(rope, Place::At(fx!(0.15)), "piece").map(drop),
        _ => return drop(play(world, seed)),
    };
}

proptest! {
    #![proptest_config(crate::property::cases(3))]

    #[test]
    fn a_burst_of_edits_does_what_each_does_in_a_fresh_world(seed: u64) {
        let (mut world, mut dice) = (yard(), Dice::new(seed, 0));
        prop_assert!(world.bodies().any(|(_, body)| body.props().shape == Some(ball(0.2)) && body.is_asleep()));
        let (start, mut saved) = (world.snapshot(), Snapshot::default());
        for round in 0..6 {
            if round % 2 == 0 {
                world.load(&start);
            }
            for _ in 0..80 {
                let (mut fresh, seed) = (world.clone(), dice.bits());
                [&mut world, &mut fresh].into_iter().for_each(|world| edit(world, seed));
                world.save(&mut saved);
                prop_assert_eq!([world.hash(), saved.hash()], [fresh.hash(); 2]);
                prop_assert_eq!(world.contacts().count(), fresh.contacts().count());
                let first = world.bodies().find(|(_, body)| body.props().name.as_str() == "flag");
                prop_assert_eq!(world.find_body("flag"), first.map(|(id, _)| id));
            }
            let mut fresh = World::from(Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap());
            [&mut world, &mut fresh].into_iter().for_each(World::step);
            prop_assert_eq!(world.hash(), fresh.hash());
        }
    }
}
