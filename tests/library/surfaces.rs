//! The centre of mass, rolling resistance, belts, the properties of parts, and what a touch tells.

use glam::{DQuat, DVec3};
use tautline::scene::Scene;
use tautline::{BodyDef, Filter, Fx, JointDef, PartProps, Place, Pose, Shape, Vec3, fx, vec3};

use crate::check::{greatest, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, ground, line, slab, turn, vector, weight};
use crate::shapes::ball;

#[test]
fn a_body_hangs_with_its_centre_of_mass_under_the_pivot() {
    let mut rig = Rig::earth(60);
    let def = weight(500.0, [0.0, -0.5, 0.0]).shape(cuboid([0.5; 3])).centre_of_mass(vec3!(0.4, 0, 0.3));
    let load = rig.add(def.angular_damping(fx!(8)));
    assert_eq!(rig[load].center_of_mass(), vec3!(0.4, -0.5, 0.3));
    rig.create_joint(JointDef::ball(load, Vec3::ZERO)).unwrap();
    rig.run(8.0);
    assert!(DVec3::from(rig[load].center_of_mass()).distance(DVec3::NEG_Y * 0.5_f64.sqrt()) < 0.002);
}

#[test]
fn a_weighted_ball_or_drum_rocks_at_its_period() {
    let drum = Shape::Cylinder { radius: fx!(0.5), half_height: fx!(1) };
    sweep([(ball(0.5), 0.1), (drum, 0.125)], |(shape, gyration_squared), check| {
        let mut rig = Rig::earth(240);
        rig.add(ground().friction(fx!(2)));
        let lying = DQuat::from_rotation_z(0.05) * DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
        let toy = rig.add(
            weight(3.0, [0.0, 0.5, 0.0]).shape(shape).rotation(turn(lying)).centre_of_mass(vec3!(0, 0, 0.2)),
        );
        rig.run(std::f64::consts::PI * ((gyration_squared + 0.09) / (0.2 * G)).sqrt());
        check.close("middle after half a period", rig.position(toy), [0.05, 0.5, 0.0], 0.001);
    });
}

#[test]
fn what_rolls_slows_by_its_resistance_and_sleeps() {
    let drum = |radius| Shape::Cylinder { radius: fixed(radius), half_height: fixed(radius) };
    let rollers =
        [(0.1, 1.4, 0.05, 1.0), (1.0, 1.5, 0.1, 5e3), (0.02, 1.4, 0.2, 0.01), (0.3, 1.5, 0.03, 40.0)];
    sweep(RATES.into_iter().zip(rollers), |(rate, (radius, inertia, resistance, mass)), check| {
        let mut rig = Rig::earth(rate);
        rig.retune(|settings| settings.sleep = true).unwrap();
        rig.add(ground().rolling_resistance(fixed(resistance)));
        let def =
            weight(mass, [0.0, radius, 0.0]).shape(if inertia < 1.45 { ball(radius) } else { drum(radius) });
        let def = def.rotation(turn(DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2))).velocity(Vec3::X);
        let roller =
            rig.add(def.angular_velocity(vector(DVec3::NEG_Z / radius)).rolling_resistance(fx!(0.01)));
        let slowing = resistance * G / inertia;
        rig.run(1.0 / slowing + 1.0);
        check.near("way", rig.position(roller).x, 0.5 / slowing, 0.04);
        check.that(rig[roller].is_asleep(), "it sleeps");
    });
}

#[test]
fn resistance_holds_a_ball_on_a_slope_below_its_angle() {
    sweep([0.08_f64, 0.15], |grade, check| {
        let (mut rig, angle) = (Rig::earth(60), grade.atan());
        rig.retune(|settings| settings.gravity = vector(DVec3::new(angle.sin(), -angle.cos(), 0.0) * G))
            .unwrap();
        rig.add(ground());
        let roller = rig.add(weight(2.0, [0.0, 0.2, 0.0]).shape(ball(0.2)).rolling_resistance(fx!(0.1)));
        rig.run_restoring(2.0);
        let speed = 2.0 * G * (angle.sin() - 0.1 * angle.cos()).max(0.0) / 1.4;
        check.close("velocity", rig.velocity(roller), [speed, 0.0, 0.0], 0.0005 + speed * 0.03);
    });
}

