//! Makes, changes and removes hook groups and loop groups.

use alloc::collections::BTreeSet;
use alloc::format;

use tautline_base::error::{Fault, require};

use super::PairId;
use crate::model::rigging::{
    AnchoringPoint, HookGroup, HookGroupDef, HookGroupProps, HookState, LoopGroup, LoopGroupDef,
    LoopGroupProps,
};
use crate::model::sleep::Member;
use crate::state::State;
use crate::store::index::Mention;
use crate::{Error, EventKind, Fx, HookGroupId, LoopGroupId, Place, RopeId, Seat};

const HOOKS: &str = "hook_group";
const LOOPS: &str = "loop_group";

impl State {
    pub fn create_hook_group(&mut self, def: &HookGroupDef) -> Result<HookGroupId, Error> {
        self.hook_groups.insert(HookGroup::new(def, self).map_err(|fault| fault.of(HOOKS, &def.props.name))?)
    }

    pub fn create_loop_group(&mut self, def: &LoopGroupDef) -> Result<LoopGroupId, Error> {
        self.loop_groups.insert(LoopGroup::new(def, self).map_err(|fault| fault.of(LOOPS, &def.props.name))?)
    }

    pub fn retune_hook_group(&mut self, id: HookGroupId, props: &HookGroupProps) -> Result<(), Error> {
        let old = &self.hook_groups.find(id)?.props;
        props.check().map_err(|fault| fault.of(HOOKS, &old.name))?;
        if old != props {
            self.hook_groups[id].props = HookGroupProps { hook: old.hook, ..props.clone() };
            self.pair_ids(id).for_each(|pair| self.wake_pair(pair));
            self.switch_hook(id, props.hook);
            self.review_hold(id);
        }
        if !props.enabled {
            self.set_near(id, &[], None);
        }
        Ok(())
    }

    pub fn set_hook(&mut self, id: HookGroupId, is_on: bool) -> Result<(), Error> {
        self.hook_groups.find(id)?;
        self.switch_hook(id, is_on);
        self.review_hold(id);
        Ok(())
    }

    fn switch_hook(&mut self, id: HookGroupId, is_on: bool) {
        if self.hook_groups[id].props.hook != is_on {
            self.hook_groups[id].props.hook = is_on;
            self.switch_pairs(id);
        }
    }

    pub fn break_hook(&mut self, id: HookGroupId, point: u32) -> Result<(), Error> {
        let group = self.hook_groups.find(id)?;
        if point as usize >= group.points.len() {
            let problem = format!("is {point}, but the last is {}", group.points.len() - 1);
            return Err(Fault::new("point", problem).of(HOOKS, &group.props.name));
        }
        self.break_pair(PairId { group: id, index: point as usize });
        self.review_hold(id);
        Ok(())
    }

    pub fn retune_loop_group(&mut self, id: LoopGroupId, props: &LoopGroupProps) -> Result<(), Error> {
        let group = self.loop_groups.find(id)?;
        props.check().map_err(|fault| fault.of(LOOPS, &group.props.name))?;
        let is_withdrawn = group.props.enabled && !props.enabled;
        self.loop_groups[id].props = props.clone();
        if is_withdrawn {
            self.withdraw_loop_group(id);
        }
        Ok(())
    }

    pub fn remove_hook_group(&mut self, id: HookGroupId) -> Result<(), Error> {
        self.hook_groups.find(id)?;
        self.unhook(id);
        self.set_near(id, &[], None);
        self.hook_groups.remove(id)
    }

    pub fn remove_loop_group(&mut self, id: LoopGroupId) -> Result<(), Error> {
        self.loop_groups.find(id)?;
        self.withdraw_loop_group(id);
        self.loop_groups.remove(id)
    }

    /// Takes a loop group from its partner, and out of every hook group's range.
    fn withdraw_loop_group(&mut self, id: LoopGroupId) {
        self.loop_groups[id].partner.into_iter().for_each(|partner| self.unhook(partner));
        self.loop_groups[id].state = HookState::OutOfRange;
        for watcher in self.hook_groups.list_mentioning(Mention::LoopGroup(id)) {
            let mut near = self.hook_groups[watcher].near.clone();
            near.retain(|&other| other != id);
            let target = self.hook_groups[watcher].target.filter(|&target| target != id);
            self.set_near(watcher, &near, target.or(near.first().copied()));
        }
    }

