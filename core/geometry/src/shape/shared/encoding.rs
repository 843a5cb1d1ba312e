//! The canonical bytes of a geometry, which its id is the hash of. They must never change.
//!
//! Numbers are little-endian: a scalar is its 8 raw bytes, and a count or an index is 4. A list is
//! its count and then its entries. Each shape is a tag byte and then:
//!
//! | Tag | Shape | Fields |
//! |---|---|---|
//! | 0 | Sphere | radius |
//! | 1 | Box | half extents |
//! | 2 | Capsule | radius, half height |
//! | 3 | Cylinder | radius, half height |
//! | 4 | Hull | list of sorted corners |
//! | 5 | Compound | list of position, rotation and a shape with a tag up to 4 |
//! | 6 | Mesh | list of vertices, list of welded triangles |
//! | 7 | Height field | columns, cell, list of heights |
//! | 8 | With properties | list of properties, list of choices, and a shape with a tag from 5 to 7 |
//!
//! Properties are the seven optional fields of [`PartProps`] in order, each a byte that says whether it follows.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::limits::{
    MAX_COMPOUND_PARTS, MAX_HULL_VERTICES, MAX_MESH_VERTICES, MAX_PART_PROPS, MAX_TRIANGLES,
};
use tautline_base::{Error, Fx, Pose, Vec3};

use super::{Content, Geometry};
use crate::{PartProps, Shape};

const SPHERE: u8 = 0;
const BOX: u8 = 1;
const CAPSULE: u8 = 2;
const CYLINDER: u8 = 3;
const HULL: u8 = 4;
const COMPOUND: u8 = 5;
const MESH: u8 = 6;
const HEIGHT_FIELD: u8 = 7;
const WITH_PROPS: u8 = 8;

pub(super) fn encode(content: &Content) -> Vec<u8> {
    let mut writer = Writer(Vec::new());
    if let Some(table) = content.table() {
        writer
            .tag(WITH_PROPS)
            .list(&table.props, Writer::props)
            .list(&table.choices, |writer, &choice| writer.index(choice));
    }
    writer.content(content);
    writer.0
}

/// Builds a geometry through the public constructors, and so through all their checks.
pub(super) fn decode(bytes: &[u8]) -> Result<Geometry, Error> {
    let mut reader = Reader(bytes);
    let (mut tag, mut table) = (reader.take()?, None);
    if tag == [WITH_PROPS] {
        table =
            Some((reader.list(MAX_PART_PROPS, Reader::props)?, reader.list(MAX_TRIANGLES, Reader::index)?));
        tag = reader.take()?;
    }
    let shape = match tag {
        [COMPOUND] => Shape::compound(&reader.list(MAX_COMPOUND_PARTS, Reader::part)?)?,
        [MESH] => {
            let vertices = reader.list(MAX_MESH_VERTICES, Reader::vector)?;
            Shape::mesh(&vertices, &reader.list(MAX_TRIANGLES, Reader::triangle)?)?
        }
        [HEIGHT_FIELD] => {
            let (columns, cell) = (reader.index()?, reader.scalars()?);
            Shape::height_field(columns, &reader.list(MAX_MESH_VERTICES, Reader::scalar)?, cell)?
        }
        [tag] => reader.convex(tag)?,
    };
    let shape = match table {
        Some((props, choices)) => shape.with_part_props(&props, &choices)?,
        None => shape,
    };
    shape.geometry().cloned().ok_or_else(|| damaged("is of a kind that is never shared"))
}

pub(super) fn damaged(problem: &str) -> Error {
    tautline_base::error::damaged(format!("a geometry {problem}"))
}

struct Writer(Vec<u8>);

impl Writer {
    fn tag(&mut self, tag: u8) -> &mut Self {
        self.0.push(tag);
        self
    }

    fn index(&mut self, index: u32) -> &mut Self {
        self.0.extend(index.to_le_bytes());
        self
    }

    fn scalars<const N: usize>(&mut self, scalars: [Fx; N]) -> &mut Self {
        self.0.extend(scalars.map(|scalar| scalar.to_bits().to_le_bytes()).as_flattened());
        self
    }

