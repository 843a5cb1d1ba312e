//! tautline alone, at two sizes ten times apart: cost must grow with the work and no faster.

mod edits;

use std::hint::black_box;
use std::io::Cursor;

use tautline::replay::{Options, Recorder, Replay};
use tautline::{
    ActorDef, AnchoringPoint, AttachmentDef, BodyDef, Error, Fx, HookGroupDef, LoopGroupDef, Place, RopeDef,
    Settings, Shape, Snapshot, Vec3, World, fx, vec3,
};

use crate::clock::{micros, wall_micros};
use edits::EDITS;

type Build = fn(&mut World, u32) -> Result<(), Error>;

/// What grows, its usual count, and a world with any count of it.
const SERIES: &[(&str, u32, Build)] = &[
    ("ropes", 32, |world, count| (0..count).try_for_each(|at| swing(world, at, 32))),
    ("segments of one rope", 100, |world, count| swing(world, 0, count)),
    ("ropes that wrap", 16, |world, count| (0..count).try_for_each(|at| wrap(world, at))),
    ("ropes in heaps", 16, heaps),
    ("bodies in stacks", 100, stacks),
    ("hook groups", 20, hooked_loads),
    ("level triangles", 20_000, level),
    ("rod particles", 40, rod),
    ("cloth particles", 160, cloth),
    ("soft-body particles", 160, soft_body),
];

/// The same for the worlds that are stepped on two threads.
const SHARED: &[(&str, u32, Build)] = &[SERIES[0], SERIES[2], SERIES[3], ("cloths of 160", 4, cloths)];

const WARM_TICKS: u32 = 20;
const TIMED_TICKS: u32 = 40;
/// A minute.
const REPLAY_TICKS: u32 = 3_600;
const BYSTANDERS: u32 = 5_000;

pub fn report() -> Result<(), Box<dyn std::error::Error>> {
    println!("{:<22} {:>8} {:>12} {:>12} {:>7}", "for each of", "count", "µs", "µs at 10 ×", "ratio");
    for &(name, count, build) in SERIES {
        let [usual, large] = side_by_side(
            [warm(|world| build(world, count))?, warm(|world| build(world, 10 * count))?],
            |world| micros(|| world.step()),
        );
        print_row(name, count, [usual, large]);
    }
    let [usual, large] = [replay_times(REPLAY_TICKS)?, replay_times(10 * REPLAY_TICKS)?];
    for (name, usual, large) in
        [("ticks recorded", usual[0], large[0]), ("ticks verified", usual[1], large[1])]
    {
        print_row(name, REPLAY_TICKS, [usual, large]);
    }
    for edit in EDITS {
        print_row(edit.name, edit.count, edit.times()?);
    }
    println!("\n{:<31} {:>12} {:>12} {:>7}", "rollback of 32 ropes, beside", "µs alone", "µs", "ratio");
    for (name, def) in [("fixed", BodyDef::fixed()), ("sleeping", BodyDef::dynamic().gravity_scale(Fx::ZERO))]
    {
        let crowd = |count| {
            let mut world = warm(|world| {
                world.retune(|settings| settings.sleep = true)?;
                let place = |at: u32| grid(at, 71) * fx!(3) + vec3!(0, -20, 0);
                (0..count).try_for_each(|at| {
                    world.create_body(def.clone().position(place(at)).shape(cube())).map(drop)
                })?;
                (0..32).try_for_each(|at| swing(world, at, 32))
            })?;
            (0..60).for_each(|_| world.step());
            Ok::<_, Error>((world, <[Snapshot; 9]>::default()))
        };
        let [alone, beside] =
            side_by_side([crowd(0)?, crowd(BYSTANDERS)?], |subject| micros(|| roll_back(subject)));
        println!(
            "{:<31} {alone:>12.0} {beside:>12.0} {:>7.2}",
            format!("{BYSTANDERS} {name} bodies"),
            beside / alone
        );
    }
    report_threads()
}

fn report_threads() -> Result<(), Box<dyn std::error::Error>> {
    println!(
        "\n{:<22} {:>8} {:>12} {:>12} {:>7}",
        "a step of", "count", "µs, 1 thread", "2 threads", "ratio"
    );
    for &(name, count, build) in SHARED {
        let mut worlds = [warm(|world| build(world, count))?, warm(|world| build(world, count))?];
        worlds[1].set_threads(2)?;
        let [one, two] = side_by_side(worlds, |world| wall_micros(|| world.step()));
        println!("{name:<22} {count:>8} {one:>12.0} {two:>12.0} {:>7.2}", two / one);
    }
    Ok(())
}

