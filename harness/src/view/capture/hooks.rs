//! Hook groups and loop groups, as their hooking display.

use tautline::{AnchoringPoint, HookGroup, HookPair, Marker, MarkerState, Seat, Target, World};

use super::{name_of, name_or_id, yes_or_no};
use crate::view::figure::{Figure, Form};

const MAX_TENSION: &str = "limit of each hook";
const AFTER_COUNT: &str = "each breaks after";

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
            .fact("detachable", yes_or_no(group.is_detachable()));
        if let Some((id, target)) = group.target().and_then(|id| Some((id, world.loop_group(id)?))) {
            figure.fact("target", name_or_id(&target.props().name, id));
        }
        add_hooks(&mut figure, world, group);
        world.hook_markers(id).for_each(|marker| add_marker(&mut figure, marker, false));
        figure
    })
}

/// The limits are for each hook, so the greatest force is what is plotted first, and not the sum.
fn add_hooks(figure: &mut Figure, world: &World, group: &HookGroup) {
    let (pairs, breakage) = (group.pairs(), group.props().breakage);
    let greatest = pairs.iter().map(HookPair::force).max().unwrap_or_default();
    figure.reading("greatest force", "N", greatest).limited_by(MAX_TENSION);
    figure.reading("total force", "N", total_force(pairs));
    if let Some(breakage) = breakage {
        figure.reading(MAX_TENSION, "N", breakage.max_tension);
        figure.reading(AFTER_COUNT, "ticks", f64::from(breakage.after_count));
    }
    for (index, (point, pair)) in group.points().iter().zip(pairs).enumerate() {
        let state = match pair.partner() {
            _ if pair.is_broken() => "broken",
            _ if pair.is_attached() => "attached",
            Some(_) => "attracting",
            None => "free",
        };
        let label = format!("hook {index}");
        figure.fact(label.clone(), format!("{state}, on {}", name_of_seat(world, point)));
        figure.reading(label, "N", pair.force()).limited_by(MAX_TENSION);
        if breakage.is_some() {
            let ticks = f64::from(pair.overload_count());
            figure.reading(format!("hook {index} overloaded"), "ticks", ticks).limited_by(AFTER_COUNT);
        }
    }
    let broken = pairs.iter().filter(|pair| pair.is_broken()).count();
    if broken > 0 {
        figure.fact("state", format!("{broken} of {} broken", pairs.len()));
    }
}

/// The body, the rope or the actor that a point is on.
pub fn name_of_seat(world: &World, point: &AnchoringPoint) -> String {
    match point.seat() {
        Some(Seat::Body(id, _)) => name_of(world, Target::Body(id)),
        Some(Seat::Rope(id, _)) => name_of(world, Target::Rope(id)),
        Some(Seat::Actor(id, _)) => name_of(world, Target::Actor(id)),
        _ => "nothing".into(),
    }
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
