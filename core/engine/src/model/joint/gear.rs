//! Gears: joints between two other joints.

use tautline_base::error::{Checked, Fault, require};

use super::{Coupling, Datum, Detail, Joint, JointKind, JointProps};
use crate::store::Store;
use crate::{Body, BodyId, BodyKind, JointId, Pose};

fn geared(joints: [JointId; 2], all: &Store<Joint>) -> Checked<[&Joint; 2]> {
    let [Some(first), Some(second)] = joints.map(|id| all.get(id)) else {
        return Err(Fault::new("joints", "names a joint that does not exist"));
    };
    require(joints[0] != joints[1], "joints", "names one joint twice")?;
    let suits = |joint: &Joint| matches!(joint.kind(), JointKind::Hinge | JointKind::Slider);
    require(suits(first) && suits(second), "joints", "must be hinges or sliders")?;
    Ok([first, second])
}

/// The body of a joint that a gear drives: of those that the other joint does not have, the freest, and else the child.
fn driven([own, other]: [&Joint; 2], bodies: &Store<Body>) -> Checked<BodyId> {
    let unshared = own.coupling.bodies().filter(|&body| other.coupling.bodies().all(|theirs| theirs != body));
    let bondage =
        |&body: &BodyId| [BodyKind::Dynamic, BodyKind::Kinematic].map(|kind| bodies[body].props.kind != kind);
    unshared
        .min_by_key(bondage)
        .ok_or_else(|| Fault::new("joints", "must each have a body that the other does not"))
}

impl Joint {
    pub(crate) fn gear(
        joints: [JointId; 2],
        props: &JointProps,
        all: &Store<Joint>,
        bodies: &Store<Body>,
    ) -> Checked<Self> {
        props.check(JointKind::Gear)?;
        let [first, second] = geared(joints, all)?;
        require(!first.broken && !second.broken, "joints", "names a joint that has broken")?;
        let pair = (driven([second, first], bodies)?, Some(driven([first, second], bodies)?));
        let mut coupling = Coupling::new(JointKind::Gear, pair, [Pose::IDENTITY; 2], props.collide, bodies)?;
        let travels = [first, second].map(|joint| joint.coupling.present_travel(bodies));
        coupling.datum =
            Some(Datum::Mesh { joints, phase: travels[1] - travels[0] * props.ratio.unwrap_or_default() });
        coupling.reading.detail = Some(Detail::Gear(travels));
        Ok(Self { props: props.clone(), coupling, broken: false })
    }

    /// The child and the parent that a gear is due, as its joints' bodies are now.
    pub(crate) fn due_bodies(
        &self,
        all: &Store<Joint>,
        bodies: &Store<Body>,
    ) -> Option<Checked<[BodyId; 2]>> {
        let pair = |[first, second]: [&Joint; 2]| {
            Ok([driven([second, first], bodies)?, driven([first, second], bodies)?])
        };
        Some(geared(self.geared_joints()?, all).and_then(pair))
    }

    /// Checks a decoded joint against those that it is a gear between.
    pub(crate) fn check_gear(&self, all: &Store<Joint>, bodies: &Store<Body>) -> Checked {
        let Some([child, parent]) = self.due_bodies(all, bodies).transpose()? else { return Ok(()) };
        require((self.body_a(), self.body_b()) == (child, Some(parent)), "joints", "do not have its bodies")
    }
}
