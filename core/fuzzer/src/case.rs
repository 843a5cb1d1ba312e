//! A case as a list of actions, and a world and a game that follow one.

use std::prelude::v1::*;
use std::{format, panic, vec};

use tautline_base::codec;
use tautline_base::tree::Tree;
use tautline_engine::internal::Command;
use tautline_engine::{StateHash, World, internal};
use tautline_net::rollback::{Game, Player};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::generator::{Mix, play_mix};
use super::{Dice, Fuzzer, passive, roped};

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "most actions are commands")]
pub(super) enum Action<I> {
    Command(Command),
    /// For one tick. Without one, a player's input is the default.
    Input {
        player: usize,
        input: I,
    },
}

impl<I: serde::Serialize> Action<I> {
    pub fn describe(&self) -> String {
        match self {
            Self::Command(command) => Tree::of(command).to_string(),
            Self::Input { player, input } => {
                let input =
                    Tree::try_of(input).map_or_else(|error| error.to_string(), |tree| tree.to_string());
                format!("player {player}: {input}")
            }
        }
    }
}

/// What a case is apart from its actions.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub seed: u64,
    pub ticks: u64,
    pub is_passive: bool,
    pub is_roped: bool,
}

impl Plan {
    /// Dice for one purpose at one tick.
    pub fn dice(&self, purpose: &str, tick: u64) -> Dice {
        Dice::tame(xxh3_64_with_seed(purpose.as_bytes(), self.seed), tick)
    }
}

/// Each action's tick counts from the start, and they are in order.
#[derive(Clone)]
pub(super) struct Case<I> {
    pub plan: Plan,
    pub actions: Vec<(u64, Action<I>)>,
}

impl<I> Case<I> {
    pub fn range_at(&self, tick: u64) -> core::ops::Range<usize> {
        let before = |tick| self.actions.partition_point(|(at, _)| *at < tick);
        before(tick)..before(tick + 1)
    }
}

/// A world and a game, as one peer has them.
pub(super) struct Peer<G> {
    pub world: World,
    pub game: G,
}

impl<G: Game> Peer<G> {
    pub fn game_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Err(cause) = codec::try_encode(&self.game, &mut bytes) {
            panic!("the game's state does not serialise: {cause}");
        }
        bytes
    }

    pub fn hashes(&self) -> [StateHash; 2] {
        [self.world.hash(), StateHash(codec::checksum(&self.game_bytes()))]
    }

    /// Steps, once the tick's commands are given.
    pub fn finish_tick(&mut self) {
        self.world.step();
        self.game.after_step(&self.world);
    }
}

impl<G: Game> Fuzzer<G> {
    pub(super) fn plan(&self, seed: u64, number: u64) -> Plan {
        let (seed, ticks) =
            (xxh3_64_with_seed(&number.to_le_bytes(), seed), self.options.ticks.unwrap_or(Self::TICKS));
        let is_mixed = self.is_generated() && !self.options.passive && !self.options.roped;
        let is_passive = self.options.passive || is_mixed && number % 8 == 3;
        Plan { seed, ticks, is_passive, is_roped: self.options.roped || is_mixed && number % 16 == 6 }
    }

    pub(super) fn gives_commands(&self) -> bool {
        self.options.random_commands.unwrap_or(self.is_generated())
    }

    /// Whether the world comes from the seed alone.
    fn is_generated(&self) -> bool {
        self.options.scene.is_none() && !self.options.has_game
    }

    /// Fills an empty world, and makes the game.
    pub(super) fn furnish(&self, world: &mut World) -> G {
        self.options.scene.iter().for_each(|scene| scene.furnish(world));
        (self.set_up)(world)
    }

    pub(super) fn start(&self) -> Peer<G> {
        let mut world = World::default();
        Peer { game: self.furnish(&mut world), world }
    }

    pub(super) fn idle_players(&self) -> Vec<Player<G::Input>> {
        vec![Player::new(G::Input::default()); self.players]
    }

    /// Gives the scene's commands. Random ones may have removed what they name, on every run alike.
    pub(super) fn follow_scene(&self, world: &mut World) {
        self.options.scene.iter().for_each(|scene| _ = scene.apply_due(world));
    }

    /// Gives a tick's random commands, and changes some of the players' inputs.
    pub(super) fn improvise(
        &self,
        plan: Plan,
        tick: u64,
        world: &mut World,
        players: &mut [Player<G::Input>],
    ) {
        if self.gives_commands() && plan.is_passive {
            passive::play(world, &mut plan.dice("passive", tick));
        } else if self.gives_commands() && plan.is_roped {
            roped::play(world, &mut plan.dice("roped", tick));
        } else if self.gives_commands() {
            // Thinning out would take a scene or a game's world apart.
            let mix = if self.is_generated() { Mix::any(plan.seed) } else { Mix::crowded(plan.seed) };
            play_mix(world, plan.seed, mix);
        }
        let mut dice = plan.dice("inputs", tick);
        for player in players {
            if tick == 0 || dice.percent(30) {
                player.input = (self.choose)(&mut dice);
            }
        }
    }

    /// Gives all that comes before a case's step from a tick.
    pub(super) fn begin_tick(&self, case: &Case<G::Input>, tick: u64, peer: &mut Peer<G>) {
        self.follow_scene(&mut peer.world);
        let mut players = self.idle_players();
        for (_, action) in &case.actions[case.range_at(tick)] {
            match *action {
                Action::Command(ref command) => _ = internal::apply(&mut peer.world, command.clone()),
                Action::Input { player, input } => players[player].input = input,
            }
        }
        peer.game.before_step(&mut peer.world, &players);
    }
}
