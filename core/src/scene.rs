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
//!
//! # Model files
//!
//! | | OBJ | glTF 2 |
//! |---|---|---|
//! | Read | `v` and `f` | The triangle lists, strips and fans of the default scene, or else of the first |
//! | Ignored | Normals, materials, groups, points and lines | Materials, images, points, lines, animation, and any buffer or accessor that no triangle needs |
//! | Refused | Free-form surfaces, and decimal commas | Draco, meshopt, glTF 1, and any other required extension that may change geometry |
//!
//! - Numbers go straight to the nearest fixed-point value, and transforms are applied in fixed point.
//! - Nothing is fetched from a network, and a file that is named twice is read once. A glTF's buffer may be
//!   in the GLB, in a base64 data URI or in a file.
//! - Text is UTF-8, or UTF-16 with a byte order mark. Names and comments may be in a legacy encoding.
//! - A face is left out if it has no area after transforms, `scale` and rounding. A vertex that no remaining
//!   face uses is left out too, even if it is NaN. But if an OBJ's faces are missing or span no volume, its
//!   hull uses all of its vertices.
//! - An error counts vertices from 0 through the whole model.
//! - Triangles keep their corners in the stored order, even in strips and under a mirror.
//!
//! An OBJ face may be concave, and need not be flat. It is triangulated as seen along the axis nearest to its
//! normal. A face that touches itself, like a keyhole, keeps its holes. A face that crosses itself is clipped
//! as far as possible and the rest becomes a fan, but with over 256 corners it is refused in a mesh.
//!
//! A glTF may have 2,097,152 nodes, and its scene may read 67,108,864 elements, counting each use of an
//! accessor. Every copy of a mesh counts towards the shape's limits.
//!
//! | Feature | Result |
//! |---|---|
//! | Sparse accessors, `KHR_mesh_quantization` | Read wherever they are used |
//! | Morph targets | Weighted by the node's `weights`, or else by the mesh's |
//! | Skins | Each vertex follows its joints' nodes times their inverse bind matrices, and not the mesh's node. Every `JOINTS_n` set counts, and weights are scaled to sum to 1 |
//! | A skin in its bind pose | If each joint matrix is within 0.001% and 0.1 mm of the node's transform, that transform is used, so flat faces stay flat |
//! | `EXT_mesh_gpu_instancing` | A copy for each instance. A node with both instances and a skin is refused |
//! | `KHR_node_visibility` | A hidden node and its descendants are left out |

pub use tautline_scene::{Files, Scene, SceneError, apply};
