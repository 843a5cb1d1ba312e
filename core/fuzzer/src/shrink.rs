//! Makes a failing case as small as it can, while it still fails in the same way.

use std::collections::BTreeMap;
use std::prelude::v1::*;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tautline_base::id::Key;
use tautline_base::tree::Tree;
use tautline_engine::internal::Command;
use tautline_engine::{World, internal};
use tautline_net::rollback::{Game, Player};

use super::Fuzzer;
use super::case::{Action, Case};
use super::report::Fault;
use super::straight::Straight;

/// How many smaller cases are tried at most. A count, unlike a clock, gives every machine the same result.
const TRIALS: u32 = 1_500;

/// An object, by the kind that its id has in a tree.
type Object = (&'static str, Key);

pub(super) struct Shrinker<'a, G: Game> {
    fuzzer: &'a Fuzzer<G>,
    pub straight: Straight<G::Input>,
    pub fault: Fault,
    /// What each of the case's commands made, in order.
    made: Vec<Option<Object>>,
    trials: u32,
}

impl<'a, G: Game + DeserializeOwned> Shrinker<'a, G> {
    pub fn shrink(fuzzer: &'a Fuzzer<G>, straight: Straight<G::Input>, fault: Fault) -> Self {
        let mut shrinker = Self { fuzzer, straight, fault, made: Vec::new(), trials: 0 };
        // The first trial changes nothing, and learns what each command makes.
        let mut is_smaller = shrinker.attempt(|_, tick| Some(tick));
        while is_smaller {
            is_smaller = shrinker.drop_actions() | shrinker.drop_ticks();
        }
        shrinker
    }

    /// Tries the case without halves of its actions, then quarters, down to single ones.
    fn drop_actions(&mut self) -> bool {
        self.sweep(
            |case| case.actions.len() as u64,
            |span, index, tick| (!span.contains(&(index as u64))).then_some(tick),
        )
    }

    /// The same with its ticks. Their actions are kept, and come sooner.
    fn drop_ticks(&mut self) -> bool {
        self.sweep(
            |case| case.actions.last().map_or(0, |(tick, _)| *tick),
            |span, _, tick| Some(tick - (tick.clamp(span.start, span.end) - span.start)),
        )
    }

    fn sweep(
        &mut self,
        size: fn(&Case<G::Input>) -> u64,
        without: fn(&core::ops::Range<u64>, usize, u64) -> Option<u64>,
    ) -> bool {
        let (mut width, mut is_smaller) = (size(&self.straight.case).next_power_of_two(), false);
        while width > 0 {
            // From the end, since what comes later depends on what came before.
            let mut end = size(&self.straight.case);
            while end > 0 {
                let span = end.saturating_sub(width)..end;
                is_smaller |= self.attempt(|index, tick| without(&span, index, tick));
                end = span.start.min(size(&self.straight.case));
            }
            width /= 2;
        }
        is_smaller
    }

    /// Runs the case with each action moved to another tick or left out, and keeps that if it fails alike.
    fn attempt(&mut self, moved: impl Fn(usize, u64) -> Option<u64>) -> bool {
        if self.trials == TRIALS {
            return false;
        }
        self.trials += 1;
        let mut plan = self.straight.case.plan;
        plan.ticks = plan.ticks.min(self.fault.tick);
        let (mut renames, mut made, mut earlier) =
            (Renames::default(), Vec::new(), self.made.iter().copied());
        let mut actions = self
            .straight
            .case
            .actions
            .iter()
            .enumerate()
            .map(|(index, (tick, action))| {
                let object = if let Action::Command(_) = action { earlier.next().flatten() } else { None };
                (moved(index, *tick), action, object)
            })
            .peekable();
        let straight =
            self.fuzzer.run_straight(plan, |now, world: &mut World, players: &mut [Player<G::Input>]| {
                players.fill(Player::new(G::Input::default()));
                while let Some((tick, action, object)) =
                    actions.next_if(|(tick, ..)| tick.is_none_or(|tick| tick <= now))
                {
                    match *action {
                        Action::Input { player, input } if tick.is_some() => players[player].input = input,
                        Action::Input { .. } => {}
                        Action::Command(ref command) => {
                            let applied = tick.and_then(|_| renames.apply(command, world));
                            renames.0.extend(object.map(|object| (object, applied.flatten())));
                            made.extend(applied);
                        }
                    }
                }
            });
        let fault =
            self.fuzzer.check(&straight, &[self.fault.run]).filter(|fault| fault.is_like(&self.fault));
        fault.map(|fault| (self.straight, self.fault, self.made) = (straight, fault, made)).is_some()
    }
}

/// Ids move when a creation is left out. This holds what each object has become, if anything.
#[derive(Default)]
struct Renames(BTreeMap<Object, Option<Object>>);

impl Renames {
    /// Gives a command to the objects that it meant. `None` if one is gone, or it is refused.
    fn apply(&self, command: &Command, world: &mut World) -> Option<Option<Object>> {
        let mut tree = Tree::of(command);
        self.rename(&mut tree)?;
        let mut renamed = Command::deserialize(&tree).expect("a command reads back from its tree");
        renamed.link(&command.geometry().into_iter().collect()).expect("a command keeps its geometry");
        let key = internal::apply(world, renamed).ok()?;
        // Only a cut makes something without being named for it.
        let Tree::Variant(std::borrow::Cow::Borrowed(name), _) = tree else { return Some(None) };
        Some(key.map(|key| (name.strip_prefix("Create").unwrap_or("Rope"), key)))
    }

    fn rename(&self, tree: &mut Tree) -> Option<()> {
        match tree {
            Tree::Id(kind, key) => {
                *key = self.0.get(&(*kind, *key)).map_or(Some(*key), |new| new.map(|(_, key)| key))?;
                Some(())
            }
            Tree::Some(inner) | Tree::Variant(_, Some(inner)) => self.rename(inner),
            Tree::List(items) => items.iter_mut().try_for_each(|item| self.rename(item)),
            Tree::Record(fields) => fields.iter_mut().try_for_each(|(_, value)| self.rename(value)),
            _ => Some(()),
        }
    }
}
