//! Decides who plays, from the last status of each other player. There is no leader.
//!
//! When a player goes or wants to join, each of the others stops, and proposes a lineup with the last
//! tick that it trusts. Proposals merge by intersection, so they only shrink, and soon match. Once
//! all who stay have proposed the same, each starts a round from the earliest of their ticks.

use core::time::Duration;

use tautline_base::limits::MAX_PLAYERS;

use super::seats::{Lineup, Seats};
use super::wire::{Phase, Status};

/// A player who is listening hears of a new round within fewer ticks than this.
const FAR: u64 = 20;

/// Where a packet stands among all that its seat has sent.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub life: u64,
    pub serial: u64,
}

/// What was last heard from a peer.
pub(super) struct Contact {
    pub status: Status,
    pub heard: Duration,
    order: Order,
}

impl Contact {
    pub fn new(order: Order, status: Status, now: Duration) -> Self {
        Self { status, heard: now, order }
    }

    /// Takes a status, unless a newer one has overtaken it. The post passes on none of an earlier life.
    pub fn update(&mut self, order: Order, status: Status, now: Duration) {
        if order.life != self.order.life || order.serial > self.order.serial {
            *self = Self::new(order, status, now);
        }
    }
}

/// What a player is to do.
pub(super) enum Move {
    Regroup(Lineup),
    /// Give up its seat, and follow the others until they take it in again.
    Follow,
}

#[derive(Default)]
pub(super) struct Group {
    /// By seat. A player who has been silent for the timeout is forgotten.
    contacts: [Option<Contact>; MAX_PLAYERS],
    /// Those who have started again since the last decision.
    reborn: Seats,
    /// Those who have been seen in the present round.
    arrived: Seats,
    round_began: Duration,
    /// The round in which this player took its seat. Earlier lineups rightly leave it out.
    entry: u64,
}

impl Group {
    pub fn hear(&mut self, seat: usize, order: Order, status: Status, now: Duration) {
        let Some(contact) = &mut self.contacts[seat] else {
            self.contacts[seat] = Some(Contact::new(order, status, now));
            return;
        };
        if contact.order.life != order.life {
            self.reborn = self.reborn | Seats::only(seat);
        }
        contact.update(order, status, now);
    }

    pub fn end_frame(&mut self, now: Duration, timeout: Duration) {
        self.reborn = Seats::NONE;
        self.contacts.iter_mut().for_each(|contact| _ = contact.take_if(|last| now - last.heard > timeout));
    }

    pub fn contacts(&self) -> impl Iterator<Item = (usize, &Contact)> + Clone {
        self.contacts.iter().enumerate().filter_map(|(seat, contact)| Some((seat, contact.as_ref()?)))
    }

    /// The players who are heard, and whose status passes a test.
    pub fn those(&self, test: impl Fn(&Status) -> bool) -> Seats {
        self.contacts().filter(|(_, contact)| test(&contact.status)).map(|(seat, _)| seat).collect()
    }

    pub fn heard(&self) -> Seats {
        self.those(|status| status.phase != Phase::Gone)
    }

    pub fn begin_round(&mut self, me: usize, lineup: Lineup, now: Duration) {
        (self.arrived, self.round_began) = (lineup.stay | Seats::only(me), now);
        if lineup.join.has(me) {
            self.entry = lineup.number;
        }
    }

    /// Before the match: starts it once `enough` players wait, or follows one that runs.
    pub fn while_waiting(&self, me: Option<usize>, enough: usize) -> Option<Move> {
        let me = me.map_or(Seats::NONE, Seats::only);
        match self.contacts().map(|(_, contact)| &contact.status.phase).find(|phase| phase.lineup().is_some())
        {
            Some(&Phase::Regrouping(first @ Lineup { number: 1, stay, .. })) if stay & me != Seats::NONE => {
                (self.heard() | me).covers(stay).then_some(Move::Regroup(first))
            }
            Some(_) => Some(Move::Follow),
            None => {
                let stay = self.those(|status| status.phase == Phase::Waiting) | me;
                let first = Lineup { number: 1, stay, join: Seats::NONE };
                (me != Seats::NONE && stay.len() >= enough).then_some(Move::Regroup(first))
            }
        }
    }

