//! Large shapes that never change, known by the hash of their content.

mod compound;
mod encoding;

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

pub(crate) use compound::Compound;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tautline_base::id::GeometryId;
use tautline_base::{Error, Fx, Pose, Vec3, error};

use crate::Shape;
use crate::hull::Hull;
use crate::mesh::Mesh;
use crate::parts::{PartProps, PartTable};

pub(crate) enum Content {
    Hull(Hull),
    Compound(Compound),
    Mesh(Mesh),
}

impl Content {
    #[inline]
    pub fn table(&self) -> Option<&PartTable> {
        match self {
            Self::Hull(_) => None,
            Self::Compound(Compound { table, .. }) | Self::Mesh(Mesh { table, .. }) => {
                Some(table).filter(|table| !table.props.is_empty())
            }
        }
    }
}

/// The data of a hull, a compound, a mesh or a height field, made by the constructors of [`Shape`].
///
/// It never changes and is cheap to clone. Two are equal if their ids are. Serde writes the id
/// alone, so a deserialised one is [unlinked](GeometryView::Unlinked).
#[derive(Clone)]
pub struct Geometry {
    id: GeometryId,
    content: Option<Arc<Content>>,
}

/// What a [`Geometry`] holds, in its body's space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GeometryView<'a> {
    /// A convex hull.
    #[non_exhaustive]
    Hull {
        /// Its corners.
        vertices: &'a [Vec3],
        /// Indices of vertices, anticlockwise from outside.
        triangles: &'a [[u32; 3]],
    },
    /// Convex parts.
    #[non_exhaustive]
    Compound {
        /// The parts, in the order given.
        parts: &'a [(Pose, Shape)],
    },
    /// A triangle mesh.
    #[non_exhaustive]
    Mesh {
        /// The vertices, as given.
        vertices: &'a [Vec3],
        /// The triangles in the order given. Of equal vertices they use the first.
        triangles: &'a [[u32; 3]],
    },
    /// A height field.
    #[non_exhaustive]
    HeightField {
        /// The count of vertices in a row.
        columns: u32,
        /// The spacing in x and z.
        cell: [Fx; 2],
        /// One vertex for each height.
        vertices: &'a [Vec3],
        /// Two triangles for each cell, anticlockwise from above.
        triangles: &'a [[u32; 3]],
    },
    /// Nothing but an id, read by serde. A world refuses it.
    Unlinked,
}

impl Geometry {
    pub(crate) fn new(content: Content) -> Self {
        let id = GeometryId::of(&encoding::encode(&content));
        Self { id, content: Some(Arc::new(content)) }
    }

    /// The same parts or triangles with other properties.
    pub(crate) fn with_table(self, props: &[PartProps], choices: &[u32]) -> Result<Self, Error> {
        let mut content = match self.content.map(Arc::try_unwrap) {
            Some(Ok(content)) => content,
            Some(Err(shared)) => {
                return encoding::decode(&encoding::encode(&shared))?.with_table(props, choices);
            }
            None => return Err(no_parts()),
        };
        let (table, parts) = match &mut content {
            Content::Hull(_) => return Err(no_parts()),
            Content::Compound(compound) => (&mut compound.table, compound.parts.len()),
            Content::Mesh(mesh) => (&mut mesh.table, mesh.triangles.len()),
        };
        *table = PartTable::new(props, choices, parts).map_err(|fault| fault.of("shape", ""))?;
        Ok(Self::new(content))
    }

    /// The hash of the content, which is the same on every machine.
    pub fn id(&self) -> GeometryId {
        self.id
    }

    /// The content, for drawing.
    pub fn view(&self) -> GeometryView<'_> {
        match self.content() {
            Some(Content::Hull(hull)) => {
                GeometryView::Hull { vertices: &hull.vertices, triangles: &hull.triangles }
            }
            Some(Content::Compound(compound)) => GeometryView::Compound { parts: &compound.parts },
            Some(Content::Mesh(Mesh { vertices, triangles, grid, .. })) => match grid {
                Some(grid) => {
                    GeometryView::HeightField { columns: grid.columns, cell: grid.cell, vertices, triangles }
                }
                None => GeometryView::Mesh { vertices, triangles },
            },
            None => GeometryView::Unlinked,
        }
    }

    #[inline]
    pub(crate) fn content(&self) -> Option<&Content> {
        self.content.as_deref()
    }

    /// The bytes that the id is the hash of. They are empty for an unlinked geometry.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.content().map(encoding::encode).unwrap_or_default()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, and refuses all else.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let geometry = encoding::decode(bytes).map_err(|error| match error {
            Error::Damaged { .. } => error,
            _ => encoding::damaged(&format!("is not sound: {error}")),
        })?;
        if geometry.id != GeometryId::of(bytes) {
            return Err(encoding::damaged("is not in its canonical form"));
        }
        Ok(geometry)
    }
}

pub(crate) fn no_parts() -> Error {
    error::Fault::new("materials", "needs a compound, a mesh or a height field").of("shape", "")
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Geometry {}

impl core::hash::Hash for Geometry {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Geometry({})", self.id)
    }
}

impl Serialize for Geometry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.id.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Geometry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        GeometryId::deserialize(deserializer).map(|id| Self { id, content: None })
    }
}

/// The geometries that deserialised shapes can be linked to.
#[derive(Clone, Debug, Default)]
pub struct GeometryStore(BTreeMap<GeometryId, Geometry>);

impl GeometryStore {
    /// Keeps a geometry, unless it is unlinked or already here.
    pub fn insert(&mut self, geometry: &Geometry) {
        if geometry.content.is_some() {
            self.0.entry(geometry.id).or_insert_with(|| geometry.clone());
        }
    }

    pub fn get(&self, id: GeometryId) -> Option<&Geometry> {
        self.0.get(&id)
    }

    /// Gives the deserialised shape of a named body its data.
    pub fn link(&self, shape: &mut Option<Shape>, body: &str) -> Result<(), Error> {
        if let Some(Shape::Shared(geometry)) = shape {
            let missing = || error::missing_geometry(geometry.id, body);
            *geometry = self.get(geometry.id).ok_or_else(missing)?.clone();
        }
        Ok(())
    }

    /// The geometries in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Geometry> {
        self.0.values()
    }
}

impl<'a> FromIterator<&'a Geometry> for GeometryStore {
    fn from_iter<I: IntoIterator<Item = &'a Geometry>>(pieces: I) -> Self {
        let mut store = Self::default();
        pieces.into_iter().for_each(|piece| store.insert(piece));
        store
    }
}
