//! What each kind of object can be found by.

use core::iter::empty;

use crate::model::rigging::AnchoringPoint;
use crate::model::rope::touch::Touched;
use crate::model::sleep::{ALONE, Member, Rest};
use crate::store::index::{Mention, Mentions, Named};
use crate::{Actor, Anchor, Area, Attachment, Body, Control, HookGroup, Joint, LoopGroup, Rope};

impl<M: Into<Member>> From<M> for Mention {
    #[inline]
    fn from(member: M) -> Self {
        match member.into() {
            Member::Body(id) => Self::Body(id),
            Member::Rope(id) => Self::Rope(id),
            Member::Actor(id) => Self::Actor(id),
        }
    }
}

macro_rules! named {
    ($($object:ident($_id:ident): $($_method:ident),+ in $_store:ident $_parts:tt $_tables:tt;)+) => {$(
        impl Named for $object {
            fn name(&self) -> &str {
                self.props.name.as_str()
            }
        }
    )+};
}

tautline_base::object_kinds!(named);

#[inline]
fn island(rest: Rest) -> Option<Mention> {
    match rest {
        Rest::Asleep(island) if island != ALONE => Some(Mention::Island(island)),
        _ => None,
    }
}

fn seat(point: &AnchoringPoint) -> Option<Mention> {
    point.seat.map(|seat| seat.member().into())
}

impl Mentions for Body {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        island(self.rest).into_iter()
    }
}

impl Mentions for Rope {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        let touched = self.touches.iter().map(|touch| match touch.other {
            Touched::Body(id) => Mention::Body(id),
            Touched::Rope(id, _) => Mention::Rope(id),
        });
        touched.chain(island(self.rest).filter(|_| self.props.enabled))
    }

    fn size(&self) -> usize {
        self.positions.len()
    }
}

impl Mentions for Actor {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        let bodies = self.grazes.iter().map(|graze| Mention::Body(graze.other));
        bodies.chain(self.brushes.iter().map(|brush| brush.other.into())).chain(island(self.rest))
    }

    fn size(&self) -> usize {
        self.positions.len()
    }
}

impl Mentions for Attachment {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        core::iter::once(self.actor.into()).chain(self.target.member().map(Mention::from))
    }
}

impl Mentions for Joint {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        core::iter::once(self.coupling.body_a).chain(self.coupling.body_b).map(Mention::Body)
    }
}

impl Mentions for Anchor {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        // Its store lists it by its bodies.
        empty()
    }
}

impl Mentions for Control {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        // Its store lists it by its bodies.
        self.rope().map(Mention::Rope).into_iter()
    }
}

impl Mentions for Area {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        empty()
    }
}

impl Mentions for HookGroup {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.all_points().filter_map(seat).chain(self.near.iter().copied().map(Mention::LoopGroup))
    }
}

impl Mentions for LoopGroup {
    fn mentions(&self) -> impl Iterator<Item = Mention> {
        self.points.iter().filter_map(seat)
    }
}
