//! All that is drawn. Floats start here, and nothing here can change the world or the game.

mod canvas;
mod cranes;
mod effects;
mod freight;
mod hud;
mod moment;
mod renderer;
mod ropes;
mod scenery;

use dockside::rules::{Side, barge};
use macroquad::color::Color;
use macroquad::time::get_frame_time;
use tautline::draw::Mesh;
use tautline::{Event, World};

pub use canvas::{BATCH_INDICES, BATCH_VERTICES};

use crate::Failure;
use crate::meter::Meter;
use crate::options::Options;
use crate::session::Session;
use canvas::Canvas;
use effects::Effects;
use hud::Hud;
use moment::Moment;
use renderer::Renderer;
use ropes::Ropes;

fn color_of(side: Side) -> Color {
    Color::from_hex([0xe8503a, 0x3b8fe8][side.seat()])
}

pub struct View {
    /// The last two ticks, as they are shown. A frame falls between them.
    before: World,
    after: World,
    scenery: Canvas,
    solids: Canvas,
    /// What is translucent, unlit and casts no shadow.
    glows: Canvas,
    hull: Mesh,
    ropes: Ropes,
    effects: Effects,
    renderer: Renderer,
    hud: Hud,
}

impl View {
    pub fn new(session: &Session) -> Result<Self, Failure> {
        let mut view = Self {
            before: World::default(),
            after: World::default(),
            scenery: scenery::build(Canvas::new()?),
            solids: Canvas::new()?,
            glows: Canvas::new()?,
            hull: Mesh::of_shape(&barge::hull()?, 3)?,
            ropes: Ropes::new()?,
            effects: Effects::default(),
            renderer: Renderer::new()?,
            hud: Hud::new()?,
        };
        view.restart(session);
        Ok(view)
    }

    pub fn restart(&mut self, session: &Session) {
        self.effects = Effects::default();
        session.show(&mut self.before);
        session.show(&mut self.after);
    }

    /// Takes the newest tick, and its events.
    pub fn tick(&mut self, session: &Session, events: impl Iterator<Item = Event>) {
        std::mem::swap(&mut self.before, &mut self.after);
        session.show(&mut self.after);
        events.for_each(|event| self.effects.hear(&event, &self.after));
        self.effects.watch(&self.before, &self.after, session.present().1, session.confirmed_game());
    }

    /// Draws a frame at a `share` of the way from the tick before the newest to the newest.
    pub fn draw(&mut self, options: &Options, session: &Session, meter: &Meter, share: f32) {
        let moment = Moment { before: &self.before, after: &self.after, share, game: session.present().1 };
        let Self { solids, glows, .. } = self;
        solids.clear();
        glows.clear();
        cranes::draw(solids, glows, &moment);
        freight::draw(solids, glows, &moment, &self.hull);
        self.ropes.draw(solids, &moment);
        self.effects.draw(glows, get_frame_time());
        self.renderer.draw([&self.scenery, solids], glows, freight::wakes(&moment));
        self.hud.label(&moment, &self.effects);
        self.hud.draw(options, session, meter);
    }
}
