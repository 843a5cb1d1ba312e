//! Stepping, saving, loading and hashing allocate nothing once their buffers are warm.
//!
//! This is a binary of its own because the counter replaces the global allocator.

mod drawing;
mod edits;
mod replays;

use std::hint::black_box;

use tautline::{
    AttachmentDef, AttachmentId, AttachmentKind, BodyDef, Error, Fx, Place, RopeDef, Shape, Snapshot, Vec3,
    World, fx, vec3, wide,
};

const ROLLBACK: usize = 8;

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

/// A level of fixed bodies with cranes in it, and an attachment that breaks as its load swings down.
fn yard() -> Result<(World, AttachmentId), Error> {
    let mut world = World::default();
    for index in 0..100 {
        world.create_body(
            BodyDef::fixed().position(vec3!(0, -50, 0) + Vec3::X * Fx::from_int(index)).name("post"),
        )?;
    }
    for index in 1..5 {
        crane(&mut world, Vec3::Z * Fx::from_int(10 * index), 6 * index as u32)?;
    }
    let lamp = world.create_body(BodyDef::dynamic().position(vec3!(2, 0, 0)).mass(fx!(100)))?;
    let flex = world.create_rope(RopeDef::through([Vec3::ZERO, vec3!(2, 0, 0)]).name("flex"))?;
    world.create_attachment(AttachmentDef::new(flex, Place::End).target(lamp))?;
    let rose = world
        .create_attachment(AttachmentDef::new(flex, Place::Start).name("rose").break_force(fx!(2_000)))?;
    let flap = world.create_body(BodyDef::dynamic().position(vec3!(1, 0, -10)))?;
    let hinge = tautline::JointDef::hinge(flap, vec3!(0, 0, -10), Vec3::Z);
    world.create_joint(hinge.limits([fx!(-2), fx!(-0.2)]).max_friction(fx!(0.1)))?;
    Ok((world, rose))
}

/// A trolley, a hook block, two slings on a swinging load, and a tail tied to the hoist rope.
fn crane(world: &mut World, top: Vec3, segments: u32) -> Result<(), Error> {
    let (ring, center) = (top + vec3!(0, -4, 0), top + vec3!(0, -7.5, 0));
    let trolley = world.create_body(BodyDef::kinematic().position(top).velocity(vec3!(0.5, 0, 0)))?;
    let block = world.create_body(BodyDef::dynamic().position(ring).mass(fx!(10)))?;
    let load = BodyDef::dynamic().position(center).mass(fx!(10_000)).velocity(Vec3::Z);
    let load = world.create_body(load.shape(Shape::Box { half_extents: vec3!(1, 0.5, 0.5) }))?;
    for (end, target) in
        [(center + vec3!(-1, 0.5, 0), load), (center + vec3!(1, 0.5, 0), load), (top, trolley)]
    {
        let rope = world.create_rope(RopeDef::through([ring, end]).segments(segments))?;
        world.create_attachment(AttachmentDef::new(rope, Place::Start).target(block))?;
        world
            .create_attachment(AttachmentDef::new(rope, Place::End).target(target).compliance(wide!(1e-7)))?;
        if target == trolley {
            let tail = world.create_rope(RopeDef::through([ring, ring + Vec3::X]))?;
            world.create_attachment(
                AttachmentDef::new(tail, Place::Start).target(rope).kind(AttachmentKind::Static),
            )?;
        }
    }
    Ok(())
}

/// Plays ticks as a sync test does: after each one it rolls back, and simulates, saves and hashes again.
fn play(world: &mut World, ring: &mut [Snapshot; ROLLBACK + 1], ticks: usize) {
    let slot = |tick: u64| tick as usize % (ROLLBACK + 1);
    world.save(&mut ring[slot(world.tick())]);
    let start = world.tick();
    for now in start..start + ticks as u64 {
        world.load(&ring[slot(now.saturating_sub(ROLLBACK as u64).max(start))]);
        while world.tick() <= now {
            world.step();
            world.save(&mut ring[slot(world.tick())]);
            black_box((world.hash(), world.events().first().map(|event| event.key())));
        }
    }
}

