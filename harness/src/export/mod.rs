//! `tautline export`.

mod gltf;
mod obj;

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use tautline::draw::{ActorDrawing, Mesh, RopeDrawing, Style};
use tautline::limits::{MAX_DRAWN_SEGMENTS, MAX_DRAWN_SIDES};
use tautline::scene::Scene;
use tautline::{Pose, World};

use crate::failure::{Failure, Status};
use crate::output::Output;
use crate::report::Summary;
use crate::source::Source;
use crate::{replays, run};

#[derive(clap::Args)]
pub struct Arguments {
    /// A replay, a scene or a snapshot
    source: PathBuf,
    /// The model to write (`-` for standard output)
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The tick to write [default: the first]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    tick: Option<u64>,
    /// The model's format [default: its extension]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// How many sides ropes, rods and round shapes have
    #[arg(long, value_name = "N", default_value_t = 16)]
    #[arg(value_parser = clap::value_parser!(u32).range(3..=i64::from(MAX_DRAWN_SIDES)))]
    sides: u32,
    /// Draw each rope as a spline of N segments, not straight from vertex to vertex
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_DRAWN_SEGMENTS)))]
    smooth: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Glb,
    Gltf,
    Obj,
}

/// What there is to see of a world. Bodies of one shape share a mesh.
#[derive(Default)]
struct Model {
    meshes: Vec<(Look, Mesh)>,
    objects: Vec<Object>,
}

#[derive(Clone, Copy)]
enum Look {
    Body,
    Sensor,
    Rope,
    Actor,
}

struct Object {
    name: String,
    pose: Pose,
    /// A body without a shape has none.
    mesh: Option<usize>,
}

pub fn export(arguments: &Arguments) -> Result<Summary, Failure> {
    let Arguments { source: path, out, tick, .. } = arguments;
    let by_extension = || Format::from_str(out.extension()?.to_str()?, true).ok();
    let format = arguments.format.or_else(by_extension).ok_or_else(|| {
        Failure::file(out, "does not end in .glb, .gltf or .obj; name a format with --format")
    })?;
    let (world, output) = reach(path, *tick, out)?;
    let model = Model::of(&world, arguments).map_err(|error| Failure::new(Status::BadInput, error))?;

    let mut writer = BufWriter::new(output.writer());
    let written = match format {
        Format::Glb => gltf::write_binary(&mut writer, &model),
        Format::Gltf => gltf::write_text(&mut writer, &model),
        Format::Obj => obj::write(&mut writer, &model),
    };
    written.and_then(|()| writer.flush()).map_err(|error| output.failure(&error))?;
    output.commit()?;

    let (objects, triangles) =
        (model.objects.len(), model.shown().map(|(_, mesh)| mesh.triangles.len()).sum::<usize>());
    let mut summary = Summary::default()
        .line(format!("objects {objects}, triangles {triangles}"))
        .field("objects", objects)
        .field("triangles", triangles)
        .ending_on(world.tick(), world.hash());
    summary.to_stderr = output.is_stdout();
    Ok(summary)
}

/// The world at a tick, and the output, which is opened first so that a bad one fails at once.
fn reach(path: &Path, tick: Option<u64>, out: &Path) -> Result<(World, Output), Failure> {
    match Source::open(path)? {
        Source::Replay(mut replay, _) => {
            let output = Output::create(out, &[("replay", path)])?;
            replay
                .seek(tick.unwrap_or(replay.info().first_tick))
                .map_err(|error| replays::failure(path, &error))?;
            Ok((replay.world().clone(), output))
        }
        Source::Snapshot(world) => match tick {
            Some(tick) if tick != world.tick() => Err(Failure::file(
                path,
                format!("there is no tick {tick}: the snapshot holds tick {}", world.tick()),
            )),
            _ => Ok((*world, Output::create(out, &[("snapshot", path)])?)),
        },
        Source::Other => {
            let scene = Scene::from_file(path)?;
            let mut taken = vec![("scene", path)];
            taken.extend(scene.model_files().iter().map(|path| ("model", path.as_path())));
            let output = Output::create(out, &taken)?;
            Ok((run::simulate(&scene, tick.unwrap_or(0), None, None)?, output))
        }
    }
}

impl Model {
    fn of(world: &World, &Arguments { sides, smooth, .. }: &Arguments) -> Result<Self, tautline::Error> {
        let (mut model, mut known) = (Self::default(), HashMap::new());
        let name = |name: &str, id: &dyn ToString| if name.is_empty() { id.to_string() } else { name.into() };
        for (id, body) in world.bodies() {
            let (props, mut mesh) = (body.props(), None);
            if let Some(shape) = &props.shape {
                let index = *known.entry((shape, props.sensor)).or_insert(model.meshes.len());
                if index == model.meshes.len() {
                    let look = if props.sensor { Look::Sensor } else { Look::Body };
                    model.meshes.push((look, Mesh::of_shape(shape, sides)?));
                }
                mesh = Some(index);
            }
            model.objects.push(Object { name: name(&props.name, &id), pose: body.pose(), mesh });
        }
        let style = Style::default().sides(sides).smooth(smooth.is_some()).segments(smooth.unwrap_or(1));
        for (id, rope) in world.ropes() {
            let start = rope.points().next().unwrap_or_default();
            let mut drawing = RopeDrawing::new(style.clone().v_per_metre(true))?;
            drawing.set_origin(start);
            drawing.update(rope);
            let mesh = Some(model.meshes.len());
            model.meshes.push((Look::Rope, drawing.mesh().clone()));
            model.objects.push(Object { name: name(&rope.props().name, &id), pose: start.into(), mesh });
        }
        let mut drawing = ActorDrawing::new(sides)?;
        for (id, actor) in world.actors() {
            let (start, mesh) = (actor.particles()[0], Some(model.meshes.len()));
            drawing.set_origin(start);
            drawing.update(actor);
            model.meshes.push((Look::Actor, drawing.mesh().clone()));
            model.objects.push(Object { name: name(&actor.props().name, &id), pose: start.into(), mesh });
        }
        Ok(model)
    }

    fn shown(&self) -> impl Iterator<Item = (&Object, &Mesh)> {
        self.objects.iter().filter_map(|object| Some((object, &self.meshes[object.mesh?].1)))
    }
}
