//! Actors: rods, cloth and soft bodies.

pub(crate) mod corotation;
mod def;
mod form;
mod memory;
mod tempo;

use alloc::sync::Arc;
use alloc::vec::Vec;
use alloc::{format, vec};

use corotation::{MOST_DEFORMATION, cross, turn_towards};
use def::Blueprint;
pub use def::{ActorDef, ActorProps, Material};
pub(crate) use form::cloth::Fold;
pub(crate) use form::{Anatomy, Cell, Facet, Form, MOST_EDGE, shifted};
pub(crate) use memory::Graze;
use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, each_within, is_unit, no_longer_than, require};
use tautline_base::limits::{MAX_ACTORS, MAX_ANGULAR_SPEED, MAX_SPEED};
use tautline_base::math::lean::Lean;
use tautline_base::reusing_clone;
use tautline_geometry::Aabb;
pub(crate) use tempo::lame;

use super::particles::gust::Gust;
use super::particles::{Matter, Particles, check_motion, matter_of};
use super::sleep::Rest;
use crate::store::Stored;
use crate::{ActorId, BodyId, Fx, Mat3, Name, ParticleSet, Place, Quat, Vec3, Wide, fx};

/// A rod, a cloth or a soft body in a world. Its [`Material`] says which. Read it here, and change it
/// through [`World`](crate::World).
#[derive(Debug, Serialize, Deserialize)]
pub struct Actor {
    pub(crate) props: ActorProps,
    blueprint: Arc<Blueprint>,
    /// Follows from the blueprint.
    #[serde(skip)]
    pub(crate) form: Arc<Form>,
    pub(crate) positions: Vec<Vec3>,
    pub(crate) velocities: Vec<Vec3>,
    /// The turn from rest of each particle of a rod, or of each tetrahedron.
    pub(crate) rotations: Vec<Quat>,
    /// For each particle of a rod.
    pub(crate) spins: Vec<Vec3>,
    /// For each segment of a rod, averaged over the tick.
    pub(crate) tensions: Vec<Fx>,
    /// By ascending body and feature.
    pub(crate) grazes: Vec<Graze>,
    ignored: Vec<BodyId>,
    pub(crate) rest: Rest,
    gust: Gust,
    /// Its contacts with ropes, with itself and with the actors after it, by ascending id and feature.
    #[serde(default)]
    pub(crate) brushes: Vec<Graze<ParticleSet>>,
    #[serde(skip)]
    pub(crate) cache: ActorCache,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct ActorCache {
    /// In the last substep: the sizes of the force and the torque of each segment of a rod, or each thread's tension.
    pub forces: Vec<Fx>,
    /// For how many seconds a cloth is still taken to be loaded.
    pub loaded_for: Fx,
    /// For how many ticks it has been in a smooth island.
    pub smooth_ticks: u16,
}

reusing_clone!(ActorCache { forces, loaded_for, smooth_ticks });

reusing_clone!(Actor {
    props,
    blueprint,
    form,
    positions,
    velocities,
    rotations,
    spins,
    tensions,
    grazes,
    ignored,
    rest,
    gust,
    brushes,
    cache
});

/// A point at which an actor presses on a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActorContact {
    /// The actor.
    pub actor: ActorId,
    /// The body.
    pub body: BodyId,
    /// On the body's surface.
    pub point: Vec3,
    /// The unit direction in which the actor is pushed.
    pub normal: Vec3,
    /// Along the normal, in newtons, averaged over the last tick.
    pub force: Fx,
}

/// A point at which an actor presses on a rope, on another actor or on itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActorTouch {
    /// The actor. Of two, it is the one with the lower id.
    pub actor: ActorId,
    /// What it touches.
    pub other: ParticleSet,
    /// Where their surfaces meet.
    pub point: Vec3,
    /// The unit direction in which the actor is pushed.
    pub normal: Vec3,
    /// Along the normal, in newtons, averaged over the last tick.
    pub force: Fx,
}

impl Actor {
    /// Its name, material, mass and the rest that can be retuned.
    pub fn props(&self) -> &ActorProps {
        &self.props
    }

    /// Brings along the rest of it, once its particles have been moved and turned as one piece.
    pub(crate) fn transported(&mut self, turn: Quat) {
        self.rotations.iter_mut().for_each(|rotation| *rotation = (turn * *rotation).renormalized());
        self.spins.iter_mut().for_each(|spin| *spin = turn * *spin);
        self.brushes.clear();
        self.grazes.clear();
    }

    /// Where its particles are, by index.
    pub fn particles(&self) -> &[Vec3] {
        &self.positions
    }

    /// The velocity of each of its [`particles`](Self::particles), in m/s.
    pub fn velocities(&self) -> &[Vec3] {
        &self.velocities
    }

