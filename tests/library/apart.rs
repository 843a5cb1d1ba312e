//! Scenes that are far apart do not affect each other. Each island has its own substep count, and a substep is solved
//! again only for the ropes that need it.

use tautline::{
    ActorDef, AnchorDef, AttachmentDef, BodyDef, BodyId, BodyKind, Error, Fx, JointDef, Place, RopeDef,
    Settings, Shape, Vec3, World, fx, vec3,
};

type Build = fn(&mut World, Vec3) -> Result<(), Error>;

const SCENES: [Build; 6] = [wrap, heap, crate_under_rope, boom, swing, pole];
const SPACING: Fx = fx!(20);

fn block(half_extents: Vec3) -> Shape {
    Shape::Box { half_extents }
}

fn hang(world: &mut World, top: Vec3, load: BodyDef, end: Vec3) -> Result<(), Error> {
    let load = world.create_body(load.position(end))?;
    let rope = world.create_rope(RopeDef::through([top, end]).segments(12).static_start(true))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).map(drop)
}

fn drop_rope(world: &mut World, middle: Vec3, half: Vec3) -> Result<(), Error> {
    world.create_rope(RopeDef::through([middle - half, middle + half]).segments(12)).map(drop)
}

fn swing(world: &mut World, at: Vec3) -> Result<(), Error> {
    hang(world, at + vec3!(0, 5, 0), BodyDef::dynamic().mass(fx!(10)), at + vec3!(2, 4.5, 0))
}

fn wrap(world: &mut World, at: Vec3) -> Result<(), Error> {
    world.create_body(BodyDef::fixed().position(at + vec3!(0.6, 4.4, 0)).shape(block(vec3!(0.1, 0.1, 1))))?;
    swing(world, at)
}

fn heap(world: &mut World, at: Vec3) -> Result<(), Error> {
    drop_rope(world, at + vec3!(0, 0.6, 0), vec3!(1, 0.5, 0))?;
    drop_rope(world, at + vec3!(0, 1.2, 0), vec3!(0.2, 0.5, 1))
}

/// The rope reaches the lower crate only through a contact.
fn crate_under_rope(world: &mut World, at: Vec3) -> Result<(), Error> {
    for height in [vec3!(0, 0.25, 0), vec3!(0.1, 0.75, 0)] {
        world.create_body(BodyDef::dynamic().position(at + height).shape(block(Vec3::splat(fx!(0.25)))))?;
    }
    hang(world, at + vec3!(-1, 1.1, 0), BodyDef::dynamic().mass(fx!(5)), at + vec3!(1, 1.3, 0))
}

fn boom(world: &mut World, at: Vec3) -> Result<(), Error> {
    let beam =
        BodyDef::dynamic().mass(fx!(20)).position(at + vec3!(1, 3, 0)).shape(block(vec3!(1, 0.1, 0.1)));
    let beam = world.create_body(beam)?;
    world.create_joint(JointDef::hinge(beam, at + vec3!(0, 3, 0), Vec3::Z).limits([fx!(-0.2), fx!(0.2)]))?;
    drop_rope(world, at + vec3!(1, 3.5, 0), vec3!(0, 0.1, 1))
}

fn pole(world: &mut World, at: Vec3) -> Result<(), Error> {
    world.create_actor(ActorDef::rod([at + vec3!(0, 0.3, 0), at + vec3!(1, 0.8, 0)], 4)).map(drop)
}

pub fn world_of(scenes: impl Iterator<Item = usize>) -> Result<World, Error> {
    let mut world = World::default();
    world.create_body(BodyDef::fixed().position(-Vec3::Y).shape(block(vec3!(500, 1, 500))))?;
    for index in scenes {
        SCENES[index % SCENES.len()](&mut world, Vec3::Z * SPACING * Fx::from_int(index as i32))?;
    }
    Ok(world)
}

