//! Makes, changes, breaks and removes joints.

use super::State;
use crate::model::joint::{Joint, JointDef, JointProps};
use crate::{BodyId, Error, EventKind, Fx, JointId, Vec3, Wide};

impl State {
    pub fn create_joint(&mut self, def: &JointDef) -> Result<JointId, Error> {
        self.bodies.find(def.body_a)?;
        def.body_b.map(|body| self.bodies.find(body)).transpose()?;
        let joint = Joint::new(def, &self.bodies).map_err(|fault| fault.of("joint", &def.props.name))?;
        let id = self.joints.insert(joint)?;
        self.wake_jointed(id);
        Ok(id)
    }

    pub fn retune_joint(&mut self, id: JointId, props: &JointProps) -> Result<(), Error> {
        let joint = self.joints.find_mut(id)?;
        joint.retune(props).map_err(|fault| fault.of("joint", &joint.props.name))?;
        self.wake_jointed(id);
        Ok(())
    }

    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.joints.find(id)?;
        self.wake_jointed(id);
        self.joints.remove(id)
    }

    /// Removes the joints of a body that is gone.
    pub fn lose_joints(&mut self, body: BodyId) {
        self.joints.remove_mentioning(body, |id, lost| {
            self.header.raise(EventKind::JointLost(id), &lost.props.name, lost.props.tag)
        });
    }

    /// Breaks a joint if the tick's load was too much for it.
    pub fn break_joint_if_overloaded(&mut self, id: JointId) {
        let joint = &self.joints[id];
        let exceeds = |load: Vec3, most: Option<Fx>| {
            most.is_some_and(|most| load.length_squared() > Wide::product(most, most))
        };
        if exceeds(joint.force_vector(), joint.props.break_force)
            || exceeds(joint.torque_vector(), joint.props.break_torque)
        {
            self.header.raise(EventKind::JointBroke(id), &joint.props.name, joint.props.tag);
            self.wake_jointed(id);
            self.joints[id].broken = true;
        }
    }

    fn wake_jointed(&mut self, id: JointId) {
        if !self.joints[id].broken {
            self.joints[id].coupling.bodies().for_each(|body| self.disturb(body));
        }
    }
}
