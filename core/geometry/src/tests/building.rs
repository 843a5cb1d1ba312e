//! Making shared shapes, refusing bad ones, and their bytes.

use std::string::ToString;
use std::{format, vec};

use tautline_base::Error;

use super::reference::{float, signed_distance};
use super::*;
use crate::shape::shared::Content;
use crate::{Geometry, GeometryStore, GeometryView};

fn corner_and_face_counts(hull: &Shape) -> (usize, usize) {
    let Some(Content::Hull(hull)) = hull.geometry().unwrap().content() else { panic!("not a hull") };
    (hull.vertices.len(), hull.faces.len())
}

fn one_of_each() -> [Shape; 4] {
    let ground = field(3, 1.0, |x, z| x * z);
    let parts =
        [ball(1.0), cuboid(1.0, 2.0, 3.0), capsule(1.0, 2.0), cylinder(1.0, 2.0), box_hull(1.0, 1.0, 1.0)];
    let pose = Pose::new(Vec3::X, Quat::new(fx!(1), fx!(2), fx!(3), fx!(4)));
    [
        box_hull(1.0, 2.0, 3.0),
        Shape::compound(&parts.map(|part| (pose, part))).unwrap(),
        soup(&ground),
        ground,
    ]
}

#[test]
fn a_hull_holds_its_points_whatever_their_order() {
    let scale = prop_oneof![Just(0.01), Just(1.0), Just(10_000.0)];
    check(100, (prop::collection::vec(any_pose(1.0), 12..80), scale), |(poses, scale)| {
        let mut points: Vec<_> = poses.iter().map(|pose| pose.position * number(scale)).collect();
        let hull = Shape::hull(&points).unwrap();
        assert!(
            points
                .iter()
                .all(|&point| signed_distance(&hull, &Pose::IDENTITY, float(point)) <= 1e-12 * scale)
        );
        assert_eq!(reference::triangles(&hull).len(), 2 * corner_and_face_counts(&hull).0 - 4);
        points.reverse();
        assert_eq!(Shape::hull(&points).unwrap(), hull);
        let geometry = hull.geometry().unwrap();
        assert_eq!(Geometry::from_bytes(&geometry.to_bytes()).unwrap().view(), geometry.view());
    });
}

#[test]
fn coplanar_triangles_merge_and_points_on_them_are_dropped() {
    let lattice: Vec<_> =
        (0..125).map(|at| Vec3::from([at % 5, at / 5 % 5, at / 25].map(Fx::from_int))).collect();
    assert_eq!(corner_and_face_counts(&Shape::hull(&lattice).unwrap()), (8, 6));
    check(50, any_pose(1.0), |pose| {
        let through_f32 = |corner| Vec3::try_from(<[f32; 3]>::from(pose.to_world(corner))).unwrap();
        let corners: Vec<_> = box_corners(1.0, 2.0, 0.5).into_iter().map(through_f32).collect();
        assert_eq!(corner_and_face_counts(&Shape::hull(&corners).unwrap()), (8, 6));
    });
}

#[test]
fn bad_shapes_are_refused_with_the_entry_at_fault() {
    let (square, one) = ([Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z, Vec3::X + Vec3::X], [Fx::ONE; 2]);
    let ring = |at: u32| vector(f64::from(at / 2).cos(), f64::from(at % 2), f64::from(at / 2).sin());
    let no_turn = Pose::new(Vec3::ZERO, Quat::from([Fx::ZERO; 4]));
    let cases = [
        (Shape::hull(&square), "hull: `points` make a flat hull"),
        (Shape::hull(&[Vec3::X; 9]), "make a flat hull"),
        (Shape::hull(&box_corners(1.0, 0.0004, 1.0)), "at least 0.001 m thick"),
        (Shape::hull(&square[..3]), "has 3 entries"),
        (Shape::hull(&box_corners(1.0, 10_001.0, 1.0)), "bad point 0"),
        (Shape::hull(&(0..258).map(ring).collect::<Vec<_>>()), "more than 256 corners"),
        (Shape::mesh(&square, &[[0, 1, 2], [0, 1, 4]]), "bad triangle 1: it has no area"),
        (Shape::mesh(&square, &[[0, 1, 2], [1, 1, 2]]), "bad triangle 1: it has no area"),
        (Shape::mesh(&square, &[[0, 1, 5]]), "bad triangle 0: it uses vertex 5"),
        (Shape::mesh(&square, &[]), "`triangles` has 0 entries"),
        (Shape::mesh(&[Vec3::X, Vec3::Y, FAR_AWAY], &[[0, 1, 2]]), "bad vertex 2"),
        (Shape::compound(&[]), "`parts` has 0 entries"),
        (
            Shape::compound(&[(Pose::IDENTITY, ball(1.0)), (Pose::IDENTITY, ball(0.0))]),
            "bad part 1: it has a `radius`",
        ),
        (Shape::compound(&[(Pose::IDENTITY, field(2, 1.0, |_, _| 0.0))]), "bad part 0: it has a `shape`"),
        (Shape::compound(&[(no_turn, ball(1.0))]), "`rotation`"),
        (Shape::height_field(1, &[Fx::ZERO; 4], one), "`columns`"),
        (Shape::height_field(2, &[Fx::ZERO; 5], one), "not whole rows of 2"),
        (Shape::height_field(2, &[Fx::ZERO; 4], [Fx::ONE, Fx::ZERO]), "`cell`"),
        (Shape::height_field(2, &[Fx::ZERO, Fx::ZERO, Fx::MAX, Fx::ZERO], one), "bad height 2"),
    ];
    for (result, words) in cases {
        let error = result.unwrap_err();
        assert!(
            matches!(error, Error::Invalid { .. }) && error.to_string().contains(words),
            "{error} lacks {words}"
        );
    }
    assert_eq!(
        corner_and_face_counts(&Shape::hull(&(0..256).map(ring).collect::<Vec<_>>()).unwrap()),
        (256, 130)
    );
}

