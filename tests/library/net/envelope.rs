//! Opens and seals a match's packets as docs/formats.md says, for the tests and the packet fuzzer.

use std::ops::Range;

use bincode::config::legacy;
use tautline::rollback::ggrs::Message;

/// A ggrs input message with no connections and no frames, up to the length of its bytes.
const HEAD: [u8; 23] = [1, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255];
const TAG: usize = 16;

/// Where an envelope has its cookies, each a serial and a proof, and where its packet starts.
pub const OFFER: Range<usize> = 10..26;
pub const ECHO: Range<usize> = 26..42;
pub const PACKET: usize = 50;

/// What UDP carries.
pub fn datagram(message: &Message) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, legacy()).unwrap()
}

/// The envelope and the packet, and the tag.
pub fn open(message: &Message) -> (Vec<u8>, [u8; TAG]) {
    let bytes = datagram(message);
    let (content, tag) = bytes[HEAD.len() + 8..].split_last_chunk().unwrap();
    (content.to_vec(), *tag)
}

/// The tag that a peer with the match's secret gives, or one in a match without a key.
pub fn tag(content: &[u8], secret: Option<&str>) -> [u8; TAG] {
    let of_match =
        secret.map_or([0; 32], |secret| blake3::derive_key("tautline match key", secret.as_bytes()));
    let mut places = content.first_chunk().copied().unwrap_or([0; 2]);
    places.sort();
    let of_pair = blake3::keyed_hash(&of_match, &places);
    *blake3::keyed_hash(of_pair.as_bytes(), content).as_bytes().first_chunk().unwrap()
}

pub fn close(content: &[u8], tag: [u8; TAG]) -> Message {
    let bytes = [&HEAD[..], &((content.len() + TAG) as u64).to_le_bytes(), content, &tag].concat();
    bincode::serde::decode_from_slice(&bytes, legacy()).unwrap().0
}

/// Whether it is a greeting or a bare cookie, which are all that an unproven address may get.
pub fn is_handshake(content: &[u8]) -> bool {
    content[PACKET] < 2
}
