//! `tautline synctest`.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use serde_json::json;
use tautline::World;
use tautline::limits::MAX_CHECK_DISTANCE;
use tautline::rollback::{Error, Game, Player, SyncTest};
use tautline::scene::{Scene, SceneError};

use crate::failure::{Failure, Status};
use crate::report::{Progress, Summary};
use crate::run::Simulation;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    simulation: Simulation,
    /// How many ticks each rollback undoes
    #[arg(long, value_name = "K", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_CHECK_DISTANCE)))]
    rollback: u32,
}

/// A game with no state and no input, which only follows a scene.
#[derive(Clone, serde::Serialize)]
struct Script {
    #[serde(skip)]
    scene: Arc<Scene>,
    /// The first refusal, which no rollback takes back.
    #[serde(skip)]
    refusal: Arc<OnceLock<SceneError>>,
}

impl Game for Script {
    type Input = u8;

    fn before_step(&mut self, world: &mut World, _: &[Player<u8>]) {
        if let Err(error) = self.scene.apply_due(world) {
            _ = self.refusal.set(error);
        }
    }
}

pub fn synctest(arguments: &Arguments) -> Result<Summary, Failure> {
    let Arguments { simulation: Simulation { ref scene, ticks }, rollback } = *arguments;
    let script = Script { scene: Scene::from_file(scene)?.into(), refusal: Arc::default() };
    let mut progress = Progress::new(ticks);
    let outcome = SyncTest::new(ticks).check_distance(rollback).run_while(
        script.scene.world(),
        script.clone(),
        |_, _| 0,
        |driver| {
            progress.reach(driver.world().tick());
            if script.refusal.get().is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    if let Some(refusal) = script.refusal.get() {
        return Err(refusal.clone().into());
    }
    let (world, _) = outcome.map_err(|error| match error {
        Error::Desync { tick, ref differences, .. } => {
            Failure::new(Status::Desync, &error).with("tick", tick).with("differences", json!(differences))
        }
        _ => Failure::new(Status::BadInput, error),
    })?;
    Ok(Summary::default()
        .line(format!("no desync in rollbacks of {rollback} ticks"))
        .field("rollback", rollback)
        .ending_on(world.tick(), world.hash()))
}
