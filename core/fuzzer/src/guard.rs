//! Turns a panic into a fault, quietly.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::prelude::v1::*;
use std::sync::Once;

std::thread_local! {
    /// While this thread is guarded, where it last panicked.
    static PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(super) struct Panic {
    pub place: String,
    pub message: String,
}

/// Runs some work. The process's panic hook still hears of every panic outside such work.
pub(super) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let note = |place: &RefCell<Option<String>>| {
                place
                    .borrow_mut()
                    .as_mut()
                    .map(|place| *place = info.location().map(ToString::to_string).unwrap_or_default())
            };
            if PLACE.try_with(note).ok().flatten().is_none() {
                usual(info);
            }
        }));
    });
    let outer = PLACE.replace(Some(String::new()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let place = PLACE.replace(outer).unwrap_or_default();
    outcome.map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Panic { place, message: text.unwrap_or("it has no message").into() }
    })
}
