//! Loop groups.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::limits::MAX_GROUPS;
use tautline_base::reusing_clone;

use super::{AnchoringPoint, HookState, LoopGroupProps, Seat};
use crate::store::Stored;
use crate::{BodyId, HookGroupId, LoopGroupId};

/// A loop group in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Debug, Serialize, Deserialize)]
pub struct LoopGroup {
    pub(crate) props: LoopGroupProps,
    pub(crate) points: Vec<AnchoringPoint>,
    pub(crate) state: HookState,
    pub(crate) partner: Option<HookGroupId>,
    #[serde(skip)]
    pub(crate) cache: (),
}

reusing_clone!(LoopGroup { props, points, state, partner, cache });

impl LoopGroup {
    /// Its name, tag, range and the rest that can be retuned.
    pub fn props(&self) -> &LoopGroupProps {
        &self.props
    }

    /// Its loops.
    pub fn points(&self) -> &[AnchoringPoint] {
        &self.points
    }

    /// The load: the body that its first loop on a body is on.
    pub fn body(&self) -> Option<BodyId> {
        self.points.iter().find_map(|point| match point.seat()? {
            Seat::Body(body, _) => Some(body),
            Seat::Rope(..) | Seat::Actor(..) => None,
        })
    }

    /// That of its [`partner`](Self::partner), or else whether any valid hook group is in range.
    pub fn state(&self) -> HookState {
        self.state
    }

    /// The hook group that is hooking it or has hooked it.
    pub fn partner(&self) -> Option<HookGroupId> {
        self.partner
    }

    /// Whether it takes part, and is not taken.
    pub(crate) fn is_free(&self) -> bool {
        self.props.enabled && self.partner.is_none()
    }
}

impl Stored for LoopGroup {
    type Id = LoopGroupId;
    type Cache = ();
    const PLURAL: &'static str = "loop groups";
    const MOST: u32 = MAX_GROUPS;
    const PAGE: usize = 4;
    const HAS_BUFFERS: bool = true;

    fn cache(&self) -> &() {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut () {
        &mut self.cache
    }
}
