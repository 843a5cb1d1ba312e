//! The model files that a scene names. Each is read once, and no float is computed with.

mod files;
mod gltf;
mod model;
mod obj;
mod polygon;

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use std::path::{Path, PathBuf};

pub use files::Files;
use files::Storage;
use model::Model;
use tautline_base::limits::MAX_MODEL_BYTES;
use tautline_engine::{Fx, Shape, Vec3};

/// The outcome of reading a model, or what is wrong with it.
type Parsed<T = ()> = Result<T, String>;

/// What is made of a model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Hull,
    Mesh,
}

/// A model, and the shapes that have been made of it, by form and scale.
type Loaded = (Model, BTreeMap<(Form, [Fx; 3]), Shape>);

/// The models that one scene has named so far.
pub(super) struct Models {
    /// Where the scene is, unless it came as text alone.
    folder: Option<PathBuf>,
    storage: Storage,
    read: RefCell<BTreeMap<PathBuf, Loaded>>,
}

impl Models {
    pub fn beside(scene: Option<&Path>) -> Self {
        let folder = scene.and_then(Path::parent).map(PathBuf::from);
        Self { folder, storage: Storage::Disk, read: RefCell::default() }
    }

    pub fn among(files: &Files) -> Self {
        Self {
            folder: Some(PathBuf::new()),
            storage: Storage::Memory(files.clone()),
            read: RefCell::default(),
        }
    }

    pub fn shape(&self, name: &str, form: Form, scale: Vec3) -> Parsed<Shape> {
        let folder = self.folder.as_ref().ok_or("only a scene that is read from a file can name another")?;
        let path = locate(folder, name)?;
        let mut read = self.read.borrow_mut();
        let (model, shapes) = match read.entry(self.storage.canonical(&path)?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert((parse(&path, &self.storage)?, BTreeMap::new())),
        };
        Ok(match shapes.entry((form, scale.to_array())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(model.shape(form, scale)?).clone(),
        })
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        let models = self.read.into_inner().into_iter();
        models.flat_map(|(path, (model, _))| [path].into_iter().chain(model.buffer_files)).collect()
    }
}

fn parse(path: &Path, storage: &Storage) -> Parsed<Model> {
    let read = || storage.read(path, MAX_MODEL_BYTES as usize);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("obj") => obj::parse(&read()?),
        Some("gltf" | "glb") => gltf::parse(read()?, storage, path.parent().unwrap_or(path)),
        _ => Err("a model's name must end in .obj, .gltf or .glb".into()),
    }
}

/// Where a named file is. Only a relative name means the same on every machine, and stays off the network.
fn locate(folder: &Path, name: &str) -> Parsed<PathBuf> {
    if name.starts_with(['/', '\\']) || name.contains(':') {
        return Err("a file must be named by a relative path, not an absolute one or an address".into());
    }
    Ok(folder.join(name))
}
