//! The broad phase of ropes and actors: what each may touch during a tick, and so which ropes are solved as wires.

mod actors;

use alloc::vec::Vec;
use core::ops::ControlFlow;

use actors::ActorPairs;
use tautline_base::math::Fine;
use tautline_base::simd::Level;
use tautline_geometry::{Aabb, Bvh, Line, LineTree, Stretch, project_point};

use super::broad_phase::{Moving, Pairs};
use super::feet::Feet;
use crate::model::body::speed;
use crate::model::particles::{Particles, extremes};
use crate::model::rope::Touched;
use crate::model::sleep::Bond;
use crate::state::State;
use crate::state::ropes::even::Respacing;
use crate::state::ropes::lead::Lead;
use crate::state::ropes::teleport::Teleports;
use crate::tolerances::{CONTACT_MARGIN, TOUCH_DISTANCE};
use crate::{Body, BodyId, Fx, ParticleSet, Pose, Rope, RopeId, Shape, Target, Vec3, Wide};

/// A rope that collides, and how far it may get during the tick.
#[derive(Clone, Copy)]
struct Extent {
    id: RopeId,
    bounds: Aabb,
    margin: Fx,
    /// The greatest speed at which a body that is near comes at it.
    blow: Fx,
    /// Its segments in `lines`, once they are needed.
    line: Option<Line>,
}

#[derive(Default)]
pub(crate) struct Nearness {
    pub simd: Level,
    /// Each rope that is near something with that thing.
    pub bonds: Vec<Bond>,
    /// Each slack rope with a body that it could reach if it were snatched taut.
    pub exposed: Vec<(RopeId, BodyId)>,
    /// By ascending id, as are the other lists.
    pub wired: Vec<RopeId>,
    /// Ropes that may touch, in both orders. One that may touch itself is paired with itself.
    meeting: Vec<[RopeId; 2]>,
    actors: ActorPairs,
    /// What ropes and actors are held to, with whether they pass through it.
    held: Vec<(ParticleSet, BodyId, bool)>,
    /// Each rope with a body that it is held to and heeds, and with its particle if that is one of its ends.
    tethers: Vec<(RopeId, BodyId, Option<u32>)>,
    /// Ropes and actors that pass through each other, or a rope and itself.
    tied: Vec<[ParticleSet; 2]>,
    extents: Vec<Extent>,
    tree: Bvh,
    lines: LineTree,
    /// One rope's vertices, and roughly how far along it the middle of each stretch is.
    points: Vec<Vec3>,
    lengths: Vec<Fx>,
    respacing: Respacing,
    teleports: Teleports,
}

/// The bounds of each stretch between two vertices, grown by a margin.
fn edge_bounds(rope: &Rope, margin: Fx) -> impl Iterator<Item = Aabb> {
    rope.points().zip(rope.points().skip(1)).map(move |(from, to)| Aabb::of_points([from, to]).grown(margin))
}

/// Tells of bounds whether a body may come into them during the tick. `None` if it touches nothing.
fn reach_of<'a>(body: &'a Body, state: &State, tick: Fine) -> Option<impl Fn(Aabb) -> bool + use<'a>> {
    let (shape, to_local) = (body.collider()?, Aabb::placer(&body.pose.relative(&Pose::IDENTITY)));
    let Moving { shift, swing, .. } = Moving::of(body, state.header.settings.gravity, tick);
    let swept = body.bounds.union(&body.bounds.moved(shift)).grown(swing);
    Some(move |bounds: Aabb| {
        swept.overlaps(&bounds)
            && shape.may_reach(&to_local(bounds.union(&bounds.moved(-shift)).grown(swing)))
    })
}

impl Nearness {
    pub fn is_wired(&self, id: RopeId) -> bool {
        self.wired.binary_search(&id).is_ok()
    }

    /// The greatest speed at which a body that is near a rope comes at it.
    pub fn blow(&self, id: RopeId) -> Fx {
        self.extents
            .binary_search_by_key(&id, |extent| extent.id)
            .map_or(Fx::ZERO, |at| self.extents[at].blow)
    }

