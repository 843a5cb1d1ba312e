//! Worlds that nothing drives: no overlap, stretch or motor at the start, and no push later. Their
//! energy can only fall.

use std::prelude::v1::*;

use tautline_engine::internal::actor_props;
use tautline_engine::{
    ActorDef, AttachmentDef, BodyDef, BodyId, Error, Fx, JointDef, JointKind, Place, Quat, RopeDef, RopeId,
    Shape, Vec3, World, fx, vec3,
};

use super::Dice;
use super::shapes::{FLOOR_HEIGHT, floor, plump};

/// Further than any two [`plump`] shapes can reach each other.
const APART: Fx = fx!(1.8);

pub(super) fn play(world: &mut World, dice: &mut Dice) {
    if world.tick() == 0 {
        furnish(world, dice).expect("a passive world is within the limits");
    } else if dice.below(200) == 0 {
        let ropes = Vec::from_iter(world.ropes().map(|(id, rope)| (id, rope.rest_length() * dice.share())));
        _ = ropes.last().map(|&(rope, at)| world.cut(rope, Place::At(at), ""));
    } else if dice.below(200) == 0 {
        let held = Vec::from_iter(world.attachments().map(|(id, _)| id));
        _ = (!held.is_empty()).then(|| world.remove_attachment(dice.pick(&held)));
    }
}

fn furnish(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    world.retune(|settings| settings.tick_rate = dice.pick(&[30, 60, 60, 120]))?;
    world.create_body(BodyDef::fixed().position(Vec3::Y * FLOOR_HEIGHT).shape(floor(dice)))?;
    // One scale of mass, or a heavy thing's losses would hide a light one's gains.
    let mass = dice.pick(&[fx!(0.1), fx!(10), fx!(1_000)]);
    let mut builder = Builder { world, dice, mass };
    match builder.dice.below(5) {
        4 => builder.actor(),
        0 => builder.pile(),
        1 => builder.limb(),
        2 => builder.pendulum(),
        _ => builder.pulley(),
    }
}

struct Builder<'a> {
    world: &'a mut World,
    dice: &'a mut Dice,
    mass: Fx,
}

