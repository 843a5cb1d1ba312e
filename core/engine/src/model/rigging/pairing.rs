//! Chooses each hook's loop: the most pairs, then the least total distance, then the lowest indices.
//!
//! A pair is worth a constant less its distance, and the constant exceeds any total of distances. So
//! the pairing that is worth most meets the first two aims. Both methods take time in the cube of
//! the number of points.

use alloc::vec::Vec;

use tautline_base::limits::MAX_GROUP_POINTS;

use crate::Fx;
use crate::tolerances::PAIRING_TIE;

const MOST: usize = MAX_GROUP_POINTS as usize;
const PAIR_WORTH: i128 = 1 << 80;
const TIE: i128 = PAIRING_TIE.to_bits() as i128;

/// For each hook, the index of its loop.
pub(crate) type Pairing = [Option<u8>; MOST];

/// Working memory.
#[derive(Default)]
pub(crate) struct Matcher {
    hooks: usize,
    loops: usize,
    /// For each hook and then each loop. It is 0 if they may not pair.
    worths: Vec<i128>,
    /// For each first hook and then each first loop, the most that the rest can be worth in order.
    rests: Vec<i128>,
}

impl Matcher {
    /// `distance` gives that from a hook to a loop, if they may pair.
    pub fn pair(
        &mut self,
        [hooks, loops]: [usize; 2],
        keeps_order: bool,
        distance: impl Fn(usize, usize) -> Option<Fx>,
    ) -> Pairing {
        (self.hooks, self.loops) = (hooks, loops);
        let worth =
            |at| distance(at / loops, at % loops).map_or(0, |far| PAIR_WORTH - i128::from(far.to_bits()));
        self.worths.clear();
        self.worths.extend((0..hooks * loops).map(worth));
        if keeps_order { self.in_circular_order() } else { self.in_any_order() }
    }

    fn worth(&self, hook: usize, to: usize) -> i128 {
        if hook < self.hooks && to < self.loops { self.worths[hook * self.loops + to] } else { 0 }
    }

    /// The groups are padded to one size, and a hook that is matched for no worth is left over.
    fn in_any_order(&self) -> Pairing {
        let mut matching = Matching::best(self.hooks.max(self.loops), |hook, to| self.worth(hook, to));
        let (mut pairing, mut taken) = ([None; MOST], 0);
        for (hook, chosen) in pairing.iter_mut().enumerate().take(self.hooks) {
            let mut allowed = (0..self.loops).filter(|&to| self.worth(hook, to) > 0);
            if let Some(to) = allowed.find(|&to| matching.force(hook, to, taken)) {
                (*chosen, taken) = (Some(to as u8), taken | 1 << to);
            }
        }
        pairing
    }

    /// A pairing in circular order is one in plain order, once the loops are counted from the right one.
    fn in_circular_order(&mut self) -> Pairing {
        let mut totals = [0; MOST];
        (0..self.loops).for_each(|first| totals[first] = self.fill_rests(first));
        let needed = totals.into_iter().max().unwrap_or_default() - TIE;
        let best = (0..self.loops).filter(|&first| totals[first] >= needed);
        best.map(|first| self.lowest_in_order(first, needed))
            .min_by_key(|pairing| pairing.map(|to| to.unwrap_or(u8::MAX)))
            .unwrap_or([None; MOST])
    }

    /// Fills `rests` for loops that are counted from `first`, and gives the worth of the whole.
    fn fill_rests(&mut self, first: usize) -> i128 {
        let width = self.loops + 1;
        self.rests.clear();
        self.rests.resize((self.hooks + 1) * width, 0);
        for hook in (0..self.hooks).rev() {
            for step in (0..self.loops).rev() {
                let at = hook * width + step;
                let paired = self.worth(hook, (first + step) % self.loops) + self.rests[at + width + 1];
                self.rests[at] = paired.max(self.rests[at + 1]).max(self.rests[at + width]);
            }
        }
        self.rests[0]
    }

