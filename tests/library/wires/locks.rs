//! Knots that have stopped slipping. Such a knot is one rigid piece, and must still do all that a knot does.

use std::f64::consts::PI;

use glam::DVec3;
use tautline::scene::Scene;
use tautline::{BodyDef, BodyId, Place, RopeEnd, RopeId, Shape, Target};

use super::hitches::reef;
use super::knots::overhand;
use super::least_gap;
use crate::check::{greatest, least, mean, sweep};
use crate::rig::{G, Rig, fixed, line, vector, weight};

#[derive(Clone, Copy, Debug)]
enum Knot {
    Overhand,
    Reef,
    Hitch,
}

/// A load that hangs still from a knot, with the rope that it is tied to.
struct Hung {
    rig: Rig,
    load: BodyId,
    rope: RopeId,
}

impl Hung {
    fn loose(knot: Knot, mass: f64) -> Self {
        let (mut rig, load, rope) = match knot {
            Knot::Overhand => {
                let (rig, load, link) = overhand(mass, 0.0, 30);
                (rig, load, link.rope)
            }
            Knot::Reef => {
                let (rig, load, ropes) = reef(mass, 0.5, 10);
                (rig, load, ropes[1])
            }
            Knot::Hitch => {
                let mut rig = Rig::earth(60);
                *rig = Scene::parse(include_str!("../../../replays/hitches.toml")).unwrap().world();
                let (dropped, greased) =
                    (rig.find_body("dropped").unwrap(), rig.find_rope("greased-line").unwrap());
                rig.remove_body(dropped).and(rig.remove_rope(greased)).unwrap();
                let (load, rope) = (rig.find_body("held").unwrap(), rig.find_rope("rough-line").unwrap());
                // On the sample's own bar its turns would hold the load without pressing on each other.
                let bar = rig.find_body("rough-bar").unwrap();
                rig.retune_body(bar, |props| props.friction = fixed(0.5)).unwrap();
                rig.retune_rope(rope, |props| props.friction = fixed(0.5)).unwrap();
                (rig, load, rope)
            }
        };
        rig.retune(|settings| settings.sleep = false).unwrap();
        rig.retune_body(load, |props| (props.mass, props.linear_damping) = (fixed(mass), fixed(8.0)))
            .unwrap();
        Self { rig, load, rope }
    }

    fn settle(mut self) -> Self {
        self.rig.run(2.5);
        self.rig.retune_body(self.load, |props| props.linear_damping = fixed(0.0)).unwrap();
        assert!(self.is_rigid(), "the knot is not locked");
        self
    }

    fn new(knot: Knot, mass: f64) -> Self {
        Self::loose(knot, mass).settle()
    }

    /// The place on the rope, and in the world, of the middle of its contacts with ropes.
    fn middle(&self) -> (f64, DVec3) {
        let places = self.rig.rope_contacts().filter_map(|contact| match contact.other {
            Target::RopeAt(id, Place::At(along)) if id == self.rope => {
                Some([along, if contact.rope == id { contact.along } else { along }])
            }
            _ => None,
        });
        let along = mean(places.flatten().map(|along| along.to_f64()));
        (along, self.rig.point(self.rope, Place::At(fixed(along))))
    }

    /// Takes a tick in which the load is nudged, and tells whether the knot kept its shape to within rounding. Friction alone
    /// lets it give by a thousand times as much.
    fn is_rigid(&mut self) -> bool {
        let (middle, rope) = (self.middle().0, &self.rig[self.rope]);
        let drawn =
            (0..).map(Place::Point).map_while(|place| Some((place, rope.distance_along(place)?.to_f64())));
        let places =
            Vec::from_iter(drawn.filter(|(_, along)| (along - middle).abs() < 0.15).map(|(place, _)| place));
        let chords = |rig: &Rig| {
            let [a, b, c] =
                [0, places.len() / 2, places.len() - 1].map(|at| rig.point(self.rope, places[at]));
            DVec3::new(a.distance(b), b.distance(c), c.distance(a))
        };
        let (before, velocity) = (chords(&self.rig), self.rig.velocity(self.load));
        self.rig.set_velocity(self.load, vector(velocity + DVec3::X * 0.001)).unwrap();
        self.rig.step();
        chords(&self.rig).distance(before) < 5e-9
    }

