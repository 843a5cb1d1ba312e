//! Gives characters their feet.
//!
//! A character is an ordinary dynamic body, but for its contacts with the ground. One contact, its **foot**, stands for all
//! of those. The foot is level whatever the ground is, so it bears the whole weight, and its friction is a belt that runs
//! at the walk's velocity with a set force. Slopes and steps only change the character's height between ticks, which gives
//! it no speed, and so nothing launches it.

mod stance;
mod stride;

use alloc::vec::Vec;

use stance::Stance;
use stride::{Hindrance, SKIN, Strider};
use tautline_base::limits::{MAX_COORDINATE, MAX_SPEED};
use tautline_base::math::Fine;
use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Workspace, cast_ray};

use super::broad_phase::{Moving, Pairs};
use super::patch::{Found, Patch, Tread};
use crate::model::body::Gait;
use crate::model::contact::{ContactCache, Memory};
use crate::state::State;
use crate::tolerances::{CONTACT_MARGIN, SCRAMBLE_SPEED, TOUCH_DISTANCE};
use crate::{BodyId, Contact, Fx, Ground, Pose, Vec3};

/// The features of a foot, which no manifold has.
const FOOT: [u32; 4] = [u32::MAX; 4];

#[derive(Default)]
pub(crate) struct Feet {
    /// For each awake character, by ascending id.
    stances: Vec<Stance>,
    near: Vec<BodyId>,
    work: Workspace,
    contacts: Vec<Found>,
}

/// A pair's entries in a sorted list.
fn of_pair<T>(list: &[T], pair: [BodyId; 2], bodies: impl Fn(&T) -> [BodyId; 2]) -> impl Iterator<Item = &T> {
    list[list.partition_point(|item| bodies(item) < pair)..]
        .iter()
        .take_while(move |item| bodies(item) == pair)
}

impl Feet {
    pub fn clear(&mut self) {
        self.stances.clear();
    }

    fn stance_of(&self, id: BodyId) -> Option<&Stance> {
        self.stances.binary_search_by_key(&id, |stance| stance.id).ok().map(|at| &self.stances[at])
    }

    /// How far a body has been put up or down as this tick began.
    pub fn lift_of(&self, id: BodyId) -> Fx {
        self.stance_of(id).map_or(Fx::ZERO, |stance| stance.lift.abs())
    }

    /// Finds the ground of each character that has woken since the last call, and puts it at the height of that.
    pub fn plant(&mut self, state: &mut State, pairs: &mut Pairs, tick: Fine) {
        let known = self.stances.len();
        for (id, _) in state.bodies.unsealed().filter(|(_, body)| body.gait.is_some() && body.rest.is_awake())
        {
            if self.stances[..known].binary_search_by_key(&id, |stance| stance.id).is_err() {
                self.stances.extend(Stance::new(id, state, tick));
            }
        }
        if self.stances.len() == known {
            return;
        }
        pairs.trees.bodies.update(&mut state.bodies);
        pairs.list_jointed(state);
        // All look before any moves, since the trees would not follow.
        (known..self.stances.len()).for_each(|at| self.look(at, state, pairs, tick));
        self.stances[known..].iter_mut().for_each(|stance| set_off(stance, state));
        sort_by_unique_key(&mut self.stances, |stance| stance.id);
    }

    fn look(&mut self, at: usize, state: &State, pairs: &Pairs, tick: Fine) {
        let Self { stances, near, work, .. } = self;
        let stance = &mut stances[at];
        let (id, body) = (stance.id, &state.bodies[stance.id]);
        if body.collider().is_none() {
            return;
        }
        let shift = Moving::of(body, state.header.settings.gravity, tick).shift;
        let fall = -stance.build.up.dot(shift).min(Fx::ZERO);
        let bounds = body.bounds.grown(stance.reach(fall));
        near.clear();
        let mut meet = |other: BodyId| {
            let is_solid = other != id
                && !state.bodies[other].props.sensor
                && state.bodies[other].bounds.overlaps(&bounds);
            near.extend(
                (is_solid && pairs.may_touch([id.min(other), id.max(other)], state)).then_some(other),
            );
        };
        pairs.trees.bodies.awake_in(&bounds, &mut meet);
        pairs.trees.bodies.resting_in(&bounds, meet);
        near.sort_unstable();
        stance.find_support(
            body,
            fall,
            &mut Strider { build: stance.build, state, near, work, hindrance: Hindrance::None },
            tick,
        );
    }

