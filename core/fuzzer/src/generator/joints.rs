//! Random joints, and random commands on them.

use std::prelude::v1::*;
use std::sync::LazyLock;

use tautline_base::limits::*;
use tautline_engine::{
    BodyDef, BodyId, Fx, JointDef, JointFrame, JointId, JointKind, JointProps, Motor, Vec3, World, fx,
};

use super::{Dice, Player, body_def, name, position};

/// Ids from another world, which in this one may be live, stale or never issued.
static STRANGERS: LazyLock<Vec<JointId>> = LazyLock::new(|| {
    let mut world = World::default();
    let body = world.create_body(BodyDef::dynamic()).unwrap();
    (0..16).map(|_| world.create_joint(JointDef::fixed(body)).unwrap()).collect()
});

impl Player<'_> {
    pub(super) fn joint(&mut self) {
        let live: Vec<_> = self.world.joints().map(|(id, _)| id).collect();
        let is_stranger = live.is_empty() || self.dice.percent(8);
        let id = self.dice.pick(if is_stranger { &STRANGERS } else { &live });
        let kind = self.world.joint(id).map_or(JointKind::Hinge, |joint| joint.kind());
        match self.dice.below(7) {
            0 | 1 => {
                let (child, parent) = (self.some_body(), self.some_body());
                self.join(child, Some(parent));
            }
            2 => self.join_a_limb(),
            3 => _ = attempt!(self.remove_joint(id)),
            _ => _ = attempt!(self.retune_joint(id, |props| change_joint(props, kind, dice)) with dice),
        }
    }

    /// Joins two new bodies in a row to the world or to another body.
    pub(super) fn join_a_limb(&mut self) {
        let mut parent = Some(self.some_body()).filter(|&id| self.world.body(id).is_some());
        parent = parent.filter(|_| self.dice.percent(50));
        let mut place = parent.map_or(position(&mut self.dice), |id| self.world[id].position());
        for _ in 0..2 {
            place += self.dice.vector(Fx::ONE, Fx::ONE);
            let Some(child) = attempt!(self.create_body(body_def(dice).position(place)) with dice) else {
                return;
            };
            self.join(child, parent.replace(child));
        }
    }

    fn join(&mut self, child: BodyId, parent: Option<BodyId>) {
        let dice = &mut self.dice;
        let kind = dice.pick(&[
            JointKind::Ball,
            JointKind::Hinge,
            JointKind::Hinge,
            JointKind::Fixed,
            JointKind::Slider,
        ]);
        let here = self.world.body(child).map_or(Vec3::ZERO, |body| body.position());
        let def = match dice.below(4) {
            0 => JointDef::framed(kind, child, frame(dice)),
            1 => JointDef::framed(kind, child, frame(dice)).frame_b(frame(dice)),
            _ => JointDef::new(
                kind,
                child,
                here + dice.vector(Fx::ONE, MAX_SIZE),
                dice.vector(Fx::ONE, Fx::MAX),
            ),
        };
        let mut props = JointProps::default();
        (0..dice.below(6)).for_each(|_| change_joint(&mut props, kind, dice));
        attempt!(self.create_joint(parent.into_iter().fold(def.props(props), JointDef::body_b)));
    }
}

fn frame(dice: &mut Dice) -> JointFrame {
    let [axis, zero] = [(); 2].map(|()| dice.vector(Fx::ONE, Fx::MAX));
    let frame = JointFrame::new(dice.vector(Fx::ONE, MAX_SIZE), axis, zero);
    if dice.percent(20) {
        frame.positive(axis.cross(zero) * dice.pick(&[fx!(1), fx!(1), fx!(-1)]))
    } else {
        frame
    }
}

fn load(dice: &mut Dice) -> Fx {
    let usual = dice.pick(&[fx!(10), fx!(5_000)]);
    dice.number(usual, Fx::ZERO, MAX_FORCE)
}

fn travel(dice: &mut Dice) -> Fx {
    dice.vector(fx!(5), MAX_TRAVEL).x
}

fn motor(dice: &mut Dice) -> Motor {
    let (target, speed, max_effort) = (travel(dice), dice.vector(fx!(5), MAX_ANGULAR_SPEED).x, load(dice));
    let spring = Motor::Spring { target, stiffness: load(dice), damping: load(dice), max_effort };
    let servo = Motor::Position { target, max_speed: speed.abs(), max_effort };
    dice.pick(&[Motor::Velocity { speed, max_effort }, servo, spring])
}

/// A property that does not suit the kind is tried only now and then.
fn change_joint(props: &mut JointProps, kind: JointKind, dice: &mut Dice) {
    let is_careless = dice.percent(5);
    let (moves, is_ball) = (is_careless || kind != JointKind::Fixed, kind == JointKind::Ball);
    match dice.below(11) {
        0 | 1 if moves => {
            let min = travel(dice);
            let width = dice.number(fx!(4), Fx::ZERO, MAX_TRAVEL);
            props.limits = dice.percent(85).then_some([min, min + width]);
        }
        2 if moves => props.max_friction = load(dice),
        3..6 if is_ball && !is_careless => {
            props.cone = dice.percent(85).then(|| dice.number(fx!(2), MIN_CONE, MAX_CONE));
        }
        3..6 if moves => props.motor = dice.percent(85).then(|| motor(dice)),
        6 => props.break_force = dice.percent(70).then(|| load(dice)),
        7 => props.break_torque = dice.percent(70).then(|| load(dice)),
        8 => props.priority = dice.pick(&[i32::MIN, -1, 0, 1, i32::MAX]),
        9 => props.collide = !props.collide,
        _ => (props.name, props.tag) = (name(dice), dice.bits()),
    }
}
