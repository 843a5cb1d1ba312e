//! A rope that has been winched or cut goes back to even segments, and to the cost of a free rope.

use glam::DVec3;
use tautline::{
    AnchoringPoint, AttachmentDef, Fx, LoopGroupDef, Place, RopeEnd, RopeId, Slide, Target, World,
};

use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, fixed, line, weight};

/// By how much the lengths between a rope's vertices differ, from one place to another.
fn unevenness_within(rig: &Rig, rope: RopeId, [from, to]: [f64; 2]) -> f64 {
    let places = rig[rope].vertices().map(|vertex| vertex.along.to_f64());
    let places: Vec<_> = places.filter(|along| (from - 1e-6..to + 1e-6).contains(along)).collect();
    let lengths = places.windows(2).map(|pair| pair[1] - pair[0]);
    greatest(lengths.clone()) - least(lengths)
}

fn unevenness(rig: &Rig, rope: RopeId) -> f64 {
    unevenness_within(rig, rope, [0.0, rig.length(rope)])
}

/// Whether any rope was solved as a wire in the last tick, which leaves no spans' paths in its cache.
fn has_wire(world: &World) -> bool {
    let objects = tautline::diff::worlds(world, &World::default()).into_iter();
    let mut ropes = objects.filter(|found| found.object.starts_with("rope"));
    ropes.any(|found| found.values[0].as_ref().unwrap().contains("paths = []"))
}

#[test]
fn a_rope_is_evenly_spaced_again_whenever_its_winch_rests_and_keeps_its_segments_length() {
    sweep([(10_000.0, -1.0), (10.0, 1.0)], |(mass, speed), check| {
        let mut rig = Rig::earth(60);
        let (load, link) = rig.hang(mass, [0.0, -5.0, 0.0], 20);
        // Each tap is less than half a segment.
        for _ in 0..40 {
            rig.winch(link.rope, RopeEnd::Start, fixed(speed * 0.2)).unwrap();
            rig.run(0.25);
            rig.winch(link.rope, RopeEnd::Start, Fx::ZERO).unwrap();
            rig.run(0.1);
            check.at_most("unevenness", unevenness(&rig, link.rope), 1e-6);
            check.near("depth", -rig.position(load).y, rig.length(link.rope), 0.001);
        }
        check.near("length", rig.length(link.rope), 5.0 + 2.0 * speed, 1e-6);
        check.near("segments", rig[link.rope].segments().into(), 20.0 + 8.0 * speed, 1e-9);
        check.near("force", rig.force(link.end), mass * G, 0.01);
    });
}

#[test]
fn the_pieces_of_a_cut_rope_are_evenly_spaced_and_keep_its_momentum() {
    let mut rig = Rig::space(60);
    let head = rig.lay(line([[0.0, 0.0, 0.0], [5.0, 0.0, 0.0]], 10));
    rig.stir(head, |at| DVec3::Y * (1.0 + (at.x * 2.0).sin() / 4.0));
    let momentum = rig.momentum();
    let tail = rig.cut(head, Place::At(fixed(1.6)), "tail").unwrap();
    rig.retune_rope(tail, |props| props.collide = false).unwrap();
    rig.run(0.1);
    assert!(unevenness(&rig, head).max(unevenness(&rig, tail)) < 1e-6);
    assert!(rig.momentum().distance(momentum) < 1e-4 * momentum.length());
}

#[test]
fn a_winched_rope_that_is_held_between_its_ends_is_spans_again_and_holds_its_loads() {
    sweep([(10.0, -0.7), (10_000.0, -0.7), (1_000.0, 0.4)], |(mass, speed), check| {
        let mut rig = Rig::earth(60);
        let (load, link) = rig.hang(mass, [0.0, -5.0, 0.0], 20);
        let lamp = rig.add(weight(mass / 2.0, [0.0, -3.0, 0.0]));
        let hold = rig.tie(link.rope, Place::At(fixed(3.0)), lamp);
        rig.winch(link.rope, RopeEnd::Start, fixed(speed)).unwrap();
        rig.run(1.0);
        check.that(has_wire(&rig), "it is a wire while it is winched");
        for slower in [0.5, 0.2, 0.0] {
            rig.winch(link.rope, RopeEnd::Start, fixed(speed * slower)).unwrap();
            rig.run(0.1);
        }
        rig.run(0.5);
        let (length, upper) = (5.0 + 1.07 * speed, 3.0 + 1.07 * speed);
        check.that(!has_wire(&rig), "it is spans once the winch rests");
        check.at_most("unevenness above", unevenness_within(&rig, link.rope, [0.0, upper]), 1e-6);
        check.close("the lamp", rig.position(lamp), DVec3::NEG_Y * upper, 0.001);
        check.close("the load", rig.position(load), DVec3::NEG_Y * length, 0.001);
        check.near("the force at the top", rig.force(link.start), (1.5 * mass + length / 5.0) * G, 0.001);
        rig.remove_attachment(hold).unwrap();
        rig.run(0.5);
        check.at_most("unevenness once it is let go", unevenness(&rig, link.rope), 1e-6);
        check.close("the load then", rig.position(load), DVec3::NEG_Y * length, 0.001);
    });
}

#[test]
fn a_cut_rope_with_a_loop_on_it_swings_as_spans_at_the_period_of_its_length() {
    sweep([3.9, 2.002], |at: f64, check| {
        let (mut rig, way) = (Rig::earth(60), DVec3::new(0.05, -1.0, 0.0).normalize());
        let rope = rig.lay(line([DVec3::ZERO, way * 5.0], 20));
        rig.tie(rope, Place::Start, Target::World);
        rig.create_loop_group(LoopGroupDef::new([AnchoringPoint::on_rope(rope, Place::Particle(4))]))
            .unwrap();
        let tail = rig.cut(rope, Place::At(fixed(at)), "").unwrap();
        rig.remove_rope(tail).unwrap();
        let load = rig.add(weight(1_000.0, way * at));
        rig.tie(rope, Place::End, load);
        let sides = rig.watch(12.0, |rig| rig.position(load).x);
        let crossings: Vec<_> = (1..sides.len()).filter(|&at| sides[at - 1] * sides[at] < 0.0).collect();
        let period = (crossings[4] - crossings[0]) as f64 / 120.0;
        check.near("period", period, std::f64::consts::TAU * (at / G).sqrt(), 0.005);
        check.that(!has_wire(&rig), "it is spans");
        check.at_most("stretch", rig.stretch(rope), 1e-3);
        check.near("the loop's particle", rig[rope].vertices().nth(4).unwrap().along.to_f64(), 1.0, 1e-6);
    });
}

#[test]
fn a_winch_that_has_come_to_an_attachment_and_a_grip_that_has_let_go_leave_spans() {
    let mut rig = Rig::earth(60);
    let (_, link) = rig.hang(100.0, [0.0, -5.0, 0.0], 20);
    let lamp = rig.add(weight(5.0, [0.0, -1.0, 0.0]));
    rig.tie(link.rope, Place::At(Fx::ONE), lamp);
    let grip = rig.attach(AttachmentDef::new(link.rope, Place::At(fixed(3.1))).slide(Slide::FREE));
    rig.winch(link.rope, RopeEnd::Start, -Fx::ONE).unwrap();
    rig.run(2.0);
    assert!(has_wire(&rig));
    rig.remove_attachment(grip).unwrap();
    rig.run(0.5);
    assert!(!has_wire(&rig));
    assert!((rig.position(lamp).y + 0.0625).abs() < 0.001);
}
