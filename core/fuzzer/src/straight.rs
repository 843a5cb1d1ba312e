//! The straight run, which makes a case as it goes and records what the other runs must repeat.

use std::prelude::v1::*;

use tautline_base::codec;
use tautline_engine::internal::{Command, StateView, Tap, journal};
use tautline_engine::{StateHash, World, internal};
use tautline_net::rollback::{Game, Player};
use tautline_replay::{GameTick, Writer};

use super::case::{Action, Case, Peer, Plan};
use super::coverage::Reached;
use super::energy::Budget;
use super::guard::guarded;
use super::report::Fault;
use super::ropes::Watch;
use super::{Check, Fuzzer};

const KEYFRAME_INTERVAL: u64 = 50;
const IN_MEMORY: &str = "a replay in memory can be written";

/// Gives a tick's commands, and sets the players' inputs, which are as it last left them.
pub(super) trait Script<I>: FnMut(u64, &mut World, &mut [Player<I>]) {}

impl<I, F: FnMut(u64, &mut World, &mut [Player<I>])> Script<I> for F {}

pub(super) struct Straight<I> {
    pub case: Case<I>,
    /// Of the world and the game, from the start.
    pub hashes: Vec<[StateHash; 2]>,
    /// Every command that was accepted, the scene's and the game's too, if they tell the whole story.
    pub transcript: Option<Vec<(u64, Command)>>,
    pub replay: Vec<u8>,
    pub reached: Reached,
    pub fault: Option<Fault>,
}

impl<G: Game> Fuzzer<G> {
    pub(super) fn run_straight(&self, plan: Plan, script: impl Script<G::Input>) -> Straight<G::Input> {
        let case = Case { plan, actions: Vec::new() };
        let (hashes, transcript, replay, reached) = Default::default();
        let mut run = Straight { case, hashes, transcript, replay, reached, fault: None };
        let outcome = guarded(|| self.record(&mut run, script));
        run.fault = outcome.unwrap_or_else(|panic| Err(Fault::panic(Check::Panic, 0, panic))).err();
        run
    }

    fn record(&self, run: &mut Straight<G::Input>, mut script: impl Script<G::Input>) -> Result<(), Fault> {
        let (mut world, mut commands) = (World::default(), Vec::new());
        let tap = Tap::new(&mut world).expect("a new world has no recorder");
        let mut peer = Peer { game: self.furnish(&mut world), world };
        let is_whole = tap.check(&peer.world, 0).is_ok();
        tap.drain(&mut peer.world, &mut commands);
        run.transcript = is_whole.then(|| commands.drain(..).map(|command| (0, command)).collect());
        drop(tap);

        let tap = Tap::new(&mut peer.world).expect("the set-up leaves no recorder on the world");
        let game_data = |peer: &Peer<G>| self.options.has_game.then(|| peer.game_bytes());
        let mut writer = Writer::new(Vec::new(), StateView::of(&peer.world), game_data(&peer).as_deref())
            .expect(IN_MEMORY);
        run.hashes.push(peer.hashes());
        let (mut players, mut budget) = (self.idle_players(), None);
        let mut ropes = Watch::new(run.case.plan.is_passive || run.case.plan.is_roped);
        let outcome = (0..run.case.plan.ticks).try_for_each(|tick| {
            let mut scripted = 0..usize::MAX;
            let played = guarded(|| {
                self.follow_scene(&mut peer.world);
                scripted.start = journal(&peer.world).len();
                script(tick, &mut peer.world, &mut players);
                scripted.end = journal(&peer.world).len();
                peer.game.before_step(&mut peer.world, &players);
                if tick == 0 && run.case.plan.is_passive {
                    budget = Some(Budget::of(&peer.world));
                }
                peer.finish_tick();
                peer.hashes()
            });
            tap.drain(&mut peer.world, &mut commands);
            run.note(tick, &commands, scripted, &players);

            // A tick that panicked is recorded too, so that playing the replay panics again.
            let [world_hash, game_hash] = *played.as_ref().unwrap_or(&[StateHash(0); 2]);
            let mut inputs = Vec::new();
            codec::encode(&players, &mut inputs);
            let game = self.options.has_game.then_some(GameTick { hash: game_hash, inputs: &inputs });
            writer.tick(&commands, world_hash, game).expect(IN_MEMORY);
            run.hashes.push(played.map_err(|panic| Fault::panic(Check::Panic, tick + 1, panic))?);
            if (tick + 1).is_multiple_of(KEYFRAME_INTERVAL) && is_sound(&peer.world) {
                writer.keyframe(StateView::of(&peer.world), game_data(&peer).as_deref()).expect(IN_MEMORY);
            }
            run.reached.note(&commands, &peer.world);
            check_work(tick + 1, &peer.world)?;
            ropes.check(tick + 1, &peer.world, !commands.is_empty())?;
            budget.as_mut().map_or(Ok(()), |budget| budget.check(tick + 1, &peer.world))
        });
        run.replay = writer.finish().expect(IN_MEMORY);
        outcome
    }
}

impl<I: Copy + Default + PartialEq> Straight<I> {
    fn note(
        &mut self,
        tick: u64,
        commands: &[Command],
        scripted: core::ops::Range<usize>,
        players: &[Player<I>],
    ) {
        let scripted = commands.iter().take(scripted.end).skip(scripted.start).cloned().map(Action::Command);
        let active = players.iter().enumerate().filter(|(_, player)| player.input != I::default());
        let inputs = active.map(|(player, &Player { input, .. })| Action::Input { player, input });
        self.case.actions.extend(scripted.chain(inputs).map(|action| (tick, action)));
        if let Some(transcript) = &mut self.transcript {
            transcript.extend(commands.iter().map(|command| (tick, command.clone())));
        }
    }
}

fn check_work(tick: u64, world: &World) -> Result<(), Fault> {
    match internal::excess_solves(world) {
        0 => Ok(()),
        excess => Err(Fault::new(
            Check::Work,
            tick,
            "a rig has overrun its budget",
            format_args!(" by {excess} solves"),
        )),
    }
}

/// A keyframe beyond the limits would keep the replay of that very fault from opening.
fn is_sound(world: &World) -> bool {
    StateView::of(world).is_sound()
}
