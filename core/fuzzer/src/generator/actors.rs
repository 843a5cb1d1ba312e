//! Random rods, cloth and soft bodies, and random commands on them.

use std::prelude::v1::*;
use std::sync::LazyLock;
use std::vec;

use tautline_base::limits::*;
use tautline_engine::internal::actor_props;
use tautline_engine::{
    ActorDef, ActorId, ActorProps, AnchoringPoint, AttachmentDef, Fx, Material, Place, Pose, RopeDef, Target,
    Vec3, Wide, World, fx, vec3, wide,
};

use super::{
    Dice, FLOOR_HEIGHT, Player, body_def, change_attachment, damping, name, place, position, size, varied,
};

/// Ids from another world, which in this one may be live, stale or never issued.
static STRANGERS: LazyLock<Vec<ActorId>> = LazyLock::new(|| {
    let mut world = World::default();
    (0..8).map(|_| world.create_actor(ActorDef::rod([Vec3::ZERO, Vec3::X], 1)).unwrap()).collect()
});

/// More than this many make a tick dear.
const MOST_ACTORS: usize = 3;

impl Player<'_> {
    pub(super) fn actor(&mut self) {
        let (id, place) = (self.some_actor(), place(&mut self.dice));
        match self.dice.below(16) {
            _ if self.world.actors().count() > MOST_ACTORS => attempt!(self.remove_actor(id)),
            0..3 => self.make_actor(),
            3 => attempt!(self.remove_actor(id)),
            4 | 5 => attempt!(self.retune_actor(id, |props| change_actor(props, dice)) with dice),
            6 => attempt!(self.set_particle_position(id, place, position(dice)) with dice),
            7 => attempt!(self.apply_particle_impulse(id, place, dice.vector(fx!(0.2), Fx::MAX)) with dice),
            8 => {
                let rope = self.some_rope();
                attempt!(self.create_attachment(AttachmentDef::new(rope, place).target(id))).map(drop)
            }
            9 | 10 => self.lay_on(id),
            _ => self.attach_actor(id),
        };
    }

    /// Makes one, often near the floor, and drops a body on it or hangs one from it.
    pub(super) fn make_actor(&mut self) -> Option<()> {
        if self.dice.percent(15) {
            return self.make_fold();
        }
        let mut at = position(&mut self.dice);
        at.y = self.dice.pick(&[at.y, FLOOR_HEIGHT + fx!(0.3)]);
        let id = attempt!(self.create_actor(actor_def(at, dice)) with dice)?;
        if self.dice.percent(60) {
            attempt!(self.create_attachment(AttachmentDef::named_group(id, "top").orientation(dice.percent(30))) with dice);
        }
        if self.dice.percent(40) {
            self.lay_on(id);
        }
        let end = *self.world[id].particles().last()?;
        let load =
            attempt!(self.create_body(body_def(dice).position(end + Vec3::Y * dice.share())) with dice)?;
        let hang = AttachmentDef::new(id, Place::End).target(load).orientation(self.dice.percent(30));
        self.dice.percent(50).then(|| attempt!(self.create_attachment(hang)))?.map(drop)
    }

    /// Throws a rope or another actor down on an actor.
    fn lay_on(&mut self, id: ActorId) -> Option<()> {
        let (actor, down) = (self.world.actor(id)?, vec3!(0, -3, 0));
        let (points, is_soft) =
            (actor.particles(), matches!(actor.props().material, Material::SoftBody { .. }));
        let (middle, top) =
            (points[0].lerp(points[points.len() - 1], fx!(0.4)), points.iter().map(|point| point.y).max()?);
        let over = Vec3::new(middle.x, top + fx!(0.1), middle.z);
        let (ends, dice) = ([over - vec3!(0.3, 0, -0.6), over + vec3!(0.3, 0, -0.6)], &mut self.dice);
        let def = match dice.below(if is_soft { 5 } else { 4 }) {
            0 => {
                return attempt!(self.create_rope(RopeDef::through(ends).segments(3).velocity(down)))
                    .map(drop);
            }
            1 => ActorDef::rod(ends, 3),
            2 => ActorDef::cloth_grid(over - vec3!(0.4, 0, 0.4), [Vec3::X, Vec3::Z], [2, 3]),
            _ => ActorDef::soft_box(over + vec3!(0, 0.3, 0), Vec3::splat(fx!(0.3)), [2; 3]).mass(fx!(50)),
        };
        attempt!(self.create_actor(def.group("top", [0, 1]).velocity(down))).map(drop)
    }

    /// Makes a rod or a cloth that is bent back over itself, with its lower part held.
    fn make_fold(&mut self) -> Option<()> {
        let (at, way) = (
            position(&mut self.dice),
            [vec3!(-0.5, 0, 0), vec3!(0.5, 0, 0), vec3!(0.5, 0.15, 0), vec3!(-0.2, 0.15, 0)],
        );
        let (def, held) = if self.dice.percent(50) {
            let points = way.into_iter().flat_map(|offset| [at + offset, at + offset + Vec3::Z]).collect();
            let triangles =
                [0, 2, 4].into_iter().flat_map(|row| [[row, row + 1, row + 2], [row + 2, row + 1, row + 3]]);
            (ActorDef::cloth_mesh(points, triangles.collect()), 0..4)
        } else {
            let points =
                [way[0], way[1], vec3!(0, 0.15, 0.5), vec3!(0, 0.15, -0.5)].map(|offset| at + offset);
            (ActorDef::rod(points, 8).material(Material::rod(wide!(0.1), wide!(0.1))), 0..3)
        };
        let id = attempt!(self.create_actor(def.group("top", held)))?;
        attempt!(self.create_attachment(AttachmentDef::named_group(id, "top"))).map(drop)
    }

    fn attach_actor(&mut self, id: ActorId) -> Option<()> {
        let (body, rope, other) = (self.some_body(), self.some_rope(), self.some_actor());
        let targets = [
            Target::World,
            body.into(),
            body.into(),
            rope.into(),
            other.into(),
            (other, place(&mut self.dice)).into(),
        ];
        let def = match self.dice.percent(30) {
            true => AttachmentDef::named_group(id, self.dice.pick(&["top", "top", "none"])),
            false => AttachmentDef::group(id, (0..=self.dice.below(3)).map(|_| place(&mut self.dice))),
        };
        let def = def.props(varied(&mut self.dice, change_attachment)).orientation(self.dice.percent(30));
        attempt!(self.create_attachment(def.target(dice.pick(&targets))) with dice).map(drop)
    }

    /// A hook or a loop on a particle, if there is an actor.
    pub(super) fn point_on_actor(&mut self) -> Option<AnchoringPoint> {
        self.world.actors().next()?;
        self.dice.percent(40).then(|| AnchoringPoint::on_actor(self.some_actor(), place(&mut self.dice)))
    }

    fn some_actor(&mut self) -> ActorId {
        let live = Vec::from_iter(self.world.actors().map(|(id, _)| id));
        if live.is_empty() || self.dice.percent(8) {
            self.dice.pick(&STRANGERS)
        } else {
            self.dice.pick(&live)
        }
    }
}

