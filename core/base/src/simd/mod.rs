//! Vector arithmetic with the same bits on every processor, and the one place that chooses how to do it.
//!
//! Hot loops are written against [`Lanes`], [`Triples`] and [`Divider`](divider::Divider), and run through
//! [`dispatch!`](crate::dispatch).

#[cfg(all(feature = "std", target_arch = "x86_64"))]
mod avx512;
pub mod divider;
pub mod lanes;
mod operations;
mod plain;
pub mod triples;

#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[path = "avx2.rs"]
mod native;
#[cfg(all(feature = "std", target_arch = "aarch64", target_endian = "little"))]
#[path = "neon.rs"]
mod native;
#[cfg(all(feature = "std", target_arch = "wasm32", target_feature = "simd128"))]
#[path = "simd128.rs"]
mod native;
#[cfg(not(all(
    feature = "std",
    any(
        target_arch = "x86_64",
        all(target_arch = "aarch64", target_endian = "little"),
        all(target_arch = "wasm32", target_feature = "simd128")
    )
)))]
mod native {
    pub type Native = super::Plain;

    pub fn detect() -> Option<Native> {
        None
    }
}

#[cfg(all(feature = "std", target_arch = "x86_64"))]
use avx512::Broad;
use lanes::Lanes;
use native::Native;
pub use plain::Plain;
use triples::Triples;

/// No other family has a second width of lanes.
#[cfg(not(all(feature = "std", target_arch = "x86_64")))]
#[derive(Clone, Copy)]
pub enum Broad {}

#[cfg(not(all(feature = "std", target_arch = "x86_64")))]
impl Broad {
    fn detect() -> Option<Self> {
        None
    }

    pub fn enable<R>(self, _: impl FnOnce() -> R) -> R {
        match self {}
    }

    pub fn lanes(self) -> impl Lanes {
        Plain.lanes()
    }
}

/// One family of processors' way to do the arithmetic.
pub trait Backend: Copy {
    /// Runs work with the processor's features. All that the work calls must be inlined, or it is compiled without them.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;
    fn lanes(self) -> impl Lanes;
    fn triples(self) -> impl Triples;

    /// Whether a table is quicker than the processor's own division.
    fn divides_slowly(self) -> bool {
        false
    }
}

/// Which backend to use. The default is the quickest that this processor has.
#[derive(Clone, Copy)]
pub struct Level {
    pub native: Option<Native>,
    /// Lanes that are quicker than the backend's own.
    pub broad: Option<Broad>,
    pub divides_by_table: bool,
}

impl Level {
    pub const PLAIN: Self = Self { native: None, broad: None, divides_by_table: false };
}

impl Default for Level {
    fn default() -> Self {
        let native = native::detect();
        Self { native, broad: Broad::detect(), divides_by_table: native.is_some_and(Backend::divides_slowly) }
    }
}

impl PartialEq for Level {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let choices = |level: &Self| [level.native.is_some(), level.broad.is_some(), level.divides_by_table];
        choices(self) == choices(other)
    }
}

/// Compiles some work for each [`Backend`], and for each divider if it names one, and runs the one that a [`Level`]
/// picks.
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:ident => $work:expr) => {{
        use $crate::simd::Backend as _;
        match $level.native {
            Some($simd) => $simd.enable(
                #[inline(always)]
                || $work,
            ),
            None => {
                let $simd = $crate::simd::Plain;
                $simd.enable(|| $work)
            }
        }
    }};
    ($level:expr, $simd:ident, $divider:ident => $work:expr) => {{
        use $crate::simd::Backend as _;
        match $level {
            $crate::simd::Level { native: Some($simd), divides_by_table: true, .. } => {
                let $divider = $crate::simd::divider::Table;
                $simd.enable(
                    #[inline(always)]
                    || $work,
                )
            }
            level => {
                let $divider = $crate::simd::divider::Hardware;
                $crate::dispatch!(level, $simd => $work)
            }
        }
    }};
}

/// The same as [`dispatch!`](crate::dispatch) for work that needs only [`Lanes`], and so can take the broadest.
#[macro_export]
macro_rules! dispatch_lanes {
    ($level:expr, $lanes:ident => $work:expr) => {
        match $level.broad {
            Some(broad) => broad.enable(
                #[inline(always)]
                || {
                    let $lanes = broad.lanes();
                    $work
                },
            ),
            None => $crate::dispatch!($level, backend => {
                let $lanes = backend.lanes();
                $work
            }),
        }
    };
}
