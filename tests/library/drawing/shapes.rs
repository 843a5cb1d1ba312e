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
