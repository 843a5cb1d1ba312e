//! Cars on wheel joints.

use glam::DVec3;
use tautline::scene::Scene;
use tautline::{BodyId, JointDef, JointId, JointProps, Motor, Quat, Suspension, Vec3, World, fx, vec3};

use super::velocity_motor;
use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, ground, vector, weight};
use crate::shapes::ball;

const RADIUS: f64 = 0.4;

/// It faces x, on a wheelbase of 3 m. Each wheel weighs a fortieth of the chassis, and the front ones come first.
struct Car {
    chassis: BodyId,
    wheels: [JointId; 4],
}

impl Car {
    fn new(rig: &mut Rig, mass: f64) -> Self {
        rig.add(ground().friction(fx!(2)));
        let chassis = rig.add(weight(mass, [0.0, 0.7, 0.0]).shape(cuboid([2.0, 0.2, 0.8])));
        let suspension = Suspension { stiffness: fixed(25.0 * mass), damping: fixed(3.0 * mass) };
        let wheels = [[1.5, 0.9], [1.5, -0.9], [-1.5, 0.9], [-1.5, -0.9]].map(|[x, z]| {
            let wheel = rig.add(weight(mass / 40.0, [x, RADIUS, z]).shape(ball(RADIUS)));
            rig.join(
                JointDef::wheel(wheel, chassis, -Vec3::Z, Vec3::Y)
                    .suspension(suspension)
                    .limits([fx!(-0.1), fx!(0.2)]),
            )
        });
        rig.run(1.5);
        Self { chassis, wheels }
    }
}

fn tune(rig: &mut Rig, wheels: &[JointId], change: impl Fn(&mut JointProps)) {
    wheels.iter().for_each(|&wheel| rig.retune_joint(wheel, &change).unwrap());
}

#[test]
fn a_car_sags_gathers_speed_and_brakes_by_its_forces() {
    sweep(RATES.into_iter().zip([1200.0, 4.0, 2e4, 300.0]), |(rate, mass), check| {
        let mut rig = Rig::earth(rate);
        let Car { chassis, wheels } = Car::new(&mut rig, mass);
        check.near("sag", rig[wheels[0]].offset().to_f64(), G / 100.0, 0.005);
        // The wheels' inertia counts as 0.4 of their mass.
        let (torque, whole) = (0.5 * mass, 1.14 * mass);
        tune(&mut rig, &wheels[2..], |props| props.motor = Some(velocity_motor(100.0, torque)));
        rig.run(3.0);
        let speed = rig.velocity(chassis).x;
        check.near("speed", speed, 6.0 * torque / RADIUS / whole, 0.02);
        let from = rig.position(chassis).x;
        tune(&mut rig, &wheels, |props| props.brake = fixed(torque));
        rig.run(4.0);
        check.near("way to stop against the motors", rig.position(chassis).x - from, speed * 1.5, 0.03);
        check.at_most("last speed", rig.velocity(chassis).length(), 0.01);
    });
}

#[test]
fn a_steered_car_drives_on_ackermanns_circle() {
    let mut rig = Rig::earth(60);
    let Car { chassis, wheels } = Car::new(&mut rig, 1000.0);
    for (wheel, radius) in [(wheels[0], 10.9), (wheels[1], 9.1)] {
        tune(&mut rig, &[wheel], |props| {
            (props.steering, props.steering_speed) = (fixed(3.0_f64.atan2(radius)), Some(fx!(0.5)))
        });
    }
    rig.run_restoring(0.2);
    assert!((rig[wheels[0]].steering().to_f64() - 0.1).abs() < 1e-6);
    tune(&mut rig, &wheels[2..3], |props| props.motor = Some(velocity_motor(10.0, 800.0)));
    rig.run(3.5);
    let rear = DVec3::from(rig[chassis].velocity_at(rig[chassis].pose().to_world(vec3!(-1.5, -0.3, 0))));
    assert!((rear.length() / rig.spin(chassis).y - 10.0).abs() < 0.2, "{rear} at {}", rig.spin(chassis));
}

