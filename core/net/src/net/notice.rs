//! Tells the game of events, and of players who come and go. Writes the recording.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::vec::Vec;
use std::io::Write;

use tautline_engine::Event;
use tautline_engine::internal::StateView;
use tautline_replay as replay;
use tautline_replay::{Options, Writer};

use super::seats::Seats;
use super::timeline::{Moment, Timeline};
use crate::rollback::Game;

/// One entry of [`Match::notices`](super::Match::notices).
///
/// Each event is first `Predicted`, and then either `Confirmed` or `Withdrawn`. In lockstep too it
/// is confirmed only when the others have reported the same result.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// An event has happened in the world that is shown. A rollback that repeats it says nothing.
    Predicted(Event),
    /// A rollback has undone a predicted event.
    Withdrawn(Event),
    /// An event has happened on every peer. These come once each, in the world's order.
    Confirmed(Event),
    /// A player is in the match.
    #[non_exhaustive]
    Joined {
        /// The player's seat.
        seat: usize,
        /// The first confirmed tick that its input led to.
        tick: u64,
    },
    /// A player is out of the match.
    #[non_exhaustive]
    Left {
        /// The player's seat.
        seat: usize,
        /// The first confirmed tick without its input.
        tick: u64,
    },
    /// The world and the game have come from another peer. Earlier events are not delivered.
    #[non_exhaustive]
    Restored {
        /// The tick that they are at.
        tick: u64,
    },
    /// The recording has stopped, and keeps its good ticks. The match goes on.
    RecordingStopped(replay::Error),
}

enum Recording {
    /// Nothing is written until the first tick is known, since a snapshot may replace the start.
    Due(Box<dyn Write + Send>, Options),
    Begun(Writer<Box<dyn Write + Send>>, Options),
}

/// The events that are predicted, by tick.
#[derive(Default)]
pub(super) struct Predictions(BTreeMap<u64, Vec<Event>>);

impl Predictions {
    /// Compares the events of each tick from `first` to the present with those that were predicted.
    pub fn revise<'a>(
        &mut self,
        first: u64,
        ticks: impl Iterator<Item = &'a [Event]>,
        out: &mut Vec<Notice>,
    ) {
        let before = self.0.split_off(&first);
        let ticks = (first..).zip(ticks).filter(|(_, events)| !events.is_empty());
        let mut now: BTreeMap<_, _> = ticks.map(|(tick, events)| (tick, events.to_vec())).collect();
        if before != now {
            out.extend(lacking(&before, &now).map(Notice::Withdrawn));
            out.extend(lacking(&now, &before).map(Notice::Predicted));
        }
        self.0.append(&mut now);
    }

    pub fn confirm(&mut self, tick: u64, events: &[Event], out: &mut Vec<Notice>) {
        self.0.remove(&tick);
        out.extend(events.iter().cloned().map(Notice::Confirmed));
    }
}

#[derive(Default)]
pub(super) struct Chronicle {
    pub notices: Vec<Notice>,
    predicted: Predictions,
    /// Who played at the confirmed tick.
    pub playing: Seats,
    recording: Option<Recording>,
}

impl Chronicle {
    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    pub fn record(&mut self, out: Box<dyn Write + Send>, options: Options) {
        self.recording = Some(Recording::Due(out, options));
    }

    /// Writes the end mark, if there is a recording.
    pub fn finish<G: Game>(&mut self, confirmed: &Moment<G>) -> Result<(), replay::Error> {
        self.take_writer(confirmed)?.map_or(Ok(()), |(writer, _)| writer.finish().map(drop))
    }

    /// Compares the events of the ticks that have changed with those that were predicted.
    pub fn predict<G: Game>(&mut self, timeline: &mut Timeline<G>) {
        let Some(first) = timeline.changed_from.take() else { return };
        let ticks = (first..).map_while(|tick| timeline.at(tick).map(events_of));
        self.predicted.revise(first, ticks, &mut self.notices);
    }

    /// Starts a recording that is due, from the tick that is about to be followed by another.
    pub fn begin<G: Game>(&mut self, confirmed: &Moment<G>) {
        let begun = self.take_writer(confirmed);
        self.keep(begun);
    }

    /// Takes the next confirmed tick.
    pub fn confirm<G: Game>(&mut self, moment: &Moment<G>) {
        let tick = moment.tick;
        let playing: Seats =
            (0..moment.players.len()).filter(|&seat| moment.players[seat].connected).collect();
        self.notices.extend((self.playing - playing).iter().map(|seat| Notice::Left { seat, tick }));
        self.notices.extend((playing - self.playing).iter().map(|seat| Notice::Joined { seat, tick }));
        self.playing = playing;
        self.predicted.confirm(tick, events_of(moment), &mut self.notices);
        if let Some(Recording::Begun(mut writer, options)) = self.recording.take() {
            self.keep(moment.record(&mut writer, options).map(|()| Some((writer, options))));
        }
    }

    /// Notes a jump to another peer's state, which a replay cannot hold.
    pub fn restore(&mut self, tick: u64) {
        let undone = core::mem::take(&mut self.predicted.0).into_values().flatten();
        self.notices.extend(undone.map(Notice::Withdrawn).chain([Notice::Restored { tick }]));
        if let Some(Recording::Begun(writer, _)) =
            self.recording.take_if(|it| matches!(it, Recording::Begun(..)))
        {
            let gap =
                format!("the match jumped from tick {} to a snapshot of tick {tick}", writer.last_tick());
            self.keep(writer.finish().and(Err(replay::Error::unrecordable(gap))));
        }
    }

    fn take_writer<G: Game>(&mut self, start: &Moment<G>) -> Result<Option<Begun>, replay::Error> {
        Ok(match self.recording.take() {
            Some(Recording::Due(out, options)) => {
                Some((Writer::new(out, StateView::saved(&start.world), Some(&start.game_bytes))?, options))
            }
            Some(Recording::Begun(writer, options)) => Some((writer, options)),
            None => None,
        })
    }

    fn keep(&mut self, outcome: Result<Option<Begun>, replay::Error>) {
        match outcome {
            Ok(begun) => self.recording = begun.map(|(writer, options)| Recording::Begun(writer, options)),
            Err(error) => self.notices.push(Notice::RecordingStopped(error)),
        }
    }
}

type Begun = (Writer<Box<dyn Write + Send>>, Options);

/// A state that has just been stepped holds only that step's events.
fn events_of<G: Game>(moment: &Moment<G>) -> &[Event] {
    StateView::saved(&moment.world).events()
}

/// The events in `these` that are not in `those`.
fn lacking<'a>(
    these: &'a BTreeMap<u64, Vec<Event>>,
    those: &BTreeMap<u64, Vec<Event>>,
) -> impl Iterator<Item = Event> + use<'a> {
    let keys: BTreeSet<u128> = those.values().flatten().map(Event::key).collect();
    these.values().flatten().filter(move |event| !keys.contains(&event.key())).cloned()
}
