//! Two ropes that become one.

use glam::DVec3;
use tautline::{
    AttachmentDef, AttachmentId, EventKind, Fx, Place, RopeEnd, RopeId, Slide, Snapshot, Target, Winch,
};

use super::{cylinder, peg};
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, fixed, line, weight};

const ENDS: [RopeEnd; 2] = [RopeEnd::Start, RopeEnd::End];

fn mass(rig: &Rig, rope: RopeId) -> f64 {
    rig[rope].props().mass.to_f64()
}

fn held_points(rig: &Rig, held: AttachmentId) -> Vec<DVec3> {
    let tautline::ParticleSet::Rope(rope) = rig[held].actor() else { panic!("it holds a rope") };
    rig[held].places().map(|place| rig.point(rope, place)).collect()
}

#[test]
fn a_cut_and_a_join_give_the_rope_back() {
    sweep([(2.1, 20), (2.0, 20), (0.002, 20), (3.3, 2_000)], |(at, segments): (f64, _), check| {
        let mut rig = Rig::earth(60);
        let (load, link) = rig.hang(100.0, [3.0, -4.0, 0.0], segments);
        rig.run(0.3);
        let (mut uncut, particles, velocities) =
            (rig.clone(), rig.points(link.rope), rig[link.rope].velocities().to_vec());
        let tail = rig.cut(link.rope, Place::At(fixed(at)), "tail").unwrap();
        rig.join(link.rope, RopeEnd::End, tail, RopeEnd::Start).unwrap();
        check.that(rig[link.rope].segments() == segments && rig.rope(tail).is_none(), "it has its segments");
        check.that(rig[link.rope].rest_length() == uncut[link.rope].rest_length(), "and its length");
        check.near("mass", mass(&rig, link.rope), 1.0, 1e-8);
        check.that(rig.points(link.rope) == particles, "its particles are where they were");
        let changes =
            rig[link.rope].velocities().iter().zip(velocities).map(|(is, was)| is.distance(was).to_f64());
        check.at_most("change of velocity", greatest(changes), 1e-5);
        rig.step();
        let kinds = Vec::from_iter(rig.events().iter().map(|event| event.kind));
        check.that(
            kinds == [EventKind::RopeCut(link.rope, tail), EventKind::RopeJoined(link.rope, tail)],
            "events tell of both",
        );
        rig.run(1.0);
        (0..61).for_each(|_| uncut.step());
        check.close(
            "the load a second later",
            rig.position(load),
            DVec3::from(uncut[load].position()),
            0.005,
        );
    });
}

#[test]
fn a_join_of_any_two_ends_keeps_length_mass_momentum_and_places() {
    sweep(ENDS.into_iter().flat_map(|end| ENDS.map(|other| (end, other))), |(end, other_end), check| {
        let mut rig = Rig::space(60);
        // Each runs from the origin if it is joined by its start.
        let lay = |rig: &mut Rig, far: DVec3, end, segments, mass| {
            let points = if end == RopeEnd::Start { [DVec3::ZERO, far] } else { [far, DVec3::ZERO] };
            let def = line(points, segments)
                .mass(fixed(mass))
                .start_winch(Winch::default().min_length(fixed(mass)));
            rig.lay(def.end_winch(Winch::default().min_length(fixed(mass))))
        };
        let (rope, other) = (
            lay(&mut rig, DVec3::NEG_X * 3.0, end, 6, 1.0),
            lay(&mut rig, DVec3::Y * 2.0, other_end, 10, 4.0),
        );
        rig.stir(rope, |at| DVec3::Y * at.x);
        rig.stir(other, |at| DVec3::new(2.0, 0.0, at.y));
        let towards_y = if other_end == RopeEnd::Start { 1.0 } else { -1.0 };
        let holds = [
            AttachmentDef::new(rope, Place::Particle(2)),
            AttachmentDef::group(other, [3, 8].map(Place::Particle)),
            AttachmentDef::new(other, Place::At(fixed(0.9))).slide(Slide::driven(fixed(towards_y), Fx::ONE)),
        ];
        let holds = holds.map(|def| rig.attach(def));
        rig.set_sound(other, 4, fixed(0.5)).unwrap();
        let points = |rig: &Rig| holds.iter().flat_map(|&held| held_points(rig, held)).collect::<Vec<_>>();
        let (places, sound, momentum, energy) =
            (points(&rig), rig[other].sound().unwrap().position, rig.momentum(), rig.energy());

        rig.join(rope, end, other, other_end).unwrap();
        check.near("length", rig.length(rope), 5.0, 1e-9);
        check.near("mass", mass(&rig, rope), 5.0, 1e-9);
        check.close("momentum", rig.momentum(), momentum, 1e-6);
        check.at_most("energy", rig.energy(), energy);
        let nearest = |was: &DVec3| -greatest(points(&rig).iter().map(|is| -is.distance(*was)));
        check.at_most("the move of a held place", greatest(places.iter().map(nearest)), 1e-6);
        check.close("the sound", rig[rope].sound().unwrap().position.into(), DVec3::from(sound), 1e-6);
        let (props, is_first) = (rig[rope].props(), end == RopeEnd::End);
        let winches = [props.start_winch, props.end_winch].map(|winch| winch.unwrap().min_length.to_f64());
        check.that(winches == if is_first { [1.0, 4.0] } else { [4.0, 1.0] }, "the outer winches stay");
        let speed = rig[holds[2]].props().slide.unwrap().speed;
        check.that(speed == if is_first { Fx::ONE } else { -Fx::ONE }, "the grip still climbs along y");
        check.that(Snapshot::from_bytes(&rig.snapshot().to_bytes()).is_ok(), "it can be saved and read");
        rig.run(0.5);
        check.at_most("stretch", rig.stretch(rope), 0.01);
    });
}