    fn list<T>(&mut self, entries: &[T], write: for<'a> fn(&'a mut Self, &T) -> &'a mut Self) -> &mut Self {
        entries.iter().fold(self.index(entries.len() as u32), write)
    }

    fn vectors(&mut self, vectors: &[Vec3]) -> &mut Self {
        self.list(vectors, |writer, vector| writer.scalars(vector.to_array()))
    }

    fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T) -> &mut Self) -> &mut Self {
        self.tag(value.is_some().into());
        match value {
            Some(value) => write(self, value),
            None => self,
        }
    }

    fn props(&mut self, props: &PartProps) -> &mut Self {
        self.optional(props.tag, |writer, tag| writer.index(tag as u32).index((tag >> 32) as u32));
        for coefficient in [props.friction, props.restitution, props.rolling_resistance] {
            self.optional(coefficient.map(|coefficient| [coefficient]), Self::scalars);
        }
        self.optional(props.surface_velocity.map(Vec3::to_array), Self::scalars);
        self.optional(props.categories, Self::index).optional(props.mask, Self::index)
    }

    fn shape(&mut self, shape: &Shape) -> &mut Self {
        match *shape {
            Shape::Sphere { radius } => self.tag(SPHERE).scalars([radius]),
            Shape::Box { half_extents } => self.tag(BOX).scalars(half_extents.to_array()),
            Shape::Capsule { radius, half_height } => self.tag(CAPSULE).scalars([radius, half_height]),
            Shape::Cylinder { radius, half_height } => self.tag(CYLINDER).scalars([radius, half_height]),
            Shape::Shared(ref geometry) => geometry.content().into_iter().fold(self, Self::content),
        }
    }

    fn content(&mut self, content: &Content) -> &mut Self {
        match content {
            Content::Hull(hull) => self.tag(HULL).vectors(&hull.vertices),
            Content::Compound(compound) => {
                self.tag(COMPOUND).list(&compound.parts, |writer, (pose, shape)| {
                    writer.scalars(pose.position.to_array()).scalars(pose.rotation.to_array()).shape(shape)
                })
            }
            Content::Mesh(mesh) => match mesh.grid {
                Some(grid) => {
                    self.tag(HEIGHT_FIELD).index(grid.columns).scalars(grid.cell);
                    self.list(&mesh.vertices, |writer, vertex| writer.scalars([vertex.y]))
                }
                None => {
                    self.tag(MESH).vectors(&mesh.vertices);
                    self.list(&mesh.triangles, |writer, &[a, b, c]| writer.index(a).index(b).index(c))
                }
            },
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (head, rest) = self.0.split_first_chunk().ok_or_else(|| damaged("is cut short"))?;
        self.0 = rest;
        Ok(*head)
    }

    fn index(&mut self) -> Result<u32, Error> {
        self.take().map(u32::from_le_bytes)
    }

    fn triangle(&mut self) -> Result<[u32; 3], Error> {
        Ok([self.index()?, self.index()?, self.index()?])
    }

    fn scalar(&mut self) -> Result<Fx, Error> {
        self.take().map(i64::from_le_bytes).map(Fx::from_bits)
    }

    fn scalars<const N: usize>(&mut self) -> Result<[Fx; N], Error> {
        let mut scalars = [Fx::ZERO; N];
        for scalar in &mut scalars {
            *scalar = self.scalar()?;
        }
        Ok(scalars)
    }

    fn vector(&mut self) -> Result<Vec3, Error> {
        self.scalars().map(Vec3::from)
    }

    /// The list grows only as entries are read, so a false count reserves nothing.
    fn list<T>(&mut self, most: u32, read: fn(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let count = self.index()?;
        if count > most {
            return Err(damaged(&format!("has a list of {count} entries, where at most {most} can be")));
        }
        (0..count).map(|_| read(self)).collect()
    }

    fn optional<T>(&mut self, read: fn(&mut Self) -> Result<T, Error>) -> Result<Option<T>, Error> {
        (self.take()? != [0]).then(|| read(self)).transpose()
    }

    fn props(&mut self) -> Result<PartProps, Error> {
        Ok(PartProps {
            tag: self.optional(|reader| reader.take().map(u64::from_le_bytes))?,
            friction: self.optional(Self::scalar)?,
            restitution: self.optional(Self::scalar)?,
            rolling_resistance: self.optional(Self::scalar)?,
            surface_velocity: self.optional(Self::vector)?,
            categories: self.optional(Self::index)?,
            mask: self.optional(Self::index)?,
        })
    }

    fn part(&mut self) -> Result<(Pose, Shape), Error> {
        let pose = Pose::new(self.vector()?, self.scalars()?.into());
        let [tag] = self.take()?;
        Ok((pose, self.convex(tag)?))
    }

    fn convex(&mut self, tag: u8) -> Result<Shape, Error> {
        match tag {
            SPHERE => Ok(Shape::Sphere { radius: self.scalar()? }),
            BOX => Ok(Shape::Box { half_extents: self.vector()? }),
            CAPSULE => Ok(Shape::Capsule { radius: self.scalar()?, half_height: self.scalar()? }),
            CYLINDER => Ok(Shape::Cylinder { radius: self.scalar()?, half_height: self.scalar()? }),
            HULL => Shape::hull(&self.list(MAX_HULL_VERTICES, Self::vector)?),
            _ => Err(damaged(&format!("has the tag {tag} where it cannot be"))),
        }
    }
}
