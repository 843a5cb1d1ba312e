//! Over WebRTC, through a signalling server on loopback. WebRTC binds every interface, so these run
//! only under `./isolated`.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bevy_ggrs::Session;
use bevy_tautline::tautline::World;
use bevy_tautline::tautline::net::{Key, Match, MatchDef};
use bevy_tautline::tautline::rollback::{Game, Player};
use matchbox_socket::{PeerId, PeerState, WebRtcSocket};
use serde::{Deserialize, Serialize};

use crate::rollback::{Config, conclude, confirmed, game, straight};
use crate::{TICK, lobby};

fn server() -> SocketAddr {
    assert!(std::env::var_os("TAUTLINE_ISOLATED").is_some(), "run this test through ./isolated");
    lobby::serve(0).unwrap()
}

#[track_caller]
fn repeat_until(mut is_done: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_done() {
        assert!(began.elapsed() < Duration::from_secs(180), "it is stuck");
        std::thread::sleep(Duration::from_millis(3));
    }
}

#[test]
#[ignore = "run it through ./isolated"]
fn two_apps_end_on_one_hash_and_their_recordings_verify() {
    let server = server();
    let mut peers = [0, 1].map(|_| (game::<PeerId>(|plugin| plugin), lobby::connect(server)));
    repeat_until(|| {
        for ((app, _), socket) in &mut peers {
            if !app.world().contains_resource::<Session<Config<PeerId>>>()
                && let Some(session) = lobby::meet::<Config<PeerId>>(socket).unwrap()
            {
                app.insert_resource(Session::P2P(session));
            }
            app.update();
        }
        peers.iter().all(|((app, _), _)| confirmed(app) >= 120)
    });
    assert_eq!(
        peers.map(|((mut app, recording), _)| conclude(&mut app, &recording, 120)),
        [straight(120); 2]
    );
}

#[derive(Clone, Serialize, Deserialize)]
struct Sum(u64);

impl Game for Sum {
    type Input = u8;

    fn before_step(&mut self, _: &mut World, players: &[Player<u8>]) {
        self.0 += players.iter().map(|player| u64::from(player.input)).sum::<u64>();
    }
}

#[test]
#[ignore = "run it through ./isolated"]
fn a_player_of_a_match_rejoins_under_a_new_matchbox_id() {
    let (server, key) = (server(), Key::random().unwrap());
    let enter = |seat| {
        let (mut socket, def) =
            (lobby::connect(server), MatchDef::keyed(2, Some(seat), key.for_seat(seat).unwrap()));
        let def = def.timeout(Duration::from_secs(600));
        (Match::new(def, socket.take_channel(0).unwrap(), World::default(), Sum(0)).unwrap(), socket)
    };
    let play_on = |peers: &mut [(Match<Sum, PeerId>, WebRtcSocket); 2]| {
        let goal = peers[0].0.confirmed_game().0 + 100;
        repeat_until(|| {
            for (peer, socket) in peers.iter_mut() {
                let arrivals =
                    socket.update_peers().into_iter().filter(|(_, state)| *state == PeerState::Connected);
                arrivals.for_each(|(id, _)| peer.introduce(id).unwrap());
                peer.advance(TICK, 1).unwrap();
                assert!(peer.desync().is_none());
            }
            peers.iter().all(|(peer, _)| peer.confirmed_game().0 > goal && peer.players().eq(0..2))
        });
        let id = peers[1].1.id();
        assert_eq!(peers[0].0.address(1), id.as_ref());
        id
    };
    let mut peers = [0, 1].map(enter);
    let first_id = play_on(&mut peers);
    peers[1] = enter(1);
    assert_ne!(play_on(&mut peers), first_id);
}
