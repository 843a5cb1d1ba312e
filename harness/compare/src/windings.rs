//! The rows for a knot and a drum. Rapier holds neither, so each is weighed against tautline's own pulley, or its plain rope.

use std::f64::consts::TAU;

use rapier3d::glamx::DVec3;
use tautline::{
    AttachmentDef, BodyDef, Error, Fx, JointDef, Motor, Place, Quat, RopeDef, Settings, Shape, Vec3, World,
    fx,
};

use crate::audit::MAX_STRETCH;
use crate::clock::micros;
use crate::engine::{Engine, ROLLBACK};
use crate::ours::{Tautline, observed, vector};
use crate::scene::{Scene, on_grid};

pub struct Winding {
    pub name: &'static str,
    world: fn() -> Result<World, Error>,
    ticks: usize,
}

pub const WINDINGS: &[Winding] =
    &[Winding { name: "knot", world: knot, ticks: 240 }, Winding { name: "drum", world: drum, ticks: 624 }];

pub const LOCKED_KNOT: &str = "locked_knot";

/// A tonne draws a loose overhand knot tight, in a rope of 50 segments.
fn knot() -> Result<World, Error> {
    let trefoil = (0..=80).map(|at| 2.5 * (1.0 - f64::from(at) / 40.0)).map(|turn: f64| {
        let (x, y) = (turn.cos() - 2.0 * (2.0 * turn).cos() + 3.2, -turn.sin() - 2.0 * (2.0 * turn).sin());
        on_grid(DVec3::new(x, y, -(3.0 * turn).sin()) * 0.04)
    });
    let [top, above, below, bottom] = [0.6, 0.25, -0.25, -1.5].map(|height| DVec3::Y * height);
    hanging(&Vec::from_iter([top, above].into_iter().chain(trefoil).chain([below, bottom]).map(vector)))
}

fn hanging(points: &[Vec3]) -> Result<World, Error> {
    let mut world = World::new(Settings::default().sleep(false))?;
    let load = BodyDef::dynamic().position(points[points.len() - 1]).mass(fx!(1_000)).linear_damping(fx!(10));
    let load = world.create_body(load)?;
    let rope = world.create_rope(RopeDef::through(points.iter().copied()).segments(50).static_start(true))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    Ok(world)
}

/// A motor winds a tonne up by ten turns that lie side by side, on a rope of 50 segments.
fn drum() -> Result<World, Error> {
    let (mut world, arm) = (World::new(Settings::default().sleep(false))?, 0.27);
    let barrel = BodyDef::dynamic().shape(Shape::Cylinder { radius: fx!(0.25), half_height: Fx::ONE });
    let barrel =
        world.create_body(barrel.mass(fx!(50)).rotation(Quat::from_axis_angle(Vec3::X, Fx::FRAC_PI_2)))?;
    let motor = Motor::Velocity { speed: fx!(6), max_effort: fx!(4_000) };
    world.create_joint(JointDef::hinge(barrel, Vec3::ZERO, Vec3::Z).motor(motor))?;
    let ends = [0.0, -4.0 - 10.0 * TAU * arm].map(|height| vector(on_grid(DVec3::new(arm, height, 0.0))));
    let load = world.create_body(BodyDef::dynamic().position(ends[1]).mass(fx!(1_000)))?;
    let rope = world.create_rope(RopeDef::through(ends).segments(50))?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start).target(barrel))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load))?;
    Ok(world)
}

/// Sums over the ticks that were timed.
#[derive(Default)]
struct Tally {
    ticks: usize,
    micros: f64,
    vertices: usize,
}

impl Tally {
    fn add(&mut self, micros: f64, vertices: usize) {
        *self =
            Self { ticks: self.ticks + 1, micros: self.micros + micros, vertices: self.vertices + vertices };
    }

    fn for_a_vertex(&self) -> f64 {
        self.micros / self.vertices as f64
    }

    fn print(&self, row: &str, scene: &str) {
        let (cost, vertices) = (self.micros / self.ticks as f64, self.vertices / self.ticks);
        println!("{row:<17} {scene:<9} {cost:>9.1} µs {vertices:>9} {:>9.2} µs", self.for_a_vertex());
    }
}

pub fn print_heading() {
    println!("{:<17} {:<9} {:>12} {:>9} {:>12}", "row", "scene", "mean", "vertices", "for each");
}

/// Prints a row. Gives its cost for a vertex over the pulley's, if it counts.
pub fn compare(winding: &Winding, passes: u32) -> Option<f64> {
    let (pulley, mut tallies, mut stretch) = (Scene::pulley(), [Tally::default(), Tally::default()], 0.0_f64);
    for _ in 0..passes {
        let (mut world, mut yardstick) =
            ((winding.world)().expect("the scenes are within tautline's limits"), Tautline::new(&pulley));
        // The two take turns, as the engines do in the other rows.
        for first in (0..winding.ticks).step_by(ROLLBACK) {
            for _ in 0..ROLLBACK {
                let cost = micros(|| world.step());
                let (_, rope) = world.ropes().next()?;
                let points = Vec::from_iter(rope.points().map(observed));
                let length: f64 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
                stretch = stretch.max(length / rope.rest_length().to_f64() - 1.0);
                tallies[0].add(cost, points.len());
            }
            if first.is_multiple_of(pulley.ticks()) {
                yardstick = Tautline::new(&pulley);
            }
            // Its path has the centres of its two loads too.
            (0..ROLLBACK).for_each(|_| {
                tallies[1].add(micros(|| yardstick.step()), yardstick.observe().ropes[0].len() - 2)
            });
        }
    }
    let (name, ratio) = (winding.name, tallies[0].for_a_vertex() / tallies[1].for_a_vertex());
    tallies[0].print(name, name);
    tallies[1].print(name, "pulley");
    if stretch > MAX_STRETCH {
        println!("{name:<17} does not count: tautline stretches its rope by {:.1}%", stretch * 100.0);
        return None;
    }
    println!("{name:<17} {:<9} {ratio:>35.2}", "ratio");
    Some(ratio)
}

/// Prints the row of a knot that has stopped slipping, while its load swings. Gives its cost over that of a plain rope.
pub fn compare_locked(passes: u32) -> f64 {
    let swinging = |world: Result<World, Error>| {
        let mut world = world?;
        (0..240).for_each(|_| world.step());
        for load in Vec::from_iter(world.bodies().map(|(id, _)| id)) {
            world.retune_body(load, |props| props.linear_damping = Fx::ZERO)?;
            world.set_velocity(load, Vec3::X)?;
        }
        Ok::<_, Error>(world)
    };
    let mut tallies = [Tally::default(), Tally::default()];
    for _ in 0..passes {
        let mut worlds = [knot(), hanging(&[Vec3::ZERO, Vec3::Y * fx!(-2.5)])]
            .map(|world| swinging(world).expect("the scenes are within tautline's limits"));
        for side in (0..2).cycle().take(2 * 1_200 / ROLLBACK).flat_map(|side| [side; ROLLBACK]) {
            let cost = micros(|| worlds[side].step());
            tallies[side].add(cost, worlds[side].ropes().map(|(_, rope)| rope.points().len()).sum());
        }
    }
    let ratio = tallies[0].micros / tallies[1].micros;
    tallies[0].print(LOCKED_KNOT, "knot");
    tallies[1].print(LOCKED_KNOT, "plain");
    println!("{LOCKED_KNOT:<17} {:<9} {ratio:>9.2}", "ratio");
    ratio
}
