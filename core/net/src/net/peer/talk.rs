//! What a peer does with each packet, and which ones it sends.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use tautline_base::codec;
use tautline_engine::Snapshot;

use super::{Match, Role};
use crate::net::group::Order;
use crate::net::post::{Address, Mail, Recipient};
use crate::net::wire::{Packet, Phase, Piece, Status, Traffic};
use crate::rollback::{Error, Game};

impl<G: Game + DeserializeOwned, A: Address> Match<G, A> {
    pub(super) fn listen(&mut self) -> Result<(), Error> {
        for (seat, mail) in self.post.receive(self.now) {
            match (mail, &mut self.role) {
                // A peer that differs ends the match only for those who have not begun it.
                (Mail::Mismatch(what), Role::Waiting) => return Err(Error::Mismatch { seat, what }),
                (Mail::Packet(order, Packet::Status(status, traffic)), _) => {
                    self.hear_player(seat, order, status, traffic);
                }
                (Mail::Packet(_, Packet::Steps(steps)), Role::Following(it)) if it.host == Some(seat) => {
                    self.post.refused += u64::from(it.take_steps(steps, self.def.seats()).is_none());
                }
                (Mail::Packet(_, Packet::Piece(piece)), Role::Following(it)) if it.host == Some(seat) => {
                    self.take_piece(piece)?;
                }
                // Other steps and pieces answer what it asked of an earlier host.
                _ => {}
            }
        }
        Ok(())
    }

    fn hear_player(&mut self, seat: usize, order: Order, status: Status, traffic: Option<Traffic>) {
        if let (Role::Playing(round), Some(traffic)) = (&mut self.role, traffic)
            && status.phase == (Phase::Playing { lineup: round.lineup, start: round.start })
            && round.receive(seat, status.claim, traffic, self.now).is_none()
        {
            // A player who sends only such packets counts as silent, and is dropped.
            self.post.refused += 1;
            return;
        }
        self.group.hear(seat, order, status, self.now);
    }

    fn take_piece(&mut self, piece: Piece) -> Result<(), Error> {
        let Role::Following(follower) = &mut self.role else { return Ok(()) };
        let Some((chain, bytes)) = follower.take_piece(piece) else { return Ok(()) };
        let unusable =
            |cause: String| Error::invalid(format!("the snapshot from a peer cannot be used: {cause}"));
        let mut rest = bytes.as_slice();
        let game: &[u8] = codec::take(&mut rest).map_err(unusable)?;
        let world = Snapshot::from_lean_bytes(rest, self.server.geometry.iter());
        self.timeline.restore(&world.map_err(|error| unusable(error.to_string()))?, game, chain)?;
        let claim = self.timeline.confirmed().claim();
        follower.restart(claim);
        self.server.restart(claim);
        self.chronicle.restore(claim.tick);
        Ok(())
    }
}

impl<G: Game, A: Address> Match<G, A> {
    /// Answers the followers who have asked this player for something in this frame.
    pub(super) fn serve(&mut self) {
        let (Role::Playing(_) | Role::Regrouping(_), Some(me)) = (&self.role, self.def.seat) else { return };
        let players = self.group.contacts().map(|(seat, contact)| (Recipient::Seat(seat), contact));
        let mut answers = Vec::new();
        for (follower, contact) in players.chain(self.post.spectators()) {
            if let Phase::Following(request) = &contact.status.phase
                && request.host.has(me)
                && contact.heard == self.now
            {
                let packets = self.server.answer(contact.status.claim, request, &self.timeline, self.now);
                answers.extend(packets.into_iter().map(|packet| (follower, packet)));
            }
        }
        answers.iter().for_each(|(follower, packet)| self.post.send(*follower, packet));
    }

    /// Sends this peer's status to every other seat that it has reached, and to its spectators.
    pub(super) fn announce(&mut self) {
        let mut claim = self.timeline.trusted().claim();
        let phase = match &mut self.role {
            Role::Waiting => Phase::Waiting,
            Role::Following(follower) => {
                claim = follower.claim;
                Phase::Following(follower.request(self.def.seat.is_some()))
            }
            Role::Regrouping(lineup) => Phase::Regrouping(*lineup),
            Role::Playing(round) => Phase::Playing { lineup: round.lineup, start: round.start },
            Role::Gone => Phase::Gone,
        };
        let status = Status { phase, claim, hears: self.group.heard(), done: self.is_done() };
        let bare = Packet::Status(status.clone(), None);
        for seat in 0..self.def.seats() {
            let traffic = match &mut self.role {
                Role::Playing(round) => round.traffic(seat, self.now),
                _ => Vec::new(),
            };
            if traffic.is_empty() {
                self.post.send(Recipient::Seat(seat), &bare);
            }
            for part in traffic {
                self.post.send(Recipient::Seat(seat), &Packet::Status(status.clone(), Some(part)));
            }
        }
        let spectators: Vec<_> = self.post.spectators().map(|(spectator, _)| spectator).collect();
        spectators.into_iter().for_each(|spectator| self.post.send(spectator, &bare));
    }
}
