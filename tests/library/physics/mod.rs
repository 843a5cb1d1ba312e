//! The simulation against closed-form answers, at default settings.

mod attachments;
mod bodies;
mod hanging;
mod loads;
mod order;
mod slack;
mod swings;
mod teleports;
pub mod theory;
mod towing;
mod tumbling;
mod waves;
