//! A network in memory, with its own clock and seeded faults.

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::time::Duration;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ggrs::{Message, NonBlockingSocket};
use tautline_base::{codec, setters};
use tautline_engine::Fx;

use super::Address;

/// What a [`SimulatedNetwork`] does to packets. The default does nothing to them. A share of 0 or
/// less means never, and one of 1 or more always.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conditions {
    /// How long a packet takes, one way.
    pub latency: Duration,
    /// Each packet takes up to so much longer, at random.
    pub jitter: Duration,
    /// The share of packets that are lost.
    pub loss: Fx,
    /// The share of packets that arrive twice.
    pub duplication: Fx,
    /// The share of packets that are held back by up to 100 ms, so that later ones overtake them.
    pub reordering: Fx,
}

impl Conditions {
    setters! {
        /// Sets [`latency`](#structfield.latency).
        latency(Duration) => latency;
        /// Sets [`jitter`](#structfield.jitter).
        jitter(Duration) => jitter;
        /// Sets [`loss`](#structfield.loss).
        loss(Fx) => loss;
        /// Sets [`duplication`](#structfield.duplication).
        duplication(Fx) => duplication;
        /// Sets [`reordering`](#structfield.reordering).
        reordering(Fx) => reordering;
    }
}

const LONGEST_HOLD: Duration = Duration::from_millis(100);
/// A wrapped socket loses packets beyond so many, as a router does, so that a flood cannot fill memory.
const MOST_HELD: usize = 4096;

#[derive(Default)]
struct Wires {
    seed: u64,
    draws: u64,
    now: Duration,
    usual: Conditions,
    special: BTreeMap<(usize, usize), Conditions>,
    /// By receiver, time of arrival and order of sending, with the sender.
    flying: BTreeMap<(usize, Duration, u64), (usize, Message)>,
}

impl Wires {
    /// A number from 0 to just under 1.
    fn draw(&mut self) -> Fx {
        self.draws += 1;
        let bits = codec::checksum([self.seed, self.draws].map(u64::to_le_bytes).as_flattened()) as u32;
        Fx::from_bits(bits.into())
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        (most / (1 << 16)).saturating_mul((self.draw().to_bits() >> 16) as u32)
    }

    /// Decides a packet's fate, and tells `arrive` when each copy comes and in which order it was sent.
    fn carry(&mut self, link: Conditions, mut arrive: impl FnMut(Duration, u64)) {
        if self.draw() < link.loss {
            return;
        }
        for _ in 0..if self.draw() < link.duplication { 2 } else { 1 } {
            let hold = if self.draw() < link.reordering { self.up_to(LONGEST_HOLD) } else { Duration::ZERO };
            let delays = [link.latency, self.up_to(link.jitter), hold];
            arrive(delays.into_iter().fold(self.now, Duration::saturating_add), self.draws);
        }
    }

    fn send(&mut self, from: usize, to: usize, message: &Message) {
        let link = *self.special.get(&(from, to)).unwrap_or(&self.usual);
        let mut flying = core::mem::take(&mut self.flying);
        self.carry(link, |arrival, order| _ = flying.insert((to, arrival, order), (from, message.clone())));
        self.flying = flying;
    }
}

/// A network for tests, whose addresses are numbers and whose time passes only when told to. Clones
/// share it. See the `net` module for an example.
#[derive(Clone)]
pub struct SimulatedNetwork(Arc<Mutex<Wires>>);

impl SimulatedNetwork {
    /// A network whose faults the seed decides.
    pub fn new(seed: u64, conditions: Conditions) -> Self {
        Self(Arc::new(Mutex::new(Wires { seed, usual: conditions, ..Wires::default() })))
    }

    /// A socket at an address. Packets that have waited there unread are lost.
    pub fn socket(&self, address: usize) -> impl NonBlockingSocket<usize> + use<> {
        let mut socket = Socket(self.clone(), address);
        socket.receive_all_messages();
        socket
    }

    /// Puts this network in front of a real socket, to try a game on a bad link. What the socket
    /// receives then passes through it. What it sends does not, so wrap each peer's.
    ///
    /// Call [`pass`](Self::pass) before each `advance` of the match.
    pub fn wrap<A: Address, S: NonBlockingSocket<A>>(
        &self,
        socket: S,
    ) -> impl NonBlockingSocket<A> + use<A, S> {
        Wrapped { network: self.clone(), socket, held: BTreeMap::new() }
    }

    /// Changes the conditions of every link that has none of its own, for packets from now on.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.wires().usual = conditions;
    }

    /// Gives one direction of one link its own conditions.
    pub fn set_link(&self, from: usize, to: usize, conditions: Conditions) {
        self.wires().special.insert((from, to), conditions);
    }

    /// Lets time pass.
    pub fn pass(&self, time: Duration) {
        let mut wires = self.wires();
        wires.now = wires.now.saturating_add(time);
    }

    fn wires(&self) -> MutexGuard<'_, Wires> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for SimulatedNetwork {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SimulatedNetwork").field("now", &self.wires().now).finish_non_exhaustive()
    }
}

struct Socket(SimulatedNetwork, usize);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        self.0.wires().send(self.1, *to, message);
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut wires = self.0.wires();
        let due = (self.1, Duration::ZERO, 0)..=(self.1, wires.now, u64::MAX);
        wires.flying.extract_if(due, |_, _| true).map(|(_, packet)| packet).collect()
    }
}

struct Wrapped<A, S> {
    network: SimulatedNetwork,
    socket: S,
    /// By time of arrival and order of sending, with the sender.
    held: BTreeMap<(Duration, u64), (A, Message)>,
}

impl<A: Address, S: NonBlockingSocket<A>> NonBlockingSocket<A> for Wrapped<A, S> {
    fn send_to(&mut self, message: &Message, to: &A) {
        self.socket.send_to(message, to);
    }

    fn receive_all_messages(&mut self) -> Vec<(A, Message)> {
        // The socket may be one of this same network, so it is read before the lock is taken.
        let packets = self.socket.receive_all_messages();
        let mut wires = self.network.wires();
        let link = wires.usual;
        for packet in packets.into_iter().take(MOST_HELD.saturating_sub(self.held.len())) {
            wires.carry(link, |arrival, order| _ = self.held.insert((arrival, order), packet.clone()));
        }
        self.held.extract_if(..=(wires.now, u64::MAX), |_, _| true).map(|(_, packet)| packet).collect()
    }
}
