//! Hook groups and loop groups, as their hooking display.

use tautline::{HookPair, Marker, MarkerState, World};

use super::{name_or_id, yes_or_no};
use crate::view::figure::{Figure, Form};

pub fn hook_groups(world: &World) -> impl Iterator<Item = Figure> {
    world.hook_groups().map(|(id, group)| {
        let props = group.props();
        let colors = vec![
            props.out_of_range_color,
            props.in_range_color,
            props.attracting_color,
            props.attached_color,
            props.detachable_color,
        ];
        let mut figure = Figure::new(id, &props.name, Form::Markers { colors });
        figure.is_off = !props.enabled;
        figure
            .fact("hooking state", group.state().label().replace('_', " "))
            .fact("hook", if props.hook { "on" } else { "off" })
            .fact("detachable", yes_or_no(group.is_detachable()))
            .reading("force", "N", total_force(group.pairs()));
        if let Some((id, target)) = group.target().and_then(|id| Some((id, world.loop_group(id)?))) {
            figure.fact("target", name_or_id(&target.props().name, id));
        }
        for (index, pair) in group.pairs().iter().enumerate() {
            figure.reading(format!("hook {index}"), "N", pair.force());
        }
        figure.optional("breaks at", "N", props.breakage.map(|breakage| breakage.max_tension));
        world.hook_markers(id).for_each(|marker| add_marker(&mut figure, marker, false));
        figure
    })
}

pub fn loop_groups(world: &World) -> impl Iterator<Item = Figure> {
    world.loop_groups().map(|(id, group)| {
        let props = group.props();
        let colors = vec![props.out_of_range_color, props.in_range_color, props.attracting_color];
        let mut figure = Figure::new(id, &props.name, Form::Markers { colors });
        figure.is_off = !props.enabled;
        let partner = group.partner().and_then(|id| Some((id, world.hook_group(id)?)));
        figure
            .fact("hooking state", group.state().label().replace('_', " "))
            .reading("force", "N", partner.map_or(0.0, |(_, hooks)| total_force(hooks.pairs())))
            .reading("range", "m", props.range);
        if let Some((id, hooks)) = partner {
            figure.fact("partner", name_or_id(&hooks.props().name, id));
        }
        for marker in world.loop_markers(id) {
            add_marker(&mut figure, marker, marker.point.is_none() && props.show_range);
        }
        figure
    })
}

fn total_force(pairs: &[HookPair]) -> f64 {
    pairs.iter().map(|pair| pair.force().to_f64()).sum()
}

fn add_marker(figure: &mut Figure, marker: Marker, is_range: bool) {
    let color = match marker.state {
        MarkerState::InRange => 1,
        MarkerState::Attracting => 2,
        MarkerState::Attached => 3,
        MarkerState::Detachable => 4,
        _ => 0,
    };
    figure.vector(marker.position).number(marker.size).whole(color).whole(is_range.into());
}
