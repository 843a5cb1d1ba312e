//! How fast a cloth's folds or a soft body's tetrahedra ring, which decides how they are stepped.

use alloc::format;

use tautline_base::error::{Checked, Fault};
use tautline_base::limits::MAX_FREQUENCY;

use super::form::{Anatomy, Form};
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

    /// Refuses a material that is not of its kind, or that is too stiff to step.
    pub(crate) fn check_material(&self, props: &ActorProps) -> Checked {
        let excess = self.frequency(props).over(MAX_FREQUENCY);
        match (&self.anatomy, props.material) {
            (Anatomy::Soft(_), Material::SoftBody { young, .. }) if excess > Wide::ONE => {
                let problem = format!(
                    "is too stiff for this mass and mesh, and must be at most {:.0}; more mass, fewer particles or \
                     less slender elements allow more",
                    young / excess / excess
                );
                Err(Fault::new("young", problem))
            }
            (Anatomy::Rod(_), Material::Rod { .. })
            | (Anatomy::Cloth(_), Material::Cloth { .. })
            | (Anatomy::Soft(_), Material::SoftBody { .. }) => Ok(()),
            _ => Err(Fault::new("material", "is that of another kind of actor")),
        }
    }
}
