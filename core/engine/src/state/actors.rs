//! Creates and retunes actors, and lists what they touch.

use super::State;
use crate::model::actor::{Actor, ActorContact, ActorDef, ActorProps, ActorTouch, Graze};
use crate::model::sleep::Bond;
use crate::{ActorId, Error, Fx};

/// Each thing in a sorted list once.
fn touched<Other: Copy + PartialEq>(grazes: &[Graze<Other>]) -> impl Iterator<Item = Other> {
    grazes.chunk_by(|a, b| a.other == b.other).map(|grazes| grazes[0].other)
}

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
        all.filter(|(_, graze)| self.bodies.get(graze.other).is_some())
    }

    /// One for each actor and each thing that it touches.
    pub fn grazing_bonds(&self) -> impl Iterator<Item = Bond> {
        self.actors.iter().flat_map(|(id, _)| self.grazing_bonds_of(id))
    }

    pub(super) fn grazing_bonds_of(&self, id: ActorId) -> impl Iterator<Item = Bond> {
        let bodies = touched(&self.actors[id].grazes).filter(|&body| self.bodies.get(body).is_some());
        let sets = touched(&self.actors[id].brushes).filter(|&set| self.get_particles(set).is_some());
        bodies.map(move |body| Bond::new(id, body)).chain(sets.map(move |set| Bond::new(id, set)))
    }

    pub fn actor_touches(&self) -> impl Iterator<Item = ActorTouch> {
        let all =
            self.actors.iter().flat_map(|(id, actor)| actor.brushes.iter().map(move |brush| (id, brush)));
        let pressing =
            all.filter(|(_, brush)| brush.force > Fx::ZERO && self.get_particles(brush.other).is_some());
        pressing.map(|(actor, &Graze { other, point, normal, force, .. })| ActorTouch {
            actor,
            other,
            point,
            normal,
            force,
        })
    }

    pub fn actor_contacts(&self) -> impl Iterator<Item = ActorContact> {
        let pressing = self.grazes().filter(|(_, graze)| graze.force > Fx::ZERO);
        pressing.map(|(actor, &Graze { other: body, point, normal, force, .. })| ActorContact {
            actor,
            body,
            point,
            normal,
            force,
        })
    }
}
