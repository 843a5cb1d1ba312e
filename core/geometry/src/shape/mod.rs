//! The shapes that a body can have.

pub(crate) mod shared;

use serde::{Deserialize, Serialize};
use shared::{Compound, Content};
use tautline_base::error::{Checked, require, within};
use tautline_base::limits::{MAX_SIZE, MIN_SIZE};
use tautline_base::{Error, Fx, Pose, Vec3};

use crate::Geometry;
use crate::convex::{Convex, Core};
use crate::hull::Hull;
use crate::mesh::Mesh;
use crate::parts::PartProps;

/// A shape in its body's space.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A ball about the origin.
    Sphere {
        /// In metres.
        radius: Fx,
    },
    /// A box about the origin.
    Box {
        /// Half the size along each axis, in metres.
        half_extents: Vec3,
    },
    /// A cylinder along y with a half ball on each end.
    Capsule {
        /// In metres.
        radius: Fx,
        /// Half the length of the straight part, in metres. It may be zero.
        half_height: Fx,
    },
    /// A cylinder along y with flat ends.
    Cylinder {
        /// In metres.
        radius: Fx,
        /// Half the length, in metres.
        half_height: Fx,
    },
    /// A hull, a compound, a mesh or a height field. Clones share one copy of the data.
    Shared(Geometry),
}