#[test]
fn a_height_field_runs_along_x_and_then_z_about_the_origin() {
    let shape = Shape::height_field(3, &[0, 1, 2, 3, 4, 5].map(Fx::from_int), [fx!(1), fx!(4)]).unwrap();
    let GeometryView::HeightField { vertices, triangles, .. } = shape.geometry().unwrap().view() else {
        panic!()
    };
    assert_eq!([vertices[0], vertices[1], vertices[5]], [vec3!(-1, 0, -2), vec3!(0, 1, -2), vec3!(1, 5, 2)]);
    assert_eq!(triangles, [[0, 3, 1], [1, 3, 4], [1, 4, 2], [2, 4, 5]]);
}

#[test]
fn serde_writes_the_id_alone_and_a_store_links_it() {
    let config = bincode::config::standard();
    for shape in one_of_each() {
        let (geometry, bytes) =
            (shape.geometry().unwrap(), bincode::serde::encode_to_vec(&shape, config).unwrap());
        assert!(bytes.len() <= 18);
        let (stub, _): (Shape, _) = bincode::serde::decode_from_slice(&bytes, config).unwrap();
        assert!(stub == shape && stub.check().is_err() && !stub.is_solid());
        assert_eq!(manifolds(&stub, &Pose::IDENTITY, &ball(1.0), &Pose::IDENTITY, MARGIN), []);

        let mut store = GeometryStore::default();
        store.insert(stub.geometry().unwrap());
        let mut held = Some(stub);
        assert!(
            matches!(store.link(&mut held, ""), Err(tautline_base::Error::MissingGeometry { id, .. }) if id == geometry.id())
        );
        store.insert(geometry);
        assert_eq!((store.link(&mut held, ""), store.iter().len()), (Ok(()), 1));
        assert_eq!(held.unwrap().geometry().unwrap().view(), geometry.view());
    }
}

#[test]
fn ids_never_change() {
    let ids = one_of_each().map(|shape| format!("{}", shape.geometry().unwrap().id()));
    assert_eq!(
        ids,
        [
            "bd3310b958e491c4ac508f1018e734df",
            "c820b072deb15fcda762041de3afe849",
            "909dda691c23eeac704a5e51c1e00544",
            "4bec299dea645f9e7e876d7dabac1547"
        ]
    );
}

#[test]
fn damaged_bytes_are_refused_or_are_another_sound_geometry() {
    for shape in one_of_each() {
        let bytes = shape.geometry().unwrap().to_bytes();
        assert_eq!(Geometry::from_bytes(&bytes).unwrap().view(), shape.geometry().unwrap().view());
        assert!((0..bytes.len()).all(|length| Geometry::from_bytes(&bytes[..length]).is_err()));
        assert!(Geometry::from_bytes(&[&bytes[..], &[0]].concat()).is_err());
        for (at, flip) in (0..bytes.len()).flat_map(|at| [(at, 0x01), (at, 0x80), (at, 0xff)]) {
            let mut damaged = bytes.clone();
            damaged[at] ^= flip;
            if let Ok(geometry) = Geometry::from_bytes(&damaged) {
                assert_eq!(geometry.to_bytes(), damaged);
                assert_eq!(Shape::Shared(geometry).check(), Ok(()));
            }
        }
    }
    let nested = [vec![5, 1, 0, 0, 0], vec![0; 56]].concat().repeat(10_000);
    assert!(matches!(Geometry::from_bytes(&nested), Err(Error::Damaged { .. })));
}

#[test]
fn shapes_cross_threads() {
    let [hull, ..] = one_of_each();
    let volume = std::thread::scope(|scope| scope.spawn(|| hull.volume()).join().unwrap());
    assert_near(volume.to_f64(), 48.0, 1e-9);
}
