//! Packets that are forged, repeated or unsolicited change nothing, and draw no larger answer.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bincode::config::legacy;
use tautline::Fx;
use tautline::net::{Conditions, Key, Match, MatchDef, Stage, UdpSocket};
use tautline::rollback::ggrs::{Message, NonBlockingSocket};

use super::envelope::{self, ECHO, OFFER, PACKET};
use super::packets::dice;
use super::table::{FRAME, Table, link};
use super::{input, start, straight};

const SECRET: &str = "seven ropes hold one load";

/// What a socket has sent, and to whom.
pub type Log<A> = Arc<Mutex<Vec<(A, Message)>>>;

/// A socket that somebody listens to.
pub struct Tapped<S, A>(pub S, pub Log<A>);

impl<A: tautline::net::Address, S: NonBlockingSocket<A>> NonBlockingSocket<A> for Tapped<S, A> {
    fn send_to(&mut self, message: &Message, to: &A) {
        self.1.lock().unwrap().push((to.clone(), message.clone()));
        self.0.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        self.0.receive_all_messages()
    }
}

fn key(secret: Option<&str>) -> Option<Key> {
    secret.map(|secret| Key::from_secret(secret).unwrap())
}

fn enter_tapped(table: &mut Table, address: usize) -> Log<usize> {
    let log = Log::default();
    table.enter_with(address, Tapped(table.network.socket(address), log.clone()), |def| def);
    log
}

fn sent_to(log: &Log<usize>, address: usize) -> Vec<Message> {
    log.lock().unwrap().iter().filter(|(to, _)| *to == address).map(|(_, message)| message.clone()).collect()
}

fn size(messages: &[Message]) -> usize {
    messages.iter().map(|message| envelope::datagram(message).len()).sum()
}

/// All that seat 1 and a spectator sent to seat 0 in another match on the same terms, in which seat 1 left early.
fn another_match(secret: Option<&str>, ticks: u64) -> [Vec<Message>; 2] {
    let mut table = Table::empty(2, ticks, 2, link(20, Fx::ZERO));
    table.key = key(secret);
    table.enter(0, |def| def);
    let logs = [1, 9].map(|address| enter_tapped(&mut table, address));
    table.run_to(30);
    table.peer(1).game.leave();
    logs.map(|log| sent_to(&log, 0))
}

#[test]
fn a_stranger_who_fakes_addresses_but_sees_no_traffic_cannot_touch_a_match_without_a_key() {
    let ([as_player, as_spectator], mut roll) = (another_match(None, 120), dice(1));
    let mut table = Table::empty(2, 120, 1, link(20, Fx::ZERO));
    let log = enter_tapped(&mut table, 0);
    // The stranger can send from any address, and seal whatever it likes. It starts before seat 1 does.
    let (mut seat, mut victim, mut sent) = (table.network.socket(1), table.network.socket(9), Vec::new());
    let mut of_other_terms = envelope::open(&as_player[0]).0;
    (of_other_terms[PACKET + 4], of_other_terms[PACKET + 132]) = (99, 1);
    for frame in 0..as_player.len() + 60 {
        let mut content = envelope::open(&as_player[frame % as_player.len()]).0;
        content[OFFER][7] = 1;
        content[ECHO][8..].fill_with(|| roll(256) as u8);
        for content in [&content, &of_other_terms] {
            seat.send_to(&envelope::close(content, envelope::tag(content, None)), &0);
        }
        sent.push(as_spectator[frame % as_spectator.len()].clone());
        victim.send_to(&sent[frame], &0);
        table.frame();
        if frame == 20 {
            assert!(table.peer(0).game.stage() == Stage::Waiting && table.peer(0).game.address(1).is_none());
            table.enter(1, |def| def);
        }
    }
    assert_eq!(table.finish(), straight(120, &[2; 2]).0.hash());
    let answers = sent_to(&log, 9);
    assert!(!answers.is_empty() && answers.iter().all(|it| envelope::is_handshake(&envelope::open(it).0)));
    assert!(size(&answers) <= size(&sent));
}

