//! `tautline run`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use tautline::scene::Scene;

use crate::failure::Failure;
use crate::output::Output;
use crate::report::{Progress, Summary};
use crate::trace;

#[derive(clap::Args)]
pub struct Arguments {
    /// The scene, a TOML file
    scene: PathBuf,
    /// How many ticks to simulate
    #[arg(long, value_name = "N", default_value_t = 600)]
    ticks: u64,
    /// Write every tick's state there, as JSON Lines (`-` for standard output)
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Summary, Failure> {
    let scene = Scene::from_file(&arguments.scene)?;
    let output = arguments
        .trace
        .as_ref()
        .map(|path| Output::create(path, &[("scene", &arguments.scene)]))
        .transpose()?;
    let mut tracer = output.as_ref().map(|output| (output, BufWriter::new(output.writer())));
    let (mut world, mut progress) = (scene.world(), Progress::new(arguments.ticks));
    loop {
        if let Some((output, writer)) = &mut tracer {
            trace::write_line(writer, &world)
                .and_then(|()| writer.flush())
                .map_err(|error| output.failure(&error))?;
        }
        if world.tick() == arguments.ticks {
            break;
        }
        scene.apply_due(&mut world)?;
        world.step();
        progress.reach(world.tick());
    }
    output.iter().try_for_each(Output::commit)?;
    Ok(Summary::default().census(&world, "").ending_on(world.tick(), world.hash()))
}
