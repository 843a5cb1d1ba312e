//! Random areas, and the rope settings and commands that go with wind, water, sleep and sound.

use std::prelude::v1::*;
use std::sync::LazyLock;

use tautline_base::limits::*;
use tautline_engine::{AreaDef, AreaId, AreaProps, Fx, Medium, RopeDef, RopeProps, Vec3, World, fx};

use super::{Dice, Player, damping, name, position};

/// Ids from another world, which in this one may be live, stale or never issued.
static STRANGERS: LazyLock<Vec<AreaId>> = LazyLock::new(|| {
    let mut world = World::default();
    (0..8).map(|_| world.create_area(AreaDef::new(Medium::WATER, Vec3::splat(Fx::ONE))).unwrap()).collect()
});

impl Player<'_> {
    pub(super) fn area(&mut self) {
        let live: Vec<_> = self.world.areas().map(|(id, _)| id).collect();
        let is_stranger = live.is_empty() || self.dice.percent(8);
        let id = self.dice.pick(if is_stranger { &STRANGERS } else { &live });
        match self.dice.below(5) {
            0 | 1 => attempt!(self.create_area(area_def(dice)) with dice).map(drop),
            2 => attempt!(self.remove_area(id)),
            _ => attempt!(self.retune_area(id, |props| change_area(props, dice)) with dice),
        };
    }

    pub(super) fn rope_tool(&mut self) {
        let (id, index) = (self.some_rope(), self.dice.below(4));
        match self.dice.below(6) {
            0 => attempt!(self.bind_ends(id, bind_radius(dice)) with dice).map(drop),
            1 => attempt!(self.set_sound(id, index, dice.number(Fx::ONE, Fx::ZERO, Fx::ONE)) with dice),
            2 => attempt!(self.remove_sound(id)),
            3 => attempt!(self.add_drawn_point(id, index, position(dice)) with dice),
            4 => attempt!(self.move_drawn_point(id, index, position(dice)) with dice),
            _ => attempt!(self.remove_drawn_point(id, index)),
        };
    }
}

fn bind_radius(dice: &mut Dice) -> Fx {
    dice.number(fx!(3), Fx::ZERO, MAX_SIZE)
}

fn medium(dice: &mut Dice) -> Medium {
    let velocity = dice.vector(fx!(5), MAX_SPEED);
    let density = dice.number(fx!(2_000), Fx::ZERO, MAX_DENSITY);
    let water = Medium::Water { density, flow: velocity, damping: damping(dice) };
    if dice.percent(65) { water } else { Medium::Wind { velocity } }
}

fn half_extents(dice: &mut Dice) -> Vec3 {
    [(); 3].map(|()| dice.number(fx!(6), MIN_SIZE, MAX_COORDINATE)).into()
}

fn area_def(dice: &mut Dice) -> AreaDef {
    AreaDef::new(medium(dice), half_extents(dice)).position(position(dice))
}

fn change_area(props: &mut AreaProps, dice: &mut Dice) {
    match dice.below(5) {
        0 => (props.name, props.tag) = (name(dice), dice.bits()),
        1 => props.medium = medium(dice),
        2 => props.half_extents = half_extents(dice),
        3 => props.position = position(dice),
        _ => props.rotation = dice.rotation(),
    }
}

pub(super) fn equip(def: RopeDef, dice: &mut Dice) -> RopeDef {
    match dice.below(10) {
        0 => def.asleep(true),
        1 => def.bind_radius(bind_radius(dice)).static_start(dice.percent(50)),
        2 => def.static_end(true),
        3..6 => def.sound(dice.below(3), dice.share()),
        _ => def,
    }
}

pub(super) fn change_rope(props: &mut RopeProps, dice: &mut Dice) {
    match dice.below(8) {
        0 | 1 => {
            props.wind = dice.vector(fx!(5), MAX_SPEED);
            props.wind_variation = dice.number(Fx::ONE, Fx::ZERO, MAX_WIND_VARIATION);
        }
        2 => (props.air_resistance, props.water_resistance) = (damping(dice), damping(dice)),
        3 => props.max_force = dice.percent(85).then(|| dice.number(fx!(500), Fx::ZERO, MAX_FORCE)),
        4 => props.sleep_speed = dice.percent(85).then(|| dice.number(Fx::ONE, Fx::ZERO, MAX_SLEEP_SPEED)),
        5 => props.enabled = !props.enabled,
        6 => props.solver_iterations = dice.pick(&[7, 8, 20, MAX_SOLVER_ITERATIONS + 1]),
        _ => props.max_time_step = dice.pick(&[None, Some(fx!(0.003)), Some(fx!(0.01)), Some(Fx::ZERO)]),
    }
}
