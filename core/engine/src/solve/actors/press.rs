//! A mesh's contacts with bodies, solved in each of its steps while the body goes on at its last velocity.
//!
//! What cannot be moved is hard. A dynamic body feels the contacts once in a substep, so they are
//! damped springs that are together as stiff as that allows. It sinks in by about a millimetre under
//! its own weight, whatever that is. Friction is a softer spring that slips at Coulomb's limit.

use tautline_base::limits::MAX_SPEED;
use tautline_base::sort::sort_by_unique_key;

use super::Actors;
use super::mesh::Grain;
use super::touch::Touch;
use crate::model::actor::shifted;
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::solve::ropes::Ropes;
use crate::tolerances::GRAZE_MARGIN;
use crate::{Fx, Vec3, Wide, fx};

/// How many times softer friction is than the push.
const FRICTION_SOFTNESS: u32 = 4;
/// The springs' stiffness times a substep squared, as a share of the body's mass. At 1 they are unstable.
const SHARE: Fx = fx!(0.8);

/// A touch during one substep, in its mesh's units.
pub(super) struct Press {
    touch: usize,
    /// The particles that have any weight come first.
    parts: [(usize, Fx); 3],
    count: usize,
    normal: Vec3,
    overlap: Fx,
    slip: Vec3,
    /// The body's, with the speed of recovery.
    velocity: Vec3,
    friction: Fx,
    /// The damping time.
    damping: u32,
    /// The impulse for each unit of overlap, and of slip.
    gains: [Fx; 2],
    slip_compliance: Fx,
    /// On the mesh.
    impulse: Vec3,
}

impl Press {
    pub fn solve(&mut self, grains: &mut [Grain]) {
        let parts = &self.parts[..self.count];
        let relative = |grains: &[Grain]| match parts {
            [(only, _)] => grains[*only].velocity - self.velocity,
            _ => parts.iter().map(|&(at, weight)| grains[at].velocity * weight).sum::<Vec3>() - self.velocity,
        };
        let mut motion = relative(grains);
        let mut parting = motion.dot(self.normal);
        let push = (self.overlap - parting.times(1 + self.damping)) * self.gains[0];
        if self.overlap <= parting || push <= Fx::ZERO {
            (self.overlap, self.slip) = (self.overlap - parting, Vec3::ZERO);
            return;
        }
        let sliding = motion - self.normal * parting;
        let holding = -(self.slip + sliding.map(|part| part.times(1 + self.damping))) * self.gains[1];
        let friction = holding.at_most(push * self.friction);
        let impulse = self.normal * push + friction;
        parts.iter().for_each(|&(at, weight)| grains[at].push(impulse * weight));
        self.impulse += impulse;
        motion = relative(grains);
        parting = motion.dot(self.normal);
        self.overlap -= parting;
        let most = push * self.friction * self.slip_compliance;
        self.slip = (self.slip + motion - self.normal * parting).at_most(most);
    }
}

/// A bound on the speed that unit impulses at a touch give its point of a body.
fn mobility(node: &Node, touch: &Touch) -> Wide {
    let Some(rotor) = &node.rotor else { return Wide::ZERO };
    let turning = |axis: Vec3| {
        rotor.axes.transpose_mul(touch.lever.cross(axis)).scaled_by(rotor.inverse_gyration).length_squared()
    };
    let (normal, across) = (touch.graze.normal, touch.graze.normal.perpendicular());
    let sliding = turning(across).max(turning(normal.cross(across)));
    (Wide::ONE + turning(normal) + (Wide::ONE + sliding).over(FRICTION_SOFTNESS)) / node.mass
}

