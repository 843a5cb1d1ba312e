//! Carries what the solver has written in copies of the state back to the state.
//!
//! That is only objects: the solver changes the rest of the state only along with an event.

use crate::state::State;

macro_rules! merge {
    ($($_object:ident($_id:ident): $_one:ident, $all:ident, $($_method:ident),+ in $_store:ident $_parts:tt $_tables:tt;)+) => {
        pub(super) fn begin_copy(copy: &mut State, state: &State) {
            copy.clone_from(state);
            $(copy.$all.begin_log();)+
        }

        /// Whether two of the copies have written to one object.
        pub(super) fn collide<'a>(copies: impl Iterator<Item = &'a State> + Clone) -> bool {
            $(overlap(copies.clone().map(|copy| copy.$all.log())))||+
        }

        pub(super) fn take_written(state: &mut State, copy: &mut State) {
            $(state.$all.take_written(&mut copy.$all);)+
        }
    };
}

tautline_base::object_kinds!(merge);

fn overlap<'a>(logs: impl Iterator<Item = &'a [bool]> + Clone) -> bool {
    let slots = logs.clone().map(<[bool]>::len).max().unwrap_or(0);
    (0..slots).any(|slot| logs.clone().filter(|log| log[slot]).count() > 1)
}
