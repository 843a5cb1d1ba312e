//! The diff names every field that a hash sees.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};
use tautline::fuzz::play;
use tautline::{BodyDef, Fx, Shape, Snapshot, Vec3, World, diff, fx, vec3};

use crate::snapshots::{STATE_AT, repacked, unpacked};

#[derive(Clone, Serialize)]
enum Stance {
    Standing,
    Climbing { grip: Option<u8> },
}

#[derive(Clone, Serialize)]
struct Hero {
    aim: Vec3,
    health: Fx,
    stance: Stance,
    zoom: f32,
    bag: BTreeMap<&'static str, (u64, bool)>,
}

fn lines(differences: Vec<diff::Difference>) -> Vec<String> {
    differences.iter().map(ToString::to_string).collect()
}

#[test]
fn a_game_s_state_differs_by_paths_and_readable_values() {
    let bag = [("key", (1, true)), ("rope", (2, true))].into();
    let hero =
        Hero { aim: Vec3::X, health: fx!(0.5), stance: Stance::Climbing { grip: Some(1) }, zoom: 0.0, bag };
    let other = Hero {
        aim: vec3!(1, 0.25, 0),
        health: fx!(0.5) + Fx::EPSILON,
        stance: Stance::Climbing { grip: None },
        zoom: -0.0,
        bag: [("map", (u64::MAX, true)), ("rope", (2, false))].into(),
    };
    let standing = Hero { stance: Stance::Standing, ..hero.clone() };
    let lost = Hero { zoom: f32::NAN, ..hero.clone() };
    assert_eq!(diff::values(&lost, &lost), Ok(Vec::new()));
    assert_eq!(
        lines(diff::values(&[&hero, &hero], &[&other, &standing]).unwrap()),
        [
            "[0].aim: [1, 0, 0] != [1, 0.25, 0]",
            "[0].health: 0.5 != 0.5000000002",
            r#"[0].stance.Climbing.grip: 1 != "none""#,
            "[0].zoom: 0.0 != -0.0",
            r#"[0].bag["key"]: [1, true] != (absent)"#,
            r#"[0].bag["rope"][1]: true != false"#,
            r#"[0].bag["map"]: (absent) != [18446744073709551615, true]"#,
            r#"[1].stance: { Climbing = { grip = 1 } } != "Standing""#,
        ]
    );
    assert_eq!(lines(diff::values::<[u8]>(&[1], &[1, 2]).unwrap()), ["[1]: (absent) != 2"]);
}

#[test]
fn the_order_of_a_map_is_a_difference_and_a_failed_serialisation_an_error() {
    struct Map([u8; 3]);

    impl Serialize for Map {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            if self.0 == [0; 3] {
                return Err(serde::ser::Error::custom("it is empty"));
            }
            serializer.collect_map(self.0.map(|key| (key, ())))
        }
    }

    let found = lines(diff::values(&Map([1, 2, 3]), &Map([1, 3, 2])).unwrap());
    assert_eq!(found, ["(order of keys, at entry 1): [2] != [3]"]);
    let error = diff::values(&Map([1, 2, 3]), &Map([0; 3])).unwrap_err();
    assert!(error.to_string().ends_with("`b` does not serialise: it is empty"), "{error}");
}

#[test]
fn objects_and_contacts_are_named_and_matched_by_id() {
    let mut a = World::default();
    let ball = BodyDef::dynamic().shape(Shape::Sphere { radius: Fx::ONE });
    a.create_body(ball.clone().name("low")).unwrap();
    let mut b = a.clone();
    let high = b.create_body(ball.position(vec3!(0, 1.9, 0))).unwrap();
    a.step();
    b.step();
    let only_in_b =
        diff::worlds(&a, &b).into_iter().filter(|found| found.path.is_empty() && found.values[0].is_none());
    let objects: Vec<_> = only_in_b.map(|found| found.object).collect();
    assert_eq!(objects, ["body#1.0", r#"contacts of body#0.0 "low" and body#1.0, patch 0"#]);
    b.remove_body(high).unwrap();
    assert!(lines(diff::worlds(&a, &b)).contains(&r#"bodies: first_free: "none" != 1"#.into()));
}

#[test]
fn any_bit_that_changes_the_hash_is_found() {
    let mut world = World::default();
    for _ in 0..8 {
        play(&mut world, 1 << 63);
        world.step();
    }
    let snapshot = world.snapshot();
    let (bytes, geometry, mut paths) = (snapshot.to_lean_bytes(), snapshot.geometry(), BTreeSet::new());
    assert_eq!(diff::snapshots(&snapshot, &Snapshot::from_lean_bytes(&bytes, &geometry).unwrap()), []);
    let plain = unpacked(&bytes);
    for place in (STATE_AT..plain.len()).step_by(plain.len() / 200) {
        let changed = repacked(&plain, |plain| plain[place] ^= 1);
        let Ok(other) = Snapshot::from_lean_bytes(&changed, &geometry) else { continue };
        let found = diff::snapshots(&snapshot, &other);
        assert_eq!(found.is_empty(), snapshot.hash() == other.hash(), "byte {place}");
        paths.extend(found.into_iter().map(|difference| difference.path));
    }
    assert!(paths.len() > 30 && paths.iter().any(|path| path.starts_with("cache.")), "{paths:?}");
}
