//! Groups what is awake into islands, and decides their substep counts and which fall asleep.

pub(crate) mod pace;
#[cfg(feature = "threads")]
mod shares;
mod wishes;

use alloc::vec::Vec;

use pace::Counts;
#[cfg(feature = "threads")]
pub(crate) use shares::Shares;
use tautline_base::id::Id;
use tautline_base::union_find::Forest;

use crate::collide::Collisions;
use crate::model::body::{speed, stride};
use crate::model::particles::Particles;
use crate::model::sleep::{ALONE, Bond, Lull, Member, Rest};
use crate::state::State;
use crate::store::by_slot::BySlot;
use crate::tolerances::{
    CALM_TIME, FREE_SLEEP_SPEED, GATHERING_RATE, JOINT_ITERATIONS, NOISE_SPEED, SLEEP_SPEED, SLEEP_TIME,
};
use crate::{Body, BodyKind, Fx, Settings, Vec3, Wide};

const ASLEEP: u32 = u32::MAX;

/// How a member moves. An island has the greatest of its members'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mobility {
    Fixed,
    Kinematic,
    Dynamic,
}

/// One awake member. What is said of its island holds for the member at the island's root.
#[derive(Clone, Copy)]
struct Entry {
    member: Member,
    parent: u32,
    /// The speed up to which it is still.
    still_speed: Fx,
    /// The greatest sleep speed that its ropes set, with the patience that goes with it.
    allowance: (Fx, u32),
    /// Of the island: the least of its members', and whether this tick has ended either lull.
    lull: Lull,
    has_moved: bool,
    /// Of the island: it is still only by a rope's own sleep speed, and so one tick in this many counts.
    patience: u32,
    /// Of an island that is about to fall asleep: by how much its bodies' energy has grown in this tick, beyond rounding.
    gain: Wide,
    /// Of the island: it stands through this tick and then sleeps, because its ropes start asleep.
    is_dozing: bool,
    is_restless: bool,
    has_rope: bool,
    has_actor: bool,
    /// Whether it has a wire, and one that is no passing one or was so in the last tick too.
    has_wire: bool,
    had_wire: bool,
    /// Whether it lets its island be smooth.
    may_be_smooth: bool,
    /// Of the island: for how long all its ropes and actors have been smooth, and whether this tick has ended that.
    smooth_ticks: u16,
    is_jolted: bool,
    /// Of a body, as the tick began.
    velocity: Vec3,
    /// Whether a load rests on something that gives: on bodies that need more iterations than a joint, or on a rope's own turns.
    has_pile: bool,
    /// Of the island: its wires let it take the calm pace, whatever else happens in it.
    is_steady: bool,
    size: u32,
    mobility: Mobility,
    /// Of the island: in this tick, and the least that its members wish for.
    substeps: u32,
    wished: u32,
    /// Of a kinematic island: the other counts at which a copy of it is moved, for the islands that refer to it.
    ghosts: Counts,
    is_calm: bool,
    has_contact: bool,
    /// Of the island: the substeps that would follow its fastest spin.
    spin_substeps: u32,
    /// The same for its ropes, and what they cost, in segments. That is summed only if some rope whips.
    whip_substeps: u32,
    segments: u32,
    next_pace: Option<u32>,
    rest: Rest,
}

#[derive(Default)]
pub(crate) struct Islands {
    entries: Vec<Entry>,
    /// For each slot of the bodies, then of the ropes and then of the actors, its entry.
    places: BySlot<ASLEEP>,
    first_rope: usize,
    first_actor: usize,
    /// Entries that a kinematic body in another island could move, after that body's entry.
    driven: Vec<[u32; 2]>,
    /// The roots of islands that must take one substep count.
    matched: Forest,
}

/// A time as a count of ticks, at least one.
fn ticks(seconds: Fx, settings: &Settings) -> u16 {
    seconds.times(settings.tick_rate).to_int().max(1) as u16
}

fn may_be_calm(lull: Lull, settings: &Settings) -> bool {
    lull.calm >= ticks(CALM_TIME, settings) && settings.calm_substep_count().is_some()
}

pub(crate) fn is_fixed(member: Member, state: &State) -> bool {
    matches!(member, Member::Body(id) if state.bodies[id].is_fixed())
}

fn is_faster(member: Member, than: Fx, state: &State) -> bool {
    match member {
        Member::Body(id) => speed(&state.bodies[id]) > than,
        Member::Rope(id) => state.ropes[id].is_faster_than(than),
        Member::Actor(id) => state.actors[id].is_faster_than(than),
    }
}

