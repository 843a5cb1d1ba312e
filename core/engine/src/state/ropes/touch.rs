//! Keeps ropes' contacts in step with what they touch.

use crate::model::rope::touch::{RopeContact, Touch, Touched};
use crate::model::sleep::{Bond, Member};
use crate::state::State;
use crate::{Fx, Place, RopeId, Target};

impl State {
    /// What is touched, unless it is gone.
    fn member_touched(&self, other: Touched) -> Option<Member> {
        match other {
            Touched::Body(id) => self.bodies.get(id).map(|_| id.into()),
            Touched::Rope(id, _) => self.ropes.get(id).map(|_| id.into()),
        }
    }

    fn touches(&self) -> impl Iterator<Item = (RopeId, &Touch, Member)> {
        let touches =
            self.ropes.iter().flat_map(|(id, rope)| rope.touches.iter().map(move |touch| (id, touch)));
        touches.filter_map(|(id, touch)| Some((id, touch, self.member_touched(touch.other)?)))
    }

    pub fn touching_bonds(&self) -> impl Iterator<Item = Bond> {
        self.touches().map(|(id, _, other)| Bond::new(id, other))
    }

    /// Those of them that come from one rope's own touches.
    pub fn touching_bonds_of(&self, id: RopeId) -> impl Iterator<Item = Bond> {
        let touched = self.ropes[id].touches.iter().filter_map(|touch| self.member_touched(touch.other));
        touched.map(move |other| Bond::new(id, other))
    }

    /// Moves the places on a rope that ropes touch, as [`shift_places`](Self::shift_places) does.
    pub fn shift_touches(&mut self, id: RopeId, moved: impl Fn(Fx) -> (RopeId, Fx)) {
        self.ropes.change_mentioning(id, |rope| {
            for touch in &mut rope.touches {
                if let Touched::Rope(other, along) = &mut touch.other
                    && *other == id
                {
                    (*other, *along) = moved(*along);
                }
            }
        });
    }

    pub fn rope_contacts(&self) -> impl Iterator<Item = RopeContact> {
        self.touches().filter(|(_, touch, _)| touch.force > Fx::ZERO).map(|(id, touch, _)| {
            let (rope, &Touch { along, normal, force, .. }) = (&self.ropes[id], touch);
            let other = match touch.other {
                Touched::Body(body) => Target::Body(body),
                Touched::Rope(other, along) => Target::RopeAt(other, Place::At(along)),
            };
            let point = rope.vertex_at(along).position - normal * rope.props.radius;
            RopeContact { rope: id, along, other, point, normal, force }
        })
    }
}
