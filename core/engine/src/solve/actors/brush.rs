//! The narrow phase of an actor against a rope, another actor or itself.
//!
//! Each is a **skin** of triangles or segments. A corner of one meets the nearest few facets of the other, and an edge
//! meets the edges that it crosses (Bridson, Fedkiw and Anderson, 2002). Each corner and edge belongs to one facet, so no pair
//! is found twice (Curtis, Tamstorf and Manocha, 2008).

use alloc::vec::Vec;
use core::ops::ControlFlow;

use tautline_base::math::unsaturated::LeanVector;
use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Aabb, Line, LineTree, Stretch, nearest_between, nearest_in_triangle};

use super::Actors;
use super::graze::{NEARER, SAG};
use super::touch::{Site, Touch};
use crate::collide::nearness::Nearness;
use crate::model::actor::{Actor, Anatomy, Facet, Graze};
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::node::NodeIndex;
use crate::solve::wire::Wires;
use crate::state::State;
use crate::tolerances::{GRAZE_MARGIN, MOST_TOUCHES};
use crate::{Fx, ParticleSet, Vec3, Wide, fx};

/// Marks a feature of the other skin.
const THEIRS: u32 = 1 << 31;
/// Two places on one actor touch only once they are nearer than this share of their distance at rest.
const FOLDED: Fx = fx!(0.75);

#[derive(Clone, Copy)]
struct Skin<'a> {
    positions: &'a [Vec3],
    velocities: &'a [Vec3],
    facets: &'a [Facet],
    /// The facets in an order in which each half of a run lies together. A line needs none.
    order: &'a [u32],
    radius: Fx,
}

impl<'a> Skin<'a> {
    fn of(actor: &'a Actor) -> Self {
        let (form, radius) = (&*actor.form, actor.props.radius);
        Self {
            positions: &actor.positions,
            velocities: &actor.velocities,
            facets: &form.facets,
            order: &form.order,
            radius,
        }
    }

    fn facet(&self, rank: u32) -> (u32, &'a Facet) {
        let index = self.order.get(rank as usize).copied().unwrap_or(rank);
        (index, &self.facets[index as usize])
    }

    #[inline(always)]
    fn corners(&self, facet: &Facet) -> [Vec3; 3] {
        let [a, b, c] = facet.corners;
        [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]
    }

    /// Adds the bounds of where its facets may get in a substep, as seen from something at a velocity.
    fn add_to(
        &self,
        (tree, swept): (&mut LineTree, &mut Vec<Aabb>),
        (frame, stray): (Vec3, Fx),
        headings: impl Fn(usize) -> u8,
        clock: &Clock,
    ) -> Line {
        let ways = self.positions.iter().zip(self.velocities);
        swept.clear();
        swept.extend(ways.map(|(&at, &own)| {
            Aabb::of_points([at, at + (own - frame) * clock.h]).grown(self.radius + stray)
        }));
        tree.add(0..self.facets.len() as u32, |rank| {
            let (facet, &Facet { corners: [a, b, c], .. }) = self.facet(rank);
            Stretch {
                bounds: swept[a as usize].union(&swept[b as usize]).union(&swept[c as usize]),
                headings: headings(facet as usize),
            }
        })
    }
}

/// A point of a skin, as a mean of its particles.
type Spot = [(u32, Fx); 3];

pub(super) fn mean(spot: Spot, values: &[Vec3]) -> Vec3 {
    let origin = values[spot[0].0 as usize];
    origin
        + Vec3::blend(
            values[spot[1].0 as usize] - origin,
            spot[1].1,
            values[spot[2].0 as usize] - origin,
            spot[2].1,
        )
}

fn on_edge(facet: &Facet, from: usize, share: Fx) -> Spot {
    let [from, to] = [from, (from + 1) % 3].map(|corner| facet.corners[corner]);
    [(from, Fx::ONE - share), (to, share), (from, Fx::ZERO)]
}

#[derive(Clone, Copy)]
struct Candidate {
    feature: u32,
    /// Its place among those that were found.
    rank: u32,
    spots: [Spot; 2],
    /// Towards the first spot.
    normal: Vec3,
    distance: Fx,
    thickness: Fx,
}

