//! The demo game: its rules with no window, and then the program.

mod program;
mod rules;
mod screen;
