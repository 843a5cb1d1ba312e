//! Runs peers side by side, and checks at every frame what a match promises.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tautline::net::{Conditions, Key, Match, MatchDef, Notice, SimulatedNetwork, Stage};
use tautline::replay::Options;
use tautline::rollback::ggrs::NonBlockingSocket;
use tautline::{Event, Fx, StateHash, World, fx, rollback};

use super::{Rally, input, start};
use crate::rollback::File;

pub const FRAME: Duration = Duration::from_nanos(16_666_667);
pub const TIMEOUT: Duration = Duration::from_secs(1);

pub fn link(latency_ms: u64, loss: Fx) -> Conditions {
    let latency = Duration::from_millis(latency_ms);
    Conditions::default()
        .latency(latency)
        .jitter(latency / 4)
        .loss(loss)
        .duplication(fx!(0.05))
        .reordering(fx!(0.05))
}

pub struct Peer {
    pub game: Match<Rally, usize>,
    pub file: File,
    pub confirmed: Vec<Event>,
    pub withdrawn: usize,
    /// Its other notices, as text.
    pub news: Vec<String>,
    pub is_paused: bool,
    predicted: BTreeSet<u128>,
}

impl Peer {
    fn advance(&mut self, address: usize) -> Result<Stage, rollback::Error> {
        let stage = self.game.advance(FRAME, input(self.game.world().tick(), address))?;
        for notice in self.game.notices() {
            match notice {
                Notice::Predicted(event) => assert!(self.predicted.insert(event.key()), "twice: {event:?}"),
                Notice::Withdrawn(event) | Notice::Confirmed(event) => {
                    assert!(self.predicted.remove(&event.key()), "never predicted: {notice:?}");
                    self.withdrawn += usize::from(matches!(notice, Notice::Withdrawn(_)));
                    self.confirmed.extend(matches!(notice, Notice::Confirmed(_)).then(|| event.clone()));
                }
                other => self.news.push(format!("{other:?}")),
            }
        }
        Ok(stage)
    }

    pub fn tick(&self) -> u64 {
        self.game.confirmed_snapshot().tick()
    }

    #[track_caller]
    pub fn heard(&self, words: &str) -> bool {
        self.news.iter().any(|line| line.contains(words))
    }

    /// Verifies the recording, game and all, and that it holds just the events that were confirmed.
    pub fn verify(&mut self) {
        self.game.finish_recording().unwrap();
        let (mut replay, mut events) = (self.file.replay(), Vec::new());
        let (first, mut game) = replay.game_keyframe::<Rally>().unwrap();
        game.axes = start(0).1.axes;
        let collect =
            |world: &World| events.extend(world.events().iter().filter(|event| event.tick > first).cloned());
        assert_eq!(
            rollback::verify(&mut replay, game, collect).unwrap().score,
            self.game.confirmed_game().score
        );
        assert_eq!(replay.world().hash(), self.game.confirmed_snapshot().hash());
        assert_eq!(events, self.confirmed);
    }
}

pub struct Table {
    pub network: SimulatedNetwork,
    pub seats: usize,
    pub key: Option<Key>,
    pub start: (World, Rally),
    /// By address. A player's is its seat.
    pub peers: BTreeMap<usize, Peer>,
    /// Every hash that any peer has confirmed. `None` lets them differ.
    pub history: Option<BTreeMap<u64, StateHash>>,
    pub errors: BTreeMap<usize, rollback::Error>,
}

impl Table {
    pub fn empty(seats: usize, ticks: u64, seed: u64, conditions: Conditions) -> Self {
        let (network, history) = (SimulatedNetwork::new(seed, conditions), Some(BTreeMap::new()));
        let (peers, errors) = Default::default();
        Self { network, seats, key: None, start: start(ticks), peers, history, errors }
    }

    pub fn full(seats: usize, ticks: u64, conditions: Conditions) -> Self {
        let mut table = Self::empty(seats, ticks, 1, conditions);
        (0..seats).for_each(|seat| table.enter(seat, |def| def));
        table
    }

    /// Starts a peer, in place of any at that address. One beyond the seats is a spectator.
    pub fn enter(&mut self, address: usize, tune: impl FnOnce(MatchDef<usize>) -> MatchDef<usize>) {
        self.enter_with(address, self.network.socket(address), tune);
    }

    pub fn enter_with(
        &mut self,
        address: usize,
        socket: impl NonBlockingSocket<usize> + 'static,
        tune: impl FnOnce(MatchDef<usize>) -> MatchDef<usize>,
    ) {
        let mut def = match address < self.seats {
            true => MatchDef::player(0..self.seats, address).spectators(2),
            false => MatchDef::spectator(0..self.seats),
        };
        def.key.clone_from(&self.key);
        let ((world, rally), file) = (self.start.clone(), File::default());
        let mut game = Match::new(tune(def.timeout(TIMEOUT)), socket, world, rally).unwrap();
        game.record(file.clone(), Options::default().keyframe_interval(50)).unwrap();
        let (confirmed, news, predicted) = Default::default();
        self.peers
            .insert(address, Peer { game, file, confirmed, withdrawn: 0, news, is_paused: false, predicted });
    }

    pub fn peer(&mut self, address: usize) -> &mut Peer {
        self.peers.get_mut(&address).unwrap()
    }

    pub fn frame(&mut self) {
        self.network.pass(FRAME);
        for (&address, peer) in self.peers.iter_mut().filter(|(_, peer)| !peer.is_paused) {
            if let Err(error) = peer.advance(address) {
                self.errors.insert(address, error);
            }
            if let Some(history) = &mut self.history {
                let hash = peer.game.confirmed_snapshot().hash();
                assert_eq!(
                    *history.entry(peer.tick()).or_insert(hash),
                    hash,
                    "peer {address} at {}",
                    peer.tick()
                );
            }
        }
    }

    #[track_caller]
    pub fn run_until(&mut self, reached: impl Fn(&Self) -> bool) {
        for _ in 0..60_000 {
            if reached(self) {
                return;
            }
            self.frame();
        }
        let peers: Vec<_> = self.peers.values().map(|peer| (&peer.game, &peer.news)).collect();
        panic!("the match is stuck: {peers:#?} {:?}", self.errors);
    }

    #[track_caller]
    pub fn run_to(&mut self, tick: u64) {
        self.run_until(|table| table.peers.values().any(|peer| peer.tick() >= tick));
    }

    #[track_caller]
    pub fn run_out(&mut self) {
        self.run_until(|table| table.peers.values().all(|peer| peer.game.stage() == Stage::Closed));
    }

    /// Plays to the end, where all must agree, and gives the hash.
    #[track_caller]
    pub fn finish(&mut self) -> StateHash {
        self.run_out();
        assert!(self.errors.is_empty(), "{:?}", self.errors);
        let hash = self.peers.values().next().unwrap().game.confirmed_snapshot().hash();
        for (address, peer) in &self.peers {
            assert!(peer.game.desync().is_none() && peer.predicted.is_empty(), "peer {address}");
            assert_eq!(
                (peer.tick(), peer.game.world().hash()),
                (self.start.1.last_tick, hash),
                "peer {address}"
            );
        }
        hash
    }
}
