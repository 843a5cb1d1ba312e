//! The hash sees the smallest change to anything.

use std::collections::HashMap;

use tautline::{
    AttachmentDef, AttachmentKind, BodyDef, BodyKind, Error, Fx, JointDef, JointFrame, JointKind, Motor,
    Place, Pose, Quat, RopeDef, Shape, Target, Vec3, Wide, World, fx, vec3, wide,
};

const TINY: Fx = Fx::EPSILON;
const NUDGE: Vec3 = Vec3::new(Fx::ZERO, Fx::ZERO, TINY);

type Change<'a> = &'a dyn Fn(&mut World) -> Result<(), Error>;

/// Each change, made alone to a copy of the world, must give a hash of its own.
#[track_caller]
fn all_differ(world: &World, changes: &[Change]) {
    let mut seen = HashMap::from([(world.hash(), None)]);
    for (index, change) in changes.iter().enumerate() {
        let [first, second] = [(); 2].map(|()| {
            let mut copy = world.clone();
            change(&mut copy).unwrap();
            copy.hash()
        });
        assert_eq!(first, second, "change {index} gives two hashes");
        assert_eq!(seen.insert(first, Some(index)), None, "change {index} gives a hash that was seen");
    }
}

fn rope() -> RopeDef {
    RopeDef::through([Vec3::ZERO, vec3!(2, 0, 0)]).segments(4)
}

#[test]
fn it_sees_the_settings_and_the_tick() {
    all_differ(
        &World::default(),
        &[
            &|world| world.retune(|settings| settings.gravity += NUDGE),
            &|world| world.retune(|settings| settings.tick_rate += 1),
            &|world| world.retune(|settings| settings.substeps = Some(4)),
            &|world| world.retune(|settings| settings.sleep = false),
            &|world| world.retune(|settings| settings.wind += NUDGE),
            &|world| {
                world.step();
                Ok(())
            },
        ],
    );
}

#[test]
fn it_sees_all_of_a_body() {
    let mut world = World::default();
    let [body, hand] = [BodyDef::dynamic(), BodyDef::kinematic()].map(|def| world.create_body(def).unwrap());
    let shaped = |world: &mut World, shape| world.retune_body(body, |props| props.shape = Some(shape));
    let ground = |world: &mut World, shape| world.retune_body(hand, |props| props.shape = Some(shape));
    let hull = |tip| Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, tip]);
    all_differ(
        &world,
        &[
            &|world| world.retune_body(body, |props| props.name = "a".into()),
            &|world| world.retune_body(body, |props| props.tag = 1 << 63),
            &|world| world.retune_body(body, |props| props.kind = BodyKind::Kinematic),
            &|world| world.retune_body(body, |props| props.kind = BodyKind::Fixed),
            &|world| world.retune_body(body, |props| props.mass += TINY),
            &|world| world.retune_body(body, |props| props.inertia = Some([Wide::ONE; 3])),
            &|world| {
                world.retune_body(body, |props| props.inertia = Some([Wide::ONE + Wide::from_bits(1); 3]))
            },
            &|world| world.retune_body(body, |props| props.linear_damping += TINY),
            &|world| world.retune_body(body, |props| props.angular_damping += TINY),
            &|world| world.retune_body(body, |props| props.gravity_scale += TINY),
            &|world| world.retune_body(body, |props| props.lock_translation[2] = true),
            &|world| world.retune_body(body, |props| props.lock_rotation[2] = true),
            &|world| shaped(world, Shape::Sphere { radius: fx!(0.5) }),
            &|world| shaped(world, Shape::Sphere { radius: fx!(0.5) + TINY }),
            &|world| shaped(world, Shape::Box { half_extents: vec3!(1, 1, 1) }),
            &|world| shaped(world, Shape::Capsule { radius: fx!(1), half_height: fx!(1) }),
            &|world| shaped(world, Shape::Cylinder { radius: fx!(1), half_height: fx!(1) }),
            &|world| shaped(world, hull(Vec3::Z)?),
            &|world| shaped(world, hull(Vec3::Z + NUDGE)?),
            &|world| shaped(world, Shape::compound(&[(Pose::IDENTITY, hull(Vec3::Z)?)])?),
            &|world| shaped(world, Shape::compound(&[(NUDGE.into(), hull(Vec3::Z)?)])?),
            &|world| ground(world, Shape::mesh(&[Vec3::ZERO, Vec3::X, Vec3::Z], &[[0, 1, 2]])?),
            &|world| ground(world, Shape::mesh(&[NUDGE, Vec3::X, Vec3::Z], &[[0, 1, 2]])?),
            &|world| ground(world, Shape::height_field(2, &[Fx::ZERO; 4], [Fx::ONE; 2])?),
            &|world| ground(world, Shape::height_field(2, &[TINY; 4], [Fx::ONE; 2])?),
            &|world| world.retune_body(body, |props| props.friction += TINY),
            &|world| world.retune_body(body, |props| props.restitution += TINY),
            &|world| world.retune_body(body, |props| props.collide = false),
            &|world| world.retune_body(body, |props| props.sensor = true),
            &|world| world.retune_body(body, |props| props.categories |= 1 << 31),
            &|world| world.retune_body(body, |props| props.mask >>= 1),
            &|world| world.set_pose(body, NUDGE),
            &|world| world.set_pose(body, Pose::new(Vec3::ZERO, Quat { x: TINY, ..Quat::IDENTITY })),
            &|world| world.set_velocity(body, NUDGE),
            &|world| world.set_angular_velocity(body, NUDGE),
            &|world| world.apply_force(body, NUDGE),
            &|world| world.apply_torque(body, NUDGE),
            &|world| world.move_to(hand, Vec3::ZERO),
            &|world| world.move_to(hand, NUDGE),
            &|world| world.set_velocity(hand, NUDGE * fx!(60)),
        ],
    );
}

