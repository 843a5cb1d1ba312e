//! The held particles of ropes whose holders have been moved, each with where it is to be.

use alloc::vec::Vec;

use tautline_base::limits::MAX_COORDINATE;
use tautline_base::sort::sort_by_unique_key;

use super::leaders::Leaders;
use crate::model::attachment::Pin;
use crate::state::State;
use crate::tolerances::{TELEPORT_STRETCH, TOUCH_DISTANCE};
use crate::{AttachmentKind, BodyId, Fx, RopeId, Seat, Target, Vec3, Wide};

/// An end of a stretch of rope.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub rope: RopeId,
    pub particle: u32,
    /// Where it is, and where it is to be.
    pub origin: Vec3,
    pub goal: Vec3,
    pub holder: Option<BodyId>,
    pub is_held: bool,
    /// Whether it pulls on its holder.
    pub pulls: bool,
    /// Whether its goal is further away than the rope's radius, an eighth of that on a character, or at all on a leader.
    pub is_moved: bool,
}

impl Stop {
    pub fn free(rope: RopeId, particle: u32, state: &State) -> Self {
        let origin = state.ropes[rope].positions[particle as usize];
        Self {
            rope,
            particle,
            origin,
            goal: origin,
            holder: None,
            is_held: false,
            pulls: false,
            is_moved: false,
        }
    }

    pub fn travel(&self) -> Fx {
        self.origin.distance(self.goal)
    }

    /// Whether it is further from its goal than a step leaves it.
    fn is_displaced(&self) -> bool {
        (self.goal - self.origin).max_norm() > TOUCH_DISTANCE
    }

    #[inline]
    fn held_at(self, goal: Vec3, state: &State) -> Self {
        let least = state.ropes[self.rope].props.radius.min(TELEPORT_STRETCH.half());
        // A slope lifts a character a little in every tick.
        let walks = self.holder.is_some_and(|body| state.bodies[body].gait.is_some());
        let least = if walks { least.over(8) } else { least };
        Self {
            goal: goal.each_at_most(MAX_COORDINATE),
            is_held: true,
            is_moved: (goal - self.origin).max_norm() > least,
            ..self
        }
    }
}

/// How something holds a particle.
#[derive(Clone, Copy, PartialEq)]
enum Hold {
    Static,
    Rigid,
    /// It keeps the particle where it is.
    Yielding,
}

#[derive(Default)]
pub(super) struct Stops {
    /// Each with its place in the update order, which a count makes unique.
    holds: Vec<(Stop, Hold, (i32, u64, usize))>,
    list: Vec<Stop>,
}

/// Before every attachment, as the solver takes hooks.
const FIRST: (i32, u64) = (i32::MIN, 0);

/// Visits each pin and each attached hook on an awake rope, with its target.
#[inline]
fn each_pin(state: &State, mut visit: impl FnMut(RopeId, &Pin, Target, Hold, (i32, u64))) {
    let is_awake = |&id: &RopeId| state.ropes[id].is_awake();
    for (_, held) in state.attachments.iter().filter(|(_, held)| held.props.slide.is_none()) {
        let Some(rope) = held.actor.rope().filter(is_awake).filter(|_| held.acts(state)) else { continue };
        let hold = match held.props.kind {
            AttachmentKind::Static => Hold::Static,
            AttachmentKind::Dynamic if held.props.compliance > Wide::ZERO => Hold::Yielding,
            AttachmentKind::Dynamic => Hold::Rigid,
        };
        held.pins.iter().for_each(|pin| visit(rope, pin, held.target, hold, (held.props.order, held.serial)));
    }
    for grip in state.grips().filter(|grip| grip.is_tie()) {
        let [Some((set, along)), other] = grip.particle_first().map(Seat::along) else { continue };
        let (target, anchor) = match (grip.particle_first()[1], other) {
            (Seat::Body(body, frame), _) => (body.into(), frame.position + grip.play()),
            (_, other) => (other.map_or(Target::World, |other| other.0.into()), grip.play()),
        };
        let pin = Pin { along, anchor, target_along: other.map_or(Fx::ZERO, |other| other.1) };
        set.rope()
            .filter(is_awake)
            .into_iter()
            .for_each(|rope| visit(rope, &pin, target, Hold::Rigid, FIRST));
    }
}

