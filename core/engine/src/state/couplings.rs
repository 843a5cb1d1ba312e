//! Finds the couplings of joints and of anchors alike.

use super::State;
use crate::BodyId;
use crate::model::joint::JointProps;
use crate::model::joint::coupling::{Coupling, CouplingId};
use crate::model::sleep::Bond;

impl Coupling {
    #[inline]
    pub(super) fn bond(&self) -> Option<Bond> {
        Some(Bond::new(self.body_a, self.body_b?))
    }
}

impl State {
    /// Every coupling that holds, with its limits, friction, motor and priority if it has any.
    pub fn couplings(&self) -> impl Iterator<Item = (CouplingId, &Coupling, Option<&JointProps>)> {
        let anchors = self
            .anchors
            .iter()
            .filter_map(|(id, anchor)| Some((CouplingId::Anchor(id), anchor.coupling.as_ref()?, None)));
        let joints = self.joints.iter().filter(|(_, joint)| !joint.broken);
        joints.map(|(id, joint)| (CouplingId::Joint(id), &joint.coupling, Some(&joint.props))).chain(anchors)
    }

    /// One of [`couplings`](Self::couplings), for writing.
    pub fn coupling_mut(&mut self, id: CouplingId) -> &mut Coupling {
        match id {
            CouplingId::Joint(id) => &mut self.joints[id].coupling,
            CouplingId::Anchor(id) => self.anchors[id].coupling.as_mut().expect("it was listed"),
        }
    }

    pub fn coupling_bonds(&self) -> impl Iterator<Item = Bond> {
        self.couplings().filter_map(|(_, coupling, _)| coupling.bond())
    }

    /// The coupled, carried or hooked bodies that must not collide. A pair can come twice, and either way round.
    pub fn uncolliding_pairs(&self) -> impl Iterator<Item = [BodyId; 2]> {
        let couplings = self.couplings().filter(|(_, coupling, _)| !coupling.collide);
        couplings
            .filter_map(|(_, coupling, _)| Some([coupling.body_a, coupling.body_b?]))
            .chain(self.carried_by_dynamic())
            .chain(self.gripped_bodies())
    }
}
