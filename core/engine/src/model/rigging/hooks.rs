//! Hook groups.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::limits::MAX_GROUPS;
use tautline_base::reusing_clone;

use super::{AnchoringPoint, HookGroupProps, HookPair};
use crate::model::joint::CouplingCache;
use crate::store::Stored;
use crate::{HookGroupId, LoopGroupId};

/// How far a hook group or a loop group has got with hooking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum HookState {
    /// No valid partner is near enough.
    OutOfRange,
    /// One is.
    InRange,
    /// It has a partner, and some pair is still being drawn together.
    Hooking,
    /// Every pair is attached.
    Hooked,
}

impl HookState {
    /// Its name in a trace, such as `in_range`.
    pub fn label(self) -> &'static str {
        match self {
            Self::OutOfRange => "out_of_range",
            Self::InRange => "in_range",
            Self::Hooking => "hooking",
            Self::Hooked => "hooked",
        }
    }

    /// Whether the group has taken a partner: it is hooking or hooked.
    pub fn is_engaged(self) -> bool {
        self >= Self::Hooking
    }
}

/// A hook group in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Debug, Serialize, Deserialize)]
pub struct HookGroup {
    pub(crate) props: HookGroupProps,
    pub(crate) points: Vec<AnchoringPoint>,
    pub(crate) default_point: Option<AnchoringPoint>,
    pub(crate) pairs: Vec<HookPair>,
    pub(crate) state: HookState,
    /// The loop groups in range, by ascending id. While it is engaged, its partner alone.
    pub(crate) near: Vec<LoopGroupId>,
    pub(crate) target: Option<LoopGroupId>,
    /// Whether it has been hooked since it was paired, so that it may be carrying a load.
    pub(crate) has_held: bool,
    pub(crate) is_detachable: bool,
    /// For each pair, or none.
    #[serde(skip)]
    pub(crate) cache: Vec<CouplingCache>,
}

reusing_clone!(HookGroup {
    props,
    points,
    default_point,
    pairs,
    state,
    near,
    target,
    has_held,
    is_detachable,
    cache
});

impl HookGroup {
    /// Its name, tag, `hook` input and the rest that can be retuned.
    pub fn props(&self) -> &HookGroupProps {
        &self.props
    }

    /// Its hooks.
    pub fn points(&self) -> &[AnchoringPoint] {
        &self.points
    }

    /// Where the hooks go that are left over.
    pub fn default_point(&self) -> Option<&AnchoringPoint> {
        self.default_point.as_ref()
    }

    /// The constraint of each of its [`points`](Self::points).
    pub fn pairs(&self) -> &[HookPair] {
        &self.pairs
    }

    /// How far it has got.
    pub fn state(&self) -> HookState {
        self.state
    }

    /// The loop group that it is hooking or has hooked, or else the nearest one in range.
    pub fn target(&self) -> Option<LoopGroupId> {
        self.target
    }

    /// Whether it is hooked, and would let go if `hook` went off.
    pub fn is_detachable(&self) -> bool {
        self.is_detachable
    }

    /// The loop group that it has taken.
    pub(crate) fn partner(&self) -> Option<LoopGroupId> {
        self.target().filter(|_| self.state.is_engaged())
    }

    /// Whether it takes part, and has no partner.
    pub(crate) fn is_free(&self) -> bool {
        self.props.enabled && !self.state.is_engaged()
    }

    /// The hooks that it would pair now.
    pub(crate) fn eager_hooks(&self) -> impl Iterator<Item = &AnchoringPoint> {
        let count = if self.is_free() && self.props.hook { self.points.len() } else { 0 };
        self.points[..count]
            .iter()
            .zip(&self.pairs)
            .filter(|(_, pair)| !pair.is_broken())
            .map(|(hook, _)| hook)
    }

    /// Its hooks and its default point.
    pub(crate) fn all_points(&self) -> impl Iterator<Item = &AnchoringPoint> {
        self.points.iter().chain(&self.default_point)
    }

    pub(crate) fn all_points_mut(&mut self) -> impl Iterator<Item = &mut AnchoringPoint> {
        self.points.iter_mut().chain(&mut self.default_point)
    }
}

impl Stored for HookGroup {
    type Id = HookGroupId;
    type Cache = Vec<CouplingCache>;
    const PLURAL: &'static str = "hook groups";
    const MOST: u32 = MAX_GROUPS;
    const PAGE: usize = 1;
    const HAS_BUFFERS: bool = true;

    fn cache(&self) -> &Vec<CouplingCache> {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut Vec<CouplingCache> {
        &mut self.cache
    }
}
