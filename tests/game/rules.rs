//! Scripted players at the controls. In these builds a command that the world refuses is a panic.

use dockside::bot;
use dockside::rules::barge::{FULL_LOAD, is_over_deck};
use dockside::rules::cargo::BAYS;
use dockside::rules::harbour::QUAY_HEIGHT;
use dockside::rules::tackle::{Condition, GUARD, REPAIR};
use dockside::rules::{Dockside, FIRST_TICK, Input, Side, TICK_RATE};
use tautline::rollback::{Driver, Game, SyncTest};
use tautline::{BodyId, EventKind, Fx, World, fx};

type Script = fn(&World, &Dockside, Side) -> Input;

const IDLE: Script = |_, _, _| Input::default();

struct Harbour {
    driver: Driver<Dockside>,
    /// Each tick's.
    inputs: Vec<[Input; 2]>,
}

impl Harbour {
    fn new() -> Self {
        let (world, game) = Dockside::start(600).unwrap();
        Self { driver: Driver::new(world, game), inputs: Vec::new() }
    }

    fn world(&self) -> &World {
        self.driver.world()
    }

    fn game(&self) -> &Dockside {
        self.driver.game()
    }

    fn load(&self, side: Side) -> Option<BodyId> {
        self.game().cranes[side.seat()].tackle.load(self.world())
    }

    fn tick(&mut self, scripts: [Script; 2]) {
        let inputs = Side::BOTH.map(|side| scripts[side.seat()](self.world(), self.game(), side));
        self.driver.advance_offline(inputs).unwrap();
        self.inputs.push(inputs);
    }

    /// Plays until something is so, and gives the number of ticks that this took.
    #[track_caller]
    fn until(&mut self, seconds: u32, scripts: [Script; 2], is_done: impl Fn(&Self) -> bool) -> u32 {
        let ticks = (1..=seconds * TICK_RATE).find(|_| {
            self.tick(scripts);
            is_done(self)
        });
        ticks.expect("it did not happen in time")
    }

    fn has_cut(&self) -> bool {
        self.world().events().iter().any(|event| matches!(event.kind, EventKind::RopeCut(..)))
    }

    /// Red holds a crate over the water, beside the barge, until blue has sawn through its hoist.
    fn with_red_cut() -> (Self, BodyId) {
        let mut harbour = Self::new();
        harbour.until(10, [bot::play, IDLE], |harbour| harbour.load(Side::Red).is_some());
        let load = harbour.load(Side::Red).unwrap();
        harbour.until(5, [|_, _, _| travel(0, 1, 0), IDLE], |it| it.world()[load].position().y > fx!(4));
        harbour.until(5, [|_, _, _| travel(0, 0, 1), IDLE], |it| it.world()[load].position().z > fx!(4));
        harbour.until(5, [|_, _, _| travel(1, 0, 0), IDLE], |it| it.world()[load].position().x > fx!(-3));
        harbour.until(15, [IDLE, bot::attack], Self::has_cut);
        (harbour, load)
    }
}

fn travel(x: i8, y: i8, z: i8) -> Input {
    Input { travel: [x, y, z], ..Input::default() }
}

#[test]
fn a_player_hooks_a_crate_lifts_it_and_scores_once_it_rests_on_the_barge() {
    for side in Side::BOTH {
        let (mut harbour, mut scripts) = (Harbour::new(), [IDLE; 2]);
        scripts[side.seat()] = bot::play;
        harbour.until(10, scripts, |harbour| harbour.load(side).is_some());
        let load = harbour.load(side).unwrap();
        harbour.until(5, scripts, |harbour| harbour.world()[load].position().y > QUAY_HEIGHT + fx!(2));
        harbour.until(15, scripts, |harbour| harbour.load(side).is_none());
        assert_eq!(harbour.game().score(side), 0);
        harbour.until(3, scripts, |harbour| harbour.game().score(side) > 0);

        let (world, game) = (harbour.world(), harbour.game());
        assert_eq!((game.score(side), game.score(side.rival()), game.leader()), (1, 0, Some(side)));
        let barge = game.shipping.barge;
        assert!(is_over_deck(world[barge].pose().to_local(world[load].position())));
        assert!(world.contacts().any(|contact| [load, barge].iter().all(|id| contact.bodies().contains(id))));
    }
}

#[test]
fn a_crate_is_stolen_by_lifting_it_clear_of_the_barge() {
    let mut harbour = Harbour::new();
    harbour.until(25, [bot::play, IDLE], |harbour| harbour.game().score(Side::Red) == 1);
    let steal: Script = |world, game, side| {
        let prize = game.cargo.crates().find(|item| item.owner.is_some()).unwrap();
        bot::fetch(world, &game.cranes[side.seat()], prize)
    };
    harbour.until(15, [|_, _, _| travel(-1, 1, 0), steal], |harbour| harbour.load(Side::Blue).is_some());
    let owners = |it: &Harbour| it.game().cargo.crates().filter_map(|item| item.owner).collect::<Vec<_>>();
    assert_eq!((harbour.game().score(Side::Red), owners(&harbour)), (0, vec![Side::Red]));
    harbour.until(5, [IDLE, |_, _, _| travel(0, 1, 0)], |harbour| owners(harbour) == [Side::Blue]);
    harbour.until(15, [IDLE, bot::play], |harbour| harbour.game().score(Side::Blue) == 1);
    assert_eq!(harbour.game().score(Side::Red), 0);
}

