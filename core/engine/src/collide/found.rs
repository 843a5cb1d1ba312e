//! A contact as the narrow phase hands it to the solver.

use tautline_geometry::Manifold;

use crate::{Contact, Vec3};

/// A manifold, and where it was found.
pub(crate) struct Placed {
    /// Its separations are those before the first body was moved.
    pub manifold: Manifold,
    /// The first body's origin, and how far it was moved from there to find the manifold.
    pub origin: Vec3,
    pub lead: Vec3,
}

pub(crate) struct Found {
    /// It starts as the last tick left it, and the solver brings it up to date.
    pub contact: Contact,
    /// `None` once it has ended during this tick.
    pub geometry: Option<Placed>,
}
