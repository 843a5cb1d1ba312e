//! What a host draws to show how far each group has got.

use super::{HookGroup, HookState, LoopGroup, Partner, centroid};
use crate::state::State;
use crate::{Fx, Vec3};

/// What a [`Marker`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MarkerState {
    /// No valid partner is near enough.
    OutOfRange,
    /// One is, but nothing acts on this point.
    InRange,
    /// It is being drawn to its partner.
    Attracting,
    /// It holds its partner, and may not let go.
    Attached,
    /// It holds its partner, and may let go.
    Detachable,
}

impl MarkerState {
    /// Its name in a trace, such as `attracting`.
    pub fn label(self) -> &'static str {
        match self {
            Self::OutOfRange => "out_of_range",
            Self::InRange => "in_range",
            Self::Attracting => "attracting",
            Self::Attached => "attached",
            Self::Detachable => "detachable",
        }
    }

    /// That of a point in a group's state. `is_attached` is `None` if it has no partner.
    fn of(group: HookState, is_attached: Option<bool>, is_detachable: bool) -> Self {
        match is_attached {
            None if group == HookState::OutOfRange => Self::OutOfRange,
            None => Self::InRange,
            Some(false) => Self::Attracting,
            Some(true) if is_detachable => Self::Detachable,
            Some(true) => Self::Attached,
        }
    }

    fn of_group(group: HookState, is_detachable: bool) -> Self {
        Self::of(group, group.is_engaged().then_some(group == HookState::Hooked), is_detachable)
    }
}

/// A ball to draw at a group's centroid, or at one of its points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Marker {
    /// The point's index, or `None` for the centroid.
    pub point: Option<u32>,
    /// Its centre, in the world.
    pub position: Vec3,
    /// Its radius, in metres.
    pub size: Fx,
    /// What it shows.
    pub state: MarkerState,
    /// The group's colour for that: red, green, blue and alpha.
    pub color: [u8; 4],
}

impl HookGroup {
    pub(crate) fn markers<'a>(&'a self, state: &'a State) -> impl Iterator<Item = Marker> + 'a {
        let props = &self.props;
        let middle =
            (None, centroid(&self.points, state), MarkerState::of_group(self.state, self.is_detachable));
        let hooks = self.points.iter().zip(&self.pairs).zip(0..).map(move |((hook, pair), index)| {
            let shown =
                MarkerState::of(self.state, pair.partner().map(|_| pair.is_attached()), self.is_detachable);
            (Some(index), hook.seat.map(|seat| seat.position(state)), shown)
        });
        let all = [middle].into_iter().chain(hooks).filter(|_| props.enabled && props.display);
        all.filter_map(|(point, position, state)| {
            let color = match state {
                MarkerState::OutOfRange => props.out_of_range_color,
                MarkerState::InRange => props.in_range_color,
                MarkerState::Attracting => props.attracting_color,
                MarkerState::Attached => props.attached_color,
                MarkerState::Detachable => props.detachable_color,
            };
            Some(Marker { point, position: position?, size: props.display_size, state, color })
        })
    }
}

impl LoopGroup {
    pub(crate) fn markers<'a>(&'a self, state: &'a State) -> impl Iterator<Item = Marker> + 'a {
        let props = &self.props;
        let pairs = self.partner.map_or(&[][..], |partner| &state.hook_groups[partner].pairs);
        let middle = (None, centroid(&self.points, state), MarkerState::of_group(self.state, false));
        let loops = self.points.iter().zip(0..).map(move |(point, index)| {
            let pair = pairs.iter().find(|pair| pair.partner() == Some(Partner::Loop(index)));
            let shown = MarkerState::of(self.state, pair.map(|pair| pair.is_attached()), false);
            (Some(index), point.seat.map(|seat| seat.position(state)), shown)
        });
        let all = [middle].into_iter().chain(loops).filter(|_| props.enabled && props.display);
        all.filter_map(|(point, position, state)| {
            let color = match state {
                MarkerState::OutOfRange => props.out_of_range_color,
                MarkerState::InRange => props.in_range_color,
                MarkerState::Attracting => props.attracting_color,
                // The hook's marker is in the same place.
                MarkerState::Attached | MarkerState::Detachable => return None,
            };
            let size = if point.is_none() && props.show_range { props.range } else { props.display_size };
            Some(Marker { point, position: position?, size, state, color })
        })
    }
}