    /// In a round: ends it if a member has gone or is `faulty`, if someone may join, or if another
    /// member has ended it.
    pub fn while_playing(&mut self, me: usize, round: Lineup, state: &RoundState) -> Option<Move> {
        let members = round.members();
        let seen =
            self.those(|status| status.phase.lineup().is_some_and(|theirs| theirs.number >= round.number));
        self.arrived = self.arrived | seen & members;
        let outranks = |status: &Status| match status.phase {
            Phase::Playing { lineup, .. } => {
                !lineup.members().has(me) && lineup.members().rank() > members.rank()
            }
            _ => false,
        };
        if self.those(outranks) - members != Seats::NONE {
            return Some(Move::Follow);
        }
        let overdue =
            if state.now - self.round_began > state.timeout { members - self.arrived } else { Seats::NONE };
        let gone = self.lost(me, self.arrived) | overdue | (self.reborn | state.faulty) & members;
        let ready = |status: &Status| {
            matches!(&status.phase, Phase::Following(request) if request.ready)
                && status.hears.covers(members)
        };
        let join = if state.is_open { self.those(ready) - members } else { Seats::NONE };
        let next = Lineup { number: round.number + 1, stay: self.arrived - gone, join };
        // A member who is still on its way to this round has a lineup that covers this one.
        let departs = |theirs: Lineup| {
            theirs.number > round.number
                || theirs.number == round.number
                    && !(theirs.stay.covers(round.stay) && theirs.join.covers(round.join))
                || !theirs.members().has(me)
        };
        match self.proposals(members).map(|(_, theirs)| theirs).find(|&theirs| departs(theirs)) {
            Some(theirs) => Some(self.merge(me, Lineup { join: theirs.join - members, ..next }, departs)),
            None => ((gone | join) != Seats::NONE || state.must_end).then_some(Move::Regroup(next)),
        }
    }

    /// Between rounds: brings its proposal into line with the others'.
    pub fn while_regrouping(&self, me: usize, mine: Lineup) -> Move {
        let stay = mine.stay - self.lost(me, mine.stay);
        self.merge(me, Lineup { stay, ..mine }, |theirs| {
            theirs.number >= mine.number || !theirs.members().has(me)
        })
    }

    /// The tick to start from, if all who stay have proposed this lineup. `trusted` is this player's.
    pub fn agreed_start(&self, me: usize, lineup: Lineup, trusted: u64) -> Option<u64> {
        (lineup.stay - Seats::only(me)).iter().try_fold(trusted, |earliest, seat| {
            let status = &self.contacts[seat].as_ref()?.status;
            let tick = match status.phase {
                Phase::Playing { start, .. } => start,
                _ => status.claim.tick,
            };
            (status.phase.lineup() == Some(lineup)).then_some(earliest.min(tick))
        })
    }

    /// Those of some players who have gone, started again or given up their seats.
    fn lost(&self, me: usize, players: Seats) -> Seats {
        let present = self.those(|status| !matches!(status.phase, Phase::Gone | Phase::Following(_)));
        players - (present - self.reborn) - Seats::only(me)
    }

    /// Whether a player's round is well under way. If it is news that the round leaves this player
    /// out, this one has stood still, and has nothing of its own to lose.
    fn has_gone_far(&self, seat: usize) -> bool {
        let is_far = |status: &Status| matches!(status.phase, Phase::Playing { start, .. } if status.claim.tick.saturating_sub(start) > FAR);
        self.those(is_far).has(seat)
    }

    fn proposals(&self, of: Seats) -> impl Iterator<Item = (usize, Lineup)> {
        let all = self.contacts().filter_map(|(seat, contact)| Some((seat, contact.status.phase.lineup()?)));
        all.filter(move |(seat, lineup)| of.has(*seat) && lineup.number >= self.entry)
    }

    fn merge(&self, me: usize, mut mine: Lineup, counts: impl Fn(Lineup) -> bool) -> Move {
        for (seat, theirs) in self.proposals(mine.stay).filter(|&(_, theirs)| counts(theirs)) {
            if !mine.stay.has(seat) {
                continue;
            } else if theirs.members().has(me) {
                let number = mine.number.max(theirs.number);
                mine = Lineup { number, stay: mine.stay & theirs.stay, join: mine.join & theirs.join };
            } else if self.has_gone_far(seat)
                || theirs.members().len() >= (mine.stay - theirs.members()).len()
            {
                return Move::Follow;
            } else {
                mine.stay = mine.stay - Seats::only(seat);
            }
        }
        if mine.stay.has(me) { Move::Regroup(mine) } else { Move::Follow }
    }
}

/// What a decision in a round depends on, besides the statuses.
pub(super) struct RoundState {
    pub now: Duration,
    pub timeout: Duration,
    pub faulty: Seats,
    /// Whether a player may still join.
    pub is_open: bool,
    pub must_end: bool,
}
