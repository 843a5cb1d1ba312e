//! A rope's centre line at one tick, as a function of the length along it.

use alloc::vec::Vec;

use glam::DVec3;
use tautline_engine::internal::material_start;
use tautline_engine::{Rope, Vec3};

use super::{interval, share_of};

#[derive(Clone, Copy, Debug)]
pub(super) struct Knot {
    pub along: f64,
    pub position: DVec3,
    pub is_contact: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Track {
    pub knots: Vec<Knot>,
    /// How far along the material its start is.
    pub start: f64,
}

impl Track {
    pub fn read(&mut self, rope: &Rope, origin: Vec3) {
        self.start = material_start(rope).to_f64();
        self.knots.clear();
        self.knots.extend(rope.vertices().map(|vertex| Knot {
            along: vertex.along.to_f64(),
            position: (vertex.position - origin).into(),
            is_contact: vertex.particle.is_none(),
        }));
    }

    pub fn end(&self) -> Knot {
        self.knots[self.knots.len() - 1]
    }

    pub fn contacts(&self) -> impl Iterator<Item = &Knot> + Clone {
        self.knots.iter().filter(|knot| knot.is_contact)
    }

    /// The contacts within `reach` of a length along it.
    pub fn contacts_near(&self, along: f64, reach: f64) -> impl Iterator<Item = &Knot> {
        let first = self.knots.partition_point(|knot| knot.along < along - reach);
        let near = self.knots[first..].iter().take_while(move |knot| knot.along <= along + reach);
        near.filter(|knot| knot.is_contact)
    }

    /// The point on the straight lines between the knots.
    pub fn straight(&self, along: f64) -> DVec3 {
        let (index, share) = self.locate(along);
        self.knots[index].position.lerp(self.knots[index + 1].position, share)
    }

    /// The point on a cubic spline through the knots. Contacts stay corners, or a taut rope would
    /// bulge beside every edge.
    pub fn spline(&self, along: f64) -> DVec3 {
        let (index, t) = self.locate(along);
        let (from, to) = (self.knots[index], self.knots[index + 1]);
        let chord = to.position - from.position;
        let [out, into] = [index, index + 1]
            .map(|knot| self.slope(knot).map(|slope| slope * (to.along - from.along) - chord));
        // With one slope free the piece is a parabola.
        let (out, into) = (out.or(into.map(|into| -into)), into.or(out.map(|out| -out)));
        let bulge = out.unwrap_or_default() * (1.0 - t) - into.unwrap_or_default() * t;
        from.position + chord * t + bulge * (t * (1.0 - t))
    }

    /// The slope of the parabola through a knot and its neighbours. Ends and corners have none.
    fn slope(&self, index: usize) -> Option<DVec3> {
        let &[before, knot, after] = self.knots.get(index.checked_sub(1)?..)?.first_chunk()?;
        let (back, on) = (knot.along - before.along, after.along - knot.along);
        (!knot.is_contact && back.min(on) > 1e-6).then(|| {
            ((knot.position - before.position) * (on / back) + (after.position - knot.position) * (back / on))
                / (back + on)
        })
    }

    fn locate(&self, along: f64) -> (usize, f64) {
        let index = interval(&self.knots, along, |knot| knot.along);
        (index, share_of(along, self.knots[index].along, self.knots[index + 1].along))
    }
}
