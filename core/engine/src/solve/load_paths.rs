//! Decides which contacts and joints iterate, and which lie on a **load path** and are rows of a rig.
//!
//! Gauss-Seidel passes a load through a light body in about as many iterations as the load outweighs it. A direct
//! solve does so at once, and its cost is linear while the constraints form few loops. So a **mechanism**, the bodies
//! that joints join, iterates only if it is a small free tree of like masses, with ropes on none but its main body. A contact is direct where a light
//! body is caught between a load and what holds that up, unless that would put a whole pile in one matrix.

use alloc::vec::Vec;

use super::bodies::Bodies;
use super::clock::Clock;
use super::contact::{ContactConstraint, ContactIndex, Contacts, Tracks};
use super::graph::{Graph, IslandIndex};
use super::joint::Joints;
use super::node::{Node, NodeIndex};
use super::refresh::Scene;
use super::ropes::Ropes;
use crate::island::Islands;
use crate::model::rope::Touched;
use crate::model::sleep::Member;
use crate::state::State;
use crate::tolerances::{
    CONTACT_MARGIN, CRUSH, HEAVY_BURDEN, IMPACT_SPEED, LIGHT_BURDEN, MOST_ITERATED_JOINTS, MOST_LOOPS,
    NOMINAL_GRAVITY, RIGGED_BURDEN,
};
use crate::{Fx, ParticleSet, Vec3, Wide, fx};
use tautline_base::union_find::Forest;

/// A contact passes a push on if its normal has at least this cosine with it.
const ONWARDS: Fx = fx!(0.3);
const NONE: u32 = u32::MAX;

/// The bodies that joints join. What is said of one holds for the node at its root. A body on its own is one too.
#[derive(Clone, Copy, Default)]
struct Mechanism {
    mass: Fx,
    heaviest: Fx,
    lightest: Fx,
    nodes: u32,
    joints: u32,
    /// Whether it is a rig whatever its contacts do, and whether they have made it one.
    is_rig: bool,
    is_loaded: bool,
    /// Whether its parts move so fast against each other, or its crowd does, that its loads are those of a crash, and will pass.
    is_flailing: bool,
    /// The body that ropes tow it by, which is in their rig even while the joints iterate.
    hitch: NodeIndex,
}

/// The mechanisms that ropes join.
#[derive(Clone, Copy, Default)]
struct Train {
    heaviest: Fx,
    has_joints: bool,
    /// The force with which it presses on ropes, while that is summed.
    pressing: Vec3,
    /// Of the cluster of direct contacts that it is the root of.
    loops: u32,
    /// The last other train that it was found to have a direct contact with.
    partner: NodeIndex,
}

/// A load that pushes on a body.
#[derive(Clone, Copy)]
struct Load {
    node: NodeIndex,
    direction: Vec3,
}

#[derive(Default)]
pub(super) struct LoadPaths {
    /// For each node of a body or a knot, its mechanism's root.
    roots: Vec<NodeIndex>,
    mechanisms: Vec<Mechanism>,
    /// The same for its train.
    train_roots: Vec<NodeIndex>,
    trains: Vec<Train>,
    forest: Forest,
    /// The nodes that ropes and actors press on.
    pressed: Vec<NodeIndex>,
    /// For each node, the first of its contacts' entries, and for each entry the contact, its side and the next.
    firsts: Vec<u32>,
    entries: Vec<(ContactIndex, usize, u32)>,
    loads: Vec<Load>,
    path: Vec<ContactIndex>,
}

/// Joins the movable nodes of some links, and lists each node's root.
fn join(
    forest: &mut Forest,
    links: impl Iterator<Item = [NodeIndex; 2]>,
    nodes: &[Node],
    roots: &mut Vec<NodeIndex>,
) {
    for [a, b] in links.filter(|link| link.iter().all(|&node| nodes[node].is_movable())) {
        forest.join(a.at(), b.at());
    }
    roots.clear();
    roots.extend((0..nodes.len()).map(|node| NodeIndex::new(forest.root(node))));
}

