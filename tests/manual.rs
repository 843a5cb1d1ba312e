//! Runs the whole programs in the README and the manual.

/// Keeps the README's example working.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// The same for the manual's whole programs.
#[cfg(doctest)]
#[doc = include_str!("../docs/actors.md")]
#[doc = include_str!("../docs/characters.md")]
#[doc = include_str!("../docs/hooks.md")]
#[doc = include_str!("../docs/joints.md")]
#[doc = include_str!("../docs/ties.md")]
#[doc = include_str!("../docs/vehicles.md")]
#[doc = include_str!("../docs/winches.md")]
#[doc = include_str!("../docs/wrapping.md")]
struct Manual;
