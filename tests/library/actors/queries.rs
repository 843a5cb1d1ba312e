//! Queries and shots, against distances to planes and lines.

use glam::DVec3;
use tautline::{ActorHit, Filter, Fx, Shot, Vec3, fx, vec3};

use super::{cube, pole, sheet};
use crate::check::sweep;
use crate::rig::{Rig, line, vector};
use crate::shapes::ball;

#[test]
fn each_query_says_where_it_hit() {
    sweep([DVec3::ZERO, DVec3::splat(1e6)], |origin, check| {
        let (mut rig, all, far) = (Rig::earth(60), Filter::default, Fx::MAX);
        let at = |x: f64, y: f64, z: f64| vector(origin + DVec3::new(x, y, z));
        let cloth = rig.cast(sheet(origin, 2.0, 3).radius(fx!(0.1)).tag(7));
        let jelly = rig.cast(cube(origin + DVec3::X * 9.0, 1e5, 3));
        let rod =
            rig.cast(tautline::ActorDef::rod([at(0.0, 0.0, 9.0), at(4.0, 0.0, 9.0)], 4).radius(fx!(0.1)));
        let mut expect =
            |what: &str, hit: Option<ActorHit>, actor, distance: f64, point: Vec3, normal: DVec3| {
                let hit = hit.expect(what);
                assert_eq!(hit.actor, actor, "{what}");
                check.at_most(what, (hit.distance.to_f64() - distance).abs(), 1e-4);
                check.close("point", hit.point.into(), DVec3::from(point), 1e-4);
                check.close("normal", hit.normal.into(), normal, 1e-3);
            };
        let hit = rig.cast_ray_at_actors(at(0.9, -5.0, 1.2), Vec3::Y, far, all()).unwrap();
        assert_eq!(hit.map(|hit| (hit.tag, hit.particle)), Some((7, 4)));
        expect("ray", hit, cloth, 4.9, at(0.9, -0.1, 1.2), -DVec3::Y);
        let hit = rig.cast_ray_at_actors(at(-0.06, 5.0, 0.5), -Vec3::Y, far, all()).unwrap();
        expect("ray on the hem", hit, cloth, 4.92, at(-0.06, 0.08, 0.5), DVec3::new(-0.6, 0.8, 0.0));
        let hit = rig.cast_shape_at_actors(&ball(0.4), at(2.2, 3.0, 9.0), -Vec3::Y, far, all()).unwrap();
        assert_eq!(hit.map(|hit| (hit.part, hit.particle)), Some((2, 2)));
        expect("cast", hit, rod, 2.5, at(2.2, 0.1, 9.0), DVec3::Y);
        let hit = rig.actors_at(at(9.05, 0.15, 0.02), all()).unwrap().pop();
        expect("point inside", hit, jelly, -0.11, at(9.05, 0.26, 0.02), DVec3::Y);
        let hit = rig.cast_ray_at_actors(at(9.0, 0.0, 0.0), Vec3::X, far, all()).unwrap();
        expect("ray from inside", hit, jelly, 0.0, at(9.0, 0.0, 0.0), -DVec3::X);
        let hit = rig.actors_overlapping(&ball(1.0), at(0.3, 1.0, 1.1), all()).unwrap().pop();
        expect("overlap", hit, cloth, -0.1, at(0.3, 0.1, 1.1), DVec3::Y);
        let hit = rig.nearest_actor(at(7.0, 0.1, 0.1), far, all()).unwrap();
        expect("nearest", hit, jelly, 1.74, at(8.74, 0.1, 0.1), -DVec3::X);

        assert_eq!(rig.cast_ray_at_actors(at(-0.11, 5.0, 0.5), -Vec3::Y, far, all()), Ok(None));
        assert_eq!(rig.cast_ray_at_actors(at(1.0, 5.0, 1.0), -Vec3::Y, fx!(4.89), all()), Ok(None));
        assert_eq!(rig.actors_at(at(9.0, 0.27, 0.0), all()), Ok(vec![]));
    });
}

#[test]
fn hits_come_by_distance_then_id_and_filters_pass_actors_over() {
    let mut rig = Rig::earth(60);
    let [low, high, twin] = [0.0, 2.0, 2.0].map(|y| rig.cast(sheet(DVec3::Y * y, 1.0, 3)));
    let found = |rig: &Rig, filter| {
        let hits = rig.cast_ray_at_all_actors(vec3!(0.3, 9, 0.4), -Vec3::Y, Fx::MAX, filter).unwrap();
        hits.iter().map(|hit| hit.actor).collect::<Vec<_>>()
    };
    assert_eq!(found(&rig, Filter::default()), [high, twin, low]);
    assert_eq!(found(&rig, Filter::default().skip_actor(high)), [twin, low]);
    rig.retune_actor(low, |props| props.categories = 0b10).unwrap();
    assert_eq!(found(&rig, Filter::default().mask(0b10)), [low]);
    rig.remove_actor(twin).unwrap();
    assert_eq!(found(&rig, Filter::default()), [high, low]);
    let error = rig.cast_ray_at_actors(Vec3::ZERO, Vec3::ZERO, Fx::MAX, Filter::default()).unwrap_err();
    assert_eq!(error.to_string(), "query: `direction` is zero");
}

#[test]
fn an_actor_takes_a_shot_and_shields_the_rope_behind_it() {
    let mut rig = Rig::space(60);
    let (rod, rope) = (rig.cast(pole(2.0, 100.0, 4)), rig.lay(line([[0.0, -1.0, 0.0], [2.0, -1.0, 0.0]], 4)));
    assert_eq!(rig.shoot(Shot::new(vec3!(1.1, 5, 0), -Vec3::Y, fx!(100), fx!(2))), Ok(None));
    assert_eq!((rig[rod].velocities()[2], rig.ropes().count()), (vec3!(0, -4, 0), 1));
    let shot = rig.shoot(Shot::new(vec3!(1.1, -5, 0), Vec3::Y, fx!(100), fx!(2))).unwrap();
    assert_eq!((shot.map(|shot| shot.hit.rope), rig[rod].velocities()[2]), (Some(rope), vec3!(0, -4, 0)));
}