impl LoadPaths {
    /// Finds the tick's mechanisms.
    pub fn survey(&mut self, scene: Scene, islands: &Islands, ropes: &Ropes, joints: &Joints) {
        let Scene { state, collisions, bodies, .. } = scene;
        let nodes = &bodies.nodes[..ropes.first_knot.at() + ropes.knots.len()];
        let is_movable = |node: NodeIndex| nodes[node].is_movable();
        let ties = ropes.ties.iter().map(|tie| [tie.node, tie.other_node()]);
        let spans = ropes.knots.windows(2).filter(|pair| pair[0].owner == pair[1].owner);
        self.forest.reset(0..nodes.len() as u32);
        join(&mut self.forest, joints.bearings.iter().map(|joint| joint.nodes()), nodes, &mut self.roots);
        let links = ties.clone().chain(spans.map(|pair| [pair[0].end.node, pair[1].end.node]));
        join(&mut self.forest, links, nodes, &mut self.train_roots);
        self.mechanisms.clear();
        self.mechanisms.resize(
            nodes.len(),
            Mechanism { lightest: Fx::MAX, hitch: NodeIndex::NONE, ..Mechanism::default() },
        );
        self.trains.clear();
        self.trains.resize(nodes.len(), Train::default());
        self.firsts.resize(nodes.len(), NONE);
        for ((node, &root), &train) in nodes.iter().zip(&self.roots).zip(&self.train_roots) {
            let (own, mass) = (&mut self.mechanisms[root], node.mass.to_fx());
            (own.heaviest, own.lightest) = (own.heaviest.max(mass), own.lightest.min(mass));
            (own.mass, own.nodes) = (own.mass + mass, own.nodes + 1);
            self.trains[train].heaviest = self.trains[train].heaviest.max(mass);
        }
        for joint in &joints.bearings {
            let first = joint.nodes().into_iter().find(|&node| is_movable(node)).unwrap_or_default();
            self.train_of(first).has_joints = true;
            let own = self.of(first);
            let [a, b] = joint.nodes().map(|node| nodes[node].velocity.linear);
            own.joints += 1;
            own.is_flailing |= (a - b).max_norm() > IMPACT_SPEED;
            own.is_rig |= !joint.may_iterate(nodes)
                || own.joints >= own.nodes.min(MOST_ITERATED_JOINTS + 1)
                || own.heaviest > own.lightest * HEAVY_BURDEN;
        }
        for node in ties.flatten() {
            // A rope meets only the mass of its own body, which will do if that is most of the whole.
            let (own, mass) = (self.of(node), nodes[node].mass.to_fx());
            own.is_rig |= own.joints == 0 || (own.mass - mass) * RIGGED_BURDEN > mass;
            own.hitch = node;
        }
        for knot in &ropes.knots {
            if let ParticleSet::Actor(actor) = knot.owner {
                let train = self.train_of(knot.end.node);
                train.heaviest = train.heaviest.max(state.actors[actor].props.mass);
            }
        }
        self.weigh_wraps(bodies, ropes, state, islands);
        for bond in &collisions.nearness.bonds {
            if let [other, Member::Body(body)] = bond.members {
                let own = self.of(bodies.node_of(body));
                let is_towed = own.hitch != NodeIndex::NONE && matches!(other, Member::Rope(_));
                own.is_rig |= own.joints > 0 && !is_towed;
                if let (Member::Actor(actor), true) = (other, nodes[bodies.node_of(body)].is_movable()) {
                    self.put_behind(bodies.node_of(body), state.actors[actor].props.mass);
                }
            }
        }
    }

    /// Weighs the force with which ropes and actors press on each body.
    fn weigh_wraps(&mut self, bodies: &Bodies, ropes: &Ropes, state: &State, islands: &Islands) {
        let wraps = ropes.strands.iter().flat_map(|strand| {
            state.ropes[strand.id].touches.iter().filter_map(|touch| match touch.other {
                Touched::Body(id) => Some((Member::from(strand.id), id, touch.normal, touch.force)),
                Touched::Rope(..) => None,
            })
        });
        let grazes = state.actors.iter().filter(|(_, actor)| !actor.is_asleep()).flat_map(|(id, actor)| {
            actor.grazes.iter().map(move |graze| (id.into(), graze.other, graze.normal, graze.force))
        });
        let is_moved = |id| state.bodies.get(id).is_some() && bodies.nodes[bodies.node_of(id)].is_movable();
        let pressed = wraps.chain(grazes).filter(|&(_, id, ..)| is_moved(id));
        let mut nodes = core::mem::take(&mut self.pressed);
        for (member, id, normal, force) in pressed {
            let node = bodies.node_of(id);
            let (own, load) = (self.of(node), force.over(NOMINAL_GRAVITY));
            own.is_rig |= own.joints > 0 && load > own.lightest * LIGHT_BURDEN;
            // The contacts of a pile have more iterations and shorter substeps to bear it.
            if !islands.has_pile(member) {
                self.train_of(node).pressing += normal * force;
            }
            nodes.push(node);
        }
        for node in nodes.drain(..) {
            let pressing = core::mem::take(&mut self.train_of(node).pressing);
            self.put_behind(node, pressing.length().over(NOMINAL_GRAVITY));
        }
        self.pressed = nodes;
    }

