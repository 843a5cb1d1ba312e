//! Finds what touches what: the broad phase, the narrow phase and range queries.

pub(crate) mod broad_phase;
pub(crate) mod extremes;
pub(crate) mod found;
pub(crate) mod narrow_phase;
pub(crate) mod nearness;
pub(crate) mod ranges;
pub(crate) mod recycling;