    pub fn may_meet(&self, a: RopeId, b: RopeId) -> bool {
        self.meeting.binary_search(&[a, b]).is_ok()
    }

    /// Where each wire that collides may get.
    #[cfg(feature = "threads")]
    pub fn wire_bounds(&self) -> impl Iterator<Item = (RopeId, Aabb)> {
        self.extents.iter().filter(|extent| self.is_wired(extent.id)).map(|extent| (extent.id, extent.bounds))
    }

    pub fn meetings(&self) -> &[[RopeId; 2]] {
        &self.meeting
    }

    pub fn meets_ropes(&self, id: RopeId) -> bool {
        self.meeting.binary_search_by_key(&id, |pair| pair[0]).is_ok()
    }

    /// Whether a rope may touch itself, and nothing else.
    pub fn is_airborne(&self, id: RopeId) -> bool {
        let later = &self.meeting[self.meeting.partition_point(|pair| pair[0] < id)..];
        later.iter().take_while(|pair| pair[0] == id).eq([&[id; 2]])
            && !self.meets_actors(id)
            && self.exposed.binary_search_by_key(&id, |pair| pair.0).is_err()
    }

    pub fn find(&mut self, state: &mut State, pairs: &Pairs, feet: &Feet, tick: Fine) {
        self.bonds.clear();
        self.exposed.clear();
        self.wired.clear();
        self.meeting.clear();
        self.list_holds(state);
        // Only a wire resists a character's step.
        let stepping = self.held.iter().filter(|held| feet.lift_of(held.1) > TOUCH_DISTANCE);
        self.wired.extend(stepping.filter_map(|held| held.0.rope()).filter(|&id| state.ropes[id].is_awake()));
        self.update_ignored(state);
        self.teleports.follow(state, &pairs.trees.bodies, &mut Lead::default());
        self.measure(state, tick);
        for at in 0..self.extents.len() {
            let known = self.wired.len();
            self.extents[at].blow = self.find_bodies(self.extents[at], state, pairs, tick);
            if self.wired.len() == known {
                // As a span it would lose its bends, and with them a loose knot.
                let extent = &mut self.extents[at];
                extent.margin += state.ropes[extent.id].bend_reach();
            }
        }
        self.find_ropes(state);
        self.find_near_actors(state, pairs, tick);
        self.meeting.sort_unstable();
        self.wired.extend(self.meeting.iter().map(|pair| pair[0]));
        self.wired.sort_unstable();
        self.choose_for_the_rest(state);
        self.wired.sort_unstable();
        self.wired.dedup();
    }

    /// Makes wires of the ropes that need it though they are near nothing, and readies the others to be spans.
    fn choose_for_the_rest(&mut self, state: &mut State) {
        let known = self.wired.len();
        for slot in 0..state.ropes.slot_count() {
            let Some((id, rope)) = state.ropes.entry_at(slot).filter(|(_, rope)| rope.is_awake()) else {
                continue;
            };
            let is_uneven = rope.is_uneven();
            if rope.needs_wire() || state.is_winched(id) {
                self.wired.push(id);
            } else if is_uneven && self.wired[..known].binary_search(&id).is_err() {
                state.even_out(id, &mut self.respacing);
            }
        }
    }