/// Two skins, which may be one.
struct Meeting<'a> {
    skins: [Skin<'a>; 2],
    /// Where the particles of a skin that meets itself were at rest.
    rest: Option<&'a [Vec3]>,
    /// How much nearer than their own velocities bring them two points may get in a substep.
    stray: Fx,
    clock: &'a Clock,
}

impl Meeting<'_> {
    fn offer(&self, feature: u32, spots: [Spot; 2], found: &mut Vec<Candidate>) {
        let [first, second] = self.skins;
        let offset = mean(spots[0], first.positions) - mean(spots[1], second.positions);
        let passing = (mean(spots[0], first.velocities) - mean(spots[1], second.velocities)) * self.clock.h;
        let mut thickness = first.radius + second.radius;
        if offset.max_norm() > thickness + self.stray + passing.rough_length() {
            return;
        }
        let Some(normal) = offset.normalized().filter(|_| offset.max_norm() > NEARER) else { return };
        let distance = offset.dot(normal);
        if let Some(rest) = self.rest {
            let apart = mean(spots[0], rest).distance(mean(spots[1], rest));
            if distance > (apart + apart * FOLDED).half() {
                return;
            }
            thickness = thickness.min(apart * FOLDED);
        }
        // Something else may stop either of them, or turn it aside.
        if distance - thickness
            < self.stray + passing.rough_length().half() - passing.dot(normal).min(Fx::ZERO)
        {
            found.push(Candidate { feature, rank: found.len() as u32, spots, normal, distance, thickness });
        }
    }

    /// Whether two facets are too far apart to meet in this substep, as seen along the line between their middles.
    fn are_apart(&self, facets: [&Facet; 2], at: [[Vec3; 3]; 2]) -> bool {
        let Some(way) = (0..3).map(|corner| at[0][corner] - at[1][corner]).sum::<Vec3>().normalized() else {
            return false;
        };
        let height = |point: &Vec3| way.lean_dot(*point - at[0][0]);
        let gap = at[0].iter().map(height).fold(Fx::MAX, Fx::min)
            - at[1].iter().map(height).fold(-Fx::MAX, Fx::max);
        let speeds = |side: usize| {
            Aabb::of_points(facets[side].corners.map(|corner| self.skins[side].velocities[corner as usize]))
        };
        let (first, second) = (speeds(0), speeds(1));
        let passing =
            (first.max - second.min).zip(second.max - first.min, Fx::max).rough_length() * self.clock.h;
        gap > self.skins[0].radius + self.skins[1].radius + self.stray + passing + passing.half()
    }

    fn probe(&self, ranks: [u32; 2], found: &mut Vec<Candidate>) {
        let facets @ [(index, a), (_, b)] = [0, 1].map(|side| self.skins[side].facet(ranks[side]));
        let at = [0, 1].map(|side| self.skins[side].corners(facets[side].1));
        if let Some(rest) = self.rest {
            let apart = |values: &[Vec3]| {
                (0..3).map(|at| values[a.corners[at] as usize] - values[b.corners[at] as usize]).sum::<Vec3>()
            };
            if a.corners.iter().any(|corner| b.corners.contains(corner))
                || apart(self.skins[0].positions).length_squared() > apart(rest).length_squared() * FOLDED
            {
                return;
            }
        }
        if self.are_apart([a, b], at) {
            return;
        }
        for (side, mark) in [(0, 0), (1, if self.rest.is_some() { 0 } else { THEIRS })] {
            let ((index, own), (_, other)) = (facets[side], facets[1 - side]);
            for corner in (0..3).filter(|&corner| own.owns_corner[corner]) {
                let weights = nearest_in_triangle(at[1 - side], at[side][corner]);
                let mut spots =
                    [on_edge(own, corner, Fx::ZERO), [0, 1, 2].map(|at| (other.corners[at], weights[at]))];
                // On one skin the corner comes first, whichever facet it is of.
                spots.rotate_left(usize::from(mark != 0));
                self.offer(mark | (index * 8 + corner as u32), spots, found);
            }
        }
        let edges = |facet: &Facet| {
            let owned = facet.owns_edge;
            (0..3).filter(move |&from| owned[from])
        };
        for (own, other) in edges(a).flat_map(|own| edges(b).map(move |other| (own, other))) {
            let lines = [(0, own), (1, other)].map(|(side, from)| [at[side][from], at[side][(from + 1) % 3]]);
            let shares = nearest_between(lines);
            if shares.iter().all(|&share| share > Fx::ZERO && share < Fx::ONE) {
                self.offer(
                    index * 8 + 3 + own as u32,
                    [on_edge(a, own, shares[0]), on_edge(b, other, shares[1])],
                    found,
                );
            }
        }
    }
}

