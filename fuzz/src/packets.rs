//! The input is what one peer of a match receives: a byte that picks the peer, then a list of packets,
//! each as a byte, an envelope and its content. That byte's low bits are the sender's address, and its top bit ends a frame.
//!
//! Cookies are random, so an input cannot hold one. An echo whose proof is 0 stands for the last cookie up to its
//! serial that the peer has sent to that address.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tautline::limits::MAX_PACKET_BYTES;
use tautline::net::{Conditions, Key, Match, MatchDef, Notice, SimulatedNetwork, Stage};
use tautline::replay::Options;
use tautline::rollback::ggrs::{Message, NonBlockingSocket};
use tautline::rollback::{Game, Player};
use tautline::{BodyDef, Fx, Vec3, World};

use super::envelope::{self, ECHO, OFFER};
use super::framing::{join, parts};

const FRAME: Duration = Duration::from_millis(20);
const SEATS: usize = 3;
/// The seats, and one spectator.
const PEERS: usize = 4;
/// Theirs, and as many for them to move to.
const ADDRESSES: usize = 8;

// The bits of the first byte, above the peer's address.
const LOCKSTEP: u8 = 4;
const KEYED: u8 = 8;
// Those of a packet's byte, above its sender's address.
const BAD_TAG: u8 = 0x40;
const ENDS_FRAME: u8 = 0x80;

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

/// All that passes between a peer and the input.
#[derive(Default)]
struct Wire {
    queue: Vec<(usize, Message)>,
    /// What the peer has offered, by address and serial.
    cookies: BTreeMap<(usize, u64), Vec<u8>>,
    /// The addresses that have echoed one under a good tag.
    proven: BTreeSet<usize>,
    /// For each address that is no seat's, how many more bytes it has sent than it has been sent.
    credit: [usize; ADDRESSES],
}

impl Wire {
    fn deliver(&mut self, head: u8, content: &[u8], secret: Option<&str>) {
        let (from, mut content) = (usize::from(head) % ADDRESSES, content.to_vec());
        if let Some(echo) = content.get_mut(ECHO).filter(|echo| echo[8..] == [0; 8])
            && let Some((_, cookie)) = self.cookies.range((from, 0)..=(from, serial(echo))).next_back()
        {
            echo.copy_from_slice(cookie);
            self.proven.extend((head & BAD_TAG == 0).then_some(from));
        }
        let secret = if head & BAD_TAG == 0 { secret } else { Some("a guess") };
        let message = envelope::close(&content, envelope::tag(&content, secret));
        self.credit[from] += envelope::datagram(&message).len();
        self.queue.push((from, message));
    }
}

fn serial(cookie: &[u8]) -> u64 {
    u64::from_le_bytes(*cookie.first_chunk().unwrap())
}

#[derive(Clone, Default)]
struct Script(Arc<Mutex<Wire>>);

impl NonBlockingSocket<usize> for Script {
    fn send_to(&mut self, message: &Message, &to: &usize) {
        let (mut wire, (content, _)) = (self.0.lock().unwrap(), envelope::open(message));
        let size = envelope::datagram(message).len();
        assert!(size <= MAX_PACKET_BYTES, "a packet has {size} bytes");
        if !wire.proven.contains(&to) {
            assert!(envelope::is_handshake(&content), "the match went to an address that has shown nothing");
            if to >= SEATS {
                wire.credit[to] =
                    wire.credit[to].checked_sub(size).expect("a stranger got more than it sent");
            }
        }
        wire.cookies.insert((to, serial(&content[OFFER])), content[OFFER].to_vec());
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        std::mem::take(&mut self.0.lock().unwrap().queue)
    }
}

fn secret(peer: u8) -> Option<&'static str> {
    (peer & KEYED != 0).then_some("the fuzzer's secret")
}

