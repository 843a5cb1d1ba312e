//! The substep count of each island. It follows from that island alone, and from those that it may meet in the tick.

use tautline_base::limits::MAX_SUBSTEPS;

use super::{ASLEEP, Entry, Islands, Mobility, may_be_calm, ticks};
use crate::collide::Collisions;
use crate::collide::nearness::{Nearness, is_straight};
use crate::model::actor::Anatomy;
use crate::model::particles::extremes::{bounds, step_bounds};
use crate::model::sleep::Member;
use crate::state::State;
use crate::tolerances::{
    AIRBORNE_SEGMENTS, BLOW_TRAVEL, FOLD_TRAVEL, FOLLOWED_BLOW, MEMBER_SEGMENTS, ROPE_SLOP,
    SMOOTH_ACCELERATION, SMOOTH_SUBSTEP_RATE, SMOOTH_TIME, SNATCH_STRAIN, SPIN_BUDGET, SUBSTEP_TURN,
    WHIP_BUDGET, WHIP_TURN,
};
use crate::{Actor, BodyId, Fx, Rope, RopeId, Settings, Target, Vec3, fx};

/// A set of substep counts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts(u64);

const _: () = assert!(MAX_SUBSTEPS <= u64::BITS);

impl Counts {
    fn insert(&mut self, substeps: u32) {
        self.0 |= 1 << (substeps - 1);
    }

    pub fn contains(self, substeps: u32) -> bool {
        substeps > 0 && self.0 >> (substeps - 1) & 1 == 1
    }

    /// In ascending order.
    pub fn iter(mut self) -> impl Iterator<Item = u32> {
        core::iter::from_fn(move || {
            let least = (self.0 != 0).then(|| self.0.trailing_zeros() + 1)?;
            self.0 &= self.0 - 1;
            Some(least)
        })
    }
}

/// The fewest substeps of a tick that are each no longer than a time.
fn substeps_within(time: Fx, settings: &Settings) -> u32 {
    // A time such as 1/600 is rounded, which must not cost a substep.
    let exact = Fx::ONE / time.times(settings.tick_rate);
    ((exact - fx!(0.01)).max(Fx::ZERO).to_int() as u32 + 1).min(MAX_SUBSTEPS)
}

/// The substeps in each of which something at a speed goes no further than `most`. They go up by doubling, so that
/// few counts are in use.
fn substeps_for(speed: Fx, most: Fx, settings: &Settings) -> u32 {
    if speed <= Fx::ONE || settings.substeps.is_some() {
        return 1;
    }
    let (needed, base) = (substeps_within(most / speed, settings), settings.substep_count());
    if let Some(calm) = settings.calm_substep_count().filter(|&calm| needed <= calm) {
        return if needed <= settings.smooth_substep_count() { 1 } else { calm };
    }
    (base * needed.div_ceil(base).next_power_of_two()).min(MAX_SUBSTEPS)
}

/// The substeps in which a fold, which runs along a slack rope as fast as its parts pass each other, passes few segments.
fn substeps_for_fold(rope: &Rope, nearness: &Nearness, settings: &Settings) -> u32 {
    let passing = bounds(&rope.velocities, nearness.simd).half_extents().max_norm().times(2);
    let most = rope.rest_length.over(rope.segments()) * FOLD_TRAVEL;
    if is_straight(rope) { 1 } else { substeps_for(passing, most, settings) }
}

/// What a substep of a rope costs, in segments of a free one.
fn cost_of(id: RopeId, rope: &Rope, nearness: &Nearness) -> u32 {
    let whole = rope.segments() * MEMBER_SEGMENTS;
    match nearness.is_wired(id) {
        false => rope.segments(),
        true if nearness.is_airborne(id) => {
            whole.min(rope.segments() * AIRBORNE_SEGMENTS + rope.touches.len() as u32 * MEMBER_SEGMENTS)
        }
        true => whole,
    }
}

