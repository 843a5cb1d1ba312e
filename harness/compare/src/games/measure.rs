//! Times every step of a game scene in both engines, and judges tautline's motion.

use tautline::{Error, StateHash};

use super::ours::Ours;
use super::plan::Plan;
use super::rival::Rival;
use super::scenes::Game;
use crate::audit::{MAX_STRETCH, worse};
use crate::clock::micros;
use crate::engine::ROLLBACK;

/// A scene whose first pass takes longer than this, in microseconds, gets no other.
const SLOW_PASS: f64 = 2e6;

/// The time of a step, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub mean: f64,
    pub p99: f64,
}

impl Cost {
    /// Takes each pass's time for each tick. A tick counts as its median over the passes.
    fn of(passes: &[&[f64]]) -> Self {
        let median = |tick| percentile(passes.iter().map(|pass: &&[f64]| pass[tick]).collect(), 50);
        let ticks: Vec<_> = (0..passes[0].len()).map(median).collect();
        Self { mean: ticks.iter().sum::<f64>() / ticks.len() as f64, p99: percentile(ticks, 99) }
    }
}

fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}

pub struct Outcome {
    pub ours: Cost,
    /// The worst of any of our ropes at any tick.
    pub stretch: f64,
    pub final_hash: StateHash,
    /// With the widest gap in any of its joints at any tick, in metres.
    pub rival: Option<(Cost, f64)>,
    /// Why the costs do not count.
    pub fault: Option<String>,
}

pub fn measure(game: &Game, with_rival: bool, most_passes: u32) -> Result<Outcome, Error> {
    let plan = (game.plan)();
    let run = || Pass::run(&plan, game.ticks, with_rival);
    let (first, final_hash) = run()?;
    let is_slow = first.ours.iter().chain(&first.rival).sum::<f64>() > SLOW_PASS;
    let (stretch, gap, mut fault) = (first.stretch, first.gap, first.fault.clone());
    let mut passes = vec![first];
    for _ in 1..if is_slow { 1 } else { most_passes } {
        let (pass, hash) = run()?;
        fault = fault.or((hash != final_hash).then(|| "misses the first pass's hash".into()));
        passes.push(pass);
    }
    let cost = |times: fn(&Pass) -> &[f64]| Cost::of(&Vec::from_iter(passes.iter().map(times)));
    let rival = with_rival.then(|| (cost(|pass| &pass.rival), gap));
    Ok(Outcome { ours: cost(|pass| &pass.ours), stretch, final_hash, rival, fault })
}

/// One run of a scene.
#[derive(Default)]
struct Pass {
    /// Each tick's time.
    ours: Vec<f64>,
    rival: Vec<f64>,
    stretch: f64,
    gap: f64,
    fault: Option<String>,
}

impl Pass {
    /// The engines take turns, as they do in the other rows.
    fn run(plan: &Plan, ticks: usize, with_rival: bool) -> Result<(Self, StateHash), Error> {
        let (mut pass, mut ours) = (Self::default(), Ours::new(plan)?);
        let mut rival = with_rival.then(|| Rival::new(plan));
        for turn in (0..ticks).step_by(ROLLBACK).map(|first| first..ticks.min(first + ROLLBACK)) {
            turn.clone().try_for_each(|tick| pass.step_ours(&mut ours, plan, tick))?;
            if let Some(rival) = &mut rival {
                turn.for_each(|tick| pass.step_rival(rival, plan, tick));
            }
        }
        Ok((pass, ours.world.hash()))
    }

    fn step_ours(&mut self, ours: &mut Ours, plan: &Plan, tick: usize) -> Result<(), Error> {
        plan.cues_at(tick).try_for_each(|cue| ours.follow(cue))?;
        self.ours.push(micros(|| ours.world.step()));
        self.stretch = self.stretch.max(ours.stretch());
        if let Some(fault) =
            ours.mishap().or((self.stretch > MAX_STRETCH).then_some("stretches a rope over 1%"))
        {
            self.fault.get_or_insert_with(|| format!("{fault} at tick {}", tick + 1));
        }
        Ok(())
    }

    fn step_rival(&mut self, rival: &mut Rival, plan: &Plan, tick: usize) {
        plan.cues_at(tick).for_each(|cue| rival.follow(cue));
        self.rival.push(micros(|| rival.world.step()));
        self.gap = worse(self.gap, rival.gap());
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::glamx::DVec3;

    use super::*;
    use crate::games::GAMES;
    use crate::games::plan::{Body, Solid};

    #[test]
    fn a_slow_tick_counts_only_if_most_passes_have_it() {
        let passes: [&[f64]; 3] = [&[1.0, 5.0], &[90.0, 5.0], &[1.0, 4.0]];
        assert_eq!(Cost::of(&passes), Cost { mean: 3.0, p99: 5.0 });
    }

    #[test]
    fn a_body_that_falls_through_or_is_flung_is_a_fault() {
        let fault = |velocity| {
            let ball = Body { velocity, ..Body::dynamic(1.0, Solid::Ball { radius: 1.0 }, DVec3::ZERO) };
            Pass::run(&Plan { bodies: vec![ball], ..Plan::default() }, 60, false).unwrap().0.fault
        };
        assert_eq!(fault(5.0 * DVec3::Y), None);
        assert_eq!(fault(DVec3::ZERO).unwrap(), "lets a body fall through at tick 47");
        assert_eq!(fault(50.0 * DVec3::X).unwrap(), "flings a body at tick 1");
    }

    #[test]
    fn every_scene_starts_whole_in_both_engines() {
        for game in GAMES {
            let plan = (game.plan)();
            assert!(Ours::new(&plan).unwrap().stretch() < MAX_STRETCH, "{}", game.name);
            assert!(Rival::new(&plan).gap() < 1e-4, "{}", game.name);
        }
    }
}
