//! A game under ggrs: sync tests and recordings here, and peers in the module below.

mod peers;

use std::io::{self, Cursor, Write};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use tautline::limits::MAX_CHECK_DISTANCE;
use tautline::replay::{self, Options, Part, Replay};
use tautline::rollback::ggrs::{GgrsError, SessionBuilder, SyncTestSession};
use tautline::rollback::{self, Config, Driver, Error, Game, Player, SyncTest};
use tautline::{BodyDef, BodyId, Fx, Vec3, World};

use crate::replay::{forge, pendulum};

const FIRST_TICK: u64 = 5;

/// Players push a load about, and an input of 3 makes or removes a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Tug {
    load: BodyId,
    spare: Option<BodyId>,
    score: i64,
    absences: u32,
    last_seen: u64,
}

impl Game for Tug {
    type Input = i8;

    fn before_step(&mut self, world: &mut World, players: &[Player<i8>]) {
        for (player, axis) in players.iter().zip([Vec3::X, Vec3::Z]) {
            world.apply_impulse(self.load, axis * Fx::from(i32::from(player.input))).unwrap();
            self.score = self.score.wrapping_mul(3).wrapping_add(player.input.into());
            self.absences += u32::from(!player.connected);
            match self.spare.take_if(|_| player.input == 3) {
                Some(body) => world.remove_body(body).unwrap(),
                None if player.input == 3 => self.spare = world.create_body(BodyDef::dynamic()).ok(),
                None => {}
            }
        }
    }

    fn after_step(&mut self, world: &World) {
        self.last_seen = world.tick();
    }
}

fn start() -> (World, Tug) {
    let (mut world, load) = pendulum();
    (0..FIRST_TICK).for_each(|_| world.step());
    (world, Tug { load, spare: None, score: 0, absences: 0, last_seen: 0 })
}

fn driver() -> Driver<Tug> {
    let (world, game) = start();
    Driver::new(world, game)
}

fn input(tick: u64, player: usize) -> i8 {
    ((tick / (2 + player as u64)).pow(2) % 11) as i8 - 2
}

/// Two players' match without ggrs.
fn straight(ticks: u64, input: impl Fn(u64, usize) -> i8) -> (World, Tug) {
    let (mut world, mut game) = start();
    for _ in 0..ticks {
        let players = [0, 1].map(|player| Player::new(input(world.tick(), player)));
        game.before_step(&mut world, &players);
        world.step();
        game.after_step(&world);
    }
    (world, game)
}

fn session<G: Game + 'static>(players: usize) -> SyncTestSession<Config<G>> {
    let builder = SessionBuilder::new().with_num_players(players).unwrap();
    builder.with_check_distance(3).start_synctest_session().unwrap()
}

/// A file in memory that the test can read while a driver owns it.
#[derive(Clone, Default)]
pub struct File(replay::Buffer);

impl File {
    pub fn bytes(&self) -> Vec<u8> {
        self.0.to_vec()
    }

    pub fn replay(&self) -> Replay<Cursor<Vec<u8>>> {
        Replay::open(Cursor::new(self.bytes())).unwrap()
    }
}

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_sync_test_ends_where_a_straight_run_does_at_any_distance() {
    for (ticks, distance) in [(0, 8), (3, 8), (40, 1), (40, 2), (40, 8), (140, MAX_CHECK_DISTANCE)] {
        let ((world, game), mut seen) = (start(), 0);
        let test = SyncTest::new(ticks).check_distance(distance).players(2);
        let (world, game) = test.run(world, game, input, |_| seen += 1).unwrap();
        let expected = straight(ticks, input);
        assert_eq!((world.hash(), game, seen), (expected.0.hash(), expected.1, ticks), "distance {distance}");
    }
}

#[test]
fn an_offline_game_is_confirmed_and_recorded_tick_by_tick() {
    let (mut driver, file) = (driver(), File::default());
    driver.record(file.clone(), Options::default()).unwrap();
    for tick in FIRST_TICK..FIRST_TICK + 40 {
        driver.advance_offline([0, 1].map(|player| input(tick, player))).unwrap();
        assert_eq!(driver.confirmed_tick(), tick + 1);
    }
    driver.finish_recording().unwrap();
    let (world, game) = straight(40, input);
    assert_eq!((driver.world().hash(), driver.game()), (world.hash(), &game));
    assert_eq!(rollback::verify(&mut file.replay(), start().1, |_| {}).unwrap(), game);
}

