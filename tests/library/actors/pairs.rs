//! Actors against ropes, each other and themselves.

use glam::DVec3;
use tautline::{ActorDef, ActorId, BodyDef, ParticleSet, Place, Snapshot, Target, World, fx};

use super::{cube, floor, pole, sheet};
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, vector, weight};

const KINDS: [&str; 4] = ["rope", "rod", "cloth", "soft body"];

fn pairs() -> impl Iterator<Item = [&'static str; 2]> {
    KINDS.into_iter().flat_map(|under| KINDS.map(|over| [under, over])).filter(|&pair| pair != ["rope"; 2])
}

/// Two bars along z, or a surface, held with the top at y = 0.
fn support(rig: &mut Rig, kind: &str, friction: f64) -> Vec<tautline::AttachmentId> {
    let (bars, friction) =
        ([-0.15, 0.15].map(|x| [-0.6, 0.6].map(|z| DVec3::new(x, -0.02, z))), fixed(friction));
    let actors = match kind {
        "rope" => {
            let links =
                bars.map(|ends| rig.link(Target::World, line(ends, 7).friction(friction), Target::World));
            return links.iter().flat_map(|link| [link.start, link.end]).collect();
        }
        "rod" => bars.map(|ends| ActorDef::rod(ends.map(vector), 7)).to_vec(),
        "cloth" => vec![sheet([-0.6, -0.01, -0.6], 1.2, 5).mass(fx!(2))],
        _ => vec![
            ActorDef::soft_box(vector([0.0, -0.21, 0.0]), vector([0.6, 0.2, 0.6]), [4, 2, 4]).mass(fx!(2)),
        ],
    };
    let hold = |def: ActorDef| {
        let actor = rig.cast(def.friction(friction));
        let points = rig.particles(actor).into_iter().zip(0..);
        let held: Vec<_> =
            points.filter(|(at, _)| at.z.abs() > 0.59 || at.y < -0.4).map(|(_, index)| index).collect();
        // A rod that could spin would be a roller.
        rig.attach(super::group(actor, held).orientation(kind == "rod"))
    };
    actors.into_iter().map(hold).collect()
}

/// Half a metre along x, with its lowest particles 5 cm up.
fn burden(rig: &mut Rig, kind: &str, mass: f64, friction: f64) -> ParticleSet {
    let (ends, mass, friction) = ([[-0.25, 0.05, 0.03], [0.25, 0.05, 0.03]], fixed(mass), fixed(friction));
    let def = match kind {
        "rope" => return rig.lay(line(ends, 5).mass(mass).friction(friction).damping(fx!(2))).into(),
        "rod" => ActorDef::rod([ends[0], ends[1], [0.25, 0.05, 0.2], [-0.25, 0.05, 0.2]].map(vector), 7),
        "cloth" => sheet([-0.25, 0.05, -0.22], 0.5, 6),
        _ => cube([0.0, 0.3, 0.02], 1e4 * mass.to_f64(), 3),
    };
    rig.cast(def.mass(mass).friction(friction).damping(fx!(2))).into()
}

fn points(rig: &Rig, set: ParticleSet) -> Vec<DVec3> {
    match set {
        ParticleSet::Rope(rope) => rig.points(rope),
        ParticleSet::Actor(actor) => rig.particles(actor),
        _ => unreachable!(),
    }
}

#[test]
fn each_kind_bears_each_kind_with_its_weight() {
    sweep(pairs().flat_map(|pair| [(pair, 0.5), (pair, 50.0)]), |([under, over], mass), check| {
        let mut rig = Rig::earth(60);
        let (holds, load) = (support(&mut rig, under, 0.8), burden(&mut rig, over, mass, 0.8));
        rig.run(2.0);
        let lift = |rig: &mut Rig| holds.iter().map(|&hold| rig[hold].force_vector().y.to_f64()).sum();
        check.near("force on the holds", mean(rig.watch(0.5, lift)), (mass + 2.0) * G, 0.03);
        check.at_least("highest point", greatest(points(&rig, load).iter().map(|at| at.y)), -0.05);
    });
}

