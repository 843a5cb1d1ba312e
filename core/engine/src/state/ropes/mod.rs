//! Ropes in a state, with what is attached to them.

mod cut;
mod ends;
mod places;
mod redraw;
mod repose;
mod sound;
mod touch;
mod winch;
