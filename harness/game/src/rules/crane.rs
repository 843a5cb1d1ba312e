//! A crane: a turret on a hinge and a boom on a slider, each with a motor.

use serde::{Deserialize, Serialize};
use tautline::{BodyDef, BodyId, Error, Fx, JointDef, JointId, Motor, Quat, Vec3, World, fx, vec3};

use super::harbour::{QUAY_HEIGHT, category, cuboid};
use super::tackle::Tackle;
use super::{Input, Side, TICK};

/// Where each turret turns, by seat.
pub const PIVOTS: [Vec3; 2] = [vec3!(-11, 11, -4), vec3!(11, 11, -4)];
/// The least and the greatest distance from the pivot to the hoist.
pub const REACH: [Fx; 2] = [fx!(5), fx!(17)];
/// Where the hoist leaves the boom, in the boom's space.
pub const SHEAVE: Vec3 = vec3!(8.2, -0.4, 0);
/// In m/s and m/s².
pub const TOP_SPEED: Fx = fx!(4);
pub const ACCELERATION: Fx = fx!(8);
const FIRST_REACH: Fx = fx!(6.5);
const GREATEST_SLEW: Fx = fx!(0.9);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crane {
    pub side: Side,
    pub turret: BodyId,
    pub boom: BodyId,
    pub tackle: Tackle,
    /// The velocity that the motors and the winch are asked to give the hook.
    pub drive: Vec3,
    /// The last tick's input.
    pub held: Input,
    slew: JointId,
    slide: JointId,
}

impl Crane {
    pub(super) fn new(world: &mut World, side: Side) -> Result<Self, Error> {
        let name = |part| format!("{} {part}", side.name());
        let pivot = PIVOTS[side.seat()];
        let rotation = [Quat::IDENTITY, Quat::from_axis_angle(Vec3::Y, Fx::PI)][side.seat()];
        let outward = rotation * Vec3::X;

        let half_mast = Vec3::new(fx!(0.6), (pivot.y - QUAY_HEIGHT) / fx!(2) - fx!(0.3), fx!(0.6));
        let mast = BodyDef::fixed().position(Vec3 { y: QUAY_HEIGHT + half_mast.y, ..pivot });
        world.create_body(mast.name(name("mast")).shape(cuboid(half_mast)).categories(category::GROUND))?;

        let turret = BodyDef::dynamic().name(name("turret")).position(pivot).rotation(rotation);
        let turret =
            world.create_body(turret.mass(fx!(2_000)).shape(cuboid(vec3!(1, 0.6, 0.8))).collide(false))?;
        let boom = BodyDef::dynamic()
            .name(name("boom"))
            .position(pivot + outward * (FIRST_REACH - SHEAVE.x))
            .rotation(rotation)
            .mass(fx!(600))
            .shape(cuboid(vec3!(8.5, 0.3, 0.3)))
            .friction(Fx::ZERO)
            .categories(category::BOOM)
            .mask(category::BOOM);
        let boom = world.create_body(boom)?;

        let slew = JointDef::hinge(turret, pivot, Vec3::Y).limits([-GREATEST_SLEW, GREATEST_SLEW]);
        let slide = JointDef::slider(boom, outward).body_b(turret).limits(REACH.map(|end| end - FIRST_REACH));
        let sheave = world[boom].pose().to_world(SHEAVE);
        let crane = Self {
            side,
            turret,
            boom,
            slew: world.create_joint(slew.name(name("slew")))?,
            slide: world.create_joint(slide.name(name("slide")))?,
            tackle: Tackle::new(world, side, boom, sheave)?,
            drive: Vec3::ZERO,
            held: Input::default(),
        };
        crane.run_motors(world)?;
        Ok(crane)
    }

    pub fn sheave(&self, world: &World) -> Vec3 {
        world[self.boom].pose().to_world(SHEAVE)
    }

    pub(super) fn operate(&mut self, world: &mut World, input: Input) -> Result<(), Error> {
        let change = |way: i8, speed: Fx| {
            let wanted = TOP_SPEED * Fx::from(i32::from(way.signum()));
            (wanted - speed).clamp(-ACCELERATION * TICK, ACCELERATION * TICK)
        };
        let ([x, y, z], drive) = (input.travel, self.drive);
        self.drive += Vec3::new(change(x, drive.x), change(y, drive.y), change(z, drive.z));
        self.run_motors(world)?;

        let sheave = self.sheave(world);
        if self.tackle.is_due_for_repair() {
            self.tackle.remove(world)?;
            self.tackle = Tackle::new(world, self.side, self.boom, sheave)?;
        }
        let is_pressed = [input.hook && !self.held.hook, input.saw && !self.held.saw];
        self.held = input;
        self.tackle.operate(world, self.drive.y, is_pressed)?;
        self.tackle.steady(world, world[self.boom].velocity_at(sheave))
    }

    /// The player steers along the screen's axes, which the two motors share out between them.
    fn run_motors(&self, world: &mut World) -> Result<(), Error> {
        let outward = world[self.boom].rotation() * Vec3::X;
        let reach = FIRST_REACH + world[self.slide].offset();
        let slew = (self.slew, self.drive.dot(Vec3::Y.cross(outward)) / reach, fx!(250_000));
        for (joint, speed, max_effort) in [slew, (self.slide, self.drive.dot(outward), fx!(20_000))] {
            // A command wakes what it touches, and takes room in the recording.
            let motor = Some(Motor::Velocity { speed, max_effort });
            if world[joint].props().motor != motor {
                world.retune_joint(joint, |props| props.motor = motor)?;
            }
        }
        Ok(())
    }
}
