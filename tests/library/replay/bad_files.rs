//! Files that are damaged, cut, forged, or made by another build.

use tautline::replay::{Error, Part};
use tautline::{FORMAT_VERSION, SIMULATION_REVISION};

use super::forge::{Record, edit, head, nth, seal, split};
use super::{open, recording, verify};

/// Where the commands start in a tick without game data, and the state in such a keyframe.
const COMMANDS: usize = 17;
const STATE: usize = 25;

/// Points the command of an even tick at a body that does not exist.
fn misaddress(records: &mut [Record], tick: usize) {
    nth(records, b'T', tick)[COMMANDS + 4] = 9;
}

fn set_revision(records: &mut [Record], revision: u32) {
    records[0].1[4..8].copy_from_slice(&revision.to_le_bytes());
}

#[test]
fn the_documented_layout_gives_the_same_bytes() {
    let file = recording(4, 2).0;
    assert_eq!(edit(&file, |_| {}), file);
    assert_eq!(split(&file).iter().map(|record| record.0).collect::<Vec<_>>(), b"HKTTKTTKE");
}

#[test]
fn every_changed_byte_is_damage_and_never_a_cut() {
    let file = recording(3, 2).0;
    for (place, flip) in (0..file.len()).flat_map(|place| [(place, 1), (place, 0x80)]) {
        let mut bad = file.clone();
        bad[place] ^= flip;
        assert!(matches!(open(&bad), Err(Error::Damaged { .. } | Error::NotAReplay)), "byte {place}");
    }
}

#[test]
fn every_dropped_or_added_byte_fails_verification() {
    let file = recording(3, 2).0;
    for place in 0..file.len() {
        assert!(verify(&[&file[..place], &file[place + 1..]].concat()).is_err(), "dropped {place}");
        assert!(verify(&[&file[..=place], &[0], &file[place + 1..]].concat()).is_err(), "added {place}");
    }
    assert!(matches!(open(&file.repeat(2)), Err(Error::Damaged { .. })));
}

#[test]
fn whole_records_cannot_be_dropped_repeated_or_swapped() {
    let pieces = seal(&split(&recording(4, 2).0));
    for place in 1..pieces.len() - 1 {
        let [mut dropped, mut repeated, mut swapped] = [(); 3].map(|()| pieces.clone());
        dropped.remove(place);
        repeated.insert(place, pieces[place].clone());
        swapped.swap(place, place + 1);
        for bad in [dropped, repeated, swapped] {
            assert!(matches!(open(&bad.concat()), Err(Error::Damaged { .. })), "record {place}");
        }
    }
}

#[test]
fn a_file_cut_anywhere_counts_its_good_ticks_and_plays_them() {
    let (file, hashes) = recording(3, 2);
    let (mut end, mut tick_ends) = (0, Vec::new());
    for piece in seal(&split(&file)) {
        end += piece.len();
        tick_ends.extend((piece[0] == b'T' && end > 8).then_some(end));
    }
    assert!(matches!(open(&[]), Err(Error::NotAReplay)));
    for length in 1..file.len() {
        let (cut, good) = (&file[..length], tick_ends.partition_point(|&end| end <= length));
        assert!(
            matches!(verify(cut), Err(Error::Cut { ticks, .. }) if ticks == good as u64),
            "{length} bytes"
        );
        if good > 0 {
            let mut replay = open(cut).unwrap();
            while replay.step().unwrap() {}
            assert_eq!((replay.info().complete, replay.world().hash()), (false, hashes[good]));
        }
    }
}

#[test]
fn a_false_length_allocates_nothing_for_bytes_that_are_not_there() {
    for length in [tautline::limits::MAX_RECORD_BYTES, u32::MAX] {
        let file = [b"TAUTPLAY", &head(0, b'H', length)[8..], &[0; 100]].concat();
        assert!(allocation_counter::measure(|| drop(open(&file).unwrap_err())).bytes_max < 20_000);
    }
}

/// The record of a level height field of one cell.
fn geometry(height: i64) -> Record {
    let (cell, heights) = ([(1_i64 << 32).to_le_bytes(); 2].concat(), [height.to_le_bytes(); 4].concat());
    let bytes = [&[7][..], &2_u32.to_le_bytes(), &cell, &4_u32.to_le_bytes(), &heights].concat();
    (b'G', [&xxhash_rust::xxh3::xxh3_128(&bytes).to_le_bytes()[..], &bytes].concat())
}

