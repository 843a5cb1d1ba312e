//! A rope's own motion keeps its energy: a wave rings on, and a fold drives its tip.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::{Fx, Place, Target};

use super::theory::period;
use crate::check::{greatest, sweep};
use crate::rig::{G, Rig, fixed, line, weight};

#[test]
fn a_plucked_line_rings_at_its_own_pitch_for_ten_cycles() {
    sweep([16, 50], |segments, check| {
        let (length, mass, hertz): (f64, f64, f64) = (2.0, 0.1, 5.0);
        let place = |index: u32| f64::from(index) / f64::from(segments);
        let drawn = (0..=segments).map(place).map(|share| [0.01 * (share * PI).sin(), -length * share, 0.0]);
        let mut rig = Rig::earth(60);
        let load = rig.add(weight(4.0 * length * hertz * hertz * mass / G, [0.0, -length, 0.0]));
        let link = rig.link(Target::World, line(drawn, segments).mass(fixed(mass)).damping(Fx::ZERO), load);
        let sway = rig.watch(11.0 / hertz, |rig| {
            rig.point(link.rope, Place::Particle(segments / 2)).x - rig.position(load).x / 2.0
        });
        check.near("period", period(sway.iter().copied(), rig.rate()), 1.0 / hertz, 0.02);
        let kept = greatest(sway[sway.len() - 12..].iter().map(|x| x.abs())) / 0.01;
        check.at_least("amplitude kept", kept, 0.5);
        check.at_most("amplitude kept", kept, 1.0);
    });
}

/// When the tip of a chain that keeps its energy has fallen a share of its length, over the time of a free fall as far.
/// Its speed follows from v² = g·y·(2 − y)/(1 − y) (Calkin and March, 1989).
fn folded_fall(share: f64) -> f64 {
    let depths = (0..1000).map(|step| ((f64::from(step) + 0.5) / 1000.0).powi(2) * share);
    depths.map(|y| (2.0 * (1.0 - y) / (2.0 - y)).sqrt()).sum::<f64>() / 1000.0
}

#[test]
fn the_tip_of_a_folded_chain_outruns_a_free_fall() {
    assert!((folded_fall(1.0) - 0.847).abs() < 0.001);
    // A rope that collides with itself would rub in a narrow fold.
    let chains = [
        (100, 0.1, false),
        (200, 0.05, false),
        (50, 0.3, false),
        (50, 0.3, true),
        (100, 0.2, true),
        (200, 0.2, true),
    ];
    sweep(chains, |(segments, gap, collides), check| {
        let (length, radius, share) = (5.0, gap / 2.0, 0.9);
        let depth = (length - PI * radius) / 2.0;
        let fold = (0..=16).map(|step| f64::from(step) * PI / 16.0);
        let fold =
            fold.map(|turn| DVec3::new(radius - radius * turn.cos(), -depth - radius * turn.sin(), 0.0));
        let drawn = [DVec3::ZERO].into_iter().chain(fold).chain([DVec3::X * gap]);
        let mut rig = Rig::earth(60);
        let rope = rig.lay(line(drawn, segments).static_start(true).collide_self(collides));
        let fallen = rig.watch(1.0, |rig| -rig.point(rope, Place::End).y / length);
        let after = fallen.iter().position(|&own| own > share).unwrap();
        let ticks = after as f64 + (share - fallen[after - 1]) / (fallen[after] - fallen[after - 1]);
        check.near("time", ticks / rig.rate() / (2.0 * share * length / G).sqrt(), folded_fall(share), 0.015);
    });
}
