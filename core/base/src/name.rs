//! Objects' names.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use core::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::{Checked, Fault};
use crate::limits::MAX_NAME_BYTES;

/// An object's name, for errors, traces and look-ups. It is empty by default, and copying it
/// allocates nothing.
#[derive(Default, PartialEq, Eq, Hash)]
pub struct Name(Option<Arc<str>>);

impl Name {
    /// The name as text.
    #[inline]
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    #[doc(hidden)]
    pub fn check(&self) -> Checked {
        match self.len() {
            bytes if bytes <= MAX_NAME_BYTES as usize => Ok(()),
            bytes => {
                Err(Fault::new("name", format!("has {bytes} bytes, but may have {MAX_NAME_BYTES} at most")))
            }
        }
    }
}

impl Clone for Name {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// A save mostly finds the same name in place, and counting a reference is slow.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        if self.0.as_ref().map(|text| text.as_ptr()) != source.0.as_ref().map(|text| text.as_ptr()) {
            *self = source.clone();
        }
    }
}

impl core::ops::Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self((!text.is_empty()).then(|| text.into()))
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), formatter)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Name {
    /// Borrows the text, so that a false length fails before anything is allocated for it.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Text;

        impl serde::de::Visitor<'_> for Text {
            type Value = Name;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a name")
            }

            fn visit_str<E>(self, text: &str) -> Result<Name, E> {
                Ok(text.into())
            }
        }

        deserializer.deserialize_str(Text)
    }
}
