//! Characters against closed-form answers.

mod riding;
mod roped;
mod rules;
mod walking;

use glam::DVec3;
use tautline::{BodyDef, BodyId, Character, Shape, fx};

use crate::rig::{Rig, vector, weight};

/// 1.8 m tall and of 80 kg, with its soles at a point.
fn person(soles: impl Into<DVec3>, character: Character) -> BodyDef {
    let capsule = Shape::Capsule { radius: fx!(0.3), half_height: fx!(0.6) };
    weight(80.0, soles.into() + DVec3::Y * 0.9).shape(capsule).character(character)
}

impl Rig {
    fn stand(&mut self, soles: impl Into<DVec3>) -> BodyId {
        self.add(person(soles, Character::default()))
    }

    fn go(&mut self, character: BodyId, velocity: impl Into<DVec3>) {
        self.walk(character, vector(velocity)).unwrap();
    }

    fn soles(&self, character: BodyId) -> DVec3 {
        self.position(character) - DVec3::Y * 0.9
    }

    /// Runs, and counts the ticks that a character ends with no ground.
    fn ticks_aloft(&mut self, character: BodyId, seconds: f64) -> f64 {
        self.watch(seconds, |rig| f64::from(!rig[character].is_grounded())).into_iter().sum()
    }
}
