// A player swings a tonne on a rope under ggrs: cargo run --example rollback --features ggrs
use tautline::rollback::ggrs::SessionBuilder;
use tautline::rollback::{Config, Driver, Game, Player};
use tautline::{AttachmentDef, BodyDef, BodyId, Fx, Place, RopeDef, World, fx, vec3};

/// The game's own state. It rolls back with the world.
#[derive(Clone, serde::Serialize)]
struct Swing {
    load: BodyId,
    pushes: u32,
}

impl Game for Swing {
    /// Whether the player holds the button.
    type Input = bool;

    fn before_step(&mut self, world: &mut World, players: &[Player<bool>]) {
        if players[0].input && world.apply_force(self.load, vec3!(2_000, 0, 0)).is_ok() {
            self.pushes += 1;
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::default();
    let load = world.create_body(BodyDef::dynamic().position(vec3!(0, -5, 0)).mass(fx!(1_000)))?;
    let rope = world.create_rope(RopeDef::through([vec3!(0, 0, 0), vec3!(0, -5, 0)]))?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;

    // This session rolls back at every tick. A P2PSession is driven in the same way.
    let mut session = SessionBuilder::<Config<Swing>>::new().with_num_players(1)?.start_synctest_session()?;
    let mut driver = Driver::new(world, Swing { load, pushes: 0 });
    for _ in 0..600 {
        let button = driver.world()[load].velocity().x >= Fx::ZERO;
        driver.advance(&mut session, [(0, button)])?;
    }
    let (world, game) = driver.into_parts();
    println!(
        "after {} pushes the load is at {:?}, hash {}",
        game.pushes,
        world[load].position(),
        world.hash()
    );
    Ok(())
}
