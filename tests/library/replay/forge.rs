//! Takes replays apart and seals them again, from docs/formats.md alone.

use xxhash_rust::xxh3::xxh3_128;

/// A record's kind and payload.
pub type Record = (u8, Vec<u8>);

pub fn split(file: &[u8]) -> Vec<Record> {
    let (mut rest, mut records) = (&file[8..], Vec::new());
    while !rest.is_empty() {
        let length = u32::from_le_bytes(rest[1..5].try_into().unwrap()) as usize;
        records.push((rest[0], rest[9..9 + length].to_vec()));
        rest = &rest[9 + length + 8..];
    }
    records
}

/// The sum before a record, then the record's head.
pub fn head(previous: u64, kind: u8, length: u32) -> Vec<u8> {
    let mut bytes = [&previous.to_le_bytes()[..], &[kind], &length.to_le_bytes()].concat();
    bytes.extend((xxh3_128(&bytes) as u32).to_le_bytes());
    bytes
}

/// The file in pieces: the magic, then each record.
pub fn seal(records: &[Record]) -> Vec<Vec<u8>> {
    let (mut pieces, mut sum) = (vec![b"TAUTPLAY".to_vec()], 0);
    for (kind, payload) in records {
        let bytes = [&head(sum, *kind, payload.len() as u32)[..], payload].concat();
        sum = xxh3_128(&bytes) as u64;
        pieces.push([&bytes[8..], &sum.to_le_bytes()].concat());
    }
    pieces
}

/// A file with changed records and right checksums.
pub fn edit(file: &[u8], change: impl FnOnce(&mut Vec<Record>)) -> Vec<u8> {
    let mut records = split(file);
    change(&mut records);
    seal(&records).concat()
}

/// The payload of the record of a kind with this number, counting from 0.
pub fn nth(records: &mut [Record], kind: u8, number: usize) -> &mut Vec<u8> {
    &mut records.iter_mut().filter(|record| record.0 == kind).nth(number).unwrap().1
}
