//! A scripted player. It sees what a person sees, and has the same keys.

use tautline::{BodyId, Fx, Vec3, World, fx, vec3};

use crate::rules::barge::BERTH;
use crate::rules::cargo::{Crate, HALF_SIZE, LUGS};
use crate::rules::crane::{ACCELERATION, Crane, PIVOTS};
use crate::rules::harbour::QUAY_EDGE;
use crate::rules::tackle::{BLOCK_RADIUS, Condition, SAW_RADIUS, SLING_LENGTH};
use crate::rules::{Dockside, Input, Side};

/// At this height of the block, a load clears the crates on the quay.
const CRUISING: Fx = fx!(6.3);
/// Where red sets crates down, from the berth, in order of choice. Blue's places mirror these.
const PLACES: [Vec3; 4] = [vec3!(-2.2, 0, 1), vec3!(-2.2, 0, -1), vec3!(-0.3, 0, 1), vec3!(-0.3, 0, -1)];

/// The keys to hold in this tick. It needs no memory, so a rollback cannot confuse it.
pub fn play(world: &World, game: &Dockside, side: Side) -> Input {
    let (crane, rival) = (&game.cranes[side.seat()], &game.cranes[side.rival().seat()]);
    if let Some(load) = crane.tackle.load(world) {
        return deliver(world, game, crane, load);
    }
    let is_near = level(crane.sheave(world) - rival.sheave(world)).length() < fx!(4);
    let is_worth_it = rival.tackle.load(world).is_some() && game.leader() != Some(side);
    let is_armed = crane.tackle.can_saw(world) || crane.tackle.is_sawing();
    if is_near && is_worth_it && is_armed && rival.tackle.condition == Condition::Sound {
        return attack(world, game, side);
    }
    match choose(world, game, crane) {
        Some(item) => fetch(world, crane, item),
        None => steer(world, crane, Vec3 { x: PIVOTS[side.seat()].x / fx!(2), y: CRUISING, z: QUAY_EDGE }),
    }
}

/// Goes for the rival's hoist with the saw.
pub fn attack(world: &World, game: &Dockside, side: Side) -> Input {
    let (crane, rival) = (&game.cranes[side.seat()], &game.cranes[side.rival().seat()]);
    let goal = rival.sheave(world).lerp(world[rival.tackle.block].position(), fx!(0.6));
    let is_close = world[crane.tackle.block].position().distance(goal) < SAW_RADIUS + fx!(0.4);
    let input = steer(world, crane, goal);
    Input { saw: is_close && !crane.held.saw, hook: press_for(world, crane, false), ..input }
}

/// The best crate on the quay for its distance from the pivot, of those on its own half.
fn choose<'a>(world: &World, game: &'a Dockside, crane: &Crane) -> Option<&'a Crate> {
    let pivot = PIVOTS[crane.side.seat()];
    let is_free = |item: &&Crate| {
        let at = world[item.body].position();
        let is_taken = world[item.lugs].partner().is_some_and(|hooks| hooks != crane.tackle.hooks);
        !is_taken && at.z < QUAY_EDGE && at.x * pivot.x > -pivot.x.abs()
    };
    let cost = |item: &&Crate| {
        let at = world[item.body].position();
        let way = level(at - crane.sheave(world)).length() + level(at - pivot).length();
        way - Fx::from(5 * item.points as i32)
    };
    game.cargo.crates().filter(is_free).min_by_key(cost)
}

/// Goes to a crate and hooks it.
pub fn fetch(world: &World, crane: &Crane, item: &Crate) -> Input {
    let at = world[item.body].position();
    let is_above = level(at - world[crane.tackle.block].position()).length() < fx!(1.5);
    let is_hooking = world[crane.tackle.hooks].state().is_engaged();
    let height = at.y + LUGS[0].y + SLING_LENGTH + if is_hooking { -BLOCK_RADIUS } else { BLOCK_RADIUS };
    let goal = Vec3 { y: if is_above { height } else { height + Fx::ONE }, ..at };
    Input { hook: press_for(world, crane, is_above), ..steer(world, crane, goal) }
}

fn deliver(world: &World, game: &Dockside, crane: &Crane, load: BodyId) -> Input {
    let mirror = Fx::from([1, -1][crane.side.seat()]);
    let places = PLACES.map(|place| BERTH + Vec3::new(place.x * mirror, place.y, place.z * mirror));
    let is_clear = |place: &Vec3| {
        game.cargo.aboard().all(|item| level(world[item.body].position() - *place).length() > fx!(1.3))
    };
    let place = places.into_iter().find(is_clear).unwrap_or(places[0]);
    let (at, block) = (world[load].position(), world[crane.tackle.block].position());
    let is_open = game.shipping.is_moored && !game.shipping.is_casting_off();
    if is_open && level(place - at).length() < fx!(0.8) {
        let gap = at.y - HALF_SIZE.y - place.y;
        // The slings go slack if it lands on another crate.
        let is_down = gap < fx!(0.5) || block.y - at.y < SLING_LENGTH;
        let hook = is_down && press_for(world, crane, false);
        return Input { hook, ..steer(world, crane, Vec3 { y: block.y - gap, ..place }) };
    }
    let must_climb = at.z < QUAY_EDGE && block.y < CRUISING - fx!(1.2);
    steer(world, crane, Vec3 { y: CRUISING, ..if must_climb { at } else { place } })
}

/// Moves the block to a goal, and lets go of each key in time to stop there.
fn steer(world: &World, crane: &Crane, goal: Vec3) -> Input {
    let here = Vec3 { y: world[crane.tackle.block].position().y, ..crane.sheave(world) };
    let (gaps, speeds) = ((goal - here).to_array(), crane.drive.to_array());
    let travel = [0, 1, 2].map(|axis| {
        // An input may act a few ticks late.
        let run_on = speeds[axis] * (speeds[axis].abs() / (fx!(2) * ACCELERATION) + fx!(0.08));
        let gap = gaps[axis] - run_on;
        i8::from(gap > fx!(0.15)) - i8::from(gap < fx!(-0.15))
    });
    Input { travel, ..Input::default() }
}

/// The hook's key is a toggle, so it waits to see what one press has done before it makes another.
fn press_for(world: &World, crane: &Crane, is_wanted: bool) -> bool {
    world[crane.tackle.hooks].props().hook != is_wanted && world.tick().is_multiple_of(12)
}

fn level(vector: Vec3) -> Vec3 {
    Vec3 { y: Fx::ZERO, ..vector }
}
