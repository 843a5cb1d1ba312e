//! Cloth against closed forms: stretch, bending, loads and wind.

use glam::DVec3;
use tautline::{ActorDef, Material, Target, Wide, fx};

use super::{group, sheet};
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, Rig, cuboid, fixed, vector, weight, wide};

#[test]
fn a_curtain_swings_down_like_a_door_and_bears_any_load_without_stretching() {
    sweep(
        [(5, 0.1, 60), (7, 10.0, 20), (9, 1_000.0, 60), (7, 10_000.0, 240)],
        |(count, mass, rate), check| {
            let mut rig = Rig::earth(rate);
            let cloth = rig.cast(sheet(DVec3::ZERO, 1.0, count).damping(fx!(5)));
            let bar = rig.add(weight(mass, [1.0, 0.0, 0.5]).linear_damping(fx!(5)).angular_damping(fx!(5)));
            let rail = rig.hold(cloth, 0..count, Target::World);
            let hem = rig.hold(cloth, count * (count - 1)..count * count, bar);
            let reach = greatest(rig.watch(4.0, |rig| rig.position(bar).truncate().length()));
            check.at_most("greatest reach", reach, 1.01);
            check.close("bar", rig.position(bar), [0.0, -1.0, 0.5], 0.012);
            let forces = rig.watch(0.5, |rig| [rail, hem].map(|held| rig.force(held)));
            check.near("force on the rail", mean(forces.iter().map(|both| both[0])), (mass + 0.5) * G, 0.01);
            check.near("force on the hem", mean(forces.iter().map(|both| both[1])), mass * G, 0.01);
        },
    );
}

#[test]
fn a_compliant_cloth_stretches_by_its_tension_at_any_rate_and_resolution() {
    sweep([(4, 60), (9, 20), (9, 240)], |(count, rate), check| {
        let mut rig = Rig::earth(rate);
        let edges = [DVec3::Z, DVec3::NEG_Y].map(vector);
        let def =
            ActorDef::cloth_grid(vector(DVec3::ZERO), edges, [count; 2]).mass(fx!(0.1)).damping(fx!(10));
        let cloth = rig.cast(def.material(Material::cloth(wide(5e-4), wide(1e5))));
        let bar = rig.add(weight(10.0, [0.0, -1.0, 0.5]).linear_damping(fx!(15)));
        rig.hold(cloth, 0..count, Target::World);
        rig.hold(cloth, count * (count - 1)..count * count, bar);
        rig.run(4.0);
        let hem = mean(rig.particles(cloth)[(count * (count - 1)) as usize..].iter().map(|at| at.y));
        // Its diagonals add a little, where its held rows keep it from narrowing.
        check.near("stretch", -hem - 1.0, 10.05 * G * 5e-4, 0.2);
    });
}

#[test]
fn two_rows_hold_its_angle_and_it_droops_as_a_plate() {
    sweep([(8, 60), (16, 60), (8, 20), (8, 240)], |(rows, rate), check| {
        let mut rig = Rig::earth(rate);
        // The clamp is halfway between the two held rows, and 0.3 m from the end.
        let step = 0.3 / (f64::from(rows) - 1.5);
        let (length, edges) =
            (step * f64::from(rows - 1), [DVec3::Z * step * 2.0, DVec3::X * step * f64::from(rows - 1)]);
        let def = ActorDef::cloth_grid(vector(DVec3::ZERO), edges.map(vector), [3, rows]);
        let def =
            def.mass(fixed(length * step)).damping(fx!(15)).material(Material::cloth(Wide::ZERO, wide(4.0)));
        let [clamped, hinged] = [(); 2].map(|()| rig.cast(def.clone().collide(false)));
        rig.hold(clamped, 0..6, Target::World);
        rig.hold(hinged, 0..3, Target::World);
        rig.run(2.5);
        check.near("droop", -rig.tip(clamped).y, 0.5 * G * 0.3f64.powi(4) * 4.0 / 8.0, 0.1);
        check.near("depth when one row holds it", -rig.tip(hinged).y, length, 0.01);
    });
}

#[test]
fn a_mesh_keeps_the_fold_that_it_was_made_with() {
    sweep([()], |(), check| {
        let mut rig = Rig::space(60);
        let points = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [-1.0, 0.0, 0.5], [0.5, 0.8, 0.5]];
        let def = ActorDef::cloth_mesh(points.map(vector).into(), vec![[0, 1, 2], [1, 0, 3]]);
        let cloth = rig.cast(def.damping(fx!(8)).material(Material::cloth(Wide::ZERO, wide(0.2))));
        rig.hold(cloth, 0..3, Target::World);
        rig.set_particle_position(cloth, tautline::Place::End, vector([0.9434, 0.0, 0.5])).unwrap();
        rig.run(3.0);
        check.close("the free corner", rig.tip(cloth), points[3], 0.005);
    });
}

#[test]
fn wind_acts_on_its_faces() {
    sweep([(DVec3::Y, 1.0), (DVec3::X, 0.1)], |(direction, share), check| {
        let mut rig = Rig::space(60);
        rig.retune(|settings| settings.wind = vector(direction * 10.0)).unwrap();
        let cloth = rig.cast(sheet(DVec3::ZERO, 1.0, 4).air_resistance(fx!(2)));
        let frame = rig.hold(cloth, 0..16, Target::World);
        rig.run(0.1);
        check.close("force", rig[frame].force_vector().into(), direction * -0.5 * 2.0 * 10.0 * share, 0.01);
    });
}

