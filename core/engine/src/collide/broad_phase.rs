//! The broad phase: which bodies may touch during a tick.
//!
//! As in Box2D, each body has a roomy leaf in a tree, and only one that leaves its room looks for new partners. Those are
//! sorted and then tested exactly, so no result depends on the tree's history.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_base::math::Fine;
use tautline_base::math::unsaturated::LeanVector;
use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::Aabb;

use crate::model::twist::Twist;
use crate::state::State;
use crate::state::trees::Trees;
use crate::store::by_slot::BySlot;
use crate::tolerances::CONTACT_MARGIN;
use crate::{Body, BodyId, Fx, Pose, Vec3};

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

/// What an awake body may do in this tick.
#[derive(Clone, Copy)]
struct Motion {
    shift: Vec3,
    swing: Fx,
    swept: Aabb,
}

#[derive(Clone, Default)]
pub(crate) struct Pairs {
    /// By ascending ids, as is each pair.
    pub list: Vec<[BodyId; 2]>,
    /// They serve queries too, between steps.
    pub trees: Trees,
    /// The pairs whose leaves overlap, in the same order as the list.
    candidates: Vec<[BodyId; 2]>,
    /// As the keys of their pairs.
    jointed: Vec<u64>,
    /// For each awake body that collides, and for each slot of the bodies its place among those.
    motions: Vec<Motion>,
    places: BySlot<{ u32::MAX }>,
}

impl Pairs {
    /// The tree of bodies must be up to date.
    pub fn find(&mut self, state: &State, tick: Fine) {
        self.motions.clear();
        self.places.reset(state.bodies.slot_count() as usize);
        for (id, body) in state.bodies.unsealed() {
            if body.rest.is_awake() && body.collider().is_some() {
                let moving @ Moving { shift, swing, .. } =
                    Moving::of(body, state.header.settings.gravity, tick);
                let swept = moving.swept(&body.bounds);
                self.places.set(id.key().slot as usize, self.motions.len() as u32);
                self.motions.push(Motion { shift, swing, swept });
                self.trees.bodies.cover(id, body, &swept);
            }
        }
        if self.trees.bodies.has_any_moved() {
            self.update_candidates();
        }
        self.list_jointed(state);
        let mut list = core::mem::take(&mut self.list);
        let swept =
            |id: BodyId| self.motion(id).map_or_else(|| &state.bodies[id].bounds, |motion| &motion.swept);
        let may_meet =
            |&pair: &[BodyId; 2]| swept(pair[0]).overlaps(swept(pair[1])) && self.may_touch(pair, state);
        list.clear();
        list.extend(self.candidates.iter().copied().filter(may_meet));
        self.list = list;
    }

    /// Readies [`may_touch`](Self::may_touch).
    pub fn list_jointed(&mut self, state: &State) {
        self.jointed.clear();
        self.jointed.extend(state.uncolliding_pairs().map(|[a, b]| key_of([a.min(b), a.max(b)])));
        self.jointed.sort_unstable();
    }

    /// Replaces the pairs of the bodies whose leaves have moved. It uses the list as a buffer.
    fn update_candidates(&mut self) {
        let Self { list: new, candidates, trees: Trees { bodies, .. }, .. } = self;
        candidates.retain(|&[a, b]| !(bodies.has_moved(a) | bodies.has_moved(b)));
        new.clear();
        bodies.take_new_pairs(|pair| new.push(pair));
        sort_by_unique_key(new, |&pair| key_of(pair));
        let mut kept = candidates.len();
        candidates.extend_from_slice(new);
        for (at, &pair) in new.iter().enumerate().rev() {
            while kept > 0 && key_of(candidates[kept - 1]) > key_of(pair) {
                candidates[kept + at] = candidates[kept - 1];
                kept -= 1;
            }
            candidates[kept + at] = pair;
        }
    }

    #[inline(always)]
    fn motion(&self, id: BodyId) -> Option<&Motion> {
        self.motions.get(self.places.get(id.key().slot as usize) as usize)
    }

    /// A body with the motion for which the pairs were found.
    #[inline(always)]
    pub fn moving<'a>(&self, id: BodyId, state: &'a State) -> Moving<'a> {
        let (shift, swing) = self.motion(id).map(|motion| (motion.shift, motion.swing)).unwrap_or_default();
        let body = &state.bodies[id];
        Moving { body, pose: body.pose, shift, swing }
    }

    /// Visits the bodies that may be within some bounds during this tick, in no set order.
    pub fn near(&self, bounds: &Aabb, mut visit: impl FnMut(BodyId)) {
        self.awake_near(bounds, &mut visit);
        self.trees.bodies.resting_in(bounds, visit);
    }

    /// The same for those that are awake.
    pub fn awake_near(&self, bounds: &Aabb, mut visit: impl FnMut(BodyId)) {
        self.trees.bodies.awake_in(bounds, |id| {
            if self.motion(id).is_some_and(|motion| motion.swept.overlaps(bounds)) {
                visit(id);
            }
        });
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
            && a.layers.meet(b.layers)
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
