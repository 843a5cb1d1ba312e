use glam::DVec3;
use tautline::{ActorDef, AttachmentDef, AttachmentId, BodyId, Fx, Place, RopeId, Slide, Target, Vec3};

use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, fixed, line, weight};

/// A body of 80 kg on a grip, 5 m down a hanging rope of 10 m.
fn climber(rig: &mut Rig, slide: Slide) -> (BodyId, RopeId, AttachmentId) {
    let rope = rig.lay(line([[0.0; 3], [0.0, -10.0, 0.0]], 20));
    rig.tie(rope, Place::Start, Target::World);
    let body = rig.add(weight(80.0, [0.0, -5.1, 0.0]));
    (body, rope, rig.attach(AttachmentDef::new(rope, Place::At(fixed(5.1))).target(body).slide(slide)))
}

#[test]
fn a_grip_is_free_braked_or_locked() {
    sweep([(0.0, 60), (300.0, 20), (700.0, 144), (900.0, 60)], |(brake, rate): (f64, _), check| {
        let mut rig = Rig::earth(rate);
        let (body, _, grip) = climber(&mut rig, Slide::braked(fixed(brake)));
        check.at_most(
            "error in acceleration",
            (rig.fall_rate(body) - (G - brake / 80.0).max(0.0)).abs(),
            0.01,
        );
        check.at_most("error in force", (rig.force(grip) - brake.min(80.0 * G)).abs(), 1.0);
    });
}

#[test]
fn a_driven_grip_climbs_at_its_speed_and_stops_at_the_top() {
    sweep([1.5], |speed, check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        let (body, rope, grip) = climber(&mut rig, Slide::driven(fixed(-speed), fixed(5_000.0)));
        rig.run(2.0);
        check.close("velocity", rig.velocity(body), [0.0, speed, 0.0], 0.001);
        let place = rig[rope].distance_along(rig[grip].places().next().unwrap()).unwrap();
        check.near("its place", place.to_f64(), -rig.position(body).y, 0.001);
        check.at_most("highest", greatest(rig.watch(3.0, |rig| rig.position(body).y)), -0.019);
        check.close("where it stops", rig.position(body), [0.0, -0.02, 0.0], 0.001);
        check.that(rig[body].is_asleep(), "it sleeps");
        rig.retune_attachment(grip, |props| props.slide = Some(Slide::FREE)).unwrap();
        rig.run(2.0);
        check.close("where it is caught", rig.position(body), [0.0, -9.98, 0.0], 0.003);
    });
}

#[test]
fn a_rider_on_a_zip_line_turns_height_into_speed() {
    sweep([80.0, 5_000.0], |mass, check| {
        let (mut rig, start) = (Rig::earth(60), DVec3::new(2.0, -1.0, 0.0));
        let link = rig.link(
            Target::World,
            line([DVec3::ZERO, start, DVec3::new(30.0, -5.0, 0.0)], 30),
            Target::World,
        );
        let rider = rig.add(weight(mass, start));
        rig.attach(AttachmentDef::new(link.rope, Place::Point(1)).target(rider).slide(Slide::FREE));
        rig.run(3.0);
        let at = rig.position(rider);
        check.near("speed", rig.velocity(rider).length(), (2.0 * G * (start.y - at.y)).sqrt(), 0.015);
        check.near(
            "the way by the rider",
            at.length() + at.distance(DVec3::new(30.0, -5.0, 0.0)),
            rig.length(link.rope),
            0.001,
        );
        check.at_least("distance", at.x, 10.0);
    });
}

#[test]
fn a_grip_breaks_and_goes_with_its_piece() {
    let mut rig = Rig::earth(60);
    let (body, rope, grip) = climber(&mut rig, Slide::LOCKED);
    rig.run(0.2);
    let _ = rig.cut(rope, Place::At(fixed(7.0)), "");
    rig.run(0.2);
    assert!(rig[grip].actor() == rope && rig.velocity(body).length() < 0.001);
    rig.retune_attachment(grip, |props| props.break_force = Some(fixed(700.0))).unwrap();
    rig.run(0.5);
    assert!(rig[grip].is_broken() && rig.velocity(body).y < -4.0);
}

#[test]
fn a_grip_that_could_not_slide_is_refused() {
    let mut rig = Rig::earth(60);
    let (_, rope, grip) = climber(&mut rig, Slide::FREE);
    let (rod, before) = (rig.create_actor(ActorDef::rod([Vec3::X, Vec3::Y], 2)).unwrap(), rig.hash());
    let errors = [
        rig.create_attachment(AttachmentDef::group(rope, [Place::Start, Place::End]).slide(Slide::FREE))
            .unwrap_err(),
        rig.create_attachment(AttachmentDef::new(rope, Place::End).target(rod).slide(Slide::FREE))
            .unwrap_err(),
        rig.retune_attachment(grip, |props| props.slide = None).unwrap_err(),
        rig.retune_attachment(grip, |props| props.slide = Some(Slide::braked(-Fx::ONE))).unwrap_err(),
    ];
    for (error, key) in errors.iter().zip(["`particles`", "`target`", "`slide`", "`max_force`"]) {
        assert!(error.to_string().contains(key), "{error}");
    }
    assert_eq!(rig.hash(), before);
}
