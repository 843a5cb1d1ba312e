//! Commands on areas of wind and water.

use super::changed;
use crate::command::Command;
use crate::{AreaDef, AreaId, AreaProps, Error, World};

/// Commands on areas. Each wakes what the area acts on, and fails if the area is gone or a value is
/// beyond the [`limits`](tautline_base::limits).
impl World {
    /// Adds an area of wind or water.
    pub fn create_area(&mut self, def: AreaDef) -> Result<AreaId, Error> {
        self.create(Command::CreateArea(def))
    }

    /// Removes an area.
    pub fn remove_area(&mut self, area: AreaId) -> Result<(), Error> {
        self.run(Command::RemoveArea(area))
    }

    /// Moves or resizes an area, or changes what fills it.
    pub fn retune_area(&mut self, area: AreaId, change: impl FnOnce(&mut AreaProps)) -> Result<(), Error> {
        self.run(Command::RetuneArea(area, changed(self.state.areas.find(area)?.props(), change)))
    }
}
