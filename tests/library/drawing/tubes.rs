use std::f32::consts::PI;

use glam::vec3;
use tautline::draw::matrix_between;
use tautline::{Pose, Quat, fx};

use super::*;

#[test]
fn a_straight_tube_is_a_prism_or_a_frustum_in_every_style() {
    for (style, (sides, change)) in styles()
        .into_iter()
        .flat_map(|style| [(3, 0.0), (4, -1.0), (8, 0.5), (31, 2.0)].map(|case| (style.clone(), case)))
    {
        let mesh = posed(&drawn(style.sides(sides).radius(0.25).radius_change(change), &straight(6.0, 5)));
        let end = 1.0 + change;
        assert_near(volume(&mesh), polygon_area(0.25, sides) * 6.0 * (1.0 + end + end * end) / 3.0, 1e-4);
        let caps = 2 * (sides as usize + 2);
        for (point, normal) in
            vectors(&mesh.positions).into_iter().zip(vectors(&mesh.normals)).rev().skip(caps)
        {
            assert_near(point.with_x(0.0).length(), 0.25 * (1.0 + change * point.x / 6.0), 1e-5);
            assert_near(normal.x / normal.with_x(0.0).length(), -0.25 * change / 6.0, 1e-5);
        }
    }
}

#[test]
fn the_texture_tiles_round_and_along() {
    for (style, per_metre) in styles().into_iter().flat_map(|style| [(style.clone(), false), (style, true)]) {
        let mesh =
            posed(&drawn(style.sides(4).uv_tiling([2.0, 3.0]).v_per_metre(per_metre), &straight(6.0, 5)));
        for index in 0..mesh.uvs.len() - 12 {
            let ([u, v], point) = (mesh.uvs[index], Vec3::from(mesh.positions[index]));
            assert_near(u, 2.0 * (index % 5) as f32 / 4.0, 1e-6);
            assert_near(v, 3.0 * point.x / if per_metre { 1.0 } else { 6.0 }, 1e-4);
            assert_near(point.with_x(0.0).length(), 0.02, 1e-6);
        }
    }
}

#[test]
fn a_corner_keeps_the_tube_s_thickness() {
    let bent = rope(4.0, [vec3(-2.0, 0.0, 0.0), Vec3::ZERO, vec3(0.0, 1.2, 1.6)]);
    assert_near(volume(drawn(Style::default().radius(0.3), &bent).mesh()), polygon_area(0.3, 8) * 4.0, 1e-5);
}

#[test]
fn a_spline_passes_through_the_particles_and_follows_their_circle() {
    let half = arc(PI, 8);
    let points = vectors(drawn(Style::default().smooth(true).segments(64), &half).points());
    assert_eq!(points.len(), 65);
    points.iter().step_by(8).zip(half.points()).for_each(|(&point, particle)| assert_at(point, particle));
    // Straight lines would be 0.019 inside.
    points.iter().for_each(|point| assert_near(point.length(), 1.0, 0.002));
}

#[test]
fn a_rope_in_a_heap_gives_finite_numbers() {
    let heaps =
        [rope(1.0, [Vec3::ONE; 5]), rope(2.0, [Vec3::ZERO, Vec3::NEG_Z, Vec3::ZERO]), straight(0.01, 1)];
    for (style, heap) in styles().iter().flat_map(|style| heaps.iter().map(move |heap| (style, heap))) {
        let mesh = posed(&drawn(style.clone(), heap));
        assert!(vectors(&mesh.positions).iter().all(|point| point.length() < 2.0));
        assert!(vectors(&mesh.normals).iter().all(|normal| normal.is_normalized()));
    }
}

#[test]
fn an_origin_keeps_the_digits_far_out() {
    let (far, mut world) = (tautline::vec3!(1_500_000, 0, -900_000), World::default());
    let id = world.create_rope(RopeDef::through([far, far + tautline::vec3!(6, 0, 0)]).segments(5)).unwrap();
    let mut drawing = RopeDrawing::default();
    drawing.set_origin(far);
    drawing.update(&world[id]);
    assert_near(volume(drawing.mesh()), polygon_area(0.02, 8) * 6.0, 1e-7);

    let turned =
        Pose::new(far + tautline::vec3!(0.004, 0, 0), Quat::from_axis_angle(tautline::Vec3::Z, fx!(5)));
    let matrix = glam::Mat4::from_cols_array_2d(&matrix_between(far.into(), turned, 0.25, far));
    let angle = (5.0 - TAU) / 4.0;
    assert_at(matrix.transform_point3(Vec3::X), [0.001 + angle.cos(), angle.sin(), 0.0]);
}

#[test]
fn a_bad_style_is_refused_by_its_field() {
    let style = Style::default;
    for (field, style) in [
        ("segments", style().segments(0)),
        ("segments", style().segments(20_001)),
        ("sides", style().sides(2)),
        ("smoothing_passes", style().smoothing_passes(101)),
        ("radius", style().radius(f32::NAN)),
        ("radius_change", style().radius_change(-1.5)),
        ("uv_tiling", style().uv_tiling([1.0, f32::INFINITY])),
    ] {
        let error = RopeDrawing::new(style).unwrap_err().to_string();
        assert!(error.contains(&format!("`{field}`")), "{error}");
    }
}
