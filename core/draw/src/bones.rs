//! A frame for each drawn segment, which twists neither along the rope nor from one update to the next.

use alloc::vec::Vec;

use glam::{DAffine3, DQuat, DVec3};

use super::line::Station;
use super::share_of;

/// The most that a segment turns about its own axis in an update, in radians. A frame that is only
/// carried along the rope spins at once beyond a fold.
const MAX_TWIST: f64 = 0.2;

/// One drawn segment. It runs from `position` along its own +z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bone {
    /// Where it starts.
    pub position: [f32; 3],
    /// A quaternion, as `[x, y, z, w]`.
    pub rotation: [f32; 4],
    /// In metres.
    pub length: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub from: Station,
    pub to: Station,
    pub rotation: DQuat,
}

impl Frame {
    pub fn length(&self) -> f64 {
        self.from.position.distance(self.to.position)
    }

    pub fn bone(&self) -> Bone {
        Bone {
            position: self.from.position.as_vec3().into(),
            rotation: self.rotation.as_quat().to_array(),
            length: self.length() as f32,
        }
    }

    /// From the bind pose, in which the rope lies unstretched along +z from the origin.
    pub fn skinning(&self) -> DAffine3 {
        let stretch = self.length() / (self.to.along - self.from.along).max(1e-9);
        DAffine3::from_scale_rotation_translation(
            DVec3::new(1.0, 1.0, stretch),
            self.rotation,
            self.from.position,
        ) * DAffine3::from_translation(DVec3::NEG_Z * self.from.along)
    }

    fn middle(&self) -> f64 {
        self.from.along.midpoint(self.to.along)
    }
}

/// Fills `frames` for some stations, following the `last` update's.
pub(super) fn orient(stations: &[Station], last: &[Frame], frames: &mut Vec<Frame>) {
    frames.clear();
    for (&from, &to) in stations.iter().zip(&stations[1..]) {
        let chord = to.position - from.position;
        let aim = |rotation: DQuat| match chord.try_normalize() {
            Some(direction) => (arc(rotation * DVec3::Z, direction) * rotation).normalize(),
            None => rotation,
        };
        let carried = frames.last().map(|frame| aim(frame.rotation));
        let kept = last.last().map(|_| aim(last[bone_at(last, from.along.midpoint(to.along))].rotation));
        let rotation = match (kept, carried) {
            (Some(kept), Some(carried)) => untwisted(kept, carried),
            _ => kept.or(carried).unwrap_or_else(|| aim(DQuat::IDENTITY)),
        };
        frames.push(Frame { from, to, rotation });
    }
}

/// The shortest turn between two directions. `glam`'s rounds the smallest angles to none.
fn arc(from: DVec3, to: DVec3) -> DQuat {
    let between = from + to;
    let halfway = if between.length() > 1e-6 { between.normalize() } else { from.any_orthonormal_vector() };
    DQuat::from_vec4(from.cross(halfway).extend(from.dot(halfway)))
}

/// Turns `kept` about its z axis toward `carried`, which has the same one.
fn untwisted(kept: DQuat, carried: DQuat) -> DQuat {
    let twist = glam::DVec2::X.angle_to((kept.inverse() * carried * DVec3::X).truncate());
    kept * DQuat::from_rotation_z(twist.clamp(-MAX_TWIST, MAX_TWIST))
}

/// The bone that holds a length along the rope.
pub(super) fn bone_at(frames: &[Frame], along: f64) -> usize {
    frames.partition_point(|frame| frame.to.along <= along).min(frames.len() - 1)
}

/// The bones that move a vertex, and the second one's weight.
#[derive(Clone, Copy)]
pub(super) struct Skin(pub [usize; 2], pub f64);

impl Skin {
    pub fn rigid(bone: usize) -> Self {
        Self([bone; 2], 0.0)
    }

    /// Passes from each bone to the next between their middles.
    pub fn blended(frames: &[Frame], along: f64) -> Self {
        let next = frames.partition_point(|frame| frame.middle() <= along);
        if next == 0 || next == frames.len() {
            return Self::rigid(next.saturating_sub(1));
        }
        Self([next - 1, next], share_of(along, frames[next - 1].middle(), frames[next].middle()))
    }
}
