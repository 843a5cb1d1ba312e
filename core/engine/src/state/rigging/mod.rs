//! Hook and loop groups in a state.

mod commands;
mod grips;
mod groups;
mod markers;
mod points;
mod process;

pub(crate) use grips::{Grip, PairId};
pub(crate) use points::{any_may_pair, centroid};
