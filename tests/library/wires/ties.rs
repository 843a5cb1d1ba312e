//! Ties that hold up to a force, and slip along their rope beyond it.

use glam::DVec3;
use tautline::{AttachmentDef, AttachmentId, BodyId, EventKind, Fx, Place, RopeId, Target, World};

use super::floor;
use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, fixed, line, weight};

/// The mass of the rope that is tied on.
const SLING: f64 = 0.1;

struct Hitch {
    line: RopeId,
    sling: RopeId,
    load: BodyId,
    tie: AttachmentId,
}

/// A load on a sling of 1 m, which is tied 3.1 m down a hanging line of 20 m from some way beside it.
fn hitch(rig: &mut Rig, mass: f64, slip_force: f64, aside: f64) -> Hitch {
    let host = rig.lay(line([[0.0; 3], [0.0, -20.0, 0.0]], 40));
    rig.tie(host, Place::Start, Target::World);
    let sling = rig.lay(line([[aside, -3.1, 0.0], [aside, -4.1, 0.0]], 5).mass(fixed(SLING)));
    let load = rig.add(weight(mass, [aside, -4.1, 0.0]));
    rig.tie(sling, Place::End, load);
    let tie = World::tie(rig, sling, Place::Start, host, Place::At(fixed(3.1)), fixed(slip_force)).unwrap();
    Hitch { line: host, sling, load, tie }
}

fn place(rig: &Rig, tie: AttachmentId) -> f64 {
    let Some(Place::At(along)) = rig[tie].places().next() else { panic!("it is on a rope") };
    along.to_f64()
}

#[test]
fn a_tie_holds_below_its_force_and_slips_against_that_above_it() {
    // The load, the tie's force as a share of its weight, and the tick rate.
    let cases = [
        (80.0, 1.1, 60),
        (80.0, 0.9, 60),
        (80.0, 0.3, 20),
        (1.0, 0.5, 144),
        (1e4, 1.1, 60),
        (1e4, 0.5, 60),
        (80.0, 0.0, 60),
    ];
    sweep(cases, |(mass, share, rate): (f64, f64, _), check| {
        let (mut rig, weight) = (Rig::earth(rate), (mass + SLING) * G);
        let Hitch { load, tie, .. } = hitch(&mut rig, mass, share * weight, 0.0);
        let wanted = G * (1.0 - share).max(0.0);
        check.at_most("error in acceleration", (rig.fall_rate(load) - wanted).abs(), 0.02);
        check.at_most("error in force", (rig.force(tie) / weight - share.min(1.0)).abs(), 0.005);
        check.at_most("error in its place", (place(&rig, tie) + rig.position(load).y + 1.0).abs(), 0.005);
        if share > 1.0 {
            check.near("its place", place(&rig, tie), 3.1, 0.001);
        }
    });
}

#[test]
fn a_tie_catches_a_fall_in_the_distance_that_its_force_gives_and_then_sleeps() {
    sweep([(80.0, 5.0), (2_000.0, 8.0)], |(mass, speed): (f64, f64), check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        let Hitch { load, tie, line, sling } = hitch(&mut rig, mass, 2.0 * (mass + SLING) * G, 0.0);
        rig.set_velocity(load, crate::rig::vector([0.0, -speed, 0.0])).unwrap();
        let forces = rig.watch(1.5, |rig| rig.force(tie));
        check.at_most("force", greatest(forces), 2.02 * (mass + SLING) * G);
        check.near("the distance slipped", place(&rig, tie) - 3.1, speed * speed / (2.0 * G), 0.03);
        rig.run(2.0);
        check.that(rig[line].is_asleep() && rig[sling].is_asleep(), "it sleeps");
    });
}

