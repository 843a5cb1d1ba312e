//! Runs the rules: on this machine under a `Driver`, or against a peer in a `Match`.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use dockside::rules::{Dockside, Input, Side};
use tautline::net::{Conditions, Match, MatchDef, Notice, SimulatedNetwork, Stage, UdpSocket};
use tautline::rollback::{self, Driver, Game};
use tautline::{Event, Fx, StateHash, World, replay};

use crate::Failure;
use crate::options::Options;

pub struct Session {
    runner: Runner,
    is_recording: bool,
}

enum Runner {
    Offline(Box<Driver<Dockside>>),
    Online(Box<Online>),
}

pub struct Online {
    pub peer: Match<Dockside>,
    pub side: Side,
    /// Stands in front of the socket, and adds `bad_link` while that is switched on.
    network: SimulatedNetwork,
    pub bad_link: Conditions,
    pub is_link_bad: bool,
    last_advance: Instant,
    /// Why the recording stopped. That spoils neither player's match, so it is told at the end.
    lost_recording: Option<String>,
}

impl Online {
    fn join(options: &Options, side: Side, world: World, game: Dockside) -> Result<Self, Failure> {
        if options.bot.contains(&side.rival()) {
            return Err(format!("--bot: the other process works the {} crane", side.rival().name()).into());
        }
        let address = options.players[side.seat()];
        let socket = UdpSocket::bind(address).map_err(|error| {
            format!("{address} cannot be bound: {error}. Choose other ports with --players")
        })?;
        let is_link_bad = options.latency_ms.is_some() || options.loss.is_some();
        let (latency, loss) =
            if is_link_bad { (options.latency_ms.unwrap_or(0), options.loss.unwrap_or(0)) } else { (80, 5) };
        let bad_link = Conditions::default()
            .latency(Duration::from_millis(latency.into()))
            .loss(Fx::from_ratio(loss.into(), 100));
        let network = SimulatedNetwork::new(side.seat() as u64, Conditions::default());
        let def = MatchDef::player(options.players, side.seat()).content(env!("CARGO_PKG_VERSION"));
        let peer = Match::new(def, network.wrap(socket), world, game)?;
        Ok(Self {
            peer,
            side,
            network,
            bad_link,
            is_link_bad,
            last_advance: Instant::now(),
            lost_recording: None,
        })
    }

    fn advance(&mut self, input: Input, events: &mut Vec<Event>) -> Result<(), Failure> {
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_advance, now);
        self.network.set_conditions(if self.is_link_bad { self.bad_link } else { Conditions::default() });
        self.network.pass(elapsed);
        self.peer.advance(elapsed, input).map_err(|error| match error {
            rollback::Error::Mismatch { .. } => {
                format!("{error}. Both need one build and the same --seconds")
            }
            _ => error.to_string(),
        })?;
        for notice in self.peer.notices() {
            match notice {
                // Sparks must not wait a round trip, and do no harm if a rollback undoes their cause.
                Notice::Predicted(event) => events.push(event.clone()),
                Notice::RecordingStopped(error) => self.lost_recording = Some(error.to_string()),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Session {
    pub fn start(options: &Options) -> Result<Self, Failure> {
        let (world, game) = Dockside::start(options.seconds)?;
        let runner = match options.online {
            None => Runner::Offline(Box::new(Driver::new(world, game))),
            Some(side) => Runner::Online(Box::new(Online::join(options, side, world, game)?)),
        };
        Ok(Self { runner, is_recording: false })
    }

    pub fn record(&mut self, path: &Path) -> Result<(), Failure> {
        let file = File::create_new(path).map_err(|error| format!("{}: {error}", path.display()))?;
        match &mut self.runner {
            Runner::Offline(driver) => driver.record(file, replay::Options::default())?,
            Runner::Online(online) => online.peer.record(file, replay::Options::default())?,
        }
        self.is_recording = true;
        Ok(())
    }

    /// Does one tick's work, and adds the events that are new. Online, it uses its own side's input.
    pub fn advance(&mut self, inputs: [Input; 2], events: &mut Vec<Event>) -> Result<(), Failure> {
        match &mut self.runner {
            Runner::Offline(driver) => {
                driver.advance_offline(inputs)?;
                events.extend_from_slice(driver.world().events());
                Ok(())
            }
            Runner::Online(online) => online.advance(inputs[online.side.seat()], events),
        }
    }

    /// The newest world and game, which may rest on a prediction.
    pub fn present(&self) -> (&World, &Dockside) {
        match &self.runner {
            Runner::Offline(driver) => (driver.world(), driver.game()),
            Runner::Online(online) => (online.peer.world(), online.peer.game()),
        }
    }

    /// The game at the last tick that no rollback can undo. Scores come from here.
    pub fn confirmed_game(&self) -> &Dockside {
        match &self.runner {
            Runner::Offline(driver) => driver.game(),
            Runner::Online(online) => online.peer.confirmed_game(),
        }
    }

    /// That tick, and the world's hash at it.
    pub fn confirmed_world(&self) -> (u64, StateHash) {
        match &self.runner {
            Runner::Offline(driver) => (driver.world().tick(), driver.world().hash()),
            Runner::Online(online) => {
                (online.peer.confirmed_snapshot().tick(), online.peer.confirmed_snapshot().hash())
            }
        }
    }

    /// Copies the world to draw, with the corrections of rollbacks eased.
    pub fn show(&self, shown: &mut World) {
        match &self.runner {
            Runner::Offline(driver) => shown.clone_from(driver.world()),
            Runner::Online(online) => online.peer.ease_into(shown),
        }
    }

    pub fn online(&self) -> Option<&Online> {
        if let Runner::Online(online) = &self.runner { Some(online) } else { None }
    }

    /// The match goes on without that player, who can start again and take the seat back.
    pub fn has_left(&self, side: Side) -> bool {
        self.online().is_some_and(|Online { peer, .. }| {
            peer.confirmed_snapshot().tick() > 0 && peer.players().all(|seat| seat != side.seat())
        })
    }

    pub fn switch_link(&mut self) {
        if let Runner::Online(online) = &mut self.runner {
            online.is_link_bad ^= true;
        }
    }

    pub fn is_over(&self) -> bool {
        match &self.runner {
            Runner::Offline(driver) => driver.game().is_over(driver.world()),
            Runner::Online(online) => online.peer.stage() == Stage::Closed,
        }
    }

    /// Leaves the match and ends the recording. A desync's report goes to a file, for `tautline diff`.
    pub fn close(&mut self) -> Result<(), Failure> {
        let is_recording = std::mem::take(&mut self.is_recording);
        let online = match &mut self.runner {
            Runner::Offline(driver) if is_recording => return Ok(driver.finish_recording()?),
            Runner::Offline(_) => return Ok(()),
            Runner::Online(online) => online,
        };
        online.peer.leave();
        let recorded: Result<(), Failure> = match online.lost_recording.take() {
            Some(cause) => Err(format!("the recording stopped early: {cause}").into()),
            None if is_recording => online.peer.finish_recording().map_err(Into::into),
            None => Ok(()),
        };
        let Some(report) = online.peer.desync() else { return recorded };
        let path = format!("dockside-{}.desync", online.side.name());
        let saved = std::fs::write(&path, report.to_bytes());
        let place =
            saved.map_or_else(|error| format!("{path}: {error}"), |()| format!("the report is in {path}"));
        Err(format!("the peers' worlds differ; {place}").into())
    }
}
