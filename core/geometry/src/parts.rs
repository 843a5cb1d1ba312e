//! What the parts of a compound and the triangles of a mesh have in place of their body's properties.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault, check_count, no_longer_than, within};
use tautline_base::limits::{MAX_FRICTION, MAX_PART_PROPS, MAX_ROLLING_RESISTANCE, MAX_SPEED};
use tautline_base::{Fx, Vec3, setters};

/// The properties of some parts or triangles of a shape. Each that is `None`, the default, is that of the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct PartProps {
    /// Any number that the game likes. Hits and touches carry it.
    pub tag: Option<u64>,
    /// The coefficient of friction.
    pub friction: Option<Fx>,
    /// From 0 to 1.
    pub restitution: Option<Fx>,
    /// The coefficient of rolling resistance.
    pub rolling_resistance: Option<Fx>,
    /// In the body's space, in m/s.
    pub surface_velocity: Option<Vec3>,
    /// The categories that it is in, one for each bit.
    pub categories: Option<u32>,
    /// The categories that it touches.
    pub mask: Option<u32>,
}

impl PartProps {
    setters! {
        /// Sets [`tag`](#structfield.tag).
        tag(u64) => tag;
        /// Sets [`friction`](#structfield.friction).
        friction(Fx) => friction;
        /// Sets [`restitution`](#structfield.restitution).
        restitution(Fx) => restitution;
        /// Sets [`rolling_resistance`](#structfield.rolling_resistance).
        rolling_resistance(Fx) => rolling_resistance;
        /// Sets [`surface_velocity`](#structfield.surface_velocity).
        surface_velocity(Vec3) => surface_velocity;
        /// Sets [`categories`](#structfield.categories).
        categories(u32) => categories;
        /// Sets [`mask`](#structfield.mask).
        mask(u32) => mask;
    }

    fn check(&self) -> Checked {
        within("friction", self.friction.unwrap_or_default(), Fx::ZERO..=MAX_FRICTION)?;
        within("restitution", self.restitution.unwrap_or_default(), Fx::ZERO..=Fx::ONE)?;
        within(
            "rolling_resistance",
            self.rolling_resistance.unwrap_or_default(),
            Fx::ZERO..=MAX_ROLLING_RESISTANCE,
        )?;
        no_longer_than("surface_velocity", self.surface_velocity.unwrap_or_default(), MAX_SPEED)
    }
}

/// Sets of properties, and which of them each part has. It is empty for a shape that has none.
#[derive(Clone, Default)]
pub(crate) struct PartTable {
    pub props: Vec<PartProps>,
    pub choices: Vec<u32>,
}

impl PartTable {
    pub fn new(props: &[PartProps], choices: &[u32], parts: usize) -> Checked<Self> {
        check_count("materials", props.len(), 1, MAX_PART_PROPS)?;
        props.iter().try_for_each(PartProps::check)?;
        if choices.len() != parts {
            return Err(Fault::new(
                "material_indices",
                format!("has {} entries, but there are {parts} parts or triangles", choices.len()),
            ));
        }
        if let Some(choice) = choices.iter().find(|&&choice| choice as usize >= props.len()) {
            return Err(Fault::new(
                "material_indices",
                format!("has {choice}, but there are only {} materials", props.len()),
            ));
        }
        Ok(Self { props: props.to_vec(), choices: choices.to_vec() })
    }

    #[inline]
    pub fn choice(&self, part: u32) -> Option<u32> {
        self.choices.get(part as usize).copied()
    }
}
