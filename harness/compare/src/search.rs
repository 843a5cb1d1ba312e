//! Finds Rapier's cheapest set-ups for a scene.

use crate::audit::Quality;
use crate::clock::micros;
use crate::engine::Engine;
use crate::measure::{Entrant, Outcome, Work, measure};
use crate::rival::{Rapier, Setup};
use crate::scene::Scene;

const SUBSTEPS: [usize; 21] =
    [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 40, 48, 64, 96, 128, 192, 256, 512];

/// A set-up is dropped once its steps cost this many times the cheapest that holds.
const MARGIN: f64 = 1.4;

/// Ticks to run before judging the cost, since the first ones allocate.
const WARM_UP: usize = 10;

/// How many of the set-ups with the cheapest steps are then measured side by side.
const FINALISTS: usize = 12;

enum Trial {
    /// With the mean cost of a step.
    Holds(f64),
    Fails,
    TooSlow,
}

/// The set-ups that hold with the cheapest steps, each at its fewest substeps. Nothing much dearer
/// than the one `in_use` is tried for long.
pub fn finalists(scene: &Scene, in_use: Setup) -> Vec<Setup> {
    let mut open = Setup::families(scene);
    let mut holding = Vec::new();
    let mut cheapest = measure(scene, Work::Step, &[Entrant::Rapier(in_use)], 1)[0].cost;
    for substeps in SUBSTEPS {
        eprintln!("trying {} set-ups with {substeps} substeps", open.len());
        open.retain(|&family| {
            let setup = Setup { substeps, ..family };
            let trial = screen_and_try_out(scene, setup, cheapest * MARGIN);
            if let Trial::Holds(cost) = trial {
                cheapest = cheapest.min(cost);
                holding.push((cost, setup));
            }
            matches!(trial, Trial::Fails)
        });
    }
    holding.sort_by(|a, b| a.0.total_cmp(&b.0));
    holding.into_iter().take(FINALISTS).map(|(_, setup)| setup).collect()
}

/// Most set-ups already fail on the first rope alone, which is much quicker to find out.
fn screen_and_try_out(scene: &Scene, setup: Setup, budget: f64) -> Trial {
    if let [first, _, ..] = scene.swings[..] {
        // More than its share, since one rope bears all of a step's overhead.
        let share = 1.5 * budget / scene.swings.len() as f64;
        if let failed @ (Trial::Fails | Trial::TooSlow) = try_out(&Scene::of([first]), setup, share) {
            return failed;
        }
    }
    try_out(scene, setup, budget)
}

fn try_out(scene: &Scene, setup: Setup, budget: f64) -> Trial {
    let mut engine = Rapier::new(scene, setup);
    let mut quality = Quality::new(scene);
    let mut spent = 0.0;
    for tick in 1..=scene.ticks() {
        spent += micros(|| engine.step());
        quality.note(scene, tick, &engine.observe());
        if spent > budget * (tick + WARM_UP) as f64 {
            return Trial::TooSlow;
        }
        if quality.excess().is_some() {
            return Trial::Fails;
        }
    }
    if quality.fault().is_some() { Trial::Fails } else { Trial::Holds(spent / scene.ticks() as f64) }
}

/// Measures the finalists at one kind of work, cheapest first.
pub fn rank(scene: &Scene, work: Work, finalists: &[Setup]) -> Vec<Outcome> {
    let encodings: &[bool] = if work == Work::Rollback { &[false, true] } else { &[false] };
    let encoded = |&setup| encodings.iter().map(move |&varint| Entrant::Rapier(Setup { varint, ..setup }));
    let mut outcomes = measure(scene, work, &finalists.iter().flat_map(encoded).collect::<Vec<_>>(), 1);
    outcomes.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    outcomes
}