/// Whether an actor is a cloth whose threads are struts, as a wire's edges are, and too slow for any of them to whip. It must
/// not slide either, since it has no bends, and its own edges would catch in a long substep.
fn is_taut_sheet(actor: &Actor, nearness: &Nearness) -> bool {
    let Anatomy::Cloth(weave) = &actor.form.anatomy else { return false };
    let passing = || bounds(&actor.velocities, nearness.simd).half_extents().max_norm().times(2);
    let grazes = actor.grazes.iter().map(|graze| (graze.push, graze.slip));
    let mut contacts = grazes.chain(actor.brushes.iter().map(|brush| (brush.push, brush.slip)));
    let most_slip = (actor.props.radius * ROPE_SLOP).times(SMOOTH_SUBSTEP_RATE);
    actor.cache.loaded_for > Fx::ZERO
        && contacts.all(|(push, slip)| push == Fx::ZERO || slip <= most_slip)
        && passing() <= (weave.spacing * WHIP_TURN).times(SMOOTH_SUBSTEP_RATE)
}

/// The fewest substeps that a member asks of its island.
fn wish(member: Member, state: &State, nearness: &Nearness) -> u32 {
    let settings = &state.header.settings;
    let within = |time: Option<Fx>| time.map_or(1, |time| substeps_within(time, settings));
    match member {
        Member::Rope(id) => {
            let (rope, blow) = (&state.ropes[id], nearness.blow(id).min(FOLLOWED_BLOW));
            let dragged = if nearness.is_wired(id) { substeps_for_fold(rope, nearness, settings) } else { 1 };
            within(rope.props.max_time_step).max(substeps_for(blow, BLOW_TRAVEL, settings)).max(dragged)
        }
        Member::Actor(id) => within(state.actors[id].props.max_time_step),
        Member::Body(_) => 1,
    }
}

/// The pairs that a tick may couple although they can be in two islands, besides those that are driven.
fn neighbours(state: &State, collisions: &Collisions) -> impl Iterator<Item = [Member; 2]> {
    let exposed = collisions.nearness.exposed.iter().map(|&(rope, body)| [rope.into(), body.into()]);
    let coupled = state.coupling_bonds().chain(state.grip_bonds()).map(|bond| bond.members);
    exposed.chain(coupled)
}

impl Entry {
    /// The count of an island that is calm or not, and has been smooth for so many ticks.
    pub(super) fn pace(&self, is_calm: bool, smooth_ticks: u16, settings: &Settings) -> u32 {
        let least = match settings.calm_substep_count().filter(|_| is_calm) {
            Some(_) if self.is_steady && smooth_ticks >= ticks(SMOOTH_TIME, settings) => {
                settings.smooth_substep_count()
            }
            Some(calm) => calm,
            None => settings.substep_count(),
        };
        least.max(self.wished)
    }
}

impl Islands {
    /// Tells each rope and actor whether it lets its island be smooth, and for how long it has.
    pub(super) fn resume_smooth_ticks(&mut self, state: &State, collisions: &Collisions) {
        for entry in &mut self.entries {
            (entry.may_be_smooth, entry.smooth_ticks) = match entry.member {
                Member::Body(_) => continue,
                Member::Rope(id) => {
                    let rope = &state.ropes[id];
                    let is_spring =
                        rope.props.axial_stiffness.is_some() || rope.props.bending_stiffness > Fx::ZERO;
                    // A free rope that is taut is only a load path.
                    (!is_spring && (entry.has_wire || is_straight(rope)), rope.cache.smooth_ticks)
                }
                Member::Actor(id) => {
                    let actor = &state.actors[id];
                    (is_taut_sheet(actor, &collisions.nearness), actor.cache.smooth_ticks)
                }
            };
        }
    }