    /// A body that bears several times its mass is part of a rig, and has that load behind it.
    fn put_behind(&mut self, node: NodeIndex, load: Fx) {
        let train = self.train_of(node);
        if load > train.heaviest * RIGGED_BURDEN {
            train.heaviest = load;
            self.of(node).is_rig = true;
        }
    }

    fn of(&mut self, node: NodeIndex) -> &mut Mechanism {
        &mut self.mechanisms[self.roots[node]]
    }

    fn train_of(&mut self, node: NodeIndex) -> &mut Train {
        &mut self.trains[self.train_roots[node]]
    }

    /// The mass that a load on a body is weighed against. A mechanism that iterates shares it with its heaviest part.
    fn bulk(&self, node: NodeIndex, nodes: &[Node]) -> Fx {
        let own = &self.mechanisms[self.roots[node]];
        if own.is_rig { nodes[node].mass.to_fx() } else { own.heaviest }
    }

    /// The side of a contact between two movable bodies that is much the lighter.
    #[inline]
    fn outweighed_side(&self, contact: &ContactConstraint, nodes: &[Node]) -> Option<usize> {
        let side = usize::from(contact.shares[0] < Fx::ONE);
        let is_outweighed = contact.is_movable == [true; 2]
            && contact.shares[1 - side] * LIGHT_BURDEN < Fx::ONE
            && !contact.has_ended()
            && self.bulk(contact.nodes[side], nodes) * LIGHT_BURDEN
                < nodes[contact.nodes[1 - side]].mass.to_fx();
        is_outweighed.then_some(side)
    }

    /// Whether a contact bears a heavy load, is in the middle of a bounce, or has rows that are too unlike to iterate.
    #[inline]
    fn needs_rig(&self, contact: &ContactConstraint, nodes: &[Node], tracks: &Tracks, clock: &Clock) -> bool {
        let (cache, weights) = (&contact.contact.cache, contact.weights(clock.rate));
        // One that was direct stays so down to half the load, or the change of stiffness would jog it.
        let most = if cache.iterations == 0 { HEAVY_BURDEN.half() } else { HEAVY_BURDEN };
        let is_loaded = |node: NodeIndex| {
            let own = &self.mechanisms[self.roots[node]];
            (own.is_rig || !own.is_flailing)
                && Wide::product(weights, contact.unit_mass)
                    > Wide::product(self.bulk(node, nodes), LIGHT_BURDEN)
        };
        weights > most && contact.movable_nodes().any(is_loaded)
            || cache.rebounds.is_some()
            || !contact.is_well_conditioned(nodes, tracks)
    }

    /// Whether all of its mechanism is in a rig.
    fn is_in_rig(&self, node: NodeIndex) -> bool {
        let own = &self.mechanisms[self.roots[node]];
        own.is_rig || own.is_loaded && own.joints > 0
    }

    fn is_rigged(&self, node: NodeIndex) -> bool {
        self.is_in_rig(node) || self.mechanisms[self.roots[node]].hitch == node
    }

