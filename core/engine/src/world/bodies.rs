//! Commands on bodies.

use super::changed;
use crate::command::Command;
use crate::{BodyDef, BodyId, BodyProps, Error, Fx, Pose, Vec3, World};

/// Commands on bodies. Each fails if its body is gone or a value is beyond the
/// [`limits`](tautline_base::limits), and a push fails unless the body is dynamic. Vectors and points are
/// in world space.
impl World {
    /// Adds a body.
    pub fn create_body(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        self.create(Command::CreateBody(def))
    }

    /// Removes a body, and with it whatever holds on to it.
    pub fn remove_body(&mut self, body: BodyId) -> Result<(), Error> {
        self.run(Command::RemoveBody(body))
    }

    /// Changes a body's properties.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// # use tautline::{BodyDef, World, fx};
    /// # let mut world = World::default();
    /// # let bucket = world.create_body(BodyDef::dynamic())?;
    /// world.retune_body(bucket, |props| props.mass += fx!(20))?;
    /// assert_eq!(world[bucket].props().mass, fx!(21));
    /// # Ok::<(), tautline::Error>(())
    /// ```
    pub fn retune_body(&mut self, body: BodyId, change: impl FnOnce(&mut BodyProps)) -> Result<(), Error> {
        self.run(Command::RetuneBody(body, changed(self.state.bodies.find(body)?.props(), change)))
    }

    /// Puts a body somewhere at once, without passing through what lies between. Its ropes follow in the next step,
    /// and a fixed or kinematic body tows the loads that they would no longer reach.
    pub fn set_pose(&mut self, body: BodyId, pose: impl Into<Pose>) -> Result<(), Error> {
        self.run(Command::SetPose(body, pose.into()))
    }

    /// Puts a body somewhere at once, and with it as one piece all that can be pushed and is tied, hooked or jointed to it.
    /// Their velocities turn with them.
    pub fn teleport(&mut self, body: BodyId, pose: impl Into<Pose>) -> Result<(), Error> {
        self.run(Command::Teleport(body, pose.into()))
    }

    /// Tells a [`Character`](crate::Character) to make for a velocity over its ground, in m/s, until it is told another.
    /// Only the level part of the velocity counts.
    pub fn walk(&mut self, character: BodyId, velocity: Vec3) -> Result<(), Error> {
        self.run(Command::Walk(character, velocity))
    }

    /// Has a [`Character`](crate::Character) leave its ground at a speed, in m/s, as the next step begins. One that has no
    /// ground then does nothing.
    pub fn jump(&mut self, character: BodyId, speed: Fx) -> Result<(), Error> {
        self.run(Command::Jump(character, speed))
    }

    /// Moves a kinematic body to a pose during the next step, with the velocities that this
    /// takes, so that what it holds is drawn along. It then stays there.
    pub fn move_to(&mut self, body: BodyId, pose: impl Into<Pose>) -> Result<(), Error> {
        self.run(Command::MoveTo(body, pose.into()))
    }

    /// Sets the velocity of a body's centre of mass, in m/s.
    pub fn set_velocity(&mut self, body: BodyId, velocity: Vec3) -> Result<(), Error> {
        self.run(Command::SetVelocity { body, linear: Some(velocity), angular: None })
    }

    /// Sets a body's angular velocity, in rad/s.
    pub fn set_angular_velocity(&mut self, body: BodyId, angular_velocity: Vec3) -> Result<(), Error> {
        self.run(Command::SetVelocity { body, linear: None, angular: Some(angular_velocity) })
    }

    /// Strikes a body at its centre of mass, in N·s.
    pub fn apply_impulse(&mut self, body: BodyId, impulse: Vec3) -> Result<(), Error> {
        self.run(Command::Impulse { body, impulse, point: None, angular: Vec3::ZERO })
    }

    /// Strikes a body at a point, in N·s.
    pub fn apply_impulse_at(&mut self, body: BodyId, impulse: Vec3, point: Vec3) -> Result<(), Error> {
        self.run(Command::Impulse { body, impulse, point: Some(point), angular: Vec3::ZERO })
    }

    /// Twists a body at once, in N·m·s.
    pub fn apply_angular_impulse(&mut self, body: BodyId, angular_impulse: Vec3) -> Result<(), Error> {
        self.run(Command::Impulse { body, impulse: Vec3::ZERO, point: None, angular: angular_impulse })
    }

    /// Pushes a body at its centre of mass during the next step, in newtons.
    pub fn apply_force(&mut self, body: BodyId, force: Vec3) -> Result<(), Error> {
        self.run(Command::Force { body, force, point: None, torque: Vec3::ZERO })
    }

    /// Pushes a body at a point during the next step, in newtons.
    pub fn apply_force_at(&mut self, body: BodyId, force: Vec3, point: Vec3) -> Result<(), Error> {
        self.run(Command::Force { body, force, point: Some(point), torque: Vec3::ZERO })
    }

    /// Twists a body during the next step, in N·m.
    pub fn apply_torque(&mut self, body: BodyId, torque: Vec3) -> Result<(), Error> {
        self.run(Command::Force { body, force: Vec3::ZERO, point: None, torque })
    }
}
