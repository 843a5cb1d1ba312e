//! A rod's rest shape. Each particle starts unturned, and carries half of each segment that it ends.

use alloc::vec::Vec;

use tautline_base::error::{Checked, require, within};
use tautline_base::limits::MIN_SEGMENT_LENGTH;

use super::{Anatomy, Cell, Form};
use crate::model::rope::{Path, check_length};
use crate::{Fx, Mat3, Vec3, fx};

#[derive(Debug)]
pub(crate) struct Bone {
    /// From its first particle to its middle, at rest.
    pub half: Vec3,
    pub length: Fx,
    /// At rest: two directions across it, and then the one along it.
    pub axes: Mat3,
}

#[derive(Debug)]
pub(crate) struct Spine {
    pub bones: Vec<Bone>,
    pub length: Fx,
    /// The particle nearest to each drawn point.
    pub drawn_points: Vec<u32>,
}

impl Spine {
    pub(super) fn form(drawn: &[Vec3], segments: u32, tension: Fx) -> Checked<Form> {
        within("tension", tension, fx!(-1)..=fx!(0.5))?;
        let path = Path::new(drawn)?;
        let (points, length) = (path.spread(segments), path.length * (Fx::ONE - tension));
        check_length(length, segments)?;
        let bone = |pair: &[Vec3]| {
            let span = (pair[1] - pair[0]) * (Fx::ONE - tension);
            let is_open = span.length() >= MIN_SEGMENT_LENGTH.half();
            require(is_open, "points", "double back within one segment, which leaves it no length")?;
            let along = span.normalized().unwrap_or(Vec3::X);
            let across = along.perpendicular();
            let axes = Mat3 { columns: [across, along.cross(across), along] };
            Ok(Bone { half: span.map(Fx::half), length: span.length(), axes })
        };
        let bones = points.windows(2).map(bone).collect::<Checked<_>>()?;
        let nearest = |&along: &Fx| (along.times(segments) / path.length).round().to_int() as u32;
        let spine = Self { bones, length, drawn_points: path.distances.iter().map(nearest).collect() };
        let part = |index| if index == 0 || index == segments { Fx::ONE.half() } else { Fx::ONE };
        let parts: Vec<_> = (0..=segments).map(part).collect();
        let surface: Vec<_> = (0..segments).map(|index| [index, index + 1, index + 1]).collect();
        Ok(Form::of(points, &parts, &surface, Cell::default(), Anatomy::Rod(spine)))
    }
}
