//! Numbers, vectors and hashes as they cross.

use tautline::{Fx, Pose, Quat, StateHash, Vec3};

use crate::TlStatus;
use crate::status::Outcome;

/// Space is right-handed with y up, and units are SI.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct TlVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

/// A rotation. None is `{0, 0, 0, 1}`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TlQuat {
    pub x: f64,
    pub y: f64,
    pub z: f64,
    pub w: f64,
}

/// A hash of 128 bits. It prints as `high` and then `low`, in 16 hexadecimal digits each. Any 32 of its bits make a checksum.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct TlHash {
    pub low: u64,
    pub high: u64,
}

/// Exact within ±2²¹, and else the nearest.
pub(crate) fn double(value: Fx) -> f64 {
    value.to_bits() as f64 / (1_u64 << 32) as f64
}

/// The nearest fixed-point value to an argument.
pub(crate) fn fixed(value: f64, name: &str) -> Outcome<Fx> {
    Fx::try_from(value)
        .map_err(|error| TlStatus::Invalid.because(format_args!("`{name}` has {value:e}: {error}")))
}

impl TlVec3 {
    pub(crate) fn fixed(self, name: &str) -> Outcome<Vec3> {
        Ok(Vec3::from([fixed(self.x, name)?, fixed(self.y, name)?, fixed(self.z, name)?]))
    }
}

pub(crate) fn pose(position: TlVec3, TlQuat { x, y, z, w }: TlQuat) -> Outcome<Pose> {
    let vector = TlVec3 { x, y, z }.fixed("rotation")?;
    Ok(Pose::new(position.fixed("position")?, Quat::from_parts(vector, fixed(w, "rotation")?)))
}

impl From<Vec3> for TlVec3 {
    fn from(vector: Vec3) -> Self {
        let [x, y, z] = vector.to_array().map(double);
        Self { x, y, z }
    }
}

impl From<Quat> for TlQuat {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array().map(double);
        Self { x, y, z, w }
    }
}

impl From<StateHash> for TlHash {
    fn from(StateHash(bits): StateHash) -> Self {
        Self { low: bits as u64, high: (bits >> 64) as u64 }
    }
}
