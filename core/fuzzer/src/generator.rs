//! Random commands of every kind, valid and not.
//!
//! A tick's commands follow from the seed, the tick and the world's state alone, so a rollback
//! gives them again. Each kind of object has one function here, which [`play`] lists.

use std::prelude::v1::*;
use std::sync::LazyLock;
use std::vec;

use tautline_base::limits::*;
use tautline_engine::{
    AttachmentDef, AttachmentId, AttachmentKind, AttachmentProps, BodyDef, BodyId, BodyKind, BodyProps,
    Error, Fx, Name, Place, Pose, RopeDef, RopeId, RopeProps, Shape, Target, Vec3, Wide, World, fx, wide,
};

use super::dice::Dice;
use super::shapes::{FLOOR_HEIGHT, floor, shape, size};

/// A command's name, and whether it was accepted.
pub type Outcome = (&'static str, Result<(), Error>);

/// Gives one tick's commands, and checks that those refused change nothing.
pub fn play(world: &mut World, seed: u64) -> Vec<Outcome> {
    play_mix(world, seed, Mix::crowded(seed))
}

pub(super) fn play_mix(world: &mut World, seed: u64, mix: Mix) -> Vec<Outcome> {
    let mut player = Player { dice: Dice::new(seed, world.tick()), world, outcomes: Vec::new() };
    if player.world.tick() == 0 {
        player.furnish(mix);
    }
    // Half of all runs have a lull, or nothing would be left alone for long enough to fall asleep.
    if seed & 4 == 0 && (10..50).contains(&player.world.tick()) {
        return player.outcomes;
    }
    for _ in 0..player.dice.below(4) {
        match player.dice.below(20) {
            0 if mix.settings => player.world(),
            1 => player.hang_a_load(),
            2..10 => player.body(),
            10..14 => player.rope(),
            _ => player.attachment(),
        }
    }
    if mix.anchors {
        if player.dice.percent(60) { player.anchor() } else { player.control() }
    }
    if mix.tackle && player.dice.percent(20) {
        player.tackle();
    }
    if mix.joints && player.dice.percent(25) {
        player.joint();
    }
    if mix.weather && player.dice.percent(20) {
        if player.dice.percent(40) { player.area() } else { player.rope_tool() }
    }
    if mix.hooks && player.dice.percent(50) {
        player.rigging();
    }
    if mix.actors && player.dice.percent(25) {
        player.actor();
    }
    if mix.ties && player.dice.percent(15) {
        player.ties();
    }
    if mix.characters && player.dice.percent(25) {
        player.character();
    }
    player.thin_out(mix.most_objects);
    player.outcomes
}

/// Ids from another world, which in this one may be live, stale or never issued.
static STRANGERS: LazyLock<Vec<(BodyId, RopeId, AttachmentId)>> = LazyLock::new(|| {
    let mut world = World::default();
    let make = |index| {
        let body = world.create_body(BodyDef::dynamic()).unwrap();
        let rope = world.create_rope(RopeDef::through([Vec3::ZERO, Vec3::X])).unwrap();
        let attachment = world.create_attachment(AttachmentDef::new(rope, Place::Start)).unwrap();
        if index % 2 == 0 {
            world.remove_body(body).and(world.remove_rope(rope)).unwrap();
        }
        (body, rope, attachment)
    };
    (0..16).map(make).collect()
});

struct Player<'a> {
    world: &'a mut World,
    dice: Dice,
    outcomes: Vec<Outcome>,
}

/// Calls a method of the world, after working out its arguments, and gives its result if any.
macro_rules! attempt {
    ($player:ident.$method:ident($($argument:expr),*)) => {
        $player.attempt(stringify!($method), |world, _dice| world.$method($($argument),*))
    };
    ($player:ident.$method:ident($($argument:expr),*) with $dice:ident) => {
        $player.attempt(stringify!($method), |world, $dice| world.$method($($argument),*))
    };
}

// After the macro, which it uses.
mod actors;
mod anchors;
mod characters;
mod hooks;
mod joints;
mod mix;
mod tackle;
mod ties;
mod weather;

