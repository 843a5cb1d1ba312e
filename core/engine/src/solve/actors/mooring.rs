//! Joins a mesh's held particles to their knots, on which ties and hooks act as on a rope's.
//!
//! A driven particle moves with its knot exactly. Any other hangs on it by a damped spring, whose
//! far end goes on at the knot's last velocity. The rig feels the spring once in a substep, so it may be
//! no stiffer than a **heft** of about the mass behind the knot. A light knot under a heavy load hardens
//! its spring as a thread does, and gets that heft as a floor.

use core::ops::Range;

use tautline_base::limits::{MAX_MASS, MAX_SPEED};

use super::mesh::Grain;
use super::{Actors, Player};
use crate::model::actor::{Actor, Mooring, shifted};
use crate::solve::clock::Clock;
use crate::solve::motion::stop_at_edge;
use crate::solve::node::{Floor, Node};
use crate::solve::ropes::{Knot, Ropes};
use crate::state::State;
use crate::tolerances::{DRAWING_RATE, MOORING_FLOOR_SHARE, MOORING_STRETCH, SOFTENING_RATE};
use crate::{Fx, Vec3, Wide, fx};

/// A knot that is further than this from where its spring left it has been put there, in metres.
const SUDDEN_STRETCH: Fx = fx!(0.02);

/// A mooring during one substep, in its mesh's units.
pub(super) struct Line {
    particle: usize,
    stretch: Vec3,
    /// The knot's.
    velocity: Vec3,
    /// The spring's damping time, and the impulse for each unit of stretch. `None` if it is driven.
    spring: Option<(u32, Fx)>,
    /// On the particle.
    impulse: Vec3,
}

impl Line {
    pub fn solve(&mut self, grains: &mut [Grain]) {
        let grain = &mut grains[self.particle];
        let Some((damping, gain)) = self.spring else {
            self.impulse -= grain.force;
            return;
        };
        let impulse =
            (self.stretch + (self.velocity - grain.velocity).map(|part| part.times(1 + damping))) * gain;
        grain.push(impulse);
        self.impulse += impulse;
        self.stretch += self.velocity - grain.velocity;
    }
}

/// How many times its heft a knot must weigh. One with a lever shares the margin with its turning.
fn margin(knot: &Knot) -> Fx {
    if knot.end.lever == Fx::ZERO { fx!(1.25) } else { fx!(2.5) }
}

impl Actors {
    /// Gives an actor one mooring for each knot, and puts the knots on theirs.
    pub(super) fn moor(
        &mut self,
        actor: &mut Actor,
        knots: Range<usize>,
        borne: Wide,
        nodes: &mut [Node],
        ropes: &mut Ropes,
    ) {
        let knots = &mut ropes.knots[knots];
        actor.moorings.retain(|mooring| {
            knots.binary_search_by_key(&(mooring.particle as usize), |knot| knot.particle).is_ok()
        });
        for (at, knot) in knots.iter_mut().enumerate() {
            let (particle, zero) = (knot.particle as u32, Vec3::ZERO);
            if actor.moorings.get(at).is_none_or(|mooring| mooring.particle != particle) {
                let (position, velocity) = (actor.positions[knot.particle], actor.velocities[knot.particle]);
                actor.moorings.insert(
                    at,
                    Mooring {
                        particle,
                        position,
                        velocity,
                        heft: Wide::ZERO,
                        ease: Default::default(),
                        stretch: zero,
                        give: zero,
                    },
                );
            }
            let node = &mut nodes[knot.end.node];
            (node.position, node.velocity.linear, knot.borne) =
                (actor.moorings[at].position, actor.moorings[at].velocity, borne);
        }
    }

    pub(super) fn count_sharers(&mut self, nodes: &[Node], ropes: &Ropes) {
        let sharers = &mut self.sharers;
        sharers.clear();
        sharers.resize(nodes.len(), 0);
        for player in self.list.iter().filter(|player| !player.is_rod) {
            ropes.knots[player.knots.clone()].iter().for_each(|knot| sharers[knot.end.carrier] += 1);
        }
        let braced = ropes.ties.iter().filter(|tie| tie.turn.is_some() && nodes[tie.node].rotor.is_none());
        braced.for_each(|tie| sharers[tie.anchor.node()] += 1);
    }

    /// The heft in use, which is no less than the knot's carrier bears with no floor.
    fn heft(&self, knot: &Knot, mooring: &Mooring, nodes: &[Node]) -> Wide {
        let (carrier, lever) = (&nodes[knot.end.carrier], knot.end.lever);
        let turning = carrier
            .rotor
            .filter(|_| lever != Fx::ZERO)
            .map(|rotor| rotor.least_moment / Wide::product(lever, lever));
        let mass = turning.map_or(carrier.mass, |turning| turning.min(carrier.mass));
        (mass / margin(knot).times(self.sharers[knot.end.carrier]).into()).max(mooring.heft)
    }

    fn moored(&self) -> impl Iterator<Item = &Player> {
        self.list.iter().filter(|player| !player.is_rod)
    }

