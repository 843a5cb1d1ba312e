//! `tautline netsim`.

use std::time::Duration;

use tautline::Fx;
use tautline::limits::MAX_PLAYERS;
use tautline::net::{Conditions, Match, MatchDef, SimulatedNetwork, Stage};

use super::{Crew, Play, Venue};
use crate::failure::{Failure, Status};
use crate::report::{Progress, Summary};

/// Dropping a player would make the hash depend on the packets, so nobody is dropped.
const TIMEOUT: Duration = Duration::from_secs(86_400);
/// It gives up after this much simulated time without a confirmed tick.
const LONGEST_STALL: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    play: Play,
    /// How many players there are
    #[arg(long, value_name = "P", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=MAX_PLAYERS as i64))]
    peers: u8,
    /// How long a packet takes, one way
    #[arg(long, value_name = "MS", default_value_t = 50, value_parser = clap::value_parser!(u64).range(..=5_000))]
    latency_ms: u64,
    /// Each packet takes up to so much longer [default: a fifth of the latency]
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u64).range(..=5_000))]
    jitter_ms: Option<u64>,
    /// The share of packets that are lost
    #[arg(long, value_name = "FRACTION", default_value = "0", value_parser = fraction, allow_negative_numbers = true)]
    loss: Fx,
    /// The share of packets that arrive twice
    #[arg(long, value_name = "FRACTION", default_value = "0.01", value_parser = fraction)]
    duplication: Fx,
    /// The share of packets that are held back by up to 100 ms
    #[arg(long, value_name = "FRACTION", default_value = "0.01", value_parser = fraction)]
    reordering: Fx,
}

fn fraction(text: &str) -> Result<Fx, &'static str> {
    text.parse().ok().filter(|share| (Fx::ZERO..=Fx::ONE).contains(share)).ok_or("it must be from 0 to 1")
}

pub fn netsim(arguments: &Arguments) -> Result<Summary, Failure> {
    let venue = Venue::open(&arguments.play, None)?;
    let conditions = Conditions::default()
        .latency(Duration::from_millis(arguments.latency_ms))
        .jitter(Duration::from_millis(arguments.jitter_ms.unwrap_or(arguments.latency_ms / 5)))
        .loss(arguments.loss)
        .duplication(arguments.duplication)
        .reordering(arguments.reordering);
    let (network, seats) =
        (SimulatedNetwork::new(arguments.play.seed, conditions), 0..usize::from(arguments.peers));
    let mut peers = Vec::new();
    for seat in seats.clone() {
        let def = MatchDef::player(seats.clone(), seat).timeout(TIMEOUT);
        let fault = arguments.play.fault_at.filter(|_| seat + 1 == seats.end);
        peers.push(venue.enter(def, network.socket(seat), fault)?);
    }
    venue.record(&mut peers[0])?;
    let outcome = play(&venue, &network, &mut peers);
    Ok(venue.conclude(&mut peers, outcome)?.field("peers", arguments.peers))
}

fn play(
    venue: &Venue<'_>,
    network: &SimulatedNetwork,
    peers: &mut [Match<Crew, usize>],
) -> Result<(), Failure> {
    let (frame, mut progress) = (venue.frame(), Progress::new(venue.play.simulation.ticks));
    let (mut reached, mut stalled) = (0, Duration::ZERO);
    while !peers.iter().all(|peer| matches!(peer.stage(), Stage::Closing | Stage::Closed)) {
        network.pass(frame);
        for (seat, peer) in peers.iter_mut().enumerate() {
            venue.advance(peer, seat, frame)?;
            venue.recording_failure(peer).map_or(Ok(()), Err)?;
        }
        let tick = peers[0].confirmed_snapshot().tick();
        stalled = if tick > reached { Duration::ZERO } else { stalled + frame };
        if stalled > LONGEST_STALL {
            let cause =
                format!("too few packets arrive: the match has stood at tick {tick} for {LONGEST_STALL:?}");
            return Err(Failure::new(Status::BadInput, cause));
        }
        reached = tick;
        progress.reach(tick);
    }
    Ok(())
}
