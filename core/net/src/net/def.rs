//! How a peer takes part in a match.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::Debug;
use core::net::SocketAddr;
use core::time::Duration;

use tautline_base::limits::{MAX_INPUT_DELAY, MAX_PLAYERS, MAX_PREDICTION, MAX_SPECTATORS};
use tautline_base::{codec, setters};
use tautline_engine::{Fx, fx};

use super::Key;
use crate::rollback::{Error, within};

/// A peer's place in a match, and its settings. Peers must agree on the seats and on `content`, and
/// their keys must be of one match. They may differ in the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchDef<A = SocketAddr> {
    /// The address of each seat, as this peer reaches it: from 2 to [`MAX_PLAYERS`] of them. With a
    /// [`key`](#structfield.key), it is only where the search for that seat's player starts.
    pub players: Vec<A>,
    /// How many seats follow those of `players`, whose addresses are not known. They need a key.
    pub unlisted: usize,
    /// With a key, a seat belongs to whoever has its key, and spectators need one too. Without, which
    /// is the default, a seat belongs to whoever receives at its address.
    pub key: Option<Key>,
    /// This peer's seat, or `None` for a spectator.
    pub seat: Option<usize>,
    /// How many ticks to run ahead of the others' inputs, up to [`MAX_PREDICTION`]. With 0 the
    /// match is in lockstep, and never rolls back. The default is 12.
    pub prediction: u32,
    /// How many ticks pass before an input acts, up to [`MAX_INPUT_DELAY`]. The default is 2.
    pub input_delay: u32,
    /// How long a peer may be silent before the match goes on without it. The default is 3 s.
    pub timeout: Duration,
    /// With how few players to start, once `timeout` has passed. By default it waits for all.
    pub quorum: usize,
    /// How many spectators this player serves, up to [`MAX_SPECTATORS`]. The
    /// default is none.
    pub spectators: usize,
    /// A hash of what the start's state leaves out, such as the game's version and its level. The
    /// default is 0.
    pub content: u128,
    /// The time in which half of a correction fades from the eased poses. The default is 60 ms.
    pub ease_half_life: Duration,
    /// The greatest correction that is eased, in metres. A greater one is a jump. The default is 2.
    pub ease_limit: Fx,
}

impl<A> MatchDef<A> {
    /// The player in one of these seats.
    pub fn player(players: impl IntoIterator<Item = A>, seat: usize) -> Self {
        Self { seat: Some(seat), ..Self::spectator(players) }
    }

    /// A spectator, who follows any of these players.
    pub fn spectator(players: impl IntoIterator<Item = A>) -> Self {
        let players: Vec<A> = players.into_iter().collect();
        Self {
            quorum: players.len(),
            players,
            unlisted: 0,
            key: None,
            seat: None,
            prediction: 12,
            input_delay: 2,
            timeout: Duration::from_secs(3),
            spectators: 0,
            content: 0,
            ease_half_life: Duration::from_millis(60),
            ease_limit: fx!(2),
        }
    }

    /// A player, or with no seat a spectator, who knows no addresses yet, as on matchbox. Give those to
    /// [`Match::introduce`](super::Match::introduce) as they become known.
    pub fn keyed(seats: usize, seat: Option<usize>, key: Key) -> Self {
        Self { unlisted: seats, quorum: seats, seat, key: Some(key), ..Self::spectator([]) }
    }

    /// Sets [`key`](#structfield.key).
    #[must_use]
    pub fn key(self, key: Key) -> Self {
        Self { key: Some(key), ..self }
    }

    pub(super) fn seats(&self) -> usize {
        self.players.len().saturating_add(self.unlisted)
    }

    setters! {
        /// Sets [`prediction`](#structfield.prediction).
        prediction(u32) => prediction;
        /// Sets [`input_delay`](#structfield.input_delay).
        input_delay(u32) => input_delay;
        /// Sets [`timeout`](#structfield.timeout).
        timeout(Duration) => timeout;
        /// Sets [`quorum`](#structfield.quorum).
        quorum(usize) => quorum;
        /// Sets [`spectators`](#structfield.spectators).
        spectators(usize) => spectators;
        /// Sets [`ease_half_life`](#structfield.ease_half_life).
        ease_half_life(Duration) => ease_half_life;
        /// Sets [`ease_limit`](#structfield.ease_limit).
        ease_limit(Fx) => ease_limit;
    }

    /// Adds some bytes to [`content`](#structfield.content).
    #[must_use]
    pub fn content(mut self, bytes: impl AsRef<[u8]>) -> Self {
        let both = [self.content, codec::checksum(bytes.as_ref())].map(u128::to_le_bytes);
        self.content = codec::checksum(both.as_flattened());
        self
    }
}

impl<A: PartialEq + Debug> MatchDef<A> {
    pub(super) fn check(&self) -> Result<(), Error> {
        let seats = self.seats();
        within("the number of players", seats, 2, MAX_PLAYERS)?;
        within("the seat", self.seat.unwrap_or(0), 0, seats - 1)?;
        within("the prediction", self.prediction, 0, MAX_PREDICTION)?;
        within("the input delay", self.input_delay, 0, MAX_INPUT_DELAY)?;
        within("the timeout in milliseconds", self.timeout.as_millis(), 100, 86_400_000)?;
        within("the quorum", self.quorum, 1, seats)?;
        within("the number of spectators", self.spectators, 0, MAX_SPECTATORS)?;
        within("the ease limit", self.ease_limit, Fx::ZERO, Fx::MAX)?;
        if self.seat.is_none() && self.spectators > 0 {
            return Err(Error::invalid("only a player can serve spectators"));
        }
        if self.key.is_none() && self.unlisted > 0 {
            return Err(Error::invalid("a seat with no address needs a key"));
        }
        match (1..self.players.len()).find(|&seat| self.players[..seat].contains(&self.players[seat])) {
            Some(seat) => Err(Error::invalid(format!("two seats have the address {:?}", self.players[seat]))),
            None => Ok(()),
        }
    }
}
