//! `tautline run`.

use std::io::{BufWriter, ErrorKind, Write};
use std::path::PathBuf;

use tautline::World;
use tautline::replay::{Options, Recorder};
use tautline::scene::Scene;

use crate::failure::{Failure, Status};
use crate::output::Output;
use crate::report::{Progress, Summary};
use crate::trace;

/// The arguments of every command that simulates a scene.
#[derive(clap::Args)]
pub struct Simulation {
    /// The scene, a TOML file
    pub scene: PathBuf,
    /// How many ticks to simulate
    #[arg(long, value_name = "N", default_value_t = 600, allow_negative_numbers = true)]
    pub ticks: u64,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    simulation: Simulation,
    /// Write every tick's state there, as JSON Lines (`-` for standard output)
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Record a replay there (`-` for standard output)
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Summary, Failure> {
    let scene = Scene::from_file(&arguments.simulation.scene)?;
    let mut taken = vec![("scene", arguments.simulation.scene.as_path())];
    taken.extend(scene.model_files().iter().map(|path| ("model", path.as_path())));
    let trace = arguments.trace.as_ref().map(|path| Output::create(path, &taken)).transpose()?;
    taken.extend(arguments.trace.as_deref().map(|path| ("trace", path)));
    let record = arguments.record.as_ref().map(|path| Output::create(path, &taken)).transpose()?;
    let outputs = || trace.iter().chain(&record);
    if outputs().filter(|output| output.is_stdout()).count() > 1 {
        return Err(Failure::new(Status::BadInput, "--trace and --record cannot both go to standard output"));
    }

    let outcome = simulate(&scene, arguments.simulation.ticks, trace.as_ref(), record.as_ref());
    let world =
        outcome.map_err(|failure| outputs().fold(failure, |failure, output| output.with_remains(failure)))?;
    outputs().try_for_each(Output::commit)?;
    let mut summary = Summary::default().census(&world).ending_on(world.tick(), world.hash());
    summary.to_stderr = record.as_ref().is_some_and(Output::is_stdout);
    Ok(summary)
}

pub fn simulate(
    scene: &Scene,
    ticks: u64,
    trace: Option<&Output>,
    record: Option<&Output>,
) -> Result<World, Failure> {
    let mut world = scene.world();
    let mut tracer = trace.map(|output| (output, BufWriter::with_capacity(1 << 16, output.writer())));
    let mut recorder = None;
    if let Some(output) = record {
        let started = Recorder::new(output.writer(), &mut world, Options::default());
        recorder = Some((output, started.map_err(|error| output.failure(&error))?));
    }
    let mut progress = Progress::new(ticks);
    loop {
        if let Some((output, writer)) = &mut tracer {
            match trace::write_line(writer, &world).and_then(|()| writer.flush()) {
                // The reader has seen enough, as `head` has. Only a recording is worth going on for.
                Err(error) if error.kind() == ErrorKind::BrokenPipe && recorder.is_none() => break,
                Err(error) if error.kind() == ErrorKind::BrokenPipe => tracer = None,
                outcome => outcome.map_err(|error| output.failure(&error))?,
            }
        }
        if world.tick() == ticks {
            break;
        }
        scene.apply_due(&mut world)?;
        match &mut recorder {
            Some((output, recorder)) => recorder.step(&mut world).map_err(|error| output.failure(&error))?,
            None => world.step(),
        }
        progress.reach(world.tick());
    }
    if let Some((output, recorder)) = recorder {
        recorder.finish(&world).map_err(|error| output.failure(&error))?;
    }
    Ok(world)
}
