//! A substep is solved again only for the ropes that need it, so scenes that are far apart do not affect each other.

use tautline::{
    ActorDef, AttachmentDef, BodyDef, BodyKind, Error, Fx, JointDef, Place, RopeDef, Shape, Vec3, World, fx,
    vec3,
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
    let mut has_bent = [false; 4];
    for tick in 0..60 {
        together.step();
        alone.iter_mut().for_each(World::step);
        for (kind, found) in readings(&together).into_iter().enumerate() {
            let wanted = Vec::from_iter(alone.iter().flat_map(|world| readings(world)[kind].clone()));
            assert_eq!(found, wanted, "readings of kind {kind} at tick {tick}");
        }
        for (has_bent, world) in has_bent.iter_mut().zip(&alone) {
            *has_bent |=
                world.ropes().any(|(_, rope)| rope.vertices().any(|vertex| vertex.particle.is_none()));
        }
    }
    assert_eq!(has_bent, [true; 4], "ropes have run into things");
    Ok(())
}
