//! Two peers and a spectator, over a network in memory that delays packets.

use std::sync::{Arc, Mutex};

use tautline::replay::Options;
use tautline::rollback::ggrs::{
    DesyncDetection, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType,
    SessionBuilder, SessionState,
};
use tautline::rollback::{self, Config, Driver};

use super::{FIRST_TICK, File, Tug, driver, input, start, straight};

const SPECTATOR: usize = 2;

struct Packet {
    from: usize,
    to: usize,
    wait: u32,
    message: Message,
}

#[derive(Clone)]
struct Network {
    packets: Arc<Mutex<Vec<Packet>>>,
    latency: u32,
}

struct Socket(Network, usize);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        self.0.packets.lock().unwrap().push(Packet {
            from: self.1,
            to: *to,
            wait: self.0.latency,
            message: message.clone(),
        });
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut packets = self.0.packets.lock().unwrap();
        let due = packets.extract_if(.., |packet| packet.to == self.1 && packet.wait == 0);
        due.map(|packet| (packet.from, packet.message)).collect()
    }
}

impl Network {
    fn new(mode: Mode) -> Self {
        Self { packets: Arc::default(), latency: mode.latency }
    }

    fn pass_time(&self) {
        self.packets
            .lock()
            .unwrap()
            .iter_mut()
            .for_each(|packet| packet.wait = packet.wait.saturating_sub(1));
    }
}

#[derive(Clone, Copy, Debug)]
struct Mode {
    window: usize,
    sparse: bool,
    delay: usize,
    /// In rounds of the test's loop.
    latency: u32,
}

const USUAL: Mode = Mode { window: 8, sparse: false, delay: 0, latency: 4 };
const MODES: [Mode; 6] = [
    USUAL,
    Mode { delay: 2, ..USUAL },
    Mode { window: 2, ..USUAL },
    Mode { sparse: true, ..USUAL },
    Mode { window: 30, sparse: true, delay: 1, latency: 4 },
    // In lockstep ggrs drops a packet that overtakes an acknowledgement, and resends it by the wall clock.
    Mode { window: 0, sparse: false, delay: 2, latency: 0 },
];

type Builder = SessionBuilder<Config<Tug, usize>>;

fn builder(mode: Mode, me: usize) -> Builder {
    Builder::new()
        .with_max_prediction_window(mode.window)
        .with_sparse_saving_mode(mode.sparse)
        .with_input_delay(mode.delay)
        .with_desync_detection_mode(DesyncDetection::On { interval: 1 })
        // ggrs's timers use the wall clock, and a busy machine must not end the match.
        .with_disconnect_timeout(std::time::Duration::from_secs(3_600))
        .add_player(PlayerType::Local, me)
        .and_then(|builder| builder.add_player(PlayerType::Remote(1 - me), 1 - me))
        .unwrap()
}

struct Peer {
    me: usize,
    session: P2PSession<Config<Tug, usize>>,
    driver: Driver<Tug>,
    file: File,
}

impl Peer {
    fn new(builder: Builder, network: &Network, me: usize) -> Self {
        let session = builder.start_p2p_session(Socket(network.clone(), me)).unwrap();
        let (mut driver, file) = (driver(), File::default());
        driver.record(file.clone(), Options::default().keyframe_interval(7)).unwrap();
        Self { me, session, driver, file }
    }

    fn advance(&mut self) -> u32 {
        let before = self.driver.world().tick();
        let gained = self.driver.advance(&mut self.session, [(self.me, input(before, self.me))]).unwrap();
        assert_eq!(self.driver.world().tick(), before + u64::from(gained));
        assert!(!self.session.events().any(|event| matches!(event, GgrsEvent::DesyncDetected { .. })));
        gained
    }
}

fn pair(mode: Mode, network: &Network) -> [Peer; 2] {
    [0, 1].map(|me| Peer::new(builder(mode, me), network, me))
}