#[test]
fn a_sync_test_names_a_setting_that_it_cannot_use() {
    let test = SyncTest::new(5);
    for (test, cause) in [
        (test.check_distance(0), "check distance is 0"),
        (test.check_distance(MAX_CHECK_DISTANCE + 1), "from 1 to 120"),
        (test.players(0), "players"),
        (SyncTest::new(u64::MAX), "ticks"),
    ] {
        let (world, game) = start();
        let error = test.run(world, game, input, |_| {}).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// Does something on the first run of one tick only, by a count that does not roll back.
#[derive(Clone, Debug, Serialize)]
struct Leaky {
    in_world: bool,
    tick: u64,
    #[serde(skip)]
    runs: Arc<AtomicU32>,
    touched: bool,
}

impl Leaky {
    fn new(part: Part, tick: u64) -> Self {
        Self { in_world: part == Part::World, tick, runs: Arc::default(), touched: false }
    }
}

impl Game for Leaky {
    type Input = ();

    fn before_step(&mut self, world: &mut World, _: &[Player<()>]) {
        if world.tick() == self.tick && self.runs.fetch_add(1, Ordering::Relaxed) == 0 {
            self.touched = true;
            if self.in_world {
                world.create_body(BodyDef::dynamic()).unwrap();
            }
        }
    }
}

#[test]
fn a_desync_in_the_first_run_of_any_tick_is_caught() {
    for (planted, distance) in [(Part::Game, 1), (Part::World, 1), (Part::Game, 3), (Part::World, 20)] {
        for at in 0..10 {
            let test = SyncTest::new(10).check_distance(distance);
            let outcome = test.run(World::default(), Leaky::new(planted, at), |_, _| (), |_| {});
            let Err(error @ Error::Desync { tick, part, .. }) = &outcome else {
                panic!("{at}, {distance}: {outcome:?}")
            };
            assert_eq!((*tick, *part), (at + 1, planted));
            let text = error.to_string();
            assert!(text.contains("\n  game: touched: true != false"), "{text}");
            assert_eq!(text.contains("\n  body#0.0: "), planted == Part::World, "{text}");
        }
    }
}

#[test]
fn what_is_taken_from_a_buffer_during_a_match_joins_into_its_recording() {
    let ((world, game), buffer, mut file) = (start(), replay::Buffer::default(), Vec::new());
    let mut driver = Driver::new(world, game);
    driver.record(buffer.clone(), Options::default()).unwrap();
    for tick in 0..20 {
        driver.advance_offline([0, 1].map(|player| input(tick, player))).unwrap();
        file.extend(buffer.take());
    }
    driver.finish_recording().unwrap();
    file.extend(buffer.take());
    assert_eq!(Replay::open(Cursor::new(file)).unwrap().verify(|_| {}).unwrap(), driver.world().hash());
}

#[test]
fn every_later_run_is_compared_with_the_first_and_a_recording_stops_at_the_change() {
    let (mut driver, file) = (Driver::new(World::default(), Leaky::new(Part::Game, 12)), File::default());
    driver.record(file.clone(), Options::default()).unwrap();
    let mut session = session::<Leaky>(1);
    let errors = Vec::from_iter((0..15).filter_map(|_| driver.advance(&mut session, [(0, ())]).err()));
    let [Error::Desync { tick: 13, first: a, .. }, Error::Desync { tick: 13, first: b, .. }] = errors[..]
    else {
        panic!("{errors:?}")
    };
    assert_eq!(a, b);
    assert!(matches!(file.replay().verify(|_| {}), Err(replay::Error::Cut { ticks: 13, .. })));
}

#[test]
fn a_sync_test_that_is_stopped_still_checks_its_last_tick() {
    let stop_at_20 = |leak| {
        SyncTest::new(1_000).run_while(
            World::default(),
            Leaky::new(Part::Game, leak),
            |_, _| (),
            |driver| {
                if driver.world().tick() == 20 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        )
    };
    assert_eq!(stop_at_20(20).unwrap().0.tick(), 20);
    assert!(matches!(stop_at_20(19), Err(Error::Desync { tick: 20, .. })));
}

#[test]
fn the_checksum_that_ggrs_compares_covers_the_game() {
    #[derive(Clone, Serialize)]
    struct Counter(u32, #[serde(skip)] Arc<AtomicU32>);

    impl Game for Counter {
        type Input = ();

        fn before_step(&mut self, _: &mut World, _: &[Player<()>]) {
            self.0 = self.1.fetch_add(1, Ordering::Relaxed);
        }
    }

    let (mut driver, mut session) =
        (Driver::new(World::default(), Counter(0, Arc::default())), session::<Counter>(1));
    let errors: Vec<_> = (0..8).filter_map(|_| driver.advance(&mut session, [(0, ())]).err()).collect();
    assert!(matches!(
        errors[..],
        [Error::Desync { .. }, .., Error::Ggrs(GgrsError::MismatchedChecksum { .. })]
    ));
}

#[test]
fn an_input_of_another_size_never_reaches_ggrs() {
    #[derive(Clone, Serialize)]
    struct Optional;

    impl Game for Optional {
        type Input = Option<u8>;

        fn before_step(&mut self, _: &mut World, _: &[Player<Option<u8>>]) {}
    }

    let (mut driver, mut session) = (Driver::new(World::default(), Optional), session::<Optional>(1));
    let error = driver.advance(&mut session, [(0, Some(1))]).unwrap_err().to_string();
    assert!(error.contains("2 bytes and the default takes 1"), "{error}");
    assert_eq!(driver.advance(&mut session, [(0, None)]).unwrap(), 1);
}

#[test]
fn a_driver_refuses_a_session_that_it_has_not_followed() {
    let (mut first, mut second, mut session) = (driver(), driver(), session::<Tug>(1));
    first.advance(&mut session, [(0, 1)]).unwrap();
    assert!(matches!(second.advance(&mut session, [(0, 1)]), Err(Error::Invalid { .. })));
    assert!(matches!(first.record(io::sink(), Options::default()), Err(Error::Invalid { .. })));
    assert!(matches!(first.finish_recording(), Err(Error::Invalid { .. })));
    assert_eq!(first.advance(&mut session, [(0, 1)]).unwrap(), 1);
}

fn recorded_match() -> File {
    let (mut driver, mut session, file) = (driver(), session::<Tug>(2), File::default());
    driver.record(file.clone(), Options::default().keyframe_interval(10)).unwrap();
    for tick in FIRST_TICK..30 {
        driver.advance(&mut session, [0, 1].map(|player| (player, input(tick, player)))).unwrap();
    }
    driver.finish_recording().unwrap();
    file
}

#[test]
fn a_recorded_match_verifies_with_the_game_and_without() {
    let (mut replay, (world, game)) = (recorded_match().replay(), straight(25, input));
    assert!(replay.info().has_game_data);
    let (_, at_start) = replay.game_keyframe::<Tug>().unwrap();
    assert_eq!(rollback::verify(&mut replay, at_start, |_| {}).unwrap(), game);
    assert_eq!(replay.verify(|_| {}).unwrap(), world.hash());
    replay.seek(27).unwrap();
    assert_eq!(replay.game_keyframe::<Tug>().unwrap(), (20, straight(15, input).1));
    assert!(matches!(replay.game_keyframe::<u8>(), Err(replay::Error::GameData { .. })));
}

#[test]
fn wrong_game_data_fails_only_the_games_verification() {
    // A tick's payload has the game's hash at 17 and its first input at 49.
    for (kind, number, place, at, wrong) in [
        (b'T', 3, 17, 9, Part::Game),
        (b'T', 3, 49, 9, Part::GameCommands),
        (b'K', 0, 33, 5, Part::GameKeyframe),
        (b'K', 2, 33, 20, Part::GameKeyframe),
    ] {
        let file =
            forge::edit(&recorded_match().bytes(), |records| forge::nth(records, kind, number)[place] ^= 1);
        let mut replay = Replay::open(Cursor::new(file)).unwrap();
        replay.verify(|_| {}).unwrap();
        let outcome = rollback::verify(&mut replay, start().1, |_| {});
        let Err(replay::Error::Mismatch { tick, part, .. }) = outcome else { panic!("{outcome:?}") };
        assert_eq!((tick, part), (at, wrong));
    }
}

#[test]
fn a_game_that_loads_a_snapshot_stops_the_recording_but_not_the_match() {
    #[derive(Clone, Serialize)]
    struct Reloading;

    impl Game for Reloading {
        type Input = bool;

        fn before_step(&mut self, world: &mut World, players: &[Player<bool>]) {
            if players[0].input {
                world.load(&world.snapshot());
            }
        }
    }

    let (mut driver, file) = (Driver::new(World::default(), Reloading), File::default());
    let mut session = session::<Reloading>(1);
    driver.record(file.clone(), Options::default()).unwrap();
    for tick in 0..12 {
        let outcome = driver.advance(&mut session, [(0, tick == 6)]);
        assert!(if tick == 6 { matches!(outcome, Err(Error::Recording(_))) } else { outcome.is_ok() });
    }
    assert_eq!(driver.world().tick(), 12);
    assert!(matches!(file.replay().verify(|_| {}), Err(replay::Error::Cut { ticks: 6, .. })));
}
