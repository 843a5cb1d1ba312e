//! One ggrs session, among players who do not change.
//!
//! ggrs is never told that a player has gone. It would panic if it had caught up with that player,
//! and with three or more it could take back a confirmed frame. A new round starts instead.

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::time::Duration;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ggrs::{
    Frame, GgrsEvent, GgrsRequest, Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder,
};
use tautline_base::limits::MAX_PLAYERS;

use super::MatchDef;
use super::link::Link;
use super::message::Body;
use super::seats::{Lineup, Seats};
use super::timeline::Timeline;
use super::wire::{Claim, Traffic};
use crate::rollback::{Config, Driven, Error, Game, Player};

/// ggrs's timeout, which must never pass.
const NEVER: Duration = Duration::from_secs(1 << 30);
/// ggrs counts its frames in 31 bits.
const LAST_FRAME: Frame = 1 << 30;
/// How many ticks a round runs ahead of the last confirmed one before it blames a player. Honest
/// peers stay within their prediction and their delay, there and back.
const MOST_UNCONFIRMED: u64 = 256;
/// A peer that is ahead waits one frame in so many, which is hard to see.
const WAIT_INTERVAL: u32 = 4;

/// The session's socket: a link for each other member, by seat.
#[derive(Clone, Default)]
struct Links(Arc<Mutex<[Option<Link>; MAX_PLAYERS]>>);

impl Links {
    fn lock(&self) -> MutexGuard<'_, [Option<Link>; MAX_PLAYERS]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl NonBlockingSocket<usize> for Links {
    fn send_to(&mut self, message: &Message, seat: &usize) {
        if let (Some(link), Some(body)) = (&mut self.lock()[*seat], Body::of(message)) {
            link.send(body);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let mut messages = Vec::new();
        for (seat, link) in self.lock().iter_mut().enumerate() {
            let bodies = link.iter_mut().flat_map(|link| link.inbox.drain(..));
            messages.extend(bodies.map(|body| (seat, body.into_message())));
        }
        messages
    }
}

/// How far another member is known to agree.
#[derive(Default)]
struct Witness {
    agreed: u64,
    /// Claims about ticks that this peer has not yet run on true inputs.
    unchecked: VecDeque<Claim>,
}

pub(super) struct Round<G: Game + 'static> {
    pub lineup: Lineup,
    /// The tick of the session's frame 0.
    pub start: u64,
    me: usize,
    session: P2PSession<Config<G, usize>>,
    links: Links,
    witnesses: Vec<(usize, Witness)>,
    players: Vec<Player<G::Input>>,
    /// How many frames ggrs has advised it to wait, and how many have run since it last did.
    owed_waits: u32,
    since_wait: u32,
}

impl<G: Game> Round<G> {
    /// Starts from the timeline's present tick.
    pub fn new<A>(
        def: &MatchDef<A>,
        me: usize,
        lineup: Lineup,
        timeline: &Timeline<G>,
    ) -> Result<Self, Error> {
        let (members, start, links) = (lineup.members(), timeline.world().tick(), Links::default());
        let mut builder = SessionBuilder::new()
            .with_num_players(members.len())?
            .with_fps(timeline.world().settings().tick_rate as usize)?
            .with_max_prediction_window(def.prediction as usize)
            .with_input_delay(def.input_delay as usize)
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(NEVER);
        let mut witnesses = Vec::new();
        for (handle, seat) in members.iter().enumerate() {
            if seat == me {
                builder = builder.add_player(PlayerType::Local, handle)?;
                continue;
            }
            builder = builder.add_player(PlayerType::Remote(seat), handle)?;
            links.lock()[seat] = Some(Link::new(members.len(), timeline.input_size));
            // One who joins needs the ticks up to the start before it can say anything of them.
            let agreed = if lineup.join.has(seat) { start } else { timeline.confirmed().tick };
            witnesses.push((seat, Witness { agreed, ..Witness::default() }));
        }
        let mut session = builder.start_p2p_session(links.clone())?;
        // The links answer ggrs's handshake, one step at each poll.
        while session.current_state() == ggrs::SessionState::Synchronizing {
            session.poll_remote_clients();
        }
        let players = alloc::vec![Player { input: G::Input::default(), connected: false }; def.seats()];
        Ok(Self { lineup, start, me, session, links, witnesses, players, owed_waits: 0, since_wait: 0 })
    }

