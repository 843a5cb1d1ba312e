//! A state as bytes.

use alloc::vec::Vec;

use tautline_base::codec;
use tautline_base::error::damaged;
use tautline_geometry::GeometryStore;

use super::State;
use crate::{Error, Shape};

/// The version of the physics. Two builds with the same revision give the same hashes.
pub const SIMULATION_REVISION: u32 = 2;

impl State {
    /// The geometry that it refers to.
    pub fn geometry(&self) -> GeometryStore {
        self.bodies
            .iter()
            .filter_map(|(_, body)| body.props.shape.as_ref().and_then(Shape::geometry))
            .collect()
    }

    /// Appends the model, then the solver's caches.
    pub fn encode(&self, bytes: &mut Vec<u8>) {
        codec::encode(self, bytes);
        self.parts().for_each(|part| part.encode_caches(bytes));
    }

    /// Reads and checks what [`encode`](Self::encode) wrote in a format version and under a simulation revision.
    pub fn decode(
        mut bytes: &[u8],
        [version, revision]: [u32; 2],
        geometry: &GeometryStore,
    ) -> Result<Self, Error> {
        let mut state: Self = codec::take_of_format(&mut bytes, version).map_err(damaged)?;
        state
            .bodies
            .values_mut()
            .try_for_each(|body| geometry.link(&mut body.props.shape, &body.props.name))?;
        state.adopt().map_err(damaged)?;
        if revision == SIMULATION_REVISION {
            state.parts_mut().try_for_each(|part| part.decode_caches(&mut bytes)).map_err(damaged)?;
            codec::decode::<()>(bytes).map_err(damaged)?;
        }
        Ok(state)
    }
}