/// Adds a tick to a body's tremor, and tells whether that is more than a still body could move before it sleeps.
/// A pile rings long after it has settled, and need not stay awake for that.
fn has_strayed(body: &mut Body, tick_rate: u32) -> bool {
    let [shift, turn] = body.cache.tremor.unwrap_or_default();
    let step = |velocity: Vec3| velocity.map(|part| part.over(tick_rate));
    let tremor = [shift + step(body.velocity), turn + step(body.angular_velocity)];
    body.cache.tremor = Some(tremor);
    stride(body, tremor) > SLEEP_SPEED * SLEEP_TIME
}

impl Islands {
    pub fn build(&mut self, state: &State, collisions: &Collisions) {
        self.entries.clear();
        self.driven.clear();
        self.first_rope = state.bodies.slot_count() as usize;
        self.first_actor = self.first_rope + state.ropes.slot_count() as usize;
        self.places.reset(self.first_actor + state.actors.slot_count() as usize);
        for (id, body) in state.bodies.unsealed() {
            // A kinematic body must not lose even the slowest velocity that it was given.
            let (mobility, still_speed) = match body.props.kind {
                BodyKind::Dynamic => (Mobility::Dynamic, FREE_SLEEP_SPEED),
                BodyKind::Kinematic => (Mobility::Kinematic, Fx::ZERO),
                BodyKind::Fixed => (Mobility::Fixed, Fx::ZERO),
            };
            self.add(id.into(), body.rest, mobility, still_speed);
        }
        debug_assert_eq!(
            self.entries.len(),
            state.bodies.iter().filter(|(_, body)| body.rest.is_awake()).count()
        );
        for (id, rope) in state.ropes.iter().filter(|(_, rope)| rope.is_awake()) {
            self.add(id.into(), rope.rest, Mobility::Dynamic, FREE_SLEEP_SPEED);
        }
        for (id, actor) in state.actors.iter() {
            self.add(
                id.into(),
                actor.rest,
                Mobility::Dynamic,
                if actor.grazes.is_empty() && actor.brushes.is_empty() {
                    FREE_SLEEP_SPEED
                } else {
                    SLEEP_SPEED
                },
            );
        }
        state.bonds().for_each(|bond| self.join(bond, state));
        for found in collisions.found.iter().filter(|found| !found.contact.is_sensor) {
            let [a, b] = found.contact.bodies;
            self.join(Bond::new(a, b), state);
            for body in [a, b] {
                if let Some(entry) = self.entry_mut(body.into()) {
                    (entry.is_restless, entry.has_contact) = (true, true);
                    entry.has_pile |= u32::from(found.contact.cache.iterations) > JOINT_ITERATIONS;
                    entry.still_speed = if entry.still_speed > Fx::ZERO { SLEEP_SPEED } else { Fx::ZERO };
                }
            }
        }
        collisions.blows.pairs.iter().for_each(|&[a, b]| self.join(Bond::new(a, b), state));
        collisions.nearness.bonds.iter().for_each(|&bond| self.join(bond, state));
        for &id in &collisions.nearness.wired {
            if let Some(entry) = self.entry_mut(id.into()) {
                (entry.is_restless, entry.has_wire) = (true, true);
                entry.has_pile |= state.ropes[id].has_working_knot();
                let rope = &state.ropes[id];
                entry.had_wire = !rope.cache.forces.is_empty() || rope.needs_wire() || rope.is_uneven();
                entry.still_speed =
                    if state.ropes[id].touches.is_empty() { FREE_SLEEP_SPEED } else { SLEEP_SPEED };
            }
        }
        self.grant_sleep_speeds(state);
        self.resume_smooth_ticks(state, collisions);
        // Parents come first, so one pass leaves every entry pointing at its root.
        for index in 0..self.entries.len() {
            let entry = self.entries[index];
            let root = self.entries[entry.parent as usize].parent;
            self.entries[index].parent = root;
            if let Member::Body(id) = entry.member {
                self.entries[index].velocity = state.bodies[id].velocity;
            }
            let root = &mut self.entries[root as usize];
            root.lull = Lull {
                still: root.lull.still.min(entry.lull.still),
                calm: root.lull.calm.min(entry.lull.calm),
            };
            root.is_restless |= entry.is_restless;
            root.has_rope |= entry.has_rope;
            root.has_actor |= entry.has_actor;
            root.has_wire |= entry.has_wire;
            root.had_wire |= entry.had_wire;
            root.smooth_ticks =
                root.smooth_ticks.min(if entry.may_be_smooth { entry.smooth_ticks } else { 0 });
            root.has_pile |= entry.has_pile;
            root.mobility = root.mobility.max(entry.mobility);
            root.size += 1;
        }
        self.count_substeps(state, collisions);
        self.find_dozers(state);
        self.weigh_energies(state, -(Fx::ONE + GATHERING_RATE.over(state.header.settings.tick_rate)));
    }

