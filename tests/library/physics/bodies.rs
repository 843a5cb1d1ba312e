//! Single bodies: gravity, pushes, damping, locks and kinematic motion.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use tautline::{ActorDef, AttachmentDef, BodyDef, BodyKind, Pose, Shape, Target, Vec3, fx, vec3};

use super::theory::period;
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, line, turn, vector, weight, wide};

const PLANK: [f64; 3] = [1.0, 0.2, 0.5];
/// The least and greatest masses, and two between, each at another tick rate.
const MASSES: [(f64, u32); 4] = [(0.001, 60), (3.0, 20), (10_000.0, 144), (1e7, 240)];

fn tilt() -> DQuat {
    DQuat::from_scaled_axis(DVec3::new(0.4, -0.7, 0.9))
}

#[test]
fn a_thrown_body_follows_a_parabola_scaled_by_its_gravity() {
    let throws = MASSES.into_iter().flat_map(|case| [1.0, 0.0, -0.5, 3.0].map(|scale| (case, scale)));
    sweep(throws, |((mass, rate), scale), check| {
        let (mut rig, throw, pull) =
            (Rig::earth(rate), DVec3::new(500.0, 7.0, -3.0), DVec3::NEG_Y * G * scale);
        let body = rig.add(weight(mass, DVec3::ZERO).velocity(vector(throw)).gravity_scale(fixed(scale)));
        rig.run(2.0);
        check.close("velocity", rig.velocity(body), throw + pull * 2.0, 1e-5);
        check.close("position", rig.position(body), throw * 2.0 + pull * 2.0, 1e-5 + 0.005 * pull.length());
    });
}

/// The moments for each kilogram of a solid of revolution about y, summed over thin discs.
fn moments_of_discs(half_length: f64, radius_squared: impl Fn(f64) -> f64) -> DVec3 {
    let heights = (0..20_000).map(|index| half_length * (f64::from(index) + 0.5) / 20_000.0);
    let (mass, moments) = heights.fold((0.0, DVec3::ZERO), |(mass, moments), y| {
        let square = radius_squared(y);
        let across = square / 4.0 + y * y;
        (mass + square, moments + square * DVec3::new(across, square / 2.0, across))
    });
    moments / mass
}

#[test]
fn each_shape_has_the_inertia_of_its_solid() {
    let capsule = |radius: f64, half: f64| {
        let moments = moments_of_discs(half + radius, |y| radius * radius - (y - half).max(0.0).powi(2));
        (Some(Shape::Capsule { radius: fixed(radius), half_height: fixed(half) }), moments)
    };
    let shapes = [
        (None, DVec3::splat(0.1)),
        (Some(Shape::Sphere { radius: fx!(2) }), DVec3::splat(1.6)),
        (Some(Shape::Sphere { radius: fx!(0.005) }), DVec3::splat(1e-5)),
        (Some(cuboid([1.0, 2.0, 3.0])), DVec3::new(13.0, 10.0, 5.0) / 3.0),
        (Some(cuboid([200.0, 10.0, 30.0])), DVec3::new(1_000.0, 40_900.0, 40_100.0) / 3.0),
        (Some(Shape::Cylinder { radius: fx!(0.3), half_height: fx!(2) }), moments_of_discs(2.0, |_| 0.09)),
        capsule(0.3, 1.0),
        capsule(1.0, 0.1),
        capsule(0.5, 0.0),
    ];
    let cases = shapes.iter().flat_map(|shape| [0.001, 40.0, 1e7].map(|mass| (shape, mass)));
    sweep(cases, |((shape, each_kilogram), mass), check| {
        let mut rig = Rig::space(60);
        let body = rig.add(weight(mass, DVec3::ZERO));
        rig.retune_body(body, |props| props.shape.clone_from(shape)).unwrap();
        let twist = vector(DVec3::splat((each_kilogram.min_element() * mass).clamp(1e-6, 1e9)));
        rig.apply_angular_impulse(body, twist).unwrap();
        for axis in 0..3 {
            let moment = each_kilogram[axis] * mass;
            check.near("moment", rig.inertia(body).col(axis)[axis], moment, 1e-5);
            check.near("spin from a twist", rig.spin(body)[axis], twist.x.to_f64() / moment, 1e-4);
        }
    });
}

