//! Turns TOML values into the library's types. No number passes through a float.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::str::FromStr;

use tautline_engine::{Fx, NumberError, Quat, Vec3, Wide};
use toml::Spanned;
use toml::de::DeValue;

use super::error::{Mistake, Read, excerpt};
use super::models::Models;

/// A key's value, or one item of it.
#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub key: &'static str,
    pub raw: &'a Spanned<DeValue<'a>>,
    pub models: &'a Models,
}

/// A type that a key can hold.
pub(super) trait FromValue: Sized {
    fn from_value(value: Value<'_>) -> Read<Self>;
}

impl<'a> Value<'a> {
    pub fn read<T: FromValue>(self) -> Read<T> {
        T::from_value(self)
    }

    pub fn at(self) -> usize {
        self.raw.span().start
    }

    pub fn mistake(self, problem: impl Display) -> Mistake {
        Mistake::new(self.at(), format!("`{}` {problem}", self.key)).key(self.key)
    }

    pub fn expected(self, what: &str) -> Mistake {
        let found = match self.raw.get_ref() {
            DeValue::String(text) => format!("the text \"{}\"", excerpt(text)),
            DeValue::Integer(number) => excerpt(&number.to_string()),
            DeValue::Float(number) => excerpt(number.as_str()),
            DeValue::Boolean(truth) => truth.to_string(),
            DeValue::Datetime(_) => "a date or time".into(),
            DeValue::Array(items) => format!("a list of {}", items.len()),
            DeValue::Table(_) => "a table".into(),
        };
        self.mistake(format!("needs {what}, not {found}"))
    }

    pub fn text(self) -> Read<&'a str> {
        self.raw.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    pub fn items(self, what: &str) -> Read<impl Iterator<Item = Value<'a>> + use<'a>> {
        let items = self.raw.get_ref().as_array().ok_or_else(|| self.expected(what))?;
        Ok(items.iter().map(move |raw| Value { raw, ..self }))
    }

    /// A list of exactly `N` items.
    pub fn array<T: FromValue, const N: usize>(self, what: &str) -> Read<[T; N]> {
        let items = self.items(what)?.map(Value::read).collect::<Read<Vec<T>>>()?;
        items.try_into().map_err(|_| self.expected(what))
    }

    /// What stands beside the word that this value is.
    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Read<T> {
        let given = self.text()?;
        choices.iter().find(|(word, _)| *word == given).map(|&(_, meaning)| meaning).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
            self.mistake(format!("cannot be \"{}\"", excerpt(given))).among(given, &words)
        })
    }

    fn integer(self) -> Option<i128> {
        let number = self.raw.get_ref().as_integer()?;
        Some(i128::from_str_radix(number.as_str(), number.radix()).unwrap_or(i128::MAX))
    }

    fn real<T: FromStr<Err = NumberError>>(self, range: &str) -> Read<T> {
        let parsed = match (self.raw.get_ref(), self.integer()) {
            (DeValue::Float(number), _) if number.as_str().ends_with(['n', 'f']) => {
                return Err(self.expected("a finite number"));
            }
            (DeValue::Float(number), _) => number.as_str().parse(),
            (_, Some(whole)) => whole.to_string().parse(),
            _ => return Err(self.expected("a number")),
        };
        parsed.map_err(|_| self.expected(&format!("a number within {range}")))
    }

    fn whole<T: TryFrom<i128> + Display>(self, least: T, most: T) -> Read<T> {
        // Programs that write scenes often spell 20 as 20.0.
        let exact = |real: Wide| (real.to_bits() as u64 == 0).then_some(real.to_bits() >> 64);
        let number = self.integer().or_else(|| self.read().ok().and_then(exact));
        let number = number.ok_or_else(|| self.expected("a whole number"))?;
        T::try_from(number).map_err(|_| self.expected(&format!("a whole number from {least} to {most}")))
    }
}

macro_rules! from_value {
    ($($type:ty = |$value:ident| $read:expr;)+) => {$(
        impl FromValue for $type {
            fn from_value($value: Value<'_>) -> Read<Self> {
                $read
            }
        }
    )+};
}
pub(super) use from_value;

from_value! {
    bool = |value| value.raw.get_ref().as_bool().ok_or_else(|| value.expected("true or false"));
    String = |value| value.text().map(String::from);
    u8 = |value| value.whole(Self::MIN, Self::MAX);
    i32 = |value| value.whole(Self::MIN, Self::MAX);
    u32 = |value| value.whole(Self::MIN, Self::MAX);
    u64 = |value| value.whole(Self::MIN, Self::MAX);
    Fx = |value| value.real("±2.1e9");
    Wide = |value| value.real("±9.2e18");
    Vec3 = |value| value.array::<Fx, 3>("a vector [x, y, z]").map(Vec3::from);
    Quat = |value| value.array("a quaternion [x, y, z, w]").map(|[x, y, z, w]| Quat::new(x, y, z, w));
    [Wide; 3] = |value| value.array("a list of three numbers");
    Vec<Vec3> = |value| value.items("a list of vectors [x, y, z]")?.map(Value::read).collect();
}

/// A set of axes, such as `["x", "z"]`.
impl FromValue for [bool; 3] {
    fn from_value(value: Value<'_>) -> Read<Self> {
        let mut axes = [false; 3];
        for axis in value.items(r#"a list of axes such as ["x", "z"]"#)? {
            axes[axis.choice(&[("x", 0), ("y", 1), ("z", 2)])?] = true;
        }
        Ok(axes)
    }
}

/// TOML has no null, so the word "none" clears an optional property.
impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value<'_>) -> Read<Self> {
        match value.raw.get_ref().as_str() {
            Some("none") => Ok(None),
            Some(_) => value.read().map(Some).map_err(|mistake| Mistake {
                message: format!("{}; \"none\" clears it", mistake.message),
                ..mistake
            }),
            None => value.read().map(Some),
        }
    }
}
