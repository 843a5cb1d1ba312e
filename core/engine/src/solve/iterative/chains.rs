//! Passes a blow along a row of bouncy bodies one impact at a time, where a joint solution would move the row as one.
//!
//! Each body takes its earliest impact first. One that comes a time τ into the substep is applied at its start, and the two
//! bodies are moved back by Δv·τ. They then end the substep where they would have, had they met at the surface.

use alloc::vec::Vec;

use tautline_base::math::unsaturated::LeanVector;
use tautline_base::simd::divider::Hardware;

use super::kernel::{Batch, Stage};
use super::lane::{Context, Lane};
use super::unit::Unit;
use super::{Iterative, Parts, iterate};
use crate::Fx;
use crate::model::contact::Impulses;
use crate::solve::contact::{ContactConstraint, ContactIndex};
use crate::solve::graph::IslandIndex;
use crate::solve::node::{Node, NodeIndex};
use crate::tolerances::{CHAIN_SWEEPS, CONTACT_MARGIN, IMPACT_SPEED, TOUCH_DISTANCE};

#[derive(Default)]
pub(super) struct Chains {
    /// The contacts between two bouncy bodies, one of which has another such partner.
    links: Vec<ContactIndex>,
    /// For each node, its first partner, and whether it has a second.
    partners: Vec<(NodeIndex, bool)>,
    /// For each link the time until its impact, and for each node the least of those.
    waits: Vec<Fx>,
    soonest: Vec<Fx>,
}

impl Chains {
    fn find(&mut self, index: IslandIndex, parts: &Parts) {
        let pairs =
            parts.graph.contacts(index).iter().copied().filter(|&at| parts.contacts[at].is_bouncy_pair());
        self.links.clear();
        self.links.reserve(parts.contacts.len());
        self.links.extend(pairs);
        self.partners.resize(self.partners.len().max(parts.nodes.len()), Default::default());
        self.soonest.resize(self.partners.len(), Fx::MAX);
        self.waits.clear();
        self.waits.reserve(parts.contacts.len());
        let sides = self.links.iter().map(|&at| parts.contacts[at].nodes).flat_map(|[a, b]| [[a, b], [b, a]]);
        sides.clone().for_each(|[own, other]| self.partners[own] = (other, false));
        sides.for_each(|[own, other]| self.partners[own].1 |= self.partners[own].0 != other);
        self.links.retain(|&at| parts.contacts[at].nodes.iter().any(|&node| self.partners[node].1));
    }
}

impl Iterative {
    /// Bounces the links of chains that would meet within the substep, until none is left or the sweeps run out.
    pub fn pass_on_blows(&mut self, parts: &mut Parts) {
        if !parts.contacts.has_bouncy_pairs {
            return;
        }
        for index in parts.graph.islands() {
            self.chains.find(index, parts);
            for _ in 0..CHAIN_SWEEPS {
                if !self.sweep_chains(parts) {
                    break;
                }
            }
        }
    }

    /// Tells whether any link has bounced.
    fn sweep_chains(&mut self, parts: &mut Parts) -> bool {
        let Chains { links, waits, soonest, .. } = &mut self.chains;
        links.iter().flat_map(|&at| parts.contacts[at].nodes).for_each(|node| soonest[node] = Fx::MAX);
        waits.clear();
        for &at in links.iter() {
            let wait =
                wait_for_impact(at, parts).filter(|&wait| wait <= Fx::ONE * self.clock.h).unwrap_or(Fx::MAX);
            parts.contacts[at].nodes.into_iter().for_each(|node| soonest[node] = soonest[node].min(wait));
            waits.push(wait);
        }
        let mut has_knocked = false;
        for link in 0..self.chains.links.len() {
            let Chains { links, waits, soonest, .. } = &mut self.chains;
            let (at, wait, nodes) = (links[link], waits[link], parts.contacts[links[link]].nodes);
            if wait < Fx::MAX && nodes.iter().all(|&node| soonest[node] == wait) {
                nodes.into_iter().for_each(|node| soonest[node] = Fx::MAX);
                self.knock(at, wait, parts);
                has_knocked = true;
            }
        }
        has_knocked
    }

    fn knock(&mut self, index: ContactIndex, wait: Fx, parts: &mut Parts) {
        let (contact, tracks) = parts.contacts.with_tracks(index);
        let approaches = contact.present_approaches(parts.nodes);
        let mut blow = contact.clone();
        (blow.contact.cache.impulses, blow.contact.cache.iterations) = (Impulses::default(), 1);
        (blow.is_impact, blow.push_sum) = (true, Fx::ZERO);
        for (at, approach) in approaches.into_iter().enumerate() {
            let meets = blow.patch.gaps[at] - approach * wait <= TOUCH_DISTANCE;
            blow.patch.gaps[at] = if meets { Fx::ZERO } else { Fx::ONE };
            blow.rebounds[at] = approach.max(Fx::ZERO) * blow.restitution;
        }
        let before = blow.nodes.map(|node| parts.nodes[node].velocity.linear);
        self.bounce_alone(index, &mut blow, parts.nodes);
        contact.push_sum += blow.push_sum;
        // That takes them back into each other by their rebound times τ, and too deep an overlap would pass for a new contact.
        let fastest = approaches.into_iter().take(blow.patch.count).fold(IMPACT_SPEED, Fx::max);
        let deepest = blow.near_distance().min(CONTACT_MARGIN.half());
        let back = (wait + (wait * blow.restitution).min(deepest / fastest)) / (Fx::ONE + blow.restitution);
        for (at, before) in blow.nodes.into_iter().zip(before) {
            let node = &mut parts.nodes[at];
            node.position -= (node.velocity.linear - before) * back;
            tracks.mark_shifted(at);
        }
    }

    fn bounce_alone(&mut self, index: ContactIndex, blow: &mut ContactConstraint, nodes: &mut [Node]) {
        let (unit, mut batch) = (self.records.load(&blow.nodes, nodes, Unit::default()), [Batch::default()]);
        let mut lane = Lane::new((index, blow), (0, &mut batch[0], 0), nodes, Fx::ZERO);
        lane.write(
            Hardware,
            &mut batch[0],
            (blow, (blow.patch.normal, blow.patch.levers)),
            &Context { nodes, records: &self.records, unit, clock: &self.clock },
        );
        batch[0].has_pushed.0[0] = -1;
        let tolerances = self.tolerances(unit, false);
        for stage in [Stage::Relax, Stage::Bounce, Stage::Rub] {
            iterate(self.simd, &mut batch, &mut self.records.list, (stage, 0), &tolerances);
        }
        batch[0].finish();
        lane.read(&mut batch[0], blow, unit);
        blow.nodes.into_iter().for_each(|node| self.records.push(node, &mut nodes[node], unit));
    }
}

/// The time until a contact's first impact, at its bodies' present velocities.
fn wait_for_impact(index: ContactIndex, parts: &mut Parts) -> Option<Fx> {
    let (contact, tracks) = parts.contacts.with_tracks(index);
    let velocities = contact.nodes.map(|node| parts.nodes[node].velocity);
    let bits = velocities
        .iter()
        .fold(0, |bits, velocity| bits | velocity.linear.any_bits() | velocity.angular.any_bits());
    if bits < IMPACT_SPEED.over(64).to_bits() as u64 {
        return None;
    }
    contact.follow(parts.nodes, tracks);
    let approaches = contact.present_approaches(parts.nodes);
    let points = contact.patch.gaps().iter().zip(approaches).filter(|&(_, approach)| approach > IMPACT_SPEED);
    points.map(|(&gap, approach)| gap.max(Fx::ZERO) / approach).min()
}