    /// Counts this tick towards the smoothness of the islands that are steady.
    pub(super) fn count_smooth_ticks(&mut self, state: &mut State) {
        let most = SMOOTH_ACCELERATION.over(state.header.settings.tick_rate);
        for index in 0..self.entries.len() {
            let Entry { member, parent, velocity, .. } = self.entries[index];
            if let (Member::Body(id), root @ Entry { is_steady: true, .. }) =
                (member, &mut self.entries[parent as usize])
            {
                root.is_jolted |= (state.bodies[id].velocity - velocity).rough_length() > most;
            }
        }
        for entry in &self.entries {
            let count = match entry.member {
                Member::Body(_) => continue,
                Member::Rope(id) => &mut state.ropes[id].cache.smooth_ticks,
                Member::Actor(id) => &mut state.actors[id].cache.smooth_ticks,
            };
            let root = &self.entries[entry.parent as usize];
            let is_smooth = root.is_steady && !root.is_jolted && entry.may_be_smooth;
            *count = if is_smooth { count.saturating_add(1) } else { 0 };
        }
    }

    /// Gives each island the greatest wish of its members, and no less than its calm or its base count.
    pub(super) fn count_substeps(&mut self, state: &State, collisions: &Collisions) {
        for index in 0..self.entries.len() {
            let (member, root) = (self.entries[index].member, self.entries[index].parent);
            let root = &mut self.entries[root as usize];
            root.substeps = root.substeps.max(wish(member, state, &collisions.nearness));
        }
        self.follow_spins(state, &collisions.nearness);
        self.follow_whips(state, &collisions.nearness);
        let settings = &state.header.settings;
        let calm = settings.calm_substep_count();
        for (root, _) in self.entries.iter_mut().zip(0..).filter(|(entry, index)| entry.parent == *index) {
            let is_hurried = calm.is_none_or(|calm| calm < root.substeps);
            // Wires and actors are stepped implicitly, and need no short substeps for a snatch or a touch.
            root.is_steady = (root.has_wire || root.has_actor) && !root.has_pile && !is_hurried;
            root.is_restless = !root.is_steady && (root.is_restless || is_hurried);
            root.is_calm = match root.is_steady {
                true => root.had_wire || root.has_actor,
                false => !root.is_restless && may_be_calm(root.lull, settings),
            };
            root.wished = root.substeps;
            root.substeps = root.pace(root.is_calm, root.smooth_ticks, settings);
        }
        self.match_neighbours(state, collisions);
    }

    /// Shortens the substeps of an island in which a body spins fast on a joint or against anything, as far as its budget goes.
    fn follow_spins(&mut self, state: &State, nearness: &Nearness) {
        let settings = &state.header.settings;
        if settings.substeps.is_some() {
            return;
        }
        let mut has_any = false;
        let mut note = |islands: &mut Self, body: BodyId, spin: Fx| {
            let needed = substeps_for(spin, SUBSTEP_TURN, settings);
            if let Some(root) = islands.root_mut(body.into()).filter(|_| needed > 1) {
                (root.spin_substeps, has_any) = (root.spin_substeps.max(needed), true);
            }
        };
        let is_fast = |spin: Vec3| spin.rough_length() > SUBSTEP_TURN.times(SMOOTH_SUBSTEP_RATE);
        let mut note_outline = |islands: &mut Self, member: Member| {
            if let Member::Body(id) = member
                && let body = &state.bodies[id]
                && is_fast(body.angular_velocity)
            {
                let spin = body.angular_velocity.length();
                let shown = body.swing(body.pose.rotation, body.angular_velocity / spin) / body.reach;
                note(islands, id, spin * shown.min(Fx::ONE));
            }
        };
        for index in 0..self.entries.len() {
            if let Entry { member, has_contact: true, .. } = self.entries[index] {
                note_outline(self, member);
            }
        }
        nearness.bonds.iter().flat_map(|bond| bond.members).for_each(|member| note_outline(self, member));
        for member in state
            .couplings()
            .flat_map(|(_, coupling, _)| coupling.bodies())
            .map(Member::from)
            .chain(state.grip_bonds().flat_map(|bond| bond.members))
        {
            if let Member::Body(id) = member
                && is_fast(state.bodies[id].angular_velocity)
            {
                note(self, id, state.bodies[id].angular_velocity.length());
            }
        }
        if !has_any {
            return;
        }
        for pair in &self.driven {
            let [driver, driven] = pair.map(|entry| self.entries[entry as usize].parent as usize);
            let needed = self.entries[driver].spin_substeps;
            if self.entries[driver].mobility == Mobility::Kinematic {
                self.entries[driven].spin_substeps = self.entries[driven].spin_substeps.max(needed);
            }
        }
        for root in self.entries.iter_mut().filter(|root| root.mobility == Mobility::Dynamic && root.size > 0)
        {
            let mut substeps = root.spin_substeps;
            while substeps > 1 && substeps * settings.tick_rate * root.size > SPIN_BUDGET {
                substeps /= 2;
            }
            root.substeps = root.substeps.max(substeps);
        }
    }