    fn list_holds(&mut self, state: &State) {
        self.held.clear();
        self.tethers.clear();
        self.tied.clear();
        for (_, held) in state.attachments.iter().filter(|(_, held)| held.acts(state)) {
            let ignores = |set: ParticleSet| match set {
                ParticleSet::Rope(id) => state.ropes[id].props.ignore_attached,
                ParticleSet::Actor(id) => state.actors[id].props.ignore_attached,
            };
            self.wired.extend(held.props.slide.and(held.actor.rope()));
            match (held.actor, held.target) {
                (set, Target::Body(body)) => {
                    self.held.push((set, body, ignores(set)));
                    if let Some(id) = set.rope().filter(|_| !ignores(set)) {
                        let (rope, is_one) =
                            (&state.ropes[id], held.pins.len() == 1 && held.props.slide.is_none());
                        let particle = is_one.then(|| rope.particle_at(held.pins[0].along));
                        self.tethers.push((
                            id,
                            body,
                            particle.filter(|&at| at == 0 || at == rope.segments()),
                        ));
                    }
                }
                // Under a load, a rope that is tied on lies along the very line that the tie slips on.
                (ParticleSet::Rope(own), Target::Rope(other))
                    if held.props.slide.is_some()
                        || other != own && (ignores(own.into()) || ignores(other.into())) =>
                {
                    self.tied.push([own.min(other).into(), own.max(other).into()]);
                }
                (own, target) => {
                    let other =
                        target.set().filter(|&other| other != own && own.rope().and(other.rope()).is_none());
                    let passed = other.filter(|&other| ignores(own) || ignores(other));
                    self.tied.extend(passed.map(|other| [own.min(other), own.max(other)]));
                }
            }
        }
        self.held.extend(state.unheeded_pairs().map(|(rope, body)| (rope, body, true)));
        self.tied.extend(state.gripped_sets());
        self.held.sort_unstable();
        self.tethers.sort_unstable();
        self.tied.sort_unstable();
    }

    fn are_tied(&self, a: ParticleSet, b: ParticleSet) -> bool {
        self.tied.binary_search(&[a.min(b), a.max(b)]).is_ok()
    }

    #[inline]
    fn held_to(&self, set: ParticleSet) -> &[(ParticleSet, BodyId, bool)] {
        let later = &self.held[self.held.partition_point(|held| held.0 < set)..];
        &later[..later.iter().take_while(|held| held.0 == set).count()]
    }

    /// Adds the bodies that awake ropes and actors are held to, and drops those that they have left since.
    fn update_ignored(&self, state: &mut State) {
        for slot in 0..state.ropes.slot_count() + state.actors.slot_count() {
            let set = match slot.checked_sub(state.ropes.slot_count()) {
                None => state.ropes.entry_at(slot).map(|(id, _)| id.into()),
                Some(slot) => state.actors.entry_at(slot).map(|(id, _)| id.into()),
            };
            let Some(set) = set.filter(|&set: &ParticleSet| state.rest(set.into()).is_awake()) else {
                continue;
            };
            let held = self.held_to(set);
            if held.is_empty() && state.particles(set).ignored().is_empty() {
                continue;
            }
            let mut ignored = core::mem::take(state.particles_mut(set).ignored_mut());
            ignored.retain(|&body| held.iter().all(|held| held.1 != body) && state.overlaps(set, body));
            ignored.extend(held.iter().filter(|held| held.2).map(|held| held.1));
            ignored.sort_unstable();
            ignored.dedup();
            *state.particles_mut(set).ignored_mut() = ignored;
        }
    }

    /// How far from its particles a rope or an actor may touch something during the tick.
    fn margin(&self, set: ParticleSet, particles: &impl Particles, state: &State, tick: Fine) -> Fx {
        let margin = particles.matter().radius + CONTACT_MARGIN;
        if !state.rest(set.into()).is_awake() {
            return margin;
        }
        let towed = self.held_to(set).iter().map(|held| speed(&state.bodies[held.1]));
        let reach = (towed.fold(extremes::bounds(particles.motion()[1], self.simd).max_norm(), Fx::max)
            + state.header.settings.gravity.rough_length() * tick)
            * tick;
        margin + reach + reach.half()
    }

    fn measure(&mut self, state: &State, tick: Fine) {
        self.extents.clear();
        self.lines.clear();
        for (id, rope) in state.ropes.iter().filter(|(_, rope)| rope.props.enabled && rope.props.collide) {
            let margin = self.margin(id.into(), rope, state, tick) + rope.corner_reach();
            let bounds = rope.bounds(self.simd).grown(margin);
            self.extents.push(Extent { id, bounds, margin, blow: Fx::ZERO, line: None });
        }
    }

