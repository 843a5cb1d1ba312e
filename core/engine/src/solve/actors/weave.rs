//! The forces within a cloth.
//!
//! A thread is a spring, and an explicit step bears only so stiff a spring for a given mass. So a
//! thread **hardens** with its load, to keep its elastic strain near [`THREAD_STRAIN`], and its
//! particles get the floor on their mass that this needs. The floor has no weight, and is a small
//! share of the load that causes it. Hardening keeps the tension and so takes energy out, which is why
//! a load that is snatched does not rebound. The strain that this leaves over is drawn in slowly.
//! Floors load the threads too when they are flung about, so the strain is let grow as they add up.
//!
//! A thread also gives by as much again over some hundredths of a second, which damps the
//! bounce of a heavy load as no explicit damper could. It resists compression only a little, or a
//! mesh of triangles could not drape.

use alloc::vec::Vec;

use tautline_base::math::{Fine, raw};

use super::mesh::{CELL_BITS, Grain, Units};
use crate::model::actor::{Actor, Anatomy, Fibre, Fold, Weave, shifted};
use crate::solve::clock::Clock;
use crate::tolerances::{
    BORNE_ACCELERATION, DRAWING_RATE, FLOOR_SHARE, GIVING_RATE, MOST_HARDENING, SOFTENING_RATE, THREAD_STRAIN,
};
use crate::{Fx, Material, Vec3, Wide, fx};

/// A strain beyond this is taken for a particle that was put elsewhere, and is drawn in gently.
const SUDDEN_STRAIN: Fx = fx!(0.25);

struct Spring {
    ends: [usize; 2],
    /// In cells², and one over twice that.
    square: Fx,
    inverse: Fx,
    give: Fx,
    stiffness: Fx,
    slack_stiffness: Fx,
}

#[derive(Default)]
pub(super) struct Fabric {
    springs: Vec<Spring>,
    /// For each particle, the sum of its threads' stiffness before and after they harden.
    floors: Vec<[Fx; 2]>,
    /// The folds' stiffness, if they are too stiff to act once in a substep.
    quick_folds: Option<Fine>,
}

impl Spring {
    /// The strain of an offset between its ends, and its rest length over that offset's. Both are rough in compression.
    #[inline(always)]
    fn strain(&self, offset: Vec3) -> (Fx, Fx) {
        let square =
            Fx::from_bits(raw::round_narrow(offset.length_squared().to_bits(), 32 + 2 * CELL_BITS as u32));
        match (square - self.square) * self.inverse {
            green if green <= Fx::ZERO => (green, Fx::ONE),
            green if green < fx!(0.03) => (green - green * green.half(), Fx::ONE - green),
            green => {
                let stretch = (Fx::ONE + green.times(2)).sqrt();
                (stretch - Fx::ONE, stretch.positive_recip())
            }
        }
    }
}

/// What hangs on a cloth, and what it hangs on.
pub(super) struct Burden {
    /// Its island's mass.
    pub borne: Wide,
    /// The velocity of its slowest knot, in m/s.
    pub support: Option<Vec3>,
}

/// How threads change in a substep.
struct Rates {
    /// The elastic strain above which they harden.
    strain: Fx,
    giving: Fine,
    softening: Fine,
    rate: u32,
    drawing: Fine,
}

impl Fibre {
    /// Answers a strain. `most` is the greatest hardening.
    fn adapt(&mut self, strain: Fx, most: Fx, rates: &Rates) {
        self.slack = (self.slack - self.slack * rates.drawing).min(strain.max(Fx::ZERO));
        self.give = self.give.min(strain.max(Fx::ZERO) - self.slack);
        let mut elastic = strain - self.slack - self.give;
        let softens =
            self.hardening > Fx::ONE && self.ease.count(elastic.times(3) < rates.strain, rates.rate);
        if elastic > rates.strain && self.hardening < most {
            let tension = self.hardening * elastic.min(SUDDEN_STRAIN);
            self.hardening = (tension / rates.strain).min(most);
            elastic = tension / self.hardening;
            self.slack = (strain - elastic - self.give).max(Fx::ZERO);
        } else if softens {
            self.hardening -= self.hardening * rates.softening;
        }
        self.hardening = self.hardening.clamp(Fx::ONE, most);
        self.give += (elastic.max(Fx::ZERO) - self.give) * rates.giving;
    }
}

