//! Areas: boxes of wind or water.

pub(crate) mod def;

pub use def::{AreaDef, AreaProps, Medium};
use serde::{Deserialize, Serialize};
use tautline_base::error::Checked;
use tautline_base::limits::MAX_AREAS;
use tautline_geometry::Aabb;

use super::particles::Matter;
use crate::store::Stored;
use crate::{AreaId, Body, Error, Fx, Mat3, Name, Vec3};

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
    pub(crate) props: AreaProps,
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

    pub(crate) fn new(props: &AreaProps, name: &Name) -> Result<Self, Error> {
        let region = Region::of(props).map_err(|fault| fault.of("area", name))?;
        Ok(Self { props: props.clone(), region, cache: () })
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
