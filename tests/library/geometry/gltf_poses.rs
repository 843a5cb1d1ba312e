//! What a viewer shows of a glTF at rest: sparse and quantised data, morph targets, skins and instances.

use glam::{DMat4, DQuat, DVec3};
use tautline::Shape;

use super::exporter::{BYTE, Exporter, FLOAT, NORMALIZED, SHORT, UNSIGNED_BYTE, UNSIGNED_SHORT};
use super::scenes::{mesh_of, says, triangles};

const TRIANGLE: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
const MESH: &str = r#""meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}]"#;

/// A file whose accessor 0 is the triangle.
fn triangle() -> Exporter {
    Exporter::default().floats(&TRIANGLE)
}

fn read(file: &Exporter, meshes: &str, nodes: &str) -> Result<Shape, String> {
    mesh_of(&[("a.glb", &file.glb(&format!(r#"{meshes}, "nodes": [{nodes}]"#)))])
}

fn placed(matrix: DMat4) -> [DVec3; 3] {
    TRIANGLE.map(|corner| matrix.transform_point3(corner.map(f64::from).into()))
}

#[track_caller]
fn shows(outcome: Result<Shape, String>, wanted: &[[impl Into<DVec3> + Copy; 3]]) {
    let found = triangles(&outcome.unwrap()).concat();
    assert_eq!(found.len(), 3 * wanted.len());
    for (&found, &wanted) in found.iter().zip(wanted.as_flattened()) {
        assert!(DVec3::from(found).distance(wanted.into()) < 1e-6, "{found:?} is not {}", wanted.into());
    }
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let meshes = MESH.replace(": 0", ": 1");
    let with = |changes: &[_], more| read(&triangle().sparse(3, changes, more), &meshes, r#"{"mesh": 0}"#);
    let changes = [(0, [4.0, 0.0, 0.0]), (2, [0.0, 5.0, 6.0])];
    shows(with(&changes, r#", "bufferView": 0"#), &[[[4.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 5.0, 6.0]]]);
    shows(with(&changes, ""), &[[[4.0, 0.0, 0.0], [0.0; 3], [0.0, 5.0, 6.0]]]);
    says(with(&[changes[1], changes[0]], ""), "accessor 1: its sparse indices must rise");
    says(with(&[(3, [1.0; 3])], ""), "stay below 3");
}

#[test]
fn quantised_positions_are_whole_or_normalised() {
    let meshes = format!(r#"{MESH}, "extensionsRequired": ["KHR_mesh_quantization"]"#);
    for (component, least, greatest) in
        [(BYTE, -128, 127), (UNSIGNED_BYTE, 0, 255), (SHORT, -32_768, 32_767), (UNSIGNED_SHORT, 0, 65_535)]
    {
        let stored = [[least, 0, 0], [0, greatest, 0], [0, 0, 100]];
        let with = |more| {
            let file =
                Exporter::default().dense(component, &stored.map(|it| it.map(|part| part as f32)), more);
            read(&file, &meshes, r#"{"mesh": 0, "scale": [0.125, 0.125, 0.125]}"#)
        };
        shows(with(""), &[stored.map(|it| it.map(|part| f64::from(part) / 8.0))]);
        let normalised = |part| (f64::from(part) / f64::from(greatest)).max(-1.0) / 8.0;
        shows(with(NORMALIZED), &[stored.map(|it| it.map(normalised))]);
    }
}

#[test]
fn morph_targets_have_their_nodes_weights_or_else_their_meshes() {
    let file =
        triangle().floats(&[[0.0, 4.0, 0.0]; 3]).sparse(3, &[(1, [8.0, 0.0, 0.0])], "").floats(&[[0.0; 3]]);
    let meshes = |weights: &str| {
        format!(
            r#""meshes": [{{{weights} "primitives": [{{"attributes": {{"POSITION": 0}},
                "targets": [{{"POSITION": 1}}, {{"NORMAL": 1}}, {{"POSITION": 2}}, {{"POSITION": 3}}]}}]}}]"#
        )
    };
    let weighted = meshes(r#""weights": [0.5, 1, -0.25, 0],"#);
    shows(read(&file, &meshes(""), r#"{"mesh": 0}"#), &[placed(DMat4::IDENTITY)]);
    shows(read(&file, &weighted, r#"{"mesh": 0}"#), &[[[1.0, 2.0, 0.0], [-2.0, 4.0, 0.0], [0.0, 2.0, 3.0]]]);
    shows(
        read(&file, &weighted, r#"{"mesh": 0, "weights": [0, 0, 1, 0], "scale": [2, 1, 1]}"#),
        &[[[2.0, 0.0, 0.0], [16.0, 2.0, 0.0], [0.0, 0.0, 3.0]]],
    );
    says(
        read(&file, &weighted, r#"{"mesh": 0, "weights": [0, 0, 0, 1]}"#),
        "morph target 3: accessor 3 has 1 elements for 3 vertices",
    );
}

const SKINNED: &str = r#""skins": [{"joints": [2, 3], "inverseBindMatrices": 1}], "meshes": [{"primitives": [
    {"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3, "JOINTS_1": 4, "WEIGHTS_1": 5}}]}]"#;

/// The first vertex follows joint 0, the second has a share of each from two sets that do not sum to one,
/// and the third has no weight.
fn skinned(inverses: [DMat4; 2]) -> Exporter {
    (triangle().floats(&inverses.map(|matrix| matrix.as_mat4().to_cols_array())))
        .dense(UNSIGNED_BYTE, &[[0.0, 99.0, 0.0, 0.0], [0.0; 4], [1.0, 0.0, 0.0, 0.0]], "")
        .floats(&[[1.0, 0.0, 0.0, 0.0], [0.0, 0.6, 0.0, 0.0], [0.0; 4]])
        .dense(UNSIGNED_SHORT, &[[1.0; 4]; 3], "")
        .dense(UNSIGNED_BYTE, &[[0.0; 4], [0.0, 0.0, 0.0, 51.0], [0.0; 4]], NORMALIZED)
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let inverses = [DMat4::from_translation(DVec3::NEG_Y), DMat4::from_scale(DVec3::splat(0.5))];
    let hip = DMat4::from_translation(DVec3::new(5.0, 0.0, 0.0));
    let knee = hip * DMat4::from_quat(DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8));
    let (first, second) = (placed(hip * inverses[0]), placed(knee * inverses[1]));
    let wanted = [first[0], first[1] * 0.75 + second[1] * 0.25, second[2]];
    let nodes = r#"{"children": [1, 2]}, {"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
        {"translation": [5, 0, 0], "children": [3]}, {"rotation": [0, 0.6, 0, 0.8]}"#;
    let file = skinned(inverses);
    shows(read(&file, SKINNED, nodes), &[wanted]);
    // The skeleton is left out of the scene.
    shows(read(&file, SKINNED, &nodes.replace("[1, 2]", "[1]")), &[wanted]);

    let edited = |from, to| read(&file, &SKINNED.replace(from, to), nodes);
    shows(edited("JOINTS", "_OTHER"), &[placed(DMat4::from_scale(DVec3::splat(9.0)))]);
    shows(
        edited(r#", "inverseBindMatrices": 1"#, ""),
        &[[placed(hip)[0], placed(hip)[1] * 0.75 + placed(knee)[1] * 0.25, placed(knee)[2]]],
    );
    says(edited("[2, 3]", "[2]"), "vertex 1: its skin has no joint 1");
    says(edited("[2, 3]", "[2, 7]"), "skin 0: joint 1: node 7 is missing");
    says(edited("[2, 3]", "[2, 3, 0]"), "fewer inverse bind matrices");
    says(edited("WEIGHTS_1", "COLOR_0"), "no WEIGHTS_1");
}

#[test]
fn a_skin_in_its_bind_pose_keeps_the_stored_bits() {
    let joint =
        DMat4::from_rotation_translation(DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8), DVec3::new(0.1, 0.7, 0.3));
    let nodes = r#"{"children": [1, 2]}, {"mesh": 0, "skin": 0},
        {"translation": [0.1, 0.7, 0.3], "rotation": [0, 0.6, 0, 0.8], "children": [3]}, {}"#;
    let plain = read(&triangle(), MESH, r#"{"mesh": 0}"#).unwrap();
    assert_eq!(read(&skinned([joint.inverse(); 2]), SKINNED, nodes), Ok(plain));
}

fn instanced(attributes: &str) -> String {
    format!(r#""mesh": 0, "extensions": {{"EXT_mesh_gpu_instancing": {{"attributes": {{{attributes}}}}}}}"#)
}

#[test]
fn instances_are_placed_within_their_node_and_its_children_are_not_repeated() {
    let file = (triangle().sparse(3, &[(1, [10.0, 0.0, 0.0])], ""))
        .dense(
            SHORT,
            &[[0.0, 0.0, 0.0, 32_767.0], [0.0, -23_170.0, 0.0, 23_170.0], [0.0, 0.0, 0.0, 32_767.0]],
            NORMALIZED,
        )
        .floats(&[[1.0; 3], [2.0, -1.0, 1.0], [0.0; 3]])
        .floats(&[[0.0; 3]]);
    let with = |attributes| {
        let nodes = format!(
            r#"{{{}, "translation": [0, 7, 0], "children": [1]}}, {{"mesh": 0}}"#,
            instanced(attributes)
        );
        read(&file, &format!(r#"{MESH}, "extensionsRequired": ["EXT_mesh_gpu_instancing"]"#), &nodes)
    };
    let node = DMat4::from_translation(DVec3::Y * 7.0);
    let turn = DQuat::from_rotation_y(-90_f64.to_radians());
    let second = DMat4::from_scale_rotation_translation(DVec3::new(2.0, -1.0, 1.0), turn, DVec3::X * 10.0);
    shows(with(r#""TRANSLATION": 1, "ROTATION": 2, "SCALE": 3"#), &[node, node * second, node].map(placed));
    says(with(r#""TRANSLATION": 1, "SCALE": 4"#), "differ in count");
    says(with(r#""ROTATION": 1"#), "accessor 1: it must hold four");
    says(
        read(&file, MESH, &format!(r#"{{{}, "skin": 0}}"#, instanced(r#""SCALE": 3"#))),
        "both a skin and instances",
    );
}

#[test]
fn hidden_nodes_and_nodes_of_no_size_are_left_out() {
    let nodes = r#"{"children": [1, 3, 4, 5]},
        {"mesh": 0, "children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}}, {"mesh": 0},
        {"mesh": 0, "scale": [0, 0, 0], "translation": [0, -1e6, 0]}, {"translation": [3e38, 0, 0]}, {"mesh": 0}"#;
    assert_eq!(read(&triangle(), MESH, nodes).unwrap(), read(&triangle(), MESH, r#"{"mesh": 0}"#).unwrap());
}

#[test]
fn far_offsets_that_cancel_lose_nothing() {
    // An `f32` has steps of 8 mm here.
    let nodes = r#"{"translation": [-100000, 0, 0], "children": [1]}, {"mesh": 0, "translation": [100000.001, 0, 0]}"#;
    shows(read(&triangle(), MESH, nodes), &[placed(DMat4::from_translation(DVec3::X * 0.001))]);
    says(
        read(&triangle(), MESH, r#"{"mesh": 0, "translation": [1e5, 0, 0]}"#),
        "vertex 0 is at [100001.000, 0.000",
    );
}

#[test]
fn a_small_file_cannot_ask_for_unbounded_memory_or_work() {
    let file = triangle().bare::<3>(FLOAT, 3_000_000, "").bare::<3>(FLOAT, 4_000_000_000, "");
    let with = |attributes| read(&file, MESH, &format!("{{{}}}", instanced(attributes)));
    says(with(r#""TRANSLATION": 1"#), "more than 6291456 vertices");
    says(with(r#""_ID": 2"#), "4000000000 elements");

    let doubling: String = (1..60).map(|next| format!(r#"{{"children": [{next}, {next}]}}, "#)).collect();
    says(read(&file, MESH, &(doubling + r#"{"mesh": 0}"#)), "two parents");

    let points = vec![r#"{"attributes": {}, "mode": 0}"#; 9_000].join(", ");
    let children: Vec<_> = (1..=9_000).collect();
    let nodes = format!(r#"{{"children": {children:?}}}{}"#, r#", {"mesh": 0}"#.repeat(9_000));
    says(
        read(&file, &format!(r#""meshes": [{{"primitives": [{points}]}}]"#), &nodes),
        "more than 67108864 elements",
    );
}