    /// How many members are awake.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The place among those of the first member of an awake one's island.
    #[inline]
    pub fn root_index(&self, member: Member) -> u32 {
        self.entries[self.places.get(self.place(member)) as usize].parent
    }

    /// Whether its island is of a kind that is ever calm.
    pub fn can_calm(&self, member: Member) -> bool {
        self.root(member).is_some_and(|root| root.has_rope || root.has_actor)
    }

    pub fn has_pile(&self, member: Member) -> bool {
        self.root(member).is_some_and(|root| root.has_pile)
    }

    /// Ends the calm of something's island.
    pub fn unsettle(&mut self, member: Member) {
        if let Some(root) = self.root_mut(member) {
            root.is_restless = true;
        }
    }

    /// Ends its calm and keeps it awake, however slowly it moves.
    pub fn stir(&mut self, member: Member) {
        if let Some(root) = self.root_mut(member) {
            (root.is_restless, root.has_moved) = (true, true);
        }
    }

    /// Counts this tick towards each island's lulls, and puts to sleep those that are due.
    pub fn settle(&mut self, state: &mut State) {
        for index in 0..self.entries.len() {
            let Entry { member, parent, still_speed, allowance: (allowed, patience), .. } =
                self.entries[index];
            let root = &mut self.entries[parent as usize];
            if let (Member::Body(id), 0) = (member, root.lull.still) {
                state.bodies[id].cache.tremor = None;
            }
            if root.has_moved || !is_faster(member, still_speed, state) {
                continue;
            }
            match member {
                Member::Body(id) if still_speed == SLEEP_SPEED && allowed <= still_speed => {
                    root.has_moved = has_strayed(&mut state.bodies[id], state.header.settings.tick_rate);
                }
                _ => {
                    root.has_moved = allowed <= still_speed || is_faster(member, allowed, state);
                    root.patience = root.patience.max(patience);
                }
            }
        }
        self.weigh_energies(state, Fx::ONE);
        self.count_smooth_ticks(state);
        for pair in &self.driven {
            let [driver, driven] = pair.map(|entry| self.entries[entry as usize]);
            let moves = matches!(driver.member, Member::Body(id) if speed(&state.bodies[id]) > Fx::ZERO);
            self.entries[driven.parent as usize].has_moved |= moves && driver.parent != driven.parent;
        }
        for index in 0..self.entries.len() {
            let Entry { member, parent, .. } = self.entries[index];
            if parent as usize == index {
                self.entries[index].decide(state);
            }
            let rest = self.entries[parent as usize].rest;
            state.set_rest(member, rest);
            match member {
                _ if rest.is_awake() => {}
                Member::Rope(id) => state.ropes[id].halt(),
                Member::Actor(id) => state.actors[id].halt(),
                Member::Body(id) => {
                    let body = &mut state.bodies[id];
                    (body.velocity, body.angular_velocity) = (Vec3::ZERO, Vec3::ZERO);
                }
            }
        }
    }

    /// Adds a multiple of each body's energy to its island's gain, if that may fall asleep in this tick.
    fn weigh_energies(&mut self, state: &State, factor: Fx) {
        let (settings, due) = (&state.header.settings, ticks(SLEEP_TIME, &state.header.settings) - 1);
        for index in (0..self.entries.len()).take_while(|_| settings.sleep) {
            let Entry { member: Member::Body(id), parent, .. } = self.entries[index] else { continue };
            let (root, body) = (&mut self.entries[parent as usize], &state.bodies[id]);
            if root.lull.still >= due && body.is_dynamic() {
                let rim = body.angular_velocity * body.spread.gyration.max_norm();
                let square = body.velocity.length_squared() + rim.length_squared();
                root.gain +=
                    (square * factor - Wide::product(NOISE_SPEED, NOISE_SPEED).scaled(-1)) * body.props.mass;
            }
        }
    }

    fn add(&mut self, member: Member, rest: Rest, mobility: Mobility, still_speed: Fx) {
        let Rest::Awake(lull) = rest else { return };
        let (parent, place) = (self.entries.len() as u32, self.place(member));
        self.places.set(place, parent);
        self.entries.push(Entry {
            member,
            parent,
            still_speed,
            allowance: (Fx::ZERO, 1),
            lull,
            has_moved: false,
            patience: 1,
            gain: Wide::ZERO,
            is_dozing: false,
            is_restless: matches!(member, Member::Actor(_)),
            has_rope: matches!(member, Member::Rope(_)),
            has_actor: matches!(member, Member::Actor(_)),
            has_wire: false,
            had_wire: false,
            may_be_smooth: matches!(member, Member::Body(_)),
            smooth_ticks: u16::MAX,
            is_jolted: false,
            velocity: Vec3::ZERO,
            has_pile: false,
            is_steady: false,
            size: 0,
            mobility,
            substeps: 0,
            wished: 0,
            ghosts: Counts::default(),
            is_calm: false,
            has_contact: false,
            spin_substeps: 1,
            whip_substeps: 1,
            segments: 0,
            next_pace: None,
            rest,
        });
    }

