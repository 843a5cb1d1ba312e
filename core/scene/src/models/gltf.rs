//! glTF 2 and GLB: the triangles of the default scene, placed by their nodes.
//!
//! The `gltf` crate holds a node's transform as floats. Here its decimals go straight to fixed point.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use std::path::Path;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use tautline_engine::{Fx, Mat3, Quat, Vec3, fx};

use super::gltf_data::{Accessor, Buffer, Data, View, entry, split_glb};
use super::{Model, Parsed};
use crate::error::excerpt;

/// A transform or a vertex beyond this may have saturated.
const MAX_MAGNITUDE: Fx = fx!(1e9);

/// Extensions that change only how a model looks.
const HARMLESS: [&str; 4] = ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    asset: Asset,
    extensions_required: Vec<String>,
    scene: usize,
    scenes: Vec<Node>,
    nodes: Vec<Node>,
    meshes: Vec<Mesh>,
    accessors: Vec<Accessor>,
    buffer_views: Vec<View>,
    buffers: Vec<Buffer>,
}

#[derive(Default, Deserialize)]
struct Asset {
    version: String,
}

/// A node, or a scene.
#[derive(Deserialize)]
struct Node {
    #[serde(default, alias = "nodes")]
    children: Vec<usize>,
    mesh: Option<usize>,
    matrix: Option<[Decimal; 16]>,
    translation: Option<[Decimal; 3]>,
    rotation: Option<[Decimal; 4]>,
    scale: Option<[Decimal; 3]>,
}

#[derive(Deserialize)]
struct Mesh {
    primitives: Vec<Primitive>,
}

#[derive(Deserialize)]
struct Primitive {
    attributes: Attributes,
    indices: Option<usize>,
    mode: Option<u32>,
}

#[derive(Deserialize)]
struct Attributes {
    #[serde(rename = "POSITION")]
    position: Option<usize>,
}

#[derive(Clone, Copy)]
struct Decimal(Fx);

impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer)?.get().parse().map(Self).map_err(D::Error::custom)
    }
}

#[derive(Clone, Copy)]
struct Transform {
    linear: Mat3,
    shift: Vec3,
}

impl Transform {
    const IDENTITY: Self = Self { linear: Mat3::IDENTITY, shift: Vec3::ZERO };

    fn of(node: &Node) -> Parsed<Self> {
        if let Some(matrix) = node.matrix {
            let column = |start: usize| Vec3::from([0, 1, 2].map(|row| matrix[start + row].0));
            return Ok(Self { linear: Mat3 { columns: [0, 4, 8].map(column) }, shift: column(12) });
        }
        let rotation = node.rotation.map_or(Quat::IDENTITY, |parts| parts.map(|part| part.0).into());
        let axes = Mat3::from(rotation.normalized().ok_or("its rotation is zero")?).columns;
        let scale = node.scale.map_or([Fx::ONE; 3], |parts| parts.map(|part| part.0));
        let shift = node.translation.map_or(Vec3::ZERO, |parts| parts.map(|part| part.0).into());
        Ok(Self { linear: Mat3 { columns: [0, 1, 2].map(|axis| axes[axis] * scale[axis]) }, shift })
    }

    fn around(&self, child: &Self) -> Parsed<Self> {
        let [x, y, z] = child.linear.columns.map(|column| bounded(self.linear * column));
        Ok(Self { linear: Mat3 { columns: [x?, y?, z?] }, shift: self.place(child.shift)? })
    }

    fn place(&self, point: Vec3) -> Parsed<Vec3> {
        bounded(bounded(self.linear * point)? + self.shift)
    }
}

fn bounded(vector: Vec3) -> Parsed<Vec3> {
    if vector.max_norm() <= MAX_MAGNITUDE {
        Ok(vector)
    } else {
        Err("it is scaled or moved out of range".into())
    }
}

