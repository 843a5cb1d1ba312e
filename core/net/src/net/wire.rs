//! What peers tell each other. docs/formats.md gives the layout.

use alloc::vec::Vec;

use ggrs::Frame;
use serde::{Deserialize, Serialize};
use tautline_base::codec;
use tautline_engine::{FORMAT_VERSION, SIMULATION_REVISION};

use super::seats::{Lineup, Seats};
use crate::rollback::Hashes;

/// Raised with any change to this file's types, other than to `Terms` and `Packet::Hello`, which
/// must stay readable.
const PROTOCOL_VERSION: u32 = 2;

/// How much of a snapshot, of a run of ticks or of a player's inputs one packet carries. With all that
/// stands around it, that is within `MAX_PACKET_BYTES`.
pub(super) const PAYLOAD_BYTES: usize = 992;
/// The most pieces of a snapshot that a follower asks for at once.
pub(super) const MOST_PIECES_ASKED: usize = 16;

/// What peers must have in common.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Terms([u128; 8]);

impl Terms {
    const NAMES: [&'static str; 8] = [
        "protocol version",
        "format version",
        "simulation revision",
        "number of players",
        "size of input",
        "scene: its world starts differently",
        "scene or other content",
        "game state at the start",
    ];

    pub fn new(seats: usize, input_size: usize, content: u128, start: Hashes) -> Self {
        Self([
            PROTOCOL_VERSION.into(),
            FORMAT_VERSION.into(),
            SIMULATION_REVISION.into(),
            seats as u128,
            input_size as u128,
            start.world.0,
            content,
            start.game.0,
        ])
    }

    /// Names the first term that differs.
    pub fn difference(&self, other: &Self) -> Option<&'static str> {
        self.0.iter().zip(other.0).position(|(ours, theirs)| *ours != theirs).map(|index| Self::NAMES[index])
    }

    pub fn digest(&self) -> u64 {
        codec::checksum(self.0.map(u128::to_le_bytes).as_flattened()) as u64
    }
}

/// A tick that a peer has run on true inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub tick: u64,
    /// A hash of every input and state up to it, so that one claim vouches for all before.
    pub chain: u64,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Phase {
    /// It has not found the match yet.
    Waiting,
    Following(Request),
    Regrouping(Lineup),
    Playing {
        lineup: Lineup,
        start: u64,
    },
    Gone,
}

impl Phase {
    pub fn lineup(&self) -> Option<Lineup> {
        match *self {
            Self::Regrouping(lineup) | Self::Playing { lineup, .. } => Some(lineup),
            _ => None,
        }
    }
}

/// What a follower wants: the ticks after its claim, or else a snapshot.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Request {
    /// The player who is to answer.
    pub host: Seats,
    /// The pieces that it lacks, if a snapshot is on its way.
    pub pieces: Vec<u32>,
    /// Whether it has caught up, and wants its seat.
    pub ready: bool,
}

/// All that a peer has to say, said again at every frame, so that no packet needs to arrive.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Status {
    pub phase: Phase,
    pub claim: Claim,
    pub hears: Seats,
    /// Whether it needs nothing more: it has the match's end, or has found a desync.
    pub done: bool,
}

/// What one ggrs session has to tell another.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Traffic {
    /// The last frame for which it has the receiver's input.
    pub ack: Frame,
    pub inputs: Option<Inputs>,
    /// Its frame advantage, and the time by its clock.
    pub ping: Option<(i16, u128)>,
    pub pong: Option<u128>,
}

/// The inputs that are not acknowledged, or as many of them as one packet holds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Inputs {
    /// The first frame that is not acknowledged.
    pub start: Frame,
    /// How many inputs from there are in other packets.
    pub skipped: u8,
    /// As ggrs packs them.
    pub bytes: Vec<u8>,
}

/// The step to a confirmed tick.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Step {
    /// Every seat's `Player`.
    pub inputs: Vec<u8>,
    pub chain: u64,
}

/// Confirmed steps for a follower.
#[derive(Serialize, Deserialize)]
pub(super) struct Steps {
    /// The tick that the first step starts from.
    pub from: u64,
    pub steps: Vec<Step>,
    /// The last tick that the sender could give.
    pub newest: u64,
}

/// Part of a snapshot for a follower.
#[derive(Serialize, Deserialize)]
pub(super) struct Piece {
    /// The chain that the follower claimed.
    pub answers: u64,
    /// The chain at the snapshot's tick.
    pub chain: u64,
    pub index: u32,
    pub count: u32,
    pub bytes: Vec<u8>,
}

/// Which of an exchange of greetings one is.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Turn {
    Ask,
    Answer,
    /// Tells the one who answered that its terms differ.
    Refuse,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Packet {
    Hello {
        terms: Terms,
        turn: Turn,
    },
    /// Nothing but its envelope, for a peer whose echo was of no use. No packet is smaller.
    Cookie,
    Status(Status, Option<Traffic>),
    Steps(Steps),
    Piece(Piece),
}

impl Packet {
    /// Whether it is within what a peer could send.
    pub fn is_sound(&self, seats: usize) -> bool {
        let countable = |count: u64| count <= u64::MAX / 2;
        match self {
            Self::Hello { .. } | Self::Cookie => true,
            Self::Status(Status { phase: Phase::Following(request), .. }, _) => {
                request.pieces.len() <= MOST_PIECES_ASKED
            }
            Self::Status(status, _) => status.phase.lineup().is_none_or(|lineup| {
                Seats::from_iter(0..seats).covers(lineup.members())
                    && lineup.stay & lineup.join == Seats::NONE
                    && countable(lineup.number)
            }),
            Self::Steps(steps) => countable(steps.from),
            Self::Piece(piece) => piece.index < piece.count && piece.bytes.len() <= PAYLOAD_BYTES,
        }
    }
}
