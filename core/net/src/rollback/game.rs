//! What a game supplies.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tautline_base::codec;
use tautline_engine::{StateHash, World};

use super::Error;

/// A game's own state, and the rules by which inputs change it and the world.
///
/// The state rolls back through [`Clone::clone_from`], and is hashed and recorded through
/// [`Serialize`]. Keep what never changes, such as a scene, in an `Arc` marked `#[serde(skip)]`.
/// Its methods run again after a rollback, so they must depend on nothing but `self` and their
/// arguments.
///
/// If the state holds a `Vec`, write `clone_from` by hand, because the derived one allocates.
pub trait Game: Clone + Serialize {
    /// What one player does in one tick. Every value must serialise to the same size, so it can
    /// hold no `Option`, `Vec` or `String`.
    type Input: Copy + PartialEq + Default + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Turns this tick's inputs, in the order of the players' handles, into commands. The driver
    /// then steps the world.
    ///
    /// A refused command is refused alike on every peer, so it is safe to ignore.
    fn before_step(&mut self, world: &mut World, players: &[Player<Self::Input>]);

    /// Reads what the step led to, such as [`World::events`].
    fn after_step(&mut self, _world: &World) {}

    /// Whether a [`Match`](crate::net::Match) ends at this tick. By default it never does.
    fn is_over(&self, _world: &World) -> bool {
        false
    }

    /// Called on a state that has come from another peer, when this one joins a running
    /// [`Match`](crate::net::Match). Copy every `#[serde(skip)]` field from `local`.
    fn relink(&mut self, _local: &Self) {}
}

/// One player's input for one tick, and its status.
///
/// It does not tell whether the input is a prediction. ggrs does not run a tick again when it has
/// guessed right, so a game that acted on that would desync.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Player<I> {
    /// What the player does. It is the default for one who has left.
    pub input: I,
    /// False once the player has left the match.
    pub connected: bool,
}

impl<I> Player<I> {
    /// A connected player, for running a [`Game`] without a session.
    pub fn new(input: I) -> Self {
        Self { input, connected: true }
    }
}

/// The hashes of the world and of the game at one tick.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Hashes {
    pub world: StateHash,
    pub game: StateHash,
}

impl Hashes {
    /// Hashes both, and leaves the game's bytes in `bytes`.
    pub fn of(world: &World, game: &impl Game, bytes: &mut Vec<u8>) -> Result<Self, String> {
        bytes.clear();
        codec::try_encode(game, bytes)
            .map_err(|cause| format!("the game's state does not serialise: {cause}"))?;
        Ok(Self { world: world.hash(), game: StateHash(codec::checksum(bytes)) })
    }

    /// What peers compare.
    pub fn checksum(self) -> u128 {
        codec::checksum([self.world.0.to_le_bytes(), self.game.0.to_le_bytes()].as_flattened())
    }
}

/// Gives an input's size, unless it is not the default's. ggrs cuts a packet into equal parts, one
/// for each player, and misreads any other.
pub(crate) fn check_input<I: Serialize + Default>(input: &I, bytes: &mut Vec<u8>) -> Result<usize, Error> {
    let mut size_of = |input: &I| {
        bytes.clear();
        let encoded = codec::try_encode(input, bytes).map(|()| bytes.len());
        encoded.map_err(|cause| Error::invalid(format!("an input does not serialise: {cause}")))
    };
    let (size, usual) = (size_of(input)?, size_of(&I::default())?);
    if size == usual {
        return Ok(size);
    }
    Err(Error::invalid(format!(
        "an input takes {size} bytes and the default takes {usual}, but ggrs needs one size"
    )))
}
