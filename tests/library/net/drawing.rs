//! Poses that ease out a correction.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tautline::net::{Conditions, Match, MatchDef, SimulatedNetwork};
use tautline::rollback::{Game, Player};
use tautline::{ActorDef, BodyDef, Fx, Pose, Quat, RopeDef, Settings, Vec3, World, fx, vec3};

use super::table::FRAME;

/// A button moves a body, a rope and a rod by a metre, and turns the body by half a radian.
#[derive(Clone, Serialize, Deserialize)]
struct Shove;

impl Game for Shove {
    type Input = bool;

    fn before_step(&mut self, world: &mut World, players: &[Player<bool>]) {
        if players[1].input {
            let (body, rope) = (world.bodies().next().unwrap().0, world.ropes().next().unwrap().0);
            world.set_pose(body, Pose::new(Vec3::X, Quat::from_axis_angle(Vec3::Y, fx!(0.5)))).unwrap();
            let rod = world.actors().next().unwrap().0;
            for (index, position) in [vec3!(1, 0, 0), vec3!(1, 1, 0)].into_iter().enumerate() {
                world.set_particle_position(rope, tautline::Place::Particle(index as u32), position).unwrap();
                world
                    .set_particle_position(rod, tautline::Place::Particle(index as u32), position + Vec3::Z)
                    .unwrap();
            }
        }
    }
}

/// What is left to go of the body's shift, of its turn and of the rope's and the rod's shift, in each frame from
/// the one in which seat 0 learns of the shove.
fn gaps(tune: impl Fn(MatchDef<usize>) -> MatchDef<usize>) -> Vec<[Fx; 4]> {
    let mut settings = Settings::default();
    settings.gravity = Vec3::ZERO;
    let mut world = World::new(settings).unwrap();
    let body = world.create_body(BodyDef::dynamic()).unwrap();
    let rope = world.create_rope(RopeDef::through([Vec3::ZERO, Vec3::Y]).segments(1)).unwrap();
    let rod = world.create_actor(ActorDef::rod([Vec3::Z, Vec3::Z + Vec3::Y], 1)).unwrap();
    let network = SimulatedNetwork::new(0, Conditions::default().latency(Duration::from_millis(100)));
    let enter =
        |seat| Match::new(tune(MatchDef::player([0, 1], seat)), network.socket(seat), world.clone(), Shove);
    let (mut peers, mut gaps) = ([0, 1].map(|seat| enter(seat).unwrap()), Vec::new());
    let mut shown = World::default();
    while gaps.len() < 100 {
        network.pass(FRAME);
        peers.iter_mut().for_each(|peer| _ = peer.advance(FRAME, peer.world().tick() == 20).unwrap());
        peers[0].ease_into(&mut shown);
        let (pose, point) = (shown[body].pose(), shown[rope].points().last().unwrap());
        assert_eq!((Some(pose), shown.tick()), (peers[0].eased_pose(body), peers[0].world().tick()));
        if peers[0].world()[body].position() == Vec3::X {
            gaps.push(
                [
                    pose.position.x,
                    pose.rotation.to_scaled_axis().y * fx!(2),
                    point.x,
                    shown[rod].particles()[1].x,
                ]
                .map(|done| Fx::ONE - done),
            );
        }
    }
    gaps
}

#[test]
fn a_correction_halves_in_each_half_life_and_then_is_gone() {
    let gaps = gaps(|def| def.ease_half_life(FRAME * 4));
    for (frame, share) in [(0, fx!(0.8409)), (3, fx!(0.5)), (7, fx!(0.25)), (15, fx!(0.0625))] {
        assert!(
            gaps[frame].iter().all(|gap| (*gap / share - Fx::ONE).abs() < fx!(0.05)),
            "{frame}: {:?}",
            gaps[frame]
        );
    }
    assert!(gaps[99].iter().all(|gap| gap.abs() < fx!(1e-7)));
}

#[test]
fn a_correction_beyond_the_limit_or_with_no_half_life_is_a_jump() {
    for gaps in [gaps(|def| def.ease_limit(fx!(0.9))), gaps(|def| def.ease_half_life(Duration::ZERO))] {
        assert!(gaps[0].iter().all(|gap| gap.abs() < fx!(1e-7)), "{:?}", gaps[0]);
    }
}