fn actor_def(at: Vec3, dice: &mut Dice) -> ActorDef {
    let count = |dice: &mut Dice, most: u32| {
        if dice.wild() { dice.pick(&[0, 1, 2, 4, u32::MAX]) } else { 2 + dice.below(most - 1) }
    };
    let side = |dice: &mut Dice, axis: Vec3| axis + dice.vector(fx!(0.4), MAX_EDGE_LENGTH);
    let corners = |dice: &mut Dice, offsets: &[Vec3]| {
        Vec::from_iter(offsets.iter().map(|&offset| at + side(dice, offset + offset)))
    };
    let last = |dice: &mut Dice, usual: u32| if dice.wild() { dice.below(7) } else { usual };
    let def = match dice.below(8) {
        0..3 => {
            let points = corners(dice, &[Vec3::ZERO, Vec3::X, vec3!(1, 0, 1)]);
            let tension = if dice.percent(20) { dice.share() - fx!(0.6) } else { Fx::ZERO };
            ActorDef::stressed_rod(points[..2 + dice.below(2) as usize].to_vec(), count(dice, 7), tension)
        }
        3 | 4 => ActorDef::cloth_grid(
            at,
            [side(dice, Vec3::X), side(dice, Vec3::Z)],
            [count(dice, 4), count(dice, 3)],
        ),
        5 => {
            let points = corners(dice, &[Vec3::ZERO, Vec3::X, Vec3::Z, vec3!(1, 0.5, 1)]);
            ActorDef::cloth_mesh(points, vec![[0, 1, 2], [2, 1, last(dice, 3)]])
        }
        6 => {
            let half_extents = side(dice, Vec3::splat(fx!(0.7))).map(Fx::half);
            ActorDef::soft_box(Pose::new(at, dice.rotation()), half_extents, [count(dice, 3), 2, 2])
                .mass(fx!(200))
        }
        _ => {
            let points = corners(dice, &[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, vec3!(1, 1, 1)]);
            ActorDef::soft_mesh(points, vec![[0, 1, 2, 3], [1, 2, 3, last(dice, 4)]]).mass(fx!(200))
        }
    };
    let mut def = def.group("top", [0, last(dice, 1)]);
    (0..dice.below(5)).for_each(|_| change_actor(actor_props(&mut def), dice));
    if dice.percent(30) { def.velocity(dice.vector(fx!(3), MAX_SPEED)) } else { def }
}

