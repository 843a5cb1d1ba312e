//! The scenes, described once for both engines, and what an engine's motion is judged by.

use rapier3d::glamx::DVec3;

use crate::pulley::Pulley;

/// Ticks in one run of a scene: ten seconds, which is more than a period of the slowest swing.
pub const TICKS: usize = 600;

/// The same for a pulley, whose light load then nears the peg.
const PULLEY_TICKS: usize = 96;

/// A ball, tied at its centre to a straight rope whose other end is held by the world.
#[derive(Clone, Copy)]
pub struct Swing {
    pub anchor: DVec3,
    pub load: DVec3,
    pub load_mass: f64,
    pub load_radius: f64,
    pub rope_mass: f64,
    pub rope_radius: f64,
    pub segments: u32,
}

/// A box of 1 kg, or a fixed one, with the default friction of 0.5.
pub struct Block {
    pub centre: DVec3,
    pub half_extents: DVec3,
    pub fixed: bool,
}

/// Everything starts at rest.
#[derive(Default)]
pub struct Scene {
    pub swings: Vec<Swing>,
    pub blocks: Vec<Block>,
    pub pulley: Option<Pulley>,
}

/// Where an engine has a scene's objects, in the scene's order.
#[derive(Default)]
pub struct Observation {
    /// Each rope's points from its start to its end, between the centres of its loads.
    pub ropes: Vec<Vec<DVec3>>,
    /// Each block's centre.
    pub blocks: Vec<DVec3>,
}

impl Scene {
    pub fn of(swings: impl IntoIterator<Item = Swing>) -> Self {
        Self { swings: swings.into_iter().collect(), ..Self::default() }
    }

    pub fn ticks(&self) -> usize {
        if self.pulley.is_some() { PULLEY_TICKS } else { TICKS }
    }

    /// 32 ropes of 5 m with 10 kg on each, side by side, released from 60° down to 29°.
    pub fn ropes() -> Self {
        let swing = |index: u8| {
            let anchor = DVec3::new(0.0, 0.0, 2.0 * f64::from(index) - 31.0);
            Swing::new(anchor, 5.0, 60.0 - f64::from(index), 32, 10.0)
        };
        Self::of((0..32).map(swing))
    }

    /// A tonne on a rope of 10 m, released from 60°.
    pub fn swing() -> Self {
        Self::of([Swing::new(DVec3::ZERO, 10.0, 60.0, 50, 1000.0)])
    }

    /// Two tonnes against one, on a rope of 12.8 m.
    pub fn pulley() -> Self {
        let pulley = Pulley {
            peg_radius: 0.25,
            drop: 6.0,
            masses: [2000.0, 1000.0],
            load_radius: 0.25,
            rope_mass: 1.0,
            rope_radius: 0.02,
            segments: 50,
        };
        Self { pulley: Some(pulley), ..Self::default() }
    }

    /// 210 unit boxes, 20 at the base and 1/16 m apart, on a fixed floor.
    pub fn pyramid() -> Self {
        let floor = Block { centre: DVec3::NEG_Y, half_extents: DVec3::new(50.0, 1.0, 50.0), fixed: true };
        let boxes = (0..20_i32).flat_map(|row| {
            (0..20 - row).map(move |column| {
                let x = 1.0625 * f64::from(2 * column + row - 19) / 2.0;
                let centre = DVec3::new(x, f64::from(row) + 0.5, 0.0);
                Block { centre, half_extents: DVec3::splat(0.5), fixed: false }
            })
        });
        Self { blocks: [floor].into_iter().chain(boxes).collect(), ..Self::default() }
    }
}

/// On this grid an f32 and a fixed-point number are both exact, and the last bits of the platform's
/// sine are gone.
pub fn on_grid(point: DVec3) -> DVec3 {
    (point * 65_536.0).round() / 65_536.0
}

impl Swing {
    fn new(anchor: DVec3, length: f64, degrees: f64, segments: u32, load_mass: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let load = anchor + on_grid(DVec3::new(sin, -cos, 0.0) * length);
        Self { anchor, load, load_mass, load_radius: 0.25, rope_mass: 1.0, rope_radius: 0.02, segments }
    }

    pub fn length(&self) -> f64 {
        self.anchor.distance(self.load)
    }

    /// The length of the path from the anchor through `points`, over the rest length, less one.
    /// The path ends at the load, so it covers the rope's arc, any gap at either knot, and the
    /// load's reach, which can be no longer than it.
    pub fn stretch(&self, points: &[DVec3]) -> f64 {
        let starts = [&self.anchor].into_iter().chain(points);
        starts.zip(points).map(|(from, to)| from.distance(*to)).sum::<f64>() / self.length() - 1.0
    }

    /// A load's height above the bottom of the swing, as a fraction of that at its release.
    pub fn height(&self, load: DVec3) -> f64 {
        let bottom = self.anchor.y - self.length();
        (load.y - bottom) / (self.load.y - bottom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretch_counts_the_arc_and_the_gaps_at_the_knots() {
        let swing = Swing::new(DVec3::ZERO, 8.0, 0.0, 2, 1.0);
        let at = |x, y| DVec3::new(x, y, 0.0);
        let end = at(0.0, -8.0);
        assert_eq!(swing.stretch(&[at(0.0, 0.0), at(0.0, -4.0), end, end]), 0.0);
        assert_eq!(swing.stretch(&[at(0.0, 0.0), at(3.0, -4.0), end, end]), 0.25);
        assert_eq!(swing.stretch(&[at(0.0, -1.0), at(0.0, -5.0), at(0.0, -9.0), at(0.0, -10.0)]), 0.25);
    }
}
