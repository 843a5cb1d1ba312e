//! Soft bodies against linear elasticity.

use glam::{DMat3, DVec3};
use tautline::{ActorDef, ActorId, AttachmentKind, Material, Place, Target, fx};

use super::{cube, group};
use crate::check::{mean, sweep};
use crate::rig::{G, Rig, fixed, vector, weight, wide};

/// A column of 1 m by 0.25 m and density 1000, which hangs from its top face.
fn column(rig: &mut Rig, [across, along]: [u32; 2], young: f64, poisson: f64) -> ActorId {
    let def =
        ActorDef::soft_box(vector([0.0, -0.5, 0.0]), vector([0.125, 0.5, 0.125]), [across, along, across]);
    let material = Material::soft_body(wide(young), fixed(poisson));
    let column = rig.cast(def.mass(fx!(62.5)).damping(fx!(12)).material(material));
    let top = (0..across * across).map(|at| at % across + across * (along - 1 + along * (at / across)));
    rig.attach(group(column, top).kind(AttachmentKind::Static));
    column
}

#[test]
fn a_hanging_column_lengthens_as_theory_says_at_any_rate_and_resolution() {
    let cases = [([3, 9], 3e5, 60), ([2, 5], 3e5, 20), ([4, 13], 1e5, 240), ([2, 5], 5e7, 60)];
    sweep(cases, |(counts @ [across, along], young, rate), check| {
        let mut rig = Rig::earth(rate);
        let column = column(&mut rig, counts, young, 0.0);
        rig.run(1.2);
        let points = rig.particles(column);
        let bottom = mean(
            (0..across * across).map(|at| points[(at % across + across * along * (at / across)) as usize].y),
        );
        check.near("extension", -bottom - 1.0, 1000.0 * G / (2.0 * young), 0.02);
    });
}

#[test]
fn a_stretched_column_narrows_by_poissons_ratio() {
    sweep([0.2, 0.45], |poisson, check| {
        let mut rig = Rig::earth(60);
        let column = column(&mut rig, [3, 9], 3e5, poisson);
        rig.run(1.2);
        let points = rig.particles(column);
        let width = mean((0..3).map(|k| points[2 + 3 * (4 + 9 * k)].x - points[3 * (4 + 9 * k)].x));
        check.near("narrowing", 1.0 - width / 0.25, poisson * 1000.0 * G * 0.5 / 3e5, 0.1);
    });
}

fn volume(rig: &Rig, actor: ActorId) -> f64 {
    let points = rig.particles(actor);
    let cone = |[a, b, c]: [DVec3; 3]| DMat3::from_cols(a, b, c).determinant() / 6.0;
    rig[actor].triangles().map(|corners| cone(corners.map(|corner| points[corner as usize]))).sum()
}

#[test]
fn it_recovers_from_being_crushed_flat_to_a_point_or_inside_out() {
    let crushes = [[1.0, 0.0, 1.0], [0.0, 0.0, 0.0], [1.0, -1.0, 1.0], [-0.5, -0.4, -0.6]];
    sweep(crushes, |crush, check| {
        let mut rig = Rig::space(60);
        let body = rig.cast(cube(DVec3::ZERO, 5e4, 3));
        check.near("volume at first", volume(&rig, body), 0.125, 1e-6);
        for (point, index) in rig.particles(body).into_iter().zip(0..) {
            rig.set_particle_position(body, Place::Particle(index), vector(point * DVec3::from(crush)))
                .unwrap();
        }
        rig.run(4.0);
        check.near("volume", volume(&rig, body), 0.125, 0.01);
        check.near("diagonal", rig.particles(body)[0].distance(rig.tip(body)), 0.75f64.sqrt(), 0.01);
    });
}

#[test]
fn it_flies_and_spins_as_a_rigid_body_does() {
    sweep([2e4, 2e6], |young, check| {
        let mut rig = Rig::earth(60);
        let body = rig.cast(cube(DVec3::ZERO, young, 3));
        for (point, index) in rig.particles(body).into_iter().zip(0..) {
            rig.set_particle_velocity(body, Place::Particle(index), vector(DVec3::X + DVec3::Z.cross(point)))
                .unwrap();
        }
        rig.run(2.0);
        // Like a body, it falls by g·t·(t + h)/2 in substeps of h.
        check.close("middle", rig.middle(body), [2.0, -G * (2.0 + 1.0 / 120.0), 0.0], 0.001);
        check.close(
            "turn",
            glam::DQuat::from(rig[body].rotation(13).unwrap()).to_scaled_axis(),
            DVec3::Z * 2.0,
            0.02,
        );
    });
}

#[test]
fn one_particle_held_with_its_orientation_passes_torque_to_the_body() {
    sweep([true, false], |orientation, check| {
        let mut rig = Rig::space(60);
        let (body, knob) = (rig.cast(cube(DVec3::ZERO, 1e6, 3)), rig.add(weight(50.0, DVec3::ZERO)));
        rig.attach(group(body, [13]).target(knob).orientation(orientation));
        rig.apply_angular_impulse(knob, vector([0.0, 5.0, 0.0])).unwrap();
        rig.run(1.0);
        let spin = mean(rig.watch(1.0, |rig| rig.spin(knob).y));
        // The knob's inertia is 5. The cube's particles have m·a²/4 between them.
        check.near("spin", spin, 5.0 / (5.0 + if orientation { 50.0 * 0.25 / 4.0 } else { 0.0 }), 0.03);
    });
}

#[test]
fn a_tetrahedral_mesh_bears_a_load_as_its_stiffness_says() {
    sweep([[0, 1, 2, 3], [0, 2, 1, 3]], |tetrahedron, check| {
        let mut rig = Rig::earth(60);
        let points = [DVec3::ZERO, DVec3::X, DVec3::Z, DVec3::NEG_Y].map(vector);
        let def = ActorDef::soft_mesh(points.into(), vec![tetrahedron]).mass(fx!(40)).damping(fx!(20));
        let body = rig.cast(def.material(Material::soft_body(wide(6e4), fx!(0))));
        rig.hold(body, 0..3, Target::World);
        rig.run(1.5);
        check.near("extension", -rig.tip(body).y - 1.0, 10.0 * G * 6.0 / 6e4, 0.01);
        check.at_least("volume, which is positive if its faces look out", volume(&rig, body), 0.16);
    });
}
