//! Moves transforms with their bodies, between the last two ticks.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use tautline::Pose;

use crate::{BodyHandle, Physics};

/// Finds how far this frame is between the ticks. It needs no clock of the schedule's: the limits draw it into step.
pub(crate) fn keep_time(mut physics: ResMut<Physics>, time: Res<Time>) {
    let physics = physics.bypass_change_detection();
    let (tick, passed) = (physics.tick(), time.delta_secs() * physics.settings().tick_rate as f32);
    let gained = tick.wrapping_sub(physics.shown_tick).cast_signed() as f32;
    (physics.shown_tick, physics.share) = (tick, (physics.share + passed - gained).clamp(0.0, 1.0));
}

pub(crate) fn follow_bodies(
    physics: Res<Physics>,
    bodies: Query<(Entity, &BodyHandle, Has<ChildOf>)>,
    parents: Query<&ChildOf>,
    mut transforms: ParamSet<(Query<&mut Transform>, TransformHelper)>,
) {
    let mut children = Vec::new();
    for (entity, handle, is_child) in &bodies {
        let Some(now) = physics.body(handle.id()).map(tautline::Body::pose) else { continue };
        let before = physics.before.body(handle.id()).map_or(now, tautline::Body::pose);
        let shown = between(before, now, physics.share);
        if is_child {
            children.push((parents.iter_ancestors(entity).count(), entity, shown));
        } else {
            place(transforms.p0(), entity, shown);
        }
    }
    // A parent may be a body too, and must move first.
    children.sort_by_key(|&(depth, ..)| depth);
    for (_, entity, shown) in children {
        let parent = parents
            .get(entity)
            .ok()
            .and_then(|it| transforms.p1().compute_global_transform(it.parent()).ok());
        place(
            transforms.p0(),
            entity,
            GlobalTransform::from(shown).reparented_to(&parent.unwrap_or_default()),
        );
    }
}

fn between(before: Pose, now: Pose, share: f32) -> Transform {
    let [(from, turned_from), (to, turned_to)] = [before, now].map(|pose| {
        (Vec3::from_array(pose.position.into()), Quat::from_array(pose.rotation.into()).normalize())
    });
    let rotation = if turned_from == turned_to { turned_to } else { turned_from.slerp(turned_to, share) };
    Transform::from_translation(from + (to - from) * share).with_rotation(rotation)
}

/// A body at rest leaves its transform unchanged, so that Bevy skips it too.
fn place(mut transforms: Query<&mut Transform>, entity: Entity, shown: Transform) {
    if let Ok(mut transform) = transforms.get_mut(entity) {
        transform.set_if_neq(shown.with_scale(transform.scale));
    }
}
