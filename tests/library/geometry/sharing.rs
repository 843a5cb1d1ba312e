//! Each piece of geometry is stored once, and is there when it is needed.

use std::io::Cursor;

use tautline::replay::{self, Options, Recorder, Replay};
use tautline::{BodyDef, Error, Filter, Fx, Shape, Snapshot, Vec3, World, fx, vec3};
use xxhash_rust::xxh3::xxh3_128;

use crate::replay::forge::{edit, nth, split};
use crate::rig::cuboid;
use crate::shapes::grid_mesh;
use crate::snapshots::unpacked;

fn spike(height: i32) -> Shape {
    Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::Y * Fx::from_int(height)]).unwrap()
}

fn world_of(shapes: &[&Shape]) -> World {
    let mut world = World::default();
    for &shape in shapes {
        world.create_body(BodyDef::fixed().name("level").shape(shape.clone())).unwrap();
    }
    world
}

fn depth_below(world: &World, point: Vec3) -> Fx {
    world.cast_ray(point, -Vec3::Y, Fx::MAX, Filter::default()).unwrap().unwrap().distance
}

#[test]
fn a_level_of_100_000_triangles_adds_nothing_to_lean_bytes_and_travels_in_memory() {
    let level = grid_mesh(224, 1.0);
    let [plain, once, twice] =
        [&[&cuboid([1.0; 3])][..], &[&level], &[&level, &level]].map(|shapes| world_of(shapes).snapshot());
    assert!(unpacked(&once.to_lean_bytes()).len() <= unpacked(&plain.to_bytes()).len());
    let embedded = |snapshot: &Snapshot| snapshot.to_bytes().len() - snapshot.to_lean_bytes().len();
    assert!(embedded(&once) > 100_000 * 12);
    assert_eq!((embedded(&plain), embedded(&twice)), (0, embedded(&once)));

    let (pieces, lean, whole) = (twice.geometry(), twice.to_lean_bytes(), twice.to_bytes());
    assert_eq!(pieces, [level.geometry().unwrap().clone()]);
    drop((level, once));
    let hash = twice.hash();
    for snapshot in
        [twice, Snapshot::from_lean_bytes(&lean, &pieces).unwrap(), Snapshot::from_bytes(&whole).unwrap()]
    {
        let mut fresh = World::default();
        fresh.load(&snapshot);
        drop(snapshot);
        assert_eq!((fresh.hash(), depth_below(&fresh, vec3!(100.3, 2, -77))), (hash, fx!(2)));
    }
}

#[test]
fn a_missing_piece_is_named_with_its_body() {
    let (held, lost) = (spike(1), spike(2));
    let snapshot = world_of(&[&held, &lost]).snapshot();
    let error = Snapshot::from_lean_bytes(&snapshot.to_lean_bytes(), held.geometry()).unwrap_err();
    let wanted = lost.geometry().unwrap().id();
    assert!(matches!(error, Error::MissingGeometry { id, .. } if id == wanted), "{error}");
    assert_eq!(error.to_string(), format!("body \"level\" needs geometry {wanted}, which was not given"));
    assert_eq!(Snapshot::from_lean_bytes(&snapshot.to_bytes(), []).unwrap().hash(), snapshot.hash());
}

#[test]
fn any_change_to_an_embedded_piece_is_refused_whatever_the_checksum() {
    let parts = Shape::compound(&[(Vec3::X.into(), spike(1)), (Vec3::Y.into(), cuboid([1.0; 3]))]).unwrap();
    let field = Shape::height_field(2, &[Fx::ONE; 4], [Fx::ONE; 2]).unwrap();
    let snapshot = world_of(&[&spike(2), &parts, &grid_mesh(1, 1.0), &field]).snapshot();
    let bytes = snapshot.to_bytes();
    for offset in 16..20 + bytes.len() - snapshot.to_lean_bytes().len() {
        let mut forged = bytes[..bytes.len() - 16].to_vec();
        forged[offset] ^= 1 << (offset % 8);
        forged.extend(xxh3_128(&forged).to_le_bytes());
        let outcome = Snapshot::from_bytes(&forged);
        assert!(
            matches!(outcome, Err(Error::Damaged { .. } | Error::MissingGeometry { .. })),
            "byte {offset}: {outcome:?}"
        );
    }
}

/// A post whose spike is 1 m tall at first, 2 m from tick 3, 3 m from tick 5 and 1 m from tick 10.
fn recording() -> Vec<u8> {
    let mut world = world_of(&[&spike(1)]);
    let mut post = world.find_body("level").unwrap();
    let mut recorder =
        Recorder::new(Vec::new(), &mut world, Options::default().keyframe_interval(4)).unwrap();
    for tick in 0..13 {
        match tick {
            2 => world.retune_body(post, |props| props.shape = Some(spike(2))).unwrap(),
            4 | 9 => {
                world.remove_body(post).unwrap();
                post =
                    world.create_body(BodyDef::fixed().shape(spike(if tick == 4 { 3 } else { 1 }))).unwrap();
            }
            _ => {}
        }
        recorder.step(&mut world).unwrap();
    }
    recorder.finish(&world).unwrap()
}

#[test]
fn a_replay_embeds_each_piece_once_before_its_use_and_seeks_find_it() {
    let file = recording();
    let kinds: String = split(&file).iter().map(|record| char::from(record.0)).collect();
    assert_eq!(kinds, "HGKTTGTTKGTTTTKTTTTKTE");
    let mut replay = Replay::open(Cursor::new(file)).unwrap();
    assert_eq!(replay.info().geometries, 3);
    for (tick, height) in [(8, 3), (13, 1), (4, 2), (5, 3), (0, 1), (3, 2)] {
        replay.seek(tick).unwrap();
        let top = fx!(10) - depth_below(replay.world(), vec3!(0.1, 10, 0.1));
        assert!((top - fx!(0.8) * Fx::from_int(height)).abs() < fx!(1e-6), "tick {tick}: {top}");
    }
    replay.verify(|_| {}).unwrap();
}

#[test]
fn a_replay_whose_geometry_is_missing_late_repeated_or_mislabelled_is_refused() {
    let file = recording();
    let forgeries = [
        (edit(&file, |records| drop(records.remove(1))), "needs geometry"),
        (edit(&file, |records| records.swap(5, 6)), "needs geometry"),
        (edit(&file, |records| records.insert(3, records[1].clone())), "given twice"),
        (edit(&file, |records| nth(records, b'G', 1)[0] ^= 1), "has the content of"),
        (edit(&file, |records| nth(records, b'G', 1).truncate(40)), "cut short"),
    ];
    for (forged, words) in forgeries {
        let error = Replay::open(Cursor::new(forged)).unwrap_err();
        assert!(matches!(&error, replay::Error::Damaged { cause, .. } if cause.contains(words)), "{error}");
    }
}
