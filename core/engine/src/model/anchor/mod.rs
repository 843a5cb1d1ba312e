//! Anchors: the links of trees in which leaders carry their followers.

mod def;
mod mount;

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt::Display;

pub use def::{AnchorDef, AnchorProps, LeaderPoints};
pub(crate) use mount::{Freedom, Motion, Mount};
use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, is_unit, no_longer_than, require};
use tautline_base::limits::{MAX_ANCHORS, MAX_ANGULAR_SPEED};

use super::joint::{Coupling, CouplingCache};
use crate::store::indexed::Naming;
use crate::store::{Store, Stored};
use crate::{AnchorId, Body, BodyId, BodyKind, Fx, JointKind, Name, Pose, Quat, Vec3};

/// An anchor in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Anchor {
    pub(crate) props: AnchorProps,
    pub(crate) leader: BodyId,
    pub(crate) follower: BodyId,
    /// The follower's rotation in the leader's space. For a dynamic follower it is one of those
    /// that the link allows, and does not keep up.
    pub(crate) turn: Quat,
    /// A kinematic follower's own angular velocity, along the leader's axes.
    pub(crate) spin: Vec3,
    /// Its joint, while it is switched on and its follower is dynamic.
    pub(crate) coupling: Option<Coupling>,
    /// Stands in for the cache of a coupling that it does not have.
    #[serde(skip)]
    pub(crate) no_cache: CouplingCache,
}

impl Anchor {
    /// Its name, tag, points and the rest that can be retuned.
    pub fn props(&self) -> &AnchorProps {
        &self.props
    }

    /// The body that leads.
    pub fn leader(&self) -> BodyId {
        self.leader
    }

    /// The body that follows.
    pub fn follower(&self) -> BodyId {
        self.follower
    }

    /// The magnitude of the force that it put on a dynamic follower, in newtons, averaged over the
    /// last tick. It is 0 for a kinematic one.
    pub fn force(&self) -> Fx {
        self.coupling.as_ref().map_or(Fx::ZERO, |coupling| coupling.reading.force.length())
    }

    /// Links two bodies that exist, as they are turned now.
    pub(crate) fn new(def: &AnchorDef, bodies: &Store<Body>) -> Self {
        let (props, leader, follower) = (def.props.clone(), def.leader, def.follower);
        let spin =
            Freedom::of(&props).spin(bodies[leader].rotation().inverse() * bodies[follower].angular_velocity);
        let mut anchor = Self {
            props,
            leader,
            follower,
            turn: Quat::IDENTITY,
            spin,
            coupling: None,
            no_cache: CouplingCache::default(),
        };
        anchor.turn = anchor.present_turn(bodies);
        anchor
    }

    /// Whether it sets its follower's pose.
    pub(crate) fn carries(&self, bodies: &Store<Body>) -> bool {
        self.props.enabled && bodies[self.follower].props.kind == BodyKind::Kinematic
    }

    /// Whether it is a joint.
    fn joins(&self, bodies: &Store<Body>) -> bool {
        self.props.enabled && bodies[self.follower].is_dynamic()
    }

    pub(crate) fn mount(&self) -> Mount {
        let (leader_point, follower_point) = (self.props.leader_points.first(), self.props.follower_point);
        Mount { leader_point, follower_point, turn: self.turn, spin: self.spin }
    }

    pub(crate) fn present_turn(&self, bodies: &Store<Body>) -> Quat {
        (bodies[self.leader].rotation().inverse() * bodies[self.follower].rotation()).renormalized()
    }

    /// The turn that the link allows and that is nearest to a given one.
    pub(crate) fn nearest_turn(&self, wanted: Quat) -> Quat {
        (Freedom::of(&self.props).turn(wanted * self.turn.inverse()) * self.turn).renormalized()
    }

    /// Takes on the turn and spin that a jointed follower has reached.
    pub(crate) fn catch_up(&mut self, bodies: &Store<Body>) {
        if self.joins(bodies) {
            let (leader, follower) = (&bodies[self.leader], &bodies[self.follower]);
            let spin = leader.rotation().inverse() * (follower.angular_velocity - leader.angular_velocity);
            self.turn = self.nearest_turn(self.present_turn(bodies));
            self.spin = Freedom::of(&self.props).spin(spin);
        }
    }

