//! The forces within a soft body: linear elasticity in each tetrahedron's own turned frame (Müller and Gross, 2004).
//!
//! With F its deformation, R its rotation, and g the gradients of its shape functions,
//!
//! ```text
//! ε = sym(F·Rᵀ) − I,    σ = 2μ·ε + λ·tr(ε)·I,    fᵢ = −V·σ·R·gᵢ
//! ```
//!
//! Its stiffness is the same however it is crushed, so its rig's stages stay stable. R is a true rotation, so a
//! tetrahedron that is inside out has a strain below −1, and pushes itself right. Lengths are in cells.

use tautline_base::math::Fine;
use tautline_base::math::lean::{Lean, ONE, floor, mul};
use tautline_base::math::raw::product;

use super::Actors;
use super::mesh::Point;
use super::staged::{Grain, Staged};
use crate::model::actor::corotation::{across, axes_of, combined, cross, turn_towards};
use crate::model::actor::{Actor, Anatomy, MOST_EDGE, lame};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::Stage;
use crate::{Fx, Mat3, Material, Vec3, Wide};

/// Damping at this rate, in 1/s, takes all of a wobble in any substep.
const MOST_RATE: Fx = Fx::from_int(100_000);
/// Bounds on a particle's offset, in its body's size, and on the body's spin, in m/s for each such length.
const MOST_PLACE: Fx = Fx::from_int(256);
const MOST_SPIN: Fx = Fx::from_int(1 << 19);

/// A tetrahedron during a substep.
pub(super) struct Lump {
    corners: [u32; 4],
    /// R·g for the last three corners.
    gradients: [Lean; 3],
    /// V·μ and V·λ, in the units of a grain's force.
    moduli: [Fine; 2],
}

#[inline(always)]
fn times(modulus: Fine, strain: i64) -> i64 {
    (product(modulus.to_bits(), strain) >> Fine::FRACTION_BITS) as i64
}

impl Lump {
    #[inline(always)]
    pub fn pull(&self, grains: &mut [Grain]) {
        let ([first, others @ ..], [a, b, c], [shear, bulk]) = (self.corners, &self.gradients, self.moduli);
        let edge =
            |at: usize| (grains[others[at] as usize].ahead - grains[first as usize].ahead).held(MOST_EDGE);
        let (p, q, r) = (edge(0), edge(1), edge(2));
        // Each is the parts along one axis, of the three edges and of the three gradients.
        let edges =
            [Lean([p.0[0], q.0[0], r.0[0]]), Lean([p.0[1], q.0[1], r.0[1]]), Lean([p.0[2], q.0[2], r.0[2]])];
        let slopes =
            [Lean([a.0[0], b.0[0], c.0[0]]), Lean([a.0[1], b.0[1], c.0[1]]), Lean([a.0[2], b.0[2], c.0[2]])];
        let (mut normal, mut skew, mut swelling) = ([0; 3], [0; 3], 0);
        for axis in 0..3 {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            let stretch = floor(edges[axis].products(slopes[axis])) - ONE;
            (normal[axis], swelling) = (times(shear, 2 * stretch), swelling + stretch);
            skew[axis] =
                times(shear, floor(edges[next].products(slopes[last]) + edges[last].products(slopes[next])));
        }
        let (pressure, [yz, zx, xy], mut sum) = (times(bulk, swelling), skew, Lean::default());
        let [x, y, z] = [
            Lean([normal[0] + pressure, xy, zx]),
            Lean([xy, normal[1] + pressure, yz]),
            Lean([zx, yz, normal[2] + pressure]),
        ];
        for (&corner, &gradient) in others.iter().zip(&self.gradients) {
            let force =
                Lean([floor(x.products(gradient)), floor(y.products(gradient)), floor(z.products(gradient))]);
            (grains[corner as usize].force, sum) = (grains[corner as usize].force - force, sum + force);
        }
        grains[first as usize].force = grains[first as usize].force + sum;
    }
}

