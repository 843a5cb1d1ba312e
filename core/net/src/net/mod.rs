//! Matches between peers. `tautline::net` has the guide.

// `peer` holds the parts together. `group` decides who plays, `round` is one ggrs session among
// them, and `link` stands between that session and the wire. `timeline` holds the ticks that are not
// yet confirmed. `serve` passes confirmed ticks on, and `follow` takes them. `post` knows who is
// where: it checks each packet's `envelope`, and keeps a `remote` for each peer that it has reached.
mod def;
mod easing;
mod envelope;
mod follow;
mod group;
mod key;
mod ledger;
mod link;
mod message;
mod notice;
mod peer;
mod post;
mod remote;
mod report;
mod round;
mod seats;
mod serve;
mod simulated;
mod timeline;
#[cfg(not(target_family = "wasm"))]
mod udp;
mod wire;

pub use def::MatchDef;
pub use key::Key;
pub use ledger::{Ledger, Mark};
pub use notice::Notice;
pub use peer::{Match, Stage, Statistics};
pub use post::Address;
pub use report::DesyncReport;
pub use simulated::{Conditions, SimulatedNetwork};
#[cfg(not(target_family = "wasm"))]
pub use udp::UdpSocket;
