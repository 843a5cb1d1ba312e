//! Measures what pulls on a knot.
//!
//! Beyond a hitch, a rope may go on round the same body. Friction leaves the tension in that wrap anywhere between two bounds
//! (the capstan law), and it drifts between them. So a pull is taken where the rope leaves the body, and given as both bounds.

use super::Run;
use crate::solve::clock::Clock;
use crate::solve::wire::Wires;
use crate::solve::wire::edge::Edge;
use crate::solve::wire::friction::capstan_ratio;
use crate::solve::wire::touch::{Other, Touch};
use crate::{BodyId, Fx, Vec3, Wide};

/// That of the rope beyond one end of a run in the last substep, in newtons.
#[derive(Clone, Copy, Default)]
pub(super) struct Pull {
    pub force: Vec3,
    /// The least that the knot must bear of it, and the most that it can hold the knot by.
    pub demand: Fx,
    pub support: Fx,
    /// Whether something holds the rope further on.
    pub is_held: bool,
}

impl Wires {
    pub(super) fn pulls_on(
        &self,
        Run { wire, stored, .. }: &Run,
        body: Option<BodyId>,
        clock: &Clock,
    ) -> [Pull; 2] {
        let nudge = self.list[*wire as usize].slop.over(16);
        [(0, -nudge), (1, nudge)].map(|(side, nudge)| {
            let first = &self.edges[self.edge_at(*wire, stored.along[side] + nudge)];
            let (mut last, mut wrap) = (first, Fx::ONE);
            let is_wrap = |touch: &&Touch| Some(touch.other) == body.map(Other::Body) && touch.is_stop();
            while let stop = self.legs[last.leg].points[side]
                && let Some(touch) = self.touches_of(stop).find(is_wrap)
                && let Some(next) = self
                    .edges
                    .get(self.point(stop).edges[side] as usize)
                    .filter(|_| self.point(stop).is_plain())
            {
                (last, wrap) = (next, wrap * capstan_ratio(touch.friction.pull, self.directions(stop)));
            }
            let force = self.force_along(first, side, clock);
            let free = if last.points == first.points { force } else { self.force_along(last, side, clock) }
                .length();
            Pull {
                force,
                demand: free / wrap,
                support: free * wrap,
                is_held: self.point(self.legs[last.leg].points[side]).is_stop,
            }
        })
    }

    /// That of an edge which leaves a point on one side. Half of it weighs on the point itself, which keeps the force the same
    /// however long the edge is.
    fn force_along(&self, edge: &Edge, side: usize, clock: &Clock) -> Vec3 {
        let (from, newtons) =
            (self.point(edge.points[1 - side]), |impulse: Wide| impulse.times(clock.rate).to_fx());
        let outward = if side == 0 { -edge.direction() } else { edge.direction() };
        let weight = (from.free.linear - from.solved.linear)
            * newtons(self.list[from.wire as usize].density * edge.rest.half());
        outward * newtons(self.tension(edge)) + weight
    }

    /// The greatest demand on a lock.
    pub(super) fn demand_on(&self, lock: usize, clock: &Clock) -> Fx {
        let lock = &self.locks.list[lock];
        let pulls = self.locks.runs[lock.runs.clone()]
            .iter()
            .flat_map(|run| self.pulls_on(run, lock.watch.body, clock));
        pulls.map(|pull| pull.demand).max().unwrap_or_default()
    }
}
