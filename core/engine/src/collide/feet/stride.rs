//! Finds where a character's next tick takes its feet, by casting its capsule: forwards with its lower end drawn up, and
//! then down.

use tautline_geometry::{Aabb, Parts, Sweep, Workspace, cast_ray, cast_shape};

use crate::model::body::Layers;
use crate::state::State;
use crate::tolerances::TOUCH_DISTANCE;
use crate::{Body, BodyId, Character, Fx, Pose, Quat, Shape, Vec3, fx};

/// What is cast is thinner than the character by this, so that it passes what the character rests against.
pub(super) const SKIN: Fx = TOUCH_DISTANCE;
/// How often a cast goes on past something that it meets.
const MOST_SLIDES: u32 = 3;
/// The most pieces of a tick's way. Each is about half a radius long, so that none skips a step.
pub(super) const MOST_PIECES: u32 = 16;

/// A place where a character can stand.
#[derive(Clone, Copy)]
pub(super) struct Support {
    pub body: BodyId,
    pub part: u32,
    pub point: Vec3,
    /// Of the surface, which on an edge is not that of the touch.
    pub normal: Vec3,
    /// The centre of the capsule's lower end as it stands there.
    pub hub: Vec3,
}

/// A character's measures.
#[derive(Clone, Copy)]
pub(super) struct Build {
    pub layers: Layers,
    pub rotation: Quat,
    pub up: Vec3,
    pub radius: Fx,
    pub half_height: Fx,
    pub step_height: Fx,
    /// The cosine and the tangent of the steepest ground.
    pub least_cosine: Fx,
    pub most_grade: Fx,
}

impl Build {
    pub fn of(body: &Body) -> Option<(Self, Character)> {
        let (Some(character), &Some(Shape::Capsule { radius, half_height })) =
            (body.props.character, &body.props.shape)
        else {
            return None;
        };
        let ((sin, cos), rotation) = (character.max_slope.sin_cos(), body.pose.rotation);
        let build = Self {
            layers: body.layers,
            rotation,
            up: rotation * Vec3::Y,
            radius,
            half_height,
            step_height: character.step_height,
            // Ground that was made exactly so steep is within it.
            least_cosine: cos - fx!(0.0001),
            most_grade: sin / cos,
        };
        Some((build, character))
    }

    pub fn level(&self, vector: Vec3) -> Vec3 {
        vector - self.up * self.up.dot(vector)
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        normal.dot(self.up) >= self.least_cosine
    }

    /// How far it looks past an edge, and steps aside from what is in the way of a cast.
    pub fn toe(&self) -> Fx {
        self.radius.over(16)
    }

    fn skin(&self) -> Fx {
        SKIN.min(self.toe())
    }
}

#[derive(Clone, Copy)]
struct Touch {
    body: BodyId,
    part: u32,
    distance: Fx,
    point: Vec3,
    normal: Vec3,
}

/// What keeps a character from its way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hindrance {
    None,
    /// Something that is too high or too steep.
    Obstacle,
    /// A roof, under which it cannot rise at all.
    Roof,
}

/// A character among the bodies that it may touch.
pub(super) struct Strider<'a> {
    pub build: Build,
    pub state: &'a State,
    /// By ascending id.
    pub near: &'a [BodyId],
    pub work: &'a mut Workspace,
    /// The worst that it has met.
    pub hindrance: Hindrance,
}

