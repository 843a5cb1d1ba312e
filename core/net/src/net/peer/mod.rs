//! One peer of a match, as the game sees it.

mod frame;
mod talk;

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::net::SocketAddr;
use core::time::Duration;
use std::io::Write;

use ggrs::NonBlockingSocket;
use serde::de::DeserializeOwned;
use tautline_engine::{BodyId, Pose, Snapshot, World};
use tautline_replay::Options;

use super::easing::Easing;
use super::follow::Follower;
use super::group::Group;
use super::notice::Chronicle;
use super::post::{Address, Post};
use super::round::Round;
use super::seats::Lineup;
use super::serve::Server;
use super::timeline::Timeline;
use super::wire::Terms;
use super::{DesyncReport, MatchDef, Notice};
use crate::rollback::{Error, Game, check_input};

/// Where a peer stands in its match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// It waits for the other players, or has not reached any.
    Waiting,
    /// It is catching up with a running match, to take its seat.
    Joining,
    /// It follows the match as a spectator.
    Watching,
    /// It plays.
    Playing,
    /// The players are agreeing on who plays on, and from which tick.
    Regrouping,
    /// It has the match's end, or has found a desync, but the others may still need it.
    Closing,
    /// It is out of the match, and sends nothing more.
    Closed,
}

/// Counts since a match was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// How often the world was rolled back.
    pub rollbacks: u64,
    /// How many ticks those undid.
    pub undone_ticks: u64,
    /// Frames in which it had run out of prediction, and waited for another player's input.
    pub stalls: u64,
    /// Frames that it let pass on ggrs's advice, because it was ahead of another player.
    pub waits: u64,
    /// Packets that were damaged, malformed, of another match, or from a stranger.
    pub refused_packets: u64,
    /// Packets that had come before, whether the network or somebody on it repeated them.
    pub repeated_packets: u64,
}

enum Role<G: Game + 'static> {
    Waiting,
    Following(Follower<G>),
    Regrouping(Lineup),
    Playing(Box<Round<G>>),
    Gone,
}

/// One peer of a match, with the world and the game. See the `net` module for an example.
///
/// The peers' addresses are of any type `A` that ggrs takes.
///
/// A match is `Send` if the game is and ggrs's `sync-send` feature is on, which requires the same of every
/// socket.
///
/// # Starting
/// Peers compare the protocol, the format version, the simulation revision, the number of seats, the input's
/// size, the hashes of the world and the game, and `MatchDef::content`. If a latecomer differs, only the
/// latecomer gets the error. If two processes have one seat's key, the later one gets the seat.
///
/// # Catching up
/// A newcomer or a spectator follows one player's confirmed ticks, and turns to another player if that one
/// goes silent. If it is more than 300 ticks behind, it first gets a snapshot of the world and the game,
/// without the starting geometry. A player whose process only stalled catches up from the last 16,384 ticks
/// of inputs, and keeps its recording whole.
///
/// # Splits
/// When a split network heals, the side with more players keeps the match, or with equal numbers the side
/// with the lowest seat. The others are restored from it, and their recordings end. Players who stalled count
/// as a side only if they resume within 20 ticks of being dropped.
pub struct Match<G: Game + 'static, A: Address = SocketAddr> {
    def: MatchDef<A>,
    post: Post<A>,
    group: Group,
    role: Role<G>,
    timeline: Timeline<G>,
    chronicle: Chronicle,
    server: Server,
    /// The sum of the frames' times.
    now: Duration,
    /// The round that it was last in, which it must not enter again.
    last_round: Option<Lineup>,
    /// The report, and when the desync was found.
    desync: Option<(DesyncReport, Duration)>,
    statistics: Statistics,
    input_bytes: Vec<u8>,
}

impl<G: Game + DeserializeOwned, A: Address> Match<G, A> {
    /// Takes the start of a match, which must be the same on every peer, also on one that joins late.
    ///
    /// # Errors
    /// [`Error::Invalid`] names a setting that is out of range or a key for another place, or tells that the input is larger
    /// than [`MAX_INPUT_BYTES`](tautline_base::limits::MAX_INPUT_BYTES) or that the game does not serialise.
    pub fn new(
        def: MatchDef<A>,
        socket: impl NonBlockingSocket<A> + 'static,
        world: World,
        game: G,
    ) -> Result<Self, Error> {
        def.check()?;
        let timeline = Timeline::new(world, game, Easing::new(def.ease_half_life, def.ease_limit))?;
        let terms = Terms::new(def.seats(), timeline.input_size, def.content, timeline.confirmed().hashes);
        Ok(Self {
            post: Post::new(Box::new(socket), def.clone(), terms)?,
            def,
            group: Group::default(),
            role: Role::Waiting,
            server: Server::new(timeline.confirmed()),
            timeline,
            chronicle: Chronicle::default(),
            now: Duration::ZERO,
            last_round: None,
            desync: None,
            statistics: Statistics::default(),
            input_bytes: Vec::new(),
        })
    }

    /// Does one frame's work. Call it at the world's tick rate, in every stage, with the time since
    /// the last call. A player gains at most one tick. A spectator's input is not used.
    ///
    /// It never blocks, and runs no new tick while it lacks inputs. A peer that is ahead of the others skips
    /// one call in four until they have caught up.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if a peer's start or build differs, [`Error::Abandoned`] if there is
    /// nobody left to follow, and [`Error::Invalid`] if the game breaks its rules. The match is then
    /// [closed](Stage::Closed), unless only this input was of the wrong size.
    pub fn advance(&mut self, elapsed: Duration, input: G::Input) -> Result<Stage, Error> {
        self.chronicle.notices.clear();
        check_input(&input, &mut self.input_bytes)?;
        if !matches!(self.role, Role::Gone) {
            // Time in which this peer itself stood still is not the others' silence.
            self.now += elapsed.clamp(Duration::from_nanos(1), self.def.timeout / 8);
            self.run_frame(input).inspect_err(|_| self.leave())?;
        }
        self.timeline.ease(elapsed);
        Ok(self.stage())
    }
}

