//! `verify` and `info` on sound, damaged, cut and foreign replays.

use serde_json::json;
use tautline::SIMULATION_REVISION;
use xxhash_rust::xxh3::xxh3_128;

use crate::sandbox::Sandbox;

fn recorded() -> (Sandbox, Vec<u8>, String) {
    let sandbox = Sandbox::new();
    let ending = sandbox.succeeds("run scene.toml --ticks 50 --record good.replay");
    let bytes = sandbox.read("good.replay");
    (sandbox, bytes, ending)
}

/// Lets `change` alter each record's payload, and makes the checksums right again.
pub fn forged(replay: &[u8], mut change: impl FnMut(u8, &mut [u8])) -> Vec<u8> {
    let (magic, mut rest) = replay.split_at(8);
    let (mut bytes, mut sum) = (magic.to_vec(), 0_u64);
    while !rest.is_empty() {
        let length = u32::from_le_bytes(rest[1..5].try_into().unwrap()) as usize;
        let mut record = [&sum.to_le_bytes(), &rest[..9 + length]].concat();
        let head_check = xxh3_128(&record[..13]) as u32;
        record[13..17].copy_from_slice(&head_check.to_le_bytes());
        change(rest[0], &mut record[17..]);
        sum = xxh3_128(&record) as u64;
        bytes.extend([&record[8..], &sum.to_le_bytes()].concat());
        rest = &rest[17 + length..];
    }
    bytes
}

#[test]
fn a_recording_verifies_and_info_describes_it() {
    let (sandbox, bytes, ending) = recorded();
    assert_eq!(sandbox.succeeds("verify good.replay"), ending);
    let info = sandbox.call("info good.replay --json").json();
    assert!(ending.ends_with(info["last_hash"].as_str().unwrap()));
    let found = json!([info["ticks"], info["complete"], info["bytes"], info["objects"]["bodies"]]);
    assert_eq!(found, json!([50, true, bytes.len(), 2]));
    assert_eq!(info["commands"]["force"], 20);
    assert!(sandbox.call("info good.replay").stdout.contains("50, from 0 to 50"));
}

#[test]
fn a_damaged_replay_is_bad_input() {
    let (sandbox, bytes, _) = recorded();
    for place in (0..16).map(|part| bytes.len() * part / 16).chain([bytes.len() - 1]) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        sandbox.write("bad.replay", damaged);
        sandbox.fails("verify bad.replay", 2, if place == 0 { "not a replay" } else { "damaged" });
    }
    sandbox.fails("info bad.replay", 2, "damaged");
    sandbox.fails("verify scene.toml", 2, "scene.toml: not a replay");
    sandbox.fails("verify absent.replay", 2, "absent.replay: cannot be read");
    sandbox.fails("run good.replay", 2, "good.replay");
}

#[test]
fn a_cut_replay_fails_and_says_how_much_is_good() {
    let (sandbox, bytes, _) = recorded();
    // The end mark has 25 bytes, so the second cut reaches into the last tick.
    for (lost, good) in [(1, 50), (26, 49)] {
        sandbox.write("cut.replay", &bytes[..bytes.len() - lost]);
        let outcome = sandbox.fails("verify cut.replay --json", 2, &format!("{good} ticks are good"));
        assert_eq!(outcome.json()["good_ticks"], good);
        assert_eq!(sandbox.call("info cut.replay --json").json()["complete"], false);
    }
    for kept in [0, 9] {
        sandbox.write("cut.replay", &bytes[..kept]);
        sandbox.fails("verify cut.replay", 2, "cut.replay");
    }
}

#[test]
fn a_wrong_hash_is_a_desync_at_its_tick() {
    let (sandbox, bytes, _) = recorded();
    let mut tick = 0;
    let wrong = forged(&bytes, |kind, payload| {
        tick += u32::from(kind == b'T');
        payload[0] ^= u8::from(kind == b'T' && tick == 17);
    });
    sandbox.write("wrong.replay", wrong);
    assert_eq!(sandbox.fails("verify wrong.replay --json", 1, "tick 17").json()["tick"], 17);
}

#[test]
fn another_revision_has_its_own_status() {
    let (sandbox, bytes, _) = recorded();
    let other = SIMULATION_REVISION + 1;
    let foreign = forged(&bytes, |kind, payload| {
        if kind == b'H' {
            payload[4..8].copy_from_slice(&other.to_le_bytes());
        }
    });
    sandbox.write("other.replay", foreign);
    sandbox.fails("verify other.replay", 3, &format!("revision {other}"));
    assert_eq!(sandbox.call("info other.replay --json").json()["revision"], other);
}
