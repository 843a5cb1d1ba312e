use glam::DVec3;
use tautline::{AttachmentDef, BodyDef, EventKind, Fx, Place, Shot, Target, Vec3};

use super::{RADIUS, cylinder, peg};
use crate::check::{greatest, mean, sweep};
use crate::rig::{G, Rig, cuboid, fixed, line, slab, vector, weight};

#[test]
fn a_cut_at_any_length_drops_the_load_and_leaves_each_piece_its_share() {
    sweep([2.1, 2.0, 2.002, 0.002, 4.998], |at: f64, check| {
        let mut rig = Rig::earth(60);
        rig.retune(|settings| settings.sleep = true).unwrap();
        let (load, link) = rig.hang(10_000.0, [0.0, -5.0, 0.0], 20);
        rig.run(1.0);
        check.that(rig[link.rope].is_asleep(), "it slept");
        let tail = rig.cut(link.rope, Place::At(fixed(at)), "tail").unwrap();
        check.near("the first piece", rig.length(link.rope), at, 1e-5);
        check.near("the second's mass", rig[tail].props().mass.to_f64(), (1.0 - at / 5.0).max(0.001), 1e-4);
        check.that(
            rig[link.start].actor() == link.rope && rig[link.end].actor() == tail,
            "each keeps its attachment",
        );
        rig.step();
        check.that(rig.events()[0].kind == EventKind::RopeCut(link.rope, tail), "an event tells of it");
        check.that(rig.events()[0].other == Some(("tail".into(), 0)), "it names the new piece");
        let highest = greatest(rig.watch(59.0 / 60.0, |rig| rig.point(link.rope, Place::End).y));
        check.at_most("the cut end's recoil", highest + at, 0.001);
        // A change of pace shifts a velocity by half a substep.
        check.near("the load's speed", -rig.velocity(load).y, G, 1.0 / 240.0);
    });
}

#[test]
fn a_cut_parts_a_group_and_takes_ties_along() {
    let mut rig = Rig::earth(60);
    let rope = rig.lay(line([[0.0; 3], [4.0, 0.0, 0.0]], 8));
    rig.attach(AttachmentDef::group(rope, [Place::Start, Place::End]).name("ends"));
    let load = rig.add(weight(1.0, [3.0, -1.0, 0.0]));
    let hanger = rig.link((rope, Place::At(fixed(3.0))), line([[3.0, 0.0, 0.0], [3.0, -1.0, 0.0]], 4), load);
    let tail = rig.cut(rope, Place::At(fixed(1.7)), "tail").unwrap();
    rig.run(1.0);
    assert_eq!((rig.point(rope, Place::Start), rig.point(tail, Place::End)), (DVec3::ZERO, DVec3::X * 4.0));
    assert_eq!(rig[rig.find_attachment("ends:tail").unwrap()].actor(), tail);
    assert_eq!(rig[hanger.start].target(), Target::Rope(tail));
    assert!(rig.point(hanger.rope, Place::Start).distance(rig.point(tail, Place::At(fixed(1.3)))) < 1e-3);
}

#[test]
fn a_rope_that_is_cut_on_a_peg_keeps_its_shape_and_runs_off() {
    let mut rig = Rig::earth(60);
    rig.add(peg(cylinder(0.25), DVec3::ZERO, 0.3));
    let pair = rig.drape(0.25, 180.0, [1_000.0; 2], |rope| rope);
    rig.run(0.2);
    let before = rig.point(pair.link.rope, Place::At(fixed(6.7)));
    let tail = rig.cut(pair.link.rope, Place::At(fixed(6.3)), "").unwrap();
    assert!(rig.point(tail, Place::At(fixed(0.4))).distance(before) < 1e-6);
    rig.run(1.0);
    assert!(pair.loads.iter().all(|&load| (rig.velocity(load).y + G).abs() < 0.05));
}

