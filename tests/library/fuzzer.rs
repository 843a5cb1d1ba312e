//! The fuzzer finds, shrinks and saves the faults that are planted here.

use std::io::Cursor;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tautline::fuzz::{Check, Failure, Fuzzer};
use tautline::replay::Replay;
use tautline::rollback::{self, Game, Player};
use tautline::scene::Scene;
use tautline::{BodyId, Fx, Vec3, World};

const YARD: &str = "[[body]]\nname = \"a\"\n[[body]]\nname = \"b\"\n[[body]]\nname = \"c\"";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Bug {
    None,
    LeftOutOfBytes,
    LeftOutOfClone,
    StaleCache,
    OrderOfHistory,
    Global,
    Overflow,
}

/// Each player pushes the body that their input names, harder each time.
#[derive(Serialize, Deserialize)]
struct Pushers {
    bug: Bug,
    bodies: Vec<BodyId>,
    pushes: u8,
    /// The bodies that have been pushed.
    pushed: Vec<u8>,
    #[serde(skip)]
    unsaved: u8,
    uncloned: u8,
    /// Clones share these, so no rollback reaches them.
    #[serde(skip)]
    speeds: Arc<Mutex<Vec<(u64, Fx)>>>,
    #[serde(skip)]
    first_seen: Arc<Mutex<Vec<u8>>>,
}

impl Clone for Pushers {
    fn clone(&self) -> Self {
        let (bodies, pushed) = (self.bodies.clone(), self.pushed.clone());
        Self { bodies, pushed, speeds: self.speeds.clone(), first_seen: self.first_seen.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        *self = Self { uncloned: self.uncloned, ..source.clone() };
    }
}

impl Pushers {
    fn new(bug: Bug, world: &World) -> Self {
        let (pushes, pushed, unsaved, uncloned, speeds, first_seen) = Default::default();
        let bodies = ["a", "b", "c"].map(|name| world.find_body(name).unwrap()).into();
        Self { bug, bodies, pushes, pushed, unsaved, uncloned, speeds, first_seen }
    }

    fn strength(&mut self, choice: u8, world: &World) -> u8 {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let count = |counter: &mut u8| std::mem::replace(counter, counter.wrapping_add(1));
        match self.bug {
            Bug::LeftOutOfBytes => count(&mut self.unsaved),
            Bug::LeftOutOfClone => count(&mut self.uncloned),
            Bug::Global => (CALLS.fetch_add(1, Ordering::Relaxed) % 251) as u8,
            Bug::Overflow => count(&mut self.pushes) * 100,
            Bug::StaleCache => {
                // It is keyed by the tick, which a rollback plays again.
                let (mut speeds, tick) = (self.speeds.lock().unwrap(), world.tick());
                speeds.push((tick, self.bodies.iter().map(|&body| world[body].velocity().x).sum()));
                speeds.iter().find(|(at, _)| *at == tick).unwrap().1.to_int() as u8
            }
            Bug::OrderOfHistory => {
                let mut first_seen = self.first_seen.lock().unwrap();
                first_seen.push(choice);
                self.pushed.retain(|&other| other != choice);
                self.pushed.push(choice);
                self.pushed.sort_by_key(|&body| first_seen.iter().position(|&seen| seen == body));
                0
            }
            Bug::None => count(&mut self.pushes),
        }
    }
}

impl Game for Pushers {
    type Input = u8;

    fn before_step(&mut self, world: &mut World, players: &[Player<u8>]) {
        for choice in players.iter().filter_map(|player| player.input.checked_sub(1)) {
            let strength = Fx::from_int(1 + i32::from(self.strength(choice, world)));
            _ = world.apply_impulse(self.bodies[usize::from(choice)], Vec3::X * strength);
        }
    }

