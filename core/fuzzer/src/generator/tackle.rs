//! Ropes that wrap, and random winches, cuts, shots, grips and collision settings.

use std::prelude::v1::*;

use tautline_base::limits::*;
use tautline_engine::{
    AttachmentDef, BodyDef, Fx, Place, RopeDef, RopeEnd, RopeProps, Shape, Shot, Slide, Vec3, fx,
};

use super::{Dice, Player, body_def, change_rope as change_any, name, place, position, varied};
use crate::shapes::plump;

impl Player<'_> {
    pub(super) fn tackle(&mut self) {
        let (id, at) = (self.some_rope(), place(&mut self.dice));
        let end = self.dice.pick(&[RopeEnd::Start, RopeEnd::End]);
        let length = self.world.rope(id).map_or(Fx::ONE, |rope| rope.rest_length());
        let inside = Place::At(length * self.dice.share());
        let mark = self.world.rope(id).and_then(|rope| rope.position_at(inside)).unwrap_or_default();
        match self.dice.below(12) {
            0..4 => _ = attempt!(self.winch(id, end, winch_speed(dice)) with dice),
            4..6 => _ = attempt!(self.retune_rope(id, |props| change_rope(props, dice)) with dice),
            6..9 => _ = attempt!(self.cut(id, dice.pick(&[at, inside]), name(dice)) with dice),
            9..11 => _ = attempt!(self.shoot(shot(mark, dice)) with dice),
            _ => self.reeve(),
        }
    }

    /// Lays a rope over a peg, which may be free, and hangs a load on each end or ties it off.
    pub(super) fn reeve(&mut self) {
        let center = position(&mut self.dice);
        let peg = if self.dice.percent(70) { BodyDef::fixed() } else { body_def(&mut self.dice) };
        let round = Shape::Sphere { radius: fx!(0.5) };
        let shape = if self.dice.percent(20) { round } else { plump(&mut self.dice) };
        attempt!(self.create_body(peg.position(center).shape(shape)));
        let ends = [-Vec3::X, Vec3::X].map(|side| center + side * fx!(1.5) - Vec3::Y * self.dice.share());
        let def = RopeDef::through([ends[0], center + Vec3::Y * fx!(0.7), ends[1]]);
        let def = def.props(varied(&mut self.dice, change_any)).segments(1 + self.dice.below(12));
        let Some(rope) = attempt!(self.create_rope(def)) else { return };
        for (place, end) in [Place::Start, Place::End].into_iter().zip(ends) {
            let is_loaded = self.dice.percent(70);
            let load = is_loaded.then(|| attempt!(self.create_body(body_def(dice).position(end)) with dice));
            let def = load.flatten().into_iter().fold(AttachmentDef::new(rope, place), AttachmentDef::target);
            attempt!(self.create_attachment(def));
        }
    }
}

fn winch_speed(dice: &mut Dice) -> Fx {
    dice.number(fx!(4), Fx::ZERO, MAX_WINCH_SPEED) * dice.pick(&[Fx::ONE, -Fx::ONE])
}

pub(super) fn slide(dice: &mut Dice) -> Slide {
    let (speed, force) = (winch_speed(dice), dice.number(fx!(500), Fx::ZERO, MAX_FORCE));
    dice.pick(&[Slide::FREE, Slide::LOCKED, Slide::braked(force), Slide::driven(speed, force)])
}

fn shot(mark: Vec3, dice: &mut Dice) -> Shot {
    let (way, impulse) = (dice.vector(fx!(3), MAX_COORDINATE), dice.number(fx!(2), Fx::ZERO, MAX_FORCE));
    Shot::new(mark - way, way, fx!(100), impulse).new_name(name(dice))
}

pub(super) fn change_rope(props: &mut RopeProps, dice: &mut Dice) {
    let rate = dice.number(fx!(60), MIN_RECOVERY_RATE, MAX_RECOVERY_RATE);
    let friction = dice.number(Fx::ONE, Fx::ZERO, MAX_FRICTION);
    match dice.below(15) {
        0 => props.stiffness = rate,
        1 => props.contact_hardness = rate,
        2 => {
            props.axial_stiffness =
                dice.percent(85).then(|| dice.number(fx!(5_000), MIN_AXIAL_STIFFNESS, MAX_FORCE))
        }
        3 => (props.collide, props.collide_self) = (dice.percent(70), dice.percent(50)),
        4 => (props.categories, props.mask) = (dice.below(4), dice.pick(&[0, 1, 2, u32::MAX])),
        5 => props.ignore_attached = !props.ignore_attached,
        6 => (props.push_bodies, props.shootable) = (dice.percent(50), dice.percent(50)),
        7 => props.subdivide = !props.subdivide,
        8 => props.max_subdivisions = dice.pick(&[1, 2, 8, MAX_SUBDIVISIONS, MAX_SUBDIVISIONS + 1]),
        9 => props.friction = friction,
        10 => props.friction_pull = dice.percent(85).then_some(friction),
        11 => props.bending_stiffness = dice.number(fx!(5), Fx::ZERO, MAX_BENDING_STIFFNESS),
        _ => {
            let winch = props.winch_mut(dice.pick(&[RopeEnd::Start, RopeEnd::End]));
            winch.speed = winch_speed(dice);
            winch.max_force = dice.percent(60).then(|| dice.number(fx!(500), Fx::ZERO, MAX_FORCE));
            if dice.percent(50) {
                winch.min_length = dice.number(fx!(3), Fx::ZERO, MAX_ROPE_LENGTH);
                winch.max_length = winch.min_length + dice.number(fx!(6), Fx::ZERO, MAX_ROPE_LENGTH);
            }
        }
    }
}
