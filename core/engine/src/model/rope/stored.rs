//! The bytes of a rope's segmentation. The first says which form follows, so those of format 1 still open.

use alloc::vec::Vec;
use alloc::{fmt, vec};

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Rope;
use super::spacing::{Segmentation, Spacing};
use crate::Fx;

/// Nothing follows.
const AS_MADE: u8 = 0;
/// The length of the first segment and the spacing follow. Only format 1 wrote this.
const UNEVEN_ENDS: u8 = 1;
const LISTED: u8 = 2;

impl Serialize for Segmentation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Listed<'a> {
            form: u8,
            spacing: Spacing,
            places: &'a [Fx],
        }

        match self.spacing {
            None => AS_MADE.serialize(serializer),
            Some(spacing) => Listed { form: LISTED, spacing, places: &self.places }.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Segmentation {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(3, Forms)
    }
}

struct Forms;

impl<'de> Visitor<'de> for Forms {
    type Value = Segmentation;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a rope's segmentation")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Segmentation, A::Error> {
        let (spacing, places) = match next(&mut parts)? {
            AS_MADE => (None, Vec::new()),
            UNEVEN_ENDS => {
                let first = next(&mut parts)?;
                (Some(next(&mut parts)?), vec![first])
            }
            LISTED => (Some(next(&mut parts)?), next(&mut parts)?),
            _ => return Err(Error::custom("a rope's segments are of no known form")),
        };
        Ok(Segmentation { spacing, places })
    }
}

fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(parts: &mut A) -> Result<T, A::Error> {
    parts.next_element()?.ok_or_else(|| Error::custom("a rope's segments end too early"))
}

impl Rope {
    /// Works out the places of a decoded rope that has only its first segment's length.
    pub(super) fn list_stored_places(&mut self) {
        let (count, Segmentation { spacing, places }) = (self.segments(), &mut self.segmentation);
        if let (Some(Spacing { inner, .. }), &[first]) = (*spacing, &places[..]) {
            let between = (1..count).map(|index| first + inner.times(index - 1));
            *places = [Fx::ZERO].into_iter().chain(between).chain([self.rest_length]).collect();
        }
    }
}
