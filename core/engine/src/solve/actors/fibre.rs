//! A cloth's threads as springs, and the choice between those and struts.
//!
//! A cloth that has no compliance is given the stiffness that its own weight needs, which a few stages can follow. One that
//! is strained by more is **loaded**: its threads are struts in its rig's matrix (`thread`), from that very substep until
//! the load has been gone for a while. A compliant cloth is its own springs, unless those would need too many stages.

use core::ops::Range;

use tautline_base::math::lean::{Lean, ONE, floor, mul};
use tautline_base::math::raw::rarely;

use super::Actors;
use super::staged::{Grain, Staged};
use crate::model::actor::{Actor, Anatomy, MOST_EDGE};
use crate::solve::clock::Clock;
use crate::solve::direct::primal::Stage;
use crate::tolerances::{
    BUCKLING_LOAD, CRUMPLING_RATE, LOADED_STRAIN, NOMINAL_GRAVITY, OWN_STRAIN, SMOOTH_TIME,
};
use crate::{Fx, Material, Wide, fx};

/// The square of the quickest ringing of a taut mesh, over a thread's stiffness for the mass that it has to itself. A mesh
/// that stretches far loses its shape, and rings as quickly as one of any shape can.
const PITCH: Fx = fx!(1.25);
const STRETCHED_PITCH: Fx = fx!(2);

/// How a cloth's threads are solved.
#[derive(Clone, Copy, Default)]
pub(super) struct Weaving {
    /// The stages that its springs need, if it can be solved with them.
    stages: Option<u32>,
    /// Whether those stand in for threads that do not stretch.
    may_be_loaded: bool,
    /// For how many seconds it is still taken to be loaded.
    pub loaded_for: Fx,
    /// The impulse of a unit of force of its springs.
    unit: Wide,
}

#[derive(Clone, Copy)]
pub(super) struct Fibre {
    points: [u32; 2],
    /// Its length at rest, the square of that, and one over twice the square.
    rest: Fx,
    square: i64,
    inverse: i64,
    /// In the units of a grain's force: when it is taut, and when it is not.
    stiffness: [i64; 2],
}

impl Fibre {
    /// The offset between its ends, and its stretch over its length. That is rough in compression.
    #[inline(always)]
    fn measure(&self, grains: &[Grain]) -> (Lean, i64) {
        let offset =
            (grains[self.points[1] as usize].ahead - grains[self.points[0] as usize].ahead).held(MOST_EDGE);
        let green = mul(floor(offset.products(offset)) - self.square, self.inverse);
        // Half the threads of a light cloth are slack, in no order that a branch could foresee.
        let taut = green.max(0);
        let strain = if green < ONE / 32 {
            green - mul(taut, taut + (taut >> 1))
        } else {
            rarely();
            ONE - (Wide::ONE + Wide::from(Fx::from_bits(green)).times(2)).inverse_sqrt().to_fx().to_bits()
        };
        (offset, strain)
    }

    #[inline(always)]
    pub fn pull(&self, grains: &mut [Grain]) {
        let (offset, strain) = self.measure(grains);
        let tension = mul(strain, self.stiffness[usize::from(strain < 0)]);
        let force = offset.each(|part| mul(part, tension));
        let [from, to] = [self.points[0] as usize, self.points[1] as usize];
        grains[from].force = grains[from].force + force;
        grains[to].force = grains[to].force - force;
    }

    /// Its tension for each unit of strain.
    fn modulus(&self) -> Fx {
        self.rest * Fx::from_bits(self.stiffness[0])
    }
}

/// The mean of some strains, each counted by itself, so that it is that of the threads which bear the load.
fn borne_strain(strains: impl Iterator<Item = Fx>) -> Fx {
    let (sum, squares) = strains
        .fold((Fx::ZERO, Wide::ZERO), |(sum, squares), own| (sum + own, squares + Wide::product(own, own)));
    if sum == Fx::ZERO { sum } else { (squares / sum.into()).to_fx() }
}

