//! Worlds of ropes that touch, as games have them: a roped party on a mesh, a tangle, a net, a knot, a drum or a hoist.

use std::prelude::v1::*;

use tautline_engine::{
    AttachmentDef, BodyDef, BodyKind, Error, Fx, JointDef, Motor, Place, Quat, RopeDef, Shape, Vec3, World,
    fx, vec3,
};

use super::shapes::plump;
use super::{Dice, knots};

/// The ground has so many cells each way, each this wide.
const CELLS: u32 = 12;
const CELL: Fx = fx!(2);

/// Each builds something round a place.
type Set = fn(&mut World, Vec3, &mut Dice) -> Result<(), Error>;
const SETS: [Set; 4] = [party, tangle, drum, net];

pub(super) fn play(world: &mut World, dice: &mut Dice) {
    if world.tick() == 0 {
        return furnish(world, dice).expect("a roped world is within the limits");
    }
    knots::play(world, dice);
    // Drums stop and reverse.
    for id in Vec::from_iter(world.joints().map(|(id, _)| id).filter(|_| dice.percent(2))) {
        _ = world.retune_joint(id, |props| {
            if let Some(Motor::Velocity { speed, .. }) = &mut props.motor {
                *speed = dice.pick(&[fx!(-3), fx!(0), fx!(6)]);
            }
        });
    }
    if let Some(hook) = world.find_body("hook").filter(|_| dice.percent(30)) {
        let step = dice.pick(&[fx!(0.02), fx!(0.02), fx!(0.2), fx!(0.2), fx!(2)]);
        let shift = Vec3::Y * step * (dice.share() + Fx::ONE.half()) + dice.vector(step.over(4), step);
        _ = world.set_pose(hook, world[hook].position() + shift);
    }
    // Players run and hop, and hands draw ropes out of a heap.
    let driven = world
        .bodies()
        .filter(|(_, body)| body.props().lock_rotation[0] || body.props().kind == BodyKind::Kinematic);
    for (id, kind) in Vec::from_iter(driven.map(|(id, body)| (id, body.props().kind))) {
        if dice.percent(4) {
            let (sine, cosine) = (dice.share() * Fx::TAU).sin_cos();
            let (speed, rise) = if kind == BodyKind::Kinematic {
                (Fx::ONE, dice.share())
            } else {
                (fx!(4), dice.pick(&[fx!(0), fx!(3)]))
            };
            _ = world.set_velocity(id, Vec3::new(cosine * speed, rise, sine * speed));
        }
    }
}

fn furnish(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let ground = ground(dice)?;
    world.create_body(BodyDef::fixed().shape(ground))?;
    match dice.below(6) {
        0 => knots::furnish(world, dice)?,
        1 => hoist(world, dice)?,
        _ => dice.pick(&SETS)(world, Vec3::ZERO, dice)?,
    }
    // Threads take a second set apart from the first, which shows whether one depends on the other.
    if dice.percent(50) { dice.pick(&SETS)(world, Vec3::Z * CELL.times(4), dice) } else { Ok(()) }
}

/// A rough mesh whose highest points are at zero.
fn ground(dice: &mut Dice) -> Result<Shape, Error> {
    let (side, roughness) = (CELLS + 1, dice.pick(&[fx!(0), fx!(0.2), fx!(0.5)]));
    let place = |at: u32| CELL.times(at) - CELL.times(CELLS).half();
    let corners = Vec::from_iter(
        (0..side * side).map(|at| Vec3::new(place(at / side), -dice.share() * roughness, place(at % side))),
    );
    let cells = (0..CELLS * CELLS).map(|cell| cell / CELLS * side + cell % CELLS);
    Shape::mesh(
        &corners,
        &Vec::from_iter(cells.flat_map(|at| [[at, at + 1, at + side], [at + 1, at + side + 1, at + side]])),
    )
}

fn party(world: &mut World, site: Vec3, dice: &mut Dice) -> Result<(), Error> {
    let post = BodyDef::fixed()
        .position(site + vec3!(0, 1, -1.2))
        .shape(Shape::Cylinder { radius: fx!(0.15), half_height: fx!(2) });
    world.create_body(post)?;
    let mut last = None;
    for seat in 0..2 + dice.below(3) {
        let place = site + Vec3::new(fx!(2).times(seat) - fx!(3), fx!(0.9), Fx::ZERO);
        let player = BodyDef::dynamic()
            .position(place)
            .mass(fx!(80))
            .friction(dice.share().half())
            .lock_rotation([true; 3]);
        let player =
            world.create_body(player.shape(Shape::Capsule { radius: fx!(0.3), half_height: fx!(0.6) }))?;
        if let Some(last) = last.replace(player) {
            let line = RopeDef::through([place - vec3!(2, 0, 0), place + vec3!(-1, -0.6, 1.2), place]);
            let rope = world.create_rope(line.segments(10 + dice.below(12)))?;
            world.create_attachment(AttachmentDef::new(rope, Place::Start).target(last))?;
            world.create_attachment(AttachmentDef::new(rope, Place::End).target(player))?;
        }
    }
    Ok(())
}

