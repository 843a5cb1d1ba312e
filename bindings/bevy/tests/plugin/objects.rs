//! Components make objects, and transforms follow.

use bevy::prelude::*;
use bevy_tautline::Refused;
use bevy_tautline::prelude::*;
use bevy_tautline::tautline::{self, BodyId, Settings};

use crate::{TICK, ball, headless, heard, listen, physics, run_to};

fn app() -> App {
    let mut app = headless(TICK);
    app.add_plugins(PhysicsPlugin::default());
    app
}

fn id_of(app: &App, entity: Entity) -> BodyId {
    app.world().get::<BodyHandle>(entity).unwrap().id()
}

fn place_of(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

#[test]
fn neither_entity_ids_nor_the_order_of_insertion_change_the_world() {
    let hash = |order: [usize; 7], spare: usize| {
        let mut app = app();
        let world = app.world_mut();
        let mut entities: Vec<_> = (0..7 + spare).map(|_| world.spawn_empty().id()).collect();
        entities.rotate_left(spare);
        let [a, b, twin, rope, ..] = entities[..] else { unreachable!() };
        for index in order {
            let mut entity = world.entity_mut(entities[index]);
            match index {
                0 => entity.insert((Body::new(ball()), Transform::from_xyz(2.0, 0.0, 0.0))),
                1 => entity.insert((Body::new(ball()), Transform::from_xyz(3.0, 0.0, 0.0), Name::new("b"))),
                2 => {
                    entity.insert((Body::new(ball()), Transform::from_xyz(3.0, 0.0, 0.0), Name::new("twin")))
                }
                3 => entity.insert(Rope::new(RopeDef::through([FxVec3::ZERO, vec3!(2, 0, 0)]).segments(2))),
                4 => entity.insert(Attachment::new(rope, Place::Start)),
                5 => entity.insert(Attachment::new(rope, Place::End).to(a)),
                _ => entity.insert(Joint::new(b, |id| JointDef::ball(id, vec3!(2.5, 0, 0))).to(a)),
            };
        }
        run_to(&mut app, 10);
        assert_eq!([physics(&app).attachments().count(), physics(&app).joints().count()], [2, 1]);
        [b, twin].into_iter().for_each(|entity| _ = app.world_mut().despawn(entity));
        run_to(&mut app, 12);
        assert_eq!([physics(&app).bodies().count(), physics(&app).joints().count()], [1, 0]);
        physics(&app).hash()
    };
    assert_eq!(hash([0, 1, 2, 3, 4, 5, 6], 0), hash([6, 5, 4, 3, 2, 1, 0], 3));
}

#[test]
fn a_transform_moves_evenly_between_ticks_also_under_a_parent() {
    let mut app = headless(TICK / 2);
    let world = tautline::World::new(Settings::default().tick_rate(30).gravity(FxVec3::ZERO)).unwrap();
    app.add_plugins(PhysicsPlugin::default()).insert_resource(Physics::new(world));
    let turned =
        Transform::from_xyz(0.0, 5.0, 0.0).with_rotation(Quat::from_rotation_z(std::f32::consts::FRAC_PI_2));
    let parent = app.world_mut().spawn(turned.with_scale(Vec3::splat(2.0))).id();
    let body = (Body::new(ball().velocity(vec3!(3, 0, 0))), Transform::from_xyz(1.0, 0.0, 0.0));
    let entities =
        [app.world_mut().spawn(body.clone()).id(), app.world_mut().spawn((body, ChildOf(parent))).id()];
    run_to(&mut app, 1);
    for frame in 0..12 {
        // What is drawn lags by one tick.
        let gone = Vec3::X * 3.0 * (app.world().resource::<Time>().elapsed_secs() - 1.0 / 30.0);
        for (entity, start) in entities.into_iter().zip([Vec3::X, Vec3::Y * 7.0]) {
            assert!(
                place_of(&app, entity).distance(start + gone) < 1e-3,
                "{frame}: {}",
                place_of(&app, entity)
            );
        }
        app.update();
    }
}

#[test]
fn a_break_arrives_as_a_message_in_any_schedule_and_is_not_mended() {
    let mut app = headless(TICK);
    app.add_plugins(PhysicsPlugin::new(Update));
    listen::<PhysicsEvent>(&mut app);
    let world = app.world_mut();
    let load = world.spawn(Body::new(ball().position(vec3!(0, -1, 0)).mass(fx!(100)))).id();
    let rope = RopeDef::through([FxVec3::ZERO, vec3!(0, -1, 0)]).segments(2).static_start(true);
    let rope = world.spawn(Rope::new(rope)).id();
    let knot =
        world.spawn(Attachment::new(rope, Place::End).with(|def| def.break_force(fx!(500))).to(load)).id();
    run_to(&mut app, 30);
    let [event] = heard::<PhysicsEvent>(&app) else { panic!("{:?}", heard::<PhysicsEvent>(&app)) };
    let EventKind::AttachmentBroke(id) = event.kind else { panic!("{event:?}") };
    assert_eq!(physics(&app).entity(id), Some(knot));
    assert!(place_of(&app, load).y < -1.5);
}

#[test]
fn a_replaced_component_makes_a_new_body_where_the_entity_was_spawned() {
    let mut app = app();
    let entity = app.world_mut().spawn((Body::new(ball()), Transform::from_xyz(1.0, 2.0, 3.0))).id();
    run_to(&mut app, 20);
    let old = id_of(&app, entity);
    *app.world_mut().get_mut(entity).unwrap() = Body::new(BodyDef::fixed());
    run_to(&mut app, 21);
    assert!(physics(&app).body(old).is_none());
    assert_eq!(physics(&app)[id_of(&app, entity)].position(), vec3!(1, 2, 3));
    app.world_mut().entity_mut(entity).remove::<Body>();
    run_to(&mut app, 22);
    assert!(physics(&app).bodies().count() == 0 && app.world().get::<BodyHandle>(entity).is_none());
}

#[test]
fn a_character_walks_until_its_component_is_removed() {
    let mut app = app();
    let ground =
        BodyDef::fixed().shape(Shape::Box { half_extents: vec3!(9, 1, 9) }).position(vec3!(0, -2, 0));
    app.world_mut().spawn(Body::new(ground));
    let capsule = BodyDef::dynamic().shape(Shape::Capsule { radius: fx!(0.5), half_height: fx!(0.5) });
    let walker = app.world_mut().spawn((Body::new(capsule), Character::default())).id();
    run_to(&mut app, 1);
    let id = id_of(&app, walker);
    app.world_mut().resource_mut::<Physics>().walk(id, vec3!(2, 0, 0)).unwrap();
    run_to(&mut app, 30);
    assert!((physics(&app)[id].velocity().x - fx!(2)).abs() < fx!(0.02));
    app.world_mut().entity_mut(walker).remove::<Character>();
    run_to(&mut app, 31);
    assert!(physics(&app)[id].props().character.is_none());
}

#[test]
fn what_is_refused_is_named_once_and_leaves_nothing() {
    let mut app = app();
    listen::<Refused>(&mut app);
    let world = app.world_mut();
    let weightless = world.spawn(Body::new(ball().mass(Fx::ZERO))).id();
    let cases = [
        (weightless, "mass"),
        (world.spawn((Body::new(ball()), Transform::from_xyz(f32::NAN, 0.0, 0.0))).id(), "not finite"),
        (world.spawn((Body::new(ball()), Transform::from_xyz(1e9, 0.0, 0.0))).id(), "position"),
        (world.spawn(Joint::new(weightless, JointDef::fixed)).id(), "lacks the object"),
    ];
    run_to(&mut app, 3);
    let refusals = heard::<Refused>(&app);
    assert_eq!((refusals.len(), physics(&app).bodies().count()), (cases.len(), 0));
    for (entity, words) in cases {
        assert!(
            refusals.iter().any(|it| it.entity == entity && it.cause.contains(words)),
            "{words}: {refusals:?}"
        );
    }
}
