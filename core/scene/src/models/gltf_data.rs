//! The binary side of glTF: the GLB container, buffers, and the accessors that read them.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tautline_base::limits::{MAX_MESH_VERTICES, MAX_MODEL_BYTES};
use tautline_engine::Vec3;

use super::{Parsed, locate, read};

const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    buffer_view: Option<usize>,
    #[serde(default)]
    byte_offset: usize,
    component_type: u32,
    count: u32,
    r#type: String,
    sparse: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    uri: Option<String>,
}

pub(super) fn entry<'a, T>(list: &'a [T], noun: &str, index: usize) -> Parsed<&'a T> {
    list.get(index).ok_or_else(|| format!("there is no {noun} {index}"))
}

/// A file's JSON, and its binary chunk if it is a GLB that has one.
pub(super) fn split_glb(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    /// The content of a chunk of a kind, and what follows it.
    fn chunk<'a>(bytes: &'a [u8], kind: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), None));
    }
    let (json, rest) = bytes
        .get(12..)
        .and_then(|chunks| chunk(chunks, b"JSON"))
        .ok_or("its JSON chunk is missing or cut short")?;
    Ok((json, chunk(rest, b"BIN\0").map(|(binary, _)| binary)))
}

pub(super) struct Data<'a> {
    accessors: &'a [Accessor],
    views: &'a [View],
    buffers: Vec<Cow<'a, [u8]>>,
    /// The files that buffers were read from.
    pub files: Vec<PathBuf>,
}

impl<'a> Data<'a> {
    pub fn load(
        accessors: &'a [Accessor],
        views: &'a [View],
        buffers: &[Buffer],
        mut binary: Option<&'a [u8]>,
        folder: &Path,
    ) -> Parsed<Self> {
        let (mut data, mut room) =
            (Self { accessors, views, buffers: Vec::new(), files: Vec::new() }, MAX_MODEL_BYTES as usize);
        for (index, buffer) in buffers.iter().enumerate() {
            let bytes = match &buffer.uri {
                Some(uri) => data.fetch(uri, folder, room).map(Cow::Owned),
                None => {
                    binary.take().map(Cow::Borrowed).ok_or("its binary chunk is missing or cut short".into())
                }
            };
            let bytes = bytes.map_err(|problem| format!("buffer {index}: {problem}"))?;
            room = room.saturating_sub(bytes.len());
            data.buffers.push(bytes);
        }
        Ok(data)
    }

    pub fn positions(&self, index: usize) -> Parsed<Vec<Vec3>> {
        let accessor = entry(self.accessors, "accessor", index)?;
        if (accessor.component_type, accessor.r#type.as_str()) != (FLOAT, "VEC3") {
            return Err(format!("accessor {index} must hold positions as three floats"));
        }
        let vertex = |(number, bytes): (usize, &[u8])| {
            let floats = [0, 1, 2].map(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis]));
            Vec3::try_from(floats).map_err(|error| format!("vertex {number}: {error}"))
        };
        self.elements(index, 12)?.enumerate().map(vertex).collect()
    }

    pub fn indices(&self, index: usize) -> Parsed<Vec<u32>> {
        let accessor = entry(self.accessors, "accessor", index)?;
        let size = match (accessor.component_type, accessor.r#type.as_str()) {
            (UNSIGNED_BYTE, "SCALAR") => 1,
            (UNSIGNED_SHORT, "SCALAR") => 2,
            (UNSIGNED_INT, "SCALAR") => 4,
            _ => return Err(format!("accessor {index} must hold indices as unsigned integers")),
        };
        let little_endian = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte));
        Ok(self.elements(index, size)?.map(little_endian).collect())
    }

    /// The bytes of each element of an accessor that exists.
    fn elements(&self, index: usize, size: usize) -> Parsed<impl Iterator<Item = &[u8]>> {
        let accessor = &self.accessors[index];
        let view = accessor.buffer_view.filter(|_| accessor.sparse.is_none());
        let view = view.ok_or_else(|| format!("accessor {index} is sparse; export it in full"))?;
        let view = entry(self.views, "buffer view", view)?;
        let (count, stride) = (accessor.count as usize, view.byte_stride.unwrap_or(size));
        if !(1..=MAX_MESH_VERTICES).contains(&accessor.count) || !(size..=252).contains(&stride) {
            return Err(format!(
                "accessor {index} cannot have {count} elements that are {stride} bytes apart"
            ));
        }
        let buffer = entry(&self.buffers, "buffer", view.buffer)?;
        let bytes = (buffer.get(view.byte_offset..))
            .and_then(|rest| {
                rest.get(..view.byte_length)?.get(accessor.byte_offset..)?.get(..(count - 1) * stride + size)
            })
            .ok_or_else(|| format!("accessor {index} reaches past the end of its data"))?;
        Ok(bytes.chunks(stride).map(move |element| &element[..size]))
    }

    /// The bytes in a data URI, or in a file beside the model.
    fn fetch(&mut self, uri: &str, folder: &Path, most: usize) -> Parsed<Vec<u8>> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").ok_or("its data is not in base64")?;
            return BASE64_STANDARD.decode(text).map_err(|error| format!("its base64 is damaged: {error}"));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let path = locate(folder, &name)?;
        read(&path, most).inspect(|_| self.files.push(path))
    }
}
