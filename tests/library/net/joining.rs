//! Players and spectators who come and go.

use proptest::prelude::*;
use tautline::net::{Conditions, Stage};
use tautline::rollback::Error;
use tautline::{BodyDef, Fx, Shape, fx, vec3};

use super::straight;
use super::table::{Table, link};
use crate::property::cases;

fn all_play(table: &Table) -> bool {
    (0..table.seats).all(|seat| table.peers[&seat].game.players().eq(0..table.seats))
}

fn cut(table: &Table, these: &[usize], those: &[usize], conditions: Conditions) {
    for (&a, &b) in these.iter().flat_map(|a| those.iter().map(move |b| (a, b))) {
        table.network.set_link(a, b, conditions);
        table.network.set_link(b, a, conditions);
    }
}

#[test]
fn the_others_go_on_when_any_player_is_killed_and_its_recording_is_a_part_of_theirs() {
    // With no latency and no delay, the others have exactly caught up with the player who goes.
    for (seats, latency, delay) in [(2, 0, 0), (2, 50, 2), (3, 0, 0), (4, 80, 1)] {
        for victim in 0..seats {
            let mut table = Table::empty(seats, 150, 1, link(latency, fx!(0.1)));
            (0..seats).for_each(|seat| table.enter(seat, |def| def.input_delay(delay)));
            table.enter(9, |def| def);
            table.run_to(60);
            let killed = table.peers.remove(&victim).unwrap();
            table.finish();
            assert_eq!(killed.file.replay().info().last_tick, killed.tick());
            for peer in table.peers.values_mut() {
                peer.verify();
                assert!(peer.heard(&format!("Left {{ seat: {victim}")), "{:?}", peer.news);
                assert!(peer.file.bytes().starts_with(&killed.file.bytes()));
            }
        }
    }
}

#[test]
fn a_player_who_says_farewell_is_not_waited_for() {
    let mut table = Table::full(3, 150, link(20, Fx::ZERO));
    table.run_to(50);
    table.peers.remove(&0).unwrap().game.leave();
    (0..25).for_each(|_| table.frame());
    assert!(table.peer(1).game.players().eq([1, 2]));
    table.finish();
}

#[test]
fn a_killed_player_rejoins_by_the_inputs_when_early_and_by_a_snapshot_when_late() {
    for (killed_at, absence, by_snapshot) in
        [(30, 0, false), (30, 100, false), (320, 0, true), (320, 100, true)]
    {
        let mut table = Table::empty(3, killed_at + 350, 1, link(40, fx!(0.2)));
        table.start.1.ballast = (0..if by_snapshot { 3_000 } else { 0 }).collect();
        let level = Shape::height_field(20, &[Fx::ZERO; 400], [Fx::ONE; 2]).unwrap();
        table.start.0.create_body(BodyDef::fixed().position(vec3!(0, -50, 0)).shape(level)).unwrap();
        (0..3).for_each(|seat| table.enter(seat, |def| def));
        table.run_to(killed_at);
        table.peers.remove(&0);
        (0..absence).for_each(|_| table.frame());
        table.enter(0, |def| def);
        table.finish();
        assert!(all_play(&table) && table.peer(1).heard("Left { seat: 0"));
        assert_eq!(table.peer(0).heard("Restored"), by_snapshot);
        table.peers.values_mut().for_each(|peer| peer.verify());
    }
}

#[test]
fn a_spectator_comes_late_without_changing_the_match() {
    let mut table = Table::full(2, 450, link(40, fx!(0.2)));
    table.run_to(330);
    table.enter(9, |def| def);
    assert_eq!(table.finish(), straight(450, &[2; 2]).0.hash());
    table.peer(9).verify();
    assert!(table.peer(9).file.replay().info().first_tick >= 330);
}

#[test]
fn spectators_are_served_only_while_there_is_room_and_know_when_they_are_abandoned() {
    let mut table = Table::full(2, 1_000, link(10, Fx::ZERO));
    (7..9).for_each(|address| table.enter(address, |def| def));
    table.run_to(20);
    table.enter(9, |def| def);
    table.run_to(60);
    assert_eq!(
        [7, 8, 9].map(|address| table.peer(address).game.stage()),
        [Stage::Watching, Stage::Watching, Stage::Waiting]
    );
    table.peers.retain(|&address, _| address == 7);
    table.run_out();
    assert!(matches!(table.errors[&7], Error::Abandoned { tick: 50.., .. }));
}

#[test]
fn a_match_starts_with_its_quorum_and_the_rest_join() {
    let mut table = Table::empty(4, 400, 1, link(30, fx!(0.1)));
    (1..3).for_each(|seat| table.enter(seat, |def| def.quorum(2)));
    table.run_to(40);
    assert!(table.peer(1).game.players().eq([1, 2]));
    [0, 3].into_iter().for_each(|seat| table.enter(seat, |def| def.quorum(2)));
    table.finish();
    assert!(all_play(&table));
}