#[test]
fn it_sees_all_of_a_rope() {
    let mut world = World::default();
    let id = world.create_rope(rope()).unwrap();
    let add = |world: &mut World, def| world.create_rope(def).map(drop);
    all_differ(
        &world,
        &[
            &|world| world.retune_rope(id, |props| props.name = "a".into()),
            &|world| world.retune_rope(id, |props| props.tag = 1),
            &|world| world.retune_rope(id, |props| props.mass += TINY),
            &|world| world.retune_rope(id, |props| props.radius += TINY),
            &|world| world.retune_rope(id, |props| props.damping += TINY),
            &|world| world.retune_rope(id, |props| props.wind += NUDGE),
            &|world| world.retune_rope(id, |props| props.wind_variation += TINY),
            &|world| world.retune_rope(id, |props| props.air_resistance += TINY),
            &|world| world.retune_rope(id, |props| props.water_resistance += TINY),
            &|world| world.retune_rope(id, |props| props.max_force = Some(Fx::ONE)),
            &|world| world.retune_rope(id, |props| props.sleep_speed = Some(Fx::ONE)),
            &|world| world.retune_rope(id, |props| props.enabled = false),
            &|world| world.retune_rope(id, |props| props.solver_iterations += 1),
            &|world| world.retune_rope(id, |props| props.max_time_step = Some(Fx::ONE)),
            &|world| world.set_sound(id, 0, Fx::ZERO),
            &|world| world.set_sound(id, 1, Fx::ZERO),
            &|world| add(world, rope().asleep(true)),
            &|world| world.set_particle_position(id, Place::Start, NUDGE),
            &|world| world.set_particle_velocity(id, Place::Start, NUDGE),
            &|world| world.set_particle_velocity(id, Place::End, NUDGE),
            &|world| add(world, rope()),
            &|world| add(world, rope().segments(5)),
            &|world| add(world, rope().tension(TINY)),
            &|world| add(world, RopeDef::through([Vec3::ZERO, Vec3::X, vec3!(2, 0, 0)]).segments(4)),
        ],
    );
}

