//! Keeps what sits on a rope at its place in the material, when winches and cuts change the rope.

use crate::state::State;
use crate::{Fx, RopeId, Target};

impl State {
    /// Moves every stored place on a rope. `moved` takes a length along the rope as it still is, and
    /// gives the rope that will hold that material, and the length along it.
    pub fn shift_places(&mut self, rope: RopeId, moved: impl Fn(Fx) -> (RopeId, Fx)) {
        self.attachments.change_where(
            |attachment| attachment.rope == rope || attachment.target == Target::Rope(rope),
            |attachment| {
                let (is_held, is_target) = (attachment.rope == rope, attachment.target == Target::Rope(rope));
                for pin in &mut attachment.pins {
                    if is_held {
                        (attachment.rope, pin.along) = moved(pin.along);
                    }
                    if is_target {
                        let (piece, along) = moved(pin.target_along);
                        (attachment.target, pin.target_along) = (Target::Rope(piece), along);
                    }
                }
            },
        );
        self.shift_points(rope, &moved);
        if let Some(mut speaker) = self.ropes[rope].speaker.take() {
            let piece;
            (piece, speaker.along) = moved(speaker.along);
            self.ropes[piece].speaker = Some(speaker);
        }
    }
}
