//! Controls: standing orders that push a body, steer it, or keep particles on a surface.

mod def;
mod effect;

pub use def::{ControlDef, ControlProps};
pub use effect::Effect;
use serde::{Deserialize, Serialize};
use tautline_base::limits::MAX_CONTROLS;

use super::sleep::{Bond, Member};
use crate::store::Stored;
use crate::store::indexed::Naming;
use crate::{BodyId, ControlId, Place, RopeId, Vec3};

/// What a control acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Subject {
    Body(BodyId),
    /// The particles from one place to another.
    Rope(RopeId, [Place; 2]),
}

/// A control in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Control {
    pub(crate) props: ControlProps,
    pub(crate) subject: Subject,
    pub(crate) target: Option<BodyId>,
    /// The velocity at which a body that it moves would go without it.
    pub(crate) own_velocity: Vec3,
    pub(crate) count: u32,
    #[serde(skip)]
    pub(crate) cache: (),
}

impl Control {
    /// Its name, tag, effect and the rest that can be retuned.
    pub fn props(&self) -> &ControlProps {
        &self.props
    }

    /// The body that it acts on, unless that is a rope.
    pub fn body(&self) -> Option<BodyId> {
        if let Subject::Body(body) = self.subject { Some(body) } else { None }
    }

    /// The rope that it acts on, unless that is a body.
    pub fn rope(&self) -> Option<RopeId> {
        if let Subject::Rope(rope, _) = self.subject { Some(rope) } else { None }
    }

    /// The body that it goes by.
    pub fn target(&self) -> Option<BodyId> {
        self.target
    }

    /// How many particles it expelled, or kept on the surface, during the last tick.
    pub fn count(&self) -> u32 {
        self.count
    }

    pub(crate) fn member(&self) -> Member {
        match self.subject {
            Subject::Body(body) => body.into(),
            Subject::Rope(rope, _) => rope.into(),
        }
    }

    pub(crate) fn bond(&self) -> Option<Bond> {
        let target = self.target.filter(|_| self.props.enabled)?;
        Some(Bond { members: [target.into(), self.member()], carries: self.body().is_some() })
    }
}

impl Naming for Control {
    fn bodies(&self) -> [Option<BodyId>; 2] {
        [self.body(), self.target]
    }
}

impl Stored for Control {
    type Id = ControlId;
    type Cache = ();
    const PLURAL: &'static str = "controls";
    const MOST: u32 = MAX_CONTROLS;
    const PAGE: usize = 16;

    fn cache(&self) -> &() {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut () {
        &mut self.cache
    }
}
