//! Queries for ropes, against distances to lines.

use glam::DVec3;
use tautline::{Filter, Fx, Place, RopeHit, RopeId, Vec3, fx, vec3};

use crate::check::sweep;
use crate::rig::{Rig, cuboid, fixed, line, vector};
use crate::shapes::ball;
use tautline::fuzz::Dice;

/// An L of two legs of 4 m and a radius of 0.1 m, with twice that length of rope in it.
fn elbow(rig: &mut Rig, corner: DVec3) -> RopeId {
    let points = [corner - DVec3::X * 4.0, corner, corner + DVec3::Z * 4.0];
    rig.lay(line(points, 16).radius(fx!(0.1)).tension(fx!(-1)).tag(7))
}

#[test]
fn each_query_says_where_along_the_rope_it_hit() {
    sweep([DVec3::ZERO, DVec3::splat(1e6)], |corner, check| {
        let mut rig = Rig::earth(60);
        let (rope, all, far) = (elbow(&mut rig, corner), Filter::default(), Fx::MAX);
        let at = |x: f64, y: f64, z: f64| vector(corner + DVec3::new(x, y, z));
        let mut expect =
            |what: &str, hit: Option<RopeHit>, along: f64, distance: f64, point: Vec3, normal: DVec3| {
                let hit = hit.expect(what);
                assert_eq!((hit.rope, hit.tag), (rope, 7));
                let found = DVec3::new(hit.along.to_f64(), hit.distance.to_f64(), 0.0);
                check.close(what, found, [along, distance, 0.0], 1e-4);
                check.close("point", hit.point.into(), DVec3::from(point), 1e-4);
                check.close("normal", hit.normal.into(), normal, 1e-3);
            };
        let hit = rig.cast_ray_at_ropes(at(-1.3, 5.0, 0.06), -Vec3::Y, far, all).unwrap();
        expect("ray", hit, 5.4, 4.92, at(-1.3, 0.08, 0.06), DVec3::new(0.0, 0.8, 0.6));
        let hit = rig.cast_ray_at_ropes(at(0.0, 0.0, 9.0), -Vec3::Z, far, all).unwrap();
        expect("ray on the end", hit, 16.0, 4.9, at(0.0, 0.0, 4.1), DVec3::Z);
        let hit = rig.cast_shape_at_ropes(&ball(0.4), at(3.0, 0.0, 2.2), -Vec3::X, far, all).unwrap();
        expect("cast", hit, 12.4, 2.5, at(0.1, 0.0, 2.2), DVec3::X);
        let hit = rig.ropes_at(at(-3.1, -0.04, 0.0), all).unwrap().pop();
        expect("point", hit, 1.8, -0.06, at(-3.1, -0.1, 0.0), -DVec3::Y);
        let hit = rig.ropes_overlapping(&ball(1.0), at(0.0, 1.0, 1.7), all).unwrap().pop();
        expect("overlap", hit, 11.4, -0.1, at(0.0, 0.1, 1.7), DVec3::Y);
        let hit = rig.nearest_rope(at(-1.0, 0.0, 3.3), far, all).unwrap();
        expect("nearest", hit, 14.6, 0.9, at(-0.1, 0.0, 3.3), -DVec3::X);

        assert_eq!(rig.cast_ray_at_ropes(at(-1.3, 5.0, 0.11), -Vec3::Y, far, all), Ok(None));
        assert_eq!(rig.cast_ray_at_ropes(at(-1.3, 5.0, 0.0), -Vec3::Y, fx!(4.89), all), Ok(None));
        assert_eq!(rig.nearest_rope(at(-1.0, 0.0, 3.3), fx!(0.89), all), Ok(None));
        assert_eq!(rig.ropes_at(at(-3.1, -0.11, 0.0), all), Ok(vec![]));
        assert_eq!(rig.ropes_overlapping(&cuboid([0.5; 3]), at(-1.0, 0.0, 1.0), all), Ok(vec![]));
    });
}

#[test]
fn hits_come_by_distance_then_id_and_filters_pass_ropes_over() {
    let mut rig = Rig::earth(60);
    let [low, high, twin] = [0.0, 2.0, 2.0].map(|y| elbow(&mut rig, DVec3::Y * y));
    let found = |rig: &Rig, filter| {
        let hits = rig.cast_ray_at_all_ropes(vec3!(-1, 9, 0), -Vec3::Y, Fx::MAX, filter).unwrap();
        assert_eq!(
            rig.cast_ray_at_ropes(vec3!(-1, 9, 0), -Vec3::Y, Fx::MAX, filter),
            Ok(hits.first().copied())
        );
        hits.iter().map(|hit| hit.rope).collect::<Vec<_>>()
    };
    assert_eq!(found(&rig, Filter::default()), [high, twin, low]);
    assert_eq!(found(&rig, Filter::default().skip_rope(high)), [twin, low]);
    rig.retune_rope(low, |props| props.categories = 0b10).unwrap();
    assert_eq!(found(&rig, Filter::default().mask(0b10)), [low]);
    rig.retune_rope(twin, |props| props.enabled = false).unwrap();
    assert_eq!(found(&rig, Filter::default()), [high, low]);

    let error = rig.cast_ray_at_ropes(Vec3::ZERO, Vec3::ZERO, Fx::MAX, Filter::default()).unwrap_err();
    assert_eq!(error.to_string(), "query: `direction` is zero");
    assert!(rig.nearest_rope(Vec3::ZERO, fx!(-1), Filter::default()).is_err());
    assert!(rig.ropes_overlapping(&ball(-1.0), Vec3::ZERO, Filter::default()).is_err());
}

#[test]
fn the_nearest_place_on_a_tangle_is_that_of_its_centre_line() {
    sweep(0..20, |seed, check| {
        let (mut rig, mut dice) = (Rig::earth(60), Dice::new(4 * seed, 0));
        let mut point = || DVec3::from(dice.vector(fx!(4), fx!(4)) + dice.vector(fx!(1), fx!(1)));
        let rope = rig.lay(line([(); 6].map(|()| point()), 30).static_start(true));
        rig.run(0.3);
        let probe = point() + DVec3::splat(0.1);
        let gap = |pair: &[DVec3]| {
            let chord = pair[1] - pair[0];
            let share = ((probe - pair[0]).dot(chord) / chord.length_squared().max(1e-18)).clamp(0.0, 1.0);
            probe.distance(pair[0] + chord * share)
        };
        let wanted = crate::check::least(rig.centre_line(rope).windows(2).map(gap));
        let hit = rig.nearest_rope(vector(probe), fixed(99.0), Filter::default()).unwrap().unwrap();
        check.near("gap", hit.distance.to_f64() + 0.02, wanted, 1e-5);
        check.near("gap to the place", rig.point(rope, Place::At(hit.along)).distance(probe), wanted, 1e-5);
    });
}
