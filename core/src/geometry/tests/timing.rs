//! The costs that `docs/shapes.md` quotes.

use std::f64::consts::FRAC_PI_2;
use std::hint::black_box;
use std::println;
use std::time::Instant;

use super::*;
use crate::geometry::{cast_ray, cast_shape};

/// The least time that a call takes over many short batches, in nanoseconds.
fn nanoseconds(mut call: impl FnMut()) -> u128 {
    let batch = |_| {
        let start = Instant::now();
        (0..50).for_each(|_| call());
        start.elapsed().as_nanos() / 50
    };
    (0..200).map(batch).min().unwrap()
}

#[test]
#[ignore = "prints timings; run it with --release and --nocapture"]
fn costs() {
    let (cube, floor, hull) = (cuboid(0.5, 0.5, 0.5), cuboid(50.0, 0.5, 50.0), box_hull(0.5, 0.5, 0.5));
    let (flat, hills) = (field(33, 1.0, |_, _| 0.5), field(33, 1.0, |x, z| 0.2 * x.sin() * z.cos()));
    let resting = turned(at(0.1, 0.999, 0.2), vec3!(1, 2, 3), 1e-4);
    let lying = turned(resting, Vec3::Z, FRAC_PI_2);
    let landed = |shape: &Shape| {
        let hit = cast_shape(
            shape,
            &at(0.1, 3.0, 0.2),
            -Vec3::Y,
            Fx::MAX,
            &hills,
            &Pose::IDENTITY,
            &mut Workspace::default(),
        );
        at(0.1, 2.999 - hit.unwrap().distance.to_f64(), 0.2)
    };
    let cases = [
        ("box on floor", &floor, &cube, resting),
        ("box in a pyramid", &cube, &cube, turned(at(0.525, 0.999, 0.0), vec3!(1, 2, 3), 1e-4)),
        ("boxes apart", &cube, &cube, at(1.05, 0.0, 0.0)),
        ("boxes edge on edge", &cube, &cube, turned(at(0.85, 0.85, 0.0), vec3!(1, -1, 0), 1.2)),
        ("ball on ball", &ball(0.55), &ball(0.5), resting),
        ("ball on box", &floor, &ball(0.5), resting),
        ("capsule on capsule", &capsule(0.25, 1.0), &capsule(0.25, 1.0), at(0.499, 0.3, 0.0)),
        ("capsule on box", &floor, &capsule(0.5, 1.0), lying),
        ("hull on box", &floor, &hull, resting),
        ("hull on hull", &hull, &hull, resting),
        ("cylinder standing on box", &floor, &cylinder(0.5, 0.5), resting),
        ("cylinder lying on box", &floor, &cylinder(0.5, 0.5), lying),
        ("cylinder beside cylinder", &cylinder(0.25, 1.0), &cylinder(0.25, 1.0), at(0.2994, 0.3, 0.3992)),
        ("ball on flat mesh", &flat, &ball(0.5), resting),
        ("box on flat mesh", &flat, &cube, resting),
        ("ball on hills", &hills, &ball(0.5), landed(&ball(0.5))),
        ("box on hills", &hills, &cube, landed(&cube)),
    ];
    let (mut work, mut out) = (Workspace::default(), Vec::new());
    for (name, a, b, pose) in cases {
        let cost = nanoseconds(|| {
            out.clear();
            collide(
                black_box(a),
                black_box(&Pose::IDENTITY),
                black_box(b),
                black_box(&pose),
                MARGIN,
                &mut work,
                &mut out,
            );
        });
        assert_eq!(out.is_empty(), name == "boxes apart");
        println!("{name}: {cost} ns");
    }
    for count in [225, 709] {
        let ground = field(count, 1.0, |x, z| x.sin() * z.cos());
        let crate::GeometryView::HeightField { vertices, triangles, .. } = ground.geometry().unwrap().view()
        else {
            panic!()
        };
        let start = Instant::now();
        let mesh = Shape::mesh(vertices, triangles).unwrap();
        let built = start.elapsed();
        let ray = nanoseconds(|| {
            assert!(
                cast_ray(&mesh, &Pose::IDENTITY, vec3!(1.3, 9, 0.2), vec3!(0.6, -0.8, 0), Fx::MAX).is_some()
            )
        });
        println!("{} triangles: built in {built:?}, a ray takes {ray} ns", triangles.len());
    }
}
