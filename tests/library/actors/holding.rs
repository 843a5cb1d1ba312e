//! Attachments, hooks, water and sleep act on actors as on ropes.

use glam::DVec3;
use tautline::{
    AnchoringPoint, AreaDef, AttachmentDef, AttachmentKind, BodyDef, EventKind, HookGroupDef, HookState,
    LoopGroupDef, Place, Target, fx,
};

use super::{cube, floor, group, pole, sheet};
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, Rig, cuboid, line, vector, weight, wide};

fn each_kind() -> [tautline::ActorDef; 3] {
    [pole(1.0, 100.0, 5), sheet(DVec3::ZERO, 1.0, 3), cube([0.25; 3], 1e5, 2)]
        .map(|def| def.mass(fx!(5)).damping(fx!(5)))
}

#[test]
fn static_attachments_are_exact_and_one_way() {
    sweep(0..3, |kind, check| {
        let mut rig = Rig::space(60);
        let actor = rig.cast(each_kind()[kind].clone());
        let carrier = rig.add(weight(0.1, [0.0, 1.0, 0.0]).velocity(vector([1.0, 0.0, 2.0])));
        rig.attach(group(actor, [0]).target(carrier).kind(AttachmentKind::Static));
        let slips = rig.watch(1.0, |rig| rig.particles(actor)[0].distance(rig.position(carrier) - DVec3::Y));
        check.at_most("slip", greatest(slips), 1e-8);
        check.close("the carrier's velocity", rig.velocity(carrier), [1.0, 0.0, 2.0], 1e-9);
        check.at_least("the far end's travel", rig.tip(actor).z, 1.0);
    });
}

#[test]
fn compliant_attachments_give_and_weak_ones_break() {
    sweep(0..3, |kind, check| {
        let mut rig = Rig::earth(60);
        let [sprung, weak] = [(); 2].map(|()| rig.cast(each_kind()[kind].clone().collide(false)));
        rig.attach(group(sprung, [0]).compliance(wide(2e-3)));
        let tie = rig.attach(group(weak, [0]).break_force(fx!(40)));
        let events = rig.watch(5.0, |rig| rig.events().iter().map(|event| event.kind).collect::<Vec<_>>());
        check.near("give", -rig.particles(sprung)[0].y, 5.0 * G * 2e-3, 0.06);
        check
            .that(events.concat() == [EventKind::AttachmentBroke(tie)] && rig.tip(weak).y < -5.0, "it broke");
    });
}

#[test]
fn a_rope_holds_an_actor_and_the_load_on_it_whichever_is_the_target() {
    sweep((0..3).flat_map(|kind| [(kind, true), (kind, false)]), |(kind, is_target), check| {
        let mut rig = Rig::earth(60);
        let actor = rig.cast(each_kind()[kind].clone());
        let (rope, last) = (
            rig.lay(line([DVec3::Y * 2.0, DVec3::ZERO], 5).damping(fx!(5))),
            rig[actor].particles().len() as u32 - 1,
        );
        let load =
            rig.add(weight(if kind == 2 { 30.0 } else { 300.0 }, rig.tip(actor)).linear_damping(fx!(5)));
        let top = rig.tie(rope, Place::Start, Target::World);
        match is_target {
            true => rig.tie(rope, Place::End, actor),
            false => rig.hold(actor, [0], rope),
        };
        rig.hold(actor, [last], load);
        rig.run(5.0);
        let weight = (rig[load].props().mass.to_f64() + 6.0) * G;
        check.near("force at the top", mean(rig.watch(0.5, |rig| rig.force(top))), weight, 0.02);
        check.close("the held particle", rig.particles(actor)[0], rig.point(rope, Place::End), 1e-6);
        check.near("its distance from the top", rig.particles(actor)[0].distance(DVec3::Y * 2.0), 2.0, 0.005);
    });
}

