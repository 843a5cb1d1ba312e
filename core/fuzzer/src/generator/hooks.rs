//! Random hook groups and loop groups, and random commands on them.

use std::prelude::v1::*;
use std::sync::LazyLock;

use tautline_base::limits::*;
use tautline_engine::{
    AnchoringPoint, BodyDef, Breakage, Fx, HookGroupDef, HookGroupId, HookGroupProps, LoopGroupDef,
    LoopGroupId, LoopGroupProps, Pose, Snapback, Vec3, World, fx,
};

use super::{Dice, Player, body_def, name, place, varied};

/// Ids from another world, which in this one may be live, stale or never issued.
static STRANGERS: LazyLock<Vec<(HookGroupId, LoopGroupId)>> = LazyLock::new(|| {
    let mut world = World::default();
    let points = [AnchoringPoint::on_body(world.create_body(BodyDef::dynamic()).unwrap(), Vec3::ZERO)];
    let make = |_| {
        let hooks = world.create_hook_group(HookGroupDef::new(points.clone())).unwrap();
        (hooks, world.create_loop_group(LoopGroupDef::new(points.clone())).unwrap())
    };
    (0..16).map(make).collect()
});

impl Player<'_> {
    pub(super) fn rigging(&mut self) {
        let (mut hooks, mut loops) = self.dice.pick(&STRANGERS);
        if self.dice.percent(92) {
            hooks = one_of(&mut self.dice, self.world.hook_groups().map(|(id, _)| id)).unwrap_or(hooks);
            loops = one_of(&mut self.dice, self.world.loop_groups().map(|(id, _)| id)).unwrap_or(loops);
        }
        match self.dice.below(16) {
            0..3 => self.sling_a_load(),
            3 => _ = self.make_hooks(),
            4 => {
                let def = LoopGroupDef::new(self.points()).props(varied(&mut self.dice, change_loops));
                attempt!(self.create_loop_group(def));
            }
            5 => _ = attempt!(self.remove_hook_group(hooks)),
            6 => _ = attempt!(self.remove_loop_group(loops)),
            7..10 => _ = attempt!(self.hook(hooks, dice.percent(60)) with dice),
            10 => _ = attempt!(self.break_hook(hooks, dice.below(3)) with dice),
            11 => _ = attempt!(self.retune_loop_group(loops, |props| change_loops(props, dice)) with dice),
            _ => _ = attempt!(self.retune_hook_group(hooks, |props| change_hooks(props, dice)) with dice),
        }
    }

    /// Makes hooks, and a new body with a lug near each, so that they soon attach.
    fn sling_a_load(&mut self) {
        let Some(hooks) = self.make_hooks() else { return };
        let Some(middle) = self.world.centroid(self.world[hooks].points()) else { return };
        let Some(load) = attempt!(self.create_body(body_def(dice).position(middle)) with dice) else {
            return;
        };
        let ends = self.world[hooks].points().iter().filter_map(|hook| self.world.point_position(hook));
        let lug = |end| self.world[load].pose().to_local(end) + self.dice.vector(fx!(0.1), Fx::ONE);
        let lugs = LoopGroupDef::new(ends.map(lug).map(|lug| AnchoringPoint::on_body(load, lug)));
        attempt!(self.create_loop_group(lugs));
    }

    fn make_hooks(&mut self) -> Option<HookGroupId> {
        let default_point = self.dice.percent(30).then(|| self.point());
        let def = HookGroupDef::new(self.points()).props(varied(&mut self.dice, change_hooks));
        let def =
            default_point.into_iter().fold(def.hook(self.dice.percent(80)), HookGroupDef::default_point);
        attempt!(self.create_hook_group(def))
    }

    fn points(&mut self) -> Vec<AnchoringPoint> {
        let count = if self.dice.wild() { self.dice.below(7) } else { self.dice.pick(&[1, 1, 2, 3]) };
        (0..count).map(|_| self.point()).collect()
    }

    fn point(&mut self) -> AnchoringPoint {
        let point = if let Some(point) = self.point_on_actor() {
            point
        } else if self.dice.percent(50) {
            AnchoringPoint::on_rope(self.some_rope(), place(&mut self.dice))
        } else {
            let frame = Pose::new(self.dice.vector(Fx::ONE, MAX_SIZE), self.dice.rotation());
            AnchoringPoint::on_body(self.some_body(), frame)
        };
        self.dice
            .pick(&[None, None, Some("red"), Some("blue")])
            .into_iter()
            .fold(point, AnchoringPoint::label)
    }
}

fn one_of<I: Clone>(dice: &mut Dice, live: impl Iterator<Item = I>) -> Option<I> {
    let live: Vec<I> = live.collect();
    (!live.is_empty()).then(|| dice.pick(&live))
}

fn force(dice: &mut Dice) -> Fx {
    let usual = dice.pick(&[fx!(10), fx!(5_000)]);
    dice.number(usual, Fx::ZERO, MAX_FORCE)
}

fn length(dice: &mut Dice) -> Fx {
    dice.number(fx!(0.5), MIN_SIZE, MAX_SIZE)
}

fn change_hooks(props: &mut HookGroupProps, dice: &mut Dice) {
    let limit = |dice: &mut Dice| dice.percent(80).then(|| dice.number(Fx::ONE, Fx::ZERO, MAX_HOOK_LIMIT));
    match dice.below(13) {
        0 => (props.name, props.tag, props.display_size) = (name(dice), dice.bits(), length(dice)),
        1 => (props.enabled, props.hook) = (dice.percent(60), dice.percent(60)),
        2 => props.always_allow_unhooking = !props.always_allow_unhooking,
        3 => props.prevent_crossing = !props.prevent_crossing,
        4 => props.detach_force = force(dice),
        5 => {
            (props.attract_stiffness, props.attract_damping) =
                (force(dice), dice.percent(70).then(|| force(dice)))
        }
        6 => props.attract_max_force = force(dice),
        7 => props.attach_distance = length(dice),
        8 => (props.limit_x, props.limit_y) = (limit(dice), limit(dice)),
        9 => {
            (props.friction, props.pin_radius) = (dice.number(Fx::ONE, Fx::ZERO, MAX_FRICTION), length(dice))
        }
        10 => props.snapback = Some(Snapback::new(dice.number(fx!(0.01), Fx::ZERO, MAX_FORCE), force(dice))),
        _ => props.breakage = dice.percent(85).then(|| Breakage::new(force(dice), dice.below(10))),
    }
}

fn change_loops(props: &mut LoopGroupProps, dice: &mut Dice) {
    match dice.below(5) {
        0 => (props.name, props.tag) = (name(dice), dice.bits()),
        1 => props.enabled = dice.percent(60),
        2 => props.range_extension = length(dice),
        _ => props.range = dice.number(fx!(10), Fx::ZERO, MAX_SIZE),
    }
}
