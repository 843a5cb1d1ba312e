//! Rollback on ggrs: `rollback` runs one session, and `net` builds whole matches on it.

#![no_std]

extern crate alloc;
extern crate std;

pub mod net;
pub mod rollback;
