//! Stiff forces that stay out of the matrix, as those within a soft body do, which would fill it.
//!
//! With v(F) a rig's velocities under the impulses F, and F(x) those of the forces at x, the velocities of a substep are
//!
//! ```text
//! y(1),   where   y' = v(F(x + h·y)),   y(0) = 0
//! ```
//!
//! That is one step of the first-order Runge-Kutta-Chebyshev method (Verwer, Hundsdorfer and Sommeijer, 1990). Each of its
//! stages takes the forces once, and one substitution. Every constraint holds in every stage, forces at rest and momentum
//! are exact, and a slow motion is damped about a fifth as much as by an implicit step.

use tautline_base::math::lean::Lean;

use super::cholesky::Equations;
use super::unit::Unit;
use crate::{Fx, Vec3, Wide, wide};

/// With this damping, what is too quick for a substep loses at least half of its swing in each.
const DAMPING: Wide = wide!(0.87);
/// The angle that the quickest ringing may then turn through for each stage, in radians.
const STAGE_TURN: Wide = wide!(1.14);

/// Takes a sum of impulses on by Yⱼ = Yⱼ₋₁ + carried·(Yⱼ₋₁ − Yⱼ₋₂) + gain·F.
#[derive(Clone, Copy, Default)]
pub(in crate::solve) struct Stage {
    pub is_first: bool,
    pub is_last: bool,
    pub carried: Fx,
    pub gain: Wide,
    /// The share of the substep that has gone by at its start and at its end.
    pub times: [Fx; 2],
}

impl Stage {
    /// How many stages keep a ringing stable that turns through an angle in a substep.
    pub fn count_for(turn: Wide) -> u32 {
        (turn / STAGE_TURN).to_fx().to_int() as u32 + 1
    }

    pub(super) fn all(count: u32) -> impl Iterator<Item = Self> {
        let shift = Wide::ONE + DAMPING.over(count).over(count);
        let next = move |[earlier, last]: [Wide; 2]| [last, (shift * last).times(2) - earlier];
        let (mut values, mut slopes) = ([Wide::ONE, shift], [Wide::ZERO, Wide::ONE]);
        for _ in 1..count {
            slopes = next(slopes);
            slopes[1] += values[1].times(2);
            values = next(values);
        }
        let scale = values[1] / slopes[1];
        let (mut values, mut time, mut stride) = ([Wide::ONE, shift], Wide::ZERO, Wide::ZERO);
        (1..=count).map(move |index| {
            let (carried, gain) = if index == 1 {
                (Wide::ZERO, scale / shift)
            } else {
                values = next(values);
                let ratio = (values[0] / values[1]).times(2);
                (shift * ratio - Wide::ONE, scale * ratio)
            };
            stride = stride * carried + gain;
            let start = time;
            time = if index == count { Wide::ONE } else { time + stride };
            Self {
                is_first: index == 1,
                is_last: index == count,
                carried: carried.to_fx(),
                gain,
                times: [start.to_fx(), time.to_fx()],
            }
        })
    }
}

/// The impulses of one stage.
pub(in crate::solve) struct Strikes<'a> {
    pub(super) equations: &'a mut Equations,
    pub(super) unit: Unit,
}

impl Strikes<'_> {
    /// Adds the momentum of a mass at a velocity to an unknown, unless that is fixed.
    #[inline(always)]
    pub fn add(&mut self, unknown: u32, mass: Wide, velocity: Vec3) {
        if let Some(own) = self.equations.unknowns.get_mut(unknown as usize) {
            own.strike(self.unit.count(mass), Lean::from(velocity));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share that is left of a unit velocity under a spring of a stiffness, as (ω·h)².
    fn left(count: u32, stiffness: Wide) -> Wide {
        let (mut sums, mut way) = ([Wide::ZERO; 2], Wide::ZERO);
        for stage in Stage::all(count) {
            sums = [sums[1], sums[1] + (sums[1] - sums[0]) * stage.carried - stage.gain * stiffness * way];
            way = Wide::from(stage.times[1]) + sums[1];
        }
        way
    }

    #[test]
    fn every_spring_up_to_the_stiffest_is_stable() {
        for turn in [wide!(0.5), wide!(1.13), wide!(2.27), wide!(9), wide!(200)] {
            for part in 1..=50 {
                let stiffness = (turn * turn).times(part).over(50);
                let left = left(Stage::count_for(turn), stiffness);
                assert!(
                    left > Wide::ZERO && left <= Wide::ONE && left * stiffness < wide!(1.51),
                    "{turn} {part}"
                );
            }
        }
    }
}
