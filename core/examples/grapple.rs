// Two climbers on one rope scale a cliff. One walks up the steps, grapples a beam, reels itself over the edge and
// hauls the other up. It runs under a ggrs sync test: cargo run --example grapple --features ggrs
use serde::{Deserialize, Serialize};
use tautline::rollback::{Game, Player, SyncTest};
use tautline::{
    BodyDef, BodyId, Character, Error, Filter, Fx, RopeDef, RopeEnd, RopeId, Shape, Vec3, World, fx, vec3,
};

/// The category of climbers, which their ropes leave out of their masks.
const CLIMBERS: u32 = 2;
const WALKING_SPEED: Fx = fx!(3);
const JUMPING_SPEED: Fx = fx!(4);
const REELING_SPEED: Fx = fx!(1.5);
const GRAPPLE_RANGE: Fx = fx!(30);
const START: Vec3 = vec3!(0, 0.9, 0);
const SUMMIT: Fx = fx!(4);

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Pad {
    stick: Vec3,
    jumps: bool,
    grapples: bool,
    /// The point that the crosshair is on.
    aim: Vec3,
}

#[derive(Clone, Serialize)]
struct Climber {
    body: BodyId,
    line: Option<RopeId>,
}

impl Climber {
    fn act(&mut self, world: &mut World, pad: Pad) -> Result<(), Error> {
        world.walk(self.body, pad.stick.clamp_length(Fx::ONE) * WALKING_SPEED)?;
        if pad.jumps {
            world.jump(self.body, JUMPING_SPEED)?;
        }
        let position = world[self.body].position();
        match (self.line, pad.grapples) {
            (None, true) => {
                if let Some(hit) = world.cast_ray(
                    position,
                    pad.aim - position,
                    GRAPPLE_RANGE,
                    Filter::default().mask(!CLIMBERS),
                )? {
                    // It is tied to what is at each end.
                    let line = world.create_rope(
                        RopeDef::through([position, hit.point]).bind_radius(fx!(0.01)).mask(!CLIMBERS),
                    )?;
                    self.line = Some(line);
                    world.winch(line, RopeEnd::Start, -REELING_SPEED)?;
                }
            }
            (Some(_), false) => self.let_go(world)?,
            _ => {}
        }
        Ok(())
    }

    fn let_go(&mut self, world: &mut World) -> Result<(), Error> {
        self.line.take().map_or(Ok(()), |line| world.remove_rope(line))
    }
}

#[derive(Clone, Serialize)]
struct Team {
    climbers: [Climber; 2],
    /// The tick at which both first stood on the summit.
    won_at: Option<u64>,
}

impl Team {
    fn play(&mut self, world: &mut World) -> Result<(), Error> {
        let bodies = self.climbers.each_ref().map(|climber| &world[climber.body]);
        if bodies.iter().all(|body| body.ground().is_some_and(|ground| ground.point.y > SUMMIT - fx!(0.01))) {
            self.won_at.get_or_insert(world.tick());
        }
        // One who falls is held by the other. Once both have fallen, they drop in again with their rope.
        if bodies.iter().all(|body| body.position().y < fx!(-10)) {
            self.climbers.iter_mut().try_for_each(|climber| climber.let_go(world))?;
            world.teleport(self.climbers[0].body, START + vec3!(0, 7, 0))?;
            self.climbers.iter().try_for_each(|climber| world.set_velocity(climber.body, Vec3::ZERO))?;
        }
        Ok(())
    }
}

impl Game for Team {
    type Input = Pad;

    fn before_step(&mut self, world: &mut World, players: &[Player<Pad>]) {
        // What is refused, such as a shot with no direction, is refused alike on every peer.
        for (climber, player) in self.climbers.iter_mut().zip(players) {
            _ = climber.act(world, player.input);
        }
        _ = self.play(world);
    }
}

/// A yard, two steps, a cliff from x = 6, and a beam above that.
fn level() -> Result<(World, Team), Error> {
    let mut world = World::default();
    for (position, half_extents) in [
        (vec3!(0, -0.5, 0), vec3!(10, 0.5, 10)),
        (vec3!(4, 0.1, 0), vec3!(2, 0.1, 3)),
        (vec3!(4.25, 0.3, 0), vec3!(1.75, 0.1, 3)),
        (vec3!(16, 2, 0), vec3!(10, 2, 5)),
        (vec3!(7, 9, 0), vec3!(1.5, 0.2, 3)),
    ] {
        world.create_body(BodyDef::fixed().position(position).shape(Shape::Box { half_extents }))?;
    }
    let capsule = Shape::Capsule { radius: fx!(0.3), half_height: fx!(0.6) };
    let def =
        BodyDef::dynamic().shape(capsule).mass(fx!(80)).categories(CLIMBERS).character(Character::default());
    let places = [START, START - vec3!(2, 0, 0)];
    let [first, second] = places
        .map(|place| world.create_body(def.clone().position(place)).map(|body| Climber { body, line: None }));
    let climbers = [first?, second?];
    world.create_rope(
        RopeDef::through([places[0], vec3!(-1, 0.1, 2.8), places[1]]).bind_radius(fx!(0.01)).mask(!CLIMBERS),
    )?;
    Ok((world, Team { climbers, won_at: None }))
}

/// What the two players do.
fn pad_at(tick: u64, player: usize) -> Pad {
    let stick = match (player, tick) {
        (0, ..100) | (1, ..130) => Vec3::X,
        (0, 340..) => vec3!(0.5, 0, 0),
        _ => Vec3::ZERO,
    };
    let grapples = player == 0 && (120..340).contains(&tick);
    Pad { stick, jumps: player == 1 && tick == 20, grapples, aim: vec3!(6.6, 8.8, 0) }
}

/// Where the climbers are after each tick, and whether they stand.
type Frames = Vec<[(Vec3, bool); 2]>;

fn play() -> Result<(Frames, Team), Box<dyn std::error::Error>> {
    let ((world, team), mut frames) = (level()?, Vec::new());
    let (_, team) = SyncTest::new(780).players(2).check_distance(2).run(world, team, pad_at, |driver| {
        let bodies = driver.game().climbers.each_ref().map(|climber| &driver.world()[climber.body]);
        frames.push(bodies.map(|body| (body.position(), body.is_grounded())));
    })?;
    Ok((frames, team))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (frames, team) = play()?;
    for (tick, climbers) in (1..).zip(frames).filter(|(tick, _)| tick % 30 == 0) {
        let tell = |(at, stands): (Vec3, bool)| {
            format!("{} at {:5.2} {:5.2}", if stands { "stands" } else { " hangs" }, at.x, at.y)
        };
        println!("tick {tick:3}: {}", climbers.map(tell).join(", "));
    }
    team.won_at.into_iter().for_each(|tick| println!("both stood on the summit at tick {tick}"));
    Ok(())
}

#[test]
fn the_first_climbs_and_hauls_the_second_up() {
    let (frames, team) = play().unwrap();
    let (on_steps, stands) = frames[115][0];
    assert!(stands && (on_steps.y - fx!(1.3)).abs() < fx!(0.01));
    assert!(
        frames
            .iter()
            .any(|[first, second]| first.1 && first.0.y > SUMMIT && !second.1 && second.0.y > fx!(2.5))
    );
    assert!(team.won_at.is_some());
}