/// The ways along the axes in which a rod's segment goes on, or a cloth's triangle faces. A part of either in which all share
/// one cannot meet itself (Volino and Magnenat-Thalmann, 1994).
#[inline]
fn headings(actor: &Actor, normals: &[Vec3], facet: usize) -> u8 {
    let way = match &actor.form.anatomy {
        Anatomy::Cloth(weave) if weave.is_one_piece => normals[facet],
        Anatomy::Rod(_) => {
            let [from, to, _] = actor.form.facets[facet].corners;
            actor.positions[to as usize] - actor.positions[from as usize]
        }
        _ => return 0,
    };
    Stretch::headings(way, way.max_norm().over(8).max(Fx::EPSILON))
}

fn may_meet_itself(actor: &Actor, normals: &[Vec3]) -> bool {
    let share =
        |shared: u8, facet| Some(shared & headings(actor, normals, facet)).filter(|&shared| shared != 0);
    (0..actor.form.facets.len()).try_fold(u8::MAX, share).is_none()
}

/// Keeps the nearest few of each feature, but none of a corner's that lies under a nearer one's plane.
fn keep_nearest(found: &mut Vec<Candidate>) {
    sort_by_unique_key(found, |own| (own.feature, own.distance, own.rank));
    let (mut kept, mut first) = (0, 0);
    for at in 0..found.len() {
        let own = found[at];
        first = if found[first].feature == own.feature && first < kept { first } else { kept };
        let hides =
            |other: &Candidate| other.normal.dot(own.normal) * own.distance >= other.distance - NEARER;
        if kept - first < MOST_TOUCHES && (own.feature % 8 >= 3 || !found[first..kept].iter().any(hides)) {
            (found[kept], kept) = (own, kept + 1);
        }
    }
    found.truncate(kept);
}

#[derive(Default)]
pub(super) struct Brusher {
    tree: LineTree,
    /// Where each particle of the skin at hand may get.
    swept: Vec<Aabb>,
    found: Vec<Candidate>,
    /// The wire at hand as a skin, and the place of each of its points along its rope.
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
    facets: Vec<Facet>,
    places: Vec<Fx>,
}

impl Brusher {
    fn take_wire(&mut self, wires: &Wires, wire: u32) {
        self.positions.clear();
        self.velocities.clear();
        self.places.clear();
        for vertex in wires.vertices(wire) {
            self.positions.push(vertex.position);
            self.velocities.push(vertex.start);
            self.places.push(vertex.along);
        }
        self.facets.clear();
        self.facets.extend((1..self.places.len() as u32).map(|end| Facet {
            corners: [end - 1, end, end],
            owns_corner: [end == 1, true, false],
            owns_edge: [true, false, false],
        }));
    }
}

impl Actors {
    /// A place on an actor, whose surface is at a point there.
    pub(super) fn site(&self, at: usize, actor: &Actor, spot: Spot, point: Vec3) -> Site {
        let player = &self.list[at];
        if player.is_rod {
            let [near, far] = if spot[0].1 >= fx!(0.5) { [spot[0], spot[1]] } else { [spot[1], spot[0]] };
            return Site::Node {
                node: player.hub.plus(near.0 as usize),
                lever: point - mean(spot, &actor.positions),
                beside: Some((player.hub.plus(far.0 as usize), Fx::ONE - near.1)),
            };
        }
        let parts = spot.map(|(particle, weight)| (player.points.start as u32 + particle, weight));
        Site::Mesh { parts }
    }

