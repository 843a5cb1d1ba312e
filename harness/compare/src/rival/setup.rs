//! Rapier's options. `--search` tries them, and the rows keep the cheapest that holds.

use crate::scene::Scene;

/// One way to build and run a scene in Rapier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    /// Steps in a tick, each of which finds contacts again, and substeps in each.
    pub steps: u32,
    pub substeps: usize,
    /// Solver sweeps in each substep.
    pub sweeps: usize,
    /// Sweeps without bias after those.
    pub relaxations: usize,
    pub rope: RopeModel,
    /// A `RopeJoint` from the anchor straight to the load, which takes the weight off the rope.
    pub tether: bool,
    /// A factor on the segments of a rope over a peg, which it follows better with more.
    pub fineness: u32,
    pub warm_joints: bool,
    /// A factor on the contacts' natural frequencies.
    pub contact_stiffening: f32,
    /// Variable-width integers in a saved state, which make it smaller.
    pub varint: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RopeModel {
    Soft(SoftRope),
    /// Rigid links between ball joints.
    Links,
    /// The same in reduced coordinates.
    Multibody,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SoftRope {
    pub braces: Braces,
    /// The segments do not resist compression.
    pub slack: bool,
    /// All ropes are one soft body, which saves the overhead of each.
    pub merged: bool,
    /// The edges' natural frequency.
    pub hertz: f32,
    /// The implicit solver in place of constraints.
    pub fem: bool,
}

/// Tension-only edges beside the segments. They leave the rope free to bend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Braces {
    None,
    SecondNeighbours,
    /// From the anchor to every so many particles.
    Anchor(u32),
}

impl Setup {
    /// Rapier's own solver settings.
    pub const DEFAULT: Self = Self {
        steps: 1,
        substeps: 4,
        sweeps: 1,
        relaxations: 1,
        rope: RopeModel::Links,
        tether: false,
        fineness: 1,
        warm_joints: false,
        contact_stiffening: 1.0,
        varint: false,
    };

    /// Every combination to try, but for the substeps and the encoding.
    pub fn families(scene: &Scene) -> Vec<Self> {
        let mut all = vec![Self::DEFAULT];
        if !scene.blocks.is_empty() {
            vary(&mut all, &[1.0, 2.0, 4.0, 8.0, 16.0], |setup, value| setup.contact_stiffening = value);
        }
        if !scene.swings.is_empty() {
            vary(&mut all, &RopeModel::all(), |setup, value| setup.rope = value);
            vary(&mut all, &[true, false], |setup, value| setup.tether = value);
            vary(&mut all, &[false, true], |setup, value| setup.warm_joints = value);
        }
        if scene.pulley.is_some() {
            let mut models = RopeModel::all();
            models.retain(|model| model.can_wrap());
            vary(&mut all, &models, |setup, value| setup.rope = value);
            vary(&mut all, &[1, 2], |setup, value| setup.fineness = value);
            vary(&mut all, &[1, 4, 8, 16], |setup, value| setup.steps = value);
            all.iter_mut().for_each(|setup| (setup.warm_joints, setup.contact_stiffening) = (true, 1000.0));
            vary(&mut all, &[1, 4], |setup, value| setup.sweeps = value);
            return all;
        }
        vary(&mut all, &[0, 1], |setup, value| setup.relaxations = value);
        vary(&mut all, &[1, 2, 3, 4, 8], |setup, value| setup.sweeps = value);
        all
    }
}

impl RopeModel {
    /// Whether it is worth trying as one rope over a peg.
    fn can_wrap(self) -> bool {
        let Self::Soft(rope) = self else { return true };
        !matches!(rope.braces, Braces::Anchor(_)) && !rope.merged && rope.hertz > 300.0
    }

    fn all() -> Vec<Self> {
        let mut soft = vec![SoftRope::STIFFEST];
        let braces = [Braces::None, Braces::SecondNeighbours, Braces::Anchor(1), Braces::Anchor(4)];
        vary(&mut soft, &braces, |rope, value| rope.braces = value);
        vary(&mut soft, &[false, true], |rope, value| rope.slack = value);
        vary(&mut soft, &[true, false], |rope, value| rope.merged = value);
        vary(&mut soft, &[1e6, 300.0, 60.0], |rope, value| rope.hertz = value);
        soft.extend([1e4, 300.0].map(|hertz| SoftRope { fem: true, hertz, ..SoftRope::STIFFEST }));
        soft.into_iter().map(Self::Soft).chain([Self::Links, Self::Multibody]).collect()
    }
}

impl SoftRope {
    pub const STIFFEST: Self =
        Self { braces: Braces::None, slack: false, merged: false, hertz: 1e6, fem: false };
}

/// Replaces `all` with one copy of it for each of `values`.
fn vary<T: Copy, V: Copy>(all: &mut Vec<T>, values: &[V], set: impl Fn(&mut T, V)) {
    let base = std::mem::take(all);
    for &value in values {
        for mut item in base.iter().copied() {
            set(&mut item, value);
            all.push(item);
        }
    }
}
