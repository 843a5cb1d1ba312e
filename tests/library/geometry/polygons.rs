//! Faces of many corners in OBJ files.

use std::f64::consts::TAU;

use proptest::prelude::*;
use tautline::{Shape, Vec3};

use super::scenes::{mesh_of, says, shape_of, triangles};

type Point = [i64; 2];

/// A face whose coordinates are in 1,024ths of a metre, on a slope.
fn obj(outline: &[Point]) -> String {
    let vertex =
        |&[x, z]: &Point| format!("v {} {} {}\n", x as f64 / 1024.0, x as f64 / 4096.0, z as f64 / 1024.0);
    let corners: String = (1..=outline.len()).map(|corner| format!(" {corner}")).collect();
    format!("{}f{corners}", outline.iter().map(vertex).collect::<String>())
}

fn mesh(outline: &[Point]) -> Result<Shape, String> {
    mesh_of(&[("a.obj", obj(outline).as_bytes())])
}

fn pieces(shape: &Shape) -> Vec<[Point; 3]> {
    let flat = |corner: Vec3| [corner.x, corner.z].map(|part| part.to_bits() >> 22);
    triangles(shape).into_iter().map(|triangle| triangle.map(flat)).collect()
}

fn edges(outline: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

fn twice_area(outline: &[Point]) -> i64 {
    edges(outline).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum()
}

/// How often an outline winds about a place that is just off a point, and so on no edge.
fn winding(outline: &[Point], [x, y]: Point) -> i32 {
    let crossing = |(a, b): (Point, Point)| match (a[1] <= y, b[1] <= y) {
        (true, false) => i32::from(twice_area(&[a, b, [x, y]]) > 0),
        (false, true) => -i32::from(twice_area(&[a, b, [x, y]]) < 0),
        _ => 0,
    };
    edges(outline).map(crossing).sum()
}

/// The triangles wind as the outline does, have its area, and cover just its inside.
#[track_caller]
fn is_covered(outline: &[Point]) {
    let (pieces, whole) = (pieces(&mesh(outline).unwrap()), twice_area(outline));
    assert!(pieces.iter().all(|piece| twice_area(piece).signum() == whole.signum()));
    assert_eq!(pieces.iter().map(|piece| twice_area(piece)).sum::<i64>(), whole);
    for piece in pieces.iter().step_by(1 + pieces.len() / 20) {
        let center = [0, 1].map(|axis| piece.iter().map(|corner| corner[axis]).sum::<i64>() / 3);
        let layers: i32 = pieces.iter().map(|piece| winding(piece, center)).sum();
        assert_eq!(layers, winding(outline, center), "at {center:?}");
    }
}

/// The same outline with more corners along each edge.
fn subdivided(outline: &[Point], parts: i64) -> Vec<Point> {
    let along = |(a, b): (Point, Point)| {
        (0..parts).map(move |at| [0, 1].map(|axis| a[axis] * (parts - at) + b[axis] * at))
    };
    edges(outline).flat_map(along).collect()
}

#[test]
fn faces_that_touch_themselves_are_covered_from_any_start_at_any_size() {
    let keyhole = [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0], [3, 3], [3, 6], [6, 6], [6, 3], [3, 3]];
    let hole_on_an_edge = [[0, 0], [4, 0], [2, 3], [6, 3], [4, 0], [8, 0], [8, 8], [0, 8]];
    let corner_on_an_edge = [[0, 0], [8, 0], [8, 8], [4, 0], [0, 8]];
    let islands = [[0, 0], [9, 0], [9, 3], [6, 0], [3, 0], [0, 3]];
    let spikes = [[0, 0], [4, 0], [9, -5], [4, 0], [4, 4], [2, 2], [4, 4], [0, 4]];
    for outline in [&keyhole[..], &hole_on_an_edge, &corner_on_an_edge, &islands, &spikes] {
        for (start, parts) in (0..outline.len()).flat_map(|start| [(start, 1), (start, 60)]) {
            let mut outline = subdivided(outline, parts);
            outline.rotate_left(start * parts as usize);
            is_covered(&outline);
            is_covered(&outline.iter().map(|&[x, y]| [y, x]).collect::<Vec<_>>());
        }
    }
}

#[test]
fn a_comb_and_a_spiral_of_100_000_corners_are_covered() {
    let teeth = (0..25_000).flat_map(|at| [[2 * at, 1], [2 * at, 900], [2 * at + 1, 900], [2 * at + 1, 1]]);
    let turned = |[x, y]: Point| [4 * x - 3 * y, 3 * x + 4 * y];
    is_covered(&teeth.chain([[49_999, 0], [0, 0]]).map(turned).collect::<Vec<_>>());

    let arm = |width: f64| {
        (0..50_000).map(move |at| {
            let (radius, angle) = (f64::from(at) * 20.0 + 9_000.0 + width, f64::from(at) * TAU / 500.0);
            [angle.cos(), angle.sin()].map(|part| (part * radius) as i64)
        })
    };
    is_covered(&arm(0.0).chain(arm(4_000.0).rev()).collect::<Vec<_>>());
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    /// Cells of a grid, each reached from the origin and back along the grid's lines, which overlap.
    #[test]
    fn cells_that_are_joined_by_slits_are_covered(cells in prop::collection::btree_set([0..9_i64, 0..9_i64], 45..70)) {
        let visit = |&[x, y]: &Point| [[0, 0], [x, 0], [x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1], [x, y], [x, 0]];
        let outline: Vec<_> = cells.iter().flat_map(visit).map(|[x, y]| [30 * x + 6 * y, 30 * y - 12 * x]).collect();
        is_covered(&outline);
    }

    #[test]
    fn stars_are_covered(radii in prop::collection::vec(1_000.0..90_000.0_f64, 5..600)) {
        let corner = |(at, radius): (usize, &f64)| {
            let angle = TAU * at as f64 / radii.len() as f64;
            [angle.cos(), angle.sin()].map(|part| (part * radius) as i64)
        };
        is_covered(&radii.iter().enumerate().map(corner).collect::<Vec<_>>());
    }
}

#[test]
fn a_face_that_crosses_itself_is_split_as_viewers_do_unless_it_is_large() {
    let bow_tie @ [a, b, c, d] = [[0, 0], [4, 4], [4, 0], [0, 4]];
    let mut found: Vec<_> = pieces(&mesh(&bow_tie).unwrap());
    found.iter_mut().for_each(|piece| piece.sort());
    found.sort();
    assert!(found == [[a, d, c], [a, c, b]] || found == [[a, d, b], [d, c, b]], "{found:?}");

    let large = subdivided(&bow_tie, 101);
    says(mesh(&large), "line 405: a face of 404 corners crosses itself");
    let solid = obj(&large) + "\nv 0 5 0\nf 1 2 -1";
    assert!(shape_of("type = 'hull', file = 'a.obj'", &[("a.obj", solid.as_bytes())]).is_ok());
}

#[test]
fn a_bent_face_keeps_its_corners() {
    // Seen along its normal, two corners of the second quad coincide.
    for last in ["0 0.2 4", "4 0.2 4"] {
        let text = format!("v 0 0 0\nv 4 0 0\nv 4 0 4\nv {last}\nf 1 2 3 4");
        let found = triangles(&mesh_of(&[("a.obj", text.as_bytes())]).unwrap());
        assert_eq!(found.len(), 2);
        assert!(found.as_flattened().iter().any(|corner| corner.y == tautline::fx!(0.2)));
    }
}
