//! Takes groups from pairing, through attaching, to letting go or breaking.

use tautline_base::limits::MAX_SIZE;

use super::{Grip, PairId};
use crate::model::particles::Particles;
use crate::model::rigging::{HookPair, HookState, Matcher, Partner, Seat, Stage};
use crate::state::State;
use crate::tolerances::{SEATING_RATE, SEATING_SPEED};
use crate::{Event, EventKind, Fx, HookGroupId, LoopGroupId, ParticleSet, Vec3};

impl State {
    /// Pairs a free hook group with a free loop group that it can hook.
    pub fn start_hooking(&mut self, id: HookGroupId, target: LoopGroupId, matcher: &mut Matcher) {
        let (group, loops) = (&self.hook_groups[id], &self.loop_groups[target].points);
        let hook_of = |index: usize| group.points[index].seat.filter(|_| !group.pairs[index].is_broken());
        let distance = |index: usize, other: usize| {
            let [from, to] = [hook_of(index)?, loops[other].seat?].map(|seat| seat.position(self));
            group.points[index].may_pair_with(&loops[other], self).then(|| from.distance(to))
        };
        let chosen = matcher.pair([group.points.len(), loops.len()], group.props.prevent_crossing, distance);
        for pair in self.pair_ids(id) {
            let group = &self.hook_groups[id];
            let (hook, default) = (&group.points[pair.index], group.default_point.as_ref());
            let spare = default.filter(|default| hook.may_pair_with(default, self)).map(|_| Partner::Default);
            if !group.pairs[pair.index].is_broken() {
                self.pair_mut(pair).aim_at(chosen[pair.index].map(|to| Partner::Loop(to.into())).or(spare));
            }
        }
        self.set_near(id, &[target], Some(target));
        self.hook_groups[id].cache.clear();
        self.loop_groups[target].partner = Some(id);
        self.enter(id, target, HookState::Hooking);
        self.pair_ids(id).for_each(|pair| self.wake_pair(pair));
    }

    /// Gives a free hook group the loop groups in its range, by ascending id, and the nearest of them.
    pub fn set_near(&mut self, id: HookGroupId, near: &[LoopGroupId], target: Option<LoopGroupId>) {
        if self.hook_groups[id].near == near && self.hook_groups[id].target == target {
            return;
        }
        let mut before = core::mem::take(&mut self.hook_groups[id].near);
        for &left in before.iter().filter(|loops| near.binary_search(loops).is_err()) {
            self.announce(EventKind::HookOutOfRange(id, left), id, Some(left));
        }
        for &entered in near.iter().filter(|loops| before.binary_search(loops).is_err()) {
            self.announce(EventKind::HookInRange(id, entered), id, Some(entered));
        }
        before.clear();
        before.extend_from_slice(near);
        let group = &mut self.hook_groups[id];
        (group.near, group.target) = (before, target);
        group.state = if near.is_empty() { HookState::OutOfRange } else { HookState::InRange };
    }

    /// Readies the pairs for a step: drops the readings of old breaks, attaches what is near
    /// enough, and takes up some of each tie's play.
    pub fn ready_pairs(&mut self, id: HookGroupId) {
        for pair_id in self.pair_ids(id) {
            let pair = &self.hook_groups[id].pairs[pair_id.index];
            let mut next = *pair;
            next.rupture.take_if(|(tick, _)| *tick <= self.header.tick);
            if !self.grip(pair_id).is_some_and(|grip| grip.acts(self)) {
                next.force = Vec3::ZERO;
            }
            if pair.play != Vec3::ZERO {
                let speed = SEATING_SPEED + pair.play.length() * SEATING_RATE;
                next.play -= pair.play.at_most(speed.over(self.header.settings.tick_rate));
                self.wake_pair(pair_id);
            }
            self.update_pair(pair_id, next);
            self.measure_pair(pair_id);
        }
    }

