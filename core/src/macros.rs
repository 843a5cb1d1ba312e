//! Boilerplate that every kind of object shares.

/// Implements `Clone` so that `clone_from` reuses each field's buffers, which a derive does not.
/// Leaving a field out does not compile.
macro_rules! reusing_clone {
    ($type:ident $(<$param:ident>)? { $($field:ident),+ $(,)? }) => {
        impl $(<$param: Clone>)? Clone for $type $(<$param>)? {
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

/// Writes a definition's chained setters, each as `name(argument type) => field path`.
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

pub(crate) use {reusing_clone, setters};
