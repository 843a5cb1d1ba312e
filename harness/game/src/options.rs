//! The command line.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use dockside::rules::Side;

/// Two cranes race to load barges, on one keyboard or over UDP
#[derive(clap::Parser)]
#[command(name = "dockside", version)]
pub struct Options {
    /// Play this crane, red or blue, against another process [default: both, on one keyboard]
    #[arg(long, value_name = "CRANE", value_parser = side)]
    pub online: Option<Side>,
    /// Red's address and blue's, the same on both peers: IP:PORT, or a PORT on loopback
    #[arg(long, value_name = "RED,BLUE", default_value = "7401,7402", value_parser = addresses, requires = "online")]
    pub players: [SocketAddr; 2],
    /// Delay each packet that comes in
    #[arg(long, value_name = "MS", value_parser = clap::value_parser!(u16).range(..=1_000), requires = "online")]
    pub latency_ms: Option<u16>,
    /// Lose this share of the packets that come in
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=90), requires = "online")]
    pub loss: Option<u8>,
    /// Let the computer work these cranes
    #[arg(long, value_name = "CRANE,...", value_delimiter = ',', value_parser = side)]
    pub bot: Vec<Side>,
    /// The length of the match, the same on both peers
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..=3_600))]
    pub seconds: u32,
    /// Record the match to this file, which must be new
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// The window's size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    pub size: [u16; 2],
    /// Close the window when the match ends
    #[arg(long)]
    pub exit: bool,
}

impl Options {
    /// Whether a person at this keyboard works that crane.
    pub fn has_keys(&self, side: Side) -> bool {
        self.online.is_none_or(|own| own == side) && !self.bot.contains(&side)
    }

    /// A recording holds one match, and a peer would have to agree to another.
    pub fn allows_rematch(&self) -> bool {
        self.online.is_none() && self.record.is_none()
    }
}

fn side(text: &str) -> Result<Side, &'static str> {
    Side::BOTH.into_iter().find(|side| side.name() == text).ok_or("it must be red or blue")
}

fn addresses(text: &str) -> Result<[SocketAddr; 2], &'static str> {
    let address = |text: &str| {
        let on_loopback = text.parse().map(|port: u16| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let address = on_loopback.or_else(|_| text.parse()).ok();
        let address = address.filter(|address| address.port() != 0 && !address.ip().is_unspecified());
        address.ok_or("each address must be a PORT from 1 to 65535, or IP:PORT with one machine's IP")
    };
    let (red, blue) = text.split_once(',').ok_or("it must be two addresses, with a comma between them")?;
    let (red, blue) = (address(red)?, address(blue)?);
    let can_meet = red.is_ipv4() == blue.is_ipv4() && red.ip().is_loopback() == blue.ip().is_loopback();
    can_meet.then_some([red, blue]).ok_or("both must be IPv4 or both IPv6, and both on loopback or neither")
}

fn size(text: &str) -> Result<[u16; 2], &'static str> {
    let length = |text: &str| text.parse().ok().filter(|length| (120..=8_192).contains(length));
    let both = text.split_once('x').and_then(|(width, height)| Some([length(width)?, length(height)?]));
    both.ok_or("it must be WIDTHxHEIGHT, each from 120 to 8192")
}
