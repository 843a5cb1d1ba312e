//! The game scenes.

mod bodies;
mod parts;
mod ropes;

use super::plan::Plan;

pub struct Game {
    pub name: &'static str,
    pub ticks: usize,
    pub plan: fn() -> Plan,
}

pub const GAMES: &[Game] = &[
    Game { name: "chained", ticks: 360, plan: ropes::chained },
    Game { name: "stairs", ticks: 360, plan: ropes::stairs },
    Game { name: "dragged", ticks: 300, plan: ropes::dragged },
    Game { name: "tackle", ticks: 240, plan: ropes::tackle },
    Game { name: "bridge", ticks: 300, plan: ropes::bridge },
    Game { name: "tangle", ticks: 240, plan: ropes::tangle },
    Game { name: "net", ticks: 120, plan: ropes::net },
    Game { name: "wrapped", ticks: 120, plan: ropes::wrapped },
    Game { name: "ragdolls", ticks: 150, plan: bodies::ragdolls },
    Game { name: "wrecking", ticks: 240, plan: bodies::wrecking },
    Game { name: "rubble", ticks: 180, plan: bodies::rubble },
    Game { name: "carts", ticks: 240, plan: bodies::carts },
];
