//! Anchors and controls in snapshots.

use std::collections::BTreeSet;

use glam::DVec3;
use tautline::{BodyDef, ControlDef, Effect, Error, Fx, Place, Quat, Snapshot, Vec3, World};

use super::{ball, hinge, weld};
use crate::rig::{Rig, cuboid, line, weight};
use crate::snapshots::{repacked, unpacked};

#[test]
fn forged_anchors_and_controls_are_refused_or_safe_to_step() {
    let mut rig = Rig::earth(240);
    let hull = rig.add(weight(5.0, DVec3::ZERO).shape(cuboid([1.0; 3])));
    let [arm, lamp, marker] = [(); 3].map(|()| rig.add(BodyDef::kinematic()));
    let (load, rope) = (rig.add(weight(1.0, DVec3::X * 3.0)), rig.lay(line([DVec3::ZERO, DVec3::X], 2)));
    let without = unpacked(&rig.snapshot().to_bytes());
    rig.lead(hull, arm, weld(DVec3::X * 2.0));
    rig.lead(arm, lamp, ball(DVec3::X));
    rig.lead(arm, load, hinge(DVec3::X, Vec3::Z));
    rig.order(ControlDef::body(lamp, Effect::Push { force: Vec3::X, point: Vec3::Y, torque: Vec3::Z }));
    rig.order(ControlDef::body(lamp, Effect::Aim { axis: Vec3::X, point: Vec3::Y }).target(load));
    rig.order(ControlDef::body(marker, Effect::Adhere { distance: Fx::ONE }).target(hull));
    rig.order(ControlDef::body(marker, Effect::Match { rotation: Quat::IDENTITY, position: None }));
    rig.order(
        ControlDef::rope(
            rope,
            [Place::Start, Place::Particle(1)],
            Effect::Expel { direction: Some(Vec3::Y) },
        )
        .target(hull),
    );
    let content = unpacked(&rig.snapshot().to_bytes());
    let (mut opened, mut causes) = (0, BTreeSet::new());
    // The bodies come first, and other tests forge those.
    for (offset, value) in
        (without.len() - 184..content.len()).flat_map(|at| [0, 1, 2, 0x7f, 0x80].map(|value| (at, value)))
    {
        let forged = repacked(&content, |content| content[offset] = value);
        match Snapshot::from_bytes(&forged).map(World::from) {
            Ok(mut world) => {
                opened += 1;
                world.step();
                _ = world.reroot(lamp);
                Snapshot::from_bytes(&world.snapshot().to_bytes())
                    .unwrap_or_else(|error| panic!("{value} at {offset}: {error}"));
            }
            Err(error) => _ = causes.insert(error.to_string()),
        }
    }
    assert!(opened > 1_000);
    for words in [
        "is on a loop",
        "cannot follow",
        "`leader` does not exist",
        "`target` does not exist",
        "`rope` does not exist",
        "does not have the joint",
    ] {
        assert!(causes.iter().any(|cause| cause.contains(words)), "nothing was refused with {words:?}");
    }
}

#[test]
fn the_hash_sees_all_of_an_anchor_and_a_control() {
    let mut rig = Rig::earth(60);
    let [post, other] = [(); 2].map(|()| rig.add(BodyDef::kinematic()));
    let arm = rig.mount(post, ball(DVec3::ZERO));
    let anchor = rig.anchor_of(arm).unwrap();
    let aim = |point| Effect::Aim { axis: Vec3::X, point };
    let (control, nudge) = (rig.order(ControlDef::body(other, aim(Vec3::ZERO))), Vec3::X * Fx::EPSILON);
    type Change<'a> = &'a dyn Fn(&mut World) -> Result<(), Error>;
    let changes: &[Change] = &[
        &|_| Ok(()),
        &|world| world.retune_anchor(anchor, |props| props.name = "a".into()),
        &|world| world.retune_anchor(anchor, |props| props.tag = 1),
        &|world| world.retune_anchor(anchor, |props| props.enabled = false),
        &|world| world.retune_anchor(anchor, |props| props.leader_points = hinge(DVec3::ZERO, Vec3::X)),
        &|world| {
            world.retune_anchor(anchor, |props| {
                (props.leader_points, props.follower_point) = ([nudge].into(), nudge)
            })
        },
        &|world| world.relead_anchor(anchor, other),
        &|world| world.reroot(arm),
        &|world| world.set_angular_velocity(arm, nudge),
        &|world| world.retune_control(control, |props| props.name = "a".into()),
        &|world| world.retune_control(control, |props| props.tag = 1),
        &|world| world.retune_control(control, |props| props.enabled = false),
        &|world| world.retune_control(control, |props| props.effect = aim(nudge)),
    ];
    let hashes = changes.iter().map(|change| {
        let mut copy = rig.clone();
        change(&mut copy).unwrap();
        copy.hash().0
    });
    assert_eq!(BTreeSet::from_iter(hashes).len(), changes.len());
}
