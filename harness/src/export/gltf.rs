//! glTF 2.0, with a node for each object.

use std::io::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tautline::draw::Mesh;

use super::{Look, Model, Object};

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// Writes one `.gltf` file, with its buffer inside it.
pub fn write_text(out: &mut impl Write, model: &Model) -> io::Result<()> {
    let (mut document, bytes) = document(model);
    if !bytes.is_empty() {
        document["buffers"][0]["uri"] =
            format!("data:application/octet-stream;base64,{}", STANDARD.encode(bytes)).into();
    }
    writeln!(out, "{document}")
}

pub fn write_binary(out: &mut impl Write, model: &Model) -> io::Result<()> {
    let (document, bytes) = document(model);
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunks = [(b"JSON", &text), (b"BIN\0", &bytes)].into_iter().filter(|(_, chunk)| !chunk.is_empty());
    let length = u32::try_from(12 + chunks.clone().map(|(_, chunk)| 8 + chunk.len()).sum::<usize>())
        .map_err(|_| io::Error::other("a .glb file holds at most 4 GiB"))?;
    out.write_all([*b"glTF", 2_u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
    for (kind, chunk) in chunks {
        out.write_all([(chunk.len() as u32).to_le_bytes(), *kind].as_flattened())?;
        out.write_all(chunk)?;
    }
    Ok(())
}

fn document(model: &Model) -> (Value, Vec<u8>) {
    let mut buffer = Buffer::default();
    let meshes =
        model.meshes.iter().map(|(look, mesh)| json!({ "primitives": [buffer.primitive(*look, mesh)] }));
    let mut document = json!({
        "asset": { "version": "2.0", "generator": "tautline" },
        "scene": 0,
        "scenes": [{ "nodes": Vec::from_iter(0..model.objects.len()) }],
        "nodes": Vec::from_iter(model.objects.iter().map(node)),
        "meshes": Vec::from_iter(meshes),
        "materials": ([Look::Body, Look::Sensor, Look::Rope, Look::Actor].map(material)),
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
    });
    if !buffer.bytes.is_empty() {
        document["buffers"] = json!([{ "byteLength": buffer.bytes.len() }]);
    }
    drop_empty_lists(&mut document);
    drop_empty_lists(&mut document["scenes"][0]);
    (document, buffer.bytes)
}

/// glTF allows none.
fn drop_empty_lists(object: &mut Value) {
    if let Value::Object(members) = object {
        members.retain(|_, member| *member != json!([]));
    }
}

fn node(object: &Object) -> Value {
    let (translation, rotation) =
        (<[f64; 3]>::from(object.pose.position), <[f64; 4]>::from(object.pose.rotation));
    let mut node = json!({ "name": object.name, "translation": translation, "rotation": rotation.map(|part| part.clamp(-1.0, 1.0)) });
    if let Some(mesh) = object.mesh {
        node["mesh"] = mesh.into();
    }
    node
}

fn material(look: Look) -> Value {
    let (name, color, alpha_mode) = match look {
        Look::Body => ("body", [0.6, 0.62, 0.66, 1.0], "OPAQUE"),
        Look::Sensor => ("sensor", [0.2, 0.7, 0.9, 0.25], "BLEND"),
        Look::Rope => ("rope", [0.75, 0.5, 0.2, 1.0], "OPAQUE"),
        Look::Actor => ("actor", [0.75, 0.25, 0.2, 1.0], "OPAQUE"),
    };
    json!({
        "name": name,
        "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 },
        "alphaMode": alpha_mode,
        // A mesh shape collides from both sides.
        "doubleSided": true,
    })
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn primitive(&mut self, look: Look, mesh: &Mesh) -> Value {
        let position = self.floats(&mesh.positions);
        for (key, extreme) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            let along = |axis: usize| mesh.positions.iter().map(|point| point[axis]).reduce(extreme);
            self.accessors[position][key] = json!([0, 1, 2].map(along));
        }
        let (normal, uv) = (self.floats(&mesh.normals), self.floats(&mesh.uvs));
        let indices = mesh.triangles.as_flattened();
        let accessor = json!({ "type": "SCALAR", "componentType": UNSIGNED_INT, "count": indices.len() });
        json!({
            "attributes": { "POSITION": position, "NORMAL": normal, "TEXCOORD_0": uv },
            "indices": self.add(indices.iter().copied(), ELEMENT_ARRAY_BUFFER, accessor),
            "material": look as u8,
        })
    }

    fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let accessor = json!({ "type": format!("VEC{N}"), "componentType": FLOAT, "count": values.len() });
        self.add(values.as_flattened().iter().map(|float| float.to_bits()), ARRAY_BUFFER, accessor)
    }

    /// Adds an accessor with a view of its own, and gives its index.
    fn add(&mut self, words: impl Iterator<Item = u32>, target: u32, mut accessor: Value) -> usize {
        let (index, offset) = (self.views.len(), self.bytes.len());
        self.bytes.extend(words.flat_map(u32::to_le_bytes));
        let length = self.bytes.len() - offset;
        self.views.push(json!({ "buffer": 0, "byteOffset": offset, "byteLength": length, "target": target }));
        accessor["bufferView"] = index.into();
        self.accessors.push(accessor);
        index
    }
}
