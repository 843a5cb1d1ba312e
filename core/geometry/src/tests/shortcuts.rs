//! Closed forms against the general search that they stand in for.

use std::cell::{Cell, RefCell};

use super::*;
use crate::convex::Convex;
use crate::distance::{Expansion, Gap, gap, gap_at_edge, gap_of_box_and_capsule};
use crate::exact::Cross;
use crate::shape::Layout;

fn piece<'a>(shape: &'a Shape, pose: &Pose) -> Convex<'a> {
    let Layout::Convex(core, radius) = shape.layout() else { unreachable!() };
    Convex::new(core, radius, pose)
}

fn searched(a: &Convex, b: &Convex) -> Gap {
    gap(a, b, Fx::MAX, &mut Expansion::default()).unwrap()
}

/// The distance is the search's, the normal shows it, and its ends are within the slop of the pieces.
fn assert_same_gap(a: &Convex, b: &Convex, found: Gap) {
    let distance = searched(a, b).distance.to_f64();
    assert_near(found.distance.to_f64(), distance, 4e-5);
    assert_near(a.separation_along(b, found.normal).to_f64(), distance, 1e-4);
    assert_near(searched(a, &Convex::point(found.point)).distance.to_f64(), 0.0, 5e-4);
    assert_near(searched(b, &Convex::point(found.far_point())).distance.to_f64(), 0.0, 5e-4);
}

/// A distance to move pieces to, if any.
fn any_gap() -> impl Strategy<Value = Option<f64>> {
    prop::option::of(prop_oneof![Just(0.0), -0.003..0.003, -1e-4..1e-4])
}

fn bring_to(gap: Option<f64>, a: &mut Convex, b: &Convex) {
    if let Some(gap) = gap {
        let found = searched(a, b);
        a.frame.origin += found.normal * (found.distance - number(gap));
    }
}

#[test]
fn a_box_and_a_capsule_have_the_gap_of_the_search() {
    let (sizes, searches) = ((any_vector(0.5), 0.02..0.4, 0.05..1.5), Cell::new(0));
    check(4000, (sizes, any_pose(1.0), any_pose(1.0), any_gap()), |(sizes, pose_a, pose_b, gap)| {
        let shapes =
            [Shape::Box { half_extents: sizes.0 + Vec3::splat(fx!(0.55)) }, capsule(sizes.1, sizes.2)];
        let (mut a, b) = (piece(&shapes[0], &pose_a), piece(&shapes[1], &pose_b));
        bring_to(gap, &mut a, &b);
        for (a, b) in [(&a, &b), (&b, &a)] {
            match gap_of_box_and_capsule(a, b) {
                Some(found) => assert_same_gap(a, b, found),
                None => searches.set(searches.get() + 1),
            }
        }
        searches.set(searches.get() - 1);
    });
    assert!(searches.get() < 0, "most pairs are left to the search");
}

#[test]
fn a_gap_at_a_triangles_edge_is_that_of_the_search() {
    let (corners, found_at_edges) =
        ([any_vector(1.5), any_vector(1.5), any_vector(1.5)], RefCell::new(Vec::new()));
    check(8000, (any_convex(0.1, 0.8), any_pose(1.0), corners, any_gap()), |(shape, pose, corners, gap)| {
        let triangle = Convex::triangle(0, corners, Cross::of_triangle(corners).normalized().unwrap());
        let mut piece = piece(&shape, &pose);
        bring_to(gap, &mut piece, &triangle);
        if let Some(found) =
            gap_at_edge(&piece, corners, (corners[1] - corners[0]).normalized().unwrap(), Fx::MAX)
        {
            assert_same_gap(&piece, &triangle, found);
            found_at_edges.borrow_mut().push(std::mem::discriminant(&shape));
        }
    });
    for shape in [ball(1.0), capsule(1.0, 1.0), cuboid(1.0, 1.0, 1.0), cylinder(1.0, 1.0)] {
        let kind = std::mem::discriminant(&shape);
        assert!(found_at_edges.borrow().iter().filter(|&&found| found == kind).count() > 300, "{shape:?}");
    }
}

#[test]
fn two_capsules_have_the_points_of_clipping() {
    let placed = || (0.05..0.4, 0.05..1.0, any_pose(0.6));
    check(4000, (placed(), placed(), any_gap()), |((r_a, h_a, mut pose_a), (r_b, h_b, pose_b), gap)| {
        let shapes = [capsule(r_a, h_a), capsule(r_b, h_b)];
        let (mut a, b) = (piece(&shapes[0], &pose_a), piece(&shapes[1], &pose_b));
        bring_to(gap, &mut a, &b);
        pose_a.position = a.frame.origin;
        let found = manifolds(&shapes[0], &pose_a, &shapes[1], &pose_b, fx!(9))[0];
        let gap = searched(&a, &b);
        // Axes that cross may leave to either side.
        if gap.distance + a.radius + b.radius < fx!(1e-4) {
            return;
        }
        let clipped = crate::contact::clipped(&a, &b, gap);
        assert_at(found.normal, gap.normal, 1e-5);
        assert_eq!(found.points().len(), clipped.len(), "{found:?} and {clipped:?}");
        for (point, wanted) in found.points().iter().zip(clipped) {
            assert_eq!(point.feature, wanted.feature);
            assert_at(pose_a.position + point.offset, wanted.offset, 1e-4);
            assert_near(point.separation.to_f64(), wanted.separation.to_f64(), 1e-5);
        }
    });
}

#[test]
fn no_triangle_within_the_margin_is_culled() {
    let corners = [any_vector(1.5), any_vector(1.5), any_vector(1.5)];
    check(
        4000,
        (any_convex(0.1, 0.8), any_pose(1.5), corners, 0.0..0.3),
        |(shape, mut pose, corners, gap)| {
            let triangle = Convex::triangle(0, corners, Cross::of_triangle(corners).normalized().unwrap());
            let mut piece = piece(&shape, &pose);
            bring_to(Some(gap), &mut piece, &triangle);
            pose.position = piece.frame.origin;
            let mesh = Shape::mesh(&corners, &[[0, 1, 2]]).unwrap();
            let distance = searched(&piece, &triangle).distance.to_f64();
            let found = manifolds(&shape, &pose, &mesh, &Pose::IDENTITY, number(distance.max(0.0) + 0.001));
            assert_near(least_separation(&found), distance, 0.0011);
        },
    );
}
