//! Light trees of joints, which iterate with their contacts.

use glam::DVec3;
use tautline::{BodyId, JointDef, Snapshot, World};

use super::{bar, hinge};
use crate::check::{greatest, least, sweep};
use crate::rig::{G, RATES, Rig, cuboid, fixed, vector, weight};
use crate::shapes::floor_of;

/// A trunk with four limbs of two parts each, 60 kg in all.
fn doll(rig: &mut Rig, at: DVec3) -> Vec<BodyId> {
    let mut parts = vec![rig.add(weight(32.0, at).shape(cuboid([0.3, 0.1, 0.15])))];
    for way in [[-1.0, 0.0, -1.0], [-1.0, 0.0, 1.0], [1.0, 0.0, -1.0], [1.0, 0.0, 1.0]].map(DVec3::from) {
        let [root, knee, tip] = [[0.3, 0.0], [0.6, -0.2], [0.7, -0.55]]
            .map(|[x, y]| at + way * DVec3::new(x, 0.0, 0.22) + DVec3::Y * y);
        let [upper, lower] = [rig.add(bar(5.0, root, knee)), rig.add(bar(2.0, knee, tip))];
        rig.join(
            JointDef::ball(upper, vector(root))
                .body_b(parts[0])
                .cone(fixed(1.0))
                .limits([-0.8, 0.8].map(fixed)),
        );
        rig.join(hinge(lower, knee).body_b(upper).limits([-1.2, 1.2].map(fixed)));
        parts.extend([upper, lower]);
    }
    parts
}

fn heap(rate: u32) -> (Rig, Vec<BodyId>) {
    let mut rig = Rig::earth(rate);
    rig.add(floor_of("mesh"));
    let parts = (0..3)
        .map(f64::from)
        .flat_map(|at| doll(&mut rig, DVec3::new(0.1 * at, 1.0 + 1.2 * at, 0.07 * at)))
        .collect();
    (rig, parts)
}

#[test]
fn dolls_that_fall_in_a_heap_stay_whole_and_gain_no_energy() {
    sweep(RATES, |rate, check| {
        let (mut rig, parts) = heap(rate);
        let energy = rig.energy();
        let run = rig.watch(5.0, |rig| {
            [rig.worst_opening(), rig.energy(), least(parts.iter().map(|&id| rig.position(id).y))]
        });
        check.at_most("opening", greatest(run.iter().map(|at| at[0])), 0.03);
        check.at_most("energy", greatest(run.iter().map(|at| at[1])), energy);
        check.at_least("height of a part", least(run.iter().map(|at| at[2])), 0.02);
        check.at_most("opening at rest", rig.worst_opening(), 0.005);
        let on_floor = rig.contacts().filter(|contact| !parts.contains(&contact.bodies()[0]));
        let force: f64 = on_floor.map(|contact| contact.force().to_f64()).sum();
        check.near("the floor's force", force, 180.0 * G, 0.02);
    });
}

#[test]
fn a_doll_bears_tonnes_without_being_crushed() {
    sweep(RATES, |rate, check| {
        let mut rig = Rig::earth(rate);
        rig.add(floor_of("box"));
        doll(&mut rig, DVec3::Y * 0.7);
        rig.run(1.5);
        let slab = rig
            .add(weight(20_000.0, [0.0, 1.2, 0.0]).shape(cuboid([2.0, 0.2, 2.0])).lock_rotation([true; 3]));
        rig.run(3.0);
        check.at_least("the gap under the slab", rig.position(slab).y - 0.2, 0.195);
        check.at_most("opening", rig.worst_opening(), 0.004);
    });
}

#[test]
fn a_heap_of_dolls_has_the_same_future_from_any_tick_s_bytes() {
    let (mut rig, _) = heap(60);
    for _ in 0..90 {
        let mut copy = World::from(Snapshot::from_bytes(&rig.snapshot().to_bytes()).unwrap());
        rig.step();
        copy.step();
        assert_eq!(copy.hash(), rig.hash(), "at tick {}", rig.tick());
    }
}

#[test]
fn a_chain_that_is_locked_to_a_plane_tumbles_in_it_and_comes_to_rest() {
    use crate::rig::{Rig, ground};
    let mut rig = Rig::earth(60);
    rig.retune(|settings| settings.sleep = true).unwrap();
    rig.add(ground());
    let knee = |at: u32| [0.4 * f64::from(at), 1.0 + 0.3 * f64::from(at % 2), 0.0];
    let limb = |at| {
        super::bar(2.0, knee(at), knee(at + 1))
            .lock_translation([false, false, true])
            .lock_rotation([true, true, false])
    };
    let limbs = Vec::from_iter((0..5).map(|at| rig.add(limb(at).angular_velocity(tautline::vec3!(0, 0, 3)))));
    for (at, pair) in (1..).zip(limbs.windows(2)) {
        rig.join(
            super::hinge(pair[1], knee(at)).body_b(pair[0]).limits([tautline::fx!(-1), tautline::fx!(1)]),
        );
    }
    let seen = rig.watch(5.0, |rig| {
        (rig.worst_opening(), crate::check::greatest(rig.joints().map(|(_, joint)| joint.torque().to_f64())))
    });
    assert!(seen.iter().all(|&(opening, torque)| opening < 0.01 && torque < 500.0), "{seen:?}");
    assert!(
        limbs.iter().all(|&limb| rig.position(limb).z == 0.0
            && rig.position(limb).y > 0.049
            && rig[limb].is_asleep())
    );
}
