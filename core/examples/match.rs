// Two players tug at a tonne on a rope, over a bad network: cargo run --example match --features ggrs
use std::time::Duration;

use tautline::net::{Conditions, Match, MatchDef, Notice, SimulatedNetwork, Stage};
use tautline::rollback::{Game, Player};
use tautline::{AttachmentDef, BodyDef, BodyId, Fx, Place, RopeDef, World, fx, vec3};

/// The game's own state. It rolls back, and is compared and recorded, with the world.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct Tug {
    load: BodyId,
    pulls: [u32; 2],
}

impl Game for Tug {
    /// Whether the player holds the button.
    type Input = bool;

    fn before_step(&mut self, world: &mut World, players: &[Player<bool>]) {
        for (seat, pull) in [vec3!(2_000, 0, 0), vec3!(-2_000, 0, 0)].into_iter().enumerate() {
            if players[seat].input && world.apply_force(self.load, pull).is_ok() {
                self.pulls[seat] += 1;
            }
        }
    }

    fn is_over(&self, world: &World) -> bool {
        world.tick() == 300
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::default();
    let load = world.create_body(BodyDef::dynamic().position(vec3!(0, -5, 0)).mass(fx!(1_000)))?;
    let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(0, -5, 0)]))?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load).break_force(fx!(13_000)))?;

    // A real game has one peer in each process, on a `UdpSocket` or any other ggrs socket.
    let conditions = Conditions::default().latency(Duration::from_millis(80)).loss(fx!(0.1));
    let (network, frame) = (SimulatedNetwork::new(1, conditions), Duration::from_secs(1) / 60);
    let mut peers = Vec::new();
    for seat in [0, 1] {
        let game = Tug { load, pulls: [0; 2] };
        peers.push(Match::new(MatchDef::player([0, 1], seat), network.socket(seat), world.clone(), game)?);
    }

    while peers.iter().any(|peer| peer.stage() != Stage::Closed) {
        network.pass(frame);
        for (seat, peer) in peers.iter_mut().enumerate() {
            let button = (peer.world()[load].velocity().x >= Fx::ZERO) == (seat == 0);
            peer.advance(frame, button)?;
            for notice in peer.notices() {
                if let Notice::Confirmed(event) = notice {
                    println!("seat {seat} hears {} at tick {}", event.kind.label(), event.tick);
                }
            }
            let _where_to_draw = peer.eased_pose(load);
        }
    }
    assert_eq!(peers[0].confirmed_snapshot().hash(), peers[1].confirmed_snapshot().hash());
    println!("pulls: {:?}, {:?}", peers[0].confirmed_game().pulls, peers[0].statistics());
    Ok(())
}
