//! The runs that must agree with the straight one.

use std::io::Cursor;
use std::prelude::v1::*;
use std::{format, vec};

use serde::de::DeserializeOwned;
use tautline_base::codec;
use tautline_engine::diff::{self};
use tautline_engine::{BodyKind, Fx, Snapshot, Vec3, World, internal};
use tautline_net::rollback::Game;
use tautline_replay::Replay;

use super::case::{Peer, Plan};
use super::guard::guarded;
use super::report::Fault;
use super::straight::Straight;
use super::{Check, Dice, Fuzzer};

/// The deepest rollback, in ticks.
const DEPTH: u64 = 8;

/// A run that fails one check often fails the later ones too, so the plainest comes first.
pub(super) const RUNS: [Check; 4] = [Check::Repeat, Check::Restore, Check::Rollback, Check::Replay];

impl<G: Game + DeserializeOwned> Fuzzer<G> {
    /// The straight run's own fault, or else the first of some other runs'.
    pub(super) fn check(&self, straight: &Straight<G::Input>, runs: &[Check]) -> Option<Fault> {
        let fault_of = |&check: &Check| {
            let mut run = Run { fuzzer: self, straight, check, tick: 0 };
            let outcome = guarded(|| match check {
                // The engine alone has no way to differ from itself that the other runs would miss.
                Check::Repeat if self.options.has_game => run.repeated(),
                Check::Restore => run.restored(),
                Check::Rollback => run.rolled_back(),
                Check::Replay => run.replayed(),
                _ => Ok(()),
            });
            outcome.unwrap_or_else(|panic| Err(Fault::panic(check, run.tick + 1, panic))).err()
        };
        straight.fault.clone().or_else(|| runs.iter().find_map(fault_of))
    }
}

struct Run<'a, G: Game> {
    fuzzer: &'a Fuzzer<G>,
    straight: &'a Straight<G::Input>,
    check: Check,
    /// The furthest tick that it has reached.
    tick: u64,
}