    /// Gives the rope's blow.
    fn find_bodies(
        &mut self,
        Extent { id, bounds, margin, .. }: Extent,
        state: &State,
        pairs: &Pairs,
        tick: Fine,
    ) -> Fx {
        let (rope, mut blow) = (&state.ropes[id], Fx::ZERO);
        let later = &self.tethers[self.tethers.partition_point(|tether| tether.0 < id)..];
        let tethers = &later[..later.iter().take_while(|tether| tether.0 == id).count()];
        let visit = |other: BodyId| {
            let body = &state.bodies[other];
            let mut ends = tethers.iter().filter(|tether| tether.1 == other).map(|tether| tether.2);
            let is_left = matches!([ends.next(), ends.next()], [Some(Some(end)), None] if leaves(rope, end, (other, body), margin));
            let is_heeded = !is_left && rope.may_touch_body(other, body);
            let Some(reaches) = is_heeded.then(|| reach_of(body, state, tick)).flatten() else { return };
            if !reaches(bounds) {
                return;
            }
            let is_near = edge_bounds(rope, margin).any(&reaches);
            self.bonds.extend(is_near.then(|| Bond::new(id, other)));
            if is_near && body.velocity.rough_length() > blow {
                let closing = rope.velocities.iter().map(|&own| (body.velocity - own).rough_length());
                blow = closing.max().unwrap_or_default().min(body.velocity.rough_length()).max(blow);
            }
            // A slack rope that is snatched taut can cross all of its bounds at once.
            if is_near || !is_straight(rope) {
                self.wired.push(id);
                self.exposed.push((id, other));
            }
        };
        if rope.is_awake() {
            pairs.near(&bounds, visit)
        } else {
            pairs.awake_near(&bounds, visit)
        }
        blow
    }

    fn find_ropes(&mut self, state: &State) {
        let mut tree = core::mem::take(&mut self.tree);
        tree.rebuild((0..).zip(self.extents.iter().map(|extent| extent.bounds)));
        for at in 0..self.extents.len() {
            let (own, rope) = (self.extents[at], &state.ropes[self.extents[at].id]);
            if !rope.is_awake() {
                continue;
            }
            let touches_itself =
                rope.touches.iter().any(|touch| matches!(touch.other, Touched::Rope(id, _) if id == own.id));
            if rope.props.collide_self
                && !self.are_tied(own.id.into(), own.id.into())
                && (touches_itself || self.may_fold(at, rope))
            {
                self.meeting.push([own.id; 2]);
            }
            tree.overlapping(&own.bounds, |index| {
                let (near, other) =
                    (self.extents[index as usize], &state.ropes[self.extents[index as usize].id]);
                if (index as usize > at || !other.is_awake())
                    && rope.may_touch_rope(other)
                    && !self.are_tied(own.id.into(), near.id.into())
                    && !fan_out(rope, other)
                    && self.are_near([(at, rope), (index as usize, other)])
                {
                    self.bonds.push(Bond::new(own.id, near.id));
                    self.meeting.extend([[own.id, near.id], [near.id, own.id]]);
                }
            });
        }
        self.tree = tree;
    }

    /// The bounds of a rope's stretches, with its margin.
    fn line_of(&mut self, (extent, rope): (usize, &Rope)) -> Line {
        let Extent { margin, line, .. } = &mut self.extents[extent];
        *line.get_or_insert_with(|| {
            self.points.clear();
            self.points.extend(rope.drawn_line());
            self.lines.add(0..self.points.len() as u32 - 1, |at| {
                let ends @ [from, to] = [at, at + 1].map(|at| self.points[at as usize]);
                let headings = Stretch::headings(to - from, (to - from).max_norm().half().max(Fx::EPSILON));
                Stretch { bounds: Aabb::of_points(ends).grown(*margin), headings }
            })
        })
    }

    fn are_near(&mut self, ropes: [(usize, &Rope); 2]) -> bool {
        let lines = ropes.map(|rope| self.line_of(rope));
        self.lines.pairs(lines, &mut |_| ControlFlow::Break(())).is_break()
    }

