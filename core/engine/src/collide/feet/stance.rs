//! Decides how a character stands through one tick.

use tautline_base::math::Fine;

use super::stride::{Build, Hindrance, MOST_PIECES, SKIN, Strider, Support};
use crate::model::body::Gait;
use crate::model::rope::Touched;
use crate::state::State;
use crate::tolerances::{CONTACT_MARGIN, LIFT_OFF_SPEED, SLEEP_SPEED, TOUCH_DISTANCE};
use crate::{Body, BodyId, Fx, Vec3};

/// A character in this tick.
#[derive(Clone, Copy)]
pub(super) struct Stance {
    pub id: BodyId,
    pub build: Build,
    /// The level part of its walk.
    pub walk: Vec3,
    /// The ground that it stands on as the tick begins, and has not been lifted or thrown from.
    pub stood_on: Option<BodyId>,
    /// Where it will stand as the tick ends, or would land.
    pub support: Option<Support>,
    /// Its way over that ground in this tick.
    pub way: Vec3,
    /// How far it is put up as the tick begins, and how far it is above its support then.
    pub lift: Fx,
    pub gap: Fx,
    /// The highest point that its feet pass over.
    pub summit: Vec3,
    pub hindrance: Hindrance,
}

impl Stance {
    /// With no support yet.
    pub fn new(id: BodyId, state: &State, tick: Fine) -> Option<Self> {
        let body = &state.bodies[id];
        let ((build, character), Gait { walk, ground, .. }) = (Build::of(body)?, **body.gait.as_ref()?);
        let walk = build.level(walk);
        let ground = ground.filter(|ground| ground.force > Fx::ZERO).and_then(|ground| {
            let under = state.bodies.get(ground.body)?;
            let relative = body.velocity - under.velocity_at(ground.point);
            (relative.dot(build.up) <= LIFT_OFF_SPEED).then_some((ground, under, build.level(relative)))
        });
        let velocity = ground.map_or(build.level(body.velocity), |(ground, under, relative)| {
            let goal = walk + build.level(under.belt_velocity(ground.part, under.pose.rotation));
            relative + (goal - relative).at_most(character.grip(body.props.mass) / body.props.mass * tick)
        });
        Some(Self {
            id,
            build,
            walk,
            stood_on: ground.map(|(ground, ..)| ground.body),
            support: None,
            way: velocity * tick,
            lift: Fx::ZERO,
            gap: Fx::ZERO,
            summit: ground.map_or(
                body.pose.position - build.up * (build.half_height + build.radius),
                |(ground, ..)| ground.point,
            ),
            hindrance: Hindrance::None,
        })
    }

    /// How far beyond its bounds it may look for ground.
    pub fn reach(&self, fall: Fx) -> Fx {
        let run = self.way.rough_length() + self.build.radius.half();
        run + run * self.build.most_grade + self.build.step_height + fall + CONTACT_MARGIN
    }

    /// Finds its support. It may `fall` so far in this tick.
    pub fn find_support(&mut self, body: &Body, fall: Fx, strider: &mut Strider, tick: Fine) {
        let (Build { up, half_height, radius, most_grade, .. }, run) = (self.build, self.way.length());
        let hub = body.pose.position - up * half_height;
        let is_striding = self.stood_on.is_some() && (run > SLEEP_SPEED * tick || self.walk != Vec3::ZERO);
        let (padding, is_pressed) = self.padding(strider.state);
        let mut support = if is_striding { self.stride(body, hub, strider) } else { None };
        let has_strode = support.is_some();
        if !has_strode {
            // What has no stride to take stands where it is, and what is in the air lands where it is heading.
            let way = if self.stood_on.is_some() { Vec3::ZERO } else { self.way };
            let raised = (way.length() * most_grade).min(radius) + self.build.toe();
            let above = strider.advance(hub, raised, way);
            (support, self.way) =
                (strider.support_under(above, raised + fall + padding + CONTACT_MARGIN), way);
        }
        self.hindrance = strider.hindrance;
        let Some(support) = support else { return };

        let gap = up.dot(hub - support.hub);
        let rise =
            up.dot(body.velocity - strider.state.bodies[support.body].velocity_at(support.point)) * tick;
        let is_padded = gap > Fx::ZERO && gap <= padding && rise <= LIFT_OFF_SPEED * tick;
        // Its foot must take the weight off the padding, or it has no grip.
        let gap = if is_padded { -TOUCH_DISTANCE.over(4).times(is_pressed.into()) } else { gap };
        // A contact gives a little under a load, and to take that back would keep the character sinking.
        self.lift = match has_strode {
            true if gap > Fx::ZERO || gap < -TOUCH_DISTANCE.half() => -gap,
            false if self.stood_on.is_none() && gap + rise.max(Fx::ZERO) < -TOUCH_DISTANCE => {
                -gap - rise.max(Fx::ZERO)
            }
            _ => Fx::ZERO,
        };
        self.gap =
            if rise > LIFT_OFF_SPEED * tick { (gap + self.lift).max(Fx::ZERO) } else { gap + self.lift };
        if self.stood_on.is_none() || up.dot(support.point - self.summit) > Fx::ZERO {
            self.summit = support.point;
        }
        self.support = Some(Support { normal: strider.surface_normal(&support), ..support });
    }

    /// How far above its ground it still stands on that, through two layers of any rope or actor that is under its soles.
    /// Tells too whether any of those bears it.
    fn padding(&self, state: &State) -> (Fx, bool) {
        let ropes = state.ropes.mentioning(self.id).flat_map(|(_, rope)| {
            let own = rope.touches.iter().filter(|touch| touch.other == Touched::Body(self.id));
            own.map(|touch| (touch.normal, touch.force, rope.props.radius))
        });
        let actors = state.actors.mentioning(self.id).flat_map(|(_, actor)| {
            let own = actor.grazes.iter().filter(|graze| graze.other == self.id);
            own.map(|graze| (graze.normal, graze.force, actor.props.radius))
        });
        let under = ropes.chain(actors).filter(|(normal, ..)| normal.dot(self.build.up) < -Fx::ONE.half());
        under.fold((Fx::ZERO, false), |(padding, is_pressed), (_, force, radius)| {
            (padding.max(radius.times(4).min(self.build.step_height)), is_pressed || force > Fx::ZERO)
        })
    }

    /// Follows the ground along its way, and gives the last support that it finds.
    fn stride(&mut self, body: &Body, hub: Vec3, strider: &mut Strider) -> Option<Support> {
        let ground = body.ground()?;
        // From rest against a step, it must look far enough to see that.
        let least = self.walk.normalized().filter(|heading| heading.dot(self.way).abs() < SKIN.times(3));
        let way = least.map_or(self.way, |heading| self.way + heading * SKIN.times(3));
        let pieces = ((way.length().times(2) / self.build.radius).to_int() as u32).min(MOST_PIECES - 1) + 1;
        let piece = way.map(|part| part.over(pieces));
        let (mut from, mut last) = (
            Support { body: ground.body, part: ground.part, point: ground.point, normal: ground.normal, hub },
            None,
        );
        for _ in 0..pieces {
            let Some(next) = strider.stride(&from, piece) else { break };
            if self.build.up.dot(next.point - self.summit) > Fx::ZERO {
                self.summit = next.point;
            }
            (from, last, self.way) = (next, Some(next), self.build.level(next.hub - hub));
        }
        last
    }
}
