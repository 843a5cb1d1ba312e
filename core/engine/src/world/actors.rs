//! Commands on rods, cloth and soft bodies.

use super::changed;
use crate::command::Command;
use crate::{ActorContact, ActorDef, ActorId, ActorProps, ActorTouch, Error, World};

/// Commands on rods, cloth and soft bodies. Attachments, hooks and the commands on particles take
/// them as they do ropes.
impl World {
    /// Adds an actor.
    ///
    /// # Errors
    /// A value is beyond the [`limits`](tautline_base::limits), or a mesh has a bad index or a degenerate
    /// triangle or tetrahedron, which the error names.
    pub fn create_actor(&mut self, def: ActorDef) -> Result<ActorId, Error> {
        self.create(Command::CreateActor(def))
    }

    /// Removes an actor, and with it every attachment of it or to it.
    ///
    /// # Errors
    /// It is gone.
    pub fn remove_actor(&mut self, actor: ActorId) -> Result<(), Error> {
        self.run(Command::RemoveActor(actor))
    }

    /// Changes an actor's properties.
    ///
    /// # Errors
    /// It is gone, a value is beyond the [`limits`](tautline_base::limits), or the material is of another kind.
    pub fn retune_actor(
        &mut self,
        actor: ActorId,
        change: impl FnOnce(&mut ActorProps),
    ) -> Result<(), Error> {
        self.run(Command::RetuneActor(actor, changed(self.state.actors.find(actor)?.props(), change)))
    }

    /// Every point at which an actor pressed on a body during the last tick, by actor.
    pub fn actor_contacts(&self) -> impl Iterator<Item = ActorContact> {
        self.state.actor_contacts()
    }

    /// The same for where it pressed on a rope, on another actor or on itself.
    pub fn actor_touches(&self) -> impl Iterator<Item = ActorTouch> {
        self.state.actor_touches()
    }
}
