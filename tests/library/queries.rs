//! Queries on a world.

use std::fmt::Debug;

use glam::{DQuat, DVec3};
use tautline::limits::MAX_COORDINATE;
use tautline::{BodyDef, BodyId, Error, Filter, Fx, Hit, Pose, Quat, Shape, Vec3, World, fx, vec3};

use crate::check::sweep;
use crate::rig::{Rig, cuboid, turn, vector};
use crate::shapes::{FLOORS, SOLIDS, ball, floor, floor_of, grid_mesh, solid};

fn any() -> Filter {
    Filter::default()
}

fn post(world: &mut World, shape: Shape, position: impl Into<DVec3>) -> BodyId {
    world.create_body(BodyDef::fixed().shape(shape).position(vector(position))).unwrap()
}

fn bodies(hits: impl IntoIterator<Item = Hit>) -> Vec<BodyId> {
    hits.into_iter().map(|hit| hit.body).collect()
}

/// What each kind of query finds of the bodies that cover a point.
fn found_at(world: &World, point: Vec3, filter: Filter) -> [Vec<BodyId>; 6] {
    let (above, probe) = (point + vec3!(0, 5, 0), ball(0.1));
    [
        bodies(world.cast_ray(above, -Vec3::Y, fx!(5), filter).unwrap()),
        bodies(world.cast_ray_all(above, -Vec3::Y, fx!(5), filter).unwrap()),
        bodies(world.cast_shape(&probe, above, -Vec3::Y, fx!(5), filter).unwrap()),
        bodies(world.bodies_at(point, filter).unwrap()),
        bodies(world.bodies_overlapping(&probe, point, filter).unwrap()),
        bodies(world.nearest_body(point, Fx::ONE, filter).unwrap()),
    ]
}

#[test]
fn the_nearest_point_of_one_body_ignores_the_others() {
    let mut world = World::default();
    let far = post(&mut world, ball(1.0), [10.0, 0.0, 0.0]);
    post(&mut world, ball(1.0), [2.0, 0.0, 0.0]);
    let hit = world.nearest_point(far, Vec3::ZERO).unwrap();
    assert!(hit.body == far && hit.point.distance(vec3!(9, 0, 0)) < fx!(1e-6), "{hit:?}");
    let bare = world.create_body(BodyDef::fixed()).unwrap();
    assert!(world.nearest_point(bare, Vec3::ZERO).unwrap_err().to_string().contains("shape"));
    world.remove_body(far).unwrap();
    assert!(matches!(world.nearest_point(far, Vec3::ZERO), Err(tautline::Error::Missing { .. })));
}

#[test]
fn every_query_measures_a_ball() {
    sweep([0.0, 1e6], |x, check| {
        let (mut world, center, out) = (World::default(), DVec3::new(x, 2.0, -x), DVec3::new(0.6, 0.0, 0.8));
        let (at, way, probe) = (|distance: f64| vector(center + out * distance), vec3!(-3, 0, -4), ball(0.5));
        let id = world.create_body(BodyDef::fixed().shape(ball(2.0)).position(at(0.0)).tag(7)).unwrap();
        let other = post(&mut world, ball(1.0), center + out * 50.0);
        for (what, hit, distance) in [
            ("ray", world.cast_ray(at(10.0), way, Fx::MAX, any()).unwrap().unwrap(), 8.0),
            ("all along a ray", world.cast_ray_all(at(10.0), way, fx!(9), any()).unwrap()[0], 8.0),
            ("cast", world.cast_shape(&probe, at(10.0), way, Fx::MAX, any()).unwrap().unwrap(), 7.5),
            ("point", world.bodies_at(at(1.5), any()).unwrap()[0], -0.5),
            ("overlap", world.bodies_overlapping(&probe, at(2.25), any()).unwrap()[0], -0.25),
            ("nearest", world.nearest_body(at(10.0), Fx::MAX, any()).unwrap().unwrap(), 8.0),
            ("separation", world.separation(other, id).unwrap(), 47.0),
        ] {
            check.that((hit.body, hit.tag) == (id, 7), what);
            check.near(what, hit.distance.to_f64(), distance, 1e-6);
            check.close(what, hit.point.into(), center + out * 2.0, 1e-6);
            check.close(what, hit.normal.into(), out, 1e-6);
        }
        check.that(world.cast_ray(at(10.0), way, fx!(7.99), any()) == Ok(None), "a short ray misses");
        check.that(
            world.cast_shape(&probe, at(10.0), way, fx!(7.49), any()) == Ok(None),
            "a short cast misses",
        );
        check.that(world.nearest_body(at(10.0), fx!(7.99), any()) == Ok(None), "nothing is that near");
        check.that(world.bodies_at(at(2.001), any()) == Ok(vec![]), "a point outside is in nothing");
        check.that(world.bodies_overlapping(&probe, at(2.501), any()) == Ok(vec![]), "nothing overlaps");
    });
}

