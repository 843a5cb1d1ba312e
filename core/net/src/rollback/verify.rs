//! Checks a recorded match against the game's code.

use alloc::vec::Vec;
use std::io::{Read, Seek};

use tautline_base::codec;
use tautline_engine::{StateHash, World};
use tautline_replay::{Error, Part, Replay};

use super::game::Hashes;
use super::{Game, Player};

/// Verifies a recorded match whole: the world as [`Replay::verify`] does, and the game by running
/// it again from the recorded inputs. Gives the game's state at the end.
///
/// `game` is its state at the first tick. Make it as the match did, or take it from
/// [`Replay::game_keyframe`].
///
/// # Errors
/// As for [`Replay::verify`], where the [`Part`] of a mismatch tells the world's faults from the
/// game's. [`Error::GameData`] if the replay has no inputs, or those of another game.
pub fn verify<G: Game>(
    replay: &mut Replay<impl Read + Seek>,
    mut game: G,
    mut progress: impl FnMut(&World),
) -> Result<G, Error> {
    replay.require_game_data()?;
    let unreadable = Error::game_data;
    let (mut world, mut bytes) = (World::default(), Vec::new());
    replay.verify_with(|replay| {
        let (tick, recorded) = (replay.world().tick(), &replay.game);
        let stepped = tick > replay.info().first_tick;
        if stepped {
            let players: Vec<Player<G::Input>> = codec::decode(&recorded.inputs).map_err(unreadable)?;
            game.before_step(&mut world, &players);
            world.step();
            game.after_step(&world);
        } else {
            world = replay.world().clone();
        }
        let hashes = Hashes::of(&world, &game, &mut bytes).map_err(unreadable)?;
        if stepped {
            Part::GameCommands.compare(tick, replay.world().hash(), hashes.world)?;
            Part::Game.compare(tick, StateHash(recorded.hash), hashes.game)?;
        }
        if recorded.keyframe_tick == tick {
            Part::GameKeyframe.compare(tick, StateHash(codec::checksum(&recorded.keyframe)), hashes.game)?;
        }
        progress(&world);
        Ok(())
    })?;
    Ok(game)
}
