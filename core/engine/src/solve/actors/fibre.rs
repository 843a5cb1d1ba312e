//! A cloth's threads as springs, and the choice between those and struts.
//!
//! A cloth that has no compliance is given the stiffness that its own weight needs, which a few stages can follow. One that
//! is strained by more is **loaded**: its threads are struts in its rig's matrix (`thread`), from that very substep until
//! the load has been gone for a while. A compliant cloth is its own springs, unless those would need too many stages.

use core::ops::Range;

use tautline_base::math::lean::{Lean, ONE, floor, lift, mul, top};
use tautline_base::math::raw::{product, rarely};

use super::staged::{Grain, Staged};
use super::thread::Springs;
use super::{Actors, Player};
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
    pub springs: Springs,
}

#[derive(Clone, Copy)]
pub(super) struct Fibre {
    pub points: [u32; 2],
    /// Its length at rest, the square of that, and one over twice the square.
    pub rest: Fx,
    square: i64,
    pub inverse: i64,
    /// The square of its length at a stretch of 3%, with twice the fractional bits.
    far_square: i128,
    /// As its thread has them.
    pub share: Fx,
    pub breadth: Fx,
    /// In the units of a grain's force: when it is taut, and when it is not.
    stiffness: [i64; 2],
}

impl Fibre {
    /// The offset between its ends, and its stretch over its length. That is rough in compression.
    #[inline(always)]
    fn measure(&self, grains: &[Grain]) -> (Lean, i64) {
        let offset = grains[self.points[1] as usize].ahead - grains[self.points[0] as usize].ahead;
        let square = offset.products(offset);
        if square >= self.far_square {
            rarely();
            return self.measure_far(offset.held(MOST_EDGE));
        }
        let green = mul(floor(square) - self.square, self.inverse);
        // Half the threads of a light cloth are slack, in no order that a branch could foresee.
        let taut = green.max(0);
        (offset, green - mul(taut, taut + (taut >> 1)))
    }

    /// The same for a stretch that is too great for a series.
    #[inline(always)]
    fn measure_far(&self, offset: Lean) -> (Lean, i64) {
        let green = Fx::from_bits(mul(floor(offset.products(offset)) - self.square, self.inverse));
        (offset, ONE - (Wide::ONE + Wide::from(green).times(2)).inverse_sqrt().to_fx().to_bits())
    }

    #[inline(always)]
    fn pull(&self, grains: &mut [Grain]) {
        let (offset, strain) = self.measure(grains);
        let tension = mul(strain, self.stiffness[usize::from(strain < 0)]);
        let force = offset.each(|part| top(product(lift(part, 22), lift(tension, 10))));
        let [from, to] = [self.points[0] as usize, self.points[1] as usize];
        grains[from].force = grains[from].force + force;
        grains[to].force = grains[to].force - force;
    }

    /// Its tension for each unit of strain.
    fn modulus(&self) -> Fx {
        self.rest * Fx::from_bits(self.stiffness[0])
    }
}

/// Out of line, the loop keeps what it needs in registers.
#[inline(never)]
pub(super) fn pull_fibres(fibres: &[Fibre], grains: &mut [Grain]) {
    fibres.iter().for_each(|fibre| fibre.pull(grains));
}

/// The mean of some strains, each counted by itself, so that it is that of the threads which bear the load.
fn borne_strain(strains: impl Iterator<Item = Fx>) -> Fx {
    let (sum, squares) = strains
        .fold((Fx::ZERO, Wide::ZERO), |(sum, squares), own| (sum + own, squares + Wide::product(own, own)));
    if sum == Fx::ZERO { sum } else { (squares / sum.into()).to_fx() }
}

impl Actors {
    /// Lists a cloth's threads as springs.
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
            let square = (thread.length * thread.length).to_bits();
            self.fibres.push(Fibre {
                points: thread.ends.map(|end| first_point as u32 + end),
                rest: thread.length,
                square,
                far_square: i128::from(square + square / 16) << 32,
                share: thread.share,
                breadth: thread.breadth,
                inverse: thread.inverse.to_bits(),
                stiffness: [taut, slack].map(|own| if stages.is_some() { own.to_bits() } else { 0 }),
            });
        }
        let springs = Springs {
            column: Wide::from(actor.props.mass)
                .over(form.points.len().isqrt() as u32)
                .times(NOMINAL_GRAVITY)
                * clock.h,
            spring: spring.map(|spring| spring * mass),
            crumpling: crumpling * mass,
            buckling: buckling * mass,
        };
        let weaving = Weaving {
            stages,
            springs,
            may_be_loaded: spring.is_none(),
            loaded_for: actor.cache.loaded_for.min(SMOOTH_TIME),
            unit: form
                .cell
                .in_metres(mass.times(clock.rate).times(stages.unwrap_or(1)).times(stages.unwrap_or(1)), 1),
        };
        (first..self.fibres.len(), weaving)
    }

    /// Chooses how a cloth is solved in this substep.
    pub(super) fn weave(&mut self, at: usize, actor: &Actor, clock: &Clock) {
        let Player { weaving, threads, .. } = &self.list[at];
        if threads.is_empty() && (weaving.loaded_for > Fx::ZERO || weaving.stages.is_none()) {
            self.list_threads(at, &actor.cache.forces, clock);
        }
        let player = &mut self.list[at];
        let weaving = &mut player.weaving;
        if weaving.loaded_for > Fx::ZERO {
            let per_unit = Wide::ONE / weaving.unit;
            let pulls = self.threads[player.threads.clone()]
                .iter()
                .zip(&self.fibres[player.fibres.clone()])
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
        let strains = self.fibres[player.fibres.clone()]
            .iter()
            .map(|fibre| Fx::from_bits(fibre.measure(grains).1.max(0)));
        if borne_strain(strains) <= LOADED_STRAIN {
            return false;
        }
        (player.staged, player.weaving.loaded_for) = (None, SMOOTH_TIME);
        self.list_threads(at, &[], clock);
        true
    }
}