    fn relink(&mut self, local: &Self) {
        (self.speeds, self.first_seen) = (local.speeds.clone(), local.first_seen.clone());
    }
}

fn pushers(bug: Bug) -> Fuzzer<Pushers> {
    let fuzzer = Fuzzer::default().scene(Scene::parse(YARD).unwrap()).ticks(40);
    fuzzer.game(move |world| Pushers::new(bug, world), 2, |dice| dice.below(4) as u8)
}

/// The world after a failure's scene, which must be where its replay ends.
fn played(failure: &Failure) -> World {
    let scene = Scene::parse(failure.scene.as_ref().unwrap()).unwrap();
    let (mut world, mut replay) = (scene.world(), Replay::open(Cursor::new(&failure.replay)).unwrap());
    while replay.step().unwrap() {
        scene.apply_due(&mut world).unwrap();
        world.step();
        assert_eq!(world.hash(), replay.world().hash());
    }
    world
}

#[test]
fn a_sound_game_passes() {
    let report = pushers(Bug::None).run(1, 0..8);
    assert_eq!((report.cases, report.ticks, report.coverage.commands["impulse"]), (8, 320, 8));
    assert_eq!(report.failures, []);
    assert!(report.coverage.missed().contains(&"create_rope".into()));
}

#[test]
fn planted_desyncs_are_caught_shrunk_and_repeated() {
    for (bug, check, field, most) in [
        (Bug::LeftOutOfBytes, Check::Restore, "velocity", 2),
        (Bug::LeftOutOfClone, Check::Rollback, "uncloned", 1),
        (Bug::StaleCache, Check::Rollback, "velocity", 2),
        (Bug::OrderOfHistory, Check::Restore, "pushed", 3),
    ] {
        let report = pushers(bug).run(1, 0..20);
        let [failure] = &report.failures[..] else { panic!("{bug:?} was missed") };
        assert_eq!(failure.check, check, "{failure}");
        assert!(failure.differences.iter().any(|found| found.path.starts_with(field)), "{failure}");
        assert!(
            failure.unshrunk_actions > 30 && failure.actions.len() <= most && failure.tick < 20,
            "{failure}"
        );
        assert_eq!(pushers(bug).threads(1).run(failure.seed, [failure.case]).failures, report.failures);

        assert_eq!(played(failure).tick(), failure.tick);
        let game = Pushers::new(bug, &Scene::parse(YARD).unwrap().world());
        rollback::verify(&mut Replay::open(Cursor::new(&failure.replay)).unwrap(), game, |_| {}).unwrap();
    }
}

#[test]
fn a_global_and_an_overflow_are_caught_and_shrunk() {
    let failure = &pushers(Bug::Global).threads(1).run(1, 0..5).failures[0];
    assert_eq!((failure.check, failure.actions.len()), (Check::Repeat, 1), "{failure}");
    if cfg!(debug_assertions) {
        let report = pushers(Bug::Overflow).keep_going(true).run(1, 0..5);
        let [failure] = &report.failures[..] else { panic!("{report:?}") };
        assert_eq!((failure.check, failure.count), (Check::Panic, 5), "{failure}");
        assert!(failure.actions.len() <= 4 && failure.message.contains("fuzzer.rs"), "{failure}");
        assert!(failure.message.contains("overflow"), "{failure}");
    }
}

/// Forgets in its bytes whether a rope has ever been tied to a body.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Watcher {
    #[serde(skip)]
    has_seen: bool,
    ticks_since: u32,
}

impl Game for Watcher {
    type Input = ();

    fn before_step(&mut self, world: &mut World, _: &[Player<()>]) {
        self.ticks_since += u32::from(self.has_seen);
        self.has_seen |=
            world.attachments().any(|(_, held)| matches!(held.target(), tautline::Target::Body(_)));
    }
}

#[test]
fn a_generated_world_shrinks_to_the_few_commands_that_matter() {
    let fuzzer = Fuzzer::default().game(|_| Watcher::default(), 0, |_| ()).random_commands(true).ticks(6);
    for seed in 0..3 {
        let failure = &fuzzer.run(seed, 0..5).failures[0];
        // A rope that binds its own ends needs no third command.
        assert!(failure.unshrunk_actions > 20 && failure.actions.len() <= 3, "{failure}");
        let world = played(failure);
        assert_eq!([world.bodies().count(), world.ropes().count()], [1; 2]);
    }
}

#[test]
fn energy_from_nowhere_is_caught_when_the_world_is_said_to_be_passive() {
    let thrown = "[[body]]\nname = \"ball\"\nmass = 2\nvelocity = [3, 4, 0]\nangular_velocity = [1, 2, 3]\n";
    let pushed =
        format!("{thrown}[[command]]\ntick = 9\ndo = \"impulse\"\nbody = \"ball\"\nimpulse = [2, 0, 0]");
    let run = |text: &str, passive| {
        Fuzzer::default().scene(Scene::parse(text).unwrap()).passive(passive).run(0, [0])
    };
    assert_eq!((run(thrown, true).failures, run(&pushed, false).failures), (vec![], vec![]));
    let failure = &run(&pushed, true).failures[0];
    assert_eq!((failure.check, failure.tick), (Check::Energy, 10));
    // From 3 m/s to 4 m/s, less what the steps have lost.
    let gain: f64 = failure.message.split(' ').nth(3).unwrap().parse().unwrap();
    assert!((gain - 7.0).abs() < 0.1, "{failure}");
}

