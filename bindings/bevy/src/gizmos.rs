//! Draws the world's debug lines.

use bevy::color::palettes::css;
use bevy::prelude::*;
use tautline::draw::{DebugKind, DebugLine, debug_lines};

use crate::Physics;

/// The gizmo group of the debug lines. Turn it off and on in the `GizmoConfigStore`.
#[derive(Default, Reflect, GizmoConfigGroup)]
pub struct PhysicsGizmos;

/// Draws shapes, contacts, ropes and joints as lines, as the last step left them.
pub struct PhysicsGizmoPlugin;

impl Plugin for PhysicsGizmoPlugin {
    fn build(&self, app: &mut App) {
        // The lines lie on the surfaces of meshes, and inside them.
        let in_front = GizmoConfig { depth_bias: -1.0, ..default() };
        let is_on = |gizmos: Res<GizmoConfigStore>| gizmos.config::<PhysicsGizmos>().0.enabled;
        app.insert_gizmo_config(PhysicsGizmos, in_front).add_systems(PostUpdate, draw.run_if(is_on));
    }
}

fn draw(physics: Res<Physics>, mut gizmos: Gizmos<PhysicsGizmos>, mut lines: Local<Vec<DebugLine>>) {
    debug_lines(&physics, tautline::Vec3::ZERO, &mut lines);
    for &DebugLine { ends: [from, to], kind, .. } in lines.iter() {
        let color = match kind {
            DebugKind::Dynamic => css::ORANGE,
            DebugKind::Asleep => css::SLATE_BLUE,
            DebugKind::Kinematic => css::AQUA,
            DebugKind::Sensor | DebugKind::Area => css::LIME,
            DebugKind::Rope | DebugKind::Actor => css::YELLOW,
            DebugKind::Joint => css::MAGENTA,
            DebugKind::Contact => css::RED,
            _ => css::WHITE,
        };
        gizmos.line(from.into(), to.into(), color);
    }
}
