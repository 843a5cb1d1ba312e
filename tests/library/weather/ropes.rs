//! Ropes in wind and water.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use tautline::{AreaDef, Fx, Medium, Place, RopeDef, RopeId, Vec3, fx, vec3};

use super::sea;
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, RATES, Rig, fixed, line, turn, vector};

/// A rope of 2 m that hangs from the origin.
fn pennant() -> RopeDef {
    line([[0.0; 3], [0.0, -2.0, 0.0]], 8).static_start(true)
}

fn lean(rig: &Rig, rope: RopeId) -> f64 {
    let end = rig.point(rope, Place::End);
    end.x.atan2(-end.y)
}

fn breeze(speed: f64, half_extents: [f64; 3]) -> AreaDef {
    AreaDef::new(Medium::Wind { velocity: vector([speed, 0.0, 0.0]) }, vector(half_extents))
}

#[test]
fn winds_add_and_lean_a_rope_by_their_drag_over_gravity() {
    // The world's, an area's and its own wind, its air resistance, and the drag that follows.
    let winds = [
        ([5.0, 0.0, 0.0], 2.0, 10.0),
        ([0.0, 5.0, 0.0], 2.0, 10.0),
        ([0.0, 0.0, 5.0], 0.0, 5.0),
        ([1.0, 2.0, 3.0], 0.5, 6.0),
        ([1.0, 2.0, -1.0], 3.0, 6.0),
        ([0.02, 0.0, 0.0], 300.0, 6.0),
    ];
    sweep(winds, |([world, area, own], resistance, drag), check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.wind = vector([world, 0.0, 0.0])).unwrap();
        rig.create_area(breeze(area, [9.0; 3])).unwrap();
        let wanted = f64::atan(drag / G);
        // Thick air takes minutes to lean a rope, so that one starts where it must stay.
        let start = crate::rig::leaning(2.0, if resistance > 10.0 { wanted.to_degrees() } else { 0.0 });
        let def = line([DVec3::ZERO, start], 8).static_start(true);
        let rope = rig.lay(def.wind(vector([own, 0.0, 0.0])).air_resistance(fixed(resistance)));
        rig.run(15.0);
        check.near("lean", lean(&rig, rope), wanted, 0.002);
        if resistance < 10.0 {
            check.near("pull", rig.tension(rope, Place::Start), G.hypot(drag), 0.002);
        }
    });
}

#[test]
fn wind_passes_a_rope_without_air_resistance_or_outside_its_area() {
    let mut rig = Rig::earth(60);
    // Turned, this slab misses the rope, although its bounds do not.
    let slab = breeze(9.0, [9.0, 0.5, 9.0]).position(vec3!(3, 0, 0));
    let slab = rig.create_area(slab.rotation(turn(DQuat::from_rotation_z(-PI / 4.0)))).unwrap();
    let sheltered = rig.lay(pennant().air_resistance(Fx::ONE));
    rig.run(1.0);
    assert_eq!(lean(&rig, sheltered), 0.0);
    rig.retune_area(slab, |props| props.position = Vec3::ZERO).unwrap();
    rig.run(1.0);
    assert!(lean(&rig, sheltered) > 0.02);

    rig.remove_rope(sheltered).unwrap();
    rig.retune(|settings| settings.wind = vec3!(9, 0, 0)).unwrap();
    let slick = rig.lay(pennant());
    rig.run(1.0);
    assert_eq!(lean(&rig, slick), 0.0);
}

#[test]
fn a_free_rope_nears_its_terminal_velocity_without_overshoot_at_any_rate() {
    let cases = [10, 60, 240].into_iter().flat_map(|rate| [2.0, 100.0, 1000.0].map(|drag| (rate, drag)));
    sweep(cases, |(rate, drag), check| {
        let mut rig = Rig::earth(rate);
        rig.retune(|settings| (settings.wind, settings.substeps) = (vec3!(0, 0, 7), Some(1))).unwrap();
        let rope = rig.lay(line([[0.0; 3], [2.0, 0.0, 0.0]], 4).air_resistance(fixed(drag)));
        let seen = rig.watch(6.0, |rig| DVec3::from(rig[rope].velocities()[2]));
        check.close("velocity", seen[seen.len() - 1], [0.0, -G / drag, 7.0], 1e-4);
        check.at_most("top speed", greatest(seen.iter().map(|velocity| velocity.z)), 7.0 + 1e-6);
    });
}

#[test]
fn drag_takes_up_the_wind_at_its_rate() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let rope = rig.lay(line([[0.0; 3], [2.0, 0.0, 0.0]], 4).wind(vec3!(0, 0, 4)).air_resistance(fx!(2)));
        rig.run(0.5);
        check.near("speed", rig[rope].velocities()[2].z.to_f64(), 4.0 * (1.0 - f64::exp(-1.0)), 0.005);
    });
}

