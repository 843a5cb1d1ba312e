//! How a call fails, and the guard that keeps a panic from crossing.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tautline::scene::SceneError;
use tautline::{Error, replay};

/// How a call went. One that fails has changed nothing, unless its status says so.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TlStatus {
    Ok = 0,
    /// A pointer is null.
    Null = 1,
    /// An id's object is gone, or a slot is empty.
    Missing = 2,
    /// The buffer is too short, and was not written. The count that it needs was.
    ShortBuffer = 3,
    /// A text was refused. `tl_error_line` and `tl_error_column` say where.
    BadText = 4,
    /// A value is out of range, or makes no sense for its object.
    Invalid = 5,
    /// Bytes are not a snapshot or a replay that this build can use.
    BadBytes = 6,
    /// A replay does not repeat its hashes.
    Desync = 7,
    /// The world made its step, but refused a command of its scene and skipped that tick's later ones.
    Skipped = 8,
    /// A fault in the library. The world can now only be destroyed.
    Panic = 9,
}

pub(crate) struct Failure {
    status: TlStatus,
    message: String,
    /// The line and the column in a text.
    place: [u32; 2],
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl TlStatus {
    #[cold]
    pub(crate) fn because(self, message: impl Display) -> Failure {
        Failure { status: self, message: message.to_string(), place: [0; 2] }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Missing { .. } => TlStatus::Missing,
            Error::Damaged { .. } | Error::MissingGeometry { .. } | Error::NewerFormat { .. } => {
                TlStatus::BadBytes
            }
            _ => TlStatus::Invalid,
        }
        .because(error)
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        Self {
            place: [error.line, error.column].map(Option::unwrap_or_default),
            ..TlStatus::BadText.because(error)
        }
    }
}

impl From<replay::Error> for Failure {
    fn from(error: replay::Error) -> Self {
        match error {
            replay::Error::Mismatch { .. } | replay::Error::Refused { .. } => TlStatus::Desync,
            _ => TlStatus::BadBytes,
        }
        .because(error)
    }
}

thread_local! {
    static LAST: RefCell<(CString, [u32; 2])> = RefCell::default();
}

impl Failure {
    pub fn with_status(self, status: TlStatus) -> Self {
        Self { status, ..self }
    }

    /// Makes this the thread's last failure.
    #[cold]
    pub fn report(self) -> TlStatus {
        let message = CString::new(self.message.replace('\0', "\\0")).unwrap_or_default();
        // A host may call while its thread ends.
        _ = LAST.try_with(|last| last.replace((message, self.place)));
        self.status
    }

    fn of_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let cause = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        TlStatus::Panic.because(format_args!("a fault in tautline: {cause}"))
    }
}

/// Runs a call, and turns its failure or its panic into a status.
pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> TlStatus {
    let outcome =
        catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| Err(Failure::of_panic(&*payload)));
    outcome.map_or_else(Failure::report, |()| TlStatus::Ok)
}

/// Why this thread's last call that failed did so, in UTF-8. It is valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn tl_error_message() -> *const c_char {
    LAST.try_with(|last| last.borrow().0.as_ptr()).unwrap_or(c"".as_ptr())
}

/// The line of the text that this failure is about, from 1, or 0 if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn tl_error_line() -> u32 {
    LAST.try_with(|last| last.borrow().1[0]).unwrap_or_default()
}

/// The character in that line, from 1.
#[unsafe(no_mangle)]
pub extern "C" fn tl_error_column() -> u32 {
    LAST.try_with(|last| last.borrow().1[1]).unwrap_or_default()
}