pub(super) use mix::Mix;

impl Player<'_> {
    fn world(&mut self) {
        match self.dice.below(8) {
            0 => self.world.seed_random(self.dice.bits()),
            1..4 => _ = self.world.random(),
            _ => {}
        }
        attempt!(self.retune(|settings| match dice.below(5) {
            4 => settings.wind = dice.vector(fx!(10), MAX_SPEED),
            0 => settings.gravity = dice.vector(fx!(15), MAX_GRAVITY),
            1 => settings.tick_rate = dice.pick(&[20, 60, 144, 240, MIN_TICK_RATE, MAX_TICK_RATE, 0]),
            2 => settings.substeps = dice.pick(&[None, None, Some(1), Some(3), Some(MAX_SUBSTEPS + 1)]),
            _ => settings.sleep = !settings.sleep,
        }) with dice);
    }

    fn body(&mut self) {
        let id = self.some_body();
        let (here, mass) =
            self.world.body(id).map_or((Vec3::ZERO, Fx::ONE), |body| (body.position(), body.props().mass));
        let (push, point) = (self.dice.vector(mass, Fx::MAX), here + self.dice.vector(Fx::ONE, MAX_SIZE));
        match self.dice.below(16) {
            15 => attempt!(self.teleport(id, Pose::new(position(dice), dice.rotation())) with dice),
            0 | 1 => attempt!(self.create_body(body_def(dice)) with dice).map(drop),
            2 => attempt!(self.remove_body(id)),
            3 | 4 => attempt!(self.retune_body(id, |props| change_body(props, dice)) with dice),
            5 => attempt!(self.set_pose(id, Pose::new(position(dice), dice.rotation())) with dice),
            6 => attempt!(self.move_to(id, Pose::new(point, dice.rotation())) with dice),
            7 => attempt!(self.set_velocity(id, dice.vector(fx!(5), MAX_SPEED)) with dice),
            8 => attempt!(self.set_angular_velocity(id, dice.vector(fx!(5), MAX_ANGULAR_SPEED)) with dice),
            9 => attempt!(self.apply_impulse(id, push)),
            10 => attempt!(self.apply_impulse_at(id, push, point)),
            11 => attempt!(self.apply_angular_impulse(id, push)),
            12 => attempt!(self.apply_force(id, push)),
            13 => attempt!(self.apply_force_at(id, push, point)),
            _ => attempt!(self.apply_torque(id, push)),
        };
    }

    fn rope(&mut self) {
        let (id, place) = (self.some_rope(), place(&mut self.dice));
        match self.dice.below(7) {
            0 | 1 => attempt!(self.create_rope(rope_def(position(dice), dice)) with dice).map(drop),
            2 => attempt!(self.remove_rope(id)),
            3 => attempt!(self.retune_rope(id, |props| change_rope(props, dice)) with dice),
            4 => attempt!(self.set_particle_position(id, place, position(dice)) with dice),
            5 => attempt!(self.set_particle_velocity(id, place, dice.vector(fx!(5), MAX_SPEED)) with dice),
            _ => attempt!(self.apply_particle_impulse(id, place, dice.vector(fx!(0.2), Fx::MAX)) with dice),
        };
    }

    fn attachment(&mut self) {
        let (id, rope, body, other) =
            (self.some_attachment(), self.some_rope(), self.some_body(), self.some_rope());
        let targets =
            [Target::World, body.into(), body.into(), other.into(), (other, place(&mut self.dice)).into()];
        let target = self.dice.pick(&targets);
        match self.dice.below(6) {
            0..3 => attempt!(self.create_attachment(attachment_def(rope, dice).target(target)) with dice)
                .map(drop),
            3 => attempt!(self.remove_attachment(id)),
            _ => attempt!(self.retune_attachment(id, |props| change_attachment(props, dice)) with dice),
        };
    }

    fn furnish(&mut self, mix: Mix) {
        if let Some(rate) = mix.tick_rate {
            attempt!(self.retune(|settings| settings.tick_rate = rate));
        }
        let ground = Vec3::Y * FLOOR_HEIGHT;
        if mix.floor {
            attempt!(self.create_body(BodyDef::fixed().position(ground).shape(floor(dice))) with dice);
        }
        if mix.pile {
            self.pile_up(ground);
        }
        if mix.stack > 0 {
            self.stack(ground + Vec3::Z * fx!(40), mix.stack);
        }
        (0..mix.loads).for_each(|_| self.hang_a_load());
        if mix.limb {
            self.join_a_limb();
        }
        if mix.peg {
            self.reeve();
        }
        if mix.actors {
            self.make_actor();
        }
    }

    /// Removes a rope or a body that can move, if there are more of them than `most`.
    fn thin_out(&mut self, most: usize) {
        let movers = self.world.bodies().filter(|(_, body)| body.props().kind != BodyKind::Fixed);
        let (bodies, ropes) = (Vec::from_iter(movers.map(|(id, _)| id)), self.world.ropes().count());
        if bodies.len() + ropes <= most {
            return;
        }
        match bodies.get(self.dice.below((bodies.len() + ropes) as u32) as usize) {
            Some(&body) => attempt!(self.remove_body(body)),
            None => {
                let rope = self.some_rope();
                attempt!(self.remove_rope(rope))
            }
        };
    }

    /// Puts a stack and a sensor on the ground, and drops a crowd beside them.
    fn pile_up(&mut self, ground: Vec3) {
        let block = BodyDef::dynamic().shape(Shape::Box { half_extents: Vec3::splat(fx!(0.5)) });
        for height in [fx!(0.5), fx!(1.5)] {
            attempt!(self.create_body(block.clone().position(ground + Vec3::new(fx!(5), height, fx!(0)))));
        }
        let zone = BodyDef::fixed().sensor(true).shape(Shape::Sphere { radius: Fx::ONE });
        attempt!(self.create_body(zone.position(ground + Vec3::X)));
        for _ in 0..5 {
            let place = ground + Vec3::Y * fx!(1.5) + self.dice.vector(Fx::ONE, Fx::ONE);
            let def = shape(&mut self.dice).into_iter().fold(body_def(&mut self.dice), BodyDef::shape);
            attempt!(self.create_body(def.position(place)));
        }
    }

    /// Rests a pyramid of boxes of any size on a slab, so that its contacts are kept from tick to tick.
    fn stack(&mut self, ground: Vec3, rows: u32) {
        let half = self.dice.pick(&[fx!(0.005), fx!(0.1), fx!(0.5), fx!(0.5), fx!(2)]);
        let slab = BodyDef::fixed().shape(Shape::Box { half_extents: Vec3::new(fx!(20), Fx::ONE, fx!(10)) });
        attempt!(self.create_body(slab.position(ground - Vec3::Y)));
        for (row, at) in (0..rows).flat_map(|row| (row..rows).map(move |at| (row, at))) {
            let place = Vec3::new((half * fx!(1.1)).times(2 * at - row), half.times(2 * row + 1), Fx::ZERO);
            let half_extents = Vec3::new(half, half, half * (self.dice.share() + fx!(0.5)));
            let def = BodyDef::dynamic().shape(Shape::Box { half_extents }).position(ground + place);
            attempt!(self.create_body(def.mass(dice.pick(&[1, 1, 1, 3, 40, 2_000]).into())) with dice);
        }
    }

    /// Hangs a new body from the world or another body, so that ropes come under load.
    fn hang_a_load(&mut self) {
        let (holder, top) = (self.some_body(), position(&mut self.dice));
        let (target, top) =
            self.world.body(holder).map_or((Target::World, top), |body| (holder.into(), body.position()));
        let target = self.dice.pick(&[target, Target::World]);
        let Some(rope) = attempt!(self.create_rope(rope_def(top, dice)) with dice) else { return };
        let end = self.world[rope].position_at(Place::End).unwrap();
        attempt!(self.create_attachment(AttachmentDef::new(rope, Place::Start).target(target)));
        if let Some(load) = attempt!(self.create_body(body_def(dice).position(end)) with dice) {
            attempt!(self.create_attachment(AttachmentDef::new(rope, Place::End).target(load)));
        }
    }

    fn attempt<T>(
        &mut self,
        name: &'static str,
        command: impl FnOnce(&mut World, &mut Dice) -> Result<T, Error>,
    ) -> Option<T> {
        let before = self.world.hash();
        let result = command(self.world, &mut self.dice);
        let error = result.as_ref().err().cloned();
        assert!(
            error.is_none() || self.world.hash() == before,
            "{name} changed the world, and gave {error:?}"
        );
        self.outcomes.push((name, error.map_or(Ok(()), Err)));
        result.ok()
    }

    fn some_body(&mut self) -> BodyId {
        some(&mut self.dice, self.world.bodies().map(|(id, _)| id), |stranger| stranger.0)
    }

    fn some_rope(&mut self) -> RopeId {
        some(&mut self.dice, self.world.ropes().map(|(id, _)| id), |stranger| stranger.1)
    }

    fn some_attachment(&mut self) -> AttachmentId {
        some(&mut self.dice, self.world.attachments().map(|(id, _)| id), |stranger| stranger.2)
    }
}

