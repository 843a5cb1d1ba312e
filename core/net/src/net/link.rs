//! Stands between a ggrs session and one other player, so that ggrs sees only what it can take.
//!
//! ggrs panics on inputs that are cut short, skip a frame or overfill its queues. It drops inputs
//! that start further back than it remembers, which in lockstep is most of them. And it retries by
//! the wall clock. So a link answers ggrs's handshake itself, repeats what is not acknowledged at
//! every frame, and hands ggrs each input once, in order, after checking it.

use alloc::vec::Vec;
use core::time::Duration;

use ggrs::{Frame, NULL_FRAME};
use serde::de::DeserializeOwned;
use tautline_base::codec;
use tautline_base::limits::{MAX_INPUT_DELAY, MAX_PREDICTION};

use super::message::{self, Body};
use super::wire::{Inputs, PAYLOAD_BYTES, Traffic};

/// How far a peer's inputs can be ahead of the last that it has from this one.
const GREATEST_LEAD: Frame = (MAX_PREDICTION + MAX_INPUT_DELAY + 1) as Frame;
/// The most inputs that ggrs holds for one player.
const QUEUE_LENGTH: usize = 128;
/// Each input is packed as this much length, and then its difference from the one before.
const LENGTH_BYTES: usize = 2;
/// ggrs's sums overflow on a round trip of some minutes.
const LONGEST_PING: Duration = Duration::from_secs(10);

pub(super) struct Link {
    /// How many players the session has.
    players: usize,
    /// What goes out with the next packet.
    outgoing: Traffic,
    /// The last frame whose input has gone out, and the last that the peer has acknowledged.
    sent: Frame,
    acknowledged: Frame,
    /// The peer's input for the frame `outgoing.ack`.
    last_input: Vec<u8>,
    /// The last ping that went out, by ggrs's clock and by the match's.
    pinged: Option<(u128, Duration)>,
    /// What ggrs is to receive.
    pub inbox: Vec<Body>,
}

impl Link {
    pub fn new(players: usize, input_size: usize) -> Self {
        Self {
            players,
            outgoing: Traffic { ack: NULL_FRAME, inputs: None, ping: None, pong: None },
            sent: NULL_FRAME,
            acknowledged: NULL_FRAME,
            last_input: alloc::vec![0; input_size],
            pinged: None,
            inbox: Vec::new(),
        }
    }

    /// Takes what ggrs sends.
    pub fn send(&mut self, body: Body) {
        match body {
            Body::SyncRequest(number) => self.inbox.push(Body::SyncReply(number)),
            Body::Input { start, bytes, .. } => {
                let count = self.unpack(&bytes).map_or(0, |records| records.len() / self.record_size());
                self.sent = start + count as Frame - 1;
                self.outgoing.inputs = Some(Inputs { start, skipped: 0, bytes });
            }
            Body::QualityReport { advantage, ping } => self.outgoing.ping = Some((advantage, ping)),
            Body::QualityReply(pong) => self.outgoing.pong = Some(pong),
            Body::SyncReply(_) | Body::InputAck(_) | Body::ChecksumReport(..) | Body::KeepAlive => {}
        }
    }

    /// What to tell the peer at this frame, in as many packets as the inputs need.
    pub fn traffic(&mut self, now: Duration) -> Vec<Traffic> {
        let mut whole = self.outgoing.clone();
        self.pinged = self.outgoing.ping.take().map(|(_, ping)| (ping, now)).or(self.pinged);
        self.outgoing.pong = None;
        let Some(Inputs { start, bytes, .. }) = whole.inputs.take_if(|it| it.bytes.len() > PAYLOAD_BYTES)
        else {
            return alloc::vec![whole];
        };
        let (records, each) = (self.unpack(&bytes).unwrap_or_default(), PAYLOAD_BYTES / self.record_size());
        let part = |(index, records)| Traffic {
            ack: whole.ack,
            inputs: Some(Inputs {
                start,
                skipped: (index * each) as u8,
                bytes: message::as_one_run(records),
            }),
            ping: whole.ping.take(),
            pong: whole.pong.take(),
        };
        records.chunks(each * self.record_size()).enumerate().map(part).collect()
    }

