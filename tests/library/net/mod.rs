//! Matches over a simulated network. Only ggrs's advice to wait depends on the wall clock.

mod desyncs;
mod drawing;
mod envelope;
#[path = "../../../fuzz/src/framing.rs"]
mod framing;
#[path = "../../../fuzz/src/packets.rs"]
mod fuzz_target;
mod joining;
mod keys;
mod ledger;
mod packets;
mod playing;
mod sizes;
mod strangers;
mod table;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tautline::rollback::{Game, Player};
use tautline::{AttachmentDef, BodyId, Fx, Place, RopeDef, Vec3, World, vec3};

use crate::replay::pendulum;

/// Players push a load about, and an input of 3 raises an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rally {
    load: BodyId,
    score: i64,
    last_tick: u64,
    /// Makes a snapshot many packets long.
    ballast: Vec<u64>,
    /// Stands for a level, which a peer that joins must take from its own start.
    #[serde(skip)]
    axes: Arc<Vec<Vec3>>,
    #[serde(skip)]
    fault: Option<(u64, Fault)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Push,
    Score,
    /// Changes the game's state in one tick, and changes it back in the next.
    Flicker,
}

impl Game for Rally {
    type Input = i8;

    fn before_step(&mut self, world: &mut World, players: &[Player<i8>]) {
        for (seat, player) in players.iter().enumerate() {
            world.apply_impulse(self.load, self.axes[seat % 4] * Fx::from(i32::from(player.input))).unwrap();
            self.score = self.score.wrapping_mul(3).wrapping_add(player.input.into());
            if player.input == 3 {
                let rope = world.create_rope(RopeDef::through([Vec3::ZERO, Vec3::X]).segments(1)).unwrap();
                world.create_attachment(AttachmentDef::new(rope, Place::Start).tag(seat as u64)).unwrap();
                world.remove_rope(rope).unwrap();
            }
        }
        match self.fault.filter(|(tick, _)| *tick == world.tick()) {
            Some((_, Fault::Push)) => world.apply_impulse(self.load, Vec3::X).unwrap(),
            Some((_, Fault::Score)) => self.score ^= 1,
            Some((_, Fault::Flicker)) => self.ballast.push(7),
            None if self.ballast == [7] => self.ballast.clear(),
            None => {}
        }
    }

    fn is_over(&self, world: &World) -> bool {
        world.tick() >= self.last_tick
    }

    fn relink(&mut self, local: &Self) {
        self.axes = local.axes.clone();
    }
}

fn start(last_tick: u64) -> (World, Rally) {
    let (world, load) = pendulum();
    let axes = Arc::new(vec![vec3!(4, 0, 0), vec3!(0, 0, 4), vec3!(-3, 1, 0), vec3!(0, 1, -3)]);
    (world, Rally { load, score: 0, last_tick, ballast: Vec::new(), axes, fault: None })
}

fn input(tick: u64, seat: usize) -> i8 {
    ((tick / (3 + seat as u64)).pow(2) % 11) as i8 - 2
}

/// The same match with no network, for players with these input delays.
fn straight(ticks: u64, delays: &[u32]) -> (World, Rally) {
    let (mut world, mut game) = start(ticks);
    for tick in 0..ticks {
        let delayed = |(seat, &delay)| tick.checked_sub(u64::from(delay)).map_or(0, |tick| input(tick, seat));
        let players: Vec<_> = delays.iter().enumerate().map(delayed).map(Player::new).collect();
        game.before_step(&mut world, &players);
        world.step();
    }
    (world, game)
}
