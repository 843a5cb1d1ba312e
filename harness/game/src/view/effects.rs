//! Sparks, spray and words that float up. They are no part of the state, so they never roll back.

use dockside::rules::{Dockside, Side};
use macroquad::prelude::{Color, Mat4, Vec3, WHITE, vec3};
use macroquad::rand::gen_range;
use tautline::{Event, EventKind, Fx, World};

use super::canvas::Canvas;
use super::color_of;
use super::moment::float;

struct Speck {
    position: Vec3,
    velocity: Vec3,
    color: Color,
    seconds_left: f32,
}

pub struct Caption {
    pub text: String,
    pub position: Vec3,
    pub color: Color,
    pub seconds_left: f32,
}

#[derive(Default)]
pub struct Effects {
    specks: Vec<Speck>,
    /// The middle of each ring on the water, and its age.
    ripples: Vec<(Vec3, f32)>,
    pub captions: Vec<Caption>,
    scores: [u32; 2],
}

impl Effects {
    /// An event can come some ticks late, so what it names may be gone.
    pub fn hear(&mut self, event: &Event, world: &World) {
        match event.kind {
            EventKind::RopeCut(rope, _) => {
                if let Some(end) = world.rope(rope).and_then(|rope| rope.points().last()).map(float) {
                    self.burst(end, 50, 7.0, Color::from_hex(0xffd36b));
                    self.say("CUT!".into(), end, WHITE);
                }
            }
            EventKind::Hooked(_, lugs) => {
                if let Some(middle) = world.loop_group(lugs).and_then(|lugs| world.centroid(lugs.points())) {
                    self.burst(float(middle), 12, 3.0, Color::from_hex(0xa6ff9e));
                }
            }
            _ => {}
        }
    }

    /// Finds what raises no event: a splash, and a change in the confirmed score.
    pub fn watch(&mut self, before: &World, after: &World, game: &Dockside, confirmed: &Dockside) {
        let (crates, blocks) = (game.cargo.crates(), game.cranes.iter().map(|crane| crane.tackle.block));
        let surface = Fx::from_ratio(1, 2);
        for id in crates.map(|item| item.body).chain(blocks) {
            let (body, was_dry) =
                (&after[id], before.body(id).is_some_and(|body| body.position().y > surface));
            if was_dry && body.position().y <= surface && body.velocity().y < -Fx::ONE {
                let middle = float(body.position()) * vec3(1.0, 0.0, 1.0) + Vec3::Y * 0.03;
                self.burst(middle, 40, 2.0 - body.velocity().y.to_f32() * 0.4, Color::from_hex(0xe4f8ff));
                self.ripples.push((middle, 0.0));
            }
        }
        for side in Side::BOTH {
            let score = confirmed.score(side);
            let gain = i64::from(score) - i64::from(std::mem::replace(&mut self.scores[side.seat()], score));
            if gain != 0 {
                let place =
                    float(after[game.shipping.barge].position()) + vec3([-2.0, 2.0][side.seat()], 2.5, 0.0);
                self.say(format!("{gain:+}"), place, color_of(side));
            }
        }
    }

    pub fn draw(&mut self, glows: &mut Canvas, seconds: f32) {
        self.ripples.retain_mut(|(middle, age)| {
            let (radius, alpha) = (0.8 + 1.8 * *age, 0.7 * (1.0 - *age / 1.5));
            glows.ring(*middle, [radius, radius + 0.2, radius + 0.2], 0.0, WHITE.with_alpha(alpha));
            *age += seconds;
            *age < 1.5
        });
        self.specks.retain_mut(|speck| {
            let streak = [speck.position, speck.position + speck.velocity * 0.03];
            glows.bar(Mat4::IDENTITY, streak, 0.08 * speck.seconds_left, speck.color);
            speck.velocity.y -= 9.8 * seconds;
            speck.position += speck.velocity * seconds;
            speck.seconds_left -= seconds;
            speck.seconds_left > 0.0
        });
        self.captions.retain_mut(|caption| {
            caption.position.y += 1.5 * seconds;
            caption.seconds_left -= seconds;
            caption.seconds_left > 0.0
        });
    }

    fn burst(&mut self, position: Vec3, count: usize, speed: f32, color: Color) {
        self.specks.extend((0..count).map(|_| {
            let velocity = vec3(gen_range(-0.6, 0.6), gen_range(0.2, 1.0), gen_range(-0.6, 0.6)) * speed;
            Speck { position, velocity, color, seconds_left: gen_range(0.4, 0.9) }
        }));
    }

    fn say(&mut self, text: String, position: Vec3, color: Color) {
        self.captions.push(Caption { text, position, color, seconds_left: 1.4 });
    }
}
