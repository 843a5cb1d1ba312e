//! Rods against beam theory.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use tautline::{ActorDef, AttachmentDef, AttachmentKind, EventKind, Material, Place, Target, fx};

use super::pole;
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, fixed, vector, weight, wide};

#[test]
fn a_cantilever_droops_as_beam_theory_says_at_any_rate_and_resolution() {
    let cases = [(200.0, 60, 40), (200.0, 20, 10), (200.0, 240, 100), (20_000.0, 144, 20)];
    sweep(cases, |(stiffness, rate, segments), check| {
        for kind in [AttachmentKind::Dynamic, AttachmentKind::Static] {
            let mut rig = Rig::earth(rate);
            let rod = rig.cast(pole(2.0, stiffness, segments).damping(fx!(10)));
            let wall = rig.attach(AttachmentDef::new(rod, Place::Start).orientation(true).kind(kind));
            rig.run(1.5);
            check.near("droop", -rig.tip(rod).y, 2.0 * G * 8.0 / (8.0 * stiffness), 0.02);
            check.near("force on the wall", rig.force(wall), 2.0 * G, 0.01);
        }
    });
}

#[test]
fn a_torque_on_a_body_twists_the_rod_that_holds_it() {
    sweep([(50.0, 60, 5), (50.0, 20, 30), (800.0, 240, 10)], |(twist, rate, segments), check| {
        let mut rig = Rig::space(rate);
        let rod = rig.cast(pole(2.0, 0.0, segments).material(Material::rod(wide(300.0), wide(twist))));
        let knob = rig.add(weight(1.0, [2.0, 0.0, 0.0]).angular_damping(fx!(30)));
        rig.attach(AttachmentDef::new(rod, Place::Start).orientation(true));
        rig.attach(AttachmentDef::new(rod, Place::End).orientation(true).target(knob));
        rig.watch(1.5, |rig| rig.apply_torque(knob, vector([20.0, 0.0, 0.0])).unwrap());
        check.near("twist", rig.rotation(knob).to_scaled_axis().x, 20.0 * 2.0 / twist, 0.01);
        let halfway = DQuat::from(rig[rod].rotation(segments / 5).unwrap());
        check.near("twist a fifth of the way", halfway.to_scaled_axis().x, 8.0 / twist, 0.01);
    });
}

#[test]
fn a_moment_at_its_end_bends_a_rod_into_an_arc() {
    sweep([PI / 2.0, PI], |angle, check| {
        let mut rig = Rig::space(60);
        let rod = rig.cast(pole(2.0, 100.0, 20).damping(fx!(15)));
        let knob = rig.add(weight(0.2, [2.0, 0.0, 0.0]).linear_damping(fx!(15)).angular_damping(fx!(15)));
        rig.attach(AttachmentDef::new(rod, Place::Start).orientation(true));
        rig.attach(AttachmentDef::new(rod, Place::End).orientation(true).target(knob));
        rig.watch(3.0, |rig| rig.apply_torque(knob, vector(DVec3::Z * 50.0 * angle)).unwrap());
        check.close("tip", rig.tip(rod), DVec3::new(angle.sin(), 1.0 - angle.cos(), 0.0) * 2.0 / angle, 0.01);
    });
}

#[test]
fn a_plucked_cantilever_rings_at_its_first_frequency() {
    sweep([50.0, 200.0], |stiffness, check| {
        let mut rig = Rig::earth(240);
        let rod = rig.cast(pole(2.0, stiffness, 20));
        rig.retune(|settings| settings.gravity = vector([0.0, -1.0, 0.0])).unwrap();
        rig.attach(AttachmentDef::new(rod, Place::Start).orientation(true));
        let depths = rig.watch(3.0, |rig| -rig.tip(rod).y - 2.0 / stiffness);
        let crossings: Vec<_> =
            (1..depths.len()).filter(|&at| depths[at - 1] < 0.0 && depths[at] >= 0.0).collect();
        let period = (crossings[2] - crossings[0]) as f64 / 480.0;
        check.near("frequency", 2.0 * PI / period, 3.516 * (stiffness / 16.0f64).sqrt(), 0.02);
    });
}

#[test]
fn a_curved_rod_springs_back_to_the_shape_that_it_was_drawn_in() {
    sweep([()], |(), check| {
        let mut rig = Rig::space(60);
        let drawn = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [1.0, 1.0, 1.0]].map(vector);
        let rod = rig.cast(ActorDef::rod(drawn, 18).damping(fx!(8)));
        rig.attach(AttachmentDef::new(rod, Place::Point(0)).orientation(true));
        rig.apply_particle_impulse(rod, Place::End, vector([3.0, -3.0, 0.0])).unwrap();
        check.at_least(
            "greatest shift",
            greatest(rig.watch(3.0, |rig| rig.tip(rod).distance(DVec3::ONE))),
            0.1,
        );
        check.close("tip", rig.tip(rod), DVec3::ONE, 0.001);
    });
}

#[test]
fn a_light_rod_swings_tonnes_without_stretching_or_gaining_height() {
    sweep([200.0, 10_000.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let (rod, load) = (rig.cast(pole(2.0, 5.0, 10)), rig.add(weight(mass, [2.0, 0.0, 0.0])));
        rig.hold(rod, [0], Target::World);
        rig.hold(rod, [10], load);
        let path = rig.watch(3.5, |rig| (rig.position(load), rig[rod].tensions()[5].to_f64()));
        check.at_most("reach", greatest(path.iter().map(|at| at.0.length())), 2.004);
        check.at_most("height", greatest(path.iter().map(|at| at.0.y)), 0.001);
        check.at_least("height after a swing", greatest(path[170..].iter().map(|at| at.0.y)), -0.1);
        check.near(
            "tension at the bottom",
            greatest(path.iter().map(|at| at.1)),
            3.0 * (mass + 0.8) * G,
            0.08,
        );
    });
}

#[test]
fn a_rod_that_is_too_long_for_its_ends_bows_out_and_one_that_is_overloaded_lets_go() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let ends = [DVec3::ZERO, DVec3::X * 2.0].map(vector);
        let bow = rig.cast(ActorDef::stressed_rod(ends, 12, fx!(-0.02)).damping(fx!(10)));
        rig.hold(bow, [0, 12], Target::World);
        let material = Material::Rod {
            bend_stiffness: wide(1.0),
            twist_stiffness: wide(1.0),
            max_force: Some(fixed(500.0)),
        };
        let rod =
            rig.cast(ActorDef::rod([[0.0, 0.0, 3.0], [0.0, -1.0, 3.0]].map(vector), 4).material(material));
        let load = rig.add(weight(100.0, [0.0, -1.0, 3.0]));
        let (top, end) = (rig.hold(rod, [0], Target::World), rig.hold(rod, [4], load));
        let events = rig.watch(2.0, |rig| rig.events().iter().map(|event| event.kind).collect::<Vec<_>>());
        check.that(
            events.concat() == [EventKind::AttachmentBroke(end)] && !rig[top].is_broken(),
            "its end broke",
        );
        // A sine whose arc is longer than its chord L by ΔL rises by 2·√(L·ΔL)/π.
        check.near("bow", -rig.particles(bow)[6].y, 2.0 * (2.0f64 * 0.04).sqrt() / PI, 0.03);
    });
}