    /// Gives each hook in turn the lowest loop with which the whole can still be worth `needed`.
    fn lowest_in_order(&mut self, first: usize, mut needed: i128) -> Pairing {
        self.fill_rests(first);
        let (mut pairing, mut next) = ([None; MOST], 0);
        for (hook, chosen) in pairing.iter_mut().enumerate().take(self.hooks) {
            let rests = &self.rests[(hook + 1) * (self.loops + 1) + 1..];
            let options = (next..self.loops).map(|step| ((first + step) % self.loops, step));
            let suffices = |&(to, step): &(usize, usize)| {
                self.worth(hook, to) > 0 && self.worth(hook, to) + rests[step] >= needed
            };
            if let Some((to, step)) = options.filter(suffices).min() {
                (*chosen, next, needed) = (Some(to as u8), step + 1, needed - self.worth(hook, to));
            }
        }
        pairing
    }
}

/// A matching of every row to a column that is worth most, and the ways to change it for another.
struct Matching {
    /// For each column, its row.
    owners: [Option<usize>; MOST],
    /// For each row, a bit for each column that costs nothing against the best prices. The best
    /// matchings are just those that keep to these.
    tight: [u64; MOST],
}

impl Matching {
    /// The Hungarian method. A row's and a column's prices together are never below their worth.
    fn best(size: usize, worth: impl Fn(usize, usize) -> i128) -> Self {
        let (mut owners, mut row_prices, mut column_prices) = ([None; MOST], [0; MOST], [0; MOST]);
        for new in 0..size {
            // For each column, the least that a way to it costs, and the column before it on that way.
            let (mut ways, mut is_reached) = ([(i128::MAX, None); MOST], [false; MOST]);
            let (mut row, mut last) = (Some(new), None);
            while let Some(from) = row {
                for column in (0..size).filter(|&column| !is_reached[column]) {
                    let cost = row_prices[from] + column_prices[column] - worth(from, column);
                    ways[column] = ways[column].min((cost, last));
                }
                let open = (0..size).filter(|&column| !is_reached[column]);
                let next = open.min_by_key(|&column| ways[column].0).expect("a column is still free");
                let step = ways[next].0;
                row_prices[new] -= step;
                for column in 0..size {
                    match owners[column].filter(|_| is_reached[column]) {
                        Some(owner) => {
                            row_prices[owner] -= step;
                            column_prices[column] += step;
                        }
                        None => ways[column].0 -= step,
                    }
                }
                (is_reached[next], row, last) = (true, owners[next], Some(next));
            }
            while let Some(column) = last {
                last = ways[column].1;
                owners[column] = last.map_or(Some(new), |before| owners[before]);
            }
        }
        let mut tight = [0; MOST];
        for (row, column) in (0..size * size).map(|at| (at / size, at % size)) {
            tight[row] |=
                u64::from(row_prices[row] + column_prices[column] - worth(row, column) <= TIE) << column;
        }
        Self { owners, tight }
    }

    /// Gives a row a column, if the other rows can make up for it without the `taken` columns.
    fn force(&mut self, row: usize, column: usize, taken: u64) -> bool {
        if (self.tight[row] & !taken) >> column & 1 == 0 {
            return false;
        }
        let before = self.owners;
        self.owners.iter_mut().for_each(|owner| _ = owner.take_if(|owner| *owner == row));
        let displaced = self.owners[column].replace(row);
        let works = displaced.is_none_or(|other| self.rehouse(other, &mut (taken | 1 << column)));
        if !works {
            self.owners = before;
        }
        works
    }

    /// Finds a row a column that has not been `tried`, and moves that one's row on in turn.
    fn rehouse(&mut self, row: usize, tried: &mut u64) -> bool {
        while let open @ 1.. = self.tight[row] & !*tried {
            let column = open.trailing_zeros() as usize;
            *tried |= 1 << column;
            if self.owners[column].is_none_or(|other| self.rehouse(other, tried)) {
                self.owners[column] = Some(row);
                return true;
            }
        }
        false
    }
}
