//! Desyncs that a game causes, and the reports of them.

use std::io::Cursor;

use tautline::diff::{self, Difference, Divergence};
use tautline::fx;
use tautline::net::DesyncReport;
use tautline::replay::Replay;
use xxhash_rust::xxh3::xxh3_128;

use super::Fault;
use super::table::{Table, link};

/// A match in which the peer at one address goes wrong in the step from tick 40.
fn spoilt(seats: usize, culprit: usize, fault: Fault, prediction: u32) -> Table {
    let mut table = Table::empty(seats, 200, 1, link(70, fx!(0.2)));
    for address in 0..seats.max(culprit + 1) {
        table.start.1.fault = (address == culprit).then_some((40, fault));
        table.enter(address, |def| def.prediction(prediction));
    }
    table.run_out();
    table
}

#[test]
fn every_player_finds_a_desync_and_none_confirms_it() {
    for (seats, prediction) in [(2, 12), (4, 12), (2, 0), (3, 0)] {
        for fault in [Fault::Push, Fault::Score, Fault::Flicker] {
            for peer in spoilt(seats, 1, fault, prediction).peers.values_mut() {
                assert_eq!(peer.game.desync().unwrap().agreed_tick(), peer.tick());
                assert!((10..=40).contains(&peer.tick()));
                peer.game.finish_recording().unwrap();
                peer.file.replay().verify(|_| {}).unwrap();
            }
        }
    }
}

#[test]
fn a_spectator_that_goes_wrong_stops_alone() {
    let table = spoilt(2, 2, Fault::Push, 12);
    assert_eq!(table.peers[&2].game.desync().unwrap().agreed_tick(), 40);
    assert!((0..2).all(|seat| table.peers[&seat].tick() == 200));
    let report = table.peers[&2].game.desync().unwrap().replay().to_vec();
    let found =
        diff::replays(&mut Replay::open(Cursor::new(report)).unwrap(), &mut table.peers[&0].file.replay());
    assert_eq!(found.unwrap().states.unwrap().fields.unwrap().tick, 41);
}

/// Compares two peers' reports, which must come out the same after a trip through bytes.
fn compare(table: &Table, a: usize, b: usize) -> Divergence {
    let [a, b] = [a, b].map(|address| table.peers[&address].game.desync().unwrap());
    let [read_a, read_b] = [a, b].map(|report| DesyncReport::from_bytes(&report.to_bytes()).unwrap());
    assert_eq!(read_a.diff(&read_b).unwrap(), a.diff(b).unwrap());
    a.diff(b).unwrap()
}

fn lines(differences: &[Difference]) -> String {
    differences.iter().map(|difference| format!("{difference}\n")).collect()
}

#[test]
fn reports_name_the_tick_the_field_and_the_command() {
    let table = spoilt(4, 1, Fault::Push, 12);
    for other in [0, 2, 3] {
        let found = compare(&table, other, 1);
        let (fields, commands) = (found.states.unwrap().fields.unwrap(), found.commands.unwrap());
        assert_eq!((fields.tick, commands.tick, found.game_tick, found.inputs), (41, 40, None, None));
        assert!(lines(&fields.differences).contains("body#0.0: velocity: ["), "{fields:?}");
        assert!(lines(&commands.differences).contains("impulse = [1, 0, 0]"), "{commands:?}");
    }
    assert_eq!(compare(&table, 0, 2).tick(), None);
}

#[test]
fn reports_name_the_field_of_the_games_own_state() {
    let found = compare(&spoilt(2, 1, Fault::Flicker, 12), 0, 1);
    assert_eq!((found.game_tick, found.states, found.commands), (Some(41), None, None));
    assert_eq!(lines(&found.game_fields), "game: ballast[0]: (absent) != 7\n");
}

#[test]
fn reports_name_the_first_input_that_differs() {
    // Seat 1's input delay moves its inputs, so the first two matches hold different ones.
    let tables = [2, 3].map(|delay| {
        let mut table = Table::empty(2, 200, 1, link(70, fx!(0)));
        table.enter(0, |def| def);
        table.start.1.fault = Some((0, Fault::Score));
        table.enter(1, |def| def.input_delay(delay));
        table.run_out();
        table
    });
    let [a, b] = tables.each_ref().map(|table| table.peers[&1].game.desync().unwrap());
    let inputs = a.diff(b).unwrap().inputs.unwrap();
    assert_eq!((inputs.tick, &*lines(&inputs.differences)), (2, "inputs: [1].input: -2 != 0\n"));
}

#[test]
fn a_damaged_report_is_refused_and_a_forged_one_never_panics() {
    let table = spoilt(2, 2, Fault::Score, 12);
    let report = table.peers[&2].game.desync().unwrap();
    let bytes = report.to_bytes();
    for place in (0..40).chain(bytes.len() - 700..bytes.len() - 16) {
        let mut changed = bytes.clone();
        changed[place] ^= 0x41;
        assert!(
            DesyncReport::from_bytes(&changed).is_err() && DesyncReport::from_bytes(&bytes[..place]).is_err()
        );
        changed.truncate(bytes.len() - 16);
        changed.extend(xxh3_128(&changed).to_le_bytes());
        if let Ok(forged) = DesyncReport::from_bytes(&changed) {
            assert_eq!(forged.diff(report).unwrap().tick(), None);
        }
    }
}
