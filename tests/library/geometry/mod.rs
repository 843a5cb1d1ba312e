//! Shared geometry in snapshots, replays and scenes.

mod gltf;
mod obj;
mod scenes;
mod sharing;
