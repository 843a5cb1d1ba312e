//! Portable snapshots: damaged, forged, and written by other releases.

use glam::DVec3;
use tautline::{
    AttachmentDef, AttachmentKind, BodyDef, Error, FORMAT_VERSION, Place, SIMULATION_REVISION, Snapshot,
    Target, World, fx, limits, vec3, wide,
};
use xxhash_rust::xxh3::xxh3_128;

use crate::rig::{Rig, cuboid, line, weight};
use tautline::fuzz::play;

const VERSION_AT: usize = 8;
const REVISION_AT: usize = 12;
const CHECKSUM_BYTES: usize = 16;

/// A small world in motion with some of everything, free slots and an event included.
fn sample() -> Rig {
    let mut rig = Rig::earth(60);
    let load = rig.add(weight(500.0, [1.0, -2.5, 0.0]).shape(cuboid([0.3, 0.5, 0.2])).name("load"));
    let [hand, spare] = [(); 2].map(|()| rig.add(BodyDef::kinematic()));
    let link = rig.link(hand, line([[0.0; 3], [1.0, -2.0, 0.0]], 3), load);
    let tail = rig.link(link.rope, line([[1.0, -2.0, 0.0], [2.0, -2.0, 0.0]], 2), Target::World);
    rig.retune_attachment(tail.end, |props| {
        (props.compliance, props.break_force) = (wide!(1e-3), Some(fx!(1e5)))
    })
    .unwrap();
    rig.attach(AttachmentDef::new(tail.rope, Place::Particle(1)).target(spare).kind(AttachmentKind::Static));
    rig.run(0.1);
    rig.remove_body(spare).unwrap();
    rig.move_to(hand, vec3!(0.01, 0, 0)).unwrap();
    rig.apply_force(load, vec3!(10, 0, 0)).unwrap();
    rig
}

/// The bytes with their content changed, and a checksum that matches again.
fn forged(bytes: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut content = bytes[..bytes.len() - CHECKSUM_BYTES].to_vec();
    change(&mut content);
    content.extend(xxh3_128(&content).to_le_bytes());
    content
}

/// Where the state starts in a snapshot that embeds no geometry.
pub const STATE_AT: usize = 20;

/// Such a snapshot's header and its state, unpacked as docs/formats.md says.
pub fn unpacked(bytes: &[u8]) -> Vec<u8> {
    let (mut state, mut groups) = (Vec::new(), &bytes[STATE_AT..bytes.len() - CHECKSUM_BYTES]);
    while let Some(&lead) = groups.split_off_first() {
        state.extend(groups.split_off(..usize::from(lead >> 4)).unwrap());
        let sign = if state.last() >= Some(&128) { 255 } else { 0 };
        state.resize(state.len() + usize::from(lead & 15), sign);
    }
    [&bytes[..STATE_AT], &state].concat()
}

/// A snapshot of those once they are changed. Its groups leave nothing out.
pub fn repacked(plain: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut plain = plain.to_vec();
    change(&mut plain);
    let (header, state) = plain.split_at(STATE_AT.min(plain.len()));
    let mut bytes = header.to_vec();
    for group in state.chunks(15) {
        bytes.push((group.len() as u8) << 4);
        bytes.extend(group);
    }
    bytes.extend(xxh3_128(&bytes).to_le_bytes());
    bytes
}

fn put(content: &mut [u8], offset: usize, value: &[u8]) {
    content[offset..].iter_mut().zip(value).for_each(|(byte, value)| *byte = *value);
}

fn cause(bytes: &[u8]) -> String {
    match Snapshot::from_bytes(bytes) {
        Err(Error::Damaged { cause, .. }) => cause,
        other => panic!("want damage, not {other:?}"),
    }
}

#[test]
fn the_bytes_start_with_their_versions_and_end_with_their_checksum() {
    let bytes = sample().snapshot().to_bytes();
    let header =
        [&b"TAUTSNAP"[..], &FORMAT_VERSION.to_le_bytes(), &SIMULATION_REVISION.to_le_bytes()].concat();
    assert!(bytes.starts_with(&header));
    assert_eq!(forged(&bytes, |_| ()), bytes);
}

#[test]
fn the_state_is_packed_to_under_half_and_reads_the_same_unpacked() {
    let rig = sample();
    let bytes = rig.snapshot().to_bytes();
    let plain = unpacked(&bytes);
    assert!(2 * bytes.len() < plain.len(), "{} bytes for {}", bytes.len(), plain.len());
    assert_eq!(Snapshot::from_bytes(&repacked(&plain, |_| ())).unwrap().hash(), rig.hash());
}

#[test]
fn any_changed_byte_and_any_cut_is_refused() {
    let bytes = sample().snapshot().to_bytes();
    for offset in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[offset] ^= 1 << (offset % 8);
        let word = if offset < VERSION_AT { "start" } else { "checksum" };
        assert!(cause(&damaged).contains(word), "byte {offset}");
        assert!(cause(&bytes[..offset]).contains(word), "cut at {offset}");
    }
    assert!(cause(&[&bytes[..], &[0]].concat()).contains("checksum"));
}

