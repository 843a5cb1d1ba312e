//! What rests sleeps, and whatever could move it wakes it.

use glam::DVec3;
use tautline::{
    AttachmentDef, BodyDef, BodyId, BodyKind, Error, Fx, Place, Snapshot, Target, Vec3, World, fx, vec3,
};

use crate::check::{greatest, sweep};
use crate::contacts::{MASSES, at_each_rate};
use crate::rig::{G, Link, RATES, Rig, cuboid, leaning, line, vector, weight};
use crate::shapes::{FLOORS, SOLIDS, ball, cube, floor, floor_of, pyramid, solid};

fn drowsy(rate: u32) -> Rig {
    let mut rig = Rig::earth(rate);
    rig.retune(|settings| settings.sleep = true).unwrap();
    rig
}

/// How many dynamic bodies and ropes are awake.
fn awake(world: &World) -> usize {
    let bodies =
        world.bodies().filter(|(_, body)| body.props().kind == BodyKind::Dynamic && !body.is_asleep());
    bodies.count() + world.ropes().filter(|(_, rope)| !rope.is_asleep()).count()
}

#[test]
fn a_pyramid_sleeps_within_a_second_and_falls_without_its_floor() {
    sweep(at_each_rate(MASSES), |(mass, rate), check| {
        let mut rig = drowsy(rate);
        let ground = rig.add(floor());
        let boxes = pyramid(&mut rig, 4, mass);
        rig.run(1.0);
        check.at_most("bodies awake", awake(&rig) as f64, 0.0);
        let top = boxes[boxes.len() - 1];
        let (pose, forces) =
            (rig[top].pose(), |rig: &Rig| Vec::from_iter(rig.contacts().map(|contact| contact.force())));
        let before = forces(&rig);
        rig.run(1.0);
        check.that(rig[top].pose() == pose && rig[top].velocity() == Vec3::ZERO, "it is quite still");
        check.that(before.len() == 16 && forces(&rig) == before, "its contacts keep their forces");
        rig.remove_body(ground).unwrap();
        rig.run(1.0);
        check.near("the speed of the fall", -rig.velocity(top).y, G, 0.01);
    });
}

#[test]
fn every_solid_sleeps_on_every_floor() {
    sweep(SOLIDS.into_iter().flat_map(|kind| FLOORS.map(|level| (kind, level))), |(kind, level), check| {
        let mut rig = drowsy(60);
        rig.add(floor_of(level));
        let body = rig.add(weight(30.0, [0.1, 0.5, 0.15]).shape(solid(kind)));
        rig.run(1.0);
        check.that(rig[body].is_asleep(), "it sleeps");
    });
}

#[test]
fn a_hanging_load_sleeps_and_keeps_its_tension() {
    sweep(at_each_rate([10.0, 10_000.0]), |(mass, rate), check| {
        let mut rig = drowsy(rate);
        let (_, link) = rig.hang(mass, [0.0, -5.0, 0.0], 10);
        rig.run(1.0);
        check.at_most("members awake", awake(&rig) as f64, 0.0);
        check.near("force", rig.force(link.start), (mass + 1.0) * G, 0.01);
    });
}

#[test]
fn a_swing_never_freezes_at_its_top() {
    sweep(
        at_each_rate([(1.0, 60.0), (10.0, 3.0), (50.0, 0.5), (200.0, 0.1)]),
        |((length, degrees), rate), check| {
            let mut rig = drowsy(rate);
            let (load, _) = rig.hang(500.0, leaning(length, degrees), 4);
            let period = std::f64::consts::TAU * (length / G).sqrt();
            let asleep = rig.watch(1.2 * period, |rig| rig[load].is_asleep());
            check.that(!asleep.contains(&true), "it stays awake");
        },
    );
}

#[test]
fn what_is_slow_but_not_at_rest_stays_awake() {
    for rate in RATES {
        let mut rig = drowsy(rate);
        let belt = rig.add(floor().kind(BodyKind::Kinematic).velocity(vec3!(0.002, 0, 0)));
        rig.add(cube(1.0, [0.0, 0.5, 0.0]));
        rig.add(weight(1.0, [5.0, 9.0, 0.0]).gravity_scale(fx!(0.002)));
        rig.add(weight(1.0, [9.0, 0.5, 0.0]).shape(ball(0.5)).angular_velocity(Vec3::Y).friction(Fx::ZERO));
        assert!(rig.watch(3.0, |rig| awake(rig)).iter().all(|&count| count == 3), "{rate} Hz");
        assert!(!rig[belt].is_asleep());
    }
}

/// One island and a bystander, all asleep. A box lies on another that stands on a plinth, and a
/// rope from the upper one holds a lamp beside them.
struct Yard {
    rig: Rig,
    plinth: BodyId,
    low: BodyId,
    high: BodyId,
    lamp: BodyId,
    cord: Link,
    bystander: BodyId,
}