#[test]
fn four_hooks_lift_a_crate_in_a_net() {
    sweep([50.0, 1_000.0], |mass, check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let net = rig.cast(sheet([-1.0, 0.01, -1.0], 2.0, 7).damping(fx!(2)));
        let load = rig.add(weight(mass, [0.0, 0.42, 0.0]).shape(cuboid([0.4; 3])).linear_damping(fx!(1)));
        let ring = rig.add(BodyDef::kinematic().position(vector([0.0, 3.0, 0.0])));
        let corners = [0, 6, 42, 48];
        let legs = corners.map(|corner| {
            let end = rig.particles(net)[corner as usize] + DVec3::Y * 0.05;
            let leg =
                rig.lay(line([DVec3::Y * 3.0, end], 4).tension(fx!(-0.1)).collide(false).damping(fx!(2)));
            (leg, rig.tie(leg, Place::Start, ring))
        });
        let loops =
            LoopGroupDef::new(corners.map(|corner| AnchoringPoint::on_actor(net, Place::Particle(corner))));
        rig.create_loop_group(loops).unwrap();
        let hooks = HookGroupDef::new(legs.map(|leg| AnchoringPoint::on_rope(leg.0, Place::End))).hook(true);
        let hooks = rig.create_hook_group(hooks).unwrap();
        rig.run(1.0);
        check.that(rig[hooks].state() == HookState::Hooked, "it is hooked");
        rig.set_velocity(ring, vector(DVec3::Y)).unwrap();
        rig.run(3.5);
        check.at_least("height", rig.position(load).y, 2.0);
        let lift = |rig: &mut Rig| legs.iter().map(|leg| rig[leg.1].force_vector().y.to_f64()).sum();
        // Over a second the lift also pays for the damping, and for the momentum of a crate that shifts in the net.
        let motion = |rig: &Rig| rig.position(load).y + rig.velocity(load).y;
        let (before, found) = (motion(&rig), mean(rig.watch(1.0, lift)));
        check.near("lift", found, (mass + 6.0) * G + mass * (motion(&rig) - before) + 12.0, 0.01);
        rig.remove_actor(net).unwrap();
        check.that(
            rig.loop_groups().count() == 0 && rig[hooks].state() != HookState::Hooked,
            "the loops go with it",
        );
    });
}

#[test]
fn a_flag_in_the_wind_bends_its_pole() {
    sweep([()], |(), check| {
        let mut rig = Rig::space(60);
        rig.retune(|settings| settings.wind = vector([0.0, 0.0, 10.0])).unwrap();
        let rod = rig.cast(pole(2.0, 40.0, 10).damping(fx!(10)));
        let edges = [DVec3::X * 0.4, DVec3::Z].map(vector);
        let def = tautline::ActorDef::cloth_grid(vector([1.6, 0.0, 0.0]), edges, [3, 4]).group("hoist", 0..3);
        let flag = rig.cast(def.air_resistance(fx!(2)).damping(fx!(5)));
        rig.attach(AttachmentDef::new(rod, Place::Start).orientation(true));
        let hoist = rig.attach(AttachmentDef::named_group(flag, "hoist").target(rod));
        rig.run(3.0);
        check.near("drag", rig.force(hoist), 2.0, 0.02);
        check.near(
            "the tip's deflection",
            rig.tip(rod).z,
            2.0 * 1.8 * 1.8 * (6.0 - 1.8) / (6.0 * 40.0),
            0.05,
        );
    });
}

#[test]
fn a_soft_body_floats_by_its_density() {
    sweep([(20.0, true), (200.0, false)], |(mass, floats), check| {
        let mut rig = Rig::earth(60);
        rig.create_area(
            AreaDef::new(tautline::Medium::WATER, vector([50.0; 3])).position(vector([0.0, -50.0, 0.0])),
        )
        .unwrap();
        let body = rig.cast(cube([0.0, -1.0, 0.0], 1e5, 2).mass(crate::rig::fixed(mass)));
        rig.run(3.0);
        let velocity = rig[body].velocities()[0].y.to_f64();
        if floats {
            check.at_most("depth", rig.middle(body).y.abs(), 0.3);
        } else {
            check.near("sinking", -velocity, G * (1.0 - 125.0 / mass) / 5.0, 0.02);
        }
    });
}

#[test]
fn a_sleeping_actor_is_not_written_and_wakes_when_something_could_move_it() {
    sweep(["a falling body", "its support going", "an impulse"], |cause, check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        let (ground, cloth) = (rig.add(floor()), rig.cast(sheet([-0.5, 0.02, -0.5], 1.0, 3)));
        rig.run(1.0);
        let before = rig.particles(cloth);
        rig.run(0.2);
        check.that(rig[cloth].is_asleep() && rig.particles(cloth) == before, "it sleeps");
        match cause {
            "a falling body" => _ = rig.add(weight(1.0, [0.0, 0.3, 0.0]).shape(cuboid([0.1; 3]))),
            "its support going" => rig.remove_body(ground).unwrap(),
            _ => rig.apply_particle_impulse(cloth, Place::Start, vector([0.0, 0.1, 0.0])).unwrap(),
        }
        rig.run(0.3);
        check.that(!rig[cloth].is_asleep(), "it wakes");
    });
}

#[test]
fn a_body_feels_the_orientation_of_a_particle_that_the_world_holds_too() {
    let mut rig = Rig::space(60);
    let block = rig.cast(cube(DVec3::ZERO, 1e5, 2));
    rig.attach(group(block, [0, 1, 2, 3]));
    rig.run(0.1);
    let wheel = rig.add(weight(1.0, rig.particles(block)[0]).angular_velocity(vector([1.0, 0.0, 0.0])));
    rig.attach(group(block, [0]).target(wheel).orientation(true).compliance(wide(1e-6)));
    rig.run_restoring(1.0);
    assert!(rig.spin(wheel).length() < 0.05, "it spins at {}", rig.spin(wheel));
}
