// A character runs off a ledge, grapples a tower, swings round its corner, climbs and lets go,
// under a ggrs sync test: cargo run --example grapple --features ggrs
use serde::{Deserialize, Serialize};
use tautline::rollback::{Game, Player, SyncTest};
use tautline::{BodyDef, BodyId, Error, Filter, Fx, RopeDef, RopeEnd, RopeId, Shape, Vec3, World, fx, vec3};

/// The category of characters, which their ropes leave out of their masks.
const CHARACTERS: u32 = 2;
const RUNNING_SPEED: Fx = fx!(6);
const CLIMBING_SPEED: Fx = fx!(1.5);
const GRAPPLE_RANGE: Fx = fx!(30);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Pad {
    /// Level, and no longer than 1.
    stick: Vec3,
    /// The point that the crosshair is on.
    aim: Vec3,
    holds_grapple: bool,
    climbs: bool,
}

#[derive(Clone, Serialize)]
struct Character {
    body: BodyId,
    line: Option<RopeId>,
}

impl Character {
    fn act(&mut self, world: &mut World, pad: Pad) -> Result<(), Error> {
        let (position, others) = (world[self.body].position(), Filter::default().skip(self.body));
        if world.cast_ray(position, -Vec3::Y, fx!(0.95), others)?.is_some() {
            let falling = Vec3::Y * world[self.body].velocity().y;
            world.set_velocity(self.body, pad.stick * RUNNING_SPEED + falling)?;
        }
        match (self.line, pad.holds_grapple) {
            (None, true) => {
                if let Some(hit) = world.cast_ray(position, pad.aim - position, GRAPPLE_RANGE, others)? {
                    // It is tied to what is at each end, and wraps the wall that it has caught.
                    let line = RopeDef::through([position, hit.point]).bind_radius(fx!(0.01));
                    self.line = Some(world.create_rope(line.mask(!CHARACTERS))?);
                }
            }
            (Some(line), true) => {
                world.winch(line, RopeEnd::Start, if pad.climbs { -CLIMBING_SPEED } else { Fx::ZERO })?;
            }
            (Some(line), false) => {
                self.line = None;
                world.remove_rope(line)?;
            }
            (None, false) => {}
        }
        Ok(())
    }
}

impl Game for Character {
    type Input = Pad;

    fn before_step(&mut self, world: &mut World, players: &[Player<Pad>]) {
        // What is refused, such as a shot with no direction, is refused alike on every peer.
        _ = self.act(world, players[0].input);
    }
}

/// A tower, a ledge before its front, and a terrace behind its right corner.
fn level() -> Result<(World, Character), Error> {
    let mut world = World::default();
    for (position, half_extents) in [
        (vec3!(0, 0, 0), vec3!(2, 12, 2)),
        (vec3!(-4, -0.5, 6), vec3!(4, 0.5, 1)),
        (vec3!(4, -4.5, -6), vec3!(10, 0.5, 9)),
    ] {
        world.create_body(BodyDef::fixed().position(position).shape(Shape::Box { half_extents }))?;
    }
    let capsule = Shape::Capsule { radius: fx!(0.3), half_height: fx!(0.6) };
    let body = BodyDef::dynamic().position(vec3!(-6, 0.9, 6)).shape(capsule).mass(fx!(80));
    let body = world.create_body(body.lock_rotation([true; 3]).friction(Fx::ZERO).categories(CHARACTERS))?;
    Ok((world, Character { body, line: None }))
}

/// What a player does.
fn pad_at(tick: u64) -> Pad {
    Pad {
        stick: if tick < 70 { Vec3::X } else { Vec3::ZERO },
        aim: vec3!(1, 9, 2),
        holds_grapple: (60..190).contains(&tick),
        climbs: (150..190).contains(&tick),
    }
}

/// Where the character is at one tick, and its line's length and whether that presses on anything.
struct Frame {
    position: Vec3,
    line: Option<(Fx, bool)>,
}

fn play() -> Result<Vec<Frame>, Box<dyn std::error::Error>> {
    let ((world, character), mut frames) = (level()?, Vec::new());
    SyncTest::new(300).run(
        world,
        character,
        |tick, _player| pad_at(tick),
        |driver| {
            let (world, character) = (driver.world(), driver.game());
            let is_bent = world.rope_contacts().next().is_some();
            let line = character.line.map(|line| (world[line].rest_length(), is_bent));
            frames.push(Frame { position: world[character.body].position(), line });
        },
    )?;
    Ok(frames)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (tick, Frame { position, line }) in (1..).zip(play()?).filter(|(tick, _)| tick % 20 == 0) {
        print!("tick {tick:3}: at {:6.2} {:6.2} {:6.2}", position.x, position.y, position.z);
        match line {
            Some((length, false)) => println!(", on {length:.2} m of line"),
            Some((length, true)) => println!(", on {length:.2} m of line, round the corner"),
            None => println!(),
        }
    }
    Ok(())
}

#[test]
fn the_character_runs_swings_round_the_corner_climbs_and_lands() {
    let frames = play().unwrap();
    let is_near = |value: Fx, wanted: Fx| (value - wanted).abs() < fx!(0.02);
    assert!(is_near(frames[59].position.x, Fx::ZERO) && frames[59].line.is_none());
    let (fired, let_go) = (frames[60].line.unwrap(), frames[189].line.unwrap());
    assert!(is_near(fired.0, (vec3!(1, 9, 2) - vec3!(0, 0.9, 6)).length()) && !fired.1);
    assert!(is_near(fired.0 - let_go.0, Fx::ONE) && let_go.1);
    // The straight way to the grapple leads through the tower.
    assert!(frames[189].position.z < fx!(1));
    assert!(frames[299].line.is_none() && is_near(frames[299].position.y, fx!(-3.1)));
}