impl Yard {
    fn new(plinth: BodyKind) -> Self {
        let mut rig = drowsy(60);
        rig.add(floor());
        let plinth = rig.add(cube(1.0, [0.0, 2.5, 0.0]).kind(plinth));
        let low = rig.add(cube(50.0, [0.0, 3.5, 0.0]));
        let high = rig.add(weight(50.0, [0.0, 4.1, 0.0]).shape(cuboid([1.0, 0.1, 0.5])));
        let lamp = rig.add(weight(5.0, [1.0, 2.0, 0.0]).shape(ball(0.1)));
        let cord = rig.link(high, line([[1.0, 4.0, 0.0], [1.0, 2.0, 0.0]], 4), lamp);
        let bystander = rig.add(cube(1.0, [20.0, 0.5, 0.0]));
        rig.run(2.0);
        assert_eq!(awake(&rig), 0, "the yard does not sleep");
        Self { rig, plinth, low, high, lamp, cord, bystander }
    }
}

type Cause = fn(&mut Yard) -> Result<(), Error>;

const CAUSES: &[(&str, Cause)] = &[
    ("an impulse", |yard| yard.rig.apply_impulse(yard.low, vec3!(0, 100, 0))),
    ("a force", |yard| yard.rig.apply_force(yard.lamp, vec3!(300, 0, 0))),
    ("a torque", |yard| yard.rig.apply_torque(yard.high, vec3!(0, 3_000, 0))),
    ("a velocity", |yard| yard.rig.set_velocity(yard.lamp, Vec3::Z)),
    ("a pose", |yard| yard.rig.set_pose(yard.low, vec3!(-5, 0.5, 0))),
    ("a new mass", |yard| yard.rig.retune_body(yard.lamp, |props| props.mass = fx!(200))),
    ("a plucked rope", |yard| yard.rig.apply_particle_impulse(yard.cord.rope, Place::Particle(2), Vec3::Z)),
    ("a removed support", |yard| yard.rig.remove_body(yard.plinth)),
    ("a removed member", |yard| yard.rig.remove_body(yard.low)),
    ("a moved support", |yard| yard.rig.set_pose(yard.plinth, vec3!(0, 2, 0))),
    ("a shrunk support", |yard| {
        yard.rig.retune_body(yard.plinth, |props| props.shape = Some(cuboid([0.4; 3])))
    }),
    ("a freed support", |yard| yard.rig.retune_body(yard.plinth, |props| props.kind = BodyKind::Dynamic)),
    ("a support that is now a sensor", |yard| yard.rig.retune_body(yard.plinth, |props| props.sensor = true)),
    ("a sinking support", |yard| {
        yard.rig.retune_body(yard.plinth, |props| props.kind = BodyKind::Kinematic)?;
        yard.rig.set_velocity(yard.plinth, vec3!(0, -0.5, 0))
    }),
    ("a removed rope", |yard| yard.rig.remove_rope(yard.cord.rope)),
    ("a removed attachment", |yard| yard.rig.remove_attachment(yard.cord.start)),
    ("a broken attachment", |yard| {
        yard.rig.retune_attachment(yard.cord.end, |props| props.break_force = Some(fx!(9)))
    }),
    ("a new load", |yard| {
        let load = yard.rig.create_body(weight(300.0, [1.0, 1.0, 0.0]))?;
        yard.rig.create_attachment(AttachmentDef::new(yard.cord.rope, Place::End).target(load)).map(drop)
    }),
    ("a post put in its way", |yard| {
        yard.rig.create_body(cube(1.0, [1.55, 2.0, 0.0]).kind(BodyKind::Fixed)).map(drop)
    }),
    ("a kinematic ram", |yard| {
        yard.rig
            .create_body(cube(1.0, [1.0, 2.0, -1.0]).kind(BodyKind::Kinematic).velocity(vec3!(0, 0, 2)))
            .map(drop)
    }),
    ("a thrown ball", |yard| {
        yard.rig
            .create_body(weight(20.0, [0.0, 3.6, -3.0]).shape(ball(0.2)).velocity(vec3!(0, 0, 40)))
            .map(drop)
    }),
];

#[test]
fn each_cause_wakes_its_island_alone_and_acts_as_if_nothing_slept() {
    let cases = (0..CAUSES.len())
        .flat_map(|index| [BodyKind::Fixed, BodyKind::Kinematic].map(|kind| (CAUSES[index].0, index, kind)));
    sweep(cases, |(_, index, kind), check| {
        let [mut yard, mut wakeful] = [(); 2].map(|()| Yard::new(kind));
        wakeful.rig.retune(|settings| settings.sleep = false).unwrap();
        let island = [yard.low, yard.high, yard.lamp];
        let starts = island.map(|body| yard.rig.position(body));
        for yard in [&mut yard, &mut wakeful] {
            CAUSES[index].1(yard).unwrap();
        }
        let live: Vec<_> =
            island.into_iter().zip(starts).filter(|(id, _)| yard.rig.body(*id).is_some()).collect();
        let all_awake = yard.rig.watch(0.4, |rig| live.iter().all(|&(body, _)| !rig[body].is_asleep()));
        wakeful.rig.run(0.4);
        check.that(all_awake.contains(&true), "the whole island wakes");
        check.that(yard.rig[yard.bystander].is_asleep(), "the bystander sleeps on");
        check.at_least(
            "movement",
            greatest(live.iter().map(|&(body, start)| yard.rig.position(body).distance(start))),
            1e-3,
        );
        for (body, _) in live {
            check.close("position", yard.rig.position(body), wakeful.rig.position(body), 0.005);
        }
    });
}

