//! How a pair is drawn together, and attaches.

use glam::DVec3;
use tautline::{AnchoringPoint, BodyId, HookGroupDef, HookGroupId, HookState, Place, Settings, fx};

use super::{eager, forces, happenings, origin, point, post, wide_loops};
use crate::check::{greatest, sweep};
use crate::rig::{RATES, Rig, cuboid, fixed, line, vector, weight};

/// A body of 100 kg that wants a loop at the origin.
fn drawn(
    rig: &mut Rig,
    start: impl Into<DVec3>,
    tune: impl Fn(HookGroupDef) -> HookGroupDef,
) -> (BodyId, HookGroupId) {
    let (body, base) = (rig.add(weight(100.0, start)), rig.add(post(DVec3::ZERO)));
    rig.loops(wide_loops([origin(base)]));
    (body, rig.hooks(tune(eager([origin(body)]))))
}

#[test]
fn below_its_cap_the_pull_is_a_spring_and_a_damper() {
    sweep(RATES.into_iter().flat_map(|rate| [(rate, 0.0), (rate, 100.0)]), |(rate, damping), check| {
        let mut rig = Rig::space(rate);
        let spring = |def: HookGroupDef| def.attract_stiffness(fx!(400)).attract_damping(fixed(damping));
        let (body, _) = drawn(&mut rig, DVec3::X, spring);
        rig.set_velocity(body, vector(DVec3::Z * 2.0)).unwrap();
        rig.run(2.0);
        let decay: f64 = damping / 200.0;
        let pace = (4.0 - decay * decay).sqrt();
        let (sin, cos) = (pace * 2.0).sin_cos();
        let wanted = DVec3::new(cos + decay / pace * sin, 0.0, 2.0 / pace * sin) * (-decay * 2.0).exp();
        check.close("position", rig.position(body), wanted, 0.006);
    });
}

#[test]
fn it_starts_with_the_step_after_the_command_and_pulls_at_its_cap_in_any_direction() {
    sweep(RATES, |rate, check| {
        let (mut rig, start) = (Rig::space(rate), DVec3::new(1.0, -2.0, 2.0));
        let (body, hooks) = drawn(&mut rig, start, |def| def.hook(false).attract_max_force(fx!(200)));
        rig.run(0.25);
        check.close("velocity before", rig.velocity(body), DVec3::ZERO, 0.0);
        rig.hook(hooks, true).unwrap();
        rig.run(0.5);
        check.close("velocity", rig.velocity(body), -start / 3.0, 1e-5);
        check.close("force", rig[hooks].pairs()[0].force_vector().into(), -start / 3.0 * 200.0, 1e-3);
        check.near("distance", rig[hooks].pairs()[0].distance().to_f64(), rig.position(body).length(), 1e-8);
    });
}

#[test]
fn the_end_of_a_rope_that_is_too_short_pulls_its_load_no_harder_than_the_cap() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let rope = rig.lay(line([[0.0, 0.0, 0.0], [1.0, -1.0, 0.5]], 10).damping(fx!(3)));
        let top = rig.tie(rope, Place::Start, tautline::Target::World);
        let base = rig.add(post([0.0, -3.0, 0.0]));
        rig.loops(wide_loops([origin(base)]));
        let hooks = rig.hooks(eager([AnchoringPoint::on_rope(rope, Place::End)]).attract_max_force(fx!(200)));
        check.at_most("force", greatest(rig.watch(3.0, |rig| forces(rig, hooks)[0])), 200.2);
        check.near("force at the top", rig.force(top), 209.81, 0.005);
        check.that(rig[hooks].state() == HookState::Hooking, "it is still hooking");
    });
}

