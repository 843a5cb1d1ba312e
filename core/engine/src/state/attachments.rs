//! Makes and checks attachments against what they hold.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{self, Checked, Fault, check_count, each_within, is_unit, require, within};
use tautline_base::limits::{MAX_ATTACHMENTS, MAX_COORDINATE, MAX_HELD_PARTICLES, MAX_SIZE};
use tautline_geometry::{Aabb, project_point};

use super::State;
use crate::model::attachment::def::{AttachmentDef, Target};
use crate::model::attachment::{Attachment, Pin};
use crate::model::particles::Particles;
use crate::model::sleep::Bond;
use crate::{AttachmentId, BodyId, Error, Fx, ParticleSet, Pose, Quat, RopeId, Vec3};

impl Attachment {
    /// Whether it is whole, and none of its ropes is disabled.
    #[inline]
    pub(crate) fn acts(&self, state: &State) -> bool {
        !self.broken
            && state.is_enabled(self.actor)
            && self.target.set().is_none_or(|set| state.is_enabled(set))
    }

    #[inline]
    pub(crate) fn bond(&self, state: &State) -> Option<Bond> {
        self.acts(state).then(|| Some(Bond::new(self.actor, self.target.member()?)))?
    }

    /// Attaches the particles where they are. The actor and the target exist.
    pub(crate) fn new(def: &AttachmentDef, serial: u64, state: &State) -> Checked<Self> {
        def.props.check()?;
        let held = state.particles(def.actor);
        let mut particles = match (&def.group, def.actor) {
            (None, _) => def
                .particles
                .iter()
                .map(|&place| held.particle("particles", place))
                .collect::<Checked<_>>()?,
            (Some(name), ParticleSet::Actor(id)) => state.actors[id].group(name)?.to_vec(),
            (Some(_), ParticleSet::Rope(_)) => {
                return Err(Fault::new("particles", "names a group, but a rope has none"));
            }
        };
        require(!particles.is_empty(), "particles", "is empty")?;
        particles.sort_unstable();
        particles.dedup();
        check_count("particles", particles.len(), 1, MAX_HELD_PARTICLES)?;
        let (mut pins, mut turns) = (Vec::new(), Vec::new());
        for particle in particles {
            let (along, position) = match def.actor.rope().filter(|_| def.props.slide.is_some()) {
                Some(id) => {
                    let rope = &state.ropes[id];
                    let along = rope.within_slide_range(rope.along("particles", def.particles[0])?);
                    (along, rope.vertex_at(along).position)
                }
                None => (held.along_particle(particle), held.motion()[0][particle as usize]),
            };
            let target_along = target_place(position, def.target, state)?;
            let frame = state.target_frame(def.target, target_along);
            pins.push(Pin { along, anchor: frame.to_local(position), target_along });
            if let (ParticleSet::Actor(id), true) = (def.actor, def.props.orientation) {
                let turn = state.actors[id].rotation(particle).map(|own| frame.rotation.inverse() * own);
                turns.extend(turn.map(Quat::renormalized));
            }
        }
        let attachment = Self {
            props: def.props.clone(),
            actor: def.actor,
            target: def.target.set().map_or(def.target, Target::from),
            pins,
            turns,
            serial,
            force: Vec3::ZERO,
            broken: false,
            cache: Vec::new(),
        };
        attachment.check(state)?;
        if let Some(id) =
            def.actor.rope().filter(|&id| def.props.slide.is_some() && attachment.target == id.into())
        {
            state.ropes[id]
                .check_noose("target", [attachment.pins[0].along, attachment.pins[0].target_along])?;
        }
        Ok(attachment)
    }

    /// Checks a new or decoded attachment against the objects that it names.
    pub(crate) fn check(&self, state: &State) -> Checked {
        self.props.check()?;
        let gone = |field| Fault::new(field, "does not exist");
        let held = state.get_particles(self.actor).ok_or_else(|| gone("actor"))?;
        check_count("particles", self.pins.len(), 1, MAX_HELD_PARTICLES)?;
        if self.props.slide.is_some() {
            require(self.actor.rope().is_some(), "slide", "needs a rope as the `actor`")?;
            require(self.pins.len() == 1, "particles", "must be one place for an attachment that slides")?;
            let problem = "must be a body, a rope or the world for an attachment that slides";
            require(!matches!(self.target, Target::Actor(_)), "target", problem)?;
        }
        for pin in &self.pins {
            within("particles", pin.along, Fx::ZERO..=held.along_particle(held.last_particle()))?;
            match self.target {
                Target::World => each_within("target", pin.anchor, MAX_COORDINATE)?,
                Target::Body(body) => {
                    state.bodies.get(body).ok_or_else(|| gone("target")).and(check_reach(pin))?
                }
                Target::RopeAt(..) | Target::ActorAt(..) => {
                    return Err(Fault::new("target", "is not resolved"));
                }
                Target::Rope(_) | Target::Actor(_) => {
                    let other = self.target.set().and_then(|set| state.get_particles(set));
                    let other = other.ok_or_else(|| gone("target"))?;
                    let end = other.along_particle(other.last_particle());
                    within("target_particle", pin.target_along, Fx::ZERO..=end)?;
                    let itself = self.target.set() == Some(self.actor)
                        && held.particle_at(pin.along) == held.particle_at(pin.target_along);
                    let problem = "would tie a particle to itself; name another place with `target_particle`";
                    // One that slides can come up to its own target.
                    require(!itself || self.broken || self.props.slide.is_some(), "target", problem)?;
                    check_reach(pin)?;
                }
            }
        }
        self.check_turns(state)?;
        let ascending = self.pins.is_sorted_by(|a, b| held.particle_at(a.along) < held.particle_at(b.along));
        // A winch may have reeled in the places of one that is broken.
        require(ascending || self.broken, "particles", "is out of order")
    }

