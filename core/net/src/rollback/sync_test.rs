//! Checks that a game and its world repeat themselves after a rollback.

use alloc::collections::VecDeque;
use core::ops::ControlFlow;

use ggrs::{Frame, PlayerHandle, SessionBuilder};
use tautline_base::limits::{MAX_CHECK_DISTANCE, MAX_SYNC_TEST_PLAYERS};
use tautline_base::setters;
use tautline_engine::World;

use super::error::within;
use super::{Config, Driver, Error, Game, Player};

/// A run under a [`ggrs::SyncTestSession`], which rolls back at every tick and compares the runs.
///
/// It is stricter than ggrs's own test, which compares only a frame's later runs with each other and skips
/// the first and last ticks. A `Driver` under any `SyncTestSession` also compares with the first run.
///
/// ```
/// # mod tautline { pub use tautline_engine::*; pub use tautline_net::*; }
/// use tautline::World;
/// use tautline::rollback::{Game, Player, SyncTest};
///
/// #[derive(Clone, serde::Serialize)]
/// struct Score(u32);
///
/// impl Game for Score {
///     type Input = u32;
///
///     fn before_step(&mut self, _: &mut World, players: &[Player<u32>]) {
///         self.0 += players[0].input;
///     }
/// }
///
/// let (world, score) = SyncTest::new(50).run(World::default(), Score(0), |_tick, _player| 2, |_| {})?;
/// assert_eq!((world.tick(), score.0), (50, 100));
/// # Ok::<(), tautline::rollback::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SyncTest {
    /// How many ticks to run. ggrs counts up to 2³¹ − 2.
    pub ticks: u64,
    /// How many ticks each rollback undoes, from 1 to [`MAX_CHECK_DISTANCE`]. The default is 8.
    pub check_distance: u32,
    /// How many players there are, from 1 to [`MAX_SYNC_TEST_PLAYERS`]. The default is 1.
    pub players: usize,
}

impl SyncTest {
    /// A test of so many ticks.
    pub fn new(ticks: u64) -> Self {
        Self { ticks, check_distance: 8, players: 1 }
    }

    setters! {
        /// Sets [`check_distance`](#structfield.check_distance).
        check_distance(u32) => check_distance;
        /// Sets [`players`](#structfield.players).
        players(usize) => players;
    }

    /// Runs the test, and gives the world and the game at its end. `input` is asked once for each
    /// tick and player, and `progress` sees the driver after each tick.
    ///
    /// # Errors
    /// [`Error::Desync`] names the first tick that came out differently, and its fields. [`Error::Invalid`] names
    /// a setting that is out of range.
    pub fn run<G: Game + 'static>(
        self,
        world: World,
        game: G,
        input: impl FnMut(u64, PlayerHandle) -> G::Input,
        mut progress: impl FnMut(&Driver<G>),
    ) -> Result<(World, G), Error> {
        self.run_while(world, game, input, |driver| {
            progress(driver);
            ControlFlow::Continue(())
        })
    }

    /// The same, but `progress` can end the test early. The ticks so far are still checked in full.
    ///
    /// # Errors
    /// As for [`run`](Self::run).
    pub fn run_while<G: Game + 'static>(
        self,
        world: World,
        game: G,
        mut input: impl FnMut(u64, PlayerHandle) -> G::Input,
        mut progress: impl FnMut(&Driver<G>) -> ControlFlow<()>,
    ) -> Result<(World, G), Error> {
        within("the number of ticks", self.ticks, 0, Frame::MAX as u64 - 1)?;
        within("the check distance", self.check_distance, 1, MAX_CHECK_DISTANCE)?;
        within("the number of players", self.players, 1, MAX_SYNC_TEST_PLAYERS)?;
        let (distance, players) = (self.check_distance as usize, self.players);
        let mut session = SessionBuilder::<Config<G>>::new()
            .with_num_players(players)?
            .with_check_distance(distance)
            .with_max_prediction_window(distance + 1)
            .start_synctest_session()?;
        let mut driver = Driver::new(world, game);
        let mut recent = VecDeque::new();
        for _ in 0..self.ticks {
            if recent.len() == distance * players {
                recent.drain(..players);
            }
            recent.extend((0..players).map(|player| input(driver.world().tick(), player)));
            driver.advance(&mut session, recent.range(recent.len() - players..).copied().enumerate())?;
            let stopped = progress(&driver).is_break();
            // ggrs never goes back to the start, and stops without running the last tick again.
            let frame = session.current_frame();
            let last = stopped || frame as u64 == self.ticks;
            if last || frame as usize == distance {
                let first = frame - (recent.len() / players) as Frame;
                driver.load(first)?;
                for (inputs, frame) in recent.make_contiguous().chunks(players).zip(first + 1..) {
                    driver.step(inputs.iter().copied().map(Player::new))?;
                    driver.save(frame)?;
                }
            }
            if stopped {
                break;
            }
        }
        Ok(driver.into_parts())
    }
}