#[test]
fn a_change_of_gravity_or_switching_sleep_off_wakes_everything() {
    let Yard { mut rig, bystander, lamp, .. } = Yard::new(BodyKind::Fixed);
    let asleep = rig.snapshot();
    rig.retune(|settings| settings.gravity = Vec3::Y).unwrap();
    rig.run(1.0);
    for body in [bystander, lamp] {
        assert!((rig.velocity(body).y - 1.0).abs() < 0.05, "{}", rig.velocity(body));
    }
    rig.load(&asleep);
    rig.retune(|settings| settings.sleep = false).unwrap();
    assert!(rig.watch(2.0, |rig| awake(rig)).iter().all(|&count| count == 5));
}

#[test]
fn a_kinematic_hook_that_starts_to_move_wakes_its_load() {
    type Move = fn(&mut World, BodyId, Vec3) -> Result<(), Error>;
    let moves: [Move; 3] =
        [|world, hook, _| world.set_velocity(hook, vec3!(0, 0.02, 0)), World::move_to, World::set_pose];
    sweep(0..moves.len(), |index, check| {
        let mut rig = drowsy(60);
        let [hook, load] = [BodyDef::kinematic(), weight(100.0, [0.0, -3.0, 0.0])].map(|def| rig.add(def));
        rig.link(hook, line([[0.0; 3], [0.0, -3.0, 0.0]], 5), load);
        rig.run(1.5);
        check.that(rig[load].is_asleep(), "it sleeps at first");
        rig.watch(3.0, |rig| {
            let next = vector(rig.position(hook) + DVec3::Y * 0.02 / 60.0);
            moves[index](rig, hook, next).unwrap();
        });
        check.close("position", rig.position(load), [0.0, -2.94, 0.0], 0.003);
    });
}

#[test]
fn a_refused_command_and_a_query_wake_nothing() {
    let Yard { mut rig, low, high, .. } = Yard::new(BodyKind::Fixed);
    rig.retune_body(low, |props| props.mass = Fx::ZERO).unwrap_err();
    rig.separation(low, high).unwrap();
    rig.step();
    assert_eq!(awake(&rig), 0);
}

#[test]
fn a_fresh_world_goes_on_alike_while_a_wrecking_ball_wakes_a_pyramid() {
    let mut rig = drowsy(60);
    rig.add(floor_of("mesh"));
    let boxes = pyramid(&mut rig, 3, 5.0);
    let (top, swing) = (DVec3::new(-0.5, 6.6, 0.0), leaning(6.0, -80.0));
    let wrecker = rig.add(weight(500.0, top + swing).shape(ball(0.5)));
    rig.link(Target::World, line([top, top + swing], 10), wrecker);
    let (mut copy, mut history) = (World::default(), vec![false]);
    for tick in 0..200 {
        // Bytes give a world with no past, and a load gives one with a stale past.
        let (snapshot, mut fresh) = (rig.snapshot(), World::default());
        fresh.load(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap());
        copy.load(&snapshot);
        [&mut *rig, &mut fresh, &mut copy].into_iter().for_each(World::step);
        assert_eq!([fresh.hash(), copy.hash()], [rig.hash(); 2], "tick {tick}");
        assert_eq!(fresh.events(), rig.events());
        copy.step();
        history.push(rig[boxes[0]].is_asleep());
    }
    history.dedup();
    assert!(history.starts_with(&[false, true, false]), "asleep: {history:?}");
    assert!(rig.position(boxes[0]).distance(DVec3::Y * 0.5) > 1.0, "the pyramid still stands");
}

#[test]
fn a_tall_pole_that_is_slowly_starting_to_fall_does_not_sleep() {
    sweep(at_each_rate([true, false]), |(is_hinged, rate), check| {
        let mut rig = drowsy(rate);
        let lean = glam::DQuat::from_rotation_z(2e-5);
        let pole = weight(200.0, lean * DVec3::Y * 5.1).rotation(crate::rig::turn(lean));
        let pole = rig.add(pole.shape(tautline::Shape::Capsule { radius: fx!(0.1), half_height: fx!(5) }));
        if is_hinged {
            rig.create_joint(tautline::JointDef::hinge(pole, Vec3::ZERO, Vec3::Z)).unwrap();
        } else {
            rig.add(floor());
        }
        let heights = rig.watch(12.0, |rig| -rig.position(pole).y);
        check.at_least("its fall", greatest(heights) + 5.1, 4.9);
    });
}