impl Strider<'_> {
    /// The first that `test` finds among the bodies whose bounds a box passes.
    fn first(
        &mut self,
        start: Aabb,
        direction: Vec3,
        mut limit: Fx,
        mut test: impl FnMut(BodyId, &Body, Fx, &mut Workspace) -> Option<Touch>,
    ) -> Option<Touch> {
        let (whole, sweep, mut best) =
            (start.union(&start.moved(direction * limit)), Sweep::new(start, direction), None::<Touch>);
        for &id in self.near {
            let body = &self.state.bodies[id];
            if body.bounds.overlaps(&whole)
                && sweep.entry(&body.bounds).is_some_and(|entry| entry <= limit)
                && let Some(touch) = test(id, body, limit, self.work)
                && best.is_none_or(|best| touch.distance < best.distance)
            {
                (best, limit) = (Some(touch), touch.distance);
            }
        }
        best
    }

    /// Casts so much of the capsule as lies above a hub.
    fn cast(
        &mut self,
        (hub, length): (Vec3, Fx),
        direction: Vec3,
        limit: Fx,
        counts: impl Fn(&Body) -> bool,
    ) -> Option<Touch> {
        let (half_height, layers) = (length.max(Fx::ZERO).half(), self.build.layers);
        let shape = Shape::Capsule { radius: self.build.radius - self.build.skin(), half_height };
        let pose = Pose::new(hub + self.build.up * half_height, self.build.rotation);
        self.first(shape.aabb(&pose), direction, limit, |id, body, limit, work| {
            let target = body.collider().filter(|_| counts(body))?;
            let cast = |parts: Parts| cast_shape(&shape, &pose, direction, limit, parts, &body.pose, work);
            let hit = body.among_parts(target, |theirs| theirs.meet(layers), cast)?;
            Some(Touch {
                body: id,
                part: hit.part,
                distance: hit.distance,
                point: hit.point,
                normal: hit.normal,
            })
        })
    }

    /// The normal of the ground under a point, if that is within a depth and can be stood on.
    fn ground_under(&mut self, origin: Vec3, depth: Fx) -> Option<Vec3> {
        let (down, layers) = (-self.build.up, self.build.layers);
        let touch = self.first(Aabb::of_points([origin]), down, depth, |id, body, limit, _| {
            let cast = |parts: Parts| cast_ray(parts, &body.pose, origin, down, limit);
            let hit = body.among_parts(body.collider()?, |theirs| theirs.meet(layers), cast)?;
            Some(Touch {
                body: id,
                part: hit.part,
                distance: hit.distance,
                point: origin,
                normal: hit.normal,
            })
        })?;
        (touch.distance > Fx::ZERO && self.build.is_walkable(touch.normal)).then_some(touch.normal)
    }

    /// The normal of the tread whose edge has been touched, if that is a step: level enough, and near enough above other ground.
    fn tread_of(&mut self, touch: &Touch) -> Option<Vec3> {
        let Build { up, step_height, most_grade, .. } = self.build;
        let outwards = self.build.level(touch.normal).normalized()? * self.build.toe();
        let play = self.build.toe() * most_grade + SKIN;
        let tread = self.ground_under(touch.point - outwards + up * play, play.times(2))?;
        self.ground_under(touch.point + outwards, step_height + play).map(|_| tread)
    }

    /// Where it would stand if it were lowered from a hub by up to a depth. It sidles past what is too steep.
    pub fn support_under(&mut self, mut hub: Vec3, depth: Fx) -> Option<Support> {
        let (up, skin) = (self.build.up, self.build.skin());
        for _ in 0..MOST_SLIDES {
            let touch = self.cast((hub, Fx::ZERO), -up, depth + skin.times(2), |_| true)?;
            let cosine = touch.normal.dot(up);
            let normal = match touch.distance > Fx::ZERO {
                true if self.build.is_walkable(touch.normal) => Some(touch.normal),
                true => self.tread_of(&touch),
                false => None,
            };
            if let Some(normal) = normal {
                let hub = hub - up * (touch.distance - skin / cosine.max(Fx::ONE.half()));
                return Some(Support { body: touch.body, part: touch.part, point: touch.point, normal, hub });
            }
            self.hindrance = self.hindrance.max(Hindrance::Obstacle);
            hub += self.build.level(touch.normal).normalized()? * self.build.toe();
        }
        None
    }

    /// Where a level way leads from a hub that is drawn up by a height, along any walls.
    pub fn advance(&mut self, hub: Vec3, raised: Fx, mut way: Vec3) -> Vec3 {
        let (mut hub, length) = (hub + self.build.up * raised, self.build.half_height.times(2) - raised);
        for _ in 0..MOST_SLIDES {
            let Some(direction) = way.normalized() else { break };
            let Some(touch) = self.cast((hub, length), direction, direction.dot(way), |_| true) else {
                return hub + way;
            };
            let Some(away) = self.build.level(touch.normal).normalized() else { return hub + way };
            let clearance = if touch.distance > Fx::ZERO { self.build.skin() } else { self.build.toe() };
            hub += direction * touch.distance + away * clearance;
            way -= direction * touch.distance;
            way -= away * away.dot(way).min(Fx::ZERO);
        }
        hub
    }

    /// The support at the end of a short way from one on which it stands, unless that is too far above or below.
    pub fn stride(&mut self, from: &Support, way: Vec3) -> Option<Support> {
        let Build { up, step_height, most_grade, half_height, .. } = self.build;
        let run = way.length();
        let play = run * most_grade + SKIN.times(2);
        let raised = step_height + play;
        let above = self.advance(from.hub, raised, way);
        let next = self.support_under(above, raised.times(2))?;

        let (lift, rise) = (up.dot(next.hub - from.hub), up.dot(next.point - from.point));
        let grade = self.build.level(from.normal).length() / from.normal.dot(up).max(self.build.least_cosine);
        let is_step =
            rise.abs() <= step_height + self.build.level(next.point - from.point).length() * grade + SKIN;
        let is_within_reach = is_step || lift.abs() <= play && (rise < Fx::ZERO || !self.is_on_kerb(&next));
        let crown = (next.hub + up * (half_height.times(2) - lift), Fx::ZERO);
        // What can be pushed gives way to its head.
        let has_room = lift <= TOUCH_DISTANCE.half()
            || self
                .cast(crown, up, lift, |body| !body.is_dynamic())
                .is_none_or(|touch| touch.normal.dot(up) > -Fx::ONE.over(4));
        if !is_within_reach && lift > Fx::ZERO {
            self.hindrance = self.hindrance.max(Hindrance::Obstacle);
        } else if !has_room {
            self.hindrance = Hindrance::Roof;
        }
        (has_room && is_within_reach).then_some(next)
    }

    /// Whether a support is an edge with a drop before it, and no slope.
    fn is_on_kerb(&mut self, support: &Support) -> bool {
        let Some(outwards) = self.build.level(support.normal).normalized() else { return false };
        let (toe, up) = (self.build.toe(), self.build.up);
        self.ground_under(
            support.point + outwards * toe + up * SKIN,
            toe * self.build.most_grade + SKIN.times(2),
        )
        .is_none()
    }

    /// The normal of the surface that a support is on. The touch with an edge has another.
    pub fn surface_normal(&mut self, support: &Support) -> Vec3 {
        let (Build { up, most_grade, rotation, .. }, body) = (self.build, &self.state.bodies[support.body]);
        let is_face = support.normal == rotation * Vec3::Y
            || body
                .collider()
                .is_some_and(|shape| shape.has_face(support.part, body.pose.rotation, support.normal));
        let Some(outwards) = self.build.level(support.normal).normalized().filter(|_| !is_face) else {
            return support.normal;
        };
        let play = self.build.toe() * most_grade + SKIN;
        self.ground_under(support.point - outwards * self.build.toe() + up * play, play.times(2))
            .unwrap_or(support.normal)
    }
}