#[test]
fn both_peers_record_the_match_that_their_true_inputs_give() {
    for mode in MODES {
        let network = Network::new(mode);
        let (mut peers, mut predicted) = (pair(mode, &network), false);
        for _ in 0..300 {
            network.pass_time();
            peers.iter_mut().for_each(|peer| _ = peer.advance());
            predicted |= peers[0].driver.confirmed_tick() < peers[0].driver.world().tick();
        }
        assert_eq!(predicted, mode.window > 0);
        let delay = mode.delay as u64;
        let delayed = |tick, player| if tick < FIRST_TICK + delay { 0 } else { input(tick - delay, player) };
        for mut peer in peers {
            peer.driver.finish_recording().unwrap();
            let mut replay = peer.file.replay();
            assert_eq!(replay.info().last_tick, peer.driver.confirmed_tick());
            assert!(replay.info().ticks() > 40, "{mode:?} ran only {} ticks", replay.info().ticks());
            let (world, game) = straight(replay.info().ticks(), delayed);
            assert_eq!(rollback::verify(&mut replay, start().1, |_| {}).unwrap(), game, "{mode:?}");
            assert_eq!(replay.world().hash(), world.hash(), "{mode:?}");
        }
    }
}

#[test]
fn a_spectator_records_the_same_bytes_as_its_host() {
    let network = Network::new(USUAL);
    let hosting = builder(USUAL, 0).add_player(PlayerType::Spectator(SPECTATOR), SPECTATOR).unwrap();
    let mut peers = [Peer::new(hosting, &network, 0), Peer::new(builder(USUAL, 1), &network, 1)];
    let mut session = Builder::new().start_spectator_session(0, Socket(network.clone(), SPECTATOR));
    let (mut spectator, file) = (driver(), File::default());
    spectator.record(file.clone(), Options::default().keyframe_interval(7)).unwrap();
    for _ in 0..150 {
        network.pass_time();
        peers.iter_mut().for_each(|peer| _ = peer.advance());
        spectator.advance(&mut session, []).unwrap();
    }
    assert!(file.replay().info().ticks() > 40);
    assert!(peers[0].file.bytes().starts_with(&file.bytes()));
}

#[test]
fn a_peer_stalls_for_a_silent_one_and_then_records_its_absence() {
    let network = Network::new(USUAL);
    let [mut stays, mut leaves] = pair(USUAL, &network);
    for round in 0..120 {
        network.pass_time();
        stays.advance();
        if round < 100 {
            leaves.advance();
        }
    }
    assert_eq!(stays.advance(), 0);
    let last_heard = stays.driver.confirmed_tick();
    stays.session.disconnect_player(1).unwrap();
    (0..10).for_each(|_| assert_eq!(stays.advance(), 1));
    stays.driver.finish_recording().unwrap();
    let game = rollback::verify(&mut stays.file.replay(), start().1, |_| {}).unwrap();
    assert_eq!(&game, stays.driver.game());
    assert_eq!(u64::from(game.absences), game.last_seen - last_heard);
}

#[test]
fn handling_requests_allocates_nothing_once_warm() {
    for (mode, recording) in MODES.into_iter().flat_map(|mode| [(mode, false), (mode, true)]) {
        let network = Network::new(mode);
        let mut peers = pair(mode, &network);
        for peer in &mut peers {
            peer.driver = driver();
            if recording {
                peer.driver.record(std::io::sink(), Options::default().keyframe_interval(7)).unwrap();
            }
        }
        let (mut allocations, mut loads, mut ticks) = (0, 0, 0);
        for round in 0..300 {
            network.pass_time();
            for Peer { me, session, driver, .. } in &mut peers {
                session.poll_remote_clients();
                if session.current_state() != SessionState::Running {
                    continue;
                }
                // No input is 3, which would make a body.
                session.add_local_input(*me, input(driver.world().tick(), *me).min(2)).unwrap();
                let requests = session.advance_frame().unwrap();
                let rolls_back =
                    requests.iter().any(|request| matches!(request, GgrsRequest::LoadGameState { .. }));
                let mut gained = 0;
                let used = allocation_counter::measure(|| gained = driver.handle(session, requests).unwrap());
                if round >= 150 {
                    allocations += used.count_total;
                    ticks += gained;
                    loads += u32::from(rolls_back);
                }
            }
        }
        assert!(ticks > 40, "{mode:?} ran only {ticks} ticks");
        assert_eq!((allocations, loads > 0), (0, mode.window > 0), "{mode:?}, recording: {recording}");
    }
}
