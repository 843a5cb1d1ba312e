//! Water on bodies: lift at the centre of what is submerged, and drag towards the flow.

use alloc::vec::Vec;

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_SPEED};
use tautline_base::math::Fine;

use super::bodies::Bodies;
use super::clock::Clock;

use super::node::{FIRST_MOVER, Node, NodeIndex};
use crate::collide::broad_phase::stride;
use crate::island::Islands;
use crate::model::area::Region;
use crate::model::body::{turn_root, unlocked};
use crate::state::State;
use crate::store::Store;
use crate::{Body, BodyId, Fx, Medium, Pose, Vec3, Wide};

/// A body, and water that it may be in during this tick.
struct Float {
    body: BodyId,
    node: NodeIndex,
    region: Region,
    flow: Vec3,
    damping: Fx,
    /// The gravity that the body feels.
    gravity: Vec3,
    /// The mass of a cubic metre of water over the body's, with its added mass.
    per_volume: Wide,
    /// The share of the lift's torque that it feels.
    righting: Fx,
}

/// By body, and then by area.
#[derive(Default)]
pub(super) struct Floats(Vec<Float>);

impl Float {
    fn new(
        (id, body): (BodyId, &Body),
        (node, mass): (NodeIndex, Wide),
        region: Region,
        gravity: Vec3,
        h: Fine,
    ) -> Option<Self> {
        let Medium::Water { density, flow, damping } = region.medium else { return None };
        let most = body.most_displacement(gravity, h)?;
        let gravity = gravity * body.props.gravity_scale;
        let per_volume = (Wide::from(density) / body.props.mass.into()).min(most);
        // A body that was given far less inertia than its shape has is too light for the surface in the same way.
        let mut righting = Fx::ONE;
        if body.props.inertia.is_some() && per_volume > Wide::ZERO {
            let least = body.spread.gyration.to_array().into_iter().fold(body.reach, Fx::min) / body.reach;
            righting = (most / per_volume * least * least).times(3).to_fx().min(Fx::ONE);
        }
        let per_volume = per_volume * (Wide::from(body.props.mass) / mass);
        Some(Self { body: id, node, region, flow, damping, gravity, per_volume, righting })
    }

    fn push(&self, body: &Body, node: &mut Node, depth: Fx, h: Fine) {
        let about_center = Pose::new(-(node.rotation * body.spread.center), node.rotation);
        let shape = body.props.shape.as_ref();
        let under = shape.and_then(|shape| shape.submerged(&about_center, self.region.up(), depth));
        let Some((volume, lever)) = under else { return };
        let displaced = (volume * self.per_volume).to_fx();
        let lift = (-self.gravity * h * displaced).at_most(MAX_SPEED);
        let loss = (self.damping * h * displaced).min(Fx::ONE);
        let change = lift + (self.flow - node.start.linear) * loss;
        node.velocity.linear = (node.velocity.linear + unlocked(change, node.locks)).at_most(MAX_SPEED);
        if let Some(rotor) = &node.rotor {
            let root = turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks);
            let change =
                root * root.transpose_mul(lever.cross(lift) * self.righting) - node.start.angular * loss;
            node.velocity.angular = (node.velocity.angular + change).at_most(MAX_ANGULAR_SPEED);
        }
        node.free = node.velocity;
    }
}

impl Floats {
    pub(super) fn list(&mut self, state: &State, islands: &mut Islands, bodies: &Bodies, clock: &Clock) {
        self.0.clear();
        if state.areas.slot_count() == 0 {
            return;
        }
        let gravity = state.header.settings.gravity;
        for (mover, node) in bodies.movers.iter().zip(FIRST_MOVER.onwards()) {
            let body = &state.bodies[mover.id];
            let margin = stride(body.velocity.max_norm(), gravity, clock.tick_rate);
            for (_, area) in state.areas.iter().filter(|(_, area)| area.region.may_move_body(body, margin)) {
                self.0.extend(Float::new(
                    (mover.id, body),
                    (node, bodies.nodes[node].mass),
                    area.region,
                    gravity,
                    clock.h,
                ));
                islands.unsettle(mover.id.into());
            }
        }
    }

    /// Adds to the substep's forces those of the water that each body's centre is deepest in.
    pub(super) fn buoy_bodies(&self, bodies: &Store<Body>, nodes: &mut [Node], clock: &Clock) {
        for waters in self.0.chunk_by(|a, b| a.node == b.node) {
            let node = &mut nodes[waters[0].node];
            let depths = waters.iter().filter_map(|float| Some((float.region.depth(node.position)?, float)));
            if let Some((depth, float)) = depths.min_by_key(|&(depth, _)| -depth) {
                float.push(&bodies[float.body], node, depth, clock.h);
            }
        }
    }
}