#[test]
fn a_body_that_falls_past_something_keeps_its_course() {
    sweep([(30, 0.03), (60, 0.02)], |(rate, gap), check| {
        let (mut rig, ball) = (Rig::earth(rate), Shape::Sphere { radius: fixed(0.2) });
        rig.retune(|settings| settings.sleep = false).unwrap();
        // A cloth takes longer substeps than a ball does, and shares them with what comes near.
        let curtain =
            ActorDef::cloth_grid(vec3!(0, 0, -0.5), [Vec3::Z, -Vec3::Y], [4, 4]).group("rail", 0..4);
        let curtain = rig.create_actor(curtain).unwrap();
        rig.attach(AttachmentDef::named_group(curtain, "rail"));
        let [near, far] = [0.21 + gap, 50.0].map(|x| rig.add(weight(1.0, [x, 2.0, 0.0]).shape(ball.clone())));
        rig.run_restoring(1.5);
        check.close("velocity", rig.velocity(near), rig.velocity(far), 1e-5);
        check.close("position", rig.position(near) - DVec3::X * (0.21 + gap - 50.0), rig.position(far), 1e-5);
    });
}

#[test]
fn given_moments_replace_the_shapes_and_turn_with_the_body() {
    sweep([[2.0, 3.0, 4.0], [5e4, 1e4, 4.5e4]], |moments: [f64; 3], check| {
        let (mut rig, twist) = (Rig::space(60), DVec3::new(1.0, -2.0, 0.5) * moments[0]);
        let def = weight(7.0, DVec3::ZERO).shape(cuboid(PLANK)).inertia(moments.map(wide));
        let body = rig.add(def.rotation(turn(tilt())));
        rig.apply_angular_impulse(body, vector(twist)).unwrap();
        check.close("spin", rig.spin(body), tilt() * (tilt().inverse() * twist / DVec3::from(moments)), 1e-5);
    });
}

#[test]
fn an_impulse_at_a_point_adds_its_momentum_and_its_moment() {
    sweep(MASSES, |(mass, rate), check| {
        let (mut rig, center) = (Rig::space(rate), DVec3::new(3.0, 1.0, -2.0));
        let body = rig.add(weight(mass, center).shape(cuboid(PLANK)).rotation(turn(tilt())));
        let (impulse, point) = (DVec3::new(0.5, 2.0, -1.0) * mass, center + DVec3::new(0.7, 0.1, 0.3));
        rig.apply_impulse_at(body, vector(impulse), vector(point)).unwrap();
        rig.apply_impulse(body, vector(impulse)).unwrap();
        check.close("velocity", rig.velocity(body), 2.0 * impulse / mass, 1e-5);
        check.close("angular momentum", rig.angular_momentum(), (point + center).cross(impulse), 1e-5 * mass);
    });
}

#[test]
fn a_rod_struck_at_its_centre_of_percussion_turns_about_its_end() {
    sweep(MASSES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let rod = rig.add(weight(mass, DVec3::ZERO).shape(cuboid([3.0, 0.01, 0.01])));
        rig.apply_impulse_at(rod, vector(DVec3::Y * mass), vec3!(1, 0, 0)).unwrap();
        check.close("the far end", rig[rod].velocity_at(vec3!(-3, 0, 0)).into(), DVec3::ZERO, 1e-4);
        check.close("the near end", rig[rod].velocity_at(vec3!(3, 0, 0)).into(), DVec3::Y * 2.0, 1e-4);
    });
}

#[test]
fn forces_and_torques_add_up_and_last_one_step() {
    sweep(MASSES, |(mass, rate), check| {
        let (mut rig, tick) = (Rig::space(rate), 1.0 / f64::from(rate));
        let body = rig.add(weight(mass, DVec3::ZERO));
        rig.apply_force(body, vector(DVec3::X * 3.0 * mass)).unwrap();
        rig.apply_force_at(body, vector(DVec3::Y * 2.0 * mass), vec3!(0.25, 0, 0)).unwrap();
        rig.apply_torque(body, vector(DVec3::X * 0.1 * mass)).unwrap();
        check.close("velocity before the step", rig.velocity(body), DVec3::ZERO, 0.0);
        for _ in 0..3 {
            rig.step();
            check.close("velocity", rig.velocity(body), DVec3::new(3.0, 2.0, 0.0) * tick, 1e-6);
            check.close("spin", rig.spin(body), DVec3::new(1.0, 0.0, 5.0) * tick, 1e-4 * tick);
        }
    });
}

#[test]
fn a_steady_force_and_torque_accelerate_evenly() {
    sweep(MASSES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let body = rig.add(weight(mass, DVec3::ZERO));
        for _ in 0..2 * rate {
            rig.apply_force(body, vector(DVec3::X * 4.0 * mass)).unwrap();
            rig.apply_torque(body, vector(DVec3::Y * 0.1 * mass)).unwrap();
            rig.step();
        }
        check.near("distance", rig.position(body).x, 8.0, 0.005);
        check.near("angle", rig.rotation(body).to_scaled_axis().y, 2.0, 0.005);
    });
}

