//! Ropes that are winched, cut and drawn round corners.

use glam::Mat4;
use tautline::draw::SegmentMesh;
use tautline::{AttachmentDef, BodyDef, RopeEnd, RopeId, Shape, fx, vec3};

use super::*;

/// Four metres in eight segments, which hang from the origin under a load.
fn hoist() -> (World, RopeId) {
    let (mut world, end) = (World::default(), vec3!(0, -4, 0));
    let load = world.create_body(BodyDef::dynamic().position(end).mass(fx!(50))).unwrap();
    let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), end]).segments(8)).unwrap();
    world.create_attachment(AttachmentDef::new(rope, Place::Start)).unwrap();
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).unwrap();
    (world, rope)
}

fn halfway(style: Style, before: &Rope, after: &Rope) -> RopeDrawing {
    let mut drawing = RopeDrawing::new(style).unwrap();
    drawing.update_between(before, after, 0.5);
    drawing
}

#[test]
fn a_winched_end_stays_at_its_winch_while_the_texture_and_the_links_move_with_the_load() {
    let link =
        SegmentMesh::new(Mesh::of_shape(&Shape::Sphere { radius: fx!(1) }, 4).unwrap()).repeat_rotation(1.0);
    for speed in [fx!(-1.5), fx!(1.5)] {
        let (mut world, rope) = hoist();
        world.winch(rope, RopeEnd::Start, speed).unwrap();
        // Until the load has caught up, a rope that is paid out is slack.
        (0..30).for_each(|_| world.step());
        let mut last_link: Option<Mat4> = None;
        for _ in 0..60 {
            let before = world[rope].clone();
            world.step();
            let bottom =
                [&before, &world[rope]].map(|rope| rope.particles().last().unwrap().y.to_f32() / 2.0);
            let bottom = bottom[0] + bottom[1];
            for style in [Style::default(), Style::default().smooth(true)] {
                let drawing = halfway(style.v_per_metre(true), &before, &world[rope]);
                assert_at(drawing.points()[0], Vec3::ZERO);
                let mesh = drawing.mesh();
                for (&[_, y, _], &[_, v]) in mesh.positions.iter().zip(&mesh.uvs).rev().skip(20) {
                    assert_near(4.0 - v, y - bottom, 0.01);
                }
            }
            let chain = halfway(Style::default().segment_mesh(link.clone()), &before, &world[rope]);
            let placed = Mat4::from_cols_array_2d(chain.placements().last().unwrap());
            assert_near(placed.w_axis.y - bottom, 0.25, 0.01);
            assert!(
                last_link.replace(placed).is_none_or(|last| last.x_axis.abs_diff_eq(placed.x_axis, 1e-3))
            );
        }
        assert_ne!(world[rope].segments(), 8);
    }
}

#[test]
fn both_pieces_of_a_cut_start_from_where_they_were() {
    let (mut world, rope) = hoist();
    let before = world[rope].clone();
    let piece = world.cut(rope, Place::At(fx!(1.7)), "").unwrap();
    world.step();
    for style in styles() {
        for (id, ends) in [(rope, [0.0, 1.7]), (piece, [1.7, 4.0])] {
            let mesh = posed(&halfway(style.clone().v_per_metre(true), &before, &world[id]));
            for (index, along) in [0, mesh.uvs.len() - 21].into_iter().zip(ends) {
                assert_near(mesh.positions[index][1], -along, 0.002);
                assert_near(mesh.uvs[index][1], along, 1e-5);
            }
        }
    }
}

#[test]
fn a_corner_that_the_rope_slides_round_stays_a_corner() {
    let mut world = World::default();
    let beam = Shape::Box { half_extents: vec3!(0.5, 0.5, 2) };
    world.create_body(BodyDef::fixed().shape(beam).friction(fx!(0))).unwrap();
    let path = [vec3!(-0.52, -5, 0), vec3!(-0.52, 0.52, 0), vec3!(0.52, 0.52, 0), vec3!(0.52, -5, 0)];
    let rope = world.create_rope(RopeDef::through(path).segments(9)).unwrap();
    for (place, position, mass) in [(Place::Start, path[0], fx!(10)), (Place::End, path[3], fx!(60))] {
        let load = world.create_body(BodyDef::dynamic().position(position).mass(mass)).unwrap();
        world.create_attachment(AttachmentDef::new(rope, place).target(load)).unwrap();
    }
    // How near a line comes to the two upper edges.
    let miss = |points: &[Vec3]| {
        let nearest =
            |x| points.iter().map(|point| point.distance(glam::vec3(x, 0.5, 0.0))).fold(f32::MAX, f32::min);
        nearest(-0.5).max(nearest(0.5))
    };
    (0..40).for_each(|_| world.step());
    for _ in 0..10 {
        let before = world[rope].clone();
        world.step();
        assert!(world[rope].velocities()[0].y > fx!(4), "the rope should be running");
        let at_ticks =
            [&before, &world[rope]].map(|rope| miss(&Vec::from_iter(rope.points().map(Vec3::from))));
        // Bones give way to a plain mesh while there are contact vertices.
        let drawing = halfway(Style::default().use_bones(true), &before, &world[rope]);
        assert!(!drawing.mesh().is_skinned());
        let points = vectors(drawing.points());
        assert_near(miss(&points), 0.0, at_ticks[0].max(at_ticks[1]) + 0.002);
        points.iter().for_each(|point| assert!(point.x.abs().max(point.y) > 0.5, "{point} is in the beam"));
        assert_eq!(
            halfway(Style::default().use_bones(true).smooth(true), &before, &world[rope]).bones().len(),
            32
        );
    }
}
