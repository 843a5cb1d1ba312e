//! One object at one tick, as the page draws and describes it. `viewer/src/format.js` mirrors this.

use std::borrow::Cow;
use std::fmt::Display;

use serde::Serialize;
use tautline::{Fx, Pose, Vec3};

/// Steps to a metre, a radian or a unit vector.
const STEPS: f64 = 1e4;
const ROTATION_STEPS: f64 = 1e5;
/// Steps to a unit of `asinh`, which is linear near zero and keeps four digits of what is large.
const READING_STEPS: f64 = 16_384.0;
/// In place of a reading that cannot be known. No number has so many steps.
const UNKNOWN: i64 = 1 << 24;
/// Steps to a unit of `asinh` for a force that only picks a colour or a size.
const SHADE_STEPS: f64 = 16.0;

pub type Text = Cow<'static, str>;

/// How a figure is drawn, whatever kind of object it is. Each form names the numbers that it takes.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "form", rename_all = "snake_case")]
pub enum Form {
    /// A pose. Without a mesh it is a small marker.
    Solid { mesh: Option<usize>, finish: Finish },
    /// A radius. Then for each vertex a point, the length along the material, and the shade of its tension.
    /// Without strands it is striped instead, and each vertex ends with a direction across it that turns with the material.
    Tube { stranded: bool },
    /// A point for each vertex of the mesh, which gives only its triangles.
    Sheet { mesh: usize },
    /// The radius of what is held. Then for each pin its point, and the point that it is braced to.
    Pins { to_world: bool },
    /// For the child and then the parent: the pivot, its brace, the axis and the zero direction.
    /// Then the child's centre, the travel, its two limits and the cone.
    Joint { hinges: bool, slides: bool, limited: bool, coned: bool },
    /// Where it is braced to the leader and to the follower, and each of the leader's points.
    Anchor,
    /// Two points, or none.
    Link,
    /// A pose, the half extents and the flow.
    Water,
    /// The same. Without extents it blows everywhere.
    Wind,
    /// For each marker a point, a radius, the index of its colour and whether it is a range.
    Markers { colors: Vec<[u8; 4]> },
    /// For each a point, a rough normal and the shade of its force.
    Contacts,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Dynamic,
    Kinematic,
    Fixed,
    Sensor,
}

/// The part of a figure that seldom changes, and is stored once.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Look {
    pub name: String,
    #[serde(flatten)]
    pub form: Form,
    /// One that has a reading's label is shown with that reading.
    pub facts: Vec<(Text, Text)>,
    /// The label, the unit and the count of numbers of each. The first is the one that is plotted.
    pub readings: Vec<(Text, &'static str, u8)>,
    /// The label of a reading, and of the one that it is plotted against.
    pub limits: Vec<(Text, &'static str)>,
}

pub struct Figure {
    /// Such as `body#0.0`. What comes before `#` is the object's kind.
    pub id: String,
    pub look: Look,
    pub is_asleep: bool,
    /// Broken or disabled.
    pub is_off: bool,
    readings: Vec<i64>,
    numbers: Vec<i64>,
}

impl Figure {
    pub fn new(id: impl Display, name: &str, form: Form) -> Self {
        let (facts, readings, limits) = Default::default();
        let look = Look { name: name.into(), form, facts, readings, limits };
        let (readings, numbers) = Default::default();
        Self { id: id.to_string(), look, is_asleep: false, is_off: false, readings, numbers }
    }

    pub fn fact(&mut self, label: impl Into<Text>, text: impl Into<Text>) -> &mut Self {
        self.look.facts.push((label.into(), text.into()));
        self
    }

    /// NaN is a value that cannot be known.
    pub fn reading(&mut self, label: impl Into<Text>, unit: &'static str, value: impl Real) -> &mut Self {
        self.look.readings.push((label.into(), unit, 1));
        let value = value.real();
        self.readings.push(if value.is_nan() { UNKNOWN } else { softly(value, READING_STEPS) });
        self
    }

    /// Plots the last reading against another, at the ticks that have that one.
    pub fn limited_by(&mut self, limit: &'static str) -> &mut Self {
        self.look.limits.extend(self.look.readings.last().map(|(label, ..)| (label.clone(), limit)));
        self
    }

    /// A reading that not every object of its kind has.
    pub fn optional(&mut self, label: &'static str, unit: &'static str, value: Option<Fx>) -> &mut Self {
        match value {
            Some(value) => self.reading(label, unit, value),
            None => self,
        }
    }

    pub fn vector_reading(&mut self, label: &'static str, unit: &'static str, value: Vec3) -> &mut Self {
        self.look.readings.push((label.into(), unit, 3));
        self.readings.extend(value.to_array().map(|part| softly(part.to_f64(), READING_STEPS)));
        self
    }

    pub fn whole(&mut self, number: i64) -> &mut Self {
        self.numbers.push(number);
        self
    }

    pub fn number(&mut self, value: Fx) -> &mut Self {
        self.whole((value.to_f64() * STEPS).round() as i64)
    }

    pub fn vector(&mut self, value: Vec3) -> &mut Self {
        self.number(value.x).number(value.y).number(value.z)
    }

    /// A unit vector to about a degree.
    pub fn rough_direction(&mut self, value: Vec3) -> &mut Self {
        self.numbers.extend(value.to_array().map(|part| (part.to_f64() * 32.0).round() as i64));
        self
    }

    pub fn pose(&mut self, Pose { position, rotation: turn }: Pose) -> &mut Self {
        self.vector(position);
        let parts = [turn.x, turn.y, turn.z, turn.w];
        self.numbers.extend(parts.map(|part| (part.to_f64() * ROTATION_STEPS).round() as i64));
        self
    }

    pub fn shade(&mut self, force: Fx) -> &mut Self {
        self.whole(softly(force.to_f64(), SHADE_STEPS))
    }

    /// Its flags, its readings and its form's numbers.
    pub fn frame(&self) -> Vec<i64> {
        let flags = i64::from(self.is_asleep) | i64::from(self.is_off) << 1;
        [&[flags], &self.readings[..], &self.numbers[..]].concat()
    }
}

fn softly(value: f64, steps: f64) -> i64 {
    (value.asinh() * steps).round() as i64
}

pub trait Real {
    fn real(self) -> f64;
}

impl Real for Fx {
    fn real(self) -> f64 {
        self.to_f64()
    }
}

impl Real for f64 {
    fn real(self) -> f64 {
        self
    }
}
