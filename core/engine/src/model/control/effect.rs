//! What controls do, as geometry.

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, each_within, require, unit_rotation, within};
use tautline_base::limits::{HEIGHT_FIELD_DEPTH, MAX_COORDINATE, MAX_FORCE, MAX_SIZE};
use tautline_geometry::{cast_ray, project_point};

use crate::model::anchor::Freedom;
use crate::tolerances::{ADHERE_ROUNDS, STEERED_SHIFT};
use crate::{Body, Fx, Pose, Quat, Vec3};

/// What a control does in every tick. Axes and directions may have any length but zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Effect {
    /// Pushes a dynamic body, or through a carried body the dynamic one that carries it.
    Push {
        /// In newtons, along the body's axes.
        force: Vec3,
        /// Where the force acts, in the body's space.
        point: Vec3,
        /// In N·m, along the body's axes.
        torque: Vec3,
    },
    /// Keeps a kinematic body's origin, or particles, at a distance outside the target's surface.
    /// They slide on it freely, and the target feels nothing.
    Adhere {
        /// In metres.
        distance: Fx,
    },
    /// Puts particles that are inside the target on its surface, and [counts](crate::Control::count)
    /// them. The target feels nothing.
    Expel {
        /// The way out, in the target's space. Without one it is the shortest.
        direction: Option<Vec3>,
    },
    /// Turns a kinematic body to face a point.
    Aim {
        /// The direction in the body's space that faces it.
        axis: Vec3,
        /// In the target's space.
        point: Vec3,
    },
    /// Turns a kinematic body to lie along a line.
    Align {
        /// The direction in the body's space that lies along it.
        axis: Vec3,
        /// In the target's space.
        direction: Vec3,
        /// A point of the line in the target's space. With one, the body's origin is kept on the line.
        through: Option<Vec3>,
    },
    /// Turns a kinematic body to match a frame.
    Match {
        /// In the target's space.
        rotation: Quat,
        /// In the target's space. With one, the body's origin is kept there.
        position: Option<Vec3>,
    },
}

impl Effect {
    /// Whether it sets a body's rotation.
    pub(crate) fn turns(&self) -> bool {
        matches!(self, Self::Aim { .. } | Self::Align { .. } | Self::Match { .. })
    }

    /// Whether it sets any part of a body's position.
    pub(crate) fn moves(&self) -> bool {
        self.pins() || matches!(self, Self::Adhere { .. } | Self::Align { through: Some(_), .. })
    }

    /// Whether it sets all of a body's position.
    pub(crate) fn pins(&self) -> bool {
        matches!(self, Self::Match { position: Some(_), .. })
    }

    pub(crate) fn steers(&self) -> bool {
        self.turns() || self.moves()
    }

    pub(crate) fn needs_surface(&self) -> bool {
        matches!(self, Self::Adhere { .. } | Self::Expel { .. })
    }

    /// What it and an anchor that leaves so much freedom would both set.
    pub(crate) fn clash_with(&self, freedom: Freedom) -> Option<&'static str> {
        let is_held = matches!(freedom, Freedom::None);
        if self.moves() { Some("position") } else { (self.turns() && is_held).then_some("rotation") }
    }

    pub(crate) fn check(&self) -> Checked {
        let direction =
            |field, vector: Vec3| require(vector != Vec3::ZERO, field, "is zero, which is no direction");
        let place =
            |field, point: Option<Vec3>| each_within(field, point.unwrap_or_default(), MAX_COORDINATE);
        match *self {
            Self::Push { force, point, torque } => each_within("force", force, MAX_FORCE)
                .and(each_within("point", point, MAX_SIZE))
                .and(each_within("torque", torque, MAX_FORCE)),
            Self::Adhere { distance } => within("distance", distance, Fx::ZERO..=MAX_SIZE),
            Self::Expel { direction: way } => way.map_or(Ok(()), |way| direction("direction", way)),
            Self::Aim { axis, point } => direction("axis", axis).and(place("point", Some(point))),
            Self::Align { axis, direction: along, through } => {
                direction("axis", axis).and(direction("direction", along)).and(place("through", through))
            }
            Self::Match { rotation, position } => {
                unit_rotation("rotation", rotation).and(place("position", position))
            }
        }
    }

    /// The same with directions and rotations of unit length, which the methods below need.
    pub(crate) fn normalized(mut self) -> Self {
        let unit = |vector: &mut Vec3| *vector = vector.normalized().unwrap_or(Vec3::Y);
        match &mut self {
            Self::Expel { direction: Some(direction) } => unit(direction),
            Self::Aim { axis, .. } => unit(axis),
            Self::Align { axis, direction, .. } => [axis, direction].into_iter().for_each(unit),
            Self::Match { rotation, .. } => *rotation = rotation.normalized().unwrap_or_default(),
            _ => {}
        }
        self
    }

    /// The turn that it asks of a body that pivots at a pose, with the target at another in the same space.
    pub(crate) fn turn(&self, pivot: &Pose, target: &Pose, freedom: Freedom) -> Quat {
        match *self {
            Self::Aim { axis, point } => {
                freedom.arc(pivot.rotation * axis, target.to_world(point) - pivot.position)
            }
            Self::Align { axis, direction, .. } => {
                freedom.arc(pivot.rotation * axis, target.rotation * direction)
            }
            Self::Match { rotation, .. } => {
                freedom.turn(target.rotation * rotation * pivot.rotation.inverse())
            }
            _ => Quat::IDENTITY,
        }
    }

    /// Where it wants a point, with the target at a pose.
    pub(crate) fn position(&self, point: Vec3, target: Option<&Body>, pose: &Pose) -> Vec3 {
        match *self {
            Self::Align { direction, through: Some(through), .. } => {
                let (on_line, along) = (pose.to_world(through), pose.rotation * direction);
                on_line + along * along.dot(point - on_line)
            }
            Self::Match { position: Some(position), .. } => pose.to_world(position),
            _ => target.and_then(|body| self.on_surface(point, body, pose)).map_or(point, |(place, _)| place),
        }
    }

    /// Where it wants a point on or off a body's surface, and the normal there, unless it lets it be.
    pub(crate) fn on_surface(&self, point: Vec3, body: &Body, pose: &Pose) -> Option<(Vec3, Vec3)> {
        let shape = body.props.shape.as_ref()?;
        let mut nearest = project_point(shape, pose, point);
        let distance = match *self {
            Self::Adhere { distance } => distance,
            _ if nearest.distance >= Fx::ZERO => return None,
            Self::Expel { direction: Some(direction) } => {
                // A ray from beyond the body finds the last way out, past any other part.
                let (out, span) = (pose.rotation * direction, body.reach.times(2) + HEIGHT_FIELD_DEPTH);
                let hit = cast_ray(shape, pose, point + out * span, -out, span)
                    .filter(|hit| hit.distance > Fx::ZERO);
                return Some(hit.map_or((nearest.point, nearest.normal), |hit| {
                    (point + out * (span - hit.distance), hit.normal)
                }));
            }
            _ => Fx::ZERO,
        };
        // In a hollow, a step away from one face can come too near another.
        let mut place = point + nearest.normal * (distance - nearest.distance);
        let rounds = if shape.geometry().is_some() { ADHERE_ROUNDS } else { 1 };
        for _ in 1..rounds {
            let again = project_point(shape, pose, place);
            if again.distance >= distance - STEERED_SHIFT {
                break;
            }
            nearest = again;
            place += nearest.normal * (distance - nearest.distance);
        }
        Some((place, nearest.normal))
    }
}
