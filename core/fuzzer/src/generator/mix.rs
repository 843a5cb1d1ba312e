//! Which features a run uses.

use super::Dice;

/// A run with few features works each harder than a crowded one, in which they undo each other's work,
/// and its ticks cost far less.
#[derive(Clone, Copy)]
pub(crate) struct Mix {
    /// What it starts with.
    pub tick_rate: Option<u32>,
    pub floor: bool,
    pub pile: bool,
    /// How many rows of boxes rest on a slab of their own.
    pub stack: u32,
    pub loads: u32,
    pub limb: bool,
    pub peg: bool,
    /// Which commands it gives, besides those for bodies, ropes and attachments.
    pub settings: bool,
    pub anchors: bool,
    pub tackle: bool,
    pub joints: bool,
    pub weather: bool,
    pub hooks: bool,
    pub actors: bool,
    pub ties: bool,
    pub characters: bool,
    /// With more bodies and ropes than this, it removes one in each tick.
    pub most_objects: usize,
}

impl Mix {
    /// Nearly everything. Anchors, hooks, actors and characters are in only half of the runs, since what they stir seldom sleeps.
    pub fn crowded(seed: u64) -> Self {
        Self {
            tick_rate: None,
            floor: true,
            pile: true,
            stack: 0,
            loads: 3,
            limb: true,
            peg: true,
            settings: true,
            anchors: seed.leading_zeros() == 0,
            tackle: true,
            joints: true,
            weather: true,
            hooks: seed & 8 != 0,
            actors: seed & 2 != 0,
            ties: true,
            characters: seed & 16 != 0,
            most_objects: usize::MAX,
        }
    }

    /// A few features, and now and then all.
    pub fn any(seed: u64) -> Self {
        let mut dice = Dice::tame(seed, u64::MAX);
        if dice.below(400) == 0 {
            // A crowd that only grows would cost as much as hundreds of cases.
            return Self { most_objects: 14, ..Self::crowded(seed) };
        }
        let [floor, limb, peg, anchors, tackle, joints, weather, hooks] = [(); 8].map(|()| dice.percent(30));
        let (loads, most_objects) = (dice.below(2), dice.pick(&[2, 3, 3, 4, 4, 6]));
        // A short tick has one substep, so each is followed by a save and a comparison.
        let tick_rate = Some(if dice.percent(80) { 240 } else { dice.pick(&[60, 60, 144, 1_000]) });
        let (settings, actors) = (dice.percent(10), dice.percent(30));
        let stack = if dice.percent(15) { dice.pick(&[1, 2, 2, 3, 4]) } else { 0 };
        Self {
            tick_rate,
            settings,
            floor,
            pile: false,
            stack,
            loads,
            limb,
            peg,
            anchors,
            tackle,
            joints,
            weather,
            hooks,
            actors,
            ties: dice.percent(30),
            characters: dice.percent(25),
            most_objects: most_objects + (stack * (stack + 1) / 2) as usize,
        }
    }
}
