//! Makes one rope of two.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault};
use tautline_base::limits::{MAX_DRAWN_POINTS, MAX_MASS, MAX_ROPE_LENGTH, MAX_SEGMENTS, MAX_SPEED};

use super::{Rope, RopeCache, RopeEnd, Spacing};
use crate::{Fx, Vec3, Wide};

/// Two lists, of which the second starts with what the first ends with.
fn overlapped<T: Copy>(first: &[T], seam: T, second: impl Iterator<Item = T>) -> Vec<T> {
    first[..first.len() - 1].iter().copied().chain([seam]).chain(second.skip(1)).collect()
}

impl Rope {
    /// Swaps its start and its end. Other ropes' places stay as they were.
    pub(crate) fn reverse(&mut self) {
        self.keep_corners();
        let length = self.rest_length;
        let mirror = |places: &mut Vec<Fx>| {
            places.reverse();
            places.iter_mut().for_each(|along| *along = length - *along);
        };
        mirror(self.places_mut());
        mirror(&mut self.drawn_points);
        self.positions.reverse();
        self.velocities.reverse();
        self.tensions.reverse();
        self.end_tensions.reverse();
        self.cache.coils.reverse();
        self.cache.knotted.reverse();
        self.cache.knotted.iter_mut().for_each(|knot| *knot = [length - knot[1], length - knot[0]]);
        self.bends.reverse();
        self.bends.iter_mut().for_each(|bend| (bend.along, bend.slide) = (length - bend.along, -bend.slide));
        self.touches.iter_mut().for_each(|touch| touch.along = length - touch.along);
        core::mem::swap(&mut self.props.start_winch, &mut self.props.end_winch);
    }

    /// This rope with another that goes on from one of its ends, in the same direction. The two ends become one particle
    /// between them. Unless that `is_held`, it goes if it would only split one segment, as a cut's does.
    pub(crate) fn joined(mut self, end: RopeEnd, mut other: Self, is_held: bool) -> Checked<Self> {
        for rope in [&mut self, &mut other] {
            rope.keep_corners();
            rope.places_mut();
        }
        let parts @ [first, second] = if end == RopeEnd::End { [&self, &other] } else { [&other, &self] };
        let (mut rope, seam) = (self.clone(), first.segments());
        rope.lay_end_to_end(parts);
        rope.material_start -= if end == RopeEnd::End { Fx::ZERO } else { other.rest_length };
        let [lengths, inners] = [parts.map(|part| part.rest_length), parts.map(|part| part.spacing().inner)];
        let mass: Wide = parts.into_iter().map(|part| part.spacing().density * part.rest_length).sum();
        let count = lengths[0] / inners[0] + lengths[1] / inners[1];
        let inner =
            ((lengths[0] + lengths[1]) / count).clamp(inners[0].min(inners[1]), inners[0].max(inners[1]));
        let spacing = Spacing { inner, density: mass / (lengths[0] + lengths[1]).into() };
        rope.segmentation.spacing = Some(spacing);
        rope.fit_length();
        if !is_held && first.end_segment(1) + second.end_segment(0) <= inner + spacing.stub() {
            rope.take_particle(seam);
        }
        rope.check_joined(mass)?;
        rope.take_momentum_of(parts, mass);
        Ok(rope)
    }

    fn lay_end_to_end(&mut self, [first, second]: [&Self; 2]) {
        let (length, last) = (first.rest_length, first.segments() as usize);
        let met = |[a, b]: [&Vec<Vec3>; 2]| overlapped(a, (a[last] + b[0]).map(Fx::half), b.iter().copied());
        self.positions = met([&first.positions, &second.positions]);
        self.velocities = met([&first.velocities, &second.velocities]);
        let later = second.segmentation.places.iter().map(|&along| along + length);
        self.segmentation.places = overlapped(&first.segmentation.places, length, later);
        let later = second.drawn_points.iter().map(|&along| along + length);
        self.drawn_points = first.drawn_points.iter().copied().chain(later).collect();
        self.drawn_points.dedup();
        self.drawing.corners.clear();
        self.tensions = [&first.tensions[..], &second.tensions].concat();
        self.bends = [&first.bends[..], &second.bends].concat();
        self.bends[first.bends.len()..].iter_mut().for_each(|bend| bend.along += length);
        self.touches = [&first.touches[..], &second.touches].concat();
        self.touches[first.touches.len()..].iter_mut().for_each(|touch| touch.along += length);
        self.ignored = [&first.ignored[..], &second.ignored].concat();
        self.ignored.sort_unstable();
        self.ignored.dedup();
        self.end_tensions = [first.end_tensions[0], second.end_tensions[1]];
        (self.props.start_winch, self.props.end_winch) = (first.props.start_winch, second.props.end_winch);
        let later = second.cache.knotted.iter().map(|knot| knot.map(|along| along + length));
        let knotted = first.cache.knotted.iter().copied().chain(later).collect();
        let coils = [first.cache.coils[0], second.cache.coils[1]];
        self.cache = RopeCache { coils, knotted, ..Default::default() };
    }

    fn check_joined(&self, mass: Wide) -> Checked {
        let excess = |size: Fx, most: Fx, unit: &str| match size > most {
            true => Err(Fault::new(
                "other",
                format!("would make a rope of {size} {unit}, but the most is {most}"),
            )),
            false => Ok(()),
        };
        let count = |count: u32| Fx::ONE.times(count);
        excess(self.rest_length, MAX_ROPE_LENGTH, "m")?;
        excess(mass.to_fx(), MAX_MASS, "kg")?;
        excess(count(self.segments()), count(MAX_SEGMENTS), "segments")?;
        excess(count(self.drawn_points.len() as u32), count(MAX_DRAWN_POINTS), "drawn points")
    }

    /// What its particles add to the mean velocity of some mass.
    fn velocity_within(&self, mass: Wide) -> Vec3 {
        let part = |(index, velocity): (u32, &Vec3)| {
            velocity.map(|part| (self.particle_mass(index) / mass * part).to_fx())
        };
        (0..).zip(&self.velocities).map(part).sum()
    }

    /// Its mass is now spread evenly. The motion about its centre of mass is slowed by as much as the lighter part has gained,
    /// so that it has no more energy either.
    fn take_momentum_of(&mut self, parts: [&Self; 2], mass: Wide) {
        let (wanted, mean) = (
            parts.into_iter().map(|part| part.velocity_within(mass)).sum::<Vec3>(),
            self.velocity_within(mass),
        );
        let kept = (parts[0].spacing().density.min(parts[1].spacing().density) / self.spacing().density)
            .to_fx()
            .min(Fx::ONE);
        for velocity in self.velocities.iter_mut().chain(self.bends.iter_mut().map(|bend| &mut bend.velocity))
        {
            *velocity = (wanted + (*velocity - mean) * kept).shortened_into(MAX_SPEED);
        }
    }
}