    pub(crate) fn retune(&mut self, props: &AnchorProps) {
        let (old, new) = (self.props.leader_points, props.leader_points);
        self.props = props.clone();
        if old != new {
            let is_alike = old.as_slice().len() == new.as_slice().len();
            let change = if is_alike { mount::turn_between(&old, &new) } else { Quat::IDENTITY };
            self.turn = (change * self.turn).renormalized();
            self.spin = Freedom::of(props).spin(change * self.spin);
        }
    }

    /// The same link with leader and follower swapped, which leaves both where they are.
    pub(crate) fn reversed(&self, bodies: &Store<Body>) -> Self {
        let mut link = self.clone();
        link.catch_up(bodies);
        let (old_point, mut new_point) = (self.props.leader_points.first(), self.props.follower_point);
        if self.joins(bodies) && !bodies[self.leader].is_dynamic() {
            // The joint's slight error is kept, or the body that is now carried would jump by it.
            new_point = bodies[self.follower].pose.to_local(bodies[self.leader].pose.to_world(old_point));
            link.turn = self.present_turn(bodies);
        }
        let turn = link.turn.inverse();
        link.props.leader_points =
            self.props.leader_points.map(|point| new_point + turn * (point - old_point));
        link.props.follower_point = old_point;
        let spin = Freedom::of(&link.props).spin(-(turn * link.spin));
        Self { leader: self.follower, follower: self.leader, turn, spin, ..link }
    }

    /// Makes its joint agree with its bodies and its points.
    pub(crate) fn recouple(&mut self, bodies: &Store<Body>) {
        let points = self.props.leader_points;
        let kind = match points {
            LeaderPoints::Ball(_) => JointKind::Ball,
            LeaderPoints::Hinge(_) => JointKind::Hinge,
            LeaderPoints::Fixed(_) => JointKind::Fixed,
        };
        let tilt = Quat::from_arc(Vec3::Z, points.axis().unwrap_or(Vec3::Z));
        let frames = [
            Pose::new(self.props.follower_point, (self.turn.inverse() * tilt).renormalized()),
            Pose::new(points.first(), tilt),
        ];
        let (pair, joins) = ((self.follower, Some(self.leader)), self.joins(bodies));
        match &mut self.coupling {
            _ if !joins => self.coupling = None,
            Some(old) if (old.kind, (old.body_a, old.body_b)) == (kind, pair) => old.frames = frames,
            _ => self.coupling = Coupling::new(kind, pair, frames, false, bodies).ok(),
        }
    }

    /// Checks a decoded joint.
    pub(crate) fn check_coupling(&self, bodies: &Store<Body>) -> Checked {
        let pair = self.coupling.as_ref().map(|coupling| (coupling.body_a, coupling.body_b));
        let wanted = self.joins(bodies).then_some((self.follower, Some(self.leader)));
        require(pair == wanted, "follower", "does not have the joint that its kind calls for")?;
        self.coupling.as_ref().map_or(Ok(()), |coupling| coupling.check(bodies))
    }

    /// Checks what does not depend on other objects.
    pub(crate) fn check(&self) -> Checked {
        self.props.check()?;
        is_unit("rotation", self.turn)?;
        no_longer_than("angular_velocity", self.spin, MAX_ANGULAR_SPEED)
    }
}

impl Naming for Anchor {
    fn bodies(&self) -> [Option<BodyId>; 2] {
        [Some(self.follower), Some(self.leader)]
    }
}

impl Stored for Anchor {
    type Id = AnchorId;
    type Cache = CouplingCache;
    const PLURAL: &'static str = "anchors";
    const MOST: u32 = MAX_ANCHORS;
    const PAGE: usize = 16;

    fn cache(&self) -> &CouplingCache {
        self.coupling.as_ref().map_or(&self.no_cache, |coupling| &coupling.cache)
    }

    fn cache_mut(&mut self) -> &mut CouplingCache {
        self.coupling.as_mut().map_or(&mut self.no_cache, |coupling| &mut coupling.cache)
    }
}

/// An object in a message: by its name, or by its id if it has none.
pub(crate) fn called(id: impl Display, name: &Name) -> String {
    if name.is_empty() { id.to_string() } else { format!("\"{name}\"") }
}