#[test]
fn a_tie_draws_its_places_together_and_goes_when_it_is_untied() {
    sweep([0.0, 0.04, 0.4], |aside, check| {
        let mut rig = Rig::earth(60);
        let Hitch { load, tie, line, sling } = hitch(&mut rig, 80.0, 5_000.0, aside);
        check.at_most("speed", greatest(rig.watch(1.0, |rig| rig.velocity(load).length())), 1.5);
        let on_line = rig.point(line, Place::At(fixed(place(&rig, tie))));
        check.close("the sling's start", rig.point(sling, Place::Start), on_line, 0.001);
        check.near("its force", rig.force(tie), 80.1 * G, 0.05);
        check.near("the sling's tension", rig[sling].tension()[0].to_f64(), 80.1 * G, 0.05);
        check.that(rig.end_attachments(sling).unwrap()[0] == Some(tie), "it binds the sling's start");
        rig.untie(tie).unwrap();
        check.near("the load's fall", rig.fall_rate(load), G, 0.01);
        check.that(rig.attachment(tie).is_none(), "it is gone");
    });
}

#[test]
fn a_tie_between_two_particles_holds_exactly_there() {
    let mut rig = Rig::earth(60);
    let host = rig.lay(line([[0.0; 3], [0.0, -4.0, 0.0]], 8));
    rig.tie(host, Place::Start, Target::World);
    let bar = rig.lay(line([[-1.3, -2.0, 0.0], [1.7, -2.0, 0.0]], 6).damping(fixed(3.0)));
    World::tie(&mut rig, bar, Place::At(fixed(1.3)), host, Place::At(fixed(2.0)), fixed(100.0)).unwrap();
    rig.run(6.0);
    assert!(rig.point(bar, Place::At(fixed(1.3))).distance(rig.point(host, Place::At(fixed(2.0)))) < 0.001);
    assert!(
        (rig.point(bar, Place::End).y + 3.7).abs() < 0.02
            && (rig.point(bar, Place::Start).y + 3.3).abs() < 0.02
    );
}

#[test]
fn a_noose_holds_or_draws_tight() {
    // The end comes back up to the rope, and the load hangs in the bight on a free grip. The tie bears half of it.
    sweep([(0.6, true), (0.25, false)], |(share, holds), check| {
        let mut rig = Rig::earth(60);
        let rope = rig.lay(
            line([[0.0; 3], [0.0, -3.0, 0.0], [0.01, -6.0, 0.0], [0.0, -3.0, 0.0]], 36).mass(fixed(0.1)),
        );
        rig.tie(rope, Place::Start, Target::World);
        let load = rig.add(weight(100.0, [0.01, -6.0, 0.0]));
        rig.attach(AttachmentDef::new(rope, Place::Point(2)).target(load).slide(tautline::Slide::FREE));
        let tie =
            World::tie(&mut rig, rope, Place::End, rope, Place::Point(1), fixed(share * 100.0 * G)).unwrap();
        // Each leg of the bight bears the tie's force.
        let wanted = G * (1.0 - 2.0 * share).max(0.0);
        check.at_most("error in acceleration", (rig.fall_rate(load) - wanted).abs(), 0.05);
        rig.run(3.0);
        check.near("the load's depth", -rig.position(load).y, if holds { 6.0 } else { 8.98 }, 0.005);
        check.at_most("stretch", rig.stretch(rope), 0.01);
        check.that(!rig[tie].is_broken(), "it is whole");
    });
}

#[test]
fn tied_ropes_keep_their_momentum_while_the_tie_slips() {
    let mut rig = Rig::space(60);
    let ends = [[0.0; 3], [10.0, 0.0, 0.0]];
    let [heavy, light] =
        [(200.0, ends[0]), (50.0, [3.0, 0.0, 0.0])].map(|(mass, at)| rig.add(weight(mass, at)));
    let (host, sling) = (
        rig.lay(line(ends, 20).mass(fixed(0.01))),
        rig.lay(line([[2.0, 0.0, 0.0], [3.0, 0.0, 0.0]], 4).mass(fixed(0.01))),
    );
    rig.tie(host, Place::Start, heavy);
    rig.tie(sling, Place::End, light);
    let tie = World::tie(&mut rig, sling, Place::Start, host, Place::At(fixed(2.0)), fixed(400.0)).unwrap();
    rig.set_velocity(light, crate::rig::vector([5.0, 0.0, 0.0])).unwrap();
    rig.run(1.0);
    // Friction takes the energy of their motion against each other, at a reduced mass of 40 kg.
    assert!((place(&rig, tie) - 2.0 - 40.0 * 25.0 / 2.0 / 400.0).abs() < 0.04, "{}", place(&rig, tie));
    assert!(rig.momentum().distance(DVec3::X * 250.0) < 0.25, "{}", rig.momentum());
    assert!((rig.velocity(heavy).x - 1.0).abs() < 0.01, "{}", rig.velocity(heavy));
}

