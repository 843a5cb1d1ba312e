//! Creates and retunes actors, and lists what they touch.

use super::State;
use crate::model::actor::{Actor, ActorContact, ActorDef, ActorProps, Graze};
use crate::model::sleep::Bond;
use crate::{ActorId, Error, Fx};

impl State {
    pub fn create_actor(&mut self, def: &ActorDef) -> Result<ActorId, Error> {
        let actor = Actor::new(def).map_err(|fault| fault.of(def.props.material.label(), &def.props.name))?;
        self.ask_particle_room(actor.positions.len())?;
        self.actors.insert(actor)
    }

    pub fn retune_actor(&mut self, id: ActorId, props: &ActorProps) -> Result<(), Error> {
        let actor = self.actors.find(id)?;
        let checked = props.check().and_then(|()| actor.form.check_material(props));
        checked.map_err(|fault| fault.of(actor.props.material.label(), &actor.props.name))?;
        self.actors[id].props = props.clone();
        self.wake(id);
        Ok(())
    }

    fn grazes(&self) -> impl Iterator<Item = (ActorId, &Graze)> {
        let all =
            self.actors.iter().flat_map(|(id, actor)| actor.grazes.iter().map(move |graze| (id, graze)));
        all.filter(|(_, graze)| self.bodies.get(graze.body).is_some())
    }

    /// One for each actor and each body that it touches.
    pub fn grazing_bonds(&self) -> impl Iterator<Item = Bond> {
        self.actors.iter().flat_map(|(id, _)| self.grazing_bonds_of(id))
    }

    pub(super) fn grazing_bonds_of(&self, id: ActorId) -> impl Iterator<Item = Bond> {
        let bodies = self.actors[id].grazes.chunk_by(|a, b| a.body == b.body).map(|grazes| grazes[0].body);
        bodies.filter(|&body| self.bodies.get(body).is_some()).map(move |body| Bond::new(id, body))
    }

    pub fn actor_contacts(&self) -> impl Iterator<Item = ActorContact> {
        let pressing = self.grazes().filter(|(_, graze)| graze.force > Fx::ZERO);
        pressing.map(|(actor, &Graze { body, point, normal, force, .. })| ActorContact {
            actor,
            body,
            point,
            normal,
            force,
        })
    }
}
