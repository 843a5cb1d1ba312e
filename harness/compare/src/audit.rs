//! An untimed run that judges an engine's motion and notes the hashes that timed runs must repeat.

use crate::engine::Engine;
use crate::scene::{Observation, Scene, TICKS};

pub const MAX_STRETCH: f64 = 0.01;

/// In metres.
const MAX_DRIFT: f64 = 0.05;

/// By what share a pulley's light load may miss the rise that theory gives.
const MAX_LAG: f64 = 0.1;

/// The last ticks of a run, which hold a turning point of every swing.
const LAST_SWING: usize = 240;

/// How well an engine has simulated a scene so far.
pub struct Quality {
    /// The worst of any rope at any tick.
    pub stretch: f64,
    /// The furthest that any block has been from its start, or a pulley's light load below it, in metres.
    pub drift: f64,
    /// For each load: whether it has passed below its anchor, and its peak in the last swing.
    loads: Vec<(bool, f64)>,
    /// How far a pulley's light load has risen, as a share of what it should have.
    pub progress: Option<f64>,
}

impl Quality {
    pub fn new(scene: &Scene) -> Self {
        Self { stretch: 0.0, drift: 0.0, loads: vec![(false, 0.0); scene.swings.len()], progress: None }
    }

    pub fn note(&mut self, scene: &Scene, tick: usize, seen: &Observation) {
        for (block, centre) in scene.blocks.iter().zip(&seen.blocks) {
            self.drift = worse(self.drift, block.centre.distance(*centre));
        }
        if let (Some(pulley), Some(path)) = (scene.pulley, seen.ropes.last()) {
            self.stretch = worse(self.stretch, pulley.stretch(path));
            self.drift = worse(self.drift, -pulley.drop - path[path.len() - 1].y);
            self.progress = Some(pulley.progress(path, tick as f64 / 60.0));
        }
        for ((swing, path), (passed, peak)) in scene.swings.iter().zip(&seen.ropes).zip(&mut self.loads) {
            self.stretch = worse(self.stretch, swing.stretch(path));
            let load = path[path.len() - 1];
            *passed |= load.x < swing.anchor.x;
            if tick > TICKS - LAST_SWING {
                *peak = peak.max(swing.height(load));
            }
        }
    }

    /// The least fraction of its height at release that a load still reaches in the last swing.
    pub fn height_kept(&self) -> Option<f64> {
        self.loads.iter().map(|&(_, peak)| peak).reduce(f64::min)
    }

    /// A limit that has been passed, which no later tick can mend.
    pub fn excess(&self) -> Option<String> {
        if self.drift > MAX_DRIFT {
            return Some(format!("lets a body drift {:.3} m, over {MAX_DRIFT} m", self.drift));
        }
        (self.stretch > MAX_STRETCH)
            .then(|| format!("stretches {:.2}%, over {}%", self.stretch * 100.0, MAX_STRETCH * 100.0))
    }

    /// Why a whole run does not count.
    pub fn fault(&self) -> Option<String> {
        // A rope that never moves would not stretch either.
        let stuck = self.loads.iter().any(|&(passed, _)| !passed);
        let lagging = self.progress.filter(|progress| worse(0.0, (progress - 1.0).abs()) > MAX_LAG);
        self.excess()
            .or_else(|| stuck.then(|| "has a load that never swings past its anchor".into()))
            .or_else(|| {
                lagging.map(|share| format!("lifts its load {:.0}% as far as it should", share * 100.0))
            })
    }
}

/// The larger error. `f64::max` alone would overlook a simulation that has turned to NaN.
pub fn worse(so_far: f64, error: f64) -> f64 {
    if error.is_nan() { f64::INFINITY } else { so_far.max(error) }
}

pub struct Audit {
    pub quality: Quality,
    /// The hash at every tick, from 0.
    pub hashes: Vec<u128>,
}

impl Audit {
    pub fn run(scene: &Scene, engine: &mut dyn Engine) -> Self {
        let mut audit = Self { quality: Quality::new(scene), hashes: vec![engine.save(0)] };
        for tick in 1..=scene.ticks() {
            engine.step();
            audit.quality.note(scene, tick, &engine.observe());
            audit.hashes.push(engine.save(0));
        }
        audit
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::glamx::DVec3;

    use super::*;

    /// The fault of a run in which the load is seen at its start times each of `scales`.
    fn fault(scales: &[DVec3]) -> Option<String> {
        let scene = Scene::swing();
        let mut quality = Quality::new(&scene);
        for &scale in scales {
            quality.note(
                &scene,
                1,
                &Observation { ropes: vec![vec![scene.swings[0].load * scale]], blocks: Vec::new() },
            );
        }
        quality.fault()
    }

    #[test]
    fn a_pyramid_counts_only_while_every_box_stays() {
        let scene = Scene::pyramid();
        let mut quality = Quality::new(&scene);
        let mut seen = Observation {
            ropes: Vec::new(),
            blocks: scene.blocks.iter().map(|block| block.centre).collect(),
        };
        quality.note(&scene, 1, &seen);
        assert_eq!(quality.fault(), None);
        seen.blocks[210].z += 0.06;
        quality.note(&scene, 2, &seen);
        assert_eq!(quality.fault().unwrap(), "lets a body drift 0.060 m, over 0.05 m");
    }

    #[test]
    fn a_pulley_counts_only_if_its_light_load_rises_as_in_theory() {
        let scene = Scene::pulley();
        let fault = |rise: f64| {
            let mut path: Vec<_> = scene.pulley.unwrap().drawn().collect();
            path[0].y -= rise;
            path.last_mut().unwrap().y += rise;
            let mut quality = Quality::new(&scene);
            quality.note(&scene, 60, &Observation { ropes: vec![path], blocks: Vec::new() });
            quality.fault()
        };
        assert_eq!(fault(9.81 / 6.0), None);
        assert_eq!(fault(9.81 / 12.0).unwrap(), "lifts its load 50% as far as it should");
    }

    #[test]
    fn only_a_swing_within_the_stretch_counts() {
        let across = DVec3::new(-1.0, 1.0, 1.0);
        assert_eq!(fault(&[across * 1.009]), None);
        assert_eq!(fault(&[across * 1.011, across]).unwrap(), "stretches 1.10%, over 1%");
        assert_eq!(fault(&[DVec3::NAN, across]).unwrap(), "stretches inf%, over 1%");
        assert!(fault(&[DVec3::ONE]).unwrap().contains("never swings"));
    }
}