/// What can be read of each kind of object, in the order in which they were made.
fn readings(world: &World) -> [Vec<Vec3>; 7] {
    let moving = || world.bodies().filter(|(_, body)| body.props().kind == BodyKind::Dynamic);
    [
        moving().flat_map(|(_, body)| [body.position(), body.velocity(), body.angular_velocity()]).collect(),
        world.ropes().flat_map(|(_, rope)| rope.particles().iter().copied()).collect(),
        world.ropes().flat_map(|(_, rope)| rope.tension().map(Vec3::splat)).collect(),
        world.actors().flat_map(|(_, actor)| actor.particles().iter().copied()).collect(),
        world.attachments().map(|(_, held)| held.force_vector()).collect(),
        world.joints().flat_map(|(_, joint)| [joint.force_vector(), joint.torque_vector()]).collect(),
        world.contacts().map(|contact| Vec3::splat(contact.force())).collect(),
    ]
}

#[test]
fn scenes_that_share_only_the_ground_have_the_bits_that_they_have_alone() -> Result<(), Error> {
    let mut together = world_of(0..SCENES.len())?;
    let mut alone =
        (0..SCENES.len()).map(|index| world_of(index..index + 1)).collect::<Result<Vec<_>, _>>()?;
    let mut has_touched = [false; 4];
    for tick in 0..60 {
        together.step();
        alone.iter_mut().for_each(World::step);
        for (kind, found) in readings(&together).into_iter().enumerate() {
            let wanted = Vec::from_iter(alone.iter().flat_map(|world| readings(world)[kind].clone()));
            assert_eq!(found, wanted, "readings of kind {kind} at tick {tick}");
        }
        for (has_touched, world) in has_touched.iter_mut().zip(&alone) {
            *has_touched |= world.rope_contacts().count() > 0;
        }
    }
    assert_eq!(has_touched, [true; 4], "ropes have run into things");
    Ok(())
}

/// Adds an island that takes more substeps than the base count, far along a deck.
type Disturb = fn(&mut World, BodyId) -> Result<(), Error>;

const FAR: Vec3 = vec3!(0, 0, 40);
const DISTURBANCES: [Disturb; 4] = [shot_rope, fine_rope, fine_rope_on_deck, shot_rope_on_deck];

fn shoot(world: &mut World, at: Vec3) -> Result<(), Error> {
    let bullet = BodyDef::dynamic().shape(Shape::Sphere { radius: fx!(0.05) }).mass(fx!(0.01));
    world.create_body(bullet.position(at - vec3!(9, 0, 0)).velocity(vec3!(100, 0, 0))).map(drop)
}

fn shot_rope(world: &mut World, _: BodyId) -> Result<(), Error> {
    hang(world, FAR + vec3!(0, 9, 0), BodyDef::dynamic(), FAR + vec3!(0, 6, 0))?;
    shoot(world, FAR + vec3!(0, 7.5, 0))
}

fn fine_rope(world: &mut World, _: BodyId) -> Result<(), Error> {
    let rope = RopeDef::through([FAR + vec3!(0, 9, 0), FAR + vec3!(2, 9, 0)]).segments(6).static_start(true);
    world.create_rope(rope.max_time_step(fx!(0.001))).map(drop)
}

/// A crate that stands on the deck and is tethered to it.
fn tether(world: &mut World, deck: BodyId, time_step: Option<Fx>) -> Result<(), Error> {
    let load = BodyDef::dynamic().position(FAR + vec3!(0, 0.25, 0)).shape(block(Vec3::splat(fx!(0.25))));
    let load = world.create_body(load)?;
    let rope =
        world.create_rope(RopeDef::through([FAR + vec3!(0, 3, 0), FAR + vec3!(0, 0.5, 0)]).segments(6))?;
    world.retune_rope(rope, |props| props.max_time_step = time_step)?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start).target(deck))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).map(drop)
}

fn fine_rope_on_deck(world: &mut World, deck: BodyId) -> Result<(), Error> {
    tether(world, deck, Some(fx!(0.001)))
}

fn shot_rope_on_deck(world: &mut World, deck: BodyId) -> Result<(), Error> {
    tether(world, deck, None)?;
    shoot(world, FAR + vec3!(0, 2, 0))
}

fn add_deck(world: &mut World) -> Result<BodyId, Error> {
    let deck = BodyDef::kinematic().position(-Vec3::Y).shape(block(vec3!(4, 1, 50)));
    world.create_body(deck.velocity(vec3!(0.7, 0.1, 0)).angular_velocity(vec3!(0, 0, 0.02)))
}

