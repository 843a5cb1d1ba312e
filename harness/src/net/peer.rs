//! `tautline peer`.

use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tautline::net::{Key, Match, MatchDef, Notice, Stage, UdpSocket};

use super::{Crew, Play, Venue};
use crate::failure::{Failure, Status};
use crate::report::{Progress, Summary};

/// After a hitch it makes up for at most this much time.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    play: Play,
    /// Every seat's address, in the same order on each peer: IP:PORT, or a PORT on loopback
    #[arg(long, value_name = "ADDRESS,...", required = true, value_delimiter = ',', value_parser = address)]
    players: Vec<SocketAddr>,
    /// This peer's place in that list, from 0
    #[arg(long, value_name = "N", required_unless_present = "watch")]
    seat: Option<usize>,
    /// Be a spectator
    #[arg(long, conflicts_with_all = ["seat", "seed", "prediction", "input_delay", "quorum", "spectators"])]
    watch: bool,
    /// The address to bind [default: the seat's; for a spectator, any port on loopback]
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    bind: Option<SocketAddr>,
    /// A file with a secret that all peers share. A seat is then open to any address that has it, and to no other
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// How many spectators this player serves
    #[arg(long, value_name = "N", default_value_t = 0)]
    spectators: usize,
    /// Start with so few players, once the timeout has passed [default: all]
    #[arg(long, value_name = "N")]
    quorum: Option<usize>,
    /// How long a peer may be silent before the match goes on without it
    #[arg(long, value_name = "MS", default_value_t = 3_000)]
    timeout_ms: u64,
    /// How long to wait for the match to start
    #[arg(long, value_name = "MS", default_value_t = 60_000)]
    wait_ms: u64,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text.parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback.or_else(|_| text.parse()).map_err(|_| "it must be IP:PORT, or a port from 0 to 65535")
}

pub fn peer(arguments: &Arguments) -> Result<Summary, Failure> {
    let Arguments { ref play, ref players, seat, .. } = *arguments;
    let venue = Venue::open(play, arguments.key_file.as_deref())?;
    let mut def = MatchDef::spectator(players.clone()).spectators(arguments.spectators);
    (def.seat, def.timeout) = (seat, Duration::from_millis(arguments.timeout_ms));
    def.quorum = arguments.quorum.unwrap_or(def.quorum);
    def.key = arguments.key_file.as_deref().map(read_key).transpose()?;
    let (socket, address) = bind(arguments)?;
    let mut peer = venue.enter(def, socket, play.fault_at)?;
    venue.record(&mut peer)?;
    let mut progress = Progress::new(play.simulation.ticks);
    progress.say(&format!("listening on {address}"));
    let outcome = run(arguments, &venue, &mut peer, &mut progress);
    peer.leave();
    venue.conclude(&mut [peer], outcome)
}

/// Editors add a byte order mark or a line ending, which must not make it another key.
fn read_key(path: &Path) -> Result<Key, Failure> {
    let text = fs::read_to_string(path).map_err(|error| Failure::file(path, error))?;
    let words: Vec<_> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
    Key::from_secret(words.join(" ")).map_err(|error| Failure::file(path, error))
}

fn bind(Arguments { players, seat, bind, .. }: &Arguments) -> Result<(UdpSocket, SocketAddr), Failure> {
    let bad = |cause: String| Failure::new(Status::BadInput, cause);
    let loopback: SocketAddr =
        if players[0].is_ipv4() { (Ipv4Addr::LOCALHOST, 0).into() } else { (Ipv6Addr::LOCALHOST, 0).into() };
    let address = bind.or_else(|| players.get((*seat)?).copied()).unwrap_or(loopback);
    for player in players {
        if player.port() == 0 || player.ip().is_unspecified() {
            return Err(bad(format!("--players: {player} names no one peer")));
        }
        let has_its_family = player.is_ipv4() == address.is_ipv4() || address.ip() == Ipv6Addr::UNSPECIFIED;
        if !has_its_family || address.ip().is_loopback() && !player.ip().is_loopback() {
            return Err(bad(format!(
                "{player} cannot be reached from {address}; give another address with --bind"
            )));
        }
    }
    let bound = UdpSocket::bind(address).and_then(|socket| socket.address().map(|address| (socket, address)));
    bound.map_err(|error| bad(format!("{address} cannot be bound: {error}")))
}

/// Plays in real time. A recording that fails is told of at once, but does not spoil the others' match.
fn run(
    arguments: &Arguments,
    venue: &Venue<'_>,
    peer: &mut Match<Crew>,
    progress: &mut Progress,
) -> Result<(), Failure> {
    let (frame, began, mut outcome) = (venue.frame(), Instant::now(), Ok(()));
    let (mut last, mut due) = (began, began);
    while peer.stage() != Stage::Closed {
        sleep(due.saturating_duration_since(Instant::now()));
        let now = Instant::now();
        let stage = venue.advance(peer, arguments.seat.unwrap_or(0), now - last)?;
        due = if now.saturating_duration_since(due) > LONGEST_CATCH_UP { now } else { due } + frame;
        last = now;
        peer.notices().iter().filter_map(news).for_each(|line| progress.say(&line));
        outcome = outcome.and(venue.recording_failure(peer).map_or(Ok(()), Err));
        if stage == Stage::Waiting && now - began > Duration::from_millis(arguments.wait_ms) {
            let cause = if arguments.watch {
                "no player runs it and has room (--spectators)"
            } else {
                "too few players came"
            };
            let hint = match peer.statistics().refused_packets {
                0 => String::new(),
                count => format!(". {count} packets were refused: is --key-file or --players another there?"),
            };
            return Err(Failure::new(
                Status::BadInput,
                format!("no match after {} ms: {cause}{hint}", arguments.wait_ms),
            ));
        }
        progress.reach(peer.confirmed_snapshot().tick());
    }
    outcome
}

fn news(notice: &Notice) -> Option<String> {
    match notice {
        Notice::Joined { seat, tick, .. } => Some(format!("seat {seat} joined at tick {tick}")),
        Notice::Left { seat, tick, .. } => Some(format!("seat {seat} left at tick {tick}")),
        Notice::Restored { tick, .. } => Some(format!("took a snapshot of tick {tick} from a player")),
        Notice::RecordingStopped(error) => Some(format!("the recording has stopped: {error}")),
        _ => None,
    }
}
