//! A moment between two ticks, in the renderer's numbers.

use dockside::rules::Dockside;
use macroquad::math::{Mat4, Vec3};
use tautline::draw::matrix_between;
use tautline::{BodyId, Marker, World};

pub struct Moment<'a> {
    pub before: &'a World,
    pub after: &'a World,
    pub share: f32,
    /// The game at the later tick, so each of its ids is in `after`.
    pub game: &'a Dockside,
}

pub fn float(vector: tautline::Vec3) -> Vec3 {
    <[f32; 3]>::from(vector).into()
}

impl Moment<'_> {
    pub fn matrix(&self, body: BodyId) -> Mat4 {
        let after = self.after[body].pose();
        let before = self.before.body(body).map_or(after, |body| body.pose());
        Mat4::from_cols_array_2d(&matrix_between(before, after, self.share, tautline::Vec3::ZERO))
    }

    pub fn position(&self, body: BodyId) -> Vec3 {
        self.matrix(body).w_axis.truncate()
    }

    /// Each of a group's markers, with where to draw it.
    pub fn markers<'a, I: Iterator<Item = Marker>>(
        &'a self,
        list: impl Fn(&'a World) -> I,
    ) -> impl Iterator<Item = (Marker, Vec3)> {
        list(self.after).map(move |marker| {
            let before = list(self.before).find(|before| before.point == marker.point).unwrap_or(marker);
            (marker, float(before.position).lerp(float(marker.position), self.share))
        })
    }
}
