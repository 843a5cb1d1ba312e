//! What an anchor is made from, and the part of that which can be retuned.

use alloc::format;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, each_within};
use tautline_base::limits::{MAX_SIZE, MIN_ANCHOR_SPREAD};
use tautline_base::setters;

use crate::{BodyId, Name, Vec3};

/// An anchor's points in its leader's space. Their number decides how the follower may turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LeaderPoints {
    /// It turns freely about the point.
    Ball([Vec3; 1]),
    /// It turns about the line through the two.
    Hinge([Vec3; 2]),
    /// It keeps its turn in the frame of the three.
    Fixed([Vec3; 3]),
}

impl From<[Vec3; 1]> for LeaderPoints {
    fn from(points: [Vec3; 1]) -> Self {
        Self::Ball(points)
    }
}

impl From<[Vec3; 2]> for LeaderPoints {
    fn from(points: [Vec3; 2]) -> Self {
        Self::Hinge(points)
    }
}

impl From<[Vec3; 3]> for LeaderPoints {
    fn from(points: [Vec3; 3]) -> Self {
        Self::Fixed(points)
    }
}

impl LeaderPoints {
    /// The one, two or three points.
    pub fn as_slice(&self) -> &[Vec3] {
        match self {
            Self::Ball(points) => points,
            Self::Hinge(points) => points,
            Self::Fixed(points) => points,
        }
    }

    pub(crate) fn first(&self) -> Vec3 {
        self.as_slice()[0]
    }

    /// The direction from the first point to the second, if there is a second.
    pub(crate) fn axis(&self) -> Option<Vec3> {
        (*self.as_slice().get(1)? - self.first()).normalized()
    }

    pub(crate) fn map(self, each: impl Fn(Vec3) -> Vec3) -> Self {
        match self {
            Self::Ball(points) => points.map(each).into(),
            Self::Hinge(points) => points.map(each).into(),
            Self::Fixed(points) => points.map(each).into(),
        }
    }

    fn check(&self) -> Checked {
        let points = self.as_slice();
        points.iter().try_for_each(|&point| each_within("leader_points", point, MAX_SIZE))?;
        let refuse = |problem| Err(Fault::new("leader_points", problem));
        for (a, b) in [(0, 1), (0, 2), (1, 2)].into_iter().filter(|&(_, b)| b < points.len()) {
            if points[a].distance(points[b]) < MIN_ANCHOR_SPREAD {
                return refuse(format!(
                    "has points {a} and {b} that coincide; they must be {MIN_ANCHOR_SPREAD} m apart or more"
                ));
            }
        }
        if let (Some(axis), Some(&third)) = (self.axis(), points.get(2))
            && axis.cross(third - points[0]).length() < MIN_ANCHOR_SPREAD
        {
            return refuse(format!(
                "lie on one line; the third must be {MIN_ANCHOR_SPREAD} m or more off that of the first two"
            ));
        }
        Ok(())
    }
}

/// The properties of an anchor, which [`World::retune_anchor`](crate::World::retune_anchor) changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AnchorProps {
    /// For errors, traces and [`World::find_anchor`](crate::World::find_anchor).
    pub name: Name,
    /// Any number that the game likes. Events carry it.
    pub tag: u64,
    /// Whether it acts. Switched off, it keeps its place in the tree and the follower's turn. The
    /// default is true.
    pub enabled: bool,
    /// When these move, the follower moves with the first and turns with their line or frame.
    pub leader_points: LeaderPoints,
    /// The point in the follower's space that is brought to the leader's first. The default is
    /// its origin.
    pub follower_point: Vec3,
}

impl Default for AnchorProps {
    /// A ball link between the two bodies' origins.
    fn default() -> Self {
        Self {
            name: Name::default(),
            tag: 0,
            enabled: true,
            leader_points: [Vec3::ZERO].into(),
            follower_point: Vec3::ZERO,
        }
    }
}

impl AnchorProps {
    pub(crate) fn check(&self) -> Checked {
        self.name.check()?;
        self.leader_points.check()?;
        each_within("follower_point", self.follower_point, MAX_SIZE)
    }
}

/// An anchor to create with [`World::create_anchor`](crate::World::create_anchor).
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{AnchorDef, BodyDef, World, fx, vec3};
///
/// let mut world = World::default();
/// let truck = world.create_body(BodyDef::kinematic().velocity(vec3!(5, 0, 0)))?;
/// let turret = world.create_body(BodyDef::kinematic())?;
/// // Two points make a hinge, here about the truck's y axis.
/// world.create_anchor(AnchorDef::new(truck, turret, [vec3!(0, 2, 0), vec3!(0, 3, 0)]))?;
/// assert_eq!(world[turret].position(), vec3!(0, 2, 0));
///
/// world.set_angular_velocity(turret, vec3!(0, 0.5, 0))?;
/// (0..60).for_each(|_| world.step());
/// assert!(world[turret].position().distance(vec3!(5, 2, 0)) < fx!(1e-6));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnchorDef {
    pub(crate) props: AnchorProps,
    pub(crate) leader: BodyId,
    pub(crate) follower: BodyId,
}

impl AnchorDef {
    /// Holds the follower's origin to the first of one, two or three points of the leader.
    pub fn new(leader: BodyId, follower: BodyId, leader_points: impl Into<LeaderPoints>) -> Self {
        let props = AnchorProps { leader_points: leader_points.into(), ..AnchorProps::default() };
        Self { props, leader, follower }
    }

    setters! {
        /// Sets all the properties at once, such as another anchor's.
        props(AnchorProps) => props;
        /// Sets [`AnchorProps::name`].
        name(impl Into<Name>) => props.name;
        /// Sets [`AnchorProps::tag`].
        tag(u64) => props.tag;
        /// Sets [`AnchorProps::enabled`].
        enabled(bool) => props.enabled;
        /// Sets [`AnchorProps::follower_point`].
        follower_point(Vec3) => props.follower_point;
    }
}
