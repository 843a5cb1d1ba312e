//! Carries commands out. Each one checks all that it needs before it changes anything.

use tautline_base::error::Checked;
use tautline_base::id::{Id, Key};

use super::Command;
use crate::model::body::Gait;
use crate::model::sleep::Rest;
use crate::state::State;
use crate::state::trees::Trees;
use crate::store::index::Mention;
use crate::{
    Attachment, AttachmentDef, AttachmentId, Body, BodyId, Error, EventKind, ParticleSet, Random, Rope,
    RopeDef, RopeId, Target,
};

impl State {
    /// Applies a command, and gives the key of the object that it made, if any.
    pub fn apply(&mut self, command: &Command, trees: &Trees) -> Result<Option<Key>, Error> {
        match *command {
            Command::CreateBody(ref def) => {
                let body = Body::new(def).map_err(|fault| fault.of("body", &def.props.name))?;
                return Ok(Some(self.bodies.insert(body)?.key()));
            }
            Command::CreateRope(ref def) => return Ok(Some(self.create_rope(def, trees)?.key())),
            Command::CreateAttachment(ref def) => return Ok(Some(self.create_attachment(def)?.key())),
            Command::CreateJoint(ref def) => return Ok(Some(self.create_joint(def)?.key())),
            Command::RemoveJoint(id) => self.remove_joint(id)?,
            Command::RetuneJoint(id, ref props) => self.retune_joint(id, props)?,
            Command::CreateAnchor(ref def) => return Ok(Some(self.create_anchor(def)?.key())),
            Command::RemoveAnchor(id) => self.remove_anchor(id)?,
            Command::RetuneAnchor(id, ref props) => self.retune_anchor(id, props)?,
            Command::ReleadAnchor(id, leader) => self.relead_anchor(id, leader)?,
            Command::Reroot(body) => self.reroot(body)?,
            Command::ClearAnchors(body) => self.clear_anchors(body)?,
            Command::EnableAnchors(enabled) => self.enable_anchors(enabled),
            Command::CreateControl(ref def) => return Ok(Some(self.create_control(def)?.key())),
            Command::RemoveControl(id) => self.remove_control(id)?,
            Command::RetuneControl(id, ref props) => self.retune_control(id, props)?,
            Command::CreateArea(ref def) => return Ok(Some(self.create_area(def)?.key())),
            Command::RemoveArea(id) => self.remove_area(id)?,
            Command::RetuneArea(id, ref props) => self.retune_area(id, props)?,
            Command::Cut(id, place, ref name) => return Ok(Some(self.cut(id, place, name)?.key())),
            Command::Tie(ref def) => return Ok(Some(self.tie(def)?.key())),
            Command::Untie(id) => self.untie(id)?,
            Command::Join(ends) => self.join(ends)?,
            Command::BindEnds(id, radius) => self.bind_ends(id, radius, trees)?,
            Command::SetSound(id, place) => self.set_sound(id, place)?,
            Command::EditPoint(id, index, edit) => self.edit_point(id, index, edit)?,
            Command::CreateHookGroup(ref def) => return Ok(Some(self.create_hook_group(def)?.key())),
            Command::RemoveHookGroup(id) => self.remove_hook_group(id)?,
            Command::RetuneHookGroup(id, ref props) => self.retune_hook_group(id, props)?,
            Command::Hook(id, on) => self.set_hook(id, on)?,
            Command::BreakHook(id, point) => self.break_hook(id, point)?,
            Command::CreateLoopGroup(ref def) => return Ok(Some(self.create_loop_group(def)?.key())),
            Command::RemoveLoopGroup(id) => self.remove_loop_group(id)?,
            Command::RetuneLoopGroup(id, ref props) => self.retune_loop_group(id, props)?,
            Command::RemoveBody(id) => {
                self.bodies.find(id)?;
                self.wake_around(id);
                self.forget_contacts(id);
                self.lose_gears_of(id);
                self.lose_controls(id);
                self.lose_anchors(id);
                self.lose_points(id)?;
                self.bodies.remove(id)?;
                self.lose_attachments(id);
                self.lose_joints(id);
            }
            Command::RemoveRope(id) => self.remove_particles(id.into())?,
            Command::CreateActor(ref def) => return Ok(Some(self.create_actor(def)?.key())),
            Command::RemoveActor(id) => self.remove_particles(id.into())?,
            Command::RetuneActor(id, ref props) => self.retune_actor(id, props)?,
            Command::RemoveAttachment(id) => self.remove_attachment(id)?,
            Command::RetuneWorld(ref settings) => {
                settings.check().map_err(|fault| fault.of("world", ""))?;
                self.header.settings = settings.clone();
                self.wake_all();
            }
            Command::RetuneBody(id, ref props) => self.retune_body(id, props)?,
            Command::RetuneRope(id, ref props) => self.retune_rope(id, props)?,
            Command::RetuneAttachment(id, ref props) => {
                let attachment = self.attachments.find_mut(id)?;
                let checked = props.check().and_then(|()| props.check_change_from(&attachment.props));
                checked.map_err(|fault| fault.of("attachment", &attachment.props.name))?;
                attachment.props = props.clone();
                self.wake_attached(id);
            }
            Command::SetPose(id, pose) => self.set_pose(id, pose)?,
            Command::SeedRandom(seed) => self.header.random = Random::new(seed),
            Command::DrawRandom => _ = self.header.random.bits(),
            Command::Teleport(id, pose) => self.teleport(id, pose)?,
            Command::Walk(id, velocity) => self.change_gait(id, |gait| gait.walk = velocity)?,
            Command::Jump(id, speed) => self.change_gait(id, |gait| gait.jump = speed)?,
            Command::MoveTo(id, pose) => self.move_to(id, pose)?,
            Command::SetVelocity { body, linear, angular } => self.set_velocity(body, linear, angular)?,
            Command::Impulse { body, impulse, point, angular } => {
                let share = self.own_share(body)?;
                self.change_body(body, |body| body.add_impulse(impulse * share, point, angular * share))?;
            }
            Command::Force { body, force, point, torque } => {
                self.change_body(body, |body| body.add_force(force, point, torque))?;
            }
            Command::SetParticle { actor, place, position, velocity } => {
                self.change_particles(actor, |particles| particles.set_particle(place, position, velocity))?;
            }
            Command::ParticleImpulse { actor, place, impulse } => {
                self.change_particles(actor, |particles| particles.add_impulse(place, impulse))?;
            }
        }
        Ok(None)
    }