#[test]
fn a_belt_draws_bodies_and_ropes_to_its_velocity() {
    sweep(RATES.into_iter().zip([0.5, 20.0, 3e3, 1.0]), |(rate, mass), check| {
        let mut rig = Rig::earth(rate);
        rig.retune(|settings| settings.sleep = true).unwrap();
        let across = turn(DQuat::from_rotation_y(std::f64::consts::FRAC_PI_2));
        let belt = rig.add(ground().rotation(across).surface_velocity(vec3!(0, 5, 3)));
        let load = rig.add(weight(mass, [0.0, 0.25, 0.0]).shape(cuboid([0.5, 0.25, 0.5])));
        let rope = rig.lay(line([[0.0, 0.02, 2.0], [2.0, 0.02, 3.0]], 8));
        rig.run(0.5);
        check.close("velocity on the way", rig.velocity(load), [0.25 * G, 0.0, 0.0], 0.03);
        rig.run(1.0);
        check.close("velocity", rig.velocity(load), [3.0, 0.0, 0.0], 0.001);
        check.close("the rope's", rig[rope].velocity_at(Place::End).unwrap().into(), [3.0, 0.0, 0.0], 0.01);
        rig.retune_body(belt, |props| props.surface_velocity = vec3!(0, 0, 0.002)).unwrap();
        rig.run(2.0);
        check.near("the slowest speed", rig.velocity(load).x, 0.002, 0.02);
    });
}

#[test]
fn a_body_drives_itself_on_tracks() {
    let mut rig = Rig::earth(60);
    rig.add(ground());
    let tank = rig
        .add(weight(900.0, [0.0, 0.3, 0.0]).shape(cuboid([2.0, 0.3, 1.0])).surface_velocity(vec3!(-2, 0, 0)));
    rig.run(1.0);
    assert!(rig.velocity(tank).distance(DVec3::X * 2.0) < 1e-3);
}

/// A floor whose halves meet at x = 0, as a compound and as a mesh.
fn halves(props: [PartProps; 2]) -> [BodyDef; 2] {
    let parts = [-10.0, 10.0].map(|x| (Pose::from(vector([x, -1.0, 0.0])), cuboid([10.0, 1.0, 10.0])));
    let vertices = [-20.0, 0.0, 20.0].map(|x| [vector([x, 0.0, -10.0]), vector([x, 0.0, 10.0])]);
    let mesh = Shape::mesh(vertices.as_flattened(), &[[0, 1, 2], [2, 1, 3], [2, 3, 4], [4, 3, 5]]).unwrap();
    [
        Shape::compound(&parts).unwrap().with_part_props(&props, &[0, 1]),
        mesh.clone().with_part_props(&props, &[0, 0, 1, 1]),
    ]
    .map(|shape| BodyDef::fixed().tag(1).shape(shape.unwrap()))
}

#[test]
fn each_part_has_its_own_friction_bounce_and_tag() {
    let props = [PartProps::default().friction(Fx::ZERO).restitution(fx!(0.5)).tag(7), PartProps::default()];
    sweep(0..2, |index, check| {
        let mut rig = Rig::earth(60);
        rig.add(halves(props)[index].clone());
        let puck = rig
            .add(weight(1.0, [-2.0, 0.02, 0.0]).shape(cuboid([0.05, 0.02, 0.05])).velocity(vec3!(4, 0, 0)));
        let balls = [-5.0, 5.0].map(|x| rig.add(weight(1.0, [x, 1.1, 3.0]).shape(ball(0.1))));
        let ropes =
            [-5.0, 5.0].map(|x| rig.lay(line([[x, 0.02, -5.0], [x, 0.02, -4.0]], 4).velocity(Vec3::X)));
        rig.run_restoring(0.5);
        let heights = rig.watch(1.0, |rig| balls.map(|ball| rig.position(ball).y - 0.1));
        check.near("bounce on the ice", greatest(heights.iter().map(|both| both[0])), 0.25, 0.02);
        check.at_most("bounce beside it", greatest(heights.iter().map(|both| both[1])), 0.001);
        check.near("where the puck stops", rig.position(puck).x, 16.0 / G, 0.04);
        let speeds = ropes.map(|rope| rig[rope].velocities()[0].x.to_f64());
        check.close("the ropes' speeds", DVec3::new(speeds[0], speeds[1], 0.0), DVec3::X, 0.01);
        let tags = [-9.0, 9.0].map(|x| {
            rig.cast_ray(vector([x, 1.0, 0.0]), -Vec3::Y, fx!(2), Filter::default()).unwrap().unwrap().tag
        });
        check.that(tags == [7, 1], "hits have the parts' tags");
    });
}

#[test]
fn each_part_has_its_own_filter() {
    let props = [PartProps::default().categories(2).mask(4), PartProps::default()];
    for floor in halves(props) {
        let mut rig = Rig::earth(60);
        rig.add(floor.mask(1));
        let falls = [(-5.0, 1, true), (-3.0, 4, false), (3.0, 1, false), (5.0, 4, true)];
        let things = falls.map(|(x, categories, _)| {
            let rope = line([[x, 0.1, 2.0], [x, 0.1, 3.0]], 4).categories(categories);
            (rig.add(weight(1.0, [x, 0.2, 0.0]).shape(ball(0.1)).categories(categories)), rig.lay(rope))
        });
        rig.run(1.0);
        for ((body, rope), (x, _, falls)) in things.into_iter().zip(falls) {
            assert_eq!(
                [rig.position(body).y < -1.0, rig.point(rope, Place::Start).y < -1.0],
                [falls; 2],
                "at {x}"
            );
        }
        let finds = |x: f64| {
            rig.cast_ray(vector([x, 1.0, 9.0]), -Vec3::Y, fx!(2), Filter::default().mask(2))
                .unwrap()
                .is_some()
        };
        assert!(finds(-1.0) && !finds(1.0));
    }
}

