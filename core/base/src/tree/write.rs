//! From a value to its tree.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::str::FromStr;

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

use super::Tree;
use crate::id::Key;
use crate::{Fx, Wide};

/// Digits that read back as a number, which has these bits and so many of them below the point. Its `Display` will not
/// always do, since that rounds a number that is within a step of a short decimal.
fn decimal<T: ToString + FromStr + PartialEq>(number: T, bits: i128, point: u32) -> String {
    let short = number.to_string();
    if short.parse().is_ok_and(|read: T| read == number) {
        return short;
    }
    let mut rest = bits.unsigned_abs();
    let mut text = format!("{}{}.", if bits < 0 { "-" } else { "" }, rest >> point);
    for _ in 0..point.div_ceil(3) {
        rest = rest % (1 << point) * 10;
        text.push(char::from(b'0' + (rest >> point) as u8));
    }
    text
}

impl Tree {
    /// Only a `Serialize` from outside the crate can fail.
    pub fn try_of(value: &(impl Serialize + ?Sized)) -> Result<Self, Error> {
        value.serialize(Writer)
    }

    /// The tree of one of the crate's own values.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self::try_of(value).expect("the crate's values serialise")
    }

    pub(super) fn number<T: FromStr>(&self) -> Option<T> {
        if let Self::Number(digits) = self { digits.parse().ok() } else { None }
    }

    /// How one of the library's newtypes reads, if this is the content of one.
    fn readable(&self, newtype: &'static str) -> Option<Self> {
        Some(match newtype {
            "Fx" => Self::Number(self.number().map(|bits| decimal(Fx::from_bits(bits), bits.into(), 32))?),
            "Wide" => Self::Number(self.number().map(|bits| decimal(Wide::from_bits(bits), bits, 64))?),
            "GeometryId" | "StateHash" => Self::Text(format!("{:032x}", self.number::<u128>()?)),
            _ if matches!(self, Self::Record(fields) if fields.len() == 2) => {
                let (slot, generation) = (self.field("slot")?.number()?, self.field("generation")?.number()?);
                Self::Id(newtype.strip_suffix("Id")?, Key { slot, generation })
            }
            _ => return None,
        })
    }
}

struct Writer;

type Written = Result<Tree, Error>;

macro_rules! numbers {
    ($($method:ident($type:ty)),+) => {$(
        fn $method(self, value: $type) -> Written {
            Ok(Tree::Number(value.to_string()))
        }
    )+};
}

/// Floats are equal if their bits are, as a hash has it.
macro_rules! floats {
    ($($method:ident($type:ty)),+) => {$(
        fn $method(self, value: $type) -> Written {
            Ok(Tree::Number(if value.is_nan() { format!("nan({:#x})", value.to_bits()) } else { format!("{value:?}") }))
        }
    )+};
}

impl Serializer for Writer {
    type Ok = Tree;
    type Error = Error;
    type SerializeSeq = Parts;
    type SerializeTuple = Parts;
    type SerializeTupleStruct = Parts;
    type SerializeTupleVariant = Parts;
    type SerializeMap = Parts;
    type SerializeStruct = Parts;
    type SerializeStructVariant = Parts;

    numbers!(
        serialize_i8(i8),
        serialize_i16(i16),
        serialize_i32(i32),
        serialize_i64(i64),
        serialize_i128(i128)
    );
    numbers!(
        serialize_u8(u8),
        serialize_u16(u16),
        serialize_u32(u32),
        serialize_u64(u64),
        serialize_u128(u128)
    );
    floats!(serialize_f32(f32), serialize_f64(f64));

    /// It must see what a hash sees, and a readable form may round.
    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bool(self, value: bool) -> Written {
        Ok(Tree::Bool(value))
    }

    fn serialize_char(self, value: char) -> Written {
        Ok(Tree::Text(value.into()))
    }

    fn serialize_str(self, value: &str) -> Written {
        Ok(Tree::Text(value.into()))
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        Ok(Tree::Bytes(value.into()))
    }

    fn serialize_none(self) -> Written {
        Ok(Tree::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        Ok(Tree::Some(Tree::try_of(value)?.into()))
    }

    fn serialize_unit(self) -> Written {
        Ok(Tree::List(Vec::new()))
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written {
        Ok(Tree::Variant(variant.into(), None))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Written {
        Tree::try_of(value).map(|content| content.readable(name).unwrap_or(content))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        Ok(Tree::Variant(variant.into(), Some(Tree::try_of(value)?.into())))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts, Error> {
        Ok(Parts::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts, Error> {
        Ok(Parts::default())
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts, Error> {
        Ok(Parts::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Parts, Error> {
        Ok(Parts { name, ..Parts::default() })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts, Error> {
        Ok(Parts::default())
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Parts, Error> {
        Ok(Parts { name, ..Parts::default() })
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        name: &'static str,
        _: usize,
    ) -> Result<Parts, Error> {
        Ok(Parts { name, ..Parts::default() })
    }
}

/// What has been written of a value that holds others.
#[derive(Default)]
struct Parts {
    /// Of the struct or the variant.
    name: &'static str,
    fields: Vec<&'static str>,
    keys: Vec<Tree>,
    values: Vec<Tree>,
}

impl Parts {
    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        Tree::try_of(value).map(|tree| self.values.push(tree))
    }

    fn list(self) -> Tree {
        Tree::List(self.values)
    }

    fn record(self) -> Tree {
        match (self.name, &self.fields[..]) {
            ("Vec3", ["x", "y", "z"]) | ("Quat", ["x", "y", "z", "w"]) => Tree::Vector(self.values),
            _ => Tree::Record(self.fields.into_iter().map(Into::into).zip(self.values).collect()),
        }
    }

    fn variant(self, content: fn(Self) -> Tree) -> Tree {
        Tree::Variant(self.name.into(), Some(content(Self { name: "", ..self }).into()))
    }
}

macro_rules! parts {
    ($($trait:ident::$method:ident($($field:ident)?) => $end:expr;)+) => {$(
        impl ser::$trait for Parts {
            type Ok = Tree;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, $($field: &'static str,)? value: &T) -> Result<(), Error> {
                $(self.fields.push($field);)?
                self.push(value)
            }

            fn end(self) -> Written {
                let end: fn(Self) -> Tree = $end;
                Ok(end(self))
            }
        }
    )+};
}

parts! {
    SerializeSeq::serialize_element() => Self::list;
    SerializeTuple::serialize_element() => Self::list;
    SerializeTupleStruct::serialize_field() => Self::list;
    SerializeTupleVariant::serialize_field() => |parts| parts.variant(Self::list);
    SerializeStruct::serialize_field(field) => Self::record;
    SerializeStructVariant::serialize_field(field) => |parts| parts.variant(Self::record);
}

impl ser::SerializeMap for Parts {
    type Ok = Tree;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        Tree::try_of(key).map(|tree| self.keys.push(tree))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.push(value)
    }

    fn end(self) -> Written {
        Ok(Tree::Map(self.keys.into_iter().zip(self.values).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_beside_short_decimals_read_back_exactly() {
        for thousandths in -4_000..4_000 {
            for step in -2..=2 {
                let number = Fx::from_bits((thousandths << 32) / 1_000 + step);
                assert_eq!(Tree::of(&number).number(), Some(number));
                let number = Wide::from_bits((i128::from(thousandths) << 64) / 1_000 + i128::from(step));
                assert_eq!(Tree::of(&number).number(), Some(number));
            }
        }
    }
}
