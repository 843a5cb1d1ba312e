//! Reads a scene's tables into a schedule, and tries the schedule out.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::Range;

use tautline_engine::{Error, Name, Settings, World};
use toml::de::DeTable;

use super::error::{Mistake, Read, SceneError, excerpt};
use super::kind::Kind;
use super::lasting::Lasting;
use super::models::Models;
use super::names::{Declared, Names, Reference};
use super::properties::Properties;
use super::source::Source;
use super::stage::{Action, Refusal, Stage, action};
use super::table::Table;
use super::{Scene, commands, objects};

/// One table's action, and when it runs.
pub(super) struct Entry {
    /// `None` for what the starting world holds.
    pub tick: Option<u64>,
    ticks: u32,
    /// Where its table starts in the text.
    at: usize,
    /// Such as `rope "hawser"`.
    label: String,
    action: Action,
}

impl Entry {
    /// Its ticks, if they are more than one.
    fn lasting_ticks(&self) -> Option<Range<u64>> {
        self.tick.filter(|_| self.ticks > 1).map(|start| start..start.saturating_add(self.ticks.into()))
    }

    pub fn run(&self, stage: &mut Stage<'_>, source: &Source, names: &Names) -> Result<(), SceneError> {
        // While loading, the world stays at tick 0, so every command is at its start.
        stage.age = stage.world.tick().saturating_sub(self.tick.unwrap_or(0));
        (self.action)(stage).map_err(|refusal| {
            let (key, message) = match refusal {
                Refusal::Absent(reference) => (Some(reference.key), self.absence(&reference, names)),
                Refusal::World(ref error @ Error::Invalid { field, .. }) => (Some(field), error.to_string()),
                Refusal::World(error) => (None, error.to_string()),
            };
            let at = key.and_then(|key| source.find_key(self.at, key)).unwrap_or(self.at);
            let labelled = message.starts_with(&format!("{}:", self.label));
            let mistake = Mistake { key: key.map(String::from), ..Mistake::new(at, message) };
            source.error(if labelled { mistake } else { mistake.of(&self.label) })
        })
    }

    fn absence(&self, reference: &Reference, names: &Names) -> String {
        let Reference { key, name, .. } = reference;
        let cause = match (names.spawn_tick(name), self.tick) {
            (Some(spawn), None) => format!("spawns at tick {spawn}; give this a `spawn_tick` too"),
            (Some(spawn), Some(tick)) if spawn > tick => format!("spawns at tick {spawn}, after tick {tick}"),
            (_, tick) => format!(
                "is gone by tick {}: it, or what it held, was removed, or the shot that was to make it missed",
                tick.unwrap_or(0)
            ),
        };
        format!("`{key}` is \"{name}\", which {cause}")
    }
}

pub(super) fn scene(source: Source, models: Models) -> Result<Scene, SceneError> {
    let (names, mut schedule) =
        read(source.parse()?.get_ref(), &source, &models).map_err(|mistake| source.error(mistake))?;
    // Stable, so that within a tick spawns stay before commands, and each stays in file order.
    schedule.sort_by_key(|entry| entry.tick);

    let mut start = World::default();
    let mut stage = Stage::new(&mut start);
    let making = Vec::from_iter(schedule.drain(..schedule.partition_point(|entry| entry.tick.is_none())));
    for entry in &making {
        entry.run(&mut stage, &source, &names)?;
    }
    if !schedule.is_empty() {
        let mut scratch = start.clone();
        let mut stage = Stage::new(&mut scratch);
        stage.begin_rehearsal();
        schedule.iter().try_for_each(|entry| entry.run(&mut stage, &source, &names))?;
    }
    let lasting =
        schedule.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.lasting_ticks()?)));
    let lasting = Lasting::new(lasting);
    Ok(Scene { source, models: models.into_paths(), names, start, making, schedule, lasting })
}

fn read(root: &DeTable<'_>, source: &Source, models: &Models) -> Read<(Names, Vec<Entry>)> {
    if root.is_empty() {
        // More likely a failed export than a wish to simulate nothing.
        return Err(Mistake::new(None, "the scene is empty; for a world with nothing in it, write [world]"));
    }
    let mut tables = Tables::of(root, models)?;
    let names = tables.names(source)?;
    let entries = tables.entries(&names, None)?;
    Ok((names, entries))
}

/// A text's tables, in the order in which they apply.
pub(super) struct Tables<'a> {
    world: Option<Table<'a>>,
    objects: Vec<(Kind, Table<'a>)>,
    commands: Vec<Table<'a>>,
}

impl<'a> Tables<'a> {
    pub fn of(root: &'a DeTable<'a>, models: &'a Models) -> Read<Self> {
        let mut root = Table::new(root, 0, models);
        let world = root.value("world").map(|value| value.table("one table, written [world]")).transpose()?;
        let mut objects = Vec::new();
        for &kind in Kind::ALL {
            objects.extend(tables(&mut root, kind.word())?.into_iter().map(|table| (kind, table)));
        }
        let commands = tables(&mut root, "command")?;
        root.finish().map(|()| Self { world, objects, commands })
    }