    /// Drops the contacts that feet stand for, and gives characters' others their treads.
    pub fn adapt<'a>(&self, found: &mut Vec<Found>, moving: impl Fn(BodyId) -> Moving<'a>) {
        if self.stances.is_empty() {
            return;
        }
        found.retain_mut(|found| {
            let sides = found.contact.bodies.map(|id| self.stance_of(id));
            found.contact.is_sensor
                || (0..2).all(|side| sides[side].is_none_or(|stance| adapt(found, side, stance, &moving)))
        });
    }

    /// Adds the feet to the tick's contacts, in order.
    pub fn add_contacts(&mut self, state: &State, found: &mut Vec<Found>) {
        self.contacts.clear();
        self.contacts.extend(self.stances.iter().filter_map(|stance| foot_of(stance, state)));
        sort_by_unique_key(&mut self.contacts, |foot| {
            (foot.contact.bodies, foot.patch.tread == Tread::Foot(1))
        });
        let mut kept = found.len();
        found.extend_from_slice(&self.contacts);
        for (at, foot) in self.contacts.iter().enumerate().rev() {
            let later = found[..kept].partition_point(|other| other.contact.bodies <= foot.contact.bodies);
            found.copy_within(later..kept, later + at + 1);
            (found[later + at], kept) = (*foot, later);
        }
    }

    /// Tells each character what it has ended the tick on.
    pub fn report(&self, state: &mut State, found: &[Found]) {
        for &Stance { id, support, .. } in &self.stances {
            let ground = support.and_then(|support| {
                let (pair, own) =
                    ([id.min(support.body), id.max(support.body)], Tread::Foot((id > support.body).into()));
                let foot = of_pair(found, pair, |found| found.contact.bodies)
                    .find(|found| found.patch.tread == own)?;
                let Contact { point, force, .. } =
                    Some(foot.contact).filter(|contact| contact.is_touching)?;
                let velocity = state.bodies[support.body].surface_velocity_at(point, support.part);
                Some(Ground {
                    body: support.body,
                    part: support.part,
                    point,
                    normal: support.normal,
                    velocity,
                    force,
                })
            });
            state.bodies[id].set_ground(ground);
        }
    }
}

/// Starts a character's tick: its step up or down, its jump, and its steering in the air.
fn set_off(stance: &mut Stance, state: &mut State) {
    let (Stance { id, walk, lift, .. }, up) = (*stance, stance.build.up);
    let (body, tick_rate) = (&mut state.bodies[id], state.header.settings.tick_rate);
    let (Some(&gait), Some(character)) = (body.gait.as_deref(), body.props.character) else { return };
    let (mass, velocity, is_down) = (body.props.mass, body.velocity, stance.gap <= TOUCH_DISTANCE.times(5));
    body.set_gait(Gait { jump: Fx::ZERO, ..gait });
    if lift != Fx::ZERO {
        body.place(Pose::new(
            (body.pose.position + up * lift).each_at_most(MAX_COORDINATE),
            body.pose.rotation,
        ));
    }
    match stance.support.filter(|_| is_down) {
        Some(support) if gait.jump > Fx::ZERO => {
            let under = &state.bodies[support.body];
            let gain = (gait.jump - up.dot(velocity - under.velocity_at(support.point))).max(Fx::ZERO);
            // Ground that is lighter than the character may well be lying on something, which a kick cannot know.
            let share = state.own_share(support.body).unwrap_or(Fx::ONE);
            let kick = -up * (gain * (mass * share).min(under.props.mass));
            if under.is_dynamic()
                && state.bodies[support.body].add_impulse(kick, Some(support.point), Vec3::ZERO).is_ok()
            {
                state.wake(support.body);
            }
            _ = state.bodies[id].set_velocities(Some((velocity + up * gain).at_most(MAX_SPEED)), None);
            (stance.stood_on, stance.gap) = (None, stance.gap.max(Fx::ZERO));
        }
        Some(_) => {}
        None => {
            // It never brakes, or it would take the swing out of a rope.
            let heading = walk.normalized().unwrap_or_default();
            let needed = (heading.dot(walk - velocity) * mass).times(tick_rate);
            body.force += heading * needed.clamp(Fx::ZERO, character.air_force);
        }
    }
    if lift != Fx::ZERO {
        state.carry_followers(id);
    }
}

