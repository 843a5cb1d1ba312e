//! The least and the greatest of each component over a rope's or an actor's vectors.

use tautline_base::dispatch;
use tautline_base::simd::Level;
use tautline_base::simd::triples::Triples;
use tautline_geometry::Aabb;

use crate::Vec3;

/// The bounds of some points.
pub(crate) fn bounds(points: &[Vec3], simd: Level) -> Aabb {
    dispatch!(simd, backend => extremes::<_, false>(backend.triples(), points))
}

/// The bounds of zero and the steps from each vector to the next.
pub(crate) fn step_bounds(vectors: &[Vec3], simd: Level) -> Aabb {
    dispatch!(simd, backend => extremes::<_, true>(backend.triples(), vectors))
}

#[inline(always)]
fn extremes<T: Triples, const OF_STEPS: bool>(triples: T, vectors: &[Vec3]) -> Aabb {
    let Some((&first, rest)) = vectors.split_first() else { return Aabb::EMPTY };
    let mut last = triples.pack(first.into());
    let start = if OF_STEPS { triples.sub(last, last) } else { last };
    let (mut least, mut most) = (start, start);
    for &vector in rest {
        let vector = triples.pack(vector.into());
        let item = if OF_STEPS { triples.sub(vector, last) } else { vector };
        (least, most, last) = (triples.min(least, item), triples.max(most, item), vector);
    }
    Aabb { min: triples.unpack(least).into(), max: triples.unpack(most).into() }
}