#[test]
fn gusts_are_drawn_four_times_a_second_evenly_and_for_each_rope() {
    sweep([20, 50], |rate, check| {
        // At this drag a rope is at the wind's speed after one substep.
        let mut rig = Rig::space(rate);
        let def = line([[0.0; 3], [1.0, 0.0, 0.0]], 1).wind(vec3!(0, 0, 2)).air_resistance(fx!(1000));
        let def = def.wind_variation(fx!(0.5));
        let far = def.clone().wind(vec3!(0, 0, -2));
        let ropes = [rig.lay(def), rig.lay(far)];
        let speed =
            |rig: &Rig, rope: RopeId| (rig[rope].velocities()[0].z.to_f64().abs() * 1e6).round() / 1e6;
        let mut gusts = rig.watch(50.0, |rig| ropes.map(|rope| speed(rig, rope)));
        gusts.dedup();
        check.near("gusts", gusts.len() as f64, 200.0, 0.0);
        check.that(gusts.iter().all(|[a, b]| a != b), "two ropes differ");
        let speeds = || gusts.iter().flatten().copied();
        check.near("mean", mean(speeds()), 2.0, 0.04);
        check.that((1.0..1.05).contains(&least(speeds())), "the least is just above half");
        check.that((2.95..3.0).contains(&greatest(speeds())), "the greatest is just below 1.5 times");
    });
}

#[test]
fn a_rope_sleeps_in_a_steady_wind_and_wakes_when_that_changes() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let rope = rig.lay(pennant().air_resistance(fx!(4)));
    let slick = rig.lay(line([[0.0, 0.0, 1.0], [0.0, -2.0, 1.0]], 8).static_start(true));
    let settles_at = |rig: &mut Rig, drag: f64| {
        assert!(!rig[rope].is_asleep());
        rig.run(8.0);
        assert!(rig[rope].is_asleep() && (lean(rig, rope) - f64::atan(drag / G)).abs() < 0.002);
    };
    settles_at(&mut rig, 0.0);
    rig.create_area(breeze(5.0, [1.0; 3]).position(vec3!(50, 0, 0))).unwrap();
    assert!(rig[rope].is_asleep(), "a far area woke it");
    let area = rig.create_area(breeze(1.0, [5.0; 3])).unwrap();
    assert!(rig[slick].is_asleep(), "wind woke a rope that cannot feel it");
    settles_at(&mut rig, 4.0);
    rig.retune_area(area, |props| props.position.x = fx!(-50)).unwrap();
    settles_at(&mut rig, 0.0);
    rig.retune_area(area, |props| props.position.x = Fx::ZERO).unwrap();
    settles_at(&mut rig, 4.0);
    rig.remove_area(area).unwrap();
    settles_at(&mut rig, 0.0);

    rig.retune_rope(rope, |props| (props.wind, props.wind_variation) = (vec3!(1e-4, 0, 0), fx!(0.1)))
        .unwrap();
    assert!(!rig.watch(2.0, |rig| rig[rope].is_asleep()).contains(&true), "it slept in gusts");
}

/// A level rope of 2 m and 2 cm radius, of a density against the water's.
fn hawser(density: f64, height: f64) -> RopeDef {
    line([[0.0, height, 0.0], [2.0, height, 0.0]], 4).mass(fixed(density * 1000.0 * PI * 0.02 * 0.02 * 2.0))
}

#[test]
fn under_water_a_rope_sinks_or_rises_at_its_terminal_velocity_in_the_flow() {
    sweep([(7.8, 5.0), (1.0, 5.0), (0.5, 5.0), (2.0, 1000.0)], |(density, resistance), check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.wind = vec3!(20, 0, 0)).unwrap();
        rig.create_area(sea([0.0, 0.0, 1.5], 2.0)).unwrap();
        let rope = rig.lay(hawser(density, -20.0).water_resistance(fixed(resistance)).air_resistance(fx!(3)));
        rig.run(3.0);
        let wanted = [0.0, -G * (1.0 - 1.0 / density) / resistance, 1.5];
        check.close("velocity", rig[rope].velocities()[2].into(), wanted, 1e-4);
    });
}

#[test]
fn a_light_rope_comes_to_rest_on_the_surface() {
    // Half as dense floats half under, and a strand of foam must not be thrown about.
    sweep(
        [(0.5, 0.0, 1e-4), (0.2, 0.0098, 0.002), (0.001, 0.02, 0.006)],
        |(density, height, margin), check| {
            let mut rig = Rig::earth(60);
            rig.retune(|settings| settings.sleep = true).unwrap();
            rig.create_area(sea([0.0; 3], 2.0)).unwrap();
            let rope = rig.lay(hawser(density, 0.1));
            rig.run(10.0);
            check.close("middle", rig.point(rope, Place::Particle(2)), [1.0, height, 0.0], margin);
            check.that(rig[rope].is_asleep(), "it sleeps");
        },
    );
}

#[test]
fn the_lightest_thread_floats_and_falls_when_the_water_goes() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let lake = rig.create_area(sea([0.0; 3], 2.0)).unwrap();
    let thread = rig.lay(line([[0.0; 3], [9.0, 0.0, 0.0]], 4).radius(fx!(0.002)).mass(fx!(0.001)));
    rig.run(10.0);
    assert!(rig[thread].is_asleep() && (0.0..0.025).contains(&rig.point(thread, Place::End).y));
    rig.remove_area(lake).unwrap();
    rig.run(1.0);
    assert!(rig.point(thread, Place::End).y < -4.0);
}
