//! Offsets for drawing, which hide a rollback's correction and then fade. They never reach the state.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::time::Duration;

use tautline_engine::{ActorId, BodyId, Fx, Place, Pose, Quat, Rope, RopeId, Vec3, World, fx, internal};

/// A rope's offset is known at the ends of so many equal parts of it.
const ROPE_PARTS: usize = 16;
/// An offset is dropped below this, in metres or in half radians.
const UNSEEN: Fx = fx!(0.00001);

type Outline = [Vec3; ROPE_PARTS + 1];

#[derive(Default)]
pub(super) struct Easing {
    half_life: Duration,
    limit: Fx,
    /// The tick that a rollback left, until the world is back there.
    left_at: Option<u64>,
    /// What was drawn at that tick.
    drawn_bodies: Vec<(BodyId, Pose)>,
    drawn_ropes: Vec<(RopeId, Outline)>,
    /// Each actor with how many of `drawn_particles` are its own.
    drawn_actors: Vec<(ActorId, usize)>,
    drawn_particles: Vec<Vec3>,
    /// The shift and the turn from each body's pose to what is drawn, both in world axes.
    bodies: BTreeMap<BodyId, Pose>,
    ropes: BTreeMap<RopeId, Outline>,
    actors: BTreeMap<ActorId, Vec<Vec3>>,
}

impl Easing {
    pub fn new(half_life: Duration, limit: Fx) -> Self {
        Self { half_life, limit, ..Self::default() }
    }

    pub fn reset(&mut self) {
        *self = Self::new(self.half_life, self.limit);
    }

    pub fn pose(&self, id: BodyId, pose: Pose) -> Pose {
        let eased =
            |offset: &Pose| Pose::new(pose.position + offset.position, offset.rotation * pose.rotation);
        self.bodies.get(&id).map_or(pose, eased)
    }

    /// Moves what has an offset in `shown`, which is a copy of `world`.
    pub fn apply(&self, world: &World, shown: &mut World) {
        for &id in self.bodies.keys() {
            internal::shift_body(shown, id, |pose| self.pose(id, pose));
        }
        for &id in self.ropes.keys() {
            if let Some(rope) = world.rope(id) {
                internal::shift_rope(shown, id, |along| self.shift(id, rope, along));
            }
        }
        self.actors.iter().for_each(|(&id, offsets)| internal::shift_actor(shown, id, offsets));
    }

    /// The offset so many metres along a rope.
    fn shift(&self, id: RopeId, rope: &Rope, along: Fx) -> Vec3 {
        let Some(offsets) = self.ropes.get(&id) else { return Vec3::ZERO };
        let place = along / rope.rest_length() * Fx::from_int(ROPE_PARTS as i32);
        let part = place.to_int().clamp(0, ROPE_PARTS as i32 - 1);
        offsets[part as usize].lerp(offsets[part as usize + 1], place - Fx::from_int(part))
    }

    pub fn before_rewind(&mut self, world: &World) {
        if self.left_at.is_some() || self.half_life.is_zero() {
            return;
        }
        self.left_at = Some(world.tick());
        let (mut bodies, mut ropes) =
            (core::mem::take(&mut self.drawn_bodies), core::mem::take(&mut self.drawn_ropes));
        bodies.extend(world.bodies().map(|(id, body)| (id, self.pose(id, body.pose()))));
        ropes
            .extend(world.ropes().map(|(id, rope)| (id, outline(rope, |along| self.shift(id, rope, along)))));
        (self.drawn_bodies, self.drawn_ropes) = (bodies, ropes);
        for (id, actor) in world.actors() {
            let offsets = self.actors.get(&id).into_iter().flatten().chain(core::iter::repeat(&Vec3::ZERO));
            self.drawn_particles
                .extend(actor.particles().iter().zip(offsets).map(|(&point, &offset)| point + offset));
            self.drawn_actors.push((id, actor.particles().len()));
        }
    }

