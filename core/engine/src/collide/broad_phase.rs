//! The broad phase: which bodies may touch during a tick.
//!
//! The trees only find pairs, which are then sorted, so no result depends on their history.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_base::math::Fine;
use tautline_base::math::unsaturated::LeanVector;
use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Aabb, Bvh};

use crate::model::twist::Twist;
use crate::state::State;
use crate::state::body_tree::BodyTree;
use crate::store::by_slot::BySlot;
use crate::tolerances::CONTACT_MARGIN;
use crate::{Body, BodyId, Fx, Pose, Vec3, fx};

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
#[derive(Clone, Copy)]
pub(crate) struct Moving<'a> {
    pub body: &'a Body,
    pub pose: Pose,
    pub shift: Vec3,
    /// How far its turning may carry its surface.
    pub swing: Fx,
}

impl<'a> Moving<'a> {
    /// As the state has it.
    #[inline]
    pub fn of(body: &'a Body, gravity: Vec3, time: Fine) -> Self {
        if !body.rest.is_awake() {
            return Self { body, pose: body.pose, shift: Vec3::ZERO, swing: Fx::ZERO };
        }
        Self::new(
            body,
            body.pose,
            Twist { linear: body.velocity, angular: body.angular_velocity },
            gravity,
            time,
        )
    }

    #[inline]
    pub fn new(body: &'a Body, pose: Pose, mut velocity: Twist, gravity: Vec3, time: Fine) -> Self {
        if body.is_dynamic() && body.rest.is_awake() {
            let push = if body.force == Vec3::ZERO { Vec3::ZERO } else { body.force / body.props.mass };
            velocity.linear += (gravity.lean_mul(body.props.gravity_scale) + push).lean_times(time);
        }
        let swing = if velocity.angular == Vec3::ZERO {
            Fx::ZERO
        } else {
            body.swing(pose.rotation, velocity.angular.lean_times(time))
        };
        Self { body, pose, shift: velocity.linear.lean_times(time), swing }
    }

    #[inline]
    pub fn center(&self) -> Vec3 {
        let offset = self.body.spread.center;
        if offset == Vec3::ZERO { self.pose.position } else { self.pose.to_world(offset) }
    }

    /// Where it may touch something on its way, from its bounds at the start.
    #[inline]
    pub fn swept(&self, bounds: &Aabb) -> Aabb {
        bounds.union(&bounds.moved(self.shift)).grown(CONTACT_MARGIN + self.swing)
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
    /// As the keys of their pairs.
    jointed: Vec<u64>,
    /// For each item of `awake`, its shift and its swing in this tick, and for each slot of the bodies its item.
    motions: Vec<(Vec3, Fx)>,
    places: BySlot<{ u32::MAX }>,
}

impl Pairs {
    /// The tree of bodies must be up to date.
    pub fn find(&mut self, state: &State, tick: Fine) {
        self.awake.items.clear();
        self.motions.clear();
        self.places.reset(state.bodies.slot_count() as usize);
        for (id, body) in state.bodies.unsealed() {
            if body.rest.is_awake() && body.collider().is_some() {
                let moving = Moving::of(body, state.header.settings.gravity, tick);
                self.places.set(id.key().slot as usize, self.motions.len() as u32);
                self.motions.push((moving.shift, moving.swing));
                self.awake.items.push((id, moving.swept(&body.bounds)));
            }
        }
        if self.awake.update() || self.resting_version != self.bodies.resting_version() {
            self.resting_version = self.bodies.resting_version();
            self.find_candidates();
        }
        self.jointed.clear();
        self.jointed.extend(state.uncolliding_pairs().map(|[a, b]| key_of([a.min(b), a.max(b)])));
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

    /// A body with the motion for which the pairs were found.
    #[inline(always)]
    pub fn moving<'a>(&self, id: BodyId, state: &'a State) -> Moving<'a> {
        let (body, place) = (&state.bodies[id], self.places.get(id.key().slot as usize));
        let (shift, swing) = self.motions.get(place as usize).copied().unwrap_or_default();
        Moving { body, pose: body.pose, shift, swing }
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
        sort_by_unique_key(&mut self.candidates, |candidate| key_of(candidate.pair));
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
            && (self.jointed.is_empty() || self.jointed.binary_search(&key_of(pair)).is_err())
    }
}

/// One word that orders pairs of live bodies as their ids do, and compares more quickly.
#[inline(always)]
fn key_of([a, b]: [BodyId; 2]) -> u64 {
    u64::from(a.key().slot) << u32::BITS | u64::from(b.key().slot)
}

/// Twice as far as something at a speed goes in a tick, and a little more.
pub(crate) fn stride(speed: Fx, gravity: Vec3, tick_rate: u32) -> Fx {
    (speed + gravity.rough_length().over(tick_rate) + Fx::ONE).times(2).over(tick_rate)
}
