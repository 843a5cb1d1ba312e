use std::f64::consts::TAU;

use glam::DVec3;
use tautline::{
    AttachmentDef, BodyDef, BodyId, BodyKind, Fx, JointDef, Place, Pose, RopeId, Shape, Target, Vec3, World,
};

use super::{RADIUS, arc, cylinder, level, peg};
use crate::check::{greatest, least, mean, sweep};
use crate::joints::velocity_motor;
use crate::rig::{G, RATES, Rig, cuboid, fixed, ground, leaning, line, slab, turn, vector, weight};

/// A prism of many flat faces about y.
fn facets(radius: f64, sides: u32) -> Vec<Vec3> {
    let corner = |index: u32| {
        let (sin, cos) = (f64::from(index / 2) / f64::from(sides) * TAU).sin_cos();
        vector([radius * cos, f64::from(index % 2) * 2.0 - 1.0, radius * sin])
    };
    (0..2 * sides).map(corner).collect()
}

fn tube(radius: f64, sides: u32) -> Shape {
    let triangles: Vec<_> =
        (0..2 * sides).map(|at| [at, at + 1, at + 2].map(|at| at % (2 * sides))).collect();
    Shape::mesh(&facets(radius, sides), &triangles).unwrap()
}

#[test]
fn tonnes_slide_over_a_smooth_peg_of_any_shape_as_in_atwoods_machine() {
    let radius = fixed(0.25);
    let shapes = [
        ("cylinder", cylinder(0.25)),
        ("capsule", Shape::Capsule { radius, half_height: Fx::ONE }),
        ("hull", Shape::hull(&facets(0.25, 12)).unwrap()),
        ("mesh", tube(0.25, 24)),
        ("compound", Shape::compound(&[(Pose::IDENTITY, cylinder(0.25))]).unwrap()),
    ];
    sweep((0..shapes.len()).map(|at| (shapes[at].0, at, RATES[at % 4])), |(_, at, rate), check| {
        let mut rig = Rig::earth(rate);
        rig.add(peg(shapes[at].1.clone(), DVec3::ZERO, 0.0));
        let pair = rig.drape(0.25, 180.0, [10_000.0, 5_000.0], |rope| rope);
        check.near("acceleration", rig.fall_rate(pair.loads[0]), G / 3.0, 0.01);
        check.near("tension", rig.force(pair.link.start), 10_000.0 * G * 2.0 / 3.0, 0.01);
        check.at_most("stretch", rig.stretch(pair.link.rope).abs(), 0.001);
        let nearest = least(rig.samples(pair.link.rope).iter().map(|point| point.truncate().length()));
        check.at_least("distance from the axis", nearest, 0.25);
    });
}

#[test]
fn a_tail_that_is_whipped_off_a_peg_keeps_its_length() {
    let whips =
        [(3, 0.05, 16.0), (4, 0.05, 8.0), (4, 0.1, 11.0), (5, 0.05, 10.0), (8, 0.1, 10.0), (20, 0.25, 12.0)];
    sweep(whips, |(segments, radius, speed), check| {
        let (mut rig, side) = (Rig::earth(60), radius + RADIUS);
        rig.add(peg(cylinder(radius), DVec3::ZERO, 0.2));
        let ends = [side, -side].map(|x| DVec3::new(x, -1.0, 0.0));
        let load = rig.add(weight(50.0, ends[0]).velocity(vector(DVec3::NEG_Y * speed)));
        let path = [vec![ends[0]], arc([0.0; 2], side, [0.0, 180.0], 0.0), vec![ends[1]]].concat();
        let rope = rig.lay(line(path, segments));
        rig.attach(AttachmentDef::new(rope, Place::Start).target(load));
        check.at_most("stretch", greatest(rig.watch(0.6, |rig| rig.stretch(rope))), 0.01);
    });
}

/// The greatest stretch of a rope, and its greatest tension over the force that would give it a speed within a tick.
fn worst_of_haul(rig: &mut Rig, rope: RopeId, speed: f64) -> [f64; 2] {
    let unit = rig[rope].props().mass.to_f64() * speed * rig.rate();
    let seen = rig.watch(1.0, |rig| {
        [rig.stretch(rope), greatest(rig[rope].tension().iter().map(|pull| pull.to_f64())) / unit]
    });
    [0, 1].map(|at| greatest(seen.iter().map(|both| both[at])))
}

