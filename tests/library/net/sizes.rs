//! Packets fit any path, and sockets take either family of addresses.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tautline::limits::{MAX_INPUT_BYTES, MAX_INPUT_DELAY, MAX_PACKET_BYTES, MAX_PLAYERS, MAX_PREDICTION};
use tautline::net::{Match, MatchDef, SimulatedNetwork, Stage, UdpSocket};
use tautline::rollback::{Game, Player};
use tautline::{World, fx};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::strangers::{Log, Tapped};
use super::table::{FRAME, link};
use super::{envelope, input, start, straight};

type Noise = [u64; MAX_INPUT_BYTES / 8];

/// Its inputs are as large as they can be, and do not compress.
#[derive(Clone, Serialize, Deserialize)]
struct Sum {
    sum: u64,
    last_tick: u64,
    /// Makes a snapshot several packets long.
    ballast: String,
}

impl Game for Sum {
    type Input = Noise;

    fn before_step(&mut self, _: &mut World, players: &[Player<Noise>]) {
        let words = players.iter().flat_map(|player| player.input);
        self.sum = words.fold(self.sum, |sum, word| sum.rotate_left(1) ^ word);
    }

    fn is_over(&self, world: &World) -> bool {
        world.tick() == self.last_tick
    }
}

fn noise(tick: u64, seat: usize) -> Noise {
    std::array::from_fn(|word| xxh3_64_with_seed(&[seat as u8, word as u8], tick))
}

#[test]
fn the_largest_inputs_at_the_greatest_prediction_and_delay_fit_and_keep_the_pace() {
    for (seats, latency, last_tick) in [(2, 350, 400), (MAX_PLAYERS, 130, 70)] {
        let (network, log) = (SimulatedNetwork::new(1, link(latency, fx!(0.05))), Log::default());
        let enter = |address| {
            let def = MatchDef::player(0..seats, address).spectators(2);
            let def = if address < seats { def } else { MatchDef::spectator(0..seats) };
            let def = def.prediction(MAX_PREDICTION).input_delay(MAX_INPUT_DELAY).timeout(FRAME * 1_000);
            let (socket, game) = (
                Tapped(network.socket(address), log.clone()),
                Sum { sum: 0, last_tick, ballast: "x".repeat(3_000) },
            );
            Match::new(def, socket, World::default(), game).unwrap()
        };
        let (mut peers, mut largest): (Vec<_>, _) = ((0..=seats).map(enter).collect(), 0);
        for frame in 0.. {
            network.pass(FRAME);
            for (seat, peer) in peers.iter_mut().enumerate() {
                peer.advance(FRAME, noise(peer.world().tick(), seat)).unwrap();
            }
            // A second spectator comes so late that it needs a snapshot.
            if peers.len() == seats + 1 && peers[0].confirmed_snapshot().tick() > 300 {
                peers.push(enter(seats + 1));
            }
            let sent = std::mem::take(&mut *log.lock().unwrap());
            largest = sent.iter().map(|(_, it)| envelope::datagram(it).len()).fold(largest, usize::max);
            let is_on = peers.iter().all(|peer| peer.stage() != Stage::Closed);
            assert!(!is_on || peers.iter().all(|peer| peer.statistics().refused_packets == 0));
            if peers[..=seats].iter().all(|peer| peer.stage() == Stage::Closed) {
                break;
            }
            assert!(frame < last_tick + 60 + latency, "{peers:?}");
        }
        assert!((1_100..=MAX_PACKET_BYTES).contains(&largest), "{largest}");
        let inputs = (0..last_tick - u64::from(MAX_INPUT_DELAY))
            .flat_map(|tick| (0..seats).map(move |it| noise(tick, it)));
        let sum = inputs.flatten().fold(0u64, |sum, word| sum.rotate_left(1) ^ word);
        for peer in &peers[..=seats] {
            assert_eq!(peer.confirmed_game().sum, sum);
        }
    }
}

/// A dual-stack socket that stays on loopback: `[::]` takes IPv4 in just the same way.
#[test]
fn an_ipv6_socket_serves_an_ipv4_peer_by_either_form_of_its_address() {
    let mapped = Ipv4Addr::LOCALHOST.to_ipv6_mapped();
    if std::net::UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    for is_named_as_mapped in [false, true] {
        let sockets =
            [UdpSocket::bind((mapped, 0)), UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))].map(Result::unwrap);
        let ports = sockets.each_ref().map(|socket| socket.address().unwrap().port());
        let enter = |(seat, socket)| {
            let ip = if seat == 0 && is_named_as_mapped { mapped.into() } else { Ipv4Addr::LOCALHOST.into() };
            let def = MatchDef::player(ports.map(|port| SocketAddr::new(ip, port)), seat);
            let (world, game) = start(30);
            Match::new(def.timeout(Duration::from_secs(600)), socket, world, game).unwrap()
        };
        let mut peers: Vec<_> = sockets.into_iter().enumerate().map(enter).collect();
        for _ in 0..10_000 {
            for (seat, peer) in peers.iter_mut().enumerate() {
                peer.advance(FRAME, input(peer.world().tick(), seat)).unwrap();
            }
        }
        assert!(peers.iter().all(|peer| peer.world().hash() == straight(30, &[2; 2]).0.hash()));
    }
}