/// The yard with ropes that touch nothing, so that its first ticks need as much room as any.
fn clear_yard() -> (World, AttachmentId) {
    let (mut world, rose) = yard().unwrap();
    for rope in Vec::from_iter(world.ropes().map(|(id, _)| id)) {
        world.retune_rope(rope, |props| props.collide = false).unwrap();
    }
    (world, rose)
}

#[test]
fn the_counter_counts() {
    let (world, _) = yard().unwrap();
    assert!(allocations(|| drop(black_box(world.snapshot()))) > 0);
}

#[test]
fn each_call_allocates_nothing_once_warm() {
    let ((mut world, rose), mut snapshot) = (clear_yard(), Snapshot::default());
    world.remove_attachment(rose).unwrap();
    (0..2).for_each(|_| world.step());
    world.save(&mut snapshot);
    assert_eq!(allocations(|| (0..200).for_each(|_| world.step())), 0, "step");
    assert_eq!(allocations(|| _ = black_box(world.hash())), 0, "hash");
    assert_eq!(allocations(|| world.load(&snapshot)), 0, "load");
    world.step();
    assert_eq!(allocations(|| world.save(&mut snapshot)), 0, "save");
}

#[test]
fn a_world_that_is_cloned_into_keeps_its_buffers() {
    let (mut world, rose) = clear_yard();
    world.remove_attachment(rose).unwrap();
    let mut copy = world.clone();
    for _ in 0..2 {
        world.step();
        copy.step();
    }
    (0..30).for_each(|_| world.step());
    assert_eq!(allocations(|| copy.clone_from(&world)), 0, "clone_from");
    assert_eq!(allocations(|| copy.step()), 0, "the next step");
    world.step();
    assert_eq!(copy.hash(), world.hash());
}

#[test]
fn a_load_is_towed_without_allocating() -> Result<(), Error> {
    let (mut world, end) = (World::default(), vec3!(0, -2, 0));
    let hand = world.create_body(BodyDef::kinematic())?;
    let load =
        world.create_body(BodyDef::dynamic().position(end).shape(Shape::Sphere { radius: fx!(0.2) }))?;
    let rope = world.create_rope(RopeDef::through([Vec3::ZERO, end]))?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start).target(hand))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    for tick in 1..100 {
        world.set_pose(hand, Vec3::Y * fx!(0.1).times(tick))?;
        assert!(allocations(|| world.step()) == 0 || tick < 10, "at tick {tick}");
    }
    assert!(world[load].position().y > fx!(7.8));
    Ok(())
}

#[test]
fn ropes_grow_calm_beside_a_rod_without_allocating() -> Result<(), Error> {
    let mut world = World::new(tautline::Settings::default().sleep(false))?;
    let (top, end) = (Vec3::ZERO, vec3!(1, -5, 0));
    let load = world.create_body(BodyDef::dynamic().position(end).mass(fx!(10)))?;
    let rope = world.create_rope(RopeDef::through([top, end]).static_start(true))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    let rod = world.create_actor(tautline::ActorDef::rod([vec3!(9, 0, 0), vec3!(9, -1, 0)], 4))?;
    world.create_attachment(AttachmentDef::new(rod, Place::Start))?;
    (0..5).for_each(|_| world.step());
    assert_eq!(allocations(|| (0..150).for_each(|_| world.step())), 0);
    Ok(())
}

#[test]
fn a_rope_takes_a_substep_count_of_its_own_without_allocating() -> Result<(), Error> {
    let mut world = World::new(tautline::Settings::default().sleep(false))?;
    let [rope, _] = [Vec3::ZERO, vec3!(9, 0, 0)].map(|top| {
        let end = top + vec3!(1, -5, 0);
        let load = world.create_body(BodyDef::dynamic().position(end).mass(fx!(10)))?;
        let rope = world.create_rope(RopeDef::through([top, end]).static_start(true))?;
        world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).map(|_| rope)
    });
    let rope = rope?;
    (0..5).for_each(|_| world.step());
    for time in [Some(fx!(0.002)), Some(fx!(0.001)), None] {
        world.retune_rope(rope, |props| props.max_time_step = time)?;
        assert_eq!(allocations(|| (0..80).for_each(|_| world.step())), 0, "with steps of {time:?}");
    }
    Ok(())
}

