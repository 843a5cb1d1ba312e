//! Shared geometry in snapshots, replays and scenes.

mod exporter;
mod gltf;
mod gltf_poses;
mod hulls;
mod level;
mod obj;
mod polygons;
mod scenes;
mod sharing;
