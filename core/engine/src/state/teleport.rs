//! Moves a body with all that is tied, hooked or jointed to it, as one rigid piece.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use tautline_base::error::{Checked, require};
use tautline_base::limits::{MAX_COORDINATE, MAX_SPEED};

use super::State;
use crate::model::body::checked_pose;
use crate::model::rope::Touched;
use crate::model::sleep::{Bond, Member};
use crate::store::index::Mention;
use crate::{BodyId, Effect, Error, ParticleSet, Pose, Quat, Vec3};

/// A rigid motion.
#[derive(Clone, Copy)]
struct Transport {
    from: Vec3,
    to: Vec3,
    turn: Quat,
}

impl Transport {
    fn point(&self, point: Vec3) -> Vec3 {
        self.to + self.turn * (point - self.from)
    }

    fn motion(&self, position: &mut Vec3, velocity: &mut Vec3) {
        *position = self.point(*position).each_at_most(MAX_COORDINATE);
        *velocity = (self.turn * *velocity).shortened_into(MAX_SPEED);
    }
}

impl State {
    pub fn teleport(&mut self, id: BodyId, pose: Pose) -> Result<(), Error> {
        let from = self.bodies.find(id)?.pose;
        let blame = |state: &Self, checked: Checked<Pose>| {
            checked.map_err(|fault| fault.of("body", &state.bodies[id].props.name))
        };
        let is_free =
            require(self.carrying(id).is_none(), "position", "is set by an anchor; teleport its leader")
                .and(self.check_unsteered(id, "position", Effect::pins));
        let pose = blame(self, is_free.and(checked_pose(pose)))?;
        let turn = if pose.rotation == from.rotation {
            Quat::IDENTITY
        } else {
            (pose.rotation * from.rotation.inverse()).renormalized()
        };
        let transport = Transport { from: from.position, to: pose.position, turn };
        let (piece, known) = self.piece_of(id);
        let fits = piece.iter().all(|&member| self.stays_in_world(member, &transport));
        blame(
            self,
            require(fits, "position", "puts something that is tied to it out of the world").map(|()| pose),
        )?;

        for &member in &piece {
            self.wake_around(member);
        }
        for &member in &piece {
            match member {
                Member::Body(other) if other == id => self.bodies[id].transport(pose, turn),
                Member::Body(other) => {
                    let Pose { position, rotation } = self.bodies[other].pose;
                    let rotation =
                        if turn == Quat::IDENTITY { rotation } else { (turn * rotation).renormalized() };
                    self.bodies[other].transport(Pose::new(transport.point(position), rotation), turn);
                }
                Member::Rope(rope) => self.transport_particles(rope.into(), &transport, &known),
                Member::Actor(actor) => self.transport_particles(actor.into(), &transport, &known),
            }
        }
        Ok(())
    }

    /// A body and all that goes with it, in the order of a search and as a set.
    fn piece_of(&mut self, body: BodyId) -> (Vec<Member>, BTreeSet<Mention>) {
        let (mut piece, mut known, mut next) =
            (vec![Member::from(body)], BTreeSet::from([Mention::from(body)]), 0);
        while let Some(&member) = piece.get(next) {
            for Bond { members, carries } in self.ties_of(member) {
                let goes = |other: Member| self.can_be_pushed(other) || carries && other == members[1];
                piece.extend(members.into_iter().filter(|&other| goes(other) && known.insert(other.into())));
            }
            next += 1;
        }
        // The indexes that were searched are working memory, and so their order must decide nothing.
        piece.sort_by_key(|&member| Mention::from(member));
        (piece, known)
    }

    /// A member's bonds through attachments, hooks that hold, joints and anchors.
    fn ties_of(&mut self, member: Member) -> Vec<Bond> {
        let attachments = self.attachments.list_mentioning(member).into_iter();
        let mut bonds = Vec::from_iter(attachments.filter_map(|id| self.attachments[id].bond(self)));
        self.expect_points_on();
        bonds.extend(self.grips_on(member).filter(|grip| grip.pair().is_attached()).map(|grip| grip.bond()));
        let Member::Body(body) = member else { return bonds };
        let joints = self.joints.list_mentioning(body).into_iter().map(|id| &self.joints[id]);
        bonds.extend(joints.filter(|joint| !joint.broken).filter_map(|joint| joint.coupling.bond()));
        for anchor in self.anchors.around(body).into_iter().map(|id| &self.anchors[id]) {
            let carries = anchor.carries(&self.bodies);
            // What a carried body holds cannot move it, and so cannot take its leader along either.
            if anchor.coupling.is_some() || carries && anchor.leader == body {
                bonds.push(Bond { carries, ..Bond::new(anchor.leader, anchor.follower) });
            }
        }
        bonds
    }

    fn stays_in_world(&self, member: Member, transport: &Transport) -> bool {
        let fits = |point: &Vec3| transport.point(*point).max_norm() <= MAX_COORDINATE;
        match member {
            Member::Body(id) => fits(&self.bodies[id].pose.position),
            Member::Rope(id) => self.ropes[id].particles().iter().all(fits),
            Member::Actor(id) => self.actors[id].particles().iter().all(fits),
        }
    }

    fn transport_particles(&mut self, set: ParticleSet, transport: &Transport, piece: &BTreeSet<Mention>) {
        let [positions, velocities] = self.particles_mut(set).motion_mut();
        positions
            .iter_mut()
            .zip(velocities)
            .for_each(|(position, velocity)| transport.motion(position, velocity));
        // An offset from a rod's particle turns with that. One from any other particle is along the world's axes.
        for id in self.attachments.list_mentioning(set) {
            if self.attachments[id].target.set() == Some(set) && !self.is_rod(set) {
                self.attachments[id].pins.iter_mut().for_each(|pin| pin.anchor = transport.turn * pin.anchor);
            }
        }
        match set {
            ParticleSet::Actor(id) => self.actors[id].transported(transport.turn),
            ParticleSet::Rope(id) => {
                let rope = &mut self.ropes[id];
                for bend in rope.bends.iter_mut().chain(&mut rope.corners) {
                    transport.motion(&mut bend.position, &mut bend.velocity);
                }
                rope.touches.retain(|touch| match touch.other {
                    Touched::Body(body) => piece.contains(&body.into()),
                    Touched::Rope(other, _) => piece.contains(&other.into()),
                });
                rope.touches.iter_mut().for_each(|touch| touch.normal = transport.turn * touch.normal);
            }
        }
    }
}
