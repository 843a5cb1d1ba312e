//! Watches ropes for a centre line that crosses a surface, and for stretch.
//!
//! Random commands put ropes inside bodies and tear at them with any force. In such a case only a rope that nothing
//! holds or crushes is watched, in a tick with no command.

use std::collections::BTreeMap;
use std::prelude::v1::*;

use tautline_base::limits::MIN_SIZE;
use tautline_engine::{
    BodyId, BodyKind, Filter, Fx, Pose, Quat, Rope, RopeId, RopeProps, Shape, Target, Vec3, World, fx,
};

use super::Check;
use super::report::Fault;

/// The most that a rope may stretch, as a share of its length or of the least length, in metres.
const MOST_STRETCH: Fx = fx!(0.03);
const LEAST_LENGTH: Fx = fx!(2);
/// A loose rope is watched while it is slower than this, in m/s.
const TAME_SPEED: Fx = fx!(20);

/// A rope as the last tick left it.
struct Seen {
    particles: Vec<Vec3>,
    crossed: Vec<BodyId>,
    stretch: Fx,
    /// Whether a command has left its core in a wall, and it is not out yet. It then has no side to keep to.
    is_buried: bool,
    /// Whether a command has left some of its edges stretched, and they still are. Slack in others can hide that for a while.
    is_torn: bool,
}

pub(super) struct Watch {
    /// Whether the case keeps to what a game would do.
    is_tame: bool,
    seen: BTreeMap<RopeId, Seen>,
}

impl Watch {
    pub fn new(is_tame: bool) -> Self {
        Self { is_tame, seen: BTreeMap::new() }
    }

    pub fn check(&mut self, tick: u64, world: &World, had_commands: bool) -> Result<(), Fault> {
        let before = core::mem::take(&mut self.seen);
        for (id, rope) in world.ropes().filter(|&(id, rope)| self.is_tame || is_loose(world, id, rope)) {
            let points = Vec::from_iter(rope.points());
            let length: Fx = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            let mut crossed = Vec::from_iter(
                points.windows(2).flat_map(|pair| walls_between(world, rope, pair[0], pair[1])),
            );
            crossed.sort_unstable();
            crossed.dedup();
            crossed.retain(|&wall| !is_tied_in(world, id, wall));
            let may_be_buried =
                !self.is_tame && (had_commands || before.get(&id).is_none_or(|was| was.is_buried));
            let may_be_torn =
                !self.is_tame && (had_commands || before.get(&id).is_none_or(|was| was.is_torn));
            let now = Seen {
                is_torn: may_be_torn
                    && excess(rope) > rope.rest_length().max(LEAST_LENGTH) * MOST_STRETCH.half(),
                is_buried: may_be_buried
                    && points.windows(2).any(|pair| is_in_wall(world, rope, pair[0], pair[1])),
                particles: rope.particles().to_vec(),
                crossed,
                stretch: (length - rope.rest_length()) / rope.rest_length().max(LEAST_LENGTH),
            };
            // One that a command has buried is crushed by the ground's pushing it out.
            let is_fair =
                |was: &&Seen| self.is_tame || !had_commands && was.crossed.is_empty() && !was.is_buried;
            if let Some(was) = before.get(&id).filter(is_fair) {
                now.follows(was, tick, world, rope)?;
            }
            self.seen.insert(id, now);
        }
        Ok(())
    }
}

impl Seen {
    fn follows(&self, was: &Self, tick: u64, world: &World, rope: &Rope) -> Result<(), Fault> {
        // A rope that passes through a sheet all at once is on one side of it in each tick.
        let mut ways = was
            .particles
            .iter()
            .zip(&self.particles)
            .map(|(&from, &to)| walls_between(world, rope, from, to));
        let first = ways.next().unwrap_or_default();
        let passed = ways.try_fold(first, |mut all, way| {
            all.retain(|body| way.contains(body));
            Some(all).filter(|all| !all.is_empty())
        });
        if let Some(body) =
            self.crossed.iter().chain(&passed.unwrap_or_default()).find(|body| !was.crossed.contains(body))
        {
            return Err(Fault::new(
                Check::Crossing,
                tick,
                "a rope has crossed the surface of",
                format_args!(" {body:?}"),
            ));
        }
        if rope.props().axial_stiffness.is_none()
            && self.stretch > MOST_STRETCH
            && was.stretch <= MOST_STRETCH
            && !was.is_torn
        {
            let detail = format_args!(" by {:.1}%", self.stretch.times(100));
            return Err(Fault::new(Check::Stretch, tick, "a rope has stretched", detail));
        }
        Ok(())
    }
}

