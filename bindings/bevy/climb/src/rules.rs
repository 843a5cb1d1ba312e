//! The level and the rules. All of it runs again after a rollback, and none of it draws.

use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_tautline::prelude::*;
use bevy_tautline::tautline::{self, Winch};
use matchbox_socket::PeerId;
use serde::{Deserialize, Serialize};

pub type Config = GgrsConfig<Input, PeerId>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// −1 for left, 1 for right.
    pub run: i8,
    pub jump: bool,
    /// Stand fast, and reel the partner in.
    pub haul: bool,
}

/// The game's own state.
#[derive(Resource, Clone, Default, Serialize)]
pub struct Progress {
    /// The last of `CAMPS` that both have reached.
    pub camp: usize,
    pub falls: u32,
    /// The tick at which both stood on the summit.
    pub won_at: Option<u64>,
}

/// What an entity is, which decides its colour.
#[derive(Component, Clone, Copy, PartialEq)]
pub enum Role {
    Climber(usize),
    Lifeline,
    Cliff,
    Timber,
    Boulder,
}

/// The left edge, the right edge and the top of each cliff, in decimetres.
const CLIFFS: [[i64; 3]; 6] =
    [[-80, -50, 40], [-50, 40, 0], [40, 80, 8], [80, 140, 28], [185, 240, 28], [240, 300, 48]];
/// Where the party starts again after a fall. The last is the summit.
pub const CAMPS: [FxVec3; 4] = [vec3!(0, 0, 0), vec3!(11, 2.8, 0), vec3!(21, 2.8, 0), vec3!(27, 4.8, 0)];
const LIFELINE: Fx = fx!(5);
const ABYSS: Fx = fx!(-7);
/// A boulder falls into the gorge once in so many ticks.
const ROCKFALL: u64 = 240;

pub fn plugin(app: &mut App) {
    app.init_resource::<Progress>()
        .rollback_resource_with_clone::<Progress>()
        .rollback_component_with_copy::<Role>()
        .add_systems(Startup, (build_level, rope_up))
        .add_systems(
            GgrsSchedule,
            (climb, drop_boulders, keep_score).chain().in_set(PhysicsSystems::Control),
        );
}

fn build_level(mut commands: Commands) {
    for [left, right, top] in CLIFFS {
        let tenths = |x, y, z| FxVec3::from([x, y, z].map(|value| Fx::from_ratio(value, 20)));
        let cliff = BodyDef::fixed().shape(Shape::Box { half_extents: tenths(right - left, top + 120, 30) });
        commands.spawn((Role::Cliff, Body::new(cliff.position(tenths(left + right, top - 120, 0)))));
    }
    // A plank hangs over the gorge on four ropes.
    let plank = BodyDef::dynamic().shape(Shape::Box { half_extents: vec3!(1, 0.08, 0.9) }).mass(fx!(150));
    let plank = plank.position(vec3!(16.25, 2.7, 0)).linear_damping(fx!(0.5));
    let plank = commands.spawn((Role::Timber, Body::new(plank))).id();
    for corner in [vec3!(15.3, 0, -0.85), vec3!(15.3, 0, 0.85), vec3!(17.2, 0, -0.85), vec3!(17.2, 0, 0.85)] {
        let rope = RopeDef::through([corner + vec3!(0, 12, 0), corner + vec3!(0, 2.78, 0)]);
        let rope = rope.segments(6).radius(fx!(0.03)).static_start(true).collide(false);
        let rope = commands.spawn((Role::Timber, Rope::new(rope))).id();
        commands.spawn(Attachment::new(rope, Place::End).to(plank));
    }
    // A board swings on a hinge behind the summit.
    let board = BodyDef::dynamic().shape(Shape::Box { half_extents: vec3!(0.6, 0.3, 0.04) });
    let board = board.position(vec3!(27, 7, -1)).angular_velocity(vec3!(0, 0, 3));
    let board = commands.spawn((Role::Timber, Body::new(board))).id();
    commands.spawn(Joint::new(board, |id| JointDef::hinge(id, vec3!(27, 7.6, -1), FxVec3::Z)));
}

fn start_of(player: usize, camp: usize) -> FxVec3 {
    CAMPS[camp] + [vec3!(-1, 0.6, 0), vec3!(1, 0.6, 0)][player]
}

