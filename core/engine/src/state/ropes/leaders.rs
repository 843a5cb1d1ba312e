//! The bodies that were put somewhere else, with all that they have towed in this tick.

use alloc::vec::Vec;

use crate::{BodyId, Fx, Vec3};

/// Both lists are by ascending id, once they have been sorted.
#[derive(Default)]
pub(crate) struct Leaders {
    bodies: Vec<BodyId>,
    /// How far bodies have been towed since their ropes last followed.
    shifts: Vec<(BodyId, [Fx; 3])>,
}

impl Leaders {
    pub(super) fn clear(&mut self) {
        self.bodies.clear();
        self.shifts.clear();
    }

    pub fn add(&mut self, bodies: &[BodyId], shift: Vec3) {
        self.shifts.extend(bodies.iter().map(|&body| (body, shift.to_array())));
        self.bodies.extend(bodies);
    }

    pub(super) fn sort(&mut self) {
        self.shifts.sort_unstable();
        self.bodies.sort_unstable();
        self.bodies.dedup();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    pub(super) fn has(&self, holder: Option<BodyId>) -> bool {
        holder.is_some_and(|body| self.bodies.binary_search(&body).is_ok())
    }

    pub(super) fn shift_of(&self, holder: Option<BodyId>) -> Vec3 {
        let later = &self.shifts[self.shifts.partition_point(|towed| Some(towed.0) < holder)..];
        later.iter().take_while(|towed| Some(towed.0) == holder).map(|towed| Vec3::from(towed.1)).sum()
    }

    pub(super) fn forget_shifts(&mut self) {
        self.shifts.clear();
    }
}
