//! Attachments: where they hold, how they give, and when they break.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use tautline::{AttachmentDef, AttachmentKind, BodyDef, EventKind, Place, Target, fx, vec3};

use super::theory::{pendulum_period, period};
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, RATES, Rig, fixed, leaning, line, turn, vector, weight, wide};

const KINDS: [AttachmentKind; 2] = [AttachmentKind::Static, AttachmentKind::Dynamic];

fn kinds_and_rates() -> impl Iterator<Item = (AttachmentKind, u32)> {
    KINDS.into_iter().flat_map(|kind| RATES.map(|rate| (kind, rate)))
}

#[test]
fn a_static_attachment_follows_a_body_that_feels_nothing() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let hand = rig.add(BodyDef::dynamic().velocity(vec3!(1, 0, 0)).angular_velocity(vec3!(0, 0, 1)));
        let rope = rig.lay(line([[-0.3, 0.0, 0.0], [-3.3, 0.0, 0.0]], 12).mass(fx!(50)));
        rig.attach(AttachmentDef::new(rope, Place::Start).target(hand).kind(AttachmentKind::Static));
        let gaps = rig.watch(1.0, |rig| {
            rig.point(rope, Place::Start).distance(rig.position(hand) + rig.rotation(hand) * DVec3::X * -0.3)
        });
        check.at_most("gap", greatest(gaps), 1e-7);
        check.close("velocity", rig.velocity(hand), DVec3::X, 1e-6);
        check.close("spin", rig.spin(hand), DVec3::Z, 1e-6);
        check.close(
            "particle",
            rig.point(rope, Place::Start),
            [1.0 - 0.3 * 1_f64.cos(), -0.3 * 1_f64.sin(), 0.0],
            1e-3,
        );
        check.at_most("stretch", rig.stretch(rope), 0.01);
    });
}

#[test]
fn a_dynamic_attachment_pulls_and_turns_its_body() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let hand = rig.add(weight(10.0, DVec3::ZERO));
        let rope =
            rig.lay(line([[0.0, 0.5, 0.0], [3.0, 0.5, 0.0]], 12).mass(fx!(5)).velocity(vec3!(1, 0, 0)));
        rig.tie(rope, Place::Start, hand);
        let (momentum, angular_momentum) = (rig.momentum(), rig.angular_momentum());
        rig.run(0.05);
        // The impulse J brings the rope, at 1 − J/5, to the speed of the lug, J/10 + J·0.5²/1.
        let impulse = 1.0 / (0.2 + 0.1 + 0.25);
        check.near("speed", rig.velocity(hand).x, impulse / 10.0, 0.03);
        check.near("spin", -rig.spin(hand).z, impulse * 0.5, 0.03);
        rig.run(2.0);
        check.close("momentum", rig.momentum(), momentum, 0.002 * momentum.length());
        check.close(
            "angular momentum",
            rig.angular_momentum(),
            angular_momentum,
            0.02 * angular_momentum.length(),
        );
    });
}

#[test]
fn a_group_attaches_where_it_is_and_rides_with_its_target() {
    sweep(kinds_and_rates(), |(kind, rate), check| {
        let (mut rig, center) = (Rig::space(rate), DVec3::new(1.0, 2.0, 3.0));
        let hand = BodyDef::kinematic().position(vector(center)).rotation(turn(DQuat::from_rotation_x(1.0)));
        let hand = rig.add(hand);
        let rope = rig.lay(line([[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0]], 16));
        let places = [Place::Start, Place::Particle(3), Place::Point(1), Place::At(fx!(3.01))];
        let grip = rig.attach(AttachmentDef::group(rope, places).target(hand).kind(kind));
        check.that(
            rig[grip].places().eq([0.0, 0.75, 2.0, 3.0].map(|at| Place::At(fixed(at)))),
            "it lists its places",
        );
        let before = rig.points(rope);
        rig.run(0.5);
        let moves = rig.points(rope).into_iter().zip(&before).map(|(now, &before)| now.distance(before));
        check.at_most("jump", greatest(moves), 1e-5);
        rig.set_velocity(hand, vec3!(0, 0, 1)).unwrap();
        rig.set_angular_velocity(hand, vec3!(0, 0.5, 0)).unwrap();
        rig.run(2.0);
        for index in [0, 3, 8, 12] {
            let wanted = center + DVec3::Z * 2.0 + DQuat::from_rotation_y(1.0) * (before[index] - center);
            check.close("a held particle", rig.points(rope)[index], wanted, 1e-3);
        }
    });
}

