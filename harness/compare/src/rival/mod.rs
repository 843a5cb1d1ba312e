//! A scene in Rapier.

mod pulley;
mod ropes;
mod setup;

use std::mem::swap;

use bincode::config::{Config, legacy, standard};
use rapier3d::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::engine::{Engine, SLOTS};
use crate::scene::{Block, Observation, Scene};
use ropes::Hung;
pub use setup::{Braces, RopeModel, Setup, SoftRope};

pub struct Rapier {
    world: PhysicsWorld,
    ropes: Vec<Hung>,
    blocks: Vec<RigidBodyHandle>,
    steps: u32,
    varint: bool,
    slots: [Vec<u8>; SLOTS],
}

impl Rapier {
    pub fn new(scene: &Scene, setup: Setup) -> Self {
        let mut world = PhysicsWorld::new();
        let parameters = &mut world.integration_parameters;
        parameters.dt /= setup.steps as Real;
        parameters.num_solver_iterations = setup.substeps;
        parameters.num_internal_pgs_iterations = setup.sweeps;
        parameters.num_internal_stabilization_iterations = setup.relaxations;
        parameters.warmstart_joints = setup.warm_joints;
        parameters.contact_softness.natural_frequency *= setup.contact_stiffening;
        parameters.static_contact_softness.natural_frequency *= setup.contact_stiffening;
        // No scene needs these safeguards, so Rapier does not pay for them.
        parameters.max_ccd_substeps = 0;
        parameters.soft_bodies.max_extra_substeps = 0;
        parameters.soft_bodies.resweep_strain = Real::MAX;
        let mut ropes = ropes::hang(&mut world, &scene.swings, setup);
        ropes.extend(scene.pulley.map(|pulley| pulley::drape(&mut world, &pulley, setup)));
        let blocks = scene.blocks.iter().map(|block| add_block(&mut world, block)).collect();
        Self { world, ropes, blocks, steps: setup.steps, varint: setup.varint, slots: Default::default() }
    }
}

fn add_block(world: &mut PhysicsWorld, block: &Block) -> RigidBodyHandle {
    let body = if block.fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
    let half = block.half_extents.as_vec3();
    let collider = ColliderBuilder::cuboid(half.x, half.y, half.z).mass(1.0);
    world.insert(body.translation(block.centre.as_vec3()).can_sleep(false), collider).0
}

fn encode(world: &PhysicsWorld, bytes: &mut Vec<u8>, config: impl Config) {
    bytes.clear();
    bincode::serde::encode_into_std_write(world, bytes, config).expect("Rapier's state serialises");
}

fn decode(bytes: &[u8], config: impl Config) -> PhysicsWorld {
    bincode::serde::decode_from_slice(bytes, config).expect("Rapier reads what it wrote").0
}

impl Engine for Rapier {
    fn step(&mut self) {
        (0..self.steps).for_each(|_| self.world.step());
    }

    fn save(&mut self, slot: usize) -> u128 {
        let bytes = &mut self.slots[slot];
        if self.varint {
            encode(&self.world, bytes, standard());
        } else {
            encode(&self.world, bytes, legacy());
        }
        xxh3_128(bytes)
    }

    fn load(&mut self, slot: usize) {
        let bytes = &self.slots[slot];
        let mut loaded = if self.varint { decode(bytes, standard()) } else { decode(bytes, legacy()) };
        // The pipeline is scratch, and keeping it keeps its buffers.
        swap(&mut loaded.physics_pipeline, &mut self.world.physics_pipeline);
        self.world = loaded;
    }

    /// In the smaller of the two encodings, whichever one saving uses.
    fn snapshot_bytes(&self) -> usize {
        let (mut fixed, mut varint) = (Vec::new(), Vec::new());
        encode(&self.world, &mut fixed, legacy());
        encode(&self.world, &mut varint, standard());
        fixed.len().min(varint.len())
    }

    fn observe(&self) -> Observation {
        let blocks =
            self.blocks.iter().map(|&block| self.world.bodies[block].translation().as_dvec3()).collect();
        Observation { ropes: self.ropes.iter().map(|rope| rope.path(&self.world)).collect(), blocks }
    }
}