    fn join(&mut self, bond: Bond, state: &State) {
        let [a, b] = bond.members.map(|member| self.places.get(self.place(member)));
        let [a_yields, b_yields] = bond.members.map(|member| state.can_be_pushed(member));
        let is_attachment = matches!(bond.members[0], Member::Rope(_));
        for entry in [a, b].into_iter().filter(|&entry| entry != ASLEEP) {
            self.entries[entry as usize].is_restless |= !is_attachment || bond.carries;
        }
        if bond.carries && b != ASLEEP {
            self.entries[b as usize].still_speed = self.entries[b as usize].still_speed.max(FREE_SLEEP_SPEED);
        }
        if a == ASLEEP || b == ASLEEP || bond.members.into_iter().any(|member| is_fixed(member, state)) {
            return;
        }
        if bond.carries || a_yields && b_yields {
            let (a, b) = (self.find(a), self.find(b));
            self.entries[a.max(b) as usize].parent = a.min(b);
        } else if a_yields != b_yields {
            let [driver, driven] = if a_yields { [b, a] } else { [a, b] };
            self.entries[driven as usize].is_restless = true;
            self.driven.push([driver, driven]);
        }
    }

    fn find(&mut self, mut entry: u32) -> u32 {
        while self.entries[entry as usize].parent != entry {
            let parent = self.entries[entry as usize].parent;
            self.entries[entry as usize].parent = self.entries[parent as usize].parent;
            entry = parent;
        }
        entry
    }

    #[inline]
    fn place(&self, member: Member) -> usize {
        match member {
            Member::Body(id) => id.key().slot as usize,
            Member::Rope(id) => self.first_rope + id.key().slot as usize,
            Member::Actor(id) => self.first_actor + id.key().slot as usize,
        }
    }

    fn entry_mut(&mut self, member: Member) -> Option<&mut Entry> {
        let entry = self.places.get(self.place(member));
        self.entries.get_mut(entry as usize)
    }

    fn root_mut(&mut self, member: Member) -> Option<&mut Entry> {
        let root = self.entry_mut(member)?.parent;
        self.entries.get_mut(root as usize)
    }

    #[inline]
    fn root(&self, member: Member) -> Option<&Entry> {
        let entry = self.entries.get(self.places.get(self.place(member)) as usize)?;
        Some(&self.entries[entry.parent as usize])
    }
}

impl Entry {
    /// Whether its island is in the group of its substep count.
    #[inline]
    fn is_solved(&self) -> bool {
        !self.is_dozing
    }

    /// Decides, at an island's root, how all its members end the tick.
    fn decide(&mut self, state: &mut State) {
        let settings = &state.header.settings;
        let count = |ticks: u16, is_over: bool| if is_over { 0 } else { ticks.min(u16::MAX - 2) + 1 };
        let is_skipped = !self.has_moved && !state.header.tick.is_multiple_of(self.patience.into());
        let lull = Lull {
            still: match self.lull.still {
                // A rope that was to start asleep and did not has no time at rest behind it.
                u16::MAX => 0,
                still if is_skipped => still,
                still => count(still, self.has_moved),
            },
            calm: if self.is_steady {
                ticks(CALM_TIME, settings)
            } else {
                count(self.lull.calm, self.is_restless || !self.has_rope)
            },
        };
        let sleeps = is_fixed(self.member, state)
            || self.is_dozing
            || settings.sleep && lull.still >= ticks(SLEEP_TIME, settings) && self.gain <= Wide::ZERO;
        let smooth_ticks =
            if self.is_jolted || self.smooth_ticks == 0 { 0 } else { self.smooth_ticks.saturating_add(1) };
        let [was, next] = [(self.is_calm, self.smooth_ticks), (may_be_calm(lull, settings), smooth_ticks)]
            .map(|(is_calm, smooth_ticks)| self.pace(is_calm, smooth_ticks, settings));
        self.next_pace = (!sleeps && next != was).then_some(next);
        self.rest = match self.size {
            _ if !sleeps => Rest::Awake(lull),
            1 => Rest::Asleep(ALONE),
            _ => {
                state.header.serials += 1;
                Rest::Asleep(state.header.serials)
            }
        };
    }
}
