//! The crates: who owns each, whether it is aboard, and when a new one comes.

use serde::{Deserialize, Serialize};
use tautline::{
    AnchoringPoint, BodyDef, BodyId, Error, Filter, Fx, LoopGroupDef, LoopGroupId, Vec3, World, fx, vec3,
};

use super::crane::{Crane, PIVOTS, REACH};
use super::harbour::{QUAY_HEIGHT, category, cuboid};
use super::{Side, TICK_RATE, barge};

pub const HALF_SIZE: Vec3 = vec3!(0.7, 0.55, 0.7);
/// In a crate's space.
pub const LUGS: [Vec3; 2] = [vec3!(-0.5, 0.65, 0), vec3!(0.5, 0.65, 0)];
/// Each bay of the quay, and the points of the crates that come to it. The best are the furthest.
pub const BAYS: [(Vec3, u32); 7] = [
    (vec3!(-4.5, 0, -4), 1),
    (vec3!(4.5, 0, -4), 1),
    (vec3!(-5.5, 0, -8), 1),
    (vec3!(5.5, 0, -8), 1),
    (vec3!(-2.2, 0, -6.4), 2),
    (vec3!(2.2, 0, -6.4), 2),
    (vec3!(0, 0, -9.5), 3),
];
/// In ticks: how long a crate must rest on the deck, and when a stray one sinks and is written off.
const SETTLING: u32 = TICK_RATE / 3;
const SINKING: u32 = TICK_RATE * 7;
const WRITE_OFF: u32 = TICK_RATE * 9;
const DELIVERY_INTERVAL: u64 = TICK_RATE as u64 / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crate {
    pub body: BodyId,
    pub lugs: LoopGroupId,
    pub points: u32,
    /// Who last held it clear of the barge.
    pub owner: Option<Side>,
    ticks_at_rest: u32,
    ticks_astray: u32,
}

impl Crate {
    fn new(world: &mut World, number: u32, position: Vec3, points: u32) -> Result<Self, Error> {
        let body = BodyDef::dynamic()
            .name(format!("crate {number}"))
            .position(position)
            .shape(cuboid(HALF_SIZE))
            .mass(fx!(300) * Fx::from(points as i32))
            .friction(fx!(0.7))
            .angular_damping(fx!(1.5))
            .categories(category::CRATE);
        let body = world.create_body(body)?;
        let lugs = LoopGroupDef::new(LUGS.map(|lug| AnchoringPoint::on_body(body, lug)));
        let lugs = world.create_loop_group(
            lugs.name(format!("crate {number} lugs")).range(fx!(1.1)).display_size(fx!(0.16)),
        )?;
        Ok(Self { body, lugs, points, owner: None, ticks_at_rest: 0, ticks_astray: 0 })
    }

    pub fn is_aboard(&self) -> bool {
        self.ticks_at_rest == SETTLING
    }

    fn review(&mut self, world: &World, cranes: &[Crane], barge: BodyId) {
        let holder = cranes.iter().find(|crane| crane.tackle.load(world) == Some(self.body));
        let (body, barge) = (&world[self.body], &world[barge]);
        let is_on_deck = barge::is_over_deck(barge.pose().to_local(body.position()));
        // A thief must lift it clear of the barge, or stealing would be far quicker than fetching.
        if !is_on_deck || self.owner.is_none() {
            self.owner = holder.map(|crane| crane.side).or(self.owner);
        }
        if holder.is_some() || !is_on_deck || self.owner.is_none() {
            self.ticks_at_rest = 0;
        } else if body.velocity().distance(barge.velocity_at(body.position())) < fx!(0.4) {
            self.ticks_at_rest = SETTLING.min(self.ticks_at_rest + 1);
        }

        let at = body.position();
        let is_in_reach = PIVOTS.iter().any(|pivot| Vec3 { y: at.y, ..*pivot }.distance(at) < REACH[1]);
        let is_safe = holder.is_some() || is_on_deck || is_in_reach && at.y > QUAY_HEIGHT;
        self.ticks_astray = if is_safe && self.ticks_astray < SINKING { 0 } else { self.ticks_astray + 1 };
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cargo {
    /// Each bay's crate, wherever that is now.
    bays: [Option<Crate>; BAYS.len()],
    delivered: u32,
}

impl Cargo {
    pub(super) fn new(world: &mut World) -> Result<Self, Error> {
        let mut cargo = Self { bays: Default::default(), delivered: 0 };
        (0..BAYS.len()).try_for_each(|bay| cargo.deliver(world, bay, Fx::ZERO))?;
        Ok(cargo)
    }

    pub fn crates(&self) -> impl Iterator<Item = &Crate> {
        self.bays.iter().flatten()
    }

    pub fn aboard(&self) -> impl Iterator<Item = &Crate> {
        self.crates().filter(|item| item.is_aboard())
    }

    pub fn points_aboard(&self, side: Side) -> u32 {
        self.aboard().filter(|item| item.owner == Some(side)).map(|item| item.points).sum()
    }

    pub(super) fn review(&mut self, world: &World, cranes: &[Crane], barge: BodyId) {
        self.bays.iter_mut().flatten().for_each(|item| item.review(world, cranes, barge));
    }

    /// Gives up the crates that are aboard, which frees their bays.
    pub(super) fn take_aboard(&mut self) -> Vec<Crate> {
        self.bays.iter_mut().filter_map(|bay| bay.take_if(|item| item.is_aboard())).collect()
    }

    /// Sinks and removes the strays, and drops a new crate into an empty bay that is clear.
    pub(super) fn restock(&mut self, world: &mut World) -> Result<(), Error> {
        for bay in &mut self.bays {
            if let Some(item) = bay.filter(|item| item.ticks_astray == SINKING) {
                world.retune_loop_group(item.lugs, |props| props.enabled = false)?;
                world.retune_body(item.body, |props| props.mass = fx!(3_000))?;
            }
            if let Some(item) = bay.take_if(|item| item.ticks_astray >= WRITE_OFF) {
                world.remove_body(item.body)?;
            }
        }
        if !world.tick().is_multiple_of(DELIVERY_INTERVAL) {
            return Ok(());
        }
        let (column, in_the_way) = (cuboid(vec3!(0.9, 2, 0.9)), category::CRATE | category::BLOCK);
        for (bay, (place, _)) in BAYS.iter().enumerate().filter(|(bay, _)| self.bays[*bay].is_none()) {
            let middle = Vec3 { y: QUAY_HEIGHT + fx!(2), ..*place };
            if world.bodies_overlapping(&column, middle, Filter::default().mask(in_the_way))?.is_empty() {
                return self.deliver(world, bay, fx!(2.5));
            }
        }
        Ok(())
    }

    fn deliver(&mut self, world: &mut World, bay: usize, drop: Fx) -> Result<(), Error> {
        let (place, points) = BAYS[bay];
        self.delivered += 1;
        let position = Vec3 { y: QUAY_HEIGHT + HALF_SIZE.y + drop, ..place };
        self.bays[bay] = Some(Crate::new(world, self.delivered, position, points)?);
        Ok(())
    }
}