impl<G: Game + DeserializeOwned> Run<'_, G> {
    fn plan(&self) -> Plan {
        self.straight.case.plan
    }

    fn repeated(&mut self) -> Result<(), Fault> {
        let mut peer = self.fuzzer.start();
        self.compare(0, &peer)?;
        (0..self.plan().ticks).try_for_each(|tick| self.advance(tick, &mut peer))
    }

    /// Now and then moves the state, through its bytes, to a fresh world or to one with another past.
    fn restored(&mut self) -> Result<(), Fault> {
        let (mut peer, local, mut stale) = (self.fuzzer.start(), self.fuzzer.start().game, World::default());
        for tick in 0..self.plan().ticks {
            let mut dice = self.plan().dice("restore", tick);
            let unreadable =
                |kind, cause: String| Fault::new(Check::Restore, tick, kind, format!(": {cause}"));
            self.fuzzer.begin_tick(&self.straight.case, tick, &mut peer);
            if dice.percent(10) {
                peer.world = self.through_bytes(tick + 1, &peer.world)?.into();
            }
            peer.finish_tick();
            self.compare(tick + 1, &peer)?;
            // Always at the end, so that a shrunk case can stop at the state that is wrong.
            if dice.percent(40) || tick < 4 || tick + 1 == self.plan().ticks {
                let snapshot = self.through_bytes(tick + 1, &peer.world)?;
                let next = if dice.percent(20) { core::mem::take(&mut stale) } else { World::default() };
                let left = core::mem::replace(&mut peer.world, next);
                if dice.percent(20) {
                    stale = left;
                }
                peer.world.load(&snapshot);
                peer.game = codec::decode(&peer.game_bytes()).map_err(|cause| Fault {
                    tick: tick + 1,
                    ..unreadable("the game cannot be read back", cause)
                })?;
                peer.game.relink(&local);
                self.compare(tick + 1, &peer)?;
            }
        }
        Ok(())
    }

    fn through_bytes(&self, tick: u64, world: &World) -> Result<Snapshot, Fault> {
        let saved = world.snapshot();
        Snapshot::from_lean_bytes(&saved.to_lean_bytes(), &saved.geometry()).map_err(|error| {
            Fault::new(self.check, tick, "the world cannot be read back", format!(": {error}"))
        })
    }

    /// Now and then plays on with wrong inputs and commands, and goes back to an earlier tick.
    fn rolled_back(&mut self) -> Result<(), Fault> {
        let mut peer = self.fuzzer.start();
        // The straight run has the widest lanes and one thread.
        internal::take_other_paths(&mut peer.world, 1 + self.plan().dice("threads", 0).below(4) as usize);
        let mut ring = vec![(Snapshot::default(), peer.game.clone()); DEPTH as usize + 1];
        let slot = |tick: u64| (tick % (DEPTH + 1)) as usize;
        for newest in 0..self.plan().ticks {
            let (snapshot, game) = &mut ring[slot(newest)];
            peer.world.save(snapshot);
            game.clone_from(&peer.game);
            let (mut dice, mut from) = (self.plan().dice("rollback", newest), newest);
            // Always at first, so that a shrunk case can be short.
            if dice.percent(20) || newest < 4 {
                self.stray(newest, &mut peer, &mut dice);
                from = newest.saturating_sub(dice.pick(&[0, 0, 1, 1, 2, 4, DEPTH]));
                let (snapshot, game) = &ring[slot(from)];
                peer.world.load(snapshot);
                peer.game.clone_from(game);
                self.compare(from, &peer).map_err(|fault| Fault { tick: newest + 1, ..fault })?;
            }
            for tick in from..=newest {
                self.advance(tick, &mut peer).map_err(|fault| Fault { tick: newest + 1, ..fault })?;
            }
        }
        Ok(())
    }

    fn stray(&self, from: u64, peer: &mut Peer<G>, dice: &mut Dice) {
        let (fuzzer, mut players) = (self.fuzzer, self.fuzzer.idle_players());
        let plan = Plan { seed: dice.bits(), is_passive: false, is_roped: false, ..self.plan() };
        players.iter_mut().for_each(|player| player.input = (fuzzer.choose)(dice));
        for tick in from..=from + u64::from(dice.below(3)) {
            fuzzer.follow_scene(&mut peer.world);
            fuzzer.improvise(plan, tick, &mut peer.world, &mut players);
            if !fuzzer.options.has_game {
                kick(&mut peer.world, dice);
            }
            peer.game.before_step(&mut peer.world, &players);
            peer.finish_tick();
        }
    }

    fn replayed(&mut self) -> Result<(), Fault> {
        let verified = Replay::open(Cursor::new(&self.straight.replay)).and_then(|mut replay| {
            let first = replay.info().first_tick;
            replay.verify(|world| self.tick = world.tick() - first)?;
            replay.seek(first + self.plan().dice("seek", 0).bits() % (self.tick + 1))
        });
        verified
            .map_err(|error| Fault::new(self.check, self.tick + 1, "the replay fails", format!(": {error}")))
    }

    fn advance(&mut self, tick: u64, peer: &mut Peer<G>) -> Result<(), Fault> {
        self.fuzzer.begin_tick(&self.straight.case, tick, peer);
        peer.finish_tick();
        self.compare(tick + 1, peer)
    }

    fn compare(&mut self, tick: u64, peer: &Peer<G>) -> Result<(), Fault> {
        self.tick = self.tick.max(tick);
        if peer.hashes() == self.straight.hashes[tick as usize] {
            return Ok(());
        }
        let mut wanted = self.fuzzer.start();
        for tick in 0..tick {
            self.fuzzer.begin_tick(&self.straight.case, tick, &mut wanted);
            wanted.finish_tick();
        }
        let mut differences = diff::values(&wanted.game, &peer.game).unwrap_or_default();
        differences.iter_mut().for_each(|found| found.object = "game".into());
        differences.extend(diff::worlds(&wanted.world, &peer.world));
        let detail = format_args!(" the straight run's tick {tick}");
        Err(Fault { differences, ..Fault::new(self.check, tick, "it differs from", detail) })
    }
}

/// Sets some body going, so that even a scene without commands has another future to forget.
fn kick(world: &mut World, dice: &mut Dice) {
    let bodies = Vec::from_iter(
        world.bodies().filter(|(_, body)| body.props().kind == BodyKind::Dynamic).map(|(id, _)| id),
    );
    if !bodies.is_empty() {
        let velocity: Vec3 = dice.vector(Fx::from_int(10), Fx::ONE);
        _ = world.set_velocity(dice.pick(&bodies), velocity);
    }
}