    /// Refuses any object or command that has one of some keys.
    pub fn refuse(&mut self, keys: [&'static str; 3], problem: &str) -> Read {
        let mut all = self.objects.iter_mut().map(|(_, table)| table).chain(&mut self.commands);
        let found = all.find_map(|table| keys.into_iter().find_map(|key| table.value(key)));
        found.map_or(Ok(()), |value| Err(value.mistake(problem)))
    }

    pub fn names(&mut self, source: &Source) -> Read<Names> {
        let mut names = Names::default();
        for (kind, table) in &mut self.objects {
            declare(*kind, ["name", "spawn_tick"], table, &mut names, source)
                .map_err(|mistake| mistake.of(kind.word()))?;
        }
        for table in &mut self.commands {
            let made = match table.value("do").map(|verb| verb.text()) {
                Some(Ok("cut" | "shoot")) => Kind::Rope,
                Some(Ok("tie")) => Kind::Attachment,
                _ => continue,
            };
            declare(made, ["new_name", "tick"], table, &mut names, source)
                .map_err(|mistake| mistake.of("command"))?;
        }
        Ok(names)
    }

    /// Reads each table's action. With `now`, they are all for that tick.
    pub fn entries(self, names: &Names, now: Option<u64>) -> Read<Vec<Entry>> {
        (self.world.into_iter().map(settings))
            .chain(self.objects.into_iter().map(|(kind, table)| object(kind, table, names)))
            .chain(self.commands.into_iter().map(|table| command(table, names, now)))
            .map(|entry| entry.map(|entry| Entry { tick: now.or(entry.tick), ..entry }))
            .collect()
    }
}

fn tables<'a>(root: &mut Table<'a>, key: &'static str) -> Read<Vec<Table<'a>>> {
    let Some(value) = root.value(key) else { return Ok(Vec::new()) };
    let what = format!("a list of tables, each written [[{key}]]");
    value.items(&what)?.map(|item| item.table(&what)).collect()
}

/// Makes known the name that a table gives under one key, with the tick under another.
fn declare(
    kind: Kind,
    [name, tick]: [&'static str; 2],
    table: &mut Table<'_>,
    names: &mut Names,
    source: &Source,
) -> Read {
    let Some(value) = table.value(name) else { return Ok(()) };
    let name = value.text()?;
    if name.is_empty() {
        return Err(value.mistake("is empty; leave it out for an object with no name"));
    }
    Name::from(name).check().map_err(|fault| value.mistake(fault.problem))?;
    let declared = Declared { kind, spawn_tick: table.optional(tick)?, at: value.at() };
    let Some(other) = names.declare(name, declared) else { return Ok(()) };
    let (kind, line) = (other.kind.word(), source.line_of(other.at));
    Err(value.mistake(format!("is \"{}\", but the {kind} on line {line} has that name", excerpt(name))))
}

/// Reads a table with `read`, which gives its tick, action and duration, and refuses what is left.
fn entry<'a>(
    mut table: Table<'a>,
    label: String,
    read: impl FnOnce(&mut Table<'a>) -> Read<(Option<u64>, (Action, u32))>,
) -> Read<Entry> {
    let outcome = read(&mut table).and_then(|parts| table.finish().map(|()| parts));
    let (tick, (action, ticks)) = outcome.map_err(|mistake| mistake.of(&label))?;
    Ok(Entry { tick, ticks, at: table.at, label, action })
}

fn settings(table: Table<'_>) -> Read<Entry> {
    entry(table, "world".into(), |table| {
        let edits = Settings::edits(table)?;
        Ok((None, (action(move |stage| Ok(stage.world.retune(|settings| edits.apply(settings))?)), 1)))
    })
}

fn object(kind: Kind, mut table: Table<'_>, names: &Names) -> Read<Entry> {
    let name = Name::from(table.optional::<String>("name")?.unwrap_or_default());
    let label = if name.is_empty() { kind.word().into() } else { format!("{} \"{name}\"", kind.word()) };
    entry(table, label, |table| {
        Ok((table.optional("spawn_tick")?, (objects::spawn(kind, name, table, names)?, 1)))
    })
}

fn command(mut table: Table<'_>, names: &Names, now: Option<u64>) -> Read<Entry> {
    let verb = table.value("do").and_then(|value| value.text().ok());
    let label = verb.map_or("command".into(), |verb| format!("command \"{}\"", excerpt(verb)));
    entry(table, label, |table| {
        Ok((Some(now.map_or_else(|| table.required("tick"), Ok)?), commands::read(table, names)?))
    })
}
