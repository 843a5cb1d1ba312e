//! `tautline peer` and `tautline netsim`, and what they share.

mod crew;
pub mod netsim;
pub mod peer;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crew::{Crew, Input};
use tautline::limits::{MAX_INPUT_DELAY, MAX_PREDICTION};
use tautline::net::{Address, Match, MatchDef, Notice, Stage};
use tautline::replay::Options;
use tautline::rollback::Error;
use tautline::rollback::ggrs::NonBlockingSocket;
use tautline::scene::Scene;

use crate::failure::{Failure, Status};
use crate::output::Output;
use crate::report::Summary;
use crate::run::Simulation;

/// The arguments of every command that plays a match.
#[derive(clap::Args)]
pub struct Play {
    #[command(flatten)]
    simulation: Simulation,
    /// Decides the players' inputs
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// How many ticks to run ahead of the other players' inputs; 0 is lockstep
    #[arg(long, value_name = "TICKS", default_value_t = 12)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=i64::from(MAX_PREDICTION)))]
    prediction: u32,
    /// How many ticks pass before an input acts
    #[arg(long, value_name = "TICKS", default_value_t = 2)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=i64::from(MAX_INPUT_DELAY)))]
    input_delay: u32,
    /// Record the confirmed match there (`-` for standard output)
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// The folder for desync reports
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    reports: PathBuf,
    /// Make this peer (in netsim, the last) go wrong in the step from that tick, to show a desync
    #[arg(long, value_name = "TICK")]
    fault_at: Option<u64>,
}

/// A match's scene and files, once they are known to be usable.
struct Venue<'a> {
    play: &'a Play,
    scene: Arc<Scene>,
    /// The bytes of the scene and of its models, which peers compare.
    content: Vec<Vec<u8>>,
    record: Option<Output>,
}

impl<'a> Venue<'a> {
    fn open(play: &'a Play, key_file: Option<&Path>) -> Result<Self, Failure> {
        let scene = Scene::from_file(&play.simulation.scene)?;
        if !play.reports.is_dir() {
            return Err(Failure::file(&play.reports, "is not a folder, so it cannot hold reports"));
        }
        if let Some(tick) = play.fault_at.filter(|&tick| tick >= play.simulation.ticks) {
            return Err(Failure::new(
                Status::BadInput,
                format!("--fault-at {tick} is not before the last tick"),
            ));
        }
        let mut taken = vec![("scene", play.simulation.scene.as_path())];
        taken.extend(scene.model_files().iter().map(|path| ("model", path.as_path())));
        let mut content = Vec::new();
        for (_, path) in &taken {
            let mut bytes = fs::read(path).map_err(|error| Failure::file(path, error))?;
            // A checkout on another system may end its lines differently.
            bytes.retain(|&byte| byte != b'\r');
            content.push(bytes);
        }
        taken.extend(key_file.map(|path| ("key file", path)));
        let record = play.record.as_ref().map(|path| Output::create(path, &taken)).transpose()?;
        Ok(Self { play, scene: scene.into(), content, record })
    }

    fn frame(&self) -> Duration {
        Duration::from_secs(1) / self.scene.world().settings().tick_rate
    }

    fn enter<A: Address>(
        &self,
        def: MatchDef<A>,
        socket: impl NonBlockingSocket<A> + 'static,
        fault: Option<u64>,
    ) -> Result<Match<Crew, A>, Failure> {
        let def = def.prediction(self.play.prediction).input_delay(self.play.input_delay);
        let crew = Crew::new(self.scene.clone(), self.play.simulation.ticks, fault);
        let def = self
            .content
            .iter()
            .fold(def, MatchDef::content)
            .content(self.play.simulation.ticks.to_le_bytes());
        Match::new(def, socket, self.scene.world(), crew).map_err(failure)
    }

    fn record<A: Address>(&self, peer: &mut Match<Crew, A>) -> Result<(), Failure> {
        let Some(output) = &self.record else { return Ok(()) };
        peer.record(output.owned_writer()?, Options::default()).map_err(failure)
    }

    fn advance<A: Address>(
        &self,
        peer: &mut Match<Crew, A>,
        seat: usize,
        elapsed: Duration,
    ) -> Result<Stage, Failure> {
        peer.advance(elapsed, Input::seeded(self.play.seed, seat, peer.world().tick())).map_err(failure)
    }

    /// The failure of the recording, if the peer's last frame had one.
    fn recording_failure<A: Address>(&self, peer: &Match<Crew, A>) -> Option<Failure> {
        peer.notices().iter().find_map(|notice| match notice {
            Notice::RecordingStopped(error) => Some(self.record.as_ref()?.failure(error)),
            _ => None,
        })
    }

    /// Writes the peers' desync reports, and fails if there are any.
    fn report<A: Address>(&self, peers: &[Match<Crew, A>]) -> Result<(), Failure> {
        let reports: Vec<_> = peers.iter().filter_map(Match::desync).collect();
        let Some(agreed) = reports.iter().map(|report| report.agreed_tick()).max() else { return Ok(()) };
        let (mut message, mut paths) = (format!("desync after tick {agreed}"), Vec::new());
        for report in reports {
            let who = report.seat().map_or("spectator".into(), |seat| format!("seat-{seat}"));
            let path = self.play.reports.join(format!("{who}-after-{agreed}.desync"));
            let output = Output::create(&path, &[])?;
            output.writer().write_all(&report.to_bytes()).map_err(|error| output.failure(&error))?;
            output.commit()?;
            message += &format!("\nit differs from seat {}: {}", report.other_seat(), path.display());
            paths.push(path.display().to_string());
        }
        message += "\n`tautline diff` on two peers' reports names the cause";
        Err(Failure::new(Status::Desync, message).with("agreed_tick", agreed).with("reports", paths))
    }

    /// Ends the first peer's recording, however the match has ended, and sums the match up.
    fn conclude<A: Address>(
        &self,
        peers: &mut [Match<Crew, A>],
        outcome: Result<(), Failure>,
    ) -> Result<Summary, Failure> {
        let mut outcome = self.report(peers).and(outcome);
        if let Some(output) = &self.record {
            if outcome.is_ok() || peers[0].confirmed_snapshot().tick() > 0 {
                outcome = outcome.and(peers[0].finish_recording().map_err(|error| output.failure(&error)));
            }
            outcome.and_then(|()| output.commit()).map_err(|failure| output.with_remains(failure))?;
        } else {
            outcome?;
        }
        let (world, crew, counts) =
            (peers[0].confirmed_snapshot(), peers[0].confirmed_game(), peers[0].statistics());
        let counts = [
            ("inputs", crew.deeds.iter().sum()),
            ("upset_ticks", crew.upsets),
            ("rollbacks", counts.rollbacks),
            ("undone_ticks", counts.undone_ticks),
            ("stalls", counts.stalls),
            ("waits", counts.waits),
            ("refused_packets", counts.refused_packets),
        ];
        let line = counts.map(|(what, count)| format!("{} {count}", what.replace('_', " "))).join(", ");
        let mut summary = Summary::default().line(line).ending_on(world.tick(), world.hash());
        summary.to_stderr = self.record.as_ref().is_some_and(Output::is_stdout);
        Ok(counts.into_iter().fold(summary, |summary, (what, count)| summary.field(what, count)))
    }
}

fn failure(error: Error) -> Failure {
    Failure::new(Status::BadInput, error)
}
