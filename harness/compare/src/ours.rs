//! A scene in tautline, at its default settings with sleep off.

use rapier3d::glamx::DVec3;
use tautline::{
    AttachmentDef, BodyDef, BodyId, Error, Fx, Place, Quat, RopeDef, RopeId, Settings, Shape, Snapshot, Vec3,
    World,
};

use crate::engine::{Engine, SLOTS};
use crate::pulley::Pulley;
use crate::scene::{Block, Observation, Scene, Swing};

/// A rope, between the loads at its start and its end.
type Hung = (Option<BodyId>, RopeId, BodyId);

pub struct Tautline {
    world: World,
    ropes: Vec<Hung>,
    blocks: Vec<BodyId>,
    slots: [Snapshot; SLOTS],
}

impl Tautline {
    pub fn new(scene: &Scene) -> Self {
        Self::build(scene).expect("the scenes are within tautline's limits")
    }

    fn build(scene: &Scene) -> Result<Self, Error> {
        let mut world = World::new(Settings::default().sleep(false))?;
        let mut ropes: Vec<_> =
            scene.swings.iter().map(|swing| add_swing(&mut world, swing)).collect::<Result<_, _>>()?;
        ropes.extend(scene.pulley.map(|pulley| add_pulley(&mut world, &pulley)).transpose()?);
        let blocks =
            scene.blocks.iter().map(|block| add_block(&mut world, block)).collect::<Result<_, _>>()?;
        Ok(Self { world, ropes, blocks, slots: Default::default() })
    }
}

fn add_swing(world: &mut World, swing: &Swing) -> Result<Hung, Error> {
    let load = world.create_body(ball(swing.load, swing.load_mass, swing.load_radius))?;
    let rope = RopeDef::through([swing.anchor, swing.load].map(vector))
        .segments(swing.segments)
        .mass(scalar(swing.rope_mass))
        .radius(scalar(swing.rope_radius));
    let rope = world.create_rope(rope)?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    Ok((None, rope, load))
}

fn add_pulley(world: &mut World, pulley: &Pulley) -> Result<Hung, Error> {
    let peg =
        Shape::Cylinder { radius: scalar(pulley.peg_radius), half_height: scalar(Pulley::PEG_HALF_LENGTH) };
    let level = Quat::from_axis_angle(Vec3::X, Fx::FRAC_PI_2);
    world.create_body(BodyDef::fixed().shape(peg).rotation(level).friction(Fx::ZERO))?;
    let start = world.create_body(ball(pulley.point(0.0), pulley.masses[0], pulley.load_radius))?;
    let end = world.create_body(ball(pulley.point(pulley.length()), pulley.masses[1], pulley.load_radius))?;
    let rope = RopeDef::through(pulley.drawn().map(vector))
        .segments(pulley.segments)
        .mass(scalar(pulley.rope_mass))
        .radius(scalar(pulley.rope_radius));
    let rope = world.create_rope(rope)?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start).target(start))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(end))?;
    Ok((Some(start), rope, end))
}

fn ball(centre: DVec3, mass: f64, radius: f64) -> BodyDef {
    BodyDef::dynamic()
        .position(vector(centre))
        .mass(scalar(mass))
        .shape(Shape::Sphere { radius: scalar(radius) })
}

fn add_block(world: &mut World, block: &Block) -> Result<BodyId, Error> {
    let body = if block.fixed { BodyDef::fixed() } else { BodyDef::dynamic() };
    let shape = Shape::Box { half_extents: vector(block.half_extents) };
    world.create_body(body.position(vector(block.centre)).shape(shape))
}

pub fn scalar(value: f64) -> Fx {
    Fx::try_from(value).expect("the scenes' numbers are small and finite")
}

pub fn vector(value: DVec3) -> Vec3 {
    Vec3::from(value.to_array().map(scalar))
}

pub fn observed(point: Vec3) -> DVec3 {
    DVec3::from_array(point.to_array().map(Fx::to_f64))
}

impl Engine for Tautline {
    fn step(&mut self) {
        self.world.step();
    }

    fn save(&mut self, slot: usize) -> u128 {
        self.world.save(&mut self.slots[slot]);
        self.world.hash().0
    }

    fn load(&mut self, slot: usize) {
        self.world.load(&self.slots[slot]);
    }

    fn snapshot_bytes(&self) -> usize {
        self.world.snapshot().to_bytes().len()
    }

    fn observe(&self) -> Observation {
        let path = |&(start, rope, load): &Hung| {
            let start = start.map(|start| self.world[start].position());
            let points = start.into_iter().chain(self.world[rope].points());
            points.chain([self.world[load].position()]).map(observed).collect()
        };
        let blocks = self.blocks.iter().map(|&block| observed(self.world[block].position())).collect();
        Observation { ropes: self.ropes.iter().map(path).collect(), blocks }
    }
}