#[test]
fn a_particle_that_is_moved_first_attaches_at_its_new_position() {
    sweep(kinds_and_rates(), |(kind, rate), check| {
        let (mut rig, hook) = (Rig::earth(rate), DVec3::new(1.0, 2.0, 0.0));
        let rope = rig.lay(line([[0.0; 3], [0.0, -3.0, 0.0]], 12).damping(fx!(3)));
        rig.set_particle_position(rope, Place::Start, vector(hook)).unwrap();
        rig.attach(AttachmentDef::new(rope, Place::Start).kind(kind));
        let heights = rig.watch(8.0, |rig| rig.point(rope, Place::End).y);
        check.at_most("highest point of the free end", greatest(heights), hook.y - 2.5);
        check.close("held end", rig.point(rope, Place::Start), hook, 1e-6);
        check.close("free end", rig.point(rope, Place::End), hook - DVec3::Y * 3.0, 0.03);
        rig.set_particle_position(rope, Place::Start, vec3!(1.2, 2, 0)).unwrap();
        rig.run(1.0);
        check.close("held end, after it was moved away", rig.point(rope, Place::Start), hook, 1e-4);
    });
}

#[test]
fn two_held_particles_fix_a_direction_where_one_does_not() {
    sweep(kinds_and_rates(), |(kind, rate), check| {
        for (held, second) in [(1, DVec3::NEG_Y), (2, DVec3::X)] {
            let mut rig = Rig::earth(rate);
            let rope = rig.lay(line([[0.0; 3], [2.0, 0.0, 0.0]], 10).damping(fx!(3)));
            let wall = rig.attach(AttachmentDef::group(rope, (0..held).map(Place::Particle)).kind(kind));
            rig.run(6.0);
            check.close("direction", rig.points(rope)[1] / 0.2, second, 0.01);
            check.close("net force", rig[wall].force_vector().into(), DVec3::Y * G, 0.02 * G);
        }
    });
}

#[test]
fn a_rope_that_is_held_off_centre_swings_with_its_body() {
    sweep([(100.0, 20), (10_000.0, 60)], |(mass, rate), check| {
        // A lug 0.5 m above the centre of a small ball makes the pendulum that much longer.
        let mut rig = Rig::earth(rate);
        let load =
            rig.add(weight(mass, leaning(5.5, 20.0)).shape(tautline::Shape::Sphere { radius: fx!(0.2) }));
        rig.link(Target::World, line([DVec3::ZERO, leaning(5.0, 20.0)], 20), load);
        let path = rig.watch(15.0, |rig| rig.position(load));
        check.near(
            "period",
            period(path.iter().map(|at| at.x), rig.rate()),
            pendulum_period(5.5, 20.0),
            0.01,
        );
        check.near("reach", greatest(path.iter().map(|at| at.length())), 5.5, 0.005);
    });
}

#[test]
fn compliance_gives_in_proportion_to_the_force_at_any_tick_rate() {
    let springs = [(100.0, 1e-4), (10_000.0, 1e-6), (2.0, 1e-2), (1e7, 1e-9)];
    let cases = springs
        .into_iter()
        .flat_map(|spring| [(20, true), (60, false), (240, true)].map(|way| (spring, way)));
    sweep(cases, |((mass, compliance), (rate, at_top)), check| {
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(mass, [0.0, -3.0, 0.0], 20);
        let (spring, carried) = if at_top { (link.start, mass + 1.0) } else { (link.end, mass) };
        rig.retune_body(load, |props| props.linear_damping = fx!(6)).unwrap();
        rig.retune_attachment(spring, |props| props.compliance = wide(compliance)).unwrap();
        rig.run(5.0);
        check.near("give", -rig.position(load).y - 3.0, compliance * carried * G, 0.03);
        check.near("force", rig.force(spring), carried * G, 0.02);
    });
}