#[test]
fn a_fast_hook_attaches_as_it_passes_within_the_attach_distance() {
    for (rate, miss, attaches) in RATES.into_iter().flat_map(|rate| [(rate, 0.04, true), (rate, 0.06, false)])
    {
        let mut rig = Rig::space(rate);
        let (body, hooks) = drawn(&mut rig, [-2.1, miss, 0.0], |def| def.attract_max_force(fx!(0)));
        rig.set_velocity(body, vector(DVec3::X * 60.0)).unwrap();
        let seen = rig.watch(0.5, |rig| happenings(rig)).concat();
        assert_eq!(seen.contains(&"hook_attached") && seen.contains(&"hooked"), attaches, "{rate} Hz");
        assert_eq!(rig.position(body).length() < 1e-4, attaches, "{rate} Hz");
        assert_eq!(rig[hooks].pairs()[0].is_attached(), attaches);
    }
}

#[test]
fn closing_the_last_gap_adds_no_energy() {
    sweep(RATES.into_iter().flat_map(|rate| [(rate, 0.04), (rate, 0.4)]), |(rate, gap), check| {
        let mut rig = Rig::space(rate);
        let [a, b] = [(100.0, gap), (300.0, 0.0)].map(|(mass, x)| rig.add(weight(mass, [x, 0.0, 0.0])));
        rig.loops(wide_loops([point(b, DVec3::Y)]));
        let hooks = rig.hooks(eager([point(a, DVec3::Y)]).attach_distance(fx!(0.5)));
        check.at_most("energy", greatest(rig.watch(1.0, |rig| rig.energy())), 1e-6);
        check.at_most("gap", rig[hooks].pairs()[0].distance().to_f64(), 1e-6);
    });
}

#[test]
fn a_load_that_closes_the_last_gap_on_a_taut_rope_is_left_almost_at_rest() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let rope = rig.lay(line([[2.0, 0.0, 0.0], [0.04, 0.0, 0.0]], 10));
        rig.tie(rope, Place::Start, tautline::Target::World);
        let load = rig.add(weight(300.0, DVec3::ZERO));
        rig.loops(wide_loops([origin(load)]));
        let hooks = rig.hooks(eager([AnchoringPoint::on_rope(rope, Place::End)]));
        rig.run(1.0);
        check.at_most("gap", rig[hooks].pairs()[0].distance().to_f64(), 1e-6);
        // A rope stops braking what it draws in at 0.3 mm, of which it takes an eighth in a substep.
        check.at_most("speed", rig.velocity(load).length(), 0.012);
    });
}

#[test]
fn partners_pass_through_each_other_and_collide_again_once_they_part() {
    let mut rig = Rig::space(60);
    let cube = || cuboid([0.5; 3]);
    let (body, base) =
        (rig.add(weight(10.0, DVec3::X).shape(cube())), rig.add(post(DVec3::ZERO).shape(cube())));
    rig.loops(wide_loops([point(base, DVec3::X * 0.3)]));
    let hooks = rig.hooks(eager([origin(body)]));
    assert!(rig.watch(1.0, |rig| rig.contacts().count()).iter().all(|&count| count == 0));
    assert!(rig.position(body).distance(DVec3::X * 0.3) < 1e-5);
    rig.hook(hooks, false).unwrap();
    rig.run(2.0);
    assert!(rig.position(body).x > 0.99, "it is at {}", rig.position(body));
}

#[test]
fn a_sleeping_load_is_woken_and_drawn_in_however_slowly_and_then_sleeps() {
    let mut rig = Rig::space(60);
    rig.retune(|settings| *settings = Settings::default().gravity(settings.gravity)).unwrap();
    let creep = |def: HookGroupDef| def.hook(false).attract_stiffness(fx!(100)).attract_damping(fx!(5_000));
    let (body, hooks) = drawn(&mut rig, DVec3::X * 0.053, creep);
    rig.run(1.0);
    assert!(rig[body].is_asleep());
    rig.hook(hooks, true).unwrap();
    rig.run(4.5);
    assert!(rig[hooks].state() == HookState::Hooked && rig[body].is_asleep());
}