#[inline]
fn stop_of(rope: RopeId, pin: &Pin, target: Target, state: &State) -> Stop {
    let goal = match target {
        Target::World => pin.anchor,
        Target::Body(body) if pin.anchor == Vec3::ZERO => state.bodies[body].pose.position,
        _ => state.target_frame(target, pin.target_along).to_world(pin.anchor),
    };
    let holder = if let Target::Body(body) = target { Some(body) } else { None };
    Stop { holder, ..Stop::free(rope, state.ropes[rope].particle_at(pin.along), state).held_at(goal, state) }
}

/// Visits the bodies that are not where the particles that they hold are. One can come twice.
pub(super) fn each_displaced_holder(state: &State, mut visit: impl FnMut(BodyId)) {
    each_pin(state, |rope, pin, target, hold, _| {
        let stop = stop_of(rope, pin, target, state);
        stop.holder
            .filter(|_| hold != Hold::Yielding && stop.is_displaced())
            .into_iter()
            .for_each(&mut visit);
    });
}

impl Stops {
    /// By rope and particle. There are none unless some holder has moved. A tie between ropes holds one of them only once
    /// the other is among those `laid`, so the first to be laid takes the knot along.
    pub fn list(&mut self, state: &State, laid: &[RopeId], leaders: &Leaders) -> &[Stop] {
        let mut has_moved = !laid.is_empty() || !leaders.is_empty();
        each_pin(state, |rope, pin, target, hold, _| {
            has_moved |= hold != Hold::Yielding && stop_of(rope, pin, target, state).is_moved;
        });
        self.list.clear();
        if has_moved {
            self.list_holds(state, laid);
            let particles = self.holds.chunk_by(|a, b| (a.0.rope, a.0.particle) == (b.0.rope, b.0.particle));
            self.list.extend(particles.map(|holds| {
                // As docs/ropes.md says of several attachments on one particle.
                let prevails = |&(rank, held): &(usize, &(Stop, Hold, _))| {
                    held.1 == Hold::Rigid || held.1 == Hold::Static && rank == 0
                };
                let (last, (any, how, _)) = (holds.iter().rev().enumerate().find(prevails), holds[0]);
                // A spring is towed as it is stretched.
                let yielded = || (any.held_at(any.origin + leaders.shift_of(any.holder), state), how);
                let (stop, how) = last.map_or_else(yielded, |(_, held)| (held.0, held.1));
                Stop {
                    is_held: stop.is_held || holds.iter().any(|held| held.0.is_held),
                    pulls: how != Hold::Static,
                    is_moved: stop.is_moved || leaders.has(stop.holder) && stop.is_displaced(),
                    ..stop
                }
            }));
            self.list.retain(|stop| stop.is_held);
        }
        &self.list
    }

    fn list_holds(&mut self, state: &State, laid: &[RopeId]) {
        let is_laid = |id: RopeId| laid.binary_search(&id).is_ok();
        self.holds.clear();
        let mut add = |stop: Stop, hold: Hold, (order, serial)| {
            self.holds.push((stop, hold, (order, serial, self.holds.len())))
        };
        each_pin(state, |rope, pin, target, hold, order| {
            let mut stop = stop_of(rope, pin, target, state);
            if let (Target::Rope(other), Hold::Rigid) = (target, hold) {
                let theirs = Stop::free(other, state.ropes[other].particle_at(pin.target_along), state);
                if is_laid(other) {
                    add(theirs.held_at(theirs.origin, state), Hold::Yielding, FIRST);
                } else if is_laid(rope) {
                    add(theirs.held_at(stop.origin - pin.anchor, state), Hold::Rigid, FIRST);
                    stop = stop.held_at(stop.origin, state);
                } else if !stop.is_moved {
                    stop = Stop::free(rope, stop.particle, state);
                }
            }
            add(stop, hold, order);
        });
        // A tie that slips holds its target where it is, and goes with the rope that it slips on.
        for (_, tie) in
            state.attachments.iter().filter(|(_, held)| held.props.slide.is_some() && held.acts(state))
        {
            let (Some(onto), Target::Rope(rope), pin) = (tie.actor.rope(), tie.target, tie.pins[0]) else {
                continue;
            };
            let stop = Stop::free(rope, state.ropes[rope].particle_at(pin.target_along), state);
            if is_laid(onto) {
                add(
                    stop.held_at(state.ropes[onto].vertex_at(pin.along).position - pin.anchor, state),
                    Hold::Rigid,
                    FIRST,
                );
            } else if onto != rope {
                add(stop.held_at(stop.origin, state), Hold::Yielding, FIRST);
            }
        }
        sort_by_unique_key(&mut self.holds, |&(stop, _, order)| (stop.rope, stop.particle, order));
    }
}
