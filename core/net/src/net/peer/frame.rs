//! One frame of a peer: listen, decide, run, confirm and speak.

use alloc::boxed::Box;

use serde::de::DeserializeOwned;

use super::{Match, Role};
use crate::net::DesyncReport;
use crate::net::follow::Follower;
use crate::net::group::{Move, RoundState};
use crate::net::post::Address;
use crate::net::round::Round;
use crate::net::seats::{Lineup, Seats};
use crate::net::wire::{Phase, Status};
use crate::rollback::{Error, Game};

impl<G: Game + DeserializeOwned, A: Address> Match<G, A> {
    pub(super) fn run_frame(&mut self, input: G::Input) -> Result<(), Error> {
        self.listen()?;
        if self.desync.is_none() {
            self.decide()?;
            self.play(input)?;
            self.follow()?;
            self.chronicle.predict(&mut self.timeline);
        } else if let Role::Playing(round) = &mut self.role {
            round.poll();
        }
        self.serve();
        self.announce();
        self.post.search(self.now);
        if self.may_close() {
            self.leave();
        }
        self.group.end_frame(self.now, self.def.timeout);
        self.post.end_frame(self.now);
        self.server.end_frame(self.now);
        Ok(())
    }

    /// Changes the role, if the others' statuses call for it.
    fn decide(&mut self) -> Result<(), Error> {
        let (now, timeout) = (self.now, self.def.timeout);
        let next = match (&self.role, self.def.seat) {
            (Role::Waiting, me) => {
                self.group.while_waiting(me, if now > timeout { self.def.quorum } else { self.def.seats() })
            }
            (Role::Playing(round), Some(me)) => {
                let (faulty, must_end) = (round.laggards(&self.timeline), round.is_worn_out());
                let state = RoundState { now, timeout, faulty, must_end, is_open: !self.is_done() };
                self.group.while_playing(me, round.lineup, &state)
            }
            (&Role::Regrouping(lineup), Some(me)) => Some(self.group.while_regrouping(me, lineup)),
            _ => None,
        };
        match (next, self.def.seat) {
            (Some(Move::Follow), _) => {
                let confirmed = self.timeline.confirmed().claim();
                self.timeline.rewind(confirmed.tick);
                self.role = Role::Following(Follower::new(confirmed, now));
            }
            (Some(Move::Regroup(lineup)), Some(me)) => {
                self.role = Role::Regrouping(lineup);
                if let Some(start) = self.group.agreed_start(me, lineup, self.timeline.trusted().tick) {
                    self.timeline.rewind(start);
                    self.start_round(me, lineup)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn start_round(&mut self, me: usize, lineup: Lineup) -> Result<(), Error> {
        self.role = Role::Playing(Box::new(Round::new(&self.def, me, lineup, &self.timeline)?));
        self.group.begin_round(me, lineup, self.now);
        self.last_round = Some(lineup);
        Ok(())
    }

    fn play(&mut self, input: G::Input) -> Result<(), Error> {
        let Role::Playing(round) = &mut self.role else { return Ok(()) };
        let before = self.timeline.world().tick();
        if round.advance(input, &mut self.timeline)? {
            self.statistics.waits += 1;
        } else if self.timeline.world().tick() == before && !self.timeline.present().note.is_last {
            self.statistics.stalls += 1;
        }
        match round.agreed(&self.timeline) {
            Ok(tick) => self.confirm(tick),
            Err(seat) => self.report_desync(seat)?,
        }
        Ok(())
    }

    fn follow(&mut self) -> Result<(), Error> {
        let Role::Following(follower) = &mut self.role else { return Ok(()) };
        follower.choose_host(&self.group, self.now);
        let mut agreed = self.timeline.confirmed().tick;
        let mut differs = false;
        for (players, chain) in follower.due(self.def.seat.is_some()) {
            self.timeline.step(&players)?;
            self.timeline.trust(u64::MAX);
            differs = self.timeline.present().claim().chain != chain;
            if differs {
                break;
            }
            agreed += 1;
        }
        let (host, is_ready) = (follower.host, follower.has_caught_up());
        let is_abandoned = follower.is_idle() && self.now - follower.hosted > self.def.timeout;
        self.confirm(agreed);
        if differs {
            self.report_desync(host.unwrap_or_default())?;
        } else if is_abandoned && !self.is_done() {
            return Err(Error::Abandoned { tick: agreed });
        } else if let Some((me, lineup)) = self.invitation(host).filter(|_| is_ready) {
            self.start_round(me, lineup)?;
        }
        Ok(())
    }

    /// This peer's seat and the host's round, if that waits for it at the present tick.
    fn invitation(&self, host: Option<usize>) -> Option<(usize, Lineup)> {
        let (me, (_, host)) = (self.def.seat?, self.group.contacts().find(|(seat, _)| Some(*seat) == host)?);
        let Phase::Playing { lineup, start } = host.status.phase else { return None };
        let is_due = start == self.world().tick() && self.last_round != Some(lineup);
        (lineup.join.has(me) && is_due).then_some((me, lineup))
    }

    fn confirm(&mut self, tick: u64) {
        self.chronicle.predict(&mut self.timeline);
        if tick > self.timeline.confirmed().tick {
            self.chronicle.begin(self.timeline.confirmed());
        }
        while self.timeline.confirm_next(tick) {
            self.chronicle.confirm(self.timeline.confirmed());
            self.server.keep(self.timeline.confirmed());
        }
    }

    /// Stops the world. The peer goes on repeating its inputs and its claim, which lets each of the
    /// others reach the same tick and find the desync too.
    fn report_desync(&mut self, other: usize) -> Result<(), Error> {
        self.desync = Some((DesyncReport::new(&self.timeline, self.def.seat, other)?, self.now));
        Ok(())
    }

    fn may_close(&self) -> bool {
        let needs_more = |status: &Status| !status.done && status.phase != Phase::Gone;
        let players_need_more = self.group.those(needs_more) != Seats::NONE;
        let spectators_need_more = self.post.spectators().any(|(_, last)| needs_more(&last.status));
        match (&self.role, &self.desync) {
            (Role::Waiting, _) => false,
            (Role::Following(_), _) => self.is_done(),
            (_, Some((_, found))) => !players_need_more || self.now - *found > self.def.timeout,
            (_, None) => self.is_done() && !players_need_more && !spectators_need_more,
        }
    }
}
