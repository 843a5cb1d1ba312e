//! glTF and GLB files.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use glam::{DMat4, DQuat, DVec3};
use tautline::{Fx, Shape, Vec3};

use super::exporter::container;
use super::scenes::{load, mesh_of, says, triangles};

const CORNERS: [[f32; 3]; 4] = [[0.0, 0.0, 0.0], [0.1, 0.0, 0.0], [0.0, 0.0, 7.3], [0.1, -2.0, 7.3]];

const DOCUMENT: &str = r#"{
    "asset": {"version": "2.0"}, "extensionsRequired": ["KHR_texture_transform"],
    "scene": 1, "scenes": [{}, {"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}, {"attributes": {"POSITION": 0}, "mode": 1}]}],
    "accessors": [
        {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "count": 4, "type": "VEC3"},
        {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"}],
    "bufferViews": [{"buffer": 0, "byteLength": 64, "byteStride": 16}, {"buffer": 0, "byteOffset": 64, "byteLength": 12}],
    "buffers": [{"byteLength": 76}]
}"#;

/// The corners, interleaved with something else, and then the indices.
fn buffer() -> Vec<u8> {
    let floats = CORNERS.into_iter().flat_map(|[x, y, z]| [f32::NAN, x, y, z]).flat_map(f32::to_le_bytes);
    floats.chain([0_u16, 1, 2, 2, 1, 3].into_iter().flat_map(u16::to_le_bytes)).collect()
}

fn glb(json: &str) -> Vec<u8> {
    container(json, &buffer())
}

fn edited(from: &str, to: &str) -> Result<Shape, String> {
    assert!(DOCUMENT.contains(from), "{from}");
    mesh_of(&[("a.glb", &glb(&DOCUMENT.replacen(from, to, 1)))])
}

fn with_uri(uri: &str) -> Result<Shape, String> {
    let json = DOCUMENT.replace(r#""byteLength": 76"#, &format!(r#""byteLength": 76, "uri": "{uri}""#));
    mesh_of(&[("sub/a.gltf", json.as_bytes()), ("sub/the data.bin", &buffer())])
}

fn mesh(triangles: &[[u32; 3]]) -> Result<Shape, String> {
    Ok(Shape::mesh(&CORNERS.map(|corner| Vec3::try_from(corner).unwrap()), triangles).unwrap())
}

#[test]
fn every_container_gives_the_stored_floats() {
    let wanted = mesh(&[[0, 1, 2], [2, 1, 3]]);
    assert_eq!(mesh_of(&[("a.glb", &glb(DOCUMENT))]), wanted);
    assert_eq!(with_uri("the%20data.bin"), wanted);
    assert_eq!(
        with_uri(&format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer()))),
        wanted
    );
    assert_eq!(triangles(&wanted.unwrap())[0][1].x.to_f64(), f64::from(0.1_f32));
}

#[test]
fn a_chunk_of_another_type_is_passed_over() {
    let mut bytes = glb(&DOCUMENT.replace(r#""byteLength": 76"#, r#""byteLength": 76, "uri": "a.bin""#));
    let kind = bytes.windows(4).position(|word| word == b"BIN\0").unwrap();
    bytes[kind..][..4].copy_from_slice(b"NOTE");
    assert_eq!(mesh_of(&[("a.glb", &bytes), ("a.bin", &buffer())]), mesh(&[[0, 1, 2], [2, 1, 3]]));
}

#[test]
fn a_scene_lists_a_buffers_file_beside_its_model() {
    let json = DOCUMENT.replace(r#""byteLength": 76"#, r#""uri": "a.bin""#);
    let text = "body = [{ shape = { type = 'hull', file = 'a.gltf' } }]";
    let scene = load(text, &[("a.gltf", json.as_bytes()), ("a.bin", &buffer())]).unwrap();
    assert!(scene.model_files().iter().map(|path| path.file_name().unwrap()).eq(["a.gltf", "a.bin"]));
}

#[test]
fn strips_and_fans_become_triangles() {
    assert_eq!(edited(r#""indices": 1"#, r#""mode": 5"#), mesh(&[[0, 1, 2], [1, 2, 3]]));
    assert_eq!(edited(r#""indices": 1"#, r#""mode": 6"#), mesh(&[[0, 1, 2], [0, 2, 3]]));
    assert_eq!(edited(r#""indices": 1"#, r#""indices": 1, "mode": 5"#), mesh(&[[0, 1, 2], [2, 1, 3]]));
}

#[test]
fn nodes_place_their_meshes_in_fixed_point() {
    let nodes = r#"[
        {"children": [2, 1], "translation": [1, 2, 3], "rotation": [0, 0.6, 0, 0.8], "scale": [2, 3, -4]},
        {"mesh": 0, "matrix": [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1]}, {"mesh": 0}, {"mesh": 0}]"#;
    let parent = DMat4::from_scale_rotation_translation(
        DVec3::new(2.0, 3.0, -4.0),
        DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8),
        DVec3::new(1.0, 2.0, 3.0),
    );
    let child =
        DMat4::from_translation(DVec3::new(5.0, 6.0, 7.0)) * DMat4::from_rotation_z(90_f64.to_radians());
    let found = triangles(&edited(r#"[{"mesh": 0}]"#, nodes).unwrap()).concat();
    let wanted = [parent, parent * child].map(|matrix| {
        [0, 1, 2, 2, 1, 3].map(|corner| matrix.transform_point3(CORNERS[corner].map(f64::from).into()))
    });
    assert_eq!(found.len(), 12);
    for (found, wanted) in found.into_iter().zip(wanted.concat()) {
        assert!(DVec3::from(found).distance(wanted) < 1e-7, "{found:?} is not {wanted}");
    }
    // The nearest double would round this down.
    let shifted =
        edited(r#""mesh": 0"#, r#""mesh": 0, "translation": [1.0000000001164153218269348144531251, 0, 0]"#);
    assert_eq!(triangles(&shifted.unwrap())[0][0].x, Fx::ONE + Fx::EPSILON);
}

#[test]
fn a_fault_is_refused_by_name() {
    for (from, to, words) in [
        ("2.0", "1.0", "version 2"),
        ("KHR_texture_transform", "KHR_draco_mesh_compression", "extension KHR_draco"),
        (r#""scene": 1"#, r#""scene": 0"#, "no triangles"),
        (r#""scene": 1"#, r#""scene": 2"#, "no scene 2"),
        (r#""mesh": 0"#, r#""mesh": 3"#, "node 0: there is no mesh 3"),
        (r#""mesh": 0"#, r#""children": [0]"#, "its own ancestor"),
        (r#""mesh": 0"#, r#""mesh": 0, "rotation": [0, 0, 0, 0]"#, "rotation is zero"),
        (r#""mesh": 0"#, r#""mesh": 0, "scale": [1, 1, 9e8]"#, "out of range"),
        (r#""mesh": 0"#, r#""mesh": 0, "scale": [1, 0, 0]"#, "no faces with an area"),
        (r#""count": 4"#, r#""count": 3"#, "mesh 0: it uses vertex 3"),
        (r#""count": 4"#, r#""count": 5"#, "past the end"),
        (r#""count": 4"#, r#""count": 4000000000"#, "4000000000 elements"),
        (r#""count": 4"#, r#""count": 4, "sparse": {}"#, "accessor 0 is not valid glTF: missing field"),
        (r#""bufferView": 0, "#, "", "its positions have no data"),
        (r#""bufferView": 0"#, r#""bufferView": 9"#, "no buffer view 9"),
        (r#""POSITION": 0"#, r#""POSITION": 9"#, "no accessor 9"),
        (r#""buffer": 0"#, r#""buffer": 9"#, "no buffer 9"),
        (r#""byteOffset": 4"#, r#""byteOffset": 18446744073709551615"#, "past the end"),
        (r#""byteOffset": 64"#, r#""byteOffset": 18446744073709551615"#, "past the end"),
        (r#""count": 6"#, r#""count": 0"#, "no triangles"),
        (r#""mode": 1"#, r#""mode": 7"#, "mode must be"),
        ("KHR_texture_transform", "EXT_meshopt_compression", "extension EXT_meshopt_compression"),
        ("KHR_texture_transform", "ACME_terrain", "extension ACME_terrain"),
        (r#""count": 6"#, r#""count": 5"#, "not whole triangles"),
        (r#""byteOffset": 4"#, r#""byteOffset": 0"#, "vertex 0: the number is not finite"),
        (r#""byteStride": 16"#, r#""byteStride": 0"#, "0 bytes apart"),
        ("5126", "5125", "three floats"),
        ("5123", "5126", "unsigned integers"),
        ("{", "[", "not valid glTF"),
    ] {
        says(edited(from, to), words);
    }
    says(with_uri("other.bin"), "other.bin cannot be read");
    says(with_uri("scheme:a.bin"), "relative path");
    says(with_uri("data:application/octet-stream;base64,!"), "base64 is damaged");
}

#[test]
fn compression_is_named_even_if_it_is_not_listed_as_required() {
    let json =
        DOCUMENT.replace(r#"Required": ["KHR_texture_transform"#, r#"Used": ["KHR_draco_mesh_compression"#);
    assert_eq!(mesh_of(&[("a.glb", &glb(&json))]), mesh(&[[0, 1, 2], [2, 1, 3]]));
    let without_fallback = glb(&json.replace(r#""bufferView": 0, "#, ""));
    says(mesh_of(&[("a.glb", &without_fallback)]), "extension KHR_draco_mesh_compression");
}

#[test]
fn what_no_triangle_uses_is_never_read() {
    let wanted = mesh(&[[0, 1, 2], [2, 1, 3]]);
    let looks = r#""images": [{"uri": "lost.png"}], "materials": [{"alphaMode": 3}], "textures": [{"source": 9}],
        "animations": [{"channels": [{"target": {"path": "pointer"}}]}], "skins": [{}], "scene": 1"#;
    for (from, to) in [
        (r#""scene": 1"#, looks),
        (r#"{"byteLength": 76}"#, r#"{"byteLength": 76}, {"uri": "lost.bin"}, {"uri": "data:,"}, {}"#),
        (r#""SCALAR"}"#, r#""SCALAR", "extras": "a note"}, {"count": -1}"#),
        (r#""KHR_texture_transform""#, r#""KHR_materials_unlit", "MSFT_texture_dds", "EXT_lights_ies""#),
    ] {
        assert_eq!(edited(from, to), wanted, "{to}");
    }
    // The last vertex is not a number, and the second triangle, which uses it, is left out.
    let mut buffer = buffer();
    buffer[52..56].copy_from_slice(&f32::NAN.to_le_bytes());
    let first =
        mesh_of(&[("a.glb", &container(&DOCUMENT.replace(r#""count": 6"#, r#""count": 3"#), &buffer))]);
    let corners = CORNERS.map(|corner| Vec3::try_from(corner).unwrap());
    assert_eq!(first, Ok(Shape::mesh(&corners[..3], &[[0, 1, 2]]).unwrap()));
}

#[test]
fn encodings_padding_and_a_wrong_stated_length_change_nothing() {
    let wanted = mesh(&[[0, 1, 2], [2, 1, 3]]);
    let json = DOCUMENT.replace(r#""byteLength": 76"#, r#""name": "Kräne", "uri": "sub\\a.bin""#);
    let utf16 = format!("\u{feff}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = json.chars().map(|letter| letter as u8).collect();
    for bytes in [utf16, latin1, format!("\u{feff}{json}").into_bytes()] {
        assert_eq!(mesh_of(&[("a.gltf", &bytes), ("sub/a.bin", &buffer())]), wanted);
    }
    for length in [0, 11, u32::MAX] {
        let mut bytes = glb(&format!("{DOCUMENT:\0<1024}"));
        bytes[8..12].copy_from_slice(&length.to_le_bytes());
        assert_eq!(mesh_of(&[("a.glb", &bytes)]), wanted);
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let bytes = glb(DOCUMENT);
    for length in (0..24).chain((24..bytes.len()).rev().step_by(7)) {
        says(mesh_of(&[("a.glb", &bytes[..length])]), "a.glb");
    }
}