/// Takes the times for a count and for ten times it.
fn print_row(name: &str, count: u32, [usual, large]: [f64; 2]) {
    let each = [usual / f64::from(count), large / f64::from(10 * count)];
    println!("{name:<22} {count:>8} {:>12.4} {:>12.4} {:>7.2}", each[0], each[1], each[1] / each[0]);
}

/// The times to record one swinging rope in memory, and to open and verify that.
fn replay_times(ticks: u32) -> Result<[f64; 2], Box<dyn std::error::Error>> {
    let (mut world, mut file) = (warm(|world| swing(world, 0, 32))?, Vec::new());
    let mut recorder = Recorder::new(&mut file, &mut world, Options::default())?;
    let mut outcome = Ok(());
    let recording = micros(|| outcome = (0..ticks).try_for_each(|_| recorder.step(&mut world)));
    outcome?;
    recorder.finish(&world)?;
    let mut outcome = Ok(world.hash());
    let verifying =
        micros(|| outcome = Replay::open(Cursor::new(&file)).and_then(|mut replay| replay.verify(|_| {})));
    outcome?;
    Ok([recording, verifying])
}

fn warm(build: impl FnOnce(&mut World) -> Result<(), Error>) -> Result<World, Error> {
    let mut world = World::new(Settings::default().sleep(false))?;
    build(&mut world)?;
    (0..WARM_TICKS).for_each(|_| world.step());
    Ok(world)
}

/// The median times of two subjects that take turns.
fn side_by_side<T>(mut subjects: [T; 2], time: impl Fn(&mut T) -> f64) -> [f64; 2] {
    let mut samples = [Vec::new(), Vec::new()];
    for _ in 0..TIMED_TICKS {
        samples.iter_mut().zip(&mut subjects).for_each(|(samples, subject)| samples.push(time(subject)));
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    })
}

fn roll_back((world, slots): &mut (World, [Snapshot; 9])) {
    if slots[0].tick() == 0 {
        world.save(&mut slots[0]);
    }
    world.load(&slots[0]);
    for slot in &mut slots[1..] {
        world.step();
        world.save(slot);
        black_box(world.hash());
    }
}

fn whole(count: u32) -> Fx {
    Fx::from_int(count as i32)
}

fn grid(index: u32, width: u32) -> Vec3 {
    Vec3::new(whole(index % width), Fx::ZERO, whole(index / width))
}

fn cube() -> Shape {
    Shape::Box { half_extents: Vec3::splat(fx!(0.5)) }
}

fn floor(world: &mut World) -> Result<(), Error> {
    let shape = Shape::Box { half_extents: vec3!(500, 0.5, 500) };
    world.create_body(BodyDef::fixed().position(vec3!(0, -0.5, 0)).shape(shape)).map(drop)
}

fn swing(world: &mut World, index: u32, segments: u32) -> Result<(), Error> {
    let (top, reach) = (Vec3::Z * whole(index), vec3!(3, -4, 0) * whole(segments) / fx!(32));
    let ball = BodyDef::dynamic().mass(fx!(10)).shape(Shape::Sphere { radius: fx!(0.2) });
    let load = world.create_body(ball.position(top + reach))?;
    let rope =
        world.create_rope(RopeDef::through([top, top + reach]).segments(segments).static_start(true))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).map(drop)
}

/// A load swings its rope onto a beam. Each starts from another height, so that they meet it at different times.
fn wrap(world: &mut World, index: u32) -> Result<(), Error> {
    let top = Vec3::Z * whole(4 * index);
    let beam = Shape::Box { half_extents: vec3!(0.1, 0.1, 1) };
    world.create_body(BodyDef::fixed().position(top + vec3!(0.6, -0.5, 0)).shape(beam))?;
    let end = top + vec3!(1.5, -0.1, 0) + Vec3::Y * spread(index) * fx!(0.5);
    let load = world.create_body(BodyDef::dynamic().mass(fx!(10)).position(end))?;
    let rope = world.create_rope(RopeDef::through([top, end]).segments(32).static_start(true))?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).map(drop)
}