/// What a shape is to collision: one convex piece, or a tree of them.
#[derive(Clone, Copy)]
pub(super) enum Layout<'a> {
    /// A core, and the radius by which it is grown.
    Convex(Core<'a>, Fx),
    Compound(&'a Compound),
    Mesh(&'a Mesh),
    /// Geometry that is known by its id alone. It touches nothing.
    Unlinked,
}

impl Shape {
    /// The convex hull of some points. Their order, and points that are not corners, make no
    /// difference.
    ///
    /// # Errors
    /// If the hull is less than 1 mm thick, or is beyond the [`limits`](tautline_base::limits).
    ///
    /// ```
    /// # mod tautline { pub use tautline_base::*; pub use tautline_geometry::*; }
    /// use tautline::{Shape, Vec3};
    ///
    /// assert!(Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]).is_ok());
    /// assert!(Shape::hull(&[Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::X + Vec3::Y]).is_err());
    /// ```
    pub fn hull(points: &[Vec3]) -> Result<Self, Error> {
        Self::shared("hull", Hull::new(points).map(Content::Hull))
    }

    /// One rigid shape from spheres, boxes, capsules, cylinders and hulls, each at a pose.
    ///
    /// # Errors
    /// If there is no part, or one is not convex or is beyond the [`limits`](tautline_base::limits).
    pub fn compound(parts: &[(Pose, Self)]) -> Result<Self, Error> {
        Self::shared("compound", Compound::new(parts).map(Content::Compound))
    }

    /// A surface of triangles that collide from both sides, for a fixed or kinematic body.
    /// Vertices at the same place are welded.
    ///
    /// # Errors
    /// If there is no triangle, one has no area or an index out of range, or the mesh is beyond
    /// the [`limits`](tautline_base::limits).
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Self::shared("mesh", Mesh::new(vertices, triangles).map(Content::Mesh))
    }

    /// Ground that is solid below a grid of heights, for a fixed or kinematic body. Each row has
    /// `columns` heights along x, and rows follow each other along z. `cell` is the spacing in x
    /// and z. The grid is centred on the origin in x and z.
    ///
    /// # Errors
    /// If the heights do not fill at least two whole rows of two, or the field is beyond the
    /// [`limits`](tautline_base::limits).
    pub fn height_field(columns: u32, heights: &[Fx], cell: [Fx; 2]) -> Result<Self, Error> {
        Self::shared("height field", Mesh::height_field(columns, heights, cell).map(Content::Mesh))
    }

    /// Gives the parts of a compound, or the triangles of a mesh or a height field, properties of their own. `choices` has
    /// one index into `props` for each, in order.
    ///
    /// # Errors
    /// If the shape has no parts, `choices` does not fit it, or a property is beyond the [`limits`](tautline_base::limits).
    ///
    /// ```
    /// # mod tautline { pub use tautline_base::*; pub use tautline_geometry::*; }
    /// use tautline::{Fx, PartProps, Shape};
    ///
    /// let ice = PartProps::default().friction(Fx::ZERO).tag(7);
    /// let pond = Shape::height_field(2, &[Fx::ZERO; 4], [Fx::ONE; 2])?.with_part_props(&[PartProps::default(), ice], &[0, 1])?;
    /// assert_eq!(pond.part_props(1), Some(&ice));
    /// # Ok::<(), tautline::Error>(())
    /// ```
    pub fn with_part_props(self, props: &[PartProps], choices: &[u32]) -> Result<Self, Error> {
        let Self::Shared(geometry) = self else { return Err(shared::no_parts()) };
        geometry.with_table(props, choices).map(Self::Shared)
    }

    /// The properties of a part or a triangle, if the shape has been [given any](Self::with_part_props).
    #[inline]
    pub fn part_props(&self, part: u32) -> Option<&PartProps> {
        let table = self.geometry()?.content()?.table()?;
        table.props.get(table.choice(part)? as usize)
    }

    /// All the sets of properties that its parts choose from.
    #[inline]
    #[doc(hidden)]
    pub fn all_part_props(&self) -> &[PartProps] {
        self.geometry().and_then(Geometry::content).and_then(Content::table).map_or(&[], |table| &table.props)
    }

    fn shared(kind: &str, content: Checked<Content>) -> Result<Self, Error> {
        content.map(|content| Self::Shared(Geometry::new(content))).map_err(|fault| fault.of(kind, ""))
    }

    /// The shared data, if the shape has any.
    #[inline]
    pub fn geometry(&self) -> Option<&Geometry> {
        if let Self::Shared(geometry) = self { Some(geometry) } else { None }
    }

    /// Whether the shape has a volume and so can be on a dynamic body.
    #[inline]
    #[doc(hidden)]
    pub fn is_solid(&self) -> bool {
        matches!(self.layout(), Layout::Convex(..) | Layout::Compound(_))
    }

    #[inline]
    pub(super) fn layout(&self) -> Layout<'_> {
        match *self {
            Self::Sphere { radius } => Layout::Convex(Core::Point, radius),
            Self::Capsule { radius, half_height } if half_height == Fx::ZERO => {
                Layout::Convex(Core::Point, radius)
            }
            Self::Capsule { radius, half_height } => Layout::Convex(Core::Segment { half_height }, radius),
            Self::Box { half_extents } => Layout::Convex(Core::Box { half_extents }, Fx::ZERO),
            Self::Cylinder { radius, half_height } => {
                Layout::Convex(Core::Cylinder { radius, half_height }, Fx::ZERO)
            }
            Self::Shared(ref geometry) => match geometry.content() {
                Some(Content::Hull(hull)) => Layout::Convex(Core::Hull(hull), Fx::ZERO),
                Some(Content::Compound(compound)) => Layout::Compound(compound),
                Some(Content::Mesh(mesh)) => Layout::Mesh(mesh),
                None => Layout::Unlinked,
            },
        }
    }

    /// Visits the convex parts of a solid at a pose, in order. Other shapes have none.
    #[inline]
    pub(super) fn for_each_part<'a>(&'a self, pose: &Pose, mut visit: impl FnMut(u32, &Convex<'a>)) {
        match self.layout() {
            Layout::Convex(core, radius) => visit(0, &Convex::new(core, radius, pose)),
            Layout::Compound(compound) => {
                (0..compound.parts.len() as u32).for_each(|index| visit(index, &compound.part(index, pose)));
            }
            Layout::Mesh(_) | Layout::Unlinked => {}
        }
    }

    #[doc(hidden)]
    pub fn check(&self) -> Checked {
        let size = |field, value| within(field, value, MIN_SIZE..=MAX_SIZE);
        match *self {
            Self::Sphere { radius } => size("radius", radius),
            Self::Box { half_extents } => {
                half_extents.to_array().into_iter().try_for_each(|half| size("half_extents", half))
            }
            Self::Capsule { radius, half_height } => {
                size("radius", radius).and(within("half_height", half_height, Fx::ZERO..=MAX_SIZE))
            }
            Self::Cylinder { radius, half_height } => {
                size("radius", radius).and(size("half_height", half_height))
            }
            Self::Shared(ref geometry) => require(
                geometry.content().is_some(),
                "shape",
                "is only the id of a geometry, without its data",
            ),
        }
    }
}
