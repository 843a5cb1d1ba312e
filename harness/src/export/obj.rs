//! Wavefront OBJ, in world coordinates.

use std::io::{self, Write};

use tautline::Vec3;

use super::Model;

pub fn write(out: &mut impl Write, model: &Model) -> io::Result<()> {
    writeln!(out, "# tautline, in metres with y up")?;
    let mut first = 1;
    for (object, mesh) in model.shown() {
        // These would end the name, start a comment or join the next line.
        let name =
            object.name.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\".contains(c), "_");
        writeln!(out, "o {name}")?;
        let vector = |floats: [f32; 3]| Vec3::try_from(floats).map_err(io::Error::other);
        for ((&position, &normal), [u, v]) in mesh.positions.iter().zip(&mesh.normals).zip(&mesh.uvs) {
            let [x, y, z] = <[f64; 3]>::from(object.pose.to_world(vector(position)?));
            writeln!(out, "v {x:.6} {y:.6} {z:.6}")?;
            let [x, y, z] = <[f64; 3]>::from(object.pose.rotation * vector(normal)?);
            writeln!(out, "vn {x:.6} {y:.6} {z:.6}\nvt {u:.6} {v:.6}")?;
        }
        for triangle in &mesh.triangles {
            let [a, b, c] = triangle.map(|index| first + u64::from(index));
            writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
        }
        first += mesh.positions.len() as u64;
    }
    Ok(())
}
