//! The points that serve as hooks and loops.

use alloc::format;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, each_within, is_unit, require, unit_rotation, within};
use tautline_base::limits::{MAX_GROUP_POINTS, MAX_LABELS, MAX_NAME_BYTES, MAX_SIZE};
use tautline_base::reusing_clone;

use crate::particles::Particles;
use crate::sleep::Member;
use crate::state::State;
use crate::{ActorId, BodyId, Fx, Name, ParticleSet, Place, Pose, RopeId, Vec3};

/// Where an [`AnchoringPoint`] sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Seat {
    /// A frame in a body's space. A pair is locked about its z axis, and turns about x and y.
    Body(BodyId, Pose),
    /// The particle nearest to a place, which has no orientation. A group gives it as [`Place::At`].
    Rope(RopeId, Place),
    /// The same on a rod, a cloth or a soft body. A group gives it as [`Place::Particle`].
    Actor(ActorId, Place),
}

impl Seat {
    pub(crate) fn member(self) -> Member {
        match self {
            Self::Body(body, _) => body.into(),
            Self::Rope(rope, _) => rope.into(),
            Self::Actor(actor, _) => actor.into(),
        }
    }

    /// The rope or the actor, and the place on it, for a seat that a group holds.
    pub(crate) fn along(self) -> Option<(ParticleSet, Fx)> {
        match self {
            Self::Rope(rope, Place::At(along)) => Some((rope.into(), along)),
            Self::Actor(actor, Place::Particle(index)) => Some((actor.into(), Fx::ONE.times(index))),
            _ => None,
        }
    }

    pub(crate) fn is_particle(self) -> bool {
        !matches!(self, Self::Body(..))
    }

    pub(crate) fn particle(self, state: &State) -> Option<(ParticleSet, u32)> {
        self.along().map(|(set, along)| (set, state.particles(set).particle_at(along)))
    }

    /// Where it is in the world, if it is on something that exists.
    pub(crate) fn find(self, state: &State) -> Option<Vec3> {
        let (set, place) = match self {
            Self::Body(body, frame) => return Some(state.bodies.get(body)?.pose.to_world(frame.position)),
            Self::Rope(rope, place) => (rope.into(), place),
            Self::Actor(actor, place) => (actor.into(), place),
        };
        let particles = state.get_particles(set)?;
        let index = particles.particle("particle", place).ok()?;
        let mooring = if let ParticleSet::Actor(id) = set { state.actors[id].mooring(index) } else { None };
        Some(mooring.map_or(particles.motion()[0][index as usize], |mooring| mooring.position))
    }

    /// The same for a seat that a group holds.
    pub(crate) fn position(self, state: &State) -> Vec3 {
        self.find(state).expect("a group's points are checked when they enter the state")
    }

    /// Whether the two are on one body or one particle, so that nothing could draw them together.
    pub(crate) fn is_one_with(self, other: Self, state: &State) -> bool {
        self.member() == other.member() && self.particle(state) == other.particle(state)
    }

    fn resolved(self, state: &State) -> Checked<Self> {
        match self {
            Self::Body(body, frame) => {
                require(state.bodies.get(body).is_some(), "body", "does not exist")?;
                Ok(Self::Body(body, Pose::new(frame.position, unit_rotation("rotation", frame.rotation)?)))
            }
            Self::Rope(id, place) => {
                let rope = state.ropes.get(id).ok_or_else(|| Fault::new("rope", "does not exist"))?;
                Ok(Self::Rope(id, Place::At(rope.along_particle(rope.particle("particle", place)?))))
            }
            Self::Actor(id, place) => {
                let actor = state.actors.get(id).ok_or_else(|| Fault::new("actor", "does not exist"))?;
                Ok(Self::Actor(id, Place::Particle(actor.particle("particle", place)?)))
            }
        }
    }

    fn check(self, state: &State) -> Checked {
        self.resolved(state)?;
        match self {
            Self::Body(_, frame) => {
                is_unit("rotation", frame.rotation).and(each_within("position", frame.position, MAX_SIZE))
            }
            Self::Rope(..) | Self::Actor(..) => {
                require(self.along().is_some(), "particle", "is not resolved")
            }
        }
    }
}

/// A hook or a loop: a seat on a body or a particle, and labels that say what it may pair with.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnchoringPoint {
    pub(crate) seat: Option<Seat>,
    pub(crate) labels: Vec<Name>,
}

reusing_clone!(AnchoringPoint { seat, labels });

