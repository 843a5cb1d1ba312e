//! A body's `shape`.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use tautline_engine::{Error, Fx, PartProps, Pose, Shape, Vec3};

use super::error::{Mistake, Read};
use super::models::Form;
use super::table::Table;
use super::value::{FromValue, Value, from_value};

type ShapeReader = fn(&mut Table<'_>) -> Read<Shape>;

const SHAPES: &[(&str, ShapeReader)] = &[
    ("sphere", |table| Ok(Shape::Sphere { radius: table.required("radius")? })),
    ("box", |table| Ok(Shape::Box { half_extents: table.required("half_extents")? })),
    ("capsule", |table| {
        Ok(Shape::Capsule { radius: table.required("radius")?, half_height: table.required("half_height")? })
    }),
    ("cylinder", |table| {
        Ok(Shape::Cylinder { radius: table.required("radius")?, half_height: table.required("half_height")? })
    }),
    ("hull", hull),
    ("compound", compound),
    ("mesh", |table| surfaced(table, mesh)),
    ("height_field", |table| surfaced(table, height_field)),
];

const SHAPE_TABLE: &str = r#"a table such as { type = "sphere", radius = 0.5 }"#;

from_value! {
    Shape = |value| shape(&mut value.table(SHAPE_TABLE)?);
}

fn shape(table: &mut Table<'_>) -> Read<Shape> {
    let shape = table.required_value("type")?.choice(SHAPES)?(table)?;
    table.finish().map(|()| shape)
}

fn part_props(table: &mut Table<'_>) -> Read<PartProps> {
    let mut props = PartProps::default();
    table.update("tag", &mut props.tag)?;
    table.update("friction", &mut props.friction)?;
    table.update("restitution", &mut props.restitution)?;
    table.update("rolling_resistance", &mut props.rolling_resistance)?;
    table.update("surface_velocity", &mut props.surface_velocity)?;
    table.update("categories", &mut props.categories)?;
    table.update("mask", &mut props.mask)?;
    Ok(props)
}

/// Reads a shape of triangles, which may have `materials`.
fn surfaced(table: &mut Table<'_>, reader: ShapeReader) -> Read<Shape> {
    let material = |value: Value<'_>| {
        let mut table = value.table("a table such as { friction = 0.1 }")?;
        part_props(&mut table).and_then(|props| table.finish().map(|()| props))
    };
    let [materials, indices] = ["materials", "material_indices"].map(|key| table.value(key));
    let shape = reader(table)?;
    table.require_with("materials", "material_indices")?;
    table.require_with("material_indices", "materials")?;
    let Some((materials, indices)) = materials.zip(indices) else { return Ok(shape) };
    let materials = materials.items("a list of tables")?.map(material).collect::<Read<Vec<_>>>()?;
    let indices = indices.items("an index for each triangle")?.map(Value::read).collect::<Read<Vec<_>>>()?;
    built(table, shape.with_part_props(&materials, &indices))
}

fn hull(table: &mut Table<'_>) -> Read<Shape> {
    if let Some(shape) = from_file(table, Form::Hull)? {
        return Ok(shape);
    }
    let points: Vec<Vec3> = table.required("points")?;
    built(table, Shape::hull(&points))
}

fn mesh(table: &mut Table<'_>) -> Read<Shape> {
    if let Some(shape) = from_file(table, Form::Mesh)? {
        return Ok(shape);
    }
    let vertices: Vec<Vec3> = table.required("vertices")?;
    let triangles = table.required_value("triangles")?.items("a list of triangles [i, j, k]")?;
    let triangles =
        triangles.map(|triangle| triangle.array("three indices [i, j, k]")).collect::<Read<Vec<_>>>()?;
    built(table, Shape::mesh(&vertices, &triangles))
}

fn compound(table: &mut Table<'_>) -> Read<Shape> {
    let part = |value: Value<'_>| {
        let (mut table, mut pose) = (value.table(SHAPE_TABLE)?, Pose::IDENTITY);
        table.update("position", &mut pose.position)?;
        table.update("rotation", &mut pose.rotation)?;
        let props = part_props(&mut table)?;
        Ok(((pose, shape(&mut table)?), props))
    };
    let parts = table.required_value("parts")?.items("a list of shapes")?.enumerate();
    let parts = parts
        .map(|(index, value)| part(value).map_err(|mistake: Mistake| mistake.of(&format!("part {index}"))));
    let (parts, props): (Vec<_>, Vec<_>) = parts.collect::<Read<_>>()?;
    let shape = built(table, Shape::compound(&parts))?;
    if props.iter().all(|props| *props == PartProps::default()) {
        return Ok(shape);
    }
    built(table, shape.with_part_props(&props, &Vec::from_iter(0..props.len() as u32)))
}

fn height_field(table: &mut Table<'_>) -> Read<Shape> {
    let cell = table.required_value("cell")?.array("the spacing in x and z, as [x, z]")?;
    let (rows, what) = (table.required_value("heights")?, "a list of rows, each a list of heights");
    let (mut heights, mut columns) = (Vec::new(), None);
    for (index, row) in rows.items(what)?.enumerate() {
        let found = row.items(what)?.map(Value::read).collect::<Read<Vec<Fx>>>()?;
        let wanted = *columns.get_or_insert(found.len());
        if found.len() != wanted {
            return Err(row.mistake(format!("has {} in row {index}, but {wanted} in row 0", found.len())));
        }
        heights.extend(found);
    }
    let columns = columns.filter(|&columns| columns >= 2 && heights.len() > columns);
    let columns = columns.ok_or_else(|| rows.mistake("needs at least two rows of two heights"))?;
    built(table, Shape::height_field(columns as u32, &heights, cell))
}

/// The shape that the table's `file` gives, if it has that key.
fn from_file(table: &mut Table<'_>, form: Form) -> Read<Option<Shape>> {
    let Some(file) = table.value("file") else {
        return table
            .value("scale")
            .map_or(Ok(None), |scale| Err(scale.mistake("means nothing without `file`")));
    };
    let scale = table.value("scale").map(scale).transpose()?.unwrap_or(Vec3::splat(Fx::ONE));
    table.finish()?;
    let name = file.text()?;
    let shape = table.models.shape(name, form, scale);
    shape.map(Some).map_err(|problem| file.mistake(format!("is {name:?}: {problem}")))
}

fn scale(value: Value<'_>) -> Read<Vec3> {
    let scale = if value.items("").is_ok() { value.read()? } else { Vec3::splat(value.read()?) };
    if scale.to_array().contains(&Fx::ZERO) { Err(value.mistake("cannot be zero")) } else { Ok(scale) }
}

/// Places a constructor's refusal at the key that it names.
fn built(table: &mut Table<'_>, shape: Result<Shape, Error>) -> Read<Shape> {
    table.finish()?;
    shape.map_err(|error| match &error {
        Error::Invalid { field, .. } => {
            Mistake::new(table.value(field).map_or(table.at, Value::at), error.to_string()).key(field)
        }
        _ => Mistake::new(table.at, error.to_string()),
    })
}