#[test]
fn sound_checksums_do_not_excuse_a_wrong_structure() {
    type Forgery = fn(&mut Vec<Record>);
    let forgeries: [(Forgery, &str); 9] = [
        (|records| drop(records.remove(0)), "header is missing"),
        (|records| drop(records.remove(1)), "start state is missing"),
        (|records| drop(records.remove(2)), "keyframe of tick 2 follows tick 1"),
        (|records| drop(records.remove(5)), "end mark of tick 3 follows tick 2"),
        (|records| records.insert(1, records[1].clone()), "two keyframes"),
        (|records| records.insert(2, (b'?', Vec::new())), "kind 63"),
        (|records| records[0].1[8] = 1, "game data"),
        (|records| records[2].1.push(0), "ends too early"),
        (|records| drop(records.splice(1..1, vec![geometry(7); 2])), "given twice"),
    ];
    let file = recording(3, 2).0;
    for (forge, cause) in forgeries {
        let error = open(&edit(&file, forge)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn no_forged_byte_panics_or_verifies_as_another_run() {
    let (file, hashes) = recording(3, 2);
    for (record, (_, payload)) in split(&file).iter().enumerate() {
        for place in 0..payload.len() {
            let outcome = verify(&edit(&file, |records| records[record].1[place] ^= 0x41));
            assert!(outcome.is_err() || outcome.unwrap() == hashes[3], "record {record}, byte {place}");
        }
    }
}

#[test]
fn geometry_records_may_come_before_any_state_or_tick() {
    let (file, hashes) = recording(4, 2);
    let file = edit(&file, |records| (1..7).rev().for_each(|at| records.insert(at, geometry(at as i64))));
    let mut replay = open(&file).unwrap();
    assert_eq!((replay.info().geometries, replay.verify(|_| {}).unwrap()), (6, hashes[4]));
    replay.seek(3).unwrap();
    assert_eq!(replay.world().hash(), hashes[3]);
}

#[test]
fn a_mismatch_names_the_first_tick_and_both_hashes() {
    let (file, hashes) = recording(9, 6);
    let file = edit(&file, |records| (3..5).for_each(|step| nth(records, b'T', step)[0] ^= 1));
    let mut replay = open(&file).unwrap();
    let Err(Error::Mismatch { tick, part, recorded, simulated, .. }) = replay.verify(|_| {}) else {
        panic!()
    };
    assert_eq!((tick, part, recorded.0, simulated), (4, Part::World, hashes[4].0 ^ 1, hashes[4]));
    // A seek starts from the keyframe after the fault, and so does not meet it.
    replay.seek(8).unwrap();
    assert_eq!(replay.world().hash(), hashes[8]);
}

#[test]
fn a_keyframe_is_checked_against_the_simulation() {
    let file = edit(&recording(9, 3).0, |records| {
        let mut state = nth(records, b'K', 1).split_off(STATE);
        nth(records, b'K', 1).extend(&state);
        state[..8].copy_from_slice(&6u64.to_le_bytes());
        nth(records, b'K', 2).splice(STATE.., state);
    });
    assert!(matches!(verify(&file), Err(Error::Mismatch { tick: 6, part: Part::Keyframe, .. })));
    assert!(matches!(open(&file).unwrap().seek(7), Err(Error::Mismatch { tick: 6, .. })));
}

#[test]
fn a_refused_command_is_an_error() {
    let file = edit(&recording(9, 3).0, |records| misaddress(records, 4));
    assert!(matches!(
        verify(&file),
        Err(Error::Refused { tick: 4, cause: tautline::Error::Missing { .. }, .. })
    ));
}

#[test]
fn another_revision_plays_from_its_keyframes_and_is_named() {
    let (file, other) = (recording(9, 3).0, SIMULATION_REVISION + 1);
    let older = edit(&file, |records| {
        set_revision(records, other);
        misaddress(records, 4);
    });
    assert!(matches!(verify(&older), Err(Error::OtherRevision { found, .. }) if found == other));
    assert!(matches!(verify(&older[..older.len() - 1]), Err(Error::Cut { ticks: 9, .. })));

    let (mut truth, mut replay) = (open(&file).unwrap(), open(&older).unwrap());
    let velocity = |world: &tautline::World| world.bodies().next().unwrap().1.velocity();
    let mut agrees = Vec::new();
    while truth.step().unwrap() && replay.step().unwrap() {
        agrees.push(velocity(truth.world()) == velocity(replay.world()));
    }
    assert_eq!([3, 5, 6, 9].map(|tick| agrees[tick - 1]), [true, false, true, true]);
}

#[test]
fn a_later_format_is_named() {
    let file = edit(&recording(1, 0).0, |records| records[0].1 = (FORMAT_VERSION + 1).to_le_bytes().into());
    assert!(matches!(open(&file), Err(Error::NewerFormat { found, .. }) if found == FORMAT_VERSION + 1));
}
