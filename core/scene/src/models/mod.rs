//! The model files that a scene names. Each is read once, and no float is computed with.

mod gltf;
mod gltf_data;
mod obj;
mod polygon;

use alloc::collections::BTreeMap;
use alloc::collections::btree_map::Entry;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::RefCell;
use std::fs::{self, File};
use std::io::Read as _;
use std::path::{Path, PathBuf};

use tautline_base::limits::{MAX_MESH_VERTICES, MAX_MODEL_BYTES, MAX_TRIANGLES};
use tautline_engine::{Fx, Shape, Vec3};

/// The outcome of reading a model, or what is wrong with it.
type Parsed<T = ()> = Result<T, String>;

/// What is made of a model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Hull,
    Mesh,
}

/// All of a file's surfaces together.
#[derive(Default)]
struct Model {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// Why its faces make no mesh. Its vertices can still make a hull.
    flaw: Option<String>,
    /// The other files that it was read from.
    buffer_files: Vec<PathBuf>,
    shapes: BTreeMap<(Form, [Fx; 3]), Shape>,
}

impl Model {
    /// Refuses to grow beyond the largest mesh.
    fn check_room(&self, vertices: usize, triangles: usize) -> Parsed {
        let counts = [
            ("vertices", self.vertices.len().saturating_add(vertices), MAX_MESH_VERTICES),
            ("triangles", self.triangles.len().saturating_add(triangles), MAX_TRIANGLES),
        ];
        let excess = counts.into_iter().find(|&(_, count, most)| count > most as usize);
        excess.map_or(Ok(()), |(what, _, most)| Err(format!("it has more than {most} {what}")))
    }

    fn shape(&mut self, form: Form, scale: Vec3) -> Parsed<Shape> {
        let place = match self.shapes.entry((form, scale.to_array())) {
            Entry::Occupied(known) => return Ok(known.get().clone()),
            Entry::Vacant(place) => place,
        };
        let vertices: Vec<_> = self.vertices.iter().map(|vertex| vertex.scaled_by(scale)).collect();
        let shape = match (form, &self.flaw) {
            (Form::Hull, _) => Shape::hull(&vertices),
            (Form::Mesh, None) => Shape::mesh(&vertices, &self.triangles),
            (Form::Mesh, Some(flaw)) => return Err(flaw.clone()),
        };
        Ok(place.insert(shape.map_err(|error| error.to_string())?).clone())
    }
}

/// The models that one scene has named so far.
pub(super) struct Models {
    /// Where the scene is, unless it came as text.
    folder: Option<PathBuf>,
    read: RefCell<BTreeMap<PathBuf, Model>>,
}

impl Models {
    pub fn beside(scene: Option<&Path>) -> Self {
        Self { folder: scene.and_then(Path::parent).map(PathBuf::from), read: RefCell::default() }
    }

    pub fn shape(&self, name: &str, form: Form, scale: Vec3) -> Parsed<Shape> {
        let folder = self.folder.as_ref().ok_or("only a scene that is read from a file can name another")?;
        let path = locate(folder, name)?;
        match self
            .read
            .borrow_mut()
            .entry(fs::canonicalize(&path).map_err(|error| unreadable(&path, &error))?)
        {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(parse(&path)?),
        }
        .shape(form, scale)
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        let models = self.read.into_inner().into_iter();
        models.flat_map(|(path, model)| [path].into_iter().chain(model.buffer_files)).collect()
    }
}

fn parse(path: &Path) -> Parsed<Model> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("obj") => obj::parse(&read(path, MAX_MODEL_BYTES as usize)?),
        Some("gltf" | "glb") => {
            gltf::parse(&read(path, MAX_MODEL_BYTES as usize)?, path.parent().unwrap_or(path))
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
