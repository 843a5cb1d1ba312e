//! Sends and receives a match's packets over a ggrs socket, and knows who is at each address.
//!
//! An address gets nothing but greetings until it has echoed a cookie. Before that, each of its
//! packets draws at most one answer, which is no larger, and changes nothing.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::hash::Hash;
use core::time::Duration;

use ggrs::NonBlockingSocket;
use tautline_base::limits::{MAX_PACKET_BYTES, MAX_PLAYERS, MAX_SPECTATORS};

use super::MatchDef;
use super::envelope::{Cookie, Envelope, Seal, Unopened};
use super::group::{Contact, Order};
use super::key::{GALLERY, Key};
use super::message;
use super::remote::{Remote, Verdict};
use super::wire::{Packet, Phase, Terms, Turn};
use crate::rollback::Error;

/// What ggrs asks of an address.
pub trait Address: Clone + Eq + Hash + core::fmt::Debug + Send + Sync {}

impl<A: Clone + Eq + Hash + core::fmt::Debug + Send + Sync> Address for A {}

/// What has come from another seat.
pub(super) enum Mail {
    Packet(Order, Packet),
    /// The first of its terms that differs.
    Mismatch(&'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Recipient {
    Seat(usize),
    /// By its index among those of this frame.
    Spectator(usize),
}

pub(super) struct Post<A> {
    socket: Box<dyn NonBlockingSocket<A>>,
    def: MatchDef<A>,
    terms: Terms,
    seal: Seal,
    players: [Option<Remote<A>>; MAX_PLAYERS],
    spectators: Vec<(Remote<A>, Contact)>,
    /// The serial at which a spectator was last forgotten. A new one must echo a later cookie.
    forgotten: u64,
    /// Addresses at which any player may be, and how often each has been greeted.
    introduced: VecDeque<(A, usize)>,
    pub refused: u64,
    pub repeated: u64,
}

impl<A: Address> Post<A> {
    pub fn new(socket: Box<dyn NonBlockingSocket<A>>, def: MatchDef<A>, terms: Terms) -> Result<Self, Error> {
        let place = def.seat.unwrap_or(GALLERY);
        let seal = Seal::new(place, def.key.as_ref().unwrap_or(&Key::PUBLIC).ring(place)?, terms.digest())?;
        let (players, spectators, introduced) = Default::default();
        Ok(Self {
            socket,
            def,
            terms,
            seal,
            players,
            spectators,
            forgotten: 0,
            introduced,
            refused: 0,
            repeated: 0,
        })
    }

    /// Takes all that has arrived, and gives what the other seats have sent.
    pub fn receive(&mut self, now: Duration) -> Vec<(usize, Mail)> {
        let mut opened = Vec::new();
        for (from, message) in self.socket.receive_all_messages() {
            let bytes = message::unwrap(&message).ok_or(Unopened::Refused);
            match bytes.and_then(|bytes| self.seal.open(&bytes)) {
                Ok((envelope, packet)) if self.may_send(&from, &envelope, &packet) => {
                    opened.push((from, envelope, packet));
                }
                Err(Unopened::ForAnotherSeat) => {}
                _ => self.refused += 1,
            }
        }
        // Inputs and steps that fill several packets are of use only in their order.
        opened.sort_by_key(|(_, envelope, _)| envelope.offer.serial);
        let take = |(from, envelope, packet): (A, Envelope, Packet)| {
            Some((envelope.from.into(), self.take(&from, &envelope, packet, now)?))
        };
        opened.into_iter().filter_map(take).collect()
    }

    /// Whether the place that a packet names is open to its address, and could have sent it.
    fn may_send(&self, from: &A, envelope: &Envelope, packet: &Packet) -> bool {
        let place = usize::from(envelope.from);
        let listed = self.def.players.iter().position(|address| address == from).unwrap_or(GALLERY);
        let is_open = place != self.seal.place
            && (self.def.key.is_some() || place == listed)
            && (place != GALLERY || self.def.spectators > 0);
        let is_of_match = self.seal.shares_terms(envelope) && (place == GALLERY || place < self.def.seats());
        is_open
            && match packet {
                Packet::Hello { terms, .. } if *terms != self.terms => true,
                _ => is_of_match && packet.is_sound(self.def.seats()),
            }
    }

    fn take(&mut self, from: &A, envelope: &Envelope, packet: Packet, now: Duration) -> Option<Mail> {
        let (place, is_echo) = (usize::from(envelope.from), self.seal.has_offered(envelope.echo, from));
        if let Packet::Hello { terms, turn } = &packet {
            let difference = self.terms.difference(terms);
            self.refused += u64::from(difference.is_some());
            match (turn, difference) {
                (Turn::Ask, _) => {
                    self.answer(from, envelope, &self.hello(Turn::Answer));
                    return None;
                }
                (_, Some(what)) if is_echo => {
                    // This peer may close now, and so answer no later greeting.
                    if *turn == Turn::Answer {
                        self.answer(from, envelope, &self.hello(Turn::Refuse));
                    }
                    return (place != GALLERY).then_some(Mail::Mismatch(what));
                }
                (_, Some(_)) => return None,
                _ => {}
            }
        }
        let is_answer = matches!(packet, Packet::Hello { .. } | Packet::Cookie);
        let order = Order { life: envelope.life, serial: envelope.offer.serial };
        let known = self.players.get(place).and_then(Option::as_ref);
        let verdict = match place {
            // A copy from another address gets no cookie.
            _ if known.is_some_and(|remote| remote.is_repeat(envelope)) => Verdict::Repeat,
            _ if !is_echo => Verdict::Stale,
            GALLERY => self.hear_spectator(from, envelope, order, &packet, now)?,
            seat => self.players[seat]
                .get_or_insert_with(|| Remote::new(from.clone(), envelope.life, 0, self.seal.serial))
                .judge(envelope, from, self.seal.serial, now),
        };
        match verdict {
            Verdict::Take => return (place != GALLERY && !is_answer).then_some(Mail::Packet(order, packet)),
            Verdict::Repeat => self.repeated += 1,
            Verdict::Stale if is_answer => self.refused += 1,
            Verdict::Stale => {
                self.refused += 1;
                self.answer(from, envelope, &Packet::Cookie);
            }
        }
        None
    }

