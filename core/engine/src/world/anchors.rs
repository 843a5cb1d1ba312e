//! Commands on anchors and controls, and questions about anchor trees.

use super::changed;
use crate::command::Command;
use crate::store::indexed::Side;
use crate::{AnchorDef, AnchorId, AnchorProps, BodyId, ControlDef, ControlId, ControlProps, Error, World};

/// Anchor trees. A command fails if an object is gone, a value is beyond the
/// [`limits`](tautline_base::limits), a body would have two leaders or lead itself, a fixed body would
/// follow, or a control already sets what the anchor would.
///
/// An anchor carries a kinematic follower, which then takes these commands in its own way:
///
/// | Command | On a carried body |
/// |---|---|
/// | [`set_angular_velocity`](Self::set_angular_velocity) | Sets its turning against its leader, along the leader's axes |
/// | [`set_pose`](Self::set_pose) | Is refused unless the link allows the pose |
/// | [`set_velocity`](Self::set_velocity), [`move_to`](Self::move_to) | Are refused |
impl World {
    /// Links a follower to a leader, as the two are turned now. A kinematic follower is put in
    /// place at once, and a dynamic one is jointed.
    pub fn create_anchor(&mut self, def: AnchorDef) -> Result<AnchorId, Error> {
        self.create(Command::CreateAnchor(def))
    }

    /// Removes an anchor. Its follower goes on at the velocities that it has.
    pub fn remove_anchor(&mut self, anchor: AnchorId) -> Result<(), Error> {
        self.run(Command::RemoveAnchor(anchor))
    }

    /// Moves an anchor's points, switches it on or off, or renames it.
    pub fn retune_anchor(
        &mut self,
        anchor: AnchorId,
        change: impl FnOnce(&mut AnchorProps),
    ) -> Result<(), Error> {
        self.run(Command::RetuneAnchor(anchor, changed(self.state.anchors.find(anchor)?.props(), change)))
    }

    /// Gives an anchor another leader, in whose space its points then are. The follower keeps its rotation.
    pub fn relead_anchor(&mut self, anchor: AnchorId, leader: BodyId) -> Result<(), Error> {
        self.run(Command::ReleadAnchor(anchor, leader))
    }

    /// Makes a body the root of its tree, by reversing the anchors above it. Nothing moves.
    ///
    /// ```
    /// # use tautline_engine as tautline;
    /// # use tautline::{AnchorDef, BodyDef, World, vec3};
    /// # let mut world = World::default();
    /// let hip = world.create_body(BodyDef::kinematic())?;
    /// let foot = world.create_body(BodyDef::kinematic())?;
    /// world.create_anchor(AnchorDef::new(hip, foot, [vec3!(0, -1, 0)]))?;
    /// world.reroot(foot)?;
    /// assert_eq!((world.root(hip), world.leader(foot)), (foot, None));
    /// assert_eq!(world[foot].position(), vec3!(0, -1, 0));
    /// # Ok::<(), tautline::Error>(())
    /// ```
    pub fn reroot(&mut self, body: BodyId) -> Result<(), Error> {
        self.run(Command::Reroot(body))
    }

    /// Removes every anchor by which a body leads or follows.
    pub fn clear_anchors_of(&mut self, body: BodyId) -> Result<(), Error> {
        self.run(Command::ClearAnchors(Some(body)))
    }

    /// Removes every anchor.
    pub fn clear_anchors(&mut self) {
        self.run(Command::ClearAnchors(None)).expect("it names nothing");
    }

    /// Sets [`AnchorProps::enabled`] of every anchor.
    pub fn enable_anchors(&mut self, enabled: bool) {
        self.run(Command::EnableAnchors(enabled)).expect("it names nothing");
    }

    /// The anchor by which a body follows, whether that is switched on or not.
    pub fn anchor_of(&self, follower: BodyId) -> Option<AnchorId> {
        self.state.anchor_of(follower).map(|(id, _)| id)
    }

    /// The body that a body follows.
    pub fn leader(&self, follower: BodyId) -> Option<BodyId> {
        self.state.anchor_of(follower).map(|(_, anchor)| anchor.leader())
    }

    /// The bodies that follow a body directly, in an order that is the same on every peer.
    pub fn followers(&self, leader: BodyId) -> impl Iterator<Item = BodyId> {
        self.state.anchors.naming(leader, Side::Source).map(|(_, anchor)| anchor.follower())
    }

    /// The body at the top of a body's tree, which is itself if it has no leader.
    pub fn root(&self, body: BodyId) -> BodyId {
        self.state.lineage(body).last().unwrap_or(body)
    }

    /// A body and all below it, depth first: each comes just before its own followers.
    pub fn anchor_tree(&self, top: BodyId) -> impl Iterator<Item = BodyId> {
        self.state.subtree(top)
    }
}

/// Commands on controls. Each fails if an object is gone, a value is beyond the
/// [`limits`](tautline_base::limits), the effect does not suit what it acts on, or an anchor or another
/// control already sets what it would.
impl World {
    /// Adds a control, which acts from the next step on.
    pub fn create_control(&mut self, def: ControlDef) -> Result<ControlId, Error> {
        self.create(Command::CreateControl(def))
    }

    /// Removes a control. A body that it steered loses the motion that came from it.
    pub fn remove_control(&mut self, control: ControlId) -> Result<(), Error> {
        self.run(Command::RemoveControl(control))
    }

    /// Changes a control's effect, switches it on or off, or renames it.
    pub fn retune_control(
        &mut self,
        control: ControlId,
        change: impl FnOnce(&mut ControlProps),
    ) -> Result<(), Error> {
        self.run(Command::RetuneControl(control, changed(self.state.controls.find(control)?.props(), change)))
    }
}
