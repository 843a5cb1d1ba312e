//! Hook groups and loop groups: slings that find a load, draw themselves in, hold it and let it go.
//!
//! A hook group keeps a pair for each of its points. A loop group keeps only which hook group has
//! taken it. `process` takes both through their states, and the solver acts on the `grips`.

pub(crate) mod def;
pub(crate) mod display;
pub(crate) mod hooks;
pub(crate) mod loops;
mod pair;
mod pairing;
pub(crate) mod point;

pub use def::{Breakage, HookGroupDef, HookGroupProps, LoopGroupDef, LoopGroupProps, Snapback};
pub use display::{Marker, MarkerState};
pub use hooks::{HookGroup, HookState};
pub use loops::LoopGroup;
pub(crate) use pair::Stage;
pub use pair::{HookPair, Partner};
pub(crate) use pairing::Matcher;
pub use point::{AnchoringPoint, Seat};
