//! The scenes whose cost is mostly that of ropes.

use std::f64::consts::{PI, TAU};

use rapier3d::glamx::{DQuat, DVec3, dvec3};

use super::parts::{ON_ITS_SIDE, Scatter, bearing, block, capsule, on_a_floor, on_bumps};
use crate::games::plan::{Body, Cue, Freedom, Holder, Joint, Motion, Plan, Rope, Solid, Tie};

const BOTH_FIXED: [Option<Holder>; 2] = [Some(Holder::World); 2];

/// A character, which stays upright.
fn character(mass: f64, half_height: f64, friction: f64, position: DVec3) -> Body {
    Body { friction, can_turn: false, ..Body::dynamic(mass, capsule(0.3, half_height), position) }
}

/// Three slack ropes link four characters, who each dash or hop in a new direction every 25 ticks.
pub fn chained() -> Plan {
    let (mut plan, mut scatter) = (on_bumps(), Scatter::default());
    let team = [-4.0, -1.5, 1.0, 3.5].map(|x| (x, plan.body(character(75.0, 0.55, 0.2, dvec3(x, 1.1, 0.0)))));
    for &[(from, behind), (to, ahead)] in team.array_windows() {
        let path = [dvec3(from, 1.0, 0.0), dvec3(from.midpoint(to), 0.5, 1.6), dvec3(to, 1.0, 0.0)];
        plan.tether(Rope::new(path, 20, 1.5), [behind, ahead]);
    }
    for tick in (10..360).step_by(25) {
        for (_, member) in team {
            let hop = if scatter.within(0.0..3.0) < 1.0 { 2.0 * DVec3::Y } else { DVec3::ZERO };
            plan.cues.push((tick, Cue::Velocity(member, 4.0 * bearing(scatter.within(0.0..TAU)) + hop)));
        }
    }
    plan
}

/// The team of [`chained`] as characters, who run and jump in the same way on flights of stairs that go up and down.
pub fn stairs() -> Plan {
    let (mut plan, mut scatter) = (on_a_floor(), Scatter::default());
    // Each flight has four steps of 18 cm by 30 cm to either side, and the team starts between two.
    for (flight, step) in
        (-3..3).flat_map(|flight| (0..4).map(move |step| (f64::from(flight), f64::from(step))))
    {
        let place = dvec3(0.0, 0.18 * step + 0.09, 4.5 * flight + 2.7);
        plan.body(Body::new(Motion::Fixed, block(30.0, 0.09, 1.2 - 0.3 * step), place));
    }
    let walker = |x| Body { walks: true, ..character(75.0, 0.55, 0.2, dvec3(x, 1.1, 0.0)) };
    let team = [-4.0, -1.5, 1.0, 3.5].map(|x| (x, plan.body(walker(x))));
    for &[(from, behind), (to, ahead)] in team.array_windows() {
        let path = [dvec3(from, 1.0, 0.0), dvec3(from.midpoint(to), 0.5, 1.6), dvec3(to, 1.0, 0.0)];
        plan.tether(Rope::new(path, 20, 1.5), [behind, ahead]);
    }
    for tick in (10..360).step_by(25) {
        for (_, member) in team {
            let hop = if scatter.within(0.0..3.0) < 1.0 { 2.0 * DVec3::Y } else { DVec3::ZERO };
            plan.cues.push((tick, Cue::Walk(member, 4.0 * bearing(scatter.within(0.0..TAU)) + hop)));
        }
    }
    plan
}

/// In each of eight lanes, a towline of 15 m tightens against a bollard and then hauls a box along the ground.
pub fn dragged() -> Plan {
    let (mut plan, mut scatter) = (on_a_floor(), Scatter::default());
    for lane in 0..8 {
        let at = |x, aside| dvec3(x, 0.3, f64::from(9 * lane - 32) + aside);
        let tug = Body::new(Motion::Kinematic, block(0.3, 0.25, 0.3), at(0.0, 0.0));
        let tug = plan.body(Body { velocity: 2.0 * DVec3::X, ..tug });
        let corner = at(-2.5, scatter.within(1.5..2.5));
        let bollard = Solid::Cylinder { radius: 0.2, half_height: 1.0 };
        plan.body(Body::new(Motion::Fixed, bollard, corner + dvec3(0.0, 0.7, -0.5)));
        let load =
            plan.body(Body::dynamic(scatter.within(50.0..400.0), block(0.4, 0.3, 0.4), at(-14.0, 0.0)));
        plan.tether(Rope::new([at(-0.3, 0.0), corner, at(-13.6, 0.0)], 32, 3.0), [tug, load]);
    }
    plan
}