#[test]
fn a_player_who_stood_still_is_dropped_and_comes_back_with_its_recording_whole() {
    for (seats, sleeper) in [(2, 0), (2, 1), (4, 0)] {
        let mut table = Table::full(seats, 350, link(30, fx!(0.1)));
        table.run_to(40);
        table.peer(sleeper).is_paused = true;
        table.run_to(120);
        table.peer(sleeper).is_paused = false;
        table.finish();
        table.peers.values_mut().for_each(|peer| peer.verify());
        assert!(all_play(&table) && table.peer(sleeper).heard(&format!("Left {{ seat: {sleeper}")));
        assert_eq!(table.peer(0).file.bytes(), table.peer(1).file.bytes());
    }
}

#[test]
fn a_majority_that_stood_still_does_not_take_the_match_from_one_who_played_on() {
    let mut table = Table::full(3, 250, link(30, fx!(0.1)));
    table.run_to(20);
    (0..2).for_each(|seat| table.peer(seat).is_paused = true);
    table.run_to(80);
    (0..2).for_each(|seat| table.peer(seat).is_paused = false);
    table.finish();
    assert!(all_play(&table) && !table.peer(2).heard("Restored"));
}

#[test]
fn a_player_who_goes_deaf_does_not_take_the_match_from_the_others() {
    let mut table = Table::full(3, 250, link(30, Fx::ZERO));
    table.run_to(20);
    table.history = None;
    (1..3).for_each(|seat| table.network.set_link(seat, 0, link(0, Fx::ONE)));
    table.run_until(|table| table.peers[&1].tick() == 250);
    assert!(table.peer(1).game.players().eq([1, 2]));
}

#[test]
fn when_a_split_heals_the_smaller_group_takes_the_match_of_the_larger() {
    let splits: [(&[usize], &[usize]); 3] = [(&[1, 2], &[0]), (&[0, 3], &[1, 2]), (&[0], &[1])];
    for (winners, losers) in splits {
        let mut table = Table::full(winners.len() + losers.len(), 400, link(30, Fx::ZERO));
        table.run_to(40);
        table.history = None;
        cut(&table, winners, losers, link(0, Fx::ONE));
        table.run_to(120);
        cut(&table, winners, losers, link(30, Fx::ZERO));
        table.finish();
        assert!(all_play(&table));
        winners.iter().for_each(|&seat| table.peer(seat).verify());
        for seat in losers {
            assert!(table.peers[seat].heard("Restored") && table.peers[seat].heard("RecordingStopped"));
            table.peers[seat].file.replay().verify(|_| {}).unwrap();
        }
    }
}

#[test]
fn of_two_players_who_cannot_hear_each_other_one_sits_out() {
    let mut table = Table::full(3, 500, link(30, Fx::ZERO));
    table.run_to(40);
    cut(&table, &[0], &[1], link(0, Fx::ONE));
    table.run_to(250);
    assert_eq!(table.peer(2).game.players().count(), 2);
    assert_eq!(table.peer(2).news.iter().filter(|line| line.starts_with("Left")).count(), 1);
    cut(&table, &[0], &[1], link(30, Fx::ZERO));
    table.finish();
    assert!(all_play(&table));
}

proptest! {
    #![proptest_config(cases(6))]

    /// One seat is spared, so that the match lives.
    #[test]
    fn after_any_mishaps_all_play_one_match_again(
        seed: u64,
        spared in 0..4usize,
        latency in 0..120u64,
        mishaps in prop::collection::vec((0..5u8, 0..4usize, 0..4usize, 0..90u32), 1..10),
    ) {
        let usual = link(latency, fx!(0.15));
        let mut table = Table::empty(4, u64::MAX, seed, usual);
        (0..4).for_each(|seat| table.enter(seat, |def| def));
        table.run_to(5);
        for (kind, seat, other, frames) in mishaps {
            match kind {
                _ if seat == spared => {}
                0 => table.enter(seat, |def| def),
                1 => {
                    table.peer(seat).is_paused ^= true;
                    // Several who wake just after they were dropped are one side of a split.
                    table.history.take_if(|_| table.peers.values().filter(|peer| peer.is_paused).count() > 1);
                }
                2 => table.peer(seat).game.leave(),
                _ => {
                    table.network.set_link(seat, other, if kind == 3 { link(0, Fx::ONE) } else { usual });
                    table.history.take_if(|_| kind == 3);
                }
            }
            (0..frames).for_each(|_| table.frame());
        }
        cut(&table, &[0, 1, 2, 3], &[0, 1, 2, 3], usual);
        table.peers.values_mut().for_each(|peer| peer.is_paused = false);
        (0..150).for_each(|_| table.frame());
        for seat in 0..4 {
            prop_assert!(table.peer(seat).game.desync().is_none());
            if table.peer(seat).game.stage() == Stage::Closed {
                table.enter(seat, |def| def);
            }
        }
        table.run_until(|table| all_play(table) && table.peers.values().all(|peer| peer.game.stage() == Stage::Playing));
        table.history.get_or_insert_default();
        let goal = table.peer(0).tick() + 30;
        table.run_until(|table| table.peers.values().all(|peer| peer.tick() > goal));
    }
}
