//! Commands on a body that may lead, follow or be steered.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault, no_longer_than};
use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_SPEED};

use crate::model::anchor::{Freedom, Motion, Mount, called};
use crate::model::body::{Travel, checked_pose};
use crate::state::State;
use crate::store::indexed::Side;
use crate::tolerances::LINK_MISFIT;
use crate::{AnchorId, BodyId, BodyKind, BodyProps, Effect, Error, Fx, Pose, Quat, Vec3};

impl State {
    pub fn retune_body(&mut self, id: BodyId, props: &BodyProps) -> Result<(), Error> {
        let is_new_kind = self.bodies.find(id)?.props.kind != props.kind;
        let mut link =
            self.anchor_of(id).filter(|_| is_new_kind).map(|(link, anchor)| (link, anchor.clone()));
        if let Some((link, anchor)) = &mut link {
            if props.kind == BodyKind::Fixed {
                let problem = format!(
                    "cannot be fixed while it follows by the anchor {}",
                    called(*link, &anchor.props.name)
                );
                return self.blame_body(id, Err(Fault::new("kind", problem)));
            }
            anchor.catch_up(&self.bodies);
        }
        self.blame_body(id, self.check_still_controllable(id, props))?;
        let old = &self.bodies[id].props;
        let is_new_surface = (old.friction, old.surface_velocity, &old.shape)
            != (props.friction, props.surface_velocity, &props.shape);
        self.change_body(id, |body| body.retune(props))?;
        if is_new_surface {
            // What a hitch has been seen to hold says nothing about another surface.
            self.ropes.change_mentioning(id, |rope| rope.cache.runs.clear());
        }
        if is_new_kind {
            self.reseat_gears_of(id);
        }
        if let Some((link, anchor)) = link {
            self.anchors[link] = anchor;
            self.settle_anchor(link);
        }
        Ok(())
    }

    pub fn set_pose(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        self.bodies.find(id)?;
        if let Some((link, _)) = self.carrying(id) {
            self.anchors[link].turn = self.blame_body(id, self.turn_for(link, pose))?;
            self.wake(id);
            self.carry(id);
            self.carry_followers(id);
        } else {
            self.blame_body(id, self.check_unsteered(id, "position", Effect::pins))?;
            self.change_body(id, |body| body.set_pose(pose))?;
        }
        Ok(())
    }

    pub fn move_to(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        self.bodies.find(id)?;
        if let Some((link, _)) = self.carrying(id) {
            return self.blame_body(id, Err(self.overridden(link, "position")));
        }
        self.blame_body(id, self.check_unsteered(id, "position", Effect::steers))?;
        let tick_rate = self.header.settings.tick_rate;
        self.change_body(id, |body| body.move_to(pose, tick_rate))
    }

    pub fn set_velocity(
        &mut self,
        id: BodyId,
        linear: Option<Vec3>,
        angular: Option<Vec3>,
    ) -> Result<(), Error> {
        self.bodies.find(id)?;
        if angular.is_some() {
            self.blame_body(id, self.check_unsteered(id, "angular_velocity", Effect::turns))?;
        }
        if linear.is_some() {
            self.blame_body(id, self.check_unsteered(id, "velocity", Effect::pins))?;
        }
        if let Some((link, _)) = self.carrying(id) {
            let spin = if linear.is_some() {
                Err(self.overridden(link, "velocity"))
            } else {
                self.spin_for(link, angular)
            };
            self.anchors[link].spin = self.blame_body(id, spin)?;
            self.wake(id);
            // Its followers' velocities wait for the step, or driving each link of a chain would be quadratic.
            self.carry(id);
            return Ok(());
        }
        self.change_body(id, |body| body.set_velocities(linear, angular))?;
        if let (Some(velocity), Some(control)) = (linear, self.steering(id, Effect::moves)) {
            self.controls[control].own_velocity = velocity.at_most(MAX_SPEED);
        }
        Ok(())
    }

    /// Puts a body where its anchor has it, if it is carried, and tells whether that changed it.
    pub fn carry(&mut self, id: BodyId) -> bool {
        let Some((_, anchor)) = self.carrying(id) else { return false };
        let motion = anchor.mount().motion(&Motion::of(&self.bodies[anchor.leader]));
        if motion == Motion::of(&self.bodies[id]) && self.bodies[id].travel == Travel::None {
            return false;
        }
        let body = &mut self.bodies[id];
        (body.velocity, body.angular_velocity, body.travel) = (motion.velocity, motion.spin, Travel::None);
        body.place(motion.pose);
        self.wake(id);
        true
    }