    /// Takes what the peer sent. Gives `None`, and changes nothing, if no honest peer would send it.
    pub fn receive<I: DeserializeOwned>(&mut self, traffic: Traffic, now: Duration) -> Option<()> {
        let ack = Some(traffic.ack.max(self.acknowledged)).filter(|&ack| ack <= self.sent)?;
        if let Some(inputs) = traffic.inputs {
            self.take_inputs::<I>(inputs, ack)?;
        }
        if ack > self.acknowledged {
            self.acknowledged = ack;
            self.inbox.push(Body::InputAck(ack));
            self.outgoing.inputs.take_if(|_| ack == self.sent);
        }
        self.inbox.extend(traffic.ping.map(|(advantage, ping)| Body::QualityReport { advantage, ping }));
        if let (Some(pong), Some((ping, at))) = (traffic.pong, self.pinged)
            && ping.abs_diff(pong).max((now - at).as_millis()) < LONGEST_PING.as_millis()
        {
            self.inbox.push(Body::QualityReply(pong));
        }
        Some(())
    }

    fn take_inputs<I: DeserializeOwned>(&mut self, inputs: Inputs, ack: Frame) -> Option<()> {
        let Inputs { start, skipped, bytes } = inputs;
        // A peer's first input is for the frame of its input delay.
        let (next, latest_start) = match self.outgoing.ack {
            NULL_FRAME => (start, MAX_INPUT_DELAY as Frame),
            last => (last + 1, last + 1),
        };
        if !(0..=latest_start).contains(&start) {
            return None;
        }
        let (records, size) = (self.unpack(&bytes)?, self.record_size());
        // The packet before this one may be lost, and this one's inputs may all be known.
        let known = ((next - start) as usize).checked_sub(skipped.into());
        let Some(known) = known.filter(|&known| known < records.len() / size) else { return Some(()) };
        let new = &records[known * size..];
        let last =
            Some(next + (new.len() / size) as Frame - 1).filter(|&last| last <= ack + GREATEST_LEAD)?;
        let mut input = self.last_input.clone();
        for record in new.chunks(size) {
            let (length, difference) = record.split_first_chunk()?;
            input.iter_mut().zip(difference).for_each(|(byte, change)| *byte ^= change);
            codec::decode::<I>(&input)
                .ok()
                .filter(|_| usize::from(u16::from_le_bytes(*length)) == input.len())?;
        }
        self.inbox.push(Body::input(self.players, next, ack, message::as_one_run(new)));
        (self.outgoing.ack, self.last_input) = (last, input);
        Some(())
    }

    fn unpack(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let size = self.record_size();
        message::expand(bytes, QUEUE_LENGTH * size).filter(|records| records.len().is_multiple_of(size))
    }

    fn record_size(&self) -> usize {
        LENGTH_BYTES + self.last_input.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tells whether a link takes these packed inputs of one byte, after so many good ones.
    fn takes(before: usize, start: Frame, ack: Frame, packed: &[u8]) -> bool {
        let (mut link, now) = (Link::new(2, 1), Duration::ZERO);
        let traffic = |start, ack, bytes| Traffic {
            ack,
            inputs: Some(Inputs { start, skipped: 0, bytes }),
            ping: None,
            pong: None,
        };
        link.receive::<bool>(traffic(0, NULL_FRAME, inputs(before)), now).unwrap();
        link.inbox.clear();
        let taken = link.receive::<bool>(traffic(start, ack, packed.to_vec()), now).is_some();
        assert_eq!(taken, !link.inbox.is_empty());
        taken
    }

    fn inputs(count: usize) -> Vec<u8> {
        message::as_one_run(&[1, 0, 1].repeat(count))
    }

    #[test]
    fn only_inputs_that_ggrs_can_take_reach_it() {
        assert!(takes(0, 30, -1, &inputs(5)) && takes(5, 5, -1, &inputs(56)) && takes(5, 0, -1, &inputs(6)));
        assert!(!takes(0, 31, -1, &inputs(1)), "a first frame beyond any delay");
        assert!(!takes(5, 6, -1, &inputs(1)), "a frame is skipped");
        assert!(!takes(5, -1, -1, &inputs(9)) && !takes(5, Frame::MAX, -1, &inputs(9)));
        assert!(!takes(5, 5, -1, &inputs(57)), "further ahead than any prediction");
        assert!(!takes(5, 5, 0, &inputs(1)), "an input that was never sent is acknowledged");
        assert!(!takes(5, 5, -1, &message::as_one_run(&[1, 0, 7])), "not a bool");
        assert!(!takes(5, 5, -1, &message::as_one_run(&[0, 0, 0])), "of another size");
        assert!(!takes(5, 5, -1, &[0xff, 0xff, 0xff, 0xff, 0x7f]), "gigabytes in one run");
        let whole = inputs(50);
        assert!((1..whole.len()).all(|length| !takes(5, 5, -1, &whole[..length])), "cut short");
    }
}
