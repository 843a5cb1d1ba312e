//! Boilerplate that every kind of object shares.

/// Implements `Clone` so that `clone_from` reuses each field's buffers, which a derive does not.
/// Leaving a field out does not compile.
#[macro_export]
macro_rules! reusing_clone {
    ($type:ident { $($field:ident),+ $(,)? }) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                let Self { $($field),+ } = source;
                $(self.$field.clone_from($field);)+
            }
        }
    };
}

/// Implements `Clone` for a type that is plain data but for the listed fields, so that `clone_from` copies the rest
/// straight across. The derived one builds the value on the stack, and reading that back stalls the processor.
#[macro_export]
macro_rules! copying_clone {
    ($type:ident { $($field:ident),+ }) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone(),)+ ..*self }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
                *self = Self { $($field: core::mem::take(&mut self.$field),)+ ..*source };
            }
        }
    };
}

/// Writes a definition's chained setters, each as `name(argument type) => field path`.
#[macro_export]
macro_rules! setters {
    ($($(#[$doc:meta])+ $name:ident($type:ty) => $($path:ident).+;)+) => {$(
        $(#[$doc])+
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$($path).+ = $name.into();
            self
        }
    )+};
}
