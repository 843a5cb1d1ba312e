//! A closed tube round a rope's line.

use glam::{DQuat, DVec2, DVec3};

use super::bones::{Frame, Skin};
use super::line::Station;
use super::mesh::circle;
use super::{Mesh, Style};

/// The most that a ring widens to keep the tube's thickness through a corner. 2 is exact up to 120°.
const MAX_MITRE: f64 = 2.0;

pub(super) struct Tube<'a> {
    pub style: &'a Style,
    pub radius: f64,
    pub length: f64,
    /// How far along the material the rope starts.
    pub start: f64,
}

struct Ring {
    station: Station,
    rotation: DQuat,
    /// The rope's, into it and out of it.
    directions: [DVec3; 2],
    skin: Option<Skin>,
}

impl Tube<'_> {
    /// Builds the tube where the rope is.
    pub fn in_place(&self, frames: &[Frame], mesh: &mut Mesh) {
        let end = |station, rotation| Ring { station, rotation, directions: [DVec3::Z; 2], skin: None };
        let corners = frames.iter().zip(&frames[1..]).map(|(before, after)| Ring {
            station: before.to,
            rotation: halfway(before.rotation, after.rotation),
            directions: [before, after].map(|frame| frame.rotation * DVec3::Z),
            skin: None,
        });
        let (first, last) = (frames[0], frames[frames.len() - 1]);
        let rings =
            [end(first.from, first.rotation)].into_iter().chain(corners).chain([end(last.to, last.rotation)]);
        self.build(rings, mesh);
    }

    /// Builds it in the bind pose, with two rings fixed to each bone. The strips between bones open
    /// as the rope bends, so it shows no gaps.
    pub fn rigid(&self, frames: &[Frame], mesh: &mut Mesh) {
        let rings = frames.iter().enumerate().flat_map(|(bone, frame)| {
            [frame.from, frame.to].map(|station| self.bound(station.along, Skin::rigid(bone)))
        });
        self.build(rings, mesh);
    }

    /// Builds it in the bind pose, with each ring shared by the bones that meet there.
    pub fn blended(&self, frames: &[Frame], mesh: &mut Mesh) {
        let joints = [frames[0].from.along].into_iter().chain(frames.iter().map(|frame| frame.to.along));
        self.build(joints.map(|along| self.bound(along, Skin::blended(frames, along))), mesh);
    }

    fn bound(&self, along: f64, skin: Skin) -> Ring {
        let station = Station { along, material: self.start + along, position: DVec3::Z * along };
        Ring { station, rotation: DQuat::IDENTITY, directions: [DVec3::Z; 2], skin: Some(skin) }
    }

    /// The rings' vertices come first, and the caps' after them.
    fn build(&self, mut rings: impl Iterator<Item = Ring>, mesh: &mut Mesh) {
        mesh.clear();
        let Some(first) = rings.next() else { return };
        self.add_ring(&first, mesh);
        let mut last = None;
        for ring in rings {
            self.add_ring(&ring, mesh);
            mesh.join_rings(self.style.sides);
            last = Some(ring);
        }
        self.add_cap(&first, -1.0, mesh);
        self.add_cap(last.as_ref().unwrap_or(&first), 1.0, mesh);
    }

    fn radius_at(&self, ring: &Ring) -> f64 {
        self.radius * self.style.thickness(ring.station.along / self.length)
    }

    fn add_ring(&self, ring: &Ring, mesh: &mut Mesh) {
        let Station { along, material, position } = ring.station;
        let [u_tiling, v_tiling] = self.style.uv_tiling.map(f64::from);
        let v = v_tiling * if self.style.v_per_metre { material } else { along / self.length };
        let taper =
            ring.rotation * DVec3::Z * (self.radius * f64::from(self.style.radius_change) / self.length);
        let [into, out] = ring.directions;
        let cos_half_bend = into.midpoint(out).length();
        let (inward, widening) =
            ((out - into).normalize_or_zero(), 1.0 / cos_half_bend.max(1.0 / MAX_MITRE) - 1.0);
        for (share, point) in circle(self.style.sides) {
            let outward = ring.rotation * point.extend(0.0);
            let offset = (outward + inward * (outward.dot(inward) * widening)) * self.radius_at(ring);
            mesh.push(position + offset, outward - taper, DVec2::new(share * u_tiling, v));
        }
        ring.skin.into_iter().for_each(|skin| mesh.bind(skin));
    }

    fn add_cap(&self, ring: &Ring, facing: f64, mesh: &mut Mesh) {
        mesh.add_disc(ring.station.position, ring.rotation, self.radius_at(ring), facing, self.style.sides);
        ring.skin.into_iter().for_each(|skin| mesh.bind(skin));
    }
}

fn halfway(a: DQuat, b: DQuat) -> DQuat {
    (if a.dot(b) < 0.0 { a - b } else { a + b }).normalize()
}
