//! Sends and receives a match's packets over a ggrs socket, and knows who is at each address.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hash::{BuildHasher, Hash};
use core::time::Duration;
use std::hash::RandomState;

use ggrs::NonBlockingSocket;

use super::group::Contact;
use super::message;
use super::seats::Seats;
use super::wire::{Claim, Packet, Phase, Status, Terms};

/// What ggrs asks of an address.
pub trait Address: Clone + Eq + Hash + core::fmt::Debug + Send + Sync {}

impl<A: Clone + Eq + Hash + core::fmt::Debug + Send + Sync> Address for A {}

pub(super) struct Post<A> {
    socket: Box<dyn NonBlockingSocket<A>>,
    pub terms: Terms,
    digest: u64,
    seats: usize,
    life: u64,
    serial: u64,
    pub spectators: Vec<(A, Contact)>,
    pub refused: u64,
}

impl<A: Address> Post<A> {
    pub fn new(socket: Box<dyn NonBlockingSocket<A>>, terms: Terms, seats: usize) -> Self {
        let (digest, life) = (terms.digest(), RandomState::new().hash_one(()));
        Self { socket, terms, digest, seats, life, serial: 0, spectators: Vec::new(), refused: 0 }
    }

    pub fn receive(&mut self) -> Vec<(A, Packet)> {
        let mut packets = Vec::new();
        for (from, message) in self.socket.receive_all_messages() {
            match message::unwrap(&message).and_then(|bytes| Packet::open(&bytes, self.digest, self.seats)) {
                Some(packet) => packets.push((from, packet)),
                None => self.refused += 1,
            }
        }
        packets
    }

    pub fn send(&mut self, to: &A, packet: &Packet) {
        self.socket.send_to(&message::wrap(packet.seal(self.digest)), to);
    }

    pub fn greet(&mut self, to: &A, asks: bool) {
        self.send(to, &Packet::Hello { terms: self.terms, asks });
    }

    /// This peer's next status.
    pub fn status(&mut self, phase: Phase, claim: Claim, hears: Seats, done: bool) -> Status {
        self.serial += 1;
        Status { life: self.life, serial: self.serial, phase, claim, hears, done }
    }

    /// Takes a status from an address that is no seat's, if there is `room` for so many.
    pub fn hear_spectator(&mut self, from: A, status: Status, room: usize, now: Duration) {
        let is_full = self.spectators.len() >= room;
        match self.spectators.iter_mut().find(|(address, _)| *address == from) {
            Some((_, contact)) => contact.update(status, now),
            None if is_full => self.refused += 1,
            None => self.spectators.push((from, Contact::new(status, now))),
        }
    }

    pub fn end_frame(&mut self, now: Duration, timeout: Duration) {
        self.spectators.retain(|(_, last)| now - last.heard <= timeout && last.status.phase != Phase::Gone);
    }
}
