//! The input is a GLB or a glTF, or else the JSON of a GLB, a zero, and its binary chunk.

use crate::exporter::{BYTE, Exporter, NORMALIZED, SHORT, UNSIGNED_BYTE, container};
use crate::read_model;

pub fn run(bytes: &[u8]) -> bool {
    if bytes.starts_with(b"glTF") {
        return read_model("model.glb", bytes);
    }
    match bytes.iter().position(|&byte| byte == 0) {
        Some(end) => {
            read_model("model.glb", &container(&String::from_utf8_lossy(&bytes[..end]), &bytes[end + 1..]))
        }
        None => read_model("model.gltf", bytes),
    }
}

const MESHES: &str = r#""meshes": [{"weights": [0.5], "primitives": [
    {"attributes": {"POSITION": 0, "JOINTS_0": 3, "WEIGHTS_0": 4}, "indices": 1, "mode": 5, "targets": [{"POSITION": 2}]},
    {"attributes": {"POSITION": 5}, "mode": 6}]}], "skins": [{"joints": [0, 1], "inverseBindMatrices": 6}]"#;

const NODES: [&str; 4] = [
    r#"{"mesh": 0, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1]}"#,
    r#"{"mesh": 0, "skin": 0, "children": [1]}, {"translation": [1, 2, 3], "rotation": [0, 0.6, 0, 0.8]}"#,
    r#"{"mesh": 0, "weights": [2], "scale": [1, -2, 3], "extensions": {"KHR_node_visibility": {"visible": true}}}"#,
    r#"{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing":
        {"attributes": {"TRANSLATION": 2, "ROTATION": 4, "SCALE": 0}}}}"#,
];

pub fn seeds() -> Vec<Vec<u8>> {
    let corners = [[1.0, 1.0, 1.0], [9.0, 1.0, 1.0], [1.0, 9.0, 1.0], [1.0, 1.0, 9.0]];
    let identity = std::array::from_fn::<_, 16, _>(|at| f32::from(at % 5 == 0));
    let file = (Exporter::default().floats(&corners))
        .dense(UNSIGNED_BYTE, &[[0.0], [1.0], [2.0], [3.0], [0.0], [1.0]], "")
        .sparse(4, &[(1, [1.0, 2.0, 3.0]), (3, [0.0, 1.0, 0.0])], "")
        .dense(UNSIGNED_BYTE, &[[0.0, 1.0, 0.0, 0.0]; 4], "")
        .dense(BYTE, &[[100.0, 27.0, 0.0, 0.0]; 4], NORMALIZED)
        .dense(SHORT, &corners, "")
        .floats(&[identity; 2]);
    let files = NODES.map(|nodes| file.glb(&format!(r#"{MESHES}, "nodes": [{nodes}]"#)));
    // Without its header and the lengths of its chunks, a file's parts can grow and shrink.
    let opened = |file: &Vec<u8>| {
        let (json, rest) = file[20..].split_at(u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize);
        [json, &[0], &rest[8..]].concat()
    };
    files.iter().map(opened).chain([files[0].clone()]).collect()
}