    /// Marks an island's contacts and joints, and tells whether the rigs may have changed.
    pub fn choose(
        &mut self,
        (graph, island): (&Graph, IslandIndex),
        nodes: &[Node],
        contacts: &mut Contacts,
        joints: &mut Joints,
        clock: &Clock,
    ) -> bool {
        let own = graph.contacts(island);
        let is_crash = graph.is_crash(island, &contacts.tracks);
        for &node in graph.bodies(island) {
            let own = self.of(node);
            (own.is_loaded, own.is_flailing) = (false, own.is_flailing | is_crash);
        }
        let (mut had_any, mut has_any, mut has_loads) = (false, false, false);
        for &at in own {
            let (contact, tracks) = contacts.with_tracks(at);
            had_any |= core::mem::take(&mut contact.is_direct);
            contact.is_direct = !contact.has_ended() && self.needs_rig(contact, nodes, tracks, clock);
            has_any |= contact.is_direct;
            has_loads |= self.outweighed_side(contact, nodes).is_some();
        }
        if has_loads {
            has_any |= self.follow_loads(graph.bodies(island), own, nodes, contacts, clock);
        }
        if !graph.joints(island).is_empty() || graph.bodies(island).iter().any(|&node| self.is_rigged(node)) {
            self.note_loaded(own, contacts);
            for &at in own {
                contacts[at].is_direct |= self.bears_rig(&contacts[at], nodes, clock);
                has_any |= contacts[at].is_direct;
            }
        }
        if has_any {
            self.leave_piles(graph.bodies(island), own, contacts);
            graph.bodies(island).iter().for_each(|&node| self.of(node).is_loaded = false);
            self.note_loaded(own, contacts);
        }
        for &at in own {
            let ContactConstraint { contact, is_direct, .. } = &mut contacts[at];
            if *is_direct { contact.cache.iterations = 0 } else { contact.cache.rebounds = None }
        }
        let mut has_changed = had_any || has_any;
        for &at in graph.joints(island) {
            let joint = &mut joints.bearings[at];
            let is_iterated =
                joint.nodes().iter().all(|&node| graph.island_of(node).is_some() && !self.is_in_rig(node));
            // What comes later in the tick is a crash too.
            self.of(joint.nodes()[0]).is_flailing |= is_iterated;
            has_changed |= core::mem::replace(&mut joint.is_iterated, is_iterated) != is_iterated;
        }
        has_changed
    }

    fn note_loaded(&mut self, own: &[ContactIndex], contacts: &Contacts) {
        for contact in own.iter().map(|&at| &contacts[at]).filter(|contact| contact.is_direct) {
            contact.movable_nodes().for_each(|node| self.of(node).is_loaded = true);
        }
    }

    /// Whether a contact acts on a body of a rig that has much more behind it than its own mass, or bounces it on a joint.
    fn bears_rig(&self, contact: &ContactConstraint, nodes: &[Node], clock: &Clock) -> bool {
        let bears = |side: usize| {
            let (node, other) = (contact.nodes[side], contact.shares[1 - side]);
            let (mass, train) = (nodes[node].mass.to_fx(), &self.trains[self.train_roots[node]]);
            let is_lighter = contact.shares[side] == Fx::ONE;
            is_lighter
                && (train.heaviest > mass * RIGGED_BURDEN
                    || contact.is_movable[1 - side] && other * RIGGED_BURDEN < Fx::ONE)
                || contact.weights(clock.rate) * contact.shares[side] > LIGHT_BURDEN
                || train.has_joints
                    && contact.restitution > Fx::ZERO
                    && contact.approach(nodes) > IMPACT_SPEED
        };
        !contact.has_ended()
            && (0..2)
                .any(|side| contact.is_movable[side] && self.is_rigged(contact.nodes[side]) && bears(side))
            && contact.patch.least_gap()
                <= contact.approach(nodes).max(Fx::ZERO).over(clock.tick_rate) + CONTACT_MARGIN.over(4)
    }

    /// Follows each heavy body's push through the light ones that it meets, and marks the paths that end on something
    /// firm. Tells whether there is one.
    fn follow_loads(
        &mut self,
        bodies: &[NodeIndex],
        own: &[ContactIndex],
        nodes: &[Node],
        contacts: &mut Contacts,
        clock: &Clock,
    ) -> bool {
        bodies.iter().for_each(|&node| self.firsts[node] = NONE);
        self.entries.clear();
        for &at in own.iter().filter(|&&at| !contacts[at].has_ended()) {
            for side in (0..2).filter(|&side| contacts[at].is_movable[side]) {
                let next =
                    core::mem::replace(&mut self.firsts[contacts[at].nodes[side]], self.entries.len() as u32);
                self.entries.push((at, side, next));
            }
        }
        // Heavy bodies may share their paths, and the steps keep the whole search linear.
        let (mut steps, mut has_any) = (8 * self.entries.len(), false);
        for &at in own {
            let Some(side) = self.outweighed_side(&contacts[at], nodes) else {
                continue;
            };
            if self.follow((at, side), &mut steps, nodes, contacts, clock) {
                self.path.iter().for_each(|&at| contacts[at].is_direct = true);
                has_any = true;
            }
        }
        has_any
    }

