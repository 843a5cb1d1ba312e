//! Matches whose players stay.

use std::io::{self, Write};
use std::time::Duration;

use tautline::limits::{MAX_INPUT_DELAY, MAX_PREDICTION};
use tautline::net::{Conditions, Key, Match, MatchDef, SimulatedNetwork, Stage};
use tautline::replay::Options;
use tautline::rollback::Error;
use tautline::{Fx, fx};

use super::table::{Peer, Table, link};
use super::{start, straight};

#[test]
fn peers_and_a_spectator_record_the_match_that_the_true_inputs_give() {
    let most = (MAX_PREDICTION, MAX_INPUT_DELAY);
    let modes: [&[(u32, u32)]; 6] = [
        &[(12, 2); 2],
        &[(8, 0); 4],
        &[(0, 0); 2],
        &[(0, 6); 3],
        &[most; 2],
        &[most, (0, 0), (1, 3), (30, 0)],
    ];
    for mode in modes {
        let mut table = Table::empty(mode.len(), 200, 1, link(60, fx!(0.1)));
        for (seat, &(prediction, delay)) in mode.iter().enumerate() {
            table.enter(seat, |def| def.prediction(prediction).input_delay(delay));
        }
        table.enter(9, |def| def);
        let (world, game) = straight(200, &mode.iter().map(|(_, delay)| *delay).collect::<Vec<_>>());
        assert_eq!(table.finish(), world.hash(), "{mode:?}");
        table.peers.values_mut().for_each(|peer| peer.verify());
        for (address, peer) in &table.peers {
            assert_eq!((peer.game.game(), peer.file.bytes()), (&game, table.peers[&0].file.bytes()));
            assert!(peer.confirmed.len() > 20 && peer.game.players().eq(0..mode.len()));
            if mode.get(*address).is_none_or(|(prediction, _)| *prediction == 0) {
                assert_eq!((peer.game.statistics().rollbacks, peer.withdrawn), (0, 0), "{mode:?}");
            }
        }
        // A peer that runs behind has the others' inputs in time, and the wall clock decides which one does.
        let has_guessed = |peer: &Peer| peer.game.statistics().rollbacks > 10 && peer.withdrawn > 0;
        assert!(mode[0].0 == 0 || mode[0].1 >= 3 || table.peers.values().any(has_guessed), "{mode:?}");
    }
}

#[test]
fn four_peers_agree_at_150_ms_and_20_percent_loss() {
    assert_eq!(Table::full(4, 500, link(150, fx!(0.2))).finish(), straight(500, &[2; 4]).0.hash());
}

#[test]
fn eight_players_agree_and_the_last_seat_rejoins() {
    assert_eq!(Table::full(8, 40, link(60, fx!(0.1))).finish(), straight(40, &[2; 8]).0.hash());
    let mut table = Table::full(8, 120, link(30, fx!(0.1)));
    table.run_to(20);
    table.peer(7).game.leave();
    table.run_to(40);
    table.enter(7, |def| def);
    table.finish();
    assert!(table.peer(0).heard("Left { seat: 7") && table.peer(0).game.players().eq(0..8));
}

#[test]
fn the_greatest_prediction_and_delay_fit_ggrs_when_one_direction_is_slow() {
    let mut table = Table::empty(2, 400, 1, Conditions::default());
    table.network.set_link(0, 1, link(2_500, Fx::ZERO));
    for seat in 0..2 {
        table.enter(seat, |def| {
            def.prediction(MAX_PREDICTION).input_delay(MAX_INPUT_DELAY).timeout(Duration::from_secs(20))
        });
    }
    assert_eq!(table.finish(), straight(400, &[MAX_INPUT_DELAY; 2]).0.hash());
    assert!(table.peers.values().all(|peer| peer.game.statistics().refused_packets == 0));
}

#[test]
fn lockstep_runs_at_full_speed_once_the_delay_covers_the_latency() {
    let mut table = Table::empty(2, 300, 1, Conditions::default().latency(Duration::from_millis(60)));
    (0..2).for_each(|seat| table.enter(seat, |def| def.prediction(0).input_delay(5)));
    table.finish();
    assert!(table.peers.values().all(|peer| peer.game.statistics().stalls < 15));
}