fn foot_of(stance: &Stance, state: &State) -> Option<Found> {
    let (Stance { id, gap, .. }, support, up) = (*stance, stance.support?, stance.build.up);
    let (pair, side) = ([id.min(support.body), id.max(support.body)], usize::from(id > support.body));
    let before = || of_pair(&state.contacts, pair, Contact::bodies);
    let old = before().find(|contact| contact.cache.features == FOOT);
    let cache = old.map_or(ContactCache { features: FOOT, ..ContactCache::default() }, |old| old.cache);

    let point = support.point - stance.way;
    let mut patch = Patch {
        normal: if side == 0 { -up } else { up },
        count: 1,
        tread: Tread::Foot(side as u8),
        ..Patch::default()
    };
    patch.levers[side] = point + up * gap - state.bodies[id].center_of_mass();
    patch.levers[1 - side] = point - state.bodies[support.body].center_of_mass();
    (patch.parts[1 - side], patch.gaps[0]) = (support.part, gap);
    let contact = Contact {
        bodies: pair,
        is_sensor: false,
        is_touching: before().any(|contact| contact.is_touching),
        point,
        normal: patch.normal,
        force: Fx::ZERO,
        parts: patch.parts,
        cache: ContactCache { memory: Memory::default(), ..cache },
    };
    Some(Found { contact, patch, is_new: true })
}

/// Fits a contact to the character on one side of it, and tells whether it is to be kept.
fn adapt<'a>(
    found: &mut Found,
    side: usize,
    stance: &Stance,
    moving: &impl Fn(BodyId) -> Moving<'a>,
) -> bool {
    let (Found { contact, patch, .. }, build) = (found, &stance.build);
    let (id, up) = (contact.bodies[1 - side], build.up);
    let (other, outward) = (moving(id), if side == 0 { -patch.normal } else { patch.normal });
    // What a contact is to a character changes from tick to tick.
    contact.cache.memory = Memory::default();

    if build.is_walkable(-outward) {
        return true;
    }
    patch.tread = if patch.tread == Tread::Plain { Tread::Slick } else { patch.tread };

    let point = other.center() + patch.levers[1 - side];
    let top = patch.offsets[..patch.count].iter().map(|&offset| up.dot(offset)).max().unwrap_or_default();
    let (height, is_walkable) = (up.dot(point - stance.summit) + top, build.is_walkable(outward));
    let is_ground = |support: stride::Support| {
        !other.body.is_dynamic() || support.body == id || stance.stood_on == Some(id)
    };
    let slope = stance.way.rough_length() * build.most_grade + build.radius * (Fx::ONE - build.least_cosine);
    let is_free = is_walkable && stance.hindrance == Hindrance::None;
    let is_cramped = stance.hindrance == Hindrance::Roof && outward.dot(stance.walk) < -SKIN;
    let most = SKIN.times(2) + if is_free { slope } else { Fx::ZERO };
    if stance.support.is_some_and(is_ground) && height <= most && !is_cramped {
        return false;
    }

    let Some(away) = build.level(outward).normalized().filter(|_| !is_free) else {
        return true;
    };
    if stance.stood_on.is_some() && away.dot(stance.walk) < Fx::ZERO && outward.dot(up) > SKIN {
        // It is a wall to a character that walks at it, who would otherwise run up it.
        let stretch = away.dot(outward).max(CONTACT_MARGIN).positive_recip();
        patch.gaps = patch.gaps.map(|gap| if gap > Fx::ZERO { gap * stretch } else { gap });
        (patch.normal, patch.face) = (if side == 0 { -away } else { away }, None);
    } else if stance.stood_on.is_none() && contact.is_touching {
        let own = moving(contact.bodies[side]);
        let shoulders = up.dot(own.pose.position - point) + build.half_height;
        let origin = point - away * build.toe() + up * shoulders;
        let ledge = other
            .body
            .collider()
            .and_then(|shape| cast_ray(shape, &other.pose, origin, -up, shoulders + build.radius));
        let is_slow =
            up.dot(own.body.velocity - other.body.velocity_at(point)) <= SCRAMBLE_SPEED + TOUCH_DISTANCE;
        if is_slow && ledge.is_some_and(|hit| hit.distance > Fx::ZERO && build.is_walkable(hit.normal)) {
            patch.tread = Tread::Scramble(side as u8);
        }
    }
    true
}
