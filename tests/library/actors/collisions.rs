//! Actors against rigid shapes, both ways.

use glam::DVec3;
use tautline::{ActorDef, BodyDef, Pose, Shape, Target, fx};

use super::{cube, floor, pole, sheet};
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, Rig, cuboid, fixed, vector, weight};

const KINDS: [&str; 3] = ["rod", "cloth", "soft body"];

/// About 0.5 m across and 2 kg, with its lowest particles 5 cm above the origin.
fn small(kind: &str) -> ActorDef {
    let corners = [[-0.25, 0.05, -0.2], [0.25, 0.05, -0.2], [0.25, 0.05, 0.2], [-0.25, 0.05, 0.2]];
    let def = match kind {
        "rod" => ActorDef::rod(corners.map(vector), 7),
        "cloth" => sheet([-0.25, 0.05, -0.25], 0.5, 4),
        _ => cube([0.0, 0.3, 0.0], 2e4, 3),
    };
    def.mass(fx!(2)).radius(fx!(0.01)).damping(fx!(2))
}

/// Each with a top at y = 0 that is flat, or nearly.
fn supports() -> Vec<(Shape, f64)> {
    let square = [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0], [1.0, 0.0, -1.0]].map(vector);
    let half = |x: f64| (Pose::from(vector([x, 0.0, 0.0])), cuboid([0.5, 1.0, 1.0]));
    let lying = Pose::new(
        vector(DVec3::ZERO),
        tautline::Quat::from_axis_angle(tautline::Vec3::X, tautline::Fx::FRAC_PI_2),
    );
    let capsule = Shape::Capsule { radius: fx!(30), half_height: fx!(2) };
    vec![
        (Shape::Sphere { radius: fx!(30) }, 30.0),
        (cuboid([1.0; 3]), 1.0),
        (capsule.clone(), 32.0),
        (Shape::Cylinder { radius: fx!(1), half_height: fx!(1) }, 1.0),
        (Shape::hull(&[&square[..], &[vector(DVec3::NEG_Y)]].concat()).unwrap(), 0.0),
        (Shape::compound(&[half(-0.5), half(0.5)]).unwrap(), 1.0),
        (Shape::compound(&[(lying, capsule)]).unwrap(), 30.0),
        (Shape::mesh(&square, &[[0, 1, 2], [0, 2, 3]]).unwrap(), 0.0),
        (Shape::height_field(5, &[fx!(0); 25], [fx!(0.4); 2]).unwrap(), 0.0),
    ]
}

#[test]
fn each_actor_rests_on_each_shape_with_its_weight_and_falls_asleep() {
    let cases = KINDS.into_iter().flat_map(|kind| (0..supports().len()).map(move |shape| (kind, shape)));
    sweep(cases, |(kind, shape), check| {
        let (mut rig, (shape, depth)) = (Rig::earth(60), supports().swap_remove(shape));
        rig.retune(|settings| settings.sleep = true).unwrap();
        let ground = rig.add(BodyDef::fixed().position(vector([0.0, -depth, 0.0])).shape(shape));
        let actor = rig.cast(small(kind));
        rig.run(3.0);
        check.at_most("gap", (least(rig.particles(actor).iter().map(|at| at.y)) - 0.009).abs(), 0.003);
        check.near("force", -rig.pressing(ground).y, 2.0 * G, 0.03);
        check.that(rig[actor].is_asleep(), "it sleeps");
    });
}

#[test]
fn a_blow_keeps_momentum_between_an_actor_and_a_body() {
    sweep(KINDS.into_iter().flat_map(|kind| [(kind, 1.0), (kind, 50.0)]), |(kind, mass), check| {
        let mut rig = Rig::space(60);
        let actor = rig.cast(small(kind).damping(fx!(0)));
        let plate = rig.add(
            weight(mass, [0.0, -0.5, 0.0]).shape(cuboid([1.0, 0.2, 1.0])).velocity(vector([0.0, 5.0, 0.0])),
        );
        rig.run(0.2);
        let (before, start) = (rig.middle(actor).y, rig.position(plate).y);
        rig.run(0.5);
        let momentum = ((rig.middle(actor).y - before) * 2.0 + (rig.position(plate).y - start) * mass) / 0.5;
        check.near("momentum", momentum, 5.0 * mass, 0.02);
        check.at_least("the actor's height over the plate", rig.middle(actor).y - rig.position(plate).y, 0.2);
    });
}

#[test]
fn friction_holds_on_a_slope_up_to_its_angle() {
    sweep(KINDS.into_iter().flat_map(|kind| [(kind, 0.25), (kind, 0.45)]), |(kind, slope), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor().friction(fx!(0.3)));
        let actor = rig.cast(small(kind).friction(fx!(0.3)).damping(fx!(5)));
        rig.run(1.0);
        rig.retune_actor(actor, |props| props.damping = fx!(0)).unwrap();
        rig.retune(|settings| settings.gravity = vector([G * slope, -G, 0.0])).unwrap();
        let places = rig.watch(1.6, |rig| rig.middle(actor).x);
        let acceleration = (places[90] - 2.0 * places[60] + places[30]) * 4.0;
        if slope > 0.3 {
            check.near("acceleration", acceleration, G * (slope - 0.3), 0.05);
        } else {
            check.at_most("creep", (places[90] - places[30]).abs(), 0.002);
        }
    });
}

