//! Bounds and the tree of boxes.

use super::reference::{best_over_directions, dot, float, reach};
use super::*;
use crate::{Aabb, Bvh, Sweep};

fn any_aabb() -> impl Strategy<Value = Aabb> {
    (any_pose(5.0), any_vector(1.5)).prop_map(|(pose, size)| Aabb::about(pose.position, size.map(Fx::abs)))
}

#[test]
fn walks_find_what_brute_force_does() {
    let reused = std::cell::RefCell::new(Bvh::default());
    check(
        200,
        (prop::collection::vec(any_aabb(), 0..200), any_aabb(), any_direction()),
        |(boxes, probe, direction)| {
            let items = || (0..boxes.len() as u32).map(|key| (key, boxes[key as usize]));
            let (mut tree, mut backwards) = (reused.borrow_mut(), Bvh::default());
            tree.rebuild(items());
            backwards.rebuild(items().rev());
            let (mut found, mut again) = (Vec::new(), Vec::new());
            tree.overlapping(&probe, |key| found.push(key));
            backwards.overlapping(&probe, |key| again.push(key));
            assert_eq!(found, again);
            found.sort_unstable();
            assert_eq!(
                found,
                items().filter(|(_, item)| item.overlaps(&probe)).map(|(key, _)| key).collect::<Vec<_>>()
            );

            let (sweep, mut first) = (Sweep::new(probe, direction), Fx::MAX);
            tree.search(
                first,
                |bounds| sweep.entry(bounds),
                |key| {
                    first = sweep.entry(&boxes[key as usize]).unwrap();
                    first
                },
            );
            assert_eq!(first, boxes.iter().filter_map(|item| sweep.entry(item)).min().unwrap_or(Fx::MAX));
        },
    );
}

#[test]
fn a_sweep_enters_where_the_boxes_first_overlap() {
    check(1000, (any_aabb(), any_aabb(), any_direction()), |(moving, target, direction)| {
        let after = |along: Fx| moving.moved(direction * along);
        let sampled =
            (0..400).map(|step| fx!(0.05).times(step)).find(|&along| after(along).overlaps(&target));
        let entry = Sweep::new(moving, direction).entry(&target);
        assert!(sampled.is_none_or(|sampled| entry.is_some_and(|entry| entry <= sampled)));
        assert!(entry.is_none_or(|entry| after(entry).distance(&target) < fx!(1e-6)));
    });
}

#[test]
fn bounds_and_radii_are_tight() {
    check(300, (any_convex(0.1, 2.0), any_pose(2.0), any_vector(1.0)), |(shape, pose, about)| {
        let bounds = shape.aabb(&pose);
        for axis in Vec3::AXES {
            assert_near(bounds.max.dot(axis).to_f64(), reach(&shape, &pose, float(axis)), 1e-7);
            assert_near(-bounds.min.dot(axis).to_f64(), reach(&shape, &pose, float(-axis)), 1e-7);
        }
        let farthest =
            best_over_directions(|way| reach(&shape, &Pose::IDENTITY, way) - dot(float(about), way));
        let radius = shape.outer_radius(about).to_f64();
        assert!(radius >= farthest - 1e-7 && radius <= farthest * 1.02);
    });
}

#[test]
fn shared_shapes_have_radii() {
    let pair =
        Shape::compound(&[(at(3.0, 0.0, 0.0), ball(1.0)), (at(-1.0, 0.0, 0.0), box_hull(0.25, 1.0, 1.0))])
            .unwrap();
    assert_eq!((pair.inner_radius(), pair.outer_radius(Vec3::X)), (fx!(0.25), fx!(3)));
    let ground = field(3, 2.0, |_, _| 1.0);
    assert_eq!((ground.inner_radius(), ground.outer_radius(Vec3::ZERO)), (Fx::ZERO, fx!(3)));
    assert_eq!(ground.aabb(&Pose::IDENTITY), Aabb { min: vec3!(-2, -9, -2), max: vec3!(2, 1, 2) });
}