/// Pairs of ropes fall across each other onto the floor.
fn heaps(world: &mut World, count: u32) -> Result<(), Error> {
    floor(world)?;
    (0..count).try_for_each(|at| {
        let middle = grid(at / 2, 16) * fx!(5) + Vec3::Y * (whole(1 + at % 2) + spread(at / 2));
        let half = [vec3!(1, 0.9, 0), vec3!(0, 0.9, 1)][at as usize % 2];
        world.create_rope(RopeDef::through([middle - half, middle + half]).segments(32)).map(drop)
    })
}

/// From 0 to 1 in eighths, over and over, so that ten times the count is ten times the work.
fn spread(index: u32) -> Fx {
    whole(index % 8) / fx!(8)
}

fn stacks(world: &mut World, count: u32) -> Result<(), Error> {
    let place = |at: u32| grid(at / 4, 16) * fx!(2) + Vec3::Y * (whole(at % 4) + fx!(0.5));
    floor(world)?;
    (0..count)
        .try_for_each(|at| world.create_body(BodyDef::dynamic().position(place(at)).shape(cube())).map(drop))
}

fn hooked_loads(world: &mut World, count: u32) -> Result<(), Error> {
    for top in (0..count).map(|at| grid(at, 16) * fx!(10)) {
        let rope =
            world.create_rope(RopeDef::through([top, top - Vec3::Y]).segments(4).static_start(true))?;
        let load = world.create_body(BodyDef::dynamic().position(top - Vec3::Y))?;
        world.create_loop_group(LoopGroupDef::new([AnchoringPoint::on_body(load, Vec3::ZERO)]))?;
        world.create_hook_group(HookGroupDef::new([AnchoringPoint::on_rope(rope, Place::End)]).hook(true))?;
    }
    Ok(())
}

/// The same 16 boxes rest on a level of any size.
fn level(world: &mut World, triangles: u32) -> Result<(), Error> {
    let rows = triangles / 200 + 1;
    let shape = Shape::height_field(101, &vec![Fx::ZERO; 101 * rows as usize], [Fx::ONE; 2])?;
    world.create_body(BodyDef::fixed().shape(shape))?;
    let place = |at: u32| grid(at, 4) * fx!(2) + vec3!(0.2, 0.5, 0.3);
    (0..16)
        .try_for_each(|at| world.create_body(BodyDef::dynamic().position(place(at)).shape(cube())).map(drop))
}

/// Each actor keeps its spacing and its density, and swings from one edge.
fn hang(world: &mut World, def: ActorDef, mass: Fx, held: u32) -> Result<(), Error> {
    let actor = world.create_actor(def.mass(mass).group("edge", 0..held))?;
    world.create_attachment(AttachmentDef::named_group(actor, "edge")).map(drop)
}

fn rod(world: &mut World, count: u32) -> Result<(), Error> {
    let length = whole(count - 1) * fx!(0.1);
    hang(world, ActorDef::rod([Vec3::ZERO, Vec3::X * length], count - 1), length, 1)
}

fn cloth(world: &mut World, count: u32) -> Result<(), Error> {
    cloth_at(world, Vec3::ZERO, count)
}

fn cloth_at(world: &mut World, corner: Vec3, count: u32) -> Result<(), Error> {
    let across = if count < 1_000 { 10 } else { 40 };
    let edges = [(Vec3::Z, across), (Vec3::X, count / across)]
        .map(|(axis, count)| axis * whole(count - 1) * fx!(0.1));
    hang(
        world,
        ActorDef::cloth_grid(corner, edges, [across, count / across]),
        whole(count) * fx!(0.005),
        across,
    )
}

fn cloths(world: &mut World, count: u32) -> Result<(), Error> {
    (0..count).try_for_each(|at| cloth_at(world, Vec3::Z * whole(2 * at), 160))
}

fn soft_body(world: &mut World, count: u32) -> Result<(), Error> {
    // It grows in length alone, which keeps the tetrahedra for each particle nearly the same.
    let counts = [4, 4, count / 16];
    let half_extents = Vec3::from(counts.map(|count| whole(count - 1) * fx!(0.05)));
    hang(world, ActorDef::soft_box(Vec3::ZERO, half_extents, counts), whole(counts[2] - 1) * fx!(9), 4)
}