#[test]
fn every_solid_finds_every_tilted_floor_from_near_and_far() {
    let tilt = DQuat::from_rotation_x(0.3);
    let up = tilt * DVec3::Y;
    sweep(SOLIDS.into_iter().flat_map(|kind| FLOORS.map(|level| (kind, level))), |(kind, level), check| {
        let (mut rig, shape) = (Rig::earth(60), solid(kind));
        let ground = rig.add(floor_of(level));
        let sunk = rig.position(ground);
        rig.set_pose(ground, Pose::new(vector(tilt * sunk), turn(tilt))).unwrap();
        for height in [3.0, 1e6] {
            let pose = Pose::new(vector(tilt * DVec3::new(0.3, height, 0.4)), turn(tilt));
            let body = rig
                .add(BodyDef::dynamic().shape(shape.clone()).position(pose.position).rotation(pose.rotation));
            let (down, others) = (vector(-up), any().skip(body));
            for (what, hit, gap) in [
                ("cast", rig.cast_shape(&shape, pose, down, Fx::MAX, others).unwrap(), height - 0.5),
                ("separation", rig.separation(body, ground).ok(), height - 0.5),
                ("ray", rig.cast_ray(pose.position, down, Fx::MAX, others).unwrap(), height),
                ("nearest", rig.nearest_body(pose.position, Fx::MAX, others).unwrap(), height),
            ] {
                let hit =
                    hit.unwrap_or_else(|| panic!("{what} of {kind} from {height} m misses the {level}"));
                check.at_most(what, (hit.distance.to_f64() - gap).abs(), 1e-5 + height * 1e-8);
                check.close(what, hit.normal.into(), up, 1e-4);
            }
            rig.remove_body(body).unwrap();
        }
    });
}

#[test]
fn hits_come_by_distance_and_then_by_id() {
    let mut world = World::default();
    let [far, twin, near, other_twin] =
        [9.0, 5.0, 4.0, 5.0].map(|x| post(&mut world, cuboid([1.0; 3]), [x, 0.0, 0.0]));
    let along = world.cast_ray_all(Vec3::ZERO, Vec3::X, Fx::MAX, any()).unwrap();
    assert_eq!(bodies(along), [near, twin, other_twin, far]);
    assert_eq!(bodies(world.bodies_at(vec3!(4.25, 0, 0), any()).unwrap()), [near, twin, other_twin]);
    assert_eq!(
        bodies(world.bodies_overlapping(&ball(0.1), vec3!(4.75, 0, 0), any()).unwrap()),
        [twin, other_twin, near]
    );
    let (one, both) = (vec![twin], vec![twin, other_twin]);
    let wanted = [&one, &both, &one, &both, &both, &one].map(Vec::clone);
    assert_eq!(found_at(&world, vec3!(5.5, 0, 0), any()), wanted);
}

#[test]
fn a_hit_tells_the_part_and_a_start_inside() {
    let mut world = World::default();
    let row = [0, 3, 6].map(|x| (Pose::from(Vec3::X * Fx::from_int(x)), ball(1.0)));
    post(&mut world, Shape::compound(&row).unwrap(), [0.0; 3]);
    assert_eq!(world.cast_ray(vec3!(6, 5, 0), -Vec3::Y, Fx::MAX, any()).unwrap().unwrap().part, 2);
    assert_eq!(world.bodies_overlapping(&ball(0.1), vec3!(3, 1, 0), any()).unwrap()[0].part, 1);
    let inside = world.cast_ray(vec3!(3, 0.5, 0), Vec3::Z, Fx::ZERO, any()).unwrap().unwrap();
    assert_eq!(
        (inside.distance, inside.point, inside.normal, inside.part),
        (Fx::ZERO, vec3!(3, 0.5, 0), -Vec3::Z, 1)
    );
}