impl AnchoringPoint {
    /// A point of a body, given as a position or a [`Pose`] in its space.
    pub fn on_body(body: BodyId, frame: impl Into<Pose>) -> Self {
        Self { seat: Some(Seat::Body(body, frame.into())), labels: Vec::new() }
    }

    /// The particle of a rope that is nearest to a place.
    pub fn on_rope(rope: RopeId, particle: Place) -> Self {
        Self { seat: Some(Seat::Rope(rope, particle)), labels: Vec::new() }
    }

    /// A particle of a rod, a cloth or a soft body.
    pub fn on_actor(actor: ActorId, particle: Place) -> Self {
        Self { seat: Some(Seat::Actor(actor, particle)), labels: Vec::new() }
    }

    /// Adds a label. A hook and a loop may pair if they share one, or if either has none.
    #[must_use]
    pub fn label(mut self, label: impl Into<Name>) -> Self {
        self.labels.push(label.into());
        self
    }

    /// Where it sits, or `None` once what it sat on has been removed.
    pub fn seat(&self) -> Option<Seat> {
        self.seat
    }

    /// Its labels.
    pub fn labels(&self) -> &[Name] {
        &self.labels
    }

    /// Whether both are still there, on different things, and their labels allow them to pair.
    pub(crate) fn may_pair_with(&self, other: &Self, state: &State) -> bool {
        let is_wild = self.labels.is_empty() || other.labels.is_empty();
        (is_wild || self.labels.iter().any(|label| other.labels.contains(label)))
            && self.seat.zip(other.seat).is_some_and(|(ours, theirs)| !ours.is_one_with(theirs, state))
    }

    /// The point as a group holds it.
    pub(super) fn resolved(&self, state: &State) -> Checked<Self> {
        let seat = self.seat.ok_or_else(|| Fault::new("body", "or `rope` was removed"))?;
        Ok(Self { seat: Some(seat.resolved(state)?), labels: self.labels.clone() })
    }

    pub(super) fn check(&self, state: &State) -> Checked {
        if self.labels.len() > MAX_LABELS as usize {
            let problem = format!("has {}, but may have {MAX_LABELS} at most", self.labels.len());
            return Err(Fault::new("labels", problem));
        }
        if self.labels.iter().any(|label| label.is_empty() || label.check().is_err()) {
            return Err(Fault::new("labels", format!("must each have from 1 to {MAX_NAME_BYTES} bytes")));
        }
        self.seat.map_or(Ok(()), |seat| seat.check(state))
    }

    pub(super) fn is_on(&self, member: Member) -> bool {
        self.seat.is_some_and(|seat| seat.member() == member)
    }
}

/// Whether any of the hooks may pair with any of the loops.
pub(crate) fn any_may_pair<'a>(
    hooks: impl IntoIterator<Item = &'a AnchoringPoint>,
    loops: &[AnchoringPoint],
    state: &State,
) -> bool {
    hooks.into_iter().any(|hook| loops.iter().any(|other| hook.may_pair_with(other, state)))
}

/// The mean position of the points that are on something.
pub(crate) fn centroid(points: &[AnchoringPoint], state: &State) -> Option<Vec3> {
    let mut positions = points.iter().filter_map(|point| point.seat?.find(state));
    let first = positions.next()?;
    let (sum, count) = positions.fold((Vec3::ZERO, 1), |(sum, count), at| (sum + (at - first), count + 1));
    Some(first + sum.map(|part| part.over(count)))
}

/// A definition's points as a group holds them.
pub(super) fn resolve_all(points: &[AnchoringPoint], state: &State) -> Checked<Vec<AnchoringPoint>> {
    let resolved = |(index, point): (usize, &AnchoringPoint)| point.resolved(state).map_err(in_list(index));
    points.iter().enumerate().map(resolved).collect()
}

pub(super) fn check_all(points: &[AnchoringPoint], state: &State) -> Checked {
    let has_any = points.iter().any(|point| point.seat.is_some());
    require(has_any, "points", "is empty, but a group needs at least one")?;
    within("points", points.len(), 1..=MAX_GROUP_POINTS as usize).map_err(|_| {
        Fault::new("points", format!("has {}, but may have {MAX_GROUP_POINTS} at most", points.len()))
    })?;
    points.iter().enumerate().try_for_each(|(index, point)| point.check(state).map_err(in_list(index)))
}

fn in_list(index: usize) -> impl Fn(Fault) -> Fault {
    move |Fault { field, problem }| {
        Fault::new("points", format!("has point {index}, whose `{field}` {problem}"))
    }
}
