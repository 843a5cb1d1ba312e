//! On ropes.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{AttachmentDef, Character, Place, RopeEnd, Slide, Target, fx};

use super::person;
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, fixed, ground, leaning, line, slab};

#[test]
fn the_stronger_of_two_drags_the_weaker_by_the_difference() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.add(ground());
        let [weak, strong] = [(0.0, 500.0), (5.0, 660.0)]
            .map(|(x, force)| rig.add(person([x, 0.0, 0.0], Character::default().max_force(fixed(force)))));
        let link = rig.link(weak, line([[0.0, 0.9, 0.0], [5.0, 0.9, 0.0]], 10).mass(fx!(0.1)), strong);
        rig.go(weak, [-3.0, 0.0, 0.0]);
        rig.go(strong, [3.0, 0.0, 0.0]);
        rig.run(1.5);
        check.near("speed", rig.velocity(weak).x, 1.5, 0.02);
        check.near("tension", rig.tension(link.rope, Place::Start), 580.0, 0.02);
    });
}

/// A roof whose edge is at the origin, and a character who hangs against the wall below that.
fn over_the_edge(rate: u32) -> (Rig, tautline::BodyId, [[f64; 3]; 3]) {
    let mut rig = Rig::earth(rate);
    rig.add(slab([-10.0, -10.0, 0.0], [10.0; 3]).friction(fixed(0.0)));
    let hanger = rig.stand([0.3, -3.0, 0.0]);
    (rig, hanger, [[-4.0, 0.9, 0.0], [0.02, 0.02, 0.0], [0.3, -2.1, 0.0]])
}

#[test]
fn it_holds_a_partner_and_hauls_that_over_the_ledge() {
    sweep([30, 60, 144], |rate, check| {
        let (mut rig, hanger, path) = over_the_edge(rate);
        let holder = rig.stand([-4.0, 0.0, 0.0]);
        rig.link(holder, line(path, 20).ignore_attached(true), hanger);
        check.at_least("ticks aloft", rig.ticks_aloft(hanger, 1.0), f64::from(rate));
        check.close("the holder", rig.soles(holder), [-4.0, 0.0, 0.0], 0.02);
        rig.go(holder, [-1.0, 0.0, 0.0]);
        let highest = greatest(rig.watch(5.0, |rig| rig.soles(hanger).y));
        check.that(rig[hanger].is_grounded() && rig.soles(hanger).x < -0.3, "it stands on the roof");
        check.at_most("highest", highest, 0.3);
    });
}

#[test]
fn a_winch_on_the_roof_hauls_it_over_the_ledge() {
    let (mut rig, hanger, [_, edge, end]) = over_the_edge(60);
    let link = rig.link(Target::World, line([[-6.0, 0.2, 0.0], edge, end], 20).ignore_attached(true), hanger);
    rig.winch(link.rope, RopeEnd::Start, fx!(-0.6)).unwrap();
    let fastest = greatest(rig.watch(6.0, |rig| rig.velocity(hanger).length()));
    assert!(
        rig[hanger].is_grounded() && rig.soles(hanger).x < -0.5 && fastest < 3.0,
        "{} at up to {fastest}",
        rig.soles(hanger)
    );
}

#[test]
fn it_swings_as_a_pendulum() {
    let (mut rig, start) = (Rig::earth(60), leaning(4.0, 5.0));
    let swinger = rig.stand(start - DVec3::Y * 0.9);
    rig.link(Target::World, line([DVec3::ZERO, start], 8).mass(fx!(0.1)), swinger);
    rig.go(swinger, [3.0, 0.0, 0.0]);
    rig.run(2.0 * PI * (4.0 / G).sqrt());
    assert!(rig.position(swinger).distance(start) < 0.003);
}

#[test]
fn it_climbs_a_rope_from_the_ground() {
    let mut rig = Rig::earth(60);
    rig.add(ground());
    let (climber, rope) =
        (rig.stand([0.0; 3]), rig.lay(line([[0.0, 0.4, 0.0], [0.0, 8.4, 0.0]], 16).ignore_attached(true)));
    rig.tie(rope, Place::End, Target::World);
    rig.run(0.2);
    rig.attach(
        AttachmentDef::new(rope, Place::At(fx!(0.5))).target(climber).slide(Slide::driven(fx!(1), fx!(2000))),
    );
    rig.run(3.0);
    assert!(
        (rig.soles(climber).y - 3.0).abs() < 0.1 && !rig[climber].is_grounded(),
        "{}",
        rig.soles(climber)
    );
}

#[test]
fn it_stands_on_a_rope_or_a_cloth_that_lies_on_the_ground_and_walks_off_it() {
    sweep(["rope", "cloth"], |what, check| {
        let mut rig = Rig::earth(60);
        rig.add(ground());
        if what == "rope" {
            rig.lay(line([[0.0, 0.02, -1.0], [0.0, 0.02, 1.0]], 10));
        } else {
            let [corner, u, v] =
                [[-0.5, 0.01, -0.5], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]].map(crate::rig::vector);
            rig.create_actor(tautline::ActorDef::cloth_grid(corner, [u, v], [5, 5])).unwrap();
        }
        let walker = rig.stand([0.0, 0.1, 0.0]);
        rig.run(0.5);
        check.at_most("ticks aloft as it stands", rig.ticks_aloft(walker, 0.5), 0.0);
        rig.go(walker, [2.0, 0.0, 0.0]);
        rig.run(2.0);
        check.near("way", rig.soles(walker).x, 4.0, 0.08);
    });
}
