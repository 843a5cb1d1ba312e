//! Each stated limit is accepted, and a value just past it is refused by name.

use std::fmt::Debug;

use tautline::limits::*;
use tautline::{
    AttachmentDef, AttachmentKind, BodyDef, Error, Fx, JointDef, Place, Pose, Quat, RopeDef, RopeId,
    Settings, Shape, Snapshot, Vec3, Wide, World, fx, vec3, wide,
};

const TINY: Fx = Fx::EPSILON;

#[track_caller]
fn refuses<T: Debug>(world: &World, name: &str, command: impl FnOnce(&mut World) -> Result<T, Error>) {
    let mut copy = world.clone();
    let error = command(&mut copy).expect_err(name);
    assert!(matches!(error, Error::Invalid { field, .. } if field == name), "want `{name}`, not: {error}");
    assert!(error.to_string().contains(name), "{error}");
    assert_eq!(copy.hash(), world.hash(), "a refused `{name}` changed the world");
}

/// Each pair is a value at a limit, with which the world must run and save, and one past it.
#[track_caller]
fn edges<V: Copy + Debug, T: Debug>(
    world: &World,
    name: &str,
    pairs: &[(V, V)],
    command: impl Fn(&mut World, V) -> Result<T, Error>,
) {
    for &(at, past) in pairs {
        let mut copy = world.clone();
        command(&mut copy, at).unwrap_or_else(|error| panic!("`{name}` of {at:?}: {error}"));
        (0..3).for_each(|_| copy.step());
        Snapshot::from_bytes(&copy.snapshot().to_bytes())
            .unwrap_or_else(|error| panic!("`{name}` of {at:?}: {error}"));
        refuses(world, name, |world| command(world, past));
    }
}

fn range(least: Fx, most: Fx) -> [(Fx, Fx); 2] {
    [(least, least - TINY), (most, most + TINY)]
}

fn each_axis(most: Fx) -> [(Vec3, Vec3); 3] {
    [Vec3::X, -Vec3::Y, Vec3::Z].map(|axis| (axis * most, axis * (most + TINY)))
}

/// A magnitude is allowed a millionth more, for rounding.
fn magnitude(most: Fx) -> [(Vec3, Vec3); 2] {
    [-Vec3::X, vec3!(0, 0.6, 0.8)].map(|axis| (axis * most, axis * most * fx!(1.000002)))
}

fn names() -> [(usize, usize); 1] {
    [(MAX_NAME_BYTES as usize, MAX_NAME_BYTES as usize + 1)]
}

fn rope(length: Fx) -> RopeDef {
    RopeDef::through([Vec3::ZERO, Vec3::X * length])
}

fn world_with_rope() -> (World, RopeId) {
    let mut world = World::default();
    let id = world.create_rope(rope(fx!(2))).unwrap();
    (world, id)
}

#[test]
fn the_limits_cover_what_is_promised() {
    assert!(MAX_COORDINATE >= fx!(1e6) && MAX_SPEED >= fx!(500) && MAX_ROPE_LENGTH >= fx!(1_000));
    assert!(MIN_MASS <= fx!(0.001) && MAX_MASS >= fx!(1e7));
    const { assert!(MIN_TICK_RATE <= 20 && MAX_TICK_RATE >= 240 && MAX_SEGMENTS >= 1_000 && MAX_BODIES >= 50_000) };
}

#[test]
fn settings() {
    let world = &world_with_rope().0;
    edges(world, "gravity", &magnitude(MAX_GRAVITY), |world, value| {
        world.retune(|settings| settings.gravity = value)
    });
    let rates = [(MIN_TICK_RATE, MIN_TICK_RATE - 1), (MAX_TICK_RATE, MAX_TICK_RATE + 1), (60, 0)];
    edges(world, "tick_rate", &rates, |world, value| world.retune(|settings| settings.tick_rate = value));
    let counts = [(1, 0), (MAX_SUBSTEPS, MAX_SUBSTEPS + 1)];
    edges(world, "substeps", &counts, |world, value| {
        world.retune(|settings| settings.substeps = Some(value))
    });
    refuses(world, "tick_rate", |_| World::new(Settings::default().tick_rate(0)));
}

