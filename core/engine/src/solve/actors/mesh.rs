//! Takes a cloth or a soft body through a substep, in explicit steps that are short enough to be stable.
//!
//! Its forces at rest are therefore exact, and a step costs the same for each particle. It works in its
//! own units: 1/1024 of a cell, a step, and a mean particle's mass. Forces are taken a quarter of a step
//! ahead, which damps the ringing of single particles and leaves slow motion alone.

use alloc::vec::Vec;

use tautline_base::limits::MAX_SPEED;
use tautline_base::math::Fine;

use super::Actors;
use super::brace::Braces;
use super::flesh::Lumps;
use super::mooring::Line;
use super::press::Press;
use super::weave::{Burden, Fabric};
use crate::model::actor::{Actor, Anatomy, shifted};
use crate::solve::clock::Clock;
use crate::solve::motion::stop_at_edge;
use crate::solve::node::Node;
use crate::solve::ropes::Ropes;
use crate::solve::weather::{Forces, Weather};
use crate::state::State;
use crate::{Fx, Vec3, Wide};

/// A cell is 2^this units of length.
pub(super) const CELL_BITS: i32 = 10;

#[derive(Clone, Copy, Default)]
pub(super) struct Units {
    /// In a substep.
    pub steps: u32,
    /// In a second.
    pub rate: u32,
    /// A metre is 2^this.
    pub shift: i32,
    /// In kg.
    pub mass: Wide,
    /// 1 m/s.
    pub speed: Fine,
}

impl Units {
    fn new(actor: &Actor, clock: &Clock) -> Self {
        let steps = actor.form.step_rate(&actor.props).div_ceil(clock.rate);
        let (rate, shift) = (steps * clock.rate, CELL_BITS - actor.form.cell.exponent);
        let speed = Fine::from_wide(Wide::ONE.scaled(shift).over(rate));
        Self { steps, rate, shift, mass: actor.form.unit_mass(&actor.props), speed }
    }

    /// From N/m.
    pub fn stiffness(&self, stiffness: Wide) -> Wide {
        stiffness / self.mass.times(self.rate).times(self.rate)
    }

    /// The compliance of a spring whose stiffness times a substep squared is `heft`.
    pub fn compliance(&self, heft: Wide) -> Wide {
        self.mass.times(self.steps * self.steps) / heft
    }

    /// To N·s.
    pub fn impulse(&self, impulse: Fx) -> Wide {
        self.mass.times(self.rate).scaled(-self.shift) * impulse
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Grain {
    pub position: Vec3,
    pub velocity: Vec3,
    /// Where its forces are taken.
    pub ahead: Vec3,
    pub force: Vec3,
    /// The force that holds for the whole substep.
    pub load: Vec3,
    /// Zero for a particle that is driven.
    pub inverse_mass: Fine,
}

impl Grain {
    #[inline(always)]
    pub fn push(&mut self, impulse: Vec3) {
        self.velocity += impulse * self.inverse_mass;
        self.force += impulse;
    }
}

#[derive(Default)]
pub(super) struct Mesh {
    pub units: Units,
    pub grains: Vec<Grain>,
    pub lines: Vec<Line>,
    pub presses: Vec<Press>,
    pub braces: Braces,
    fabric: Fabric,
    lumps: Lumps,
}

impl Mesh {
    fn load(&mut self, actor: &Actor, forces: &Forces, weather: &Weather, clock: &Clock) {
        let (units, origin) = (Units::new(actor, clock), actor.positions[0]);
        self.units = units;
        self.grains.clear();
        for ((&position, &velocity), &share) in
            actor.positions.iter().zip(&actor.velocities).zip(&actor.form.shares)
        {
            self.grains.push(Grain {
                position: shifted(position - origin, units.shift),
                velocity: velocity * units.speed,
                inverse_mass: Fine::from_wide(share.positive_recip().into()),
                ..Grain::default()
            });
        }
        let has_faces = forces.exposure.is_some() && matches!(actor.form.anatomy, Anatomy::Cloth(_));
        if has_faces {
            self.sum_normals(actor);
        }
        let acceleration = Fine::from_wide(units.speed.to_wide().over(units.steps));
        for (index, grain) in self.grains.iter_mut().enumerate() {
            let facing = has_faces.then(|| grain.force.normalized()).flatten();
            let change = forces.change(weather, actor.positions[index], actor.velocities[index], facing);
            grain.load = change * acceleration * actor.form.shares[index];
        }
    }

    /// Leaves in each grain's force a vector across the cloth there, on either side.
    fn sum_normals(&mut self, actor: &Actor) {
        for facet in &actor.form.facets {
            let [a, b, c] = facet.corners.map(|corner| self.grains[corner as usize].position);
            let normal = shifted(b - a, -CELL_BITS).cross(shifted(c - a, -CELL_BITS));
            for corner in facet.corners {
                let sum = &mut self.grains[corner as usize].force;
                *sum += if sum.wide_dot(normal) < Wide::ZERO { -normal } else { normal };
            }
        }
    }

    fn run(&mut self, anatomy: &Anatomy) {
        for step in 0..self.units.steps {
            for grain in &mut self.grains {
                grain.ahead = grain.position + grain.velocity.map(|part| part.over(4));
                grain.force = grain.load;
            }
            match anatomy {
                Anatomy::Cloth(weave) => self.fabric.pull(weave, &mut self.grains),
                _ => self.lumps.pull(&mut self.grains),
            }
            self.braces.pull(&mut self.grains, step);
            self.grains.iter_mut().for_each(|grain| grain.velocity += grain.force * grain.inverse_mass);
            self.presses.iter_mut().for_each(|press| press.solve(&mut self.grains));
            self.lines.iter_mut().for_each(|line| line.solve(&mut self.grains));
            self.grains.iter_mut().for_each(|grain| grain.position += grain.velocity);
        }
    }

    fn store(&self, actor: &mut Actor) {
        let (origin, speed) =
            (actor.positions[0], Fine::from_wide(Wide::ONE.times(self.units.rate).scaled(-self.units.shift)));
        for ((position, velocity), grain) in
            actor.positions.iter_mut().zip(&mut actor.velocities).zip(&self.grains)
        {
            *position = origin + shifted(grain.position, -self.units.shift);
            *velocity = (grain.velocity * speed).shortened_into(MAX_SPEED);
            stop_at_edge(position, velocity);
        }
    }
}

impl Actors {
    pub(super) fn step_mesh(
        &mut self,
        at: usize,
        state: &mut State,
        nodes: &mut [Node],
        ropes: &mut Ropes,
        weather: &Weather,
        clock: &Clock,
    ) {
        let (player, mesh) = (&self.list[at], &mut self.mesh);
        let actor = &mut state.actors[player.id];
        mesh.load(actor, &player.forces, weather, clock);
        let knots = ropes.knots[player.knots.clone()].iter().map(|knot| nodes[knot.end.node].start.linear);
        let burden =
            Burden { borne: player.borne, support: knots.min_by_key(|velocity| velocity.length_squared()) };
        mesh.fabric.prepare(actor, &mut mesh.grains, &mesh.units, burden, clock);
        mesh.lumps.prepare(actor, &mut mesh.grains, &mesh.units, clock);
        self.cast_lines(at, actor, nodes, ropes);
        self.list_presses(at, nodes, clock);
        self.list_braces(at, actor, nodes, ropes);
        self.mesh.run(&actor.form.anatomy);
        self.mesh.store(actor);
        self.haul_lines(at, actor, nodes, ropes, clock);
        self.return_presses(nodes, clock);
        self.return_braces(actor, nodes);
    }
}
