//! What a renderer keeps for one rope.

use alloc::vec::Vec;

use tautline_engine::{Error, Rope, Vec3};

use super::bones::{Frame, orient};
use super::copies::Copies;
use super::line::{Course, Line};
use super::tube::Tube;
use super::{Bone, Matrix, Mesh, Style, matrix, within_tick};

/// One rope's mesh, bones and line, in buffers that each update reuses. Keep one for each rope: it
/// remembers how the rope was turned, so that it never spins about its own axis.
///
/// A tube is closed at both ends, and keeps its thickness through corners of up to 120°. It does not twist
/// along the rope. Where a fold or a jump would spin it, it follows at 0.2 rad per update.
///
/// A skinned mesh changes only with the rope's length, segments or radius. Its bind pose is the unstretched
/// rope along +z from the origin.
#[derive(Clone, Debug, Default)]
pub struct RopeDrawing {
    style: Style,
    origin: Vec3,
    line: Line,
    frames: Vec<Frame>,
    last_frames: Vec<Frame>,
    /// What the mesh was made for, if it is skinned.
    binding: Option<Binding>,
    mesh: Mesh,
    mesh_changed: bool,
    points: Vec<[f32; 3]>,
    bones: Vec<Bone>,
    matrices: Vec<Matrix>,
    placements: Vec<Matrix>,
}

/// Which of the ways to draw a style asks for, on a rope as it is.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Mode {
    course: Course,
    is_skinned: bool,
    /// How many copies of a segment mesh share the bones, if not one for each.
    copies: Option<u32>,
}

/// All that a skinned mesh depends on, beside the style.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Binding {
    mode: Mode,
    bones: usize,
    radius: f64,
    /// Where the rope starts in its material, and where along it its first and last bones end.
    marks: [f64; 3],
}

impl RopeDrawing {
    /// A drawing that is empty until its first update.
    ///
    /// # Errors
    /// A value of the style is beyond the [`limits`](tautline_base::limits), or its segment mesh is not sound.
    pub fn new(style: Style) -> Result<Self, Error> {
        style.check().map_err(|fault| fault.of("style", ""))?;
        Ok(Self { style, ..Self::default() })
    }

    /// Makes later updates give positions relative to a point, such as the camera. Far from the
    /// world's origin that keeps the digits that a float would lose.
    pub fn set_origin(&mut self, origin: Vec3) {
        self.origin = origin;
    }

    /// Draws a rope as it is.
    pub fn update(&mut self, rope: &Rope) {
        self.update_between(rope, rope, 1.0);
    }

    /// Draws a rope at a `share`, from 0 to 1, of the way from one tick to the next. The two may
    /// differ in their contacts, lengths and segments. `before` may also be the rope that `after` was
    /// cut from.
    ///
    /// A contact corner that both have stays a corner. At a winch, the end stays in place and the material
    /// moves.
    pub fn update_between(&mut self, before: &Rope, after: &Rope, share: f32) {
        self.line.read(before, after, within_tick(share), self.origin);
        let mode = self.mode(after);
        self.line.lay(mode.course);
        core::mem::swap(&mut self.frames, &mut self.last_frames);
        orient(&self.line.stations, &self.last_frames, &mut self.frames);

        refill(&mut self.points, self.line.stations.iter().map(|station| station.position.as_vec3().into()));
        refill(&mut self.bones, self.frames.iter().map(Frame::bone));
        refill(&mut self.matrices, self.frames.iter().map(|frame| matrix(frame.skinning())));
        self.dress(mode, self.style.radius.map_or(after.props().radius.to_f64(), f64::from));
    }

    /// The mesh. If it [is skinned](Mesh::is_skinned), the [`matrices`](Self::matrices) move it to the
    /// rope. Otherwise it is there already.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// Whether the last update changed the mesh, which must then go to the GPU again.
    pub fn mesh_changed(&self) -> bool {
        self.mesh_changed
    }

    /// Copies the mesh to where the rope is, skinned or not, for a renderer without skinning.
    pub fn pose_into(&self, mesh: &mut Mesh) {
        mesh.pose(&self.mesh, &self.matrices);
    }

    /// The drawn centre line, from start to end: the spline, if the style has one.
    pub fn points(&self) -> &[[f32; 3]] {
        &self.points
    }

    /// A bone from each of the [`points`](Self::points) to the next, in any style.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// Each bone's skinning matrix, with its inverse bind matrix multiplied in.
    pub fn matrices(&self) -> &[Matrix] {
        &self.matrices
    }

    /// For instanced drawing, a model matrix for each copy of the style's segment mesh, unbent.
    pub fn placements(&self) -> &[Matrix] {
        &self.placements
    }

    fn mode(&self, rope: &Rope) -> Mode {
        let Style { smooth, use_bones, segments, smoothing_passes: passes, ref segment_mesh, .. } =
            self.style;
        let spans_bones = segment_mesh.as_ref().is_some_and(|piece| piece.bendable)
            && segments < rope.segments()
            && !rope.props().subdivide;
        let (course, is_skinned) = match (smooth, use_bones || segment_mesh.is_some()) {
            _ if spans_bones => (Course::Particles, true),
            (true, true) => (Course::Averaged { segments, passes }, true),
            (true, false) => (Course::Spline { segments }, false),
            (false, true) if segment_mesh.is_some() || !self.line.has_contacts() => (Course::Particles, true),
            (false, _) => (Course::Vertices, false),
        };
        Mode { course, is_skinned, copies: spans_bones.then_some(segments) }
    }

    fn dress(&mut self, mode: Mode, radius: f64) {
        let (style, frames, mesh) = (&self.style, &self.frames[..], &mut self.mesh);
        let (start, length) = (self.line.after.start, self.line.length());
        let marks = [start, frames[0].to.along, length];
        let binding = mode.is_skinned.then_some(Binding { mode, bones: frames.len(), radius, marks });
        self.mesh_changed = core::mem::replace(&mut self.binding, binding) != binding || binding.is_none();
        self.placements.clear();
        if let Some(piece) = &style.segment_mesh {
            let copies = Copies { style, piece, frames, count: mode.copies, start };
            copies.place(&mut self.placements);
            if self.mesh_changed {
                copies.build(mesh);
            }
        } else if self.mesh_changed {
            let tube = Tube { style, radius, length, start };
            match mode.course {
                Course::Vertices | Course::Spline { .. } => tube.in_place(frames, mesh),
                Course::Particles => tube.rigid(frames, mesh),
                Course::Averaged { .. } => tube.blended(frames, mesh),
            }
        }
    }
}

fn refill<T>(buffer: &mut Vec<T>, values: impl Iterator<Item = T>) {
    buffer.clear();
    buffer.extend(values);
}
