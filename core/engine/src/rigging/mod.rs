//! Hook groups and loop groups: slings that find a load, draw themselves in, hold it and let it go.
//!
//! A hook group keeps a pair for each of its points. A loop group keeps only which hook group has
//! taken it. `process` takes both through their states, and the solver acts on the `grips`.

mod commands;
mod def;
mod display;
mod grips;
mod hooks;
mod loops;
mod pair;
mod pairing;
mod point;
mod process;

pub use def::{Breakage, HookGroupDef, HookGroupProps, LoopGroupDef, LoopGroupProps, Snapback};
pub use display::{Marker, MarkerState};
pub(crate) use grips::{Grip, PairId};
pub use hooks::{HookGroup, HookState};
pub use loops::LoopGroup;
pub use pair::{HookPair, Partner};
pub(crate) use pairing::Matcher;
pub use point::{AnchoringPoint, Seat};
pub(crate) use point::{any_may_pair, centroid};