    fn check_turns(&self, state: &State) -> Checked {
        if !self.props.orientation {
            return require(self.turns.is_empty(), "orientation", "is off, but has rotations");
        }
        let is_oriented =
            matches!(self.actor, ParticleSet::Actor(id) if !state.actors[id].rotations.is_empty());
        let problem = "needs a rod or a soft body as the `actor`; to hold the angle of a rope or a cloth, \
                       attach two rows of its particles";
        require(is_oriented && self.turns.len() == self.pins.len(), "orientation", problem)?;
        let problem = "needs the world, a body or a rod as the `target`";
        require(self.target.set().is_none_or(|set| state.is_rod(set)), "orientation", problem)?;
        self.turns.iter().try_for_each(|&turn| is_unit("orientation", turn))
    }
}

fn check_reach(pin: &Pin) -> Checked {
    if pin.anchor.max_norm() <= MAX_SIZE {
        return Ok(());
    }
    Err(Fault::new("target", format!("is more than {MAX_SIZE} m from the particle")))
}

/// The place on a target that holds a particle at a position, if the target is made of particles.
fn target_place(position: Vec3, target: Target, state: &State) -> Checked<Fx> {
    let Some(other) = target.set().map(|set| state.particles(set)) else { return Ok(Fx::ZERO) };
    let particle = match target {
        Target::RopeAt(_, place) | Target::ActorAt(_, place) => other.particle("target_particle", place)?,
        _ => {
            let gaps = other.motion()[0].iter().map(|&other| (other - position).length_squared());
            gaps.zip(0..).min().map_or(0, |(_, nearest)| nearest)
        }
    };
    Ok(other.along_particle(particle))
}

impl State {
    /// Refuses `more` attachments if the world has no room for them.
    pub fn ask_attachment_room(&mut self, more: usize) -> Result<(), Error> {
        if self.attachments.slot_count() as usize + more <= MAX_ATTACHMENTS as usize {
            return Ok(());
        }
        self.attachments.expect_search();
        if self.attachments.total_size() + more > MAX_ATTACHMENTS as usize {
            return Err(error::full("attachments", MAX_ATTACHMENTS));
        }
        Ok(())
    }

    /// The rope and the body that an attachment joins, if it joins such.
    pub fn tether(&self, id: AttachmentId) -> Option<(RopeId, BodyId)> {
        let Attachment { actor: ParticleSet::Rope(rope), target: Target::Body(body), .. } =
            *self.attachments.get(id)?
        else {
            return None;
        };
        Some((rope, body))
    }

    /// Lets the rope that an attachment no longer holds ignore its body, for as long as it is in that.
    pub fn free_from(&mut self, id: AttachmentId) {
        self.tether(id).into_iter().for_each(|(rope, body)| self.ignore_if_inside(rope, body));
    }

    pub fn ignore_if_inside(&mut self, id: RopeId, body: BodyId) {
        let (rope, holder) = (&self.ropes[id], &self.bodies[body]);
        let is_in =
            |shape, point| project_point(shape, &holder.pose, point).distance < -rope.props.radius.half();
        let near =
            rope.positions.iter().copied().filter(|&point| holder.bounds.overlaps(&Aabb::of_points([point])));
        if holder.collider().is_some_and(|shape| { near }.any(|point| is_in(shape, point)))
            && let Err(at) = rope.ignored().binary_search(&body)
        {
            self.ropes[id].ignored_mut().insert(at, body);
        }
    }

    pub fn is_rod(&self, set: ParticleSet) -> bool {
        matches!(set, ParticleSet::Actor(id) if self.actors[id].is_rod())
    }

    /// The space that a pin's anchor is in. Of all particles, only a rod's turns it.
    pub fn target_frame(&self, target: Target, along: Fx) -> Pose {
        let Some(set) = target.set() else {
            return if let Target::Body(body) = target { self.bodies[body].pose } else { Pose::IDENTITY };
        };
        let index = self.particles(set).particle_at(along) as usize;
        let rotation = match set {
            ParticleSet::Actor(id) if self.is_rod(set) => self.actors[id].rotations[index],
            _ => Quat::IDENTITY,
        };
        Pose::new(self.particles(set).motion()[0][index], rotation)
    }
}
