//! A soft body's rest shape. Lengths are in cells.

use alloc::vec;
use alloc::vec::Vec;

use tautline_base::error::{Checked, each_within, unit_rotation, within};
use tautline_base::limits::{MAX_COORDINATE, MAX_SIZE, MIN_SIZE};

use super::{Anatomy, Elements, Form, along_side, sorted};
use crate::{Fx, Mat3, Pose, Vec3, Wide};

#[derive(Debug)]
pub(crate) struct Tetrahedron {
    pub corners: [u32; 4],
    /// Of the shape functions of its last three corners.
    pub gradients: [Vec3; 3],
    pub volume: Fx,
}

#[derive(Debug)]
pub(crate) struct Flesh {
    pub tetrahedra: Vec<Tetrahedron>,
    /// Each particle with each tetrahedron that it is a corner of, in ascending order.
    fans: Vec<[u32; 2]>,
    pub volume: Wide,
    /// A bound on the square of its fastest frequency, at unit λ + 2μ and mean mass.
    pub pitch: Fx,
}

impl Flesh {
    /// Each box is five tetrahedra, mirrored from one to the next so that their faces meet.
    pub(super) fn lattice(pose: Pose, half_extents: Vec3, [nx, ny, nz]: [u32; 3]) -> Checked<Form> {
        each_within("position", pose.position, MAX_COORDINATE - MAX_SIZE.times(2))?;
        half_extents
            .to_array()
            .into_iter()
            .try_for_each(|half| within("half_extents", half, MIN_SIZE..=MAX_SIZE))?;
        let pose = Pose::new(pose.position, unit_rotation("rotation", pose.rotation)?);
        let places =
            |[nx, ny, nz]: [u32; 3]| (0..nx * ny * nz).map(move |at| [at % nx, at / nx % ny, at / (nx * ny)]);
        let point = |place: [u32; 3]| {
            let side = |axis: usize| (half_extents + half_extents).scaled_by(Vec3::AXES[axis]);
            let offset: Vec3 =
                (0..3).map(|axis| along_side(side(axis), place[axis], [nx, ny, nz][axis])).sum();
            pose.to_world(offset - half_extents)
        };
        let five = |[i, j, k]: [u32; 3]| {
            let corner = |bits: u32| {
                let bits = bits ^ ((i + j + k) % 2);
                i + (bits & 1) + nx * (j + (bits >> 1 & 1) + ny * (k + (bits >> 2)))
            };
            [[1, 2, 4, 7], [0, 1, 2, 4], [3, 1, 2, 7], [5, 1, 4, 7], [6, 2, 4, 7]]
                .map(|bits| bits.map(corner))
        };
        let tetrahedra: Vec<_> = places([nx - 1, ny - 1, nz - 1]).flat_map(five).collect();
        Self::form(places([nx, ny, nz]).map(point).collect(), &tetrahedra, "resolution")
    }

    pub(super) fn form(points: Vec<Vec3>, list: &[[u32; 4]], field: &'static str) -> Checked<Form> {
        let elements = Elements { list, field };
        let cell = elements.check(&points)?;
        let offset = |from: u32, to: u32| cell.measure(points[to as usize] - points[from as usize]);
        let (mut tetrahedra, mut fans, mut faces) = (Vec::new(), Vec::new(), Vec::new());
        let (mut parts, mut sums) = (vec![Fx::ZERO; points.len()], vec![Fx::ZERO; points.len()]);
        for (at, &[a, b, c, d]) in list.iter().enumerate() {
            let is_mirrored = Mat3 { columns: [b, c, d].map(|to| offset(a, to)) }.determinant() < Wide::ZERO;
            let corners @ [a, b, c, d] = if is_mirrored { [a, c, b, d] } else { [a, b, c, d] };
            let edges = Mat3 { columns: [b, c, d].map(|to| offset(a, to)) };
            let gradients =
                edges.inverse().map_or([Vec3::splat(Fx::MAX); 3], |inverse| inverse.transpose().columns);
            let all = [gradients[0], gradients[1], gradients[2], gradients.into_iter().sum()];
            let steepest = all.map(Vec3::length).into_iter().max().unwrap_or_default();
            let longest =
                corners.into_iter().flat_map(|from| corners.map(|to| offset(from, to).length())).max();
            elements.check_height(at, Fx::ONE / steepest, longest.unwrap_or_default())?;
            let volume = edges.determinant().over(6).to_fx().max(Fx::from_bits(4));
            let stiffness = (all.into_iter().map(Vec3::length_squared).sum::<Wide>() * volume).to_fx();
            for corner in corners {
                parts[corner as usize] += volume.over(4);
                sums[corner as usize] += stiffness;
                fans.push([corner, at as u32]);
            }
            faces.extend([[a, c, b], [a, b, d], [b, c, d], [c, a, d]].map(|face| (sorted(face), face)));
            tetrahedra.push(Tetrahedron { corners, gradients, volume });
        }
        fans.sort_unstable();
        faces.sort_unstable();
        let outer = faces.chunk_by(|a, b| a.0 == b.0).filter(|sharing| sharing.len() == 1);
        let surface: Vec<_> = outer.map(|sharing| sharing[0].1).collect();
        let volume = parts.iter().map(|&part| Wide::from(part)).sum();
        let mut form = Form::of(points, &parts, &surface, cell, Anatomy::Unknown);
        let pitch = sums.iter().zip(&form.shares).map(|(&sum, &share)| sum / share).max().unwrap_or_default();
        form.anatomy = Anatomy::Soft(Self { tetrahedra, fans, volume, pitch });
        Ok(form)
    }

    /// The tetrahedra round a particle, by index.
    pub fn around(&self, particle: u32) -> impl Iterator<Item = usize> + Clone {
        let later = &self.fans[self.fans.partition_point(|fan| fan[0] < particle)..];
        later.iter().take_while(move |fan| fan[0] == particle).map(|fan| fan[1] as usize)
    }

    /// Terms whose sum of position ⊗ gradient is the mean deformation round a particle. A corner comes
    /// once for each tetrahedron.
    pub fn stencil(&self, particle: u32) -> impl Iterator<Item = (u32, Vec3)> {
        let around = self.around(particle).map(|at| &self.tetrahedra[at]);
        let volume: Fx = around.clone().map(|tetrahedron| tetrahedron.volume).sum();
        around.flat_map(move |tetrahedron| {
            let [a, b, c] = tetrahedron.gradients.map(|gradient| gradient * (tetrahedron.volume / volume));
            tetrahedron.corners.into_iter().zip([-(a + b + c), a, b, c])
        })
    }
}
