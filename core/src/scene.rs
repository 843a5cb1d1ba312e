//! Scenes: a world and a schedule of commands, read from TOML.
//!
//! `docs/scenes.md` lists every table and key.
//!
//! ```
//! use tautline::scene::Scene;
//!
//! let scene = Scene::parse(
//!     r#"
//!     [[body]]
//!     name = "crate"
//!
//!     [[command]]
//!     tick = 30
//!     do = "remove"
//!     name = "crate"
//!     "#,
//! )?;
//! let mut world = scene.world();
//! assert!(world.find_body("crate").is_some());
//! for _ in 0..60 {
//!     scene.apply_due(&mut world)?;
//!     world.step();
//! }
//! assert!(world.find_body("crate").is_none());
//! # Ok::<(), tautline::scene::SceneError>(())
//! ```

pub use tautline_scene::{Files, Scene, SceneError, apply};
