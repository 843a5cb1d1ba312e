//! What the match costs: by the second for the screen, and in all for the last line.

use std::time::Duration;

use dockside::rules::TICK_RATE;
use tautline::net::Statistics;

#[derive(Default)]
pub struct Meter {
    /// The time of each advance, with its rollback, saves and hashes.
    costs: Vec<Duration>,
    total: Statistics,
    second_ago: Statistics,
    /// The last whole second, in words.
    pub cost: String,
    pub rollbacks: String,
}

impl Meter {
    pub fn note(&mut self, cost: Duration, total: Statistics) {
        self.costs.push(cost);
        self.total = total;
        if self.costs.len().is_multiple_of(TICK_RATE as usize) {
            let [mean, _, worst] = spread(&self.costs[self.costs.len() - TICK_RATE as usize..]);
            self.cost = format!("physics {mean:.1} ms, worst {worst:.1}");
            let before = std::mem::replace(&mut self.second_ago, total);
            let (count, ticks) =
                (total.rollbacks - before.rollbacks, total.undone_ticks - before.undone_ticks);
            let stalls = total.stalls - before.stalls;
            self.rollbacks = format!("in 1 s: {count} rollbacks, {ticks} ticks undone, {stalls} stalls");
        }
    }

    pub fn summary(&self) -> String {
        let ([mean, high, worst], Statistics { rollbacks, undone_ticks, stalls, .. }) =
            (spread(&self.costs), self.total);
        format!(
            "rollbacks {rollbacks}, ticks undone {undone_ticks}, stalls {stalls}; \
             physics in a frame: mean {mean:.2} ms, 99th percentile {high:.2} ms, worst {worst:.2} ms"
        )
    }
}

/// The mean, the 99th percentile and the greatest, in milliseconds.
fn spread(costs: &[Duration]) -> [f64; 3] {
    let mut costs = costs.to_vec();
    costs.sort_unstable();
    let Some(&worst) = costs.last() else { return [0.0; 3] };
    let mean = costs.iter().sum::<Duration>() / costs.len() as u32;
    [mean, costs[costs.len() * 99 / 100], worst].map(|cost| cost.as_secs_f64() * 1e3)
}
