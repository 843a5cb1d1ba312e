//! The types that ggrs needs, and one view of its three kinds of session.

use alloc::vec::Vec;
use core::fmt::{self, Debug};
use core::hash::Hash;
use core::marker::PhantomData;
use core::net::SocketAddr;

use ggrs::{Frame, GgrsError, GgrsRequest, P2PSession, PlayerHandle, SpectatorSession, SyncTestSession};

use super::Game;

/// The [`ggrs::Config`] for a [`Game`] whose peers have addresses of type `A`. It predicts that a
/// player repeats the last input. A [`Driver`](super::Driver) takes any other config too.
pub struct Config<G, A = SocketAddr>(PhantomData<fn(G, A)>);

impl<G, A> ggrs::Config for Config<G, A>
where
    G: Game + 'static,
    A: Clone + Eq + Hash + Debug + Send + Sync + 'static,
{
    type Input = G::Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// The driver keeps the saves, so that it can reuse their buffers.
    type State = ();
    type Address = A;
}

impl<G, A> Debug for Config<G, A> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Config")
    }
}

/// A [`P2PSession`], [`SpectatorSession`] or [`SyncTestSession`] whose inputs are of type `I`.
pub trait Session<I>: Driven<Config: ggrs::Config<Input = I>> {}

impl<S: Driven> Session<<S::Config as ggrs::Config>::Input> for S {}

/// Where a session stands once its requests have been handled.
pub struct Progress {
    /// How many frames it has advanced.
    pub frame: Frame,
    /// How many of those had only true inputs.
    pub confirmed: Frame,
    /// The most frames that it rolls back.
    pub window: usize,
}

/// What a driver needs of a session. Nothing outside the crate can name it.
pub trait Driven {
    type Config: ggrs::Config;
    /// Whether a frame that runs again always has the same inputs.
    const REPEATS_EXACTLY: bool = false;

    fn give(&mut self, player: PlayerHandle, input: Input<Self>) -> Result<(), GgrsError>;
    fn requests(&mut self) -> Result<Vec<GgrsRequest<Self::Config>>, GgrsError>;
    fn progress(&self) -> Progress;
}

type Input<S> = <<S as Driven>::Config as ggrs::Config>::Input;

impl<C: ggrs::Config> Driven for P2PSession<C> {
    type Config = C;

    fn give(&mut self, player: PlayerHandle, input: C::Input) -> Result<(), GgrsError> {
        self.add_local_input(player, input)
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<C>>, GgrsError> {
        self.advance_frame()
    }

    fn progress(&self) -> Progress {
        // With an input delay, inputs are confirmed for frames that have not run yet.
        let frame = self.current_frame();
        Progress { frame, confirmed: frame.min(self.confirmed_frame() + 1), window: self.max_prediction() }
    }
}

impl<C: ggrs::Config> Driven for SyncTestSession<C> {
    type Config = C;
    const REPEATS_EXACTLY: bool = true;

    fn give(&mut self, player: PlayerHandle, input: C::Input) -> Result<(), GgrsError> {
        self.add_local_input(player, input)
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<C>>, GgrsError> {
        self.advance_frame()
    }

    fn progress(&self) -> Progress {
        Progress {
            frame: self.current_frame(),
            confirmed: self.current_frame(),
            window: self.check_distance(),
        }
    }
}

impl<C: ggrs::Config> Driven for SpectatorSession<C> {
    type Config = C;

    fn give(&mut self, _: PlayerHandle, _: C::Input) -> Result<(), GgrsError> {
        Err(GgrsError::InvalidRequest { info: "A spectator has no local players.".into() })
    }

    fn requests(&mut self) -> Result<Vec<GgrsRequest<C>>, GgrsError> {
        self.advance_frame()
    }

    fn progress(&self) -> Progress {
        // Unlike the others, this session names the last frame that it ran, not the next.
        let frame = self.current_frame() + 1;
        Progress { frame, confirmed: frame, window: 0 }
    }
}