#[test]
fn new_bodies() {
    fn field<V: Copy + Debug>(name: &str, pairs: &[(V, V)], set: impl Fn(BodyDef, V) -> BodyDef) {
        let def = BodyDef::dynamic().angular_velocity(vec3!(1, 2, 3));
        edges(&World::default(), name, pairs, |world, value| world.create_body(set(def.clone(), value)));
    }
    field("name", &names(), |def, bytes| def.name("n".repeat(bytes)));
    field("position", &each_axis(MAX_COORDINATE), BodyDef::position);
    field("rotation", &[(TINY, Fx::ZERO)], |def, w| def.rotation(Quat { w, ..Quat::IDENTITY }));
    field("velocity", &magnitude(MAX_SPEED), BodyDef::velocity);
    field("angular_velocity", &magnitude(MAX_ANGULAR_SPEED), BodyDef::angular_velocity);
    field("mass", &range(MIN_MASS, MAX_MASS), BodyDef::mass);
    field("linear_damping", &range(Fx::ZERO, MAX_DAMPING), BodyDef::linear_damping);
    field("angular_damping", &range(Fx::ZERO, MAX_DAMPING), BodyDef::angular_damping);
    field("gravity_scale", &range(-MAX_GRAVITY_SCALE, MAX_GRAVITY_SCALE), BodyDef::gravity_scale);
    field("friction", &range(Fx::ZERO, MAX_FRICTION), BodyDef::friction);
    field("restitution", &range(Fx::ZERO, Fx::ONE), BodyDef::restitution);
    let (sizes, one) = (&range(MIN_SIZE, MAX_SIZE), Fx::ONE);
    field("radius", sizes, |def, radius| def.shape(Shape::Sphere { radius }));
    field("radius", sizes, |def, radius| def.shape(Shape::Capsule { radius, half_height: one }));
    field("radius", sizes, |def, radius| def.shape(Shape::Cylinder { radius, half_height: one }));
    field("half_height", sizes, |def, half_height| def.shape(Shape::Cylinder { radius: one, half_height }));
    let heights = &range(Fx::ZERO, MAX_SIZE);
    field("half_height", heights, |def, half_height| def.shape(Shape::Capsule { radius: one, half_height }));
    field("half_extents", sizes, |def, z| def.shape(Shape::Box { half_extents: Vec3::new(one, one, z) }));
    field("inertia", &range(MIN_GYRATION, MAX_SIZE), |def, radius| {
        def.inertia([Wide::from(radius) * radius; 3])
    });
    field("inertia", &[(wide!(101), wide!(102)), (wide!(1), wide!(-1))], |def, z| {
        def.inertia([Wide::ONE, Wide::ONE, z])
    });
}

