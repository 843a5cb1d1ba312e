//! Two climbers on one rope. `cargo run --release -p climb` plays on one keyboard.

// A system's parameters spell out its query.
#![allow(clippy::type_complexity)]

mod lobby;
mod rules;
mod view;

use std::fs::File;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use bevy::platform::cell::SyncCell;
use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers};
use bevy_tautline::prelude::*;
use bevy_tautline::tautline::replay::Options;
use clap::Parser;
use matchbox_socket::WebRtcSocket;
use rules::{Config, Input, Progress};
use view::Status;

/// Two climbers on one rope. With no option, both play on this keyboard.
#[derive(Parser)]
struct Arguments {
    /// Wait for a second process on this machine, and play it over matchbox
    #[arg(long, conflicts_with = "join")]
    host: bool,
    /// Be that second process
    #[arg(long)]
    join: bool,
    /// The port of the host's signalling server, on loopback
    #[arg(long, default_value_t = 3536)]
    port: u16,
    /// Record the climb in a new file, for `tautline verify` and `tautline view`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

/// Left, right, jump and haul, for each player.
const KEYS: [[KeyCode; 4]; 2] = [
    [KeyCode::KeyA, KeyCode::KeyD, KeyCode::KeyW, KeyCode::KeyS],
    [KeyCode::ArrowLeft, KeyCode::ArrowRight, KeyCode::ArrowUp, KeyCode::ArrowDown],
];

/// The connection ends when this is dropped.
#[derive(Resource)]
struct Socket(SyncCell<WebRtcSocket>);

fn main() -> AppExit {
    let mut app = App::new();
    if let Err(error) = set_up(&mut app, Arguments::parse()) {
        eprintln!("error: {error}");
        return AppExit::error();
    }
    app.run()
}

fn set_up(app: &mut App, arguments: Arguments) -> Result {
    let window = Window { title: "Climb".into(), ..default() };
    let physics = RollbackPlugin::<Config>::default().state(|world| world.resource::<Progress>().clone());
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((GgrsPlugin::<Config>::default(), physics.reports("."), rules::plugin, view::plugin))
        .add_systems(ReadInputs, read_keys)
        .add_systems(Update, tell_of_partner)
        .add_systems(Last, finish_recording.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
    if arguments.host {
        lobby::serve(arguments.port).map_err(|error| format!("port {}: {error}", arguments.port))?;
    }
    if arguments.host || arguments.join {
        app.insert_resource(Socket(SyncCell::new(lobby::connect(
            (Ipv4Addr::LOCALHOST, arguments.port).into(),
        ))))
        .insert_resource(Status("Waiting for the other climber"))
        .add_systems(Update, meet.run_if(not(resource_exists::<Session<Config>>)));
    } else {
        // A sync test that rolls nothing back is ggrs's session for one machine.
        let session = SessionBuilder::<Config>::new().with_check_distance(0).start_synctest_session()?;
        app.insert_resource(Session::SyncTest(session));
    }
    if let Some(path) = arguments.record {
        let file = File::create_new(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        app.world_mut().resource_mut::<History>().record(file, Options::default())?;
    }
    Ok(())
}

fn meet(mut socket: ResMut<Socket>, mut commands: Commands) -> Result {
    if let Some(session) = lobby::meet::<Config>(socket.0.get())? {
        commands.insert_resource(Session::P2P(session));
    }
    Ok(())
}

/// A player who is alone at the keyboard may use either set of keys.
fn read_keys(keys: Res<ButtonInput<KeyCode>>, players: Res<LocalPlayers>, mut commands: Commands) {
    let input = |&player: &usize| {
        let sets = if players.0.len() == 1 { &KEYS[..] } else { &KEYS[player..=player] };
        let [left, right, jump, haul] =
            [0, 1, 2, 3].map(|key| keys.any_pressed(sets.iter().map(|set| set[key])));
        (player, Input { run: i8::from(right) - i8::from(left), jump, haul })
    };
    commands.insert_resource(LocalInputs::<Config>(players.0.iter().map(input).collect()));
}

fn tell_of_partner(mut events: MessageReader<SessionEvent<Config>>, mut status: ResMut<Status>) {
    for event in events.read() {
        status.0 = match event.0 {
            GgrsEvent::Synchronized { .. } | GgrsEvent::NetworkResumed { .. } => "",
            GgrsEvent::NetworkInterrupted { .. } => "Waiting for the other climber",
            GgrsEvent::Disconnected { .. } => "The other climber has left",
            GgrsEvent::DesyncDetected { .. } => "Desync: the log names the report",
            _ => continue,
        };
    }
}

fn finish_recording(mut history: ResMut<History>) -> Result {
    Ok(history.finish_recording()?)
}
