//! Turns the keyboard into inputs.

use std::collections::HashSet;

use dockside::rules::{Input, Side};
use macroquad::input::KeyCode::{self, *};
use macroquad::input::{get_keys_pressed, is_key_down};

use crate::options::Options;

struct Layout {
    /// The keys for less and for more, along x, y and z.
    travel: [[KeyCode; 2]; 3],
    hook: KeyCode,
    saw: KeyCode,
}

const LAYOUTS: [Layout; 2] = [
    Layout { travel: [[A, D], [F, R], [W, S]], hook: E, saw: Q },
    Layout { travel: [[Left, Right], [K, I], [Up, Down]], hook: L, saw: J },
];
/// The same, for the screen.
pub const LEGENDS: [[(&str, &str); 4]; 2] = [
    [("W A S D", "move"), ("R F", "up, down"), ("E", "hook, let go"), ("Q", "saw")],
    [("↑ ← ↓ →", "move"), ("I K", "up, down"), ("L", "hook, let go"), ("J", "saw")],
];

#[derive(Default)]
pub struct Keyboard {
    /// What was pressed since the last tick, so that a tap between two ticks is not lost.
    taps: HashSet<KeyCode>,
}

impl Keyboard {
    /// Call it in every frame.
    pub fn poll(&mut self) {
        self.taps.extend(get_keys_pressed());
    }

    /// One tick's inputs. A person who has the keyboard alone can use either set of keys.
    pub fn read(&mut self, options: &Options) -> [Input; 2] {
        let inputs = Side::BOTH.map(|side| {
            let layouts =
                if options.has_keys(side.rival()) { &LAYOUTS[side.seat()..][..1] } else { &LAYOUTS };
            let is_down = |key: &dyn Fn(&Layout) -> KeyCode| {
                layouts.iter().map(key).any(|key| is_key_down(key) || self.taps.contains(&key))
            };
            let way = |axis: usize, end: usize| i8::from(is_down(&|keys| keys.travel[axis][end]));
            let travel = [0, 1, 2].map(|axis| way(axis, 1) - way(axis, 0));
            Input { travel, hook: is_down(&|keys| keys.hook), saw: is_down(&|keys| keys.saw) }
        });
        self.taps.clear();
        inputs
    }
}
