//! One peer of a match, whose packets JavaScript carries.
#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::io::Cursor;
use std::rc::Rc;
use std::time::Duration;

use bincode::config::legacy;
use serde::{Deserialize, Serialize};
use tautline::net::{Key, Match, MatchDef};
use tautline::replay::{Buffer, Options, Replay};
use tautline::rollback::ggrs::{Message, NonBlockingSocket};
use tautline::rollback::{Game, Player};
use tautline::{BodyDef, BodyId, Fx, Vec3, World};
use wasm_bindgen::prelude::*;

#[derive(Clone, Serialize, Deserialize)]
struct Push(BodyId);

impl Game for Push {
    type Input = i8;

    fn before_step(&mut self, world: &mut World, players: &[Player<i8>]) {
        for player in players {
            _ = world.apply_impulse(self.0, Vec3::X * Fx::from(i32::from(player.input)));
        }
    }

    fn is_over(&self, world: &World) -> bool {
        world.tick() == 150
    }
}

type Queue = Rc<RefCell<Vec<(u8, Message)>>>;

#[derive(Clone, Default)]
struct Socket {
    arrived: Queue,
    sent: Queue,
}

impl NonBlockingSocket<u8> for Socket {
    fn send_to(&mut self, message: &Message, to: &u8) {
        self.sent.borrow_mut().push((*to, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(u8, Message)> {
        self.arrived.take()
    }
}

#[wasm_bindgen]
pub struct Peer(Match<Push, u8>, Socket, Buffer);

#[wasm_bindgen]
impl Peer {
    #[wasm_bindgen(constructor)]
    pub fn new(seat: usize, secret: Option<String>) -> Result<Self, JsError> {
        let (mut world, socket, recording) = (World::default(), Socket::default(), Buffer::default());
        let (game, mut def) = (Push(world.create_body(BodyDef::dynamic())?), MatchDef::player([0, 1], seat));
        def.key = secret.map(Key::from_secret).transpose()?;
        let mut peer = Match::new(def.timeout(Duration::from_secs(600)), socket.clone(), world, game)?;
        peer.record(recording.clone(), Options::default())?;
        Ok(Self(peer, socket, recording))
    }

    /// Takes what the other peer's `advance` gave.
    pub fn receive(&self, from: u8, packets: &[u8]) -> Result<(), JsError> {
        let (messages, _): (Vec<(u8, Message)>, _) = bincode::serde::decode_from_slice(packets, legacy())
            .map_err(|it| JsError::new(&it.to_string()))?;
        self.1.arrived.borrow_mut().extend(messages.into_iter().map(|(_, message)| (from, message)));
        Ok(())
    }

    pub fn advance(&mut self, input: i8) -> Result<Vec<u8>, JsError> {
        self.0.advance(Duration::from_secs(1) / 60, input)?;
        bincode::serde::encode_to_vec(self.1.sent.take(), legacy())
            .map_err(|it| JsError::new(&it.to_string()))
    }

    pub fn tick(&self) -> u32 {
        self.0.confirmed_snapshot().tick() as u32
    }

    pub fn players(&self) -> usize {
        self.0.players().count()
    }

    /// Ends the recording, and gives the hash that it verifies to.
    pub fn verify(&mut self) -> Result<String, JsError> {
        self.0.finish_recording()?;
        Ok(Replay::open(Cursor::new(self.2.take()))?.verify(|_| {})?.to_string())
    }
}