#[test]
fn a_free_rope_that_is_hauled_round_a_square_post_keeps_its_length_and_does_not_lock() {
    let hauls = [4.0, 6.0, 8.0].into_iter().flat_map(|speed| [0.05, 0.2].map(|half| (speed, half)));
    let hauls =
        hauls.flat_map(|(speed, half): (f64, f64)| [8, 13, 25].map(|segments| (speed, half, segments)));
    let (mut stretches, mut tensions): (Vec<f64>, Vec<f64>) = hauls
        .map(|(speed, half, segments)| {
            let (mut rig, side) = (Rig::earth(60), half + 0.03);
            rig.add(slab([0.0; 3], [half, half, 2.0]));
            let path = [[side, -half - 0.3, 0.0], [side, side, 0.0], [-side, side, 0.0], [-side, -3.0, 0.0]];
            let way = vector([0.6 * speed, -0.8 * speed, 0.0]);
            let hand = rig.add(BodyDef::kinematic().position(vector(path[0])).velocity(way));
            let rope = rig.lay(line(path, segments));
            rig.tie(rope, Place::Start, hand);
            worst_of_haul(&mut rig, rope, speed).into()
        })
        .unzip();
    // The tail whips, so a single haul's worst tick is a matter of chance.
    stretches.sort_by(f64::total_cmp);
    tensions.sort_by(f64::total_cmp);
    assert!(stretches[15] < 0.0075, "{stretches:?}");
    // The capstan law for a turn of 217°, on a tail that is whipped to twice the speed.
    assert!(tensions[12] < 2.0 * (0.5 * 217_f64.to_radians()).exp(), "{tensions:?}");
}

#[test]
fn a_rope_that_lies_on_stairs_is_snatched_up_them_with_no_false_tension() {
    sweep([(5.0, 10), (6.0, 16), (6.8, 10), (6.8, 30)], |(speed, segments), check| {
        let mut rig = Rig::earth(60);
        rig.add(ground());
        for step in [0.0, 1.0, 2.0, 3.0, 4.0, 5.0] {
            rig.add(slab([5.0 + 0.4 * step, 0.125 + 0.25 * step, 0.0], [5.0, 0.125, 2.0]));
        }
        let path = [[2.5, 1.7, 0.0], [1.9, 1.6, 0.0], [-0.3, 0.3, 0.0], [-3.0, 0.03, 0.3]];
        let hand = rig.add(BodyDef::kinematic().position(vector(path[0])));
        let rope = rig.lay(line(path, segments));
        rig.tie(rope, Place::Start, hand);
        rig.run(0.5);
        rig.set_velocity(hand, vector([speed, 0.0, 0.5])).unwrap();
        rig.step();
        let tension = greatest(rig[rope].tension().iter().map(|pull| pull.to_f64()));
        // All of its kilogram in one tick, by the capstan law for half a turn on the steps' edges, and as much again for its slack.
        check.at_most("tension", tension, 2.0 * speed * 60.0 * (0.5 * TAU / 2.0).exp());
    });
}

/// A load on a block that hangs in four falls, and the weight that hangs on the hauling part.
fn tackle(rig: &mut Rig, load: f64, haul: f64) -> [BodyId; 2] {
    let sheave = |x: f64| (Pose::new(vector([x, 0.0, 0.0]), turn(level())), cylinder(0.15));
    let sheaves = Shape::compound(&[sheave(-0.34), sheave(0.34)]).unwrap();
    rig.add(BodyDef::fixed().shape(sheaves.clone()).position(vector([0.17, 0.0, 0.0])).friction(Fx::ZERO));
    let block = rig.add(weight(10.0, [-0.17, -3.0, 0.0]).shape(sheaves).friction(Fx::ZERO));
    let (cargo, hand) =
        (rig.add(weight(load - 10.0, [-0.17, -4.5, 0.0])), rig.add(weight(haul, [0.68, -2.0, 0.0])));
    rig.create_joint(JointDef::ball(cargo, vector([-0.17, -3.4, 0.0])).body_b(block)).unwrap();
    let mut points = vec![DVec3::new(-0.68, 0.0, 0.0)];
    for (x, y, to) in [(-0.51, -3.0, 360.0), (-0.17, 0.0, 0.0), (0.17, -3.0, 360.0), (0.51, 0.0, 0.0)] {
        points.extend(arc([x, y], 0.17, [180.0, to], 0.0));
    }
    points.push(rig.position(hand));
    rig.link(Target::World, line(points, 60), hand);
    [cargo, hand]
}

