//! Where the markers of hook and loop groups are.

use crate::model::rigging::display::{Marker, MarkerState};
use crate::model::rigging::{HookGroup, LoopGroup, Partner};
use crate::state::State;
use crate::state::rigging::centroid;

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
