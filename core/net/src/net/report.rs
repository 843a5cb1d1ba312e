//! What a peer keeps of a desync. docs/formats.md gives the layout.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use std::io::Cursor;

use tautline_base::codec;
use tautline_base::tree::Tree;
use tautline_engine::FORMAT_VERSION;
use tautline_engine::diff::trees;
use tautline_engine::internal::StateView;
use tautline_replay as replay;
use tautline_replay::diff::{Divergence, ReplayError, replays};
use tautline_replay::{Options, Replay, Writer};

use super::timeline::Timeline;
use crate::rollback::{Error, Game};

const MAGIC: [u8; 8] = *b"TAUTDSYN";

/// The ticks from the last on which all peers agreed, as one peer ran them: the world, the game's own
/// state, the inputs and the commands. Reading it needs no game code.
#[derive(Clone)]
pub struct DesyncReport {
    seat: Option<u8>,
    other_seat: u8,
    agreed_tick: u64,
    /// It has a keyframe at every tick, since running a tick again need not give the same fault.
    replay: Vec<u8>,
    /// For each tick, the inputs that led to it and the game's state.
    game: Vec<[Tree; 2]>,
}

impl DesyncReport {
    pub(super) fn new<G: Game>(
        timeline: &Timeline<G>,
        seat: Option<usize>,
        other: usize,
    ) -> Result<Self, Error> {
        let (first, every_tick) = (timeline.confirmed(), Options::default().keyframe_interval(1));
        let moments = (first.tick..=timeline.trusted().tick).filter_map(|tick| timeline.at(tick));
        let mut writer = Writer::new(Vec::new(), StateView::saved(&first.world), Some(&first.game_bytes))?;
        moments.clone().skip(1).try_for_each(|moment| moment.record(&mut writer, every_tick))?;
        let unnamed = |cause| Error::invalid(format!("the game's state does not serialise: {cause}"));
        let game = moments.map(|moment| {
            Ok([
                Tree::try_of(&moment.players).map_err(unnamed)?,
                Tree::try_of(&moment.game).map_err(unnamed)?,
            ])
        });
        Ok(Self::of(seat, other, first.tick, writer.finish()?, game.collect::<Result<_, Error>>()?))
    }

    pub(super) fn of(
        seat: Option<usize>,
        other: usize,
        agreed_tick: u64,
        replay: Vec<u8>,
        game: Vec<[Tree; 2]>,
    ) -> Self {
        Self { seat: seat.map(|seat| seat as u8), other_seat: other as u8, agreed_tick, replay, game }
    }

    /// The seat of the peer that made it, or `None` for a spectator.
    pub fn seat(&self) -> Option<usize> {
        self.seat.map(usize::from)
    }

    /// The seat of a player whose hashes differed. Compare the report with that player's.
    pub fn other_seat(&self) -> usize {
        self.other_seat.into()
    }

    /// The last tick on which all were known to agree. The report starts there. A
    /// [`Ledger`](super::Ledger)'s starts at the oldest tick that was kept.
    pub fn agreed_tick(&self) -> u64 {
        self.agreed_tick
    }

    /// Its ticks as the bytes of a replay, to compare with a recording or to look at.
    pub fn replay(&self) -> &[u8] {
        &self.replay
    }

    /// Finds where two peers' reports part, down to the fields of the game's own state and inputs.
    ///
    /// # Errors
    /// A report is of another simulation revision.
    pub fn diff(&self, other: &Self) -> Result<Divergence, ReplayError> {
        let open = |report: &Self, index| {
            Replay::open(Cursor::new(report.replay.clone())).map_err(|cause| ReplayError::new(index, cause))
        };
        let mut found = replays(&mut open(self, 0)?, &mut open(other, 1)?)?;
        let compare = |object, tick: u64, part: usize| {
            let [a, b] = [self, other].map(|report| &report.game[(tick - report.agreed_tick) as usize][part]);
            trees::compare(object, Some(a), Some(b))
        };
        if let Some(inputs) = &mut found.inputs {
            inputs.differences = compare("inputs", inputs.tick + 1, 0);
        }
        found.game_fields = found.game_tick.map(|tick| compare("game", tick, 1)).unwrap_or_default();
        Ok(found)
    }

    /// Checksummed bytes, for a file that `tautline diff` reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let game: Vec<_> = self.game.iter().map(|trees| trees.each_ref().map(Tree::to_bytes)).collect();
        let mut bytes = Vec::new();
        codec::encode(&(MAGIC, FORMAT_VERSION, self.seat, self.other_seat, &self.replay, game), &mut bytes);
        codec::encode(&codec::checksum(&bytes), &mut bytes);
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the bytes are no report, are damaged, or are of another format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::read(bytes)
            .map_err(|cause| Error::invalid(format!("the desync report cannot be read: {cause}")))
    }

    fn read(bytes: &[u8]) -> Result<Self, String> {
        let sound =
            |(content, sum): &(&[u8], &[u8; 16])| codec::checksum(content) == u128::from_le_bytes(**sum);
        let (content, _) = bytes.split_last_chunk().filter(sound).ok_or("its checksum does not match")?;
        let mut content = content.strip_prefix(&MAGIC).ok_or("it does not start as a report does")?;
        let version: u32 = codec::take(&mut content)?;
        if !(1..=FORMAT_VERSION).contains(&version) {
            return Err(format!("it is of format {version}, and this build reads format {FORMAT_VERSION}"));
        }
        let (seat, other_seat, replay, game): (_, _, &[u8], Vec<[&[u8]; 2]>) = codec::decode(content)?;
        let opened = Replay::open(Cursor::new(replay)).map_err(|error: replay::Error| format!("{error}"))?;
        if game.len() as u64 != opened.info().ticks() + 1 {
            return Err("it does not hold the game's state at each of its ticks".into());
        }
        let trees = |[inputs, state]: [&[u8]; 2]| Ok([Tree::from_bytes(inputs)?, Tree::from_bytes(state)?]);
        let game = game.into_iter().map(trees).collect::<Result<_, String>>()?;
        Ok(Self { seat, other_seat, agreed_tick: opened.info().first_tick, replay: replay.into(), game })
    }
}

impl fmt::Debug for DesyncReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("DesyncReport");
        fields.field("seat", &self.seat).field("agreed_tick", &self.agreed_tick).finish_non_exhaustive()
    }
}
