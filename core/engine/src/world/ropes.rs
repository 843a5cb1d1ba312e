//! Commands on ropes and attachments.

use super::changed;
use crate::command::Command;
use crate::model::attachment::TieDef;
use crate::model::rope::PointEdit;
use crate::{
    AttachmentDef, AttachmentId, AttachmentProps, Error, Fx, Name, ParticleSet, Place, RopeContact, RopeDef,
    RopeEnd, RopeId, RopeProps, Vec3, World,
};

/// Commands on ropes and attachments. Each fails if an object is gone, a place is off its rope or
/// a value is beyond the [`limits`](tautline_base::limits).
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

    /// Puts a particle of a rope or an actor somewhere at once, such as where it is to be attached. The
    /// rest is drawn after it. A particle that is already held goes back to its attachment.
    pub fn set_particle_position(
        &mut self,
        actor: impl Into<ParticleSet>,
        particle: Place,
        position: Vec3,
    ) -> Result<(), Error> {
        self.run(Command::SetParticle {
            actor: actor.into(),
            place: particle,
            position: Some(position),
            velocity: None,
        })
    }

    /// Sets a particle's velocity, in m/s.
    pub fn set_particle_velocity(
        &mut self,
        actor: impl Into<ParticleSet>,
        particle: Place,
        velocity: Vec3,
    ) -> Result<(), Error> {
        self.run(Command::SetParticle {
            actor: actor.into(),
            place: particle,
            position: None,
            velocity: Some(velocity),
        })
    }

    /// Strikes a particle, in N·s.
    pub fn apply_particle_impulse(
        &mut self,
        actor: impl Into<ParticleSet>,
        particle: Place,
        impulse: Vec3,
    ) -> Result<(), Error> {
        self.run(Command::ParticleImpulse { actor: actor.into(), place: particle, impulse })
    }

    /// Moves one of a rope's [drawn points](crate::Rope::drawn_points), and draws the rope again through
    /// them all, with the same segments, `tension` and mass for each metre. What sits on the rope keeps
    /// its share of the way between two points, and attachments hold their particles where those now are.
    pub fn move_drawn_point(&mut self, rope: RopeId, point: u32, position: Vec3) -> Result<(), Error> {
        self.run(Command::EditPoint(rope, point, PointEdit::Move(position)))
    }

    /// The same with a new point, which gets the index `point`. One before the first or after the
    /// last lengthens the rope beyond what holds that end.
    pub fn add_drawn_point(&mut self, rope: RopeId, point: u32, position: Vec3) -> Result<(), Error> {
        self.run(Command::EditPoint(rope, point, PointEdit::Add(position)))
    }

    /// The same without a point. If that was an end, what sat on its leg goes to the new end.
    pub fn remove_drawn_point(&mut self, rope: RopeId, point: u32) -> Result<(), Error> {
        self.run(Command::EditPoint(rope, point, PointEdit::Remove))
    }

    /// Attaches each free end of a rope, where it is, to the body whose surface is nearest and within
    /// `radius`. Of equals it takes the lowest id. Gives the [`end_attachments`](Self::end_attachments).
    pub fn bind_ends(&mut self, rope: RopeId, radius: Fx) -> Result<[Option<AttachmentId>; 2], Error> {
        self.run(Command::BindEnds(rope, radius))?;
        self.end_attachments(rope)
    }

    /// What holds a rope's start and its end, or `None` for one that is unbound. Of several
    /// attachments it gives the one that is updated last. It may search them all.
    pub fn end_attachments(&self, rope: RopeId) -> Result<[Option<AttachmentId>; 2], Error> {
        self.state.ropes.find(rope).map(|_| self.state.end_attachments(rope))
    }

    /// Gives a rope a [`Sound`](crate::Sound), or moves it, to an `offset` from 0 to 1 along a segment.
    pub fn set_sound(&mut self, rope: RopeId, segment: u32, offset: Fx) -> Result<(), Error> {
        self.run(Command::SetSound(rope, Some((segment, offset))))
    }

    /// Takes away a rope's sound, if it has one.
    pub fn remove_sound(&mut self, rope: RopeId) -> Result<(), Error> {
        self.run(Command::SetSound(rope, None))
    }

    /// Sets the speed of the [`Winch`](crate::Winch) at one end, in m/s. Below zero reels in. Its force
    /// and its limits are among the rope's properties.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// use tautline::{RopeDef, RopeEnd, World, fx, vec3};
    ///
    /// let mut world = World::default();
    /// let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(0, -5, 0)]).static_start(true))?;
    /// world.winch(rope, RopeEnd::Start, fx!(-2))?;
    /// (0..60).for_each(|_| world.step());
    /// assert!((world[rope].rest_length() - fx!(3)).abs() < fx!(1e-6));
    /// # Ok::<(), tautline::Error>(())
    /// ```
    pub fn winch(&mut self, rope: RopeId, end: RopeEnd, speed: Fx) -> Result<(), Error> {
        self.retune_rope(rope, |props| props.winch_mut(end).speed = speed)
    }

    /// Cuts a rope, and gives the piece beyond the cut, which is a new rope of that name. What sits on
    /// the rope goes with its piece, and with the first if it is at the cut. A cut within 1 mm of an
    /// end is refused.
    pub fn cut(&mut self, rope: RopeId, at: Place, new_name: impl Into<Name>) -> Result<RopeId, Error> {
        self.create(Command::Cut(rope, at, new_name.into()))
    }

    /// Makes one rope of two, by an end of each: the reverse of a [`cut`](Self::cut). The first keeps its id, its direction and
    /// its properties, and takes in the `other` with all that sits on it. The two ends must be within
    /// [`MAX_TIE_GAP`](tautline_base::limits::MAX_TIE_GAP).
    pub fn join(
        &mut self,
        rope: RopeId,
        end: RopeEnd,
        other: RopeId,
        other_end: RopeEnd,
    ) -> Result<(), Error> {
        self.run(Command::Join([(rope, end), (other, other_end)]))
    }

    /// Ties a place on a rope onto another rope, or onto itself. The tie holds up to `slip_force` newtons along the rope that
    /// it is on, and drags with that force beyond it. The two places must be within
    /// [`MAX_TIE_GAP`](tautline_base::limits::MAX_TIE_GAP), and are drawn together.
    ///
    /// The tie is an attachment that [slides](crate::Slide) on `onto`, with `rope` as its target.
    pub fn tie(
        &mut self,
        rope: RopeId,
        place: Place,
        onto: RopeId,
        at: Place,
        slip_force: Fx,
    ) -> Result<AttachmentId, Error> {
        self.create(Command::Tie(TieDef { rope, place, onto, at, slip_force, name: Name::default() }))
    }

    /// Removes a [`tie`](Self::tie), or another attachment between ropes. It refuses any other.
    pub fn untie(&mut self, tie: AttachmentId) -> Result<(), Error> {
        self.run(Command::Untie(tie))
    }

    /// Every point at which a rope pressed on something during the last tick, by rope. A contact
    /// between two ropes is listed once.
    pub fn rope_contacts(&self) -> impl Iterator<Item = RopeContact> {
        self.state.rope_contacts()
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
