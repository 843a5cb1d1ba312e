//! What touches what, and the events that tell of it.

use tautline::{BodyDef, BodyId, BodyProps, EventKind};

use crate::check::sweep;
use crate::rig::{G, RATES, Rig, cuboid, vector, weight};
use crate::shapes::{FLOORS, ball, cube, floor, floor_of};

/// Runs, and gives each event with its time.
fn events(rig: &mut Rig, seconds: f64) -> Vec<(EventKind, f64)> {
    rig.watch(seconds, |rig| {
        Vec::from_iter(rig.events().iter().map(|event| (event.kind, event.tick as f64 / rig.rate())))
    })
    .concat()
}

fn kinds(rig: &mut Rig, seconds: f64) -> Vec<EventKind> {
    events(rig, seconds).into_iter().map(|(kind, _)| kind).collect()
}

/// A box that rests on the floor.
fn resting(sleep: bool) -> (Rig, BodyId, BodyId) {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = sleep).unwrap();
    let ground = rig.add(floor().name("floor").tag(3));
    let body = rig.add(cube(5.0, [0.0, 0.6, 0.0]).name("crate").tag(4));
    assert_eq!(kinds(&mut rig, 2.0), [EventKind::Touched(ground, body)]);
    (rig, ground, body)
}

#[test]
fn two_bodies_touch_only_if_each_is_in_the_others_mask() {
    for ([categories, mask], touches) in [
        ([0b01, 0b10], true),
        ([0b11, 0b110], true),
        ([0b10, 0b10], false),
        ([0b01, 0b01], false),
        ([0, !0], false),
    ] {
        let mut rig = Rig::earth(60);
        rig.add(floor().categories(0b10).mask(0b01));
        let body = rig.add(cube(1.0, [0.0, 0.6, 0.0]).categories(categories).mask(mask));
        let events = kinds(&mut rig, 1.0).len();
        assert_eq!(
            (rig.position(body).y > 0.0, events),
            (touches, touches.into()),
            "{categories:b} {mask:b}"
        );
    }
}

#[test]
fn a_retune_that_ends_a_touch_parts_the_pair_at_once() {
    let changes: [fn(&mut BodyProps); 4] = [
        |props| props.collide = false,
        |props| props.mask = 0,
        |props| props.categories = 0,
        |props| props.shape = None,
    ];
    for (index, change) in changes.into_iter().enumerate() {
        for (sleep, of_floor) in [(false, false), (true, false), (false, true), (true, true)] {
            let (mut rig, ground, body) = resting(sleep);
            rig.retune_body(if of_floor { ground } else { body }, change).unwrap();
            assert_eq!(
                kinds(&mut rig, 1.0 / 60.0),
                [EventKind::Parted(ground, body)],
                "change {index}, sleep {sleep}"
            );
            assert_eq!(kinds(&mut rig, 1.0), []);
            assert!(rig.position(body).y < -4.0, "change {index}, sleep {sleep}");
        }
    }
}

#[test]
fn a_hop_gives_one_touch_and_one_part_on_any_floor() {
    sweep(super::at_each_rate(FLOORS), |(level, rate), check| {
        let mut rig = Rig::earth(rate);
        let [ground, body] = [floor_of(level), cube(5.0, [0.1, 1.5, 0.0])].map(|def| rig.add(def));
        let mut seen = events(&mut rig, 1.0);
        rig.set_velocity(body, vector([1.0, G / 2.0, 0.0])).unwrap();
        seen.extend(events(&mut rig, 2.0));
        let (touched, parted) = (EventKind::Touched(ground, body), EventKind::Parted(ground, body));
        check.that(
            seen.iter().map(|event| event.0).eq([touched, parted, touched]),
            &format!("the events are {seen:?}"),
        );
        for ((_, time), wanted) in seen.into_iter().zip([(2.0 / G).sqrt(), 1.0, 2.0]) {
            check.at_most("error in time", (time - wanted).abs(), 2.01 / rig.rate());
        }
    });
}