#[test]
fn shared_shapes() {
    fn field<V: Copy + Debug>(name: &str, pairs: &[(V, V)], shape: impl Fn(V) -> Result<Shape, Error>) {
        let mut world = World::default();
        world.create_body(BodyDef::dynamic().shape(Shape::Sphere { radius: Fx::ONE })).unwrap();
        edges(&world, name, pairs, |world, value| world.create_body(BodyDef::fixed().shape(shape(value)?)));
    }
    let (far, corners) = (&each_axis(MAX_SIZE), [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);
    let counts =
        |least: u32, most: u32| [(least, least - 1), (most, most + 1)].map(|(a, b)| (a as usize, b as usize));
    field("points", far, |point| Shape::hull(&[&corners[..], &[point]].concat()));
    field("points", &counts(4, MAX_HULL_POINTS), |count| Shape::hull(&corners.repeat(count)[..count]));
    field("points", &counts(4, MAX_HULL_VERTICES), |count| {
        let rim =
            (1..count as i32).map(|step| Fx::from_int(step) / fx!(8)).map(|x| Vec3::new(x, x * x, Fx::ZERO));
        Shape::hull(&rim.chain([Vec3::Z]).collect::<Vec<_>>())
    });
    let ball = |position: Vec3| (Pose::from(position), Shape::Sphere { radius: Fx::ONE });
    field("parts", far, |position| Shape::compound(&[ball(position)]));
    field("parts", &counts(1, MAX_COMPOUND_PARTS), |count| Shape::compound(&vec![ball(Vec3::X); count]));
    field("vertices", far, |vertex| Shape::mesh(&[vec3!(1, 1, 1), Vec3::ZERO, vertex], &[[0, 1, 2]]));
    field("triangles", &[(3, 4), (2, 1)], |corner| Shape::mesh(&corners, &[[0, 1, corner]]));
    field("heights", &range(-MAX_SIZE, MAX_SIZE), |height| {
        Shape::height_field(2, &[height; 4], [Fx::ONE; 2])
    });
    let cells = &range(MIN_SIZE * fx!(2), MAX_SIZE * fx!(2));
    field("cell", cells, |cell| Shape::height_field(2, &[Fx::ZERO; 4], [cell; 2]));

    let world = &World::default();
    refuses(world, "triangles", |_| Shape::mesh(&corners, &vec![[0, 1, 2]; MAX_TRIANGLES as usize + 1]));
    refuses(world, "heights", |_| Shape::height_field(1_025, &vec![Fx::ZERO; 1_025 * 1_026], [Fx::ONE; 2]));
    refuses(world, "shape", |world| {
        world.create_body(BodyDef::dynamic().shape(Shape::mesh(&corners, &[[0, 1, 2]])?))
    });
}

#[test]
fn commands_on_bodies() {
    let mut world = World::default();
    let [body, hand, post] = [BodyDef::dynamic(), BodyDef::kinematic(), BodyDef::fixed()]
        .map(|def| world.create_body(def).unwrap());
    let world = &world;
    edges(world, "mass", &range(MIN_MASS, MAX_MASS), |world, mass| {
        world.retune_body(body, |props| props.mass = mass)
    });
    edges(world, "position", &each_axis(MAX_COORDINATE), |world, value| world.set_pose(body, value));
    edges(world, "velocity", &magnitude(MAX_SPEED), |world, value| world.set_velocity(body, value));
    let spins = &magnitude(MAX_ANGULAR_SPEED);
    edges(world, "angular_velocity", spins, |world, value| world.set_angular_velocity(hand, value));
    edges(world, "position", &[(fx!(16.6), fx!(16.7))], |world, x| world.move_to(hand, Vec3::X * x));
    edges(world, "point", &[(MAX_SIZE, fx!(1e5))], |world, x| {
        world.apply_force_at(body, Vec3::Y, Vec3::X * x)
    });
    refuses(world, "rotation", |world| world.set_pose(body, Pose::new(Vec3::X, [Fx::ZERO; 4].into())));
    refuses(world, "kind", |world| world.move_to(body, Vec3::X));
    refuses(world, "kind", |world| world.apply_impulse(hand, Vec3::X));
    refuses(world, "kind", |world| world.apply_torque(post, Vec3::X));
    refuses(world, "velocity", |world| world.set_velocity(post, Vec3::X));
}

#[test]
fn ropes() {
    fn field<V: Copy + Debug>(name: &str, pairs: &[(V, V)], def: impl Fn(V) -> RopeDef) {
        edges(&World::default(), name, pairs, |world, value| {
            let rope = world.create_rope(def(value))?;
            world.create_attachment(AttachmentDef::new(rope, Place::Start))
        });
    }
    field("name", &names(), |bytes| rope(fx!(4)).name("n".repeat(bytes)));
    field("mass", &range(MIN_MASS, MAX_MASS), |mass| rope(fx!(4)).mass(mass));
    field("radius", &range(MIN_SIZE, MAX_SIZE), |radius| rope(fx!(4)).radius(radius));
    field("damping", &range(Fx::ZERO, MAX_DAMPING), |damping| rope(fx!(4)).damping(damping));
    field("velocity", &each_axis(MAX_SPEED), |velocity| rope(fx!(4)).velocity(velocity));
    field("segments", &[(1, 0), (MAX_SEGMENTS, MAX_SEGMENTS + 1), (1, u32::MAX)], |count| {
        rope(fx!(4)).segments(count)
    });
    field("segments", &[(fx!(1), fx!(0.9999))], |share| rope(MIN_SEGMENT_LENGTH * fx!(20) * share));
    field("tension", &range(fx!(-100), fx!(0.9)), |tension| rope(fx!(4)).tension(tension));
    field("tension", &[(Fx::ZERO, -TINY)], |tension| rope(MAX_ROPE_LENGTH).tension(tension));
    field("points", &[(MAX_ROPE_LENGTH, MAX_ROPE_LENGTH + TINY), (Fx::ONE, Fx::ZERO)], rope);
    field("points", &each_axis(MAX_COORDINATE), |end| RopeDef::through([end * fx!(0.999999), end]));
    let counts = [(2, 1), (2, 0), (MAX_DRAWN_POINTS as i32, MAX_DRAWN_POINTS as i32 + 1)];
    field("points", &counts, |count| RopeDef::through((0..count).map(|x| Vec3::X * Fx::from_int(x))));

    let (world, id) = &world_with_rope();
    edges(world, "mass", &range(MIN_MASS, MAX_MASS), |world, mass| {
        world.retune_rope(*id, |props| props.mass = mass)
    });
    edges(world, "position", &each_axis(MAX_COORDINATE), |world, at| {
        world.set_particle_position(*id, Place::End, at)
    });
    edges(world, "velocity", &each_axis(MAX_SPEED), |world, value| {
        world.set_particle_velocity(*id, Place::End, value)
    });
    refuses(world, "particle", |world| world.apply_particle_impulse(*id, Place::Particle(21), Vec3::X));
}

#[test]
fn attachments() {
    let (world, id) = world_with_rope();
    let (world, def) = (&world, || AttachmentDef::new(id, Place::Start));
    let step = Wide::from_bits(1);
    let compliances = [(Wide::ZERO, -step), (MAX_COMPLIANCE, MAX_COMPLIANCE + step)];
    edges(world, "name", &names(), |world, bytes| world.create_attachment(def().name("n".repeat(bytes))));
    edges(world, "compliance", &compliances, |world, value| world.create_attachment(def().compliance(value)));
    let forces = &range(Fx::ZERO, MAX_FORCE);
    edges(world, "break_force", forces, |world, value| world.create_attachment(def().break_force(value)));
    let places = [
        (Place::Particle(20), Place::Particle(21)),
        (Place::Point(1), Place::Point(2)),
        (Place::At(fx!(2)), Place::At(fx!(2.00001))),
        (Place::At(fx!(0.1)), Place::At(-TINY)),
    ];
    edges(world, "particles", &places, |world, place| world.create_attachment(AttachmentDef::new(id, place)));
    edges(world, "target_particle", &places, |world, place| {
        world.create_attachment(def().target((id, place)))
    });
    refuses(world, "particles", |world| world.create_attachment(AttachmentDef::group(id, [])));
    refuses(world, "target", |world| world.create_attachment(def().target(id)));
    let exact = || def().kind(AttachmentKind::Static);
    refuses(world, "compliance", |world| world.create_attachment(exact().compliance(step)));
    refuses(world, "break_force", |world| world.create_attachment(exact().break_force(Fx::ONE)));

    let mut world = world.clone();
    let [near, far] = [MAX_SIZE, MAX_SIZE + TINY]
        .map(|y| world.create_body(BodyDef::dynamic().position(Vec3::Y * y)).unwrap());
    edges(&world, "target", &[(near, far)], |world, body| world.create_attachment(def().target(body)));
}

#[test]
fn an_error_names_the_object_and_the_value() {
    let error =
        World::default().create_rope(rope(fx!(4)).name("hawser").mass(fx!(-7))).unwrap_err().to_string();
    assert!(error.starts_with("rope \"hawser\": `mass` is -7"), "{error}");
}

/// Makes `count` objects, and checks that there is room for another only after one is removed.
#[track_caller]
fn fills<I: Debug>(
    world: &mut World,
    (name, most, count): (&str, u32, u32),
    create: impl Fn(&mut World) -> Result<I, Error>,
    remove: fn(&mut World, I) -> Result<(), Error>,
) {
    let mut ids: Vec<I> = (0..count).map(|_| create(world).unwrap()).collect();
    let (before, error) = (world.hash(), create(world).unwrap_err());
    assert!(
        matches!(error, Error::Full { objects, limit, .. } if (objects, limit) == (name, most)),
        "{error}"
    );
    assert_eq!(world.hash(), before);
    assert_eq!(Snapshot::from_bytes(&world.snapshot().to_bytes()).unwrap().hash(), before);
    remove(world, ids.swap_remove(0)).unwrap();
    create(world).unwrap();
}

#[test]
fn a_full_world_says_what_it_is_full_of() {
    let fresh = World::default;
    let body = |world: &mut World| world.create_body(BodyDef::fixed());
    fills(&mut fresh(), ("bodies", MAX_BODIES, MAX_BODIES), body, World::remove_body);
    let short = |world: &mut World| world.create_rope(rope(Fx::ONE).segments(1));
    fills(&mut fresh(), ("ropes", MAX_ROPES, MAX_ROPES), short, World::remove_rope);
    let long = |world: &mut World| world.create_rope(rope(fx!(10)).segments(999));
    fills(&mut fresh(), ("particles", MAX_PARTICLES, MAX_PARTICLES / 1_000), long, World::remove_rope);
    let (mut world, id) = world_with_rope();
    let tie = |world: &mut World| world.create_attachment(AttachmentDef::new(id, Place::Start));
    fills(&mut world, ("attachments", MAX_ATTACHMENTS, MAX_ATTACHMENTS), tie, World::remove_attachment);
    let mut world = fresh();
    let post = world.create_body(BodyDef::fixed()).unwrap();
    let weld = |world: &mut World| world.create_joint(JointDef::fixed(post));
    fills(&mut world, ("joints", MAX_JOINTS, MAX_JOINTS), weld, World::remove_joint);
}

#[test]
fn motion_is_held_inside_the_limits() {
    let mut world = World::new(Settings::default().gravity(Vec3::X * MAX_GRAVITY)).unwrap();
    let edge = Vec3::X * (MAX_COORDINATE - fx!(50));
    let body = world
        .create_body(BodyDef::dynamic().position(edge).mass(MIN_MASS).gravity_scale(MAX_GRAVITY_SCALE))
        .unwrap();
    let line = world.create_rope(RopeDef::through([edge, edge + Vec3::Y])).unwrap();
    for _ in 0..60 {
        world.apply_force_at(body, Vec3::X * Fx::MAX, world[body].position() + Vec3::Y).unwrap();
        world.step();
        assert!(world[body].velocity().length() <= MAX_SPEED * fx!(1.000001));
        assert!(world[body].angular_velocity().length() <= MAX_ANGULAR_SPEED * fx!(1.000001));
    }
    assert_eq!([world[body].position().x, world[line].particles()[0].x], [MAX_COORDINATE; 2]);
}

#[test]
fn a_clamp_on_speed_keeps_the_direction() {
    let mut world = World::new(Settings::default().gravity(Vec3::ZERO)).unwrap();
    let (body, way) =
        (world.create_body(BodyDef::dynamic()).unwrap(), Vec3::new(fx!(0.8), fx!(-0.48), fx!(0.36)));
    world.apply_force(body, way * fx!(1_000_000)).unwrap();
    world.apply_torque(body, way * fx!(1_000_000)).unwrap();
    world.step();
    assert!((world[body].velocity() - way * MAX_SPEED).length() < fx!(0.01));
    assert!((world[body].angular_velocity() - way * MAX_ANGULAR_SPEED).length() < fx!(0.01));
}
