//! The active pairs, as the solver, the islands and collision see them.

use crate::model::joint::CouplingCache;
use crate::model::rigging::{HookGroup, HookGroupProps, HookPair, Seat};
use crate::model::sleep::{Bond, Member};
use crate::state::State;
use crate::{BodyId, HookGroupId, ParticleSet, Quat, Vec3, Wide};

/// One hook of one group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PairId {
    pub group: HookGroupId,
    pub index: usize,
}

/// A pair that is being drawn together or is attached.
#[derive(Clone, Copy)]
pub(crate) struct Grip<'a> {
    pub id: PairId,
    /// The hook's, and its partner's.
    pub seats: [Seat; 2],
    group: &'a HookGroup,
}

impl<'a> Grip<'a> {
    pub fn pair(&self) -> &'a HookPair {
        &self.group.pairs[self.id.index]
    }

    pub fn props(&self) -> &'a HookGroupProps {
        &self.group.props
    }

    pub fn cache(&self) -> CouplingCache {
        self.group.cache.get(self.id.index).copied().unwrap_or_default()
    }

    /// It does not while a rope of its is disabled, or a winch has brought both points onto one particle.
    pub(super) fn acts(&self, state: &State) -> bool {
        self.seats.iter().filter_map(|seat| seat.along()).all(|(set, _)| state.is_enabled(set))
            && !self.seats[0].is_one_with(self.seats[1], state)
    }

    /// Whether the hook is a particle. If not, its partner may be.
    fn hook_is_particle(&self) -> bool {
        self.seats[0].is_particle()
    }

    /// The seats with a particle first, if either is one.
    pub fn particle_first(&self) -> [Seat; 2] {
        if self.hook_is_particle() { self.seats } else { [self.seats[1], self.seats[0]] }
    }

    pub fn bond(&self) -> Bond {
        let [a, b] = self.particle_first().map(Seat::member);
        Bond::new(a, b)
    }

    /// Whether it holds a particle to something, as an attachment does.
    pub fn is_tie(&self) -> bool {
        self.pair().is_attached() && self.particle_first()[0].is_particle()
    }

    /// From the point that a tie holds its particle to, along that point's axes, to the particle.
    pub fn play(&self) -> Vec3 {
        self.pair().play
    }

    /// The same as the two are now.
    pub(super) fn gap(&self, state: &State) -> Vec3 {
        let [particle, other] = self.particle_first();
        let axes =
            if let Seat::Body(body, _) = other { state.bodies[body].pose.rotation } else { Quat::IDENTITY };
        axes.inverse() * (particle.position(state) - other.position(state))
    }
}

impl State {
    pub fn grip(&self, id: PairId) -> Option<Grip<'_>> {
        let group = &self.hook_groups[id.group];
        let partner = group.point_of(group.pairs[id.index].partner()?, self)?;
        Some(Grip { id, seats: [group.points[id.index].seat?, partner.seat?], group })
    }

    /// Every pair that [acts](Grip::acts).
    pub fn grips(&self) -> impl Iterator<Item = Grip<'_>> {
        let engaged = self.hook_groups.iter().filter(|(_, group)| group.state.is_engaged());
        engaged
            .flat_map(|(id, _)| self.pair_ids(id))
            .filter_map(|id| self.grip(id))
            .filter(|grip| grip.acts(self))
    }

    /// Those of them that have a seat on something, in no set order. One can come twice.
    pub fn grips_on(&self, member: Member) -> impl Iterator<Item = Grip<'_>> {
        let pairs = self.hook_groups_on(member).flat_map(|id| self.pair_ids(id));
        let is_on = move |grip: &Grip| grip.seats.iter().any(|seat| seat.member() == member);
        pairs.filter_map(|id| self.grip(id)).filter(move |grip| is_on(grip) && grip.acts(self))
    }

    /// The hook groups that have a point on something, or whose partners have, in no set order. One can come twice.
    pub(super) fn hook_groups_on(&self, member: Member) -> impl Iterator<Item = HookGroupId> {
        let partners = self.loop_groups.mentioning(member).filter_map(|(_, loops)| loops.partner);
        self.hook_groups.mentioning(member).map(|(id, _)| id).chain(partners)
    }

    /// Counts a search for the points on something that is to come.
    pub fn expect_points_on(&mut self) {
        self.hook_groups.expect_search();
        self.loop_groups.expect_search();
    }

    pub(super) fn pair_ids(&self, group: HookGroupId) -> impl Iterator<Item = PairId> + use<> {
        (0..self.hook_groups[group].pairs.len()).map(move |index| PairId { group, index })
    }

    pub(super) fn pair_mut(&mut self, id: PairId) -> &mut HookPair {
        &mut self.hook_groups[id.group].pairs[id.index]
    }

    /// Notes a tick's mean force on a hook, and what its last substep leaves for the next.
    pub fn store_grip(&mut self, id: PairId, force: Vec3, cache: CouplingCache) {
        let group = &mut self.hook_groups[id.group];
        group.cache.resize(group.pairs.len(), CouplingCache::default());
        (group.pairs[id.index].force, group.cache[id.index]) = (force, cache);
    }

    /// The same for a tie, from the force on its particle and the size of its last impulse.
    pub fn store_tied_grip(&mut self, id: PairId, force: Vec3, impulse: Wide) {
        let is_on_hook = self.grip(id).is_some_and(|grip| grip.hook_is_particle());
        let cache = CouplingCache { impulses: [impulse, Wide::ZERO], ..CouplingCache::default() };
        self.store_grip(id, if is_on_hook { force } else { -force }, cache);
    }

    pub fn grip_bonds(&self) -> impl Iterator<Item = Bond> {
        self.grips().map(|grip| grip.bond())
    }

    /// The bodies that must not collide because they are hooking or hooked partners.
    pub fn gripped_bodies(&self) -> impl Iterator<Item = [BodyId; 2]> {
        self.grips().filter_map(|grip| match grip.seats {
            [Seat::Body(a, _), Seat::Body(b, _)] => Some([a, b]),
            _ => None,
        })
    }

    /// The same for a whole rope or actor and a body. A pair can come twice.
    pub fn unheeded_pairs(&self) -> impl Iterator<Item = (ParticleSet, BodyId)> {
        self.grips().filter_map(|grip| match grip.particle_first() {
            [particle, Seat::Body(body, _)] => Some((particle.along()?.0, body)),
            _ => None,
        })
    }

    /// The same for two ropes or actors, the lesser first.
    pub fn gripped_sets(&self) -> impl Iterator<Item = [ParticleSet; 2]> {
        self.grips().filter_map(|grip| match grip.seats.map(Seat::along) {
            [Some((a, _)), Some((b, _))] if a != b => Some([a.min(b), a.max(b)]),
            _ => None,
        })
    }
}
