//! The plug-in in headless apps, whose clocks move by a set time at each update.

mod climbing;
#[path = "../../climb/src/lobby.rs"]
mod lobby;
mod matchbox;
mod meshes;
mod objects;
mod rollback;
#[path = "../../climb/src/rules.rs"]
mod rules;

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_tautline::prelude::*;

const TICK: Duration = Duration::from_nanos(16_666_667);

fn headless(frame: Duration) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame));
    app
}

fn physics(app: &App) -> &Physics {
    app.world().resource()
}

#[track_caller]
fn run_to(app: &mut App, tick: u64) {
    for _ in 0..10 * tick + 10 {
        if physics(app).tick() >= tick {
            return;
        }
        app.update();
    }
    panic!("the world stands at tick {}", physics(app).tick());
}

/// Every message of a kind.
#[derive(Resource, Deref)]
struct Heard<M: Message>(Vec<M>);

fn listen<M: Message>(app: &mut App) {
    let collect =
        |mut messages: ResMut<Messages<M>>, mut heard: ResMut<Heard<M>>| heard.0.extend(messages.drain());
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, collect);
}

fn heard<M: Message>(app: &App) -> &[M] {
    app.world().resource::<Heard<M>>()
}

fn ball() -> BodyDef {
    BodyDef::dynamic().shape(Shape::Sphere { radius: fx!(0.2) })
}