#[test]
fn a_cut_at_or_past_an_end_is_refused() {
    let mut rig = Rig::earth(60);
    let (rope, before) = (rig.hang(1.0, [0.0, -5.0, 0.0], 20).1.rope, rig.hash());
    for (place, cause) in [
        (Place::Start, "of an end"),
        (Place::At(fixed(4.9995)), "of an end"),
        (Place::At(fixed(6.0)), "a rope of 5 m"),
    ] {
        let error = rig.cut(rope, place, "").unwrap_err().to_string();
        assert!(error.contains("`at`") && error.contains(cause), "{error}");
    }
    assert_eq!(rig.hash(), before);
}

#[test]
fn a_shot_pushes_a_rope_and_cuts_it_if_it_is_shootable() {
    sweep([true, false], |shootable, check| {
        let mut rig = Rig::space(60);
        let rope = rig.lay(line([[0.0; 3], [4.0, 0.0, 0.0]], 8).shootable(shootable));
        let shot = |x: f64| Shot::new(vector([x, 0.0, -9.0]), Vec3::Z * fixed(3.0), fixed(20.0), fixed(0.1));
        rig.add(BodyDef::fixed().shape(cuboid([0.2; 3])).position(vector([3.0, 0.0, -5.0])));
        check.that(
            rig.shoot(shot(3.0)) == Ok(None) && rig.shoot(shot(5.0)) == Ok(None),
            "a wall or a miss does nothing",
        );
        let hit = rig.shoot(shot(1.2)).unwrap().unwrap();
        check.near("where it hit", hit.hit.along.to_f64(), 1.2, 1e-6);
        check.that(
            hit.piece.is_some() == shootable && rig.ropes().count() == 1 + usize::from(shootable),
            "it is cut",
        );
        check.near("the first piece", rig.length(rope), if shootable { 1.2 } else { 4.0 }, 1e-6);
        check.close("momentum", rig.momentum(), [0.0, 0.0, 0.1], 1e-6);
        check.that(
            rig.shoot(Shot::new(Vec3::ZERO, Vec3::ZERO, Fx::ONE, Fx::ONE)).is_err(),
            "no direction is refused",
        );
    });
}

#[test]
fn a_blow_on_a_taut_wire_reaches_its_load() {
    sweep([2.0], |impulse, check| {
        let mut rig = Rig::earth(60);
        let load = rig.add(weight(1_000.0, [0.0, -4.0, 0.0]));
        let link =
            rig.link(Target::World, line([[0.0; 3], [0.0, -4.0, 0.0]], 16).stiffness(fixed(40.0)), load);
        rig.run(0.2);
        rig.apply_particle_impulse(link.rope, Place::At(fixed(3.0)), vector([impulse, 0.0, 0.0])).unwrap();
        let momentum = mean(rig.watch(0.15, |rig| rig.velocity(load).x * 1_000.0).split_off(1));
        check.near("the load's momentum", momentum, impulse * 0.75, 0.05);
    });
}

#[test]
fn a_stub_that_is_stopped_short_does_not_fly_past_its_length() {
    let stubs = [0.002, 0.01, 0.04].into_iter().flat_map(|length| [(length, false), (length, true)]);
    sweep(stubs, |(length, is_near_floor): (f64, bool), check| {
        let mut rig = Rig::earth(60);
        rig.add(slab([0.0, if is_near_floor { -0.2 } else { -9.0 }, 0.0], [9.0, 0.1, 1.0]));
        let hand = rig.add(BodyDef::kinematic().velocity(vector([10.0, 0.0, 0.0])));
        let stub = rig.lay(line([DVec3::ZERO, DVec3::new(-0.8, -0.6, 0.0) * length], 1));
        rig.tie(stub, Place::Start, hand);
        rig.run(0.3);
        rig.set_velocity(hand, Vec3::ZERO).unwrap();
        let excess = greatest(rig.watch(0.3, |rig| rig.stretch(stub) * length));
        // A rope that touches is placed to within a sixth of its radius.
        check.at_most("the excess", excess, if is_near_floor { RADIUS / 6.0 } else { 0.01 * length });
    });
}
