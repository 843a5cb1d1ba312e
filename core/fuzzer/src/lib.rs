//! Hunts desyncs in generated worlds and in games. `tautline::fuzz` has the guide.

#![no_std]

extern crate alloc;
extern crate std;

mod campaign;
mod case;
mod checks;
mod coverage;
mod dice;
mod energy;
mod generator;
mod guard;
mod knots;
mod passive;
mod report;
mod roped;
mod ropes;
mod shapes;
mod shrink;
mod straight;

use std::prelude::v1::*;
use std::sync::Arc;

pub use coverage::Coverage;
pub use dice::Dice;
#[doc(hidden)]
pub use generator::{Outcome, play};
pub use report::{Check, Failure, Report};
use serde::{Deserialize, Serialize};
use tautline_engine::World;
use tautline_net::rollback::{Game, Player};
use tautline_scene::Scene;

type SetUp<G> = Box<dyn Fn(&mut World) -> G + Send + Sync>;
type Choose<I> = Box<dyn Fn(&mut Dice) -> I + Send + Sync>;

/// What to fuzz. The default is generated worlds. See the `fuzz` module for an example.
pub struct Fuzzer<G: Game = NoGame> {
    options: Options,
    set_up: SetUp<G>,
    players: usize,
    choose: Choose<G::Input>,
}

#[derive(Clone, Debug, Default)]
struct Options {
    scene: Option<Arc<Scene>>,
    has_game: bool,
    random_commands: Option<bool>,
    passive: bool,
    roped: bool,
    ticks: Option<u64>,
    threads: usize,
    keep_going: bool,
}

/// The game of a [`Fuzzer`] that has none.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct NoGame;

impl Game for NoGame {
    type Input = ();

    fn before_step(&mut self, _: &mut World, _: &[Player<()>]) {}
}

impl Default for Fuzzer {
    fn default() -> Self {
        Self {
            options: Options::default(),
            set_up: Box::new(|_| NoGame),
            players: 0,
            choose: Box::new(|_| ()),
        }
    }
}

impl<G: Game> Fuzzer<G> {
    /// How long a case is unless [`ticks`](Self::ticks) says otherwise.
    pub const TICKS: u64 = 120;

    /// Starts each case from a scene, and follows its schedule.
    #[must_use]
    pub fn scene(mut self, scene: impl Into<Arc<Scene>>) -> Self {
        self.options.scene = Some(scene.into());
        self
    }

    /// Plays a game in each case. `set_up` makes it anew for each run, and may add to the world,
    /// which is the scene's or else empty. `choose` draws one player's input, which then lasts a few ticks.
    pub fn game<H: Game>(
        self,
        set_up: impl Fn(&mut World) -> H + Send + Sync + 'static,
        players: usize,
        choose: impl Fn(&mut Dice) -> H::Input + Send + Sync + 'static,
    ) -> Fuzzer<H> {
        let options = Options { has_game: true, ..self.options };
        Fuzzer { options, set_up: Box::new(set_up), players, choose: Box::new(choose) }
    }

    /// Whether to give random commands, which create, change and remove anything. The default
    /// is to give them only if there is neither a scene nor a game.
    #[must_use]
    pub fn random_commands(mut self, random_commands: bool) -> Self {
        self.options.random_commands = Some(random_commands);
        self
    }

    /// Says that nothing drives the world after its first commands, so that it must gain no energy.
    /// An eighth of the generated worlds are of that kind anyway, and with this they all are.
    #[must_use]
    pub fn passive(mut self, passive: bool) -> Self {
        self.options.passive = passive;
        self
    }

    /// Says that the world keeps to what a game does, so that no rope in it may cross a surface or stretch. A sixteenth
    /// of the generated worlds are roped parties, tangles and nets anyway, and with this they all are.
    #[must_use]
    pub fn roped(mut self, roped: bool) -> Self {
        self.options.roped = roped;
        self
    }

    /// How long each case is.
    #[must_use]
    pub fn ticks(mut self, ticks: u64) -> Self {
        self.options.ticks = Some(ticks);
        self
    }

    /// How many cases run at once. The default, 0, is one for each core. It changes no result.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.options.threads = threads;
        self
    }

    /// Goes on after a failure, and reports the first case of each kind of failure.
    #[must_use]
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.options.keep_going = keep_going;
        self
    }
}

impl<G: Game> core::fmt::Debug for Fuzzer<G> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter
            .debug_struct("Fuzzer")
            .field("options", &self.options)
            .field("players", &self.players)
            .finish()
    }
}
