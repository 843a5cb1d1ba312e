//! The inside of a [`ggrs::Message`]. ggrs keeps the fields private, but its serde form is its wire
//! format, so a type of the same shape can read and make one.

use alloc::vec::Vec;

use ggrs::{Frame, Message, NULL_FRAME};
use serde::{Deserialize, Serialize};
use tautline_base::codec;

/// ggrs uses this to tell sessions apart, which lineups do here. It must not be 0.
const MAGIC: u16 = 1;
/// What [`wrap`] adds, with integers of fixed width.
pub(super) const WRAPPING_BYTES: usize = 31;

#[derive(Serialize, Deserialize)]
pub(super) enum Body {
    SyncRequest(u32),
    SyncReply(u32),
    Input { connections: Vec<(bool, Frame)>, disconnect: bool, start: Frame, ack: Frame, bytes: Vec<u8> },
    InputAck(Frame),
    QualityReport { advantage: i16, ping: u128 },
    QualityReply(u128),
    ChecksumReport(u128, Frame),
    KeepAlive,
}

impl Body {
    pub fn of(message: &Message) -> Option<Self> {
        recast(message).map(|(_, body): (u16, Self)| body)
    }

    pub fn into_message(self) -> Message {
        recast(&(MAGIC, self)).expect("a body has the shape of ggrs's")
    }

    /// Inputs from a peer who knows of no disconnection.
    pub fn input(players: usize, start: Frame, ack: Frame, bytes: Vec<u8>) -> Self {
        Self::Input {
            connections: alloc::vec![(false, NULL_FRAME); players],
            disconnect: false,
            start,
            ack,
            bytes,
        }
    }
}

/// Wraps any bytes as an input packet that ggrs itself would discard, so that any ggrs socket can
/// carry them.
pub(super) fn wrap(bytes: Vec<u8>) -> Message {
    Body::input(0, NULL_FRAME, NULL_FRAME, bytes).into_message()
}

pub(super) fn unwrap(message: &Message) -> Option<Vec<u8>> {
    match Body::of(message)? {
        Body::Input { start: NULL_FRAME, bytes, .. } => Some(bytes),
        _ => None,
    }
}

fn recast<T: serde::de::DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    let mut bytes = Vec::new();
    codec::encode(value, &mut bytes);
    codec::decode(&bytes).ok()
}

/// Undoes ggrs's run-length coding, unless it is malformed or gives more than `most` bytes. ggrs's
/// own decoder panics on the first, and allocates without limit on the second.
///
/// A run starts with a LEB128 number. If that is odd, its second bit fills `number >> 2` bytes.
/// If it is even, `number >> 1` bytes follow.
pub(super) fn expand(mut runs: &[u8], most: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !runs.is_empty() {
        let digits = runs.split_off(..=runs.iter().take(3).position(|digit| digit & 0x80 == 0)?)?;
        let number = digits.iter().rfold(0, |number, digit| number << 7 | usize::from(digit & 0x7f));
        match number & 3 {
            1 => bytes.resize(bytes.len() + (number >> 2), 0),
            3 => bytes.resize(bytes.len() + (number >> 2), 0xff),
            _ => bytes.extend(runs.split_off(..number >> 1)?),
        }
        if bytes.len() > most {
            return None;
        }
    }
    Some(bytes)
}

/// Codes bytes as one run.
pub(super) fn as_one_run(bytes: &[u8]) -> Vec<u8> {
    let (mut run, mut number) = (Vec::new(), bytes.len() << 1);
    while number >= 0x80 {
        run.push(number as u8 | 0x80);
        number >>= 7;
    }
    run.push(number as u8);
    run.extend(bytes);
    run
}
