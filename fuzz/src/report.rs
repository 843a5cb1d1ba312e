//! The input is a list: a desync report's replay, as the `replay` target takes one, and then the trees of
//! its game. It is also read as a report without its checksum.

use std::sync::LazyLock;
use std::time::Duration;

use bincode::config::legacy;
use serde::{Deserialize, Serialize};
use tautline::net::{Conditions, DesyncReport, Match, MatchDef, SimulatedNetwork};
use tautline::rollback::{Game, Player};
use tautline::{BodyDef, Vec3, World};
use xxhash_rust::xxh3::xxh3_128;

use crate::{forge, join, parts, replay};

const FRAME: Duration = Duration::from_millis(20);

/// The magic, the format version and the seats; the replay; and two trees for each tick.
type Layout = (([u8; 8], u32, Option<u8>, u8), Vec<u8>, Vec<[Vec<u8>; 2]>);

/// Both peers' reports of each fault.
static REPORTS: LazyLock<Vec<DesyncReport>> =
    LazyLock::new(|| [Fault::Push, Fault::Score(-3)].into_iter().flat_map(reports_of).collect());

pub fn run(bytes: &[u8]) -> bool {
    let mut parts = parts(bytes);
    let replay = replay::sealed(parts.next().unwrap_or_default());
    let game = std::iter::from_fn(|| Some([parts.next()?.to_vec(), parts.next()?.to_vec()])).collect();
    let layout: Layout = (open(&REPORTS[0]).0, replay, game);
    read(bytes) | read(&bincode::serde::encode_to_vec(layout, legacy()).unwrap())
}

/// A report that is accepted must compare with any other, and come back the same through bytes.
fn read(content: &[u8]) -> bool {
    let sealed = [content, &xxh3_128(content).to_le_bytes()].concat();
    let Ok(report) = DesyncReport::from_bytes(&sealed) else { return false };
    let copy = DesyncReport::from_bytes(&report.to_bytes()).expect("a report's own bytes are readable");
    assert_eq!(copy.to_bytes(), report.to_bytes());
    if !replay::starts_costly(report.replay()) {
        for other in [&copy, &REPORTS[0], &REPORTS[3]] {
            _ = report.diff(other);
        }
    }
    true
}

fn open(report: &DesyncReport) -> Layout {
    bincode::serde::decode_from_slice(&report.to_bytes(), legacy()).unwrap().0
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Fault {
    Push,
    Score(i8),
}

/// A game with several kinds of field, which goes wrong in one tick if it has a fault.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Tally {
    scores: Vec<(String, Option<Fault>)>,
    total: i64,
    #[serde(skip)]
    fault: Option<Fault>,
}

impl Game for Tally {
    type Input = (bool, i8);

    fn before_step(&mut self, world: &mut World, players: &[Player<(bool, i8)>]) {
        self.total += players.iter().map(|player| i64::from(player.input.1)).sum::<i64>();
        match self.fault.filter(|_| world.tick() == 3) {
            Some(Fault::Push) => world.apply_impulse(world.find_body("ball").unwrap(), Vec3::X).unwrap(),
            Some(fault) => self.scores.push(("bonus".into(), Some(fault))),
            None => {}
        }
    }
}

fn reports_of(fault: Fault) -> [DesyncReport; 2] {
    let network = SimulatedNetwork::new(1, Conditions::default().latency(FRAME));
    let mut peers = [(0, None), (1, Some(fault))].map(|(seat, fault)| {
        let mut world = World::default();
        world.create_body(BodyDef::dynamic().name("ball")).unwrap();
        let game = Tally { fault, ..Tally::default() };
        Match::new(MatchDef::player(0..2, seat), network.socket(seat), world, game).unwrap()
    });
    for frame in 0..100 {
        network.pass(FRAME);
        peers.iter_mut().for_each(|peer| _ = peer.advance(FRAME, (true, frame)));
    }
    peers.map(|peer| peer.desync().expect("the fault is found").clone())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let in_parts = |(_, replay, game): Layout| {
        join([replay::unsealed(forge::split(&replay))].into_iter().chain(game.into_iter().flatten()))
    };
    let whole = REPORTS[0].to_bytes();
    REPORTS.iter().map(open).map(in_parts).chain([whole[..whole.len() - 16].to_vec()]).collect()
}