    /// Takes a packet from a member of this round. Gives `None` if its traffic is malformed.
    pub fn receive(&mut self, seat: usize, claim: Claim, traffic: Traffic, now: Duration) -> Option<()> {
        self.links.lock()[seat].as_mut()?.receive::<G::Input>(traffic, now)?;
        let (_, witness) = self.witnesses.iter_mut().find(|(other, _)| *other == seat)?;
        let newest = witness.unchecked.back().map_or(witness.agreed, |claim| claim.tick);
        if claim.tick > newest && (witness.unchecked.len() as u64) < MOST_UNCONFIRMED {
            witness.unchecked.push_back(claim);
        }
        Some(())
    }

    /// What to tell a seat, with an entry for each packet. It is empty if that is no member.
    pub fn traffic(&mut self, seat: usize, now: Duration) -> Vec<Traffic> {
        self.links.lock()[seat].as_mut().map(|link| link.traffic(now)).unwrap_or_default()
    }

    /// Lets ggrs take its packets, without running anything.
    pub fn poll(&mut self) {
        self.session.poll_remote_clients();
    }

    /// Runs one frame, unless ggrs has advised a wait. Tells whether it waited.
    pub fn advance(&mut self, input: G::Input, timeline: &mut Timeline<G>) -> Result<bool, Error> {
        self.since_wait = self.since_wait.saturating_add(1);
        if self.owed_waits > 0 && self.since_wait >= WAIT_INTERVAL {
            (self.owed_waits, self.since_wait) = (self.owed_waits - 1, 0);
            self.poll();
            return Ok(true);
        }
        let members = self.lineup.members();
        self.session.add_local_input(members.iter().take_while(|&seat| seat != self.me).count(), input)?;
        for request in self.session.advance_frame()? {
            match request {
                // The timeline saves every tick anyway.
                GgrsRequest::SaveGameState { cell, frame } => cell.save(frame, None, None),
                GgrsRequest::LoadGameState { frame, .. } => timeline.rewind(self.tick_of(frame)),
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (seat, (input, _)) in members.iter().zip(inputs) {
                        self.players[seat] = Player::new(input);
                    }
                    timeline.step(&self.players)?;
                }
            }
        }
        timeline.trust(self.tick_of(self.session.progress().confirmed));
        for event in self.session.events() {
            if let GgrsEvent::WaitRecommendation { skip_frames } = event {
                self.owed_waits = skip_frames.min(tautline_base::limits::MAX_PREDICTION);
            }
        }
        Ok(false)
    }

    /// Checks the members' claims. Gives the last tick on which all agree, or else the seat of one
    /// who differs.
    pub fn agreed(&mut self, timeline: &Timeline<G>) -> Result<u64, usize> {
        let trusted = timeline.trusted().tick;
        for (seat, witness) in &mut self.witnesses {
            while let Some(claim) = witness.unchecked.pop_front_if(|claim| claim.tick <= trusted) {
                if timeline.at(claim.tick).is_some_and(|moment| moment.claim() != claim) {
                    return Err(*seat);
                }
                witness.agreed = claim.tick;
            }
        }
        Ok(self.witnesses.iter().map(|(_, witness)| witness.agreed).fold(trusted, u64::min))
    }

    /// The members who send inputs, but do not say what came of them.
    pub fn laggards(&self, timeline: &Timeline<G>) -> Seats {
        let lags = |witness: &Witness| witness.agreed + MOST_UNCONFIRMED < timeline.trusted().tick;
        self.witnesses.iter().filter(|(_, witness)| lags(witness)).map(|(seat, _)| *seat).collect()
    }

    pub fn is_worn_out(&self) -> bool {
        self.session.current_frame() >= LAST_FRAME
    }

    fn tick_of(&self, frame: Frame) -> u64 {
        self.start + u64::from(frame.unsigned_abs())
    }
}
