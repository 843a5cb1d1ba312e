//! Applies the controls that push bodies, and those that keep particles on a surface.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use tautline_base::limits::{MAX_ANGULAR_SPEED, MAX_COORDINATE, MAX_SPEED};

use super::bodies::Bodies;
use super::clock::Clock;
use super::followers::Followers;
use super::node::{NodeIndex, WORLD};
use super::ropes::Ropes;
use crate::island::Islands;
use crate::model::body::{turn_root, unlocked};
use crate::model::control::Subject;
use crate::model::particles::Particles;
use crate::state::State;
use crate::store::Store;
use crate::{Body, BodyId, ControlId, Effect, Fx, RopeId, Vec3};

struct Push {
    body: BodyId,
    /// The node of the dynamic body that bears it.
    node: NodeIndex,
    point: Vec3,
    /// The impulse and the angular impulse in a substep, for each unit of that body's mass.
    kick: Vec3,
    twist: Vec3,
}

struct Film {
    control: ControlId,
    effect: Effect,
    rope: RopeId,
    particles: RangeInclusive<usize>,
    target: BodyId,
    /// Where its marks begin.
    first_mark: usize,
}

#[derive(Default)]
pub(super) struct Controls {
    pushes: Vec<Push>,
    films: Vec<Film>,
    /// For each particle of each film, whether it was moved during this tick.
    marks: Vec<bool>,
}

impl Controls {
    /// Lists the controls that act on something awake, and keeps what is pushed awake.
    pub(super) fn list(
        &mut self,
        state: &State,
        islands: &mut Islands,
        bodies: &Bodies,
        followers: &Followers,
        ropes: &Ropes,
        clock: &Clock,
    ) {
        self.pushes.clear();
        self.films.clear();
        self.marks.clear();
        for (id, control) in state.controls.iter().filter(|(_, control)| control.props.enabled) {
            match (control.subject, control.props.effect, control.target) {
                (Subject::Body(body), Effect::Push { force, point, torque }, _) => {
                    let carrier = followers.carrier(body);
                    let (node, bearer) = (bodies.node_of(carrier), &state.bodies[carrier]);
                    if node != WORLD && bearer.is_dynamic() && [force, torque] != [Vec3::ZERO; 2] {
                        let [kick, twist] =
                            [force, torque].map(|load| load / bodies.nodes[node].mass.to_fx() * clock.h);
                        self.pushes.push(Push { body, node, point, kick, twist });
                    }
                }
                (Subject::Rope(rope_id, between), effect, Some(target))
                    if ropes.strands.binary_search_by_key(&rope_id, |strand| strand.id).is_ok() =>
                {
                    islands.unsettle(rope_id.into());
                    let rope = &state.ropes[rope_id];
                    let [a, b] = between
                        .map(|place| rope.particle("between", place).unwrap_or(rope.segments()) as usize);
                    let (particles, first_mark) = (a.min(b)..=a.max(b), self.marks.len());
                    self.marks.resize(first_mark + a.abs_diff(b) + 1, false);
                    let effect = effect.normalized();
                    self.films.push(Film {
                        control: id,
                        effect,
                        rope: rope_id,
                        particles,
                        target,
                        first_mark,
                    });
                }
                _ => {}
            }
        }
        self.pushes.iter().for_each(|push| islands.stir(followers.carrier(push.body).into()));
    }

    /// Adds the pushes to the substep's forces.
    pub(super) fn push_bodies(&self, stored: &Store<Body>, bodies: &mut Bodies) {
        for push in &self.pushes {
            let pose = bodies.motion_of(push.body, stored).pose;
            let node = &mut bodies.nodes[push.node];
            let (kick, lever) = (pose.rotation * push.kick, pose.to_world(push.point) - node.position);
            node.velocity.linear = (node.velocity.linear + unlocked(kick, node.locks)).at_most(MAX_SPEED);
            if let Some(rotor) = &node.rotor {
                let root = turn_root(&rotor.axes, rotor.inverse_gyration, rotor.locks);
                let change = root * root.transpose_mul(lever.cross(kick) + pose.rotation * push.twist);
                node.velocity.angular = (node.velocity.angular + change).at_most(MAX_ANGULAR_SPEED);
            }
            node.free = node.velocity;
        }
    }

    /// Puts particles on their surfaces, and takes the velocity with which they would leave again.
    pub(super) fn adhere_particles(&mut self, state: &mut State, bodies: &mut Bodies, ropes: &Ropes) {
        for film in &self.films {
            let (body, surface) = (&state.bodies[film.target], bodies.motion_of(film.target, &state.bodies));
            let rope = &mut state.ropes[film.rope];
            for (index, mark) in film.particles.clone().zip(&mut self.marks[film.first_mark..]) {
                let Some((place, normal)) =
                    film.effect.on_surface(rope.positions[index], body, &surface.pose)
                else {
                    continue;
                };
                let carried = surface.velocity + surface.spin.cross(place - surface.pose.position);
                let mut leaving = (rope.velocities[index] - carried).dot(normal);
                if matches!(film.effect, Effect::Expel { .. }) {
                    leaving = leaving.min(Fx::ZERO);
                }
                rope.positions[index] = place.each_at_most(MAX_COORDINATE);
                rope.velocities[index] =
                    (rope.velocities[index] - normal * leaving).shortened_into(MAX_SPEED);
                *mark = true;
            }
            for knot in &ropes.knots[ropes.layout.knots_of(film.rope.into())] {
                bodies.nodes[knot.end.node].position = rope.positions[knot.particle];
            }
        }
    }

    pub(super) fn store(&self, state: &mut State) {
        for film in &self.films {
            let marks = film.particles.clone().zip(&self.marks[film.first_mark..]);
            let count = marks.filter(|&(_, &mark)| mark).count() as u32;
            if state.controls[film.control].count != count {
                state.controls[film.control].count = count;
            }
        }
    }
}
