//! How a rope is drawn.

use tautline_base::error::{Checked, require, within};
use tautline_base::limits::{MAX_DRAWN_SEGMENTS, MAX_DRAWN_SIDES, MAX_SMOOTHING_PASSES};
use tautline_base::setters;

use super::SegmentMesh;

/// How a rope is drawn. The default is a tube of 8 sides that runs straight from vertex to vertex.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    pub(super) smooth: bool,
    pub(super) use_bones: bool,
    pub(super) segments: u32,
    pub(super) sides: u32,
    pub(super) smoothing_passes: u32,
    pub(super) radius: Option<f32>,
    pub(super) radius_change: f32,
    pub(super) uv_tiling: [f32; 2],
    pub(super) v_per_metre: bool,
    pub(super) segment_mesh: Option<SegmentMesh>,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            smooth: false,
            use_bones: false,
            segments: 32,
            sides: 8,
            smoothing_passes: 2,
            radius: None,
            radius_change: 0.0,
            uv_tiling: [1.0; 2],
            v_per_metre: false,
            segment_mesh: None,
        }
    }
}

impl Style {
    setters! {
        /// Draws [`segments`](Self::segments) equal segments: on a spline, or as smoothed bones.
        smooth(bool) => smooth;
        /// Makes the mesh once, and then moves only its bones.
        use_bones(bool) => use_bones;
        /// How many segments a smooth rope has. The default is 32.
        segments(u32) => segments;
        /// How many sides the tube has. The default is 8.
        sides(u32) => sides;
        /// How often the joints of smooth bones move halfway to the middle of their neighbours.
        /// The default is 2.
        smoothing_passes(u32) => smoothing_passes;
        /// The tube's radius, in metres. The default is the rope's own.
        radius(f32) => radius;
        /// Scales the thickness by 1 + `radius_change` × s, where s runs from 0 at the start to 1 at
        /// the end. -1 gives a cone.
        radius_change(f32) => radius_change;
        /// How often the texture repeats round the tube (u) and along it (v). The default is once each.
        uv_tiling([f32; 2]) => uv_tiling;
        /// Counts v's repeats in each metre, not in the whole rope, so that the texture stays on the
        /// material through winches and cuts.
        v_per_metre(bool) => v_per_metre;
        /// Repeats a mesh, such as a chain's link, in place of the tube. It always uses bones.
        segment_mesh(SegmentMesh) => segment_mesh;
    }

    pub(super) fn check(&self) -> Checked {
        within("segments", self.segments, 1..=MAX_DRAWN_SEGMENTS)?;
        within("sides", self.sides, 3..=MAX_DRAWN_SIDES)?;
        within("smoothing_passes", self.smoothing_passes, 0..=MAX_SMOOTHING_PASSES)?;
        within("radius", self.radius.unwrap_or_default(), 0.0..=10_000.0)?;
        within("radius_change", self.radius_change, -1.0..=1_000.0)?;
        require(self.uv_tiling.iter().all(|tiling| tiling.is_finite()), "uv_tiling", "is not finite")?;
        self.segment_mesh.as_ref().map_or(Ok(()), SegmentMesh::check)
    }

    /// The thickness at a share of the rope's length, relative to that at its start.
    pub(super) fn thickness(&self, share: f64) -> f64 {
        1.0 + f64::from(self.radius_change) * share
    }
}
