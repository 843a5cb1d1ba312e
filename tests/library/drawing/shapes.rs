use std::f32::consts::PI;

use tautline::{Fx, Pose, Quat, Shape, fx, vec3};

use super::*;

#[test]
fn solids_are_closed_and_have_their_volumes() {
    let (radius, half_height) = (fx!(0.5), fx!(1.5));
    let block = Shape::Box { half_extents: vec3!(1, 2, 3) };
    let corner = Shape::hull(&[vec3!(0, 0, 0), vec3!(1, 0, 0), vec3!(0, 2, 0), vec3!(0, 0, 3)]).unwrap();
    let aside = Pose::new(vec3!(5, 1, 0), Quat::from_axis_angle(vec3!(1, 2, 3), fx!(1)));
    let ball = PI / 6.0;
    for (shape, wanted, margin) in [
        (Shape::Sphere { radius }, ball, 3e-3),
        (Shape::Capsule { radius, half_height: Fx::ZERO }, ball, 3e-3),
        (Shape::Capsule { radius, half_height }, ball + 3.0 * polygon_area(0.5, 64), 3e-3),
        (Shape::Cylinder { radius, half_height }, 3.0 * polygon_area(0.5, 64), 1e-5),
        (Shape::compound(&[(Pose::IDENTITY, block.clone()), (aside, corner.clone())]).unwrap(), 49.0, 1e-4),
        (block, 48.0, 0.0),
        (corner, 1.0, 1e-6),
    ] {
        assert_near(volume(&Mesh::of_shape(&shape, 64).unwrap()), wanted, margin);
    }
    assert!(Mesh::of_shape(&Shape::Sphere { radius }, 2).unwrap_err().to_string().contains("`sides`"));
}

#[test]
fn a_sloping_field_faces_up_its_slope() {
    let field = Shape::height_field(3, &[0, 1, 2, 0, 1, 2].map(Fx::from_int), [Fx::ONE; 2]).unwrap();
    let mesh = Mesh::of_shape(&field, 8).unwrap();
    assert_eq!(mesh.triangles.len(), 4);
    mesh.normals.iter().for_each(|&normal| assert_at(normal, glam::vec3(-1.0, 1.0, 0.0).normalize()));
    mesh.positions.iter().for_each(|&[x, y, _]| assert_near(y, x + 1.0, 0.0));
}

#[test]
fn debug_lines_outline_what_is_in_a_world() {
    use tautline::draw::{DebugKind, debug_lines};
    let (mut rig, mut lines) = (crate::rig::Rig::earth(60), Vec::new());
    rig.add(crate::rig::slab([100.0, -1.0, 0.0], [2.0, 1.0, 3.0]));
    rig.add(crate::rig::weight(1.0, [100.0, 0.5, 0.0]).shape(crate::shapes::ball(0.5)));
    rig.lay(crate::rig::line([[0.0; 3], [4.0, 0.0, 0.0]], 4));
    rig.step();
    (0..2).for_each(|_| debug_lines(&rig, tautline::vec3!(100, 0, 0), &mut lines));
    let ends =
        |kind| lines.iter().filter(move |line| line.kind == kind).map(|line| line.ends.map(glam::Vec3::from));
    let length = |kind| ends(kind).map(|[from, to]| from.distance(to)).sum::<f32>();
    assert_eq!((length(DebugKind::Fixed), ends(DebugKind::Contact).count()), (48.0, 1));
    assert!((length(DebugKind::Rope) - 4.0).abs() < 1e-3 && length(DebugKind::Dynamic) > 9.0);
    assert!(
        ends(DebugKind::Dynamic).flatten().all(|end| (end.distance(glam::Vec3::Y * 0.5) - 0.5).abs() < 1e-3)
    );
}
