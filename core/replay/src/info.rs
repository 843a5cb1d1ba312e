//! One pass over a replay that checks its bytes and the order of its records, and simulates nothing.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use std::io::{Read, Seek};

use tautline_base::codec;
use tautline_engine::internal::{Command, StateView};
use tautline_engine::{FORMAT_VERSION, StateHash};

use super::Error;
use super::frame::{FrameReader, Mark};
use super::record::{self, Decoder, Header, Keyframe, Record, Tick};

/// What a replay holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The [`FORMAT_VERSION`] of the build that wrote it.
    pub format_version: u32,
    /// The [`SIMULATION_REVISION`](tautline_engine::SIMULATION_REVISION) of the build that wrote it.
    pub revision: u32,
    /// The tick at which it starts.
    pub first_tick: u64,
    /// The last tick that can be played.
    pub last_tick: u64,
    /// The hash that was recorded for the last tick.
    pub last_hash: StateHash,
    /// Ticks in a second, at the start.
    pub tick_rate: u32,
    /// How many keyframes it has, the start included.
    pub keyframes: u64,
    /// How many pieces of geometry it embeds.
    pub geometries: u64,
    /// How many commands it has of each kind that occurs, such as `create_body`.
    pub commands: BTreeMap<&'static str, u64>,
    /// How many objects there are at the start, of each kind, such as `bodies`.
    pub objects: BTreeMap<&'static str, u64>,
    /// Whether it has a game's inputs, hashes and keyframes beside the world's.
    pub has_game_data: bool,
    /// Whether it has its end mark. Otherwise it was cut, and plays up to the cut.
    pub complete: bool,
    /// Its length, up to the end of the last whole record.
    pub bytes: u64,
}

impl Info {
    /// How many steps it holds.
    pub fn ticks(&self) -> u64 {
        self.last_tick - self.first_tick
    }
}

/// Where evenly spread keyframes are. It thins itself out, so that its size is bounded.
pub(super) struct Index {
    marks: Vec<(u64, Mark)>,
    stride: u64,
}

impl Index {
    const MOST: usize = 1024;

    /// Offers the keyframe with this number, counting from 0.
    fn offer(&mut self, number: u64, tick: u64, mark: Mark) {
        if self.marks.len() == Self::MOST {
            self.marks = self.marks.iter().copied().step_by(2).collect();
            self.stride *= 2;
        }
        if number.is_multiple_of(self.stride) {
            self.marks.push((tick, mark));
        }
    }

    /// The last listed keyframe that is not after `tick`, or else the first.
    pub fn before(&self, tick: u64) -> (u64, Mark) {
        self.marks[self.marks.partition_point(|&(at, _)| at <= tick).saturating_sub(1)]
    }
}

pub(super) struct Survey {
    pub info: Info,
    pub index: Index,
    pub decoder: Decoder,
    /// Whether the last tick has its keyframe already.
    keyed: bool,
}

impl Survey {
    pub fn of(frames: &mut FrameReader<impl Read + Seek>) -> Result<Self, Error> {
        let mut survey = Self::new(read_header(frames)?);
        while !survey.info.complete {
            let mark = frames.mark();
            let Some((kind, payload)) = frames.read()? else { break };
            let added = Record::parse(kind, payload).and_then(|record| survey.add(record, mark));
            added.map_err(|cause| Error::damaged(mark.offset, cause))?;
        }
        survey.info.bytes = frames.mark().offset;
        if survey.info.complete && frames.peek()?.is_some() {
            return Err(Error::damaged(survey.info.bytes, "bytes follow the end mark"));
        }
        if survey.info.keyframes == 0 { Err(Error::Cut { ticks: 0 }) } else { Ok(survey) }
    }

    fn new(header: Header) -> Self {
        let info = Info {
            format_version: header.format_version,
            revision: header.revision,
            first_tick: 0,
            last_tick: 0,
            last_hash: StateHash(0),
            tick_rate: 0,
            keyframes: 0,
            geometries: 0,
            commands: BTreeMap::new(),
            objects: BTreeMap::new(),
            has_game_data: header.has_game_data,
            complete: false,
            bytes: 0,
        };
        let index = Index { marks: Vec::new(), stride: 1 };
        Self { info, index, decoder: Decoder::new(&header), keyed: false }
    }

    fn add(&mut self, record: Record<'_>, mark: Mark) -> Result<(), String> {
        match record {
            Record::Geometry { id, bytes } => {
                self.info.geometries += 1;
                self.decoder.add_geometry(id, bytes)
            }
            Record::Keyframe { head, state } => self.add_keyframe(&head, state, mark),
            _ if self.info.keyframes == 0 => Err("the start state is missing".into()),
            Record::Tick { head, commands } => self.add_tick(&head, commands),
            Record::End { tick } => {
                self.info.complete = true;
                self.check_tick("the end mark", tick)
            }
        }
    }

