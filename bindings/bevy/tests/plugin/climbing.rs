//! The example's level can be climbed, and its rules survive rollbacks.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_ggrs::LocalInputs;
use bevy_ggrs::prelude::*;
use bevy_tautline::RollbackError;
use bevy_tautline::prelude::*;

use crate::rules::{self, Config, Input, Progress, Role};
use crate::{TICK, headless, heard, listen, physics};

#[derive(Resource, Default)]
struct Hands([Input; 2]);

/// Where a climber is, and whether it stands.
#[derive(Clone, Copy, Debug)]
struct Climber {
    at: Vec2,
    speed: f32,
    stands: bool,
}

impl Climber {
    /// Runs to a place, and slows in time to stop there.
    fn make_for(self, x: f32) -> Input {
        let gap = x - self.at.x - self.speed * if self.stands { 0.05 } else { 0.2 };
        Input { run: if gap.abs() < 0.04 { 0 } else { gap.signum() as i8 }, ..default() }
    }

    fn jump_for(self, x: f32, height: f32) -> Input {
        Input { jump: self.at.y < height, ..self.make_for(x) }
    }

    /// The same, and hops over whatever has stopped it far from the place.
    fn hop_for(self, x: f32, height: f32) -> Input {
        let is_stopped = self.stands && self.speed.abs() < 0.05 && (x - self.at.x).abs() > 0.5;
        Input { jump: self.at.y < height || is_stopped, ..self.make_for(x) }
    }

    fn is_at(self, x: f32, height: f32) -> bool {
        self.stands && (self.at.x - x).abs() < 0.15 && self.at.y > height
    }
}

struct Party(App);

impl Party {
    fn new(check_distance: usize) -> Self {
        let read = |hands: Res<Hands>, mut commands: Commands| {
            commands.insert_resource(LocalInputs::<Config>(hands.0.into_iter().enumerate().collect()));
        };
        let session =
            SessionBuilder::<Config>::new().with_check_distance(check_distance).start_synctest_session();
        let mut app = headless(TICK);
        let plugin = RollbackPlugin::<Config>::default().state(|world| world.resource::<Progress>().clone());
        app.add_plugins((GgrsPlugin::<Config>::default(), plugin, rules::plugin))
            .init_resource::<Hands>()
            .add_systems(ReadInputs, read)
            .insert_resource(Session::SyncTest(session.unwrap()));
        listen::<RollbackError>(&mut app);
        crate::run_to(&mut app, 1);
        Self(app)
    }

    /// Plays as `hands` says, until that gives `None`.
    #[track_caller]
    fn play(&mut self, hands: impl Fn([Climber; 2], &Progress) -> Option<[Input; 2]>) {
        let find = |bodies: Query<(&Role, &BodyHandle)>| rules::climbers(&bodies).unwrap();
        let ids = self.0.world_mut().run_system_once(find).unwrap();
        for ticks in 0.. {
            let climbers = ids.map(|id| &physics(&self.0)[id]).map(|body| Climber {
                at: Vec3::from_array(body.position().into()).truncate(),
                speed: body.velocity().x.to_f32(),
                stands: body.is_grounded(),
            });
            let Some(inputs) = hands(climbers, self.0.world().resource()) else { return };
            assert!(ticks < 600, "they are stuck: {climbers:?}");
            self.0.insert_resource(Hands(inputs)).update();
            assert!(heard::<RollbackError>(&self.0).is_empty(), "{:?}", heard::<RollbackError>(&self.0));
        }
    }

    /// Stands until the next boulder is dropped, so that a run sets off at a known time before the one after it.
    fn wait_for_a_boulder(&mut self) {
        let count =
            |bodies: Query<&Role, Added<Role>>| bodies.iter().filter(|&role| *role == Role::Boulder).count();
        let count = self.0.register_system(count);
        self.0.world_mut().run_system(count).unwrap();
        self.0.insert_resource(Hands::default());
        while self.0.world_mut().run_system(count).unwrap() == 0 {
            self.0.update();
        }
    }

    /// These players cannot see a boulder, and one may have rolled to where they mean to stand.
    fn clear_boulders(&mut self) {
        let clear = |bodies: Query<(Entity, &Role)>, mut commands: Commands| {
            for (entity, _) in bodies.iter().filter(|(_, role)| **role == Role::Boulder) {
                commands.entity(entity).despawn();
            }
        };
        self.0.world_mut().run_system_once(clear).unwrap();
    }

    /// The second stands at the foot of a cliff. The first climbs on it, and then hauls it up.
    fn scale(&mut self, edge: f32, foot: f32) {
        let (stool, top, rest) = (edge - 0.35, foot + 2.0, Input::default());
        self.play(|[a, b], _| {
            let is_ready = a.is_at(stool - 1.0, foot) && b.is_at(stool, foot);
            (!is_ready).then(|| [a.hop_for(stool - 1.0, foot), b.jump_for(stool, foot)])
        });
        self.play(|[a, _], _| (!a.is_at(edge + 1.5, top)).then(|| [a.jump_for(edge + 1.5, top), rest]));
        self.play(|[_, b], _| {
            (!b.is_at(edge + 0.6, top)).then(|| [Input { haul: true, ..rest }, b.make_for(edge + 0.6)])
        });
    }
}

#[test]
fn two_who_help_each_other_reach_the_summit() {
    let mut party = Party::new(0);
    party.play(|[a, b], _| (b.at.x < 3.0).then(|| [a.make_for(3.0), b.make_for(4.0)]));
    party.play(|[a, b], _| (a.at.x < 4.5).then(|| [a.jump_for(5.0, 0.8), b.jump_for(7.0, 0.8)]));
    party.scale(8.0, 0.8);
    // The first is ahead now, and each jumps from the edge of the cliff and from that of the plank.
    let cross = |it: Climber, x: f32| Input {
        jump: [13.5..14.2, 16.7..17.4].iter().any(|edge| edge.contains(&it.at.x)),
        ..it.make_for(x)
    };
    party.wait_for_a_boulder();
    party.play(|[a, b], _| {
        (!a.is_at(22.0, 2.8) || !b.is_at(20.0, 2.8)).then(|| [cross(a, 22.0), cross(b, 20.0)])
    });
    party.clear_boulders();
    party.play(|[a, b], _| (b.at.x < 23.0).then(|| [a.make_for(22.0), b.jump_for(23.5, 9.0)]));
    party.scale(24.0, 2.8);
    party.play(|[a, b], progress| progress.won_at.is_none().then(|| [a.make_for(28.0), b.make_for(27.0)]));
    assert_eq!(party.0.world().resource::<Progress>().falls, 0);
}

#[test]
fn a_party_that_falls_starts_again_also_under_rollbacks() {
    let mut party = Party::new(2);
    party.play(|[a, b], _| (!a.stands || !b.stands).then(default));
    let fall = |mut physics: ResMut<Physics>, bodies: Query<(&Role, &BodyHandle)>| {
        if physics.tick() == 30 {
            physics.teleport(rules::climbers(&bodies).unwrap()[0], vec3!(15, -5, 0)).unwrap();
        }
    };
    party.0.add_systems(GgrsSchedule, fall.in_set(PhysicsSystems::React));
    party.play(|[a, b], progress| (progress.falls == 0 || !a.stands || !b.stands).then(default));
    party.play(|[a, _], _| (a.at.x.abs() > 3.0).then(default));
}