#[test]
fn a_blow_between_two_kinds_keeps_momentum() {
    sweep(pairs().filter(|pair| !pair.contains(&"rope")), |[first, second], check| {
        let mut rig = Rig::space(60);
        let def = |kind, y: f64, turn: DVec3| match kind {
            "rod" => ActorDef::rod([-0.5, 0.5].map(|side| vector(DVec3::Y * y + turn * side)), 5),
            "cloth" => sheet(DVec3::new(-0.3, y, -0.3) + turn * 0.01, 0.6, 4),
            _ => cube(DVec3::Y * y + turn * 0.01, 1e5, 2),
        };
        let struck = rig.cast(def(first, 0.0, DVec3::X).mass(fx!(1)));
        let striker = rig.cast(def(second, -1.0, DVec3::Z).mass(fx!(3)).velocity(vector(DVec3::Y * 4.0)));
        rig.run(0.5);
        let speed = |actor: ActorId| {
            let (own, shares) = (rig[actor].velocities(), shares(&rig, actor));
            own.iter().zip(&shares).map(|(velocity, share)| velocity.y.to_f64() * share).sum::<f64>()
        };
        check.near("momentum", speed(struck) + 3.0 * speed(striker), 12.0, 0.01);
        check.at_least("the struck one's speed", speed(struck), 2.0);
    });
}

/// Each particle's share of the mass, from what an impulse does to it.
fn shares(world: &World, actor: ActorId) -> Vec<f64> {
    let (mut world, mass, count) = (world.clone(), world[actor].props().mass, world[actor].particles().len());
    let share = |index: u32| {
        world.set_particle_velocity(actor, Place::Particle(index), vector(DVec3::ZERO)).unwrap();
        world.apply_particle_impulse(actor, Place::Particle(index), tautline::Vec3::X * mass).unwrap();
        1.0 / world[actor].velocities()[index as usize].x.to_f64()
    };
    (0..count as u32).map(share).collect()
}

#[test]
fn friction_between_two_kinds_holds_up_to_its_angle() {
    let cases = [["soft body", "cloth"], ["cloth", "soft body"], ["soft body", "rope"], ["rod", "rod"]];
    sweep(cases.into_iter().flat_map(|pair| [(pair, 0.2), (pair, 0.5)]), |([under, over], slope), check| {
        let mut rig = Rig::earth(60);
        support(&mut rig, under, 0.3);
        // A support that sagged would be another slope.
        let held: Vec<_> = rig.actors().map(|(id, actor)| (id, actor.particles().len() as u32)).collect();
        held.into_iter().for_each(|(actor, count)| _ = rig.hold(actor, 0..count, Target::World));
        let load = burden(&mut rig, over, 0.1, 0.3);
        rig.run(1.5);
        rig.retune(|settings| settings.gravity = vector([0.0, -G, G * slope])).unwrap();
        let places = rig.watch(0.5, |rig| mean(points(rig, load).iter().map(|at| at.z)));
        if slope < 0.3 {
            check.at_most("creep", (places[29] - places[14]).abs(), 0.002);
        } else {
            // Its damping of 2/s slows it too.
            let wanted = G * (slope - 0.3) / 2.0 * (0.5 - (1.0 - (-1.0f64).exp()) / 2.0);
            check.near("way", places[29] - places[0], wanted, 0.25);
        }
    });
}