/// A swinging rope, a pendulum on a body that a moving deck carries, and a box that slides on the deck.
fn deck_world(tick_rate: u32) -> Result<(World, BodyId), Error> {
    let mut world = World::new(Settings::default().tick_rate(tick_rate))?;
    let deck = add_deck(&mut world)?;
    hang(&mut world, vec3!(0, 9, -20), BodyDef::dynamic().mass(fx!(10)), vec3!(1, 5, -20))?;
    let mast = world.create_body(BodyDef::kinematic().position(vec3!(0, 3, -9)))?;
    world.create_anchor(AnchorDef::new(deck, mast, [vec3!(0, 4, -9), vec3!(1, 4, -9), vec3!(0, 4, -8)]))?;
    let bob = world.create_body(BodyDef::dynamic().position(vec3!(1, 3, -9)))?;
    world.create_joint(JointDef::hinge(bob, vec3!(0, 3, -9), Vec3::Z).body_b(mast))?;
    let slider = BodyDef::dynamic().position(vec3!(0, 0.25, 0)).shape(block(Vec3::splat(fx!(0.25))));
    world.create_body(slider.velocity(vec3!(0, 0, 4)))?;
    Ok((world, deck))
}

/// Whether all that is in the first world has the same bits in the second.
fn is_unchanged_in(quiet: &World, busy: &World) -> bool {
    readings(quiet).iter().zip(readings(busy)).all(|(wanted, found)| found.starts_with(wanted))
        && quiet.bodies().all(|(id, body)| body.pose() == busy[id].pose())
}

#[test]
fn an_island_that_needs_short_substeps_changes_no_bit_of_the_others() -> Result<(), Error> {
    for (tick_rate, threads) in [(60, 1), (60, 2), (20, 1)] {
        for (case, disturb) in DISTURBANCES.into_iter().enumerate() {
            let [(mut quiet, deck), (mut busy, _)] = [deck_world(tick_rate)?, deck_world(tick_rate)?];
            busy.set_threads(threads).unwrap();
            disturb(&mut busy, deck)?;
            // Long enough for the swing to grow calm.
            for tick in 0..tick_rate * 3 / 2 {
                quiet.step();
                busy.step();
                assert!(is_unchanged_in(&quiet, &busy), "case {case} at tick {tick} of {tick_rate} Hz");
            }
        }
    }
    Ok(())
}

#[test]
fn rolling_back_across_a_change_of_substep_count_gives_the_same_bits() -> Result<(), Error> {
    for (case, disturb) in DISTURBANCES.into_iter().enumerate() {
        let [(mut quiet, deck), (mut busy, _)] = [deck_world(60)?, deck_world(60)?];
        disturb(&mut busy, deck)?;
        for _ in 0..8 {
            let start = busy.snapshot();
            let play = |world: &mut World| {
                (0..4).for_each(|_| world.step());
                world.hash()
            };
            let wanted = play(&mut busy);
            for world in [&mut busy, &mut World::default()] {
                world.load(&start);
                assert_eq!(play(world), wanted, "case {case} from tick {}", start.tick());
            }
            play(&mut quiet);
            assert!(is_unchanged_in(&quiet, &busy), "case {case} from tick {}", start.tick());
        }
    }
    Ok(())
}

/// The deck takes the base count. What it carries must feel it as in a world where all take the island's count.
#[test]
fn a_kinematic_body_moves_at_the_count_of_each_island_that_it_drives() -> Result<(), Error> {
    let mut places = Vec::new();
    for settings in [Settings::default(), Settings::default().substeps(17)] {
        let mut world = World::new(settings)?;
        let deck = add_deck(&mut world)?;
        fine_rope_on_deck(&mut world, deck)?;
        (0..60).for_each(|_| world.step());
        places.push(Vec::from_iter(world.bodies().map(|(_, body)| body.position())));
    }
    assert!(places[0][1].x > fx!(0.2), "the crate is carried along: {places:?}");
    assert!(places[0].iter().zip(&places[1]).all(|(a, &b)| a.distance(b) < fx!(0.001)), "{places:?}");
    Ok(())
}
