//! The nearest points of stretches and triangles to a convex piece, against a search in floating point.

use core::cell::Cell;

use super::reference::{float, signed_distance};
use super::*;

/// The least of a convex function from 0 to `end`, by ternary search.
fn least(end: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, end);
    for _ in 0..40 {
        let (a, b) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
        (low, high) = if function(a) < function(b) { (low, b) } else { (a, high) };
    }
    function(low)
}

fn distance(shape: &Shape, point: Vec3) -> f64 {
    signed_distance(shape, &Pose::IDENTITY, float(point))
}

#[test]
fn a_stretch_is_nearest_where_a_search_says() {
    let inside = Cell::new(0);
    check(
        2000,
        (any_convex(0.2, 1.0), any_vector(2.0), any_vector(2.0), 0.05..1.0_f64),
        |(shape, a, b, reach)| {
            let wanted = least(1.0, |share| distance(&shape, a.lerp(b, number(share))));
            let ends = distance(&shape, a).min(distance(&shape, b));
            if wanted < 1e-3 || wanted > ends - 1e-4 || (wanted - reach).abs() < 1e-4 {
                return;
            }
            let piece = shape.only_piece().unwrap();
            let found = piece.nearest_inside([a, b], [a, b].map(|end| piece.surface(end)), number(reach));
            assert_eq!(found.is_some(), wanted < reach);
            if let Some((share, surface)) = found {
                assert_near(surface.distance.to_f64(), wanted, 1e-5);
                assert_near(distance(&shape, a.lerp(b, share)), wanted, 1e-5);
                assert_near(surface.normal.dot(b - a).to_f64(), 0.0, 1e-5);
                inside.set(inside.get() + 1);
            }
        },
    );
    assert!(inside.get() > 200);
}

#[test]
fn a_triangle_is_nearest_inside_where_a_search_says() {
    let inside = Cell::new(0);
    check(300, (any_convex(0.2, 0.6), any_pose(0.7), 1.0..3.0), |(shape, pose, size)| {
        let corners @ [a, b, c] =
            [vector(size, 0.9, 0.0), vector(-size, 0.9, size), vector(-size, 0.9, -size)]
                .map(|corner| pose.position + pose.rotation * corner);
        let at = |u: f64, v: f64| distance(&shape, a + (b - a) * number(u) + (c - a) * number(v));
        let wanted = least(1.0, |u| least(1.0 - u, |v| at(u, v)));
        let border =
            least(1.0, |u| at(u, 0.0)).min(least(1.0, |v| at(0.0, v))).min(least(1.0, |u| at(u, 1.0 - u)));
        let found = shape.only_piece().unwrap().nearest_in_face(corners, fx!(5), &mut Workspace::default());
        assert!(found.is_some() || wanted < 1e-3 || wanted > border - 1e-2, "{wanted} is missed");
        if let Some((weights, point, surface)) = found.filter(|_| wanted > 1e-3) {
            assert_near(surface.distance.to_f64(), wanted, 1e-5);
            assert_near(distance(&shape, point), wanted, 1e-5);
            assert_at(a * weights[0] + b * weights[1] + c * weights[2], point, 1e-6);
            inside.set(inside.get() + 1);
        }
    });
    assert!(inside.get() > 100);
}

#[test]
fn a_stretch_that_swings_into_a_ball_about_an_end_that_is_near_it_meets_it_where_it_would_be_deepest() {
    let ball = Shape::Sphere { radius: fx!(0.25) };
    let (pivot, core) = (vector(0.0, 0.254, 0.0), fx!(0.0075));
    let [from, to] = [0.1, -0.3].map(|rise| [pivot, pivot + vector(0.4, rise, 0.0)]);
    let meeting = ball.only_piece().unwrap().meet_core(from, to, core).unwrap();
    // The foot of the perpendicular from the centre, on a stretch of half a metre.
    assert_near(meeting.share.to_f64(), 0.254 * 0.6 / 0.5, 0.02);
}
