//! Matches between peers. `tautline::net` has the guide.

// `peer` holds the parts together. `group` decides who plays, `round` is one ggrs session among
// them, and `link` stands between that session and the wire. `timeline` holds the ticks that are not
// yet confirmed. `serve` passes confirmed ticks on, and `follow` takes them.
mod def;
mod easing;
mod follow;
mod group;
mod link;
mod message;
mod notice;
mod peer;
mod post;
mod report;
mod round;
mod seats;
mod serve;
mod simulated;
mod timeline;
mod udp;
mod wire;

pub use def::MatchDef;
pub use notice::Notice;
pub use peer::{Match, Stage, Statistics};
pub use post::Address;
pub use report::DesyncReport;
pub use simulated::{Conditions, SimulatedNetwork};
pub use udp::UdpSocket;