    pub fn after_step(&mut self, world: &World) {
        if self.left_at == Some(world.tick()) {
            self.correct(world);
        }
    }

    /// Lets the offsets fade.
    pub fn end_frame(&mut self, world: &World, elapsed: Duration) {
        // A new round does not run again the ticks that it undoes.
        if self.left_at.is_some() {
            self.correct(world);
        }
        let kept = share_kept(elapsed, self.half_life);
        self.bodies.retain(|_, offset| {
            let Quat { x, y, z, w } = offset.rotation;
            let turn = Vec3::new(x, y, z) * if w < Fx::ZERO { -kept } else { kept };
            let rotation = Quat::new(turn.x, turn.y, turn.z, Fx::ONE + (w.abs() - Fx::ONE) * kept);
            *offset = Pose::new(offset.position * kept, rotation.normalized().unwrap_or(Quat::IDENTITY));
            offset.position.max_norm().max(turn.max_norm()) > UNSEEN
        });
        let fade = |offsets: &mut [Vec3]| {
            offsets.iter_mut().for_each(|offset| *offset = *offset * kept);
            offsets.iter().any(|offset| offset.max_norm() > UNSEEN)
        };
        self.ropes.retain(|_, offsets| fade(offsets));
        self.actors.retain(|_, offsets| fade(offsets));
    }

    /// Sets the offsets that would keep everything where it was drawn.
    fn correct(&mut self, world: &World) {
        self.left_at = None;
        self.bodies.clear();
        self.ropes.clear();
        self.actors.clear();
        for (id, drawn) in self.drawn_bodies.drain(..) {
            let Some(pose) = world.body(id).map(|body| body.pose()).filter(|pose| *pose != drawn) else {
                continue;
            };
            let offset = Pose::new(drawn.position - pose.position, drawn.rotation * pose.rotation.inverse());
            self.bodies.extend((offset.position.length() <= self.limit).then_some((id, offset)));
        }
        for (id, drawn) in self.drawn_ropes.drain(..) {
            let Some(now) = world.rope(id).map(|rope| outline(rope, |_| Vec3::ZERO)) else { continue };
            let offsets: Outline = core::array::from_fn(|index| drawn[index] - now[index]);
            self.ropes
                .extend(offsets.iter().all(|offset| offset.length() <= self.limit).then_some((id, offsets)));
        }
        let mut rest = &self.drawn_particles[..];
        for (id, count) in self.drawn_actors.drain(..) {
            let (drawn, now) =
                (rest.split_off(..count).unwrap_or_default(), world.actor(id).map(|actor| actor.particles()));
            let Some(now) = now.filter(|now| now.len() == count && *now != drawn) else { continue };
            let offsets = drawn.iter().zip(now).map(|(&drawn, &now)| drawn - now);
            self.actors.extend(
                offsets.clone().all(|offset| offset.length() <= self.limit).then(|| (id, offsets.collect())),
            );
        }
        self.drawn_particles.clear();
    }
}

fn outline(rope: &Rope, shift: impl Fn(Fx) -> Vec3) -> Outline {
    core::array::from_fn(|index| {
        let along = rope.rest_length() * Fx::from_ratio(index as i64, ROPE_PARTS as i64);
        rope.position_at(Place::At(along)).unwrap_or_default() + shift(along)
    })
}

/// 2^(−elapsed / half-life), with a parabola for the fraction, which is within 0.4%.
fn share_kept(elapsed: Duration, half_life: Duration) -> Fx {
    let Some(halvings) = (elapsed.as_nanos() << 32).checked_div(half_life.as_nanos()) else {
        return Fx::ZERO;
    };
    let fraction = Fx::from_bits((halvings as u32).into());
    let within_one = Fx::ONE - fraction * (fx!(0.6716) - fx!(0.1716) * fraction);
    Fx::from_bits(within_one.to_bits() >> (halvings >> 32).min(63))
}
