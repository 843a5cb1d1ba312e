//! The kinds of object that a scene has tables for.

macro_rules! kinds {
    ($(
        $_object:ident($_id:ident): $($_method:ident),+
        in $_store:ident $_parts:tt [$($kind:ident $table:ident = $rank:literal),+];
    )+) => {
        kinds!(@tables $($($kind $table $rank)+)+);
    };
    (@tables $($kind:ident $table:ident $rank:literal)+) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(super) enum Kind {
            $($kind = $rank),+
        }

        impl Kind {
            /// In the order in which the objects of one tick are created.
            pub const ALL: &[Self] = &{
                let mut all = [$(Self::$kind),+];
                $(all[$rank] = Self::$kind;)+
                all
            };

            /// The name of its tables.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($table)),+
                }
            }
        }
    };
}

tautline_base::object_kinds!(kinds);
