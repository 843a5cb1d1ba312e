//! Cuts a face into triangles, one ear at a time, since a fan would cover a concave face's notch.

use alloc::vec::Vec;

use tautline_engine::Vec3;

/// Appends a face's triangles, unless it has no area or no ear is left.
pub(super) fn triangulate(
    vertices: &[Vec3],
    mut corners: Vec<u32>,
    triangles: &mut Vec<[u32; 3]>,
) -> Option<()> {
    let at = |corner: u32| vertices[corner as usize].to_array();
    corners.dedup_by_key(|corner| at(*corner));
    if at(corners[0]) == at(corners[corners.len() - 1]) {
        corners.pop();
    }
    // Twice the signed area as seen along an axis. It is exact for any face within the limits.
    let area_along = |axis: usize, triangle: [u32; 3]| {
        let ([a, b, c], u, v) = (triangle.map(at), (axis + 1) % 3, (axis + 2) % 3);
        (b[u] - a[u]).product(c[v] - a[v]).saturating_sub((b[v] - a[v]).product(c[u] - a[u]))
    };
    let whole_along = |axis| {
        let fan = corners.windows(2).map(|edge| area_along(axis, [corners[0], edge[0], edge[1]]));
        (axis, fan.fold(0, i128::saturating_add))
    };
    let (axis, whole) =
        (0..3).map(whole_along).max_by_key(|(_, area)| area.unsigned_abs()).filter(|&(_, area)| area != 0)?;
    let turn = |triangle| area_along(axis, triangle).signum() * whole.signum();

    let (mut next, mut misses) = (0, 0);
    while corners.len() >= 3 {
        let count = corners.len();
        let [a, b, c] = [0, 1, 2].map(|step| corners[(next + step) % count]);
        let blocks = |&other: &u32| {
            [[a, b, other], [b, c, other], [c, a, other]].into_iter().all(|side| turn(side) >= 0)
                && ![a, b, c].map(at).contains(&at(other))
        };
        if turn([a, b, c]) > 0 && !corners.iter().any(blocks) {
            triangles.push([a, b, c]);
            corners.remove((next + 1) % count);
            misses = 0;
        } else if misses == count {
            return None;
        } else {
            (next, misses) = (next + 1, misses + 1);
        }
    }
    Some(())
}
