//! A rope's ends, rest, quality, sound and drawn points.

mod ends;
mod points;
mod rest;
mod sound;

use tautline::EventKind;

use crate::rig::Rig;

/// A world in which things may sleep.
fn drowsy() -> Rig {
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    rig
}

fn events(rig: &mut Rig, seconds: f64) -> Vec<EventKind> {
    rig.watch(seconds, |rig| rig.events().iter().map(|event| event.kind).collect::<Vec<_>>()).concat()
}
