//! The cranes' moving parts, and the marks that show where each hook is.

use dockside::rules::crane::{Crane, SHEAVE};
use dockside::rules::harbour::category;
use dockside::rules::tackle::{BLOCK_RADIUS, SAW_RADIUS};
use macroquad::prelude::{Color, Mat4, Vec3, get_time, vec3};
use tautline::{Filter, Marker, fx};

use super::canvas::{Canvas, Finish};
use super::color_of;
use super::moment::{Moment, float};

const STEEL: u32 = 0x30363d;
/// The boom is drawn as a telescope of these.
const SECTIONS: u8 = 4;
const SECTION_LENGTH: f32 = 4.8;

pub fn draw(solids: &mut Canvas, glows: &mut Canvas, moment: &Moment<'_>) {
    for crane in &moment.game.cranes {
        let (turret, color) = (moment.matrix(crane.turret), color_of(crane.side));
        let sheave = moment.matrix(crane.boom).transform_point3(float(SHEAVE));
        draw_turret(solids, turret, color);
        draw_boom(solids, turret, turret.inverse().transform_point3(sheave).x, color);
        draw_block(solids, glows, moment, crane);
        if !crane.tackle.is_cut() {
            draw_plumb_line(glows, moment, crane);
        }
        for (marker, position) in moment.markers(|world| world.hook_markers(crane.tackle.hooks)) {
            // A hook that is not armed stays dull.
            match marker.point {
                Some(_) if moment.after[crane.tackle.hooks].props().hook => {
                    draw_marker(glows, marker, position)
                }
                Some(_) => solids.ball(position, 0.11, 0x9aa3ad),
                None => {}
            }
        }
    }
}

/// A ball of the library's hooking display, in its colour for the hook's state.
pub fn draw_marker(glows: &mut Canvas, marker: Marker, position: Vec3) {
    glows.ball(position, marker.size.to_f32(), Color::from(marker.color));
}

fn draw_turret(canvas: &mut Canvas, space: Mat4, color: Color) {
    canvas.drum(space, [vec3(0.0, -0.9, 0.0), vec3(0.0, -0.5, 0.0)], 1.0, STEEL);
    canvas.cuboid(space, vec3(-0.9, 0.0, 0.0), vec3(1.7, 0.5, 0.7), color);
    canvas.cuboid(space, vec3(-3.0, -0.1, 0.0), vec3(0.5, 0.75, 0.9), Finish::Hazard.of(0xf5c431));
    canvas.drum(space, [vec3(-1.6, 0.75, -0.45), vec3(-1.6, 0.75, 0.45)], 0.35, STEEL);
    for side in [-1.0, 1.0] {
        canvas.cuboid(space, vec3(0.2, -0.1, side * 1.05), vec3(0.6, 0.55, 0.35), 0xf1f1ea);
        canvas.cuboid(space, vec3(0.3, 0.08, side * 1.07), vec3(0.52, 0.24, 0.35), 0x23435c);
        canvas.bar(space, [vec3(0.0, 0.5, side * 0.5), vec3(-0.4, 2.2, 0.0)], 0.07, color);
    }
    canvas.bar(space, [vec3(-0.4, 2.2, 0.0), vec3(-3.0, 0.6, 0.0)], 0.03, STEEL);
    canvas.bar(space, [vec3(-0.4, 2.2, 0.0), vec3(4.4, 0.4, 0.0)], 0.03, STEEL);
}

fn draw_boom(canvas: &mut Canvas, space: Mat4, reach: f32, color: Color) {
    for section in 0..SECTIONS {
        let start = (reach - SECTION_LENGTH) * f32::from(section) / f32::from(SECTIONS - 1);
        let ends = [Vec3::X * start, Vec3::X * (start + SECTION_LENGTH)];
        let color = if section % 2 == 0 { color } else { Color::from_hex(0xf1f1ea) };
        canvas.girder(space, ends, 0.38 - 0.06 * f32::from(section), 6, color);
    }
    canvas.cuboid(space, Vec3::X * reach, vec3(0.3, 0.26, 0.3), color);
    canvas.drum(space, [vec3(reach - 0.25, -0.3, -0.12), vec3(reach - 0.25, -0.3, 0.12)], 0.3, STEEL);
}

fn draw_block(solids: &mut Canvas, glows: &mut Canvas, moment: &Moment<'_>, crane: &Crane) {
    let (space, radius) = (moment.matrix(crane.tackle.block), BLOCK_RADIUS.to_f32());
    let middle = space.w_axis.truncate();
    solids.ball(middle, radius, color_of(crane.side));
    solids.drum(space, [Vec3::Y * -0.05, Vec3::Y * 0.05], radius + 0.04, STEEL);
    if crane.tackle.is_sawing() {
        let (reach, turn) = (SAW_RADIUS.to_f32(), (get_time() * 17.0 % std::f64::consts::TAU) as f32);
        glows.ring(middle, [radius, reach, reach * 0.75], turn, Color::new(0.95, 0.97, 1.0, 0.85));
    } else if crane.tackle.can_saw(moment.after) {
        solids.ring(middle, [radius, radius + 0.22, radius + 0.08], 0.0, 0xdfe5ea);
    }
}

/// A ring on whatever is under the hook or its load. Depth is hard to judge without it.
fn draw_plumb_line(glows: &mut Canvas, moment: &Moment<'_>, crane: &Crane) {
    let lowest = crane.tackle.load(moment.after).unwrap_or(crane.tackle.block);
    let filter = Filter::default().mask(category::GROUND | category::CRATE | category::BARGE).skip(lowest);
    let below = moment.after.cast_ray(moment.after[lowest].position(), -tautline::Vec3::Y, fx!(20), filter);
    let height = below.ok().flatten().map_or(0.0, |hit| hit.point.y.to_f32().max(0.0));
    let top = moment.position(lowest);
    let foot = vec3(top.x, height + 0.08, top.z);
    if foot.y < top.y {
        glows.ring(foot, [0.45, 0.62, 0.62], 0.0, color_of(crane.side).with_alpha(0.9));
        glows.bar(Mat4::IDENTITY, [foot, top], 0.02, color_of(crane.side).with_alpha(0.45));
    }
}
