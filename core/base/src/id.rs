//! Typed generational ids.

use core::fmt;

use serde::{Deserialize, Serialize};

/// A slot of a store, and how often that slot had been emptied when the key was issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    pub slot: u32,
    pub generation: u32,
}

/// An id of one kind of object.
#[doc(hidden)]
pub trait Id: Copy + fmt::Display {
    fn from_key(key: Key) -> Self;
    fn key(self) -> Key;
}

macro_rules! ids {
    ($($object:ident($name:ident): $kind:ident, $($_method:ident),+ in $_store:ident $_parts:tt $_tables:tt;)+) => {$(
        #[doc = concat!("Names one ", stringify!($kind), " until it is removed, and nothing after that.")]
        ///
        /// Ids are part of the state: a rollback issues the same ones again, and so does every peer.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(Key);

        impl Id for $name {
            #[inline]
            fn from_key(key: Key) -> Self {
                Self(key)
            }

            #[inline]
            fn key(self) -> Key {
                self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}#{}.{}", stringify!($kind), self.0.slot, self.0.generation)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, formatter)
            }
        }
    )+};
}

crate::object_kinds!(ids);

/// The 128-bit XXH3 hash of a `Geometry`'s content. It prints as 32 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GeometryId(u128);

impl GeometryId {
    #[doc(hidden)]
    pub fn of(content: &[u8]) -> Self {
        Self(crate::codec::checksum(content))
    }

    /// The hash as a number.
    pub const fn to_bits(self) -> u128 {
        self.0
    }
}

impl fmt::Display for GeometryId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

impl fmt::Debug for GeometryId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
