//! Recording a world as it runs, and verifying, playing and seeking the recording.
//!
//! ```
//! use std::io::Cursor;
//! use tautline::replay::{Options, Recorder, Replay};
//! use tautline::{BodyDef, World, vec3};
//!
//! let mut world = World::default();
//! let mut recorder = Recorder::new(Vec::new(), &mut world, Options::default())?;
//! let ball = world.create_body(BodyDef::dynamic())?;
//! for _ in 0..100 {
//!     world.apply_force(ball, vec3!(1, 0, 0))?;
//!     recorder.step(&mut world)?;
//! }
//! let file = recorder.finish(&world)?;
//!
//! let mut replay = Replay::open(Cursor::new(file))?;
//! assert_eq!(replay.verify(|_| {})?, world.hash());
//! replay.seek(40)?;
//! assert_eq!(replay.world().tick(), 40);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! docs/formats.md gives the layout of the file.

pub use tautline_replay::{Buffer, Error, Info, Options, Part, Recorder, Replay};
