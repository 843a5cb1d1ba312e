//! From a tree back to a value. It also takes the plainer tree of a printed one.

use alloc::format;
use core::str::FromStr;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, IntoDeserializer, VariantAccess, Visitor,
};

use super::Tree;
use crate::id::Key;
use crate::{Fx, Wide};

impl Tree {
    fn parsed<T: FromStr>(&self) -> Result<T, Error> {
        self.number().ok_or_else(|| Error::custom(format!("{self} is not a number that fits here")))
    }

    /// The key of an id, or of its text such as `body#3.0`.
    fn key(&self) -> Option<Key> {
        match self {
            Self::Id(_, key) => Some(*key),
            Self::Text(text) => {
                let (slot, generation) = text.split_once('#')?.1.split_once('.')?;
                Some(Key { slot: slot.parse().ok()?, generation: generation.parse().ok()? })
            }
            _ => None,
        }
    }
}

impl<'de> IntoDeserializer<'de> for &Tree {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for &Tree {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Tree::Bool(truth) => visitor.visit_bool(*truth),
            Tree::Number(digits) if digits.starts_with('-') => visitor.visit_i64(self.parsed()?),
            Tree::Number(_) => visitor.visit_u64(self.parsed()?),
            Tree::Text(text) => visitor.visit_str(text),
            Tree::Vector(items) | Tree::List(items) => {
                SeqDeserializer::new(items.iter()).deserialize_any(visitor)
            }
            Tree::Record(fields) => MapDeserializer::new(fields.iter().map(|(name, value)| (&**name, value)))
                .deserialize_any(visitor),
            _ => Err(Error::custom(format!("{self} does not belong here"))),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Tree::None => visitor.visit_none(),
            Tree::Text(text) if text == "none" => visitor.visit_none(),
            Tree::Some(value) => visitor.visit_some(&**value),
            value => visitor.visit_some(value),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match (name, self, self.key()) {
            ("Fx", ..) => visitor.visit_newtype_struct(self.parsed::<Fx>()?.to_bits().into_deserializer()),
            ("Wide", ..) => {
                visitor.visit_newtype_struct(self.parsed::<Wide>()?.to_bits().into_deserializer())
            }
            ("GeometryId", Tree::Text(digits), _) => visitor.visit_newtype_struct(
                u128::from_str_radix(digits, 16).map_err(Error::custom)?.into_deserializer(),
            ),
            (_, _, Some(key)) if name.ends_with("Id") => visitor.visit_newtype_struct(&Tree::of(&key)),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        if let Tree::Record(fields) = self
            && let Some((name, _)) = fields.iter().find(|(name, _)| !known.contains(&&**name))
        {
            return Err(Error::unknown_field(name, known));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let (name, content) = match self {
            Tree::Variant(name, None) => return visitor.visit_enum((&**name).into_deserializer()),
            Tree::Text(name) => return visitor.visit_enum(name.as_str().into_deserializer()),
            Tree::Variant(name, Some(content)) => (name, &**content),
            Tree::Record(fields) if fields.len() == 1 => (&fields[0].0, &fields[0].1),
            _ => return Err(Error::custom(format!("{self} is neither a word nor a table with one key"))),
        };
        visitor.visit_enum(Variant(name, content))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple
        tuple_struct map identifier ignored_any
    }
}

/// A variant's name and content.
struct Variant<'a>(&'a str, &'a Tree);

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Error> {
        seed.deserialize(self.0.into_deserializer()).map(|variant| (variant, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Err(Error::custom(format!("{} takes no value", self.0)))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.1)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Error> {
        self.1.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.1.deserialize_struct("", known, visitor)
    }
}