#[test]
fn a_bounce_within_one_tick_is_still_told() {
    for rate in RATES {
        let mut rig = Rig::space(rate);
        let shot = weight(1.0, [0.0, 3.0, 0.0]).shape(ball(0.1)).restitution(tautline::Fx::ONE);
        let [ground, body] = [floor(), shot.velocity(vector([0.0, -37.0, 0.0]))].map(|def| rig.add(def));
        assert_eq!(
            kinds(&mut rig, 0.5),
            [EventKind::Touched(ground, body), EventKind::Parted(ground, body)],
            "{rate} Hz"
        );
    }
}

#[test]
fn removing_either_body_parts_them_with_both_names_and_tags() {
    for (sleep, of_floor) in [(false, false), (true, false), (false, true), (true, true)] {
        let (mut rig, ground, body) = resting(sleep);
        rig.remove_body(if of_floor { ground } else { body }).unwrap();
        assert_eq!(rig.contacts().count(), 0);
        rig.step();
        let [event] = rig.events() else { panic!("{:?}", rig.events()) };
        assert_eq!(
            (event.kind, event.name.as_str(), event.tag),
            (EventKind::Parted(ground, body), "floor", 3)
        );
        assert_eq!(event.other, Some(("crate".into(), 4)));
        assert_eq!(kinds(&mut rig, 0.5), []);
    }
}

#[test]
fn a_sensor_tells_what_passes_through_and_leaves_it_alone() {
    sweep(super::at_each_rate([false, true]), |(kinematic, rate), check| {
        let mut rig = Rig::space(rate);
        let zone = rig.add(BodyDef::fixed().shape(cuboid([1.0; 3])).sensor(true).tag(8));
        let def = if kinematic { BodyDef::kinematic() } else { BodyDef::dynamic() };
        let body = rig
            .add(def.shape(ball(0.5)).position(vector([-2.5, 0.0, 0.0])).velocity(vector([2.0, 0.0, 0.0])));
        let mut seen = events(&mut rig, 1.0);
        let contacts: Vec<_> =
            rig.contacts().map(|contact| (contact.is_sensor(), contact.force().to_f64())).collect();
        check.that(contacts == [(true, 0.0)], &format!("the contacts are {contacts:?}"));
        seen.extend(events(&mut rig, 2.0));
        let wanted = [EventKind::Touched(zone, body), EventKind::Parted(zone, body)];
        check.that(seen.iter().map(|event| event.0).eq(wanted), &format!("the events are {seen:?}"));
        for ((_, time), wanted) in seen.into_iter().zip([0.5, 2.0]) {
            check.at_most("error in time", (time - wanted).abs(), 2.01 / rig.rate());
        }
        check.close("velocity", rig.velocity(body), [2.0, 0.0, 0.0], 0.0);
    });
}

#[test]
fn a_bullet_does_not_slip_through_a_thin_sensor() {
    for rate in RATES {
        let mut rig = Rig::space(rate);
        let gate = rig.add(BodyDef::fixed().shape(cuboid([0.01, 5.0, 5.0])).sensor(true));
        let shot =
            rig.add(weight(1.0, [-7.3, 0.0, 0.0]).shape(ball(0.05)).velocity(vector([200.0, 0.0, 0.0])));
        assert_eq!(
            kinds(&mut rig, 0.5),
            [EventKind::Touched(gate, shot), EventKind::Parted(gate, shot)],
            "{rate} Hz"
        );
    }
}

#[test]
fn a_sensor_finds_and_keeps_a_sleeper() {
    let (mut rig, _, body) = resting(true);
    let zone = rig.add(BodyDef::fixed().shape(ball(0.2)).position(vector([0.0, 1.0, 0.0])).sensor(true));
    assert_eq!(kinds(&mut rig, 3.0), [EventKind::Touched(body, zone)]);
    assert!(rig[body].is_asleep() && rig.contacts().any(|contact| contact.is_sensor()));
    rig.set_pose(zone, vector([0.0, 5.0, 0.0])).unwrap();
    assert_eq!(kinds(&mut rig, 1.0), [EventKind::Parted(body, zone)]);
}