#[test]
fn a_joined_rope_bears_its_load_and_closes_a_gap_gently() {
    sweep([(10.0, 0.0), (10_000.0, 0.0), (100.0, 0.3)], |(load_mass, gap), check| {
        let mut rig = Rig::earth(60);
        let (upper, lower) = (
            rig.lay(line([[0.0; 3], [0.0, -2.0, 0.0]], 3)),
            rig.lay(line([[0.0, -2.0 - gap, 0.0], [0.0, -5.0 - gap, 0.0]], 30)),
        );
        let load = rig.add(weight(load_mass, [0.0, -5.0 - gap, 0.0]));
        let top = rig.tie(upper, Place::Start, Target::World);
        rig.tie(lower, Place::End, load);
        let splice = rig.tie(lower, Place::Start, (upper, Place::End));
        rig.join(upper, RopeEnd::End, lower, RopeEnd::Start).unwrap();
        rig.step();
        check.that(
            rig.events()[1].kind == EventKind::AttachmentLost(splice),
            "what tied the two ends is lost",
        );
        check.at_most("speed", greatest(rig.watch(2.0, |rig| rig.velocity(load).length())), 1.55);
        check.close("the load", rig.position(load), [0.0, -5.0, 0.0], 0.002);
        check.near("the force at the top", rig.force(top), (load_mass + 2.0) * G, 0.002);
    });
}

#[test]
fn a_join_runs_over_a_peg() {
    sweep([5.9, 6.3], |at, check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(cylinder(0.25), DVec3::ZERO, 0.0));
        let pair = rig.drape(0.25, 180.0, [100.0, 300.0], |rope| rope);
        let tail = rig.cut(pair.link.rope, Place::At(fixed(at)), "").unwrap();
        rig.join(tail, RopeEnd::Start, pair.link.rope, RopeEnd::End).unwrap();
        check.near("acceleration", rig.fall_rate(pair.loads[1]), G / 2.0, 0.01);
        check.at_most("stretch", rig.stretch(tail), 0.01);
    });
}

#[test]
fn bad_joins_are_refused_with_their_cause() {
    let mut rig = Rig::earth(60);
    let from_origin = |length: f64, segments| line([DVec3::ZERO, DVec3::X * length], segments);
    let defs = [
        from_origin(6_000.0, 20),
        from_origin(5_000.0, 20),
        from_origin(6_000.0 / 20.0, 1).enabled(false),
        from_origin(3_000.0, 1_990),
    ];
    let [rope, long, disabled, fine] = defs.map(|def| rig.lay(def));
    let (gone, heavy) =
        (rig.lay(from_origin(1.0, 1)), rig.lay(from_origin(1.0, 1).mass(tautline::limits::MAX_MASS)));
    rig.remove_rope(gone).unwrap();
    let before = rig.hash();
    let others = [
        (rope, "itself"),
        (long, "11000 m"),
        (disabled, "enabled"),
        (fine, "2010 segments"),
        (heavy, "kg"),
        (gone, "rope#"),
    ];
    for (other, cause) in others {
        let error = rig.join(rope, RopeEnd::Start, other, RopeEnd::Start).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let error = rig.join(rope, RopeEnd::End, long, RopeEnd::End).unwrap_err().to_string();
    assert!(error.contains("`other` is 1000 m from"), "{error}");
    assert_eq!(rig.hash(), before);
}
