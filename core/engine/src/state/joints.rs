//! Makes, changes, breaks and removes joints.

use alloc::vec::Vec;

use tautline_base::error::require;

use super::State;
use crate::model::joint::{Joint, JointDef, JointKind, JointProps, Site};
use crate::{BodyId, Error, EventKind, Fx, JointId, Vec3, Wide};

impl State {
    pub fn create_joint(&mut self, def: &JointDef) -> Result<JointId, Error> {
        let joint = match def.site {
            Site::Mesh(joints) if def.kind == JointKind::Gear => {
                joints.into_iter().try_for_each(|id| self.joints.find(id).map(drop))?;
                require(def.body_b.is_none(), "body_b", "of a gear follows from its `joints`")
                    .and(require(def.frame_b.is_none(), "frame_b", "means nothing to a gear"))
                    .and_then(|()| Joint::gear(joints, &def.props, &self.joints, &self.bodies))
            }
            _ => {
                self.bodies.find(def.body_a)?;
                def.body_b.map(|body| self.bodies.find(body)).transpose()?;
                Joint::new(def, &self.bodies)
            }
        };
        let joint = joint.map_err(|fault| fault.of("joint", &def.props.name))?;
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
        self.lose_gears(id);
        self.joints.remove(id)
    }

    /// The gears on a joint, in no set order. Each has one of that joint's bodies.
    fn gears_on(&self, id: JointId) -> impl Iterator<Item = (JointId, &Joint)> {
        let near = self.joints[id].coupling.bodies().flat_map(|body| self.joints.mentioning(body));
        near.filter(move |(_, gear)| gear.geared_joints().is_some_and(|joints| joints.contains(&id)))
    }

    /// Removes the gears on a joint that is about to go.
    fn lose_gears(&mut self, id: JointId) {
        self.joints.expect_search();
        while let Some(gear) = self.gears_on(id).map(|(gear, _)| gear).min() {
            self.wake_jointed(gear);
            let props = &self.joints[gear].props;
            self.header.raise(EventKind::JointLost(gear), &props.name, props.tag);
            _ = self.joints.remove(gear);
        }
    }

    /// The joints of a body that have gears.
    fn geared_joints_of(&mut self, body: BodyId) -> Vec<JointId> {
        let mut joints = self.joints.list_mentioning(body);
        joints.retain(|&id| {
            matches!(self.joints[id].kind(), JointKind::Hinge | JointKind::Slider)
                && self.gears_on(id).next().is_some()
        });
        joints
    }

    /// Removes the gears on the joints of a body that is about to go.
    pub fn lose_gears_of(&mut self, body: BodyId) {
        self.geared_joints_of(body).into_iter().for_each(|id| self.lose_gears(id));
    }

    /// Gives those gears the bodies that they are due, once a body has changed its kind.
    pub fn reseat_gears_of(&mut self, body: BodyId) {
        for id in self.geared_joints_of(body) {
            for gear in Vec::from_iter(self.gears_on(id).map(|(gear, _)| gear)) {
                if let Some(Ok([child, parent])) = self.joints[gear].due_bodies(&self.joints, &self.bodies) {
                    let coupling = &mut self.joints[gear].coupling;
                    (coupling.body_a, coupling.body_b) = (child, Some(parent));
                    self.wake_jointed(gear);
                }
            }
        }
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
        if !joint.broken
            && (exceeds(joint.force_vector(), joint.props.break_force)
                || exceeds(joint.torque_vector(), joint.props.break_torque))
        {
            self.break_joint(id);
        }
    }

    /// The gears on it break with it.
    fn break_joint(&mut self, id: JointId) {
        let props = &self.joints[id].props;
        self.header.raise(EventKind::JointBroke(id), &props.name, props.tag);
        self.wake_jointed(id);
        self.joints[id].broken = true;
        while let Some(gear) = self.gears_on(id).filter(|(_, gear)| !gear.broken).map(|(gear, _)| gear).min()
        {
            self.break_joint(gear);
        }
    }

    fn wake_jointed(&mut self, id: JointId) {
        if !self.joints[id].broken {
            self.joints[id].coupling.bodies().for_each(|body| self.disturb(body));
        }
    }
}