impl Actors {
    /// Sums each body's mobility at all its touches. One that is about to close counts in part, so that
    /// the stiffness has no jumps.
    pub(super) fn weigh_presses(&mut self, nodes: &[Node], ropes: &Ropes, clock: &Clock) {
        self.mobilities.clear();
        self.mobilities.resize(ropes.first_knot.at(), Wide::ZERO);
        for player in self.list.iter().filter(|player| !player.is_rod) {
            for touch in &self.touches[player.touches.clone()] {
                let node = &nodes[touch.nodes[1]];
                let closing =
                    (node.start.at(touch.lever) - touch.velocity).dot(touch.graze.normal).max(Fx::ZERO);
                let share =
                    (Fx::ONE - (touch.gap - closing * clock.h) / GRAZE_MARGIN).clamp(Fx::ZERO, Fx::ONE);
                self.mobilities[touch.nodes[1]] += mobility(node, touch) * share;
            }
        }
    }

    pub(super) fn list_presses(&mut self, at: usize, nodes: &[Node], clock: &Clock) {
        let (mesh, units) = (&mut self.mesh.presses, self.mesh.units);
        mesh.clear();
        for index in self.list[at].touches.clone() {
            let touch = &mut self.touches[index];
            let (node, normal) = (&nodes[touch.nodes[1]], touch.graze.normal);
            let mut corners = [0, 1, 2];
            sort_by_unique_key(&mut corners, |&at| (touch.weights[at] == Fx::ZERO, touch.particles[at], at));
            let parts = corners.map(|corner| (touch.particles[corner] as usize, touch.weights[corner]));
            let count = parts.iter().filter(|part| part.1 != Fx::ZERO).count();
            let inverse_masses = parts.map(|(at, _)| self.mesh.grains[at].inverse_mass.to_wide());
            let own: Wide =
                parts.iter().zip(inverse_masses).map(|(part, inverse)| inverse * (part.1 * part.1)).sum();
            let (overlap, mut velocity) = ((-touch.gap).max(Fx::ZERO), node.velocity.at(touch.lever));
            let (mut damping, mut compliance) = (0, Wide::ZERO);
            if node.is_movable() {
                let all = self.mobilities[touch.nodes[1]].max(mobility(node, touch));
                (damping, compliance) = (units.steps, units.compliance(Wide::from(SHARE) / all));
                let held = if touch.is_new { overlap } else { touch.graze.held.min(overlap) };
                (touch.graze.held, velocity) =
                    (held - touch.recovery(held, clock) * clock.h, node.start.at(touch.lever));
            } else if own.times(32) <= inverse_masses[..count].iter().copied().max().unwrap_or_default() {
                // It is on or beside a driven particle, which nothing could push out.
                continue;
            } else {
                touch.graze.held = overlap;
                velocity += normal * touch.recovery(overlap, clock);
            }
            let slip_compliance = compliance.times(FRICTION_SOFTNESS);
            mesh.push(Press {
                touch: index,
                parts,
                count,
                normal,
                overlap: Wide::from(-touch.gap - touch.graze.held).scaled(units.shift).to_fx(),
                slip: shifted(touch.graze.slip - normal * normal.dot(touch.graze.slip), units.shift),
                velocity: velocity * units.speed,
                friction: touch.friction,
                damping,
                gains: [compliance, slip_compliance]
                    .map(|compliance| (Wide::ONE / (own.times(1 + damping) + compliance)).to_fx()),
                slip_compliance: slip_compliance.to_fx(),
                impulse: Vec3::ZERO,
            });
        }
        // What cannot be moved has the last word.
        sort_by_unique_key(mesh, |press| (press.damping == 0, press.touch));
    }

    /// Passes the contacts' impulses to their bodies.
    pub(super) fn return_presses(&mut self, nodes: &mut [Node], clock: &Clock) {
        let units = self.mesh.units;
        for press in &self.mesh.presses {
            let touch = &mut self.touches[press.touch];
            touch.graze.slip = shifted(press.slip, -units.shift).shortened_into(MAX_SPEED);
            touch.graze.force += clock.force(units.impulse(press.impulse.dot(press.normal)));
            let node = &mut nodes[touch.nodes[1]];
            if node.is_movable() && press.impulse != Vec3::ZERO {
                let change = press.impulse.map(|part| (units.impulse(-part) / node.mass).to_fx());
                node.strike(change, touch.lever.cross(change));
            }
        }
    }
}