#[test]
fn what_is_smaller_than_a_cell_does_not_pass_between_the_particles() {
    sweep(["ball", "blade"], |what, check| {
        let mut rig = Rig::earth(60);
        let cloth = rig.cast(sheet([-1.0, 0.0, -1.0], 2.0, 2));
        rig.hold(cloth, 0..4, Target::World);
        let shape =
            if what == "ball" { Shape::Sphere { radius: fx!(0.03) } } else { cuboid([0.01, 0.03, 1.5]) };
        let body = rig.add(weight(1.0, [0.4, 0.5, 0.1]).shape(shape).lock_rotation([true; 3]));
        check.at_least("least height", least(rig.watch(1.5, |rig| rig.position(body).y)), 0.01);
        check.near("force", rig.pressing(body).y, G, 0.02);
    });
}

#[test]
fn a_beam_on_two_ledges_sags_under_a_box_as_theory_says() {
    sweep([20.0, 200.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let rod = rig.cast(pole(2.4, mass * 50.0, 12).damping(fx!(20)));
        for x in [0.0, 2.4] {
            rig.add(
                BodyDef::fixed()
                    .position(vector([x, -0.52, 0.0]))
                    .shape(cuboid([0.2, 0.5, 1.0]))
                    .friction(fx!(0)),
            );
        }
        let def = weight(mass, [1.2, 0.12, 0.0]).shape(cuboid([0.01, 0.1, 0.4])).lock_rotation([true; 3]);
        rig.add(def.linear_damping(fx!(20)));
        rig.run(1.5);
        check.near("sag", -rig.particles(rod)[6].y, (mass + 1.0) * G * 8.0 / (48.0 * mass * 50.0), 0.05);
    });
}

#[test]
fn a_fender_stops_a_hull_in_the_distance_that_its_stiffness_gives() {
    sweep([2_000.0, 20_000.0], |mass, check| {
        let (mut rig, young) = (Rig::space(60), mass * 50.0);
        rig.add(floor().friction(fx!(0)));
        rig.cast(cube([0.0, 0.26, 0.0], young, 3).mass(fixed(mass / 100.0)));
        let def = weight(mass, [0.0, 1.55, 0.0]).shape(cuboid([2.0, 1.0, 2.0])).friction(fx!(0));
        let hull = rig.add(def.velocity(vector([0.0, -0.3, 0.0])));
        let path = rig.watch(1.2, |rig| (1.52 - rig.position(hull).y, rig.velocity(hull).y));
        check.near(
            "squeeze",
            greatest(path.iter().map(|at| at.0)),
            0.3 * (mass / (young * 0.5)).sqrt(),
            0.06,
        );
        check.at_most("rebound", greatest(path.iter().map(|at| at.1)), 0.3);
    });
}

#[test]
fn a_thin_mesh_stops_a_fast_actor() {
    sweep(KINDS, |kind, check| {
        let mut rig = Rig::space(60);
        rig.add(BodyDef::fixed().position(vector([0.0, -2.0, 0.0])).shape(supports().swap_remove(7).0));
        let actor = rig.cast(small(kind).velocity(vector([0.0, -30.0, 0.0])));
        let lowest = rig.watch(0.3, |rig| least(rig.particles(actor).iter().map(|at| at.y)));
        check.at_least("lowest", least(lowest), -2.0);
    });
}

#[test]
fn categories_and_attachments_decide_what_it_passes_through() {
    sweep(["nothing", "collide", "mask", "attached", "attached but heeded"], |reason, check| {
        let mut rig = Rig::earth(60);
        let ground = rig.add(floor());
        let def = small("cloth").collide(reason != "collide").mask(if reason == "mask" { 2 } else { 1 });
        let cloth = rig.cast(def.ignore_attached(reason != "attached but heeded"));
        if reason.starts_with("attached") {
            rig.hold(cloth, [0], ground);
        }
        rig.run(1.0);
        let is_through = mean(rig.particles(cloth).iter().map(|at| at.y)) < -0.1;
        check.that(
            is_through == matches!(reason, "collide" | "mask" | "attached"),
            "it passes through or not",
        );
    });
}

#[test]
fn a_belt_takes_each_kind_along() {
    sweep(KINDS, |kind, check| {
        let mut rig = Rig::earth(60);
        rig.add(floor().surface_velocity(vector(DVec3::X)));
        let actor = rig.cast(small(kind).damping(fx!(0)));
        let places = rig.watch(2.0, |rig| rig.middle(actor).x);
        check.near("speed", (places[119] - places[89]) * 2.0, 1.0, 0.02);
    });
}
