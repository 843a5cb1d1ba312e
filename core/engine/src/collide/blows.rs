//! Foresees what a body may be knocked into during a tick, so that the two are in one island when that happens.
//!
//! A blow that would carry a body `travel` into another moves each by up to (1 + e)·travel, shared by their masses.
//! The next blow's normal is not known, and the shifts that it can give fill the ball with that diameter.

use alloc::vec::Vec;

use super::broad_phase::{Moving, Pairs};
use super::patch::Found;
use crate::state::State;
use crate::tolerances::{CONTACT_MARGIN, FORESEEN_BLOW};
use crate::{Body, BodyId, Fx, Vec3};

/// The most bodies that the blows of one contact are followed through. The last guard against tunnelling has the rest.
const MOST_FOLLOWED: usize = 32;

/// The shifts that a body may be given: those within `spread` of `shift`.
#[derive(Clone, Copy)]
struct Blow {
    body: BodyId,
    shift: Vec3,
    spread: Fx,
}

#[derive(Default)]
pub(crate) struct Blows {
    /// Pairs that only a blow could bring together, by ascending ids. Neither body is fixed.
    pub pairs: Vec<[BodyId; 2]>,
    queue: Vec<Blow>,
    near: Vec<BodyId>,
}

/// How far a body may leave its foreseen way before its contacts must be found again. Two that both do so still
/// have each one's middle outside the other.
#[inline]
pub(crate) fn leeway(body: &Body) -> Fx {
    (CONTACT_MARGIN + body.thickness).half()
}

/// The share of a blow's travel by which it moves a dynamic body.
fn share(body: &Body, other: &Body) -> Fx {
    let whole = Fx::ONE + body.props.restitution.max(other.props.restitution);
    if other.is_dynamic() { whole * (other.props.mass / (body.props.mass + other.props.mass)) } else { whole }
}

impl Blows {
    pub fn foresee(&mut self, state: &State, pairs: &Pairs, found: &[Found]) {
        self.pairs.clear();
        let moving = |id: BodyId| pairs.moving(id, state);
        for Found { contact, patch, .. } in found.iter().filter(|found| found.is_new && found.patch.count > 0)
        {
            let [a, b] = [moving(contact.bodies[0]), moving(contact.bodies[1])];
            let travel = (a.shift - b.shift).dot(patch.normal) - patch.least_gap().max(Fx::ZERO);
            let swing = a.swing + b.swing;
            if (travel + swing).times(2) <= leeway(a.body).min(leeway(b.body)) {
                continue;
            }
            self.queue.clear();
            for (side, body, other, away) in
                [(0, a.body, b.body, -patch.normal), (1, b.body, a.body, patch.normal)]
            {
                if body.is_dynamic() {
                    let (body, length) = (contact.bodies[side], (travel + swing) * share(body, other));
                    self.queue.push(Blow { body, shift: away * length.min(FORESEEN_BLOW), spread: Fx::ZERO });
                }
            }
            let mut next = 0;
            while let Some(&blow) = self.queue.get(next) {
                self.follow(blow, &moving(blow.body), state, pairs);
                next += 1;
            }
        }
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }

    fn follow(&mut self, blow: Blow, moving: &Moving, state: &State, pairs: &Pairs) {
        let length = blow.shift.rough_length() + blow.spread;
        if length <= leeway(moving.body) {
            return;
        }
        let own = moving.body.bounds;
        let end = own.moved(moving.shift + blow.shift).grown(blow.spread + CONTACT_MARGIN);
        self.near.clear();
        pairs.near(&moving.swept(&own).union(&end), |other| self.near.push(other));
        self.near.sort_unstable();
        for &id in &self.near {
            let (other, pair) = (&state.bodies[id], [id.min(blow.body), id.max(blow.body)]);
            if id == blow.body || other.is_fixed() || other.props.sensor || !pairs.may_touch(pair, state) {
                continue;
            }
            self.pairs.push(pair);
            let is_followed =
                self.queue.len() >= MOST_FOLLOWED || self.queue.iter().any(|blow| blow.body == id);
            if other.is_dynamic() && !is_followed {
                let left = (length + moving.shift.rough_length() - own.distance(&other.bounds)).min(length);
                let half = (left.max(Fx::ZERO) * share(other, moving.body)).min(FORESEEN_BLOW).half();
                let shift = blow.shift.normalized().unwrap_or_default() * half;
                self.queue.push(Blow { body: id, shift, spread: half });
            }
        }
    }
}
