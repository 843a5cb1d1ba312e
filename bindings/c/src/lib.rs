//! The C interface. `include/tautline.h` and the C# declarations are generated from it, and the npm
//! package calls it as WebAssembly. docs/c.md is the guide.
//!
//! # Safety
//! Every function has the same contract. A pointer is null, or valid for what its type and the count
//! beside it say. A text ends with a zero byte. A world is one that has not been destroyed, and one
//! thread at a time uses it.

#![expect(clippy::missing_safety_doc, reason = "the contract is stated once, above")]

mod commands;
mod events;
mod ids;
mod maths;
mod meshes;
mod pointers;
mod queries;
mod readers;
mod recording;
mod replays;
mod snapshots;
mod status;
mod values;
#[cfg(target_arch = "wasm32")]
mod wasm;
mod world;

pub use commands::*;
pub use events::*;
pub use ids::*;
pub use maths::*;
pub use meshes::*;
pub use queries::*;
pub use readers::*;
pub use replays::*;
pub use snapshots::*;
pub use status::*;
pub use values::*;
pub use world::*;