    pub(super) fn find_brushes(
        &mut self,
        at: usize,
        state: &State,
        nearness: &Nearness,
        (bodies, wires): (&Bodies, &Wires),
        clock: &Clock,
    ) {
        let id = self.list[at].id;
        let (actor, mut brusher) = (&state.actors[id], core::mem::take(&mut self.brusher));
        let normals = &self.normals[self.list[at].normals.clone()];
        for set in nearness.sets_near(id).filter(|&set| set != id || may_meet_itself(actor, normals)) {
            let mut knock = super::graze::knock(id, state, nearness, bodies);
            let (other, holder): (u32, NodeIndex) = match set {
                ParticleSet::Rope(rope) => {
                    let Some(wire) = wires.wire_for(rope) else { continue };
                    brusher.take_wire(wires, wire.0);
                    wire
                }
                ParticleSet::Actor(other) => {
                    let Ok(index) = self.list.binary_search_by_key(&other, |player| player.id) else {
                        continue;
                    };
                    knock = knock.max(super::graze::knock(other, state, nearness, bodies));
                    (index as u32, self.list[index].hub)
                }
            };
            let (Brusher { tree, swept, found, positions, velocities, facets, places }, matter) =
                (&mut brusher, state.particles(set).matter());
            let theirs = match set {
                ParticleSet::Rope(_) => {
                    Skin { positions, velocities, facets, order: &[], radius: matter.radius }
                }
                ParticleSet::Actor(other) => Skin::of(&state.actors[other]),
            };
            let meeting = Meeting {
                skins: [Skin::of(actor), theirs],
                rest: (set == id).then_some(&actor.form.points[..]),
                stray: GRAZE_MARGIN + knock * clock.h,
                clock,
            };
            tree.clear();
            found.clear();
            let frame = (actor.velocities[0], meeting.stray.half());
            let own = meeting.skins[0].add_to(
                (tree, swept),
                frame,
                |facet| if set == id { headings(actor, normals, facet) } else { 0 },
                clock,
            );
            let mut visit = |ranks| {
                meeting.probe(ranks, found);
                ControlFlow::Continue(())
            };
            if set != id {
                let lines = [own, theirs.add_to((tree, swept), frame, |_| 0, clock)];
                _ = tree.pairs(lines, &mut visit);
            } else if actor.is_rod() {
                _ = tree.folds(own, &mut visit);
            } else {
                tree.creases([own; 2], &actor.form.runs, &mut |ranks| _ = visit(ranks));
            }
            keep_nearest(found);
            let friction = (actor.props.friction * matter.friction).sqrt();
            let has_faces = !actor.is_rod() || !theirs.facets[0].is_line();
            for &Candidate { feature, spots, normal, distance, thickness, .. } in found.iter() {
                let point = mean(spots[1], theirs.positions)
                    + normal * (distance * (theirs.radius / (theirs.radius + actor.props.radius)));
                let second = match set {
                    ParticleSet::Actor(id) => self.site(other as usize, &state.actors[id], spots[1], point),
                    ParticleSet::Rope(_) => {
                        let along =
                            spots[1].iter().map(|&(at, weight)| Wide::product(places[at as usize], weight));
                        Site::Wire { wire: other, along: along.sum::<Wide>().to_fx() }
                    }
                };
                // Two contacts with nearly one normal would jam a slide. So an edge acts only once it is deeper than a corner
                // on a face would be, and a corner on a line only once it is deeper than an edge.
                let is_on_line =
                    if feature & THEIRS == 0 { theirs.facets[0].is_line() } else { actor.is_rod() };
                let rank = if feature % 8 >= 3 {
                    u32::from(has_faces)
                } else {
                    u32::from(is_on_line) << u32::from(has_faces)
                };
                let sag = SAG.min(thickness.over(8)).times(rank);
                let gap = distance - thickness + sag;
                // What is found overlapping may be tied so, and is only kept from going deeper.
                let graze =
                    Graze { held: (-gap).max(Fx::ZERO), ..Graze::new(set.into(), feature, point, normal) };
                let sites = [self.site(at, actor, spots[0], point), second];
                self.touches.push(Touch::new(graze, sites, holder, [gap, thickness, friction]));
            }
        }
        self.brusher = brusher;
    }
}
