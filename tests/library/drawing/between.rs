use glam::vec3;

use super::*;

fn between(style: Style, before: &Rope, after: &Rope, share: f32) -> Vec<Vec3> {
    let mut drawing = RopeDrawing::new(style).unwrap();
    drawing.update_between(before, after, share);
    vectors(drawing.points())
}

#[test]
fn each_point_is_its_share_of_the_way() {
    let before = arc(2.0, 4);
    let after = rope(before.rest_length().to_f32(), (0..=4).map(|index| vec3(0.4, 0.1, 0.2) * index as f32));
    for style in styles() {
        let [from, to] = [&before, &after].map(|rope| vectors(drawn(style.clone(), rope).points()));
        for (share, taken) in [(0.0, 0.0), (0.3, 0.3), (1.0, 1.0), (-2.0, 0.0), (7.0, 1.0), (f32::NAN, 1.0)] {
            let points = between(style.clone(), &before, &after, share);
            assert_eq!(points.len(), to.len());
            (0..to.len()).for_each(|index| assert_at(points[index], from[index].lerp(to[index], taken)));
        }
    }
}

#[test]
fn corners_that_only_one_tick_has_come_and_go() {
    let before = rope(6.0, [Vec3::ZERO, vec3(3.0, 0.6, 0.0), vec3(6.0, 0.0, 0.0)]);
    let after = rope(6.0, [Vec3::ZERO, vec3(2.0, 0.0, 1.0), vec3(4.0, 0.0, 1.0), vec3(6.0, 0.0, 0.0)]);
    let wanted = [[0.0, 0.0, 0.0], [2.0, 0.2, 0.5], [3.0, 0.3, 0.5], [4.0, 0.2, 0.5], [6.0, 0.0, 0.0]];
    let points = between(Style::default(), &before, &after, 0.5);
    assert_eq!(points.len(), 5);
    points.into_iter().zip(wanted).for_each(|(point, wanted)| assert_at(point, wanted));
}
