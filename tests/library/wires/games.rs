//! What players do with ropes: they run about tied together, and throw things into nets.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec3;
use tautline::fuzz::Dice;
use tautline::{AttachmentDef, BodyDef, Place, RopeId, Shape, Target};

use super::{RADIUS, cylinder, level};
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, turn, vector, weight};

#[test]
fn roped_players_put_no_rope_through_a_mesh_and_no_false_tension_in_one() {
    sweep(0..3, |seed, check| {
        let (mut rig, mut dice) = (Rig::earth(60), Dice::new(0, seed));
        let corners =
            [[-90.0, 0.0, -90.0], [90.0, 0.0, -90.0], [90.0, 0.0, 90.0], [-90.0, 0.0, 90.0]].map(vector);
        rig.add(BodyDef::fixed().shape(Shape::mesh(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap()));
        let capsule = Shape::Capsule { radius: fixed(0.3), half_height: fixed(0.5) };
        let players = [0.0, 1.5, 3.0]
            .map(|x| rig.add(weight(70.0, [x, 0.8, 0.0]).shape(capsule.clone()).lock_rotation([true; 3])));
        for (x, pair) in [0.0, 1.5].into_iter().zip(players.windows(2)) {
            rig.link(pair[0], line([[x, 0.8, 0.0], [x + 0.75, 0.2, 1.4], [x + 1.5, 0.8, 0.0]], 18), pair[1]);
        }
        let seen = rig.watch(8.0, |rig| {
            if rig.tick() % 10 == 0 {
                let (sin, cos) = (dice.share().to_f64() * TAU).sin_cos();
                let player = players[rig.tick() as usize / 10 % 3];
                rig.set_velocity(player, vector([4.0 * cos, dice.pick(&[0.0, 3.0]), 4.0 * sin])).unwrap();
            }
            let lowest = least(rig.ropes().flat_map(|(id, _)| rig.centre_line(id)).map(|at| at.y));
            let tension =
                greatest(rig.ropes().flat_map(|(_, rope)| rope.tension()).map(|pull| pull.to_f64()));
            (lowest, rig.worst_stretch(), tension)
        });
        check.at_least("the lowest point", least(seen.iter().map(|at| at.0)), 0.0);
        check.at_most("stretch", greatest(seen.iter().map(|at| at.1)), 0.015);
        // No more can come of it than stopping a player in one tick, from twice the speed of a run and a hop.
        check.at_most("tension", greatest(seen.iter().map(|at| at.2)), 70.0 * 10.0 * 60.0);
    });
}

/// So many ropes each way, half a metre apart, tied at each crossing and to the world.
fn net(rig: &mut Rig, count: u32, slack: f64) -> Vec<RopeId> {
    let half = 0.25 * f64::from(count + 1);
    let mut lay = |along: DVec3, across: DVec3, at: u32| {
        let middle = across * (0.5 * f64::from(at) - half);
        let rope = line([middle - along * half, middle + along * half], 2 * count + 2).tension(fixed(-slack));
        rig.link(Target::World, rope, Target::World).rope
    };
    let ropes = Vec::from_iter(
        [(DVec3::X, DVec3::Z), (DVec3::Z, DVec3::X)]
            .into_iter()
            .flat_map(|axes| (1..=count).map(move |at| (axes, at)))
            .map(|((along, across), at)| lay(along, across, at)),
    );
    let (warp, weft) = ropes.split_at(count as usize);
    for (&rope, (&other, at)) in
        warp.iter().flat_map(|rope| weft.iter().zip(1..).map(move |other| (rope, other)))
    {
        rig.attach(AttachmentDef::new(rope, Place::Particle(2 * at)).target(other));
    }
    ropes
}

#[test]
fn a_net_catches_a_crate_and_bears_its_weight() {
    sweep([(4, 2_000.0), (10, 100.0)], |(count, mass): (u32, f64), check| {
        let mut rig = Rig::earth(60);
        let ropes = net(&mut rig, count, 0.04);
        let load =
            rig.add(weight(mass, [0.1, 1.2, 0.05]).shape(cuboid([0.6, 0.3, 0.6])).linear_damping(fixed(1.0)));
        let start = rig.energy();
        let seen = rig.watch(2.5, |rig| {
            let held = rig.attachments().filter(|(_, held)| held.target() == Target::World);
            (
                rig.energy() - start,
                rig.worst_stretch(),
                held.map(|(_, held)| held.force_vector().y.to_f64()).sum::<f64>(),
            )
        });
        check.at_most("energy gained, as a height", greatest(seen.iter().map(|at| at.0)) / (mass * G), 0.001);
        check.at_most("stretch", greatest(seen.iter().map(|at| at.1)), 0.01);
        check.near(
            "the anchors' lift",
            mean(seen[90..].iter().map(|at| at.2)),
            (mass + ropes.len() as f64) * G,
            0.05,
        );
        check.at_least("height", rig.position(load).y, -0.1 * f64::from(count + 1));
    });
}

#[test]
fn a_net_keeps_its_length_wherever_a_crate_lands() {
    // At these places a corner of the crate snatches a mesh that is still slack.
    sweep(
        [
            [0.1321087932, 0.349784967],
            [-0.1960499807, 0.3547422694],
            [-0.0493186832, 0.2720672555],
            [-0.0293754798, 0.2714607655],
        ],
        |[x, z], check| {
            let mut rig = Rig::earth(60);
            net(&mut rig, 6, 0.05);
            rig.add(weight(100.0, [x, 1.5, z]).shape(cuboid([0.6, 0.4, 0.6])));
            check.at_most("stretch", greatest(rig.watch(1.0, |rig| rig.worst_stretch())), 0.005);
        },
    );
}

#[test]
fn a_load_and_the_free_rope_that_it_hits_keep_their_momentum() {
    sweep([2.0, 8.0, 25.0], |speed: f64, check| {
        let mut rig = Rig::space(60);
        let bar = weight(0.5, [0.2, 0.3, 0.0]).shape(cylinder(0.08)).rotation(turn(level()));
        rig.add(bar.velocity(vector([0.0, -speed, 0.0])));
        rig.lay(line([[-1.2, 0.0, 0.0], [1.2, 0.0, 0.0]], 20).mass(fixed(0.5)));
        rig.run(2.0);
        check.close("momentum", rig.momentum(), [0.0, -0.5 * speed, 0.0], 0.03 * 0.5 * speed);
    });
}

#[test]
fn a_tether_winds_on_the_post_that_it_is_tied_to() {
    let mut rig = Rig::space(60);
    let post = rig.add(super::peg(cylinder(0.2), DVec3::ZERO, 0.5));
    let ball = rig.add(weight(10.0, [2.2, 0.0, 0.0]).velocity(vector([0.0, 4.0, 0.0])));
    let link = rig.link(post, line([[0.2, 0.0, 0.0], [2.2, 0.0, 0.0]], 20).mass(fixed(0.1)), ball);
    let nearest = rig.watch(2.0, |rig| least(rig.samples(link.rope).iter().map(|at| at.truncate().length())));
    assert!(least(nearest) > 0.2 - RADIUS, "it passed into its post");
    // After a quarter turn, the free length is that of an involute: l² falls by 2·R·v in a second.
    let (reach, wound) = (0.2 + RADIUS, 2.0 - FRAC_PI_2 * 2.0 / 4.0);
    let wanted = (4.0 - 2.0 * reach * 4.0 * wound + reach * reach).sqrt();
    assert!(
        (rig.position(ball).length() - wanted).abs() < 0.05,
        "{} for {wanted}",
        rig.position(ball).length()
    );
}
