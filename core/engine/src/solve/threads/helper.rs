//! A thread that works on the hand that it is sent, and sends it back. It ends when it is dropped.

use alloc::vec::Vec;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use super::{Hand, Lent};
use crate::solve::Ended;

/// A helper catches its panics, and ends only with its crew.
const ALIVE: &str = "a helper outlives its work";

pub(super) struct Helper {
    jobs: SyncSender<(Hand, Arc<Lent>)>,
    /// The lock only keeps a world `Sync`.
    answers: Mutex<Receiver<(Hand, thread::Result<()>)>>,
}

impl Helper {
    pub fn start() -> std::io::Result<Self> {
        let ((jobs, inbox), (outbox, answers)) = (sync_channel::<(Hand, Arc<Lent>)>(1), sync_channel(1));
        thread::Builder::new().name("tautline".into()).spawn(move || {
            for (mut hand, lent) in inbox {
                let outcome = catch_unwind(AssertUnwindSafe(|| hand.work(&lent, &mut |_| {})));
                drop(lent);
                _ = outbox.send((hand, outcome));
            }
        })?;
        Ok(Self { jobs, answers: Mutex::new(answers) })
    }
}

/// Works on the first hand here, and on the next ones in the helpers. All have finished when it returns.
pub(super) fn work_together(
    helpers: &mut [Helper],
    hands: &mut Vec<Hand>,
    lent: &Arc<Lent>,
    ended: Ended<'_>,
) -> thread::Result<()> {
    for (helper, hand) in helpers.iter().zip(hands.drain(1..=helpers.len())) {
        helper.jobs.send((hand, Arc::clone(lent))).expect(ALIVE);
    }
    let mut outcome = catch_unwind(AssertUnwindSafe(|| hands[0].work(lent, ended)));
    for helper in helpers {
        let answers = helper.answers.get_mut().unwrap_or_else(PoisonError::into_inner);
        let (hand, own) = answers.recv().expect(ALIVE);
        hands.insert(hand.share, hand);
        outcome = outcome.and(own);
    }
    outcome
}