    /// Acts on what a step has done to a group's pairs.
    pub fn review_pairs(&mut self, id: HookGroupId) {
        let group = &self.hook_groups[id];
        let Some(target) = group.partner() else { return };
        let breakage = group.props.breakage.filter(|_| group.has_held);
        for pair_id in self.pair_ids(id) {
            let pair = self.hook_groups[id].pairs[pair_id.index];
            if let Some(breakage) =
                breakage.filter(|limit| pair.is_attached() && pair.force() > limit.max_tension)
            {
                self.pair_mut(pair_id).overloads = pair.overloads.saturating_add(1);
                if pair.overloads >= breakage.after_count - 1 {
                    self.break_pair(pair_id);
                }
            }
            self.measure_pair(pair_id);
        }
        let group = &self.hook_groups[id];
        let mut stages = group.pairs.iter().filter(|pair| pair.is_active()).map(|pair| pair.stage).peekable();
        if group.state == HookState::Hooking
            && stages.peek().is_some()
            && stages.all(|stage| stage == Stage::Attached)
        {
            self.enter(id, target, HookState::Hooked);
        }
        self.review_hold(id);
    }

    /// The force on a hook, less so much of it as only bears the hook's own weight. A particle's is that of its rope or actor.
    fn load_on(&self, hook: Option<Seat>, force: Vec3) -> Fx {
        let mass = match hook {
            Some(Seat::Body(id, _)) if self.bodies[id].is_dynamic() => {
                self.bodies[id].props.mass * self.bodies[id].props.gravity_scale
            }
            _ => hook.and_then(Seat::along).map_or(Fx::ZERO, |(set, _)| self.particles(set).matter().mass),
        };
        let support = self.header.settings.gravity * -mass;
        let up = support.normalized().unwrap_or_default();
        (force - up * up.dot(force).clamp(Fx::ZERO, up.dot(support).max(Fx::ZERO))).length()
    }

    /// Lets go if a group must, or if it is asked to and may.
    pub(super) fn review_hold(&mut self, id: HookGroupId) {
        let group = &self.hook_groups[id];
        let Some(target) = group.partner() else { return };
        let props = &group.props;
        let has_loop = group.pairs.iter().any(|pair| matches!(pair.partner(), Some(Partner::Loop(_))));
        let is_cancelled = !props.hook && !group.has_held;
        if is_cancelled || !has_loop || !props.enabled || !self.loop_groups[target].props.enabled {
            return self.unhook(id);
        }
        let is_light = || {
            let mut pairs = group.pairs.iter().zip(&group.points);
            pairs.all(|(pair, hook)| {
                !pair.is_active() || self.load_on(hook.seat, pair.force) <= props.detach_force
            })
        };
        let is_detachable = group.state == HookState::Hooked && (props.always_allow_unhooking || is_light());
        let lets_go = is_detachable && !props.hook;
        if is_detachable != group.is_detachable {
            self.hook_groups[id].is_detachable = is_detachable;
            let kind = if is_detachable { EventKind::HookDetachable } else { EventKind::HookLoaded };
            self.announce(kind(id, target), id, Some(target));
        }
        if lets_go {
            self.unhook(id);
        }
    }

    /// Follows a change of the `hook` input. On, broken hooks try again. Off, those that are still
    /// trying give up, while the rest of their group keeps its load.
    pub(super) fn switch_pairs(&mut self, id: HookGroupId) {
        let (is_on, has_held) = (self.hook_groups[id].props.hook, self.hook_groups[id].has_held);
        for pair_id in self.pair_ids(id) {
            let pair = self.hook_groups[id].pairs[pair_id.index];
            if is_on && pair.is_broken() {
                self.pair_mut(pair_id).aim_at(pair.partner);
                self.wake_pair(pair_id);
            } else if !is_on && has_held && pair.stage == Stage::Drawn {
                self.wake_pair(pair_id);
                *self.pair_mut(pair_id) = HookPair { stage: Stage::Broken, distance: Fx::ZERO, ..pair };
            }
        }
        let group = &self.hook_groups[id];
        let is_drawing = group.pairs.iter().any(|pair| pair.stage == Stage::Drawn);
        let due = if is_drawing { HookState::Hooking } else { HookState::Hooked };
        if let Some(target) = group.partner().filter(|_| has_held && group.state != due) {
            self.enter(id, target, due);
        }
    }

    /// Makes a pair that is being drawn together hold.
    pub fn attach_pair(&mut self, id: PairId) {
        self.pair_mut(id).stage = Stage::Attached;
        let play = self.grip(id).filter(|grip| grip.is_tie()).map(|grip| grip.gap(self));
        self.pair_mut(id).play = play.unwrap_or_default().each_at_most(MAX_SIZE);
        let target = self.hook_groups[id.group].target();
        self.announce(EventKind::HookAttached(id.group, id.index as u32), id.group, target);
        self.wake_pair(id);
    }

