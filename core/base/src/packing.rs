//! Shortens a state's bytes by leaving out the high bytes of its numbers, which only repeat their sign.
//!
//! A group is a lead byte, then as many plain bytes as its high four bits say. Its low four bits count the
//! bytes left out after those: 0xff after a byte with its top bit set, and else zero. A general compressor
//! would not promise the same bytes in its next version.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::limits::MAX_SNAPSHOT_BYTES;

const MOST_IN_GROUP: usize = 15;

/// The byte that extends the sign of the last of these.
fn sign_after(bytes: &[u8]) -> u8 {
    if bytes.last().is_some_and(|&last| last >= 0x80) { 0xff } else { 0 }
}

/// Appends the groups that stand for `plain`.
pub fn pack(plain: &[u8], packed: &mut Vec<u8>) {
    let run_at = |at: usize| {
        let sign = sign_after(&plain[..at]);
        plain[at..].iter().take(MOST_IN_GROUP).take_while(|&&byte| byte == sign).count()
    };
    let mut start = 0;
    while start < plain.len() {
        let last = plain.len().min(start + MOST_IN_GROUP);
        let end = (start..last).find(|&at| run_at(at) > 1).unwrap_or(last);
        let run = run_at(end);
        packed.push(((end - start) << 4 | run) as u8);
        packed.extend_from_slice(&plain[start..end]);
        start = end + run;
    }
}

/// The bytes that some groups stand for.
pub fn unpack(mut packed: &[u8]) -> Result<Vec<u8>, String> {
    let mut plain = Vec::new();
    while let Some(&lead) = packed.split_off_first() {
        if lead == 0 {
            return Err("a packed group is empty".into());
        }
        let (kept, run) = (usize::from(lead >> 4), usize::from(lead & 0xf));
        if plain.len() + kept + run > MAX_SNAPSHOT_BYTES as usize {
            return Err(format!("its state unpacks to more than {MAX_SNAPSHOT_BYTES} bytes"));
        }
        plain.extend_from_slice(packed.split_off(..kept).ok_or("the data ends too early")?);
        plain.resize(plain.len() + run, sign_after(&plain));
    }
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn packed(plain: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        pack(plain, &mut packed);
        packed
    }

    #[test]
    fn a_number_keeps_only_the_bytes_that_its_sign_does_not_give() {
        let plain = [0x0102_i64, 0, -2, 0x80].map(i64::to_le_bytes).concat();
        assert_eq!(packed(&plain), [0x2e, 2, 1, 0x17, 0xfe, 0x26, 0x80, 0]);
    }

    #[test]
    fn groups_that_are_cut_or_stand_for_too_much_are_refused() {
        assert_eq!(unpack(&[0x20, 1]), Err("the data ends too early".into()));
        let many = vec![0x0f; MAX_SNAPSHOT_BYTES as usize / 15 + 1];
        assert!(unpack(&many).is_err_and(|cause| cause.contains("unpacks to more than")));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_bytes_come_back_and_grow_by_a_fifteenth_at_most(
            runs in prop::collection::vec((prop_oneof![Just(0), Just(0xff), any::<u8>()], 1..40_usize), 0..20),
        ) {
            let plain: Vec<u8> = runs.into_iter().flat_map(|(byte, count)| vec![byte; count]).collect();
            let packed = packed(&plain);
            prop_assert!(packed.len() <= plain.len() + plain.len().div_ceil(15));
            prop_assert_eq!(unpack(&packed), Ok(plain));
        }
    }
}