#[test]
fn pushing_and_retuning_allocate_nothing() {
    let (mut world, rose) = clear_yard();
    let tautline::Target::Body(block) = world.attachments().next().unwrap().1.target() else {
        panic!("no block")
    };
    (0..2).for_each(|_| world.step());
    let count = allocations(|| {
        for tick in 0..30 {
            world.apply_force(block, vec3!(50, 0, 0)).unwrap();
            world.apply_impulse(block, vec3!(0, 0, 1)).unwrap();
            world.retune_attachment(rose, |props| (props.break_force, props.tag) = (None, tick)).unwrap();
            world.step();
        }
    });
    assert_eq!(count, 0);
}

#[test]
fn rolling_back_across_a_break_allocates_nothing_once_warm() {
    let ((mut world, rose), mut ring) = (yard().unwrap(), Default::default());
    world.step();
    let start = world.snapshot();
    play(&mut world, &mut ring, 50);
    assert!(world[rose].is_broken(), "the attachment should have broken");
    let wanted = world.hash();
    let count = allocations(|| {
        world.load(&start);
        assert!(!world[rose].is_broken());
        play(&mut world, &mut ring, 50);
    });
    assert_eq!((count, world.hash()), (0, wanted));
}

#[test]
fn a_rope_that_is_winched_over_an_edge_allocates_nothing_once_warm() -> Result<(), Error> {
    let (mut world, mut ring) = (World::default(), Default::default());
    world.create_body(BodyDef::fixed().shape(Shape::Box { half_extents: vec3!(1, 1, 1) }))?;
    let load = world.create_body(BodyDef::dynamic().position(vec3!(1.02, -2, 0)).mass(fx!(1_000)))?;
    let path = [vec3!(-3, 1.02, 0), vec3!(1.02, 1.02, 0), vec3!(1.02, -2, 0)];
    let rope = world.create_rope(RopeDef::through(path).static_start(true))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    world.winch(rope, tautline::RopeEnd::Start, fx!(-2))?;
    world.step();
    let start = world.snapshot();
    let mut haul = |world: &mut World| {
        world.load(&start);
        play(world, &mut ring, 30);
        assert!(world[rope].segments() < 19 && world.rope_contacts().count() > 0);
    };
    haul(&mut world);
    assert_eq!(allocations(|| haul(&mut world)), 0);
    Ok(())
}

#[test]
fn a_hitch_that_locks_and_thaws_allocates_nothing_once_warm() -> Result<(), Error> {
    let scene = tautline::scene::Scene::parse(include_str!("../../replays/hitches.toml")).unwrap();
    let (mut world, mut ring) = (scene.world(), Default::default());
    let [bar, load] = ["rough-bar", "held"].map(|name| world.find_body(name).unwrap());
    world.remove_rope(world.find_rope("greased-line").unwrap())?;
    // With less friction its turns press on each other, which makes it a knot.
    let rope = world.find_rope("rough-line").unwrap();
    world.retune_body(bar, |props| props.friction = fx!(0.5))?;
    world.retune_rope(rope, |props| props.friction = fx!(0.5))?;
    world.retune_body(load, |props| props.linear_damping = fx!(8))?;
    world.retune(|settings| settings.sleep = false)?;
    let start = world.snapshot();
    let mut jerk = |world: &mut World| {
        world.load(&start);
        play(world, &mut ring, 150);
        let middle = |world: &World| world[rope].position_at(Place::At(fx!(2))).unwrap();
        let before = middle(world);
        play(world, &mut ring, 5);
        assert!(middle(world).distance(before) < fx!(1e-8), "it is not locked");
        world.set_velocity(load, -Vec3::Y).unwrap();
        play(world, &mut ring, 5);
    };
    jerk(&mut world);
    assert_eq!(allocations(|| jerk(&mut world)), 0);
    Ok(())
}

