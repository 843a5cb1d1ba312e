//! Reads a table key by key, and refuses the keys that nothing asked for.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use toml::de::DeTable;

use super::error::{Mistake, Read, excerpt, nearest};
use super::models::Models;
use super::value::{FromValue, Value};

pub(super) struct Table<'a> {
    entries: &'a DeTable<'a>,
    /// Where it starts in the text.
    pub at: usize,
    /// Every key asked for so far, which in the end is every valid key.
    asked: Vec<&'static str>,
    pub models: &'a Models,
}

impl<'a> Value<'a> {
    pub fn table(self, what: &str) -> Read<Table<'a>> {
        let entries = self.raw.get_ref().as_table().ok_or_else(|| self.expected(what))?;
        Ok(Table::new(entries, self.at(), self.models))
    }
}

impl<'a> Table<'a> {
    pub fn new(entries: &'a DeTable<'a>, at: usize, models: &'a Models) -> Self {
        Self { entries, at, asked: Vec::with_capacity(24), models }
    }

    pub fn value(&mut self, key: &'static str) -> Option<Value<'a>> {
        if !self.asked.contains(&key) {
            self.asked.push(key);
        }
        self.entries.get(key).map(|raw| Value { key, raw, models: self.models })
    }

    pub fn optional<T: FromValue>(&mut self, key: &'static str) -> Read<Option<T>> {
        self.value(key).map(Value::read).transpose()
    }

    pub fn required<T: FromValue>(&mut self, key: &'static str) -> Read<T> {
        self.required_value(key)?.read()
    }

    pub fn required_value(&mut self, key: &'static str) -> Read<Value<'a>> {
        self.value(key).ok_or_else(|| self.missing(key))
    }

    /// Overwrites `field` if the key is there.
    pub fn update<T: FromValue>(&mut self, key: &'static str, field: &mut T) -> Read {
        if let Some(value) = self.optional(key)? {
            *field = value;
        }
        Ok(())
    }

    /// Hands a key's value, if it is given, to one of a definition's setters.
    pub fn set<D, T: FromValue>(&mut self, key: &'static str, def: D, setter: impl Fn(D, T) -> D) -> Read<D> {
        Ok(self.optional(key)?.into_iter().fold(def, setter))
    }

    /// Refuses a table that has none of `keys`. Call it last: a misspelt key is the likelier cause.
    pub fn require_any(&self, keys: &[&str]) -> Read {
        self.finish()?;
        if keys.iter().any(|key| self.entries.contains_key(*key)) {
            return Ok(());
        }
        Err(Mistake::new(self.at, format!("needs `{}`", keys.join("` or `"))))
    }

    /// Refuses `key` unless `needed` is there too.
    pub fn require_with(&mut self, key: &'static str, needed: &str) -> Read {
        match self.value(key) {
            Some(value) if !self.entries.contains_key(needed) => {
                self.finish().and(Err(value.mistake(format!("means nothing without `{needed}`"))))
            }
            _ => Ok(()),
        }
    }

    /// Refuses any of `keys`, which `given` rules out.
    pub fn refuse_beside(&self, given: &str, keys: &[&'static str]) -> Read {
        let found = keys
            .iter()
            .find_map(|&key| Some(Value { key, raw: self.entries.get(key)?, models: self.models }));
        found.map_or(Ok(()), |value| Err(value.mistake(format!("cannot be given with `{given}`"))))
    }

    /// Refuses the first key that was never asked for.
    pub fn finish(&self) -> Read {
        let Some((at, key)) = self.unasked().min() else { return Ok(()) };
        Err(Mistake::new(at, format!("unknown key `{}`", excerpt(key))).key(key).among(key, &self.asked))
    }

    fn unasked(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let keys = self.entries.keys().map(|key| (key.span().start, &**key.get_ref()));
        keys.filter(|(_, key)| !self.asked.contains(key))
    }

    fn missing(&self, key: &str) -> Mistake {
        let slip = nearest(key, self.unasked().map(|(_, given)| given));
        let Some((at, given)) = self.unasked().find(|&(_, given)| Some(given) == slip) else {
            return Mistake::new(self.at, format!("`{key}` is missing")).key(key);
        };
        let mistake = Mistake::new(at, format!("`{key}` is missing, but there is `{}`", excerpt(given)));
        Mistake { suggestion: Some(key.into()), ..mistake.key(given) }
    }
}

type Edit<P> = Box<dyn Fn(&mut P) + Send + Sync>;

/// The properties that a table gives, to be laid over the defaults or over an object's own.
pub(super) struct Edits<P>(Vec<Edit<P>>);

impl<P: 'static> Edits<P> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    pub fn read<T>(&mut self, table: &mut Table<'_>, key: &'static str, field: fn(&mut P) -> &mut T) -> Read
    where
        T: FromValue + Clone + Send + Sync + 'static,
    {
        if let Some(value) = table.optional::<T>(key)? {
            self.add(move |props| *field(props) = value.clone());
        }
        Ok(())
    }

    pub fn add(&mut self, edit: impl Fn(&mut P) + Send + Sync + 'static) {
        self.0.push(Box::new(edit));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, props: &mut P) {
        self.0.iter().for_each(|edit| edit(props));
    }

    pub fn over_defaults(&self) -> P
    where
        P: Default,
    {
        let mut props = P::default();
        self.apply(&mut props);
        props
    }
}