#[test]
fn a_block_and_tackle_of_four_falls_lifts_four_times_its_haul() {
    sweep(
        [(1_000.0, 250.0), (10_000.0, 2_500.0), (1_000.0, 300.0), (10_000.0, 2_000.0)],
        |(load, haul), check| {
            let mut rig = Rig::earth(60);
            let [cargo, hand] = tackle(&mut rig, load, haul);
            let rising = G * (4.0 * haul - load) / (load + 16.0 * haul);
            check.at_most(
                "error in the load's acceleration",
                (rig.fall_rate(cargo) + rising).abs(),
                0.003 + 0.03 * rising.abs(),
            );
            let held = rig.attachments().map(|(id, _)| rig.force(id));
            check.near("tension", mean(held), load * (G + rising) / 4.0, 0.01);
            check.close("the haul's velocity", rig.velocity(hand), rig.velocity(cargo) * -4.0, 0.01);
            check.at_most("stretch", rig.worst_stretch(), 0.001);
        },
    );
}

#[test]
fn a_load_over_a_boxs_edge_is_at_rest_within_two_seconds() {
    sweep([(1.0, 0.05), (100.0, 0.0), (10_000.0, 0.0), (10_000.0, 0.05)], |(mass, slack), check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        rig.add(BodyDef::fixed().shape(cuboid([1.0; 3])).position(vector([-1.0, -1.0, 0.0])));
        let load = rig.add(weight(mass, [RADIUS, -2.5, 0.0]));
        let path = [[-1.5, RADIUS, 0.0], [RADIUS, RADIUS, 0.0], [RADIUS, -2.5, 0.0]];
        let link = rig.link(Target::World, line(path, 20).tension(fixed(-slack)), load);
        rig.run(2.0);
        check.that(rig[load].is_asleep() && rig[link.rope].is_asleep(), "it sleeps");
        let round_the_corner = 1.5 + RADIUS * std::f64::consts::FRAC_PI_2;
        check.near("depth", -rig.position(load).y, rig.length(link.rope) - round_the_corner, 0.004);
        let inside = rig.samples(link.rope).into_iter().map(|point| -point.x.max(point.y));
        check.at_most("depth in the box", greatest(inside), 0.0);
    });
}

#[test]
fn a_swing_wraps_a_peg_and_unwraps_and_keeps_its_height() {
    let shapes = [cylinder(0.1), cuboid([0.1, 1.0, 0.1]), tube(0.1, 5)];
    sweep([(0, 10_000.0), (1, 1_000.0), (2, 100.0)], |(shape, mass), check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(shapes[shape].clone(), [-0.125, -2.0, 0.0], 0.0));
        let (load, link) = rig.hang(mass, leaning(4.0, 50.0), 20);
        let look = |rig: &mut Rig| (rig.position(load), rig.added_vertices(link.rope), rig.worst_stretch());
        let seen = rig.watch(4.0, look);
        for side in [-1.0, 1.0] {
            let top = greatest(seen[60..].iter().filter(|at| at.0.x * side > 0.0).map(|at| at.0.y));
            check.near("height", top + 4.0, leaning(4.0, 50.0).y + 4.0, 0.02);
        }
        check.at_most("reach past the peg", -least(seen.iter().map(|at| at.0.x)), 2.1);
        check.that(seen.iter().any(|at| at.1 > 0), "it has vertices on the peg");
        check.that(seen.iter().all(|at| at.0.x < 0.5 || at.1 == 0), "and none once it has left");
        check.at_most("stretch", greatest(seen.iter().map(|at| at.2)), 0.002);
    });
}

#[test]
fn a_swing_gains_no_energy_as_its_rope_lands_on_a_peg() {
    // Each lands at another time in its substep.
    sweep(0..8, |shift, check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(cylinder(0.24), [-0.6 - 0.004 * f64::from(shift), -1.5, 0.0], 0.0));
        let (load, link) = rig.hang(3_000.0, leaning(2.4, 87.0), 17);
        let height = |rig: &Rig| rig.position(load).y + rig.velocity(load).length_squared() / (2.0 * G);
        let seen = rig.watch(1.2, |rig| (height(rig), rig.added_vertices(link.rope)));
        let landing = seen.iter().position(|at| at.1 > 0).unwrap();
        // A velocity is half a substep old, which is worth 2 cm to a load that rises so fast.
        let gain = greatest(seen[landing..][..6].iter().map(|at| at.0)) - seen[landing - 1].0;
        check.at_most("the gain in metres", gain, 0.02);
    });
}

