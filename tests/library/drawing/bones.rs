use glam::{Quat, vec3};
use tautline::draw::Bone;

use super::*;

fn rotation(bone: &Bone) -> Quat {
    Quat::from_array(bone.rotation)
}

/// How far one frame is turned about its z axis from another, once their z axes are brought together.
fn twist(a: &Bone, b: &Bone) -> f32 {
    let turn = rotation(a).inverse() * rotation(b);
    2.0 * turn.z.abs().atan2(turn.w.abs())
}

#[test]
fn without_smoothing_each_physical_segment_is_a_rigid_bone() {
    let bent = arc(2.0, 6);
    let particles: Vec<Vec3> = bent.points().map(Vec3::from).collect();
    for use_bones in [false, true] {
        let drawing = drawn(Style::default().use_bones(use_bones), &bent);
        assert_eq!((drawing.bones().len(), drawing.mesh().is_skinned()), (6, use_bones));
        for (bone, ends) in drawing.bones().iter().zip(particles.windows(2)) {
            assert_at(bone.position, ends[0]);
            assert_at(rotation(bone) * Vec3::Z * bone.length, ends[1] - ends[0]);
        }
        assert!(drawing.mesh().weights.iter().all(|&weights| weights == [1.0, 0.0, 0.0, 0.0]));
        let mesh = posed(&drawing);
        for (&point, joints) in vectors(&mesh.positions).iter().zip(&drawing.mesh().joints).take(6 * 2 * 9) {
            let (from, to) = (particles[usize::from(joints[0])], particles[usize::from(joints[0]) + 1]);
            assert_near((point - from).reject_from(to - from).length(), 0.02, 1e-6);
        }
    }
}

#[test]
fn each_smoothing_pass_draws_a_polygon_in_by_a_known_factor() {
    for passes in [0, 1, 3] {
        let style = Style::default().use_bones(true).smooth(true).segments(12).smoothing_passes(passes);
        let drawing = drawn(style, &arc(6.0, 36));
        let points = vectors(drawing.points());
        assert_near(points[6].length(), ((1.0 + 0.5_f32.cos()) / 2.0).powi(passes as i32), 1e-5);
        assert_at(points[0], Vec3::X);
        assert_at(points[12], [6_f32.cos(), 6_f32.sin(), 0.0]);
        let (mesh, ring) = (drawing.mesh(), 6 * 9);
        assert_eq!((mesh.joints[ring], mesh.weights[ring]), ([5, 6, 0, 0], [0.5, 0.5, 0.0, 0.0]));
        let around = &vectors(&posed(&drawing).positions)[ring..ring + 8];
        assert_at(around.iter().sum::<Vec3>() / 8.0, points[6]);
    }
}

#[test]
fn a_skinned_mesh_is_made_again_only_when_the_rope_is_another() {
    for (style, skinned) in styles().into_iter().zip([false, false, true, true]) {
        let mut drawing = drawn(style, &straight(2.0, 2));
        assert!(drawing.mesh_changed());
        let first = drawing.mesh().clone();
        drawing.update(&rope(2.0, [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y]));
        assert_eq!((drawing.mesh_changed(), *drawing.mesh() != first), (!skinned, !skinned));
        drawing.update(&straight(3.0, 2));
        assert!(drawing.mesh_changed());
        assert_near(volume(&posed(&drawing)), polygon_area(0.02, 8) * 3.0, 1e-6);
    }
}

#[test]
fn bones_do_not_twist_along_a_helix() {
    let helix = rope(20.0, (0..=40).map(|index| index as f32 / 2.0).map(|t| vec3(t.cos(), 0.3 * t, t.sin())));
    for style in styles() {
        let drawing = drawn(style, &helix);
        drawing.bones().windows(2).for_each(|pair| assert_near(twist(&pair[0], &pair[1]), 0.0, 1e-5));
    }
}

#[test]
fn bones_never_spin_as_the_rope_turns_through_every_axis_or_folds() {
    let swept = |angle: f32| vec3(1e-3, angle.sin(), angle.cos());
    let turning = |angle| rope(2.0, [Vec3::ZERO, swept(angle), swept(angle) * 2.0]);
    let folding = |angle| rope(2.0, [Vec3::NEG_Z, Vec3::ZERO, swept(angle)]);
    for (shape, most) in [(&turning as &dyn Fn(f32) -> Rope, 1e-4), (&folding, 0.2001)] {
        let mut drawing = drawn(Style::default(), &shape(0.0));
        for step in 1..=100 {
            let last = drawing.bones().to_vec();
            drawing.update(&shape(TAU * step as f32 / 100.0));
            last.iter().zip(drawing.bones()).for_each(|(a, b)| assert_near(twist(a, b), 0.0, most));
        }
        assert_near(twist(&drawing.bones()[0], &drawing.bones()[1]), 0.0, 1e-5);
    }
}
