//! Scores, the clock, the keys and the readout.

use dockside::rules::barge::FULL_LOAD;
use dockside::rules::harbour::category;
use dockside::rules::{Dockside, FIRST_TICK, Side, TICK_RATE};
use macroquad::prelude::*;
use tautline::net::Stage;
use tautline::{BodyId, Filter, HookState, World, fx};

use super::color_of;
use super::effects::Effects;
use super::moment::Moment;
use super::renderer::{EYE, camera};
use crate::Failure;
use crate::keys::LEGENDS;
use crate::meter::Meter;
use crate::options::Options;
use crate::session::Session;

const PANEL: Color = Color::new(0.05, 0.09, 0.13, 0.72);
const FAINT: Color = Color::new(0.8, 0.87, 0.92, 1.0);
/// How much of a text's width lies to the left of its place.
const LEFT: f32 = 0.0;
const CENTRED: f32 = 0.5;

pub struct Hud {
    font: Font,
}

/// Pixels for each unit of the layout, which is at least 1,280 by 720 units.
fn scale() -> f32 {
    (screen_width() / 1280.0).min(screen_height() / 720.0)
}

fn extent() -> Vec2 {
    vec2(screen_width(), screen_height()) / scale()
}

fn panel(corner: Vec2, size: Vec2, color: Color) {
    let (corner, size) = (corner * scale(), size * scale());
    draw_rectangle(corner.x, corner.y, size.x, size.y, color);
}

impl Hud {
    pub fn new() -> Result<Self, Failure> {
        Ok(Self { font: load_ttf_font_from_bytes(dejavu::sans::bold())? })
    }

    /// Writes what belongs to a place in the harbour.
    pub fn label(&self, moment: &Moment<'_>, effects: &Effects) {
        let matrix = camera().matrix();
        let on_screen =
            |place: Vec3| (matrix.project_point3(place).truncate() * vec2(0.5, -0.5) + 0.5) * extent();
        for item in moment.game.cargo.crates() {
            let middle = moment.position(item.body);
            if middle.y > 0.0 && is_in_sight(moment.after, item.body) {
                let place = on_screen(middle + vec3(0.0, -0.3, 0.7));
                self.write(&item.points.to_string(), place, 18.0, CENTRED, WHITE);
            }
        }
        for caption in &effects.captions {
            let color = caption.color.with_alpha((caption.seconds_left * 2.0).min(1.0));
            self.write(&caption.text, on_screen(caption.position), 44.0, CENTRED, color);
        }
    }

    pub fn draw(&self, options: &Options, session: &Session, meter: &Meter) {
        let ((world, game), size) = (session.present(), extent());
        self.draw_scores(world, game, session.confirmed_game());
        for side in Side::BOTH {
            let corner = vec2([16.0, size.x - 246.0][side.seat()], size.y - 16.0);
            let status =
                if session.has_left(side) { "Has left the match" } else { status(world, game, side) };
            self.draw_controls(corner, options, side, status);
        }
        self.draw_readout(session, meter);
        if let Some((headline, detail)) = banner(options, session) {
            let middle = size * vec2(0.5, 0.3);
            panel(vec2(0.0, middle.y - 62.0), vec2(size.x, 114.0), PANEL);
            self.write(&headline, middle, 52.0, CENTRED, WHITE);
            self.write(&detail, middle + vec2(0.0, 34.0), 18.0, CENTRED, FAINT);
        }
    }

    fn draw_scores(&self, world: &World, game: &Dockside, confirmed: &Dockside) {
        let middle = extent().x / 2.0;
        panel(vec2(middle - 90.0, 12.0), vec2(180.0, 66.0), PANEL);
        let ticks_left = game.last_tick.saturating_sub(world.tick().max(FIRST_TICK));
        let seconds = ticks_left.div_ceil(TICK_RATE.into());
        let clock = format!("{}:{:02}", seconds / 60, seconds % 60);
        self.write(&clock, vec2(middle, 46.0), 32.0, CENTRED, if seconds <= 10 { GOLD } else { WHITE });
        let barge = match game.cargo.aboard().count() {
            _ if game.shipping.is_casting_off() => "casting off!".into(),
            _ if game.shipping.outbound.is_some() => "next barge".into(),
            count => format!("{count} of {FULL_LOAD} aboard"),
        };
        self.write(&barge, vec2(middle, 69.0), 15.0, CENTRED, FAINT);
        for side in Side::BOTH {
            let left = middle + [-180.0, 90.0][side.seat()];
            panel(vec2(left, 12.0), vec2(90.0, 66.0), color_of(side));
            self.write(&confirmed.score(side).to_string(), vec2(left + 45.0, 61.0), 44.0, CENTRED, WHITE);
        }
    }

