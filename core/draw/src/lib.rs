//! Meshes, bones and matrices for a renderer, in floats. `tautline::draw` has the guide.

#![no_std]

extern crate alloc;

mod actor;
mod bones;
mod copies;
mod debug;
mod line;
mod mesh;
mod rope;
mod segment;
mod shapes;
mod style;
mod track;
mod tube;

pub use actor::ActorDrawing;
pub use bones::Bone;
pub use debug::{DebugKind, DebugLine, debug_lines};
use glam::{DAffine3, DMat4, DQuat, DVec3};
pub use mesh::Mesh;
pub use rope::RopeDrawing;
pub use segment::{Axis, SegmentMesh};
pub use style::Style;
use tautline_engine::{Pose, Vec3};

/// A 4 × 4 matrix, as its four columns.
pub type Matrix = [[f32; 4]; 4];

/// A body's model matrix at a `share`, from 0 to 1, of the way between two ticks' poses, with
/// `origin` as the origin. It turns the shorter way round.
pub fn matrix_between(before: Pose, after: Pose, share: f32, origin: Vec3) -> Matrix {
    let share = within_tick(share);
    let position = DVec3::from(before.position - origin).lerp((after.position - origin).into(), share);
    let rotation =
        DQuat::from(before.rotation).normalize().slerp(DQuat::from(after.rotation).normalize(), share);
    matrix(DAffine3::from_rotation_translation(rotation, position))
}

fn matrix(transform: DAffine3) -> Matrix {
    DMat4::from(transform).as_mat4().to_cols_array_2d()
}

fn within_tick(share: f32) -> f64 {
    if share.is_nan() { 1.0 } else { share.clamp(0.0, 1.0).into() }
}

/// How far `value` is from `from` to `to`, within 0 and 1.
fn share_of(value: f64, from: f64, to: f64) -> f64 {
    if to > from { ((value - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 }
}

/// The start of the interval of an ascending list of two or more that holds `value`, or is nearest to it.
fn interval<T>(list: &[T], value: f64, key: impl Fn(&T) -> f64) -> usize {
    list.partition_point(|entry| key(entry) <= value).clamp(1, list.len() - 1) - 1
}
