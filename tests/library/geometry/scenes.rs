//! Shared shapes in scenes, and the rules for the files that they name.

use std::fs;

use tautline::limits::MAX_MODEL_BYTES;
use tautline::scene::{Scene, SceneError};
use tautline::{Fx, GeometryView, Pose, Quat, Shape, Vec3, fx};
use tempfile::TempDir;

pub const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

fn body(shape: &str) -> String {
    format!("[[body]]\nname = 'rock'\nkind = 'fixed'\nshape = {{ {shape} }}\n")
}

/// Loads a scene from a folder that also holds some files.
pub fn load(text: &str, files: &[(&str, &[u8])]) -> Result<Scene, SceneError> {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for (name, content) in files.iter().chain([&("scene.toml", text.as_bytes())]) {
        fs::write(folder.path().join(name), content).unwrap();
    }
    Scene::from_file(folder.path().join("scene.toml"))
}

/// The shape with these keys, or the error's text, which must name the body and its line.
pub fn shape_of(keys: &str, files: &[(&str, &[u8])]) -> Result<Shape, String> {
    let scene = load(&body(keys), files).map_err(|error| {
        assert!(error.line == Some(4) && error.message.starts_with("body \"rock\": "), "{error}");
        error.to_string()
    })?;
    Ok(scene.world().bodies().next().unwrap().1.props().shape.clone().unwrap())
}

/// The mesh in the first of some files.
pub fn mesh_of(files: &[(&str, &[u8])]) -> Result<Shape, String> {
    shape_of(&format!("type = 'mesh', file = '{}'", files[0].0), files)
}

pub fn triangles(shape: &Shape) -> Vec<[Vec3; 3]> {
    let GeometryView::Mesh { vertices, triangles, .. } = shape.geometry().unwrap().view() else {
        panic!("no mesh")
    };
    triangles.iter().map(|triangle| triangle.map(|corner| vertices[corner as usize])).collect()
}

#[track_caller]
pub fn says(outcome: Result<Shape, String>, words: &str) {
    let error = outcome.expect_err(words);
    assert!(error.contains(words), "want {words:?}, not: {error}");
}

#[test]
fn each_shape_is_its_plain_call() {
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
    let (listed, hull) = ("[[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]", Shape::hull(&corners).unwrap());
    let turned = Pose::new(Vec3::Y, Quat::new(fx!(0), fx!(3), fx!(0), fx!(4)));
    let parts = "{ type = 'sphere', radius = 2, position = [0, 1, 0], rotation = [0, 3, 0, 4] }, { type = 'hull', file = 'a.obj' }";
    let scaled = |x, y, z| Shape::hull(&[Vec3::ZERO, Vec3::X * x, Vec3::Y * y, Vec3::Z * z]);
    let cases = [
        (format!("type = 'hull', points = {listed}"), Ok(hull.clone())),
        (
            format!("type = 'mesh', vertices = {listed}, triangles = [[0, 1, 3]]"),
            Shape::mesh(&corners, &[[0, 1, 3]]),
        ),
        (
            format!("type = 'compound', parts = [{parts}]"),
            Shape::compound(&[(turned, Shape::Sphere { radius: fx!(2) }), (Pose::IDENTITY, hull)]),
        ),
        (
            "type = 'height_field', cell = [2, 3], heights = [[1, 2, 3], [4, 5, 6]]".into(),
            Shape::height_field(3, &[1, 2, 3, 4, 5, 6].map(Fx::from_int), [fx!(2), fx!(3)]),
        ),
        ("type = 'hull', file = 'a.obj', scale = 0.1".into(), scaled(fx!(0.1), fx!(0.1), fx!(0.1))),
        ("type = 'hull', file = 'a.obj', scale = [2, -3, 4]".into(), scaled(fx!(2), fx!(-3), fx!(4))),
    ];
    for (keys, wanted) in cases {
        assert_eq!(shape_of(&keys, &[("a.obj", TETRAHEDRON.as_bytes())]), Ok(wanted.unwrap()), "{keys}");
    }
}

