//! Random characters, the ground that they walk on, and random commands on them.

use std::prelude::v1::*;

use tautline_base::limits::*;
use tautline_engine::{BodyDef, BodyKind, Character, Fx, Shape, Vec3, fx};

use super::{Dice, FLOOR_HEIGHT, Player, position};

impl Player<'_> {
    pub(super) fn character(&mut self) {
        let walkers = self.world.bodies().filter(|(_, body)| body.props().character.is_some());
        let walkers = Vec::from_iter(walkers.map(|(id, _)| id));
        if walkers.is_empty() || self.dice.percent(8) {
            return self.stand_a_character();
        }
        let id = if self.dice.percent(8) { self.some_body() } else { self.dice.pick(&walkers) };
        match self.dice.below(8) {
            0..4 => attempt!(self.walk(id, dice.vector(fx!(5), MAX_SPEED)) with dice),
            4 | 5 => attempt!(self.jump(id, dice.number(fx!(3), Fx::ZERO, MAX_SPEED)) with dice),
            6 => {
                attempt!(self.retune_body(id, |props| props.character = dice.percent(90).then(|| build(dice))) with dice)
            }
            _ => {
                let other = self.some_body();
                let near = self.world.body(other).map_or(Vec3::ZERO, |body| body.position());
                attempt!(self.teleport(id, near + Vec3::Y * fx!(2)))
            }
        };
    }

    /// Stands one on a step of its own, of any kind, which may run as a belt.
    fn stand_a_character(&mut self) {
        let (rise, kind) = (
            self.dice.share().over(4) + fx!(0.01),
            self.dice.pick(&[BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic]),
        );
        let place = Vec3 { y: FLOOR_HEIGHT + rise, ..position(&mut self.dice) };
        let step = BodyDef::default()
            .kind(kind)
            .position(place)
            .shape(Shape::Box { half_extents: Vec3::new(fx!(0.4), rise, Fx::ONE) });
        let belt = if self.dice.percent(30) { self.dice.vector(Fx::ONE, MAX_SPEED) } else { Vec3::ZERO };
        attempt!(self.create_body(step.surface_velocity(belt).mass(dice.number(fx!(200), MIN_MASS, MAX_MASS))) with dice);

        let [radius, half_height] =
            [(); 2].map(|()| fx!(0.15) + self.dice.number(fx!(0.5), Fx::ZERO, MAX_SIZE));
        let def = BodyDef::dynamic()
            .shape(Shape::Capsule { radius, half_height })
            .position(place + Vec3::Y * (rise + radius + half_height));
        attempt!(self.create_body(def.mass(dice.number(fx!(100), MIN_MASS, MAX_MASS)).character(build(dice))) with dice);
    }
}

fn build(dice: &mut Dice) -> Character {
    let mut character = Character::default();
    if dice.percent(50) {
        character.step_height = dice.number(fx!(0.3), Fx::ZERO, MAX_SIZE);
        character.max_slope = dice.number(MAX_SLOPE, Fx::ZERO, MAX_SLOPE);
        character.max_force = dice.percent(70).then(|| dice.number(fx!(2_000), Fx::ZERO, MAX_FORCE));
        character.air_force = dice.number(fx!(300), Fx::ZERO, MAX_FORCE);
    }
    character
}
