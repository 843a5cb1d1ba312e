//! The substeps that islands take.

use super::Islands;
use crate::Settings;

/// The substeps that a group of islands takes in this tick.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub is_calm: bool,
    pub substeps: u32,
}

impl Pace {
    /// This tick's calm pace and its usual one.
    pub fn both(islands: &Islands, settings: &Settings) -> [Self; 2] {
        [
            Self { is_calm: true, substeps: settings.calm_substep_count().unwrap_or(1) },
            Self { is_calm: false, substeps: islands.substeps() },
        ]
    }
}
