//! Runs cases on all cores.

use std::collections::BTreeMap;
use std::prelude::v1::*;
use std::sync::{Mutex, PoisonError};
use std::{format, thread};

use serde::de::DeserializeOwned;
use tautline_engine::World;
use tautline_net::rollback::{Game, Player};
use tautline_scene::write_call;

use super::checks::RUNS;
use super::coverage::Reached;
use super::report::Fault;
use super::shrink::Shrinker;
use super::straight::Straight;
use super::{Failure, Fuzzer, Report};

struct Done<I> {
    number: u64,
    ticks: u64,
    reached: Reached,
    failed: Option<(Straight<I>, Fault)>,
}

/// Takes in cases in the order in which they were given, whichever ends first.
struct Tally<I> {
    waiting: BTreeMap<u64, Done<I>>,
    report: Report,
    /// The first case of each kind of fault, and the numbers of the later ones.
    faults: Vec<(u64, Straight<I>, Fault, Vec<u64>)>,
    is_over: bool,
}

impl<I> Tally<I> {
    fn add(&mut self, place: u64, done: Done<I>, keep_going: bool) {
        self.waiting.insert(place, done);
        while let Some(done) = self.waiting.remove(&self.report.cases).filter(|_| !self.is_over) {
            self.report.cases += 1;
            self.report.ticks += done.ticks;
            self.report.coverage.add(done.reached);
            let Some((straight, fault)) = done.failed else { continue };
            self.is_over = !keep_going;
            match self.faults.iter_mut().find(|(.., known, _)| known.is_like(&fault)) {
                Some((.., others)) => others.push(done.number),
                None => self.faults.push((done.number, straight, fault, Vec::new())),
            }
        }
    }
}

impl<G: Game + DeserializeOwned> Fuzzer<G> {
    /// Runs the cases with these numbers, up to the first that fails. Machines share a campaign by
    /// taking other numbers of one seed.
    ///
    /// It sets a panic hook that is silent within a case, and otherwise calls the hook that was there.
    pub fn run(&self, seed: u64, cases: impl IntoIterator<Item = u64, IntoIter: Send>) -> Report {
        let threads = match self.options.threads {
            0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let queue = Mutex::new((0..).zip(cases));
        let tally = Mutex::new(Tally {
            waiting: BTreeMap::new(),
            report: Report::default(),
            faults: Vec::new(),
            is_over: false,
        });
        let next = || if lock(&tally).is_over { None } else { lock(&queue).next() };
        let work = || {
            while let Some((place, number)) = next() {
                let done = self.run_case(seed, number);
                lock(&tally).add(place, done, self.options.keep_going);
            }
        };
        thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            (1..threads).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        let Tally { report, faults, .. } = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        let failure = |(case, straight, fault, others): (_, _, _, Vec<u64>)| Failure {
            count: 1 + others.len() as u64,
            others,
            ..self.shrink(seed, case, straight, fault)
        };
        Report { failures: faults.into_iter().map(failure).collect(), ..report }
    }

    fn run_case(&self, seed: u64, number: u64) -> Done<G::Input> {
        let plan = self.plan(seed, number);
        let mut straight =
            self.run_straight(plan, |tick, world: &mut World, players: &mut [Player<G::Input>]| {
                self.improvise(plan, tick, world, players);
            });
        let (ticks, reached) =
            (straight.hashes.len().saturating_sub(1) as u64, core::mem::take(&mut straight.reached));
        Done { number, ticks, reached, failed: self.check(&straight, &RUNS).map(|fault| (straight, fault)) }
    }

    fn shrink(&self, seed: u64, case: u64, straight: Straight<G::Input>, fault: Fault) -> Failure {
        let unshrunk_actions = straight.case.actions.len();
        let Shrinker { straight, fault, .. } = Shrinker::shrink(self, straight, fault);
        let Fault { check, tick, message, differences, .. } = fault;
        let scene = straight.transcript.map(|commands| {
            let heading =
                format!("# Case {case} of seed {seed} fails the {check} check at tick {tick}.\n[world]\n");
            commands.iter().fold(heading, |text, (tick, command)| text + &write_call(*tick, command))
        });
        let actions = straight.case.actions.iter().map(|(tick, action)| (*tick, action.describe())).collect();
        let replay = straight.replay;
        Failure {
            seed,
            case,
            count: 1,
            others: Vec::new(),
            check,
            tick,
            message,
            differences,
            actions,
            unshrunk_actions,
            scene,
            replay,
        }
    }
}

fn lock<T>(shared: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
