//! Lays copies of a segment mesh along a rope.

use alloc::vec::Vec;

use glam::{DAffine3, DMat3, DVec3, Vec2, Vec3};

use super::bones::{Frame, Skin, bone_at};
use super::{Matrix, Mesh, SegmentMesh, Style, matrix};

/// The copies of a mesh on a rope.
pub(super) struct Copies<'a> {
    pub style: &'a Style,
    pub piece: &'a SegmentMesh,
    pub frames: &'a [Frame],
    /// How many there are, if not one for each bone.
    pub count: Option<u32>,
    /// How far along the material the rope starts.
    pub start: f64,
}

impl Copies<'_> {
    /// Each copy's bone, and the transform that takes the mesh to its place in the bind pose.
    fn each(&self) -> impl Iterator<Item = (usize, DAffine3)> {
        let length = self.frames[self.frames.len() - 1].to.along;
        let count = self.count.map_or(self.frames.len(), |count| count as usize);
        let span = move |index: usize| match self.count {
            Some(_) => [index, index + 1].map(|end| length * end as f64 / count as f64),
            None => [self.frames[index].from.along, self.frames[index].to.along],
        };
        // A winch changes the end segments' lengths and renumbers the rest, which must keep their size and turn.
        let [from, to] = span(count / 2);
        let width = to - from;
        let is_material = self.count.is_none() && !self.style.smooth;
        let first = if is_material {
            DVec3::splat((self.start + from) / width).round().x - (count / 2) as f64
        } else {
            0.0
        };
        let to_unit = self.piece.to_unit();
        (0..count).map(move |index| {
            let [from, to] = span(index);
            let middle = from.midpoint(to);
            let width = width * self.style.thickness(middle / length);
            let turn = f64::from(self.piece.repeat_rotation) * (first + index as f64);
            let place = DAffine3::from_translation(DVec3::Z * from)
                * DAffine3::from_rotation_z(turn)
                * DAffine3::from_scale(DVec3::new(width, width, to - from));
            (bone_at(self.frames, middle), place * to_unit)
        })
    }

    /// Builds them all in the bind pose.
    pub fn build(&self, mesh: &mut Mesh) {
        mesh.clear();
        let source = &*self.piece.mesh;
        for (bone, place) in self.each() {
            let (first, DMat3 { x_axis: x, y_axis: y, z_axis: z }) = (mesh.vertex_count(), place.matrix3);
            let for_normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
            for ((&position, &normal), &uv) in source.positions.iter().zip(&source.normals).zip(&source.uvs) {
                let position = place.transform_point3(Vec3::from(position).into());
                mesh.push(position, for_normals * DVec3::from(Vec3::from(normal)), Vec2::from(uv).into());
                mesh.bind(if self.piece.bendable {
                    Skin::blended(self.frames, position.z)
                } else {
                    Skin::rigid(bone)
                });
            }
            mesh.triangles
                .extend(source.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        }
    }

    pub fn place(&self, placements: &mut Vec<Matrix>) {
        placements.extend(self.each().map(|(bone, place)| matrix(self.frames[bone].skinning() * place)));
    }
}
