//! Which attachment wins when several hold one particle.

use glam::DVec3;
use tautline::AttachmentKind::{Dynamic, Static};
use tautline::{AttachmentDef, AttachmentId, AttachmentKind, BodyDef, Place, RopeId, fx};

use crate::check::sweep;
use crate::rig::{G, RATES, Rig, line, vector, weight};

/// A rope whose start is held by two hands, of which the first goes left and the second right.
fn tug_of_war(hands: [(AttachmentKind, i32); 2]) -> (Rig, RopeId, [AttachmentId; 2]) {
    let mut rig = Rig::space(60);
    let rope = rig.lay(line([[0.0; 3], [0.0, -2.0, 0.0]], 8));
    let grips = [(hands[0], -1.0), (hands[1], 1.0)].map(|((kind, order), speed)| {
        let hand = rig.add(BodyDef::kinematic().velocity(vector(DVec3::X * speed)));
        rig.attach(AttachmentDef::new(rope, Place::Start).target(hand).kind(kind).order(order))
    });
    (rig, rope, grips)
}

#[test]
fn the_higher_order_wins_and_then_the_later_one() {
    let kinds = [[Static, Static], [Static, Dynamic], [Dynamic, Static], [Dynamic, Dynamic]];
    let orders = [([1, 0], -1.0), ([0, 1], 1.0), ([0, 0], 1.0), ([i32::MAX, i32::MIN], -1.0)];
    sweep(
        kinds.into_iter().flat_map(|kinds| orders.map(|order| (kinds, order))),
        |(kinds, (orders, x)), check| {
            let (mut rig, rope, _) = tug_of_war([(kinds[0], orders[0]), (kinds[1], orders[1])]);
            rig.run(1.0);
            check.close("the particle", rig.point(rope, Place::Start), DVec3::X * x, 1e-4);
        },
    );
}

#[test]
fn later_means_made_later_even_in_an_earlier_slot() {
    sweep([Static, Dynamic], |kind, check| {
        let (mut rig, rope, [left, _]) = tug_of_war([(kind, 0); 2]);
        let hand = rig[left].target();
        rig.remove_attachment(left).unwrap();
        rig.attach(AttachmentDef::new(rope, Place::Start).target(hand).kind(kind));
        rig.run(1.0);
        check.close("the particle", rig.point(rope, Place::Start), DVec3::NEG_X, 1e-4);
    });
}

#[test]
fn the_loser_takes_over_when_the_order_changes_or_the_winner_goes() {
    sweep([(Static, true), (Static, false), (Dynamic, true), (Dynamic, false)], |(winner, remove), check| {
        let (mut rig, rope, [left, right]) = tug_of_war([(Static, 0), (winner, 0)]);
        rig.run(0.5);
        if remove {
            rig.remove_attachment(right)
        } else {
            rig.retune_attachment(left, |props| props.order = 1)
        }
        .unwrap();
        rig.step();
        check.close("the particle", rig.point(rope, Place::Start), DVec3::NEG_X * 31.0 / 60.0, 1e-4);
    });
}

#[test]
fn dynamic_attachments_on_one_particle_all_act() {
    sweep(RATES.into_iter().zip([Dynamic, Static, Static, Dynamic]), |(rate, last), check| {
        let mut rig = Rig::earth(rate);
        let (_, link) = rig.hang(300.0, [0.0, -4.0, 0.0], 12);
        let [low, high] = [(700.0, -4.0), (50.0, 0.0)].map(|(mass, y)| rig.add(weight(mass, [0.0, y, 0.0])));
        let second = rig.tie(link.rope, Place::End, low);
        let lamp = rig.tie(link.rope, Place::Start, high);
        rig.retune_attachment(link.start, |props| (props.kind, props.order) = (last, 1)).unwrap();
        rig.run(2.0);
        check.close("the second load", rig.position(low), [0.0, -4.0, 0.0], 0.02);
        check.close("the load at the anchor", rig.position(high), DVec3::ZERO, 0.01);
        for (tie, mass) in [(link.end, 300.0), (second, 700.0), (lamp, 50.0), (link.start, 1_051.0)] {
            check.near("force", rig.force(tie), mass * G, 0.02);
        }
        check.near("tension", rig.tension(link.rope, Place::At(fx!(2))), 1_000.5 * G, 0.02);
    });
}