impl Builder<'_> {
    fn between(&mut self, least: Fx, most: Fx) -> Fx {
        least + (most - least) * self.dice.share()
    }

    fn body(&mut self, position: Vec3) -> Result<BodyId, Error> {
        let mass = self.mass * self.between(fx!(0.2), fx!(5));
        let dice = &mut *self.dice;
        let def =
            BodyDef::dynamic().position(position).mass(mass).shape(plump(dice)).rotation(dice.rotation());
        let def = def.velocity(dice.vector(fx!(3), Fx::ONE)).angular_velocity(dice.vector(fx!(3), Fx::ONE));
        let bounce = dice.share();
        self.world.create_body(def.friction(dice.share()).restitution(dice.pick(&[Fx::ZERO, bounce])))
    }

    fn pile(&mut self) -> Result<(), Error> {
        (1..=1 + self.dice.below(4)).try_for_each(|level| {
            let aside = self.dice.vector(fx!(0.3), Fx::ONE);
            self.body(Vec3::new(aside.x, FLOOR_HEIGHT + APART.times(level), aside.z)).map(drop)
        })
    }

    fn limb(&mut self) -> Result<(), Error> {
        let mut parent = None;
        for index in 0..=self.dice.below(4) {
            let place = Vec3::X * APART.times(index);
            let child = self.body(place)?;
            let kind =
                self.dice.pick(&[JointKind::Ball, JointKind::Hinge, JointKind::Fixed, JointKind::Slider]);
            let axis = self.dice.vector(Fx::ONE, Fx::ONE);
            let mut def = JointDef::new(kind, child, place - Vec3::X * APART.half(), axis);
            if kind != JointKind::Fixed && self.dice.percent(50) {
                def = def.limits([-self.dice.share(), self.dice.share()]);
            }
            self.world.create_joint(parent.replace(child).into_iter().fold(def, JointDef::body_b))?;
        }
        Ok(())
    }

    /// One or two loads in a row, which swing toward a bar.
    fn pendulum(&mut self) -> Result<(), Error> {
        let (mut top, mut holder) = (vec3!(0, 3, 0), None);
        self.bar(top + vec3!(-0.6, -1.5, 0))?;
        for _ in 0..=self.dice.below(2) {
            let end = top + Vec3::new(self.between(APART, fx!(3)), self.between(fx!(-1.5), fx!(1)), Fx::ZERO);
            let (rope, load) = (self.rope(&[top, end])?, self.body(end)?);
            let start = AttachmentDef::new(rope, Place::Start);
            self.world
                .create_attachment(holder.replace(load).into_iter().fold(start, AttachmentDef::target))?;
            self.world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
            top = end;
        }
        Ok(())
    }

    /// A rope with a load at each end falls across a bar.
    fn pulley(&mut self) -> Result<(), Error> {
        self.bar(vec3!(0, 2, 0))?;
        let ends = [-1, 1]
            .map(|side| Vec3::new(self.between(APART, fx!(3)) * Fx::from_int(side), fx!(2.6), Fx::ZERO));
        let rope = self.rope(&ends)?;
        for (place, end) in [Place::Start, Place::End].into_iter().zip(ends) {
            let load = self.body(end)?;
            self.world.create_attachment(AttachmentDef::new(rope, place).target(load))?;
        }
        Ok(())
    }

    /// A rod, a cloth or a soft body falls on the floor or swings on a pin, and a load hangs on it or something lands on it.
    fn actor(&mut self) -> Result<(), Error> {
        let (start, side) = (Vec3::Y * (FLOOR_HEIGHT + fx!(1.2)), self.between(fx!(1), fx!(2)));
        let mut def = match self.dice.below(3) {
            0 => ActorDef::rod([start, start + Vec3::X * side], 2 + self.dice.below(8)),
            1 => ActorDef::cloth_grid(start, [Vec3::X * side, Vec3::Z * side], [2 + self.dice.below(4); 2]),
            _ => {
                let young = self.mass * self.between(fx!(200), fx!(5_000));
                let material =
                    tautline_engine::Material::soft_body(young.into(), self.between(Fx::ZERO, fx!(0.4)));
                ActorDef::soft_box(start, Vec3::splat(side.over(4)), [2 + self.dice.below(2); 3])
                    .material(material)
            }
        };
        let mass = self.mass
            * if matches!(actor_props(&mut def).material.label(), "soft_body") {
                Fx::ONE
            } else {
                self.dice.pick(&[fx!(0.02), fx!(1)])
            };
        let id = self.world.create_actor(def.mass(mass))?;
        let end = self.world[id].particles()[self.world[id].particles().len() - 1];
        for place in [Place::Start, Place::End].into_iter().take(self.dice.below(3) as usize) {
            self.world.create_attachment(AttachmentDef::new(id, place))?;
        }
        if self.world.attachments().count() == 1 {
            let load = self.body(end + Vec3::Y * fx!(0.3))?;
            return self.world.create_attachment(AttachmentDef::new(id, Place::End).target(load)).map(drop);
        }
        let over = start.lerp(end, fx!(0.5)) + Vec3::Y * APART;
        match self.dice.below(6) {
            0 => self.rope(&[over - Vec3::Z, over + Vec3::Z]).map(drop),
            1 => self
                .world
                .create_actor(ActorDef::rod([over - Vec3::Z, over + Vec3::Z], 5).mass(self.mass))
                .map(drop),
            2 => self
                .world
                .create_actor(ActorDef::cloth_grid(over, [Vec3::Z, -Vec3::X], [4; 2]).mass(self.mass))
                .map(drop),
            _ => self.body(over).map(drop),
        }
    }

    fn bar(&mut self, position: Vec3) -> Result<BodyId, Error> {
        let (radius, half_height) = (self.between(fx!(0.05), fx!(0.3)), fx!(4));
        let shape = self.dice.pick(&[
            Shape::Cylinder { radius, half_height },
            Shape::Capsule { radius, half_height },
            Shape::Box { half_extents: Vec3::new(radius, half_height, radius) },
        ]);
        let def = BodyDef::fixed().position(position).rotation(Quat::from_axis_angle(Vec3::X, Fx::FRAC_PI_2));
        self.world.create_body(def.shape(shape).friction(self.dice.share()))
    }

    fn rope(&mut self, points: &[Vec3]) -> Result<RopeId, Error> {
        let (slack, mass) = (self.dice.share().half(), self.mass * self.dice.pick(&[fx!(0.02), fx!(1)]));
        let def = RopeDef::through(points.iter().copied()).segments(2 + self.dice.below(16)).mass(mass);
        self.world.create_rope(def.tension(self.dice.pick(&[Fx::ZERO, -slack])))
    }
}