fn rope_up(mut commands: Commands) {
    let winch = Winch::default().min_length(fx!(0.8)).max_length(LIFELINE).max_force(fx!(2_000));
    let rope =
        RopeDef::through([start_of(0, 0), start_of(1, 0)]).segments(6).radius(fx!(0.03)).mass(fx!(0.4));
    let rope = commands
        .spawn((Role::Lifeline, Rope::new(rope.friction(fx!(0.1)).ignore_attached(true).start_winch(winch))))
        .id();
    for (player, end) in [Place::Start, Place::End].into_iter().enumerate() {
        let body = BodyDef::dynamic().shape(Shape::Capsule { radius: fx!(0.3), half_height: fx!(0.25) });
        let body = body.position(start_of(player, 0)).mass(fx!(60)).friction(Fx::ZERO);
        let body = Body::new(body.lock_translation([false, false, true]));
        let feet = Character(tautline::Character::default().max_force(fx!(2_500)).air_force(fx!(500)));
        let climber = commands.spawn((Role::Climber(player), body, feet)).id();
        commands.spawn(Attachment::new(rope, end).to(climber));
    }
}

/// The climbers' bodies in the order of the players, which a query does not keep.
pub fn climbers(bodies: &Query<(&Role, &BodyHandle)>) -> Option<[tautline::BodyId; 2]> {
    let find =
        |player| bodies.iter().find(|(role, _)| **role == Role::Climber(player)).map(|(_, it)| it.id());
    Some([find(0)?, find(1)?])
}

fn lifeline(ropes: &Query<(&Role, &RopeHandle)>) -> Option<tautline::RopeId> {
    ropes.iter().find(|(role, _)| **role == Role::Lifeline).map(|(_, rope)| rope.id())
}

fn climb(
    mut physics: ResMut<Physics>,
    inputs: Res<PlayerInputs<Config>>,
    bodies: Query<(&Role, &BodyHandle)>,
    ropes: Query<(&Role, &RopeHandle)>,
) -> Result {
    let (Some(climbers), Some(rope)) = (climbers(&bodies), lifeline(&ropes)) else { return Ok(()) };
    let mut is_hauled = false;
    for (climber, (input, _)) in climbers.into_iter().zip(inputs.iter()) {
        let hauls = input.haul && physics[climber].is_grounded();
        let speed = if hauls { 0 } else { 3 * i32::from(input.run.signum()) };
        physics.walk(climber, FxVec3::X * Fx::from(speed))?;
        if input.jump && !hauls {
            physics.jump(climber, fx!(5.2))?;
        }
        is_hauled |= hauls;
    }
    // Rope is paid out only to climbers who stand, so that one who hangs does not sink.
    let both_stand = climbers.iter().all(|&climber| physics[climber].is_grounded());
    let speed = if is_hauled {
        fx!(-1.5)
    } else if both_stand {
        fx!(3)
    } else {
        Fx::ZERO
    };
    if physics[rope].props().start_winch.is_some_and(|winch| winch.speed != speed) {
        physics.winch(rope, RopeEnd::Start, speed)?;
    }
    Ok(())
}

fn drop_boulders(physics: Res<Physics>, bodies: Query<(Entity, &Role, &BodyHandle)>, mut commands: Commands) {
    if physics.tick() % ROCKFALL == ROCKFALL / 4 {
        let boulder = BodyDef::dynamic().shape(Shape::Sphere { radius: fx!(0.35) }).mass(fx!(40));
        commands.spawn((Role::Boulder, Body::new(boulder.position(vec3!(17.9, 12, 0))), Rollback));
    }
    for (entity, role, body) in &bodies {
        if *role == Role::Boulder && physics[body.id()].position().y < ABYSS {
            commands.entity(entity).despawn();
        }
    }
}

fn keep_score(
    mut physics: ResMut<Physics>,
    mut progress: ResMut<Progress>,
    bodies: Query<(&Role, &BodyHandle)>,
) -> Result {
    let Some(climbers) = climbers(&bodies) else { return Ok(()) };
    let [first, second] = climbers.map(|climber| &physics[climber]);
    let stands_at = |camp: &FxVec3, climber: &tautline::Body| {
        climber.is_grounded() && climber.position().y > camp.y && climber.position().x > camp.x - fx!(2.5)
    };
    if CAMPS.get(progress.camp + 1).is_some_and(|camp| stands_at(camp, first) && stands_at(camp, second)) {
        progress.camp += 1;
        progress.won_at = (progress.camp == CAMPS.len() - 1).then_some(physics.tick());
    }
    if first.position().y.max(second.position().y) < ABYSS {
        // The rope takes the other along, so the lower one goes to just above the ground.
        let lower = climbers[usize::from(second.position().y < first.position().y)];
        physics.teleport(lower, CAMPS[progress.camp] + FxVec3::Y)?;
        climbers.into_iter().try_for_each(|climber| physics.set_velocity(climber, FxVec3::ZERO))?;
        progress.falls += 1;
    }
    Ok(())
}
