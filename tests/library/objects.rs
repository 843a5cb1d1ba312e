//! Ids, names, tags, places and events.

use std::collections::HashSet;

use tautline::EventKind::{AttachmentBroke, AttachmentLost};
use tautline::{AttachmentDef, BodyDef, Error, Event, EventKind, Fx, Place, Target, Vec3, World, fx, vec3};

use crate::rig::{Rig, line};

fn kinds(world: &World) -> Vec<EventKind> {
    world.events().iter().map(|event| event.kind).collect()
}

#[test]
fn a_world_can_cross_threads() {
    let world = World::default();
    let hash = std::thread::scope(|scope| scope.spawn(|| world.hash()).join().unwrap());
    assert_eq!(std::thread::spawn(move || world.hash()).join().unwrap(), hash);
}

#[test]
fn names_and_tags_stay_with_their_objects() {
    let mut rig = Rig::earth(60);
    let body = rig.add(BodyDef::dynamic().name("bucket").tag(u64::MAX));
    let rope = rig.lay(line([[0.0; 3], [1.0; 3]], 4).name("起重機").tag(2));
    let knot = rig.attach(AttachmentDef::new(rope, Place::Start).target(body).name("knot").tag(3));
    rig.run(0.1);
    let world = World::from(tautline::Snapshot::from_bytes(&rig.snapshot().to_bytes()).unwrap());
    assert_eq!([world[body].props().tag, world[rope].props().tag, world[knot].props().tag], [u64::MAX, 2, 3]);
    assert_eq!((world.find_body("bucket"), world.find_body("knot")), (Some(body), None));
    assert_eq!((world.find_rope("起重機"), world.find_attachment("knot")), (Some(rope), Some(knot)));
    assert_eq!((world[knot].actor(), world[knot].target()), (rope.into(), Target::Body(body)));
}

#[test]
fn an_empty_name_does_not_find_what_has_no_name() {
    let mut world = World::default();
    world.create_body(BodyDef::dynamic()).unwrap();
    assert_eq!(world.find_body(""), None);
}

#[test]
fn a_stale_id_never_names_what_took_its_slot() {
    let mut rig = Rig::earth(60);
    let (body, old) = rig.hang(1.0, [0.0, -1.0, 0.0], 4);
    rig.remove_body(body).and(rig.remove_rope(old.rope)).unwrap();
    let (new_body, new) = rig.hang(1.0, [0.0, -1.0, 0.0], 4);
    assert!(new_body != body && new.rope != old.rope && ![new.start, new.end].contains(&old.end));
    assert!(rig.body(body).is_none() && rig.rope(old.rope).is_none() && rig.attachment(old.end).is_none());

    let (before, tie) = (rig.hash(), |rope| AttachmentDef::new(rope, Place::End));
    let refusals = [
        (rig.remove_body(body), body.to_string()),
        (rig.set_velocity(body, Vec3::X), body.to_string()),
        (rig.retune_body(body, |props| props.tag = 1), body.to_string()),
        (rig.create_attachment(tie(new.rope).target(body)).map(drop), body.to_string()),
        (rig.remove_rope(old.rope), old.rope.to_string()),
        (rig.set_particle_position(old.rope, Place::End, Vec3::X), old.rope.to_string()),
        (rig.create_attachment(tie(old.rope)).map(drop), old.rope.to_string()),
        (rig.create_attachment(tie(new.rope).target(old.rope)).map(drop), old.rope.to_string()),
        (rig.remove_attachment(old.end), old.end.to_string()),
        (rig.retune_attachment(old.end, |props| props.tag = 1), old.end.to_string()),
    ];
    for (result, id) in refusals {
        assert!(matches!(&result, Err(Error::Missing { object, .. }) if *object == id), "{id}: {result:?}");
    }
    assert_eq!(rig.hash(), before);
}

