//! What hangs from a boom: a hoist rope on a winch, a block with a saw, and two slings with hooks.

use serde::{Deserialize, Serialize};
use tautline::{
    AnchoringPoint, AttachmentDef, BodyDef, BodyId, Error, Filter, Fx, HookGroupDef, HookGroupId, HookState,
    Place, RopeDef, RopeEnd, RopeId, Shape, Vec3, World, fx, vec3,
};

use super::harbour::category;
use super::{Side, TICK_RATE};

pub const SAW_RADIUS: Fx = fx!(1.1);
pub const SLING_LENGTH: Fx = fx!(1.5);
pub const BLOCK_RADIUS: Fx = fx!(0.35);
/// The least and the greatest length of the hoist.
pub const HOIST_LENGTH: [Fx; 2] = [fx!(1.5), fx!(9.5)];
const FIRST_LENGTH: Fx = fx!(3);
/// The winch pays out no more than so much loose rope.
const SLACK: Fx = fx!(0.25);
/// The rate at which a swing dies, in 1/s. With none, a load is very hard to set down.
const STEADYING: Fx = fx!(1.4);

/// In ticks: the saw spins, and then cools.
const SAW_SPIN: u32 = TICK_RATE * 3 / 4;
const SAW_COOLING: u32 = TICK_RATE * 2;
/// In ticks: a cut crane waits for new tackle, which then cannot be cut for a while.
pub const REPAIR: u32 = TICK_RATE * 3;
pub const GUARD: u32 = TICK_RATE * 6;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tackle {
    side: Side,
    pub hoist: RopeId,
    pub block: BodyId,
    pub slings: [RopeId; 2],
    pub hooks: HookGroupId,
    pub condition: Condition,
    /// Ticks until the saw can be started again.
    saw_timer: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition {
    Guarded { ticks_left: u32 },
    Sound,
    Cut { piece: RopeId, ticks_left: u32 },
}

impl Tackle {
    pub(super) fn new(world: &mut World, side: Side, boom: BodyId, sheave: Vec3) -> Result<Self, Error> {
        let name = |part| format!("{} {part}", side.name());
        let velocity = world[boom].velocity_at(sheave);
        let top = sheave - Vec3::Y * FIRST_LENGTH;
        let block = BodyDef::dynamic()
            .name(name("block"))
            .position(top - Vec3::Y * BLOCK_RADIUS)
            .velocity(velocity)
            .shape(Shape::Sphere { radius: BLOCK_RADIUS })
            .mass(fx!(250))
            .angular_damping(fx!(4))
            .restitution(fx!(0.3))
            .categories(category::BLOCK);
        let block = world.create_body(block)?;

        let rope = |from, to| RopeDef::through([from, to]).velocity(velocity).collide_self(false);
        let hoist = rope(sheave, top)
            .name(name("hoist"))
            .segments(2)
            .mass(fx!(9))
            .radius(fx!(0.06))
            .friction(fx!(0.05))
            .categories(category::HOIST[side.seat()])
            .mask(category::HOIST[side.rival().seat()] | category::BLOCK | category::CRATE);
        let hoist = world.create_rope(hoist)?;
        world.create_attachment(AttachmentDef::new(hoist, Place::Start).target(boom).name(name("sheave")))?;
        world.create_attachment(AttachmentDef::new(hoist, Place::End).target(block).name(name("becket")))?;
        world.retune_rope(hoist, |props| {
            let winch = props.winch_mut(RopeEnd::Start);
            [winch.min_length, winch.max_length] = HOIST_LENGTH;
        })?;

        let mut sling = |part, offset| {
            let ring = world[block].position() + offset;
            let sling = rope(ring, ring - Vec3::Y * SLING_LENGTH)
                .name(name(part))
                .segments(3)
                .mass(fx!(12))
                .radius(fx!(0.045))
                .damping(fx!(1.5))
                .categories(category::SLING)
                .mask(category::GROUND | category::CRATE | category::BARGE);
            let sling = world.create_rope(sling)?;
            let ring = AttachmentDef::new(sling, Place::Start).name(format!("{} ring", name(part)));
            world.create_attachment(ring.target(block)).map(|_| sling)
        };
        let slings =
            [sling("left sling", vec3!(-0.2, -0.25, 0))?, sling("right sling", vec3!(0.2, -0.25, 0))?];
        let hooks = HookGroupDef::new(slings.map(|sling| AnchoringPoint::on_rope(sling, Place::End)))
            .name(name("hooks"))
            .attract_max_force(fx!(500))
            .display_size(fx!(0.16))
            .attach_distance(fx!(0.15))
            // So a swinging crate can be thrown.
            .always_allow_unhooking(true);
        let hooks = world.create_hook_group(hooks)?;
        // They can always let go, and the usual colour for that is one player's.
        world.retune_hook_group(hooks, |props| props.detachable_color = props.attached_color)?;
        let condition = Condition::Guarded { ticks_left: GUARD };
        Ok(Self { side, hoist, block, slings, hooks, condition, saw_timer: 0 })
    }

    /// The crate that hangs on both hooks.
    pub fn load(&self, world: &World) -> Option<BodyId> {
        let hooks = &world[self.hooks];
        let lugs = hooks.target().filter(|_| hooks.state() == HookState::Hooked)?;
        world.loop_group(lugs)?.body()
    }

    pub fn is_cut(&self) -> bool {
        matches!(self.condition, Condition::Cut { .. })
    }

    pub fn is_sawing(&self) -> bool {
        self.saw_timer > SAW_COOLING
    }

    pub fn can_saw(&self, world: &World) -> bool {
        self.saw_timer == 0 && !self.is_cut() && !world[self.hooks].state().is_engaged()
    }

    pub(super) fn is_due_for_repair(&self) -> bool {
        matches!(self.condition, Condition::Cut { ticks_left: 0, .. })
    }

    /// Takes the speed at which to lift, and whether the hook's key and the saw's have just gone down.
    pub(super) fn operate(
        &mut self,
        world: &mut World,
        lift: Fx,
        [hook, saw]: [bool; 2],
    ) -> Result<(), Error> {
        self.saw_timer = self.saw_timer.saturating_sub(1);
        match &mut self.condition {
            Condition::Cut { ticks_left, .. } => {
                *ticks_left = ticks_left.saturating_sub(1);
                return Ok(());
            }
            Condition::Guarded { ticks_left: 0 } => self.condition = Condition::Sound,
            Condition::Guarded { ticks_left } => *ticks_left -= 1,
            Condition::Sound => {}
        }
        if hook {
            world.hook(self.hooks, !world[self.hooks].props().hook)?;
        }
        if saw && self.can_saw(world) {
            self.saw_timer = SAW_SPIN + SAW_COOLING;
        }
        // A heavy load is slow to lift.
        let burden = self.load(world).map_or(Fx::ZERO, |load| world[load].props().mass);
        let speed = -lift * fx!(1_200) / (fx!(1_200) + burden);
        // Tension alone would not tell: a winch that speeds up leaves none for a tick.
        let hoist = &world[self.hoist];
        let span = hoist.particles()[0].distance(world[self.block].position()) - BLOCK_RADIUS;
        let is_slack = hoist.rest_length() - span > SLACK && hoist.tension()[0] < fx!(500);
        self.winch(world, if is_slack { speed.min(Fx::ZERO) } else { speed })
    }

    /// Drags the block and its load towards the sheave's velocity, as a real crane's anti-sway does.
    pub(super) fn steady(&self, world: &mut World, sheave_velocity: Vec3) -> Result<(), Error> {
        for body in [self.block].into_iter().chain(self.load(world)).filter(|_| !self.is_cut()) {
            let slip = Vec3 { y: Fx::ZERO, ..sheave_velocity - world[body].velocity() };
            if slip.length() > fx!(0.02) {
                world.apply_force(body, slip * (world[body].props().mass * STEADYING))?;
            }
        }
        Ok(())
    }

    /// How far along the rival's hoist this saw meets it, if it does.
    pub(super) fn bite(&self, world: &World, rival: &Self) -> Result<Option<Fx>, Error> {
        if !self.is_sawing() || rival.condition != Condition::Sound {
            return Ok(None);
        }
        let only_its_hoist = Filter::default().mask(category::HOIST[rival.side.seat()]);
        let hit = world.nearest_rope(world[self.block].position(), SAW_RADIUS, only_its_hoist)?;
        Ok(hit.map(|hit| hit.along))
    }

    pub(super) fn cut(&mut self, world: &mut World, along: Fx) -> Result<(), Error> {
        // A cut at the very end is refused.
        let along = along.min(world[self.hoist].rest_length() - fx!(0.3)).max(fx!(0.3));
        self.winch(world, Fx::ZERO)?;
        let piece = world.cut(self.hoist, Place::At(along), format!("{} offcut", self.side.name()))?;
        world
            .retune_rope(piece, |props| props.mask = category::GROUND | category::CRATE | category::BARGE)?;
        world.retune_hook_group(self.hooks, |props| props.enabled = false)?;
        (self.condition, self.saw_timer) = (Condition::Cut { piece, ticks_left: REPAIR }, 0);
        Ok(())
    }

    /// Attachments go with their ropes.
    pub(super) fn remove(&self, world: &mut World) -> Result<(), Error> {
        world.remove_hook_group(self.hooks)?;
        self.ropes().try_for_each(|rope| world.remove_rope(rope))?;
        world.remove_body(self.block)
    }

    pub fn ropes(&self) -> impl Iterator<Item = RopeId> + use<> {
        let piece = if let Condition::Cut { piece, .. } = self.condition { Some(piece) } else { None };
        self.slings.into_iter().chain([self.hoist]).chain(piece)
    }

    fn winch(&self, world: &mut World, speed: Fx) -> Result<(), Error> {
        let is_set = world[self.hoist].props().start_winch.is_some_and(|winch| winch.speed == speed);
        if is_set { Ok(()) } else { world.winch(self.hoist, RopeEnd::Start, speed) }
    }
}
