//! Matches whose seats belong to keys.

use tautline::net::{Key, MatchDef, Stage};
use tautline::rollback::Error;
use tautline::{Fx, fx};

use super::straight;
use super::table::{Table, link};

/// A match in which each player has only its own seat's key.
fn keyed(seats: usize, ticks: u64) -> (Table, Key) {
    let (mut table, key) = (Table::empty(seats, ticks, 1, link(30, fx!(0.1))), Key::random().unwrap());
    (0..seats).for_each(|seat| table.enter(seat, |def| def.key(key.for_seat(seat).unwrap())));
    (table, key)
}

fn in_seat(seat: usize, key: Key) -> impl FnOnce(MatchDef<usize>) -> MatchDef<usize> {
    move |def| MatchDef::player(def.players, seat).timeout(def.timeout).key(key)
}

#[test]
fn a_player_rejoins_from_a_new_address_whether_or_not_its_old_process_still_runs() {
    for lingers in [false, true] {
        let (mut table, key) = keyed(3, 300);
        table.run_to(40);
        table.history.take_if(|_| lingers);
        table.peers.retain(|&address, _| lingers || address != 1);
        table.enter(21, in_seat(1, key.for_seat(1).unwrap()));
        table.run_until(|table| table.peers[&0].tick() > 250);
        // The old one is no longer spoken to.
        assert_eq!(
            table.peers.remove(&1).is_some(),
            matches!(table.errors.remove(&1), Some(Error::Abandoned { .. }))
        );
        table.finish();
        let stayer = table.peer(0);
        assert!(stayer.game.players().eq(0..3) && stayer.game.address(1) == Some(&21));
        assert_eq!(
            stayer.news.iter().filter(|line| line.starts_with("Left")).count(),
            1,
            "{:?}",
            stayer.news
        );
        table.peers.values_mut().for_each(|peer| peer.verify());
    }
}

#[test]
fn players_who_know_no_addresses_find_their_seats_among_those_introduced() {
    let (mut table, key) = (Table::empty(4, 200, 1, link(30, fx!(0.1))), Key::random().unwrap());
    let enter = |table: &mut Table, address: usize, seat: Option<usize>| {
        let key = seat.map_or(key.for_spectators(), |seat| key.for_seat(seat)).unwrap();
        table.enter(address, |def| {
            MatchDef::keyed(4, seat, key).timeout(def.timeout).spectators(seat.map_or(0, |_| 1))
        });
        // Only the newcomer is told of the others.
        (10..address).for_each(|other| table.peer(address).game.introduce(other).unwrap());
    };
    for (address, seat) in (10..).zip([Some(2), Some(0), Some(3), Some(1), None]) {
        enter(&mut table, address, seat);
    }
    table.run_to(40);
    table.peers.remove(&12);
    enter(&mut table, 15, Some(3));
    table.finish();
    let addresses = [0, 1, 2, 3].map(|seat| table.peer(14).game.address(seat).copied());
    assert_eq!(addresses[..3], [Some(11), Some(13), Some(10)]);
    assert!(table.peer(10).game.players().eq(0..4) && table.peer(10).game.address(3) == Some(&15));
}

#[test]
fn only_the_holders_of_its_keys_play_or_watch() {
    let (mut table, key) = keyed(2, 100);
    // A key for spectators, and one for seat 0, that claim to be seat 1's.
    let disguised = [key.for_spectators(), key.for_seat(0)].map(|key| {
        let mut bytes = key.unwrap().to_bytes();
        bytes[4] = 1;
        Key::from_bytes(&bytes).unwrap()
    });
    for (address, key) in (20..).zip(disguised.into_iter().chain([Key::random().unwrap()])) {
        table.enter(address, in_seat(1, key));
    }
    table.enter(23, |def| def);
    table.enter(24, |def| def.key(Key::from_secret("a guess").unwrap()));
    table.enter(9, |def| def.key(key.for_spectators().unwrap()));
    table.run_to(80);
    for address in 20..25 {
        let stranger = table.peers.remove(&address).unwrap().game;
        assert!(stranger.stage() == Stage::Waiting && stranger.address(0).is_none(), "{address}");
    }
    assert_eq!(table.finish(), straight(100, &[2; 2]).0.hash());
}

#[test]
fn a_key_shows_no_secret_and_bad_ones_are_refused() {
    let key = Key::from_secret("hunter2").unwrap();
    assert_eq!(format!("{key:?} {:?}", key.for_seat(3).unwrap()), "Key(for the match) Key(for seat 3)");
    assert_eq!(Key::from_bytes(&key.to_bytes()).unwrap(), key);
    assert_ne!(Key::random().unwrap(), Key::random().unwrap());
    assert!(Key::from_secret("").is_err() && Key::from_bytes(&key.to_bytes()[1..]).is_err());
    assert!(key.for_seat(8).is_err() && key.for_seat(0).unwrap().for_spectators().is_err());
    let mut keyless = Table::full(2, 1, link(0, Fx::ZERO));
    assert!(keyless.peer(0).game.introduce(5).unwrap_err().to_string().contains("with a key"));
}
