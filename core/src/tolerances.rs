//! The solver's tuned values. Changing any of them changes results, and so the simulation revision.

/// Substeps in a second, at least, unless a world sets its own count. The values below are tuned
/// for it.
pub const SUBSTEP_RATE: u32 = 240;
