//! Areas: boxes of wind or water.

mod def;

use alloc::vec::Vec;

pub use def::{AreaDef, AreaProps, Medium};
use serde::{Deserialize, Serialize};
use tautline_base::error::Checked;
use tautline_base::limits::MAX_AREAS;
use tautline_geometry::Aabb;

use crate::particles::Matter;
use crate::state::State;
use crate::store::Stored;
use crate::{AreaId, Body, Error, Fx, Mat3, Name, ParticleSet, Vec3};

/// An area's box and what fills it, ready to be asked about many points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub medium: Medium,
    pub bounds: Aabb,
    center: Vec3,
    axes: Mat3,
    half_extents: Vec3,
}

impl Region {
    fn of(props: &AreaProps) -> Checked<Self> {
        let (pose, half_extents) = (props.check()?, props.half_extents);
        let bounds = Aabb::about(Vec3::ZERO, half_extents).placed(&pose);
        Ok(Self {
            medium: props.medium,
            bounds,
            center: pose.position,
            axes: pose.rotation.into(),
            half_extents,
        })
    }

    fn unknown() -> Self {
        let (center, half_extents) = (Vec3::ZERO, Vec3::ZERO);
        Self { medium: Medium::WATER, bounds: Aabb::EMPTY, center, axes: Mat3::IDENTITY, half_extents }
    }

    pub fn is_water(&self) -> bool {
        matches!(self.medium, Medium::Water { .. })
    }

    /// The unit direction out of its top.
    pub fn up(&self) -> Vec3 {
        self.axes.columns[1]
    }

    /// How far under its top a point is, which is negative above it. `None` beside or below the box.
    #[inline]
    pub fn depth(&self, point: Vec3) -> Option<Fx> {
        let (local, half) = (self.axes.transpose_mul(point - self.center), self.half_extents);
        (local.x.abs() <= half.x && local.z.abs() <= half.z && local.y >= -half.y).then(|| half.y - local.y)
    }

    /// Whether it can act on particles that lie within some bounds.
    pub fn may_move_particles(&self, matter: &Matter, bounds: &Aabb) -> bool {
        (self.is_water() || matter.air_drag() > Fx::ZERO) && self.bounds.overlaps(bounds)
    }

    /// Whether it can act on a body that moves by no more than `margin`.
    pub fn may_move_body(&self, body: &Body, margin: Fx) -> bool {
        self.is_water()
            && body.is_dynamic()
            && body.props.shape.is_some()
            && self.bounds.overlaps(&Aabb::about(body.center_of_mass(), Vec3::splat(body.reach + margin)))
    }
}

/// An area in a world. Read it here, and change it through [`World`](crate::World).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Area {
    props: AreaProps,
    /// Follows from `props`.
    #[serde(skip, default = "Region::unknown")]
    pub(crate) region: Region,
    #[serde(skip)]
    cache: (),
}

impl Area {
    /// Its name, tag, box and medium.
    pub fn props(&self) -> &AreaProps {
        &self.props
    }

    fn new(props: &AreaProps, name: &Name) -> Result<Self, Error> {
        let region = Region::of(props).map_err(|fault| fault.of("area", name))?;
        Ok(Self { props: props.clone(), region, cache: () })
    }
}

impl State {
    pub fn create_area(&mut self, def: &AreaDef) -> Result<AreaId, Error> {
        let id = self.areas.insert(Area::new(&def.props, &def.props.name)?)?;
        self.wake_in(self.areas[id].region);
        Ok(id)
    }

    pub fn remove_area(&mut self, id: AreaId) -> Result<(), Error> {
        self.wake_in(self.areas.find(id)?.region);
        self.areas.remove(id)
    }

    pub fn retune_area(&mut self, id: AreaId, props: &AreaProps) -> Result<(), Error> {
        let area = Area::new(props, &self.areas.find(id)?.props.name)?;
        self.wake_in(area.region);
        let old = core::mem::replace(&mut self.areas[id], area);
        self.wake_in(old.region);
        Ok(())
    }

    /// Checks decoded areas, and works out what their bytes leave out.
    pub fn check_areas(&mut self) -> Result<(), Error> {
        self.areas
            .values_mut()
            .try_for_each(|area| Area::new(&area.props, &area.props.name).map(|new| *area = new))
    }

    fn wake_in(&mut self, region: Region) {
        for slot in 0..self.bodies.slot_count() {
            if let Some((id, _)) =
                self.bodies.entry_at(slot).filter(|(_, body)| region.may_move_body(body, Fx::ZERO))
            {
                self.wake(id);
            }
        }
        let is_in = |&set: &ParticleSet| {
            let particles = self.particles(set);
            region.may_move_particles(&particles.matter(), &particles.exposed_bounds(&self.header.settings))
        };
        self.particle_sets().filter(is_in).collect::<Vec<_>>().into_iter().for_each(|set| self.wake(set));
    }
}

impl Stored for Area {
    type Id = AreaId;
    type Cache = ();
    const PLURAL: &'static str = "areas";
    const MOST: u32 = MAX_AREAS;
    const PAGE: usize = 16;

    fn cache(&self) -> &() {
        &self.cache
    }

    fn cache_mut(&mut self) -> &mut () {
        &mut self.cache
    }
}