#[test]
fn tied_ropes_fall_on_a_floor_and_stay_on_it() {
    let mut rig = Rig::earth(60);
    rig.add(floor());
    let ropes = [[[-2.0, 1.0, 0.0], [2.0, 1.0, 0.0]], [[0.1, 1.0, 0.0], [0.1, 1.5, 2.0]]]
        .map(|ends| rig.lay(line(ends, 16)));
    World::tie(&mut rig, ropes[1], Place::Start, ropes[0], Place::At(fixed(2.1)), fixed(50.0)).unwrap();
    let lowest = |rig: &mut Rig| least(ropes.iter().flat_map(|&rope| rig.centre_line(rope)).map(|at| at.y));
    assert!(least(rig.watch(2.0, lowest)) > 0.01);
}

#[test]
fn a_tie_goes_with_its_piece_can_break_and_is_lost_with_either_rope() {
    let mut rig = Rig::earth(60);
    let Hitch { load, tie, line, sling } = hitch(&mut rig, 80.0, 5_000.0, 0.0);
    let tail = rig.cut(line, Place::At(fixed(5.0)), "").unwrap();
    rig.remove_rope(tail).unwrap();
    rig.run(0.5);
    assert!(
        rig[tie].actor() == line
            && rig[tie].target() == Target::Rope(sling)
            && rig.velocity(load).length() < 0.01
    );
    rig.retune_attachment(tie, |props| props.break_force = Some(fixed(700.0))).unwrap();
    rig.run(0.5);
    assert!(rig[tie].is_broken() && rig.velocity(load).y < -4.0);
    rig.remove_rope(sling).unwrap();
    rig.step();
    assert!(rig.events().iter().any(|event| event.kind == EventKind::AttachmentLost(tie)));
}

#[test]
fn bad_ties_are_refused_with_their_cause() {
    let mut rig = Rig::earth(60);
    let Hitch { line: host, sling, .. } = hitch(&mut rig, 80.0, 100.0, 0.0);
    let gone = rig.lay(line([DVec3::ZERO, DVec3::X], 2));
    rig.remove_rope(gone).unwrap();
    let (top, before) = (rig.end_attachments(host).unwrap()[0].unwrap(), rig.hash());
    let (world, at): (&mut World, _) = (&mut rig, |metres| Place::At(fixed(metres)));
    let errors = [
        (world.tie(sling, at(0.3), host, at(9.0), Fx::ONE).unwrap_err(), "`at` is 5.6"),
        (world.tie(sling, at(3.0), host, at(3.0), Fx::ONE).unwrap_err(), "`place` asks for 3 m"),
        (world.tie(sling, at(0.3), host, at(21.0), Fx::ONE).unwrap_err(), "`at` asks for 21 m"),
        (world.tie(sling, at(0.3), host, at(3.4), -Fx::ONE).unwrap_err(), "`slip_force`"),
        (world.tie(host, at(3.3), host, at(3.31), Fx::ONE).unwrap_err(), "to itself"),
        (world.tie(sling, at(0.3), gone, at(0.0), Fx::ONE).unwrap_err(), "rope#"),
        (world.untie(top).unwrap_err(), "not between two ropes"),
    ];
    for (error, cause) in errors {
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(rig.hash(), before);
}