/// By how much its edges are too long, in all.
fn excess(rope: &Rope) -> Fx {
    let edges = rope.vertices().zip(rope.vertices().skip(1));
    edges
        .map(|(from, to)| (from.position.distance(to.position) - (to.along - from.along)).max(Fx::ZERO))
        .sum()
}

/// The fixed bodies on a straight way that a rope should keep out of.
fn walls_between(world: &World, rope: &Rope, from: Vec3, to: Vec3) -> Vec<BodyId> {
    let hits =
        world.cast_ray_all(from, to - from, from.distance(to), Filter::default().mask(rope.props().mask));
    hits.unwrap_or_default().into_iter().map(|hit| hit.body).filter(|&id| is_wall(world, rope, id)).collect()
}

/// Whether a load has taken a rope into a wall, as through the open side of a height field. It then has to cross that.
fn is_tied_in(world: &World, id: RopeId, wall: BodyId) -> bool {
    let own = world.attachments().filter(|(_, held)| held.actor() == id && !held.is_broken());
    let mut pins = own.flat_map(|(_, held)| held.places()).filter_map(|place| world[id].position_at(place));
    pins.any(|pin| {
        let hits = world.bodies_overlapping(&Shape::Sphere { radius: MIN_SIZE }, pin, Filter::default());
        hits.unwrap_or_default().iter().any(|hit| hit.body == wall)
    })
}

/// Whether the inner half of a straight stretch of a rope overlaps such a body.
fn is_in_wall(world: &World, rope: &Rope, from: Vec3, to: Vec3) -> bool {
    let core = Shape::Capsule { radius: rope.props().radius.half(), half_height: from.distance(to).half() };
    let pose = Pose::new((from + to).map(Fx::half), Quat::from_arc(Vec3::Y, to - from));
    let hits = world.bodies_overlapping(&core, pose, Filter::default().mask(rope.props().mask));
    hits.unwrap_or_default().iter().any(|hit| is_wall(world, rope, hit.body))
}

fn is_wall(world: &World, rope: &Rope, id: BodyId) -> bool {
    let props = world[id].props();
    rope.props().collide
        && props.kind == BodyKind::Fixed
        && props.collide
        && props.mask & rope.props().categories != 0
}

/// Whether a rope collides as usual, is not fast, and has nothing to bear but itself.
fn is_loose(world: &World, id: RopeId, rope: &Rope) -> bool {
    let (props, usual) = (rope.props(), RopeProps::default());
    let is_usual = (props.subdivide, props.max_subdivisions, props.ignore_attached, props.stiffness)
        == (usual.subdivide, usual.max_subdivisions, usual.ignore_attached, usual.stiffness);
    let holds =
        |target: Target| matches!(target, Target::Rope(other) | Target::RopeAt(other, _) if other == id);
    let is_wall = |other: Target| matches!(other, Target::Body(body) if world.body(body).is_some_and(|body| body.props().kind == BodyKind::Fixed));
    is_usual
        // A thicker one may lie round a body.
        && props.radius.times(2) < rope.rest_length()
        && world.settings().substeps.is_none()
        && world.settings().tick_rate >= 30
        && rope.velocities().iter().all(|velocity| velocity.length() < TAME_SPEED)
        && world.attachments().all(|(_, held)| held.actor() != id && !holds(held.target()))
        && world.hook_groups().count() + world.controls().count() == 0
        && world
            .rope_contacts()
            .all(|contact| contact.rope != id && !holds(contact.other) || is_wall(contact.other))
}
