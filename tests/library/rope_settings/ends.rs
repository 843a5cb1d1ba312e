//! Binding a rope's ends, and its greatest force.

use tautline::{AttachmentDef, AttachmentKind, BodyDef, EventKind, Place, Target, fx, vec3};

use super::{drowsy, events};
use crate::rig::{G, RATES, Rig, fixed, line, vector};
use crate::shapes::{ball, cube};

#[test]
fn the_end_lets_go_just_above_the_greatest_tension() {
    for (rate, share) in RATES.into_iter().flat_map(|rate| [(rate, 0.99), (rate, 1.01)]) {
        // The top of this rope bears twice what its end does.
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(50.0, [0.0, -3.0, 0.0], 10);
        rig.retune_rope(link.rope, |props| props.mass = fx!(50)).unwrap();
        rig.run(0.5);
        rig.retune_rope(link.rope, |props| props.max_force = Some(fixed(share * 100.0 * G))).unwrap();
        let broke = events(&mut rig, 0.5);
        if share < 1.0 {
            assert_eq!(broke, [EventKind::AttachmentBroke(link.end)]);
            assert!(rig.velocity(load).y < -4.0);
            assert_eq!(rig.end_attachments(link.rope), Ok([Some(link.start), None]));
        } else {
            assert_eq!(broke, []);
        }
    }
}

#[test]
fn the_start_lets_go_if_the_end_is_free_or_static() {
    let heavy = line([[0.0; 3], [0.0, -3.0, 0.0]], 6).mass(fx!(100)).max_force(fx!(200));
    for is_end_held in [false, true] {
        let mut rig = drowsy();
        let rope = rig.lay(heavy.clone());
        let start = rig.tie(rope, Place::Start, Target::World);
        if is_end_held {
            rig.attach(AttachmentDef::new(rope, Place::End).kind(AttachmentKind::Static));
        }
        assert_eq!(events(&mut rig, 2.0), [EventKind::AttachmentBroke(start)]);
        assert!(rig.point(rope, Place::Start).y < -2.0);
    }
}

#[test]
fn a_rope_that_is_tied_to_the_end_is_let_go_too() {
    let mut rig = drowsy();
    let upper = rig.lay(line([[0.0; 3], [0.0, -1.0, 0.0]], 4).static_start(true).max_force(fx!(200)));
    let lower = rig.lay(line([[0.0, -1.0, 0.0], [0.0, -2.0, 0.0]], 4).mass(fx!(100)));
    let knot = rig.tie(lower, Place::Start, upper);
    assert_eq!(rig.end_attachments(upper).unwrap()[1], Some(knot));
    assert_eq!(events(&mut rig, 0.5), [EventKind::AttachmentBroke(knot)]);
}

#[test]
fn ends_bind_to_the_nearest_body_then_the_lowest_id() {
    let mut rig = Rig::earth(60);
    let mut post = |x: f64, y: f64| rig.add(BodyDef::fixed().shape(ball(0.5)).position(vector([x, y, 0.0])));
    let [_, nearest, _] = [post(0.8, 0.0), post(-0.7, 0.0), post(0.0, 0.7)];
    rig.add(BodyDef::fixed().shape(ball(1.0)).sensor(true));
    let load = rig.add(cube(10.0, [0.0, -4.0, 0.0]));
    let def = line([[0.0; 3], [0.0, -3.0, 0.0]], 6);
    let targets =
        |rig: &Rig, rope| rig.end_attachments(rope).unwrap().map(|end| end.map(|id| rig[id].target()));

    let unbound = rig.lay(def.clone().bind_radius(fx!(0.19)));
    assert_eq!(targets(&rig, unbound), [None; 2]);
    rig.remove_rope(unbound).unwrap();
    let fixed_start = rig.lay(def.clone().bind_radius(fx!(1)).static_start(true));
    assert_eq!(targets(&rig, fixed_start), [Some(Target::World), Some(load.into())]);
    rig.remove_rope(fixed_start).unwrap();

    let rope = rig.lay(def.bind_radius(fx!(0.4)));
    assert_eq!(targets(&rig, rope), [Some(nearest.into()), None]);
    let before = rig.hash();
    assert!(rig.bind_ends(rope, fx!(-1)).is_err() && rig.hash() == before);
    rig.bind_ends(rope, fx!(0.5)).unwrap();
    assert_eq!(
        (targets(&rig, rope), rig.attachments().count()),
        ([Some(nearest.into()), Some(load.into())], 2)
    );
    rig.run(1.0);
    assert!((rig[load].position() - vec3!(0, -4, 0)).length() < fx!(0.001), "it jumped or fell");
    rig.remove_body(nearest).unwrap();
    assert_eq!(targets(&rig, rope), [None, Some(load.into())]);
}
