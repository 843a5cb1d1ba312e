//! The forces within a soft body: linear elasticity in each tetrahedron's own turned frame.
//!
//! With F its deformation, R its rotation, and g the gradients of its shape functions,
//!
//! ```text
//! ε = sym(F·Rᵀ) − I,    σ = 2μ·ε + λ·tr(ε)·I,    fᵢ = −V·σ·R·gᵢ
//! ```
//!
//! Its stiffness is the same however it is crushed, so the step stays stable. R is a true rotation, so
//! a tetrahedron that is inside out has a strain below −1, and pushes itself right.

use alloc::vec::Vec;

use tautline_base::math::Fine;

use super::mesh::{CELL_BITS, Grain, Units};
use crate::model::actor::{Actor, Anatomy, Tetrahedron, lame, turn_towards};
use crate::solve::clock::Clock;
use crate::{Fx, Mat3, Material, Vec3, Wide};

/// No strain, in a mesh's units.
const UNSTRAINED: Fx = Fx::from_int(1 << CELL_BITS);

/// Damping at this rate, in 1/s, takes all of a wobble in any substep.
const MOST_RATE: Fx = Fx::from_int(100_000);

struct Lump {
    corners: [usize; 4],
    /// R·g for the last three corners.
    gradients: [Vec3; 3],
    /// V·μ and V·λ.
    moduli: [Fine; 2],
}

#[derive(Default)]
pub(super) struct Lumps(Vec<Lump>);

impl Lumps {
    /// Does nothing for what is no soft body.
    pub fn prepare(&mut self, actor: &mut Actor, grains: &mut [Grain], units: &Units, clock: &Clock) {
        let form = &*actor.form;
        let (Anatomy::Soft(flesh), Material::SoftBody { young, poisson, damping_ratio }) =
            (&form.anatomy, actor.props.material)
        else {
            return;
        };
        let moduli = lame(poisson).map(|share| units.stiffness(form.cell.in_metres(young, 1)) * share);
        self.0.clear();
        for (tetrahedron, rotation) in flesh.tetrahedra.iter().zip(&mut actor.rotations) {
            let corners = tetrahedron.corners.map(|corner| corner as usize);
            // The rotation holds for the substep, so it is that of its middle.
            let lead = Fx::ONE.times(units.steps - 1).half();
            let at = corners.map(|corner| grains[corner].position + grains[corner].velocity * lead);
            let deformation = Tetrahedron::deformation(
                [at[1] - at[0], at[2] - at[0], at[3] - at[0]],
                tetrahedron.gradients,
            );
            *rotation = turn_towards(*rotation, &deformation);
            let axes = Mat3::from(*rotation);
            let gradients = tetrahedron.gradients.map(|gradient| axes * gradient);
            self.0.push(Lump {
                corners,
                gradients,
                moduli: moduli.map(|modulus| Fine::from_wide(modulus * tetrahedron.volume)),
            });
        }
        if damping_ratio > Fx::ZERO {
            let sound_speed = (young * form.cell.in_metres(flesh.volume, 3) / actor.props.mass.into()).sqrt();
            let rate = (sound_speed * (damping_ratio * Fx::TAU) / form.size.into()).to_fx().min(MOST_RATE);
            let size = Wide::from(form.size).scaled(units.shift);
            damp_wobble(grains, &form.shares, Fine::from_wide(Wide::ONE / size), clock.loss(rate));
        }
    }

    pub fn pull(&self, grains: &mut [Grain]) {
        for &Lump { corners: [first, a, b, c], gradients, moduli: [shear, bulk] } in &self.0 {
            let edges = [a, b, c].map(|corner| grains[corner].ahead - grains[first].ahead);
            let [x, y, z] = Tetrahedron::deformation(edges, gradients).columns;
            let stretches = Vec3::new(x.x, y.y, z.z) - Vec3::splat(UNSTRAINED);
            let normal = (stretches + stretches) * shear
                + Vec3::splat((stretches.x + stretches.y + stretches.z) * bulk);
            let Vec3 { x: yz, y: zx, z: xy } = Vec3::new(y.z + z.y, z.x + x.z, x.y + y.x) * shear;
            let stress = Mat3 {
                columns: [
                    Vec3::new(normal.x, xy, zx),
                    Vec3::new(xy, normal.y, yz),
                    Vec3::new(zx, yz, normal.z),
                ],
            };
            for (corner, gradient) in [a, b, c].into_iter().zip(gradients) {
                let force = stress.transpose_mul(gradient);
                grains[corner].force -= force;
                grains[first].force += force;
            }
        }
    }
}

/// Takes a share of all motion but that of a rigid body, which keeps the momentum and the angular momentum.
fn damp_wobble(grains: &mut [Grain], shares: &[Fx], inverse_size: Fine, loss: Fine) {
    let all = Fine::from_wide(Wide::ONE / shares.iter().copied().sum::<Fx>().into());
    let weighted = || grains.iter().zip(shares).map(|(grain, &share)| (grain, share));
    let center = weighted().map(|(grain, share)| grain.position * inverse_size * share).sum::<Vec3>() * all;
    let drift = weighted().map(|(grain, share)| grain.velocity * share).sum::<Vec3>() * all;
    let (mut inertia, mut momentum) = (Mat3::ZERO, Vec3::ZERO);
    for (grain, share) in weighted() {
        let lever = grain.position * inverse_size - center;
        momentum += (lever * share).cross(grain.velocity - drift);
        for (column, axis) in inertia.columns.iter_mut().zip(Vec3::AXES) {
            *column += (lever * share).cross(axis.cross(lever));
        }
    }
    let Some(inverse) = (Mat3 { columns: inertia.columns.map(|column| column * all) }).inverse() else {
        return;
    };
    let spin = inverse * (momentum * all);
    for grain in grains {
        let rigid = drift + spin.cross(grain.position * inverse_size - center);
        grain.velocity -= (grain.velocity - rigid) * loss;
    }
}
