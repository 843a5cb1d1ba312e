//! One hook, and what it has been paired with.

use serde::{Deserialize, Serialize};

use crate::{Fx, Vec3};

/// What a hook is paired with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Partner {
    /// The point with this index in the [target](crate::HookGroup::target).
    Loop(u32),
    /// The hook group's [default point](crate::HookGroup::default_point).
    Default,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    #[default]
    Apart,
    Drawn,
    Attached,
    /// It keeps its partner, to go back to, for as long as its group keeps its target.
    Broken,
}

/// One hook's constraint, as the last step left it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HookPair {
    pub(crate) stage: Stage,
    pub(crate) partner: Option<Partner>,
    pub(crate) force: Vec3,
    pub(crate) distance: Fx,
    pub(crate) overloads: u32,
    /// What is left of the gap at which a particle attached, from the other point along its axes.
    pub(crate) play: Vec3,
    /// The tick that its break belongs to, and where the hook was.
    pub(crate) rupture: Option<(u64, Vec3)>,
}

impl HookPair {
    /// What the hook is being drawn to or is attached to. `None` if the constraint is not active.
    pub fn partner(&self) -> Option<Partner> {
        self.partner.filter(|_| self.is_active())
    }

    /// Whether the hook holds its partner.
    pub fn is_attached(&self) -> bool {
        self.stage == Stage::Attached
    }

    /// Whether it has broken, and stays apart until `hook` goes off and on again.
    pub fn is_broken(&self) -> bool {
        self.stage == Stage::Broken
    }

    /// Where the hook was when it broke, if it did so in the last step or has since.
    pub fn broken_position(&self) -> Option<Vec3> {
        self.rupture.map(|(_, position)| position)
    }

    /// The magnitude of [`force_vector`](Self::force_vector), in newtons.
    pub fn force(&self) -> Fx {
        self.force.length()
    }

    /// The force that it put on the hook, in newtons along world axes, averaged over the tick.
    pub fn force_vector(&self) -> Vec3 {
        self.force
    }

    /// How far the hook is from its partner, in metres, or 0 if it has none.
    pub fn distance(&self) -> Fx {
        self.distance
    }

    /// For how many ticks its force has been above [`max_tension`](crate::Breakage::max_tension).
    pub fn overload_count(&self) -> u32 {
        self.overloads
    }

    pub(crate) fn is_active(&self) -> bool {
        matches!(self.stage, Stage::Drawn | Stage::Attached)
    }

    /// Starts again, drawn to a partner or with none.
    pub(crate) fn aim_at(&mut self, partner: Option<Partner>) {
        let stage = if partner.is_some() { Stage::Drawn } else { Stage::Apart };
        *self = Self { stage, partner, rupture: self.rupture, ..Self::default() };
    }

    /// Forgets its partner. A broken one stays broken.
    pub(crate) fn part(&mut self) {
        if self.is_broken() { self.partner = None } else { self.aim_at(None) }
    }
}