#[test]
fn damping_is_an_exponential_decay() {
    sweep(MASSES.into_iter().zip([0.5, 2.0, 1.0, 0.1]), |((mass, rate), damping), check| {
        let mut rig = Rig::earth(rate);
        let def = weight(mass, DVec3::ZERO).velocity(vec3!(10, 0, 0)).angular_velocity(vec3!(0, 0, 6));
        let sliding = rig.add(def.clone().linear_damping(fixed(damping)));
        let turning = rig.add(def.angular_damping(fixed(damping)));
        rig.run(1.0);
        let left = f64::exp(-damping);
        check.near("damped speed", rig.velocity(sliding).x, 10.0 * left, 0.01);
        check.near("damped fall", -rig.velocity(sliding).y, G * (1.0 - left) / damping, 0.01);
        check.near("damped spin", rig.spin(turning).z, 6.0 * left, 0.01);
        check.near("undamped speed", rig.velocity(turning).x, 10.0, 1e-6);
        check.near("undamped spin", rig.spin(sliding).z, 6.0, 1e-4);
    });
}

#[test]
fn the_strongest_damping_stops_a_body_without_reversing_it() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let def = BodyDef::dynamic().velocity(vec3!(10, 0, 0)).angular_velocity(vec3!(10, 0, 0));
        let body = rig.add(def.linear_damping(fx!(1000)).angular_damping(fx!(1000)));
        let backwards = rig.watch(0.5, |rig| -rig.velocity(body).x.min(rig.spin(body).x));
        check.at_most("backward motion", greatest(backwards), 0.0);
        check.close("motion left", rig.velocity(body) + rig.spin(body), DVec3::ZERO, 1e-6);
    });
}

#[test]
fn a_locked_axis_takes_no_motion_and_leaves_the_others_free() {
    sweep([[true, false, false], [false, true, false], [true, false, true], [true; 3]], |locks, check| {
        let (mut rig, free) = (Rig::earth(60), DVec3::from(locks.map(|locked| f64::from(!locked))));
        let def = BodyDef::dynamic().velocity(vec3!(1, 2, 3)).angular_velocity(vec3!(1, 1, 1));
        let body = rig.add(def.lock_translation(locks).lock_rotation(locks));
        rig.apply_impulse(body, vec3!(1, 1, 1)).unwrap();
        rig.apply_force(body, vec3!(60, 60, 60)).unwrap();
        rig.apply_torque(body, vec3!(6, 6, 6)).unwrap();
        rig.run(1.0);
        check.close("velocity", rig.velocity(body), DVec3::new(3.0, 4.0 - G, 5.0) * free, 1e-5);
        check.close("spin", rig.spin(body), 2.0 * free, 1e-4);
        check.close("locked position", rig.position(body) * (1.0 - free), DVec3::ZERO, 0.0);
    });
}

#[test]
fn a_turned_box_on_a_locked_axle_spins_with_its_moment_about_that_axle() {
    sweep(MASSES, |(mass, rate), check| {
        let mut rig = Rig::space(rate);
        let def = weight(mass, DVec3::ZERO).shape(cuboid(PLANK)).rotation(turn(tilt()));
        let body = rig.add(def.lock_rotation([true, false, true]));
        let spin = mass / rig.inertia(body).y_axis.y;
        rig.apply_angular_impulse(body, vector(DVec3::new(3.0, 1.0, -2.0) * mass)).unwrap();
        check.close("spin at once", rig.spin(body), DVec3::Y * spin, 1e-5);
        rig.run(3.0);
        check.close("spin", rig.spin(body), DVec3::Y * spin, 1e-3 * spin);
        check.at_most(
            "angle off",
            rig.rotation(body).angle_between(DQuat::from_rotation_y(3.0 * spin) * tilt()),
            0.01,
        );
    });
}

#[test]
fn a_turned_box_with_one_lock_gains_no_energy() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::space(rate);
        let def = weight(50.0, DVec3::ZERO).shape(cuboid(PLANK)).rotation(turn(tilt()));
        let body = rig.add(def.lock_rotation([true, false, false]).angular_velocity(vec3!(0, 3, 2)));
        let start = rig.energy();
        let samples = rig.watch(10.0, |rig| (rig.energy() / start, rig.spin(body).x.abs()));
        check.at_most("energy", greatest(samples.iter().map(|sample| sample.0)), 1.001);
        check.at_most("locked spin", greatest(samples.iter().map(|sample| sample.1)), 0.0);
        check.at_least("energy left", rig.energy() / start, 0.9);
    });
}