impl Actors {
    /// Turns a soft body's tetrahedra to where they now are, and adds its damping to its forces.
    pub(super) fn shape_flesh(&mut self, at: usize, actor: &mut Actor, clock: &Clock) {
        let (form, player, lumps) = (&*actor.form, &mut self.list[at], &mut self.lumps);
        let (Anatomy::Soft(flesh), Material::SoftBody { young, poisson, damping_ratio }) =
            (&form.anatomy, actor.props.material)
        else {
            return;
        };
        let stages = Stage::count_for(form.frequency(&actor.props).over(clock.rate));
        let (first, first_lump, rate, grains) =
            (player.points.start, lumps.len(), stages * clock.rate, &self.grains);
        let stiffness = form.cell.in_metres(young, 1) / form.unit_mass(&actor.props).times(rate).times(rate);
        let moduli = lame(poisson).map(|share| stiffness * share);
        for (tetrahedron, rotation) in flesh.tetrahedra.iter().zip(&mut actor.rotations) {
            let [a, b, c, d] = tetrahedron.corners;
            let corners = [a + first as u32, b + first as u32, c + first as u32, d + first as u32];
            let origin = grains[corners[0] as usize].position;
            let edge = |at: usize| (grains[corners[at] as usize].position - origin).held(MOST_EDGE);
            let (edges, [a, b, c]) = ([edge(1), edge(2), edge(3)], tetrahedron.gradients);
            let [a, b, c] = [Lean::from(a), Lean::from(b), Lean::from(c)];
            let slopes = |axis: usize| Lean([a.0[axis], b.0[axis], c.0[axis]]);
            let deformation =
                [combined(&edges, slopes(0)), combined(&edges, slopes(1)), combined(&edges, slopes(2))];
            *rotation = turn_towards(*rotation, &deformation);
            let axes = axes_of(*rotation);
            lumps.push(Lump {
                corners,
                gradients: [combined(&axes, a), combined(&axes, b), combined(&axes, c)],
                moduli: [
                    Fine::from_wide(moduli[0] * tetrahedron.volume),
                    Fine::from_wide(moduli[1] * tetrahedron.volume),
                ],
            });
        }
        player.staged = Some(Staged { stages, lumps: first_lump..lumps.len() });
        player.burden = player.mass.times(stages * stages);
        if damping_ratio > Fx::ZERO {
            let sound_speed = (young * form.cell.in_metres(flesh.volume, 3) / actor.props.mass.into()).sqrt();
            let rate = (sound_speed * (damping_ratio * Fx::TAU) / form.size.into()).to_fx().min(MOST_RATE);
            let inverse_size = Fine::from_wide(form.cell.in_metres(Wide::ONE / form.size.into(), 1));
            let points = &mut self.points[player.points.clone()];
            damp_wobble(points, &grains[player.points.clone()], &form.shares, inverse_size, clock.loss(rate));
        }
    }
}

/// Takes a share of all motion but that of a rigid body, which keeps the momentum and the angular momentum.
fn damp_wobble(points: &mut [Point], grains: &[Grain], shares: &[Fx], inverse_size: Fine, loss: Fine) {
    let all = Fine::from_wide(Wide::ONE / shares.iter().copied().sum::<Fx>().into());
    let mean = |[x, y, z]: [i128; 3]| {
        let part = |sum: i128| (Wide::from_bits(sum) * all).to_fx();
        Vec3::new(part(x), part(y), part(z))
    };
    let place = |grain: &Grain| grain.position.each(|part| times(inverse_size, part)).held(MOST_PLACE);
    let (mut places, mut velocities) = ([0; 3], [0; 3]);
    for ((point, grain), share) in points.iter().zip(grains).zip(shares) {
        let (place, velocity) = (place(grain), Lean::from(point.start));
        for axis in 0..3 {
            places[axis] += product(place.0[axis], share.to_bits());
            velocities[axis] += product(velocity.0[axis], share.to_bits());
        }
    }
    let (center, drift) = (Lean::from(mean(places)), Lean::from(mean(velocities)));
    let (mut squares, mut products, mut momentum) = ([0; 3], [0; 3], [0; 3]);
    for ((point, grain), share) in points.iter().zip(grains).zip(shares) {
        let lever = place(grain) - center;
        let weighted = lever.each(|part| mul(part, share.to_bits()));
        for axis in 0..3 {
            squares[axis] += product(weighted.0[axis], lever.0[axis]);
            products[axis] += product(weighted.0[(axis + 1) % 3], lever.0[(axis + 2) % 3]);
            momentum[axis] += across(weighted, Lean::from(point.start) - drift, axis);
        }
    }
    let ([xx, yy, zz], [yz, zx, xy]) = (mean(squares).to_array(), (-mean(products)).to_array());
    let columns = [Vec3::new(yy + zz, xy, zx), Vec3::new(xy, zz + xx, yz), Vec3::new(zx, yz, xx + yy)];
    let Some(inverse) = (Mat3 { columns }).inverse() else { return };
    let spin = Lean::from(inverse * mean(momentum)).held(MOST_SPIN);
    for (point, grain) in points.iter_mut().zip(grains) {
        point.change -=
            Vec3::from(Lean::from(point.start) - drift - cross(spin, place(grain) - center)) * loss;
    }
}