#[test]
fn each_unsolicited_packet_draws_at_most_its_own_size_and_without_the_key_nothing() {
    for (ours, theirs) in [(None, None), (Some(SECRET), Some(SECRET)), (Some(SECRET), None)] {
        let mut table = Table::empty(2, 400, 1, Conditions::default());
        table.key = key(ours);
        (0..2).for_each(|seat| table.enter(seat, |def| def));
        table.run_to(5);
        let (mut stranger, mut answered) = (table.network.socket(20), 0);
        for message in another_match(theirs, 400).concat() {
            stranger.send_to(&message, &0);
            table.frame();
            let answers: Vec<_> = stranger.receive_all_messages().into_iter().map(|(_, it)| it).collect();
            assert!(answers.len() <= 1 && size(&answers) <= size(&[message]));
            answered += answers.len();
        }
        assert_eq!(answered > 0, ours == theirs);
        assert!(table.peer(0).game.players().eq(0..2) && !table.peer(0).heard("Left"));
    }
}

#[test]
fn what_an_eavesdropper_repeats_changes_nothing_even_after_its_sender_has_gone() {
    for secret in [None, Some(SECRET)] {
        let mut table = Table::empty(2, 500, 1, link(20, Fx::ZERO));
        table.key = key(secret);
        let [answers, player, spectator] = [0, 1, 9].map(|address| enter_tapped(&mut table, address));
        let mut sockets = [1, 9, 20].map(|address| table.network.socket(address));
        table.run_to(40);
        // Seat 1 says farewell and starts again, and the spectator dies.
        table.peer(1).game.leave();
        table.enter(1, |def| def);
        table.peers.remove(&9);
        table.run_to(200);
        let (news, recorded) = (table.peer(0).news.clone(), [&player, &spectator].map(|log| sent_to(log, 0)));
        answers.lock().unwrap().clear();
        for (socket, messages) in [(0, 0), (1, 1), (2, 0), (2, 1)] {
            recorded[messages].iter().for_each(|message| sockets[socket].send_to(message, &0));
            (0..10).for_each(|_| table.frame());
        }
        table.finish();
        assert!(table.peer(0).news == news && table.peer(0).game.address(1) == Some(&1));
        assert!(table.peer(0).game.statistics().repeated_packets >= 40);
        for message in [9, 20].iter().flat_map(|&address| sent_to(&answers, address)) {
            assert!(envelope::is_handshake(&envelope::open(&message).0));
        }
    }
}

#[test]
fn over_udp_an_eavesdropper_cannot_move_a_seat_or_change_an_input() {
    let sockets = [0, 1].map(|_| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let addresses: [SocketAddr; 2] = sockets.each_ref().map(|socket| socket.address().unwrap());
    let logs = [Log::default(), Log::default()];
    let enter = |(seat, socket): (usize, _)| {
        let def = MatchDef::player(addresses, seat).timeout(Duration::from_secs(600)).spectators(1);
        let ((world, game), socket) = (start(60), Tapped(socket, logs[seat].clone()));
        Match::new(def.key(key(Some(SECRET)).unwrap()), socket, world, game).unwrap()
    };
    let mut peers: Vec<_> = sockets.into_iter().enumerate().map(enter).collect();
    let (stranger, mut roll) = (std::net::UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), dice(1));
    let mut repeated = Vec::new();
    while peers.iter().any(|peer| peer.stage() != Stage::Closed) {
        for (seat, peer) in peers.iter_mut().enumerate() {
            peer.advance(FRAME, input(peer.world().tick(), seat)).unwrap();
        }
        for (_, message) in logs[1].lock().unwrap().drain(..) {
            let (mut content, tag) = envelope::open(&message);
            let place = roll(content.len());
            content[place] ^= 1;
            let forged = [tag, envelope::tag(&content, None)].map(|tag| envelope::close(&content, tag));
            for message in forged.iter().chain([&message]) {
                stranger
                    .send_to(&bincode::serde::encode_to_vec(message, legacy()).unwrap(), addresses[0])
                    .unwrap();
            }
            repeated.push(message);
        }
    }
    assert!(peers.iter().all(|peer| peer.world().hash() == straight(60, &[2; 2]).0.hash()));
    assert_eq!(peers[0].address(1), Some(&addresses[1]));
    let counts = peers[0].statistics();
    assert!(counts.refused_packets > 100 && counts.repeated_packets > 50, "{counts:?}");
    // Only a repeated greeting is answered, with a greeting.
    let mut answers = logs[0].lock().unwrap().clone();
    answers.retain(|(to, _)| *to != addresses[1]);
    repeated.retain(|message| envelope::is_handshake(&envelope::open(message).0));
    assert!(size(&Vec::from_iter(answers.into_iter().map(|(_, message)| message))) <= size(&repeated));
}
