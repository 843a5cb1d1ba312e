//! What a peer does with each packet, and which ones it sends.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use tautline_base::codec;
use tautline_engine::Snapshot;

use super::{Match, Role};
use crate::net::post::Address;
use crate::net::wire::{Packet, Phase, Piece, Status, Terms, Traffic};
use crate::rollback::{Error, Game};

impl<G: Game + DeserializeOwned, A: Address> Match<G, A> {
    pub(super) fn listen(&mut self) -> Result<(), Error> {
        for (from, packet) in self.post.receive() {
            let seat = self.def.players.iter().position(|address| *address == from);
            let host = if let Role::Following(follower) = &self.role { follower.host } else { None };
            match (packet, seat) {
                (_, Some(_)) if seat == self.def.seat => self.post.refused += 1,
                (Packet::Hello { terms, asks }, _) => self.compare_terms(&from, seat, &terms, asks)?,
                (Packet::Status(status, traffic), Some(seat)) => self.hear_player(seat, status, traffic),
                (Packet::Status(status, _), None) => {
                    self.post.hear_spectator(from, status, self.def.spectators, self.now);
                }
                (_, None) => self.post.refused += 1,
                // These answer what it asked of an earlier host.
                _ if seat != host => {}
                (Packet::Steps(steps), _) => {
                    if let Role::Following(follower) = &mut self.role {
                        self.post.refused +=
                            u64::from(follower.take_steps(steps, self.def.players.len()).is_none());
                    }
                }
                (Packet::Piece(piece), _) => self.take_piece(piece)?,
            }
        }
        Ok(())
    }

    /// A peer that differs ends the match only for those who have not begun it.
    fn compare_terms(
        &mut self,
        from: &A,
        seat: Option<usize>,
        terms: &Terms,
        asks: bool,
    ) -> Result<(), Error> {
        let Some(what) = self.post.terms.difference(terms) else { return Ok(()) };
        self.post.refused += 1;
        if asks && (seat.is_some() || self.def.spectators > 0) {
            self.post.greet(from, false);
        }
        match (&self.role, seat) {
            (Role::Waiting, Some(seat)) => Err(Error::Mismatch { seat, what }),
            _ => Ok(()),
        }
    }

    fn hear_player(&mut self, seat: usize, status: Status, traffic: Option<Traffic>) {
        if let (Role::Playing(round), Some(traffic)) = (&mut self.role, traffic)
            && status.phase == (Phase::Playing { lineup: round.lineup, start: round.start })
            && round.receive(seat, status.claim, traffic, self.now).is_none()
        {
            // A player who sends only such packets counts as silent, and is dropped.
            self.post.refused += 1;
            return;
        }
        self.group.hear(seat, status, self.now);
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
        let players = self.group.contacts().map(|(seat, contact)| (&self.def.players[seat], contact));
        let mut answers = Vec::new();
        for (address, contact) in
            players.chain(self.post.spectators.iter().map(|(address, last)| (address, last)))
        {
            if let Phase::Following(request) = &contact.status.phase
                && request.host.has(me)
                && contact.heard == self.now
            {
                let packets = self.server.answer(contact.status.claim, request, &self.timeline, self.now);
                answers.extend(packets.into_iter().map(|packet| (address.clone(), packet)));
            }
        }
        answers.iter().for_each(|(address, packet)| self.post.send(address, packet));
    }

    /// Sends this peer's status to every other seat, filled or not, and to its spectators.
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
        let done = self.is_done();
        let status = self.post.status(phase, claim, self.group.heard(), done);
        for (seat, address) in
            self.def.players.iter().enumerate().filter(|(seat, _)| Some(*seat) != self.def.seat)
        {
            let mut traffic = None;
            match &mut self.role {
                Role::Waiting => self.post.greet(address, true),
                Role::Playing(round) => traffic = round.traffic(seat, self.now),
                _ => {}
            }
            self.post.send(address, &Packet::Status(status.clone(), traffic));
        }
        let spectators: Vec<A> = self.post.spectators.iter().map(|(address, _)| address.clone()).collect();
        let packet = Packet::Status(status, None);
        spectators.iter().for_each(|address| self.post.send(address, &packet));
    }
}
