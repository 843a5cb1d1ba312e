//! Contacts under tensions that no load explains, and ropes that fall in heaps.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{BodyDef, Place, RopeEnd, Target};

use super::{RADIUS, arc, cylinder, floor, level, peg};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, turn, vector, weight};

#[test]
fn a_light_line_that_a_winch_tightens_stays_outside_its_post() {
    sweep([(0.1, 0.01, 3_000.0), (1.0, 0.08, 80_000.0)], |(mass, post, pull): (f64, f64, f64), check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(cylinder(post), DVec3::ZERO, 0.0));
        let mut points = arc([0.0; 2], post + RADIUS, [135.0, 45.0], 0.0);
        points.insert(0, DVec3::new(-2.0, -2.0, 0.0));
        points.push(DVec3::new(2.0, -2.0, 0.0));
        let rope = rig.link(Target::World, line(points, 20).mass(fixed(mass)), Target::World).rope;
        rig.retune_rope(rope, |props| {
            let winch = props.winch_mut(RopeEnd::Start);
            (winch.speed, winch.max_force) = (fixed(-0.3), Some(fixed(pull)));
        })
        .unwrap();
        let nearest = rig.watch(2.0, |rig| least(rig.samples(rope).iter().map(|at| at.truncate().length())));
        check.at_least("the nearest to the axis", least(nearest), post + RADIUS * 0.7);
        check.near("tension", rig.tension(rope, Place::End), pull, 0.01);
    });
}

#[test]
fn a_bungee_that_a_kinematic_bar_draws_back_stays_on_it_and_obeys_hookes_law() {
    sweep([(500.0, 1.0), (20_000.0, 4.0)], |(stiffness, speed): (f64, f64), check| {
        let mut rig = Rig::space(60);
        let bar = BodyDef::kinematic().shape(cylinder(0.02)).rotation(turn(level())).friction(fixed(0.0));
        let bar = rig.add(bar.position(vector([-0.04, 0.0, 0.0])).velocity(vector([speed, 0.0, 0.0])));
        let cord =
            line([[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]], 15).mass(fixed(0.05)).axial_stiffness(fixed(stiffness));
        let rope = rig.link(Target::World, cord, Target::World).rope;
        rig.run(2.0 / speed);
        let lead = greatest(rig.centre_line(rope).iter().map(|at| at.x)) - rig.position(bar).x;
        check.near("the cord's lead on the bar", lead, 0.02 + RADIUS, 0.2);
        check.near("tension", rig.tension(rope, Place::Start), stiffness * (5.0_f64.sqrt() - 1.0), 0.04);
    });
}

#[test]
fn a_load_with_no_shape_rests_where_its_rope_does() {
    sweep([5.0, 500.0], |mass: f64, check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let load = rig.add(weight(mass, [0.0, 1.0, 0.0]));
        let link =
            rig.link(Target::World, line([[0.0, 2.0, 0.0], [1.5, 1.5, 0.2], [0.0, 1.0, 0.0]], 16), load);
        let pull = greatest(rig.watch(2.0, |rig| rig.force(link.start)));
        check.near("height", rig.position(load).y, RADIUS, 0.05);
        check.at_most("the greatest pull at the top, in weights of the rope", pull / G, 10.0);
    });
}

#[test]
fn a_rope_that_falls_end_first_keeps_its_length_and_takes_up_its_volume() {
    sweep([(2.0, 20, 0.02), (4.0, 50, 0.005)], |(length, segments, lean): (f64, u32, f64), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let rope = rig.lay(line(
            [[0.0, 0.2, 0.0], [lean, 0.2 + length / 2.0, lean], [0.0, 0.2 + length, 0.0]],
            segments,
        ));
        rig.run(3.0);
        let points = rig.points(rope);
        let extent = |axis: usize| {
            greatest(points.iter().map(|at| at[axis])) - least(points.iter().map(|at| at[axis]))
        };
        let room: f64 = (0..3).map(|axis| extent(axis) + 2.0 * RADIUS).product();
        check.at_least("its length over its rest length", 1.0 + rig.stretch(rope), 0.85);
        check.at_least("the volume of its bounds", room, PI * RADIUS * RADIUS * length);
    });
}

