//! How short the steps of a cloth or a soft body must be. Both are stepped explicitly, within a substep.

use alloc::format;

use tautline_base::error::{Checked, Fault};
use tautline_base::limits::MAX_STEP_RATE;

use super::form::{Anatomy, Form};
use crate::tolerances::{CLOTH_STEP_RATE, FLESH_TURN, FOLD_TURN, SOFT_STEP_RATE};
use crate::{ActorProps, Fx, Material, Wide};

/// μ and λ of a material, over its Young's modulus.
pub(crate) fn lame(poisson: Fx) -> [Fx; 2] {
    let shear = Fx::ONE / (Fx::ONE + poisson).times(2);
    [shear, shear * poisson.times(2) / (Fx::ONE - poisson.times(2))]
}

impl Form {
    /// A mean particle's mass.
    pub fn unit_mass(&self, props: &ActorProps) -> Wide {
        Wide::from(props.mass).over(self.points.len() as u32)
    }

    /// A bound on the frequency, in rad/s, at which a cloth's folds or a soft body's tetrahedra ring.
    pub fn frequency(&self, props: &ActorProps) -> Wide {
        let stiffness = match (&self.anatomy, props.material) {
            (Anatomy::Cloth(weave), Material::Cloth { bend_compliance, .. }) => {
                self.cell.in_metres(Wide::from(weave.fold_pitch) / bend_compliance, -2)
            }
            (Anatomy::Soft(flesh), Material::SoftBody { young, poisson, .. }) => {
                let [shear, bulk] = lame(poisson);
                self.cell.in_metres(young * (bulk + shear.times(2)), 1) * flesh.pitch
            }
            _ => Wide::ZERO,
        };
        stiffness.sqrt() / self.unit_mass(props).sqrt()
    }

    /// The fewest steps in a second that keep it stable.
    fn stable_rate(&self, props: &ActorProps) -> Wide {
        let turn = if matches!(self.anatomy, Anatomy::Cloth(_)) { FOLD_TURN } else { FLESH_TURN };
        self.frequency(props) / turn.into()
    }

    /// The fewest steps that it takes in a second.
    pub fn step_rate(&self, props: &ActorProps) -> u32 {
        let least = if matches!(self.anatomy, Anatomy::Cloth(_)) { CLOTH_STEP_RATE } else { SOFT_STEP_RATE };
        let wished = props.max_time_step.map_or(0, |time| (Fx::ONE / time).round().to_int() as u32);
        (self.stable_rate(props).to_fx().to_int() as u32 + 1).max(least).max(wished)
    }

    /// Refuses a material that is not of its kind, or that is too stiff to step.
    pub(crate) fn check_material(&self, props: &ActorProps) -> Checked {
        let excess = self.stable_rate(props).over(MAX_STEP_RATE);
        let (field, bound) = match (&self.anatomy, props.material) {
            (Anatomy::Rod(_), Material::Rod { .. }) => return Ok(()),
            (Anatomy::Cloth(_), Material::Cloth { .. }) | (Anatomy::Soft(_), Material::SoftBody { .. })
                if excess <= Wide::ONE =>
            {
                return Ok(());
            }
            (Anatomy::Cloth(_), Material::Cloth { bend_compliance, .. }) => {
                ("bend_compliance", format!("at least {:.6}", bend_compliance * excess * excess))
            }
            (Anatomy::Soft(_), Material::SoftBody { young, .. }) => {
                ("young", format!("at most {:.0}", young / excess / excess))
            }
            _ => return Err(Fault::new("material", "is that of another kind of actor")),
        };
        let problem = format!(
            "is too stiff for this mass and mesh, and must be {bound}; more mass, fewer particles or \
             less slender elements allow more"
        );
        Err(Fault::new(field, problem))
    }
}
