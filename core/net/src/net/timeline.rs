//! The world and the game, and every tick of them since the last confirmed one.
//!
//! A tick is *trusted* once it has run on true inputs, and *confirmed* once every player has said
//! that it did the same, with the same result. So whoever is left of a match can go on from a tick
//! that all of them trust, and nothing that any peer has confirmed is taken back.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::codec;
use tautline_base::limits::MAX_INPUT_BYTES;
use tautline_engine::{Snapshot, World};

use super::easing::Easing;
use super::wire::Claim;
use crate::rollback::{self, Error, Game, History, Player, check_input, within};

/// What a match keeps with each tick.
#[derive(Default)]
pub(super) struct Note {
    /// A hash of all inputs and states up to it.
    chain: u64,
    pub is_last: bool,
}

pub(super) type Moment<G> = rollback::Moment<G, Note>;

impl<G: Game> Moment<G> {
    pub(super) fn claim(&self) -> Claim {
        Claim { tick: self.tick, chain: self.note.chain }
    }
}

pub(super) struct Timeline<G: Game> {
    /// From the confirmed tick on. Each tick is saved and hashed.
    history: History<G, Note>,
    trusted: u64,
    pub input_size: usize,
    pub easing: Easing,
    /// The first tick that has been run or undone since this was last taken.
    pub changed_from: Option<u64>,
    pub rollbacks: u64,
    pub undone_ticks: u64,
}

impl<G: Game> Timeline<G> {
    pub fn new(world: World, game: G, easing: Easing) -> Result<Self, Error> {
        let input_size = check_input(&G::Input::default(), &mut Vec::new())?;
        within("the size of an input in bytes", input_size, 0, MAX_INPUT_BYTES)?;
        let (trusted, mut history) = (world.tick(), History::new(world, game));
        history.tap()?;
        let mut timeline =
            Self { history, trusted, input_size, easing, changed_from: None, rollbacks: 0, undone_ticks: 0 };
        timeline.keep_present(|_| 0)?;
        Ok(timeline)
    }

    pub fn world(&self) -> &World {
        self.history.world()
    }

    pub fn game(&self) -> &G {
        self.history.game()
    }

    pub fn at(&self, tick: u64) -> Option<&Moment<G>> {
        self.history.at(tick)
    }

    pub fn confirmed(&self) -> &Moment<G> {
        self.history.oldest()
    }

    pub fn trusted(&self) -> &Moment<G> {
        self.at(self.trusted).expect("the trusted tick is between the confirmed one and the present")
    }

    pub fn present(&self) -> &Moment<G> {
        self.history.present()
    }

    /// Runs one tick, unless the match is over.
    pub fn step(&mut self, players: &[Player<G::Input>]) -> Result<(), Error> {
        let &Moment { tick, note: Note { chain, is_last: false }, .. } = self.present() else {
            return Ok(());
        };
        if let Some(cause) = self.history.take_inputs(players.iter().copied()) {
            return Err(Error::invalid(format!("the game's step from tick {tick} cannot be kept: {cause}")));
        }
        self.history.step();
        self.keep_present(|moment| {
            let links = [chain.into(), codec::checksum(&moment.input_bytes), moment.hashes.checksum()];
            codec::checksum(links.map(u128::to_le_bytes).as_flattened()) as u64
        })?;
        self.note_change(tick + 1);
        self.easing.after_step(self.history.world());
        Ok(())
    }

    fn keep_present(&mut self, chain: impl FnOnce(&Moment<G>) -> u64) -> Result<(), Error> {
        self.history.save();
        self.history.hash()?;
        let note = Note { chain: chain(self.present()), is_last: self.game().is_over(self.world()) };
        *self.history.present_parts().0 = note;
        Ok(())
    }

    /// Goes back to a tick, but not beyond the confirmed one.
    pub fn rewind(&mut self, tick: u64) {
        let (tick, present) = (tick.max(self.confirmed().tick), self.present().tick);
        if tick >= present {
            return;
        }
        self.easing.before_rewind(self.history.world());
        self.rollbacks += 1;
        self.undone_ticks += present - tick;
        assert!(self.history.rewind(tick), "every tick since the confirmed one is saved");
        self.trusted = self.trusted.min(tick);
        self.note_change(tick + 1);
    }

    /// Notes that the ticks up to one have run on true inputs.
    pub fn trust(&mut self, tick: u64) {
        self.trusted = self.trusted.max(tick.min(self.present().tick));
    }

    /// Confirms one more tick, if it is trusted and not after `tick`.
    pub fn confirm_next(&mut self, tick: u64) -> bool {
        let due = self.confirmed().tick < tick.min(self.trusted);
        if due {
            self.history.forget_before(self.confirmed().tick + 1);
        }
        due
    }

    /// Starts afresh from another peer's confirmed state.
    pub fn restore(&mut self, world: &Snapshot, game_bytes: &[u8], chain: u64) -> Result<(), Error>
    where
        G: serde::de::DeserializeOwned,
    {
        let unusable =
            |cause| Error::invalid(format!("the game's state cannot be taken from a peer: {cause}"));
        let mut game: G = codec::decode(game_bytes).map_err(unusable)?;
        game.relink(self.game());
        let mut bytes = Vec::new();
        codec::try_encode(&game, &mut bytes).map_err(unusable)?;
        if bytes != game_bytes {
            return Err(unusable("it does not serialise to the bytes that it was read from".into()));
        }
        self.history.restart(world, game);
        self.trusted = world.tick();
        self.easing.reset();
        self.keep_present(|_| chain)
    }

    pub fn ease(&mut self, elapsed: core::time::Duration) {
        self.easing.end_frame(self.history.world(), elapsed);
    }

    fn note_change(&mut self, tick: u64) {
        self.changed_from = Some(self.changed_from.map_or(tick, |first| first.min(tick)));
    }
}