fn some<I: Clone>(
    dice: &mut Dice,
    live: impl Iterator<Item = I>,
    of: fn((BodyId, RopeId, AttachmentId)) -> I,
) -> I {
    let live: Vec<I> = live.collect();
    if live.is_empty() || dice.percent(8) { of(dice.pick(&STRANGERS)) } else { dice.pick(&live) }
}

/// Default properties, with a few of them changed.
fn varied<P: Default>(dice: &mut Dice, change: fn(&mut P, &mut Dice)) -> P {
    let mut props = P::default();
    (0..dice.below(5)).for_each(|_| change(&mut props, dice));
    props
}

fn position(dice: &mut Dice) -> Vec3 {
    dice.vector(fx!(4), MAX_COORDINATE)
}

fn damping(dice: &mut Dice) -> Fx {
    dice.number(fx!(3), Fx::ZERO, MAX_DAMPING)
}

fn name(dice: &mut Dice) -> Name {
    let most = MAX_NAME_BYTES as usize;
    "n".repeat(if dice.wild() { dice.pick(&[most, most + 1]) } else { dice.below(6) as usize }).into()
}

fn place(dice: &mut Dice) -> Place {
    let inner = [Place::At(dice.number(fx!(2), Fx::ZERO, fx!(20))), Place::Particle(dice.below(6))];
    let ends = [Place::Start, Place::End, Place::Point(dice.below(3))];
    if dice.percent(40) { dice.pick(&inner) } else { dice.pick(&ends) }
}