pub(super) fn parse(bytes: &[u8], folder: &Path) -> Parsed<Model> {
    let (json, binary) = split_glb(bytes)?;
    let document: Document =
        serde_json::from_slice(json).map_err(|error| format!("not valid glTF: {error}"))?;
    if !document.asset.version.starts_with("2.") {
        return Err("it is not glTF of version 2".into());
    }
    let matters = |name: &&String| !HARMLESS.iter().any(|start| name.starts_with(start));
    if let Some(name) = document.extensions_required.iter().find(matters) {
        return Err(format!("it needs the extension {}; export it without", excerpt(name)));
    }
    let data = Data::load(&document.accessors, &document.buffer_views, &document.buffers, binary, folder)?;

    let (mut model, mut seen) = (Model::default(), vec![false; document.nodes.len()]);
    let roots = &entry(&document.scenes, "scene", document.scene)?.children;
    let mut pending: Vec<_> = roots.iter().rev().map(|&root| (root, Transform::IDENTITY)).collect();
    while let Some((index, parent)) = pending.pop() {
        let node = entry(&document.nodes, "node", index)?;
        if core::mem::replace(&mut seen[index], true) {
            return Err(format!("node {index} has two parents, or is its own ancestor"));
        }
        let placed = add_node(&mut model, node, &parent, &document.meshes, &data);
        let transform = placed.map_err(|problem| format!("node {index}: {problem}"))?;
        pending.extend(node.children.iter().rev().map(|&child| (child, transform)));
    }
    model.buffer_files = data.files;
    if model.vertices.is_empty() { Err("its scene has no triangles".into()) } else { Ok(model) }
}

/// Adds a node's own mesh, and gives its transform.
fn add_node(
    model: &mut Model,
    node: &Node,
    parent: &Transform,
    meshes: &[Mesh],
    data: &Data<'_>,
) -> Parsed<Transform> {
    let transform = parent.around(&Transform::of(node)?)?;
    if let Some(mesh) = node.mesh {
        for primitive in &entry(meshes, "mesh", mesh)?.primitives {
            add_primitive(model, primitive, &transform, data)
                .map_err(|problem| format!("mesh {mesh}: {problem}"))?;
        }
    }
    Ok(transform)
}

fn add_primitive(model: &mut Model, primitive: &Primitive, transform: &Transform, data: &Data<'_>) -> Parsed {
    const LIST: u32 = 4;
    const STRIP: u32 = 5;
    const FAN: u32 = 6;
    // The modes below a list are points and lines, which are no surface.
    let mode = primitive.mode.unwrap_or(LIST);
    let Some(positions) = primitive.attributes.position.filter(|_| mode >= LIST) else { return Ok(()) };
    let vertices = data.positions(positions)?;
    let count = vertices.len() as u32;
    let corners =
        primitive.indices.map_or_else(|| Ok((0..count).collect()), |indices| data.indices(indices))?;
    if let Some(corner) = corners.iter().find(|&&corner| corner >= count) {
        return Err(format!("it uses vertex {corner}, but there are only {count}"));
    }
    // Strips are joined by triangles that repeat a corner.
    let is_real = |&[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
    let triangles: Vec<[u32; 3]> = match (mode, corners.as_chunks()) {
        (LIST, (whole, [])) => whole.to_vec(),
        (LIST, _) => return Err(format!("its {} corners are not whole triangles", corners.len())),
        (STRIP, _) => corners.windows(3).map(|run| [run[0], run[1], run[2]]).filter(is_real).collect(),
        (FAN, _) => corners.windows(3).map(|run| [corners[0], run[1], run[2]]).collect(),
        _ => return Err(format!("there is no mode {mode}")),
    };
    model.check_room(vertices.len(), triangles.len())?;
    let first = model.vertices.len() as u32;
    model.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
    vertices
        .into_iter()
        .try_for_each(|vertex| transform.place(vertex).map(|vertex| model.vertices.push(vertex)))
}