#[test]
fn a_tethered_ball_winds_onto_a_post_at_one_speed() {
    let riding = [10.0, 10.000_1, 10.001, 10.01].map(|speed| (speed, 0.5, true));
    sweep(
        [(10.0, 1.0, false), (6.0, 0.8, false)].into_iter().chain(riding),
        |(speed, rise, rides), check| {
            let mut rig = Rig::space(60);
            rig.add(peg(Shape::Cylinder { radius: fixed(0.1), half_height: fixed(5.0) }, DVec3::ZERO, 1.0));
            let ball = rig.add(weight(100.0, [3.0, 0.12, 0.0]).velocity(vector([0.0, -speed, rise])));
            let tether = line([[0.0, 0.12, 0.0], [3.0, 0.12, 0.0]], 20).friction(Fx::ONE).collide_self(rides);
            let link = rig.link(Target::World, tether, ball);
            let start = rig.velocity(ball).length();
            rig.run(25.0 / speed);
            let points = rig.centre_line(link.rope);
            let wound =
                -points.windows(2).map(|pair| pair[0].truncate().angle_to(pair[1].truncate())).sum::<f64>();
            check.at_least("turns", wound / TAU, 1.5);
            let kept = if rides { 0.98 } else { 0.99 };
            check.at_least("speed", rig.velocity(ball).length(), kept * start);
            check.at_most("speed", rig.velocity(ball).length(), start);
            check.at_most("stretch", rig.worst_stretch(), 0.002);
        },
    );
}

#[test]
fn a_rope_turns_a_sheave_without_slipping() {
    sweep([5.0, 2_000.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let sheave = rig.add(peg(cylinder(0.25), DVec3::ZERO, 0.5).kind(BodyKind::Dynamic).mass(fixed(mass)));
        rig.create_joint(JointDef::hinge(sheave, Vec3::ZERO, Vec3::Z)).unwrap();
        let (pair, arm) = (rig.drape(0.25, 180.0, [1_200.0, 1_000.0], |rope| rope), 0.25 + RADIUS);
        let turning_mass = mass * 0.25 * 0.25 / 2.0 / (arm * arm);
        check.near("acceleration", rig.fall_rate(pair.loads[0]), G * 200.0 / (2_200.0 + turning_mass), 0.01);
        check.near("the rim's speed", rig.spin(sheave).z * arm, rig.velocity(pair.loads[0]).y, 0.01);
    });
}

#[test]
fn a_splice_runs_over_a_smooth_peg_as_one_rope_does() {
    sweep([(0.25, 100.0), (0.2, 230.0), (0.3, 40.0)], |(radius, light), check| {
        let (mut rig, arm) = (Rig::earth(60), radius + RADIUS);
        rig.add(peg(cylinder(radius), DVec3::ZERO, 0.0));
        let [low, splice, high] = [[-arm, -5.0, 0.0], [-arm, -0.5, 0.0], [arm, -1.0, 0.0]].map(DVec3::from);
        let loads = [(light, low), (1.1 * light, high)].map(|(mass, at)| rig.add(weight(mass, at)));
        let over = [vec![splice], arc([0.0; 2], arm, [180.0, 0.0], 0.0), vec![high]].concat();
        let upper = rig.lay(line(over, 20).mass(fixed(0.1)));
        rig.tie(upper, Place::End, loads[1]);
        rig.link(loads[0], line([low, splice], 20).mass(fixed(0.1)), upper);
        rig.run(3.0);
        check.near("speed", rig.velocity(loads[0]).y, 3.0 * G / 21.0, 0.1);
    });
}

#[test]
fn a_rope_slides_along_a_sloping_bar_and_off_its_end() {
    let mut rig = Rig::earth(60);
    let tilted = glam::DQuat::from_rotation_x(0.05) * level();
    rig.add(peg(cylinder(0.1), DVec3::ZERO, 0.0).rotation(turn(tilted)));
    let pair = rig.drape(0.11, 180.0, [100.0; 2], |rope| rope);
    let hung = rig.watch(0.5, |rig| rig.force(pair.link.start));
    assert!(greatest(hung) > 0.9 * 100.0 * G);
    rig.run(4.0);
    assert!(rig.position(pair.loads[0]).y < -10.0);
    // Its two legs fall side by side, and may touch each other.
    let is_itself = |other| matches!(other, Target::Rope(id) | Target::RopeAt(id, _) if id == pair.link.rope);
    assert!(rig.rope_contacts().all(|contact| is_itself(contact.other)));
}

