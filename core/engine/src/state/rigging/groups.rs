//! Makes and checks groups against what their points are on.

use alloc::vec;
use alloc::vec::Vec;

use tautline_base::error::{Checked, each_within, require};
use tautline_base::limits::MAX_SIZE;

use super::points::{check_all, resolve_all};
use crate::model::rigging::def::inside;
use crate::model::rigging::hooks::{HookGroup, HookState};
use crate::model::rigging::loops::LoopGroup;
use crate::model::rigging::{AnchoringPoint, HookGroupDef, HookPair, LoopGroupDef, Partner};
use crate::state::State;

impl HookGroup {
    pub(super) fn new(def: &HookGroupDef, state: &State) -> Checked<Self> {
        let default_point = def.default_point.as_ref().map(|point| point.resolved(state));
        let group = Self {
            props: def.props.clone(),
            points: resolve_all(&def.points, state)?,
            default_point: default_point.transpose().map_err(inside("default_point"))?,
            pairs: vec![HookPair::default(); def.points.len()],
            state: HookState::OutOfRange,
            near: Vec::new(),
            target: None,
            has_held: false,
            is_detachable: false,
            cache: Vec::new(),
        };
        group.check(state).map(|()| group)
    }

    /// Checks a new or decoded group against the objects that it names.
    pub(super) fn check(&self, state: &State) -> Checked {
        self.props.check()?;
        check_all(&self.points, state)?;
        self.default_point
            .iter()
            .try_for_each(|point| point.check(state))
            .map_err(inside("default_point"))?;
        require(self.pairs.len() == self.points.len(), "points", "does not have one pair for each")?;
        let is_sound = match self.state {
            HookState::OutOfRange => self.near.is_empty(),
            HookState::InRange => !self.near.is_empty() && self.near.is_sorted_by(|a, b| a < b),
            HookState::Hooking | HookState::Hooked => self.near.len() == 1,
        };
        let exists = |&loops| state.loop_groups.get(loops).is_some();
        let is_near = self.target.map_or(self.near.is_empty(), |target| self.near.contains(&target));
        require(is_sound && is_near && self.near.iter().all(exists), "target", "does not fit its state")?;
        for (hook, pair) in self.points.iter().zip(&self.pairs) {
            each_within("points", pair.play, MAX_SIZE)?;
            let is_sound = match pair.partner {
                None => !pair.is_active(),
                Some(partner) => {
                    hook.seat.is_some() && self.point_of(partner, state).is_some_and(|to| to.seat.is_some())
                }
            };
            require(is_sound, "points", "has a hook that is paired with nothing")?;
        }
        Ok(())
    }

    /// The point that a partner stands for, while the group is engaged.
    pub(super) fn point_of<'a>(&'a self, partner: Partner, state: &'a State) -> Option<&'a AnchoringPoint> {
        let loops = self.partner()?;
        match partner {
            Partner::Loop(index) => state.loop_groups[loops].points.get(index as usize),
            Partner::Default => self.default_point.as_ref(),
        }
    }
}

impl LoopGroup {
    pub(super) fn new(def: &LoopGroupDef, state: &State) -> Checked<Self> {
        let (props, points) = (def.props.clone(), resolve_all(&def.points, state)?);
        let group = Self { props, points, state: HookState::OutOfRange, partner: None, cache: () };
        group.check(state).map(|()| group)
    }

    /// Checks a new or decoded group against the bodies and ropes that it names.
    pub(super) fn check(&self, state: &State) -> Checked {
        self.props.check().and_then(|()| check_all(&self.points, state))
    }
}
