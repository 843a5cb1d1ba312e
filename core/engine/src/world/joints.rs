//! Commands on joints.

use super::changed;
use crate::command::Command;
use crate::{Error, JointDef, JointId, JointProps, World};

/// Commands on joints. Each fails if an object is gone, a property does not suit the joint's kind
/// or a value is beyond the [`limits`](tautline_base::limits).
impl World {
    /// Joins a body to another, or to the world.
    pub fn create_joint(&mut self, def: JointDef) -> Result<JointId, Error> {
        self.create(Command::CreateJoint(def))
    }

    /// Removes a joint, broken or not.
    pub fn remove_joint(&mut self, joint: JointId) -> Result<(), Error> {
        self.run(Command::RemoveJoint(joint))
    }

    /// Changes a joint's properties. A broken one stays broken.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// use tautline::{BodyDef, JointDef, Motor, Vec3, World, fx};
    ///
    /// let mut world = World::default();
    /// let trolley = world.create_body(BodyDef::dynamic())?;
    /// let rail = world.create_joint(JointDef::slider(trolley, Vec3::X))?;
    /// let motor = Motor::Position { target: fx!(2), max_speed: fx!(1), max_effort: fx!(50) };
    /// world.retune_joint(rail, |props| props.motor = Some(motor))?;
    /// (0..180).for_each(|_| world.step());
    /// assert!((world[rail].offset() - fx!(2)).abs() < fx!(0.001));
    /// # Ok::<(), tautline::Error>(())
    /// ```
    pub fn retune_joint(
        &mut self,
        joint: JointId,
        change: impl FnOnce(&mut JointProps),
    ) -> Result<(), Error> {
        self.run(Command::RetuneJoint(joint, changed(self.state.joints.find(joint)?.props(), change)))
    }
}
