//! What an actor that meets a wire needs to know of it.

use super::Wires;
use crate::solve::node::NodeIndex;
use crate::{Fx, RopeId, Vec3, Wide};

/// A point of a wire that is an unknown of its rig.
#[derive(Clone, Copy)]
pub(in crate::solve) struct Vertex {
    pub along: Fx,
    pub position: Vec3,
    /// Its velocities before this substep's forces, and with those but not its rig's.
    pub start: Vec3,
    pub free: Vec3,
    pub vertex: u32,
    pub knot: Option<usize>,
    /// The last known impulse of the edge beyond it.
    pub pull: Wide,
}

impl Wires {
    /// A rope's wire, and the hub of that.
    pub(in crate::solve) fn wire_for(&self, id: RopeId) -> Option<(u32, NodeIndex)> {
        self.list.binary_search_by_key(&id, |wire| wire.id).ok().map(|at| (at as u32, self.list[at].hub))
    }

    pub(in crate::solve) fn vertices(&self, wire: u32) -> impl Iterator<Item = Vertex> {
        self.list[wire as usize].shaping(&self.edges).map(|point| self.vertex(point as u32))
    }

    /// The ends of the edge that holds a place, as the wire was last built, each with its weight.
    pub(in crate::solve) fn vertices_at(&self, wire: u32, along: Fx) -> [(Vertex, Fx); 2] {
        let [from, to] = self.edges[self.edge_at(wire, along)].points.map(|point| self.vertex(point));
        let share =
            ((along - from.along) / (to.along - from.along).max(Fx::EPSILON)).clamp(Fx::ZERO, Fx::ONE);
        [(from, Fx::ONE - share), (to, share)]
    }

    #[inline]
    fn vertex(&self, point: u32) -> Vertex {
        let point = self.point(point);
        Vertex {
            along: point.along,
            position: point.position,
            start: if point.knot.is_some() { point.velocity } else { point.start.linear },
            free: point.free.linear,
            vertex: point.vertex,
            knot: point.knot,
            pull: point.pull,
        }
    }
}
