//! Commands on ropes and attachments.

use super::changed;
use crate::command::Command;
use crate::{
    AttachmentDef, AttachmentId, AttachmentProps, Error, Place, RopeDef, RopeId, RopeProps, Vec3, World,
};

/// Commands on ropes and attachments. Each fails if an object is gone, a place is off its rope or
/// a value is beyond the [`limits`](crate::limits).
impl World {
    /// Adds a rope.
    pub fn create_rope(&mut self, def: RopeDef) -> Result<RopeId, Error> {
        self.create(Command::CreateRope(def))
    }

    /// Removes a rope, and with it every attachment of it or to it.
    pub fn remove_rope(&mut self, rope: RopeId) -> Result<(), Error> {
        self.run(Command::RemoveRope(rope))
    }

    /// Changes a rope's properties.
    pub fn retune_rope(&mut self, rope: RopeId, change: impl FnOnce(&mut RopeProps)) -> Result<(), Error> {
        self.run(Command::RetuneRope(rope, changed(self.state.ropes.find(rope)?.props(), change)))
    }

    /// Puts a particle somewhere at once, such as where it is to be attached. The rest of the rope
    /// is drawn after it. A particle that is already held goes back to its attachment.
    pub fn set_particle_position(
        &mut self,
        rope: RopeId,
        particle: Place,
        position: Vec3,
    ) -> Result<(), Error> {
        self.run(Command::SetParticle { rope, place: particle, position: Some(position), velocity: None })
    }

    /// Sets a particle's velocity, in m/s.
    pub fn set_particle_velocity(
        &mut self,
        rope: RopeId,
        particle: Place,
        velocity: Vec3,
    ) -> Result<(), Error> {
        self.run(Command::SetParticle { rope, place: particle, position: None, velocity: Some(velocity) })
    }

    /// Strikes a particle, in N·s.
    pub fn apply_particle_impulse(
        &mut self,
        rope: RopeId,
        particle: Place,
        impulse: Vec3,
    ) -> Result<(), Error> {
        self.run(Command::ParticleImpulse { rope, place: particle, impulse })
    }

    /// Attaches particles where they are.
    pub fn create_attachment(&mut self, def: AttachmentDef) -> Result<AttachmentId, Error> {
        self.create(Command::CreateAttachment(def))
    }

    /// Removes an attachment, broken or not.
    pub fn remove_attachment(&mut self, attachment: AttachmentId) -> Result<(), Error> {
        self.run(Command::RemoveAttachment(attachment))
    }

    /// Changes an attachment's properties. A broken one stays broken.
    pub fn retune_attachment(
        &mut self,
        attachment: AttachmentId,
        change: impl FnOnce(&mut AttachmentProps),
    ) -> Result<(), Error> {
        let props = changed(self.state.attachments.find(attachment)?.props(), change);
        self.run(Command::RetuneAttachment(attachment, props))
    }
}
