//! Advances the state by one tick.

use crate::state::State;

/// Working memory. It is rebuilt from the state and decides nothing.
#[derive(Default)]
pub(crate) struct Solver {}

impl Solver {
    pub fn step(&mut self, state: &mut State) {
        let tick = state.header.tick + 1;
        state.header.events.retain(|event| event.tick == tick);
        state.header.tick = tick;
        state.parts_mut().for_each(|part| part.seal_quiet_pages());
    }
}
