//! Finds bodies, ropes and actors by where they are, at a cost that follows what has changed.
//!
//! The trees are working memory: they follow the stores, and their form depends on their history. So they only narrow a
//! search, and the order of their visits must decide nothing.

mod bodies;
mod particles;

pub(crate) use bodies::BodyTree;
use particles::SetTree;
use tautline_geometry::Aabb;

use super::State;
use crate::model::particles::Particles;
use crate::{ActorId, Fx, Rope, RopeId, fx};

/// A leaf that reaches further than this beyond its object is made again, in metres.
const MOST_SLACK: Fx = fx!(2);

#[derive(Clone, Default)]
pub(crate) struct Trees {
    pub bodies: BodyTree,
    pub ropes: SetTree<RopeId>,
    pub actors: SetTree<ActorId>,
}

impl Trees {
    pub fn update(&mut self, state: &mut State) {
        self.bodies.update(&mut state.bodies);
        self.ropes.update(&mut state.ropes, Rope::bounds);
        self.actors.update(&mut state.actors, |actor, _| actor.outline().grown(actor.props.radius));
    }
}

/// Whether a leaf will still do for these bounds.
#[inline]
fn suits(leaf: &Aabb, bounds: &Aabb) -> bool {
    leaf.holds(bounds) && bounds.grown(MOST_SLACK).holds(leaf)
}
