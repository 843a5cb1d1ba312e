//! Random joints, and random commands on them.

use std::prelude::v1::*;
use std::sync::LazyLock;

use tautline_base::limits::*;
use tautline_engine::{
    BodyDef, BodyId, Fx, JointDef, JointFrame, JointId, JointKind, JointProps, Motor, Suspension, Vec3,
    World, fx,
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
        match self.dice.below(8) {
            7 => self.gear_two_joints(&live),
            0 | 1 => {
                let (child, parent) = (self.some_body(), self.some_body());
                self.join(child, Some(parent));
            }
            2 => self.join_a_limb(),
            3 => _ = attempt!(self.remove_joint(id)),
            _ => _ = attempt!(self.retune_joint(id, |props| change_joint(props, kind, dice)) with dice),
        }
    }

    /// Most often they are two new ones, since few others suit a gear.
    fn gear_two_joints(&mut self, live: &[JointId]) {
        let (carrier, place) =
            (Some(self.some_body()).filter(|_| self.dice.percent(60)), position(&mut self.dice));
        let place = carrier.and_then(|id| self.world.body(id)).map_or(place, |body| body.position());
        let joints = [(); 2].map(|()| {
            if !live.is_empty() && self.dice.percent(30) {
                return Some(self.dice.pick(live));
            }
            let (pivot, axis) =
                (place + self.dice.vector(Fx::ONE, Fx::ONE), self.dice.pick(&[Vec3::X, Vec3::Z]));
            let child = attempt!(self.create_body(body_def(dice).position(pivot)) with dice)?;
            let def = JointDef::new(
                self.dice.pick(&[JointKind::Hinge, JointKind::Hinge, JointKind::Slider]),
                child,
                pivot,
                axis,
            );
            attempt!(self.create_joint(carrier.into_iter().fold(def, JointDef::body_b)))
        });
        if let [Some(first), Some(second)] = joints {
            attempt!(self.create_joint(JointDef::gear([first, second], dice.vector(fx!(4), MAX_GEAR_RATIO).x)) with dice);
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
            JointKind::Distance,
            JointKind::Wheel,
        ]);
        let here = self.world.body(child).map_or(Vec3::ZERO, |body| body.position());
        let def = match dice.below(4) {
            0 => JointDef::framed(kind, child, frame(dice)),
            1 => JointDef::framed(kind, child, frame(dice)).frame_b(frame(dice)),
            2 if kind == JointKind::Distance => {
                JointDef::distance(child, here, here + dice.vector(fx!(2), MAX_SIZE))
            }
            2 if kind == JointKind::Wheel => {
                JointDef::wheel(child, parent.unwrap_or(child), dice.vector(Fx::ONE, Fx::MAX), Vec3::Y)
            }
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

fn ball_motor(dice: &mut Dice) -> Motor {
    let muscle = Motor::Orientation {
        target: dice.rotation(),
        stiffness: load(dice),
        damping: load(dice),
        max_effort: load(dice),
    };
    let spin = Motor::Spin { velocity: dice.vector(fx!(5), MAX_ANGULAR_SPEED), max_effort: load(dice) };
    dice.pick(&[muscle, spin])
}

fn change_wheel(props: &mut JointProps, dice: &mut Dice) {
    match dice.below(4) {
        0 | 1 => {
            props.suspension =
                dice.percent(90).then(|| Suspension { stiffness: load(dice), damping: load(dice) })
        }
        2 => {
            props.steering = dice.vector(Fx::ONE, Fx::PI).x;
            props.steering_speed =
                dice.percent(30).then(|| dice.number(fx!(10), Fx::ZERO, MAX_ANGULAR_SPEED));
        }
        _ => props.brake = load(dice),
    }
}

/// A property that does not suit the kind is tried only now and then.
fn change_joint(props: &mut JointProps, kind: JointKind, dice: &mut Dice) {
    let is_careless = dice.percent(5);
    if (is_careless || kind == JointKind::Wheel) && dice.percent(50) {
        return change_wheel(props, dice);
    }
    let (moves, is_ball) =
        (is_careless || !matches!(kind, JointKind::Fixed | JointKind::Gear), kind == JointKind::Ball);
    match dice.below(11) {
        0 | 1 if moves => {
            let min = if kind == JointKind::Distance { travel(dice).abs() } else { travel(dice) };
            let width = dice.number(fx!(4), Fx::ZERO, MAX_TRAVEL);
            props.limits = dice.percent(85).then_some([min, min + width]);
        }
        2 if moves => props.max_friction = load(dice),
        3 if is_ball => props.motor = dice.percent(85).then(|| ball_motor(dice)),
        3..6 if kind == JointKind::Gear => props.ratio = Some(dice.vector(fx!(4), MAX_GEAR_RATIO).x),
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