    fn height(&self) -> f64 {
        self.rig.position(self.load).y
    }
}

#[test]
fn a_load_swings_from_a_knot_as_from_a_plain_rope() {
    sweep(
        [(Knot::Overhand, 10.0), (Knot::Overhand, 10_000.0), (Knot::Reef, 100.0), (Knot::Hitch, 100.0)],
        |(knot, mass), check| {
            let mut hung = Hung::new(knot, mass);
            let (bottom, load) = (hung.height(), hung.load);
            hung.rig.set_velocity(load, vector(DVec3::X)).unwrap();
            hung.rig.run(3.0);
            let energy = |rig: &mut Rig| {
                rig.velocity(load).length_squared() / 2.0 + G * (rig.position(load).y - bottom)
            };
            let [first, _, last] = [(); 3].map(|()| mean(hung.rig.watch(3.0, energy)));
            check.near("the energy after six seconds", last, first, 0.02);
            check.that(hung.is_rigid(), "the knot is one piece");
        },
    );
}

#[test]
fn a_row_of_knots_does_not_shake() {
    let (rig, _, link) = overhand(100.0, 0.0, 120);
    let knot = Vec::from_iter(rig.centre_line(link.rope).into_iter().filter(|point| point.y.abs() < 0.3));
    let row = (0..8).flat_map(|at| knot.iter().map(move |&point| point - DVec3::Y * 0.8 * f64::from(at)));
    let (mut rig, bottom) = (Rig::earth(60), DVec3::Y * -7.0);
    let load = rig.add(weight(100.0, bottom).linear_damping(fixed(4.0)));
    let link = rig.link(Target::World, line([DVec3::Y].into_iter().chain(row).chain([bottom]), 40), load);
    rig.run(3.0);
    rig.retune_body(load, |props| props.linear_damping = fixed(0.0)).unwrap();
    rig.set_velocity(load, vector(DVec3::X)).unwrap();
    rig.run(1.0);
    let pulls = rig.watch(6.0, |rig| rig.force(link.end) / (100.0 * G));
    // At 1 m/s on 10 m of rope, the pull varies by 1.5%.
    assert!(least(pulls.clone()) > 0.97 && greatest(pulls) < 1.03);
}

#[test]
fn a_locked_knot_reports_forces_that_follow_its_load() {
    sweep([Knot::Overhand, Knot::Hitch], |knot, check| {
        let mut hung = Hung::new(knot, 100.0);
        let place = Place::At(fixed(hung.middle().0));
        let forces = |hung: &Hung| {
            let contacts = hung.rig.rope_contacts().map(|contact| contact.force.to_f64());
            [contacts.sum(), hung.rig.tension(hung.rope, place)]
        };
        let before = forces(&hung);
        hung.rig.retune_body(hung.load, |props| props.mass = fixed(108.0)).unwrap();
        hung.rig.run(0.5);
        check.that(hung.is_rigid(), "the knot is one piece");
        check.at_least("the contacts' forces", before[0], 100.0 * G);
        check.near("their growth", forces(&hung)[0] / before[0], 1.08, 0.02);
        check.near("that of the tension in it", forces(&hung)[1] / before[1], 1.08, 0.02);
    });
}