#[test]
fn a_rod_bears_a_loaded_rope_that_runs_over_it() {
    sweep([1.0, 1_000.0], |mass, check| {
        let mut rig = Rig::earth(60);
        let bar = rig.cast(pole(2.0, 1e4 * mass, 9).radius(fx!(0.1)));
        let ends = rig.hold(bar, [0, 9], Target::World);
        let way = [[1.0, -1.0, -0.13], [1.0, 0.13, -0.13], [1.0, 0.13, 0.13], [1.0, -1.0, 0.13]];
        let loads = [way[0], way[3]].map(|at| rig.add(weight(mass, at).linear_damping(fx!(3))));
        let rope = rig.link(loads[0], line(way, 30), loads[1]).rope;
        rig.run(2.0);
        check.near(
            "force on the rod's ends",
            mean(rig.watch(0.5, |rig| rig.force(ends))),
            (2.0 * mass + 3.0) * G,
            0.02,
        );
        check.at_least("the rope's top", greatest(rig.points(rope).iter().map(|at| at.y)), 0.1);
    });
}

#[test]
fn a_cloth_that_is_folded_over_lies_on_itself() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let edges = [DVec3::Z * 0.3, DVec3::X * 1.5].map(vector);
        let cloth = rig.cast(ActorDef::cloth_grid(vector([0.0, 0.01, 0.0]), edges, [4, 16]).damping(fx!(2)));
        for index in 32..64 {
            let (row, z) = (f64::from(index / 4 - 8), f64::from(index % 4) / 10.0);
            rig.set_particle_position(cloth, Place::Particle(index), vector([0.7 - row / 10.0, 0.11, z]))
                .unwrap();
        }
        rig.run(2.0);
        let far = rig.particles(cloth)[48..60].iter().map(|at| at.y).collect::<Vec<_>>();
        check.near("height of the upper layer", mean(far), 0.03, 0.1);
    });
}

#[test]
fn a_rod_that_crosses_itself_lies_on_itself() {
    sweep([()], |(), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let way = [[-1.0, 0.02, 0.0], [1.0, 0.02, 0.0], [1.0, 0.1, 1.0], [0.0, 0.2, 1.0], [0.0, 0.2, -1.0]];
        let soft = tautline::Material::rod(tautline::wide!(0.01), tautline::wide!(0.01));
        let rod = rig.cast(ActorDef::rod(way.map(vector), 40).material(soft).damping(fx!(3)));
        rig.run(2.0);
        let crossing =
            rig.actor_touches().find(|touch| touch.other == rod).map(|touch| touch.point.y.to_f64());
        check.near("height of the crossing", crossing.unwrap_or_default(), 0.04, 0.05);
    });
}

#[test]
fn a_light_plank_bears_a_heavy_cushion_without_sinking() {
    sweep([(0.2, 200.0), (0.05, 2_000.0)], |(light, heavy), check| {
        let mut rig = Rig::earth(60);
        rig.add(floor());
        let plank = rig.add(weight(light, [0.0, 0.1, 0.0]).shape(crate::rig::cuboid([0.6, 0.1, 0.6])));
        let cushion = rig.cast(cube([0.0, 0.48, 0.0], 5e3 * heavy, 3).mass(fixed(heavy)));
        let depths = rig.watch(1.5, |rig| {
            let lowest = least(rig.particles(cushion).iter().map(|at| at.y));
            (rig.position(plank).y + 0.11 - lowest).max(0.1 - rig.position(plank).y)
        });
        check.at_most("deepest overlap", greatest(depths), 0.002);
    });
}

#[test]
fn categories_and_attachments_decide_what_passes_through() {
    sweep(["nothing", "mask", "attached"], |reason, check| {
        let mut rig = Rig::earth(60);
        let ends = [DVec3::NEG_Z, DVec3::Z];
        let rope = rig.link(Target::World, line(ends, 10), Target::World).rope;
        let towel = rig.cast(
            sheet([-0.5, 0.1, -0.5], 1.0, 8).mask(if reason == "mask" { 2 } else { 1 }).damping(fx!(2)),
        );
        if reason == "attached" {
            rig.hold(towel, [0], rope);
        }
        rig.run(1.5);
        check.that(
            (rig.actor_touches().any(|touch| touch.other == rope)) == (reason == "nothing"),
            "they touch or not",
        );
    });
}