#[test]
fn a_load_bounces_on_a_compliant_attachment_as_on_a_spring() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(999.0, [0.0, -3.0, 0.0], 10);
        rig.retune_attachment(link.start, |props| props.compliance = wide(5e-5)).unwrap();
        let heights = rig.watch(6.0, |rig| rig.position(load).y + 3.0 + 0.05 * G);
        check.at_most("greatest swing", greatest(heights.iter().map(|height| height.abs())), 1.01 * 0.05 * G);
        check.near("period", period(heights, rig.rate()), TAU * 0.05_f64.sqrt(), 0.01);
    });
}

#[test]
fn an_undamped_compliant_attachment_keeps_its_bounce() {
    sweep(RATES, |rate, check| {
        let (mut rig, pace) = (Rig::earth(rate), 3.0 * TAU);
        let (load, link) = rig.hang(499.0, [0.0, -2.0, 0.0], 10);
        rig.retune_attachment(link.start, |props| props.compliance = wide(1.0 / (500.0 * pace * pace)))
            .unwrap();
        rig.run(10.0 / 3.0);
        let sag = G / (pace * pace);
        let bounce = (rig.position(load).y + 2.0 + sag).hypot(rig.velocity(load).y / pace);
        check.near("share kept after ten cycles at 3 Hz", bounce / sag, 0.8, 0.26);
    });
}

#[test]
fn each_particle_of_a_group_has_the_compliance() {
    sweep([(1, 60), (4, 20), (10, 240)], |(segments, rate), check| {
        let mut rig = Rig::earth(rate);
        let rope = rig.lay(line([[0.0; 3], [2.0, 0.0, 0.0]], segments).mass(fx!(20)).damping(fx!(6)));
        rig.attach(AttachmentDef::group(rope, (0..=segments).map(Place::Particle)).compliance(wide(1e-3)));
        rig.run(4.0);
        let give = -mean(rig.points(rope).iter().map(|point| point.y));
        check.near("mean give", give, 1e-3 * 20.0 * G / f64::from(segments + 1), 0.03);
    });
}

#[test]
fn an_attachment_breaks_only_above_its_break_force() {
    let cases = [(100.0, 60, true), (10_000.0, 20, true), (10_000.0, 240, false), (0.5, 60, false)];
    sweep(cases, |(mass, rate, at_top), check| {
        for (share, breaks) in [(1.2, false), (0.8, true)] {
            let mut rig = Rig::earth(rate);
            let (load, link) = rig.hang(mass, [0.0, -3.0, 0.0], 20);
            let (weak, carried) = if at_top { (link.start, mass + 1.0) } else { (link.end, mass) };
            rig.retune_attachment(weak, |props| props.break_force = Some(fixed(share * carried * G)))
                .unwrap();
            let events = rig
                .watch(1.0, |rig| rig.events().iter().map(|event| event.kind).collect::<Vec<_>>())
                .concat();
            let wanted = vec![EventKind::AttachmentBroke(weak); usize::from(breaks)];
            check.that(events == wanted, &format!("events at {share} of the weight are {events:?}"));
            check.that(rig[weak].is_broken() == breaks, "it says whether it broke");
            if breaks {
                check.near("speed after a second", -rig.velocity(load).y, G, 0.1);
                check.at_most("force once broken", rig.force(weak), 0.0);
                rig.retune_attachment(weak, |props| props.break_force = None).unwrap();
                rig.step();
                check.that(rig[weak].is_broken(), "retuning does not mend it");
            }
        }
    });
}

#[test]
fn a_swing_breaks_its_attachment_at_the_angle_where_the_force_is_reached() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(1_000.0, leaning(10.0, 60.0), 20);
        rig.retune_attachment(link.end, |props| props.break_force = Some(fixed(1_500.0 * G))).unwrap();
        let samples = rig.watch(2.0, |rig| (rig[link.end].is_broken(), -rig.position(load).y / 10.0));
        let cosine = samples.iter().find(|sample| sample.0).map_or(f64::NAN, |sample| sample.1);
        check.near("cosine of the angle", cosine, (1.5 + 1.0) / 3.0, 0.05);
    });
}