    /// Brings each spring up to date with its knot and its load.
    pub(super) fn harden_moorings(
        &mut self,
        state: &mut State,
        nodes: &mut [Node],
        ropes: &Ropes,
        clock: &Clock,
    ) {
        let (drawing, softening) = (clock.loss(DRAWING_RATE), clock.loss(SOFTENING_RATE));
        for player in self.moored() {
            let Actor { moorings, positions, .. } = &mut state.actors[player.id];
            for (knot, mooring) in ropes.knots[player.knots.clone()].iter().zip(moorings) {
                let gap = nodes[knot.end.node].position - positions[knot.particle];
                if knot.driver.is_some() {
                    (mooring.heft, mooring.stretch, mooring.give) = (Wide::ZERO, Vec3::ZERO, Vec3::ZERO);
                    continue;
                }
                mooring.give -= mooring.give * drawing;
                mooring.stretch += (gap - mooring.give - mooring.stretch).at_most(SUDDEN_STRETCH);
                let (heft, length) = (self.heft(knot, mooring, nodes), mooring.stretch.length());
                let others = player.borne - nodes[knot.end.carrier].mass;
                let most = (others * (MOORING_FLOOR_SHARE / margin(knot))).min(MAX_MASS.into());
                let softens = mooring.ease.count(length.times(3) < MOORING_STRETCH, clock.rate);
                if length > MOORING_STRETCH && heft < most {
                    mooring.heft = (heft * (length / MOORING_STRETCH)).min(most);
                    mooring.stretch = mooring.stretch * (heft / mooring.heft).to_fx();
                } else if softens {
                    mooring.heft -= mooring.heft * softening;
                }
                mooring.give = gap - mooring.stretch;
            }
        }
        self.raise_mooring_floors(state, nodes, ropes);
    }

    pub(super) fn raise_mooring_floors(&mut self, state: &State, nodes: &mut [Node], ropes: &Ropes) {
        let mut floors = core::mem::take(&mut self.floors);
        floors.clear();
        floors.resize(ropes.first_knot.at() + ropes.knots.len(), Floor::default());
        for player in self.moored() {
            let pairs = ropes.knots[player.knots.clone()].iter().zip(&state.actors[player.id].moorings);
            for (knot, mooring) in pairs.filter(|(knot, _)| knot.driver.is_none()) {
                let (floor, mass) =
                    (&mut floors[knot.end.carrier], self.heft(knot, mooring, nodes) * margin(knot));
                floor.mass += mass;
                floor.moment += mass * knot.end.lever * knot.end.lever;
            }
        }
        nodes.iter_mut().zip(&floors).for_each(|(node, &floor)| node.set_least_floor(floor));
        self.floors = floors;
    }

    pub(super) fn cast_lines(&mut self, at: usize, actor: &Actor, nodes: &[Node], ropes: &Ropes) {
        self.mesh.lines.clear();
        for (knot, mooring) in ropes.knots[self.list[at].knots.clone()].iter().zip(&actor.moorings) {
            let units = self.mesh.units;
            let compliance = knot.driver.is_none().then(|| units.compliance(self.heft(knot, mooring, nodes)));
            let grain = &mut self.mesh.grains[knot.particle];
            let velocity = nodes[knot.end.node].start.linear * units.speed;
            let mobility = grain.inverse_mass.to_wide().times(1 + units.steps);
            let spring =
                compliance.map(|compliance| (units.steps, (Wide::ONE / (mobility + compliance)).to_fx()));
            let mut impulse = Vec3::ZERO;
            if spring.is_none() {
                impulse = (velocity - grain.velocity) * actor.form.shares[knot.particle];
                (grain.velocity, grain.inverse_mass) = (velocity, Default::default());
            }
            let stretch = shifted(mooring.stretch, units.shift);
            self.mesh.lines.push(Line { particle: knot.particle, stretch, velocity, spring, impulse });
        }
    }

    /// Passes the springs' impulses to their knots.
    pub(super) fn haul_lines(
        &mut self,
        at: usize,
        actor: &mut Actor,
        nodes: &mut [Node],
        ropes: &mut Ropes,
        clock: &Clock,
    ) {
        let (knots, mesh) = (&mut ropes.knots[self.list[at].knots.clone()], &self.mesh);
        for ((knot, mooring), line) in knots.iter_mut().zip(&mut actor.moorings).zip(&mesh.lines) {
            let (node, impulse) =
                (&mut nodes[knot.end.node], line.impulse.to_array().map(|part| mesh.units.impulse(part)));
            mooring.stretch = shifted(line.stretch, -mesh.units.shift);
            knot.holding += impulse.map(|part| clock.force(part)).into();
            node.free = node.start;
            if node.is_movable() {
                node.free.linear -= impulse.map(|part| (part / node.mass).to_fx()).into();
            }
            node.velocity = node.free;
        }
    }

    pub(super) fn advance_moorings(&mut self, at: usize, nodes: &mut [Node], ropes: &Ropes, clock: &Clock) {
        for knot in &ropes.knots[self.list[at].knots.clone()] {
            let node = &mut nodes[knot.end.node];
            node.velocity.linear = node.velocity.linear.shortened_into(MAX_SPEED);
            node.position += node.velocity.linear * clock.h;
            stop_at_edge(&mut node.position, &mut node.velocity.linear);
        }
    }

    pub(super) fn store_moorings(&self, player: &Player, actor: &mut Actor, nodes: &[Node], ropes: &Ropes) {
        for (knot, mooring) in ropes.knots[player.knots.clone()].iter().zip(&mut actor.moorings) {
            let node = &nodes[knot.end.node];
            (mooring.position, mooring.velocity) =
                (node.position, node.velocity.linear.shortened_into(MAX_SPEED));
        }
    }
}