#[test]
fn a_slack_rope_that_lies_straight_on_the_floor_does_not_push_what_it_is_tied_to() {
    let mut rig = Rig::earth(60);
    rig.add(floor().friction(fixed(0.0)));
    let puck = rig.add(weight(0.1, [2.05, RADIUS, 0.0]).shape(cuboid([0.05, RADIUS, 0.05])));
    rig.link(Target::World, line([[0.0, RADIUS, 0.0], [2.0, RADIUS, 0.0]], 10).tension(fixed(-0.05)), puck);
    rig.run(1.0);
    assert!(rig.velocity(puck).length() < 1e-4, "{}", rig.velocity(puck));
}

#[test]
fn ropes_that_fall_across_each_other_sleep() {
    sweep([3, 6], |count: u32, check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        rig.add(floor());
        for layer in (0..count).map(f64::from) {
            let (sin, cos) = (0.2 + PI * layer / f64::from(count)).sin_cos();
            let end = |side: f64| [side * cos + 0.02 * layer, 0.05 + 0.07 * layer, side * sin];
            rig.lay(line([end(-1.2), end(1.2)], 18));
        }
        rig.run(8.0);
        check.that(rig.ropes().all(|(_, rope)| rope.is_asleep()), "all sleep");
        check.at_least(
            "the top",
            greatest(rig.ropes().flat_map(|(id, _)| rig.samples(id)).map(|at| at.y)),
            2.5 * RADIUS,
        );
    });
}

#[test]
fn a_band_that_is_drawn_to_four_times_its_length_round_a_rough_peg_obeys_hookes_law() {
    sweep([(100.0, 1.5), (400.0, 2.5)], |(stiffness, speed): (f64, f64), check| {
        let mut rig = Rig::space(60);
        let bar = BodyDef::kinematic().shape(cylinder(0.05)).rotation(turn(level()));
        let bar = rig.add(bar.velocity(vector([speed, 0.0, 0.0])));
        let reach = 0.05 + RADIUS;
        let mut points = arc([0.0; 2], reach, [90.0, -90.0], 0.0);
        points.insert(0, DVec3::new(-0.7, reach, 0.0));
        points.push(DVec3::new(-0.7, -reach, 0.0));
        let band = line(points, 23).mass(fixed(0.04)).axial_stiffness(fixed(stiffness)).friction(fixed(0.7));
        let rope = rig.link(Target::World, band, Target::World).rope;
        rig.run(2.5 / speed);
        let strain = 2.0 * rig.position(bar).x / rig.length(rope);
        check.near("strain", rig.stretch(rope), strain, 0.005);
        check.near("tension", rig.tension(rope, Place::Start), stiffness * strain, 0.1);
    });
}

#[test]
fn a_tight_strap_does_not_press_a_light_crate_into_the_floor() {
    let (mut rig, pull) = (Rig::earth(60), 10_000.0);
    rig.add(floor());
    let load = rig.add(weight(50.0, [0.0, 0.4, 0.0]).shape(cuboid([0.5, 0.4, 0.5])));
    let drawn = [[-0.7, 0.05], [-0.5195, 0.805], [-0.505, 0.82], [0.505, 0.82], [0.5195, 0.805], [0.7, 0.05]];
    let strap = line(drawn.map(|[x, y]| [x, y, 0.0]), 20).axial_stiffness(fixed(20.0 * pull));
    let rope = rig.link(Target::World, strap.tension(fixed(1.0 / 21.0)), Target::World).rope;
    rig.run(1.0);
    assert!(rig.position(load).y > 0.399, "{}", rig.position(load));
    assert!((rig.tension(rope, Place::Start) / pull - 1.0).abs() < 0.05);
}

#[test]
fn a_load_falls_freely_past_its_own_slack() {
    let cases = [
        (100.0, [0.4287362513, 0.0003328209], 24),
        (1_000.0, [0.315093123, -0.0000926583], 16),
        (1_000.0, [0.1986571619, -0.0006137396], 24),
        (10_000.0, [0.3780350681, -0.000033955], 32),
        (10_000.0, [0.5402203212, -0.0229815502], 16),
    ];
    sweep(cases, |(mass, [x, z], segments), check| {
        let mut rig = Rig::earth(60);
        let load = rig.add(weight(mass, [0.0, -1.0, 0.0]));
        rig.link(Target::World, line([[0.0; 3], [x, -3.0, z], [0.0, -1.0, 0.0]], segments), load);
        // The rope comes taut after 0.9 s.
        rig.run(0.85);
        check.near("speed", -rig.velocity(load).y, G * 0.85, 0.05);
    });
}
