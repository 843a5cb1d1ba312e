//! Ropes in a state, with what is attached to them.

mod cut;
mod draw;
mod ends;
pub(crate) mod even;
mod join;
pub(crate) mod lead;
mod leaders;
mod places;
mod redraw;
mod repose;
mod route;
mod sound;
mod stops;
mod surroundings;
pub(crate) mod teleport;
mod tie;
mod touch;
mod winch;