#[test]
fn locks_hold_against_a_rope() {
    sweep([(100.0, 20), (10_000.0, 60), (10_000.0, 240)], |(mass, rate), check| {
        let (mut rig, corner) = (Rig::earth(rate), DVec3::from(PLANK));
        let def = weight(mass, DVec3::ZERO).shape(cuboid(PLANK)).lock_rotation([true; 3]);
        let lift = rig.add(def.lock_translation([true, false, true]));
        let link = rig.link(
            Target::World,
            line([corner + DVec3::new(3.0, 4.0, 0.0), corner], 20).damping(fx!(3)),
            lift,
        );
        rig.run(3.0);
        check.close("position", rig.position(lift), DVec3::ZERO, 0.025);
        check.close("position off the rail", rig.position(lift).with_y(0.0), DVec3::ZERO, 0.0);
        check.at_most("turn", rig.rotation(lift).to_scaled_axis().length(), 0.0);
        check.near("pull", rig.force(link.end), mass * G * 5.0 / 4.0, 0.02);
    });
}

#[test]
fn a_load_swings_under_a_trolley_that_is_locked_to_a_rail() {
    sweep([(1e4, 1e4, 60), (2e3, 6e3, 20), (1e4, 1e3, 240)], |(trolley_mass, mass, rate), check| {
        let (mut rig, end) = (Rig::earth(rate), crate::rig::leaning(5.0, 4.0));
        let trolley = rig.add(weight(trolley_mass, DVec3::ZERO).lock_translation([false, true, true]));
        let load = rig.add(weight(mass, end));
        rig.link(trolley, line([DVec3::ZERO, end], 20), load);
        let leans = rig.watch(15.0, |rig| rig.position(load).x - rig.position(trolley).x);
        let wanted = TAU * (5.0 / G * trolley_mass / (trolley_mass + mass)).sqrt();
        check.near("period", period(leans, rig.rate()), wanted, 0.01);
        check.at_most("speed of the whole", rig.momentum().x.abs() / (trolley_mass + mass), 1e-3);
    });
}

#[test]
fn kinematic_and_fixed_bodies_feel_nothing() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let def = BodyDef::kinematic().velocity(vec3!(1, 2, 0)).angular_velocity(vec3!(0, 0.6, 0.8));
        let crane = rig.add(def.shape(cuboid(PLANK)).linear_damping(fx!(5)).angular_damping(fx!(5)));
        let post = rig.add(BodyDef::fixed().position(vec3!(-9, 0, 0)));
        for (holder, x) in [(crane, 0.5), (post, -8.5)] {
            let load = rig.add(weight(10_000.0, [x, -3.0, 0.0]));
            rig.link(holder, line([[x, 0.0, 0.0], [x, -3.0, 0.0]], 8), load);
        }
        rig.run(2.0);
        check.close("kinematic position", rig.position(crane), [2.0, 4.0, 0.0], 1e-6);
        check.close("kinematic turn", rig.rotation(crane).to_scaled_axis(), [0.0, 1.2, 1.6], 1e-4);
        check.that(rig[post].pose() == Pose::from(vec3!(-9, 0, 0)), "the fixed body stays");
    });
}

#[test]
fn move_to_arrives_in_one_step_and_stays() {
    sweep(RATES.into_iter().zip([PI - 0.1, 1.0, -0.5, 0.001]), |(rate, angle), check| {
        let (mut rig, axis) = (Rig::earth(rate), DVec3::new(0.6, 0.0, 0.8));
        let hand = rig.add(BodyDef::kinematic().rotation(turn(tilt())));
        let rotation = DQuat::from_axis_angle(axis, angle) * tilt();
        rig.move_to(hand, Pose::new(vec3!(1, -2, 0.5), turn(rotation))).unwrap();
        check.close("position before the step", rig.position(hand), DVec3::ZERO, 0.0);
        rig.step();
        let arrived = rig[hand].pose();
        check.close("position", rig.position(hand), [1.0, -2.0, 0.5], 0.0);
        check.that(rig.rotation(hand).abs_diff_eq(rotation, 1e-8), "it has the rotation");
        check.close("velocity", rig.velocity(hand), DVec3::new(1.0, -2.0, 0.5) * rig.rate(), 1e-6);
        check.close("spin", rig.spin(hand), axis * angle * rig.rate(), 1e-5);
        rig.run(0.2);
        check.that(rig[hand].pose() == arrived && rig[hand].velocity() == Vec3::ZERO, "it stays there");
    });
}

#[test]
fn a_body_changes_kind_in_flight() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        let body = rig.add(BodyDef::dynamic());
        let kinds = [
            (BodyKind::Dynamic, G),
            (BodyKind::Kinematic, G),
            (BodyKind::Fixed, 0.0),
            (BodyKind::Dynamic, G),
        ];
        for (kind, speed) in kinds {
            rig.retune_body(body, |props| props.kind = kind).unwrap();
            rig.run(1.0);
            check.close(&format!("velocity as {kind:?}"), rig.velocity(body), DVec3::NEG_Y * speed, 1e-5);
        }
        check.near("depth", -rig.position(body).y, 2.0 * G, 0.005);
    });
}
