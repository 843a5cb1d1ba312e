//! Operators that follow from a type's `+`, `-` and `*`.

/// Implements `+=`, `-=` and `Sum` for a type with `+`, `-` and `ZERO`.
macro_rules! additive {
    ($type:ty) => {
        impl core::ops::AddAssign for $type {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl core::ops::SubAssign for $type {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }

        impl core::iter::Sum for $type {
            fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
                terms.fold(Self::ZERO, |sum, term| sum + term)
            }
        }
    };
}

/// Implements one binary operator from an expression.
macro_rules! binary {
    ($trait:ident::$method:ident($a:ident: $left:ty, $b:ident: $right:ty) -> $output:ty $body:block) => {
        impl core::ops::$trait<$right> for $left {
            type Output = $output;

            #[inline(always)]
            fn $method(self, $b: $right) -> $output {
                let $a = self;
                $body
            }
        }
    };
}

/// Implements text and serde forms for a newtype over a `fixed` number. Serde sees the raw bits.
macro_rules! number_forms {
    ($type:ident, $bits:ty) => {
        impl core::fmt::Display for $type {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(&self.0, formatter)
            }
        }

        impl core::fmt::Debug for $type {
            fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(&self.0, formatter)
            }
        }

        impl serde::Serialize for $type {
            #[inline(always)]
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_struct(stringify!($type), &self.to_bits())
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                struct $type($bits);
                <$type>::deserialize(deserializer).map(|raw| Self::from_bits(raw.0))
            }
        }
    };
}

pub(super) use additive;
pub(super) use binary;
pub(super) use number_forms;