    /// Where its particles were when it was made.
    pub fn rest_particles(&self) -> &[Vec3] {
        &self.form.points
    }

    /// How a particle of a rod, or the material round one of a soft body, has turned since it was
    /// made. `None` for cloth, or if there is no such particle.
    pub fn rotation(&self, particle: u32) -> Option<Quat> {
        let center = *self.positions.get(particle as usize)?;
        let Anatomy::Soft(flesh) = &self.form.anatomy else {
            return self.rotations.get(particle as usize).copied();
        };
        let mut deformation = Mat3::ZERO;
        for (corner, gradient) in flesh.stencil(particle) {
            let offset = self.form.cell.measure(self.positions[corner as usize] - center);
            deformation
                .columns
                .iter_mut()
                .zip(gradient.to_array())
                .for_each(|(sum, part)| *sum += offset * part);
        }
        let first = self.rotations[flesh.around(particle).next()?];
        let columns = deformation.columns.map(|column| Lean::from(column).held(MOST_DEFORMATION));
        Some((0..8).fold(first, |rotation, _| turn_towards(rotation, &columns)))
    }

    /// The tension in each segment of a rod, in newtons, averaged over the last tick. Below zero it is
    /// compressed. Other actors have none.
    pub fn tensions(&self) -> &[Fx] {
        &self.tensions
    }

    /// The triangles of a cloth, or of a soft body's surface, counter-clockwise from outside. They
    /// are indices of particles, and never change. A rod has none.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> + Clone {
        let facets = if self.is_rod() { &[][..] } else { &self.form.facets };
        facets.iter().map(|facet| facet.corners)
    }

    /// Its named groups of particles.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = (&str, &[u32])> {
        self.blueprint.groups.iter().map(|(name, particles)| (name.as_str(), &particles[..]))
    }

    /// Whether it has come to rest, and costs nothing until something could move it.
    pub fn is_asleep(&self) -> bool {
        !self.rest.is_awake()
    }

    pub(crate) fn is_rod(&self) -> bool {
        matches!(self.form.anatomy, Anatomy::Rod(_))
    }

    /// The particles along each edge of a cloth that is a grid.
    pub(crate) fn grid(&self) -> Option<[u32; 2]> {
        if let def::Recipe::Sheet { resolution, .. } = self.blueprint.recipe {
            Some(resolution)
        } else {
            None
        }
    }

    pub(crate) fn new(def: &ActorDef) -> Checked<Self> {
        def.props.check()?;
        each_within("velocity", def.velocity, MAX_SPEED)?;
        let form = Form::new(&def.blueprint)?;
        form.check_material(&def.props)?;
        let [rotations, spins, tensions] = lengths(&form);
        Ok(Self {
            props: def.props.clone(),
            blueprint: Arc::new(def.blueprint.clone()),
            positions: form.points.clone(),
            velocities: vec![def.velocity; form.points.len()],
            rotations: vec![Quat::IDENTITY; rotations],
            spins: vec![Vec3::ZERO; spins],
            tensions: vec![Fx::ZERO; tensions],
            grazes: Vec::new(),
            ignored: Vec::new(),
            rest: Rest::STIRRED,
            gust: Gust::default(),
            brushes: Vec::new(),
            cache: ActorCache::default(),
            form: Arc::new(form),
        })
    }

    /// Checks a decoded actor, and works out its form.
    pub(crate) fn adopt(&mut self) -> Checked {
        self.props.check()?;
        // This comes first, so that a few bytes cannot ask for a large form.
        check_motion(self.motion(), self.blueprint.recipe.particle_count()?)?;
        self.form = Arc::new(Form::new(&self.blueprint)?);
        self.form.check_material(&self.props)?;
        let found = [self.rotations.len(), self.spins.len(), self.tensions.len()];
        require(found == lengths(&self.form), "points", "do not match the rest of its state")?;
        self.rotations.iter().try_for_each(|&rotation| is_unit("rotation", rotation))?;
        self.spins.iter().try_for_each(|&spin| no_longer_than("spins", spin, MAX_ANGULAR_SPEED))?;
        self.grazes.iter().try_for_each(Graze::check)?;
        self.brushes.iter().try_for_each(Graze::check)
    }

    /// A vector across one of its triangles, as long as twice the area in cells.
    #[inline(always)]
    pub(crate) fn across(&self, facet: &Facet) -> Vec3 {
        let [a, b, c] = facet.corners;
        let (from, cell) = (Lean::from(self.positions[a as usize]), self.form.cell);
        let [b, c] = [Lean::from(self.positions[b as usize]), Lean::from(self.positions[c as usize])];
        cross(cell.measure_edge(b - from), cell.measure_edge(c - from)).into()
    }

    pub(crate) fn halt(&mut self) {
        self.velocities.fill(Vec3::ZERO);
        self.spins.fill(Vec3::ZERO);
    }

    /// A named group's particles, or why there is no such group.
    pub(crate) fn group(&self, name: &str) -> Checked<&[u32]> {
        self.groups().find(|group| group.0 == name).map(|group| group.1).ok_or_else(|| {
            let known: Vec<_> = self.groups().map(|group| group.0).collect();
            Fault::new("particles", format!("asks for the group \"{name}\", but the groups are {known:?}"))
        })
    }
}

