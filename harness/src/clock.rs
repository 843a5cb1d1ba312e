//! The time that work takes. The comparison with Rapier uses this file too.

use std::time::{Duration, Instant};

/// Runs `work` and gives its time in microseconds.
pub fn micros(work: impl FnOnce()) -> f64 {
    let start = now();
    work();
    (now() - start).as_secs_f64() * 1e6
}

/// The same by the wall clock, for work on several threads.
pub fn wall_micros(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

/// This thread's processor time. A busy machine interrupts a long sample more often than a short
/// one, so the wall clock would favour the quicker work.
#[cfg(unix)]
fn now() -> Duration {
    use rustix::time::{ClockId, clock_gettime};
    clock_gettime(ClockId::ThreadCPUTime).try_into().expect("processor time is not negative")
}

/// The wall clock, since other systems count a thread's time too coarsely.
#[cfg(not(unix))]
fn now() -> Duration {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}