#[test]
fn a_static_tie_follows_a_rope_that_feels_nothing() {
    sweep(RATES, |rate, check| {
        let mut rigs = [Rig::earth(rate), Rig::earth(rate)];
        // The tail must not decide the pace either, or the two would differ by the step's error.
        for rig in &mut rigs {
            rig.retune(|settings| settings.substeps = Some(240_u32.div_ceil(rate))).unwrap();
        }
        let [(load, link), _] = rigs.each_mut().map(|rig| rig.hang(5.0, leaning(4.0, 40.0), 16));
        let [rig, alone] = &mut rigs;
        let (knot, gap) = (leaning(2.0, 40.0), DVec3::Z * 0.1);
        let tail = rig.lay(line([knot + gap, knot + gap - DVec3::Y], 8).mass(fx!(500)).ignore_attached(true));
        rig.attach(AttachmentDef::new(tail, Place::Start).target(link.rope).kind(AttachmentKind::Static));
        let gaps =
            rig.watch(3.0, |rig| rig.point(tail, Place::Start).distance(rig.points(link.rope)[8] + gap));
        alone.run(3.0);
        check.at_most("gap", greatest(gaps), 1e-6);
        check.close("the load", rig.position(load), alone.position(load), 1e-6);
        check.at_most("stretch of the tail", rig.stretch(tail), 0.01);
    });
}

#[test]
fn a_rope_tied_to_itself_makes_a_loop_that_carries_a_load() {
    sweep([(100.0, 20), (10_000.0, 60)], |(mass, rate), check| {
        let mut rig = Rig::earth(rate);
        let drawn = [[0.0, 0.0, 0.0], [0.6, -0.8, 0.0], [0.0, -1.6, 0.0], [-0.6, -0.8, 0.0], [0.0, 0.0, 0.0]];
        // Friction between the two strands could hold any small difference in their shares.
        let rope = rig.lay(line(drawn, 24).damping(fx!(3)).friction(fx!(0)));
        let load = rig.add(weight(mass, drawn[2]).linear_damping(fx!(3)));
        let top = rig.tie(rope, Place::Start, Target::World);
        let splice = rig.tie(rope, Place::End, (rope, Place::Start));
        rig.tie(rope, Place::Point(2), load);
        rig.run(5.0);
        check.near("depth", -rig.position(load).y, 2.0, 0.005);
        check.near("force at the top", rig.force(top), (mass + 1.0) * G, 0.02);
        check.near("force in the splice", rig.force(splice), (mass + 1.0) * G / 2.0, 0.03);
    });
}

#[test]
fn removing_an_attachment_or_a_rope_drops_the_load() {
    sweep([(true, 20), (false, 60), (true, 240)], |(whole_rope, rate), check| {
        let mut rig = Rig::earth(rate);
        let (load, link) = rig.hang(10_000.0, [0.0, -5.0, 0.0], 20);
        rig.run(0.5);
        if whole_rope { rig.remove_rope(link.rope) } else { rig.remove_attachment(link.end) }.unwrap();
        rig.run(1.0);
        check.near("speed", -rig.velocity(load).y, G, 0.005);
        if !whole_rope {
            check.close("the freed end", rig.point(link.rope, Place::End), [0.0, -5.0, 0.0], 0.05);
        }
    });
}

#[test]
fn an_impulse_on_a_particle_goes_to_the_whole_rope() {
    sweep([(Place::Start, 20), (Place::Particle(4), 60), (Place::End, 240)], |(place, rate), check| {
        let mut rig = Rig::space(rate);
        let rope = rig.lay(line([[0.0; 3], [3.0, 0.0, 0.0]], 12).mass(fx!(2)));
        rig.apply_particle_impulse(rope, place, vec3!(0.1, 0.2, 0)).unwrap();
        let energy = rig.energy();
        check.at_most("energy", greatest(rig.watch(2.0, |rig| rig.energy())), 1.005 * energy);
        check.close("momentum", rig.momentum(), [0.1, 0.2, 0.0], 1e-4);
    });
}