#[test]
fn a_touch_tells_where_and_how_hard() {
    sweep(RATES.into_iter().zip([0.05, 1.0, 5.0, 0.3]), |(rate, drop), check| {
        let mut rig = Rig::earth(rate);
        rig.add(halves([PartProps::default(), PartProps::default().tag(9)])[0].clone());
        rig.add(weight(2.0, [3.0, drop + 0.2, 1.0]).shape(ball(0.2)).tag(4));
        let touches = rig
            .watch(1.5, |rig| Vec::from_iter(rig.events().iter().filter_map(|event| event.touch)))
            .concat();
        check.that(
            touches.len() == 1 && (touches[0].parts, touches[0].part_tags) == ([1, 0], [9, 4]),
            "it touches the second part once",
        );
        check.close("point", touches[0].point.into(), [3.0, 0.0, 1.0], 0.002);
        check.close("normal", touches[0].normal.into(), DVec3::Y, 1e-6);
        // It is that of the last substep before the touch.
        check.at_most(
            "miss in speed",
            (touches[0].speed.to_f64() - (2.0 * G * drop).sqrt()).abs(),
            2.0 * G / 240.0,
        );
    });
}

#[test]
fn values_out_of_range_are_refused_by_name() {
    let mut rig = Rig::earth(60);
    rig.refuses("rolling_resistance", |world| world.create_body(ground().rolling_resistance(fx!(-0.1))));
    rig.refuses("surface_velocity", |world| world.create_body(ground().surface_velocity(vec3!(0, 0, 1001))));
    rig.refuses("centre_of_mass", |world| {
        world.create_body(BodyDef::dynamic().centre_of_mass(vec3!(20_000, 0, 0)))
    });
    let (field, usual) =
        (Shape::height_field(2, &[Fx::ZERO; 4], [Fx::ONE; 2]).unwrap(), PartProps::default());
    rig.refuses("materials", |_| ball(1.0).with_part_props(&[usual], &[0]));
    rig.refuses("material_indices", |_| field.clone().with_part_props(&[usual], &[0]));
    rig.refuses("material_indices", |_| field.clone().with_part_props(&[usual], &[0, 1]));
    rig.refuses("restitution", |_| field.clone().with_part_props(&[usual.restitution(fx!(2))], &[0, 0]));
}

#[test]
fn scene_keys_give_parts_their_properties() {
    let keys = "tag = 3, friction = 1, restitution = 0.5, rolling_resistance = 0.25, surface_velocity = [1, 0, 0], categories = 2, mask = 6";
    let text = format!(
        "[[body]]\nshape = {{ type = 'compound', parts = [{{ type = 'sphere', radius = 1 }}, {{ type = 'sphere', radius = 2, {keys} }}] }}
        [[body]]\nkind = 'fixed'
        shape = {{ type = 'height_field', cell = [1, 1], heights = [[0, 0], [0, 0]], materials = [{{}}, {{ {keys} }}], material_indices = [0, 1] }}"
    );
    let scene = Scene::parse(&text).unwrap();
    let mut world = scene.world();
    scene.apply_due(&mut world).unwrap();
    let props =
        PartProps::default().tag(3).friction(fx!(1)).restitution(fx!(0.5)).rolling_resistance(fx!(0.25));
    let wanted = [PartProps::default(), props.surface_velocity(Vec3::X).categories(2).mask(6)].map(Some);
    let found = world
        .bodies()
        .map(|(_, body)| [0, 1].map(|part| body.props().shape.as_ref()?.part_props(part).copied()));
    assert_eq!(Vec::from_iter(found), [wanted; 2]);
}

#[test]
fn a_filter_skips_many_bodies() {
    let mut rig = Rig::earth(60);
    let walls = Vec::from_iter((0..40).map(|at| rig.add(slab([f64::from(at), 0.0, 0.0], [0.1; 3]))));
    let filter = Filter::default()
        .skip(walls[0])
        .skip_all(walls[1..33].iter().rev().chain(&walls[1..5]).copied())
        .unwrap();
    assert_eq!(rig.cast_ray(-Vec3::X, Vec3::X, fx!(100), filter).unwrap().unwrap().body, walls[33]);
    rig.refuses("skip", |_| filter.skip_all([walls[39]]));
}