#[test]
fn a_full_barge_sails_with_its_points_and_another_moors() {
    let (mut harbour, bots) = (Harbour::new(), [bot::play as Script; 2]);
    let first = harbour.game().shipping.barge;
    harbour.until(60, bots, |harbour| harbour.game().shipping.is_casting_off());
    let scores = Side::BOTH.map(|side| harbour.game().score(side));
    harbour.until(3, [IDLE; 2], |harbour| harbour.game().shipping.outbound.is_some());
    assert_eq!(harbour.game().shipping.shipped, scores);

    let (_, load) = harbour.game().shipping.outbound.clone().unwrap();
    assert_eq!(load.len(), FULL_LOAD as usize);
    harbour.until(8, [IDLE; 2], |harbour| harbour.world()[first].position().x > fx!(30));
    let deck = harbour.world()[first].pose();
    assert!(load.iter().all(|item| is_over_deck(deck.to_local(harbour.world()[item.body].position()))));

    harbour.until(8, [IDLE; 2], |it| it.game().shipping.is_moored && it.world().body(first).is_none());
    assert_eq!(Side::BOTH.map(|side| harbour.game().score(side)), scores);
    assert_eq!(harbour.game().cargo.crates().count(), BAYS.len());
}

#[test]
fn a_cut_drops_the_load_in_the_water_and_the_crane_comes_back_to_score() {
    let (mut harbour, load) = Harbour::with_red_cut();
    assert_eq!(harbour.game().cranes.each_ref().map(|crane| crane.tackle.is_cut()), [true, false]);
    let falling = harbour.until(2, [IDLE; 2], |harbour| harbour.world()[load].position().y < Fx::ONE);
    let waiting = harbour.until(4, [IDLE; 2], |harbour| !harbour.game().cranes[0].tackle.is_cut());
    assert_eq!(falling + waiting, REPAIR + 1);
    assert_eq!(harbour.world().ropes().count(), 6);

    harbour.until(10, [IDLE; 2], |harbour| harbour.world().body(load).is_none());
    harbour.until(30, [bot::play, IDLE], |harbour| harbour.game().score(Side::Red) > 0);
}

#[test]
fn new_tackle_cannot_be_cut_until_its_guard_has_run_out() {
    let (mut harbour, _) = Harbour::with_red_cut();
    let is_sound = |harbour: &Harbour| harbour.game().cranes[0].tackle.condition == Condition::Sound;
    let ticks = harbour.until(12, [IDLE, bot::attack], |harbour| harbour.has_cut() || is_sound(harbour));
    assert!(ticks >= REPAIR + GUARD, "{ticks}");
    harbour.until(6, [IDLE, bot::attack], Harbour::has_cut);
}

#[test]
fn booms_that_meet_stop_each_other() {
    let (mut harbour, charge) =
        (Harbour::new(), [|_, _, _| travel(1, 0, 0), |_, _, _| travel(-1, 0, 0)] as [Script; 2]);
    let booms = harbour.game().cranes.each_ref().map(|crane| crane.boom);
    harbour.until(5, charge, |harbour| harbour.world().contacts().any(|contact| contact.bodies() == booms));
    (0..10).for_each(|_| harbour.tick(charge));
    let [red, blue] = harbour.game().cranes.each_ref().map(|crane| crane.sheave(harbour.world()).x);
    assert!(red < blue, "{red}, {blue}");
}

#[test]
fn a_match_ends_on_time() {
    let (mut world, game) = Dockside::start(1).unwrap();
    while !game.is_over(&world) {
        world.step();
    }
    assert_eq!((world.tick(), game.leader()), (FIRST_TICK + u64::from(TICK_RATE), None));
}

#[test]
fn a_match_with_a_lift_a_cut_and_a_repair_passes_a_sync_test() {
    let (mut harbour, _) = Harbour::with_red_cut();
    harbour.until(40, [bot::play; 2], |harbour| harbour.game().leader().is_some());
    let ((world, game), inputs) = (Dockside::start(600).unwrap(), &harbour.inputs);
    let test = SyncTest::new(inputs.len() as u64).check_distance(3).players(2);
    let (world, game) = test.run(world, game, |tick, seat| inputs[tick as usize][seat], |_| {}).unwrap();
    assert_eq!((world.hash(), &game), (harbour.world().hash(), harbour.game()));
}

#[test]
fn any_keys_at_all_leave_the_cranes_whole() {
    let flail: Script = |world, _, side| {
        let bits =
            (world.tick() / 40 * 2 + side.seat() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes();
        let [x, y, z, hook, saw, ..] = bits;
        // A peer can send any byte.
        let inward = [50, -50][side.seat()];
        let travel = [(x as i8).saturating_add(inward), y as i8, z as i8];
        Input { travel, hook: hook < 128, saw: saw < 128 }
    };
    let mut harbour = Harbour::new();
    for _ in 0..40 * TICK_RATE {
        harbour.tick([flail; 2]);
        for crane in harbour.game().cranes.iter().filter(|crane| !crane.tackle.is_cut()) {
            let (world, tackle) = (harbour.world(), &crane.tackle);
            let drop = crane.sheave(world).distance(world[tackle.block].position());
            assert!(drop < world[tackle.hoist].rest_length() + fx!(0.5), "{drop} m at tick {}", world.tick());
        }
    }
}