#[test]
fn a_forged_cut_or_tail_is_refused() {
    let bytes = sample().snapshot().to_bytes();
    for length in VERSION_AT..bytes.len() - CHECKSUM_BYTES {
        assert!(
            cause(&forged(&bytes, |content| content.truncate(length))).contains("ends too early"),
            "{length}"
        );
    }
    let plain = unpacked(&bytes);
    for length in STATE_AT..plain.len() {
        assert!(
            cause(&repacked(&plain, |plain| plain.truncate(length))).contains("ends too early"),
            "{length}"
        );
    }
    assert!(cause(&repacked(&plain, |plain| plain.extend([0; 3]))).contains("3 bytes follow"));
    assert!(cause(&forged(&bytes, |content| content.push(0))).contains("group is empty"));
}

/// Uses a world as a game would. Whatever it becomes must still be a state that can be saved.
fn exercise(mut world: World, seed: u64) -> Result<Snapshot, Error> {
    world.step();
    play(&mut world, seed);
    world.step();
    for (_, attachment) in world.attachments() {
        let tautline::ParticleSet::Rope(rope) = attachment.actor() else { continue };
        let rope = &world[rope];
        assert!(
            attachment
                .places()
                .all(|place| rope.position_at(place).is_some() && rope.tension_at(place).is_some())
        );
    }
    Snapshot::from_bytes(&world.snapshot().to_bytes())
}

#[test]
fn forged_values_are_refused_or_safe_to_step() {
    let plain = unpacked(&sample().snapshot().to_bytes());
    let words = [0, i64::MAX, i64::MIN, -1].map(i64::to_le_bytes);
    let values = [&[1][..], &[2], &[0x7f], &[0x80], &words[0], &words[1], &words[2], &words[3]];
    let (mut opened, mut refused, mut failures) = (0, 0, Vec::new());
    for (offset, value) in (VERSION_AT..plain.len()).flat_map(|at| values.map(|value| (at, value))) {
        let Ok(snapshot) = Snapshot::from_bytes(&repacked(&plain, |content| put(content, offset, value)))
        else {
            refused += 1;
            continue;
        };
        opened += 1;
        match std::panic::catch_unwind(|| exercise(snapshot.into(), offset as u64)) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => failures.push(format!("{value:02x?} at byte {offset}: {error}")),
            Err(_) => failures.push(format!("{value:02x?} at byte {offset}: a panic")),
        }
    }
    assert!(
        failures.is_empty(),
        "{} failures, such as {:#?}",
        failures.len(),
        &failures[..failures.len().min(12)]
    );
    assert!(opened > 1_000 && refused > 1_000, "{opened} opened and {refused} were refused");
}

#[test]
fn another_revision_opens_without_its_caches() {
    let mut rig = sample();
    let bytes = rig.snapshot().to_bytes();
    let foreign =
        forged(&bytes, |content| put(content, REVISION_AT, &(SIMULATION_REVISION + 1).to_le_bytes()));
    let mut world = World::from(Snapshot::from_bytes(&foreign).unwrap());
    assert_ne!(world.hash(), rig.hash(), "the caches were kept");
    let other_caches = repacked(&unpacked(&foreign), |content| content.extend([0xff; 40]));
    assert_eq!(Snapshot::from_bytes(&other_caches).unwrap().hash(), world.hash());

    let load = world.find_body("load").unwrap();
    assert_eq!((world.tick(), world[load].pose()), (rig.tick(), rig[load].pose()));
    assert!(world.ropes().zip(rig.ropes()).all(|(ours, theirs)| ours.1.particles() == theirs.1.particles()));
    rig.watch(0.5, |_| world.step());
    let gap = rig.position(load).distance(DVec3::from(world[load].position()));
    assert!(gap < 0.01, "without its caches the load ends {gap} m away");
}

#[test]
fn a_newer_format_is_named() {
    let (bytes, newer) = (sample().snapshot().to_bytes(), FORMAT_VERSION + 41);
    let error =
        Snapshot::from_bytes(&forged(&bytes, |content| put(content, VERSION_AT, &newer.to_le_bytes())))
            .unwrap_err();
    assert!(matches!(error, Error::NewerFormat { found, supported: FORMAT_VERSION, .. } if found == newer));
    assert!(error.to_string().contains(&format!("version {newer}")), "{error}");
    assert!(cause(&forged(&bytes, |content| put(content, VERSION_AT, &[0; 4]))).contains("version 0"));
}

#[test]
fn bytes_beyond_the_size_limit_are_refused_unread() {
    let mut bytes = vec![0; limits::MAX_SNAPSHOT_BYTES as usize + 1];
    put(&mut bytes, 0, b"TAUTSNAP");
    assert!(cause(&bytes).contains(&limits::MAX_SNAPSHOT_BYTES.to_string()));
}