    /// `corner` is the lower left one.
    fn draw_controls(&self, corner: Vec2, options: &Options, side: Side, status: &str) {
        let legend = if options.has_keys(side) { &LEGENDS[side.seat()][..] } else { &[] };
        let height = if legend.is_empty() { 0.0 } else { 100.0 };
        let top = corner - vec2(0.0, height);
        panel(top - vec2(0.0, 30.0), vec2(230.0, 30.0), color_of(side));
        self.write(status, top + vec2(12.0, -9.0), 15.0, LEFT, WHITE);
        panel(top, vec2(230.0, height), PANEL);
        for (row, (keys, action)) in legend.iter().enumerate() {
            let line = top + vec2(12.0, 22.0 + 22.0 * row as f32);
            self.write(keys, line, 15.0, LEFT, GOLD);
            self.write(action, line + vec2(92.0, 0.0), 15.0, LEFT, FAINT);
        }
    }

    fn draw_readout(&self, session: &Session, meter: &Meter) {
        let mut lines = vec![format!("frame {:.0} ms   {}", get_frame_time() * 1e3, meter.cost)];
        if let Some(online) = session.online() {
            let (latency, loss) =
                (online.bad_link.latency.as_millis(), online.bad_link.loss.to_f32() * 100.0);
            let state = if online.is_link_bad { "on" } else { "off" };
            lines[0] += &format!("   Tab: +{latency} ms, {loss:.0}% loss is {state}");
            lines.push(meter.rollbacks.clone());
        }
        let foot = extent() * vec2(0.5, 1.0) - vec2(0.0, 12.0);
        for (row, line) in lines.iter().enumerate() {
            self.write(line, foot - vec2(0.0, 19.0 * row as f32), 15.0, CENTRED, FAINT);
        }
    }

    fn write(&self, text: &str, place: Vec2, size: f32, alignment: f32, color: Color) {
        let (font, font_size) = (Some(&self.font), (size * scale()).max(4.0) as u16);
        let place =
            (place * scale() - Vec2::X * measure_text(text, font, font_size, 1.0).width * alignment).round();
        let shadow = (f32::from(font_size) / 16.0).ceil();
        for (offset, color) in [(shadow, BLACK.with_alpha(color.a * 0.55)), (0.0, color)] {
            let params = TextParams { font, font_size, color, ..Default::default() };
            draw_text_ex(text, place.x + offset, place.y + offset, params);
        }
    }
}

/// Whether no other crate hides the front of this one.
fn is_in_sight(world: &World, body: BodyId) -> bool {
    let front = world[body].position() + tautline::vec3!(0, -0.2, 0.6);
    let others = Filter::default().mask(category::CRATE).skip(body);
    !world.cast_ray(front, EYE - front, fx!(20), others).is_ok_and(|hit| hit.is_some())
}

fn status(world: &World, game: &Dockside, side: Side) -> &'static str {
    let tackle = &game.cranes[side.seat()].tackle;
    let hooks = &world[tackle.hooks];
    match hooks.state() {
        _ if tackle.is_cut() => "Cut! Rigging again",
        _ if tackle.is_sawing() => "Sawing",
        HookState::Hooked => "Hooked: to the barge",
        HookState::Hooking => "Hooking: come lower",
        HookState::InRange => "In range: hook it",
        _ if hooks.props().hook => "Hooks armed",
        _ => "Lower onto a crate",
    }
}

fn banner(options: &Options, session: &Session) -> Option<(String, String)> {
    if session.is_over() {
        let headline = match session.confirmed_game().leader() {
            Some(side) => format!("{} WINS", side.name().to_uppercase()),
            None => "A DRAW".into(),
        };
        let keys = if options.allows_rematch() { "Enter plays again. Esc quits." } else { "Esc quits." };
        return Some((headline, keys.into()));
    }
    if let Some(online) = session.online().filter(|online| online.peer.stage() == Stage::Waiting) {
        let rival = online.side.rival();
        let detail = format!("at {}. Start it with --online {}", options.players[rival.seat()], rival.name());
        return Some((format!("Waiting for {}", rival.name()), detail));
    }
    let goal = "Hook crates and set them on the barge. Steal your rival's, or saw through the rope.";
    (session.present().0.tick() < FIRST_TICK).then(|| ("DOCKSIDE".into(), goal.into()))
}
