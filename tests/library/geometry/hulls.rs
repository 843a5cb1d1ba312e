//! Hulls of model files.

use glam::DVec3;
use tautline::limits::{MAX_HULL_POINTS, MAX_HULL_VERTICES};
use tautline::{GeometryView, Shape, Vec3};

use super::scenes::{TETRAHEDRON, says, shape_of};

fn hull(text: &str) -> Result<Shape, String> {
    shape_of("type = 'hull', file = 'a.obj'", &[("a.obj", text.as_bytes())])
}

fn cloud<'a>(points: impl IntoIterator<Item = &'a DVec3>) -> String {
    points.into_iter().map(|point| format!("v {:.7} {:.7} {:.7}\n", point.x, point.y, point.z)).collect()
}

/// Points spread evenly over a unit sphere, along a Fibonacci spiral.
fn sphere(count: u32) -> Vec<DVec3> {
    let point = |at: u32| {
        let (y, angle) =
            (1.0 - f64::from(2 * at + 1) / f64::from(count), f64::from(at) * 2.399_963_229_728_653);
        DVec3::new(angle.cos(), 0.0, angle.sin()) * (1.0 - y * y).sqrt() + DVec3::Y * y
    };
    (0..count).map(point).collect()
}

#[test]
fn vertices_that_no_face_with_an_area_uses_are_left_out() {
    let text = format!("{TETRAHEDRON}v 50 0 0\nv 9e4 0 0\nv nan 0 0\nf 1 2 5\nl 1 6");
    assert_eq!(hull(&text), Ok(Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap()));
    says(hull("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 inf 0"), "line 5: `inf`: the number is not finite");
}

#[test]
fn every_vertex_counts_if_the_faces_span_no_volume() {
    let (points, wanted) = ("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n", hull(TETRAHEDRON).unwrap());
    for faces in ["", "p 1 2", "f 1 2 2", "f 1 2 3"] {
        assert_eq!(hull(&format!("{points}{faces}")).as_ref(), Ok(&wanted), "{faces}");
    }
}

#[test]
fn a_hull_with_few_enough_corners_keeps_them_all_among_any_number_of_points() {
    let corners = sphere(MAX_HULL_VERTICES);
    let inside: Vec<_> = sphere(MAX_HULL_POINTS).into_iter().map(|point| point * 0.97).collect();
    assert_eq!(hull(&cloud(inside.iter().chain(&corners))).unwrap(), hull(&cloud(&corners)).unwrap());

    let grid = |side: i32| (0..side.pow(3)).map(move |at| [at % side, at / side % side, at / side / side]);
    let sheared = |[x, y, z]: [i32; 3]| DVec3::from([x + y, y + z, z - 2 * x].map(f64::from));
    let [all, corners] =
        [grid(11).map(sheared).collect(), Vec::from_iter(grid(2).map(|it| sheared(it) * 10.0))];
    assert_eq!(hull(&cloud(&all)).unwrap(), hull(&cloud(&corners)).unwrap());
    says(hull(&cloud(&all[..121]).repeat(3)), "flat hull");
}

#[test]
fn a_hull_of_too_many_corners_keeps_its_bounds_and_loses_little() {
    let ring = |at: u32| {
        DVec3::new((f64::from(at / 2) * 0.01).cos(), f64::from(at % 2), (f64::from(at / 2) * 0.01).sin())
    };
    for (points, tolerance) in [(sphere(20_000), 0.025), ((0..1_256).map(ring).collect(), 0.002)] {
        let shape = hull(&cloud(&points)).unwrap();
        assert_eq!(hull(&cloud(points.iter().rev())).as_ref(), Ok(&shape));
        let GeometryView::Hull { vertices, triangles, .. } = shape.geometry().unwrap().view() else {
            panic!("no hull")
        };
        assert_eq!(vertices.len(), MAX_HULL_VERTICES as usize);
        let corners: Vec<_> = vertices.iter().copied().map(DVec3::from).collect();
        for pick in [DVec3::min, DVec3::max] {
            let [kept, given] =
                [&corners, &points].map(|points| points.iter().copied().reduce(pick).unwrap());
            assert!(kept.distance(given) < 1e-6, "{kept} is not {given}");
        }
        for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|corner| corners[corner as usize])) {
            let normal = (b - a).cross(c - a).normalize();
            let lost = points.iter().step_by(3).map(|&point| normal.dot(point - a)).fold(0.0, f64::max);
            assert!(lost < tolerance, "a point is {lost} m outside");
        }
    }
}
