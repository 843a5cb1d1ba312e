//! Finds which hook groups are in range of which loop groups, before and after each step.

use alloc::vec::Vec;

use tautline_base::sort::sort_by_unique_key;
use tautline_geometry::{Aabb, Bvh};

use crate::model::rigging::Matcher;
use crate::state::State;
use crate::state::rigging::{any_may_pair, centroid};
use crate::{Fx, HookGroup, HookGroupId, HookState, LoopGroupId, Vec3, Wide, fx};

/// How far a range may move before the tree is built again, in metres. It decides nothing.
const ROOM: Fx = fx!(0.02);

/// The free loop groups, each with its centroid, by the bounds of their ranges.
#[derive(Default)]
struct Ranges {
    items: Vec<((LoopGroupId, Vec3), Aabb)>,
    /// For each item, its bounds in the tree.
    rooms: Vec<Aabb>,
    tree: Bvh,
}

impl Ranges {
    fn update(&mut self) {
        let bounds = self.items.iter().map(|(_, bounds)| bounds);
        let fits = |(room, bounds): (&Aabb, &Aabb)| room.holds(bounds);
        if self.items.len() != self.rooms.len() || !self.rooms.iter().zip(bounds.clone()).all(fits) {
            self.rooms.clear();
            self.rooms.extend(bounds.map(|bounds| bounds.grown(ROOM)));
            self.tree.rebuild((0..).zip(self.rooms.iter().copied()));
        }
    }

    /// Visits at least those whose range holds a point.
    fn near(&self, point: Vec3, mut visit: impl FnMut((LoopGroupId, Vec3))) {
        self.tree.overlapping(&Aabb::of_points([point]), |index| visit(self.items[index as usize].0));
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    hook_groups: Vec<HookGroupId>,
    ranges: Ranges,
    /// The valid groups that are in range of each other, with their distance squared.
    found: Vec<(Wide, HookGroupId, LoopGroupId)>,
    loop_groups: Vec<LoopGroupId>,
    matcher: Matcher,
}

impl Survey {
    /// Pairs the groups that want to hook, the nearest first, so that this step draws them together.
    pub fn before_step(&mut self, state: &mut State) {
        self.hook_groups.clear();
        self.hook_groups.extend(state.hook_groups.iter().map(|(id, _)| id));
        self.find(state, |group| group.eager_hooks().next().is_some());
        self.found.sort_unstable();
        for &(_, id, target) in &self.found {
            let loops = &state.loop_groups[target];
            if loops.is_free() && any_may_pair(state.hook_groups[id].eager_hooks(), &loops.points, state) {
                state.start_hooking(id, target, &mut self.matcher);
            }
        }
        self.hook_groups.iter().for_each(|&id| state.ready_pairs(id));
    }

    /// Moves the engaged groups on, and tells the others what is in their range.
    pub fn after_step(&mut self, state: &mut State) {
        self.hook_groups.iter().for_each(|&id| state.review_pairs(id));
        self.find(state, HookGroup::is_free);
        sort_by_unique_key(&mut self.found, |&(distance, id, target)| (id, distance, target));
        let mut found = self.found.iter().peekable();
        for &id in &self.hook_groups {
            self.loop_groups.clear();
            while let Some(&(.., target)) = found.next_if(|&&(_, of, _)| of == id) {
                self.loop_groups.push(target);
            }
            if !state.hook_groups[id].state().is_engaged() {
                let nearest = self.loop_groups.first().copied();
                self.loop_groups.sort_unstable();
                state.set_near(id, &self.loop_groups, nearest);
            }
        }
        sort_by_unique_key(&mut self.found, |&(_, id, target)| (target, id));
        self.loop_groups.clear();
        self.loop_groups
            .extend(state.loop_groups.iter().filter(|(_, loops)| loops.is_free()).map(|(id, _)| id));
        for &id in &self.loop_groups {
            let is_near = self.found.binary_search_by_key(&id, |&(.., target)| target).is_ok();
            let due = if is_near { HookState::InRange } else { HookState::OutOfRange };
            if state.loop_groups[id].state != due {
                state.loop_groups[id].state = due;
            }
        }
    }

    /// Fills `found`, in no set order, for the hook groups that `seeks` picks.
    fn find(&mut self, state: &State, seeks: impl Fn(&HookGroup) -> bool) {
        self.found.clear();
        let mut seekers = state.hook_groups.iter().filter(|(_, group)| seeks(group)).peekable();
        if seekers.peek().is_none() {
            return;
        }
        self.ranges.items.clear();
        for (id, loops) in state.loop_groups.iter().filter(|(_, loops)| loops.is_free()) {
            let reach = Vec3::splat(loops.props.range + loops.props.range_extension);
            let middle = centroid(&loops.points, state);
            self.ranges.items.extend(middle.map(|middle| ((id, middle), Aabb::about(middle, reach))));
        }
        self.ranges.update();
        for (id, group) in seekers {
            let Some(middle) = centroid(&group.points, state) else { continue };
            self.ranges.near(middle, |(target, theirs)| {
                let (loops, distance) = (&state.loop_groups[target], (theirs - middle).length_squared());
                let within = |range| distance <= Wide::product(range, range);
                let stays = || {
                    within(loops.props.range + loops.props.range_extension)
                        && group.near.binary_search(&target).is_ok()
                };
                if (within(loops.props.range) || stays()) && any_may_pair(&group.points, &loops.points, state)
                {
                    self.found.push((distance, id, target));
                }
            });
        }
    }
}
