//! OBJ files.

use tautline::limits::MAX_FACE_CORNERS;
use tautline::{Fx, Shape, Vec3, vec3};

use super::scenes::{TETRAHEDRON, mesh_of, says, shape_of, triangles};

fn mesh(text: &str) -> Result<Shape, String> {
    mesh_of(&[("sub/Level.OBJ", text.as_bytes())])
}

#[test]
fn decimals_are_exact_and_all_but_vertices_and_faces_is_passed_over() {
    // The first number is just over half a step, and the nearest double would round it down.
    let text = "\u{feff}v 1.0000000001164153218269348144531251 -2.5e-1 +3 1\r\nmtllib a.mtl\r\no thing # v 9\r\n\
                vn 0 1 0\r\nvt 0 0\r\n\tv 0 0 0 0.5 0.5 0.5\r\nv 0 1 \\\r\n 0\r\ns off\r\nl 1 2\r\nf 1/1/1 -2//1 3/1";
    let first = vec3!(1, -0.25, 3) + Vec3::X * Fx::EPSILON;
    assert_eq!(triangles(&mesh(text).unwrap()), [[first, Vec3::ZERO, Vec3::Y]]);
}

#[test]
fn a_concave_face_with_corners_in_line_is_covered_exactly_from_any_start() {
    // A U of area 7, with a corner in the middle of its base.
    let outline = [(0, 0), (1, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)];
    for (start, step) in (0..9).flat_map(|start| [(start, 1), (start, 8)]) {
        let vertices: String = outline.iter().map(|(x, z)| format!("v {x} 5 {z}\n")).collect();
        let corners: String = (0..9).map(|index| format!(" {}", (start + index * step) % 9 + 1)).collect();
        let pieces = triangles(&mesh(&format!("{vertices}f{corners}")).unwrap());
        let area: f64 = pieces.iter().map(|&[a, b, c]| (b - a).cross(c - a).length().to_f64() / 2.0).sum();
        assert_eq!((pieces.len(), area), (7, 7.0), "{corners}");
    }
}

#[test]
fn a_fault_is_refused_with_its_line() {
    for (line, words) in [
        ("f 1 2 5", "line 9: the face uses vertex 5, but only vertices 1 to 4"),
        ("f 0 1 2", "line 9: the face uses vertex 0"),
        ("f 1 2 -5", "line 9: the face uses vertex -5"),
        ("f 1 2 x", "line 9: `x` is not"),
        (
            &format!("f{}", " 1".repeat(MAX_FACE_CORNERS as usize + 1)),
            "line 9: a face may have 2097154 corners",
        ),
        ("v 1 2", "line 9: a vertex needs three"),
        ("v 1 2 x", "line 9: `x`"),
        ("v 1,5 2,0 3,0", "line 9: `1,5` has a comma"),
        ("v 1 2 nan\nf 1 2 5", "line 9: `nan`"),
        ("v 1 2 -1.#IND00\nf 1 2 5", "line 9: `-1.#IND00`: the number is not finite"),
        ("v 1 2 1e10\nf 1 2 5", "out of range"),
        ("v 2e9 2e9 -2e9\nv -2e9 2e9 2e9\nf 5 6 1 2", "vertex 4"),
        ("v 2e9 2e9 -2e9\nv -2e9 2e9 2e9\nf 5 6 1", "vertex 4"),
        ("surf 0 1 0 1 1 2 3 4", "free-form"),
    ] {
        says(mesh(&format!("{TETRAHEDRON}{line}")), words);
    }
    says(mesh("solid cube"), "no vertices");
    says(mesh("v 0 0 0\nv 1 0 0\nv 0 1 0"), "no faces");
    says(mesh("v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3"), "no faces with an area");
}

#[test]
fn faces_with_no_area_and_vertices_that_nothing_uses_are_left_out() {
    let wanted = mesh(TETRAHEDRON).unwrap();
    for lines in [
        "f\nf 1\nf 1 2",
        "f 1 2 2\nf 1 1 1",
        "v 2 0 0\nf 1 2 5\nf 1 2 5 2",
        "v 0.5 1e-11 0\nf 1 2 5",
        "v 9e4 0 0\nv nan -inf 1e30",
    ] {
        assert_eq!(mesh(&format!("{TETRAHEDRON}{lines}")).as_ref(), Ok(&wanted), "{lines}");
    }
}

#[test]
fn a_face_that_a_scale_leaves_no_area_is_left_out() {
    let text = format!("{TETRAHEDRON}v 0.5 1e-8 0\nf 1 2 5");
    let count = |scale| {
        let keys = format!("type = 'mesh', file = 'a.obj', scale = {scale}");
        triangles(&shape_of(&keys, &[("a.obj", text.as_bytes())]).unwrap()).len()
    };
    assert_eq!([count("1"), count("0.001")], [5, 4]);
}

#[test]
fn encodings_and_line_ends_give_one_mesh() {
    let wanted = mesh(TETRAHEDRON).unwrap();
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("# Kräne\n{TETRAHEDRON}").replace('\n', end);
        let marked = format!("\u{feff}{text}");
        let utf16 =
            [u16::to_le_bytes, u16::to_be_bytes].map(|order| marked.encode_utf16().flat_map(order).collect());
        let latin1: Vec<_> = text.chars().map(|letter| letter as u8).collect();
        for bytes in utf16.iter().chain([&latin1, &marked.clone().into_bytes()]) {
            assert_eq!(mesh_of(&[("a.obj", bytes)]).as_ref(), Ok(&wanted));
        }
        says(mesh(&format!("{text}f 1 2 5")), "line 10: ");
    }
}

#[test]
fn a_hull_needs_only_the_vertices() {
    let text = format!("{TETRAHEDRON}f 1 2 2");
    let hull = shape_of("type = 'hull', file = 'a.obj'", &[("a.obj", text.as_bytes())]);
    assert_eq!(hull, Ok(Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).unwrap()));
}