    /// Takes the points off a body or a rope that is about to be removed. The others keep their
    /// indices, and a group that has none left goes too.
    pub fn lose_points(&mut self, member: impl Into<Member>) -> Result<(), Error> {
        let member = member.into();
        let is_lost = |point: &AnchoringPoint| point.is_on(member);
        let unseat = |point: &mut AnchoringPoint| _ = point.seat.take_if(|seat| seat.member() == member);
        let is_left = |point: &AnchoringPoint| point.seat.is_some() && !is_lost(point);
        self.expect_points_on();
        for id in BTreeSet::from_iter(self.hook_groups_on(member)) {
            for pair in self.pair_ids(id) {
                let group = &self.hook_groups[id];
                let partner =
                    group.pairs[pair.index].partner.and_then(|partner| group.point_of(partner, self));
                if is_lost(&group.points[pair.index]) || partner.is_some_and(is_lost) {
                    self.part_pair(pair);
                }
            }
            self.review_hold(id);
            let HookGroup { props, points, .. } = &self.hook_groups[id];
            if !points.iter().any(is_left) {
                let (name, tag) = (props.name.clone(), props.tag);
                self.remove_hook_group(id)?;
                self.header.raise(EventKind::HookGroupLost(id), &name, tag);
            }
        }
        for id in self.loop_groups.list_mentioning(member) {
            let LoopGroup { props, points, .. } = &self.loop_groups[id];
            if !points.iter().any(is_left) {
                let (name, tag) = (props.name.clone(), props.tag);
                self.remove_loop_group(id)?;
                self.header.raise(EventKind::LoopGroupLost(id), &name, tag);
            }
        }
        self.change_points(member, unseat);
        Ok(())
    }

    /// The lengths along a rope at which it has hooks and loops, paired or not, in no set order.
    pub fn points_along(&self, rope: RopeId) -> impl Iterator<Item = Fx> {
        let hooks = self.hook_groups.mentioning(rope).flat_map(|(_, group)| group.all_points());
        let points = hooks.chain(self.loop_groups.mentioning(rope).flat_map(|(_, group)| &group.points));
        points
            .filter_map(|point| point.seat?.along())
            .filter(move |&(on, _)| on == rope)
            .map(|(_, along)| along)
    }

    /// Moves the points on a rope, as [`shift_places`](Self::shift_places) does.
    pub fn shift_points(&mut self, rope: RopeId, moved: impl Fn(Fx) -> (RopeId, Fx)) {
        let shift = |point: &mut AnchoringPoint| {
            if let Some((_, along)) = point.seat.and_then(Seat::along).filter(|&(on, _)| on == rope) {
                let (piece, along) = moved(along);
                point.seat = Some(Seat::Rope(piece, Place::At(along)));
            }
        };
        self.change_points(rope.into(), shift);
    }

    /// Changes every point of the groups that have one on something.
    fn change_points(&mut self, member: Member, change: impl Fn(&mut AnchoringPoint)) {
        self.hook_groups.change_mentioning(member, |group| group.all_points_mut().for_each(&change));
        self.loop_groups.change_mentioning(member, |group| group.points.iter_mut().for_each(&change));
    }

    /// Checks decoded groups, and that partners agree.
    pub fn check_rigging(&self) -> Result<(), Error> {
        for (id, group) in self.loop_groups.iter() {
            let theirs =
                group.partner.map(|partner| self.hook_groups.get(partner).and_then(HookGroup::partner));
            let agrees = theirs == group.state.is_engaged().then_some(Some(id));
            let checked = group.check(self).and(require(agrees, "partner", "has not taken it"));
            checked.map_err(|fault| fault.of(LOOPS, &group.props.name))?;
        }
        for (id, group) in self.hook_groups.iter() {
            let checked = group.check(self).and_then(|()| {
                let agrees =
                    group.partner().is_none_or(|target| self.loop_groups[target].partner == Some(id));
                require(agrees, "target", "has another partner")
            });
            checked.map_err(|fault| fault.of(HOOKS, &group.props.name))?;
        }
        Ok(())
    }
}
