//! A glTF's buffers, each loaded when it is first used.

use alloc::format;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use gltf::json;
use tautline_base::limits::MAX_MODEL_BYTES;

use super::document::List;
use crate::models::{Parsed, Storage, locate};

struct Loaded {
    bytes: Vec<u8>,
    file: Option<PathBuf>,
}

pub(super) struct Buffers<'a> {
    list: &'a List<'a, json::Buffer>,
    /// A GLB's binary chunk, and the buffer that stands for it.
    binary: Option<(usize, &'a [u8])>,
    storage: &'a Storage,
    folder: &'a Path,
    loaded: Vec<OnceCell<Loaded>>,
    /// How many more bytes may be loaded.
    room: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(
        list: &'a List<'a, json::Buffer>,
        binary: Option<&'a [u8]>,
        storage: &'a Storage,
        folder: &'a Path,
    ) -> Self {
        let has_no_uri = |&index: &usize| list.get(index).is_ok_and(|buffer| buffer.uri.is_none());
        Self {
            list,
            binary: binary.and_then(|bytes| Some(((0..list.len()).find(has_no_uri)?, bytes))),
            storage,
            folder,
            loaded: (0..list.len()).map(|_| OnceCell::new()).collect(),
            room: Cell::new((MAX_MODEL_BYTES as usize).saturating_sub(binary.map_or(0, <[u8]>::len))),
        }
    }

    pub fn get(&self, index: usize) -> Parsed<&[u8]> {
        let Some(uri) = &self.list.get(index)?.uri else {
            let chunk = self.binary.filter(|&(owner, _)| owner == index).map(|(_, bytes)| bytes);
            return chunk.ok_or_else(|| format!("buffer {index} has no URI and no binary chunk"));
        };
        if let Some(loaded) = self.loaded[index].get() {
            return Ok(&loaded.bytes);
        }
        let loaded = self.load(uri).map_err(|problem| format!("buffer {index}: {problem}"))?;
        self.room.set(self.room.get().saturating_sub(loaded.bytes.len()));
        Ok(&self.loaded[index].get_or_init(|| loaded).bytes)
    }

    /// The files that were read.
    pub fn into_files(self) -> Vec<PathBuf> {
        self.loaded.into_iter().filter_map(|loaded| loaded.into_inner()?.file).collect()
    }

    /// The bytes in a data URI, or in a file beside the model.
    fn load(&self, uri: &str) -> Parsed<Loaded> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, text) = data.split_once(";base64,").ok_or("its data is not in base64")?;
            let bytes =
                BASE64_STANDARD.decode(text).map_err(|error| format!("its base64 is damaged: {error}"))?;
            return Ok(Loaded { bytes, file: None });
        }
        // A backslash would otherwise part folders on Windows alone.
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let path = locate(self.folder, &name)?;
        Ok(Loaded { bytes: self.storage.read(&path, self.room.get())?, file: Some(path) })
    }
}