    /// Fills `path` from a contact with a heavy body, and tells whether iterating would crush something on it.
    fn follow(
        &mut self,
        (first, side): (ContactIndex, usize),
        steps: &mut usize,
        nodes: &[Node],
        contacts: &Contacts,
        clock: &Clock,
    ) -> bool {
        let (contact, mass) = (&contacts[first], |node: NodeIndex| nodes[node].mass.to_fx());
        let onwards = |contact: &ContactConstraint, from: usize| {
            if from == 0 { contact.patch.normal } else { -contact.patch.normal }
        };
        let (load, mut speed) = (mass(contact.nodes[1 - side]), contact.approach(nodes).max(Fx::ZERO));
        let reach =
            speed.over(clock.tick_rate) + CONTACT_MARGIN.over(4) - contact.patch.least_gap().max(Fx::ZERO);
        self.path.clear();
        self.path.push(first);
        self.loads.clear();
        self.loads.push(Load { node: contact.nodes[side], direction: onwards(contact, 1 - side) });
        let (mut lightest, mut moved, mut is_backed, mut next) = (Fx::MAX, Fx::ZERO, false, 0);
        while let Some(&Load { node, direction }) = self.loads.get(next).filter(|_| reach >= Fx::ZERO) {
            (lightest, moved, next) = (lightest.min(mass(node)), moved + mass(node), next + 1);
            // So many bodies are a pile, and together they are not outweighed.
            if next > MOST_LOOPS as usize && moved * LIGHT_BURDEN > load {
                return false;
            }
            is_backed |= self.is_rigged(node) || self.mechanisms[self.roots[node]].joints > 0;
            let mut entry = self.firsts[node];
            while let Some(&(at, side, later)) = self.entries.get(entry as usize) {
                let (contact, Some(left)) = (&contacts[at], steps.checked_sub(1 + self.loads.len() / 8))
                else {
                    return false;
                };
                (entry, *steps) = (later, left);
                let (other, direction_on) = (contact.nodes[1 - side], onwards(contact, side));
                if at == first || direction_on.dot(direction) < ONWARDS {
                    continue;
                }
                let approach = contact.approach(nodes).max(Fx::ZERO);
                if contact.patch.least_gap() > reach + approach.over(clock.tick_rate) {
                    continue;
                }
                speed = speed.max(approach);
                self.path.push(at);
                if !contact.is_movable[1 - side] || self.bulk(other, nodes) * LIGHT_BURDEN > load {
                    is_backed = true;
                } else if self.loads.iter().all(|load| load.node != other) {
                    self.loads.push(Load { node: other, direction: direction_on });
                }
            }
        }
        let ratio = load / lightest;
        is_backed && (ratio > HEAVY_BURDEN || ratio * speed * clock.h > CRUSH)
    }

    /// Lets the contacts of each cluster with many loops iterate after all.
    fn leave_piles(&mut self, bodies: &[NodeIndex], own: &[ContactIndex], contacts: &mut Contacts) {
        for &node in bodies {
            self.forest.detach(node.at());
            let own = &mut self.trains[node];
            (own.loops, own.partner) = (0, NodeIndex::NONE);
        }
        let mut last = [NodeIndex::NONE; 2];
        for contact in own
            .iter()
            .map(|&at| &contacts[at])
            .filter(|contact| contact.is_direct && contact.is_movable == [true; 2])
        {
            // Contacts between the same two trains count once: a slab on a whole doll fills in little.
            let [a, b] = contact.nodes.map(|node| self.train_roots[node]);
            let is_known =
                a != b && core::mem::replace(&mut self.trains[a.min(b)].partner, a.max(b)) == a.max(b);
            if core::mem::replace(&mut last, contact.nodes) != contact.nodes && !is_known {
                let [a, b] = contact.nodes.map(|node| self.forest.root(self.train_roots[node].at()));
                self.trains[a.min(b)].loops += if a == b { 1 } else { self.trains[a.max(b)].loops };
                self.forest.join(a, b);
            }
        }
        for &at in own {
            let node = contacts[at].movable_nodes().next().unwrap_or_default();
            contacts[at].is_direct &=
                self.trains[self.forest.root(self.train_roots[node].at())].loops <= MOST_LOOPS;
        }
    }
}
