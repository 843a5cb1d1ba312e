//! A world and a game, and their recent ticks: what a rollback loads, and what a replay has yet to be given.

use alloc::collections::VecDeque;
use alloc::string::String;
use alloc::vec::Vec;
use std::io::Write;

use tautline_base::codec;
use tautline_engine::internal::{Command, StateView, Tap};
use tautline_engine::{Snapshot, StateHash, World};
use tautline_replay::{self as replay, GameTick, Options, Writer};

use super::game::Hashes;
use super::{Error, Game, Player};

/// One tick, and the step that led to it.
pub(crate) struct Moment<G: Game, N> {
    pub tick: u64,
    /// What the history's owner keeps with each tick.
    pub note: N,
    pub players: Vec<Player<G::Input>>,

    // These three are filled while the history is tapped.
    pub input_bytes: Vec<u8>,
    commands: Vec<Command>,
    /// Why the step cannot be recorded.
    fault: Option<String>,

    is_saved: bool,
    pub world: Snapshot,
    pub game: G,

    is_hashed: bool,
    pub hashes: Hashes,
    pub game_bytes: Vec<u8>,
}

impl<G: Game, N: Default> Moment<G, N> {
    fn blank(tick: u64, world: Snapshot, game: &G) -> Self {
        Self {
            tick,
            note: N::default(),
            players: Vec::new(),
            input_bytes: Vec::new(),
            commands: Vec::new(),
            fault: None,
            is_saved: false,
            world,
            game: game.clone(),
            is_hashed: false,
            hashes: Hashes { world: StateHash(0), game: StateHash(0) },
            game_bytes: Vec::new(),
        }
    }

    /// Writes its step, and a keyframe if one is due. It must have been hashed, and for a keyframe saved.
    pub fn record(&self, writer: &mut Writer<impl Write>, options: Options) -> Result<(), replay::Error> {
        if let Some(cause) = &self.fault {
            return Err(replay::Error::unrecordable(cause));
        }
        let wants_keyframe = options.wants_keyframe(self.tick);
        debug_assert!(self.is_hashed && (self.is_saved || !wants_keyframe));
        let game = GameTick { hash: self.hashes.game, inputs: &self.input_bytes };
        writer.tick(&self.commands, self.hashes.world, Some(game))?;
        if wants_keyframe {
            writer.keyframe(StateView::saved(&self.world), Some(&self.game_bytes))?;
        }
        Ok(())
    }
}

/// It copies and hashes a tick only when asked, and reuses every buffer.
pub(crate) struct History<G: Game, N> {
    world: World,
    game: G,
    tap: Option<Tap>,
    /// The ticks from the oldest to the present, then those that were undone, then those that were forgotten.
    moments: VecDeque<Moment<G, N>>,
    /// The index of the present.
    now: usize,
}

