//! `tautline bench`.

use std::hint::black_box;
use std::time::Instant;

use serde_json::{Map, Value};
use tautline::scene::Scene;

use crate::clock;
use crate::failure::{Failure, Status};
use crate::report::{Progress, Summary};
use crate::run::Simulation;

/// A frame at 60 Hz, in microseconds.
const FRAME: f64 = 1e6 / 60.0;
/// Snapshots are reused in turn, as a rollback of 8 ticks reuses them.
const SLOTS: usize = 9;
/// Every tick's times are kept, so there is a limit.
const MOST_TICKS: u64 = 1_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    simulation: Simulation,
    /// The most threads that a step may use. It changes no result
    #[arg(long, default_value_t = 1)]
    threads: u32,
}

/// Each tick's times, in microseconds.
#[derive(Default)]
struct Times {
    step: Vec<f64>,
    save: Vec<f64>,
    load: Vec<f64>,
    hash: Vec<f64>,
    /// The sums over all ticks, in the order in which they first ended.
    phases: Vec<(&'static str, f64)>,
}

impl Times {
    fn add_phase(&mut self, phase: &'static str, time: f64) {
        match self.phases.iter_mut().find(|(known, _)| *known == phase) {
            Some((_, sum)) => *sum += time,
            None => self.phases.push((phase, time)),
        }
    }
}

/// The median, the 99th percentile and the worst.
fn spread(times: &[f64]) -> [f64; 3] {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    [50, 99, 100].map(|percent| sorted[(sorted.len() - 1) * percent / 100])
}

/// How many ticks a frame can undo and simulate again, besides its own. `tick` is a step, a save and a hash.
fn ticks_of_rollback(load: f64, tick: f64) -> u64 {
    (((FRAME - load) / tick.max(0.001)) as u64).saturating_sub(1)
}

/// The last tick and the time of the dearest frame that rolls back in full: a load, and then [`SLOTS`] ticks.
fn worst_frame(loads: &[f64], ticks: &[f64]) -> (usize, f64) {
    let length = SLOTS.min(ticks.len());
    let times =
        ticks.windows(length).zip(&loads[length - 1..]).map(|(run, load)| load + run.iter().sum::<f64>());
    (length..).zip(times).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

pub fn bench(
    &Arguments { simulation: Simulation { ref scene, ticks }, threads }: &Arguments,
) -> Result<Summary, Failure> {
    if !(1..=MOST_TICKS).contains(&ticks) {
        return Err(Failure::new(Status::BadInput, format!("--ticks must be from 1 to {MOST_TICKS}")));
    }
    let scene = Scene::from_file(scene)?;
    let (mut world, mut times, mut progress) = (scene.world(), Times::default(), Progress::new(ticks));
    // Marking the phases takes time itself, so they are timed in a world of their own.
    let (mut marked, mut slots) = (scene.world(), [(); SLOTS].map(|()| world.snapshot()));
    for world in [&mut world, &mut marked] {
        world
            .set_threads(threads)
            .map_err(|error| Failure::new(Status::BadInput, format!("--threads: {error}")))?;
    }
    // Several threads' processor time would not tell how long a frame waits.
    let micros =
        |work: &mut dyn FnMut()| if threads == 1 { clock::micros(work) } else { clock::wall_micros(work) };
    let mut bytes = 0;
    for tick in 0..ticks as usize {
        scene.apply_due(&mut world).and_then(|()| scene.apply_due(&mut marked))?;
        times.step.push(micros(&mut || world.step()));
        times.save.push(micros(&mut || world.save(&mut slots[tick % SLOTS])));
        times.hash.push(micros(&mut || _ = black_box(world.hash())));
        times.load.push(micros(&mut || world.load(&slots[(tick + 1) % SLOTS])));
        world.load(&slots[tick % SLOTS]);
        bytes = bytes.max(slots[tick % SLOTS].to_lean_bytes().len());
        let mut last = Instant::now();
        marked.step_in_phases(|phase| {
            times.add_phase(phase, last.elapsed().as_secs_f64() * 1e6);
            last = Instant::now();
        });
        progress.reach(world.tick());
    }
    Ok(report(Summary::default().census(&world), &times, bytes).ending_on(world.tick(), world.hash()))
}

fn report(mut summary: Summary, times: &Times, bytes: usize) -> Summary {
    if cfg!(debug_assertions) {
        summary = summary.line("this is a debug build, whose times mean little: build with --release".into());
    }
    summary = summary.line(format!("{:<22}{:>10}{:>10}{:>10}", "µs", "median", "99%", "worst"));
    let rows = [("step", &times.step), ("save", &times.save), ("load", &times.load), ("hash", &times.hash)];
    let mut micros = Map::new();
    for (name, [median, most, worst]) in rows.map(|(name, times)| (name, spread(times))) {
        summary = summary.line(format!("{name:<22}{median:>10.1}{most:>10.1}{worst:>10.1}"));
        micros.insert(name.into(), serde_json::json!({ "median": median, "p99": most, "worst": worst }));
    }
    let (all, mut shares) =
        (times.phases.iter().map(|phase| phase.1).sum::<f64>().max(f64::MIN_POSITIVE), Map::new());
    summary = summary.line("share of the steps' time".into());
    for &(phase, time) in &times.phases {
        summary = summary.line(format!("  {phase:<20}{:>9.1}%", 100.0 * time / all));
        shares.insert(phase.into(), Value::from(time / all));
    }
    let whole: Vec<_> =
        (0..times.step.len()).map(|at| times.step[at] + times.save[at] + times.hash[at]).collect();
    let [usual, most, _] = spread(&whole).map(|tick| ticks_of_rollback(spread(&times.load)[0], tick));
    let (worst_tick, worst) = worst_frame(&times.load, &whole);
    summary
        .field("micros", micros)
        .field("phases", shares)
        .line(format!("snapshot: up to {bytes} bytes, without its geometry"))
        .field("snapshot_bytes", bytes)
        .line(format!(
            "ticks of rollback in a 60 Hz frame: {usual} at the median, {most} at the 99th percentile"
        ))
        .field("rollback_ticks", serde_json::json!({ "median": usual, "p99": most }))
        .line(format!(
            "worst frame with {} ticks of rollback: {worst:.0} µs of {FRAME:.0}, up to tick {worst_tick}",
            SLOTS - 1
        ))
        .field("worst_frame", serde_json::json!({ "micros": worst, "tick": worst_tick }))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_frame_pays_for_its_load_and_its_own_tick_first() {
        assert_eq!(
            [super::ticks_of_rollback(700.0, 1_000.0), super::ticks_of_rollback(0.0, 20_000.0)],
            [14, 0]
        );
        assert_eq!(super::spread(&(0..=200).rev().map(f64::from).collect::<Vec<_>>()), [100.0, 198.0, 200.0]);
    }

    #[test]
    fn the_worst_frame_is_the_dearest_run_of_nine_ticks_with_its_load() {
        let (mut ticks, mut loads) = ([1.0; 40], [0.5; 40]);
        (ticks[3], ticks[20], ticks[28], loads[28]) = (15.0, 10.0, 10.0, 2.0);
        assert_eq!(super::worst_frame(&loads, &ticks), (29, 29.0));
        assert_eq!(super::worst_frame(&loads[..2], &ticks[..2]), (2, 2.5));
    }
}