#[test]
fn a_peer_that_is_ahead_waits_as_ggrs_advises() {
    let mut table = Table::empty(2, 2_000, 1, Conditions::default());
    (0..2).for_each(|seat| table.enter(seat, |def| def.prediction(MAX_PREDICTION).input_delay(0)));
    table.run_to(10);
    table.peer(1).is_paused = true;
    (0..25).for_each(|_| table.frame());
    table.peer(1).is_paused = false;
    let lead =
        |table: &Table| table.peers[&0].game.world().tick().abs_diff(table.peers[&1].game.world().tick());
    assert!(lead(&table) >= 20);
    table.run_until(|table| lead(table) < 8);
    let counts = table.peer(0).game.statistics();
    assert!(counts.waits >= 8 && counts.stalls == 0, "{counts:?}");
}

#[test]
fn a_peer_that_differs_is_named_before_the_first_tick() {
    type Change = fn(&mut Table) -> &'static str;
    let changes: [(Change, &str); 4] = [
        (|table| (table.start.0.step(), "").1, "world starts differently"),
        (|table| (table.start.1.score = 1, "").1, "game state"),
        (|table| (table.seats = 3, "").1, "number of players"),
        (|_| "another level", "content"),
    ];
    for (change, words) in changes {
        let mut table = Table::empty(2, 10, 1, link(20, Fx::ZERO));
        table.enter(0, |def| def.content(""));
        let content = change(&mut table);
        table.enter(1, |def| def.content(content));
        table.run_out();
        for (address, other) in [(0, 1), (1, 0)] {
            let error = &table.errors[&address];
            assert!(matches!(error, Error::Mismatch { seat, .. } if *seat == other), "{error}");
            assert!(error.to_string().contains(words), "{error}");
        }
        assert_eq!(table.peer(0).game.world().tick(), 0);
    }
}

#[test]
fn a_latecomer_that_differs_is_turned_away_and_the_match_goes_on() {
    let mut table = Table::full(2, 100, link(20, Fx::ZERO));
    table.run_to(20);
    table.enter(9, |def| def.content("another level"));
    table.run_until(|table| table.peers[&9].game.stage() == Stage::Closed);
    assert!(matches!(table.errors.remove(&9), Some(Error::Mismatch { .. })));
    table.peers.remove(&9);
    assert_eq!(table.finish(), straight(100, &[2; 2]).0.hash());
}

#[test]
fn settings_that_ggrs_would_panic_on_and_other_bad_ones_are_refused() {
    let (def, key) = (|| MatchDef::player([0, 1], 0), Key::random().unwrap());
    for (def, words) in [
        (def().input_delay(128), "input delay is 128"),
        (def().input_delay(MAX_INPUT_DELAY + 1), "from 0 to 30"),
        (def().prediction(MAX_PREDICTION + 1), "prediction is 31"),
        (def().timeout(Duration::MAX), "timeout"),
        (def().quorum(3), "quorum is 3"),
        (def().ease_limit(fx!(-1)), "ease limit"),
        (MatchDef::player([0, 1], 2), "seat is 2"),
        (MatchDef::player([], 0), "players is 0"),
        (MatchDef::player(0..9, 0), "players is 9"),
        (MatchDef::player([0, 1, 0], 0), "two seats have the address 0"),
        (def().key(key.for_seat(1).unwrap()), "the key is for seat 1, and not for seat 0"),
        (def().key(key.for_spectators().unwrap()), "the key is for spectators"),
        (MatchDef::spectator([0, 1]).spectators(1), "only a player"),
    ] {
        let ((world, game), network) = (start(1), SimulatedNetwork::new(0, Conditions::default()));
        let error = Match::new(def, network.socket(0), world, game).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_recording_that_fails_does_not_stop_the_match() {
    struct Full;

    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut table = Table::full(2, 60, link(20, Fx::ZERO));
    table.run_to(20);
    table.peer(0).verify();
    table.peer(0).game.record(Full, Options::default()).unwrap();
    table.finish();
    assert!(table.peer(0).heard("RecordingStopped") && table.peer(0).game.finish_recording().is_err());
}
