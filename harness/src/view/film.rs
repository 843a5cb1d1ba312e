//! All that the page shows of one source: a track of frames for each object, the hashes and the events.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};
use tautline::{StateHash, World};

use super::capture::{self, Capture};
use super::coding::{BLOCK_FRAMES, FrameCoder};
use super::figure::{Figure, Look};

/// About what a track, a look or an event takes in the header, besides its names.
const ENTRY_BYTES: usize = 200;
/// The same for a number there.
const NUMBER_BYTES: usize = 10;

/// Frames count from the page's first tick.
#[derive(Default)]
pub struct Film {
    pub warnings: Vec<String>,
    /// From tick 0 to its first frame.
    pub seconds: f64,
    title: String,
    first: Option<u64>,
    hashes: Vec<u8>,
    /// The gravity at the first frame, which decides what is up.
    gravity: [f64; 3],
    /// The frames at which the tick rate changes, and to what.
    rates: Vec<(u64, u32)>,
    /// The frame, the type and the two names of each.
    events: Vec<(u64, &'static str, String, String)>,
    looks: Vec<Look>,
    look_indices: HashMap<Look, usize>,
    tracks: Vec<Track>,
    track_indices: HashMap<String, usize>,
    capture: Capture,
    /// Of the tracks and the header.
    bytes: usize,
}

/// An object, for as long as it exists.
#[derive(Default, Serialize)]
struct Track {
    id: String,
    first: u64,
    count: u64,
    /// The frames at which it takes another look, and which.
    looks: Vec<(u64, usize)>,
    /// How many bytes each block has.
    blocks: Vec<usize>,
    #[serde(skip)]
    bytes: Vec<u8>,
    #[serde(skip)]
    coder: FrameCoder,
}

impl Film {
    pub fn new(title: String) -> Self {
        Self { title, ..Self::default() }
    }

    /// Takes note of the tick before its first.
    pub fn lead_in(&mut self, world: &World) {
        self.capture.lead_in(world);
    }

    /// Adds the frame after the last.
    pub fn add(&mut self, frame: u64, world: &World, hash: StateHash) {
        let settings = world.settings();
        if self.first.is_none() {
            self.first = Some(frame);
            self.gravity = settings.gravity.to_array().map(|part| part.to_f64());
        }
        self.hashes.extend(hash.0.to_be_bytes());
        if self.rates.last().is_none_or(|&(_, rate)| rate != settings.tick_rate) {
            self.rates.push((frame, settings.tick_rate));
        }
        for event in world.events() {
            let [name, other] = capture::events::names(world, event);
            self.bytes += ENTRY_BYTES + name.len() + other.len();
            self.events.push((frame, event.kind.label(), name, other));
        }
        for figure in self.capture.figures(world) {
            self.add_figure(frame, figure);
        }
    }

    fn add_figure(&mut self, frame: u64, figure: Figure) {
        let numbers = figure.frame();
        let look = self.index_of_look(figure.look);
        let index = self.index_of_track(figure.id, frame);
        let track = &mut self.tracks[index];
        if track.looks.last().is_none_or(|&(_, last)| last != look) {
            track.looks.push((frame, look));
            self.bytes += 2 * NUMBER_BYTES;
        }
        if track.count.is_multiple_of(BLOCK_FRAMES) {
            track.coder = FrameCoder::default();
            track.blocks.push(0);
            self.bytes += NUMBER_BYTES;
        }
        let before = track.bytes.len();
        track.coder.put(&mut track.bytes, numbers);
        let added = track.bytes.len() - before;
        track.blocks[(track.count / BLOCK_FRAMES) as usize] += added;
        track.count += 1;
        self.bytes += added;
    }

    fn index_of_look(&mut self, look: Look) -> usize {
        *self.look_indices.entry(look).or_insert_with_key(|look| {
            let facts = look.facts.iter().map(|(label, text)| label.len() + text.len());
            self.bytes += ENTRY_BYTES + look.name.len() + facts.sum::<usize>();
            self.looks.push(look.clone());
            self.looks.len() - 1
        })
    }

    /// An id can come back after a gap, when a keyframe mends a desync. It then gets a new track.
    fn index_of_track(&mut self, id: String, frame: u64) -> usize {
        let is_unbroken = |&index: &usize| self.tracks[index].first + self.tracks[index].count == frame;
        if let Some(index) = self.track_indices.get(&id).copied().filter(is_unbroken) {
            return index;
        }
        self.bytes += ENTRY_BYTES;
        self.track_indices.insert(id.clone(), self.tracks.len());
        self.tracks.push(Track { id, first: frame, ..Track::default() });
        self.tracks.len() - 1
    }

    /// About how much memory the page needs for it.
    pub fn bytes(&self) -> usize {
        self.bytes + self.hashes.len() + self.capture.meshes.bytes.len()
    }

    pub fn header(&self) -> Value {
        json!({
            "title": self.title,
            "warnings": self.warnings,
            "first": self.first,
            "count": self.hashes.len() / size_of::<u128>(),
            "gravity": self.gravity,
            "seconds": self.seconds,
            "rates": self.rates,
            "events": self.events,
            "meshes": self.capture.meshes.count,
            "looks": self.looks,
            "tracks": self.tracks,
        })
    }

    /// What follows the header: the hashes, the meshes and the tracks.
    pub fn body(&self) -> impl Iterator<Item = &[u8]> {
        let tracks = self.tracks.iter().map(|track| &track.bytes[..]);
        [&self.hashes[..], &self.capture.meshes.bytes[..]].into_iter().chain(tracks)
    }
}