#[test]
fn two_that_lie_on_each_other_sleep_and_the_upper_falls_when_the_lower_goes() {
    sweep([["soft body", "cloth"], ["soft body", "rope"], ["rope", "soft body"]], |[under, over], check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        support(&mut rig, under, 0.8);
        let load = burden(&mut rig, over, 0.5, 0.8);
        rig.run(6.0);
        check.that(rig.actors().all(|(_, actor)| actor.is_asleep()), "they sleep");
        let sets: Vec<ParticleSet> =
            rig.ropes().map(|(id, _)| id.into()).chain(rig.actors().map(|(id, _)| id.into())).collect();
        for set in sets.into_iter().filter(|&set| set != load) {
            match set {
                ParticleSet::Rope(rope) => rig.remove_rope(rope).unwrap(),
                ParticleSet::Actor(actor) => rig.remove_actor(actor).unwrap(),
                _ => unreachable!(),
            }
        }
        rig.run(1.0);
        check.at_most("highest point", greatest(points(&rig, load).iter().map(|at| at.y)), -1.0);
    });
}

#[test]
fn each_pair_has_the_same_future_when_it_is_restored() {
    for [under, over] in pairs() {
        let mut rig = Rig::earth(60);
        support(&mut rig, under, 0.5);
        burden(&mut rig, over, 3.0, 0.5);
        let mut touched = false;
        for tick in 0..16 {
            let mut fresh = World::from(Snapshot::from_bytes(&rig.snapshot().to_bytes()).unwrap());
            rig.step();
            fresh.step();
            assert_eq!(fresh.hash(), rig.hash(), "{over} on {under} at tick {tick}");
            touched |= rig.actor_touches().count() > 0;
        }
        assert!(touched, "{over} on {under}");
    }
}

#[test]
fn each_kind_slides_out_along_a_spinning_paddle_as_a_bead_does() {
    sweep(
        KINDS.into_iter().flat_map(|kind| [(kind, 3.0), (kind, 8.0), (kind, 30.0)]),
        |(kind, spin), check| {
            let (mut rig, height) = (Rig::space(60), 0.04);
            let paddle = BodyDef::kinematic().shape(cuboid([8.0, 0.02, 1.0])).friction(fx!(0));
            let paddle = rig.add(paddle.angular_velocity(vector(DVec3::Z * spin)));
            let ends = [-0.2, 0.2].map(|z| DVec3::new(0.5, height, z));
            let actor = match kind {
                "rope" => None,
                "rod" => Some(ActorDef::rod(ends.map(vector), 4)),
                "cloth" => Some(sheet([0.45, height, -0.05], 0.1, 3)),
                _ => Some(ActorDef::soft_box(vector([0.5, height + 0.05, 0.0]), vector([0.05; 3]), [2; 3])),
            };
            let set: ParticleSet = match actor {
                Some(def) => rig.cast(def.mass(fx!(0.1)).radius(fx!(0.02))).into(),
                None => rig.lay(line(ends, 4)).into(),
            };
            let seen = rig.watch(2.0 / spin, |rig| {
                let points = match set {
                    ParticleSet::Rope(id) => rig[id].particles(),
                    ParticleSet::Actor(id) => rig[id].particles(),
                    _ => unreachable!(),
                };
                Vec::from_iter(
                    points.iter().map(|&point| rig.rotation(paddle).inverse() * DVec3::from(point)),
                )
            });
            check.at_least(
                "the least height",
                least(seen.iter().flatten().map(|point| point.y)),
                height - 0.0004 * spin,
            );
            // It starts at rest, so on the paddle it starts with the speed that its height gives.
            let (last, angle) = (&seen[seen.len() - 1], spin * seen.len() as f64 / 60.0);
            let [reach, lever] = [0, 1].map(|axis| mean(last.iter().map(|point| point[axis])));
            check.near("its distance from the axis", reach, 0.5 * angle.cosh() + lever * angle.sinh(), 0.05);
        },
    );
}