impl<G: Game, N: Default> History<G, N> {
    pub fn new(world: World, game: G) -> Self {
        let moments = [Moment::blank(world.tick(), Snapshot::default(), &game)].into();
        Self { world, game, tap: None, moments, now: 0 }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn game(&self) -> &G {
        &self.game
    }

    pub fn into_parts(self) -> (World, G) {
        (self.world, self.game)
    }

    pub fn oldest(&self) -> &Moment<G, N> {
        &self.moments[0]
    }

    pub fn present(&self) -> &Moment<G, N> {
        &self.moments[self.now]
    }

    /// The present's note, with the world and the game.
    pub fn present_parts(&mut self) -> (&mut N, &World, &G) {
        (&mut self.moments[self.now].note, &self.world, &self.game)
    }

    pub fn at(&self, tick: u64) -> Option<&Moment<G, N>> {
        self.index_of(tick).map(|index| &self.moments[index])
    }

    fn index_of(&self, tick: u64) -> Option<usize> {
        usize::try_from(tick.checked_sub(self.oldest().tick)?).ok().filter(|&index| index <= self.now)
    }

    /// Keeps each step's inputs and commands from now on.
    pub fn tap(&mut self) -> Result<(), replay::Error> {
        self.tap = Some(Tap::new(&mut self.world).map_err(replay::Error::unrecordable)?);
        Ok(())
    }

    pub fn untap(&mut self) {
        self.tap = None;
    }

    /// Makes the buffers for so many saved ticks at once, and sizes those that are still unused as the present's.
    pub fn reserve(&mut self, count: usize) {
        while self.moments.len() < count {
            self.moments.push_back(Moment::blank(0, self.world.snapshot(), &self.game));
        }
        let Moment { players, input_bytes, commands, game_bytes, .. } = self.present();
        let sizes = [players.len(), input_bytes.len(), commands.len(), game_bytes.len()];
        for moment in &mut self.moments {
            size_if_unused(&mut moment.players, sizes[0]);
            size_if_unused(&mut moment.input_bytes, sizes[1]);
            size_if_unused(&mut moment.commands, sizes[2]);
            size_if_unused(&mut moment.game_bytes, sizes[3]);
        }
    }

    /// The first half of a step: the game turns inputs into commands. Gives why the step could not be recorded, if
    /// there is a reason and the history is tapped.
    pub fn take_inputs(&mut self, players: impl IntoIterator<Item = Player<G::Input>>) -> Option<&str> {
        let tick = self.present().tick;
        if self.moments.len() == self.now + 1 {
            self.moments.push_back(Moment::blank(0, Snapshot::default(), &self.game));
        }
        let next = &mut self.moments[self.now + 1];
        next.players.clear();
        next.players.extend(players);
        self.game.before_step(&mut self.world, &next.players);
        let tap = self.tap.as_ref()?;
        next.input_bytes.clear();
        let encoded = codec::try_encode(&next.players, &mut next.input_bytes);
        next.fault = tap.check(&self.world, tick).and(encoded).err();
        if next.fault.is_none() {
            tap.drain(&mut self.world, &mut next.commands);
        }
        next.fault.as_deref()
    }

    /// The second half. Gives the hashes of the new tick's last run, if it has run and was hashed before.
    pub fn step(&mut self) -> Option<Hashes> {
        self.world.step();
        self.game.after_step(&self.world);
        let tick = self.present().tick + 1;
        self.now += 1;
        let moment = &mut self.moments[self.now];
        let earlier = (moment.tick == tick && moment.is_hashed).then_some(moment.hashes);
        (moment.tick, moment.is_saved, moment.is_hashed) = (tick, false, false);
        earlier
    }

    /// Copies the present, so that it can be gone back to.
    pub fn save(&mut self) {
        let moment = &mut self.moments[self.now];
        if !core::mem::replace(&mut moment.is_saved, true) {
            self.world.save(&mut moment.world);
            moment.game.clone_from(&self.game);
        }
    }

    /// Hashes the present.
    pub fn hash(&mut self) -> Result<Hashes, Error> {
        let moment = &mut self.moments[self.now];
        if !moment.is_hashed {
            let hashes = Hashes::of(&self.world, &self.game, &mut moment.game_bytes);
            moment.hashes = hashes.map_err(|cause| Error::invalid(&*moment.fault.insert(cause)))?;
            moment.is_hashed = true;
        }
        Ok(moment.hashes)
    }

    /// Goes back to a tick, if it is kept and was saved. Tells which.
    #[must_use]
    pub fn rewind(&mut self, tick: u64) -> bool {
        let Some(index) = self.index_of(tick).filter(|&index| self.moments[index].is_saved) else {
            return false;
        };
        self.now = index;
        self.world.load(&self.moments[index].world);
        self.game.clone_from(&self.moments[index].game);
        self.clear_journal();
        true
    }

    /// Forgets the ticks before one, but never the present.
    pub fn forget_before(&mut self, tick: u64) {
        let count = tick.saturating_sub(self.oldest().tick).min(self.now as u64) as usize;
        self.moments.rotate_left(count);
        self.now -= count;
    }

    /// Starts afresh from another state.
    pub fn restart(&mut self, world: &Snapshot, game: G) {
        self.world.load(world);
        self.clear_journal();
        self.moments.iter_mut().for_each(|moment| (moment.is_saved, moment.is_hashed) = (false, false));
        (self.moments[0].tick, self.moments[0].fault) = (world.tick(), None);
        (self.game, self.now) = (game, 0);
    }

    fn clear_journal(&mut self) {
        if let Some(tap) = &self.tap {
            tap.clear(&mut self.world);
        }
    }
}

fn size_if_unused<T>(buffer: &mut Vec<T>, length: usize) {
    if buffer.capacity() == 0 {
        buffer.reserve(length);
    }
}
