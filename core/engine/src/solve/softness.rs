//! A constraint as an implicit spring and damper on its own effective mass (Catto, "Soft Constraints", GDC 2011).
//!
//! With ω its angular frequency, ζ its damping ratio and h the substep,
//!
//! ```text
//! recovery = hω / (2ζ + hω),    give = 1 / (1 + hω·(2ζ + hω)),    λ ← (1 − give)·(λ + m·(recovery·error/h − J·v))
//! ```

use super::clock::Clock;
use crate::Fx;
use crate::tolerances::{SUBSTEP_RATE, Spring};

#[derive(Clone, Copy, Default)]
pub(super) struct Softness {
    /// The share of an error that a substep removes.
    pub recovery: Fx,
    /// The share of the impulse that it gives up.
    pub give: Fx,
}

impl Softness {
    /// A spring that was tuned at a higher substep rate is slowed to match, since it would ring. A smooth island's gives no
    /// more than a calm one's, or its bodies would bob as the pace changes.
    pub fn new(spring: Spring, clock: &Clock) -> Self {
        let turn = (Fx::TAU * spring.hertz).over(clock.rate.max(SUBSTEP_RATE.min(2 * clock.rate)));
        let sum = spring.damping_ratio.times(2) + turn;
        Self { recovery: turn / sum, give: Fx::ONE / (Fx::ONE + turn * sum) }
    }
}

/// A spring that substeps can follow is stepped by Newmark's method, with γ = 5/8 and β = (γ + ½)²/4. That damps a
/// swing an eighth as much as an implicit step, and still stills a light particle. These are 1/β and 1 − (γ − ½)/β.
pub(super) const PER_BETA: Fx = crate::fx!(3.1604938272);
pub(super) const CARRIED: Fx = crate::fx!(0.6049382716);
