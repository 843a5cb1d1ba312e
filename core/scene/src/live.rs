//! A scene's tables, applied at once to a world that is already running.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use tautline_base::id::{Id, Key};
use tautline_engine::{Material, Name, World, internal};
use toml::de::DeValue;

use super::error::{Mistake, Read, SceneError, excerpt};
use super::kind::Kind;
use super::load::{Entry, Tables};
use super::models::{Files, Models};
use super::names::{Declared, Names};
use super::source::Source;
use super::stage::{Object, Stage};

/// Applies a scene's tables to a world now: `[world]`, then the objects, then the commands. They have
/// no `tick`, `ticks` or `spawn_tick`, and may refer to the world's objects by name, or by an id
/// as it prints. `files` holds any models that they name.
///
/// A text with several tables or an attachment is first tried on a copy of the world, so its cost
/// grows with the world's size.
///
/// # Errors
/// The text is not valid, or the world refuses a part of it. The world is then as it was.
///
/// ```
/// # use tautline_engine::{World, fx};
/// # use tautline_scene::{Files, apply};
/// let (mut world, files) = (World::default(), Files::default());
/// apply(&mut world, "[[body]]\nname = 'crate'", &files)?;
/// apply(&mut world, "[[command]]\ndo = 'set'\nname = 'crate'\nmass = 40", &files)?;
/// assert_eq!(world[world.find_body("crate").unwrap()].props().mass, fx!(40));
/// # Ok::<(), tautline_scene::SceneError>(())
/// ```
pub fn apply(world: &mut World, text: &str, files: &Files) -> Result<(), SceneError> {
    let (source, models) = (Source::new(None, text.into())?, Models::among(files));
    let root = source.parse()?;
    let mut words = Vec::new();
    root.get_ref().values().for_each(|value| collect_words(value.get_ref(), &mut words));
    let mut known =
        Vec::from_iter(words.into_iter().filter_map(|word| Some((word.into(), find(world, word)?))));

    let read = |known: &[(Name, Object)]| read(Tables::of(root.get_ref(), &models)?, world, known, &source);
    // Only a mistake needs the names that the text does not give, to suggest one.
    let (names, entries) = read(&known)
        .or_else(|_| {
            known.extend(all_names(world));
            read(&known)
        })
        .map_err(|mistake| source.error(mistake))?;

    let run = |world: &mut World| {
        let mut stage = Stage::new(world);
        known.iter().for_each(|(word, object)| stage.alias(word, *object));
        entries.iter().try_for_each(|entry| entry.run(&mut stage, &source, &names))
    };
    // Any other table alone changes nothing if it is refused. An attachment may first move its particle.
    if entries.len() > 1 || root.get_ref().contains_key("attachment") {
        run(&mut world.clone())?;
    }
    run(world)
}

fn read(
    mut tables: Tables<'_>,
    world: &World,
    known: &[(Name, Object)],
    source: &Source,
) -> Read<(Names, Vec<Entry>)> {
    tables.refuse(["tick", "ticks", "spawn_tick"], "is for a scene's schedule, and this text applies now")?;
    let mut names = tables.names(source)?;
    for (name, object) in known {
        let declared = Declared { kind: kind_of(world, *object), spawn_tick: None, at: usize::MAX };
        if let Some(new) = names.declare(name, declared).filter(|other| other.at != usize::MAX) {
            let message = format!("the world already has an object named \"{}\"", excerpt(name));
            return Err(Mistake::new(new.at, message));
        }
    }
    let entries = tables.entries(&names, Some(world.tick()))?;
    Ok((names, entries))
}

/// Every text in a value, since any of them may be a name.
fn collect_words<'a>(value: &'a DeValue<'_>, words: &mut Vec<&'a str>) {
    match value {
        DeValue::String(word) => words.push(word),
        DeValue::Array(items) => items.iter().for_each(|item| collect_words(item.get_ref(), words)),
        DeValue::Table(table) => table.values().for_each(|item| collect_words(item.get_ref(), words)),
        _ => {}
    }
}

/// The key in an id's text, such as `body#3.0`.
fn key_in(word: &str) -> Option<Key> {
    let (slot, generation) = word.split_once('#')?.1.split_once('.')?;
    Some(Key { slot: slot.parse().ok()?, generation: generation.parse().ok()? })
}

fn kind_of(world: &World, object: Object) -> Kind {
    let (Object::Rod(id) | Object::Cloth(id) | Object::SoftBody(id)) = object else { return object.kind() };
    match world[id].props().material {
        Material::Rod { .. } => Kind::Rod,
        Material::Cloth { .. } => Kind::Cloth,
        _ => Kind::SoftBody,
    }
}

macro_rules! searches {
    ($(
        $_object:ident($id:ident): $one:ident, $all:ident, $find:ident, $_remove:ident
        in $_store:ident $_parts:tt [$kind:ident $($_rest:tt)+];
    )+) => {
        /// The object that has a word as its name, or else as its id.
        fn find(world: &mut World, word: &str) -> Option<Object> {
            let named = None$(.or_else(|| internal::$find(world, word).map(Object::$kind)))+;
            named$(.or_else(|| {
                let id = tautline_engine::$id::from_key(key_in(word)?);
                (world.$one(id).is_some() && id.to_string() == word).then_some(Object::$kind(id))
            }))+
        }

        fn all_names(world: &World) -> impl Iterator<Item = (Name, Object)> {
            core::iter::empty()
                $(.chain(world.$all().map(|(id, object)| (object.props().name.clone(), Object::$kind(id)))))+
                .filter(|(name, _)| !name.is_empty())
        }
    };
}

tautline_base::object_kinds!(searches);