#[test]
fn a_rollback_brings_objects_back_and_issues_the_same_ids_again() {
    let mut rig = Rig::earth(60);
    let (first, link) = rig.hang(1.0, [0.0, -1.0, 0.0], 4);
    let before = rig.snapshot();
    let [once, again] = [(); 2].map(|()| {
        rig.remove_body(first).unwrap();
        let (second, made) = rig.hang(2.0, [0.0, -2.0, 0.0], 4);
        rig.load(&before);
        assert!(rig.body(second).is_none() && rig.rope(made.rope).is_none());
        assert_eq!(rig[link.end].target(), Target::Body(first));
        (second, made.rope, made.start, made.end)
    });
    assert_eq!(once, again);
}

#[test]
fn a_place_is_a_length_of_unstretched_rope() {
    let mut rig = Rig::space(60);
    let rope = rig.lay(line([[0.0; 3], [3.0, 0.0, 0.0], [3.0, 1.0, 0.0]], 8).tension(fx!(-1)));
    let rope = &rig[rope];
    let places = [
        (Place::Start, fx!(0), vec3!(0, 0, 0)),
        (Place::At(fx!(2.5)), fx!(2.5), vec3!(1.25, 0, 0)),
        (Place::Point(1), fx!(6), vec3!(3, 0, 0)),
        (Place::Particle(7), fx!(7), vec3!(3, 0.5, 0)),
        (Place::End, fx!(8), vec3!(3, 1, 0)),
    ];
    for (place, distance, position) in places {
        assert_eq!((rope.distance_along(place), rope.position_at(place)), (Some(distance), Some(position)));
    }
    for off in [Place::At(fx!(8.1)), Place::At(-Fx::EPSILON), Place::Point(3), Place::Particle(9)] {
        assert_eq!((rope.distance_along(off), rope.tension_at(off)), (None, None));
        assert_eq!((rope.position_at(off), rope.velocity_at(off)), (None, None));
    }
}

#[test]
fn attachments_go_with_what_they_hold_and_say_so_after_the_step() {
    let mut rig = Rig::earth(60);
    let (load, link) = rig.hang(1.0, [0.0, -1.0, 0.0], 4);
    let tail = rig.link(link.rope, line([[0.0, -0.5, 0.0], [1.0, -0.5, 0.0]], 4), Target::World);
    rig.retune_attachment(link.end, |props| (props.name, props.tag) = ("shackle".into(), 77)).unwrap();
    rig.remove_body(load).and(rig.remove_rope(link.rope)).unwrap();
    assert!(rig.attachments().map(|(id, _)| id).eq([tail.end]));
    assert_eq!(kinds(&rig), []);
    rig.step();
    assert_eq!(kinds(&rig), [link.end, link.start, tail.start].map(AttachmentLost));
    let Event { tick, name, tag, .. } = &rig.events()[0];
    assert_eq!((*tick, name.as_str(), *tag), (1, "shackle", 77));
    rig.remove_attachment(tail.end).unwrap();
    rig.step();
    assert_eq!(kinds(&rig), []);
}

#[test]
fn a_steps_events_follow_those_of_its_commands_and_repeat_with_their_keys() {
    let mut rig = Rig::earth(60);
    let hung = [(); 3].map(|()| rig.hang(100.0, [0.0, -1.0, 0.0], 4));
    let weak = [hung[0].1.start, hung[1].1.start];
    let (start, mut keys) = (rig.snapshot(), Vec::new());
    for delay in [0.0, 0.0, 0.1] {
        rig.load(&start);
        rig.run(delay);
        for id in weak.into_iter().rev() {
            rig.retune_attachment(id, |props| (props.break_force, props.tag) = (Some(fx!(10)), 5)).unwrap();
        }
        rig.remove_body(hung[2].0).unwrap();
        rig.step();
        assert_eq!(
            kinds(&rig),
            [AttachmentLost(hung[2].1.end), AttachmentBroke(weak[0]), AttachmentBroke(weak[1])]
        );
        assert!(rig.events()[1..].iter().all(|event| (event.tick, event.tag) == (rig.tick(), 5)));
        keys.push(rig.events().iter().map(Event::key).collect::<Vec<_>>());
    }
    assert_eq!(keys[0], keys[1]);
    assert_eq!(keys.concat().into_iter().collect::<HashSet<_>>().len(), 6);
}
