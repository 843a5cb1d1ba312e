//! Typed generational ids.

use core::fmt;

use serde::{Deserialize, Serialize};

/// A slot of a store, and how often that slot had been emptied when the key was issued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub slot: u32,
    pub generation: u32,
}

/// An id of one kind of object.
pub(crate) trait Id: Copy + fmt::Display {
    fn from_key(key: Key) -> Self;
    fn key(self) -> Key;
}

macro_rules! ids {
    ($($name:ident $kind:literal),+) => {$(
        #[doc = concat!("Names one ", $kind, " until it is removed, and nothing after that.")]
        ///
        /// Ids are part of the state: a rollback issues the same ones again, and so does every peer.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(Key);

        impl Id for $name {
            fn from_key(key: Key) -> Self {
                Self(key)
            }

            fn key(self) -> Key {
                self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}#{}.{}", $kind, self.0.slot, self.0.generation)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, formatter)
            }
        }
    )+};
}

ids!(BodyId "body", RopeId "rope", AttachmentId "attachment", JointId "joint");
ids!(AnchorId "anchor", ControlId "control");
ids!(AreaId "area", ActorId "actor");
ids!(HookGroupId "hook_group", LoopGroupId "loop_group");
