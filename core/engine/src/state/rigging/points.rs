//! Where anchoring points are, and whether they are sound.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault, each_within, is_unit, require, unit_rotation, within};
use tautline_base::limits::{MAX_GROUP_POINTS, MAX_LABELS, MAX_NAME_BYTES, MAX_SIZE};

use crate::model::particles::Particles;
use crate::model::rigging::point::{AnchoringPoint, Seat};
use crate::state::State;
use crate::{ParticleSet, Place, Pose, Vec3};

impl Seat {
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
        Some(particles.motion()[0][index as usize])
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

impl AnchoringPoint {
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