    fn add_keyframe(&mut self, head: &Keyframe<'_>, state: &[u8], mark: Mark) -> Result<(), String> {
        let snapshot = self.decoder.state(head, state)?;
        let state = StateView::saved(&snapshot);
        if self.info.keyframes == 0 {
            (self.info.first_tick, self.info.last_tick, self.info.last_hash) =
                (head.tick, head.tick, head.hash);
            (self.info.tick_rate, self.info.objects) = (state.settings().tick_rate, state.counts());
        }
        self.check_tick("a keyframe", head.tick)?;
        self.check_game_data(head.game.is_some())?;
        if core::mem::replace(&mut self.keyed, true) {
            return Err(format!("tick {} has two keyframes", head.tick));
        }
        self.index.offer(self.info.keyframes, head.tick, mark);
        self.info.keyframes += 1;
        Ok(())
    }

    fn add_tick(&mut self, head: &Tick<'_>, mut commands: &[u8]) -> Result<(), String> {
        while !commands.is_empty() {
            *self.info.commands.entry(label(&self.decoder.command(&mut commands)?)).or_default() += 1;
        }
        self.info.last_tick += 1;
        (self.info.last_hash, self.keyed) = (head.hash, false);
        self.check_game_data(head.game.is_some())
    }

    fn check_tick(&self, what: &str, tick: u64) -> Result<(), String> {
        let last = self.info.last_tick;
        if tick == last { Ok(()) } else { Err(format!("{what} of tick {tick} follows tick {last}")) }
    }

    fn check_game_data(&self, present: bool) -> Result<(), String> {
        let agrees = present == self.info.has_game_data;
        if agrees { Ok(()) } else { Err("it disagrees with the header on whether there is game data".into()) }
    }
}

fn read_header(frames: &mut FrameReader<impl Read + Seek>) -> Result<Header, Error> {
    let offset = frames.mark().offset;
    let damaged = |cause| Error::damaged(offset, cause);
    let (kind, payload) = frames.read()?.ok_or(Error::Cut { ticks: 0 })?;
    if kind != record::HEADER {
        return Err(damaged("the header is missing".into()));
    }
    // The version is read alone, since a later one may lay out the rest differently.
    match codec::take(&mut &*payload).map_err(damaged)? {
        0 => Err(damaged("there is no format version 0".into())),
        1..=FORMAT_VERSION => codec::decode(payload).map_err(damaged),
        found => Err(Error::NewerFormat { found, supported: FORMAT_VERSION }),
    }
}

fn label(command: &Command) -> &'static str {
    match command {
        Command::RetuneWorld(_) => "retune_world",
        Command::CreateBody(_) => "create_body",
        Command::RemoveBody(_) => "remove_body",
        Command::RetuneBody(..) => "retune_body",
        Command::SetPose(..) => "set_pose",
        Command::MoveTo(..) => "move_to",
        Command::SetVelocity { .. } => "set_velocity",
        Command::Impulse { .. } => "impulse",
        Command::Force { .. } => "force",
        Command::CreateActor(_) => "create_actor",
        Command::RemoveActor(_) => "remove_actor",
        Command::RetuneActor(..) => "retune_actor",
        Command::CreateRope(_) => "create_rope",
        Command::RemoveRope(_) => "remove_rope",
        Command::RetuneRope(..) => "retune_rope",
        Command::SetParticle { .. } => "set_particle",
        Command::ParticleImpulse { .. } => "particle_impulse",
        Command::CreateAttachment(_) => "create_attachment",
        Command::RemoveAttachment(_) => "remove_attachment",
        Command::RetuneAttachment(..) => "retune_attachment",
        Command::CreateJoint(_) => "create_joint",
        Command::RemoveJoint(_) => "remove_joint",
        Command::RetuneJoint(..) => "retune_joint",
        Command::CreateAnchor(..) => "create_anchor",
        Command::RemoveAnchor(..) => "remove_anchor",
        Command::RetuneAnchor(..) => "retune_anchor",
        Command::ReleadAnchor(..) => "relead_anchor",
        Command::Reroot(..) => "reroot",
        Command::ClearAnchors(..) => "clear_anchors",
        Command::EnableAnchors(..) => "enable_anchors",
        Command::CreateControl(..) => "create_control",
        Command::RemoveControl(..) => "remove_control",
        Command::RetuneControl(..) => "retune_control",
        Command::CreateArea(..) => "create_area",
        Command::RemoveArea(..) => "remove_area",
        Command::RetuneArea(..) => "retune_area",
        Command::Cut(..) => "cut",
        Command::Tie(_) => "tie",
        Command::Untie(_) => "untie",
        Command::Join(_) => "join",
        Command::Walk(..) => "walk",
        Command::Jump(..) => "jump",
        Command::Teleport(..) => "teleport",
        Command::SeedRandom(_) => "seed_random",
        Command::DrawRandom => "draw_random",
        Command::BindEnds(..) => "bind_ends",
        Command::SetSound(..) => "set_sound",
        Command::EditPoint(..) => "edit_point",
        Command::CreateHookGroup(..) => "create_hook_group",
        Command::RemoveHookGroup(..) => "remove_hook_group",
        Command::RetuneHookGroup(..) => "retune_hook_group",
        Command::Hook(..) => "hook",
        Command::BreakHook(..) => "break_hook",
        Command::CreateLoopGroup(..) => "create_loop_group",
        Command::RemoveLoopGroup(..) => "remove_loop_group",
        Command::RetuneLoopGroup(..) => "retune_loop_group",
    }
}
