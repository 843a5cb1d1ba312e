//! Commands on hook groups and loop groups, and what can be read of them only with the world.

use super::changed;
use crate::command::Command;
use crate::state::rigging::centroid;
use crate::{
    AnchoringPoint, Error, HookGroupDef, HookGroupId, HookGroupProps, LoopGroupDef, LoopGroupId,
    LoopGroupProps, Marker, Vec3, World,
};

/// Commands on hook groups and loop groups. Each fails if an object is gone, a group has no point
/// or a value is beyond the [`limits`](tautline_base::limits).
impl World {
    /// Makes points of bodies and ropes into hooks. The next step finds what is in their range.
    pub fn create_hook_group(&mut self, def: HookGroupDef) -> Result<HookGroupId, Error> {
        self.create(Command::CreateHookGroup(def))
    }

    /// Removes a hook group, which lets go of what it holds.
    pub fn remove_hook_group(&mut self, group: HookGroupId) -> Result<(), Error> {
        self.run(Command::RemoveHookGroup(group))
    }

    /// Changes a hook group's properties. The pairs that it has stay as they are.
    pub fn retune_hook_group(
        &mut self,
        group: HookGroupId,
        change: impl FnOnce(&mut HookGroupProps),
    ) -> Result<(), Error> {
        self.run(Command::RetuneHookGroup(
            group,
            changed(self.state.hook_groups.find(group)?.props(), change),
        ))
    }

    /// Sets [`HookGroupProps::hook`]. On, the group starts hooking with the first step in which it is
    /// in range. Off, it stops hooking at once, or lets go as soon as it is detachable.
    pub fn hook(&mut self, group: HookGroupId, on: bool) -> Result<(), Error> {
        self.run(Command::Hook(group, on))
    }

    /// Breaks the pair of the hook with this index now. If it has none, nothing happens.
    pub fn break_hook(&mut self, group: HookGroupId, point: u32) -> Result<(), Error> {
        self.run(Command::BreakHook(group, point))
    }

    /// Makes points of bodies and ropes into loops.
    pub fn create_loop_group(&mut self, def: LoopGroupDef) -> Result<LoopGroupId, Error> {
        self.create(Command::CreateLoopGroup(def))
    }

    /// Removes a loop group, which its partner lets go of.
    pub fn remove_loop_group(&mut self, group: LoopGroupId) -> Result<(), Error> {
        self.run(Command::RemoveLoopGroup(group))
    }

    /// Changes a loop group's properties.
    pub fn retune_loop_group(
        &mut self,
        group: LoopGroupId,
        change: impl FnOnce(&mut LoopGroupProps),
    ) -> Result<(), Error> {
        self.run(Command::RetuneLoopGroup(
            group,
            changed(self.state.loop_groups.find(group)?.props(), change),
        ))
    }
}

/// Where hooks and loops are.
impl World {
    /// Where a hook or a loop is, unless its body or rope is gone.
    pub fn point_position(&self, point: &AnchoringPoint) -> Option<Vec3> {
        point.seat()?.find(&self.state)
    }

    /// The mean position of some points, such as a group's. Those on something that is gone do not count.
    pub fn centroid(&self, points: &[AnchoringPoint]) -> Option<Vec3> {
        centroid(points, &self.state)
    }

    /// A marker for a hook group's centroid, and then one for each hook. A group that is gone,
    /// disabled or not displayed has none.
    pub fn hook_markers(&self, group: HookGroupId) -> impl Iterator<Item = Marker> {
        self.hook_group(group).into_iter().flat_map(|group| group.markers(&self.state))
    }

    /// The same for a loop group. What is attached has none, since its hook's marker is there.
    pub fn loop_markers(&self, group: LoopGroupId) -> impl Iterator<Item = Marker> {
        self.loop_group(group).into_iter().flat_map(|group| group.markers(&self.state))
    }
}