impl<G: Game, A: Address> Match<G, A> {
    /// Where this peer stands.
    pub fn stage(&self) -> Stage {
        match self.role {
            Role::Gone => Stage::Closed,
            Role::Waiting => Stage::Waiting,
            _ if self.is_done() => Stage::Closing,
            Role::Following(_) if self.def.seat.is_some() => Stage::Joining,
            Role::Following(_) => Stage::Watching,
            Role::Regrouping(_) => Stage::Regrouping,
            Role::Playing(_) => Stage::Playing,
        }
    }

    /// The world, which may rest on predicted inputs.
    pub fn world(&self) -> &World {
        self.timeline.world()
    }

    /// The game's state, at the same tick as the world.
    pub fn game(&self) -> &G {
        self.timeline.game()
    }

    /// The world at the last tick that every player has run on true inputs, with the same result.
    pub fn confirmed_snapshot(&self) -> &Snapshot {
        &self.timeline.confirmed().world
    }

    /// The game's state at that tick. Take scores from it.
    pub fn confirmed_game(&self) -> &G {
        &self.timeline.confirmed().game
    }

    /// The seats whose inputs led to that tick.
    pub fn players(&self) -> impl Iterator<Item = usize> + use<G, A> {
        self.chronicle.playing.iter()
    }

    /// What the last [`advance`](Self::advance) has to tell. Read it after each one.
    pub fn notices(&self) -> &[Notice] {
        &self.chronicle.notices
    }

    /// Where to draw a body, unless it is gone: its pose, and what has not yet faded of the
    /// corrections that rollbacks made to it.
    pub fn eased_pose(&self, body: BodyId) -> Option<Pose> {
        Some(self.timeline.easing.pose(body, self.world().body(body)?.pose()))
    }

    /// Makes `shown` a copy of the world in which every body and rope is eased in that way. So
    /// whatever draws a world, its ropes' tubes and its hooks' markers included, draws a match too.
    /// Its memory is reused. It is for drawing alone: no peer has that state.
    pub fn ease_into(&self, shown: &mut World) {
        shown.load(&self.timeline.present().world);
        self.timeline.easing.apply(self.world(), shown);
    }

    /// The report, once this peer has found that another differs from it. The match then closes.
    pub fn desync(&self) -> Option<&DesyncReport> {
        self.desync.as_ref().map(|(report, _)| report)
    }

    /// How the match has gone.
    pub fn statistics(&self) -> Statistics {
        let Timeline { rollbacks, undone_ticks, .. } = self.timeline;
        let (refused_packets, repeated_packets) = (self.post.refused, self.post.repeated);
        Statistics { rollbacks, undone_ticks, refused_packets, repeated_packets, ..self.statistics }
    }

    /// Tells of an address at which some player may be, such as a matchbox id that has just connected. It is
    /// greeted while any seat is empty, until it answers. The newest 72 are kept.
    ///
    /// # Errors
    /// The match has no key, so that each seat is bound to its address.
    pub fn introduce(&mut self, address: A) -> Result<(), Error> {
        if self.def.key.is_none() {
            return Err(Error::invalid("only a match with a key can find a player at a new address"));
        }
        self.post.introduce(address);
        Ok(())
    }

    /// Where another seat's player was last heard, if it ever was.
    pub fn address(&self, seat: usize) -> Option<&A> {
        self.post.address(seat)
    }

    /// Records the match from the confirmed tick on, inputs included. If this peer then joins by a
    /// snapshot, the recording starts there. A failure comes as [`Notice::RecordingStopped`].
    ///
    /// Two files that start at the same tick agree byte for byte as far as the shorter one goes, apart from
    /// its end mark, even if a peer was killed.
    ///
    /// # Errors
    /// It is being recorded already.
    pub fn record(&mut self, out: impl Write + Send + 'static, options: Options) -> Result<(), Error> {
        if self.chronicle.is_recording() {
            return Err(Error::invalid("the match is being recorded already"));
        }
        self.chronicle.record(Box::new(out), options);
        Ok(())
    }

    /// Ends the recording at the confirmed tick, with its end mark.
    ///
    /// # Errors
    /// Nothing is being recorded, or writing failed.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        if !self.chronicle.is_recording() {
            return Err(Error::invalid("the match is not being recorded"));
        }
        Ok(self.chronicle.finish(self.timeline.confirmed())?)
    }

    /// Closes the match, and tells the others, so that they need not wait for the timeout.
    pub fn leave(&mut self) {
        /// Nobody acknowledges a farewell.
        const FAREWELLS: usize = 4;
        if !matches!(core::mem::replace(&mut self.role, Role::Gone), Role::Gone) {
            (0..FAREWELLS).for_each(|_| self.announce());
        }
    }

    fn is_done(&self) -> bool {
        self.desync.is_some() || self.timeline.confirmed().note.is_last
    }
}

impl<G: Game, A: Address> fmt::Debug for Match<G, A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Match").field("stage", &self.stage()).field("world", self.world()).finish()
    }
}
