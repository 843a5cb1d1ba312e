//! glTF 2 and GLB: the triangles that the default scene shows at rest.

mod accessor;
mod buffers;
mod document;
mod hierarchy;
mod instances;
mod placement;
mod primitive;
mod skin;
mod transform;

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use std::path::Path;

use buffers::Buffers;
use document::{Document, Header};
use gltf::Glb;
use hierarchy::Hierarchy;

use super::Parsed;
use super::files::Storage;
use super::model::Model;
use crate::error::excerpt;
use crate::source::decode;

/// The extensions that bear on geometry and are read.
const READ: [&str; 3] = ["EXT_mesh_gpu_instancing", "KHR_mesh_quantization", "KHR_node_visibility"];

/// The subjects of extensions that leave geometry at rest alone. An extension's name is its vendor,
/// its subject and the rest.
const HARMLESS: [&str; 9] =
    ["animation", "audio", "lights", "materials", "packing", "technique", "techniques", "texture", "xmp"];

/// Extensions that may be why a file's data is not where its accessors say.
const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// The most elements that are read, each time counted. Nodes share meshes and morph targets share
/// accessors, so a small file could otherwise ask for any amount of work.
const MAX_READS: usize = 1 << 26;

/// A document with its data.
struct Asset<'a> {
    document: &'a Document<'a>,
    buffers: Buffers<'a>,
    reads_left: Cell<usize>,
}

impl Asset<'_> {
    /// Counts elements that are about to be read.
    fn spend(&self, reads: usize) -> Parsed {
        let left = self.reads_left.get().checked_sub(reads);
        self.reads_left.set(left.ok_or_else(|| format!("its scene uses more than {MAX_READS} elements"))?);
        Ok(())
    }
}

pub(super) fn parse(mut bytes: Vec<u8>, storage: &Storage, folder: &Path) -> Parsed<Model> {
    let (json, binary) = if bytes.starts_with(b"glTF") {
        let Glb { json, bin, .. } = open_glb(&mut bytes)?;
        (json, bin)
    } else {
        (Cow::from(&bytes), None)
    };
    // Only names can be in a legacy encoding. Some exporters pad a GLB's JSON with zeros.
    let (text, _) = decode(&json);
    let text = text.trim_end_matches('\0');
    let invalid = |error| format!("not valid glTF: {error}");
    let header = serde_json::from_str(text).map_err(invalid)?;
    check_header(&header)?;
    let document: Document<'_> = serde_json::from_str(text).map_err(invalid)?;
    let buffers = Buffers::new(&document.buffers, binary.as_deref(), storage, folder);
    read_scene(Asset { document: &document, buffers, reads_left: Cell::new(MAX_READS) })
        .map_err(|problem| with_compression(problem, &header))
}

fn open_glb(bytes: &mut Vec<u8>) -> Parsed<Glb<'_>> {
    // The format has readers pass over chunks of other types, but the crate refuses one that follows the JSON.
    let json_end =
        bytes.get(12..).and_then(<[u8]>::first_chunk).map(|&length| u32::from_le_bytes(length) as usize);
    let json_end = json_end.unwrap_or_default().saturating_add(20);
    if bytes.get(json_end..).and_then(|rest| rest.get(4..8)).is_some_and(|kind| kind != b"BIN\0") {
        bytes.truncate(json_end);
    }
    // The crate overflows on a stated length of less than 12. The chunks have lengths of their own.
    let length = (bytes.len() as u32).to_le_bytes();
    bytes.get_mut(8..12).ok_or("its GLB header is cut short")?.copy_from_slice(&length);
    Glb::from_slice(bytes).map_err(|error| match error {
        gltf::Error::Binary(gltf::binary::Error::Version(_)) => "it is not glTF of version 2".into(),
        _ => format!("its GLB is damaged or cut short: {error}"),
    })
}

fn check_header(header: &Header) -> Parsed {
    if !header.asset.version.starts_with("2.") {
        return Err("it is not glTF of version 2".into());
    }
    let is_harmless = |name: &str| name.split('_').nth(1).is_some_and(|subject| HARMLESS.contains(&subject));
    let unread =
        header.extensions_required.iter().find(|name| !READ.contains(&name.as_str()) && !is_harmless(name));
    unread.map_or(Ok(()), |name| Err(format!("it needs the extension {}; export it without", excerpt(name))))
}

/// Adds to a fault the compression that a file uses without saying that it requires it.
fn with_compression(problem: String, header: &Header) -> String {
    let used = header.extensions_used.as_ref().map_or("", |names| names.get());
    match COMPRESSIONS.iter().find(|&name| used.contains(name)) {
        Some(name) => format!("{problem}; it uses the extension {name}, so export it without"),
        None => problem,
    }
}

fn read_scene(asset: Asset<'_>) -> Parsed<Model> {
    let (hierarchy, mut model) = (Hierarchy::new(asset.document)?, Model::default());
    for &node in &hierarchy.shown {
        placement::add_node(&mut model, &asset, &hierarchy, node)
            .map_err(|problem| format!("node {node}: {problem}"))?;
    }
    if model.triangles.is_empty() {
        return Err("its scene has no triangles".into());
    }
    Ok(Model { buffer_files: asset.buffers.into_files(), ..model })
}
