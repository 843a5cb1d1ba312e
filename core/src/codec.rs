//! Values to bytes and hashes, and back. Nothing else names `bincode`, and docs/formats.md gives
//! the encoding, so the crate can be replaced without moving a byte.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use bincode::config::{self, Config};
use bincode::enc::write::Writer;
use bincode::error::{DecodeError, EncodeError};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::limits::MAX_SNAPSHOT_BYTES;

const fn format() -> impl Config {
    config::standard()
        .with_little_endian()
        .with_fixed_int_encoding()
        .with_limit::<{ MAX_SNAPSHOT_BYTES as usize }>()
}

/// The XXH3-128 of bytes.
pub(crate) fn checksum(bytes: &[u8]) -> u128 {
    xxh3_128(bytes)
}

/// Appends a value's bytes. Only a `Serialize` from outside the crate can fail.
pub(crate) fn try_encode<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) -> Result<(), String> {
    struct Append<'a>(&'a mut Vec<u8>);

    impl Writer for Append<'_> {
        #[inline(always)]
        fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
            self.0.extend_from_slice(bytes);
            Ok(())
        }
    }

    bincode::serde::encode_into_writer(value, Append(bytes), format()).map_err(|error| error.to_string())
}

/// Appends the bytes of one of the crate's own values.
pub(crate) fn encode<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) {
    let outcome = try_encode(value, bytes);
    debug_assert!(outcome.is_ok(), "{outcome:?}");
}

/// Takes one value off the front of `bytes`.
pub(crate) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, String> {
    let (value, used) =
        bincode::serde::borrow_decode_from_slice(bytes, format()).map_err(|error| match error {
            DecodeError::UnexpectedEnd { .. } => "the data ends too early".to_string(),
            DecodeError::LimitExceeded => "a length is beyond the limit".to_string(),
            DecodeError::OtherString(cause) => cause,
            other => format!("a value is malformed ({other})"),
        })?;
    *bytes = &bytes[used..];
    Ok(value)
}

/// Decodes a value that fills `bytes` exactly.
pub(crate) fn decode<'a, T: Deserialize<'a>>(mut bytes: &'a [u8]) -> Result<T, String> {
    let value = take(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(format!("{} bytes follow the end", bytes.len())) }
}

/// Hashes values' bytes without allocating. The result is the [`checksum`] of those bytes.
pub(crate) struct Digest {
    pending: [u8; Self::BUFFER],
    used: usize,
    /// Most pages fit the buffer, and hashing them in one call is faster.
    stream: Option<Xxh3Default>,
}

impl Digest {
    const BUFFER: usize = 4096;

    pub fn new() -> Self {
        Self { pending: [0; Self::BUFFER], used: 0, stream: None }
    }

    pub fn add<T: Serialize + ?Sized>(&mut self, value: &T) {
        let outcome = bincode::serde::encode_into_writer(value, &mut *self, format());
        debug_assert!(outcome.is_ok(), "{outcome:?}");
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

    #[cold]
    fn spill(&mut self, more: &[u8]) {
        let stream = self.stream.get_or_insert_with(Xxh3Default::new);
        stream.update(&self.pending[..core::mem::take(&mut self.used)]);
        stream.update(more);
    }
}

impl Writer for Digest {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        match self.pending.get_mut(self.used..self.used + bytes.len()) {
            Some(room) => {
                room.copy_from_slice(bytes);
                self.used += bytes.len();
            }
            None => self.spill(bytes),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_is_the_checksum_of_the_encoding_at_any_length() {
        let mut digest = Digest::new();
        for count in [0, 1, 510, 511, 512, 5000, 3] {
            let (values, mut bytes) = ((0..count).collect::<Vec<u64>>(), Vec::new());
            encode(&values, &mut bytes);
            digest.add(&values);
            assert_eq!(digest.finish(), checksum(&bytes), "{count} values");
        }
    }

    #[test]
    fn integers_are_little_endian_and_of_fixed_width() {
        let mut bytes = Vec::new();
        encode(&(1u32, Some(-2i64), "a"), &mut bytes);
        assert_eq!(
            bytes,
            [1, 0, 0, 0, 1, 254, 255, 255, 255, 255, 255, 255, 255, 1, 0, 0, 0, 0, 0, 0, 0, b'a']
        );
    }

    #[test]
    fn false_lengths_and_trailing_bytes_are_refused() {
        assert!(decode::<Vec<u64>>(&[0xff; 9]).is_err());
        assert!(decode::<crate::Name>(&[0xff; 9]).is_err());
        assert_eq!(decode::<u8>(&[1, 2]), Err("1 bytes follow the end".into()));
    }
}
