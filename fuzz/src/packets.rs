//! The input is what one peer of a match receives: a byte that picks the peer, then a list of packets,
//! each as a byte and its content. That byte's low bits are the sender, and its top bit ends a frame.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use bincode::config::legacy;
use serde::{Deserialize, Serialize};
use tautline::net::{Conditions, Match, MatchDef, SimulatedNetwork, Stage};
use tautline::replay::Options;
use tautline::rollback::ggrs::{Message, NonBlockingSocket};
use tautline::rollback::{Game, Player};
use tautline::{BodyDef, Fx, Vec3, World};
use xxhash_rust::xxh3::xxh3_128;

use crate::{join, parts};

const FRAME: Duration = Duration::from_millis(20);
const SEATS: usize = 3;
/// The seats, and one spectator.
const ADDRESSES: usize = 4;
const ENDS_FRAME: u8 = 0x80;
/// A ggrs input message with no connections and no frames, up to the length of its bytes.
const HEAD: [u8; 23] = [1, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255];

#[derive(Clone, Serialize, Deserialize)]
struct Tally(i64);

impl Game for Tally {
    type Input = (bool, i8);

    fn before_step(&mut self, world: &mut World, players: &[Player<(bool, i8)>]) {
        let push: i32 =
            players.iter().filter(|player| player.input.0).map(|player| i32::from(player.input.1)).sum();
        self.0 = self.0.wrapping_add(push.into());
        if let Some(body) = world.find_body("ball") {
            _ = world.apply_impulse(body, Vec3::X * Fx::from(push));
        }
    }
}

/// Gives a peer what is in the queue. Keeps the last packet that the peer sent.
#[derive(Clone, Default)]
struct Script(Rc<RefCell<Vec<(usize, Message)>>>, Rc<RefCell<Option<Message>>>);

impl NonBlockingSocket<usize> for Script {
    fn send_to(&mut self, message: &Message, _: &usize) {
        self.1.replace(Some(message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        self.0.take()
    }
}

/// `peer` picks the address with its low bits, and lockstep with the next.
fn enter(peer: u8, socket: impl NonBlockingSocket<usize> + 'static) -> Match<Tally, usize> {
    let def = match usize::from(peer) % ADDRESSES {
        SEATS => MatchDef::spectator(0..SEATS),
        seat => MatchDef::player(0..SEATS, seat).spectators(1),
    };
    let def = def.timeout(FRAME * 8).prediction(if peer & 4 == 0 { 8 } else { 0 });
    let mut world = World::default();
    world.create_body(BodyDef::dynamic().name("ball")).unwrap();
    let mut peer = Match::new(def, socket, world, Tally(0)).unwrap();
    peer.record(std::io::sink(), Options::default()).unwrap();
    peer
}

fn advance(peer: &mut Match<Tally, usize>) {
    _ = peer.advance(FRAME, (true, (peer.world().tick() / 3 % 5) as i8));
}

/// A message's packet, and the digest of the terms that follows it.
fn open(message: &Message) -> (Vec<u8>, [u8; 8]) {
    let bytes = bincode::serde::encode_to_vec(message, legacy()).unwrap();
    let (packet, terms) = bytes[HEAD.len() + 8..bytes.len() - 8].split_last_chunk().unwrap();
    (packet.to_vec(), *terms)
}

static TERMS: LazyLock<[u8; 8]> = LazyLock::new(|| {
    let script = Script::default();
    advance(&mut enter(0, script.clone()));
    open(&script.1.take().unwrap()).1
});

fn seal(packet: &[u8]) -> Message {
    let content = [packet, &*TERMS].concat();
    let (length, sum) = (content.len() as u64 + 8, xxh3_128(&content) as u64);
    let bytes = [&HEAD[..], &length.to_le_bytes(), &content, &sum.to_le_bytes()].concat();
    bincode::serde::decode_from_slice(&bytes, legacy()).unwrap().0
}

pub fn run(bytes: &[u8]) -> bool {
    let Some((&peer, packets)) = bytes.split_first() else { return false };
    let script = Script::default();
    let mut peer = enter(peer, script.clone());
    for (head, packet) in parts(packets).filter_map(<[u8]>::split_first) {
        if !packet.is_empty() {
            script.0.borrow_mut().push((usize::from(*head) % ADDRESSES, seal(packet)));
        }
        if head & ENDS_FRAME != 0 {
            let confirmed = peer.confirmed_snapshot().tick();
            advance(&mut peer);
            let jumped =
                peer.notices().iter().any(|notice| matches!(notice, tautline::net::Notice::Restored { .. }));
            assert!(
                jumped || peer.confirmed_snapshot().tick() >= confirmed,
                "a confirmed tick was taken back"
            );
        }
    }
    peer.stage() != Stage::Closed && peer.confirmed_snapshot().tick() > 0
}

/// Notes what a socket receives, in the form of an input.
struct Tap<S>(S, Rc<RefCell<Vec<Vec<u8>>>>);

impl<S: NonBlockingSocket<usize>> NonBlockingSocket<usize> for Tap<S> {
    fn send_to(&mut self, message: &Message, to: &usize) {
        self.0.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let messages = self.0.receive_all_messages();
        let noted = messages.iter().map(|(from, message)| [vec![*from as u8], open(message).0].concat());
        self.1.borrow_mut().extend(noted.chain([vec![ENDS_FRAME]]));
        messages
    }
}

/// What each peer hears of matches in which seat 2 and the spectator start again: never, early, and
/// so late that they need a snapshot.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (mode, restart) in [(0, 0), (4, 0), (0, 10), (4, 14), (0, 400)] {
        let network = SimulatedNetwork::new(1, Conditions::default().latency(FRAME));
        let tapped = |address: usize| {
            let heard = Rc::default();
            (enter(mode + address as u8, Tap(network.socket(address), Rc::clone(&heard))), heard)
        };
        let mut peers: Vec<_> = (0..ADDRESSES).map(tapped).collect();
        for frame in 0..restart + 24 {
            if frame == restart {
                (2..ADDRESSES).for_each(|address| peers[address] = tapped(address));
            }
            network.pass(FRAME);
            peers.iter_mut().for_each(|(peer, _)| advance(peer));
        }
        let heard =
            peers.iter().zip(mode..).map(|((_, heard), peer)| [vec![peer], join(heard.take())].concat());
        seeds.extend(heard.filter(|seed| seed.len() < 16_000));
    }
    seeds
}
