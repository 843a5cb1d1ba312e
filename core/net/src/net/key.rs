//! Who may take which place in a match.
//!
//! Each pair of places has a key of its own, derived from the match's. A seat's key is the row of
//! those that the seat is in, so its holder can speak for no other seat.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;
use core::{array, fmt};

use serde::{Deserialize, Serialize};
use tautline_base::codec;
use tautline_base::limits::MAX_PLAYERS;

use crate::rollback::{Error, within};

/// The place that all spectators share. A player's place is its seat.
pub(super) const GALLERY: usize = MAX_PLAYERS;

/// The key that one place has in common with each of the others.
pub(super) type Ring = [[u8; 32]; GALLERY + 1];

/// The right to a place in a [`Match`](super::Match). Keep it secret.
///
/// A match's key opens every place, which suits friends who share it. A lobby keeps that key to
/// itself, and hands out one [for each seat](Self::for_seat) and one [for spectators](Self::for_spectators).
///
/// ```
/// # use tautline_net::net::Key;
/// let of_match = Key::random()?;
/// let sent_to_a_player = of_match.for_seat(1)?.to_bytes();
/// let of_seat = Key::from_bytes(&sent_to_a_player)?;
/// assert!(of_seat.for_seat(0).is_err());
/// # Ok::<(), tautline_net::rollback::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Key(Scope);

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Scope {
    Match([u8; 32]),
    Place(u8, Box<Ring>),
}

impl Key {
    /// What a match without a key seals its packets with. It only finds damage.
    pub(super) const PUBLIC: Self = Self(Scope::Match([0; 32]));

    /// A new match's key, from the system's random numbers.
    ///
    /// # Errors
    /// The system has none to give.
    pub fn random() -> Result<Self, Error> {
        random().map(Scope::Match).map(Self)
    }

    /// The match's key that a shared secret stands for. Whoever sees one packet can try guesses at
    /// the secret, so it must be as hard to guess as a good password.
    ///
    /// # Errors
    /// The secret is empty.
    pub fn from_secret(secret: impl AsRef<[u8]>) -> Result<Self, Error> {
        match secret.as_ref() {
            [] => Err(Error::invalid("a key's secret is empty")),
            secret => Ok(Self(Scope::Match(blake3::derive_key("tautline match key", secret)))),
        }
    }

    /// A key that opens this seat and nothing else.
    ///
    /// # Errors
    /// No match has that seat, or this key does not open it.
    pub fn for_seat(&self, seat: usize) -> Result<Self, Error> {
        within("the seat", seat, 0, MAX_PLAYERS - 1)?;
        self.narrowed(seat)
    }

    /// A key that lets its holders watch, and opens no seat.
    ///
    /// # Errors
    /// This key is a seat's.
    pub fn for_spectators(&self) -> Result<Self, Error> {
        self.narrowed(GALLERY)
    }

    /// The bytes to send to its holder, over a channel that others cannot read.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        codec::encode(&self.0, &mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// The bytes are not those of a key.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let unreadable = |cause| Error::invalid(format!("the key cannot be read: {cause}"));
        match codec::decode(bytes).map_err(unreadable)? {
            Scope::Place(place, _) if usize::from(place) > GALLERY => {
                Err(unreadable(format!("no match has seat {place}")))
            }
            scope => Ok(Self(scope)),
        }
    }

    fn narrowed(&self, place: usize) -> Result<Self, Error> {
        Ok(Self(Scope::Place(place as u8, Box::new(self.ring(place)?))))
    }

    pub(super) fn ring(&self, place: usize) -> Result<Ring, Error> {
        match &self.0 {
            Scope::Match(key) => Ok(array::from_fn(|other| {
                blake3::keyed_hash(key, &[place.min(other) as u8, place.max(other) as u8]).into()
            })),
            Scope::Place(own, ring) if usize::from(*own) == place => Ok(**ring),
            Scope::Place(own, _) => {
                let (own, wanted) = (Place((*own).into()), Place(place));
                Err(Error::invalid(format!("the key is for {own}, and not for {wanted}")))
            }
        }
    }
}

impl fmt::Debug for Key {
    /// Leaves the secret out, so that no log holds it.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Scope::Match(_) => formatter.write_str("Key(for the match)"),
            Scope::Place(place, _) => write!(formatter, "Key(for {})", Place(place.into())),
        }
    }
}

struct Place(usize);

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            GALLERY => formatter.write_str("spectators"),
            seat => write!(formatter, "seat {seat}"),
        }
    }
}

/// Bytes that nobody can guess. In a browser they come from `crypto.getRandomValues`.
pub(super) fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::getrandom(&mut bytes)
        .map_err(|cause| Error::invalid(format!("the system gives no random numbers: {cause}")))?;
    Ok(bytes)
}
