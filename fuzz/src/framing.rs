//! Several parts in one input.

/// Each part after its length as a `u16`, and back. A last part that is cut short is kept.
pub fn join(parts: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    let framed = |part: Vec<u8>| Some([&u16::try_from(part.len()).ok()?.to_le_bytes(), &part[..]].concat());
    parts.into_iter().map_while(framed).flatten().collect()
}

pub fn parts(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let part;
        (part, bytes) = rest.split_at(rest.len().min(u16::from_le_bytes(*length).into()));
        Some(part)
    })
}
