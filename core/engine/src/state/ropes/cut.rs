//! Cuts a rope in two. Each piece keeps its shape, its motion and all that sits on it.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault};
use tautline_base::limits::MIN_SEGMENT_LENGTH;

use crate::model::attachment::Pin;
use crate::model::rope::{Rope, Segmentation};
use crate::state::State;
use crate::{Attachment, Error, EventKind, Fx, Name, Place, RopeId, Target};

impl Rope {
    /// Where a cut at a place falls.
    pub(crate) fn cut_at(&self, place: Place) -> Checked<Fx> {
        let asked = self.along("at", place)?;
        let along = self.snapped(asked);
        if along == Fx::ZERO || along == self.rest_length {
            let problem = format!("is {asked} m, within {MIN_SEGMENT_LENGTH} m of an end of the rope");
            return Err(Fault::new("at", problem));
        }
        Ok(along)
    }

    /// The part between two lengths along it, with no sound and with other ropes' places as they were.
    fn piece(&self, from: Fx, to: Fx) -> Self {
        let is_inside = |along: Fx| along > from && along < to;
        let inner = (1..self.segments()).map(|index| self.along_particle(index)).filter(|&at| is_inside(at));
        let places: Vec<Fx> = [from].into_iter().chain(inner).chain([to]).collect();
        let mut piece = self.clone();
        (piece.positions, piece.velocities) =
            places.iter().map(|&along| self.vertex_at(along)).map(|at| (at.position, at.velocity)).unzip();
        piece.tensions =
            places[..places.len() - 1].iter().map(|&at| self.tensions[self.locate(at).0]).collect();
        piece.bends.retain(|bend| is_inside(bend.along));
        piece.bends.iter_mut().for_each(|bend| bend.along -= from);
        piece.touches.retain(|touch| (from..=to).contains(&touch.along));
        piece.touches.iter_mut().for_each(|touch| touch.along -= from);
        let drawn = self.drawn_points.iter().copied().filter(|&along| is_inside(along));
        piece.drawn_points = [from].into_iter().chain(drawn).chain([to]).map(|along| along - from).collect();
        piece.material_start += from;
        (piece.speaker, piece.cache) = (None, Default::default());
        let places = places.into_iter().map(|along| along - from).collect();
        piece.segmentation = Segmentation { spacing: Some(self.spacing()), places };
        piece.fit_length();
        piece
    }
}

impl Attachment {
    /// Whether a pin's particle, and its target, are beyond a cut.
    fn sides_of(&self, pin: &Pin, rope: RopeId, is_beyond: impl Fn(Fx) -> bool) -> [bool; 2] {
        [
            self.actor == rope && is_beyond(pin.along),
            self.target == Target::Rope(rope) && is_beyond(pin.target_along),
        ]
    }
}

impl State {
    /// Gives the piece beyond the cut, which is a new rope.
    pub fn cut(&mut self, id: RopeId, place: Place, name: &Name) -> Result<RopeId, Error> {
        let rope = self.ropes.find(id)?;
        let at = name
            .check()
            .and_then(|()| rope.cut_at(place))
            .map_err(|fault| fault.of("rope", &rope.props.name))?;
        let mut whole = rope.clone();
        whole.keep_corners();
        let (mut head, mut tail) = (whole.piece(Fx::ZERO, at), whole.piece(at, rope.rest_length));
        (head.props.end_winch, head.end_tensions[1], head.speaker) = (None, Fx::ZERO, rope.speaker);
        (tail.props.start_winch, tail.end_tensions[0], tail.props.name) = (None, Fx::ZERO, name.clone());
        let is_beyond = |along: Fx| along > at + MIN_SEGMENT_LENGTH.half();
        let more = head.positions.len() + tail.positions.len() - rope.positions.len();
        self.ask_particle_room(more)?;
        let parted = self.parted_attachments(id, is_beyond, name)?;
        let tail = self.ropes.insert(tail)?;

        self.wake_around(id);
        let holders = self.attachments.list_mentioning(id);
        let bodies = Vec::from_iter(holders.into_iter().filter_map(|holder| Some(self.tether(holder)?.1)));
        self.part_attachments(id, is_beyond, parted)?;
        let moved = |along: Fx| if is_beyond(along) { (tail, along - at) } else { (id, along.min(at)) };
        self.shift_places(id, moved);
        head.speaker = self.ropes[id].speaker;
        head.rest = self.ropes[id].rest;
        self.ropes[id].clone_from(&head);
        self.wake(tail);
        bodies
            .into_iter()
            .for_each(|body| [id, tail].into_iter().for_each(|piece| self.ignore_if_inside(piece, body)));
        self.shift_touches(id, moved);
        let pieces = [id, tail].map(|piece| &self.ropes[piece].props).map(|props| (&props.name, props.tag));
        self.header.raise_between(EventKind::RopeCut(id, tail), pieces);
        Ok(tail)
    }

    /// A copy of each attachment for each group of its pins that a cut parts from its first.
    fn parted_attachments(
        &mut self,
        id: RopeId,
        is_beyond: impl Fn(Fx) -> bool + Copy,
        piece: &Name,
    ) -> Result<Vec<Attachment>, Error> {
        let mut copies = Vec::new();
        for held in self.attachments.list_mentioning(id).into_iter().map(|holder| &self.attachments[holder]) {
            let sides_of = |pin: &Pin| held.sides_of(pin, id, is_beyond);
            for sides in [[true, false], [false, true], [true, true], [false, false]] {
                if sides != sides_of(&held.pins[0]) && held.pins.iter().any(|pin| sides_of(pin) == sides) {
                    let mut copy = held.clone();
                    copy.pins.retain(|pin| sides_of(pin) == sides);
                    let name = Name::from(format!("{}:{piece}", held.props.name));
                    let is_named = !held.props.name.is_empty() && name.check().is_ok();
                    copy.props.name = if is_named { name } else { Name::default() };
                    copies.push(copy);
                }
            }
        }
        self.ask_attachment_room(copies.len()).map(|()| copies)
    }

    fn part_attachments(
        &mut self,
        id: RopeId,
        is_beyond: impl Fn(Fx) -> bool + Copy,
        copies: Vec<Attachment>,
    ) -> Result<(), Error> {
        self.attachments.change_mentioning(id, |held| {
            let mut pins = core::mem::take(&mut held.pins);
            let first = held.sides_of(&pins[0], id, is_beyond);
            pins.retain(|pin| held.sides_of(pin, id, is_beyond) == first);
            held.pins = pins;
        });
        for copy in copies {
            self.attachments.insert(Attachment { serial: self.header.serials, ..copy })?;
            self.header.serials += 1;
        }
        Ok(())
    }
}