/// One rope is reeved through two double blocks, and is wound in to raise 4 t.
pub fn tackle() -> Plan {
    const PITCH: f64 = 0.34;
    let sheave = |x| (x * DVec3::X, ON_ITS_SIDE, Solid::Cylinder { radius: 0.15, half_height: 0.03 });
    let cheek = |z| (z * DVec3::Z, DQuat::IDENTITY, block(0.55, 0.21, 0.01));
    let shell = Solid::Compound(vec![sheave(-PITCH), sheave(PITCH), cheek(-0.04), cheek(0.04)]);
    let (upper, lower) = (dvec3(PITCH / 2.0, 5.0, 0.0), dvec3(-PITCH / 2.0, 2.0, 0.0));

    let mut plan = on_a_floor();
    plan.body(Body { friction: 0.0, ..Body::new(Motion::Fixed, shell.clone(), upper) });
    let moving = plan.body(Body { friction: 0.0, ..Body::dynamic(20.0, shell, lower) });
    let weight = plan.body(Body::dynamic(4_000.0, block(0.6, 0.5, 0.6), lower.with_y(0.5)));
    plan.joints.push(Joint::new(Freedom::Ball { cone: None }, [weight, moving], lower.with_y(1.3), DVec3::Y));

    let mut path = vec![dvec3(-2.0 * PITCH, upper.y, 0.0)];
    for offset in [-PITCH, PITCH] {
        for (centre, bulge) in [(lower, -0.18), (upper, 0.18)] {
            let angles = (0..=4).map(|step| f64::from(step) * PI / 4.0);
            path.extend(
                angles.map(|angle| {
                    centre + dvec3(offset - PITCH / 2.0 * angle.cos(), bulge * angle.sin(), 0.0)
                }),
            );
        }
    }
    path.push(dvec3(2.0 * PITCH, 0.3, 0.0));
    let rope = plan.rope(Rope::new(path, 40, 4.0), BOTH_FIXED);
    plan.cues.push((20, Cue::Haul(rope, 1.1)));
    plan
}

/// Twelve boards hang between two ropes, tied at their corners, and a ball of 140 kg crosses them.
pub fn bridge() -> Plan {
    let mut plan = Plan::default();
    let deck = |bay: u32| dvec3(f64::from(bay) - 6.5, -0.02 * f64::from(bay * (13 - bay)), 0.0);
    let sides = [-0.7, 0.7].map(|z| {
        let side = Rope::new((0..=13).map(|bay| deck(bay).with_z(z)), 39, 5.0);
        plan.rope(Rope { ignores_tied: true, ..side }, BOTH_FIXED)
    });
    for bay in 1..=12 {
        let holder = Holder::Body(plan.body(Body::dynamic(8.0, block(0.42, 0.03, 0.7), deck(bay))));
        for rope in sides {
            plan.ties.extend([3 * bay - 1, 3 * bay + 1].map(|particle| Tie { rope, particle, holder }));
        }
    }
    let ball = Body::dynamic(140.0, Solid::Ball { radius: 0.6 }, dvec3(-5.5, 0.45, 0.0));
    plan.body(Body { velocity: 2.0 * DVec3::X, ..ball });
    plan
}

/// Eight ropes of 5 m drop into a star. The lowest two are then drawn out from under the rest.
pub fn tangle() -> Plan {
    let (mut plan, mut scatter) = (on_a_floor(), Scatter::default());
    let mut pulls = [1.0, -1.0].into_iter();
    for layer in (0..8).map(f64::from) {
        let (centre, arm) =
            ((0.2 + 0.12 * layer) * DVec3::Y, 2.5 * bearing(2.4 * layer + scatter.up_to(0.2)));
        let kink = dvec3(scatter.up_to(0.5), 0.0, scatter.up_to(0.5));
        let grip = pulls.next().map(|x| {
            let grip = plan.body(Body::new(Motion::Kinematic, Solid::Ball { radius: 0.05 }, centre + arm));
            plan.cues.push((80, Cue::Velocity(grip, dvec3(x, 0.8, 0.5))));
            Holder::Body(grip)
        });
        plan.rope(Rope::new([arm, kink, -arm].map(|offset| centre + offset), 32, 1.0), [grip, None]);
    }
    plan
}

/// A box of 100 kg drops onto twelve ropes with 36 knots.
pub fn net() -> Plan {
    let mut plan = Plan::default();
    plan.body(Body::dynamic(100.0, block(0.6, 0.4, 0.6), dvec3(0.2, 1.5, -0.1)));
    let [warp, weft] = [(DVec3::X, DVec3::Z), (DVec3::Z, DVec3::X)].map(|(along, across)| {
        [-1.25, -0.75, -0.25, 0.25, 0.75, 1.25].map(|offset| {
            let cord = Rope::new([-1.75, 1.75].map(|end| end * along + offset * across), 14, 1.0);
            plan.rope(Rope { slack: 0.05, ..cord }, BOTH_FIXED)
        })
    });
    for rope in warp {
        let knots = weft.into_iter().zip((2..).step_by(2));
        plan.ties.extend(knots.map(|(other, particle)| Tie { rope, particle, holder: Holder::Rope(other) }));
    }
    plan
}

/// A rope coils 540° about one character, and two others pull on its ends in every tick.
pub fn wrapped() -> Plan {
    const COIL: f64 = 0.325;
    let mut plan = on_a_floor();
    plan.body(character(80.0, 0.6, 2.0, 0.9 * DVec3::Y));
    let ends = [COIL, -COIL].map(|x| dvec3(x, 0.9, -1.2));
    let pullers = ends.map(|end| plan.body(character(80.0, 0.6, 0.0, end)));
    let shares = (0..=24).map(|step| f64::from(step) / 24.0);
    let turns = shares.map(|share| (COIL * bearing(3.0 * PI * share)).with_y(0.8 + 0.2 * share));
    plan.tether(Rope::new([ends[0]].into_iter().chain(turns).chain([ends[1]]), 20, 1.0), pullers);
    for (puller, impulse) in pullers.into_iter().zip([4.0, 5.0]) {
        plan.cues.extend((0..120).map(|tick| (tick, Cue::Impulse(puller, impulse * DVec3::NEG_Z))));
    }
    plan
}