/// Only this thread's share is counted. The others run the same code.
#[test]
fn ropes_that_fall_on_a_floor_in_turn_allocate_nothing_once_warm_on_any_threads() -> Result<(), Error> {
    for threads in [1, 2] {
        let (mut world, mut ring) = (World::default(), Default::default());
        world.set_threads(threads).unwrap();
        world.create_body(BodyDef::fixed().shape(Shape::Box { half_extents: vec3!(20, 1, 20) }))?;
        for index in (0..4).map(Fx::from_int) {
            let low = vec3!(0, 1.03, 0) + vec3!(0, 0.02, 2) * index;
            world.create_rope(RopeDef::through([low, low + vec3!(1, 0.3, 0)]).segments(12))?;
        }
        let start = world.snapshot();
        let mut fall = |world: &mut World| {
            world.load(&start);
            play(world, &mut ring, 12);
        };
        (0..3).for_each(|_| fall(&mut world));
        assert_eq!(allocations(|| fall(&mut world)), 0, "on {threads} threads");
        let mut is_shared = false;
        world.step_in_phases(|phase| is_shared |= phase == "threads");
        assert_eq!(is_shared, threads > 1);
    }
    Ok(())
}

#[test]
fn rods_cloth_and_soft_bodies_that_touch_allocate_nothing_once_warm() -> Result<(), Error> {
    use tautline::ActorDef;
    let (mut world, mut ring) = (World::default(), Default::default());
    world.create_body(
        BodyDef::fixed().position(vec3!(0, -1.1, 0)).shape(Shape::Box { half_extents: vec3!(5, 1, 5) }),
    )?;
    for def in [
        ActorDef::rod([Vec3::ZERO, Vec3::X], 4),
        ActorDef::cloth_grid(Vec3::ZERO, [Vec3::X, Vec3::Z], [3, 3]),
        ActorDef::soft_box(vec3!(0, 0.5, 0), vec3!(0.5, 0.5, 0.5), [2; 3]).mass(fx!(100)),
    ] {
        let actor = world.create_actor(def)?;
        let load = world.create_body(BodyDef::dynamic().position(world[actor].particles()[0]))?;
        world.create_attachment(AttachmentDef::new(actor, Place::Start).target(load))?;
    }
    world.step();
    let start = world.snapshot();
    let mut fall = |world: &mut World| {
        world.load(&start);
        play(world, &mut ring, 14);
        assert!(world.actor_contacts().count() > 3);
    };
    fall(&mut world);
    assert_eq!(allocations(|| fall(&mut world)), 0);
    Ok(())
}

#[test]
fn a_pile_that_settles_sleeps_and_wakes_allocates_nothing_once_warm() -> Result<(), Error> {
    let (mut world, mut ring) = (World::default(), Default::default());
    world.create_body(BodyDef::fixed().shape(Shape::height_field(9, &[Fx::ZERO; 81], [Fx::ONE; 2])?))?;
    world.create_body(BodyDef::fixed().shape(Shape::Sphere { radius: fx!(1.2) }).sensor(true))?;
    let slab = Shape::Box { half_extents: vec3!(0.6, 0.2, 0.6) };
    let drum = Shape::Cylinder { radius: fx!(0.5), half_height: fx!(0.2) };
    let cap =
        Shape::hull(&[vec3!(-0.3, -0.2, -0.3), vec3!(0.3, -0.2, -0.3), vec3!(0, -0.2, 0.3), Vec3::ZERO])?;
    let mut pile = Vec::new();
    for (shape, level) in
        [Shape::compound(&[(Vec3::ZERO.into(), slab.clone())])?, slab, drum, cap].into_iter().zip(0..)
    {
        let position = vec3!(0, 0.3, 0) + vec3!(0.02, 0.45, 0) * Fx::from_int(level);
        pile.push(world.create_body(BodyDef::dynamic().name("piece").shape(shape).position(position))?);
    }
    let start = world.snapshot();
    let mut settle_twice = |world: &mut World| {
        world.load(&start);
        for _ in 0..2 {
            world.apply_impulse(pile[0], Vec3::Y).unwrap();
            play(world, &mut ring, 100);
            assert!(pile.iter().all(|&piece| world[piece].is_asleep()), "the pile should be asleep");
        }
    };
    settle_twice(&mut world);
    let wanted = world.hash();
    assert_eq!((allocations(|| settle_twice(&mut world)), world.hash()), (0, wanted));
    Ok(())
}