impl Actors {
    /// Lists a cloth's threads, as springs and as struts.
    pub(super) fn list_fibres(
        &mut self,
        actor: &Actor,
        first_point: usize,
        clock: &Clock,
    ) -> (Range<usize>, Weaving) {
        let (form, first) = (&*actor.form, self.fibres.len());
        let (Anatomy::Cloth(weave), Material::Cloth { stretch_compliance, bend_compliance }) =
            (&form.anatomy, actor.props.material)
        else {
            return (first..first, Weaving::default());
        };
        // These are stiffnesses for a mean particle's mass and a substep.
        let mass = form.unit_mass(&actor.props);
        let of = |compliance: Wide| (Wide::ONE / compliance / mass).over(clock.rate).over(clock.rate);
        let step = Wide::from(weave.spacing.times(clock.rate));
        let own = Wide::from(form.size).times(NOMINAL_GRAVITY * 6) / (step * step * OWN_STRAIN);
        let spring = (stretch_compliance > Wide::ZERO).then(|| of(stretch_compliance));
        let pitch = spring.map_or(own * PITCH, |spring| spring * weave.stretch_pitch * STRETCHED_PITCH);
        // A factorisation costs a particle about as much as three stages for each row of a square cloth.
        let stages = Some(Stage::count_for(pitch.sqrt()))
            .filter(|&count| count <= 3 * form.points.len().isqrt() as u32);
        let per_stage = |stiffness: Wide| stiffness.over(stages.unwrap_or(1)).over(stages.unwrap_or(1));
        let crumpling = Wide::from(CRUMPLING_RATE * clock.h * (CRUMPLING_RATE * clock.h));
        let buckling = form.cell.in_metres(of(bend_compliance) * BUCKLING_LOAD.times(2), -2);
        let [taut, crumpling_stage, buckling_stage] =
            [spring.unwrap_or(own), crumpling, buckling].map(|each| per_stage(each).to_fx());
        for thread in &weave.threads {
            let taut = taut * if spring.is_some() { thread.breadth } else { thread.share };
            let slack = taut.min(crumpling_stage * thread.share + buckling_stage * thread.inverse);
            self.fibres.push(Fibre {
                points: thread.ends.map(|end| first_point as u32 + end),
                rest: thread.length,
                square: (thread.length * thread.length).to_bits(),
                inverse: thread.inverse.to_bits(),
                stiffness: [taut, slack].map(|own| if stages.is_some() { own.to_bits() } else { 0 }),
            });
        }
        let springs = super::thread::Springs {
            spring: spring.map(|spring| spring * mass),
            crumpling: crumpling * mass,
            buckling: buckling * mass,
        };
        self.list_threads(actor, first_point, springs, clock);
        let weaving = Weaving {
            stages,
            may_be_loaded: spring.is_none(),
            loaded_for: actor.cache.first().copied().unwrap_or_default().min(SMOOTH_TIME),
            unit: form
                .cell
                .in_metres(mass.times(clock.rate).times(stages.unwrap_or(1)).times(stages.unwrap_or(1)), 1),
        };
        (first..self.fibres.len(), weaving)
    }

    /// Chooses how a cloth is solved in this substep.
    pub(super) fn weave(&mut self, at: usize, clock: &Clock) {
        let player = &mut self.list[at];
        let weaving = &mut player.weaving;
        if weaving.loaded_for > Fx::ZERO {
            let (own, per_unit) = (player.threads.clone(), Wide::ONE / weaving.unit);
            let pulls = self.threads[own.clone()]
                .iter()
                .zip(&self.fibres[own])
                .filter(|(thread, _)| thread.pull > Wide::ZERO);
            let strains = pulls
                .map(|(thread, fibre)| (thread.pull * per_unit).to_fx() * fibre.modulus().positive_recip());
            // A load that comes on at once strains a spring twice as far.
            let is_loaded = weaving.may_be_loaded && borne_strain(strains) > LOADED_STRAIN.half();
            weaving.loaded_for = if is_loaded { SMOOTH_TIME } else { weaving.loaded_for - Fx::ONE * clock.h };
        }
        player.staged = weaving
            .stages
            .filter(|_| weaving.loaded_for <= Fx::ZERO)
            .map(|stages| Staged { stages, lumps: 0..0 });
        player.is_aimed = false;
    }

    /// Tells whether a solve with springs has shown the cloth to be loaded, and then makes it so.
    pub(super) fn review_fibres(&mut self, at: usize, clock: &Clock) -> bool {
        if !self.list[at].weaving.may_be_loaded {
            return false;
        }
        self.move_grains(at, clock);
        let (player, grains) = (&mut self.list[at], &self.grains);
        let strains = self.fibres[player.threads.clone()]
            .iter()
            .map(|fibre| Fx::from_bits(fibre.measure(grains).1.max(0)));
        if borne_strain(strains) <= LOADED_STRAIN {
            return false;
        }
        (player.staged, player.weaving.loaded_for) = (None, SMOOTH_TIME);
        self.threads[player.threads.clone()].iter_mut().for_each(super::thread::Thread::forget);
        true
    }
}