fn change_actor(props: &mut ActorProps, dice: &mut Dice) {
    match dice.below(12) {
        0 => (props.name, props.tag) = (name(dice), dice.bits()),
        1 => props.mass = props.mass.half() + dice.number(fx!(20), MIN_MASS, MAX_MASS),
        2 => props.radius = size(dice).over(8),
        3 => props.damping = damping(dice),
        4 => (props.wind, props.wind_variation) = (dice.vector(fx!(10), MAX_SPEED), dice.share()),
        5 => (props.air_resistance, props.water_resistance) = (damping(dice), damping(dice)),
        6 => props.friction = dice.number(Fx::ONE, Fx::ZERO, MAX_FRICTION),
        7 => (props.collide, props.ignore_attached) = (dice.percent(80), dice.percent(50)),
        8 => (props.categories, props.mask) = (dice.below(4), dice.pick(&[0, 1, 2, u32::MAX])),
        9 => props.max_time_step = dice.pick(&[None, Some(fx!(0.002)), Some(Fx::ZERO)]),
        _ => props.material = material(props.material, dice),
    }
}

fn material(old: Material, dice: &mut Dice) -> Material {
    let value = |dice: &mut Dice, usual: &[Wide], least: Wide, most: Wide| {
        if dice.wild() { dice.pick(&[least, most, wide!(-1)]) } else { dice.pick(usual) }
    };
    match if dice.wild() { dice.pick(&[old, Material::ROD]) } else { old } {
        Material::Rod { .. } => {
            let [bend_stiffness, twist_stiffness] = [(); 2]
                .map(|()| value(dice, &[wide!(0.1), wide!(50), wide!(1e6)], MIN_ROD_STIFFNESS, MAX_MODULUS));
            let max_force = dice.percent(30).then(|| dice.number(fx!(500), Fx::ZERO, MAX_FORCE));
            Material::Rod { bend_stiffness, twist_stiffness, max_force }
        }
        Material::Cloth { .. } => Material::cloth(
            value(dice, &[Wide::ZERO, wide!(1e-5), wide!(0.01)], wide!(1e-19), MAX_COMPLIANCE),
            value(dice, &[wide!(0.1), wide!(10), wide!(1e5)], MIN_BEND_COMPLIANCE, MAX_BEND_COMPLIANCE),
        ),
        _ => Material::SoftBody {
            young: value(dice, &[wide!(500), wide!(2e4), wide!(1e6)], MIN_YOUNG, MAX_MODULUS),
            poisson: dice.number(fx!(0.45), Fx::ZERO, MAX_POISSON),
            damping_ratio: dice.number(Fx::ONE, Fx::ZERO, MAX_DAMPING_RATIO),
        },
    }
}
