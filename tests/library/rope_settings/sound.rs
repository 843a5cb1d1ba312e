//! A rope's sound.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{EventKind, Fx, Place, RopeEnd, RopeId, Vec3, fx, vec3};

use super::{drowsy, events};
use crate::check::sweep;
use crate::rig::{Rig, fixed, leaning, line};

#[test]
fn it_gives_the_position_velocity_and_bend_at_its_place() {
    // Four segments of 1 m, with a right angle in the middle.
    let places = [
        (0, 0.25, [0.25, 0.0, 0.0], PI),
        (1, 0.25, [1.25, 0.0, 0.0], PI),
        (1, 0.75, [1.75, 0.0, 0.0], PI / 2.0),
        (2, 0.25, [2.0, 0.25, 0.0], PI / 2.0),
        (3, 1.0, [2.0, 2.0, 0.0], PI),
    ];
    sweep(places, |(segment, offset, position, angle), check| {
        let mut rig = Rig::earth(60);
        let rope = rig.lay(line([[0.0; 3], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0]], 4));
        assert_eq!(rig[rope].sound(), None);
        rig.stir(rope, |at| DVec3::Z.cross(at));
        rig.set_sound(rope, segment, fixed(offset)).unwrap();
        let sound = rig[rope].sound().unwrap();
        check.close("position", sound.position.into(), position, 1e-8);
        check.close("velocity", sound.velocity.into(), DVec3::Z.cross(position.into()), 1e-8);
        check.near("angle", sound.angle.to_f64(), angle, 1e-8);
    });
}

#[test]
fn a_swing_starts_once_and_stops_once_with_or_without_sleep() {
    for mut rig in [drowsy(), Rig::earth(60)] {
        let (load, link) = rig.hang(10.0, leaning(2.0, 20.0), 4);
        rig.set_sound(link.rope, 2, Fx::ZERO).unwrap();
        let (started, stopped) = (EventKind::RopeStarted(link.rope), EventKind::RopeStopped(link.rope));
        assert_eq!(events(&mut rig, 5.0), [started]);
        assert!(rig[link.rope].sound().unwrap().is_moving);
        rig.retune_body(load, |props| props.linear_damping = fx!(4)).unwrap();
        rig.retune_rope(link.rope, |props| props.damping = fx!(4)).unwrap();
        assert_eq!(events(&mut rig, 8.0), [stopped]);
        assert!(!rig[link.rope].sound().unwrap().is_moving);

        rig.apply_particle_impulse(link.rope, Place::Particle(2), Vec3::ZERO).unwrap();
        assert_eq!(events(&mut rig, 1.0), [], "waking is not moving");
        rig.set_velocity(load, vec3!(1, 0, 0)).unwrap();
        assert_eq!(events(&mut rig, 0.1), [started]);
        rig.retune_rope(link.rope, |props| props.enabled = false).unwrap();
        assert_eq!(events(&mut rig, 0.1), [stopped]);
    }
}

#[test]
fn it_keeps_its_place_in_the_material_through_a_winch_and_a_cut() {
    let mut rig = Rig::earth(60);
    let (_, link) = rig.hang(10.0, [0.0, -8.0, 0.0], 8);
    rig.set_sound(link.rope, 6, fx!(0.5)).unwrap();
    let from_end = |rig: &Rig, rope: RopeId| rig[rope].rest_length() - rig[rope].sound().unwrap().along;
    rig.winch(link.rope, RopeEnd::Start, fx!(-2)).unwrap();
    rig.run(1.5);
    assert!(rig[link.rope].segments() < 8 && (from_end(&rig, link.rope) - fx!(1.5)).abs() < fx!(1e-6));
    let tail = rig.cut(link.rope, Place::At(fx!(2)), "tail").unwrap();
    assert!(rig[link.rope].sound().is_none() && (from_end(&rig, tail) - fx!(1.5)).abs() < fx!(1e-6));
}
