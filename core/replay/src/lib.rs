//! Records, verifies, plays and compares replays. `tautline::replay` has the guide, and docs/formats.md the layout.

#![no_std]

extern crate alloc;
extern crate std;

mod buffer;
pub mod diff;
mod error;
mod frame;
mod info;
mod play;
mod record;
mod recorder;
mod writer;

pub use buffer::Buffer;
pub use error::{Error, Part};
pub use info::Info;
use play::Recorded;
pub use play::Replay;
pub use record::GameTick;
pub use recorder::{Options, Recorder};
pub use writer::Writer;
