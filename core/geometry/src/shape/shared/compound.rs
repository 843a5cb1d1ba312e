//! Shapes made of convex parts.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, check_count, each_within, require, unit_rotation};
use tautline_base::limits::{MAX_COMPOUND_PARTS, MAX_SIZE};
use tautline_base::math::unsaturated::rotation_matrix;
use tautline_base::{Fx, Mat3, Pose};

use crate::checks::at_entry;
use crate::convex::{Convex, Core, Frame};
use crate::parts::PartTable;
use crate::shape::Layout;
use crate::{Bvh, Shape};

pub(crate) struct Compound {
    pub parts: Vec<(Pose, Shape)>,
    /// The rotation of each of those.
    turns: Vec<Mat3>,
    pub tree: Bvh,
    pub table: PartTable,
}

impl Compound {
    pub fn new(given: &[(Pose, Shape)]) -> Checked<Self> {
        check_count("parts", given.len(), 1, MAX_COMPOUND_PARTS)?;
        let mut parts = Vec::with_capacity(given.len());
        for (index, (pose, shape)) in given.iter().enumerate() {
            let pose = checked_part(pose, shape).map_err(|fault| {
                at_entry("parts", "part", index, &format!("has a `{}` that {}", fault.field, fault.problem))
            })?;
            parts.push((pose, shape.clone()));
        }
        let mut tree = Bvh::default();
        tree.rebuild((0..).zip(parts.iter().map(|(pose, shape)| shape.aabb(pose))));
        let turns = parts.iter().map(|(pose, _)| rotation_matrix(pose.rotation)).collect();
        Ok(Self { parts, turns, tree, table: PartTable::default() })
    }

    /// A part, with the compound at a pose.
    #[inline]
    pub fn part(&self, index: u32, pose: &Pose) -> Convex<'_> {
        let (local, shape) = &self.parts[index as usize];
        let (core, radius) = match shape.layout() {
            Layout::Convex(core, radius) => (core, radius),
            // `new` admits no such part.
            _ => (Core::Point, Fx::ZERO),
        };
        if *pose != Pose::IDENTITY {
            return Convex::new(core, radius, &(*pose * *local));
        }
        let rotation = if matches!(core, Core::Point) { Mat3::IDENTITY } else { self.turns[index as usize] };
        Convex { core, radius, frame: Frame { origin: local.position, rotation } }
    }
}

/// The pose to keep for a sound part.
fn checked_part(pose: &Pose, shape: &Shape) -> Checked<Pose> {
    shape.check()?;
    let convex = matches!(shape.layout(), Layout::Convex(..));
    require(convex, "shape", "is not a sphere, a box, a capsule, a cylinder or a hull")?;
    each_within("position", pose.position, MAX_SIZE)?;
    // Normalising twice can move a last bit, and a compound read from bytes must keep its id.
    if pose.rotation.excess().abs() <= Fx::from_bits(4) {
        return Ok(*pose);
    }
    Ok(Pose::new(pose.position, unit_rotation("rotation", pose.rotation)?))
}