#[test]
fn a_locked_knot_lets_go_when_what_held_it_changes() {
    type Change = fn(&mut Hung);
    fn bar(hung: &Hung) -> BodyId {
        hung.rig.find_body("rough-bar").unwrap()
    }
    let changes: [(Knot, &str, Change); 6] = [
        (Knot::Reef, "a greased rope", |hung| {
            hung.rig.retune_rope(hung.rope, |props| props.friction = fixed(0.01)).unwrap()
        }),
        (Knot::Overhand, "no collisions", |hung| {
            hung.rig.retune_rope(hung.rope, |props| props.collide_self = false).unwrap()
        }),
        (Knot::Hitch, "a greased bar", |hung| {
            let bar = bar(hung);
            hung.rig.retune_body(bar, |props| props.friction = fixed(0.001)).unwrap()
        }),
        (Knot::Hitch, "no bar", |hung| {
            let bar = bar(hung);
            hung.rig.remove_body(bar).unwrap()
        }),
        (Knot::Hitch, "a bar elsewhere", |hung| {
            let bar = bar(hung);
            hung.rig.set_pose(bar, vector([0.0, 3.0, 5.0])).unwrap()
        }),
        (Knot::Hitch, "a cut", |hung| _ = hung.rig.cut(hung.rope, Place::At(fixed(2.2)), "").unwrap()),
    ];
    sweep(changes, |(knot, _, change), check| {
        let mut hung = Hung::new(knot, 100.0);
        let height = hung.height();
        change(&mut hung);
        hung.rig.run(0.6);
        check.at_least("the load's drop", height - hung.height(), 0.2);
    });
}

/// On a bar this smooth the hitch is no more than its two and a half turns, which hold e^(5πμ) times what its tail pulls.
#[test]
fn a_locked_hitch_slips_when_its_tail_is_eased_or_its_load_grows() {
    let (friction, tail) = (0.1, 100.0);
    let most = tail * (5.0 * PI * friction).exp();
    sweep([(0.5 * most, tail), (2.0 * most, tail), (0.5 * most, 0.25 * tail)], |(load, hand), check| {
        let mut hung = Hung::loose(Knot::Hitch, 0.45 * most);
        let (bar, end) = (hung.rig.find_body("rough-bar").unwrap(), hung.rig.point(hung.rope, Place::End));
        hung.rig.retune_body(bar, |props| props.friction = fixed(friction)).unwrap();
        hung.rig.retune_rope(hung.rope, |props| props.friction = fixed(friction)).unwrap();
        let holder = hung.rig.add(weight(tail, end).linear_damping(fixed(8.0)));
        hung.rig.tie(hung.rope, Place::End, holder);
        let mut hung = hung.settle();
        let height = hung.height();
        hung.rig.retune_body(hung.load, |props| props.mass = fixed(load)).unwrap();
        hung.rig.retune_body(holder, |props| props.mass = fixed(hand)).unwrap();
        hung.rig.run(0.5);
        match load / hand > most / tail {
            true => check.at_least("the drop", height - hung.height(), 0.05),
            false => check.at_most("the drop", height - hung.height(), 0.002),
        }
    });
}

#[test]
fn a_locked_knot_stops_a_ball_and_a_rope() {
    sweep([(false, 3.0), (false, 60.0), (true, 1.0), (true, 8.0)], |(is_rope, speed), check| {
        let mut hung = Hung::new(Knot::Overhand, 1000.0);
        let (from, velocity) = (hung.middle().1 - DVec3::X * 0.3, vector(DVec3::X * speed));
        if is_rope {
            let hands = [1.0, -1.0].map(|side| {
                hung.rig.add(BodyDef::kinematic().position(vector(from + DVec3::Z * side)).velocity(velocity))
            });
            let rope = line([from + DVec3::Z, from - DVec3::Z], 10).velocity(velocity);
            hung.rig.link(hands[0], rope, hands[1]);
            hung.rig.run(0.8 / speed);
            check.at_least("how far the knot is pushed", hung.middle().1.x, 0.15);
        } else {
            let ball =
                weight(0.2, from).shape(Shape::Sphere { radius: fixed(0.1) }).gravity_scale(fixed(0.0));
            let ball = hung.rig.add(ball.velocity(velocity));
            hung.rig.run(0.25);
            check.at_most("the ball's speed onwards", hung.rig.velocity(ball).x / speed, 0.5);
        }
        check.at_least("the least gap in diameters", least_gap(&hung.rig, hung.rope), 0.85);
    });
}