    /// Finds the substeps that each island's ropes need where they are thrown or snatched, and tells whether any
    /// needs more than its base count. A rope's lengths are solved to first order, which holds only for a small turn.
    fn find_whips(&mut self, state: &State, nearness: &Nearness) -> bool {
        let (settings, mut has_any) = (&state.header.settings, false);
        // A whip ends a calm long before it needs more substeps, and so does the command that starts one.
        let may_whip = |root: &Entry| root.is_restless || root.has_wire || root.lull.calm == 0;
        if settings.substeps.is_some() || !self.entries.iter().any(|root| root.has_rope && may_whip(root)) {
            return false;
        }
        let is_watched = |islands: &Self, id: RopeId| {
            islands.root(id.into()).is_some_and(may_whip) && state.ropes[id].segments() > 1
        };
        let mut note = |islands: &mut Self, id: RopeId, speed: Fx, most: Fx| {
            if speed > most.times(SMOOTH_SUBSTEP_RATE)
                && let Some(root) = islands.root_mut(id.into())
            {
                (root.whip_substeps, has_any) =
                    (root.whip_substeps.max(substeps_for(speed, most, settings)), true);
            }
        };
        let most_shear = |rope: &Rope| rope.rest_length.over(rope.segments()) * WHIP_TURN;
        for (id, rope) in state.ropes.iter() {
            if is_watched(self, id) {
                note(self, id, step_bounds(&rope.velocities, nearness.simd).max_norm(), most_shear(rope));
                if !nearness.is_wired(id) {
                    note(self, id, rope.cache.snatch_rate, SNATCH_STRAIN);
                }
            }
        }
        // A body that has just been thrown has not yet moved the particles that it holds.
        for (_, held) in state.attachments.iter() {
            if let (Some(id), Target::Body(body)) = (held.actor.rope(), held.target)
                && is_watched(self, id)
                && held.acts(state)
            {
                let (rope, body) = (&state.ropes[id], &state.bodies[body]);
                for pin in &held.pins {
                    let own = rope.velocities[rope.particle_at(pin.along) as usize];
                    let towed = if body.angular_velocity == Vec3::ZERO {
                        body.velocity
                    } else {
                        body.velocity_at(body.pose.to_world(pin.anchor))
                    };
                    note(
                        self,
                        id,
                        (towed - own).max_norm(),
                        most_shear(rope).min(if nearness.is_wired(id) {
                            Fx::MAX
                        } else {
                            rope.rest_length * SNATCH_STRAIN
                        }),
                    );
                }
            }
        }
        has_any
    }

    /// Gives each island those substeps, as far as its budget goes.
    fn follow_whips(&mut self, state: &State, nearness: &Nearness) {
        let settings = &state.header.settings;
        if !self.find_whips(state, nearness) {
            return;
        }
        for (id, rope) in state.ropes.iter() {
            if let Some(root) = self.root_mut(id.into()) {
                root.segments += cost_of(id, rope, nearness);
            }
        }
        for root in self.entries.iter_mut().filter(|root| root.whip_substeps > 1) {
            let work = u64::from(root.segments) + u64::from(root.size) * u64::from(MEMBER_SEGMENTS);
            let mut substeps = root.whip_substeps;
            while substeps > 1 && u64::from(substeps * settings.tick_rate) * work > WHIP_BUDGET {
                substeps /= 2;
            }
            root.substeps = root.substeps.max(substeps);
        }
    }

