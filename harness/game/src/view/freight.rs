//! The crates and the barges.

use dockside::rules::barge::UPPERWORKS;
use dockside::rules::cargo::{Crate, HALF_SIZE, LUGS};
use macroquad::prelude::{Color, Mat4, Vec3, Vec4, vec3, vec4};
use tautline::draw::Mesh;
use tautline::{BodyId, MarkerState};

use super::canvas::{Canvas, Finish};
use super::color_of;
use super::cranes::draw_marker;
use super::moment::{Moment, float};

pub fn draw(solids: &mut Canvas, glows: &mut Canvas, moment: &Moment<'_>, hull: &Mesh) {
    let (cargo, shipping) = (&moment.game.cargo, &moment.game.shipping);
    for item in cargo.crates().chain(shipping.outbound.iter().flat_map(|(_, load)| load)) {
        draw_crate(solids, moment.matrix(item.body), item);
        for (marker, position) in moment.markers(|world| world.loop_markers(item.lugs)) {
            if marker.point.is_some() && marker.state != MarkerState::OutOfRange {
                draw_marker(glows, marker, position);
            }
        }
    }
    barges(moment).for_each(|barge| draw_barge(solids, moment.matrix(barge), hull));
}

/// For the foam round each barge: its x, its z and its speed.
pub fn wakes(moment: &Moment<'_>) -> [Vec4; 2] {
    let mut wakes = barges(moment).map(|barge| {
        let at = moment.position(barge);
        vec4(at.x, at.z, moment.after[barge].velocity().x.to_f32(), 0.0)
    });
    [(); 2].map(|()| wakes.next().unwrap_or(Vec4::X * 1e3))
}

fn barges(moment: &Moment<'_>) -> impl Iterator<Item = BodyId> {
    let shipping = &moment.game.shipping;
    [shipping.barge].into_iter().chain(shipping.outbound.as_ref().map(|(barge, _)| *barge))
}

fn draw_crate(canvas: &mut Canvas, space: Mat4, item: &Crate) {
    let half = float(HALF_SIZE);
    let (panels, frame) = match item.points {
        1 => (Finish::Planks.of(0xc8955a), 0x7d5631),
        2 => (Finish::Ribs.of(0x47ad78), 0x28684a),
        _ => (Finish::Ribs.of(0xffcd3c), 0xb07d14),
    };
    canvas.cuboid(space, Vec3::ZERO, half - 0.04, panels);
    // The frame shows whose it is.
    let frame = item.owner.map_or(Color::from_hex(frame), color_of);
    for axis in 0..3 {
        let [along, u, v] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
        for corner in [u + v, u - v, v - u, -u - v] {
            canvas.cuboid(space, corner * (half - 0.08), along * half + (u + v) * 0.08, frame);
        }
    }
    for lug in LUGS.map(float) {
        canvas.drum(space, [lug - vec3(0.0, 0.06, 0.04), lug - vec3(0.0, 0.06, -0.04)], 0.13, 0x30363d);
    }
}

fn draw_barge(canvas: &mut Canvas, space: Mat4, hull: &Mesh) {
    canvas.mesh(hull, space, 0x2f4150);
    canvas.cuboid(space, Vec3::ZERO, vec3(3.4, 0.015, 2.1), Finish::Planks.of(0x9a8468));
    let [bulwarks @ .., (house, half_house)] = UPPERWORKS.map(|(middle, half)| (float(middle), float(half)));
    for (middle, half) in bulwarks {
        canvas.cuboid(space, middle, half + 0.01, 0xf1f1ea);
    }
    canvas.cuboid(space, house, half_house, 0xf1f1ea);
    canvas.cuboid(
        space,
        house + Vec3::Y * 0.35,
        vec3(half_house.x + 0.02, 0.2, half_house.z - 0.15),
        0x23435c,
    );
    canvas.cuboid(
        space,
        house + Vec3::Y * 0.35,
        vec3(half_house.x - 0.15, 0.2, half_house.z + 0.02),
        0x23435c,
    );
    canvas.cuboid(space, house + Vec3::Y * half_house.y, vec3(0.72, 0.05, 1.22), 0xf08a24);
    canvas.drum(space, [house + vec3(-0.2, 0.8, 0.0), house + vec3(-0.2, 1.5, 0.0)], 0.2, 0x30363d);
    canvas.drum(space, [vec3(4.6, 0.0, 0.0), vec3(4.6, 0.45, 0.0)], 0.22, 0xf08a24);
    for x in [-3.6, -1.4, 0.8, 3.0] {
        canvas.drum(space, [vec3(x, -0.3, 2.2), vec3(x, -0.3, 2.45)], 0.32, 0x1b1d20);
    }
}