fn enter(peer: u8, socket: impl NonBlockingSocket<usize> + 'static) -> Match<Tally, usize> {
    let mut def = match usize::from(peer) % PEERS {
        SEATS => MatchDef::spectator(0..SEATS),
        seat => MatchDef::player(0..SEATS, seat).spectators(1),
    };
    def.key = secret(peer).map(|secret| Key::from_secret(secret).unwrap());
    let def = def.timeout(FRAME * 8).prediction(if peer & LOCKSTEP == 0 { 8 } else { 0 });
    let mut world = World::default();
    world.create_body(BodyDef::dynamic().name("ball")).unwrap();
    let mut peer = Match::new(def, socket, world, Tally(0)).unwrap();
    peer.record(std::io::sink(), Options::default()).unwrap();
    peer
}

fn advance(peer: &mut Match<Tally, usize>) {
    _ = peer.advance(FRAME, (true, (peer.world().tick() / 3 % 5) as i8));
}

pub fn run(bytes: &[u8]) -> bool {
    let Some((&mode, packets)) = bytes.split_first() else { return false };
    let script = Script::default();
    let mut peer = enter(mode, script.clone());
    for (&head, content) in parts(packets).filter_map(<[u8]>::split_first) {
        if !content.is_empty() {
            script.0.lock().unwrap().deliver(head, content, secret(mode));
        }
        if head & ENDS_FRAME != 0 {
            let confirmed = peer.confirmed_snapshot().tick();
            advance(&mut peer);
            let jumped = peer.notices().iter().any(|notice| matches!(notice, Notice::Restored { .. }));
            assert!(
                jumped || peer.confirmed_snapshot().tick() >= confirmed,
                "a confirmed tick was taken back"
            );
            let wire = script.0.lock().unwrap();
            let mut seated = (0..SEATS).filter_map(|seat| peer.address(seat));
            assert!(seated.all(|address| wire.proven.contains(address)), "a stranger has a seat");
        }
    }
    peer.stage() != Stage::Closed && peer.confirmed_snapshot().tick() > 0
}

/// Notes what a socket receives, in the form of an input.
struct Tap<S>(S, Arc<Mutex<Vec<Vec<u8>>>>);

impl<S: NonBlockingSocket<usize>> NonBlockingSocket<usize> for Tap<S> {
    fn send_to(&mut self, message: &Message, to: &usize) {
        self.0.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let messages = self.0.receive_all_messages();
        let noted = messages.iter().map(|(from, message)| {
            let (mut content, _) = envelope::open(message);
            content[ECHO][8..].fill(0);
            [vec![*from as u8], content].concat()
        });
        self.1.lock().unwrap().extend(noted.chain([vec![ENDS_FRAME]]));
        messages
    }
}

/// What each peer hears of matches in which seat 2 and the spectator start again: never, early, and
/// so late that they need a snapshot. With a key, they come back at other addresses.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (mode, restart) in
        [(0, 0), (LOCKSTEP, 0), (KEYED, 0), (0, 12), (KEYED, 12), (LOCKSTEP, 16), (KEYED, 400)]
    {
        let network = SimulatedNetwork::new(1, Conditions::default().latency(FRAME));
        let tapped = |address: usize| {
            let (heard, peer) = (Arc::default(), mode + (address % PEERS) as u8);
            (enter(peer, Tap(network.socket(address), Arc::clone(&heard))), heard)
        };
        let mut peers: Vec<_> = (0..PEERS).map(tapped).collect();
        for frame in 0..restart + 24 {
            if frame == restart && frame > 0 {
                let moved = if mode & KEYED == 0 { 0 } else { PEERS };
                (2..PEERS).for_each(|peer| peers[peer] = tapped(peer + moved));
            }
            network.pass(FRAME);
            peers.iter_mut().for_each(|(peer, _)| advance(peer));
        }
        let heard = peers.iter().zip(mode..).map(|((_, heard), peer)| {
            [vec![peer], join(std::mem::take(&mut *heard.lock().unwrap()))].concat()
        });
        seeds.extend(heard.filter(|seed| seed.len() < 24_000));
    }
    seeds
}
