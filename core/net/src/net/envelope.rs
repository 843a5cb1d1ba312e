//! What stands around a packet, and shows who sent it, from where and when. docs/formats.md gives the layout.
//!
//! A **tag**, the keyed BLAKE3 of the whole, shows that the sender has the key. Each envelope also offers
//! a **cookie**, which only its maker can compute from its serial and the address that it goes to, and
//! echoes the last one that came the other way. As with SYN cookies (RFC 4987), a good echo shows that
//! the sender receives at its address, and until one comes the receiver keeps nothing.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use tautline_base::codec;

use super::key::{Ring, random};
use super::wire::Packet;
use crate::rollback::Error;

const TAG_BYTES: usize = 16;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Cookie {
    /// Counts all the envelopes of one life, from 1.
    pub serial: u64,
    proof: u64,
}

/// Its layout is the same in every version of the protocol from 2 on.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Envelope {
    pub from: u8,
    pub to: u8,
    /// Tells a peer that has started again from its earlier self.
    pub life: u64,
    pub offer: Cookie,
    pub echo: Cookie,
    /// The digest of the sender's terms.
    pub terms: u64,
}

/// Why bytes were not opened.
pub(super) enum Unopened {
    /// A peer who does not know whose address this is has tried another seat's key.
    ForAnotherSeat,
    Refused,
}

/// One life's secrets.
pub(super) struct Seal {
    pub place: usize,
    ring: Ring,
    /// What cookies are made with. It never leaves this peer.
    secret: [u8; 32],
    life: u64,
    terms: u64,
    /// That of the last envelope.
    pub serial: u64,
}

impl Seal {
    pub fn new(place: usize, ring: Ring, terms: u64) -> Result<Self, Error> {
        Ok(Self { place, ring, secret: random()?, life: u64::from_le_bytes(random()?), terms, serial: 0 })
    }

    pub fn close(&mut self, packet: &Packet, to: usize, address: &impl Hash, echo: Cookie) -> Vec<u8> {
        self.serial += 1;
        let offer = Cookie { serial: self.serial, proof: self.proof(self.serial, address) };
        let envelope = Envelope {
            from: self.place as u8,
            to: to as u8,
            life: self.life,
            offer,
            echo,
            terms: self.terms,
        };
        let mut bytes = Vec::new();
        codec::encode(&(envelope, packet), &mut bytes);
        bytes.extend(tag(&self.ring[to], &bytes).to_le_bytes());
        bytes
    }

    /// Reads nothing but the envelope before it has checked the tag.
    pub fn open(&self, bytes: &[u8]) -> Result<(Envelope, Packet), Unopened> {
        let (content, theirs) = bytes.split_last_chunk::<TAG_BYTES>().ok_or(Unopened::Refused)?;
        let mut packet = content;
        let envelope: Envelope = codec::take(&mut packet).map_err(|_| Unopened::Refused)?;
        if usize::from(envelope.to) != self.place {
            return Err(Unopened::ForAnotherSeat);
        }
        let key = self.ring.get(usize::from(envelope.from)).ok_or(Unopened::Refused)?;
        // Two integers are compared in one step, whose time tells nothing.
        if tag(key, content) ^ u128::from_le_bytes(*theirs) != 0 {
            return Err(Unopened::Refused);
        }
        Ok((envelope, codec::decode(packet).map_err(|_| Unopened::Refused)?))
    }

    pub fn shares_terms(&self, envelope: &Envelope) -> bool {
        envelope.terms == self.terms
    }

    /// Whether this life has sent that cookie to that address.
    pub fn has_offered(&self, cookie: Cookie, address: &impl Hash) -> bool {
        cookie.proof == self.proof(cookie.serial, address)
    }

    fn proof(&self, serial: u64, address: &impl Hash) -> u64 {
        let mut hasher = Keyed(blake3::Hasher::new_keyed(&self.secret));
        (serial, address).hash(&mut hasher);
        hasher.finish()
    }
}

fn tag(key: &[u8; 32], content: &[u8]) -> u128 {
    u128::from_le_bytes(start_of(blake3::keyed_hash(key, content)))
}

fn start_of<const N: usize>(hash: blake3::Hash) -> [u8; N] {
    core::array::from_fn(|index| hash.as_bytes()[index])
}

/// Hashes an address of any type. Only this peer checks the result, so it need not be portable.
struct Keyed(blake3::Hasher);

impl Hasher for Keyed {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        u64::from_le_bytes(start_of(self.0.finalize()))
    }
}