    /// Brings along all that a body carries.
    pub fn carry_followers(&mut self, leader: BodyId) {
        let (mut next, mut waiting) = (Some(leader), Vec::new());
        while let Some(leader) = next {
            waiting.extend(self.anchors.naming(leader, Side::Source).map(|(_, anchor)| anchor.follower));
            next = core::iter::from_fn(|| waiting.pop()).find(|&follower| self.carry(follower));
        }
    }

    /// Brings the velocities of what is carried and awake up to date, for a step to foresee its contacts by.
    pub fn carry_velocities(&mut self) {
        for slot in 0..self.anchors.slot_count() {
            let Some(top) = self.anchors.at(slot) else { continue };
            let is_active = self.bodies[top.follower].rest.is_awake() && top.carries(&self.bodies);
            if !is_active || self.carrying(top.leader).is_some() {
                continue;
            }
            let (top, mut next) = (top.follower, Some(top.follower));
            while let Some((_, anchor)) = next.and_then(|body| self.anchor_of(body)) {
                let id = anchor.follower;
                // A steered body keeps what the last step foresaw.
                if self.steering(id, Effect::turns).is_none() {
                    let motion = anchor.mount().motion(&Motion::of(&self.bodies[anchor.leader]));
                    let body = &mut self.bodies[id];
                    (body.velocity, body.angular_velocity) = (motion.velocity, motion.spin);
                }
                next = self.next_below(top, id, |anchor| anchor.carries(&self.bodies));
            }
        }
    }

    /// Wakes a body by which another now goes, or no longer does, so that they sleep as they should.
    pub fn wake_source(&mut self, id: BodyId) {
        if self.bodies[id].props.kind != BodyKind::Fixed {
            self.wake(id);
        }
    }

    /// The turn that gives a carried body a pose, if its link allows that pose.
    fn turn_for(&self, link: AnchorId, pose: Pose) -> Checked<Quat> {
        let (anchor, pose) = (&self.anchors[link], checked_pose(pose)?);
        let leader = self.bodies[anchor.leader].pose;
        let wanted = leader.rotation.inverse() * pose.rotation;
        let turn = anchor.nearest_turn(wanted);
        if (turn * wanted.inverse()).vector().length().times(2) > LINK_MISFIT {
            return Err(self.beyond_freedom(link, "rotation"));
        }
        let position = Mount { turn, ..anchor.mount() }.pose(&leader).position;
        if position.distance(pose.position) > LINK_MISFIT {
            let Fault { field, problem } = self.overridden(link, "position");
            return Err(Fault::new(
                field,
                format!("{problem}, which for this rotation has it at {position:?}"),
            ));
        }
        Ok(turn)
    }

    fn spin_for(&self, link: AnchorId, wanted: Option<Vec3>) -> Checked<Vec3> {
        let Some(wanted) = wanted else { return Ok(self.anchors[link].spin) };
        no_longer_than("angular_velocity", wanted, MAX_ANGULAR_SPEED)?;
        let spin = Freedom::of(&self.anchors[link].props).spin(wanted);
        if spin.distance(wanted) > wanted.length() * LINK_MISFIT + Fx::EPSILON.times(4) {
            return Err(self.beyond_freedom(link, "angular_velocity"));
        }
        Ok(spin)
    }

    fn overridden(&self, link: AnchorId, field: &'static str) -> Fault {
        Fault::new(field, format!("is set by the anchor {}", called(link, &self.anchors[link].props.name)))
    }

    fn beyond_freedom(&self, link: AnchorId, field: &'static str) -> Fault {
        let props = &self.anchors[link].props;
        let open = match Freedom::of(props) {
            Freedom::About(axis) => format!("turns only about {axis:?} in its leader's space"),
            _ => "does not turn".into(),
        };
        Fault::new(field, format!("is not open to it: the anchor {} {open}", called(link, &props.name)))
    }

    fn blame_body<T>(&self, id: BodyId, outcome: Checked<T>) -> Result<T, Error> {
        outcome.map_err(|fault| fault.of("body", &self.bodies[id].props.name))
    }
}