impl Fabric {
    /// Does nothing for what is no cloth.
    pub fn prepare(
        &mut self,
        actor: &mut Actor,
        grains: &mut [Grain],
        units: &Units,
        Burden { borne, support }: Burden,
        clock: &Clock,
    ) {
        let (form, props) = (&*actor.form, &actor.props);
        let (Anatomy::Cloth(weave), Material::Cloth { stretch_compliance, bend_compliance }) =
            (&form.anatomy, props.material)
        else {
            return;
        };
        let folds = units.stiffness(form.cell.in_metres(Wide::ONE / bend_compliance, -2));
        // Half of its strain at rest is give.
        let given = units.stiffness(Wide::from(fx!(2)) / stretch_compliance);
        let strongest = form.cell.in_metres(borne * BORNE_ACCELERATION / THREAD_STRAIN.into(), -1);
        let (strongest, buckling) = (units.stiffness(strongest).to_fx(), folds.times(50).to_fx());
        let hardened = weave.threads.iter().zip(&actor.fibres).filter(|(_, fibre)| fibre.hardening > Fx::ONE);
        let floors: Wide =
            hardened.map(|(thread, fibre)| Wide::product(thread.share, fibre.hardening - Fx::ONE)).sum();
        let excess = (floors.times(2) * units.mass / (borne * FLOOR_SHARE)).to_fx();
        let rates = Rates {
            strain: (THREAD_STRAIN * (Fx::ONE + excess * excess)).min(SUDDEN_STRAIN),
            giving: clock.loss(GIVING_RATE),
            softening: clock.loss(SOFTENING_RATE),
            rate: clock.rate,
            drawing: clock.loss(DRAWING_RATE),
        };
        self.springs.clear();
        self.floors.clear();
        self.floors.resize(grains.len(), [Fx::ZERO; 2]);
        for (thread, fibre) in weave.threads.iter().zip(&mut actor.fibres) {
            let given =
                if stretch_compliance == Wide::ZERO { Fx::MAX } else { (given * thread.breadth).to_fx() };
            let (base, square) = (thread.share.min(given), thread.length_squared.to_fx());
            let (ends, inverse) = (thread.ends.map(|end| end as usize), square.times(2).positive_recip());
            let slack_stiffness = base.min(thread.share.over(256) + buckling * inverse);
            let mut spring =
                Spring { ends, square, inverse, give: Fx::ZERO, stiffness: base, slack_stiffness };
            let (strain, was) =
                (spring.strain(grains[ends[1]].position - grains[ends[0]].position).0, fibre.hardening);
            let most = (given.min(strongest) * base.positive_recip()).clamp(Fx::ONE, MOST_HARDENING);
            fibre.adapt(strain, most, &rates);
            (spring.give, spring.stiffness) = (fibre.give + fibre.slack, base * fibre.hardening);
            for end in ends {
                self.floors[end] = [self.floors[end][0] + base * was, self.floors[end][1] + spring.stiffness];
            }
            self.springs.push(spring);
        }
        self.apply_floors(grains, &form.shares, support.map(|velocity| velocity * units.speed));
        let is_slow = form.frequency(props).times(2) <= Wide::ONE.times(clock.rate);
        self.quick_folds = (!is_slow).then(|| Fine::from_wide(folds));
        if is_slow {
            let lead = Fx::ONE.times(3 * units.steps).over(4);
            grains.iter_mut().for_each(|grain| {
                (grain.ahead, grain.force) = (grain.position + grain.velocity * lead, grain.load)
            });
            unfold(&weave.folds, Fine::from_wide(folds), grains);
            grains.iter_mut().for_each(|grain| grain.load = grain.force);
        }
    }

    /// Mass that a floor adds arrives at the velocity of the cloth's support, or else at its own mean one,
    /// so it adds no energy to its swing.
    fn apply_floors(&mut self, grains: &mut [Grain], shares: &[Fx], support: Option<Vec3>) {
        if self.floors.iter().zip(shares).all(|(floor, &share)| floor[1] <= share) {
            return;
        }
        self.floors
            .iter_mut()
            .zip(shares)
            .for_each(|(floor, &share)| *floor = floor.map(|floor| floor.max(share)));
        let mass: Wide = self.floors.iter().map(|floor| Wide::from(floor[0])).sum();
        let drift = [0, 1, 2].map(|axis| {
            let momenta = grains
                .iter()
                .zip(&self.floors)
                .map(|(grain, floor)| Wide::product(grain.velocity.to_array()[axis], floor[0]));
            (momenta.sum::<Wide>() / mass).to_fx()
        });
        for (grain, &[was, is]) in grains.iter_mut().zip(&self.floors) {
            grain.inverse_mass = Fine::from_wide(Wide::ONE / is.into());
            if is > was {
                grain.velocity =
                    support.unwrap_or(drift.into()).lerp(grain.velocity, was * grain.inverse_mass);
            }
        }
    }

    pub fn pull(&self, weave: &Weave, grains: &mut [Grain]) {
        for spring in &self.springs {
            let offset = grains[spring.ends[1]].ahead - grains[spring.ends[0]].ahead;
            let (strain, shortening) = spring.strain(offset);
            let tension = match strain < Fx::ZERO {
                true => Wide::product(spring.slack_stiffness, strain),
                false => Wide::product(spring.stiffness, (strain - spring.give).max(Fx::ZERO) * shortening),
            };
            let force = offset * Fine::from_wide(tension);
            grains[spring.ends[0]].force += force;
            grains[spring.ends[1]].force -= force;
        }
        if let Some(stiffness) = self.quick_folds {
            unfold(&weave.folds, stiffness, grains);
        }
    }
}

fn unfold(folds: &[Fold], stiffness: Fine, grains: &mut [Grain]) {
    for fold in folds {
        let at =
            fold.corners.map(|corner| grains[corner as usize].ahead - grains[fold.corners[0] as usize].ahead);
        let mut angle = Vec3::blend(at[1], fold.weights[1], at[2], fold.weights[2]) + at[3] * fold.weights[3];
        if fold.rest != Fx::ZERO {
            angle -= shifted(Fold::normal(at.map(|at| shifted(at, -CELL_BITS))) * fold.rest, CELL_BITS);
        }
        let moment = angle * fold.stiffness * stiffness;
        for (corner, weight) in fold.corners[1..].iter().zip(&fold.weights[1..]) {
            let force = moment * *weight;
            grains[*corner as usize].force -= force;
            grains[fold.corners[0] as usize].force += force;
        }
    }
}
