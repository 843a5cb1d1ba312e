//! Shapes and what follows from them alone.

mod mass;
mod shape;

pub(crate) use mass::MassShape;
pub use shape::Shape;
