//! Atwood's machine: two loads on a rope over a frictionless peg that lies along z at the origin.

use std::f64::consts::PI;

use rapier3d::glamx::DVec3;

#[derive(Clone, Copy)]
pub struct Pulley {
    pub peg_radius: f64,
    /// How far below the peg's axis both loads start.
    pub drop: f64,
    /// The heavy load is at the rope's start.
    pub masses: [f64; 2],
    pub load_radius: f64,
    pub rope_mass: f64,
    pub rope_radius: f64,
    pub segments: u32,
}

impl Pulley {
    pub const PEG_HALF_LENGTH: f64 = 1.0;

    fn arm(&self) -> f64 {
        self.peg_radius + self.rope_radius
    }

    pub fn length(&self) -> f64 {
        2.0 * self.drop + PI * self.arm()
    }

    /// The point so many metres along the rope at the start.
    pub fn point(&self, along: f64) -> DVec3 {
        let wrapped = (along - self.drop).clamp(0.0, PI * self.arm());
        let (sin, cos) = (wrapped / self.arm()).sin_cos();
        let hanging = (along - self.drop - wrapped).abs();
        crate::scene::on_grid(DVec3::new(cos * self.arm(), sin * self.arm() - hanging, 0.0))
    }

    /// The rope's ends, and enough points between them to draw it closely.
    pub fn drawn(&self) -> impl Iterator<Item = DVec3> {
        let arc = (0..=16).map(|index| self.drop + PI * self.arm() * f64::from(index) / 16.0);
        [0.0].into_iter().chain(arc).chain([self.length()]).map(|along| self.point(along))
    }

    /// The length of a path from load to load, over the rest length, less one.
    pub fn stretch(&self, path: &[DVec3]) -> f64 {
        path.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() / self.length() - 1.0
    }

    /// How far the light load has risen, as a share of what theory gives after so many seconds.
    pub fn progress(&self, path: &[DVec3], seconds: f64) -> f64 {
        let [heavy, light] = self.masses;
        let acceleration = 9.81 * (heavy - light) / (heavy + light + self.rope_mass);
        (path[path.len() - 1].y + self.drop) / (acceleration * seconds * seconds / 2.0)
    }
}
