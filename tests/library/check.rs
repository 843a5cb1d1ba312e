//! Runs one test over many cases, and reports every miss with its figures.
//!
//! `--nocapture` shows the measurements that pass too.

use std::fmt::Debug;

use glam::DVec3;

/// Judges the measurements of one case. A NaN always misses.
pub struct Check {
    case: String,
    taken: usize,
    misses: Vec<String>,
}

impl Check {
    pub fn that(&mut self, holds: bool, claim: &str) {
        let line = format!("{}: {claim}", self.case);
        self.taken += 1;
        if holds { println!("ok   {line}") } else { self.misses.push(format!("MISS {line}")) }
    }

    /// Within a share of the wanted value.
    pub fn near(&mut self, what: &str, found: f64, wanted: f64, share: f64) {
        let error = found / wanted - 1.0;
        let (off, allowed) = (error * 100.0, share * 100.0);
        let claim = format!("{what} is {found:.6}, want {wanted:.6} ±{allowed}% ({off:+.3}%)");
        self.that(error.abs() <= share, &claim);
    }

    /// Within a distance of the wanted vector.
    pub fn close(&mut self, what: &str, found: DVec3, wanted: impl Into<DVec3>, margin: f64) {
        let wanted = wanted.into();
        let claim = format!("{what} is {found:.6}, want {wanted:.6} ±{margin:.1e}");
        self.that(found.distance(wanted) <= margin, &claim);
    }

    pub fn at_most(&mut self, what: &str, found: f64, most: f64) {
        self.that(found <= most, &format!("{what} is {found:.7}, want at most {most:.7}"));
    }

    pub fn at_least(&mut self, what: &str, found: f64, least: f64) {
        self.that(found >= least, &format!("{what} is {found:.7}, want at least {least:.7}"));
    }
}

/// Measures every case, and then fails if any measurement missed.
#[track_caller]
pub fn sweep<C: Debug>(cases: impl IntoIterator<Item = C>, mut measure: impl FnMut(C, &mut Check)) {
    let mut check = Check { case: String::new(), taken: 0, misses: Vec::new() };
    for case in cases {
        check.case = format!("{case:?}");
        measure(case, &mut check);
    }
    assert!(check.taken > 0, "nothing was measured");
    assert!(check.misses.is_empty(), "\n{}", check.misses.join("\n"));
}

pub fn greatest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().max_by(|a, b| a.is_nan().cmp(&b.is_nan()).then(a.total_cmp(b))).expect("no values")
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    -greatest(values.into_iter().map(|value| -value))
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