#[test]
fn a_car_runs_straight_at_speed_lands_on_its_stops_and_sleeps() {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    let Car { chassis, wheels } = Car::new(&mut rig, 1000.0);
    rig.teleport(chassis, vector([-150.0, 3.0, 0.0])).unwrap();
    assert!(
        (greatest(rig.watch(4.0, |rig| rig[wheels[0]].offset().to_f64())) - 0.2).abs() < 0.01
            && rig[chassis].is_asleep()
    );
    tune(&mut rig, &wheels, |props| props.motor = Some(velocity_motor(100.0, 700.0)));
    rig.run(8.0);
    assert!(rig.velocity(chassis).distance(DVec3::X * 40.0) < 0.2, "{}", rig.velocity(chassis));
}

#[test]
fn what_does_not_suit_a_wheel_is_refused() {
    let mut rig = Rig::earth(60);
    let [wheel, chassis] = [(); 2].map(|()| rig.add(weight(1.0, [0.0; 3])));
    let def = JointDef::wheel(wheel, chassis, Vec3::Z, Vec3::Y);
    rig.refuses("up", |world| world.create_joint(JointDef::wheel(wheel, chassis, Vec3::Z, Vec3::Z)));
    rig.refuses("limits", |world| world.create_joint(def.clone().limits([fx!(0), fx!(1)])));
    rig.refuses("steering", |world| world.create_joint(def.clone().steering(fx!(30))));
    rig.refuses("brake", |world| world.create_joint(def.clone().brake(fx!(-1))));
    rig.refuses("suspension", |world| {
        world.create_joint(def.suspension(Suspension { stiffness: fx!(-1), damping: fx!(0) }))
    });
}

#[test]
fn scene_keys_make_wheels_distances_gears_and_muscles() {
    let scene = Scene::parse(
        r#"
        body = [{ name = "a" }, { name = "b" }]
        joint = [
            { type = "wheel", body_a = "a", body_b = "b", axis = [0, 0, 1], suspension = { stiffness = 5, damping = 2 }, steering = 0.5, steering_speed = 1, brake = 3 },
            { type = "distance", body_a = "a", pivot = [1, 0, 0], pivot_b = [0, 1, 0] },
            { type = "ball", body_a = "a", pivot = [0, 0, 0], motor = { type = "orientation", stiffness = 2, max_torque = 3 } },
            { type = "ball", body_a = "a", pivot = [0, 0, 0], motor = { type = "spin", velocity = [1, 0, 0], max_torque = 3 } },
            { name = "p", type = "slider", body_a = "a", axis = [1, 0, 0] },
            { name = "q", type = "slider", body_a = "b", axis = [1, 0, 0] },
            { type = "gear", joints = ["p", "q"], ratio = 2 },
        ]"#,
    )
    .unwrap();
    let (mut loaded, mut built) = (scene.world(), World::default());
    scene.apply_due(&mut loaded).unwrap();
    let [a, b] = ["a", "b"].map(|name| built.create_body(tautline::BodyDef::dynamic().name(name)).unwrap());
    let wheel =
        JointDef::wheel(a, b, Vec3::Z, Vec3::Y).suspension(Suspension { stiffness: fx!(5), damping: fx!(2) });
    let [.., p, q] = [
        wheel.steering(fx!(0.5)).steering_speed(fx!(1)).brake(fx!(3)),
        JointDef::distance(a, Vec3::X, Vec3::Y),
        JointDef::ball(a, Vec3::ZERO).motor(Motor::Orientation {
            target: Quat::IDENTITY,
            stiffness: fx!(2),
            damping: fx!(0),
            max_effort: fx!(3),
        }),
        JointDef::ball(a, Vec3::ZERO).motor(Motor::Spin { velocity: Vec3::X, max_effort: fx!(3) }),
        JointDef::slider(a, Vec3::X).name("p"),
        JointDef::slider(b, Vec3::X).name("q"),
    ]
    .map(|def| built.create_joint(def).unwrap());
    built.create_joint(JointDef::gear([p, q], fx!(2))).unwrap();
    assert_eq!(loaded.hash(), built.hash());
}
