//! What is drawn. None of it rolls back, so peers may differ in all of it.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_ggrs::LocalPlayers;
use bevy_tautline::PhysicsGizmos;
use bevy_tautline::prelude::*;

use crate::rules::{CAMPS, Progress, Role};

/// News of the connection.
#[derive(Resource, Default)]
pub struct Status(pub &'static str);

const CLIMBERS: [(&str, Color); 2] =
    [("Red", Color::srgb(0.9, 0.2, 0.15)), ("Blue", Color::srgb(0.15, 0.4, 0.95))];
const INK: Color = Color::srgb(0.05, 0.08, 0.15);
/// Where the camera stands, from the middle of the party.
const VANTAGE: Vec3 = Vec3::new(1.5, 4.5, 10.0);

pub fn plugin(app: &mut App) {
    app.add_plugins(PhysicsGizmoPlugin)
        .init_resource::<Status>()
        .insert_resource(ClearColor(Color::srgb(0.62, 0.78, 0.92)))
        .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
        .add_systems(Startup, set_stage)
        .add_systems(Update, (dress, show_debug_lines, (follow_party, write).chain()));
}

fn set_stage(mut commands: Commands, mut gizmos: ResMut<GizmoConfigStore>) {
    let camera = Transform::from_translation(VANTAGE).looking_at(Vec3::new(1.5, 1.2, 0.0), Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, camera));
    let sun = DirectionalLight { illuminance: 3_000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-4.0, 8.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y)));
    gizmos.config_mut::<PhysicsGizmos>().0.enabled = false;
}

/// Gives a mesh and a material to whatever lacks them. A rollback may bring an entity back without either.
fn dress(
    bare: Query<
        (Entity, &Role, AnyOf<(&BodyHandle, &RopeHandle)>),
        Without<MeshMaterial3d<StandardMaterial>>,
    >,
    physics: Res<Physics>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) -> Result {
    for (entity, role, (body, _)) in &bare {
        let base_color = match *role {
            Role::Climber(player) => CLIMBERS[player].1,
            Role::Lifeline => Color::srgb(1.0, 0.8, 0.1),
            Role::Cliff => Color::srgb(0.55, 0.53, 0.5),
            Role::Timber => Color::srgb(0.6, 0.4, 0.2),
            Role::Boulder => Color::srgb(0.3, 0.3, 0.32),
        };
        let mut entity = commands.entity(entity);
        entity.insert(MeshMaterial3d(materials.add(StandardMaterial { base_color, ..default() })));
        match body.and_then(|body| physics[body.id()].props().shape.as_ref()) {
            Some(shape) => entity.insert(Mesh3d(meshes.add(mesh_of(shape, 24)?))),
            None => entity.insert(RopeMesh::default()),
        };
    }
    Ok(())
}

fn follow_party(
    mut camera: Single<&mut Transform, With<Camera>>,
    things: Query<(&Role, &Transform), Without<Camera>>,
    time: Res<Time>,
) {
    let climbers = things.iter().filter(|(role, _)| matches!(role, Role::Climber(_)));
    let middle = climbers.map(|(_, transform)| transform.translation).sum::<Vec3>() / 2.0;
    camera.translation.smooth_nudge(&(middle + VANTAGE), 3.0, time.delta_secs());
}

fn show_debug_lines(keys: Res<ButtonInput<KeyCode>>, mut gizmos: ResMut<GizmoConfigStore>) {
    if keys.just_pressed(KeyCode::KeyG) {
        gizmos.config_mut::<PhysicsGizmos>().0.enabled ^= true;
    }
}

fn write(
    camera: Single<&Transform, With<Camera>>,
    (progress, status, players): (Res<Progress>, Res<Status>, Res<LocalPlayers>),
    mut gizmos: Gizmos,
) {
    for (index, camp) in CAMPS.into_iter().enumerate().skip(1) {
        let foot = Vec3::from_array(camp.into()) - Vec3::Z;
        let color = if index <= progress.camp { Color::srgb(0.0, 0.6, 0.1) } else { INK };
        let pennant =
            [(0.0, 0.0), (0.0, 1.4), (0.6, 1.2), (0.0, 1.0)].map(|(x, y)| foot + Vec3::new(x, y, 0.0));
        gizmos.linestrip(pennant, color);
    }
    let keys = match players.0[..] {
        [player] => format!("You are {}: A and D run, W jumps, S hauls", CLIMBERS[player].0),
        _ => "Red: A and D run, W jumps, S hauls.   Blue: the arrow keys".into(),
    };
    let goal = match progress.won_at {
        _ if !status.0.is_empty() => status.0.into(),
        Some(tick) => format!("The summit, in {} s! Falls: {}", tick / 60, progress.falls),
        None => "Too high? Stand on your partner, then haul.   G shows debug lines".into(),
    };
    for (line, height) in [(keys, 0.37), (goal, 0.33)] {
        let place = Isometry3d::new(camera.transform_point(Vec3::new(0.0, height, -1.0)), camera.rotation);
        gizmos.text(place, &line, 0.018, Vec2::ZERO, INK);
    }
}
