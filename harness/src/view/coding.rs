//! Whole numbers as bytes that compress well. `viewer/src/coding.js` reads them.

/// A track forgets its past this often, so that the page can seek without decoding all of it.
pub const BLOCK_FRAMES: u64 = 64;

pub fn put_unsigned(bytes: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

pub fn put_signed(bytes: &mut Vec<u8>, number: i64) {
    put_unsigned(bytes, ((number << 1) ^ (number >> 63)) as u64);
}

/// Writes a list of triples, each as its difference from the one before.
pub fn put_triples(bytes: &mut Vec<u8>, triples: impl ExactSizeIterator<Item = [i64; 3]>) {
    put_unsigned(bytes, triples.len() as u64);
    let mut last = [0; 3];
    for triple in triples {
        (0..3).for_each(|axis| put_signed(bytes, triple[axis] - last[axis]));
        last = triple;
    }
}

/// Writes an object's frames, each as its difference from where the last two were heading.
#[derive(Default)]
pub struct FrameCoder {
    last: Vec<i64>,
    before: Vec<i64>,
}

impl FrameCoder {
    /// A frame is never empty, so a length of 0 can stand for a repeat, as of all that rests.
    pub fn put(&mut self, bytes: &mut Vec<u8>, frame: Vec<i64>) {
        if frame == self.last {
            put_unsigned(bytes, 0);
        } else {
            put_unsigned(bytes, frame.len() as u64);
            let is_steady = self.last.len() == frame.len() && self.before.len() == frame.len();
            for (index, number) in frame.iter().enumerate() {
                let last = self.last.get(index).copied().unwrap_or(0);
                put_signed(bytes, number - if is_steady { 2 * last - self.before[index] } else { last });
            }
        }
        self.before = std::mem::replace(&mut self.last, frame);
    }
}
