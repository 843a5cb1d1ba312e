//! The model files that a scene names. Each is read once, and no float is computed with.

mod gltf;
mod model;
mod obj;
mod polygon;

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;
use std::fs::{self, File};
use std::io::Read as _;
use std::path::{Path, PathBuf};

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
    /// Where the scene is, unless it came as text.
    folder: Option<PathBuf>,
    read: RefCell<BTreeMap<PathBuf, Loaded>>,
}

impl Models {
    pub fn beside(scene: Option<&Path>) -> Self {
        Self { folder: scene.and_then(Path::parent).map(PathBuf::from), read: RefCell::default() }
    }

    pub fn shape(&self, name: &str, form: Form, scale: Vec3) -> Parsed<Shape> {
        let folder = self.folder.as_ref().ok_or("only a scene that is read from a file can name another")?;
        let path = locate(folder, name)?;
        let mut read = self.read.borrow_mut();
        let (model, shapes) =
            match read.entry(fs::canonicalize(&path).map_err(|error| unreadable(&path, &error))?) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => place.insert((parse(&path)?, BTreeMap::new())),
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

fn parse(path: &Path) -> Parsed<Model> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("obj") => obj::parse(&read(path, MAX_MODEL_BYTES as usize)?),
        Some("gltf" | "glb") => {
            gltf::parse(read(path, MAX_MODEL_BYTES as usize)?, path.parent().unwrap_or(path))
        }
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

/// The bytes of a file that has no more than `most`.
fn read(path: &Path, most: usize) -> Parsed<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    // Opening a pipe could wait for ever.
    if !metadata.is_file() {
        return Err(format!("{} is not an ordinary file", path.display()));
    }
    if metadata.len() > most as u64 {
        return Err(format!("a model may have {} MiB at most", MAX_MODEL_BYTES >> 20));
    }
    let mut bytes = Vec::new();
    let outcome = File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes));
    outcome.map(|_| bytes).map_err(|error| unreadable(path, &error))
}

fn unreadable(path: &Path, error: &std::io::Error) -> String {
    format!("{} cannot be read: {error}", path.display())
}