#[test]
fn a_bad_shape_is_refused_with_its_body_and_the_entry_at_fault() {
    let square = "[[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]";
    let mesh =
        |second: &str| format!("type = 'mesh', vertices = {square}, triangles = [[0, 1, 2], {second}]");
    for (keys, words) in [
        (&*mesh("[1, 2, 7]"), "triangle 1: it uses vertex 7"),
        (&mesh("[1, 2, 2]"), "triangle 1: it has no area"),
        (&mesh("[1, 2]"), "three indices"),
        (&format!("type = 'hull', points = {square}"), "`points`"),
        (&format!("type = 'hull', points = {square}, scale = 2"), "without `file`"),
        (&format!("type = 'hull', points = {square}, file = 'a.obj'"), "unknown key `points`"),
        (
            "type = 'compound', parts = [{ type = 'sphere', radius = 1 }, { type = 'sphere', radius = 0 }]",
            "part 1",
        ),
        ("type = 'compound', parts = [{ type = 'mesh', file = 'a.obj' }]", "part 0"),
        ("type = 'compound', parts = [{ type = 'box' }]", "part 0: `half_extents` is missing"),
        ("type = 'height_field', cell = [1, 1], heights = [[0, 0], [0]]", "1 in row 1, but 2 in row 0"),
        ("type = 'height_field', cell = [1, 1], heights = [[0, 0]]", "two rows of two"),
        ("type = 'mesh', file = 'a.obj', scale = [1, 0, 1]", "cannot be zero"),
        ("type = 'mesh', file = 'a.obj', scale = 1e5", "vertex 1"),
        ("type = 'mesh', file = 'b.obj'", "b.obj cannot be read"),
        ("type = 'mesh', file = 'scene.toml'", ".obj, .gltf or .glb"),
        ("type = 'mesh', file = '/a.obj'", "relative path"),
    ] {
        says(shape_of(keys, &[("a.obj", TETRAHEDRON.as_bytes())]), words);
    }
}

#[test]
fn a_file_that_is_named_twice_is_read_once_and_shared() {
    let later =
        "[[command]]\ntick = 0\ndo = 'set'\nname = 'rock'\nshape = { type = 'mesh', file = 'sub/../a.obj' }";
    let scene =
        load(&(body("type = 'mesh', file = 'a.obj'") + later), &[("a.obj", TETRAHEDRON.as_bytes())]).unwrap();
    assert_eq!(scene.model_files().len(), 1);
    let address = |world: &tautline::World| match world.snapshot().geometry()[0].view() {
        GeometryView::Mesh { vertices, .. } => vertices.as_ptr(),
        other => panic!("{other:?}"),
    };
    let mut world = scene.world();
    scene.apply_due(&mut world).unwrap();
    assert_eq!(address(&world), address(&scene.world()));
}

#[test]
fn a_huge_file_a_folder_and_any_file_in_parsed_text_are_refused() {
    let (folder, text) = (TempDir::new().unwrap(), body("type = 'mesh', file = 'a.obj'"));
    let (scene, model) = (folder.path().join("scene.toml"), folder.path().join("a.obj"));
    fs::write(&scene, &text).unwrap();
    fs::File::create(&model).unwrap().set_len(u64::from(MAX_MODEL_BYTES) + 1).unwrap();
    assert!(Scene::from_file(&scene).unwrap_err().message.contains("256 MiB at most"));
    fs::remove_file(&model).and(fs::create_dir(&model)).unwrap();
    assert!(Scene::from_file(&scene).unwrap_err().message.contains("not an ordinary file"));
    assert!(Scene::parse(&text).unwrap_err().message.contains("read from a file"));
}

#[test]
fn a_mesh_on_a_dynamic_body_is_refused() {
    let text = body("type = 'mesh', file = 'a.obj'").replace("fixed", "dynamic");
    let error = load(&text, &[("a.obj", TETRAHEDRON.as_bytes())]).unwrap_err();
    assert!(error.message.starts_with("body \"rock\": `shape` is a mesh"), "{error}");
}
