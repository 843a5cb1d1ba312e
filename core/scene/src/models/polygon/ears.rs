//! Ear clipping (Meisters, "Polygons have ears", 1975).

use alloc::vec::Vec;

use super::Projection;

/// Cuts off ears while there are any. Gives them, and the corners that are left.
pub(super) fn clip(view: &Projection<'_>, mut corners: Vec<u32>) -> (Vec<[u32; 3]>, Vec<u32>) {
    let at = |corner: u32| view.vertices[corner as usize];
    let (mut ears, mut next, mut misses) = (Vec::new(), 0, 0);
    while corners.len() >= 3 && misses <= corners.len() {
        let count = corners.len();
        let [a, b, c] = [0, 1, 2].map(|step| corners[(next + step) % count]);
        let blocks = |&other: &u32| {
            [[a, b, other], [b, c, other], [c, a, other]].into_iter().all(|side| view.area(side) >= 0)
                && ![a, b, c].map(at).contains(&at(other))
        };
        if view.area([a, b, c]) > 0 && !corners.iter().any(blocks) {
            ears.push([a, b, c]);
            corners.remove((next + 1) % count);
            misses = 0;
        } else {
            (next, misses) = (next + 1, misses + 1);
        }
    }
    (ears, corners)
}
