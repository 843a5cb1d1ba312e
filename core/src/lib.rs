//! Deterministic fixed-point 3D physics for ropes and rigging.

#![no_std]
#![warn(missing_docs)]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod error;
mod geometry;
pub mod limits;
mod math;

pub use error::Error;
pub use geometry::Shape;
pub use math::{Fx, Mat3, NumberError, Pose, Quat, Vec3, Wide};
