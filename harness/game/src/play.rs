//! The loop: ticks at a fixed rate, and frames at the display's.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use dockside::bot;
use dockside::rules::{Side, TICK_RATE};
use macroquad::input::{KeyCode, is_key_pressed, is_quit_requested, prevent_quit};
use macroquad::window::next_frame;

use crate::Failure;
use crate::keys::Keyboard;
use crate::meter::Meter;
use crate::options::Options;
use crate::session::Session;
use crate::view::View;

const TICK: Duration = Duration::from_nanos(1_000_000_000 / TICK_RATE as u64);
/// After a hitch it makes up for at most this much time.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(200);
/// Keeps a display that does not wait for its refresh from taking a whole core.
const SHORTEST_FRAME: Duration = Duration::from_millis(4);

pub async fn play(options: Options, mut session: Session) -> Result<(), Failure> {
    // Closing the window must still end the recording and tell the peer.
    prevent_quit();
    let mut view = View::new(&session)?;
    if let Some(path) = &options.record {
        session.record(path)?;
    }
    loop {
        let mut meter = Meter::default();
        let played = run_match(&options, &mut session, &mut view, &mut meter).await;
        let closed = session.close();
        played.and(closed)?;

        let (tick, hash) = session.confirmed_world();
        let [red, blue] = Side::BOTH.map(|side| session.confirmed_game().score(side));
        _ = writeln!(stdout(), "red {red}, blue {blue} at tick {tick}, hash {hash}\n{}", meter.summary());

        loop {
            if options.exit || wants_to_quit() {
                return Ok(());
            }
            if options.allows_rematch() && is_key_pressed(KeyCode::Enter) {
                break;
            }
            view.draw(&options, &session, &meter, 1.0);
            end_frame(Instant::now()).await;
        }
        session = Session::start(&options)?;
        view.restart(&session);
    }
}

/// Plays until the match is over, or the player quits.
async fn run_match(
    options: &Options,
    session: &mut Session,
    view: &mut View,
    meter: &mut Meter,
) -> Result<(), Failure> {
    // The first frame is slow, and a peer must not take that for silence.
    view.draw(options, session, meter, 1.0);
    next_frame().await;

    let (mut keyboard, mut events) = (Keyboard::default(), Vec::new());
    let (mut last_frame, mut owed) = (Instant::now(), Duration::ZERO);
    while !session.is_over() && !wants_to_quit() {
        let now = Instant::now();
        owed = (owed + (now - last_frame)).min(LONGEST_CATCH_UP);
        last_frame = now;
        keyboard.poll();
        if is_key_pressed(KeyCode::Tab) {
            session.switch_link();
        }
        while owed >= TICK && !session.is_over() {
            owed -= TICK;
            let (mut inputs, (world, game)) = (keyboard.read(options), session.present());
            for &side in &options.bot {
                inputs[side.seat()] = bot::play(world, game, side);
            }
            let began = Instant::now();
            session.advance(inputs, &mut events)?;
            if session.present().0.tick() > 0 {
                let statistics = session.online().map(|online| online.peer.statistics());
                meter.note(began.elapsed(), statistics.unwrap_or_default());
            }
            view.tick(session, events.drain(..));
        }
        view.draw(options, session, meter, owed.div_duration_f32(TICK));
        end_frame(now).await;
    }
    Ok(())
}

fn wants_to_quit() -> bool {
    is_quit_requested() || is_key_pressed(KeyCode::Escape)
}

async fn end_frame(began: Instant) {
    next_frame().await;
    std::thread::sleep(SHORTEST_FRAME.saturating_sub(began.elapsed()));
}
