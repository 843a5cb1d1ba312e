//! Hashes values' bytes without allocating.
//!
//! It writes the encoding of docs/formats.md itself, since the general encoder spends several times as long on a
//! number. A test holds that the result is the [`checksum`] of that encoder's bytes.

use core::fmt;

use serde::ser::{self, Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3Default;

use crate::codec::checksum;

pub struct Digest {
    /// The end is room for one number more, so that writing one needs no check of its own.
    pending: [u8; Self::BUFFER + size_of::<u128>()],
    used: usize,
    /// Most pages fit the buffer, and hashing them in one call is faster.
    stream: Option<Xxh3Default>,
}

impl Default for Digest {
    #[inline]
    fn default() -> Self {
        Self { pending: [0; _], used: 0, stream: None }
    }
}

impl Digest {
    const BUFFER: usize = 8192;

    #[inline]
    pub fn add<T: Serialize + ?Sized>(&mut self, value: &T) {
        let outcome = value.serialize(self);
        debug_assert!(outcome.is_ok(), "the crate's own values always have an encoding");
    }

    /// The hash of all that was added. The digest is then empty again.
    pub fn finish(&mut self) -> u128 {
        let pending = &self.pending[..core::mem::take(&mut self.used)];
        let Some(stream) = &mut self.stream else {
            return checksum(pending);
        };
        stream.update(pending);
        let hash = stream.digest128();
        self.stream = None;
        hash
    }

    #[inline(always)]
    fn write<const N: usize>(&mut self, bytes: [u8; N]) -> Written {
        let mut at = self.used;
        if at > Self::BUFFER {
            self.spill();
            at = 0;
        }
        self.pending[at..at + N].copy_from_slice(&bytes);
        self.used = at + N;
        Ok(())
    }

    /// Makes room for a few numbers at once, which lets the compiler drop their own checks.
    #[inline(always)]
    fn with_room(&mut self, count: usize) -> &mut Self {
        if count <= 4 && self.used > Self::BUFFER - count * size_of::<i64>() {
            self.spill();
            self.used = 0;
        }
        self
    }

    #[cold]
    #[inline(never)]
    fn spill(&mut self) {
        self.stream.get_or_insert_with(Xxh3Default::new).update(&self.pending[..self.used]);
    }

    #[inline(always)]
    fn count(&mut self, count: Option<usize>) -> Result<&mut Self, Unencodable> {
        self.write((count.ok_or(Unencodable)? as u64).to_le_bytes()).map(|()| self)
    }

    #[inline(always)]
    fn variant(&mut self, index: u32) -> Result<&mut Self, Unencodable> {
        self.write(index.to_le_bytes()).map(|()| self)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the value has no encoding")]
pub struct Unencodable;

impl ser::Error for Unencodable {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}

type Written = Result<(), Unencodable>;
type Label = &'static str;

macro_rules! methods {
    ($($name:ident $(<$value:ident>)? ($digest:ident $(, $argument:tt: $type:ty)*) -> $output:ty = $body:expr;)+) => {$(
        #[inline(always)]
        fn $name $(<$value: Serialize + ?Sized>)? (self $(, $argument: $type)*) -> Result<$output, Unencodable> {
            let $digest = self;
            $body
        }
    )+};
}

macro_rules! numbers {
    ($($name:ident: $type:ty),+) => {
        methods!($($name(digest, value: $type) -> () = digest.write(value.to_le_bytes());)+);
    };
}

impl Serializer for &mut Digest {
    type Ok = ();
    type Error = Unencodable;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    numbers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);

    methods! {
        serialize_f32(_digest, _: f32) -> () = Err(Unencodable);
        serialize_f64(_digest, _: f64) -> () = Err(Unencodable);
        serialize_char(_digest, _: char) -> () = Err(Unencodable);
        serialize_bool(digest, value: bool) -> () = digest.write([value.into()]);
        serialize_str(digest, text: &str) -> () = digest.serialize_bytes(text.as_bytes());
        serialize_bytes(digest, bytes: &[u8]) -> () = bytes.serialize(digest);
        serialize_none(digest) -> () = digest.write([0]);
        serialize_some<T>(digest, value: &T) -> () = digest.write([1]).and_then(|()| value.serialize(digest));
        serialize_unit(_digest) -> () = Ok(());
        serialize_unit_struct(_digest, _: Label) -> () = Ok(());
        serialize_unit_variant(digest, _: Label, index: u32, _: Label) -> () = digest.variant(index).map(drop);
        serialize_newtype_struct<T>(digest, _: Label, value: &T) -> () = value.serialize(digest);
        serialize_newtype_variant<T>(digest, _: Label, index: u32, _: Label, value: &T) -> () =
            value.serialize(digest.variant(index)?);
        serialize_seq(digest, count: Option<usize>) -> Self = digest.count(count);
        serialize_map(digest, count: Option<usize>) -> Self = digest.count(count);
        serialize_tuple(digest, count: usize) -> Self = Ok(digest.with_room(count));
        serialize_tuple_struct(digest, _: Label, _: usize) -> Self = Ok(digest);
        serialize_struct(digest, _: Label, count: usize) -> Self = Ok(digest.with_room(count));
        serialize_tuple_variant(digest, _: Label, index: u32, _: Label, _: usize) -> Self = digest.variant(index);
        serialize_struct_variant(digest, _: Label, index: u32, _: Label, _: usize) -> Self = digest.variant(index);
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, _: &T) -> Written {
        Err(Unencodable)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! compounds {
    ($($trait:ident: $($method:ident($($label:ty)?)),+;)+) => {$(
        impl ser::$trait for &mut Digest {
            type Ok = ();
            type Error = Unencodable;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $label,)? value: &T) -> Written {
                    value.serialize(&mut **self)
                }
            )+

            #[inline(always)]
            fn end(self) -> Written {
                Ok(())
            }
        }
    )+};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key(), serialize_value();
    SerializeStruct: serialize_field(Label);
    SerializeStructVariant: serialize_field(Label);
}

#[cfg(test)]
mod tests {
    use alloc::collections::BTreeMap;
    use alloc::vec::Vec;

    use super::*;
    use crate::codec::encode;

    #[derive(serde::Serialize)]
    enum Form {
        Unit,
        New(i128),
        Tuple(bool, [i16; 2]),
        Named { text: &'static str, map: BTreeMap<u8, Option<u32>> },
    }

    #[test]
    fn a_digest_is_the_checksum_of_the_encoding_for_any_form_and_length() {
        let form = |at: u32| match at % 4 {
            0 => Form::Unit,
            1 => Form::New(-i128::from(at)),
            2 => Form::Tuple(at > 9, [-1, 2]),
            _ => Form::Named { text: "é!", map: [(1, None), (2, Some(at))].into() },
        };
        let mut digest = Digest::default();
        for count in (0..8).chain(500..560).chain([5000, 3]) {
            let (values, mut bytes) = ((0..count).map(form).collect::<Vec<_>>(), Vec::new());
            encode(&values, &mut bytes);
            digest.add(&values);
            assert_eq!(digest.finish(), checksum(&bytes), "{count} values");
        }
    }
}
