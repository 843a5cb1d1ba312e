//! Whom an event is about.

use tautline::{Event, EventKind, World};

use super::hooks::name_of_seat;
use super::name_or_id;

/// The second is empty if it is about one object.
pub fn names(world: &World, event: &Event) -> [String; 2] {
    let [id, other_id] = ids(event.kind);
    let name = name_or_id(&event.name, id);
    if let EventKind::HookAttached(group, index) | EventKind::HookBroke(group, index) = event.kind {
        let point = world.hook_group(group).and_then(|group| group.points().get(index as usize));
        let seat = point.map(|point| format!(", on {}", name_of_seat(world, point))).unwrap_or_default();
        return [format!("hook {index} of {name}{seat}"), String::new()];
    }
    [name, event.other.as_ref().map(|(other, _)| name_or_id(other, other_id)).unwrap_or_default()]
}

fn ids(kind: EventKind) -> [String; 2] {
    use EventKind::*;
    let one = |id: &dyn ToString| [id.to_string(), String::new()];
    let two = |a: &dyn ToString, b: &dyn ToString| [a.to_string(), b.to_string()];
    match kind {
        AttachmentBroke(id) | AttachmentLost(id) => one(&id),
        JointBroke(id) | JointLost(id) => one(&id),
        AnchorLost(id) => one(&id),
        ControlLost(id) => one(&id),
        RopeStarted(id) | RopeStopped(id) => one(&id),
        HookAttached(id, _) | HookBroke(id, _) | HookGroupLost(id) => one(&id),
        LoopGroupLost(id) => one(&id),
        Touched(a, b) | Parted(a, b) => two(&a, &b),
        RopeCut(a, b) | RopeJoined(a, b) => two(&a, &b),
        HookInRange(a, b)
        | HookOutOfRange(a, b)
        | Hooking(a, b)
        | Hooked(a, b)
        | HookDetachable(a, b)
        | HookLoaded(a, b)
        | Unhooked(a, b) => two(&a, &b),
        _ => Default::default(),
    }
}
