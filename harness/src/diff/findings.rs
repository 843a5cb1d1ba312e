//! Puts a difference into words. `tautline diff` prints them, and the viewer's page shows them.

use serde::Serialize;
use tautline::diff::{Difference, Divergence, Found, States};
use tautline::replay::Info;

use crate::report::Summary;

/// How many fields of one object are listed, so that a rope's particles do not hide the rest.
const FIELDS_OF_AN_OBJECT: usize = 8;
const OBJECTS: usize = 12;

/// A sentence, and the fields that it introduces.
#[derive(Serialize)]
pub struct Finding {
    text: String,
    differences: Vec<Difference>,
    unlisted: usize,
}

pub struct Findings {
    /// What to call the two sources.
    names: [String; 2],
    lists_all: bool,
    pub list: Vec<Finding>,
}

impl Findings {
    pub fn new(names: [String; 2], lists_all: bool) -> Self {
        Self { names, lists_all, list: Vec::new() }
    }

    pub fn say(&mut self, text: String) {
        self.add(text, &[]);
    }

    pub fn add(&mut self, text: String, all: &[Difference]) {
        let (objects, fields) =
            if self.lists_all { (usize::MAX, usize::MAX) } else { (OBJECTS, FIELDS_OF_AN_OBJECT) };
        let by_object = all.chunk_by(|a, b| a.object == b.object).take(objects);
        let differences: Vec<_> = by_object.flat_map(|object| object.iter().take(fields)).cloned().collect();
        self.list.push(Finding { text, unlisted: all.len() - differences.len(), differences });
    }

    /// Causes come before their effects: inputs, commands, the game and then the world.
    pub fn add_divergence(&mut self, divergence: &Divergence) {
        let Divergence { states, game_tick, game_fields, inputs, commands, .. } = divergence;
        for (what, found) in [("inputs", inputs), ("commands", commands)] {
            if let Some(Found { tick, differences, .. }) = found {
                let text = format!("the {what} first differ before the step from {tick} to {}", tick + 1);
                self.add(text, differences);
            }
        }
        if divergence.tick().is_some() && inputs.is_none() && commands.is_none() {
            self.say("no input or command differs".into());
        }
        if let Some(tick) = game_tick {
            self.add(format!("the game's own states first differ at tick {tick}"), game_fields);
        }
        if let Some(states) = states {
            self.add_states(states);
        }
    }

    fn add_states(&mut self, States { tick, reproduced, fields, .. }: &States) {
        let mut text = format!("the worlds first differ at tick {tick}");
        let missed = self.names.iter().zip(reproduced).filter(|(_, reproduced)| !**reproduced);
        let mut remarks: Vec<_> =
            missed.map(|(name, _)| format!("this build does not reach the hashes of {name}")).collect();
        remarks.extend(match fields {
            None => Some("the fields are not known, since they share no later keyframe".into()),
            Some(Found { tick: seen, .. }) => {
                (seen != tick).then(|| format!("their next shared keyframe, of {seen}, differs in"))
            }
        });
        // The fields follow the last sentence.
        for remark in remarks {
            self.say(std::mem::replace(&mut text, remark));
        }
        self.add(text, fields.as_ref().map_or(&[], |found| &found.differences));
    }

    /// Which ticks each replay holds, if they hold different ones or one is cut short.
    pub fn add_extents(&mut self, divergence: &Divergence, infos: [&Info; 2]) {
        let lone_tick = lone_tick(infos);
        if let (None, Some(tick)) = (divergence.tick(), lone_tick) {
            self.say(match divergence.shared_ticks {
                Some([first, last]) => {
                    format!("they agree on ticks {first} to {last}, but only one holds tick {tick}")
                }
                None => format!("they have no tick in common, and only one holds tick {tick}"),
            });
        }
        for (index, Info { first_tick, last_tick, complete, .. }) in infos.into_iter().enumerate() {
            if lone_tick.is_some() || !complete {
                let cut = if *complete { "" } else { ", and is cut short" };
                self.say(format!("{} holds ticks {first_tick} to {last_tick}{cut}", self.names[index]));
            }
        }
    }

    pub fn summary(&self) -> Summary {
        let lines = self.list.iter().flat_map(|Finding { text, differences, unlisted }| {
            let fields = differences.iter().map(|difference| format!("  {difference}"));
            let rest = (*unlisted > 0).then(|| format!("  and {unlisted} more fields, which --all lists"));
            std::iter::once(text.clone()).chain(fields).chain(rest)
        });
        lines.fold(Summary::default(), Summary::line)
    }
}

/// The first tick that only one of two replays holds.
pub fn lone_tick([a, b]: [&Info; 2]) -> Option<u64> {
    if a.first_tick != b.first_tick {
        return Some(a.first_tick.min(b.first_tick));
    }
    (a.last_tick != b.last_tick).then(|| a.last_tick.min(b.last_tick) + 1)
}
