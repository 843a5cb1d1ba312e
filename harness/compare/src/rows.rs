//! What is compared, and Rapier's set-up for each row.

use crate::measure::Work;
use crate::rival::{Braces, RopeModel, Setup, SoftRope};
use crate::scene::Scene;

pub struct Row {
    pub name: &'static str,
    pub scene: fn() -> Scene,
    pub work: Work,
    /// The cheapest that `--search` found for this row.
    pub rapier: Setup,
}

const BRACED: SoftRope = SoftRope { braces: Braces::SecondNeighbours, merged: true, ..SoftRope::STIFFEST };

const SWING: Setup =
    Setup { rope: RopeModel::Soft(BRACED), tether: true, sweeps: 3, relaxations: 0, ..Setup::DEFAULT };

const ROPES: Setup = Setup { relaxations: 1, ..SWING };

const PULLEY: Setup = Setup {
    rope: RopeModel::Soft(SoftRope { merged: false, ..BRACED }),
    steps: 16,
    substeps: 64,
    warm_joints: true,
    contact_stiffening: 1000.0,
    ..Setup::DEFAULT
};

const PYRAMID: Setup = Setup { substeps: 2, sweeps: 3, ..Setup::DEFAULT };

pub const ROWS: &[Row] = &[
    Row { name: "ropes_step", scene: Scene::ropes, work: Work::Step, rapier: ROPES },
    Row { name: "ropes_rollback", scene: Scene::ropes, work: Work::Rollback, rapier: ROPES },
    Row { name: "ropes_snapshot", scene: Scene::ropes, work: Work::Snapshot, rapier: ROPES },
    Row { name: "swing_step", scene: Scene::swing, work: Work::Step, rapier: SWING },
    Row { name: "pulley_step", scene: Scene::pulley, work: Work::Step, rapier: PULLEY },
    Row { name: "pyramid_step", scene: Scene::pyramid, work: Work::Step, rapier: PYRAMID },
    Row { name: "pyramid_rollback", scene: Scene::pyramid, work: Work::Rollback, rapier: PYRAMID },
    Row { name: "pyramid_snapshot", scene: Scene::pyramid, work: Work::Snapshot, rapier: PYRAMID },
];
