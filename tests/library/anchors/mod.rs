//! Anchor trees and controls.

mod carrying;
mod controls;
mod joined;
mod refusals;
mod resting;
mod saving;
mod scenes;
mod surfaces;
mod trees;

use glam::{DQuat, DVec3};
use tautline::{AnchorDef, AnchorId, BodyDef, BodyId, ControlDef, ControlId, LeaderPoints, Vec3};

use crate::rig::{Rig, vector};

fn ball(at: impl Into<DVec3>) -> LeaderPoints {
    [vector(at)].into()
}

fn hinge(at: impl Into<DVec3>, axis: Vec3) -> LeaderPoints {
    let at = vector(at);
    [at, at + axis].into()
}

fn weld(at: impl Into<DVec3>) -> LeaderPoints {
    let at = vector(at);
    [at, at + Vec3::Y, at + Vec3::Z].into()
}

/// The angle between two rotations.
fn apart(a: DQuat, b: DQuat) -> f64 {
    2.0 * (a * b.inverse()).xyz().length()
}

impl Rig {
    fn with_sleep(mut self) -> Self {
        self.retune(|settings| settings.sleep = true).unwrap();
        self
    }

    fn lead(&mut self, leader: BodyId, follower: BodyId, points: LeaderPoints) -> AnchorId {
        self.create_anchor(AnchorDef::new(leader, follower, points)).unwrap()
    }

    /// A new kinematic follower.
    fn mount(&mut self, leader: BodyId, points: LeaderPoints) -> BodyId {
        let follower = self.add(BodyDef::kinematic());
        self.lead(leader, follower, points);
        follower
    }

    fn order(&mut self, control: ControlDef) -> ControlId {
        self.create_control(control).unwrap()
    }
}
