//! Reading and writing the caller's memory. Each function needs the crate's contract on pointers to hold.

use std::ffi::{CStr, c_char};
use std::slice;

use crate::TlStatus;
use crate::status::{Failure, Outcome};

#[cold]
pub(crate) fn null(name: &str) -> Failure {
    TlStatus::Null.because(format_args!("`{name}` is null"))
}

pub(crate) unsafe fn read_text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    if text.is_null() {
        return Err(null(name));
    }
    let text = unsafe { CStr::from_ptr(text) }.to_str();
    text.map_err(|error| TlStatus::BadText.because(format_args!("`{name}` is not UTF-8: {error}")))
}

pub(crate) unsafe fn read_bytes<'a>(bytes: *const u8, size: u32) -> Outcome<&'a [u8]> {
    match (bytes.is_null(), size) {
        (_, 0) => Ok(&[]),
        (true, _) => Err(null("bytes")),
        (false, _) => Ok(unsafe { slice::from_raw_parts(bytes, size as usize) }),
    }
}

pub(crate) unsafe fn read_optional<T>(from: *const T) -> Option<T> {
    (!from.is_null()).then(|| unsafe { from.read_unaligned() })
}

pub(crate) unsafe fn write<T>(to: *mut T, name: &str, value: T) -> Outcome {
    if to.is_null() {
        return Err(null(name));
    }
    unsafe { to.write_unaligned(value) };
    Ok(())
}

/// A caller's array, and where the count of its items goes.
pub(crate) struct Buffer<T> {
    pub items: *mut T,
    pub capacity: u32,
    pub count: *mut u32,
}

impl<T> Buffer<T> {
    /// Writes the count, and refuses a buffer that cannot take so many.
    pub unsafe fn expect(&self, needed: usize) -> Outcome {
        let needed =
            u32::try_from(needed).map_err(|_| TlStatus::Invalid.because("the result is over 4 GiB"))?;
        if self.items.is_null() && self.capacity > 0 {
            return Err(null("buffer"));
        }
        unsafe { write(self.count, "count", needed) }?;
        if needed > self.capacity {
            let message = format_args!("the buffer holds {} items, and needs {needed}", self.capacity);
            return Err(TlStatus::ShortBuffer.because(message));
        }
        Ok(())
    }

    /// Writes so many items, or none.
    pub unsafe fn fill(&self, needed: usize, items: impl Iterator<Item = T>) -> Outcome {
        unsafe { self.expect(needed) }?;
        for (index, item) in items.take(needed).enumerate() {
            unsafe { self.items.add(index).write_unaligned(item) };
        }
        Ok(())
    }
}

impl Buffer<u8> {
    pub unsafe fn copy(&self, bytes: &[u8]) -> Outcome {
        unsafe { self.fill(bytes.len(), bytes.iter().copied()) }
    }
}

impl Buffer<c_char> {
    /// Writes a text with its final zero.
    pub unsafe fn text(&self, text: &str) -> Outcome {
        unsafe { self.fill(text.len() + 1, text.bytes().chain([0]).map(|byte| byte as c_char)) }
    }
}
