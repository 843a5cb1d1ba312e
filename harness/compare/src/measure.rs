//! Measures engines side by side.

use crate::audit::{Audit, Quality};
use crate::clock::micros;
use crate::engine::{Engine, ROLLBACK, SLOTS};
use crate::ours::Tautline;
use crate::rival::{Rapier, Setup};
use crate::scene::Scene;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    /// One step.
    Step,
    /// One load, then [`ROLLBACK`] times a step, a save and a hash.
    Rollback,
    /// The size of the state as bytes.
    Snapshot,
}

impl Work {
    pub fn format(self, cost: f64) -> String {
        if self == Self::Snapshot { format!("{cost:.0} B") } else { format!("{cost:.1} µs") }
    }
}

#[derive(Clone, Copy)]
pub enum Entrant {
    Tautline,
    Rapier(Setup),
}

impl Entrant {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tautline => "tautline",
            Self::Rapier(_) => "Rapier",
        }
    }

    fn start(self, scene: &Scene) -> Box<dyn Engine> {
        match self {
            Self::Tautline => Box::new(Tautline::new(scene)),
            Self::Rapier(setup) => Box::new(Rapier::new(scene, setup)),
        }
    }
}

pub struct Outcome {
    pub entrant: Entrant,
    /// The median sample, in microseconds or bytes.
    pub cost: f64,
    pub quality: Quality,
    pub final_hash: u128,
    /// Why the cost does not count.
    pub fault: Option<String>,
}

/// Runs the scene `passes` times in each engine. The engines take turns every [`ROLLBACK`] ticks,
/// so that they meet the same noise and the same part of the motion.
pub fn measure(scene: &Scene, work: Work, entrants: &[Entrant], passes: u32) -> Vec<Outcome> {
    let sampler = |entrant: &Entrant| Sampler::new(Audit::run(scene, &mut *entrant.start(scene)));
    let mut samplers: Vec<_> = entrants.iter().map(sampler).collect();
    for _ in 0..if work == Work::Snapshot { 1 } else { passes } {
        let mut engines: Vec<_> = entrants.iter().map(|entrant| entrant.start(scene)).collect();
        for tick in (0..scene.ticks()).step_by(ROLLBACK) {
            for (engine, sampler) in engines.iter_mut().zip(&mut samplers) {
                sampler.sample(&mut **engine, work, tick);
            }
        }
        for (engine, sampler) in engines.iter_mut().zip(&mut samplers) {
            sampler.check(scene.ticks(), engine.save(0));
        }
    }
    samplers.into_iter().zip(entrants).map(|(sampler, &entrant)| sampler.finish(entrant)).collect()
}

/// One engine's samples.
struct Sampler {
    audit: Audit,
    costs: Vec<f64>,
    /// The first tick whose hash was not the audit's.
    desync: Option<usize>,
}

impl Sampler {
    fn new(audit: Audit) -> Self {
        Self { audit, costs: Vec::new(), desync: None }
    }

    /// Takes one sample, which advances the engine from `tick` by [`ROLLBACK`] ticks.
    fn sample(&mut self, engine: &mut dyn Engine, work: Work, tick: usize) {
        let advance = |engine: &mut dyn Engine| (0..ROLLBACK).for_each(|_| engine.step());
        let cost = match work {
            Work::Step => micros(|| advance(engine)) / ROLLBACK as f64,
            Work::Snapshot => {
                advance(engine);
                engine.snapshot_bytes() as f64
            }
            Work::Rollback => {
                engine.save(0);
                advance(engine);
                self.roll_back(engine, tick)
            }
        };
        self.costs.push(cost);
    }

    fn roll_back(&mut self, engine: &mut dyn Engine, tick: usize) -> f64 {
        let mut hashes = [0; SLOTS];
        let cost = micros(|| {
            engine.load(0);
            for (slot, hash) in hashes.iter_mut().enumerate().skip(1) {
                engine.step();
                *hash = engine.save(slot);
            }
        });
        (1..SLOTS).for_each(|slot| self.check(tick + slot, hashes[slot]));
        cost
    }

    fn check(&mut self, tick: usize, hash: u128) {
        if hash != self.audit.hashes[tick] {
            self.desync.get_or_insert(tick);
        }
    }

    fn finish(mut self, entrant: Entrant) -> Outcome {
        self.costs.sort_by(f64::total_cmp);
        let Audit { quality, hashes } = self.audit;
        let desync = self.desync.map(|tick| format!("misses the straight run's hash at tick {tick}"));
        let fault = quality.fault().or(desync);
        Outcome {
            entrant,
            cost: self.costs[self.costs.len() / 2],
            quality,
            final_hash: hashes[hashes.len() - 1],
            fault,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Observation;

    /// Its state is its tick.
    #[derive(Default)]
    struct Counter {
        tick: u128,
        slots: [u128; SLOTS],
        ignores_loads: bool,
    }

    impl Engine for Counter {
        fn step(&mut self) {
            self.tick += 1;
        }

        fn save(&mut self, slot: usize) -> u128 {
            self.slots[slot] = self.tick;
            self.tick
        }

        fn load(&mut self, slot: usize) {
            if !self.ignores_loads {
                self.tick = self.slots[slot];
            }
        }

        fn snapshot_bytes(&self) -> usize {
            size_of::<u128>()
        }

        fn observe(&self) -> Observation {
            Observation::default()
        }
    }

    #[test]
    fn a_rollback_counts_only_if_it_returns_to_the_same_hashes() {
        let fault = |ignores_loads| {
            let mut sampler = Sampler::new(Audit::run(&Scene::default(), &mut Counter::default()));
            sampler.sample(&mut Counter { ignores_loads, ..Counter::default() }, Work::Rollback, 0);
            sampler.finish(Entrant::Tautline).fault
        };
        assert_eq!(fault(false), None);
        assert_eq!(fault(true).unwrap(), "misses the straight run's hash at tick 1");
    }
}
