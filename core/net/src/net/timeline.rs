//! The world and the game, and every tick of them since the last confirmed one.
//!
//! A tick is *trusted* once it has run on true inputs, and *confirmed* once every player has said
//! that it did the same, with the same result. So whoever is left of a match can go on from a tick
//! that all of them trust, and nothing that any peer has confirmed is taken back.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::vec::Vec;

use tautline_base::codec;
use tautline_base::limits::MAX_INPUT_BYTES;
use tautline_engine::internal::{Command, Tap};
use tautline_engine::{Snapshot, StateHash, World};

use super::easing::Easing;
use super::wire::Claim;
use crate::rollback::{Error, Game, Hashes, Player, check_input, within};

/// One tick, and the step that led to it.
pub(super) struct Moment<G: Game> {
    pub claim: Claim,
    pub world: Snapshot,
    pub game: G,
    pub game_bytes: Vec<u8>,
    pub hashes: Hashes,
    pub players: Vec<Player<G::Input>>,
    pub input_bytes: Vec<u8>,
    pub commands: Vec<Command>,
    pub is_last: bool,
}

impl<G: Game> Moment<G> {
    fn blank(game: &G) -> Self {
        Self {
            claim: Claim { tick: 0, chain: 0 },
            world: Snapshot::default(),
            game: game.clone(),
            game_bytes: Vec::new(),
            hashes: Hashes { world: StateHash(0), game: StateHash(0) },
            players: Vec::new(),
            input_bytes: Vec::new(),
            commands: Vec::new(),
            is_last: false,
        }
    }

    /// Copies the state, and leaves the step and the chain to the caller.
    fn save(&mut self, world: &World, game: &G) -> Result<(), Error> {
        self.hashes = Hashes::of(world, game, &mut self.game_bytes).map_err(Error::invalid)?;
        world.save(&mut self.world);
        self.game.clone_from(game);
        (self.claim.tick, self.is_last) = (world.tick(), game.is_over(world));
        Ok(())
    }
}

pub(super) struct Timeline<G: Game> {
    world: World,
    game: G,
    tap: Tap,
    /// From the confirmed tick to the present one. Never empty.
    moments: VecDeque<Moment<G>>,
    spare: Vec<Moment<G>>,
    trusted: u64,
    pub input_size: usize,
    pub easing: Easing,
    /// The first tick that has been run or undone since this was last taken.
    pub changed_from: Option<u64>,
    pub rollbacks: u64,
    pub undone_ticks: u64,
}

impl<G: Game> Timeline<G> {
    pub fn new(mut world: World, game: G, easing: Easing) -> Result<Self, Error> {
        let input_size = check_input(&G::Input::default(), &mut Vec::new())?;
        within("the size of an input in bytes", input_size, 0, MAX_INPUT_BYTES)?;
        let mut first = Moment::blank(&game);
        first.save(&world, &game)?;
        Ok(Self {
            tap: Tap::new(&mut world).map_err(tautline_replay::Error::unrecordable)?,
            trusted: world.tick(),
            world,
            game,
            moments: [first].into(),
            spare: Vec::new(),
            input_size,
            easing,
            changed_from: None,
            rollbacks: 0,
            undone_ticks: 0,
        })
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn game(&self) -> &G {
        &self.game
    }

    pub fn at(&self, tick: u64) -> Option<&Moment<G>> {
        self.moments.get(usize::try_from(tick.checked_sub(self.confirmed().claim.tick)?).ok()?)
    }

    pub fn confirmed(&self) -> &Moment<G> {
        &self.moments[0]
    }

    pub fn trusted(&self) -> &Moment<G> {
        &self.moments[(self.trusted - self.confirmed().claim.tick) as usize]
    }

    pub fn present(&self) -> &Moment<G> {
        &self.moments[self.moments.len() - 1]
    }

    /// Runs one tick, unless the match is over.
    pub fn step(&mut self, players: &[Player<G::Input>]) -> Result<(), Error> {
        let &Moment { claim: before, is_last: false, .. } = self.present() else { return Ok(()) };
        let mut moment = self.spare.pop().unwrap_or_else(|| Moment::blank(&self.game));
        self.game.before_step(&mut self.world, players);
        if self.tap.check(&self.world, before.tick).is_err() {
            let cause = format!("the game stepped, loaded or replaced the world at tick {}", before.tick);
            return Err(Error::invalid(cause));
        }
        self.tap.drain(&mut self.world, &mut moment.commands);
        self.world.step();
        self.game.after_step(&self.world);
        moment.save(&self.world, &self.game)?;
        moment.players.clear();
        moment.players.extend(players);
        moment.input_bytes.clear();
        codec::try_encode(players, &mut moment.input_bytes).map_err(Error::invalid)?;
        let links = [before.chain.into(), codec::checksum(&moment.input_bytes), moment.hashes.checksum()];
        moment.claim.chain = codec::checksum(links.map(u128::to_le_bytes).as_flattened()) as u64;
        self.moments.push_back(moment);
        self.note_change(before.tick + 1);
        self.easing.after_step(&self.world);
        Ok(())
    }

    /// Goes back to a tick, but not beyond the confirmed one.
    pub fn rewind(&mut self, tick: u64) {
        let first = self.confirmed().claim.tick;
        let tick = tick.max(first);
        if tick >= self.world.tick() {
            return;
        }
        self.easing.before_rewind(&self.world);
        self.rollbacks += 1;
        self.undone_ticks += self.world.tick() - tick;
        self.spare.extend(self.moments.drain((tick - first) as usize + 1..));
        let moment = &self.moments[self.moments.len() - 1];
        self.world.load(&moment.world);
        self.game.clone_from(&moment.game);
        self.tap.drain(&mut self.world, &mut Vec::new());
        self.trusted = self.trusted.min(tick);
        self.note_change(tick + 1);
    }

    /// Notes that the ticks up to one have run on true inputs.
    pub fn trust(&mut self, tick: u64) {
        self.trusted = self.trusted.max(tick.min(self.world.tick()));
    }

    /// Confirms one more tick, if it is trusted and not after `tick`.
    pub fn confirm_next(&mut self, tick: u64) -> bool {
        let due = self.confirmed().claim.tick < tick.min(self.trusted);
        if due {
            self.spare.extend(self.moments.pop_front());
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
        game.relink(&self.game);
        let mut moment = Moment::blank(&game);
        moment.save(&World::from(world.clone()), &game)?;
        if moment.game_bytes != game_bytes {
            return Err(unusable("it does not serialise to the bytes that it was read from".into()));
        }
        moment.claim.chain = chain;
        self.world.load(world);
        self.tap.drain(&mut self.world, &mut Vec::new());
        (self.game, self.trusted) = (game, world.tick());
        self.spare.extend(self.moments.drain(..));
        self.spare.pop();
        self.moments.push_back(moment);
        self.easing.reset();
        Ok(())
    }

    pub fn ease(&mut self, elapsed: core::time::Duration) {
        self.easing.end_frame(&self.world, elapsed);
    }

    fn note_change(&mut self, tick: u64) {
        self.changed_from = Some(self.changed_from.map_or(tick, |first| first.min(tick)));
    }
}
