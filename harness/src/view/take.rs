//! Steps a scene, and can record it, so that it is compared as a replay is.

use std::io::Cursor;
use std::path::Path;

use tautline::World;
use tautline::replay::{Buffer, Error, Options, Recorder, Replay};
use tautline::scene::Scene;

use crate::failure::Failure;
use crate::replays;
use crate::source::Recording;

pub struct Take {
    pub scene: Scene,
    pub world: World,
    recorder: Option<Recorder<Buffer>>,
}

impl Take {
    pub fn open(path: &Path, is_recorded: bool) -> Result<Self, Failure> {
        let scene = Scene::from_file(path)?;
        let mut world = scene.world();
        let recorder = is_recorded.then(|| Recorder::new(Buffer::default(), &mut world, Options::default()));
        let recorder = recorder.transpose().map_err(|error| replays::failure(path, &error))?;
        Ok(Self { scene, world, recorder })
    }

    /// Call it after the scene's commands for the tick.
    pub fn step(&mut self) -> Result<(), Error> {
        match &mut self.recorder {
            Some(recorder) => recorder.step(&mut self.world)?,
            None => self.world.step(),
        }
        Ok(())
    }

    /// The ticks played so far.
    pub fn into_recording(self) -> Result<Recording, Error> {
        let buffer = self.recorder.expect("a scene that is compared is recorded").finish(&self.world)?;
        Replay::open(Box::new(Cursor::new(buffer.take())))
    }
}
