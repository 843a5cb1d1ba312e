//! Random ties and joins.

use std::prelude::v1::*;

use tautline_base::limits::*;
use tautline_engine::{Fx, Place, RopeDef, RopeEnd, RopeId, Vec3, fx};

use super::{Player, change_rope, name, place, varied};

const ENDS: [RopeEnd; 2] = [RopeEnd::Start, RopeEnd::End];

impl Player<'_> {
    pub(super) fn ties(&mut self) {
        let id = self.some_rope();
        let length = self.world.rope(id).map_or(Fx::ONE, |rope| rope.rest_length());
        let (inside, any) = (Place::At(length * self.dice.share()), place(&mut self.dice));
        let force = self.dice.number(fx!(200), Fx::ZERO, MAX_FORCE);
        let (end, other_end) = (self.dice.pick(&ENDS), self.dice.pick(&ENDS));
        match self.dice.below(10) {
            0..3 => {
                let (other, place) = (self.rope_from(id, inside, other_end), place_of(other_end));
                attempt!(self.tie(other, dice.pick(&[place, place, any]), id, inside, force) with dice);
            }
            3 => _ = attempt!(self.tie(id, Place::At(length * dice.share()), id, inside, force) with dice),
            4 | 5 => {
                let ties = self.world.attachments().filter(|(_, held)| held.props().slide.is_some());
                let mut ties = Vec::from_iter(ties.map(|(id, _)| id));
                ties.push(self.some_attachment());
                attempt!(self.untie(dice.pick(&ties)) with dice);
            }
            6..9 => {
                let other = self.rope_from(id, place_of(end), other_end);
                attempt!(self.join(id, end, other, other_end));
            }
            _ => {
                if let Some(tail) = attempt!(self.cut(id, inside, name(dice)) with dice) {
                    attempt!(self.join(id, RopeEnd::End, tail, RopeEnd::Start));
                }
            }
        }
    }

    /// Mostly a rope with an end near a place, which is new if there is none. Ropes are seldom within reach by chance.
    fn rope_from(&mut self, id: RopeId, place: Place, end: RopeEnd) -> RopeId {
        let point =
            self.world.rope(id).and_then(|rope| rope.position_at(place)).filter(|_| self.dice.percent(85));
        let Some(point) = point else { return self.some_rope() };
        let is_near = |tip: Vec3| tip.distance(point) < MAX_TIE_GAP;
        let mut ropes = self.world.ropes().filter(|&(other, _)| other != id);
        if let Some((other, _)) = ropes.find(|(_, rope)| rope.position_at(place_of(end)).is_some_and(is_near))
        {
            return other;
        }
        drop(ropes);
        let mut points = [fx!(0.2), fx!(2)].map(|reach| point + self.dice.vector(reach, MAX_SIZE));
        points.rotate_left(usize::from(end == RopeEnd::End));
        let def = RopeDef::through(points)
            .props(varied(&mut self.dice, change_rope))
            .segments(1 + self.dice.below(8));
        attempt!(self.create_rope(def)).unwrap_or(id)
    }
}

fn place_of(end: RopeEnd) -> Place {
    if end == RopeEnd::Start { Place::Start } else { Place::End }
}
