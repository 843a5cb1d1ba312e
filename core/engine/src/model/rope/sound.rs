//! What a game's audio needs of a rope.

use alloc::format;

use serde::{Deserialize, Serialize};
use tautline_base::error::{Checked, Fault, within};

use crate::model::particles::Particles;
use crate::tolerances::{AUDIBLE_SPEED, SLEEP_TIME};
use crate::{Fx, Place, Rope, Vec3};

/// Where a rope's sound is, and how the rope moves there.
///
/// ```
/// # use tautline_engine as tautline;
/// use tautline::{EventKind, Fx, RopeDef, World, fx, vec3};
///
/// let mut world = World::default();
/// let def = RopeDef::through([vec3!(0, 0, 0), vec3!(4, 0, 0)]).segments(4).sound(1, fx!(0.5));
/// let rope = world.create_rope(def)?;
/// let sound = world[rope].sound().unwrap();
/// assert_eq!((sound.position, sound.angle), (vec3!(1.5, 0, 0), Fx::PI));
/// world.step();
/// assert_eq!(world.events()[0].kind, EventKind::RopeStarted(rope));
/// # Ok::<(), tautline::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sound {
    /// How many metres of rope lie before it.
    pub along: Fx,
    /// In the world.
    pub position: Vec3,
    /// In m/s.
    pub velocity: Vec3,
    /// Between the two segments at the nearest particle, in radians: π if straight, and at the ends.
    pub angle: Fx,
    /// Whether the rope has started moving, and not yet come to rest.
    pub is_moving: bool,
}

/// The state of a rope's sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Speaker {
    pub along: Fx,
    /// While the rope counts as moving, for how many ticks it has been under its sleep speed.
    pub(crate) still: Option<u16>,
}

impl Rope {
    /// Its sound, if it was given one. Only then does it raise
    /// [`RopeStarted`](crate::EventKind::RopeStarted) and [`RopeStopped`](crate::EventKind::RopeStopped).
    pub fn sound(&self) -> Option<Sound> {
        let Speaker { along, still } = self.speaker?;
        Some(Sound {
            along,
            position: self.position_at(Place::At(along))?,
            velocity: self.velocity_at(Place::At(along))?,
            angle: self.angle_at(self.particle_at(along) as usize),
            is_moving: still.is_some(),
        })
    }

    fn angle_at(&self, particle: usize) -> Fx {
        let arm = |to: usize| (*self.positions.get(to)? - self.positions[particle]).normalized();
        match (particle.checked_sub(1).and_then(arm), arm(particle + 1)) {
            (Some(back), Some(on)) => back.cross(on).length().atan2(back.dot(on)),
            _ => Fx::PI,
        }
    }

    /// Puts its sound at an offset along a segment, or takes it away.
    pub(crate) fn set_sound(&mut self, place: Option<(u32, Fx)>) -> Checked {
        let along = place.map(|(segment, offset)| self.along_segment(segment, offset)).transpose()?;
        let still = self.speaker.and_then(|speaker| speaker.still);
        self.speaker = along.map(|along| Speaker { along, still });
        Ok(())
    }

    fn along_segment(&self, segment: u32, offset: Fx) -> Checked<Fx> {
        let last = self.segments() - 1;
        if segment > last {
            return Err(Fault::new("sound", format!("asks for segment {segment}, but the last is {last}")));
        }
        if !(Fx::ZERO..=Fx::ONE).contains(&offset) {
            return Err(Fault::new("sound", format!("has the offset {offset}, which must be from 0 to 1")));
        }
        let [from, to] = [segment, segment + 1].map(|particle| self.along_particle(particle));
        Ok(from + (to - from) * offset)
    }

    pub(super) fn check_sound(&self) -> Checked {
        self.speaker.map_or(Ok(()), |speaker| within("sound", speaker.along, Fx::ZERO..=self.rest_length))
    }

    /// A speaker's count after this tick. It takes as long to stop as to fall asleep, so that the
    /// top of a swing is no rest.
    pub(crate) fn stillness(&self, still: Option<u16>, tick_rate: u32) -> Option<u16> {
        let wait = SLEEP_TIME.times(tick_rate).to_int() as u16;
        match still {
            _ if !self.is_awake() => None,
            None => self.is_faster_than(self.sleep_speed().max(AUDIBLE_SPEED)).then_some(0),
            Some(_) if self.is_faster_than(self.sleep_speed()) => Some(0),
            Some(ticks) => Some(ticks.saturating_add(1)).filter(|&ticks| ticks < wait),
        }
    }
}
