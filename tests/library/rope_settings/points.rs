//! Editing a rope's drawn points.

use glam::DVec3;
use tautline::{AttachmentDef, Fx, Place, RopeDef, Target, Vec3, fx, vec3};

use super::drowsy;
use crate::check::sweep;
use crate::rig::{Rig, line, vector};

#[test]
fn an_edited_rope_is_the_one_that_its_points_would_draw() {
    let [a, b, c, d] = [vec3!(0, 0, 0), vec3!(1, 2, 0), vec3!(4, 1, 1), vec3!(5, 5, 0)];
    let drawn = |points: &[Vec3]| RopeDef::through(points.to_vec()).segments(7).tension(fx!(-0.1));
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let rope = rig.lay(drawn(&[a, c]));
        let density = rig[rope].props().mass.to_f64() / rig[rope].rest_length().to_f64();
        let mut is_through = |rig: &mut Rig, points: &[Vec3]| {
            let wanted = rig.lay(drawn(points));
            let length = rig[wanted].rest_length().to_f64();
            check.near("length", rig[rope].rest_length().to_f64(), length, 1e-7);
            check.near("mass", rig[rope].props().mass.to_f64(), density * length, 1e-7);
            for (found, wanted) in rig.points(rope).into_iter().zip(rig.points(wanted)) {
                check.close("particle", found, wanted, 1e-7);
            }
            assert_eq!(rig[rope].drawn_points().collect::<Vec<_>>(), points);
        };
        rig.add_drawn_point(rope, 1, b).unwrap();
        is_through(&mut rig, &[a, b, c]);
        rig.add_drawn_point(rope, 3, d).unwrap();
        is_through(&mut rig, &[a, b, c, d]);
        (0..50).for_each(|step| rig.move_drawn_point(rope, 2, Vec3::X * Fx::from_int(50 - step)).unwrap());
        is_through(&mut rig, &[a, b, Vec3::X, d]);
        rig.remove_drawn_point(rope, 2).unwrap();
        rig.remove_drawn_point(rope, 0).unwrap();
        is_through(&mut rig, &[b, d]);
    });
}

#[test]
fn what_sits_on_the_rope_keeps_its_place_and_nothing_jumps() {
    sweep([()], |(), check| {
        let mut rig = Rig::space(60);
        let rope = rig.lay(line([[0.0; 3], [4.0, 0.0, 0.0], [8.0, 0.0, 0.0]], 8).sound(1, Fx::ZERO));
        let held =
            [Place::Start, Place::At(fx!(6)), Place::End].map(|place| rig.tie(rope, place, Target::World));
        let place = |rig: &Rig, index: usize| rig.point(rope, rig[held[index]].places().next().unwrap());

        // The second leg grows from 4 m to 12 m, and the middle attachment stays halfway along it.
        rig.move_drawn_point(rope, 2, vec3!(4, 0, 12)).unwrap();
        rig.run(0.5);
        check.close("middle", place(&rig, 1), [4.0, 0.0, 6.0], 1e-5);
        check.close("end", place(&rig, 2), [4.0, 0.0, 12.0], 1e-5);
        check.close("sound", rig[rope].sound().unwrap().position.into(), [1.0, 0.0, 0.0], 1e-5);

        rig.add_drawn_point(rope, 0, vec3!(-16, 0, 0)).unwrap();
        check.close("the old start", place(&rig, 0), [0.0; 3], 1e-5);
        assert_eq!(rig.end_attachments(rope), Ok([None, Some(held[2])]));
        rig.remove_drawn_point(rope, 3).unwrap();
        rig.run(0.5);
        (1..3).for_each(|index| check.close("the new end", place(&rig, index), [4.0, 0.0, 0.0], 1e-5));
    });
}

#[test]
fn an_edit_wakes_a_load_and_keeps_it_on_the_rope() {
    let mut rig = drowsy();
    let (load, link) = rig.hang(100.0, [0.0, -3.0, 0.0], 10);
    rig.retune_body(load, |props| props.linear_damping = fx!(3)).unwrap();
    rig.run(2.0);
    assert!(rig[load].is_asleep());
    rig.add_drawn_point(link.rope, 1, vector([2.0, -1.5, 0.0])).unwrap();
    rig.run(5.0);
    assert!(rig.position(load).distance(DVec3::NEG_Y * 5.0) < 0.005);
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let mut rig = Rig::earth(60);
    let rope = rig.lay(line([[0.0; 3], [4.0, 0.0, 0.0]], 4));
    rig.attach(AttachmentDef::new(rope, Place::Start).target((rope, Place::Particle(1))));
    let before = rig.hash();
    for (outcome, cause) in [
        (rig.remove_drawn_point(rope, 1), "a rope needs two"),
        (rig.move_drawn_point(rope, 2, Vec3::Y), "has 2 drawn points"),
        (rig.add_drawn_point(rope, 3, Vec3::Y), "has 2 drawn points"),
        (rig.move_drawn_point(rope, 1, Vec3::ZERO), "has no length"),
        (rig.move_drawn_point(rope, 1, vec3!(20_000, 0, 0)), "at most"),
        (rig.add_drawn_point(rope, 2, vec3!(400, 0, 0)), "tied to itself"),
    ] {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(rig.hash(), before);
}

#[test]
fn a_sliding_grip_keeps_its_place_between_particles() {
    let mut rig = Rig::space(60);
    let rope = rig.lay(line([[0.0; 3], [4.0, 0.0, 0.0]], 4));
    let grip = rig.attach(AttachmentDef::new(rope, Place::At(fx!(1.25))).slide(tautline::Slide::LOCKED));
    rig.move_drawn_point(rope, 1, vec3!(8, 0, 0)).unwrap();
    assert_eq!(rig[grip].places().next(), Some(Place::At(fx!(2.5))));
}