#[test]
fn a_stack_that_is_first_thrown_when_warm_allocates_nothing() -> Result<(), Error> {
    let mut world = World::new(tautline::Settings::default().sleep(false))?;
    let block = |size| Shape::Box { half_extents: Vec3::splat(size) };
    world.create_body(
        BodyDef::fixed().shape(block(fx!(100))).position(vec3!(0, -100, 0)).friction(Fx::ZERO),
    )?;
    let place = |level| vec3!(0, 0.5, 0) + Vec3::Y * Fx::from_int(level);
    let stack = [0, 1, 2]
        .map(|level| world.create_body(BodyDef::dynamic().shape(block(fx!(0.5))).position(place(level))));
    (0..30).for_each(|_| world.step());
    stack.into_iter().try_for_each(|body| world.set_velocity(body?, vec3!(20, 0, 0)))?;
    assert_eq!(allocations(|| (0..10).for_each(|_| world.step())), 0);
    Ok(())
}

#[test]
fn a_boat_moored_in_wind_and_water_allocates_nothing_once_warm() -> Result<(), Error> {
    use tautline::{AreaDef, Medium};

    let (mut world, mut ring) = (World::default(), Default::default());
    world.create_area(AreaDef::new(Medium::WATER, vec3!(20, 5, 20)).position(vec3!(0, -5, 0)))?;
    world.create_area(AreaDef::new(Medium::Wind { velocity: Vec3::Z }, vec3!(9, 9, 9)))?;
    let float = Shape::Capsule { radius: fx!(0.3), half_height: fx!(0.2) };
    let shape = Shape::compound(&[(Vec3::X.into(), float.clone()), ((-Vec3::X).into(), float)])?;
    world.create_body(BodyDef::dynamic().shape(shape).mass(fx!(200)))?;
    let line = RopeDef::through([vec3!(5, 1, 0), vec3!(1.4, 0, 0)]).static_start(true).bind_radius(fx!(0.2));
    world.create_rope(line.air_resistance(Fx::ONE).wind_variation(Fx::ONE).sound(3, Fx::ZERO))?;
    let start = world.snapshot();
    let mut drift = |world: &mut World| {
        world.load(&start);
        play(world, &mut ring, 20);
    };
    (0..2).for_each(|_| drift(&mut world));
    assert_eq!(allocations(|| drift(&mut world)), 0);
    Ok(())
}

#[test]
fn hooking_breaking_and_letting_go_allocate_nothing_once_warm() -> Result<(), Error> {
    use tautline::{AnchoringPoint, Breakage, HookGroupDef, LoopGroupDef};

    let (mut world, mut ring) = (World::default(), Default::default());
    let load = world.create_body(BodyDef::dynamic().mass(fx!(100)))?;
    let block = world.create_body(BodyDef::kinematic().position(vec3!(-1, 0.2, 0)))?;
    let leg = world.create_rope(RopeDef::through([vec3!(1, 2, 0), vec3!(1, 0.1, 0)]))?;
    world.create_attachment(AttachmentDef::new(leg, Place::Start))?;
    let hooks =
        [AnchoringPoint::on_rope(leg, Place::End).label("eye"), AnchoringPoint::on_body(block, Vec3::ZERO)];
    let breakage = Breakage::new(fx!(100), 5);
    let hooks =
        world.create_hook_group(HookGroupDef::new(hooks).hook(true).breakage(breakage).name("hooks"))?;
    world.create_loop_group(LoopGroupDef::new(
        [Vec3::X, -Vec3::X].map(|lug| AnchoringPoint::on_body(load, lug)),
    ))?;
    let start = world.snapshot();
    let mut drop_it = |world: &mut World| {
        world.load(&start);
        play(world, &mut ring, 90);
        assert!(world[hooks].pairs().iter().all(|pair| pair.is_broken()) && world[hooks].target().is_none());
    };
    drop_it(&mut world);
    assert_eq!(allocations(|| drop_it(&mut world)), 0);
    Ok(())
}
