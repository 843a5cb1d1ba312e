//! For each body and actor, the sizes of the forces of all that touches or holds it, added up.

use std::collections::HashMap;

use tautline::{ActorId, BodyId, Fx, Partner, Seat, Target, World};

#[derive(Default)]
pub struct Loads(HashMap<Bearer, f64>);

#[derive(PartialEq, Eq, Hash)]
enum Bearer {
    Body(BodyId),
    Actor(ActorId),
}

impl Bearer {
    fn of(target: impl Into<Target>) -> Option<Self> {
        match target.into() {
            Target::Body(body) => Some(Self::Body(body)),
            Target::Actor(actor) => Some(Self::Actor(actor)),
            _ => None,
        }
    }
}

impl Loads {
    pub fn of(world: &World) -> Self {
        let mut loads = Self::default();
        for contact in world.contacts() {
            loads.add(contact.bodies().map(Target::from), contact.force());
        }
        world.rope_contacts().for_each(|contact| loads.add([contact.other], contact.force));
        for contact in world.actor_contacts() {
            loads.add([contact.actor.into(), contact.body.into()], contact.force);
        }
        world
            .actor_touches()
            .for_each(|touch| loads.add([touch.actor.into(), touch.other.into()], touch.force));
        for (_, attachment) in world.attachments().filter(|(_, attachment)| !attachment.is_broken()) {
            loads.add([attachment.actor().into(), attachment.target()], attachment.force());
        }
        for (_, joint) in world.joints().filter(|(_, joint)| !joint.is_broken()) {
            loads.add(
                [joint.body_a().into(), joint.body_b().map_or(Target::World, Target::from)],
                joint.force(),
            );
        }
        for (_, anchor) in world.anchors() {
            loads.add([anchor.leader().into(), anchor.follower().into()], anchor.force());
        }
        loads.add_hooks(world);
        loads
    }

    /// In newtons.
    pub fn on(&self, target: impl Into<Target>) -> f64 {
        Bearer::of(target).and_then(|bearer| self.0.get(&bearer)).copied().unwrap_or(0.0)
    }

    fn add(&mut self, targets: impl IntoIterator<Item = Target>, force: Fx) {
        for bearer in targets.into_iter().filter_map(Bearer::of) {
            *self.0.entry(bearer).or_default() += force.to_f64();
        }
    }

    fn add_hooks(&mut self, world: &World) {
        for (_, group) in world.hook_groups() {
            let loops =
                group.target().and_then(|id| world.loop_group(id)).map_or(&[][..], |loops| loops.points());
            for (hook, pair) in group.points().iter().zip(group.pairs()) {
                let partner = match pair.partner() {
                    Some(Partner::Loop(index)) => loops.get(index as usize),
                    Some(_) => group.default_point(),
                    None => continue,
                };
                let targets = [Some(hook), partner].map(|point| match point.and_then(|point| point.seat()) {
                    Some(Seat::Body(body, _)) => body.into(),
                    Some(Seat::Actor(actor, _)) => actor.into(),
                    _ => Target::World,
                });
                self.add(targets, pair.force());
            }
        }
    }
}
