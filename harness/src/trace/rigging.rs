//! Hook groups and loop groups in the trace.

use std::io::{Result, Write};

use tautline::{EventKind, HookGroup, HookGroupId, HookPair, LoopGroup, LoopGroupId, Marker, Partner, World};

use super::{ByName, Json, key};

/// A group, with the world that knows where its points are.
struct Placed<'a, Id, Group> {
    world: &'a World,
    id: Id,
    group: &'a Group,
}

pub struct HookGroups<'a>(pub &'a World);
pub struct LoopGroups<'a>(pub &'a World);

json! {
    HookGroups<'_> = |all, out| {
        let groups: Vec<_> = all.0.hook_groups().map(|(id, group)| Placed { world: all.0, id, group }).collect();
        ByName(groups.iter().map(|one| (one.id, &one.group.props().name, one))).write(out)
    };
    LoopGroups<'_> = |all, out| {
        let groups: Vec<_> = all.0.loop_groups().map(|(id, group)| Placed { world: all.0, id, group }).collect();
        ByName(groups.iter().map(|one| (one.id, &one.group.props().name, one))).write(out)
    };
    Placed<'_, HookGroupId, HookGroup> = |placed, out| {
        let Placed { world, id, group } = *placed;
        object!(out,
            "state": group.state().label(),
            "target": group.target().map(|target| key(target, &world[target].props().name)),
            "detachable": group.is_detachable(),
            "enabled": group.props().enabled,
            "hook": group.props().hook,
            "centroid": world.centroid(group.points()),
            "hooks": group.pairs(),
            "markers": world.hook_markers(id).collect::<Vec<_>>(),
            "tag": group.props().tag,
        )
    };
    Placed<'_, LoopGroupId, LoopGroup> = |placed, out| {
        let Placed { world, id, group } = *placed;
        object!(out,
            "state": group.state().label(),
            "partner": group.partner().map(|partner| key(partner, &world[partner].props().name)),
            "enabled": group.props().enabled,
            "centroid": world.centroid(group.points()),
            "range": group.props().range,
            "markers": world.loop_markers(id).collect::<Vec<_>>(),
            "tag": group.props().tag,
        )
    };
    HookPair = |pair, out| object!(out,
        "loop": pair.partner(),
        "attached": pair.is_attached(),
        "force": pair.force(),
        "distance": pair.distance(),
        "overloads": u64::from(pair.overload_count()),
        "broken": pair.is_broken(),
        "broken_position": pair.broken_position(),
    );
    Partner = |partner, out| match *partner {
        Partner::Loop(index) => u64::from(index).write(out),
        Partner::Default => "default".write(out),
    };
    Marker = |marker, out| object!(out,
        "point": marker.point.map(u64::from),
        "position": marker.position,
        "size": marker.size,
        "state": marker.state.label(),
        "color": marker.color.map(u64::from),
    );
}

/// The index of the hook that an event is about, if it is about one.
pub fn hook_of(kind: EventKind) -> Option<u64> {
    match kind {
        EventKind::HookAttached(_, point) | EventKind::HookBroke(_, point) => Some(point.into()),
        _ => None,
    }
}