fn tangle(world: &mut World, site: Vec3, dice: &mut Dice) -> Result<(), Error> {
    for layer in 1..=2 + dice.below(4) {
        let ((sine, cosine), height) =
            ((dice.share() * Fx::TAU).sin_cos(), site + Vec3::Y * fx!(0.12).times(layer));
        let (reach, middle) = (
            Vec3::new(cosine, Fx::ZERO, sine) * fx!(1.5),
            Vec3::new(dice.share().half(), Fx::ZERO, dice.share().half()),
        );
        let line = RopeDef::through([height + reach, height + middle, height - reach]);
        let rope = world.create_rope(line.segments(8 + dice.below(16)))?;
        if layer == 1 {
            let hand = world.create_body(BodyDef::kinematic().position(height + reach))?;
            world.create_attachment(AttachmentDef::new(rope, Place::Start).target(hand))?;
        }
    }
    Ok(())
}

/// A hook that is put up and aside tows a load on slings, which may have cargo on it.
fn hoist(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let (top, deck) = (vec3!(0, 3, 0), vec3!(0, 1, 0));
    let airship = BodyDef::dynamic().mass(fx!(20_000)).gravity_scale(Fx::ZERO);
    let hook = if dice.percent(30) { airship } else { BodyDef::fixed() };
    let hook = world.create_body(hook.name("hook").position(top))?;
    let pallet = BodyDef::dynamic().shape(Shape::Box { half_extents: vec3!(0.6, 0.1, 0.6) });
    let pallet = world.create_body(pallet.position(deck).mass(dice.pick(&[fx!(20), fx!(2_000)])))?;
    let corners =
        [vec3!(0.5, 0.1, 0.5), vec3!(-0.5, 0.1, -0.5), vec3!(0.5, 0.1, -0.5), vec3!(-0.5, 0.1, 0.5)];
    for &corner in &corners[..2 + dice.below(3) as usize] {
        let sling = world.create_rope(RopeDef::through([top, deck + corner]).segments(6 + dice.below(15)))?;
        world.create_attachment(AttachmentDef::new(sling, Place::Start).target(hook))?;
        world.create_attachment(AttachmentDef::new(sling, Place::End).target(pallet))?;
    }
    if dice.percent(50) {
        let cargo = BodyDef::dynamic().shape(Shape::Box { half_extents: Vec3::splat(fx!(0.15)) });
        world.create_body(cargo.position(deck + vec3!(0, 0.25, 0)).mass(fx!(10)))?;
    }
    Ok(())
}

/// Ropes that are tied wherever they cross catch a load.
fn net(world: &mut World, site: Vec3, dice: &mut Dice) -> Result<(), Error> {
    let (count, mesh, height) = (2 + dice.below(3), fx!(0.4), dice.pick(&[fx!(0.3), fx!(2)]));
    let (half, slack) = (mesh.times(count + 1).half(), dice.share().over(8));
    let mut lines = Vec::new();
    for (along, across) in [(Vec3::X, Vec3::Z), (Vec3::Z, Vec3::X)] {
        for at in 1..=count {
            let middle = site + across * (mesh.times(at) - half) + Vec3::Y * height;
            let line =
                RopeDef::through([middle - along * half, middle + along * half]).segments(2 * count + 2);
            lines.push(world.create_rope(line.tension(-slack).static_start(true).static_end(true))?);
        }
    }
    let (warp, weft) = lines.split_at(count as usize);
    for &rope in warp {
        for (&other, at) in weft.iter().zip(1..) {
            world.create_attachment(AttachmentDef::new(rope, Place::Particle(2 * at)).target(other))?;
        }
    }
    let place = site + Vec3::new(dice.share().over(4), height + Fx::ONE + dice.share(), dice.share().over(4));
    let load = BodyDef::dynamic().position(place).rotation(dice.rotation()).mass(dice.pick(&[
        fx!(5),
        fx!(100),
        fx!(1_000),
    ]));
    world.create_body(load.shape(plump(dice))).map(drop)
}

/// A motor winds a load up on a drum, which is level or tilted.
fn drum(world: &mut World, site: Vec3, dice: &mut Dice) -> Result<(), Error> {
    let (middle, radius, mass) =
        (site + vec3!(0, 8, 0), fx!(0.1) + dice.share().over(5), dice.pick(&[fx!(5), fx!(200), fx!(5_000)]));
    let tilt = dice.share().over(5);
    let rotation = Quat::from_axis_angle(Vec3::X, Fx::FRAC_PI_2 - dice.pick(&[Fx::ZERO, tilt]));
    let barrel = BodyDef::dynamic().shape(Shape::Cylinder { radius, half_height: fx!(2) }).mass(fx!(50));
    let barrel = world.create_body(barrel.position(middle).rotation(rotation).friction(dice.share()))?;
    let motor = Motor::Velocity { speed: fx!(6), max_effort: mass.times(20) * radius };
    world.create_joint(JointDef::hinge(barrel, middle, rotation * Vec3::Y).motor(motor))?;
    let clamp = middle + Vec3::X * (radius + fx!(0.02));
    let rope = world
        .create_rope(RopeDef::through([clamp, clamp - vec3!(0, 7.5, 0)]).segments(10 + dice.below(30)))?;
    let load = world.create_body(BodyDef::dynamic().position(clamp - vec3!(0, 7.5, 0)).mass(mass))?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start).target(barrel))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).map(drop)
}