    /// Breaks a pair if it is active, and throws its hook back.
    pub(super) fn break_pair(&mut self, id: PairId) {
        let Some(grip) = self.grip(id) else { return };
        let (hook, pair, snapback) = (grip.seats[0], *grip.pair(), grip.props().snapback);
        let position = hook.position(self);
        self.wake_pair(id);
        let rupture = Some((self.header.tick + 1, position));
        *self.pair_mut(id) =
            HookPair { stage: Stage::Broken, distance: Fx::ZERO, play: Vec3::ZERO, rupture, ..pair };
        let target = self.hook_groups[id.group].target();
        self.announce(EventKind::HookBroke(id.group, id.index as u32), id.group, target);
        let Some((snapback, line)) = snapback.zip(pair.force.normalized()) else { return };
        let recoil = -line * (pair.force() * snapback.scale).min(snapback.max_impulse);
        // Only what cannot be pushed refuses.
        _ = match hook {
            Seat::Body(body, _) => {
                self.change_body(body, |body| body.add_impulse(recoil, Some(position), Vec3::ZERO)).ok()
            }
            Seat::Rope(rope, place) => self.ropes[rope].add_impulse(place, recoil).ok(),
            Seat::Actor(actor, place) => self.actors[actor].add_impulse(place, recoil).ok(),
        };
    }

    /// Breaks the pairs that are attached at a particle, and tells whether there were any.
    pub fn break_pairs_at(&mut self, particle: (ParticleSet, u32)) -> bool {
        self.expect_points_on();
        let held = |state: &Self| {
            let is_there = |grip: &Grip| grip.seats.iter().any(|seat| seat.particle(state) == Some(particle));
            let grips = state.grips_on(particle.0.into());
            grips.filter(|grip| grip.is_tie() && is_there(grip)).map(|grip| grip.id).min()
        };
        let has_any = held(self).is_some();
        while let Some(id) = held(self) {
            self.break_pair(id);
        }
        has_any
    }

    /// Parts a group from its partner, if it has one. They stay in range until they are next surveyed.
    pub(super) fn unhook(&mut self, id: HookGroupId) {
        let Some(target) = self.hook_groups[id].partner() else { return };
        self.pair_ids(id).for_each(|pair| self.part_pair(pair));
        self.enter(id, target, HookState::InRange);
        let group = &mut self.hook_groups[id];
        (group.has_held, group.is_detachable) = (false, false);
        self.loop_groups[target].partner = None;
    }

    pub(super) fn part_pair(&mut self, id: PairId) {
        self.wake_pair(id);
        self.pair_mut(id).part();
    }

    pub(super) fn wake_pair(&mut self, id: PairId) {
        let seats = self.grip(id).map(|grip| grip.seats);
        seats.into_iter().flatten().for_each(|seat| self.disturb(seat.member()));
    }

    fn measure_pair(&mut self, id: PairId) {
        let Some(grip) = self.grip(id) else { return };
        let distance = grip.seats[0].position(self).distance(grip.seats[1].position(self));
        let attaches = !grip.pair().is_attached() && distance <= grip.props().attach_distance;
        self.update_pair(id, HookPair { distance, ..*grip.pair() });
        if attaches {
            self.attach_pair(id);
        }
    }

    /// Writes only a change, so that a group at rest stays sealed.
    fn update_pair(&mut self, id: PairId, next: HookPair) {
        if self.hook_groups[id.group].pairs[id.index] != next {
            *self.pair_mut(id) = next;
        }
    }

    /// Moves two partners to a state together.
    fn enter(&mut self, id: HookGroupId, target: LoopGroupId, state: HookState) {
        self.loop_groups[target].state = state;
        let group = &mut self.hook_groups[id];
        (group.state, group.has_held) = (state, group.has_held || state == HookState::Hooked);
        let kind = match state {
            HookState::Hooking => EventKind::Hooking,
            HookState::Hooked => EventKind::Hooked,
            HookState::InRange | HookState::OutOfRange => EventKind::Unhooked,
        };
        self.announce(kind(id, target), id, Some(target));
    }

    fn announce(&mut self, kind: EventKind, id: HookGroupId, target: Option<LoopGroupId>) {
        let props = &self.hook_groups[id].props;
        let other = target.map(|target| &self.loop_groups[target].props);
        let other = other.map(|other| (other.name.clone(), other.tag));
        let (tick, name) = (self.header.tick + 1, props.name.clone());
        self.header.events.push(Event { tick, kind, name, tag: props.tag, other, touch: None });
    }
}