#[test]
fn a_hammock_catches_a_crate_and_the_crate_comes_to_rest() {
    sweep([(1.0, 0.35), (200.0, 0.35), (2_000.0, 1.0)], |(mass, height), check| {
        let mut rig = Rig::earth(60);
        let cloth = rig.cast(sheet([-1.0, 0.0, -1.0], 2.0, 7).damping(fx!(1)));
        let def = weight(mass, [0.02, height, 0.03]).shape(cuboid([0.3; 3]));
        let load = rig.add(def.linear_damping(fx!(0.5)).angular_damping(fx!(0.5)));
        let corners = rig.attach(group(cloth, [0, 6, 42, 48]));
        let heights = rig.watch(5.0, |rig| rig.position(load).y);
        check.at_most("greatest height", greatest(heights.iter().copied()), height);
        check.at_least("height at rest", rig.position(load).y, 0.1);
        check.at_most("speed of bouncing", rig.velocity(load).y.abs(), 0.03);
        let borne = mean(rig.watch(1.0, |rig| DVec3::from(rig[corners].force_vector()).y));
        check.near("force on the corners", borne, (mass + 2.0) * G, 0.02);
    });
}

#[test]
fn cloth_falls_freely_again_once_its_load_is_gone() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        let cloth = rig.cast(sheet(DVec3::ZERO, 1.0, 5));
        let load = rig.add(weight(1_000.0, [1.0, 0.0, 0.5]));
        let holds = [rig.hold(cloth, 0..5, Target::World), rig.hold(cloth, 20..25, load)];
        rig.run(0.6);
        holds.into_iter().for_each(|hold| rig.remove_attachment(hold).unwrap());
        let heights = rig.watch(0.6, |rig| rig.middle(cloth).y);
        check.near("acceleration", (2.0 * heights[15] - heights[0] - heights[30]) * 16.0, G, 0.05);
    });
}

#[test]
fn a_load_that_swings_on_undamped_cloth_never_gains_energy() {
    sweep([(4, 100.0), (11, 100.0), (11, 2.0), (8, 5_000.0)], |(count, mass), check| {
        let mut rig = Rig::earth(60);
        let (cloth, bar) = (rig.cast(sheet(DVec3::ZERO, 1.0, count)), rig.add(weight(mass, [1.0, 0.0, 0.5])));
        rig.hold(cloth, 0..count, Target::World);
        rig.hold(cloth, count * (count - 1)..count * count, bar);
        let heights = rig.watch(5.0, |rig| rig.energy() / (mass * G));
        check.at_most("the height that its energy is worth", greatest(heights.iter().copied()), 0.05);
        check.at_least("the same after a swing", greatest(heights[60..80].iter().copied()), -0.3);
    });
}

/// A curtain of 0.5 kg and 1 m that hangs from a rail, with a bar on its hem.
fn curtain(rig: &mut Rig, count: u32, compliance: f64, mass: f64) -> tautline::BodyId {
    let def = ActorDef::cloth_grid(vector(DVec3::ZERO), [DVec3::Z, DVec3::NEG_Y].map(vector), [count; 2]);
    let cloth = rig.cast(def.mass(fx!(0.5)).material(Material::cloth(wide(compliance), wide(1e5))));
    let bar = rig.add(weight(mass, [0.0, -1.0, 0.5]));
    rig.hold(cloth, 0..count, Target::World);
    rig.hold(cloth, count * (count - 1)..count * count, bar);
    bar
}

#[test]
fn it_keeps_its_length_when_a_load_is_dropped_on_it() {
    sweep(
        [(21, 100.0, 0.0), (11, 10_000.0, 0.0), (11, 1.0, 0.3), (11, 1_000.0, 0.3)],
        |(count, mass, fall), check| {
            let mut rig = Rig::earth(60);
            let bar = curtain(&mut rig, count, 0.0, mass);
            rig.set_velocity(bar, vector(DVec3::Y * (2.0 * G * fall).sqrt())).unwrap();
            check.at_most("greatest length", greatest(rig.watch(1.0, |rig| -rig.position(bar).y)), 1.01);
        },
    );
}

#[test]
fn a_load_on_it_is_a_pendulum() {
    sweep([(11, 100.0), (6, 10_000.0)], |(count, mass), check| {
        let mut rig = Rig::earth(60);
        let bar = curtain(&mut rig, count, 0.0, mass);
        rig.run(0.3);
        rig.set_velocity(bar, vector(DVec3::X * 0.5)).unwrap();
        let (swing, amplitude) = (rig.watch(2.6, |rig| rig.position(bar).x), 0.5 / G.sqrt());
        let wanted = |tick: usize| amplitude * (G.sqrt() * (tick + 1) as f64 / 60.0).sin();
        let errors = swing.iter().enumerate().map(|(tick, x)| (x - wanted(tick)).abs());
        check.at_most("error over the amplitude", greatest(errors) / amplitude, 0.04);
    });
}

#[test]
fn a_compliant_cloth_is_the_same_spring_in_a_jerk() {
    sweep([(5, 1e-4), (9, 1e-5)], |(count, compliance), check| {
        let mut rig = Rig::space(60);
        let bar = curtain(&mut rig, count, compliance, 500.0);
        rig.retune(|settings| settings.gravity = vector(DVec3::NEG_Y * 0.02 / (500.0 * compliance))).unwrap();
        let deepest = greatest(rig.watch(1.0, |rig| -rig.position(bar).y - 1.0));
        rig.retune_body(bar, |props| props.linear_damping = fx!(15)).unwrap();
        rig.run(3.0);
        let resting = -rig.position(bar).y - 1.0;
        check.near("stretch at rest", resting, 0.02, 0.2);
        check.near("stretch when the load comes on at once", deepest, 2.0 * resting, 0.05);
    });
}
