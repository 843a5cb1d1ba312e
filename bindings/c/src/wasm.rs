//! What JavaScript needs beside the C interface: memory for arguments, and the cause of a trap.

use std::alloc::{Layout, alloc, dealloc};

use crate::TlStatus;

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), align_of::<f64>()).ok()
}

/// A panic cannot be caught here. It traps, and JavaScript then reads its message.
#[unsafe(no_mangle)]
extern "C" fn tl_wasm_start() {
    std::panic::set_hook(Box::new(|panic| _ = TlStatus::Panic.because(panic).report()));
}

/// Null if there is no room.
#[unsafe(no_mangle)]
extern "C" fn tl_wasm_allocate(size: usize) -> *mut u8 {
    layout(size).map_or(std::ptr::null_mut(), |layout| unsafe { alloc(layout) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tl_wasm_free(memory: *mut u8, size: usize) {
    layout(size).into_iter().for_each(|layout| unsafe { dealloc(memory, layout) });
}
