//! The broad phase: which bodies may touch during a tick.
//!
//! The trees only find pairs, which are then sorted, so no result depends on their history.

use alloc::vec::Vec;

use tautline_base::math::Fine;
use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Aabb, Bvh};

use crate::model::twist::Twist;
use crate::state::State;
use crate::state::body_tree::BodyTree;
use crate::tolerances::CONTACT_MARGIN;
use crate::{Body, BodyId, Fx, Pose, Shape, Vec3, fx};

/// How far an item's bounds may move before its tree is built again, in metres. It decides nothing.
const ROOM: Fx = fx!(0.02);

/// Items by their bounds. The tree is built again only when they change, or one leaves its room.
pub(crate) struct Tree<T> {
    pub items: Vec<(T, Aabb)>,
    built_from: Vec<(T, Aabb)>,
    bvh: Bvh,
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self { items: Vec::new(), built_from: Vec::new(), bvh: Bvh::default() }
    }
}

impl<T: Copy + PartialEq> Tree<T> {
    /// Tells whether it was built again.
    pub fn update(&mut self) -> bool {
        let fits = |(item, was): (&(T, Aabb), &(T, Aabb))| item.0 == was.0 && was.1.holds(&item.1);
        if self.items.len() == self.built_from.len() && self.items.iter().zip(&self.built_from).all(fits) {
            return false;
        }
        self.built_from.clear();
        self.built_from.extend(self.items.iter().map(|&(item, bounds)| (item, bounds.grown(ROOM))));
        self.bvh.rebuild((0..).zip(self.built_from.iter().map(|&(_, bounds)| bounds)));
        true
    }

    pub fn near(&self, bounds: &Aabb, mut visit: impl FnMut(T)) {
        self.bvh.overlapping(bounds, |index| {
            let (item, own) = &self.items[index as usize];
            if own.overlaps(bounds) {
                visit(*item);
            }
        });
    }
}

/// An awake body, and another that overlaps its room. Each that is awake comes with its place in their tree.
struct Candidate {
    pair: [BodyId; 2],
    own: u32,
    other: Other,
}

enum Other {
    Awake(u32),
    Resting(BodyId),
}

/// A body with its pose, and how far it may get in some time if nothing stops it.
pub(crate) struct Moving<'a> {
    pub body: &'a Body,
    pub pose: Pose,
    pub shift: Vec3,
    /// How far its turning may carry its surface.
    pub swing: Fx,
}

impl<'a> Moving<'a> {
    /// As the state has it.
    pub fn of(body: &'a Body, gravity: Vec3, time: Fine) -> Self {
        Self::new(
            body,
            body.pose,
            Twist { linear: body.velocity, angular: body.angular_velocity },
            gravity,
            time,
        )
    }

    pub fn new(body: &'a Body, pose: Pose, mut velocity: Twist, gravity: Vec3, time: Fine) -> Self {
        if body.is_dynamic() && body.rest.is_awake() {
            let push = if body.force == Vec3::ZERO { Vec3::ZERO } else { body.force / body.props.mass };
            velocity.linear += (gravity * body.props.gravity_scale + push) * time;
        }
        let turn = (velocity.angular.rough_length() * time).min(Fx::ONE);
        let is_round = matches!(body.props.shape, Some(Shape::Sphere { .. }));
        Self {
            body,
            pose,
            shift: velocity.linear * time,
            swing: if is_round { Fx::ZERO } else { turn * body.reach },
        }
    }
}

#[derive(Default)]
pub(crate) struct Pairs {
    /// By ascending ids, as is each pair.
    pub list: Vec<[BodyId; 2]>,
    awake: Tree<BodyId>,
    /// It serves queries too, between steps.
    pub bodies: BodyTree,
    /// The version of what rests from which the candidates were found.
    resting_version: u64,
    /// In the same order as the list.
    candidates: Vec<Candidate>,
    jointed: Vec<[BodyId; 2]>,
}

impl Pairs {
    /// The tree of bodies must be up to date.
    pub fn find(&mut self, state: &State, tick: Fine) {
        self.awake.items.clear();
        for (id, body) in state.bodies.unsealed() {
            if body.rest.is_awake() && body.collider().is_some() {
                let Moving { shift, swing, .. } = Moving::of(body, state.header.settings.gravity, tick);
                let swept = body.bounds.union(&body.bounds.moved(shift));
                self.awake.items.push((id, swept.grown(CONTACT_MARGIN + swing)));
            }
        }
        if self.awake.update() || self.resting_version != self.bodies.resting_version() {
            self.resting_version = self.bodies.resting_version();
            self.find_candidates();
        }
        self.jointed.clear();
        self.jointed.extend(state.uncolliding_pairs().map(|[a, b]| [a.min(b), a.max(b)]));
        self.jointed.sort_unstable();
        let mut list = core::mem::take(&mut self.list);
        list.clear();
        for &Candidate { pair, own, ref other } in &self.candidates {
            let other = match *other {
                Other::Awake(place) => &self.awake.items[place as usize].1,
                Other::Resting(id) => &state.bodies[id].bounds,
            };
            if self.awake.items[own as usize].1.overlaps(other) && self.may_touch(pair, state) {
                list.push(pair);
            }
        }
        self.list = list;
    }

    fn find_candidates(&mut self) {
        self.candidates.clear();
        for (own, (id, room)) in (0..).zip(&self.awake.built_from) {
            self.awake.bvh.overlapping(room, |place| {
                let other = self.awake.items[place as usize].0;
                if *id < other {
                    self.candidates.push(Candidate { pair: [*id, other], own, other: Other::Awake(place) });
                }
            });
            self.bodies.resting_in(room, |other| {
                let pair = [other.min(*id), other.max(*id)];
                self.candidates.push(Candidate { pair, own, other: Other::Resting(other) });
            });
        }
        sort_by_unique_key(&mut self.candidates, |candidate| candidate.pair);
    }

    /// Visits the bodies that may be within some bounds during this tick, in no set order.
    pub fn near(&self, bounds: &Aabb, mut visit: impl FnMut(BodyId)) {
        self.awake.near(bounds, &mut visit);
        self.bodies.resting_in(bounds, visit);
    }

    /// The same for those that are awake.
    pub fn awake_near(&self, bounds: &Aabb, visit: impl FnMut(BodyId)) {
        self.awake.near(bounds, visit);
    }

    /// Whether the kinds, categories and joints of two bodies, by ascending id, let them touch.
    pub fn may_touch(&self, pair: [BodyId; 2], state: &State) -> bool {
        let (a, b) = (&state.bodies[pair[0]], &state.bodies[pair[1]]);

        let matters = match (a.props.sensor, b.props.sensor) {
            (false, false) => a.is_dynamic() || b.is_dynamic(),
            (true, true) => false,
            _ => !(a.is_fixed() && b.is_fixed()),
        };
        matters
            && a.props.categories & b.props.mask != 0
            && b.props.categories & a.props.mask != 0
            && self.jointed.binary_search(&pair).is_err()
    }
}

/// Twice as far as something at a speed goes in a tick, and a little more.
pub(crate) fn stride(speed: Fx, gravity: Vec3, tick_rate: u32) -> Fx {
    (speed + gravity.rough_length().over(tick_rate) + Fx::ONE).times(2).over(tick_rate)
}
