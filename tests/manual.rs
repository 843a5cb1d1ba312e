//! Runs the whole programs in the README and the manual.

/// Keeps the README's example working.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// The same for the manual's whole programs.
#[cfg(doctest)]
#[doc = include_str!("../docs/actors.md")]
#[doc = include_str!("../docs/bodies.md")]
#[doc = include_str!("../docs/hooks.md")]
#[doc = include_str!("../docs/joints.md")]
#[doc = include_str!("../docs/rope-interactions.md")]
#[doc = include_str!("../docs/ropes.md")]
struct Manual;
