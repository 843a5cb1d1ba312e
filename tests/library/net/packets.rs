//! Packets that are damaged, cut or forged.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::LazyLock;
use std::time::Duration;

use proptest::prelude::*;
use tautline::net::{Conditions, Match, MatchDef, SimulatedNetwork, Stage, UdpSocket};
use tautline::rollback::ggrs::{Message, NonBlockingSocket};
use tautline::{Fx, fx};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::envelope::{self, PACKET};
use super::table::{FRAME, Table, link};
use super::{fuzz_target, input, start, straight};
use crate::property::cases;

/// Sends each packet, and before it a copy that `change` has had.
struct Tampering<S, F> {
    socket: S,
    change: F,
    reseals: bool,
}

impl<S: NonBlockingSocket<usize>, F: FnMut(&mut Vec<u8>) + Send + Sync> NonBlockingSocket<usize>
    for Tampering<S, F>
{
    fn send_to(&mut self, message: &Message, to: &usize) {
        let (mut content, tag) = envelope::open(message);
        (self.change)(&mut content);
        let tag = if self.reseals { envelope::tag(&content, None) } else { tag };
        self.socket.send_to(&envelope::close(&content, tag), to);
        self.socket.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        self.socket.receive_all_messages()
    }
}

pub fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |sides| {
        state = xxh3_64_with_seed(&[], state);
        (state % sides as u64) as usize
    }
}

#[test]
fn damaged_and_cut_packets_are_counted_and_change_nothing() {
    for cuts in [false, true] {
        let (mut table, mut roll) = (Table::empty(2, 150, 1, link(30, fx!(0.1))), dice(1));
        let change = move |packet: &mut Vec<u8>| match roll(packet.len()) {
            place if cuts => packet.truncate(place),
            place => packet[place] ^= 1 << roll(8),
        };
        table.enter_with(0, Tampering { socket: table.network.socket(0), change, reseals: cuts }, |def| def);
        table.enter(1, |def| def);
        assert_eq!(table.finish(), straight(150, &[2; 2]).0.hash());
        assert!(table.peer(1).game.statistics().refused_packets > 120);
    }
}

proptest! {
    #![proptest_config(cases(24))]

    /// A player can always spoil a match. It must not be able to crash another.
    #[test]
    fn packets_forged_with_a_good_checksum_never_panic(seed: u64, rarity in 1..12usize, prediction in 0..3u32) {
        let (mut table, mut roll) = (Table::empty(2, 500, seed, link(20, Fx::ZERO)), dice(seed));
        let change = move |packet: &mut Vec<u8>| {
            // Changing the envelope or the kind of packet only has it refused, or ends the match sooner.
            if roll(rarity) == 0 && !envelope::is_handshake(packet) {
                let place = PACKET + 4 + roll(packet.len() - PACKET - 4);
                packet[place] = [0, 1, 0x7f, 0x80, 0xff, packet[place].wrapping_add(1), roll(256) as u8][roll(7)];
            }
        };
        table.history = None;
        table.enter_with(0, Tampering { socket: table.network.socket(0), change, reseals: true }, |def| def);
        table.enter(1, |def| def.prediction(prediction * 6));
        table.enter(9, |def| def);
        (0..100).for_each(|_| table.frame());
        table.peers.values_mut().for_each(|peer| _ = peer.game.finish_recording());
        for peer in table.peers.values() {
            peer.file.replay().verify(|_| {}).unwrap();
        }
    }
}

static SEEDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(fuzz_target::seeds);

#[test]
fn the_packet_fuzzer_plays_each_of_its_seeds() {
    assert!(SEEDS.len() >= 24, "{}", SEEDS.len());
    for (index, seed) in SEEDS.iter().enumerate() {
        assert!(fuzz_target::run(seed), "seed {index}, of peer {}", seed[0]);
    }
}

proptest! {
    #![proptest_config(cases(200))]

    /// The target asserts what must hold.
    #[test]
    fn the_packet_fuzzer_finds_nothing_near_its_seeds(seed: u64, changes in 1..40usize) {
        let mut roll = dice(seed);
        let mut input = SEEDS[roll(SEEDS.len())].clone();
        for _ in 0..changes {
            let place = roll(input.len());
            input[place] = [0, 1, 0xff, input[place] ^ 1 << roll(8), roll(256) as u8][roll(5)];
        }
        fuzz_target::run(&input);
    }
}

#[test]
fn a_wrapped_socket_gets_its_packets_late_or_never() {
    let (plain, bad) =
        (SimulatedNetwork::new(0, Conditions::default()), Conditions::default().latency(FRAME * 5));
    let wrapper = SimulatedNetwork::new(0, bad);
    let ((world, game), mut socket) = (start(60), wrapper.wrap(plain.socket(1)));
    let mut sender = Match::new(MatchDef::player([0, 1], 0), plain.socket(0), world, game).unwrap();
    let mut is_heard = || {
        sender.advance(FRAME, 0).unwrap();
        wrapper.pass(FRAME);
        !socket.receive_all_messages().is_empty()
    };
    assert_eq!((0..60).position(|_| is_heard()), Some(5));
    wrapper.set_conditions(bad.loss(Fx::ONE));
    assert!((0..60).filter(|_| is_heard()).all(|frame| frame < 5));
}

#[test]
fn a_match_over_udp_ignores_stray_datagrams() {
    let sockets = [0, 1].map(|_| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let addresses: [SocketAddr; 2] = sockets.each_ref().map(|socket| socket.address().unwrap());
    assert!(addresses[0].ip().is_loopback() && UdpSocket::bind(addresses[0]).is_err());
    let enter = |(seat, socket)| {
        let ((world, game), def) =
            (start(60), MatchDef::player(addresses, seat).timeout(Duration::from_secs(600)));
        Match::new(def, socket, world, game).unwrap()
    };
    let mut peers: Vec<_> = sockets.into_iter().enumerate().map(enter).collect();
    let (stranger, mut roll) = (std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), dice(1));
    while peers.iter().any(|peer| peer.stage() != Stage::Closed) {
        let noise: Vec<u8> =
            [1, 0, 2, 0, 0, 0].into_iter().chain((0..roll(60)).map(|_| [0, 0xff][roll(2)])).collect();
        stranger.send_to(&noise[..roll(noise.len() + 1)], addresses[0]).unwrap();
        for (seat, peer) in peers.iter_mut().enumerate() {
            peer.advance(FRAME, input(peer.world().tick(), seat)).unwrap();
        }
    }
    assert!(peers.iter().all(|peer| peer.world().hash() == straight(60, &[2; 2]).0.hash()));
}

#[test]
fn a_match_goes_on_when_it_is_moved_to_another_thread() {
    let mut table = Table::full(2, 60, link(20, Fx::ZERO));
    table.run_to(20);
    let hash = std::thread::spawn(move || table.finish()).join().unwrap();
    assert_eq!(hash, straight(60, &[2; 2]).0.hash());
}