#[test]
fn a_rope_that_is_put_through_a_wall_or_torn_at_is_caught_when_the_world_is_said_to_be_roped() {
    let yard = "[[body]]\nkind = \"fixed\"\nposition = [0, -1, 0]\nshape = { type = \"box\", half_extents = [9, 0.1, 9] }\n\
                [[body]]\nname = \"hand\"\nkind = \"kinematic\"\n\
                [[rope]]\nname = \"line\"\npoints = [[0, 0, 0], [4, 0, 0]]\nstatic_end = true\ntension = -0.2\n\
                [[attachment]]\nactor = \"line\"\nparticles = [\"start\"]\ntarget = \"hand\"\n";
    let first_failure = |velocity: &str, roped| {
        let text = format!(
            "{yard}[[command]]\ntick = 1\ndo = \"set_velocity\"\nbody = \"hand\"\nvelocity = {velocity}"
        );
        let report = Fuzzer::default().scene(Scene::parse(&text).unwrap()).roped(roped).run(0, [0]);
        report.failures.first().map(|failure| failure.check)
    };
    assert_eq!(first_failure("[0, 0.1, 0]", true), None);
    assert_eq!(first_failure("[0, -1, 0]", true), Some(Check::Crossing));
    assert_eq!(first_failure("[-2, 0, 0]", true), Some(Check::Stretch));
    assert_eq!(first_failure("[-2, 0, 0]", false), None);
}

#[test]
fn roped_parties_tangles_and_nets_stay_outside_the_ground_and_keep_their_length() {
    let report = Fuzzer::default().roped(true).ticks(90).run(1, 0..12);
    assert_eq!(report.failures.first().map(ToString::to_string), None);
    assert!(
        report.coverage.states.contains_key("rope_on_rope")
            && report.coverage.states.contains_key("rope_taut")
    );
}

#[test]
fn a_cut_end_that_runs_through_several_bends_at_once_is_not_flung() {
    let report = Fuzzer::default().passive(true).ticks(40).run(5, [29]);
    assert_eq!(report.failures.first().map(ToString::to_string), None);
    assert!(
        report.coverage.states.contains_key("rope_bent_at_contact")
            && report.coverage.events.contains_key("rope_cut")
    );
}

#[test]
fn a_wire_does_not_change_the_floors_of_a_loaded_contact_in_another_island() {
    let report = Fuzzer::default().ticks(120).run(13, [551]);
    assert_eq!((report.failures.first().map(ToString::to_string), report.ticks), (None, 120));
}

#[test]
fn generated_worlds_pass_alike_on_any_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| Fuzzer::default().ticks(30).threads(threads).run(7, 0..8));
    assert_eq!(one.failures.first().map(ToString::to_string), None);
    assert_eq!((one.ticks, &one), (240, &three));
}

#[test]
fn a_short_campaign_is_clean_and_reaches_nearly_everything() {
    let report = Fuzzer::default().ticks(60).run(2, 0..150);
    assert_eq!(report.failures.first().map(ToString::to_string), None);
    assert!(report.coverage.missed().len() <= 2, "{:?}", report.coverage.missed());
}

#[test]
fn a_bad_call_in_a_scene_is_refused_by_its_cause() {
    for (call, cause) in [
        ("{ Explode = 1 }", "unknown variant `Explode`"),
        ("{ RemoveBody = 3 }", "is no command"),
        ("{ SetVelocity = { body = \"body#0.0\", lineal = [0, 1, 0] } }", "unknown field `lineal`"),
        ("{ SetVelocity = { body = \"body#0.0\", linear = [0, 1e30, 0] } }", "is not a number that fits"),
        ("{ RemoveBody = \"body#0.0\" }\ngeometry = \"AAAA\"", "`geometry` cannot be read"),
    ] {
        let error =
            Scene::parse(&format!("[[command]]\ntick = 0\ndo = \"call\"\ncall = {call}")).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

/// Each of these scenes is a case that once failed, as the fuzzer shrank it.
#[test]
fn the_cases_that_it_has_found_pass() {
    let found = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/found");
    for (folder, ticks, cases) in [("any", 12, 4), ("passive", 100, 1)] {
        for path in std::fs::read_dir(found.join(folder)).unwrap().map(|entry| entry.unwrap().path()) {
            let fuzzer =
                Fuzzer::default().scene(Scene::from_file(&path).unwrap()).passive(folder == "passive");
            let report = fuzzer.ticks(ticks).run(0, 0..cases);
            assert_eq!(report.failures.first().map(Failure::to_string), None, "{path:?}");
            assert_eq!(report.ticks, ticks * cases);
        }
    }
}
