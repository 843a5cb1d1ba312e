//! The barges. They float freely, so each rolls under its load. A full one sails, and the next comes.

use serde::{Deserialize, Serialize};
use tautline::{BodyDef, BodyId, Error, Fx, Pose, Shape, Vec3, World, fx, vec3};

use super::cargo::{Cargo, Crate};
use super::harbour::{category, cuboid};
use super::{Side, TICK, TICK_RATE};

/// A barge sails with so many crates.
pub const FULL_LOAD: u32 = 4;
/// Where a barge's origin, which is the middle of its deck, lies at the quay.
pub const BERTH: Vec3 = vec3!(0, 0.9, 1.2);
/// The middle and the half size of the bulwarks, and last of the wheelhouse, in a barge's space.
pub const UPPERWORKS: [(Vec3, Vec3); 4] = [
    (vec3!(0, 0.15, 2.2), vec3!(3.4, 0.15, 0.1)),
    (vec3!(0, 0.15, -2.2), vec3!(3.4, 0.15, 0.1)),
    (vec3!(3.5, 0.15, 0), vec3!(0.1, 0.15, 2.3)),
    (vec3!(-4.1, 0.8, 0), vec3!(0.6, 0.8, 1.1)),
];
/// The last chance to steal, in ticks.
const CASTING_OFF: u32 = TICK_RATE * 2;
/// How far along x barges come from and go to.
const OFFING: Fx = fx!(36);
const TOP_SPEED: Fx = fx!(9);
const ACCELERATION: Fx = fx!(3);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shipping {
    /// The barge that is at the berth, or on its way there.
    pub barge: BodyId,
    pub is_moored: bool,
    /// The barge that has sailed and is still in sight, with its load.
    pub outbound: Option<(BodyId, Vec<Crate>)>,
    /// The points that have sailed, by seat.
    pub shipped: [u32; 2],
    ticks_full: u32,
    launched: u32,
}

/// Whether a point in a barge's space is within its bulwarks, and no higher than a stack of crates.
pub fn is_over_deck(point: Vec3) -> bool {
    point.x.abs() < fx!(3.6) && point.z.abs() < fx!(2.3) && (Fx::ZERO..fx!(3)).contains(&point.y)
}

pub fn hull() -> Result<Shape, Error> {
    let deck = [vec3!(-4.8, 0, 2.3), vec3!(3.6, 0, 2.3), vec3!(5.6, 0, 0.5)];
    let keel = [vec3!(-4.6, -1.3, 2.1), vec3!(3.3, -1.3, 2.1), vec3!(4.4, -1.3, 0.4)];
    let corners = deck.into_iter().chain(keel).flat_map(|corner| [corner, Vec3 { z: -corner.z, ..corner }]);
    Shape::hull(&corners.collect::<Vec<_>>())
}

impl Shipping {
    pub(super) fn new(world: &mut World) -> Result<Self, Error> {
        let barge = launch(world, 1, BERTH)?;
        Ok(Self { barge, is_moored: false, outbound: None, shipped: [0; 2], ticks_full: 0, launched: 1 })
    }

    pub fn is_casting_off(&self) -> bool {
        self.ticks_full > 0
    }

    pub(super) fn sail(&mut self, world: &mut World, cargo: &mut Cargo) -> Result<(), Error> {
        let is_full = self.is_moored && cargo.aboard().count() >= FULL_LOAD as usize;
        self.ticks_full = if is_full { self.ticks_full + 1 } else { 0 };
        if self.ticks_full >= CASTING_OFF && self.outbound.is_none() {
            self.cast_off(world, cargo)?;
        }
        if !self.is_moored {
            let gap = BERTH.x - world[self.barge].position().x;
            self.is_moored = gap < fx!(0.02);
            if self.is_moored {
                world.retune_body(self.barge, |props| props.lock_translation[0] = true)?;
            } else {
                steam(world, self.barge, (fx!(2) * ACCELERATION * gap).sqrt())?;
            }
        }
        if let Some((barge, load)) = self.outbound.take_if(|(barge, _)| world[*barge].position().x > OFFING) {
            load.iter().map(|item| item.body).chain([barge]).try_for_each(|body| world.remove_body(body))?;
        }
        match self.outbound {
            Some((barge, _)) => {
                let way = (world[barge].position().x - BERTH.x).max(Fx::ZERO);
                steam(world, barge, (fx!(2) * ACCELERATION * way).sqrt() + ACCELERATION * TICK * fx!(4))
            }
            None => Ok(()),
        }
    }

    fn cast_off(&mut self, world: &mut World, cargo: &mut Cargo) -> Result<(), Error> {
        for side in Side::BOTH {
            self.shipped[side.seat()] += cargo.points_aboard(side);
        }
        let load = cargo.take_aboard();
        load.iter().try_for_each(|item| world.remove_loop_group(item.lugs))?;
        world.retune_body(self.barge, |props| props.lock_translation[0] = false)?;
        self.outbound = Some((self.barge, load));
        self.launched += 1;
        self.barge = launch(world, self.launched, Vec3 { x: -OFFING, ..BERTH })?;
        (self.is_moored, self.ticks_full) = (false, 0);
        Ok(())
    }
}

fn launch(world: &mut World, number: u32, position: Vec3) -> Result<BodyId, Error> {
    let mut parts = vec![(Pose::IDENTITY, hull()?)];
    parts.extend(UPPERWORKS.map(|(middle, half)| (middle.into(), cuboid(half))));
    let barge = BodyDef::dynamic()
        .name(format!("barge {number}"))
        .position(position)
        .shape(Shape::compound(&parts)?)
        .mass(fx!(15_000))
        .friction(fx!(0.9))
        // Locks stand in for mooring lines and a rudder, and cost nothing.
        .lock_translation([false, false, true])
        .lock_rotation([false, true, false])
        .categories(category::BARGE)
        .mask(!category::GROUND);
    world.create_body(barge)
}

fn steam(world: &mut World, barge: BodyId, speed: Fx) -> Result<(), Error> {
    world.set_velocity(barge, Vec3 { x: speed.min(TOP_SPEED), ..world[barge].velocity() })
}
