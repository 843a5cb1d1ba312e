//! Reads TOML scenes and the model files that they name. `tautline::scene` has the guide.

#![no_std]

extern crate alloc;
extern crate std;

// `objects` and `commands` turn each table into an action, through `table` and `value`. `load`
// puts the actions in order, and `stage` runs them on a world.
mod actors;
mod anchors;
mod areas;
mod attachments;
mod calls;
mod commands;
mod error;
mod hooks;
mod joints;
mod kind;
mod lasting;
mod live;
mod load;
mod models;
mod names;
mod objects;
mod properties;
mod rope_tools;
mod shapes;
mod source;
mod stage;
mod table;
mod ties;
mod value;
mod winches;

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::str::FromStr;
use std::path::{Path, PathBuf};

pub use calls::write_call;
pub use error::SceneError;
use lasting::Lasting;
pub use live::apply;
use load::Entry;
pub use models::Files;
use models::Models;
use names::Names;
use source::Source;
use stage::Stage;
use tautline_engine::World;

/// A starting world, and the spawns and commands that follow it.
///
/// Loading tries out the whole schedule, so a bad value or a name that is used before its spawn
/// or after its removal is an error at once, whatever its tick.
pub struct Scene {
    source: Source,
    models: Vec<PathBuf>,
    names: Names,
    start: World,
    /// What made `start`.
    making: Vec<Entry>,
    /// By tick, and within a tick in the order in which they apply.
    schedule: Vec<Entry>,
    /// The commands that last longer than a tick.
    lasting: Lasting,
}

impl Scene {
    /// Reads a file of UTF-8, or of UTF-16 with a byte order mark.
    ///
    /// # Errors
    /// The file cannot be read, is larger than [`MAX_SCENE_BYTES`](tautline_base::limits::MAX_SCENE_BYTES),
    /// or is not a valid scene, or the same goes for a model that it names.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        load::scene(Source::read(path.as_ref())?, Models::beside(Some(path.as_ref())))
    }

    /// Reads a scene's text. This opens no file, so the scene cannot name one.
    ///
    /// # Errors
    /// The text is too long, or is not a valid scene.
    ///
    /// ```
    /// # use tautline_scene::Scene;
    /// let error = Scene::parse("[[body]]\nmas = 3").unwrap_err();
    /// assert_eq!((error.line, error.suggestion.as_deref()), (Some(2), Some("mass")));
    /// ```
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        load::scene(Source::new(None, String::from(text))?, Models::beside(None))
    }

    /// The same for a scene whose models are among some files in memory.
    ///
    /// # Errors
    /// As for [`from_file`](Self::from_file).
    pub fn parse_with(text: &str, files: &Files) -> Result<Self, SceneError> {
        load::scene(Source::new(None, String::from(text))?, Models::among(files))
    }

    /// The files that its shapes were read from: each model once, and then its buffers.
    pub fn model_files(&self) -> &[PathBuf] {
        &self.models
    }

    /// A new world at tick 0, with every object that has no `spawn_tick`.
    pub fn world(&self) -> World {
        self.start.clone()
    }

    /// Makes an empty world the same by commands, so that they can be recorded.
    #[doc(hidden)]
    pub fn furnish(&self, world: &mut World) {
        let mut stage = Stage::new(world);
        for entry in &self.making {
            entry.run(&mut stage, &self.source, &self.names).expect("loading has done the same");
        }
    }

    /// Applies the spawns and then the commands of the world's tick. Call it once before each step.
    ///
    /// It goes only by the world's tick and its objects' names, so it stays right under rollback.
    ///
    /// # Errors
    /// Something that loading could not foresee: the caller has removed an object that the scene
    /// names, or a body has moved out of a command's reach. That command has changed nothing, and
    /// the tick's later ones are not applied.
    pub fn apply_due(&self, world: &mut World) -> Result<(), SceneError> {
        let tick = world.tick();
        let first = self.schedule.partition_point(|entry| entry.tick < Some(tick));
        let mut starting = self.schedule[first..].iter().take_while(|entry| entry.tick == Some(tick));
        let mut stage = Stage::new(world);
        let mut run = |entry: &Entry| entry.run(&mut stage, &self.source, &self.names);
        self.lasting.continuing(tick, |index| run(&self.schedule[index]))?;
        starting.try_for_each(run)
    }
}

impl FromStr for Scene {
    type Err = SceneError;

    fn from_str(text: &str) -> Result<Self, SceneError> {
        Self::parse(text)
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Scene")
            .field("file", &self.source.file)
            .field("start", &self.start)
            .field("scheduled", &self.schedule.len())
            .finish()
    }
}
