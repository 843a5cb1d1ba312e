//! Ropes as tubes, from the library's `RopeDrawing`.

use std::collections::BTreeMap;

use dockside::rules::tackle::Condition;
use macroquad::math::Mat4;
use tautline::draw::{RopeDrawing, Style};
use tautline::{Error, RopeId};

use super::canvas::{Canvas, Finish};
use super::moment::Moment;

pub struct Ropes {
    blank: RopeDrawing,
    /// A drawing remembers how its rope was turned, so each rope keeps its own.
    drawings: BTreeMap<RopeId, RopeDrawing>,
}

impl Ropes {
    pub fn new() -> Result<Self, Error> {
        // The ropes have very few segments, to keep rollbacks cheap. A spline hides that.
        let style = Style::default().smooth(true).segments(16).sides(6).v_per_metre(true);
        Ok(Self { blank: RopeDrawing::new(style)?, drawings: BTreeMap::new() })
    }

    pub fn draw(&mut self, canvas: &mut Canvas, moment: &Moment<'_>) {
        self.drawings.retain(|id, _| moment.after.rope(*id).is_some());
        for tackle in moment.game.cranes.iter().map(|crane| &crane.tackle) {
            for id in tackle.ropes() {
                let rope = &moment.after[id];
                let drawing = self.drawings.entry(id).or_insert_with(|| self.blank.clone());
                drawing.update_between(moment.before.rope(id).unwrap_or(rope), rope, moment.share);
                let color = match tackle.condition {
                    _ if tackle.slings.contains(&id) => 0xffd23f,
                    Condition::Guarded { .. } => 0x8ff5ff,
                    _ => 0xf2e4c4,
                };
                canvas.mesh(drawing.mesh(), Mat4::IDENTITY, Finish::Strands.of(color));
            }
        }
    }
}
