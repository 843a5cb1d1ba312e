//! Values to bytes and checksums, and back. Nothing else names `bincode`, and docs/formats.md gives
//! the encoding, so the crate can be replaced without moving a byte.

mod earlier;

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use bincode::config::{self, Config};
use bincode::enc::write::Writer;
use bincode::error::{DecodeError, EncodeError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::limits::MAX_SNAPSHOT_BYTES;

const fn format() -> impl Config {
    config::standard()
        .with_little_endian()
        .with_fixed_int_encoding()
        .with_limit::<{ MAX_SNAPSHOT_BYTES as usize }>()
}

/// The XXH3-128 of bytes.
pub fn checksum(bytes: &[u8]) -> u128 {
    xxh3_128(bytes)
}

/// Appends a value's bytes. Only a `Serialize` from outside the crate can fail.
pub fn try_encode<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) -> Result<(), String> {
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
pub fn encode<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) {
    let outcome = try_encode(value, bytes);
    debug_assert!(outcome.is_ok(), "{outcome:?}");
}

/// Takes one value off the front of `bytes`.
pub fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, String> {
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

/// The same for one that was written in a format version, which may lack fields that it has now.
pub fn take_of_format<T: DeserializeOwned>(bytes: &mut &[u8], version: u32) -> Result<T, String> {
    if earlier::lacks_fields(version) { earlier::take(bytes, version) } else { take(bytes) }
}

/// Decodes a value that fills `bytes` exactly.
pub fn decode<'a, T: Deserialize<'a>>(mut bytes: &'a [u8]) -> Result<T, String> {
    let value = take(&mut bytes)?;
    if bytes.is_empty() { Ok(value) } else { Err(format!("{} bytes follow the end", bytes.len())) }
}

#[cfg(test)]
mod tests {
    use super::*;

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
