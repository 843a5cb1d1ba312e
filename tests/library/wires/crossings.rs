use glam::DVec3;
use tautline::{Fx, Place, RopeDef, Target};

use super::{RADIUS, floor};
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, vector, weight};

#[test]
fn a_sling_hangs_in_another_rope_like_a_link() {
    sweep([(2.0, 60), (10.0, 20), (100.0, 60), (10_000.0, 144)], |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let load = rig.add(weight(mass, [0.0, -2.0, 0.0]).linear_damping(fixed(2.0)));
        let upper = line([[-1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]], 13).mass(fixed(0.1));
        let upper = rig.link(Target::World, upper, Target::World);
        rig.link(
            load,
            line([[0.0, -2.0, -0.5], [0.0, -0.9, 0.0], [0.0, -2.0, 0.5]], 11).mass(fixed(0.1)),
            load,
        );
        rig.run(1.8);
        let forces = rig.watch(0.2, |rig| rig.force(upper.start));
        // The ropes' thickness blunts the V, which makes its legs steeper by up to a diameter in a metre.
        check.near("force", rig.force(upper.start), (mass + 0.2) * G / 2.0_f64.sqrt(), 0.03);
        check.at_most("its chatter", greatest(forces.clone()) / least(forces) - 1.0, 0.1);
        let place = rig.position(load);
        check.close("the load", place.with_x(0.0), [0.0, -2.1 + 2.0 * RADIUS, 0.0], 0.015);
        // Friction holds the sling wherever in the blunt tip it has landed.
        check.at_most("its distance from the tip", place.x.abs(), 2.0 * RADIUS);
        check.at_most("stretch", rig.worst_stretch(), 0.001);
    });
}

#[test]
fn a_narrow_sling_stays_on_its_line_while_its_load_bounces() {
    sweep([(5.0, 9), (90.0, 9), (300.0, 8), (300.0, 11)], |(mass, segments), check| {
        let mut rig = Rig::earth(60);
        let path = [[-2.0, 0.0, 0.0], [0.0, -0.2, 0.0], [2.0, 0.0, 0.0]];
        let main = rig.link(Target::World, line(path, 19), Target::World);
        let load = rig.add(weight(mass, [0.0, -1.2, 0.0]));
        let drawn = [[0.0, -1.2, -0.2], [0.0, -0.15, -0.06], [0.0, -0.15, 0.06], [0.0, -1.2, 0.2]];
        rig.link(load, line(drawn, segments), load);
        for _ in 0..4 {
            rig.run(0.5);
            rig.apply_impulse(load, vector([0.0, 0.5 * mass, 0.0])).unwrap();
        }
        rig.run(1.0);
        let lift = |rig: &mut Rig| rig[main.start].force_vector().y.to_f64().abs();
        check.near("what one end bears", mean(rig.watch(0.5, lift)), (mass + 2.0) * G / 2.0, 0.03);
    });
}

#[test]
fn linked_ropes_stay_linked_however_they_are_shaken() {
    sweep(0..24_u32, |case, check| {
        let (mut rig, mass) = (Rig::earth([30, 60][case as usize % 2]), 10.0 * 1.2_f64.powi(case as i32));
        let thin = |rope: RopeDef| rope.radius(fixed(0.01));
        let load = rig.add(weight(mass, [0.0, -2.4, 0.0]).shape(cuboid([0.1, 0.1, 0.35])));
        let upper = line([[-0.6, 0.0, 0.0], [0.0, -1.2, 0.0], [0.6, 0.0, 0.0]], 7 + case);
        rig.link(Target::World, thin(upper), Target::World);
        let sling = line([[0.0, -2.29, -0.3], [0.0, -0.95, 0.0], [0.0, -2.29, 0.3]], 30 - case);
        rig.link(load, thin(sling), load);
        for kick in 0..3 {
            rig.run(1.0);
            let (sin, cos) = f64::from(3 * case + kick).sin_cos();
            rig.apply_impulse(load, vector(DVec3::new(5.0 * cos, 1.5, 5.0 * sin) * mass)).unwrap();
        }
        rig.run(1.5);
        check.at_least("the load's height", rig.position(load).y, -2.8);
    });
}