#[test]
fn every_query_obeys_its_filter_and_sees_each_command_at_once() {
    let (mut world, there) = (World::default(), vec3!(40, 0, 0));
    let id = world.create_body(BodyDef::dynamic().shape(ball(1.0)).categories(0b110).mask(0)).unwrap();
    let finds = |world: &World, point, filter| {
        let found = found_at(world, point, filter);
        assert!(found.iter().all(|each| *each == found[0]), "the queries disagree: {found:?}");
        found[0] == [id]
    };
    let filters = [any(), any().mask(0b011), any().mask(0b001), any().skip(id)];
    assert_eq!(filters.map(|filter| finds(&world, Vec3::ZERO, filter)), [true, true, false, false]);
    let start = world.snapshot();
    world.set_pose(id, there).unwrap();
    assert!(finds(&world, there, any()) && !finds(&world, Vec3::ZERO, any()));
    world
        .retune_body(id, |props| (props.shape, props.sensor) = (Some(cuboid([50.0, 1.0, 1.0])), true))
        .unwrap();
    assert!(finds(&world, Vec3::ZERO, any().sensors(true)) && !finds(&world, Vec3::ZERO, any()));
    world.retune_body(id, |props| props.collide = false).unwrap();
    assert!(!finds(&world, there, any().sensors(true)));
    world.load(&start);
    assert!(finds(&world, Vec3::ZERO, any()));
    (0..120).for_each(|_| world.step());
    assert!(finds(&world, world[id].position(), any()) && !finds(&world, Vec3::ZERO, any()));
    world.load(&start);
    world.remove_body(id).unwrap();
    assert!(!finds(&world, Vec3::ZERO, any()));
}

#[test]
fn queries_reach_across_the_whole_world() {
    let corner = Vec3::splat(MAX_COORDINATE);
    let diagonal = (corner + corner).length().to_f64();
    sweep(SOLIDS, |name, check| {
        let shape = solid(name);
        let mut world = World::default();
        let [here, there] = [-corner, corner].map(|end| post(&mut world, shape.clone(), end));
        let others = any().skip(here);
        for (what, hit) in [
            ("ray", world.cast_ray(-corner, corner, Fx::MAX, others).unwrap()),
            ("cast", world.cast_shape(&shape, -corner, corner, Fx::MAX, others).unwrap()),
            ("nearest", world.nearest_body(-corner, Fx::MAX, others).unwrap()),
            ("separation", world.separation(here, there).ok()),
        ] {
            check.near(what, hit.map_or(0.0, |hit| hit.distance.to_f64()), diagonal - 1.0, 1.5 / diagonal);
        }
    });
}

#[test]
fn bad_input_is_refused_by_name() {
    #[track_caller]
    fn refused(name: &str, outcome: Result<impl Debug, Error>) {
        assert!(matches!(outcome, Err(Error::Invalid { field, .. }) if field == name), "{outcome:?}");
    }
    let (mut world, mesh) = (World::default(), grid_mesh(1, 1.0));
    let [level, other_level] = [(); 2].map(|()| post(&mut world, mesh.clone(), [0.0; 3]));
    let [bare, gone] = [BodyDef::dynamic(), floor()].map(|def| world.create_body(def).unwrap());
    world.remove_body(gone).unwrap();
    let (here, outside, one) = (Vec3::ZERO, Vec3::X * (MAX_COORDINATE + Fx::EPSILON), Fx::ONE);
    refused("direction", world.cast_ray(here, Vec3::ZERO, one, any()));
    refused("origin", world.cast_ray_all(outside, Vec3::X, one, any()));
    refused("max_distance", world.cast_ray(here, Vec3::X, -one, any()));
    refused("max_distance", world.nearest_body(here, -one, any()));
    refused("point", world.nearest_body(outside, one, any()));
    refused("point", world.bodies_at(outside, any()));
    refused("radius", world.cast_shape(&ball(0.0), here, Vec3::X, one, any()));
    refused("position", world.cast_shape(&ball(1.0), outside, Vec3::X, one, any()));
    refused("shape", world.bodies_overlapping(&mesh, here, any()));
    refused(
        "rotation",
        world.bodies_overlapping(&ball(1.0), Pose::new(here, Quat::from([Fx::ZERO; 4])), any()),
    );
    refused("shape", world.separation(level, other_level));
    refused("shape", world.separation(bare, level));
    refused("to", world.separation(level, level));
    assert!(matches!(world.separation(level, gone), Err(Error::Missing { .. })));
}
