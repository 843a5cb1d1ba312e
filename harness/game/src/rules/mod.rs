//! The game's own state, and how each tick's inputs become commands to the world.

pub mod barge;
pub mod cargo;
pub mod crane;
pub mod harbour;
pub mod tackle;

use serde::{Deserialize, Serialize};
use tautline::rollback::{Game, Player};
use tautline::{Error, Fx, Settings, World};

use barge::Shipping;
use cargo::Cargo;
use crane::Crane;

pub const TICK_RATE: u32 = 60;
/// The controls are dead until this tick, so that both players have seen the harbour.
pub const FIRST_TICK: u64 = 2 * TICK_RATE as u64;
const TICK: Fx = Fx::from_ratio(1, TICK_RATE as i64);

/// A player. The state holds this and never a `usize`, whose size differs between machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    Red,
    Blue,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    /// Its seat in a match, and its place in each array of two.
    pub fn seat(self) -> usize {
        self as usize
    }

    pub fn rival(self) -> Self {
        Self::BOTH[1 - self.seat()]
    }

    pub fn name(self) -> &'static str {
        ["red", "blue"][self.seat()]
    }
}

/// The keys that a player holds. ggrs predicts that they stay held, so the rules find the presses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The way to move the hook along x, y and z. Only the signs count.
    pub travel: [i8; 3],
    pub hook: bool,
    pub saw: bool,
}

/// All that decides the future and is not in the world. It rolls back with the world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dockside {
    pub cranes: [Crane; 2],
    pub cargo: Cargo,
    pub shipping: Shipping,
    pub last_tick: u64,
}

impl Dockside {
    /// The start of a match, which every peer makes for itself.
    pub fn start(seconds: u32) -> Result<(World, Self), Error> {
        let mut world = World::new(Settings::default().tick_rate(TICK_RATE))?;
        harbour::build(&mut world)?;
        let game = Self {
            cranes: [Crane::new(&mut world, Side::Red)?, Crane::new(&mut world, Side::Blue)?],
            cargo: Cargo::new(&mut world)?,
            shipping: Shipping::new(&mut world)?,
            last_tick: FIRST_TICK + u64::from(seconds) * u64::from(TICK_RATE),
        };
        Ok((world, game))
    }

    /// The points that have sailed, and those that are aboard and may yet be stolen.
    pub fn score(&self, side: Side) -> u32 {
        self.shipping.shipped[side.seat()] + self.cargo.points_aboard(side)
    }

    pub fn leader(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|side| self.score(*side) > self.score(side.rival()))
    }

    fn command(&mut self, world: &mut World, players: &[Player<Input>]) -> Result<(), Error> {
        if world.tick() >= FIRST_TICK {
            for (crane, player) in self.cranes.iter_mut().zip(players) {
                crane.operate(world, player.input)?;
            }
        }
        // Both saws bite before either rope parts, so that neither seat has the edge.
        let [red, blue] = &self.cranes;
        let bites = [blue.tackle.bite(world, &red.tackle)?, red.tackle.bite(world, &blue.tackle)?];
        for (victim, bite) in self.cranes.iter_mut().zip(bites) {
            if let Some(along) = bite {
                victim.tackle.cut(world, along)?;
            }
        }
        self.shipping.sail(world, &mut self.cargo)?;
        self.cargo.restock(world)
    }
}

impl Game for Dockside {
    type Input = Input;

    fn before_step(&mut self, world: &mut World, players: &[Player<Input>]) {
        // A refusal is the same on every peer, so a match can go on. But it is a fault of these rules.
        let outcome = self.command(world, players);
        debug_assert!(outcome.is_ok(), "{outcome:?}");
    }

    fn after_step(&mut self, world: &World) {
        self.cargo.review(world, &self.cranes, self.shipping.barge);
    }

    fn is_over(&self, world: &World) -> bool {
        world.tick() >= self.last_tick
    }
}
