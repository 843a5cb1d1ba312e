//! What never moves: the quay and the water. The water's surface is at y = 0, and +z is seaward.

use tautline::{AreaDef, BodyDef, Error, Fx, Medium, Shape, Vec3, World, fx, vec3};

pub const QUAY_HEIGHT: Fx = fx!(1.5);
/// The z of the quay's face.
pub const QUAY_EDGE: Fx = fx!(-2);

/// Collision categories. A rope that is near something costs far more than a free one, so each
/// rope's mask holds only what matters to the game.
pub mod category {
    pub const GROUND: u32 = 1;
    pub const CRATE: u32 = 1 << 1;
    pub const BOOM: u32 = 1 << 2;
    pub const BLOCK: u32 = 1 << 3;
    pub const BARGE: u32 = 1 << 4;
    /// By seat.
    pub const HOIST: [u32; 2] = [1 << 5, 1 << 6];
    pub const SLING: u32 = 1 << 7;
}

pub fn cuboid(half_extents: Vec3) -> Shape {
    Shape::Box { half_extents }
}

pub(super) fn build(world: &mut World) -> Result<(), Error> {
    let half = vec3!(60, 3, 20);
    let middle = Vec3::new(Fx::ZERO, QUAY_HEIGHT - half.y, QUAY_EDGE - half.z);
    let quay = BodyDef::fixed().name("quay").position(middle).shape(cuboid(half));
    world.create_body(quay.friction(fx!(0.7)).categories(category::GROUND))?;
    world.create_area(
        AreaDef::new(Medium::WATER, vec3!(60, 10, 25)).name("harbour").position(vec3!(0, -10, 22)),
    )?;
    Ok(())
}
