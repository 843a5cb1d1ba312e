//! Wind and water against closed-form answers.

mod floating;
mod ropes;
mod scenes;

use glam::DVec3;
use tautline::{AreaDef, Medium};

use crate::rig::{fixed, vector};

/// Water of 1,000 kg/m³ and 100 m deep, whose surface is at y = 0.
fn sea(flow: impl Into<DVec3>, damping: f64) -> AreaDef {
    let water = Medium::Water { density: fixed(1000.0), flow: vector(flow), damping: fixed(damping) };
    AreaDef::new(water, vector([200.0, 50.0, 200.0])).position(vector([0.0, -50.0, 0.0]))
}
