//! Turns the state's ropes into wires for one tick.

use super::brush::Brush;
use super::obstacle::Surroundings;
use super::reel::Reel;
use super::touch::{Other, Touch};
use super::{Kind, NONE, Point, Wire, Wires};
use crate::collide::Collisions;
use crate::collide::nearness::Nearness;
use crate::model::body::Layers;
use crate::model::particles::Particles;
use crate::model::rope::{self, Touched};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::solve::ropes::Ropes;
use crate::solve::tie::{Anchor, Role};
use crate::state::State;
use crate::tolerances::{ROPE_SLOP, STRAIN_RATE, TENSE_ACCELERATION};
use crate::{Body, Fx, Rope, RopeId, RopeProps, Wide};

impl Wires {
    pub(in crate::solve) fn load(
        &mut self,
        state: &mut State,
        Collisions { pairs, nearness, feet, .. }: &Collisions,
        bodies: &mut Bodies,
        ropes: &Ropes,
        clock: &Clock,
    ) {
        self.has_strayed = false;
        self.list.clear();
        self.points.clear();
        self.order.clear();
        self.edges.clear();
        self.legs.clear();
        self.touches.clear();
        self.brushes.clear();
        self.nudges.clear();
        self.knots.clear();
        self.bonds.clear();
        self.meetings.clear();
        self.drums.clear();
        self.knotted.clear();
        self.locks.clear();
        for (at, strand) in ropes.strands.iter().enumerate() {
            if nearness.is_wired(strand.id) {
                state.ropes[strand.id].keep_corners();
                let hub = NodeIndex::new(bodies.nodes.len());
                let node = Node::append(&mut bodies.nodes);
                (node.mass, node.locks) = (state.ropes[strand.id].props.mass.into(), [true; 3]);
                self.add((at, strand.id, hub), state, nearness, clock);
            } else {
                state.ropes[strand.id].unwire();
            }
        }
        if self.is_empty() {
            return;
        }
        for (at, knot) in ropes.knots.iter().enumerate() {
            let Some(first) = knot.owner.rope().and_then(|rope| self.find(rope)).map(|wire| wire.ends[0])
            else {
                continue;
            };
            let (index, count) = (first + knot.particle as u32, self.knots.len());
            let point = &mut self.points[index as usize];
            let holder = bodies.mover_of(knot.end.carrier).map(|mover| mover.id);
            self.list[point.wire as usize].climbing +=
                holder.map_or(Fx::ZERO, |id| feet.lift_of(id).times(clock.tick_rate));
            let holder = holder.map(|id| &state.bodies[id]);
            let is_bare = |body: &Body| body.is_dynamic() && body.collider().is_none();
            (point.knot, point.node, point.is_driven) = (Some(at), knot.end.node, knot.driver.is_some());
            point.is_pinned = point.is_driven || knot.end.carrier != knot.end.node;
            point.is_shielded = point.is_pinned && (point.is_driven || !holder.is_some_and(is_bare));
            if point.end != 0 && point.is_pinned {
                let clamp = knot.driver.map_or(knot.end.carrier, |tie| ropes.ties[tie].anchor.node());
                self.list[point.wire as usize].clamps[usize::from(point.end > 0)] = clamp;
            }
            let own = &mut self.list[point.wire as usize].knots;
            *own = if own.start < own.end { own.start } else { count }..count + 1;
            self.knots.push(index);
        }
        let index_of =
            |id: RopeId| self.list.binary_search_by_key(&id, |wire| wire.id).ok().map(|at| at as u32);
        let pairs_once = nearness.meetings().iter().filter(|[a, b]| a <= b);
        self.meetings.extend(pairs_once.filter_map(|&[a, b]| Some([index_of(a)?, index_of(b)?])));
        self.cover_splices(state, ropes);
        self.add_slides(state, ropes, clock);
        self.sort();
        self.find_buried_pins(state, pairs);
        self.resume_knotted(state);
        self.resume_coils(state, bodies);
        if !self.drums.is_empty() {
            self.sort();
        }
        self.resume_locks(Surroundings { state, pairs, bodies });
        for wire in 0..self.list.len() as u32 {
            for old in &state.ropes[self.list[wire as usize].id].touches {
                if self.dormant_in(wire, old).is_none() {
                    let touch = self.resume_touch(wire, old, state, clock);
                    self.touches.extend(touch);
                }
            }
        }
        for at in 0..if self.locks.are_none() { 0 } else { self.brushes.len() } {
            let Brush { wires, along, .. } = self.brushes[at];
            (0..2).for_each(|side| self.expose(wires[side], along[side]));
        }
    }