    /// Raises neighbouring dynamic islands to one count, and gives a kinematic one a ghost at each neighbour's.
    fn match_neighbours(&mut self, state: &State, collisions: &Collisions) {
        let mut matched = core::mem::take(&mut self.matched);
        matched.reset(0..self.entries.len() as u32);
        let mut has_matches = false;
        self.for_neighbours(state, collisions, |islands, [a, b]| {
            if [a, b].iter().all(|&root| islands.entries[root].mobility == Mobility::Dynamic) {
                matched.join(a, b);
                has_matches = true;
            }
        });
        // The first of a set takes the greatest count, and then hands it to the others.
        for hands_back in [false, true].into_iter().filter(|_| has_matches) {
            for index in 0..self.entries.len() {
                let first = matched.root(index);
                let [from, to] = if hands_back { [first, index] } else { [index, first] };
                let (substeps, raised) = (self.entries[from].substeps, &mut self.entries[to]);
                if substeps > raised.substeps {
                    (raised.substeps, raised.is_restless) = (substeps, true);
                    (raised.is_calm, raised.is_steady) = (false, false);
                }
            }
        }
        self.matched = matched;
        self.for_neighbours(state, collisions, |islands, [a, b]| {
            for [driver, driven] in [[a, b], [b, a]] {
                let (substeps, driver) = (islands.entries[driven].substeps, &mut islands.entries[driver]);
                if driver.mobility == Mobility::Kinematic && driver.substeps != substeps {
                    driver.ghosts.insert(substeps);
                }
            }
        });
    }

    /// Visits the roots of each two awake islands that are neighbours.
    fn for_neighbours(
        &mut self,
        state: &State,
        collisions: &Collisions,
        mut visit: impl FnMut(&mut Self, [usize; 2]),
    ) {
        let mut visit_roots = |islands: &mut Self, pair: [u32; 2]| {
            if !pair.contains(&ASLEEP) {
                let [a, b] = pair.map(|entry| islands.entries[entry as usize].parent as usize);
                if a != b {
                    visit(islands, [a, b]);
                }
            }
        };
        for at in 0..self.driven.len() {
            visit_roots(self, self.driven[at]);
        }
        for members in neighbours(state, collisions) {
            visit_roots(self, members.map(|member| self.places.get(self.place(member))));
        }
    }

    /// The counts that any island takes in this tick.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        let roots =
            self.entries.iter().zip(0..).filter(|&(entry, index)| entry.parent == index && entry.is_solved());
        roots.for_each(|(root, _)| counts.insert(root.substeps));
        counts
    }

    /// The count that something's island is to take in the next tick, if this one has changed that.
    pub fn next_pace(&self, member: Member) -> Option<u32> {
        self.root(member)?.next_pace
    }

    /// Whether something is awake and takes so many substeps.
    #[inline]
    pub fn takes(&self, member: Member, substeps: u32) -> bool {
        self.root(member).is_some_and(|root| root.substeps == substeps && root.is_solved())
    }

    /// The same for a joint, a hook or a contact between two members. It goes with the one that can be pushed.
    pub fn takes_pair(&self, members: [Member; 2], substeps: u32) -> bool {
        let roots = members.map(|member| self.root(member)).into_iter().flatten();
        let most = roots.clone().map(|root| root.mobility).max();
        { roots }.any(|root| Some(root.mobility) == most && root.substeps == substeps && root.is_solved())
    }

    /// The kinematic bodies that take another count themselves, but that the islands of this one refer to.
    pub fn ghosts(&self, substeps: u32) -> impl Iterator<Item = BodyId> {
        self.entries.iter().filter_map(move |entry| {
            let root = &self.entries[entry.parent as usize];
            match entry.member {
                Member::Body(id) if root.ghosts.contains(substeps) && root.is_solved() => Some(id),
                _ => None,
            }
        })
    }
}
