//! Carries what the solver has written in copies of the state back to the state.

use crate::state::State;

/// Runs code for each store. The solver changes the rest of the state only along with an event.
macro_rules! for_stores {
    ($work:ident) => {
        $work!(bodies, ropes, actors, attachments, joints, anchors, controls, areas, hook_groups, loop_groups)
    };
}

pub(super) fn begin_copy(copy: &mut State, state: &State) {
    copy.clone_from(state);
    macro_rules! begin {
        ($($store:ident),+) => {$(copy.$store.begin_log();)+};
    }
    for_stores!(begin);
}

/// Whether two of the copies have written to one object.
pub(super) fn collide<'a>(copies: impl Iterator<Item = &'a State> + Clone) -> bool {
    let is_shared = |log: fn(&State) -> &[bool]| {
        let slots = copies.clone().map(|copy| log(copy).len()).max().unwrap_or(0);
        (0..slots).any(|slot| copies.clone().filter(|copy| log(copy)[slot]).count() > 1)
    };
    macro_rules! any {
        ($($store:ident),+) => {$(is_shared(|copy| copy.$store.log()))||+};
    }
    for_stores!(any)
}

pub(super) fn take_written(state: &mut State, copy: &mut State) {
    macro_rules! take {
        ($($store:ident),+) => {$(state.$store.take_written(&mut copy.$store);)+};
    }
    for_stores!(take);
}
