//! Random commands on anchors and controls.

use std::prelude::v1::*;
use std::sync::LazyLock;

use tautline_base::limits::*;
use tautline_engine::{
    AnchorDef, AnchorId, AnchorProps, BodyDef, BodyKind, ControlDef, ControlId, Effect, Fx, LeaderPoints,
    Vec3, World, fx,
};

use super::{Dice, Player, body_def, name, place, position};

/// Ids from another world, which in this one may be live, stale or never issued.
static STRANGERS: LazyLock<Vec<(AnchorId, ControlId)>> = LazyLock::new(|| {
    let mut world = World::default();
    let make = |_| {
        let [a, b] = [(); 2].map(|()| world.create_body(BodyDef::kinematic()).unwrap());
        let aim = ControlDef::body(a, Effect::Aim { axis: Vec3::X, point: Vec3::Y });
        (world.create_anchor(AnchorDef::new(a, b, [Vec3::X])).unwrap(), world.create_control(aim).unwrap())
    };
    (0..8).map(make).collect()
});

impl Player<'_> {
    pub(super) fn anchor(&mut self) {
        let live = Vec::from_iter(self.world.anchors().map(|(id, _)| id));
        let id = if live.is_empty() || self.dice.percent(8) {
            self.dice.pick(&STRANGERS).0
        } else {
            self.dice.pick(&live)
        };
        let (body, other) = (self.some_body(), self.some_body());
        match self.dice.below(27) {
            0..8 => {
                let kind = self.dice.pick(&[BodyKind::Kinematic, BodyKind::Kinematic, BodyKind::Dynamic]);
                let new = attempt!(self.create_body(body_def(dice).kind(kind)) with dice).unwrap_or(other);
                attempt!(self.create_anchor(AnchorDef::new(body, new, points(dice))) with dice).map(drop)
            }
            8..11 => {
                attempt!(self.create_anchor(AnchorDef::new(body, other, points(dice))) with dice).map(drop)
            }
            11..15 => attempt!(self.retune_anchor(id, |props| change_anchor(props, dice)) with dice),
            15..17 => attempt!(self.relead_anchor(id, body)),
            17..20 => attempt!(self.reroot(body)),
            20 => attempt!(self.remove_anchor(id)),
            21..25 => attempt!(self.clear_anchors_of(body)),
            25 if self.dice.percent(30) => {
                self.world.clear_anchors();
                None
            }
            _ => {
                self.world.enable_anchors(self.dice.percent(70));
                None
            }
        };
    }

    pub(super) fn control(&mut self) {
        let live = Vec::from_iter(self.world.controls().map(|(id, _)| id));
        let id = if live.is_empty() || self.dice.percent(8) {
            self.dice.pick(&STRANGERS).1
        } else {
            self.dice.pick(&live)
        };
        let (body, target, rope, effect) =
            (self.some_body(), self.some_body(), self.some_rope(), effect(&mut self.dice));
        let kinematic = Vec::from_iter(
            self.world
                .bodies()
                .filter(|(_, body)| body.props().kind == BodyKind::Kinematic)
                .map(|(id, _)| id),
        );
        let steered = if kinematic.is_empty() { body } else { self.dice.pick(&kinematic) };
        let between = [(); 2].map(|()| place(&mut self.dice));
        let def = match effect {
            Effect::Push { .. } => ControlDef::body(body, effect),
            Effect::Expel { .. } => ControlDef::rope(rope, between, effect).target(target),
            Effect::Adhere { .. } if self.dice.percent(50) => {
                ControlDef::rope(rope, between, effect).target(target)
            }
            _ if self.dice.percent(20) => ControlDef::body(steered, effect),
            _ => ControlDef::body(steered, effect).target(target),
        };
        match self.dice.below(10) {
            0..7 => attempt!(self.create_control(def.name(name(dice))) with dice).map(drop),
            7 => attempt!(self.retune_control(id, |props| props.effect = effect)),
            8 => attempt!(self.retune_control(id, |props| props.enabled = !props.enabled)),
            _ => attempt!(self.remove_control(id)),
        };
    }
}

fn points(dice: &mut Dice) -> LeaderPoints {
    let [a, b, c] = [(); 3].map(|()| dice.vector(fx!(2), MAX_SIZE));
    dice.pick(&[[a].into(), [a, b].into(), [a, b, c].into()])
}

fn change_anchor(props: &mut AnchorProps, dice: &mut Dice) {
    match dice.below(5) {
        0 => (props.name, props.tag) = (name(dice), dice.bits()),
        1 => props.enabled = !props.enabled,
        2 => props.follower_point = dice.vector(Fx::ONE, MAX_SIZE),
        _ => props.leader_points = points(dice),
    }
}

fn effect(dice: &mut Dice) -> Effect {
    let [axis, direction] = [(); 2].map(|()| dice.vector(Fx::ONE, Fx::MAX));
    let [force, torque] = [(); 2].map(|()| dice.vector(fx!(50), MAX_FORCE));
    let (point, is_given) = (position(dice), dice.percent(50));
    let effects = [
        Effect::Push { force, point, torque },
        Effect::Adhere { distance: dice.number(Fx::ONE, Fx::ZERO, MAX_SIZE) },
        Effect::Expel { direction: is_given.then_some(direction) },
        Effect::Aim { axis, point },
        Effect::Align { axis, direction, through: is_given.then_some(point) },
        Effect::Match { rotation: dice.rotation(), position: is_given.then_some(point) },
    ];
    dice.pick(&effects)
}
