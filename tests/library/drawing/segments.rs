use std::collections::BTreeSet;
use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, vec3};
use tautline::Shape;
use tautline::draw::{Axis, SegmentMesh};

use super::*;

/// A box that is 4 long on an axis, and 2 and 1 on the next two.
fn brick(axis: Axis) -> Mesh {
    let mut half = [2.0_f32, 1.0, 0.5];
    half.rotate_right(axis as usize);
    Mesh::of_shape(&Shape::Box { half_extents: half.try_into().unwrap() }, 3).unwrap()
}

#[test]
fn copies_are_spaced_turned_and_scaled_along_any_axis() {
    let along_z = rope(6.0, (0..=4).map(|index| Vec3::Z * 1.5 * index as f32));
    for axis in [Axis::X, Axis::Y, Axis::Z] {
        let piece = SegmentMesh::new(brick(axis)).axis(axis).repeat_length(1.5).repeat_rotation(FRAC_PI_2);
        let drawing = drawn(Style::default().segment_mesh(piece).radius_change(1.0), &along_z);
        assert!(drawing.mesh().is_skinned());
        assert_eq!(drawing.placements().len(), 4);
        let (mesh, mut wanted_volume) = (posed(&drawing), 0.0);
        for (index, (copy, placement)) in
            vectors(&mesh.positions).chunks(24).zip(drawing.placements()).enumerate()
        {
            // A repeat of 6 fills a segment of 1.5.
            let (start, width) = (1.5 * index as f32, 0.25 * (1.0 + (index as f32 + 0.5) / 4.0));
            let half = (Quat::from_rotation_z(FRAC_PI_2 * index as f32) * vec3(1.0, 0.5, 0.0)).abs() * width;
            assert_at(copy.iter().copied().reduce(Vec3::min).unwrap(), (-half).with_z(start));
            assert_at(copy.iter().copied().reduce(Vec3::max).unwrap(), half.with_z(start + 1.0));
            for (&point, source) in copy.iter().zip(vectors(&brick(axis).positions)) {
                assert_at(Mat4::from_cols_array_2d(placement).transform_point3(source), point);
            }
            wanted_volume += 4.0 * half.x * half.y;
        }
        assert_near(volume(&mesh), wanted_volume, 1e-4);
    }
}

#[test]
fn each_style_has_its_count_of_bones_and_copies() {
    let beads = Mesh::of_shape(&Shape::Sphere { radius: tautline::Fx::ONE }, 32).unwrap();
    // Smooth, segments and bendable give bones, copies and the most bones under one copy.
    for (smooth, segments, bendable, wanted) in [
        (false, 3, false, (12, 12, 1)),
        (false, 20, true, (12, 12, 3)),
        (true, 3, false, (3, 3, 1)),
        (true, 20, true, (20, 20, 3)),
        (false, 3, true, (12, 3, 6)),
        (true, 3, true, (12, 3, 6)),
    ] {
        let piece = SegmentMesh::new(beads.clone()).axis(Axis::Y).bendable(bendable);
        let drawing =
            drawn(Style::default().smooth(smooth).segments(segments).segment_mesh(piece), &arc(2.0, 12));
        let mesh = drawing.mesh();
        let skins: Vec<_> = mesh.joints.iter().zip(&mesh.weights).collect();
        let bones_under = |copy: &[(&[u16; 4], &[f32; 4])]| {
            let pairs = copy.iter().flat_map(|(joints, weights)| joints.iter().zip(*weights));
            pairs
                .filter(|&(_, &weight)| weight > 1e-3)
                .map(|(joint, _)| *joint)
                .collect::<BTreeSet<_>>()
                .len()
        };
        let most = skins.chunks(beads.positions.len()).map(bones_under).max().unwrap();
        assert_eq!((drawing.bones().len(), drawing.placements().len(), most), wanted);
        mesh.weights.iter().for_each(|weights| assert_near(weights.iter().sum(), 1.0, 1e-6));
    }
}

#[test]
fn one_bendable_copy_follows_a_whole_arc() {
    let positions: Vec<_> = (0..=50).map(|index| [0.0, 0.0, index as f32]).collect();
    let thread = Mesh::new(positions, vec![[1.0, 0.0, 0.0]; 51], vec![[0.0; 2]; 51], Vec::new());
    let style = Style::default().segments(1).segment_mesh(SegmentMesh::new(thread).bendable(true));
    for (index, point) in vectors(&posed(&drawn(style, &arc(3.0, 30))).positions).into_iter().enumerate() {
        assert_near(
            point.distance(glam::Vec2::from_angle(3.0 * index as f32 / 50.0).extend(0.0)),
            0.0,
            0.002,
        );
    }
}

#[test]
fn a_bad_mesh_is_refused_by_its_field() {
    let spoilt = |spoil: fn(&mut Mesh)| {
        let mut mesh = brick(Axis::Z);
        spoil(&mut mesh);
        SegmentMesh::new(mesh)
    };
    for (field, piece) in [
        ("positions", SegmentMesh::new(Mesh::default())),
        ("positions", spoilt(|mesh| mesh.positions[3][1] = f32::NAN)),
        ("normals", spoilt(|mesh| mesh.normals.clear())),
        ("uvs", spoilt(|mesh| mesh.uvs.truncate(5))),
        ("triangles", spoilt(|mesh| mesh.triangles[0][0] = 24)),
        ("axis", spoilt(|mesh| mesh.positions.iter_mut().for_each(|point| point[2] = 1.0))),
        ("repeat_length", spoilt(|_| {}).repeat_length(0.0)),
        ("repeat_rotation", spoilt(|_| {}).repeat_rotation(f32::NAN)),
    ] {
        let error = RopeDrawing::new(Style::default().segment_mesh(piece)).unwrap_err().to_string();
        assert!(error.contains(&format!("`{field}`")), "{error}");
    }
}