fn body_def(dice: &mut Dice) -> BodyDef {
    let usual_mass = dice.pick(&[fx!(2), fx!(100), fx!(10_000)]);
    let def =
        BodyDef::default().props(varied(dice, change_body)).mass(dice.number(usual_mass, MIN_MASS, MAX_MASS));
    let def = def.position(position(dice)).rotation(dice.rotation());
    match dice.below(8) {
        0 => def.kind(BodyKind::Fixed),
        1 | 2 => def.kind(BodyKind::Kinematic).velocity(dice.vector(Fx::ONE, MAX_SPEED)),
        _ => def
            .velocity(dice.vector(fx!(3), MAX_SPEED))
            .angular_velocity(dice.vector(fx!(3), MAX_ANGULAR_SPEED)),
    }
}

fn change_body(props: &mut BodyProps, dice: &mut Dice) {
    match dice.below(18) {
        0 => (props.name, props.tag) = (name(dice), dice.bits()),
        1 => {
            props.kind =
                dice.pick(&[BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Kinematic, BodyKind::Fixed])
        }
        2..5 => props.shape = shape(dice),
        5 => props.mass = dice.number(fx!(1_000), MIN_MASS, MAX_MASS),
        6 => {
            let radii = [(); 3].map(|()| dice.number(Fx::ONE, MIN_GYRATION, MAX_SIZE));
            props.inertia =
                dice.percent(80).then(|| radii.map(|radius| Wide::from(props.mass) * radius * radius));
        }
        7 => (props.linear_damping, props.angular_damping) = (damping(dice), damping(dice)),
        8 => props.gravity_scale = dice.vector(fx!(2), MAX_GRAVITY_SCALE).y,
        9 => props.lock_translation = [(); 3].map(|()| dice.percent(40)),
        10 => props.lock_rotation = [(); 3].map(|()| dice.percent(40)),
        11 => props.friction = dice.number(Fx::ONE, Fx::ZERO, MAX_FRICTION),
        12 => props.restitution = dice.number(Fx::ONE, Fx::ZERO, Fx::ONE),
        13 => (props.collide, props.sensor) = (dice.percent(70), dice.percent(40)),
        14 => props.centre_of_mass = dice.percent(80).then(|| dice.vector(fx!(0.3), MAX_SIZE)),
        15 => props.rolling_resistance = dice.number(fx!(0.2), Fx::ZERO, MAX_ROLLING_RESISTANCE),
        16 => props.surface_velocity = dice.vector(fx!(2), MAX_SPEED),
        _ => (props.categories, props.mask) = (dice.below(4), dice.pick(&[0, 1, 2, u32::MAX])),
    }
}

