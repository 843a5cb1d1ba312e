//! What every layer of tautline stands on: numbers, limits, errors, ids, bytes and hashes.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

pub mod codec;
pub mod digest;
pub mod error;
pub mod id;
mod kinds;
pub mod limits;
mod macros;
pub mod math;
mod name;
pub mod packing;
mod random;
pub mod simd;
pub mod sort;
pub mod tree;
pub mod union_find;

pub use error::Error;
pub use math::{Fx, Mat3, NumberError, Pose, Quat, Vec3, Wide};
pub use name::Name;
pub use random::Random;