#[test]
fn a_smooth_sling_runs_along_a_rope_to_its_lowest_point() {
    sweep([200.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let load =
            rig.add(weight(mass, [-1.0, -2.0, 0.0]).linear_damping(fixed(3.0)).lock_rotation([true; 3]));
        let upper = line([[-2.0, 0.0, 0.0], [-1.0, -1.0, 0.0], [2.0, 0.0, 0.0]], 20).friction(Fx::ZERO);
        let upper = rig.link(Target::World, upper, Target::World);
        rig.link(load, line([[-1.0, -2.0, -0.3], [-1.0, -0.94, 0.0], [-1.0, -2.0, 0.3]], 10), load);
        rig.run(8.0);
        let sag = (rig.length(upper.rope).powi(2) / 4.0 - 4.0).sqrt();
        check.close("the load", rig.position(load), [0.0, -sag - 1.06 + 2.0 * RADIUS, 0.0], 0.04);
    });
}

#[test]
fn a_fast_rope_does_not_pass_a_taut_one_unless_a_mask_lets_it() {
    sweep([(5.0, 1), (100.0, 1), (5.0, 2)], |(speed, mask), check| {
        let mut rig = Rig::space(60);
        let taut = rig.link(Target::World, line([[0.0, 0.13, -2.0], [0.0, 0.13, 2.1]], 5), Target::World);
        let rope = line([[-1.0, -2.0, 0.0], [-1.0, 2.0, 0.0]], 8).velocity(vector([speed, 0.0, 0.0]));
        let rope = rig.lay(rope.mask(mask));
        rig.run(2.5 / speed);
        let hindmost = least(rig.samples(rope).iter().map(|point| point.x));
        let foremost = greatest(rig.samples(taut.rope).iter().map(|point| point.x));
        check.that((hindmost < foremost) == (mask == 1), &format!("its hindmost point is at {hindmost}"));
    });
}

#[test]
fn a_rope_rests_on_itself_unless_it_is_told_not_to() {
    sweep([true, false], |collide_self, check| {
        let mut rig = Rig::earth(60);
        let path = [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.3, 1.0], [0.0, 0.3, -1.0]];
        let rope = rig.lay(line(path, 27).collide_self(collide_self).damping(fixed(3.0)));
        let taut = (2.0 / rig.length(rope) * 27.0).floor() as u32;
        for place in [Place::Start, Place::Particle(taut), Place::Point(2)] {
            rig.tie(rope, place, Target::World);
        }
        rig.run(1.5);
        let tail = rig.point(rope, Place::End);
        let hangs_at = DVec3::new(tail.x, 0.0, tail.z).distance(DVec3::Z);
        check.that(
            (hangs_at > 0.7) == collide_self,
            &format!("its tail is {hangs_at} m from below its last tie"),
        );
    });
}

#[test]
fn a_load_that_runs_into_its_own_rope_keeps_their_momentum() {
    sweep([(0.3, 3.0), (0.1, 5.0)], |(mass, speed), check| {
        let mut rig = Rig::space(60);
        let load = rig.add(weight(mass, [0.1, 0.1, 0.0]).velocity(vector([0.0, -speed, 0.0])));
        let path = [[-1.0, 0.0, 0.0], [1.5, 0.0, 0.0], [1.5, 1.5, 0.0], [0.1, 1.0, 0.0], [0.1, 0.1, 0.0]];
        let rope = rig.lay(line(path, 14).mass(fixed(0.3)).tension(fixed(-0.5)));
        rig.tie(rope, Place::End, load);
        rig.run(4.0 / 60.0);
        let dent = least(rig.centre_line(rope).iter().rev().skip(1).map(|point| point.y));
        check.at_most("the struck part", dent, -0.01);
        check.close("momentum", rig.momentum(), [0.0, -mass * speed, 0.0], 0.02 * mass * speed);
    });
}

#[test]
fn a_heap_of_ropes_lies_in_layers() {
    let mut rig = Rig::earth(60);
    rig.add(floor());
    let row =
        |index: u8, height: f64| [-1.0, 1.0].map(|x| DVec3::new(x, height, 0.15 * f64::from(index) - 0.8));
    // More of them than one rope has exact contacts for.
    let under: Vec<_> = (0..12).map(|index| rig.lay(line(row(index, RADIUS), 4))).collect();
    let over = rig.lay(line([[0.1, 0.1, -1.0], [0.1, 0.1, 1.05]], 14));
    rig.run(2.0);
    for rope in under {
        let below = rig.point(rope, Place::At(fixed(1.1)));
        let nearest = |a: &DVec3, b: &DVec3| a.distance(below).total_cmp(&b.distance(below));
        let above = rig.samples(over).into_iter().min_by(nearest).unwrap();
        assert!(below.y > 0.9 * RADIUS && above.y > below.y + RADIUS, "{above} lies on {below}");
    }
    assert!(rig.rope_contacts().filter(|contact| matches!(contact.other, Target::RopeAt(..))).count() > 8);
}