/// How many rotations, spins and tensions a form has.
fn lengths(form: &Form) -> [usize; 3] {
    match &form.anatomy {
        Anatomy::Rod(spine) => [form.points.len(), form.points.len(), spine.bones.len()],
        Anatomy::Soft(flesh) => [flesh.tetrahedra.len(), 0, 0],
        Anatomy::Cloth(_) | Anatomy::Unknown => [0; 3],
    }
}

impl Particles for Actor {
    fn label(&self) -> (&'static str, &Name) {
        (self.props.material.label(), &self.props.name)
    }

    fn matter(&self) -> Matter {
        matter_of!(self.props)
    }

    fn volume(&self) -> Wide {
        let (radius, cell) = (self.props.radius, self.form.cell);
        match &self.form.anatomy {
            Anatomy::Rod(spine) => Wide::product(radius, radius) * Fx::PI * spine.length,
            Anatomy::Cloth(weave) => cell.in_metres(weave.area, 2) * radius.times(2),
            Anatomy::Soft(flesh) => cell.in_metres(flesh.volume, 3),
            Anatomy::Unknown => Wide::ZERO,
        }
    }

    fn motion(&self) -> [&[Vec3]; 2] {
        [&self.positions, &self.velocities]
    }

    fn motion_mut(&mut self) -> [&mut [Vec3]; 2] {
        [&mut self.positions, &mut self.velocities]
    }

    fn outline(&self) -> Aabb {
        Aabb::of_points(self.positions.iter().copied())
    }

    fn ignored(&self) -> &[BodyId] {
        &self.ignored
    }

    fn ignored_mut(&mut self) -> &mut Vec<BodyId> {
        &mut self.ignored
    }

    fn gust_mut(&mut self) -> &mut Gust {
        &mut self.gust
    }

    fn particle(&self, field: &'static str, place: Place) -> Checked<u32> {
        let last = self.last_particle();
        let problem = match (place, &self.form.anatomy) {
            (Place::Start, _) => return Ok(0),
            (Place::End, _) => return Ok(last),
            (Place::Particle(index), _) if index <= last => return Ok(index),
            (Place::Particle(index), _) => format!("asks for particle {index}, but the last is {last}"),
            (Place::At(metres), Anatomy::Rod(spine))
                if (Fx::ZERO..=spine.length + fx!(1e-6)).contains(&metres) =>
            {
                return Ok(((metres.times(last) / spine.length).round().to_int() as u32).min(last));
            }
            (Place::At(metres), Anatomy::Rod(spine)) => {
                format!("asks for {metres} m along a rod of {} m", spine.length)
            }
            (Place::Point(index), Anatomy::Rod(spine)) => match spine.drawn_points.get(index as usize) {
                Some(&particle) => return Ok(particle),
                None => {
                    format!("asks for drawn point {index}, but the last is {}", spine.drawn_points.len() - 1)
                }
            },
            _ => "must name particles by index or by group, since only ropes and rods are drawn along a line"
                .into(),
        };
        Err(Fault::new(field, problem))
    }

    fn particle_at(&self, along: Fx) -> u32 {
        along.to_int() as u32
    }

    fn along_particle(&self, index: u32) -> Fx {
        Fx::ONE.times(index)
    }

    fn particle_mass(&self, index: u32) -> Wide {
        self.form.unit_mass(&self.props) * self.form.shares[index as usize]
    }

    fn is_faster_than(&self, speed: Fx) -> bool {
        self.velocities.iter().any(|velocity| velocity.rough_length() > speed)
            || self.spins.iter().any(|spin| spin.rough_length() * self.props.radius.max(fx!(0.1)) > speed)
    }
}

impl Stored for Actor {
    type Id = ActorId;
    type Cache = ActorCache;
    const PLURAL: &'static str = "actors";
    const MOST: u32 = MAX_ACTORS;
    const PAGE: usize = 1;
    const HAS_BUFFERS: bool = true;

    fn cache(&self) -> &Self::Cache {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut Self::Cache {
        &mut self.cache
    }
}