#[test]
fn a_rope_that_may_add_few_vertices_or_none_still_holds_its_load_on_the_peg() {
    sweep([(false, 32), (true, 1)], |(subdivide, most), check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(cylinder(0.5), DVec3::ZERO, 0.5));
        let pair =
            rig.drape(0.53, 180.0, [1_000.0, 900.0], |rope| rope.subdivide(subdivide).max_subdivisions(most));
        let start = rig.energy();
        let look = |rig: &mut Rig| (rig.energy() - start, rig.added_vertices(pair.link.rope));
        let seen = rig.watch(1.5, look);
        check.at_most(
            "energy gained, as a height",
            greatest(seen.iter().map(|at| at.0)) / (1_900.0 * G),
            0.001,
        );
        check.at_least("height", rig.position(pair.loads[0]).y, -6.2);
        check.near("tension", rig.force(pair.link.start), 1_000.0 * G, 0.05);
        let most_seen = seen[10..].iter().map(|at| at.1).max().unwrap();
        check.at_most("added vertices", most_seen as f64, if subdivide { 7.0 } else { 0.0 });
        check.at_most("stretch", rig.worst_stretch(), 0.01);
    });
}

#[test]
fn contacts_tell_where_a_rope_presses_and_how_hard() {
    let mut rig = Rig::earth(60);
    let post = rig.add(peg(cylinder(0.25), DVec3::ZERO, 0.0));
    let pair = rig.drape(0.25, 180.0, [500.0; 2], |rope| rope);
    rig.run(0.5);
    let contacts: Vec<_> = World::rope_contacts(&rig).collect();
    let lift: f64 = contacts.iter().map(|contact| (contact.normal.y * contact.force).to_f64()).sum();
    assert!((lift / (1_000.0 * G) - 1.0).abs() < 0.01, "{lift}");
    for contact in contacts {
        assert_eq!((contact.rope, contact.other), (pair.link.rope, Target::Body(post)));
        assert!((DVec3::from(contact.point).length() - 0.25).abs() < 0.001);
    }
}

#[test]
fn a_drum_winds_up_a_rope_that_is_clamped_to_it_with_no_more_than_its_loads_tension() {
    let (mut rig, mass, arm) = (Rig::earth(60), 200.0, 0.25 + RADIUS);
    let drum = rig.add(peg(cylinder(0.25), DVec3::ZERO, 0.5).kind(BodyKind::Dynamic).mass(fixed(50.0)));
    let axle = rig.create_joint(JointDef::hinge(drum, Vec3::ZERO, Vec3::Z)).unwrap();
    let mut points = arc([0.0; 2], arm, [180.0, 0.0], 0.08);
    points.push(points[points.len() - 1] - DVec3::Y * 3.0);
    let load = rig.add(weight(mass, points[points.len() - 1]));
    let link = rig.link(drum, line(points, 30), load);
    let mut speed = 0.0_f64;
    let pulls = rig.watch(2.0, |rig| {
        let motor = velocity_motor(speed, 10.0 * mass * G);
        rig.retune_joint(axle, |props| props.motor = Some(motor)).unwrap();
        speed = (speed + 0.05).min(1.5);
        rig.force(link.start)
    });
    assert!(greatest(pulls[10..].iter().copied()) < 1.5 * mass * G);
    assert!((rig.velocity(load).y / (1.5 * arm) - 1.0).abs() < 0.02, "{}", rig.velocity(load));
}

#[test]
fn a_segment_that_runs_out_of_vertices_in_a_wrap_stays_out_of_the_peg() {
    sweep([1, 4, 10], |most, check| {
        let mut rig = Rig::earth(60);
        rig.add(peg(Shape::Cylinder { radius: fixed(0.3), half_height: fixed(20.0) }, DVec3::ZERO, 0.0));
        let pair = rig.drape(0.3, 540.0, [100.0, 80.0], |rope| rope.segments(4).max_subdivisions(most));
        let nearest =
            |rig: &mut Rig| least(rig.samples(pair.link.rope).iter().map(|point| point.truncate().length()));
        check.at_least("distance from the axis", least(rig.watch(2.0, nearest)), 0.3);
    });
}