fn rope_def(start: Vec3, dice: &mut Dice) -> RopeDef {
    let legs = if dice.wild() { dice.below(6) } else { 1 + dice.below(2) };
    let mut points = vec![start];
    for leg in 0..legs as usize {
        points.push(points[leg] + dice.vector(fx!(4), MAX_ROPE_LENGTH));
    }
    let segments =
        if dice.wild() { dice.pick(&[0, 1, 2, 100, MAX_SEGMENTS + 1]) } else { 1 + dice.below(12) };
    let tension =
        if dice.wild() { dice.pick(&[fx!(-100), fx!(0.9), fx!(1)]) } else { dice.share() - fx!(0.8) };
    let def = RopeDef::through(points).props(varied(dice, change_rope)).segments(segments);
    let def = weather::equip(def, dice);
    if dice.percent(30) { def.tension(tension).velocity(dice.vector(Fx::ONE, MAX_SPEED)) } else { def }
}

fn change_rope(props: &mut RopeProps, dice: &mut Dice) {
    if dice.percent(30) {
        return tackle::change_rope(props, dice);
    }
    if dice.percent(35) {
        return weather::change_rope(props, dice);
    }
    match dice.below(5) {
        0 => (props.name, props.tag) = (name(dice), dice.bits()),
        1 | 2 => props.mass = dice.number(fx!(20), MIN_MASS, MAX_MASS),
        3 => props.radius = size(dice),
        _ => props.damping = damping(dice),
    }
}

fn attachment_def(rope: RopeId, dice: &mut Dice) -> AttachmentDef {
    let count = if dice.wild() { dice.below(8) } else { dice.pick(&[1, 1, 1, 2, 3]) };
    let props = varied(dice, change_attachment);
    let def = AttachmentDef::group(rope, (0..count).map(|_| place(dice))).props(props);
    if dice.percent(15) { def.slide(tackle::slide(dice)) } else { def }
}

fn change_attachment(props: &mut AttachmentProps, dice: &mut Dice) {
    props.slide = props.slide.map(|_| tackle::slide(dice));
    match dice.below(6) {
        0 => (props.name, props.tag) = (name(dice), dice.bits()),
        1 => props.kind = dice.pick(&[AttachmentKind::Dynamic, AttachmentKind::Static]),
        2 if dice.wild() => props.compliance = dice.pick(&[wide!(1e-19), MAX_COMPLIANCE, wide!(-1)]),
        2 => props.compliance = dice.pick(&[wide!(0), wide!(1e-7), wide!(1e-3)]) * dice.share(),
        3 | 4 => props.break_force = dice.percent(85).then(|| dice.number(fx!(500), Fx::ZERO, MAX_FORCE)),
        _ => props.order = dice.pick(&[i32::MIN, -1, 0, 1, i32::MAX]),
    }
}
