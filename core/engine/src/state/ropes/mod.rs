//! Ropes in a state, with what is attached to them.

mod cut;
mod ends;
pub(crate) mod even;
mod places;
mod redraw;
mod repose;
mod sound;
mod touch;
mod winch;