    /// Changes a body, wakes it, and brings along what it carries.
    pub fn change_body(
        &mut self,
        id: BodyId,
        change: impl FnOnce(&mut Body) -> Checked,
    ) -> Result<(), Error> {
        let body = self.bodies.find_mut(id)?;
        change(body).map_err(|fault| fault.of("body", &body.props.name))?;
        self.wake(id);
        self.carry_followers(id);
        Ok(())
    }

    /// A game repeats its walk in every tick, and that must let a character sleep.
    fn change_gait(&mut self, id: BodyId, change: impl FnOnce(&mut Gait)) -> Result<(), Error> {
        let body = self.bodies.find(id)?;
        let gait = body.gait_with(change).map_err(|fault| fault.of("body", &body.props.name))?;
        if body.gait.as_deref() != Some(&gait) {
            self.bodies[id].set_gait(gait);
            self.wake(id);
        }
        Ok(())
    }

    fn remove_particles(&mut self, set: ParticleSet) -> Result<(), Error> {
        self.find_particles(set)?;
        self.wake_around(set);
        self.lose_controls(set);
        self.lose_points(set)?;
        match set {
            ParticleSet::Rope(id) => self.ropes.remove(id)?,
            ParticleSet::Actor(id) => self.actors.remove(id)?,
        }
        self.lose_attachments(set);
        Ok(())
    }

    fn create_rope(&mut self, def: &RopeDef, trees: &Trees) -> Result<RopeId, Error> {
        let rope = Rope::new(def).and_then(|mut rope| rope.set_sound(def.sound).map(|()| rope));
        let rope = rope.map_err(|fault| fault.of("rope", &def.props.name))?;
        self.ask_particle_room(rope.positions.len())?;
        let binding = self.first_binding(&rope, def, trees)?;
        let id = self.ropes.insert(rope)?;
        self.bind(id, binding).map(|()| id)
    }

    pub fn create_attachment(&mut self, def: &AttachmentDef) -> Result<AttachmentId, Error> {
        self.find_particles(def.actor)?;
        if let Target::Body(body) = def.target {
            self.bodies.find(body)?;
        }
        def.target.set().map(|set| self.find_particles(set)).transpose()?;
        let attachment = Attachment::new(def, self.header.serials, self);
        let id =
            self.attachments.insert(attachment.map_err(|fault| fault.of("attachment", &def.props.name))?)?;
        self.header.serials += 1;
        self.wake_attached(id);
        Ok(id)
    }

    pub fn remove_attachment(&mut self, id: AttachmentId) -> Result<(), Error> {
        self.attachments.find(id)?;
        self.wake_attached(id);
        self.free_from(id);
        self.attachments.remove(id)
    }

    pub fn wake_attached(&mut self, id: AttachmentId) {
        let attachment = &self.attachments[id];
        let members = [Some(attachment.actor.into()), attachment.target.member()];
        for member in members.into_iter().flatten() {
            // A rope that is to start asleep must be able to get its attachments first.
            if self.rest(member) != Rest::DOZING {
                self.disturb(member);
            }
        }
    }

    fn lose_attachments(&mut self, gone: impl Into<Mention>) {
        self.attachments.remove_mentioning(gone, |id, lost| {
            self.header.raise(EventKind::AttachmentLost(id), &lost.props.name, lost.props.tag);
        });
    }
}
