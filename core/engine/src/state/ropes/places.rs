//! Keeps what sits on a rope at its place in the material, when winches and cuts change the rope.

use crate::state::State;
use crate::{Fx, RopeId, Target};

impl State {
    /// Counts a call of [`held_places`](Self::held_places) that is to come.
    pub fn expect_held_places(&mut self) {
        self.attachments.expect_search();
        self.expect_points_on();
    }

    /// The places on a rope that something holds or goes by, and which a winch must not reel in, in no set order.
    pub fn held_places(&self, rope: RopeId) -> impl Iterator<Item = Fx> {
        let whole = self.attachments.mentioning(rope).filter(|(_, held)| !held.broken);
        self.points_along(rope).chain(whole.flat_map(move |(_, held)| {
            let own = held.pins.iter().filter(move |_| held.actor == rope).map(|pin| pin.along);
            let targets = held.pins.iter().filter(move |_| held.target == Target::Rope(rope));
            own.chain(targets.map(|pin| pin.target_along))
        }))
    }

    /// Moves every stored place on a rope. `moved` takes a length along the rope as it still is, and
    /// gives the rope that will hold that material, and the length along it.
    pub fn shift_places(&mut self, rope: RopeId, moved: impl Fn(Fx) -> (RopeId, Fx)) {
        self.attachments.change_mentioning(rope, |attachment| {
            let (is_held, is_target) = (attachment.actor == rope, attachment.target == Target::Rope(rope));
            for pin in &mut attachment.pins {
                if is_held {
                    let (piece, along) = moved(pin.along);
                    (attachment.actor, pin.along) = (piece.into(), along);
                }
                if is_target {
                    let (piece, along) = moved(pin.target_along);
                    (attachment.target, pin.target_along) = (Target::Rope(piece), along);
                }
            }
        });
        self.shift_points(rope, &moved);
        self.shift_controls(rope, &moved);
        if let Some(mut speaker) = self.ropes[rope].speaker.take() {
            let piece;
            (piece, speaker.along) = moved(speaker.along);
            self.ropes[piece].speaker = Some(speaker);
        }
    }
}