    fn find(&self, id: RopeId) -> Option<&Wire> {
        self.list.binary_search_by_key(&id, |wire| wire.id).ok().map(|at| &self.list[at])
    }

    fn add(
        &mut self,
        (strand, id, hub): (usize, RopeId, NodeIndex),
        state: &State,
        nearness: &Nearness,
        clock: &Clock,
    ) {
        let (rope, wire, first) = (&state.ropes[id], self.list.len() as u32, self.points.len() as u32);
        let impulse = |force: Fx| Wide::from(force.max(Fx::ZERO)) * clock.h;
        let forces =
            if rope.cache.forces.len() == rope.tensions.len() { &rope.cache.forces } else { &rope.tensions };
        for (index, (&position, &velocity)) in (0..).zip(rope.positions.iter().zip(&rope.velocities)) {
            let pull = forces.get(index as usize).copied().map_or(Wide::ZERO, impulse);
            self.points.push(Point::new(
                wire,
                Kind::Particle(index),
                rope.along_particle(index),
                position,
                velocity,
                pull,
            ));
        }
        (self.points[first as usize].end, self.points[(first + rope.segments()) as usize].end) = (-1, 1);
        self.points.extend(rope.bends.iter().map(|bend| Point {
            slide: bend.slide,
            ..Point::new(wire, Kind::Bend, bend.along, bend.position, bend.velocity, impulse(bend.pull))
        }));
        let mut bends = (first + rope.segments() + 1..self.points.len() as u32).peekable();
        for particle in first..=first + rope.segments() {
            let is_before =
                |&bend: &u32| self.points[bend as usize].along < self.points[particle as usize].along;
            self.order.extend(core::iter::from_fn(|| bends.next_if(is_before)).chain([particle]));
        }
        self.order.extend(bends);
        let (props, spacing) = (&rope.props, rope.spacing());
        self.list.push(Wire {
            id,
            strand,
            order: 0..0,
            edges: 0..0,
            legs: 0..0,
            knots: 0..0,
            touches: 0..0,
            brushes: 0..0,
            hub,
            ends: [first, first + rope.segments()],
            tips: [first, first + rope.segments()],
            clamps: [WORLD; 2],
            radius: props.radius,
            slop: props.radius * ROPE_SLOP,
            most_sinking: (props.radius * ROPE_SLOP).over(4).times(clock.rate),
            most_stretching: rope.rest_length * STRAIN_RATE,
            leeway: Fx::ZERO,
            contact_hardness: props.contact_hardness,
            layers: Layers { categories: props.categories, mask: props.mask },
            rig_mass: Wide::ZERO,
            inverse_mass: Wide::ZERO,
            segment: spacing.inner,
            density: spacing.density,
            mass: props.mass.into(),
            most_bends: if props.subdivide { props.max_subdivisions } else { 0 },
            give: props.axial_stiffness.map(|stiffness| Wide::ONE / stiffness.into()),
            rigidity: props.bending_stiffness.into(),
            reels: Reel::of(id, state, clock),
            hauled: Wide::ZERO,
            climbing: Fx::ZERO,
            meets_actors: nearness.meets_actors(id),
            meets_ropes: nearness.meets_ropes(id),
            own_pull: Wide::from(rope.props.mass) * TENSE_ACCELERATION * clock.h,
            misjudged: 0,
            is_settled: false,
            is_swept: false,
            is_disturbed: false,
            last_crossing: NONE,
            last_pinch: NONE,
            crossing_count: 0,
        });
    }