#[test]
fn it_sees_all_of_an_attachment() {
    let mut world = World::default();
    let [line, other] = [(); 2].map(|()| world.create_rope(rope()).unwrap());
    let body = world.create_body(BodyDef::dynamic()).unwrap();
    let id = world.create_attachment(AttachmentDef::new(line, Place::Start)).unwrap();
    let add = |world: &mut World, rope, place, target: Target| {
        world.create_attachment(AttachmentDef::new(rope, place).target(target)).map(drop)
    };
    all_differ(
        &world,
        &[
            &|world| world.retune_attachment(id, |props| props.name = "a".into()),
            &|world| world.retune_attachment(id, |props| props.tag = 1),
            &|world| world.retune_attachment(id, |props| props.kind = AttachmentKind::Static),
            &|world| world.retune_attachment(id, |props| props.compliance = wide!(6e-20)),
            &|world| world.retune_attachment(id, |props| props.break_force = Some(fx!(5e4))),
            &|world| world.retune_attachment(id, |props| props.break_force = Some(fx!(5e4) + TINY)),
            &|world| world.retune_attachment(id, |props| props.order = 1),
            &|world| add(world, line, Place::End, Target::World),
            &|world| add(world, other, Place::End, Target::World),
            &|world| add(world, line, Place::Particle(3), Target::World),
            &|world| add(world, line, Place::End, body.into()),
            &|world| add(world, line, Place::End, other.into()),
            &|world| add(world, line, Place::End, (other, Place::Start).into()),
        ],
    );
}

#[test]
fn it_sees_all_of_a_joint() {
    let mut world = World::default();
    let [body, other] = [(); 2].map(|()| world.create_body(BodyDef::dynamic()).unwrap());
    let def = |kind| JointDef::framed(kind, body, JointFrame::default());
    let [id, ball] = [JointKind::Hinge, JointKind::Ball].map(|kind| world.create_joint(def(kind)).unwrap());
    let add = |world: &mut World, def| world.create_joint(def).map(drop);
    let brake = Motor::Velocity { speed: Fx::ZERO, max_effort: Fx::ZERO };
    all_differ(
        &world,
        &[
            &|world| world.retune_joint(id, |props| props.name = "a".into()),
            &|world| world.retune_joint(id, |props| props.tag = 1),
            &|world| world.retune_joint(id, |props| props.limits = Some([Fx::ZERO; 2])),
            &|world| world.retune_joint(id, |props| props.limits = Some([Fx::ZERO, TINY])),
            &|world| world.retune_joint(ball, |props| props.cone = Some(Fx::ONE)),
            &|world| world.retune_joint(id, |props| props.max_friction = TINY),
            &|world| world.retune_joint(id, |props| props.motor = Some(brake)),
            &|world| world.retune_joint(id, |props| props.break_force = Some(TINY)),
            &|world| world.retune_joint(id, |props| props.break_torque = Some(TINY)),
            &|world| world.retune_joint(id, |props| props.priority = 1),
            &|world| world.retune_joint(id, |props| props.collide = true),
            &|world| add(world, def(JointKind::Fixed)),
            &|world| add(world, def(JointKind::Slider)),
            &|world| add(world, def(JointKind::Fixed).body_b(other)),
            &|world| add(world, def(JointKind::Fixed).frame_b(JointFrame::new(NUDGE, Vec3::Z, Vec3::X))),
            &|world| add(world, def(JointKind::Fixed).frame_b(JointFrame::new(NUDGE, Vec3::Z, Vec3::Y))),
        ],
    );
}

#[test]
fn it_sees_which_ids_come_next() {
    let mut world = World::default();
    let [a, b] = [(); 2].map(|()| world.create_body(BodyDef::fixed()).unwrap());
    all_differ(
        &world,
        &[
            &|world| world.remove_body(a).and(world.remove_body(b)),
            &|world| world.remove_body(b).and(world.remove_body(a)),
            &|world| world.remove_body(a).and(world.create_body(BodyDef::fixed()).map(drop)),
            &|world| world.create_body(BodyDef::fixed()).and_then(|extra| world.remove_body(extra)),
        ],
    );
}

#[test]
fn it_prints_as_32_hexadecimal_digits() {
    assert_eq!(tautline::StateHash(0xab).to_string(), "000000000000000000000000000000ab");
}
