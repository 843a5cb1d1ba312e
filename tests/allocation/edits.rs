//! Rolling back across commands that make, cut and remove objects. The commands themselves allocate.

use std::hint::black_box;

use tautline::{
    ActorDef, AnchoringPoint, AttachmentDef, BodyDef, Error, HookGroupDef, LoopGroupDef, Place, RopeDef,
    RopeEnd, RopeId, Snapshot, Vec3, World, fx, vec3,
};

use super::{ROLLBACK, allocations};

const TICKS: u64 = 24;

fn hang(world: &mut World, top: Vec3, segments: u32) -> Result<RopeId, Error> {
    let end = top + vec3!(1, -3, 0);
    let load = world.create_body(BodyDef::dynamic().position(end).mass(fx!(10)))?;
    let rope = world.create_rope(RopeDef::through([top, end]).segments(segments))?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    Ok(rope)
}

fn first<I, T>(mut objects: impl Iterator<Item = (I, T)>) -> I {
    objects.next().unwrap().0
}

/// Plays a sync test twice to warm it, and counts what step, save, load and hash allocate in a third.
fn allocations_around(edit: impl Fn(&mut World) -> Result<(), Error>) -> Result<u64, Error> {
    let (mut world, mut ring) = (World::default(), <[Snapshot; ROLLBACK + 1]>::default());
    hang(&mut world, Vec3::ZERO, 20)?;
    let (start, slot) = (world.snapshot(), |tick: u64| tick as usize % (ROLLBACK + 1));
    let mut play = || {
        let mut count = allocations(|| world.load(&start)) + allocations(|| world.save(&mut ring[0]));
        for now in 0..TICKS {
            count += allocations(|| world.load(&ring[slot(now.saturating_sub(ROLLBACK as u64))]));
            while world.tick() <= now {
                edit(&mut world)?;
                count += allocations(|| {
                    world.step();
                    world.save(&mut ring[slot(world.tick())]);
                    black_box(world.hash());
                });
            }
        }
        Ok::<_, Error>((count, world.hash()))
    };
    let [cold, _, warm] = [play()?, play()?, play()?];
    assert_eq!(cold.1, warm.1, "reused buffers should change no result");
    Ok(warm.0)
}

#[test]
fn a_rope_that_comes_and_goes() {
    let count = allocations_around(|world| match world.tick() {
        4 => hang(world, Vec3::Z, 30).map(drop),
        12 => world.remove_rope(world.ropes().last().unwrap().0),
        _ => Ok(()),
    });
    assert_eq!(count, Ok(0));
}

#[test]
fn a_short_rope_that_takes_a_long_ones_slot() {
    let count = allocations_around(|world| match world.tick() {
        10 => world.remove_rope(first(world.ropes())).and_then(|()| hang(world, Vec3::Z, 4).map(drop)),
        _ => Ok(()),
    });
    assert_eq!(count, Ok(0));
}

#[test]
fn a_rope_that_is_cut_joined_and_tied() {
    let count = allocations_around(|world| {
        let (rope, last) = (first(world.ropes()), world.ropes().last().unwrap().0);
        match world.tick() {
            4 => world.cut(rope, Place::At(fx!(1)), "tail").map(drop),
            6 => world.join(rope, RopeEnd::End, last, RopeEnd::Start),
            10 => world.tie(rope, Place::At(fx!(2)), rope, Place::At(fx!(1.8)), fx!(50)).map(drop),
            16 => world.untie(world.attachments().last().unwrap().0),
            _ => Ok(()),
        }
    });
    assert_eq!(count, Ok(0));
}

#[test]
fn a_load_that_is_put_somewhere_else() {
    let count = allocations_around(|world| match world.tick() {
        4 => world.set_pose(first(world.bodies()), vec3!(-2, 1, 0)),
        _ => Ok(()),
    });
    assert_eq!(count, Ok(0));
}

#[test]
fn a_rope_that_is_drawn_again_and_cut() {
    let count = allocations_around(|world| match world.tick() {
        4 => world.move_drawn_point(first(world.ropes()), 0, vec3!(0, 0.1, 0)),
        10 => world.cut(first(world.ropes()), Place::At(fx!(1)), "tail").map(drop),
        _ => Ok(()),
    });
    assert_eq!(count, Ok(0));
}

#[test]
fn a_cloth_that_comes_and_goes() {
    let count = allocations_around(|world| match world.tick() {
        4 => world.create_actor(ActorDef::cloth_grid(vec3!(9, 0, 0), [Vec3::X, Vec3::Z], [3, 3])).map(drop),
        12 => world.remove_actor(first(world.actors())),
        _ => Ok(()),
    });
    assert_eq!(count, Ok(0));
}

#[test]
fn groups_that_come_and_go() {
    let count = allocations_around(|world| match world.tick() {
        4 => {
            let load = world.create_body(BodyDef::dynamic().position(vec3!(1, -3.1, 0)))?;
            let hook = AnchoringPoint::on_rope(first(world.ropes()), Place::End).label("eye");
            world.create_hook_group(HookGroupDef::new([hook]).hook(true))?;
            let eye = AnchoringPoint::on_body(load, Vec3::ZERO).label("eye");
            world.create_loop_group(LoopGroupDef::new([eye])).map(drop)
        }
        12 => {
            world.remove_hook_group(first(world.hook_groups()))?;
            world.remove_loop_group(first(world.loop_groups()))
        }
        _ => Ok(()),
    });
    assert_eq!(count, Ok(0));
}
