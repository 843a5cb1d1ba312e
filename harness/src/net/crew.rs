//! A game for any scene: each player in turn pushes something, works a winch or works a hook.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tautline::limits::MAX_PLAYERS;
use tautline::rollback::{Game, Player};
use tautline::scene::Scene;
use tautline::{BodyKind, Fx, Place, RopeEnd, Vec3, World};
use xxhash_rust::xxh3::xxh3_64;

/// What a player does, and to which of the things that it can be done to.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    action: Action,
    target: u16,
    /// In 16ths of a m/s² for a push, and in 256ths of a m/s for a winch.
    amount: [i8; 3],
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Action {
    #[default]
    Rest,
    PushBody,
    PushRope,
    Hook,
    Winch,
}

impl Input {
    /// What the player in a seat does at a tick. Each seat holds an input for its own number of ticks.
    pub fn seeded(seed: u64, seat: usize, tick: u64) -> Self {
        let spell = tick / (11 + 3 * seat as u64);
        let [action, low, high, x, y, z, ..] =
            xxh3_64([seed, seat as u64, spell].map(u64::to_le_bytes).as_flattened()).to_le_bytes();
        let action = match action % 8 {
            0 => return Self::default(),
            1 => Action::PushRope,
            2 => Action::Hook,
            3 => Action::Winch,
            _ => Action::PushBody,
        };
        Self { action, target: u16::from_le_bytes([low, high]), amount: [x, y, z].map(u8::cast_signed) }
    }

    fn pick<T>(self, mut things: impl Iterator<Item = T> + Clone) -> Option<T> {
        let index = usize::from(self.target).checked_rem(things.clone().count())?;
        things.nth(index)
    }

    fn acceleration(self) -> Vec3 {
        let [x, y, z] = self.amount.map(|amount| Fx::from_ratio(amount.into(), 16));
        Vec3::new(x, y, z)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Crew {
    #[serde(skip)]
    scene: Option<Arc<Scene>>,
    /// The tick after which this peer alone miscounts, and pushes too hard.
    #[serde(skip)]
    fault: Option<u64>,
    last_tick: u64,
    /// How many of each seat's inputs the world has taken.
    pub deeds: [u64; MAX_PLAYERS],
    /// At how many ticks the players had made one of the scene's own commands impossible.
    pub upsets: u64,
}

impl Crew {
    pub fn new(scene: Arc<Scene>, last_tick: u64, fault: Option<u64>) -> Self {
        Self { scene: Some(scene), fault, last_tick, deeds: [0; MAX_PLAYERS], upsets: 0 }
    }

    fn act(world: &mut World, input: Input) -> Option<()> {
        match input.action {
            Action::Rest => None,
            Action::PushBody => {
                let (id, body) =
                    input.pick(world.bodies().filter(|(_, body)| body.props().kind == BodyKind::Dynamic))?;
                world.apply_force(id, input.acceleration() * body.props().mass).ok()
            }
            Action::Hook => {
                // Mostly on, so that there is time to hook.
                let ((id, group), on) = (input.pick(world.hook_groups())?, input.amount[0] > -64);
                (group.props().hook != on).then(|| world.hook(id, on).ok())?
            }
            Action::Winch => {
                let winches = world.ropes().flat_map(|(id, rope)| {
                    let ends =
                        [(RopeEnd::Start, rope.props().start_winch), (RopeEnd::End, rope.props().end_winch)];
                    ends.into_iter().filter_map(move |(end, winch)| Some((id, end, winch?.speed)))
                });
                let ((id, end, was), speed) =
                    (input.pick(winches)?, Fx::from_ratio(input.amount[0].into(), 256));
                (was != speed).then(|| world.winch(id, end, speed).ok())?
            }
            Action::PushRope => {
                let (id, rope) = input.pick(world.ropes())?;
                // Enough to speed up one particle's share of the rope at that rate.
                let share =
                    Fx::from_ratio(1, i64::from(rope.segments()) * i64::from(world.settings().tick_rate));
                let (middle, mass) =
                    (Place::At(rope.rest_length() * Fx::from_ratio(1, 2)), rope.props().mass);
                world.apply_particle_impulse(id, middle, input.acceleration() * mass * share).ok()
            }
        }
    }
}

impl Game for Crew {
    type Input = Input;

    fn before_step(&mut self, world: &mut World, players: &[Player<Input>]) {
        self.upsets += u64::from(self.scene.as_ref().is_some_and(|scene| scene.apply_due(world).is_err()));
        for (player, deeds) in players.iter().zip(&mut self.deeds) {
            *deeds += u64::from(Self::act(world, player.input).is_some());
        }
        if self.fault == Some(world.tick()) {
            Self::act(world, Input { action: Action::PushBody, target: 0, amount: [1, 0, 0] });
            self.deeds[0] += 1;
        }
    }

    fn is_over(&self, world: &World) -> bool {
        world.tick() >= self.last_tick
    }

    fn relink(&mut self, local: &Self) {
        (self.scene, self.fault) = (local.scene.clone(), local.fault);
    }
}