    /// Gives `None` if the packet is no status, or there is no room.
    fn hear_spectator(
        &mut self,
        from: &A,
        envelope: &Envelope,
        order: Order,
        packet: &Packet,
        now: Duration,
    ) -> Option<Verdict> {
        let Packet::Status(status, _) = packet else { return None };
        let serial = self.seal.serial;
        if let Some((remote, contact)) = self.spectators.iter_mut().find(|(it, _)| it.address == *from) {
            let verdict = remote.judge(envelope, from, serial, now);
            if verdict == Verdict::Take {
                contact.update(order, status.clone(), now);
            }
            return Some(verdict);
        }
        if self.spectators.len() >= self.def.spectators {
            self.refused += 1;
            return None;
        }
        let mut remote = Remote::new(from.clone(), envelope.life, self.forgotten, serial);
        let verdict = remote.judge(envelope, from, serial, now);
        if verdict == Verdict::Take {
            self.spectators.push((remote, Contact::new(order, status.clone(), now)));
        }
        Some(verdict)
    }

    pub fn spectators(&self) -> impl Iterator<Item = (Recipient, &Contact)> {
        self.spectators.iter().enumerate().map(|(index, (_, last))| (Recipient::Spectator(index), last))
    }

    pub fn address(&self, seat: usize) -> Option<&A> {
        Some(&self.players.get(seat)?.as_ref()?.address)
    }

    /// A seat that has not been reached gets nothing.
    pub fn send(&mut self, to: Recipient, packet: &Packet) {
        let (place, remote) = match to {
            Recipient::Seat(seat) => (seat, self.players[seat].as_ref()),
            Recipient::Spectator(index) => (GALLERY, Some(&self.spectators[index].0)),
        };
        if let Some(Remote { address, cookie, .. }) = remote {
            self.transmit(place, &address.clone(), *cookie, packet);
        }
    }

    pub fn introduce(&mut self, address: A) {
        self.introduced.retain(|(known, _)| *known != address);
        self.introduced.push_front((address, 0));
        self.introduced.truncate(MAX_PLAYERS + MAX_SPECTATORS);
    }

    /// Looks for each player who is not heard: at its seat's address, and at a few of those that were introduced.
    pub fn search(&mut self, now: Duration) {
        let is_heard =
            |seat: usize| self.players[seat].as_ref().is_some_and(|it| now - it.heard <= self.def.timeout);
        let missing: Vec<_> =
            (0..self.def.seats()).filter(|&seat| seat != self.seal.place && !is_heard(seat)).collect();
        let ask = self.hello(Turn::Ask);
        for &seat in &missing {
            self.players[seat].iter_mut().for_each(Remote::vacate);
            // The address at which it was last heard gets a status anyway, and answers that.
            if let Some(listed) = self.def.players.get(seat).filter(|&it| Some(it) != self.address(seat)) {
                self.transmit(seat, &listed.clone(), Cookie::default(), &ask);
            }
        }
        let remotes = self.players.iter().flatten().chain(self.spectators.iter().map(|(remote, _)| remote));
        self.introduced.retain(|(address, _)| remotes.clone().all(|remote| remote.address != *address));
        for _ in 0..if missing.is_empty() { 0 } else { self.introduced.len().min(MAX_PLAYERS) } {
            let Some((address, tries)) = self.introduced.pop_front() else { break };
            self.transmit(missing[tries % missing.len()], &address, Cookie::default(), &ask);
            self.introduced.push_back((address, tries.wrapping_add(1)));
        }
    }

    pub fn end_frame(&mut self, now: Duration) {
        let before = self.spectators.len();
        self.spectators
            .retain(|(_, last)| now - last.heard <= self.def.timeout && last.status.phase != Phase::Gone);
        if self.spectators.len() < before {
            self.forgotten = self.seal.serial;
        }
    }

    fn hello(&self, turn: Turn) -> Packet {
        Packet::Hello { terms: self.terms, turn }
    }

    fn answer(&mut self, address: &A, envelope: &Envelope, packet: &Packet) {
        self.transmit(envelope.from.into(), address, envelope.offer, packet);
    }

    fn transmit(&mut self, place: usize, address: &A, echo: Cookie, packet: &Packet) {
        let bytes = self.seal.close(packet, place, address, echo);
        debug_assert!(message::WRAPPING_BYTES + bytes.len() <= MAX_PACKET_BYTES);
        self.socket.send_to(&message::wrap(bytes), address);
    }
}
