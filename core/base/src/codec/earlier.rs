//! Reads the values of an earlier format version, whose structs end before the fields that were added since, and
//! have some that have gone.

use alloc::string::{String, ToString};

use serde::de::value::Error;
use serde::de::{
    DeserializeOwned, DeserializeSeed, EnumAccess, Error as _, IntoDeserializer, SeqAccess, VariantAccess,
    Visitor,
};
use serde::{Deserialize, Deserializer};

/// A struct, its first field that a format version has added, and that version. Such fields come last, and have
/// `#[serde(default)]`.
const ADDED: &[(&str, &str, u32)] = &[
    ("Actor", "brushes", 2),
    ("Body", "gait", 2),
    ("BodyProps", "centre_of_mass", 2),
    ("Contact", "parts", 2),
    ("Coupling", "datum", 2),
    ("Event", "touch", 2),
    ("Graze", "slip", 2),
    ("Header", "random", 2),
    ("JointProps", "suspension", 2),
    ("Reading", "detail", 2),
    ("RopeProps", "bending_stiffness", 2),
];

/// A field that has gone, by its size in bytes.
#[derive(Clone, Copy)]
enum Gone {
    Value(usize),
    /// The size is that of each item.
    List(usize),
}

/// A struct, a field of it, the version in which what followed that field went, and what that was.
const GONE: &[(&str, &str, u32, &[Gone])] =
    &[("Actor", "tensions", 2, &[Gone::List(28), Gone::List(120)]), ("Graze", "push", 2, &[Gone::Value(24)])];

pub(super) fn lacks_fields(version: u32) -> bool {
    ADDED.iter().any(|&(.., since)| version < since)
}

pub(super) fn take<T: DeserializeOwned>(bytes: &mut &[u8], version: u32) -> Result<T, String> {
    let mut reader = Reader { bytes, version };
    let value = T::deserialize(&mut reader).map_err(|error| error.to_string())?;
    *bytes = reader.bytes;
    Ok(value)
}

struct Reader<'de> {
    bytes: &'de [u8],
    version: u32,
}

impl<'de> Reader<'de> {
    fn next<T: Deserialize<'de>>(&mut self) -> Result<T, Error> {
        super::take(&mut self.bytes).map_err(Error::custom)
    }

    fn pass_over(&mut self, gone: Gone) -> Result<(), Error> {
        let size = match gone {
            Gone::Value(size) => Some(size),
            Gone::List(each) => {
                usize::try_from(self.next::<u64>()?).ok().and_then(|count| count.checked_mul(each))
            }
        };
        self.bytes = size
            .and_then(|size| self.bytes.get(size..))
            .ok_or_else(|| Error::custom("the data ends too early"))?;
        Ok(())
    }
}

macro_rules! plain {
    ($($method:ident => $visit:ident,)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.next()?)
        }
    )+};
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    plain! {
        deserialize_bool => visit_bool, deserialize_u8 => visit_u8, deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32, deserialize_u64 => visit_u64, deserialize_u128 => visit_u128,
        deserialize_i8 => visit_i8, deserialize_i16 => visit_i16, deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64, deserialize_i128 => visit_i128,
        deserialize_str => visit_borrowed_str, deserialize_string => visit_borrowed_str,
        deserialize_bytes => visit_borrowed_bytes, deserialize_byte_buf => visit_borrowed_bytes,
    }

    serde::forward_to_deserialize_any!(f32 f64 char map identifier ignored_any unit_struct);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("a value is of a type that no format has"))
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.next()? { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let count = usize::try_from(self.next::<u64>()?).ok().filter(|&count| count <= self.bytes.len());
        self.deserialize_tuple(count.ok_or_else(|| Error::custom("the data ends too early"))?, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, left: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(Items { reader: self, left, gone: None })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        count: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(count, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let is_later = |own: &&str| {
            ADDED.iter().any(|&(of, field, since)| (of, field) == (name, own) && self.version < since)
        };
        let count = fields.iter().position(is_later).unwrap_or(fields.len());
        let gone = GONE.iter().find(|&&(of, _, since, _)| of == name && self.version < since);
        let gone = gone.and_then(|&(_, field, _, gone)| {
            Some((count - 1 - fields.iter().position(|&own| own == field)?, gone))
        });
        visitor.visit_seq(Items { reader: self, left: count, gone })
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        visitor.visit_enum(self)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: usize,
    /// How many are left where fields have gone, and those fields.
    gone: Option<(usize, &'static [Gone])>,
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        let value = seed.deserialize(&mut *self.reader)?;
        let gone = self.gone.filter(|gone| gone.0 == left).map_or(&[][..], |gone| gone.1);
        gone.iter().try_for_each(|&gone| self.reader.pass_over(gone))?;
        Ok(Some(value))
    }
}

impl<'de> EnumAccess<'de> for &mut Reader<'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Result<(V::Value, Self), Error> {
        Ok((seed.deserialize(self.next::<u32>()?.into_deserializer())?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Reader<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, count: usize, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(count, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