    /// Whether two parts of a rope are near each other in the world, but not along it.
    fn may_fold(&mut self, extent: usize, rope: &Rope) -> bool {
        if is_straight(rope) {
            return false;
        }
        self.points.clear();
        self.points.extend(rope.drawn_line());
        let chord = self.points[self.points.len() - 1] - self.points[0];
        // What only ever goes on in one direction cannot come back.
        if self.points.windows(2).all(|pair| (pair[1] - pair[0]).wide_dot(chord) > Wide::ZERO) {
            return false;
        }
        // This leaves the same points.
        let line = self.line_of((extent, rope));
        self.lengths.clear();
        self.lengths.extend(self.points.windows(2).scan(Fx::ZERO, |sum, pair| {
            let length = (pair[1] - pair[0]).max_norm();
            Some(core::mem::replace(sum, *sum + length) + length.half())
        }));
        let twice_middle = |at: usize| self.points[at] + self.points[at + 1];
        let mut is_folded = |pair: [u32; 2]| {
            let [a, b] = pair.map(|at| at as usize);
            let is_folded = b > a + 1
                && (twice_middle(b) - twice_middle(a)).max_norm() < self.lengths[b] - self.lengths[a];
            if is_folded { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.lines.folds(line, &mut is_folded).is_break()
    }
}

pub(crate) fn is_straight(rope: &Rope) -> bool {
    let chord = rope.positions[rope.positions.len() - 1] - rope.positions[0];
    let least = rope.rest_length - rope.props.radius;
    chord.length_squared() >= Wide::product(least, least.max(Fx::ZERO))
}

/// Whether a rope runs so steadily away from the convex body that holds an end that it cannot touch it in this tick.
fn leaves(rope: &Rope, end: u32, (id, body): (BodyId, &Body), margin: Fx) -> bool {
    let Some(piece) = body.collider().and_then(Shape::only_piece) else { return false };
    if rope.touches.iter().any(|touch| touch.other == Touched::Body(id)) {
        return false;
    }
    let [pin, far] = [end, rope.segments() - end].map(|at| rope.positions[at as usize]);
    let surface = piece.surface(if pin == body.pose.position { Vec3::ZERO } else { body.pose.to_local(pin) });
    let (is_deep, is_straight) = (surface.distance < -rope.props.radius.times(2), is_straight(rope));
    if is_deep && is_straight {
        return true;
    }
    // From deep inside any way leads out. From the surface it must keep some 15° off that, as seen from just beyond the pin.
    let next = rope.positions[end.abs_diff(1) as usize];
    let Some(heading) = (if is_deep { far - pin } else { next - pin }).normalized() else { return false };
    let (way, slope, clear) = if is_deep {
        (heading, Fx::ONE.half(), body.reach.times(2) + margin)
    } else {
        let beyond = piece.surface(body.pose.to_local(pin + heading * rope.props.radius.times(4)));
        (body.pose.rotation * beyond.normal, Fx::ONE.over(4), margin - surface.distance)
    };
    let rises = |at: u32| {
        let height = way.dot(rope.positions[at as usize] - pin);
        height >= clear || height >= (rope.along_particle(at) - rope.along_particle(end)).abs() * slope
    };
    if is_straight {
        way.dot(far - pin) >= rope.rest_length * slope
    } else {
        (0..=rope.segments()).all(rises)
    }
}

/// Whether two ropes run straight from one place, as slings do from a ring, and so meet nowhere else.
fn fan_out(a: &Rope, b: &Rope) -> bool {
    let ends = |rope: &Rope| [rope.positions[0], rope.positions[rope.positions.len() - 1]];
    let reach = a.props.radius + b.props.radius;
    ends(a).into_iter().any(|one| ends(b).into_iter().any(|other| (one - other).max_norm() <= reach))
        && is_straight(a)
        && is_straight(b)
}

impl State {
    /// Whether a vertex of a rope or an actor is in or on a body that may be gone.
    fn overlaps(&self, set: ParticleSet, body: BodyId) -> bool {
        let (radius, Some(body)) = (self.particles(set).matter().radius, self.bodies.get(body)) else {
            return false;
        };
        let (Some(shape), bounds) = (body.collider(), body.bounds.grown(radius)) else { return false };
        let is_in = |point: Vec3| {
            bounds.overlaps(&Aabb::of_points([point]))
                && project_point(shape, &body.pose, point).distance < radius
        };
        match set {
            ParticleSet::Rope(id) => self.ropes[id].points().any(is_in),
            ParticleSet::Actor(id) => self.actors[id].positions.iter().copied().any(is_in),
        }
    }
}