#[test]
fn a_locked_knot_takes_an_impulse() {
    let mut hung = Hung::new(Knot::Overhand, 10.0);
    let (rope, before) = (hung.rope, hung.rig.angular_momentum());
    let place = Place::Particle((hung.middle().0 / hung.rig.length(rope) * 30.0) as u32);
    let (lever, impulse) = (hung.rig.point(rope, place) - DVec3::Y * 0.5, DVec3::Z * 0.05);
    hung.rig.apply_particle_impulse(rope, place, vector(impulse)).unwrap();
    hung.rig.step();
    // The ceiling takes some of the momentum at once, but none of its moment.
    let about_ceiling = hung.rig.angular_momentum() - before - (DVec3::Y * 0.5).cross(hung.rig.momentum());
    assert!((about_ceiling.x / lever.cross(impulse).x - 1.0).abs() < 0.1);
}

#[test]
fn a_locked_knot_stays_as_it_is_while_a_winch_pays_out() {
    sweep([RopeEnd::Start, RopeEnd::End], |end, check| {
        let mut hung = Hung::new(Knot::Overhand, 100.0);
        let (height, length) = (hung.height(), hung.rig.length(hung.rope));
        hung.rig.winch(hung.rope, end, fixed(0.3)).unwrap();
        hung.rig.run(2.0);
        check.near("the drop", height - hung.height(), hung.rig.length(hung.rope) - length, 0.005);
        check.that(hung.is_rigid(), "the knot is one piece");
    });
}

#[test]
fn a_knot_in_a_bungee_goes_on_stretching() {
    let mut hung = Hung::loose(Knot::Overhand, 100.0);
    hung.rig.retune_rope(hung.rope, |props| props.axial_stiffness = Some(fixed(20_000.0))).unwrap();
    hung.rig.run(4.0);
    let before = hung.rig.stretch(hung.rope);
    hung.rig.retune_body(hung.load, |props| props.mass = fixed(110.0)).unwrap();
    hung.rig.run(2.0);
    assert!(!hung.is_rigid() && hung.rig.stretch(hung.rope) > 1.08 * before);
}

#[test]
fn a_knot_has_the_same_future_from_any_tick_s_bytes_as_it_locks_and_thaws() {
    for knot in [Knot::Overhand, Knot::Reef, Knot::Hitch] {
        // Under a lighter load the hitch is on the edge of slipping, and when it locks again is a matter of chance.
        let mut hung = Hung::new(knot, 2_000.0);
        hung.rig.run_restoring(0.1);
        hung.rig.set_velocity(hung.load, vector([0.2, -1.0, 0.0])).unwrap();
        hung.rig.step();
        assert!(!hung.is_rigid(), "{knot:?}");
        hung.rig.run_restoring(1.0);
        assert!(hung.is_rigid(), "{knot:?}");
    }
}

#[test]
fn knots_lock_and_thaw_alike_on_any_threads() {
    let hashes = [1, 3].map(|threads| {
        let mut hung = Hung::loose(Knot::Hitch, 100.0);
        let (other, _, link) = overhand(100.0, 0.0, 120);
        for (aside, mass) in [(5.0, 30.0), (10.0, 3_000.0)] {
            let points = Vec::from_iter(
                other.centre_line(link.rope).into_iter().map(|at| at + DVec3::new(aside, 4.0, 0.0)),
            );
            let load = hung.rig.add(weight(mass, points[points.len() - 1]).linear_damping(fixed(8.0)));
            hung.rig.link(Target::World, line(points, 30), load);
        }
        hung.rig.set_threads(threads).unwrap();
        let mut hung = hung.settle();
        hung.rig.set_velocity(hung.load, vector(DVec3::NEG_Y)).unwrap();
        hung.rig.watch(1.0, |rig| rig.hash())
    });
    assert_eq!(hashes[0], hashes[1]);
}