    /// Covers each point that is tied rigidly to one in the same place, which meets all that it does.
    fn cover_splices(&mut self, state: &State, ropes: &Ropes) {
        for tie in ropes.ties.iter().filter(|tie| tie.role == Role::Leads) {
            let Anchor::Knot { node, offset } = tie.anchor else { continue };
            let [Some(own), Some(other)] = [tie.node, node].map(|node| self.point_at(node)) else { continue };
            let [(a, slop), (b, _)] =
                [own, other].map(|at| self.wire_of(at)).map(|wire| (&state.ropes[wire.id], wire.slop));
            let filter = |props: &RopeProps| (props.collide, props.push_bodies, props.categories, props.mask);
            let is_alike = filter(&a.props) == filter(&b.props)
                && a.ignored() == b.ignored()
                && a.props.radius <= b.props.radius;
            // So the last of a ring of ties keeps its contacts.
            let is_open = own != other && !self.point(other).is_covered;
            self.points[own as usize].is_covered |= is_alike && is_open && offset.rough_length() <= slop;
        }
    }

    /// The point that is a knot's node, if that is of a wire.
    fn point_at(&self, node: NodeIndex) -> Option<u32> {
        self.knots.binary_search_by_key(&node, |&point| self.point(point).node).ok().map(|at| self.knots[at])
    }

    /// Gives each sliding attachment the bend that it had, or else a new one.
    fn add_slides(&mut self, state: &State, ropes: &Ropes, clock: &Clock) {
        for (id, held) in state.attachments.iter().filter(|(_, held)| held.props.slide.is_some()) {
            let Some(wire) = held.actor.rope().and_then(|id| self.find(id)).filter(|_| held.acts(state))
            else {
                continue;
            };
            let (rope, [first, last]) = (&state.ropes[wire.id], wire.ends);
            let (along, wire) = (inside(rope, held.pins[0].along), self.point(first).wire);
            let own =
                rope.bends.binary_search_by_key(&along, |bend| bend.along).map(|at| last as usize + 1 + at);
            let point = own.ok().filter(|&own| self.points[own].kind == Kind::Bend).unwrap_or_else(|| {
                let (at, pull) = (rope.vertex_at(along), self.point(first + rope.particle_at(along)).pull);
                self.order.push(self.points.len() as u32);
                self.points.push(Point::new(wire, Kind::Slide, along, at.position, at.velocity, pull));
                self.points.len() - 1
            });
            self.points[point].kind = Kind::Slide;
            let body = ropes.tied_node(held, state).unwrap_or(WORLD);
            self.touches.push(Touch { body, ..Touch::of_slide(point as u32, id, held, clock) });
        }
    }

    /// Gives the touch for a stored contact of a wire, or else adds its brush.
    pub(super) fn resume_touch(
        &mut self,
        wire: u32,
        old: &rope::Touch,
        state: &State,
        clock: &Clock,
    ) -> Option<Touch> {
        let Some(grasp) = old.grasp else {
            let Touched::Rope(id, along) = old.other else { return None };
            let (other, push) = (self.wire_for(id)?.0, Wide::from(old.force) * clock.h);
            self.brushes.push(Brush::new([wire, other], [old.along, along], old.normal, push));
            return None;
        };
        let nearest = |wire: &Wire, along: Fx| self.order[self.nearest_in_order(wire, along)];
        let point = nearest(&self.list[wire as usize], old.along);
        let other = match old.other {
            Touched::Body(id) => state.bodies.get(id).map(|_| Other::Body(id))?,
            Touched::Rope(id, along) => Other::Rope(nearest(self.find(id)?, along)),
        };
        let push = Wide::from(grasp.push) * clock.h;
        (other != Other::Rope(point)).then(|| Touch {
            grasp,
            push,
            ..Touch::new(point, other, old.normal, self, state)
        })
    }

    /// Where in `order` a wire's nearest point to a place is. Of a bend and a particle at one place, it is the bend.
    pub(super) fn nearest_in_order(&self, wire: &Wire, along: Fx) -> usize {
        let (own, start) = (&self.order[wire.order.clone()], wire.order.start);
        let first = own.partition_point(|&point| self.point(point).along <= along).saturating_sub(1);
        let apart = |at: usize| own.get(at).map_or(Fx::MAX, |&point| (self.point(point).along - along).abs());
        start + first + usize::from(apart(first + 1) < apart(first))
    }
}

/// A place that is not at either end.
fn inside(rope: &Rope, along: Fx) -> Fx {
    let margin = rope.slide_margin().over(4);
    along.clamp(margin, rope.rest_length - margin)
}
