//! A scene in tautline, at its default settings with sleep off.

use rapier3d::glamx::DVec3;
use tautline::{
    AttachmentDef, BodyDef, BodyId, Error, Fx, Place, RopeDef, RopeId, Settings, Shape, Snapshot, Vec3, World,
};

use crate::engine::{Engine, SLOTS};
use crate::scene::{Block, Observation, Scene, Swing};

pub struct Tautline {
    world: World,
    swings: Vec<(RopeId, BodyId)>,
    blocks: Vec<BodyId>,
    slots: [Snapshot; SLOTS],
}

impl Tautline {
    pub fn new(scene: &Scene) -> Self {
        Self::build(scene).expect("the scenes are within tautline's limits")
    }

    fn build(scene: &Scene) -> Result<Self, Error> {
        let mut world = World::new(Settings::default().sleep(false))?;
        let swings =
            scene.swings.iter().map(|swing| add_swing(&mut world, swing)).collect::<Result<_, _>>()?;
        let blocks =
            scene.blocks.iter().map(|block| add_block(&mut world, block)).collect::<Result<_, _>>()?;
        Ok(Self { world, swings, blocks, slots: Default::default() })
    }
}

fn add_swing(world: &mut World, swing: &Swing) -> Result<(RopeId, BodyId), Error> {
    let ball = Shape::Sphere { radius: scalar(swing.load_radius) };
    let load = BodyDef::dynamic().position(vector(swing.load)).mass(scalar(swing.load_mass)).shape(ball);
    let load = world.create_body(load)?;
    let rope = RopeDef::through([swing.anchor, swing.load].map(vector))
        .segments(swing.segments)
        .mass(scalar(swing.rope_mass))
        .radius(scalar(swing.rope_radius));
    let rope = world.create_rope(rope)?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    Ok((rope, load))
}

fn add_block(world: &mut World, block: &Block) -> Result<BodyId, Error> {
    let body = if block.fixed { BodyDef::fixed() } else { BodyDef::dynamic() };
    let shape = Shape::Box { half_extents: vector(block.half_extents) };
    world.create_body(body.position(vector(block.centre)).shape(shape))
}

fn scalar(value: f64) -> Fx {
    Fx::try_from(value).expect("the scenes' numbers are small and finite")
}

fn vector(value: DVec3) -> Vec3 {
    Vec3::from(value.to_array().map(scalar))
}

fn observed(point: Vec3) -> DVec3 {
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
        let path = |&(rope, load): &(RopeId, BodyId)| {
            let points = self.world[rope].points();
            points.chain([self.world[load].position()]).map(observed).collect()
        };
        let blocks = self.blocks.iter().map(|&block| observed(self.world[block].position())).collect();
        Observation { ropes: self.swings.iter().map(path).collect(), blocks }
    }
}
