//! What ropes ask of their islands: a sleep speed, and to start asleep.

use super::{Islands, is_faster};
use crate::model::sleep::{Member, Rest};
use crate::state::State;
use crate::tolerances::SLEEP_TIME;
use crate::{Attachment, Fx, Rope, Target, Vec3, fx};

/// The longest half period that a rope's sleep waits for, in seconds.
const LONGEST_SWING: Fx = fx!(30);

/// How many times longer than usual a rope must stay under its own sleep speed: for half a swing
/// of its whole length, so that it has been through its fastest and does not freeze at its top.
fn patience(rope: &Rope, gravity: Vec3) -> u32 {
    if gravity == Vec3::ZERO {
        return 1;
    }
    let half_period = ((rope.rest_length / gravity.length()).sqrt() * Fx::PI).min(LONGEST_SWING);
    (half_period / SLEEP_TIME).to_int() as u32 + 1
}

fn is_winched(rope: &Rope) -> bool {
    rope.working_winches().iter().flatten().any(|winch| winch.speed != Fx::ZERO)
}

impl Islands {
    /// Applies the awake ropes' own sleep speeds.
    pub(super) fn grant_sleep_speeds(&mut self, state: &State) {
        let (settings, mut has_allowance) = (&state.header.settings, false);
        for (id, rope) in state.ropes.iter().filter(|(_, rope)| rope.is_awake()) {
            let Some(entry) = self.entry_mut(id.into()) else { continue };
            if let Some(speed) = rope.props.sleep_speed {
                entry.still_speed = entry.still_speed.min(speed);
                (entry.allowance, has_allowance) = ((speed, patience(rope, settings.gravity)), true);
            }
        }
        for (_, held) in state.attachments.iter().take_while(|_| has_allowance) {
            if let Target::Body(body) = held.target
                && state.bodies[body].is_dynamic()
                && held.acts(state)
                && let Some(allowance) = self.entry_mut(held.actor.into()).map(|rope| rope.allowance)
                && let Some(entry) = self.entry_mut(body.into())
            {
                entry.allowance = entry.allowance.max(allowance);
            }
        }
    }

    /// Marks the islands whose ropes all start asleep, and in which nothing moves or is driven.
    pub(super) fn find_dozers(&mut self, state: &State) {
        let mut has_dozer = false;
        for index in 0..self.entries.len() {
            if self.entries[index].rest == Rest::DOZING && state.header.settings.sleep {
                let root = self.entries[index].parent as usize;
                (self.entries[root].is_dozing, has_dozer) = (true, true);
            }
        }
        if !has_dozer {
            return;
        }
        for index in 0..self.entries.len() {
            let member = self.entries[index].member;
            let is_active = match member {
                Member::Rope(id) => state.ropes[id].rest != Rest::DOZING || is_winched(&state.ropes[id]),
                Member::Body(id) => [state.bodies[id].force, state.bodies[id].torque] != [Vec3::ZERO; 2],
                Member::Actor(_) => true,
            };
            if is_active || is_faster(member, Fx::ZERO, state) {
                self.rouse(member);
            }
        }
        for index in 0..self.driven.len() {
            let [driver, driven] = self.driven[index].map(|entry| self.entries[entry as usize].member);
            if is_faster(driver, Fx::ZERO, state) {
                self.rouse(driven);
            }
        }
        let is_driven = |held: &Attachment| held.props.slide.is_some_and(|slide| slide.speed != Fx::ZERO);
        let grips = state.attachments.iter().filter(|(_, held)| !held.broken && is_driven(held));
        grips.for_each(|(_, held)| self.rouse(held.actor.into()));
        let motors = state.couplings().filter(|(.., props)| props.is_some_and(|props| props.motor.is_some()));
        motors.flat_map(|(_, coupling, _)| coupling.bodies()).for_each(|body| self.rouse(body.into()));
        let controls = state.controls.iter().filter(|(_, control)| control.props.enabled);
        controls.filter_map(|(_, control)| control.body()).for_each(|body| self.rouse(body.into()));
    }

    fn rouse(&mut self, member: Member) {
        if let Some(root) = self.root_mut(member) {
            root.is_dozing = false;
        }
    }
}
